"""All passages of a knowledge base at one moment. It never changes, so threads share it freely."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from support_bot.encoder import Vectors
from support_bot.knowledge.article import Article
from support_bot.knowledge.entries import WHOLE, Entry
from support_bot.knowledge.regions import home_country
from support_bot.knowledge.sentences import Sentence

SHORTLIST = 24
# Every passage of a long answer is as near as its heading, and together they would crowd out its rivals.
MOST_OF_ONE_ANSWER = 4
LONGLIST = 200
# Sharing the question's theme brings a passage this many bits nearer.
THEME_BITS = 40
# Sizes of a help centre, in answers. A tiny one is taken for a shop's, as is a small one that mentions goods.
TINY, SMALL = 12, 30
# A larger one is a shop's if this share of its headings name goods.
RETAIL_SHARE = 0.05
# This many passages on shipping are enough to tell where a shop is.
HOME_SAMPLE = 60
_GOODS = frozenset(("#shipping", "#returns", "#refund", "#warranty", "#stock"))


class Index:
    def __init__(self, by_article: dict[Article, list[Entry]], countries: Sequence[str] = ()) -> None:
        self.by_article = by_article
        self._countries = countries
        self.entries = [entry for entries in by_article.values() for entry in entries]
        self.answer_count = len({entry.answer for entry in self.entries})
        self.counts = Counter(chain.from_iterable(entry.terms for entry in self.entries))
        self.names = frozenset(chain.from_iterable(entry.names for entry in self.entries))
        if self.entries:
            sizes = [len(entry.vectors) for entry in self.entries]
            self._starts = np.cumsum([0, *sizes[:-1]])
            self._signs = _signs(np.concatenate([entry.vectors for entry in self.entries]))
            self._themes = np.array([entry.gist.themes for entry in self.entries])
            wholes = np.array([entry.vectors[WHOLE] for entry in self.entries])
            # What the shop's articles have in common. A few articles say little about that.
            self.centre: Vectors = wholes.sum(axis=0, dtype=np.float32) / (len(wholes) + 5)

    def nearest(self, vector: Vectors, themes: Vectors, among: Collection[str]) -> list[Entry]:
        """The passages worth a closer look, judged by one bit for each number in their vectors."""
        if not self.entries:
            return []
        places = np.arange(len(self.entries))
        if among:
            places = np.unique([place for name in among for place in self._places.get(name.casefold(), ())])
        if len(places) <= SHORTLIST:
            return [self.entries[place] for place in places]
        differing = np.bitwise_count(self._signs ^ _signs(vector[None])).sum(axis=0, dtype=np.uint16)
        # Between passages that are as near, the vector of the whole passage decides.
        distances = np.minimum.reduceat(differing, self._starts) + differing[self._starts + WHOLE] / 1000
        if self.is_retail:
            distances -= THEME_BITS * np.vecdot(self._themes, themes)
        if len(places) > LONGLIST:
            places = places[np.argpartition(distances[places], LONGLIST)[:LONGLIST]]
        taken: Counter[tuple[str, ...]] = Counter()
        shortlist = []
        for place in places[np.argsort(distances[places], kind="stable")].tolist():
            taken[answer := self.entries[place].answer] += 1
            if taken[answer] <= MOST_OF_ONE_ANSWER:
                shortlist.append(place)
            if len(shortlist) == SHORTLIST:
                break
        return [self.entries[place] for place in sorted(shortlist)]

    def rarity(self, term: str) -> float:
        """From 1 for a term that no passage has, down towards 0 for one that all have."""
        return self._rarities.get(term, 1.0)

    @cached_property
    def _rarities(self) -> dict[str, float]:
        size = len(self.entries) + 1
        return {
            term: math.log1p(size / (count + 1)) / math.log1p(size) for term, count in self.counts.items()
        }

    def sentences(self, article: Article) -> list[Sentence]:
        return [each for entry in self.by_article[article] for each in entry.passage.sentences]

    def charts(self, among: Collection[str]) -> list[tuple[Entry, list[Sentence]]]:
        """For each article that has tables: the first passage that holds one, and all of their rows."""
        return [chart for chart in self._charts if is_among(chart[0].article, among)]

    @cached_property
    def _charts(self) -> list[tuple[Entry, list[Sentence]]]:
        charts: dict[Article, tuple[Entry, list[Sentence]]] = {}
        for entry in self.entries:
            if rows := [each for each in entry.passage.sentences if each.cells]:
                charts.setdefault(entry.article, (entry, []))[1].extend(rows)
        return list(charts.values())

    @cached_property
    def home(self) -> str | None:
        """The code of the shop's own country, if its settings or articles give it away."""
        on_shipping = (entry for entry in self.entries if "#shipping" in entry.terms)
        sentences = [each for entry in islice(on_shipping, HOME_SAMPLE) for each in entry.passage.sentences]
        return home_country(sentences, self._countries)

    @cached_property
    def is_retail(self) -> bool:
        """False for a help centre that hardly speaks of goods: its words have other senses."""
        if self.answer_count < SMALL:
            mentions = {entry.answer for entry in self.entries if _GOODS & entry.terms}
            return self.answer_count < TINY or len(mentions) > 1
        on_goods = {entry.answer for entry in self.entries if _GOODS & entry.heading_terms}
        return len(on_goods) >= min(SMALL, self.answer_count * RETAIL_SHARE)

    @cached_property
    def by_initial(self) -> dict[str, list[str]]:
        initials: dict[str, list[str]] = {}
        for term in sorted(self.counts):
            initials.setdefault(term[0], []).append(term)
        return initials

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, entry in enumerate(self.entries):
            for name in _names(entry.article):
                places.setdefault(name, []).append(place)
        return places


def is_among(article: Article, among: Collection[str]) -> bool:
    """`among` names topics or article ids, or is empty for all."""
    return not among or any(name.casefold() in _names(article) for name in among)


def _names(article: Article) -> set[str]:
    return {article.id.casefold(), article.topic.casefold()}


def _signs(vectors: NDArray[np.floating]) -> NDArray[np.uint64]:
    """A column of bits for each vector."""
    bits = np.packbits(np.signbit(vectors), axis=1)
    padded = np.zeros((len(bits), -(-bits.shape[1] // 8) * 8), np.uint8)
    padded[:, : bits.shape[1]] = bits
    return np.ascontiguousarray(padded.view(np.uint64).T)
