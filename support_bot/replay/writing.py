"""Writes rows as a CSV or xlsx sheet. Numbers stay numbers, and no text becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from support_bot.domain.text import printable

SHEET_SUFFIXES = (".csv", ".xlsx")
# Where a semicolon is the separator, a spreadsheet also starts a cell after one of those, or on a new line.
_FORMULA = re.compile(r"^(?=\s*[=+\-@＝＋－＠])|(?<=[;\t\n])(?=\"?(?:[=＝]|[+\-@]\S))")


def write_sheet(path: Path, rows: Iterable[Iterable[str | int | float]]) -> None:
    encode = _csv if path.suffix.lower() == ".csv" else _xlsx
    cells = ([fit_for_xml(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    path.write_bytes(encode(cells))


def fit_for_xml(text: str) -> str:
    """Replaces the characters that XML has no way to write."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))


def _csv(rows: Iterable[list[str | int | float]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    return text.getvalue().encode("utf-8-sig")


def _xlsx(rows: Iterable[list[str | int | float]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    tab = book.create_sheet("Results")
    for row in rows:
        cells = [WriteOnlyCell(tab, value) for value in row]
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type = "s"
        tab.append(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
