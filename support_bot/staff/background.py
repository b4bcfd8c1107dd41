"""What surrounds a case: the customer's orders, their other conversations, and the order of events."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from support_bot.domain.order_state import OrderState
from support_bot.domain.orders import Order
from support_bot.domain.records import Message
from support_bot.errors import BackendError
from support_bot.ledger.executor import Executor
from support_bot.staff.activity import Entry
from support_bot.staff.cases import Case
from support_bot.staff.search import Found, described
from support_bot.store.photos import Photo
from support_bot.store.ratings import ratings_in
from support_bot.store.tables import conversations

MOST_LISTED = 6


@dataclass(frozen=True)
class Event:
    """A message, an entry of staff's, or a photo."""

    message: Message | None = None
    entry: Entry | None = None
    photo: Photo | None = None
    # Which of the staff wrote a message, if that is known.
    author: str = ""
    is_rated_good: bool | None = None


def timeline(connection: Connection, case: Case, photos: Sequence[Photo]) -> list[Event]:
    rated = ratings_in(connection, case.conversation or "")
    authors = {entry.message: entry.author for entry in case.activity if entry.kind == "reply"}
    # Everything is placed by the message that it follows.
    placed = [
        (each.id, Event(each, author=authors.get(each.id, ""), is_rated_good=rated.get(each.id)))
        for each in case.transcript
    ]
    for photo in photos:
        before = max((each.id for each in case.transcript if each.at <= photo.at), default=0)
        placed.append((before, Event(photo=photo)))
    placed += [(each.message, Event(entry=each)) for each in case.activity if each.kind != "reply"]
    return [event for _, event in sorted(placed, key=lambda pair: pair[0])]


def orders_of(case: Case, executor: Executor) -> tuple[list[OrderState], str]:
    """The orders talked about and then the customer's latest, as they now stand; and why any is missing."""
    backend, fault = executor.shop.backend, ""
    found: list[Order | None] = []
    try:
        found += [backend.order(number) for number in case.orders[-MOST_LISTED:]]
        for email in case.known_emails:
            found += backend.orders_of(email)[:MOST_LISTED]
    except BackendError as error:
        fault = str(error)
    distinct = {order.number: order for order in found if order}
    with executor.reading() as records:
        return [OrderState(order, records.ledger(order)) for order in distinct.values()], fault


def earlier_conversations(connection: Connection, case: Case) -> list[Found]:
    contacts = {*case.known_emails, *filter(None, [case.contact])}
    is_theirs = conversations.c.customer.in_(contacts) | conversations.c.contact.in_(contacts)
    query = select(conversations.c.id).where(is_theirs, conversations.c.id != case.conversation)
    latest = query.order_by(conversations.c.updated_at.desc()).limit(MOST_LISTED)
    return described(connection, connection.scalars(latest).all())
