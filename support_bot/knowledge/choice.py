"""Chooses the sentence that answers, among those of the likeliest passages."""

from collections import Counter
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

import numpy as np

from support_bot.encoder import unit
from support_bot.knowledge.conditions import is_exception
from support_bot.knowledge.entries import FIRST_SENTENCE, Entry
from support_bot.knowledge.question import Question
from support_bot.knowledge.regions import Region
from support_bot.knowledge.sentences import AMOUNT, PERIOD, Sentence

# A passage further than this behind the best one is no worse for it.
FURTHEST_BEHIND = 10.0


class Clues(NamedTuple):
    # How far its passage is behind the likeliest.
    behind: float
    # The cosines of the sentence, under its heading, with the question: in meaning, in theme and in aim.
    similarity: float
    theme: float
    aim: float
    # The share of the question's words that it has, and that it has with its heading. Rare ones count more.
    words: float
    words_with_heading: float
    # The rarest word that it shares with the question.
    rarest_word: float
    # It has the price, the length of time or the address that is asked for.
    asked_fact: float
    # It has a price or a length of time, as sentences that say something mostly do.
    any_figure: float
    # It makes an exception for something that the question does not name.
    other_exception: float
    # It is about the place that was named, or about a place or a fast service that was not.
    named_place: float
    unasked_case: float


# Fitted by `python benchmarks/knowledge_fit.py --sentences`.
WEIGHTS = Clues(
    behind=-0.49,
    similarity=6.91,
    theme=2.88,
    aim=0.9,
    words=2.03,
    words_with_heading=1.41,
    rarest_word=0.47,
    asked_fact=3.5,
    any_figure=1.2,
    other_exception=-0.72,
    named_place=1.95,
    unasked_case=-2.22,
)


class Option(NamedTuple):
    entry: Entry
    sentence: Sentence
    clues: Clues

    @property
    def score(self) -> float:
        return float(sum(map(mul, WEIGHTS, self.clues)))


def options(question: Question, passages: Sequence[tuple[float, Entry]], region: Region) -> list[Option]:
    """The sentences that apply in the region, best first. `passages` pairs a strength with each."""
    best = max(strength for strength, _ in passages)
    counts = Counter(term for _, entry in passages for each in entry.passage.sentences for term in each.terms)
    # Each word, with how rare it is here, and each term that would cover it.
    covers = [
        (1 / np.sqrt(max(counts[word], 1)), {word}, question.terms_for(word))
        for word in sorted(question.stems)
    ]
    total = sum(weight for weight, _, _ in covers) or 1
    themes, aims = map(unit, question.gist)
    specifics = {word for word in question.stems if counts[word] <= 2}
    wanted = question.figures

    def covered(terms: frozenset[str]) -> list[float]:
        """A synonym counts half."""
        return [weight * (bool(word & terms) + bool(alike & terms)) / 2 for weight, word, alike in covers]

    found = []
    for strength, entry in passages:
        cosines = np.c_[
            entry.vectors[FIRST_SENTENCE:].astype(np.float32) @ question.vector,
            unit(entry.sentence_themes.astype(np.float32)) @ themes,
            unit(entry.sentence_aims.astype(np.float32)) @ aims,
        ].tolist()
        for sentence, (similarity, theme, aim) in zip(entry.passage.sentences, cosines, strict=True):
            if region.excludes(sentence):
                continue
            is_special = "#express" in sentence.terms and "express" not in question.subjects
            clues = Clues(
                behind=min(best - strength, FURTHEST_BEHIND),
                similarity=similarity,
                theme=theme,
                aim=aim,
                words=sum(covered(sentence.terms)) / total,
                words_with_heading=sum(covered(sentence.terms | sentence.heading_terms)) / total,
                rarest_word=max(covered(sentence.terms), default=0),
                asked_fact=sum(bool(pattern.search(sentence.text)) for pattern in wanted),
                any_figure=bool(AMOUNT.search(sentence.text) or PERIOD.search(sentence.text)),
                other_exception=is_exception(sentence) and specifics.isdisjoint(sentence.terms),
                named_place=region.names(sentence),
                unasked_case=is_special
                or (region.is_unasked(sentence) and "abroad" not in question.subjects),
            )
            found.append(Option(entry, sentence, clues))
    return sorted(found, key=lambda option: -option.score)
