"""Scores each sentence about a product as the answer to a question."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from support_bot.encoder import Encoder, Vectors
from support_bot.knowledge.products.catalogue import noun_of
from support_bot.knowledge.products.pages import Fact
from support_bot.knowledge.products.words import (
    WORDS,
    aspects,
    beyond_aspects,
    content_words,
    says,
    terms,
    tokens,
)
from support_bot.knowledge.terms import stem

# A second sentence that answers is quoted too, if it scores this near to the best.
MARGIN = 2.0
# Only the nearest sentences, and those that tell an aspect that is asked about, are compared word by word.
SHORTLIST = 8
# How many of the runners-up make the background, and the cosine of one that a short page lacks.
RUNNERS_UP, UNRELATED = 4, 0.1
# Between these cosines, two words go from unrelated to the same.
SYNONYMS = (0.35, 0.75)
# In words.
SHORT_PAGE, LONG_PAGE = 25, 150
# The share of the question's words that an article's sentence must have, as it is not about this product
# alone. The product's own sentence needs as many to be preferred to it.
ENOUGH_COVERAGE = 0.6
# Only a sentence that gives the figure answers on these.
MEASURES = frozenset(("dimensions", "weight", "capacity", "load"))
# These differ between products of one kind, so an article tells them only where it names the product.
PARTICULARS = MEASURES | {"count", "contents", "colour"}
# On these, one sentence often limits or completes the next.
QUALIFIED = frozenset(("care", "safety", "fit", "water", "compatibility"))


class Evidence(NamedTuple):
    # The cosine between the question and the sentence.
    similarity: float
    # The runners-up's cosine. When every sentence is near, the question shares only their topic.
    background: float
    # The share of the question's words and aspects that the sentence has, counting synonyms.
    coverage: float
    # The sentence tells an aspect that is asked about, such as the weight.
    tells: float
    # An aspect is asked about, and the sentence tells none of those.
    misses: float
    # The logarithm of the page's words. A long page has more chances to match by accident.
    length: float
    # The logarithm of the question's words. A long question is seldom answered by one sentence.
    wordiness: float

    @property
    def score(self) -> float:
        """Above 0 for a sentence that answers."""
        return float(np.dot(WEIGHTS, self)) + BIAS


# A logistic fit to real questions, read with and without aspects.toml, as new wording often escapes it.
WEIGHTS = Evidence(
    similarity=7.3, background=-5.0, coverage=2.5, tells=0.8, misses=-1.0, length=-0.7, wordiness=-0.6
)
BIAS = 0.35


class Quote(NamedTuple):
    facts: list[Fact]
    # For the best of them.
    evidence: Evidence


class Sentences:
    """Some sentences about one product, ready to be searched."""

    def __init__(self, facts: Sequence[Fact], name: str, encoder: Encoder, *, is_own: bool) -> None:
        self._facts = facts
        self._encoder = encoder
        self._is_own = is_own
        self._name, self._noun = terms(name), noun_of(name)
        self._vectors = encoder.encode_all(each.text for each in facts)
        self._aspects = [self._told_by(each.text) for each in facts]
        words = sum(len(each.text.split()) for each in facts) if is_own else SHORT_PAGE
        self._length = math.log(min(max(words, SHORT_PAGE), LONG_PAGE))

    def ranked(self, question: str) -> list[tuple[Evidence, Fact]]:
        """The sentences that come nearest to answering, best first."""
        if not self._facts:
            return []
        asked = aspects(question, "asks")
        words = content_words(beyond_aspects(question))
        # A word of its name tells no sentence from another, unless nothing else is asked.
        wanted = [word for word in words if stem(word) not in self._name] or words
        similarities = self._vectors @ self._encoder.encode(question)
        # An article's sentences share their heading, so there it means nothing that several are near.
        nearest = sorted(similarities.tolist(), reverse=True)[1:] if self._is_own else []
        background = sum([*nearest, *[UNRELATED] * RUNNERS_UP][:RUNNERS_UP]) / RUNNERS_UP
        # "How many ports?" is told by "two USB ports", and "is 240 V safe?" by "120 V only".
        units = set(map(stem, wanted)) if "count" in asked else _units(question, reach=1)
        told = [
            len(asked & each) or not units.isdisjoint(_units(fact.text, reach=3))
            for fact, each in zip(self._facts, self._aspects, strict=True)
        ]
        weighed = []
        for place in np.argsort(-similarities - np.array(told, dtype=bool) / 4, kind="stable")[:SHORTLIST]:
            fact = self._facts[place]
            covered = told[place] + sum(self._match(word, fact.text) for word in wanted)
            evidence = Evidence(
                similarity=float(similarities[place]),
                background=background,
                coverage=covered / max(len(wanted) + len(asked), 1),
                tells=told[place] > 0,
                misses=bool(asked) and not told[place],
                length=self._length,
                wordiness=math.log(1 + len(content_words(question))),
            )
            weighed.append((evidence, fact))
        return sorted(weighed, key=lambda pair: -pair[0].score)

    def answering(self, question: str) -> Quote | None:
        """The best sentence if it is good enough, with a second that is nearly as good or completes it."""
        asked = aspects(question, "asks")
        needs_figure = bool(asked) and asked <= MEASURES
        usable = [
            (evidence, fact)
            for evidence, fact in self.ranked(question)[:2]
            if not (needs_figure and evidence.misses)
            and (self._is_own or (evidence.coverage >= ENOUGH_COVERAGE and evidence.score > 0))
        ]
        if not usable or usable[0][0].score <= 0:
            return None
        best, first = usable[0]
        facts = [
            fact
            for evidence, fact in usable
            if evidence.score > best.score - MARGIN and fact.source == first.source
        ]
        if len(facts) == 1 and self._is_own:
            facts += self._neighbours(first, asked & QUALIFIED)[:1]
        return Quote(sorted(facts, key=self._facts.index) if self._are_adjacent(facts) else facts, best)

    def _told_by(self, sentence: str) -> frozenset[str]:
        told = aspects(sentence, "tells")
        if self._is_own or self._name <= terms(sentence):
            return told
        # What the packaging is made of says nothing of the product.
        is_of_wrapping = says(sentence, "wrapping") and not says(f"our {self._noun}", "wrapping")
        return told - PARTICULARS - ({"material"} if is_of_wrapping else set())

    def _neighbours(self, fact: Fact, asked: frozenset[str]) -> list[Fact]:
        """The sentences beside it that go on with the same point, as `Do not tumble dry` does of washing."""
        place = self._facts.index(fact)
        beside = (at for at in (place + 1, place - 1) if 0 <= at < len(self._facts))
        return [self._facts[at] for at in beside if asked & self._aspects[place] & self._aspects[at]]

    def _are_adjacent(self, facts: Sequence[Fact]) -> bool:
        return len(facts) == 2 and abs(self._facts.index(facts[0]) - self._facts.index(facts[1])) == 1

    def _match(self, word: str, sentence: str) -> float:
        """1 if the sentence has the word, allowing for a typo, and less for a word of like meaning."""
        term, held = stem(word), content_words(sentence)
        slips = int(len(term) > 5)
        if any(
            each[0] == word[0] and OSA.distance(term, stem(each), score_cutoff=1) <= slips for each in held
        ):
            return 1.0
        vector = _word_vector(word, self._encoder)
        cosine = max((float(vector @ _word_vector(each, self._encoder)) for each in held), default=0.0)
        return float(np.interp(cosine, SYNONYMS, (0, 1)))


def _units(text: str, reach: int) -> set[str]:
    """The terms that stand within so many words after a number."""
    words = [token.word for token in tokens(text)]
    numbers = (at for at, word in enumerate(words) if word[0].isdigit() or word in WORDS["number"])
    return terms(" ".join(word for at in numbers for word in words[at + 1 : at + 1 + reach]))


@lru_cache(maxsize=10_000)
def _word_vector(word: str, encoder: Encoder) -> Vectors:
    vector: Vectors = encoder.encode_all([word])[0]
    return vector
