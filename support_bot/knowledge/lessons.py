"""Learns from taught questions which article a new question is for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from support_bot.encoder import Vectors, unit
from support_bot.knowledge.article import Article, Taught
from support_bot.knowledge.entries import Entry
from support_bot.knowledge.gist import COLUMNS, hashed_runs
from support_bot.knowledge.index import MOST_OF_ONE_ANSWER
from support_bot.knowledge.places import Place, destinations_in

# Learning takes time in the cube of the number of questions, so only the latest count.
MOST_LESSONS = 3000
SHARPNESS, RIDGE = 3.0, 0.1
# Spelling tells apart the names and jargon that the encoder blurs.
SPELLING_SHARE = 0.25
# What a passage's strength gains from its own score, from 0 to 1, and loses to its best rival's.
OWN_WEIGHT, RIVAL_WEIGHT = 10.0, 12.0
# A lower score comes from merely being about the same shop.
FAINT = 0.2
# An article's experience is the log of how many times this many questions it has.
FEW_LESSONS, LEAD_PER_EXPERIENCE = 2, 2.5
# With experience, a score above this counts more for an article, and one below counts against it.
PAR = 0.35
# From this cosine up it is the taught question itself, which outweighs all other evidence.
SAME_QUESTION, SAME_WEIGHT = 0.88, 30.0

# An article's id, and one of its headings or "" for all of it.
Target = tuple[str, str]


@dataclass(frozen=True)
class Advice:
    """What the taught questions say about one new question."""

    gains: Mapping[Target, float] = field(default_factory=dict)
    # For a passage that has no taught questions.
    default: float = 0.0
    # The passages that they point to, which are weighed however far their own words are from the question.
    favoured: Sequence[Entry] = ()

    def gain(self, entry: Entry) -> float:
        if not self.gains:
            return self.default
        targets = (entry.article.id, ""), (entry.article.id, entry.passage.heading)
        return max((self.gains[each] for each in targets if each in self.gains), default=self.default)


class Lessons:
    """Kernel ridge regression from the taught questions to the articles and sections that they are for."""

    def __init__(
        self, taught: Sequence[tuple[Taught, Vectors]], by_article: Mapping[Article, list[Entry]]
    ) -> None:
        by_id = {article.id: entries for article, entries in by_article.items()} if taught else {}
        self._entries: dict[Target, list[Entry]] = {}
        self._places: set[tuple[str, Place]] = set()
        # Taught questions spread the strengths apart, so an answer must lead by this much more.
        self.extra_lead = 0.0
        examples: list[tuple[Target, str, Vectors]] = []
        for lesson, vector in taught:
            if entries := by_id.get(lesson.article):
                # A section that an edit has renamed leaves its questions to the whole article.
                section = [each for each in entries if each.passage.heading == lesson.heading]
                target = lesson.article, lesson.heading if section else ""
                self._entries[target] = section or entries
                self._places |= {(lesson.article, place) for place in destinations_in(lesson.text)}
                examples.append((target, lesson.text, vector))
        if examples:
            self._learn(*zip(*examples, strict=True))
            self.extra_lead = (
                LEAD_PER_EXPERIENCE * self._experience.sum() / max(len(by_id), len(self._entries))
            )

    def _learn(self, targets: Sequence[Target], texts: Sequence[str], vectors: Sequence[Vectors]) -> None:
        self._is_for = np.array([[own == target for target in self._entries] for own in targets])
        self._experience = np.log(self._is_for.sum(axis=0) / FEW_LESSONS).clip(0)
        self._vectors = np.array(vectors)
        runs = np.array([_runs(text) for text in texts], dtype=np.float32)
        self._rarity = 1 + np.log((1 + len(runs)) / (1 + runs.sum(axis=0)))
        # A row for each run of letters, so that a question reads only the rows of its own.
        self._spellings = np.ascontiguousarray(unit(runs * self._rarity).T)
        kernel = _likeness(self._vectors @ self._vectors.T, self._spellings.T @ self._spellings)
        kernel[np.diag_indices_from(kernel)] += RIDGE
        self._weights = np.linalg.solve(kernel, self._is_for.astype(np.float32))

    def covers(self, places: frozenset[Place], article: Article) -> bool:
        """Whether questions about these places were taught to the article."""
        return bool(places) and all((article.id, place) in self._places for place in places)

    def advice(self, text: str, vector: Vectors) -> Advice:
        if not self._entries:
            return Advice()
        cosines = self._vectors @ vector
        runs = _runs(text)
        spelled_alike = unit(self._rarity[runs]) @ self._spellings[runs]
        scores = (_likeness(cosines, spelled_alike) @ self._weights).clip(0, 1)
        pulls = (scores - FAINT).clip(0)
        second, best = np.sort(np.r_[0, pulls])[-2:]
        gains = OWN_WEIGHT * (pulls + self._experience * (scores - PAR))
        gains -= RIVAL_WEIGHT * np.where(pulls == best, float(second), float(best))
        sameness = max(cosines.max() - SAME_QUESTION, 0) / (1 - SAME_QUESTION)
        gains += SAME_WEIGHT * sameness * self._is_for[cosines.argmax()]
        entries = list(self._entries.values())[gains.argmax()] if scores.max() > PAR else []
        favoured = sorted(entries, key=lambda each: -each.similarity(vector))[:MOST_OF_ONE_ANSWER]
        return Advice(
            dict(zip(self._entries, gains.tolist(), strict=True)), -RIVAL_WEIGHT * float(best), favoured
        )


def _runs(text: str) -> NDArray[np.bool_]:
    """Which runs of letters it has."""
    has = np.zeros(COLUMNS, dtype=bool)
    has[list(map(int, hashed_runs(text)))] = True
    return has


def _likeness(in_meaning: Vectors, in_spelling: Vectors) -> Vectors:
    alike: Vectors = (1 - SPELLING_SHARE) * np.exp(
        SHARPNESS * (in_meaning - 1)
    ) + SPELLING_SHARE * in_spelling
    return alike
