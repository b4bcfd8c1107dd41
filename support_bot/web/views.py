"""The desk's records, as a customer may see them."""

import re
import time
from collections.abc import Sequence
from functools import lru_cache

from sqlalchemy import RowMapping, bindparam, func, select

from support_bot.desk import Desk
from support_bot.domain.records import Reply, Source
from support_bot.store.photos import photos_in
from support_bot.store.ratings import ratings_in
from support_bot.store.tables import conversations, messages
from support_bot.web.shapes import Answer, Article, Attachment, Said, Status
from support_bot.web.status import read_status
from support_bot.web.tokens import PREFIX

LINK_SECONDS = 10
CONVERSATIONS_LISTED = 20
SUBJECT_CHARACTERS = 80

_ITS = messages.c.conversation == conversations.c.id
_SUBJECT = (
    select(func.substr(messages.c.text, 1, SUBJECT_CHARACTERS))
    .where(_ITS, messages.c.sender == "customer")
    .order_by(messages.c.id)
    .limit(1)
    .scalar_subquery()
)
_UNSEEN = select(func.count()).where(_ITS, messages.c.seen.is_(False)).scalar_subquery()
_LATEST = select(func.max(messages.c.id)).where(_ITS).scalar_subquery()
_AT = func.coalesce(select(func.max(messages.c.at)).where(_ITS).scalar_subquery(), conversations.c.started_at)
_LISTED = (
    select(
        conversations.c.id,
        func.coalesce(_SUBJECT, "").label("subject"),
        _AT.label("at"),
        _UNSEEN.label("unseen"),
    )
    .where(conversations.c.customer == bindparam("customer"), conversations.c.id.startswith(PREFIX))
    .order_by((_UNSEEN > 0).desc(), _AT.desc(), _LATEST.desc().nulls_first())
    .limit(CONVERSATIONS_LISTED)
)


class Views:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._links = lru_cache(maxsize=1)(self._read_links)

    def answer(self, reply: Reply) -> Answer:
        return Answer(
            reply=reply.reply,
            outcome=reply.outcome,
            sources=self._articles(reply.sources),
            pending=reply.pending,
            asks=reply.asks,
        )

    def transcript(self, name: str, after: int) -> list[Said]:
        found = self._desk.transcript(name, after)
        with self._desk.executor.reading() as records:
            photos, ratings = photos_in(records.connection, name), ratings_in(records.connection, name)
        attached = [Attachment(id=photo.id, name=photo.name) for photo in photos]
        return [
            Said(
                id=each.id,
                sender=each.sender,
                text=each.text,
                sources=self._articles(each.sources),
                at=each.at,
                photo=next((it for it in attached if each.sender == "customer" and it.id in each.text), None),
                is_good=ratings.get(each.id),
            )
            for each in found
        ]

    def has_unread(self, name: str, last_seen: int) -> bool:
        """Whether the customer has been told anything since that message."""
        with self._desk.executor.reading() as records:
            return any(message.sender != "customer" for message in records.messages(name, last_seen))

    def status(self, name: str) -> Status:
        with self._desk.executor.reading() as records:
            return read_status(self._desk.shop, records, name)

    def conversations_of(self, customer: str) -> Sequence[RowMapping]:
        """Their web conversations. Those with news come first, so that none is missed."""
        with self._desk.executor.reading() as records:
            return records.connection.execute(_LISTED, {"customer": customer}).mappings().all()

    def _articles(self, sources: Sequence[Source]) -> list[Article]:
        links = self._links(time.monotonic() // LINK_SECONDS) if sources else {}
        return [Article(id=source.id, title=source.title, url=links.get(source.id)) for source in sources]

    def _read_links(self, period: float) -> dict[str, str]:
        articles = self._desk.shop.knowledge.articles
        return {each.id: each.url for each in articles if re.match("https?://", each.url, re.I)}
