"""Everything that staff need to know about one ticket, action or conversation."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, func, select

from support_bot.domain.records import Action, Line, Message, Ticket
from support_bot.domain.tickets import open_ticket
from support_bot.errors import NotFoundError
from support_bot.ledger.executor import SEND_INSTRUCTIONS
from support_bot.shop.shop import Shop
from support_bot.staff.activity import Entry, entries
from support_bot.store.queries import Records
from support_bot.store.tables import messages, tickets
from support_bot.store.tables.console import activity

# The states in which an action waits for staff to do something by hand.
TASKS = ("awaiting_staff", "awaiting_return")

# Of a ticket that staff hold: nobody has written since they took it, they wrote last, or the customer did.
ReplyState = Literal["taken", "answered", "wrote_back"]


@dataclass(frozen=True)
class Case:
    """A conversation, and the ticket or action by which it was asked for."""

    subject: Ticket | Action | None
    # None for an action that has outlived its conversation.
    conversation: str | None
    # Signed in as this email. A contact is only what somebody typed.
    customer: str | None
    contact: str | None
    tried: list[str]
    orders: list[str]
    actions: list[Action]
    tickets: list[Ticket] = field(default_factory=list)
    transcript: list[Message] = field(default_factory=list)
    activity: list[Entry] = field(default_factory=list)
    has_written_back: bool = False
    # The addresses on record: signed in, or matched to an order.
    known_emails: list[str] = field(default_factory=list)

    @property
    def ticket(self) -> Ticket | None:
        return open_ticket(self.tickets)


def read_case(records: Records, reference: str) -> Case:
    """Reading a transcript here does not count as the customer seeing it."""
    subject, name = locate(records, reference)
    conversation = records.conversation(name or "")
    if not conversation:
        if not isinstance(subject, Action):
            raise NotFoundError(f"The conversation of {reference} no longer exists.")
        return Case(subject, None, None, subject.customer, [], [*filter(None, [subject.order])], [subject])
    name = conversation.id
    filed, taken = records.tickets_in(name), records.actions_in(name)
    contact, tried = conversation.contact, conversation.memory.tried
    orders = [*conversation.memory.orders, *(each.order for each in taken if each.order)]
    if isinstance(subject, Ticket):
        contact, tried, orders = subject.contact, subject.tried, subject.orders
    elif subject:
        contact, orders = subject.customer, [subject.order] if subject.order else []
    return Case(
        subject=subject,
        conversation=name,
        customer=conversation.customer,
        contact=contact,
        tried=tried,
        orders=list(dict.fromkeys(orders)),
        actions=taken,
        tickets=filed,
        transcript=records.messages(name),
        activity=entries(records.connection, name),
        has_written_back=bool(written_back(records, tickets.c.conversation == name)),
        known_emails=conversation.known_emails,
    )


def locate(records: Records, reference: str) -> tuple[Ticket | Action | None, str | None]:
    """The ticket or action with this id, and its conversation. A conversation's own id gives only that."""
    for find in (records.ticket, records.action):
        with suppress(NotFoundError):
            return (found := find(reference)), found.conversation
    if records.conversation(reference):
        return None, reference
    raise NotFoundError(f"There is no ticket, action or conversation {reference}. See: support-bot inbox")


def reply_states(records: Records, *among: ColumnElement[bool]) -> dict[str, ReplyState]:
    """For each held ticket, whether its customer has written since staff last answered it or took it."""

    def newest(*conditions: ColumnElement[bool]) -> ColumnElement[int]:
        return func.coalesce(func.max(messages.c.id).filter(*conditions), 0)

    is_take = (activity.c.conversation == tickets.c.conversation) & (activity.c.kind == "take")
    query = (
        select(
            tickets.c.id,
            newest(messages.c.sender == "customer"),
            newest(messages.c.sender == "staff", messages.c.at >= tickets.c.created_at),
            select(func.coalesce(func.max(activity.c.message), 0)).where(is_take).scalar_subquery(),
        )
        .join(messages, messages.c.conversation == tickets.c.conversation)
        .where(tickets.c.status == "open", tickets.c.held_by.is_not(None), *among)
        .group_by(tickets.c.id)
    )
    return {
        ticket: "wrote_back" if theirs > max(ours, taken) else "answered" if ours else "taken"
        for ticket, theirs, ours, taken in records.connection.execute(query)
    }


def written_back(records: Records, *among: ColumnElement[bool]) -> set[str]:
    return {ticket for ticket, state in reply_states(records, *among).items() if state == "wrote_back"}


def has_only_phone(contact: str | None) -> bool:
    """The customer left a contact that no mail can reach."""
    return bool(contact and not re.search(r"@[\w-]+\.[\w-]", contact))


def by_hand_advice(case: Case, shop: Shop) -> str:
    """What staff must know when no mail will carry their words. Empty when one will."""
    if not (contact := case.contact or next(iter(case.known_emails), None)):
        return "No mail goes out, as the customer left no contact. They see replies only in this chat."
    is_phone = has_only_phone(contact)
    if shop.settings.email and (case.known_emails or not is_phone):
        return ""
    cause = "their contact is not an email address" if is_phone else "shop.toml has no [email]"
    verb = "call or text" if is_phone else "write to"
    return f"No mail goes out, as {cause}. If the customer has left the chat, {verb} {contact} by hand."


def gist(record: Ticket | Action) -> str:
    """For an action, what is left to do. For a ticket, the line that gave it its priority."""
    if isinstance(record, Ticket):
        lines = record.summary.splitlines()
        return next((line for line in lines if line.startswith(f"{record.reason}:")), "".join(lines[:1]))
    if record.received_at and record.kind == "return":
        return (
            f"refund {record.amount} {record.currency} for the return from {record.order}, which has arrived"
        )
    return record.terms


def own_note(action: Action) -> str:
    """Its note, without what `steps` says already."""
    return action.note.removeprefix(SEND_INSTRUCTIONS).strip()


def steps(action: Action, shop: Shop) -> list[str]:
    """Exactly what staff must do by hand, for a task."""
    if action.state == "awaiting_return":
        items = _listed(action.brief().items) or "the items"
        send = [] if shop.settings.returns.address else ["Send the customer return instructions."]
        return [*send, f"Wait for {items} to come back, then mark it received."]
    return list(_by_hand(action)) if action.state == "awaiting_staff" else []


def _by_hand(action: Action) -> Iterator[str]:
    brief, order = action.brief(), action.order
    if action.kind == "cancel":
        yield f"Cancel {order} before it ships."
    elif action.kind == "change_address":
        yield f"Change the address of {order} to: {brief.address}"
    elif action.kind == "edit_order":
        yield from [f"Remove {_listed(brief.items)} from {order}."] if brief.items else []
        yield from [f"Add {_listed(brief.new_items)} to {order}."] if brief.new_items else []
    elif action.kind in ("exchange", "replace"):
        place = brief.address or f"the address on {order}"
        yield f"Send {_listed(brief.new_items or brief.items)} to {place}."
    elif action.kind not in ("refund", "return"):
        yield f"{action.terms[:1].upper()}{action.terms[1:]}."
        return
    if owed := action.details.get("owed"):
        yield f"Collect {owed} {action.currency} from the customer, unless that was done before approval."
    if action.amount:
        yield f"Refund {action.amount} {action.currency} on {order}."


def _listed(lines: list[Line]) -> str:
    return ", ".join(f"{line.quantity} × {line.name}" + f" ({line.sku})" * bool(line.sku) for line in lines)


def waiting_since(record: Ticket | Action) -> datetime:
    return record.created_at if isinstance(record, Ticket) else record.confirmed_at or record.requested_at


def age(now: datetime, then: datetime) -> str:
    minutes = max(0, int((now - then).total_seconds() // 60))
    if (hours := minutes // 60) >= 48:
        return f"{hours // 24} d"
    return f"{hours} h" if hours else f"{minutes} min"
