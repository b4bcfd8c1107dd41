"""Removes personal data for good. The money ledger stays, without names."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, select, update

from support_bot.domain.conversation import Conversation, Memory
from support_bot.domain.lines import has_lines
from support_bot.domain.orders import Order
from support_bot.domain.records import UNDER_WAY, Action, Ticket
from support_bot.domain.slots import SHOPS_FAULT
from support_bot.errors import StateError
from support_bot.store.catalog import erase_orders
from support_bot.store.database import UNSCRUBBED
from support_bot.store.queries import Records
from support_bot.store.tables import actions, conversations, links, marks, spending, tickets
from support_bot.store.traces import (
    Traces,
    batches,
    blank_out,
    conversation_tables,
    rows_in,
    theirs_and_mentions,
)

# Policy reads these. Any other reason or detail may be in the customer's words.
_REASONS = (*SHOPS_FAULT, "unfit", "unwanted", "duplicate")
_FACTS = ("refunded_before", "paid_before", "order_stamp", "asked_at", "offered_by")
_FACTS_OF_LINES = ("items", "new_items", "fee", "owed", "unpriced")


@dataclass(frozen=True)
class Erasure:
    conversations: int
    # Other people's conversations, in which the customer is now blanked out.
    mentions: int
    orders: int
    ledger_rows: int
    # The ids of what was still open: money that stays in the inbox, and what has gone from it.
    still_owed: list[str]
    withdrawn: list[str]
    dropped_tickets: list[str]


def erase_customer(
    records: Records, email: str, now: datetime, orders: Sequence[Order] = (), request: Action | None = None
) -> Erasure:
    """`orders` give names and addresses to look for. The conversation of a `request` stays, emptied."""
    connection, records.has_erased = records.connection, True
    ledger = records.actions_where(actions.c.customer == email)
    traces = _traces(records, email, orders)
    theirs, mentions = theirs_and_mentions(connection, traces)
    for outbox in records.outboxes:
        for batch in [*batches(theirs)] or [[]]:
            outbox.customer_erased(connection, email, batch)

    for action in ledger:
        records.interrupt(action.conversation)
        # Saved past the outboxes, which have just forgotten this customer.
        Records(connection).save_action(_nameless(action))
    asked_in = records.conversation(request.conversation or "") if request else None
    owed, dropped = _keep_what_is_owed(records, theirs, now)
    owed += _move_out_of_shared(records, ledger, set(mentions), now)
    delete_conversations(connection, theirs)
    blank_out(connection, traces, mentions)
    for table in (marks, spending, links):
        connection.execute(delete(table).where(table.c.subject == email))
    records.add_mark(UNSCRUBBED, "", now)
    if request and asked_in and asked_in.id in theirs and not traces.are_in(asked_in.id):
        # Its version goes on rising, so that a turn already under way cannot write the old data back.
        _leave_empty(connection, asked_in.id, request.id, now, version=asked_in.version + 1)
    withdrawn = [row.id for row in ledger if row.state != "proposed" and _lapses(row)]
    imported = erase_orders(connection, email, now)
    return Erasure(len(theirs), len(mentions), imported, len(ledger), owed, withdrawn, dropped)


def tickets_at_risk(records: Records, email: str, orders: Sequence[Order] = ()) -> list[Ticket]:
    """The open tickets that erasing a customer would delete. One that is only about unpaid money is kept."""
    theirs, _ = theirs_and_mentions(records.connection, _traces(records, email, orders))
    filed = (Ticket(**row) for row in rows_in(records.connection, tickets.c.conversation, theirs))
    return [
        ticket
        for ticket in filed
        if ticket.status == "open"
        and not all(line.startswith("action_") for line in ticket.summary.split("\n"))
    ]


def refuse_to_drop_serious(at_risk: Sequence[Ticket]) -> None:
    """An injury, a legal threat or fraud needs a person's decision before its record goes."""
    if serious := [ticket for ticket in at_risk if ticket.priority in ("high", "urgent")]:
        raise StateError(
            f"Erasing would delete the open {described(serious)}. Nothing was erased. Resolve that first, "
            "or run: support-bot data erase EMAIL --delete-tickets"
        )


def described(filed: Sequence[Ticket]) -> str:
    return ", ".join(f"ticket {ticket.id} ({ticket.priority}, {ticket.reason})" for ticket in filed)


def delete_conversations(connection: Connection, names: Sequence[str]) -> None:
    for batch in batches(names):
        connection.execute(delete(conversations).where(conversations.c.id.in_(batch)))
        filed = select(tickets.c.id).where(tickets.c.conversation.in_(batch))
        connection.execute(delete(links).where(links.c.subject.in_(batch) | links.c.subject.in_(filed)))
        for table in conversation_tables():
            connection.execute(delete(table).where(table.c.conversation.in_(batch)))
        # Else whoever next takes one of these names would inherit its ledger rows.
        connection.execute(update(actions).where(actions.c.conversation.in_(batch)).values(conversation=None))


def _traces(records: Records, email: str, orders: Sequence[Order]) -> Traces:
    ledger = records.actions_where(actions.c.customer == email)
    addresses = {str(row.details.get(key, "")) for row in ledger for key in ("address", "address_before")}
    return Traces(
        email,
        {order.name for order in orders},
        addresses | {order.address for order in orders},
        {order.tracking for order in orders},
    )


def _nameless(action: Action) -> Action:
    kept = _FACTS + _FACTS_OF_LINES if has_lines(action) else _FACTS
    details = {key: value for key, value in action.details.items() if key in kept}
    if action.details.get("reason") in _REASONS:
        details["reason"] = action.details["reason"]
    amount = f"({action.amount} {action.currency})" if action.amount else ""
    return action.but(
        customer=None,
        state="withdrawn" if _lapses(action) else action.state,
        terms=" ".join(filter(None, (action.kind.replace("_", " "), action.order, amount))),
        details=details,
        note="",
    )


def _lapses(action: Action) -> bool:
    """With its details gone, only a request for money or goods can still be carried out, or retried."""
    is_owed = action.amount is not None or (has_lines(action) and not action.details.get("unpriced"))
    return action.state == "proposed" or (action.state in (*UNDER_WAY, "failed") and not is_owed)


def _keep_what_is_owed(records: Records, names: Sequence[str], now: datetime) -> tuple[list[str], list[str]]:
    """Moves unpaid money to empty conversations, where a failure can still make a ticket.

    Returns the ids of those actions, and of the open tickets that are not about any of them.
    """
    connection = records.connection
    filed = (Ticket(**row) for row in rows_in(connection, tickets.c.conversation, names))
    waiting = {ticket.conversation: ticket for ticket in filed if ticket.status == "open"}
    owed = []
    for action in (Action(**row) for row in rows_in(connection, actions.c.conversation, names)):
        has_failed = (
            action.state in ("failed", "expired") and action.amount and action.conversation in waiting
        )
        if not (has_failed or action.state in UNDER_WAY):
            continue
        name = _new_name()
        _leave_empty(connection, name, action.id, now)
        owed.append(action.id)
        if has_failed:
            summary = f"action_{action.state}: {action.id}, {action.terms}. The customer's data is erased."
            kept = update(tickets).values(conversation=name, summary=summary, contact=None, tried=[])
            ticket = waiting.pop(action.conversation or "")
            connection.execute(kept.where(tickets.c.id == ticket.id))
    return owed, [ticket.id for ticket in waiting.values()]


def _move_out_of_shared(
    records: Records, ledger: Sequence[Action], shared: set[str], now: datetime
) -> list[str]:
    """Takes a customer's actions out of conversations that stay for others. Returns those still owed."""
    owed = []
    for action in (row for row in ledger if row.conversation in shared):
        if action.state in UNDER_WAY and not _lapses(action):
            _leave_empty(records.connection, _new_name(), action.id, now)
            owed.append(action.id)
        else:
            records.connection.execute(update(actions).filter_by(id=action.id).values(conversation=None))
    return owed


def _new_name() -> str:
    return f"erased-{secrets.token_hex(8)}"


def _leave_empty(connection: Connection, name: str, action: str, now: datetime, version: int = 1) -> None:
    empty = Conversation(
        id=name, version=version, memory=Memory(erased=True), ended=True, started_at=now, updated_at=now
    )
    connection.execute(conversations.insert(), empty.model_dump())
    connection.execute(update(actions).where(actions.c.id == action).values(conversation=name))
