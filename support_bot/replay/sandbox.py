"""Throwaway records over the shop's own, so that a ticket sees the real ledger and cannot touch it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from operator import add

from sqlalchemy import Connection

from support_bot.connectors.wiring import outboxes_of
from support_bot.domain.orders import Order
from support_bot.domain.records import Action
from support_bot.ledger.executor import Executor
from support_bot.shop.shop import Shop
from support_bot.store.database import Database
from support_bot.store.queries import Records
from support_bot.store.tables import metadata

_WIPE = "".join(f"DELETE FROM {name};" for name in metadata.tables)


class Sandbox(Executor):
    """Holds one ticket at a time."""

    def __init__(self, shop: Shop) -> None:
        super().__init__(shop, Database(), dry_run=True, outboxes=outboxes_of(shop, dry_run=True))
        self._real = Executor(shop, dry_run=True)

    @contextmanager
    def reading(self, *, streaming: bool = False) -> Iterator[Records]:
        with self.database.reading(streaming=streaming) as connection:
            yield _Overlay(connection, self._real)

    @contextmanager
    def writing(self, *, ledger: bool = True) -> Iterator[Records]:
        with self.database.writing() as connection:
            yield _Overlay(connection, self._real)

    def wipe(self) -> None:
        """Far quicker than a new database."""
        with self.database.reading() as connection:
            connection.connection.cursor().executescript(_WIPE)


class _Overlay(Records):
    """Adds the shop's rows to each question that policy asks. Nothing is copied, however large the ledger."""

    def __init__(self, connection: Connection, real: Executor) -> None:
        super().__init__(connection)
        self._real = real

    def ledgers(self, orders: Sequence[Order]) -> list[list[Action]]:
        with self._real.reading() as real:
            return list(map(add, real.ledgers(orders), super().ledgers(orders)))

    def binding_of(self, customer: str | None) -> list[Action]:
        with self._real.reading() as real:
            return real.binding_of(customer) + super().binding_of(customer)

    def binding_since(self, start: datetime) -> list[Action]:
        with self._real.reading() as real:
            return real.binding_since(start) + super().binding_since(start)

    def binding_under(self, number: str) -> list[Action]:
        with self._real.reading() as real:
            return real.binding_under(number) + super().binding_under(number)

    def replacements_to(self, address_key: str) -> list[Action]:
        with self._real.reading() as real:
            return real.replacements_to(address_key) + super().replacements_to(address_key)

    def holds_all(self) -> bool:
        with self._real.reading() as real:
            return real.holds_all()

    def marks(self, kind: str, subject: str, since: datetime) -> int:
        with self._real.reading() as real:
            return real.marks(kind, subject, since) + super().marks(kind, subject, since)
