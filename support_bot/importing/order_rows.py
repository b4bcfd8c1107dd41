"""Gathers the rows of each order, wherever they are in the sheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache

from babel.numbers import is_currency

from support_bot.domain.orders import order_key
from support_bot.errors import InputError
from support_bot.importing.outcome import Outcome
from support_bot.importing.sheets import Row, Sheet
from support_bot.importing.sheets.numbers import currency_signs, smallest_coin
from support_bot.importing.sheets.values import Values, code, text
from support_bot.importing.source import without_totals

MAX_NUMBER_LENGTH = 64
MAX_LINES = 10_000

# A row with one of these starts an order.
_HEAD = ("email", "placed", "total")
_EMAIL = re.compile(r"(?:[^<>@]*<|mailto:)?([^\s@<>,;]+@[^\s@<>,;]+\.[^\s@<>,;.]+)>?")
_is_currency = cache(is_currency)


@dataclass
class OrderRows:
    """One row for each item. What concerns the whole order is on any one of them, or the same on each."""

    rows: list[Row]
    values: Values
    currency: str

    def __post_init__(self) -> None:
        first, *rest = self.rows
        for row in rest:
            if row.cells == first.cells:
                raise InputError(
                    f"{row.place} repeats row {first.number}. Delete one, or raise its quantity."
                )
        row = self.row("currency")
        given = unicodedata.normalize("NFKC", text(row, "currency")).upper().rstrip(".")
        if _is_currency(given):
            self.currency = given
        elif given and given.lower() not in currency_signs(self.currency):
            raise row.error("currency", "which is not a currency code such as USD")

    def row(self, column: str) -> Row:
        """The row that gives this cell for the whole order."""
        found = self.rows[0]
        if (place := found.sheet.places.get(column)) is None:
            return found
        for row in self.rows[1:]:
            if not row.cells[place].strip():
                continue
            if not found[column]:
                found = row
            elif not _is_same(row[column], found[column]):
                raise row.error(column, f"which differs from row {found.number} of the same order")
        return found

    def read(self, reader: Callable[[Row, str], str], column: str) -> str:
        return reader(self.row(column), column)

    def distinct(self, reader: Callable[[Row, str], str], column: str) -> list[str]:
        """For what can differ from item to item, such as the tracking number."""
        if column not in self.rows[0].sheet:
            return []
        return list(dict.fromkeys(filter(None, (reader(row, column) for row in self.rows))))

    def amount_or_zero(self, column: str) -> Decimal | None:
        """Shipping or a discount. An empty cell means none, and no column means that it is not known."""
        return (self.amount(column) or Decimal(0)) if column in self.rows[0].sheet else None

    def amount(self, column: str) -> Decimal | None:
        value = self.values.amount(self.row(column), column, self.currency)
        return None if value is None else value.quantize(smallest_coin(self.currency))

    def latest(self, column: str) -> date | None:
        """Items can leave on different days."""
        if column not in self.rows[0].sheet:
            return None
        return max(filter(None, (self.values.day(row, column) for row in self.rows)), default=None)

    def placed(self) -> date:
        if day := self.values.day(row := self.row("placed"), "placed"):
            return day
        raise row.error("placed", "")

    def email(self) -> str:
        if not (cell := text(row := self.row("email"), "email")):
            return ""
        if match := _EMAIL.fullmatch(cell.lower()):
            return match[1]
        raise row.error("email", "which is not an email address")

    def quantity(self, row: Row) -> int:
        quantity = self.values.count(row, "quantity")
        if quantity is not None and quantity < 0:
            raise row.error("quantity", "which is less than nothing")
        return 1 if quantity is None else quantity


def gather(sheet: Sheet, outcome: Outcome) -> Iterator[list[Row]]:
    # Counting first tells when an order is complete, so that memory holds only the unfinished ones.
    sizes = Counter(key for key, _ in _keyed(without_totals(sheet, Outcome())))
    unfinished: dict[str, list[Row]] = {}
    for key, row in _keyed(without_totals(sheet, outcome)):
        if sizes[key] > MAX_LINES:
            raise row.error("order", f"which has more rows than the limit of {MAX_LINES:,}")
        unfinished.setdefault(key, []).append(row)
        if len(unfinished[key]) == sizes[key]:
            yield unfinished.pop(key)
    if unfinished:
        raise InputError(f"{sheet.path.name} changed while it was being read. Try again.")


def _keyed(rows: Iterable[Row]) -> Iterator[tuple[str, Row]]:
    key = number = ""
    for row in rows:
        cell = row["order"]
        # A row with only an item on it continues the order above, as it does under merged cells.
        is_only_item = not cell and row["item"] and not any(row[column] for column in _HEAD)
        if not (key and (is_only_item or (cell and cell == number))):
            number = cell
            key = order_key(code(row, "order"))
            if not 0 < len(key) <= MAX_NUMBER_LENGTH:
                raise row.error("order", "which is not an order number" if cell else "")
        yield key, row


def _is_same(one: str, other: str) -> bool:
    return one == other or _words(one) == _words(other)


def _words(cell: str) -> list[str]:
    return unicodedata.normalize("NFKC", cell).casefold().rstrip(".\0").split()
