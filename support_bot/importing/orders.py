"""Imports orders: all of them or none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from itertools import islice
from pathlib import Path

from sqlalchemy import (
    Column,
    Connection,
    MetaData,
    Table,
    Text,
    bindparam,
    delete,
    func,
    literal,
    select,
    true,
)

from support_bot.domain.orders import Order, order_digits, order_key
from support_bot.errors import StateError
from support_bot.importing.order_sheets import read_orders
from support_bot.importing.order_versions import Version, changes_hands, is_stale
from support_bot.importing.outcome import Outcome, Progress
from support_bot.importing.source import ImportOptions
from support_bot.store import catalog
from support_bot.store.database import Database, lock, upsert
from support_bot.store.tables import Moment, imports, orders

_BATCH = 2000
STALE = "with an earlier status or a smaller refund than is stored (to correct a mistake, add --overwrite)"

# Files are read into this first, so that the write lock, which a running bot needs too, is held only to copy.
_staged = Table(
    "staged_orders",
    MetaData(),
    Column("key", Text, primary_key=True),
    *(Column(name, Text) for name in ("digits", "email", "data")),
    prefixes=["TEMPORARY"],
)


@dataclass
class _Noted:
    """The numbers of orders that the owner should hear of, by key, so that each counts once."""

    no_email: dict[str, str] = field(default_factory=dict)
    erased: dict[str, str] = field(default_factory=dict)
    repeated: dict[str, str] = field(default_factory=dict)
    changed_hands: dict[str, str] = field(default_factory=dict)

    def notes(self) -> Iterator[str]:
        for what, found in (
            ("Orders with no email, which no customer can look up", self.no_email),
            ("Orders of erased customers, kept without their details", self.erased),
            ("Orders in more than one file, whose newest version was kept", self.repeated),
        ):
            if found:
                yield f"{what}: {len(found):,}."
        if self.changed_hands:
            yield (
                "Order numbers that changed hands, and now belong to another customer: "
                f"{len(self.changed_hands):,}, such as {', '.join(islice(self.changed_hands.values(), 3))}."
            )


def import_orders(
    paths: Sequence[Path],
    database: Database,
    options: ImportOptions,
    progress: Progress = lambda _: None,
    *,
    overwrite: bool = False,
) -> Outcome:
    """Adds new orders and updates known ones. Only with `overwrite` can one go back to an earlier state."""
    outcome, noted = Outcome(), _Noted()
    # A temporary table belongs to one connection, so this keeps one throughout.
    with database.reading(streaming=True) as connection:
        _staged.create(connection)
        connection.commit()
        try:
            erased = catalog.erasures(connection)
            incoming = _newest(paths, options, outcome, noted)
            _stage(
                connection, _without_erased(incoming, connection, erased, options.now.tzinfo, noted), progress
            )
            _compare(connection, outcome, noted, overwrite=overwrite)
            connection.commit()
            if database.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            lock(connection, catalog.LOCK)
            if catalog.erasures(connection) != erased:
                raise StateError("A customer's data was erased while the files were read. Import them again.")
            _publish(connection, options.now)
            connection.commit()
        finally:
            connection.rollback()
            _staged.drop(connection, checkfirst=True)
            connection.commit()
    outcome.notes += noted.notes()
    return outcome


def _newest(
    paths: Sequence[Path], options: ImportOptions, outcome: Outcome, noted: _Noted
) -> Iterator[Order]:
    """Each order, unless an earlier file had a newer version of it."""
    earlier: dict[str, Version] = {}
    for path in paths:
        for order in read_orders(path, options, outcome):
            key = order_key(order.number)
            if len(paths) > 1:
                new = Version.of(order)
                if old := earlier.get(key):
                    noted.repeated[key] = order.number
                    if changes_hands(old, new):
                        noted.changed_hands[key] = order.number
                    if is_stale(old, new):
                        continue
                earlier[key] = new
            yield order


def _without_erased(
    incoming: Iterator[Order],
    connection: Connection,
    erased: Mapping[str, datetime],
    zone: tzinfo | None,
    noted: _Noted,
) -> Iterator[Order]:
    for order in incoming:
        key = order_key(order.number)
        noted.no_email.pop(key, None)
        if not order.email:
            noted.no_email[key] = order.number
        elif erased and (when := erased.get(catalog.fingerprint(order.email))):
            day = when.astimezone(zone).date()
            # On the day itself, an order is new unless the erasure found it.
            owner = select(orders.c.email).where(orders.c.key == key)
            if order.placed < day or (order.placed == day and connection.scalar(owner) == ""):
                noted.erased[key] = order.number
                order = catalog.nameless(order)
        yield order


def _stage(connection: Connection, incoming: Iterator[Order], progress: Progress) -> None:
    insert = upsert(connection, _staged)
    insert = insert.on_conflict_do_update(index_elements=["key"], set_=dict(insert.excluded))
    rows = (
        {
            "key": order_key(order.number),
            "digits": order_digits(order.number),
            "email": order.email,
            "data": catalog.as_json(order),
        }
        for order in incoming
    )
    read = 0
    while batch := list(islice(rows, _BATCH)):
        connection.execute(insert, batch)
        connection.commit()
        progress(read := read + len(batch))


def _compare(connection: Connection, outcome: Outcome, noted: _Noted, *, overwrite: bool) -> None:
    """Counts the changes, and drops what is older than the stored order."""
    both = _staged.outerjoin(orders, orders.c.key == _staged.c.key)
    staged, known = connection.execute(select(func.count(), func.count(orders.c.key)).select_from(both)).one()
    differing = select(orders.c.data, _staged.c.data).select_from(both).where(orders.c.data != _staged.c.data)
    stale = []
    with connection.execute(differing.execution_options(yield_per=_BATCH)) as pairs:
        for pair in pairs:
            old, new = (Version.of(Order.model_validate_json(data)) for data in pair)
            if changes_hands(old, new):
                noted.changed_hands[order_key(new.number)] = new.number
            if not overwrite and is_stale(old, new):
                stale.append({"stale": order_key(new.number)})
                outcome.skip(f"order {new.number}", STALE)
            else:
                outcome.changed += 1
    if stale:
        connection.execute(delete(_staged).where(_staged.c.key == bindparam("stale")), stale)
    outcome.added, outcome.unchanged = staged - known, known - outcome.changed - len(stale)


def _publish(connection: Connection, now: datetime) -> None:
    """Copies the staged orders over the stored ones."""
    # SQLite needs a WHERE to tell the end of the SELECT from ON CONFLICT.
    rows = select(_staged, literal(now, Moment)).where(true())
    insert = upsert(connection, orders).from_select([*_staged.c.keys(), "imported_at"], rows)
    replaced = {name: insert.excluded[name] for name in ("email", "data", "imported_at")}
    connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_=replaced))
    connection.execute(imports.insert().values(kind="orders", at=now))
