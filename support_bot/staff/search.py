"""Finds conversations by email, order number, reference or words.

It reads the records themselves. With no index, nothing erased can linger, and a turn writes nothing extra.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    CompoundSelect,
    Connection,
    Text,
    cast,
    func,
    or_,
    select,
    union_all,
)

from support_bot.domain.text import printable
from support_bot.errors import InputError
from support_bot.store.tables import actions, conversations, messages, tickets
from support_bot.store.tables.console import activity

MOST_CHARACTERS = 300
MOST_TERMS = 12
EXCERPT_CHARACTERS = 160

# For each table: its link to a conversation, its date, and what is searched in it.
_PLACES: list[tuple[Column[Any], Column[Any], Sequence[ColumnElement[Any]]]] = [
    (messages.c.conversation, messages.c.at, [messages.c.text]),
    (conversations.c.id, conversations.c.updated_at, [conversations.c.customer, conversations.c.contact]),
    (tickets.c.conversation, tickets.c.created_at, [tickets.c.id, cast(tickets.c.orders, Text)]),
    (actions.c.conversation, actions.c.requested_at, [actions.c.id, actions.c.order, actions.c.customer]),
    (activity.c.conversation, activity.c.at, [activity.c.text]),
]


@dataclass(frozen=True)
class Found:
    conversation: str
    contact: str | None
    updated_at: datetime
    # The message that matches best, cut to the part that does. Else the customer's first.
    excerpt: str
    tickets: list[str]
    actions: list[str]
    is_open: bool


def search(connection: Connection, text: str, most: int = 50) -> list[Found]:
    """Conversations that hold every term, up to the `most` latest matches. A quoted phrase is one term."""
    terms = terms_of(text)
    if not terms:
        raise InputError("Give an email, an order number, a reference or some words to search for.")
    rows = _matching_rows(connection.dialect.name, terms).subquery()
    name, at, *has_terms = rows.c
    query = select(name).where(name.is_not(None)).group_by(name)
    query = query.having(*(func.count().filter(has_term) > 0 for has_term in has_terms))
    # By the date of the match, since a common word has too many conversations to look each one up.
    names = connection.scalars(query.order_by(func.max(at).desc()).limit(most)).all()
    return sorted(described(connection, names, terms), key=lambda found: found.updated_at, reverse=True)


def terms_of(text: str) -> list[str]:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"A search can have {MOST_CHARACTERS} characters, and this has {len(text):,}.")
    found = re.findall(r'"([^"]+)"|(\S+)', printable(text))
    terms = (quoted.strip() or word.strip("#\"'()<>,.;:!?") for quoted, word in found)
    distinct = list(dict.fromkeys(filter(None, terms)))
    if len(distinct) > MOST_TERMS:
        raise InputError(f"A search can have {MOST_TERMS} words. Put a longer phrase in double quotes.")
    return distinct


def described(connection: Connection, names: Sequence[str], terms: Sequence[str] = ()) -> list[Found]:
    """A line about each of these conversations that still exists, in the order given."""

    def by_conversation(key: Column[Any], *columns: Column[Any]) -> dict[str, list[Any]]:
        rows: dict[str, list[Any]] = {name: [] for name in names}
        for row in connection.execute(select(key, *columns).where(key.in_(names)).order_by(columns[0])):
            rows[row[0]].append(row)
        return rows

    stored = by_conversation(conversations.c.id, *conversations.c["updated_at", "customer", "contact"])
    said = by_conversation(messages.c.conversation, *messages.c["id", "sender", "text"])
    filed = by_conversation(tickets.c.conversation, *tickets.c["created_at", "id", "status"])
    taken = by_conversation(actions.c.conversation, *actions.c["requested_at", "id"])
    return [
        Found(
            name,
            row.customer or row.contact,
            row.updated_at,
            _excerpt([each.text for each in sorted(said[name], key=lambda m: m.sender != "customer")], terms),
            [ticket.id for ticket in filed[name]],
            [action.id for action in taken[name]],
            any(ticket.status == "open" for ticket in filed[name]),
        )
        for name in names
        for row in stored[name]
    ]


def _matching_rows(dialect: str, terms: Sequence[str]) -> CompoundSelect[Any]:
    """Each row that holds any of the terms: its conversation, its date, and whether it holds each term."""
    is_named = [conversations.c.id == term for term in terms]
    queries = [select(conversations.c.id, conversations.c.updated_at, *is_named).where(or_(*is_named))]
    for name, at, columns in _PLACES:
        has_terms = [or_(*(_holds(dialect, column, term) for column in columns)) for term in terms]
        queries.append(select(name, at, *has_terms).where(or_(*has_terms)))
    return union_all(*queries)


def _holds(dialect: str, column: ColumnElement[Any], term: str) -> ColumnElement[bool]:
    if dialect == "sqlite":
        # Its LIKE ignores case by itself, though only in ASCII letters.
        forms = {term} if term.isascii() else {term, term.lower(), term.upper(), term.capitalize()}
        return or_(*(column.contains(form, autoescape=True) for form in forms))
    if term.isascii():
        # This collation lowers only ASCII letters, which takes under half the time of ILIKE.
        return func.strpos(func.lower(column.collate("C")), term.lower()) > 0
    return column.icontains(term, autoescape=True)


def _excerpt(texts: Sequence[str], terms: Sequence[str]) -> str:
    wanted = [term.lower() for term in terms]
    best = max(texts, key=lambda text: sum(term in text.lower() for term in wanted), default="")
    best = " ".join(best.split())
    first = min((at for term in wanted if (at := best.lower().find(term)) >= 0), default=0)
    start = best.rfind(" ", 0, max(first - EXCERPT_CHARACTERS // 3, 0)) + 1
    end = start + EXCERPT_CHARACTERS
    return "…" * (start > 0) + best[start:end] + "…" * (end < len(best))
