"""The knowledge base: a shop's articles, kept current, and the search over them."""

import threading
import time
import weakref
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

from support_bot.domain.text import printable
from support_bot.encoder import Encoder, Vectors
from support_bot.knowledge.article import Article, Hit, Taught
from support_bot.knowledge.entries import Indexer
from support_bot.knowledge.folder import ArticleFolder
from support_bot.knowledge.index import Index
from support_bot.knowledge.lessons import MOST_LESSONS, Lessons
from support_bot.knowledge.nested import articles_in
from support_bot.knowledge.search import Search

# A folder of up to this many files is checked before every search. A larger one is checked by a thread.
SMALL_FOLDER = 300
WATCH_SECONDS = 1.0

TaughtSource = Callable[[], Sequence[Taught]]


class KnowledgeBase:
    def __init__(
        self,
        articles: Iterable[Article],
        encoder: Encoder,
        taught: TaughtSource = tuple,
        countries: Sequence[str] = (),
    ) -> None:
        """`countries` are the codes of those where the shop may be. Its articles choose among them."""
        self._encoder = encoder
        self._countries = countries
        self._taught = taught
        self._vectors: dict[Taught, Vectors] = {}
        self._learned: tuple[object, Lessons] = (None, Lessons((), {}))
        self._indexer = Indexer(encoder)
        self._folder: ArticleFolder | None = None
        self._watcher: threading.Thread | None = None
        self._lock = threading.Lock()
        self._index = Index({})
        self._replace(list(articles))

    @classmethod
    def from_folder(
        cls, path: Path | str, encoder: Encoder, taught: TaughtSource = tuple, countries: Sequence[str] = ()
    ) -> Self:
        """The Markdown files under a folder, which need not exist yet. Edits take effect by themselves."""
        base = cls([], encoder, taught, countries)
        base._folder = ArticleFolder(Path(path))
        base._current()
        return base

    @classmethod
    def from_dict(
        cls,
        knowledge: Mapping[str, Any],
        encoder: Encoder,
        taught: TaughtSource = tuple,
        countries: Sequence[str] = (),
    ) -> Self:
        return cls(articles_in(knowledge), encoder, taught, countries)

    @property
    def articles(self) -> tuple[Article, ...]:
        return tuple(self._current().by_article)

    @property
    def faults(self) -> list[str]:
        """Why each file that is left out could not be read."""
        self._current()
        return sorted(self._folder.faults.values()) if self._folder else []

    def topics(self) -> dict[str, list[str]]:
        topics: dict[str, list[str]] = {}
        for article in self.articles:
            topics.setdefault(article.topic, []).append(article.title)
        return topics

    def search(
        self, query: str, *, previous: str = "", among: Collection[str] = (), has_context: bool = False
    ) -> Hit | None:
        """The sentences that answer, with their conditions, or None. `among` names topics or article ids.

        `has_context` says that "it" may mean something that was talked about, and that the search cannot see.
        """
        query, previous = printable(query), printable(previous)
        return next(
            iter(self._fresh(among, lambda search: [search.answer(query, previous, has_context)])), None
        )

    def sequel(self, query: str, previous: str, article: str, heading: str) -> Hit | None:
        """What the article that answered `previous` says to a question that leans back on it."""
        query, previous = printable(query), printable(previous)
        return next(iter(self._fresh([article], lambda each: [each.sequel(query, previous, heading)])), None)

    def closest(self, query: str, *, among: Collection[str] = ()) -> list[Hit]:
        """The few passages that fall just short of an answer, for the customer to choose from."""
        return self._fresh(among, lambda search: search.closest(printable(query)))

    def candidates(self, query: str, among: Collection[str] = (), most: int = 6) -> list[Hit]:
        """The likeliest answers, best first, however unlikely. Each is ready to send."""
        return self._fresh(among, lambda search: islice(search.candidates(printable(query)), most))

    def is_for_elsewhere(self, quote: str, query: str) -> bool:
        """Whether words quoted from an article give terms of delivery for another place than the query's."""
        return self._search(self._current(), ()).is_for_elsewhere(quote, printable(query))

    def _fresh(self, among: Collection[str], find: Callable[[Search], Iterable[Hit | None]]) -> list[Hit]:
        """Searches again if a hit's file has just changed, so that withdrawn words are never quoted."""
        hits = list(filter(None, find(self._search(self._current(), among))))
        if self._folder and any(self._folder.has_changed(hit.article) for hit in hits):
            self._refresh()
            hits = list(filter(None, find(self._search(self._index, among))))
        return hits

    def _search(self, index: Index, among: Collection[str]) -> Search:
        taught = self._taught()[-MOST_LESSONS:]
        learned_from, lessons = self._learned
        if learned_from != (index, taught):
            known = self._vectors
            vectors = {
                each: known[each] if each in known else self._encoder.encode(each.text) for each in taught
            }
            lessons = Lessons(list(vectors.items()), index.by_article)
            self._vectors, self._learned = vectors, ((index, taught), lessons)
        return Search(index, self._encoder, lessons, among)

    def _current(self) -> Index:
        if self._folder and not (self._watcher and self._watcher.is_alive()):
            self._refresh()
            with self._lock:
                if self._folder.size > SMALL_FOLDER and not (self._watcher and self._watcher.is_alive()):
                    self._watcher = threading.Thread(target=_watch, args=(weakref.ref(self),), daemon=True)
                    self._watcher.start()
        return self._index

    def _refresh(self) -> None:
        with self._lock:
            if self._folder:
                self._folder.refresh(self._replace)

    def _replace(self, articles: list[Article]) -> None:
        known = self._index.by_article
        known = known | self._indexer.entries([article for article in articles if article not in known])
        self._index = Index({article: known[article] for article in articles}, self._countries)


def _watch(reference: "weakref.ref[KnowledgeBase]") -> None:
    """Ends once nothing else holds the knowledge base."""
    while True:
        time.sleep(WATCH_SECONDS)
        if (base := reference()) is None:
            return
        base._refresh()
        del base
