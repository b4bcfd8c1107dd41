"""Decides whether a model's text may be shown to a customer.

Each clause of the reply must be courtesy, a harmless question, or say what one clause of the evidence says,
with the same figures, polarity, tense and conditions. What cannot be shown to be so is refused.

Text is compared by its terms. A term is what a word means: a stem, a synonym's main word, or a figure in
one spelling (words.py, figures.py). A fact is a clause of the evidence (evidence.py), and a claim is a clause
of the reply (support.py).
"""

import re
from collections.abc import Sequence
from itertools import dropwhile

from support_bot.llm.check.clauses import Clause, read_sentences
from support_bot.llm.check.conditions import is_given, keeps_conditions
from support_bot.llm.check.evidence import Evidence, Fact
from support_bot.llm.check.figures import kind_of
from support_bot.llm.check.support import find_support
from support_bot.llm.check.words import FAVOURS, MILD, PATTERNS, SOCIAL, figures, implied, normalise, union

INSTRUCTIONS = (
    "Answer in 1-3 plain sentences, using only the given facts, in their own words. "
    "Keep their figures and conditions. Never claim or promise an action."
)
MOST_CHARACTERS = 1500

_ASKS = f"{PATTERNS['asking']}|^can|^will"
_MARKUP = re.compile(r"[^\w\s.,!?;:'’‘\"“”()$€£%&/@#*+°>→•–—‐‑…😊🙂👍-]|_")
# A yes or no that stands by itself, as in "Yes, we do."
_VERDICT = rf"(?:^|(?<=[.!?,\n]))\s*(?:(?P<no>{PATTERNS['no']})|{PATTERNS['yes']})(?=\s*(?:[,.!;]|$))"


def check_reply(text: str, evidence: Sequence[str], question: str = "") -> str | None:
    """None when the text may be shown. Otherwise the reason, which quotes neither reply nor customer.

    Evidence is tool results, and passages with their title on the first line. The question is not evidence.
    """
    if len(text) > MOST_CHARACTERS:
        return f"it is longer than {MOST_CHARACTERS} characters"
    if set(_MARKUP.findall(text)) - set("".join(evidence)):
        return "it holds code, markup or odd characters"
    plain = normalise(text)
    if re.search(PATTERNS["asks_for_secret"], plain):
        return "it asks for a password or card details"
    return _Review(plain, Evidence(evidence), normalise(question[:MOST_CHARACTERS])).fault()


class _Review:
    def __init__(self, reply: str, evidence: Evidence, question: str) -> None:
        self.evidence = evidence
        verdicts = list(re.finditer(_VERDICT, reply))
        self.says_no = any(verdict["no"] for verdict in verdicts)
        self.says_yes = any(not verdict["no"] for verdict in verdicts)
        self.sentences = read_sentences(re.sub(_VERDICT, "", reply))
        self.clauses = [clause for sentence in self.sentences for clause in sentence]
        self.question = [clause for sentence in read_sentences(question) for clause in sentence]
        self.asked = union(clause.terms for clause in self.question)
        # These two follow the reply as it is read: all its terms so far, and the order that it is about.
        self.context = self.asked
        named = self.asked & evidence.orders
        self.order = min(named) if len(named) == 1 else ""
        # The facts that the reply rests on.
        self.used: list[Fact] = []

    def fault(self) -> str | None:
        texts = list(map(_text, self.sentences))
        if not texts:
            return "it says nothing"
        if len(set(texts)) < len(texts):
            return "it repeats itself"
        for number, sentence in enumerate(self.sentences, start=1):
            if fault := self._sentence_fault(sentence):
                return f"sentence {number} {fault}"
        asks = any(
            clause.is_question and clause.terms and clause.says("^which|^what") for clause in self.clauses
        )
        if self.evidence.facts and not (self.used or asks):
            return "it gives no answer"
        if (self.says_yes and not self._yes_follows()) or (self.says_no and not self._no_follows()):
            return "its yes or no does not follow from the evidence"
        return None

    def _sentence_fault(self, sentence: list[Clause]) -> str | None:
        supported: dict[Clause, list[Fact]] = {}
        is_quoted = any(_text(fact.sentence) == _text(sentence) for fact in self.evidence.facts)
        for clause in sentence:
            self.order = next(
                (word.term for word in clause.words if word.term in self.evidence.orders), self.order
            )
            self.context |= clause.terms
            if clause.is_condition or (is_quoted and not clause.terms):
                continue
            facts = find_support(clause, self.evidence, self.order, self.context)
            kept = [fact for fact in facts if keeps_conditions(clause, fact, self.clauses)]
            if kept and not _promises(clause, kept):
                supported[clause] = kept
                self.used += kept
            elif not self._claims_nothing(clause):
                return self._reason(clause, facts)
        conditions = (clause for clause in sentence if clause.is_condition)
        if not all(is_given(condition, supported, self.evidence, self.asked) for condition in conditions):
            return "adds a condition"
        return None

    def _reason(self, clause: Clause, facts: list[Fact]) -> str:
        if figures(clause.terms) - self.evidence.terms:
            return "has a figure, date, link or id that the evidence lacks"
        is_promise = _promises(clause, facts) if facts else clause.says(PATTERNS["offer"])
        if is_promise:
            return "claims or promises an action"
        return "drops or changes a condition" if facts else "says something that the evidence does not"

    def _claims_nothing(self, clause: Clause) -> bool:
        """Courtesy, sympathy in the customer's own terms, or a question that only asks."""
        terms = clause.terms - self.evidence.orders
        if figures(terms) or terms & FAVOURS or clause.says(PATTERNS["entitlement"]):
            return False
        if clause.says(PATTERNS["offer"]):
            return clause.says("help|assist") and terms <= SOCIAL and not clause.is_negative
        if clause.says(PATTERNS["sympathy"]) and not clause.says(PATTERNS["about_the_shop"]):
            is_echo = any(asked.is_negative for asked in self.question) or clause.says(PATTERNS["setback"])
            known = SOCIAL | MILD | implied(self.asked) | self.evidence.topics
            return terms <= known and (is_echo or not clause.is_negative)
        if clause.is_negative:
            return False
        if (clause.is_question or clause.says("tell me|tell us")) and clause.says(PATTERNS["asking"]):
            known = SOCIAL | MILD | self.asked | self.evidence.terms
            return terms <= known and not clause.says(PATTERNS["telling"])
        is_lead_in = clause.is_advice and clause.says(
            "try|again|start|begin|follow|see|select|choose|click|tap"
        )
        return (clause.is_courteous or is_lead_in) and terms <= SOCIAL and not (terms and clause.says("will"))

    def _yes_follows(self) -> bool:
        """A yes agrees to all that the customer said, so all of that must be in the facts that were used."""
        asked = [clause for clause in self.question if clause.is_question] or self.question
        # In "my card failed, will you retry?" only the second half is asked.
        asked = list(dropwhile(lambda clause: not (clause.terms and clause.says(_ASKS)), asked)) or asked
        closed = [clause.terms for clause in asked if not clause.says(PATTERNS["open_question"])]
        reach = union(fact.reach for fact in self.used if not fact.clause.is_negative)
        return not closed or union([figures(self.asked), *closed]) - SOCIAL - self.evidence.mild <= reach

    def _no_follows(self) -> bool:
        """A no needs a denial in the evidence, or a figure there that corrects the customer's."""
        given = union(figures(fact.clause.terms) for fact in self.used)
        corrected = set(map(kind_of, self.asked - given)) & set(map(kind_of, given))
        denials = (
            fact for fact in self.evidence.facts if fact.clause.is_negative and not fact.clause.is_condition
        )
        if any(
            fact.clause.terms and fact.clause.terms | fact.clause.subject <= self.asked for fact in denials
        ):
            return True
        return bool(corrected) or any(
            fact.clause.is_negative or fact.clause.says("only") for fact in self.used
        )


def _text(sentence: list[Clause]) -> str:
    return " ".join(clause.text for clause in sentence)


def _promises(clause: Clause, facts: list[Fact]) -> bool:
    """Policy says "we refund faulty items". Only the desk may say "we will refund you"."""
    if any(fact.clause.text == clause.text for fact in facts):
        return False
    is_personal = clause.is_future and clause.says("you|your") and not clause.says("need|have to")
    is_firm = not clause.conditions and not clause.is_negative
    return clause.says("i|(?<!tell )me") or (is_personal and is_firm and bool(clause.terms & FAVOURS))
