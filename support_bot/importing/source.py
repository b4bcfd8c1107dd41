"""One sheet of orders or products, and what is needed to read its cells."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from support_bot.errors import InputError
from support_bot.importing.outcome import Outcome
from support_bot.importing.sheets import Layout, MissingColumnError, Row, Sheet, read_sheet
from support_bot.importing.sheets.layout import folded
from support_bot.importing.sheets.values import Values

_TOTALS = ("total", "totals", "grandtotal", "sum")


@dataclass(frozen=True)
class ImportOptions:
    """How to read a shop's sheets. All but the first two settle what a sheet leaves open."""

    currency: str
    # In the shop's time zone.
    now: datetime
    # From a column of the plain sheet to the heading that this one uses.
    columns: Mapping[str, str] = field(default_factory=dict)
    # From this sheet's word for a status to one that is known.
    statuses: Mapping[str, str] = field(default_factory=dict)
    decimal_mark: str | None = None
    date_order: str | None = None
    # The shop's address on the web. Exports hold no links, so those to products are made from this.
    site: str = ""

    def sheet(self, path: Path, layouts: Sequence[Layout], outcome: Outcome) -> Sheet:
        known = {folded(column) for layout in layouts for column in layout.columns}
        for column in self.columns:
            if folded(column) not in known:
                raise InputError(f'"{column}" is not one of the columns: {", ".join(layouts[-1].columns)}.')
        try:
            sheet = read_sheet(path, *layouts, renames=self.columns)
        except MissingColumnError as error:
            option = f'--column "{error.missing[0]}=Your heading"'
            raise InputError(f"{error} To use another heading, add {option}.") from None
        if sheet.grid.encoding == "cp1252":
            outcome.notes.append(
                f"{path.name} is not UTF-8, so it was read as Western European text (Windows-1252). "
                "If it is in another alphabet, save it as UTF-8 and import it again."
            )
        # The owner is told, since a column with an unknown heading may hold refunds.
        unread = [cell.strip() for at, cell in enumerate(sheet.header) if at not in sheet.places.values()]
        if any(unread) and not sheet.layout.exported:
            outcome.notes.append(
                f"Columns of {path.name} that were not read: {', '.join(filter(None, unread))}."
            )
        return sheet

    def values(self, numeric: Sequence[str], dated: Sequence[str] = ()) -> Values:
        return Values(self.now, numeric, dated, self.decimal_mark, self.date_order)


def without_totals(sheet: Sheet, outcome: Outcome) -> Iterator[Row]:
    """Leaves out a last row that only adds up the others."""
    last = None
    for row in sheet:
        if last:
            yield last
        last = row
    if last and folded(next(filter(str.strip, last.cells))) in _TOTALS:
        outcome.skip(last.place, "a row of totals")
    elif last:
        yield last
