"""Finds the facts that say what one clause of a reply says."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from support_bot.llm.check.clauses import Clause
from support_bot.llm.check.evidence import Evidence, Fact
from support_bot.llm.check.figures import kind_of, size_of
from support_bot.llm.check.words import (
    ABSOLUTES,
    FAVOURS,
    MILD,
    MILD_VERBS,
    Terms,
    figures,
    implied,
    listed,
    terms_in,
    terms_of,
    union,
    wording,
)

# For each comparing word: the kind of figure, its direction, and whether it must beat all the others.
_RANKS = {
    term: (kind, direction, enough)
    for kind, direction, most, more in [
        ("date", -1, "first", "sooner"),
        ("date", 1, "last latest", "later"),
        ("duration", -1, "fastest", "faster"),
        ("money", -1, "cheapest", "cheaper"),
        ("money", 1, "dearest", "dearer"),
    ]
    for enough, words in ((all, most), (any, more))
    for term in terms_of(words)
}
_OPPOSITES = {one: other for pair in listed("opposites") for one, other in (pair.split(), pair.split()[::-1])}
_HALF_YEAR = 6 * 31


def find_support(clause: Clause, evidence: Evidence, order: str, context: Terms) -> list[Fact]:
    """`order` is the one being talked about. `context` is the question, and the reply so far."""
    named = clause.terms & evidence.orders
    if clause.terms & _RANKS.keys():
        orders = [order]
    else:
        orders = sorted(named or (evidence.orders if clause.says("both|orders") else ())) or [order]
    claims = [_Claim(clause, evidence, each, context) for each in orders]
    found = [list(filter(claim.rests_on, evidence.facts)) for claim in claims]
    return [fact for facts in found for fact in facts] if all(found) else []


@dataclass
class _Claim:
    clause: Clause
    evidence: Evidence
    order: str
    context: Terms

    @cached_property
    def ranks(self) -> set[str]:
        # Away from orders, "first" and "last" compare nothing.
        ranks = self.clause.terms & _RANKS.keys()
        return {rank for rank in ranks if self.evidence.orders or _RANKS[rank][0] != "date"}

    @cached_property
    def terms(self) -> Terms:
        return self.clause.terms - self.evidence.orders - self.ranks

    @cached_property
    def said(self) -> Terms:
        """The claim's words and its subject, without figures."""
        return wording(self.terms | self.clause.subject & self.evidence.subjects)

    @cached_property
    def amounts(self) -> Terms:
        return frozenset(term for term in self.terms if kind_of(term) not in ("", "id", "link"))

    def rests_on(self, fact: Fact) -> bool:
        return (
            self._is_about(fact)
            and self._has_the_mood_of(fact.clause)
            and self._adds_nothing_to(fact)
            and self._keeps_the_figures_of(fact)
            and not self._swaps_a_word_of(fact)
            and not (self.clause.is_negative and self._denies_more_than(fact))
            and all(self._ranks(fact, rank) for rank in self.ranks - fact.own)
            and not any(self._fits_better(other, fact) for other in self.evidence.facts if other is not fact)
        )

    def _is_about(self, fact: Fact) -> bool:
        if fact.order:
            # A tracking number may stand beside its order's id, but not in for it.
            ids = {term for term in self.terms if kind_of(term) == "id"}
            labels = wording(union(other.clause.terms for other in fact.passage if ids & other.clause.terms))
            if labels and not (labels & self.said or fact.order in self.clause.terms):
                return False
            return self.order in ("", fact.order) and (bool(self.terms & fact.own) or not self.terms)
        return bool(self.terms & fact.own) and not self.clause.terms & self.evidence.orders

    def _has_the_mood_of(self, source: Clause) -> bool:
        """The same polarity and tense. "If it is unused" supports "it must be unused", but not "it is"."""
        clause = self.clause
        if clause.is_negative != source.is_negative or (source.is_done and clause.is_future):
            return False
        if clause.is_done and not (source.is_done or (clause.is_negative and self.order)):
            return False
        # "Change your password" does not support "your password is changed".
        if clause.says(r"^your .*(?:is|are) \w+ed$") and (source.is_advice or source.says("need|must")):
            return False
        is_requirement = clause.says("must|needs?|required|should|have to|has to|sure|ensure")
        return is_requirement or not source.is_condition

    def _adds_nothing_to(self, fact: Fact) -> bool:
        added = (self.terms | self.said) - fact.reach
        # "Any dust" says no more than "dust". "Any item" and "any time" do.
        pairs = pairwise(self.clause.words)
        loose = {
            one.term
            for one, next_ in pairs
            if one.text == "any" and (next_.term in fact.clause.terms or self.clause.is_negative)
        }
        harmless = self.evidence.mild - fact.contested - (MILD_VERBS & self.clause.nouns)
        if added - loose - harmless or (self.terms & ABSOLUTES) - loose - fact.own:
            return False
        # Mild words may dress a claim, but not make one out of a noun: "buy a new router".
        matched = len((self.terms | self.said) & fact.reach) + bool(fact.order)
        is_weak_match = len(fact.clause.terms) > 2 * matched
        return not added or len(added) <= (matched - 1 if is_weak_match else matched)

    def _keeps_the_figures_of(self, fact: Fact) -> bool:
        if not self.amounts:
            return True
        # "Subscriptions renew in 5 days" joins one sentence's words to another's figure.
        is_borrowed = self.said & fact.reach - fact.title and not self.said & fact.own and not fact.order
        is_theirs = (
            self.clause.says("you have") and "number" in self.clause.kinds and not fact.clause.says("you")
        )
        if not self.amounts & fact.own or is_borrowed or (is_theirs and not fact.order):
            return False
        # An order's total is not the price of one of its items.
        if fact.order and "money" in self.clause.kinds and self.clause.subject & fact.reach - fact.own:
            return False
        # Two prices in one clause cannot trade places.
        shared = self.amounts & fact.clause.terms
        mine, theirs = (
            sorted(
                dict.fromkeys(word.term for word in each.words if word.term in shared and not word.is_limit),
                key=kind_of,
            )
            for each in (self.clause, fact.clause)
        )
        return [term for term in mine if term in theirs] == [term for term in theirs if term in mine]

    def _swaps_a_word_of(self, fact: Fact) -> bool:
        """Has "down" for "up", "and" for "or", or "invoice", from the next sentence, for "receipt"."""
        mine = set(pairwise(self.clause.text.split()))
        theirs = {pair for clause in fact.sentence for pair in pairwise(clause.text.split())}
        if any((before, _OPPOSITES.get(word)) in theirs - mine for before, word in mine - theirs):
            return True
        if any(
            f"{prefix}{term}" in fact.own for term in self.said - fact.own for prefix in ("in", "un", "dis")
        ):
            return True
        if len(self.terms & FAVOURS) > 1 and fact.clause.says("or") and not self.clause.says("or"):
            return True
        said, given = ([word.term for word in each.words if word.term] for each in (self.clause, fact.clause))
        elsewhere = union(other.clause.terms for other in fact.passage if other.sentence is not fact.sentence)
        elsewhere -= (
            fact.own | MILD | self.evidence.orders | (fact.title if self.clause.is_advice else frozenset())
        )
        return any(
            change == "replace"
            and (last - first == 1 or set(given[first:last]) <= fact.clause.subject)
            and elsewhere.intersection(said[start:end])
            and implied(self.terms).isdisjoint(given[first:last])
            for change, first, last, start, end in SequenceMatcher(None, given, said).get_opcodes()
        )

    def _denies_more_than(self, fact: Fact) -> bool:
        """Leaving words out widens a denial: "we do not ship to PO boxes" is not "we do not ship"."""
        said = implied(self.said | union(each.terms for each in self.clause.conditions))
        subject = fact.clause.subject - fact.title
        named = said if self.clause.subject else said | self.context
        if subject and not subject & named and not fact.clause.says("^it|^they"):
            return True
        entries = (wording(terms_in(piece)) - subject - ABSOLUTES for piece in fact.clause.pieces)
        if fact.clause.says("that"):
            return not any(entry <= said for entry in entries)
        return not any(entry <= said | fact.title for entry in entries)

    def _ranks(self, fact: Fact, rank: str) -> bool:
        kind, direction, enough = _RANKS[rank]
        others = self.clause.terms & self.evidence.orders - {fact.order}
        peers = [
            peer
            for peer in self.evidence.facts
            if (peer.order != fact.order if fact.order else peer.sentence is not fact.sentence)
            and (not others or peer.order in others)
            # A date of arrival is compared only with dates of arrival.
            and (
                kind != "date"
                or (
                    wording(peer.clause.terms & fact.clause.terms)
                    and peer.clause.is_done == fact.clause.is_done
                )
            )
        ]
        gaps = [size - mine for mine in _sizes(fact, kind) for peer in peers for size in _sizes(peer, kind)]
        if kind == "date":
            # Dates carry no year, so 2 January is taken to follow 30 December.
            gaps = [(gap + _HALF_YEAR) % (2 * _HALF_YEAR) - _HALF_YEAR for gap in gaps]
        return bool(gaps) and enough(gap * direction < 0 for gap in gaps)

    def _fits_better(self, other: Fact, fact: Fact) -> bool:
        """The claim is nearer to another clause, or leaves out what sets its figure apart from that one's."""
        if other.clause.is_condition or (self.order and other.order not in ("", self.order)):
            return False
        here, there = self.said & fact.own, self.said & other.own
        if other.clause.is_negative != self.clause.is_negative:
            return there > here and not (self.amounts and there - here <= other.clause.subject)
        if not figures(self.terms):
            return other.passage is fact.passage and len(there) > len(here)
        if not other.kinds & self.clause.kinds & {"money", "duration"} or self.amounts & other.own:
            return False
        is_alike = (
            self.said <= other.own | other.title
            and wording(other.clause.terms | other.clause.subject) & fact.own
        )
        apart = wording(fact.own | fact.title) - other.own - other.title
        return (
            bool(is_alike and apart)
            and not apart & self.context
            and other.clause.subject != fact.clause.subject
        )


def _sizes(fact: Fact, kind: str) -> list[float]:
    return [size_of(term) for term in fact.clause.terms if kind_of(term) == kind]
