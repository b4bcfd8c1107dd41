"""Turns a CSV file or a workbook into rows of text."""

import csv
import math
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO, cast

from support_bot.errors import InputError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_CSV_BYTES = 2_000_000_000
MAX_LINE_CHARACTERS = 5_000_000
# A workbook is held in memory whole, so its limits are lower.
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000
# What exports and Excel write, most certain first. Left to guess, the library takes "£5" for Japanese,
# and if it may also choose Windows-1251, it takes "Ø 20 cm" for Cyrillic.
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]

# The row's number as a spreadsheet shows it, and its cells.
Rows = Iterator[tuple[int, list[str]]]


class Grid(NamedTuple):
    """One way to read a file: a tab of a workbook, or a CSV file split at one separator."""

    rows: Callable[[], Rows]
    tab: str = ""
    encoding: str = ""


class NumberCell(str):
    """A workbook's own number, in which a point is always the decimal mark."""


def grids(path: Path) -> Iterator[Grid]:
    suffix = path.suffix.lower()
    try:
        if suffix in (".xlsx", ".xlsm"):
            yield from _tabs(path)
        elif suffix == ".zip":
            raise InputError(f"{path.name} is an archive. Unzip it, and name the sheets in it.")
        elif path.is_dir():
            raise InputError(f"{path} is a folder. Name the sheets in it.")
        elif suffix in (".xls", ".ods", ".numbers", ".pdf", ".json"):
            raise InputError(f"{path.name}: only CSV and xlsx sheets can be read. Save it as one of those.")
        else:
            check_size(path, path.stat().st_size, MAX_CSV_BYTES)
            encoding = encoding_of(path)
            for separator in ",;\t|":
                yield Grid(partial(_csv_rows, path, encoding, separator), encoding=encoding)
    except OSError as error:
        raise unreadable(path, error) from error


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{path.name} holds {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. Split it up."
        )


def encoding_of(path: Path) -> str:
    from charset_normalizer import from_path

    matches = from_path(path, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not (fitting := [match.encoding for match in matches]):
        raise unreadable(path, UnicodeError())
    return min(fitting, key=_ENCODINGS.index).replace("utf_8", "utf_8_sig")


def read_text(path: Path) -> str:
    return path.read_text(encoding=encoding_of(path))


def ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-2, os.SEEK_END)
        # UTF-16 pads each of these with a zero.
        return file.read().rstrip(b"\0").endswith((b"\r", b"\n"))


def unreadable(path: Path, error: OSError | UnicodeError) -> InputError:
    if isinstance(error, OSError):
        return InputError(f"{path}: {error.strerror}.")
    return InputError(
        f'{path.name} is not text in a known encoding. Save it as UTF-8 (in Excel, "CSV UTF-8").'
    )


def _csv_rows(path: Path, encoding: str, separator: str) -> Rows:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    number = 0
    try:
        with path.open(encoding=encoding, newline="") as file:
            reader = csv.reader(_lines(file), delimiter=separator, skipinitialspace=True, strict=True)
            for number, cells in enumerate(reader, 1):
                yield number, cells
    except (OSError, UnicodeError) as error:
        raise unreadable(path, error) from error
    except csv.Error as error:
        cause = (
            f"is longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
            if "limit" in str(error)
            else "has a quotation mark that is not closed at the end of its cell"
        )
        raise InputError(f"{path.name}, row {number + 1} {cause}.") from error


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS + 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise csv.Error("line limit")
        yield line


def _tabs(path: Path) -> Iterator[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_workbook(path)
        with CalamineWorkbook.from_path(path) as book:
            for tab in book.sheets_metadata:
                if tab.typ == SheetTypeEnum.WorkSheet and tab.visible == SheetVisibleEnum.Visible:
                    yield Grid(
                        partial(_tab_rows, book.get_sheet_by_name(tab.name, load_merged_cells=False)),
                        tab.name,
                    )
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name} is not an xlsx workbook, is damaged or has a password. Save it again."
        ) from error


def _check_workbook(path: Path) -> None:
    from openpyxl.utils import coordinate_to_tuple

    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        check_size(path, sum(part.file_size for part in parts), MAX_UNPACKED_BYTES)
        for part in parts:
            # One stray cell far away would have the reader set aside memory for all the space before it.
            with archive.open(part) as xml:
                corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3}\d{1,7})"', xml.read(4096))
            if corner and math.prod(coordinate_to_tuple(corner[1].decode())) > MAX_CELLS:
                raise InputError(
                    f"{path.name} reaches cell {corner[1].decode()}, and the limit is {MAX_CELLS:,} cells. "
                    "Save it as CSV."
                )


def _tab_rows(tab: "CalamineSheet") -> Rows:
    if tab.start is not None:
        rows = cast("Iterator[list[object]]", tab.iter_rows(preserve_errors=True))
        for number, cells in enumerate(rows, 1):
            yield number, [cell if isinstance(cell, str) else _text(cell) for cell in cells]


def _text(cell: object) -> str:
    # Fifteen digits are all that a spreadsheet keeps: the rest is noise from binary fractions.
    return NumberCell(f"{cell:.15g}") if isinstance(cell, float) else str(getattr(cell, "value", cell))
