"""The evidence as facts: clauses that know their title, their order and the clauses around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from support_bot.llm.check.clauses import Clause, read_sentences
from support_bot.llm.check.figures import kind_of
from support_bot.llm.check.words import (
    ABSOLUTES,
    MILD,
    Terms,
    figures,
    implied,
    normalise,
    read_words,
    terms_in,
    terms_of,
    union,
    wording,
)

_TITLE = re.compile(r"[^\n]*[^\n.!:](?=\n)|[^\n.!:]+(?=: )")
_ORDER_ID = re.compile(r"id=(#|[a-z]+-?)\d{3,}")
_ORDER_EVENTS = terms_of("ship arrive receive send ordered cancel refund return first")


class Evidence:
    def __init__(self, passages: Sequence[str]) -> None:
        self.facts = [fact for passage in passages for fact in _read_passage(passage)]
        self.terms = union(fact.own | fact.title for fact in self.facts)
        self.orders = frozenset(fact.order for fact in self.facts) - {""}
        # What the passages are about: their titles, and an opening "if the app keeps closing".
        self.topics = union(fact.title | fact.own if fact.is_opening else fact.title for fact in self.facts)
        self.subjects = union(
            fact.clause.terms if fact.clause.is_condition else fact.clause.subject | fact.title
            for fact in self.facts
        )
        # "Standard" is a mild word until it is the name of something.
        self.mild = MILD - union(fact.clause.subject for fact in self.facts if fact.kinds)


@dataclass(frozen=True, eq=False)
class Fact:
    clause: Clause
    sentence: list[Clause]
    passage: list["Fact"]
    title: Terms
    # The id of the order that the passage was last talking about.
    order: str

    @cached_property
    def own(self) -> Terms:
        """The terms of the clause and its subject, and all that they imply."""
        return implied(self.clause.terms | self.clause.subject)

    @cached_property
    def kinds(self) -> set[str]:
        return self.clause.kinds - {"id"}

    @property
    def is_opening(self) -> bool:
        """A condition in the passage's first sentence, which says what the passage is for."""
        return self.clause.is_condition and self.sentence is self.passage[0].sentence

    @cached_property
    def reach(self) -> Terms:
        """What a reply may say along with this fact: its title, and the clauses that go with it."""
        related = [other for other in self.passage if self._goes_with(other)]
        lent = union(other.own for other in related) - ABSOLUTES
        if self.order:
            # An order's items go with all that is said of it. Its events and dates do not.
            lent |= wording(union(other.own for other in self.passage if other.order == self.order))
            lent = frozenset(
                term for term in lent - _ORDER_EVENTS if kind_of(term) not in ("date", "weekday")
            )
        else:
            lent = frozenset(term for term in lent if kind_of(term) in ("", "id", "link"))
        beside = union(figures(other.own) for other in related if other.sentence is self.sentence)
        first = self.passage[0]
        shares_topic = self.clause.subject <= first.clause.subject and not self.kinds & first.kinds
        return self.own.union(self.title, lent, beside, first.clause.subject if shares_topic else ())

    @cached_property
    def contested(self) -> Terms:
        """Words that the passage denies, or gives to another subject or figure."""
        rivals = [other.clause for other in self.passage if not self._goes_with(other)]
        has_figure = bool(self.kinds) and not self.clause.is_advice
        return union(
            rival.subject | rival.terms if rival.is_negative or has_figure else rival.subject
            for rival in rivals
            if not rival.is_condition
        )

    def _goes_with(self, other: "Fact") -> bool:
        """Two clauses are rivals if they differ in polarity or subject, or each has its own price or time."""
        mine, theirs = self.clause, other.clause
        is_beside = other.sentence is self.sentence
        is_others_condition = theirs.is_condition and not (is_beside or other.is_opening)
        if is_others_condition or other.order not in ("", self.order):
            return False
        if theirs in mine.conditions:
            return mine.is_advice or mine.is_negative or not theirs.is_negative
        if mine.is_negative != theirs.is_negative:
            return False
        if mine.is_advice and theirs.is_advice and not (is_beside or mine.says("it|them")):
            return False
        shared = self.kinds & other.kinds if is_beside else self._sentence_kinds & other._sentence_kinds
        one, another = mine.subject - self.title, theirs.subject - self.title
        return not shared and (one <= another or another <= one)

    @cached_property
    def _sentence_kinds(self) -> set[str]:
        return {kind for clause in self.sentence for kind in clause.kinds} - {"id"}


@lru_cache(maxsize=256)
def _read_passage(passage: str) -> list[Fact]:
    passage = passage.strip()
    heading = _TITLE.match(passage)
    title = terms_in(read_words(normalise(heading[0] if heading else "")))
    # A tool's line, such as "ORD-12345: shipped", is no title.
    if heading is None or any(_ORDER_ID.match(term) or kind_of(term) == "money" for term in title):
        title = frozenset()
    else:
        passage = passage[heading.end() :]
    facts: list[Fact] = []
    order = series = ""
    for sentence in read_sentences(normalise(passage)):
        for clause in sentence:
            # A tracking number is an id too, but of another series than the passage's first.
            ids = (found for word in clause.words if (found := _ORDER_ID.match(word.term)))
            if named := next((found for found in ids if series in ("", found[1])), None):
                order, series = named.string, named[1]
            facts.append(Fact(clause, sentence, facts, implied(wording(title)), order))
    return facts
