"""A table in a file, and its rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from textwrap import shorten

from support_bot.errors import InputError
from support_bot.importing.sheets.files import Grid, ends_a_line, grids
from support_bot.importing.sheets.layout import Layout, folded

# How far down the header may be, under titles and notes.
HEADER_ROWS = 50


@dataclass(frozen=True)
class Sheet:
    """Iterating reads the file afresh, a row at a time, and leaves out blank rows."""

    path: Path
    layout: Layout
    header: list[str]
    header_row: int
    places: dict[str, int]
    grid: Grid

    def __iter__(self) -> Iterator["Row"]:
        width, short = len(self.header), None
        for number, cells in islice(self.grid.rows(), self.header_row, None):
            if not any(map(str.strip, cells)) or cells == self.header:
                continue
            row = Row(self, number, cells)
            short = row if len(cells) < width else None
            if short:
                cells += [""] * (width - len(cells))
            elif len(cells) > width and any(map(str.strip, cells[width:])):
                raise InputError(
                    f"{row.place} has {len(cells)} cells, but the header has {width}. "
                    "Put quotation marks around any cell that holds a comma or a semicolon."
                )
            yield row
        if short and self.layout.exported and not ends_a_line(self.path):
            raise InputError(f"{short.place} breaks off, so the file is incomplete. Download it again.")

    def __contains__(self, column: str) -> bool:
        return column in self.places

    def heading(self, column: str) -> str:
        """The column's name as the file spells it."""
        return self.header[self.places[column]].strip() if column in self.places else column


@dataclass(slots=True)
class Row:
    sheet: Sheet
    number: int
    cells: list[str]

    def __getitem__(self, column: str) -> str:
        """The cell's text, trimmed. It is empty where the sheet has no such column."""
        place = self.sheet.places.get(column)
        return "" if place is None else self.cells[place].strip()

    def needed(self, column: str) -> str:
        if text := self[column]:
            return text
        raise self.error(column, "")

    @property
    def place(self) -> str:
        return f"{self.sheet.path.name}, row {self.number}"

    def error(self, column: str, why: str) -> InputError:
        """Reads `orders.csv, row 14: "Total" is "abc", {why}.`, or says that the cell is empty."""
        value = " ".join(self[column][:200].split())
        shown = f'"{value[:60]}{"…" * (len(value) > 60)}"' if value else "empty"
        return InputError(f'{self.place}: "{self.sheet.heading(column)}" is {shown}{why and ", "}{why}.')


def read_sheet(path: Path | str, *layouts: Layout, renames: Mapping[str, str] | None = None) -> Sheet:
    """Finds the header of the first of these layouts that fits. Anything wrong raises InputError."""
    path = Path(path)
    candidates: list[Sheet] = []
    faults: list[InputError] = []
    for grid in grids(path):
        try:
            if nearest := _nearest(path, grid, layouts, renames or {}):
                candidates.append(nearest)
        except InputError as fault:
            # Splitting at the wrong separator trips over quotation marks.
            faults.append(fault)
    fitting = [sheet for sheet in candidates if not sheet.layout.missing(sheet.places)]
    if len(tabs := [sheet.grid.tab for sheet in fitting if sheet.grid.tab]) > 1:
        raise InputError(
            f'{path.name}: the tabs "{tabs[0]}" and "{tabs[1]}" both have these columns. '
            "Hide one, or save each as a file of its own."
        )
    if fitting:
        return _checked(max(fitting, key=_likeness), renames or {})
    if faults and not any(sheet.places for sheet in candidates):
        raise faults[0]
    if not candidates:
        raise InputError(f"{path.name} is empty.")
    raise MissingColumnError(max(candidates, key=_likeness))


class MissingColumnError(InputError):
    """No row of the file is the header of a known layout."""

    def __init__(self, nearest: Sheet) -> None:
        self.missing = nearest.layout.missing(nearest.places)
        names = " or ".join(f'"{column}"' for column in self.missing)
        seen = shorten(", ".join(filter(None, nearest.header))[:1000], 120, placeholder="…")
        super().__init__(
            f"{nearest.path.name} has no column {names}. Row {nearest.header_row} holds: {seen}."
        )


def _nearest(path: Path, grid: Grid, layouts: Sequence[Layout], renames: Mapping[str, str]) -> Sheet | None:
    """The first row that is a layout's header, or else the row that comes nearest to being one."""
    nearest = None
    try:
        for number, cells in islice(grid.rows(), HEADER_ROWS):
            for layout in layouts:
                if not (any(map(str.strip, cells)) and layout.could_be(cells)):
                    continue
                sheet = Sheet(path, layout, cells, number, layout.locate(cells, renames), grid)
                if not layout.missing(sheet.places):
                    return sheet
                nearest = max(nearest or sheet, sheet, key=_likeness)
    except InputError:
        if not (nearest and nearest.places):
            raise
    return nearest


def _likeness(sheet: Sheet) -> tuple[int, int, int]:
    return len(sheet.places), -len(sheet.layout.missing(sheet.places)), len(sheet.header)


def _checked(sheet: Sheet, renames: Mapping[str, str]) -> Sheet:
    headings = [folded(heading) for heading in sheet.header]
    for column, place in sheet.places.items():
        if headings.count(headings[place]) > 1:
            raise InputError(
                f'{sheet.path.name} has two columns named "{sheet.heading(column)}". Rename one.'
            )
    for heading in renames.values():
        if heading and folded(heading) not in headings:
            raise InputError(f'{sheet.path.name} has no column "{heading}".')
    return sheet
