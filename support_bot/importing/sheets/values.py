"""Reads cells as amounts, counts, dates and keywords, and never guesses."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Generic, TypeVar

from support_bot.domain.text import printable
from support_bot.importing.sheets import dates, numbers
from support_bot.importing.sheets.files import NumberCell
from support_bot.importing.sheets.layout import folded
from support_bot.importing.sheets.sheet import Row

MAX_TEXT = 2000
MAX_NUMBER = 10**12

_NOTHING = frozenset(("", "-", "--", "–", "—", "n/a", "N/A", "null", "NULL"))
_SPREADSHEET_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|ERROR)!|NAME\?)")
_PLAIN_NUMBER = re.compile(r"[0-9]{1,9}(\.[0-9][0-9]?)?")
YES_NO = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0"), False)

Value = TypeVar("Value")


class Values:
    """The cells of one sheet. Others in the `numeric` or `dated` columns settle one that is ambiguous."""

    def __init__(
        self,
        now: datetime,
        numeric: Sequence[str],
        dated: Sequence[str],
        decimal_mark: str | None = None,
        date_order: str | None = None,
    ) -> None:
        """`now` is in the time zone that dates are wanted in."""
        assert now.tzinfo
        self._zone, self.today = now.tzinfo, now.date()
        self._numbers = _Convention(
            lambda text: numbers.readings(text)[0],
            numeric,
            "a number",
            "Add --decimal point or --decimal comma",
            decimal_mark,
        )
        self._dates = _Convention(
            lambda text: dates.readings(text, self._zone, self.today),
            dated,
            "a date",
            "Add --dates day-first or --dates month-first",
            date_order,
        )

    def amount(self, row: Row, column: str, currency: str) -> Decimal | None:
        if (cell := row[column]) in _NOTHING:
            return None
        if ("." not in cell or self._numbers.way == ".") and _PLAIN_NUMBER.fullmatch(cell):
            return Decimal(cell)
        found, unit = numbers.readings(cell)
        if not found or (unit and unit not in numbers.currency_signs(currency)):
            raise row.error(column, f"which is not an amount{f' in {currency}' if unit else ''}")
        value = self._number(row, column, found)
        if value < 0:
            raise row.error(column, "which is less than nothing")
        return abs(value)

    def count(self, row: Row, column: str) -> int | None:
        if (cell := row[column]) in _NOTHING:
            return None
        if len(cell) < 10 and cell.isdecimal():
            return int(cell)
        found, unit = numbers.readings(cell)
        whole = {mark: value for mark, value in found.items() if value == value.to_integral_value()}
        if not whole or unit not in ("", "x", "×", "pc", "pcs", "unit", "units"):
            raise row.error(column, "which is not a whole number")
        value = self._number(row, column, found, likely=whole)
        if value != value.to_integral_value():
            raise row.error(column, "which is not a whole number")
        return int(value)

    def day(self, row: Row, column: str) -> date | None:
        if (cell := row[column]) in _NOTHING:
            return None
        if day := dates.iso(cell, self._zone):
            return day
        if found := self._dates.read(cell):
            return self._dates.settle(row, column, found)
        raise row.error(column, "which is not a date such as 2027-01-31")

    def _number(
        self, row: Row, column: str, found: dict[str, Decimal], likely: dict[str, Decimal] | None = None
    ) -> Decimal:
        exact = isinstance(row.cells[row.sheet.places[column]], NumberCell)
        value = found["."] if exact else self._numbers.settle(row, column, found, likely)
        if abs(value) >= MAX_NUMBER:
            raise row.error(column, "which is too large")
        return value


def text(row: Row, column: str) -> str:
    """One line that is safe to store and to show."""
    if (cell := row[column]) in _NOTHING:
        return ""
    if len(cell) > MAX_TEXT:
        raise row.error(column, f"which is longer than the limit of {MAX_TEXT:,} characters")
    if cell[0] == "#":
        check_no_errors(row, column)
    if cell.isascii() and cell.isprintable() and "  " not in cell:
        return cell
    return printable(unicodedata.normalize("NFC", " ".join(cell.replace("\0", "").split())))


def is_blank(cell: str) -> bool:
    return cell in _NOTHING


def link(row: Row, column: str) -> str:
    """A web address. Other schemes, such as javascript:, must never reach a customer."""
    cell = text(row, column)
    if re.match(r"[\w-]+(\.[\w-]+)+(/|$)", cell):
        cell = f"https://{cell}"
    if cell and not re.match(r"https?://\S|/(?![/\\])", cell, re.I):
        raise row.error(column, f'which is not a web address. To pass it over, add --column "{column}="')
    return cell.replace(" ", "%20")


def check_no_errors(row: Row, *columns: str) -> None:
    for column in columns:
        if _SPREADSHEET_ERROR.fullmatch(row[column]):
            raise row.error(column, "which is a spreadsheet's error")


def code(row: Row, column: str) -> str:
    """An order number, SKU or postcode, without the marks that spreadsheets put on digits."""
    cell = text(row, column).removeprefix("'")
    if "+" in cell and re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+", cell):
        raise row.error(column, "so a spreadsheet has cut off its digits. Export it again")
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def keyword(row: Row, column: str, meanings: Mapping[str, Value], expected: str) -> Value | None:
    """The keys of `meanings` are folded."""
    if not (cell := text(row, column)):
        return None
    try:
        return meanings[cell if cell in meanings else folded(cell.removesuffix(".0"))]
    except KeyError:
        raise row.error(column, f"which is not {expected}") from None


def flag(row: Row, column: str) -> bool | None:
    return keyword(row, column, YES_NO, "yes or no")


@dataclass
class _Convention(Generic[Value]):
    """One of two ways to write something, such as the decimal mark. A sheet keeps to one."""

    read: Callable[[str], dict[str, Value]]
    columns: Sequence[str]
    noun: str
    advice: str
    # The way that this sheet uses, once that is known, and what showed it.
    way: str | None
    shown_by: str = "the option"
    searched: bool = False

    def settle(
        self, row: Row, column: str, found: dict[str, Value], likely: dict[str, Value] | None = None
    ) -> Value:
        """Picks among a cell's readings. `likely` decides only if nothing in the sheet does."""
        values = list(dict.fromkeys(found.values()))
        if len(found) == 1:
            self._learn(row, column, found)
        elif len(values) > 1 and not self.way and not self.searched:
            self._search(row)
        if self.way in found:
            return found[self.way]
        if self.way:
            raise row.error(column, f"but {self.shown_by} has {self.noun} written the other way")
        if len(set((likely or found).values())) == 1:
            return next(iter((likely or found).values()))
        raise row.error(column, f"which could be {values[0]} or {values[1]}. {self.advice}")

    def _learn(self, row: Row, column: str, found: dict[str, Value]) -> None:
        if (
            not self.way
            and len(found) == 1
            and not isinstance(row.cells[row.sheet.places[column]], NumberCell)
        ):
            self.way, self.shown_by = next(iter(found)), f'row {row.number} ("{row[column]}")'

    def _search(self, start: Row) -> None:
        self.searched = True
        for row in start.sheet:
            for column in self.columns:
                self._learn(row, column, self.read(row[column]))
            if self.way:
                return
