"""Importing an uploaded export, as `import` does."""

import os
import shutil
import tempfile
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

from fastapi import APIRouter, File, Form, UploadFile
from fastapi.responses import Response

from support_bot.domain.text import printable
from support_bot.errors import InputError
from support_bot.importing.outcome import Outcome, Skipped
from support_bot.importing.source import ImportOptions
from support_bot.shop.shop import Shop
from support_bot.staff.articles import READ_ONLY, is_editable, knowledge_folder
from support_bot.store.database import explaining_faults
from support_bot.web.console.visit import Field, Here, Visit

router = APIRouter()
Kind = Literal["articles", "orders", "products"]
Stored = Literal["", "overwrite", "replace"]


@router.get("/upload")
def upload_page(visit: Here) -> Response:
    return _page(visit)


@router.post("/upload")
def upload(
    visit: Here,
    kind: Annotated[Kind, Form()],
    files: Annotated[list[UploadFile], File()],
    columns: Field = "",
    statuses: Field = "",
    dates: Annotated[Literal["", "day-first", "month-first"], Form()] = "",
    decimal: Annotated[Literal["", ".", ","], Form()] = "",
    stored: Annotated[Stored, Form()] = "",
) -> Response:
    shop = visit.shop
    # `stored` is not offered again, since it could harm the next upload.
    given = {"kind": kind, "columns": columns, "statuses": statuses, "dates": dates, "decimal": decimal}
    now = shop.clock().astimezone(shop.settings.time_zone)
    with tempfile.TemporaryDirectory() as folder:

        def without_folder(text: str) -> str:
            return text.replace(folder + os.sep, "")

        try:
            options = ImportOptions(
                shop.settings.currency, now, _pairs(columns), _pairs(statuses), decimal or None, dates or None
            )
            outcome = _import(shop, kind, [_saved(file, Path(folder)) for file in files], options, stored)
        except InputError as error:
            return _page(
                visit, f"{without_folder(str(error)).removesuffix('.')}. Nothing was imported.", None, **given
            )
    outcome.notes = [without_folder(note) for note in outcome.notes]
    outcome.skipped = [Skipped(without_folder(place), reason) for place, reason in outcome.skipped]
    visit.inbox.log(visit.member, f"imported {kind}: {outcome.added:,} added, {outcome.changed:,} changed")
    return _page(visit, "", outcome, **given)


def _import(shop: Shop, kind: Kind, paths: list[Path], options: ImportOptions, stored: Stored) -> Outcome:
    from support_bot.importing.articles import import_knowledge
    from support_bot.importing.orders import import_orders
    from support_bot.importing.products import import_products

    folder = knowledge_folder(shop)
    if kind == "articles":
        return import_knowledge(paths, folder)
    if shop.settings.demo:
        raise InputError('A demo serves only its own sheets. Delete "demo = true" from its shop.toml first.')
    with explaining_faults():
        if kind == "orders":
            return import_orders(paths, shop.database, options, overwrite=stored == "overwrite")
        return import_products(paths, shop.database, options, replace=stored == "replace")


def _saved(file: UploadFile, folder: Path) -> Path:
    """The name is kept without its folders, since it tells the format and is quoted in messages."""
    if not (name := PureWindowsPath(printable(file.filename or "")).name.lstrip(".")):
        raise InputError("Choose a file.")
    try:
        with (folder / name).open("xb") as saved:
            shutil.copyfileobj(file.file, saved)
    except OSError as error:
        raise InputError(f"{name[:100]} cannot be stored: {error.strerror}.") from error
    return folder / name


def _pairs(lines: str) -> dict[str, str]:
    pairs = [line.partition("=") for line in lines.splitlines() if line.strip()]
    if wrong := ["".join(pair) for pair in pairs if not (pair[0].strip() and pair[1])]:
        raise InputError(f'Each line takes two names with "=" between them, not "{wrong[0][:80]}".')
    return {name.strip(): value.strip() for name, _, value in pairs}


def _page(visit: Visit, error: str = "", outcome: Outcome | None = None, **given: str) -> Response:
    read_only = "" if is_editable(visit.shop) else READ_ONLY
    return visit.page(
        "upload", 422 if error else 200, error=error, outcome=outcome, given=given, read_only=read_only
    )
