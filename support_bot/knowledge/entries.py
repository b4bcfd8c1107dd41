"""Prepares articles for search: their passages, words and vectors, each computed once and cached."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from support_bot.encoder import Encoder, Vectors, all_cores, unit, with_bar
from support_bot.knowledge.article import Article
from support_bot.knowledge.cache import Cache
from support_bot.knowledge.gist import Gist, gist_reader
from support_bot.knowledge.passages import Passage, split_passages
from support_bot.knowledge.sentences import Sentence
from support_bot.knowledge.terms import keywords, names_in, stem, subjects_in, terms_in

# A passage has a vector for its heading, one for the whole of it, then one for each sentence.
HEADING, WHOLE, FIRST_SENTENCE = 0, 1, 2
MOST_KEYWORDS = 10
# Embedding this many articles takes long enough to look like a hang.
MANY_ARTICLES = 50
PROBE = "Where is my order?"


@dataclass(frozen=True, slots=True)
class Entry:
    """One passage, as the search sees it."""

    article: Article
    passage: Passage
    # Stems, and subjects with a `#` before them.
    terms: frozenset[str]
    heading_terms: frozenset[str]
    # Of the heading's terms, the names of products, places and the like.
    names: frozenset[str]
    vectors: NDArray[np.float16]
    # Each theme's and aim's best score over its heading, whole text and sentences, as unit vectors.
    gist: Gist
    # The same scores, a row for each sentence.
    sentence_themes: NDArray[np.float16]
    sentence_aims: NDArray[np.float16]
    # Each word of the heading, as the terms that would match it, and as a vector.
    keywords: tuple[tuple[str, ...], ...]
    keyword_vectors: NDArray[np.float16]
    # The answer that it is part of. A page of questions holds many answers, and any other page one.
    answer: tuple[str, ...]

    def similarity(self, vector: Vectors) -> float:
        return float((self.vectors.astype(np.float32) @ vector).max())

    def likeness(self, other: "Entry") -> float:
        return float(self.vectors[WHOLE].astype(np.float32) @ other.vectors[WHOLE])


class Indexer:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._gist = gist_reader(encoder)
        # Part of every cache key. Unlike the encoder's name, it changes with the model or the examples.
        self._fingerprint = self._row(PROBE, encoder.encode(PROBE))

    def entries(
        self, articles: Sequence[Article], progress: Callable[[int], None] | None = None
    ) -> dict[Article, list[Entry]]:
        """Without `progress` to report to, a long wait is shown on the terminal, if there is one."""
        entries: dict[Article, list[Entry]] = {}
        with closing(Cache()) as store:
            waiting = []
            for article in articles:
                cuts = _cuts(article, store)
                texts = [text for cut in cuts for text in cut.texts]
                key = _key(self._fingerprint, *texts)
                if (vectors := store.get(key)) is None:
                    waiting.append((article, cuts, key, texts))
                else:
                    entries[article] = _entries(article, cuts, vectors, self._gist.sizes)
            # Many passages share a heading or its words, so each text is embedded once.
            embed = lru_cache(maxsize=4096)(self._embed)
            with all_cores() as pool:
                embedded = pool.map(lambda texts: b"".join(map(embed, texts)), [each[-1] for each in waiting])
                if not progress and len(waiting) >= MANY_ARTICLES:
                    doing = f"Preparing {len(waiting):,} articles for search"
                    embedded = with_bar(embedded, len(waiting), doing)
                for (article, cuts, key, _), vectors in zip(waiting, embedded, strict=True):
                    store.put(key, vectors)
                    entries[article] = _entries(article, cuts, vectors, self._gist.sizes)
                    if progress:
                        progress(len(entries))
        return entries

    def _embed(self, text: str) -> bytes:
        return self._row(text, self._encoder.encode_all([text])[0])

    def _row(self, text: str, vector: Vectors) -> bytes:
        return np.concatenate([vector, *self._gist.read(text, vector)], dtype=np.float16).tobytes()


@dataclass(frozen=True, slots=True)
class _Cut:
    """A passage with its terms, and the texts to embed for it."""

    passage: Passage
    terms: list[str]
    heading_terms: list[str]
    names: list[str]
    keywords: list[list[str]]
    # The keywords come last.
    texts: list[str]


def _cuts(article: Article, store: Cache) -> list[_Cut]:
    key = _key(_rules(), article.topic, article.title, article.body)
    if (stored := store.get(key)) is None:
        cuts = [_cut(article.topic, passage) for passage in split_passages(article)]
        store.put(key, json.dumps([astuple(cut) for cut in cuts]).encode())
        return cuts
    return [
        _Cut(Passage(tuple(Sentence(*map(_frozen, each)) for each in sentences), tuple(steps)), *rest)
        for (sentences, steps), *rest in json.loads(stored)
    ]


def _frozen(value: Any) -> Any:
    """JSON has turned tuples into lists."""
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _cut(topic: str, passage: Passage) -> _Cut:
    heading = passage.heading
    texts = [heading, f"{heading} {passage.text}", *(f"{heading} {each.text}" for each in passage.sentences)]
    words, subjects = keywords(heading)[-MOST_KEYWORDS:], subjects_in(heading)
    matches = [
        [root, *(f"#{subject}" for subject, named in subjects.items() if root in named)]
        for root in map(stem, words)
    ]
    terms = terms_in(" ".join([topic, *passage.headings, passage.text]))
    return _Cut(passage, terms, terms_in(heading), sorted(names_in(heading)), matches, texts + words)


def _entries(article: Article, cuts: list[_Cut], stored: bytes, gist_sizes: tuple[int, int]) -> list[Entry]:
    if not cuts:
        return []
    rows = np.frombuffer(stored, np.float16).reshape(sum(len(cut.texts) for cut in cuts), -1)
    vectors, *gist = np.hsplit(rows, [-sum(gist_sizes), -gist_sizes[1]])
    # One heading such as "Changed your mind?" does not make a policy a page of questions.
    is_faq = len({_questions_over(cut.passage) for cut in cuts} - {()}) > 1
    entries = []
    for cut, end in zip(cuts, accumulate(len(cut.texts) for cut in cuts), strict=True):
        texts = slice(end - len(cut.texts), end - len(cut.keywords))
        entries.append(
            Entry(
                article,
                cut.passage,
                frozenset(cut.terms),
                frozenset(cut.heading_terms),
                frozenset(cut.names),
                vectors[texts],
                Gist(*(unit(scores[texts].astype(np.float32).max(axis=0)) for scores in gist)),
                gist[0][texts][FIRST_SENTENCE:],
                gist[1][texts][FIRST_SENTENCE:],
                tuple(map(tuple, cut.keywords)),
                vectors[texts.stop : end],
                _answer(article, cut.passage, is_faq),
            )
        )
    return entries


def _answer(article: Article, passage: Passage, is_faq: bool) -> tuple[str, ...]:
    title = passage.headings[0]
    # A question that is published under two topics is one answer.
    return title if title.endswith("?") else article.id, *(_questions_over(passage) if is_faq else ())


def _questions_over(passage: Passage) -> tuple[str, ...]:
    return tuple(name for name in passage.headings[1:] if name.endswith("?"))


@cache
def _rules() -> bytes:
    """A new version of the rules cuts articles again, but embeds only the texts that come out differently."""
    names = ("blocks.py", "sentences.py", "passages.py", "entries.py", "terms.py", "subjects.toml")
    return hashlib.sha256(b"".join(Path(__file__).with_name(name).read_bytes() for name in names)).digest()


def _key(seed: bytes, *texts: str) -> bytes:
    return hashlib.sha256(seed + json.dumps(texts).encode()).digest()
