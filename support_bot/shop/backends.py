"""Backends that need no database: lists in memory, and the demo's two sheets."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from support_bot.config.settings import Settings
from support_bot.domain.clock import Clock
from support_bot.domain.orders import Order, Product, means, newness, order_digits, order_key
from support_bot.errors import BackendError, InputError
from support_bot.importing.order_sheets import read_orders
from support_bot.importing.outcome import Outcome
from support_bot.importing.plain_products import LAYOUTS, plain_products
from support_bot.importing.source import ImportOptions


class ListBackend:
    def __init__(self, orders: Iterable[Order] = (), products: Iterable[Product] = ()) -> None:
        self._products = tuple(products)
        self._by_number: dict[str, list[Order]] = defaultdict(list)
        self._by_email: dict[str, list[Order]] = defaultdict(list)
        for order in sorted(orders, key=newness, reverse=True):
            for key in {order_key(order.number), order_digits(order.number)} - {""}:
                self._by_number[key].append(order)
            if order.email:
                self._by_email[order.email.lower()].append(order)

    def order(self, number: str) -> Order | None:
        return means(number, self._by_number.get(order_key(number), ()))

    def orders_of(self, email: str) -> Sequence[Order]:
        return tuple(self._by_email.get(email.strip().lower(), ()))

    def products(self) -> Sequence[Product]:
        return self._products


class SheetBackend:
    """Serves a folder's orders.csv and products.csv. It reads them again after an edit, and each new day."""

    def __init__(self, folder: Path, settings: Settings, clock: Clock) -> None:
        self._files = (folder / "orders.csv", folder / "products.csv")
        self._settings = settings
        self._clock = clock
        self._lock = threading.Lock()
        self._version: object = None
        self._lists = ListBackend()

    def order(self, number: str) -> Order | None:
        return self._current().order(number)

    def orders_of(self, email: str) -> Sequence[Order]:
        return self._current().orders_of(email)

    def products(self) -> Sequence[Product]:
        return self._current().products()

    def _current(self) -> ListBackend:
        now = self._clock().astimezone(self._settings.time_zone)
        try:
            version = (now.date(), [file.stat().st_mtime_ns for file in self._files])
            with self._lock:
                if version != self._version:
                    self._lists = self._read(ImportOptions(self._settings.currency, now))
                    self._version = version
                return self._lists
        except (InputError, OSError) as error:
            raise BackendError(str(error)) from error

    def _read(self, options: ImportOptions) -> ListBackend:
        orders, products = self._files
        listings = plain_products(options.sheet(products, LAYOUTS, Outcome()), options, Outcome())
        return ListBackend(
            read_orders(orders, options, Outcome()),
            (listing.product for listing in listings if not listing.withheld),
        )
