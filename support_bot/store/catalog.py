"""The orders and products that a shop has imported."""

import hashlib
import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal

from pydantic import AwareDatetime
from sqlalchemy import Connection, bindparam, delete, func, select, update
from sqlalchemy.exc import SQLAlchemyError

from support_bot.domain.clock import Clock, system_clock
from support_bot.domain.orders import Order, Product, newness, order_key
from support_bot.domain.text import printable
from support_bot.errors import BackendError
from support_bot.store.database import Database, lock
from support_bot.store.tables import imports, marks, orders, products

# Held while imported data is written, so that an import and an erasure never overlap.
LOCK = "imports"

_ORDERS = select(orders.c.data, orders.c.imported_at)
_BY_KEY = _ORDERS.where(orders.c.key == bindparam("value"))
_BY_DIGITS = _ORDERS.where(orders.c.digits == bindparam("value")).limit(2)
_BY_EMAIL = _ORDERS.where(orders.c.email == bindparam("value"))
_LAST_IMPORT = select(func.max(imports.c.id)).where(imports.c.kind == "products")


class SaleProduct(Product, frozen=True):
    """A product whose sale has dates, so that its price changes between imports."""

    sale_price: Decimal
    sale_starts: AwareDatetime | None = None
    sale_ends: AwareDatetime | None = None

    def is_on_sale(self, now: datetime) -> bool:
        return (self.sale_starts or now) <= now <= (self.sale_ends or now)


class ImportedBackend:
    def __init__(self, database: Database, clock: Clock = system_clock) -> None:
        self._database = database
        self._clock = clock
        self._lock = threading.Lock()
        self._version: int | None = None
        self._stored: dict[str, Product] = {}
        self._sales: dict[str, SaleProduct] = {}
        self._on_sale: dict[str, Decimal] | None = None
        self._products: Sequence[Product] = ()

    def order(self, number: str) -> Order | None:
        key = {"value": order_key(number)}
        with self._reading() as connection:
            found = connection.execute(_BY_KEY, key).all()
            if not found and key["value"].isdecimal():
                found = connection.execute(_BY_DIGITS, key).all()
            return _order(*found[0]) if len(found) == 1 else None

    def orders_of(self, email: str) -> Sequence[Order]:
        if not (email := printable(email).strip().lower()):
            return ()
        with self._reading() as connection:
            found = [_order(*row) for row in connection.execute(_BY_EMAIL, {"value": email})]
        return sorted(found, key=newness, reverse=True)

    def products(self) -> Sequence[Product]:
        with self._reading() as connection:
            version = connection.scalar(_LAST_IMPORT)
            with self._lock:
                if version != self._version:
                    self._stored = stored_products(connection)
                    self._sales = {
                        key: each for key, each in self._stored.items() if isinstance(each, SaleProduct)
                    }
                    self._version, self._on_sale = version, None
                return self._at_current_prices()

    def _at_current_prices(self) -> Sequence[Product]:
        """The same object for as long as nothing changes, so that indexes built on it are kept."""
        now = self._clock()
        on_sale = {key: each.sale_price for key, each in self._sales.items() if each.is_on_sale(now)}
        if on_sale != self._on_sale:
            self._products = tuple(
                each.model_copy(update={"price": on_sale[key]}) if key in on_sale else each
                for key, each in self._stored.items()
            )
            self._on_sale = on_sale
        return self._products

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        try:
            with self._database.reading() as connection:
                yield connection
        except (SQLAlchemyError, ValueError) as error:
            raise BackendError("The imported orders and products cannot be read.") from error


def stored_products(connection: Connection) -> dict[str, Product]:
    """By key, in the order of the shop's files, so that sizes run from small to large."""
    rows = {
        key: json.loads(data) | {"as_of": imported_at}
        for key, data, imported_at in connection.execute(select(products).order_by(products.c.key))
    }
    found = {}
    for key, row in sorted(rows.items(), key=lambda pair: pair[1].get("position", 0)):
        if "description_of" in row:
            row["description"] = rows[row["description_of"]]["description"]
        found[key] = (SaleProduct if "sale_price" in row else Product).model_validate(row)
    return found


def save_products(connection: Connection, listed: Mapping[str, Product], now: datetime) -> None:
    """Makes these the only products. Variants point to the first row that holds their description."""
    holders: dict[str, str] = {}
    rows = []
    for position, (key, product) in enumerate(listed.items()):
        data = product.model_dump(mode="json", exclude_defaults=True, exclude={"as_of", "description"})
        if product.description and holders.setdefault(product.description, key) != key:
            data["description_of"] = holders[product.description]
        elif _is_described(product):
            data["description"] = product.description
        encoded = json.dumps(data | {"position": position}, ensure_ascii=False, separators=(",", ":"))
        rows.append({"key": key, "data": encoded, "imported_at": product.as_of or now})
    connection.execute(delete(products))
    if rows:
        connection.execute(products.insert(), rows)
    connection.execute(imports.insert().values(kind="products", at=now))


def lacks_descriptions(connection: Connection) -> bool:
    """Whether any product was imported by 0.1.0, which dropped descriptions. Importing again adds them."""
    return not all(map(_is_described, stored_products(connection).values()))


def _is_described(product: Product) -> bool:
    """Every reader sets the description, even to nothing. 0.1.0 had no such field."""
    return "description" in product.model_fields_set


def erase_orders(connection: Connection, email: str, now: datetime) -> int:
    """Takes a customer out of their orders, and out of any older export that is imported later."""
    if not (email := email.strip().lower()):
        return 0
    lock(connection, LOCK)
    theirs = connection.execute(select(orders.c.key, orders.c.data).where(orders.c.email == email)).all()
    for key, data in theirs:
        data = as_json(nameless(Order.model_validate_json(data)))
        connection.execute(update(orders).where(orders.c.key == key).values(email="", data=data))
    connection.execute(marks.insert().values(kind="erased", subject=fingerprint(email), at=now))
    return len(theirs)


def erasures(connection: Connection) -> dict[str, datetime]:
    """When each customer was last erased, by the fingerprint of their email."""
    found = select(marks.c.subject, marks.c.at).where(marks.c.kind == "erased").order_by(marks.c.at)
    return {row.subject: row.at for row in connection.execute(found)}


def fingerprint(email: str) -> str:
    return hashlib.sha256(email.encode()).hexdigest()


def nameless(order: Order) -> Order:
    # A carrier's site turns a tracking number back into an address.
    return order.model_copy(
        update=dict.fromkeys(("email", "name", "address", "tracking", "tracking_url", "last_event"), "")
    )


def as_json(record: Order | Product) -> str:
    return record.model_dump_json(exclude_defaults=True, exclude={"as_of"})


def _order(data: str, imported_at: datetime) -> Order:
    return Order.model_validate_json(data).model_copy(update={"as_of": imported_at})
