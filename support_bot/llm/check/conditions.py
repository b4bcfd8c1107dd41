"""A reply must keep the conditions of the facts that it uses, and add none."""

from collections.abc import Mapping, Sequence
from itertools import dropwhile

from support_bot.llm.check.clauses import Clause
from support_bot.llm.check.evidence import Evidence, Fact
from support_bot.llm.check.figures import FREE, kind_of
from support_bot.llm.check.words import (
    ABSOLUTES,
    FAVOURS,
    MILD,
    SOCIAL,
    Terms,
    figures,
    implied,
    terms_in,
    terms_of,
    union,
)


def keeps_conditions(claim: Clause, fact: Fact, reply: Sequence[Clause]) -> bool:
    """A condition may stand anywhere in the reply. Advice needs none: "check your spam" misleads no one."""
    source = fact.clause
    said = implied(union(clause.terms for clause in reply))
    gives = any(term in FAVOURS or term == FREE or term.endswith("%") for term in claim.terms)
    # "Only in Britain", "any parcel that is lost" and "students get 10% off" each narrow who is meant.
    narrowing = [_after(source, "only")]
    if gives and not source.is_negative:
        narrowing += [_after(source, "that", "who", "with") - fact.title, source.subject - fact.title]
    if any(terms and not terms & said for terms in narrowing) or not _limits(claim, fact) <= said:
        return False
    if any(_opposes(mine, theirs) for mine in claim.conditions for theirs in source.conditions):
        return False
    enough = any if any(each.says("^or") for each in source.conditions) else all
    return source.is_advice or enough(_is_kept(condition, reply) for condition in source.conditions)


def is_given(
    condition: Clause, supported: Mapping[Clause, list[Fact]], evidence: Evidence, asked: Terms
) -> bool:
    """Whether the evidence sets this condition on the claims of its sentence."""
    terms = condition.terms - evidence.orders - terms_of("any") - ((SOCIAL | MILD) - evidence.terms)
    claims = [claim for claim in supported if condition in claim.conditions] or list(supported)
    facts = [fact for claim in claims for fact in supported[claim]]
    is_all_advice = all(fact.clause.is_advice for fact in facts)
    if figures(terms) or condition.says("^without|^except") or not is_all_advice:
        return not terms or any(_is_condition_of(fact, condition, terms) for fact in facts)
    # "If it still crashes, restart it" binds the shop to nothing. But "if it smokes" belongs to other advice.
    others = (
        other.own - other.title
        for other in evidence.facts
        if other.clause.is_condition
        and not other.is_opening
        and all(other.sentence is not fact.sentence for fact in facts)
    )
    return terms <= asked | evidence.terms and not (facts and terms & union(others) - evidence.topics)


def _limits(claim: Clause, fact: Fact) -> Terms:
    """The limits that a reply must keep: "over $50" always, and "within 2 days" on a right or a gift."""
    is_right = fact.clause.says("can|may|must")
    quoted = (
        each for each in fact.sentence if each is fact.clause or figures(each.terms & claim.terms) - fact.own
    )
    limits = terms_in(word for clause in quoted for word in clause.words if word.is_limit)
    if FREE in claim.terms:
        return limits | frozenset(term for term in fact.clause.terms if kind_of(term) == "duration")
    return frozenset(term for term in limits if is_right or kind_of(term) in ("money", "time"))


def _after(clause: Clause, *marks: str) -> Terms:
    return terms_in(dropwhile(lambda word: word.text not in marks, clause.words)) - ABSOLUTES


def _opposes(one: Clause, other: Clause) -> bool:
    return bool(one.terms) and one.terms <= other.terms and one.is_negative != other.is_negative


def _is_kept(condition: Clause, reply: Sequence[Clause]) -> bool:
    if condition.says("want|like|wish|prefer|need"):
        return True
    said = implied(union(clause.terms for clause in reply if clause.is_negative == condition.is_negative))
    enough = any if condition.says("or") else all
    parts = map(terms_in, condition.pieces)
    return figures(condition.terms) <= said and enough(2 * len(part & said) >= len(part) for part in parts)


def _is_condition_of(fact: Fact, condition: Clause, terms: Terms) -> bool:
    if not condition.is_negative:
        return terms - (MILD - fact.contested) <= fact.reach
    denials = (
        other for other in fact.passage if other.clause.is_negative and other.sentence is fact.sentence
    )
    return any(terms & denial.own and terms <= denial.own | fact.reach for denial in denials)
