"""One customer's data, exported or erased; old conversations, purged; and a fresh demo."""

import base64
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import ColumnElement, Table, delete, exists, func, select, true

from support_bot.config.folder import ShopFolder
from support_bot.domain.records import UNDER_WAY, Action, Ticket
from support_bot.domain.text import email_address
from support_bot.errors import InputError, StateError
from support_bot.ledger.executor import Executor
from support_bot.staff.sweep import sweep
from support_bot.store.database import Database, explaining_faults
from support_bot.store.erasure import (
    Erasure,
    delete_conversations,
    erase_customer,
    refuse_to_drop_serious,
    tickets_at_risk,
)
from support_bot.store.queries import Records
from support_bot.store.tables import (
    actions,
    conversations,
    imports,
    marks,
    messages,
    metadata,
    spending,
    tickets,
)
from support_bot.store.tables.console import activity, drafts
from support_bot.store.tables.mail import letters
from support_bot.store.traces import BATCH, conversation_tables, conversations_of, names_staff, owners

# What staff wrote for each other, and replies that were never sent.
_INTERNAL: dict[Table, ColumnElement[bool]] = {
    activity: activity.c.kind == "note",
    drafts: true(),
    letters: letters.c.state.in_(("draft", "discarded")),
}


def export(executor: Executor, email: str, *, internal: bool = False) -> dict[str, Any]:
    """All that is held on a customer, as JSON. A conversation that is also someone else's is left out.

    Staff's private notes and unsent drafts are only counted, unless `internal`.
    """
    email = email_address(email)
    orders = executor.shop.backend.orders_of(email)
    with executor.reading() as records:
        run = records.connection.execute
        theirs = [each for each in conversations_of(records.connection, email) if owners(each) == {email}]
        noted = run(select(marks.c.kind, marks.c.at).where(marks.c.subject == email).order_by(marks.c.at))
        spent = run(select(spending.c.day, spending.c.tokens).where(spending.c.subject == email))
        left_out = 0 if internal else sum(_count_internal(records, each.id) for each in theirs)
        return {
            "email": email,
            "exported_at": executor.shop.clock().isoformat(),
            "orders": [order.model_dump(mode="json") for order in orders],
            "conversations": [
                each.model_dump(mode="json", include={"id", "contact", "started_at", "updated_at"})
                | {"signed_in": each.customer is not None}
                | {table.name: _rows(records, table, each.id, internal) for table in conversation_tables()}
                for each in theirs
            ],
            "actions": [
                _without_staff(action) for action in records.actions_where(actions.c.customer == email)
            ],
            "marks": [{"kind": kind, "at": at.isoformat()} for kind, at in noted],
            "model_tokens_by_day": dict(spent.all()),
            "notes_and_drafts_left_out": left_out,
        }


def open_tickets(executor: Executor, email: str) -> list[Ticket]:
    """Those that erasing this customer would delete."""
    email = email_address(email)
    orders = executor.shop.backend.orders_of(email)
    with executor.reading(streaming=True) as records:
        return tickets_at_risk(records, email, orders)


def erase(executor: Executor, email: str, *, delete_tickets: bool = False) -> Erasure:
    """Refuses while the customer has an open ticket of high or urgent priority, unless `delete_tickets`."""
    email = email_address(email)
    orders = executor.shop.backend.orders_of(email)
    with executor.writing() as records:
        if not delete_tickets:
            refuse_to_drop_serious(tickets_at_risk(records, email, orders))
        erasure = erase_customer(records, email, executor.shop.clock(), orders)
    executor.flush()
    return erasure


def purge(executor: Executor) -> int:
    """Deletes conversations past their retention, unless something in them is open. Returns how many."""
    sweep(executor)
    limits, now = executor.shop.settings.limits, executor.shop.clock()
    cutoff, name = now - timedelta(limits.retention_days), conversations.c.id
    is_purgeable = (
        conversations.c.updated_at < cutoff,
        name.not_in(select(tickets.c.conversation).where(tickets.c.status == "open")),
        ~exists().where(actions.c.conversation == name, actions.c.state.in_(UNDER_WAY)),
        ~exists().where(messages.c.conversation == name, messages.c.at >= cutoff),
    )
    count, last = 0, ""
    # A batch at a time, so that customers' turns get the write lock in between.
    while True:
        with executor.writing() as records:
            batch = (
                select(name).where(name > last, *is_purgeable).order_by(name).limit(BATCH).with_for_update()
            )
            names = records.connection.scalars(batch).all()
            delete_conversations(records.connection, names)
        if not names:
            break
        count, last = count + len(names), names[-1]
    with executor.writing(ledger=False) as records:
        # The approval gate reads recent marks, and an import must always know who was erased.
        is_stale = marks.c.at < min(cutoff, now - timedelta(limits.approval_days))
        records.connection.execute(delete(marks).where(is_stale, marks.c.kind != "erased"))
        records.connection.execute(delete(spending).where(spending.c.day < cutoff.date().isoformat()))
    executor.database.scrub()
    return count


def reset_demo(folder: ShopFolder) -> Path:
    """Empties the demo's own file, and never the database that SUPPORT_BOT_DATABASE_URL names."""
    if not folder.settings.demo:
        raise InputError(f"{folder.path} is a real shop, not the demo. Nothing was reset.")
    file = folder.own_database
    with closing(Database(f"sqlite:///{file}")) as database:
        with explaining_faults(), database.writing() as connection:
            if connection.scalar(select(exists().select_from(imports))):
                raise StateError(f"{file} holds imported data, so it is a real shop's. Nothing was reset.")
            for table in metadata.sorted_tables:
                connection.execute(delete(table))
        database.scrub()
    return file


def _count_internal(records: Records, conversation: str) -> int:
    counts = (
        select(func.count()).where(table.c.conversation == conversation, is_internal)
        for table, is_internal in _INTERNAL.items()
    )
    return sum(records.connection.execute(count).scalar_one() for count in counts)


def _rows(records: Records, table: Table, conversation: str, internal: bool) -> list[dict[str, Any]]:
    # Whoever knows a letter's reference can say yes in the customer's name.
    hidden = {table.c.conversation, letters.c.reference}
    columns = [column for column in table.c if column not in hidden and not names_staff(column.name)]
    query = select(*columns).where(table.c.conversation == conversation).order_by(*table.primary_key)
    if table in _INTERNAL and not internal:
        query = query.where(~_INTERNAL[table])
    return [
        {name: _as_json(value) for name, value in row.items()}
        for row in records.connection.execute(query).mappings()
    ]


def _as_json(value: object) -> object:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else to_jsonable_python(value)


def _without_staff(action: Action) -> dict[str, Any]:
    return action.model_dump(mode="json", exclude={"decided_by": True, "details": {"offered_by"}})
