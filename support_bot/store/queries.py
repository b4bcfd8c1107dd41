"""Reads and writes the desk's records, within one connection."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Table,
    bindparam,
    delete,
    func,
    insert,
    select,
    update,
)

from support_bot.domain.conversation import Conversation
from support_bot.domain.order_state import is_about
from support_bot.domain.orders import Order, order_key
from support_bot.domain.records import BINDING, Action, Message, Reply, Ticket
from support_bot.errors import NotFoundError
from support_bot.store.database import INSERTS, upsert
from support_bot.store.outbox import Outbox
from support_bot.store.tables import (
    actions,
    conversations,
    gaps,
    links,
    marks,
    messages,
    spending,
    tickets,
    turns,
)

Row = TypeVar("Row", bound=BaseModel)

# Turns and polls run these, and building a statement costs more than running it.
_KEY = bindparam("key", type_=conversations.c.id.type)
_CONVERSATION = select(conversations).where(conversations.c.id == _KEY)
_TICKETS = select(tickets).where(tickets.c.conversation == _KEY).order_by(tickets.c.created_at)
_ACTIONS = select(actions).where(actions.c.conversation == _KEY).order_by(actions.c.requested_at)
_LEDGER = select(actions).where(
    actions.c.order.in_(bindparam("numbers")) | actions.c.customer.in_(bindparam("emails")),
    actions.c.confirmed_at.is_not(None),
)
_IS_BINDING = actions.c.state.in_(BINDING)
_BINDING_UNDER = select(actions).where(actions.c.order == _KEY, _IS_BINDING)
_REPLACEMENTS = select(actions).where(
    actions.c.kind == "replace", _IS_BINDING, actions.c.details["address_key"].as_string() == _KEY
)
_HOLD_ALL = {"kind": "switch", "subject": "hold_all"}
_HOLDS_ALL = select(links.c.kind).filter_by(**_HOLD_ALL)
_MESSAGES = select(messages).where(messages.c.conversation == _KEY).order_by(messages.c.id)
_MESSAGES_AFTER = _MESSAGES.where(messages.c.id > bindparam("after"))
_UNSEEN = _MESSAGES.where(messages.c.seen.is_(False))
_REPLY = select(turns.c.reply).filter_by(conversation=_KEY, message_id=bindparam("message_id"))
_ADD_MESSAGE = insert(messages).returning(messages.c.id)
_ADD_TURN = insert(turns).returning(turns.c.id)
_CREATE = {
    name: start(conversations).on_conflict_do_nothing().returning(conversations.c.id)
    for name, start in INSERTS.items()
}
_ADVANCE = update(conversations).where(
    conversations.c.id == _KEY, conversations.c.version == bindparam("read_version")
)
_INTERRUPT = (
    update(conversations)
    .where(conversations.c.id == _KEY)
    .values(version=conversations.c.version + 1)
    .returning(conversations)
)


class Records:
    def __init__(self, connection: Connection, outboxes: Sequence[Outbox] = ()) -> None:
        self.connection = connection
        self.outboxes = outboxes
        # Set by an erasure, whose rows stay in the file's bytes until it is scrubbed.
        self.has_erased = False

    def conversation(self, conversation: str) -> Conversation | None:
        return next(iter(self._all(Conversation, _CONVERSATION, conversation)), None)

    def save_conversation(self, conversation: Conversation) -> bool:
        """False if it has changed since it was read."""
        row = conversation.model_dump() | {"version": conversation.version + 1}
        if conversation.version == 0:
            return self.connection.execute(_CREATE[self.connection.dialect.name], row).first() is not None
        read = {"key": row.pop("id"), "read_version": conversation.version}
        return self.connection.execute(_ADVANCE, row | read).rowcount == 1

    def interrupt(self, conversation: str | None) -> Conversation | None:
        """Locks a conversation, and makes any turn that is under way in it start again."""
        row = self.connection.execute(_INTERRUPT, {"key": conversation}).mappings().first()
        return Conversation.model_validate(row) if row else None

    def messages(self, conversation: str, after: int = 0) -> list[Message]:
        return self._all(Message, _MESSAGES_AFTER, conversation, after=after)

    def unseen(self, conversation: str) -> list[Message]:
        return self._all(Message, _UNSEEN, conversation)

    def mark_seen(self, shown: Iterable[Message]) -> None:
        if ids := [message.id for message in shown if not message.seen]:
            self.connection.execute(update(messages).where(messages.c.id.in_(ids)).values(seen=True))

    def add_message(self, message: Message) -> None:
        number = self.connection.execute(_ADD_MESSAGE, message.model_dump(exclude={"id"})).scalar_one()
        for outbox in self.outboxes:
            outbox.message_saved(self.connection, message.but(id=number))

    def amend_message(self, message: Message) -> None:
        self.connection.execute(update(messages).where(messages.c.id == message.id).values(text=message.text))

    def add_turn(self, reply: Reply, message_id: str | None, at: datetime) -> int:
        row = reply.model_dump(include={"conversation", "outcome", "model_calls", "tokens", "cost", "ms"})
        row |= {"message_id": message_id, "at": at, "reply": reply.model_dump(mode="json")}
        for text in reply.gaps:
            self.connection.execute(
                insert(gaps), {"conversation": reply.conversation, "text": text, "at": at}
            )
        return int(self.connection.execute(_ADD_TURN, row).scalar_one())

    def amend_turn(self, turn: int, reply: Reply) -> None:
        change = update(turns).where(turns.c.id == turn)
        self.connection.execute(change.values(outcome=reply.outcome, reply=reply.model_dump(mode="json")))

    def reply_to(self, conversation: str, message_id: str) -> Reply | None:
        stored = self.connection.scalar(_REPLY, {"key": conversation, "message_id": message_id})
        return Reply.model_validate(stored) if stored else None

    def ticket(self, ticket: str) -> Ticket:
        return self._one(Ticket, tickets, ticket)

    def tickets_in(self, conversation: str) -> list[Ticket]:
        return self._all(Ticket, _TICKETS, conversation)

    def save_ticket(self, ticket: Ticket) -> None:
        self._save(tickets, ticket, tickets.c.conversation == ticket.conversation)
        for outbox in self.outboxes:
            outbox.ticket_saved(self.connection, ticket)

    def action(self, action: str) -> Action:
        return self._one(Action, actions, action)

    def actions_in(self, conversation: str) -> list[Action]:
        return self._all(Action, _ACTIONS, conversation)

    def actions_where(self, *conditions: ColumnElement[bool]) -> list[Action]:
        return self._all(Action, select(actions).where(*conditions).order_by(actions.c.requested_at))

    def ledger(self, order: Order) -> list[Action]:
        """Every action on an order that its owner has said yes to, however its number was written then."""
        return self.ledgers([order])[0]

    def ledgers(self, orders: Sequence[Order]) -> list[list[Action]]:
        """Each order's ledger, in one query."""
        numbers, emails = [order.number for order in orders], list({order.email for order in orders})
        rows = self._all(Action, _LEDGER, numbers=numbers, emails=emails)
        return [[row for row in rows if _is_on(row, order)] for order in orders]

    def binding_under(self, number: str) -> list[Action]:
        """Whoever's they are, so they are for the approval gate and never for a customer."""
        return self._all(Action, _BINDING_UNDER, number)

    def replacements_to(self, address_key: str) -> list[Action]:
        return self._all(Action, _REPLACEMENTS, address_key)

    def holds_all(self) -> bool:
        return self.connection.scalar(_HOLDS_ALL) is not None

    def hold_all(self, on: bool, by: str, at: datetime) -> None:
        self.connection.execute(delete(links).filter_by(**_HOLD_ALL))
        if on:
            self.connection.execute(insert(links), _HOLD_ALL | {"data": {"by": by, "at": at.isoformat()}})

    def binding_of(self, customer: str | None) -> list[Action]:
        return self.actions_where(actions.c.customer == (customer or ""), _IS_BINDING)

    def binding_since(self, start: datetime) -> list[Action]:
        confirmed = self.actions_where(actions.c.confirmed_at >= start)
        return [action for action in confirmed if action.state in BINDING]

    def save_action(self, action: Action) -> None:
        self._save(actions, action, actions.c.requested_at == action.requested_at)
        for outbox in self.outboxes:
            outbox.action_saved(self.connection, action)

    def add_mark(self, kind: str, subject: str, at: datetime) -> None:
        self.connection.execute(insert(marks), {"kind": kind, "subject": subject, "at": at})

    def marks(self, kind: str, subject: str, since: datetime) -> int:
        query = select(func.count()).where(
            marks.c.kind == kind, marks.c.subject == subject, marks.c.at > since
        )
        return self.connection.scalar(query) or 0

    def spent(self, subject: str, day: str) -> int:
        return self.connection.scalar(select(spending.c.tokens).filter_by(subject=subject, day=day)) or 0

    def spend(self, subject: str, day: str, tokens: int) -> None:
        add = upsert(self.connection, spending).values(subject=subject, day=day, tokens=tokens)
        total = {"tokens": spending.c.tokens + tokens}
        self.connection.execute(add.on_conflict_do_update(index_elements=["subject", "day"], set_=total))

    def _all(self, kind: type[Row], query: Select, key: str = "", **more: object) -> list[Row]:  # type: ignore[type-arg]
        rows = self.connection.execute(query, {"key": key, **more}).mappings()
        return [kind.model_validate(row) for row in rows]

    def _one(self, kind: type[Row], table: Table, reference: str) -> Row:
        found = self._all(kind, select(table).where(table.c.id == reference.strip().upper()))
        if not found:
            raise NotFoundError(f"There is no {kind.__name__.lower()} {reference}. See: support-bot inbox")
        return found[0]

    def _save(self, table: Table, record: Ticket | Action, is_same: ColumnElement[bool]) -> None:
        # Should a new record draw an id that is taken, the insert fails and nothing is overwritten.
        row = record.model_dump()
        if not self.connection.execute(update(table).where(table.c.id == record.id, is_same), row).rowcount:
            self.connection.execute(insert(table), row)


def _is_on(action: Action, order: Order) -> bool:
    return bool(
        action.order and order_key(action.order) == order_key(order.number) and is_about(action, order)
    )
