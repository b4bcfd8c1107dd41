"""Reads tickets one at a time, from JSON Lines, a help desk's sheet or Zendesk's JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from support_bot.config.settings import first_fault
from support_bot.errors import InputError
from support_bot.importing.sheets.files import MAX_LINE_CHARACTERS, check_size, read_text, unreadable
from support_bot.replay.script import Script
from support_bot.replay.sheets import Found, read_ticket_sheet, read_zendesk_tickets

MAX_BYTES = 500_000_000
# How much of a file is looked at, to tell its format.
_HEAD_CHARACTERS = 65_536
# A list of tickets, or one ticket over several lines. Line by line, either would be a flood of faults.
_SPREAD_OUT = re.compile(r"\s*[\[{]{1,2}\n[ \t]")
_SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".zip")


def read_scripts(paths: Iterable[Path]) -> Iterator[tuple[str, Script | InputError]]:
    """Where each ticket is, and the ticket or what is wrong with it. One fault never hides the rest."""
    for path in paths:
        place = ""
        try:
            for place, found in _read(path):
                yield place, found if isinstance(found, InputError) else _script(place, found)
            if not place:
                raise InputError(f"{path} holds no tickets.")
        except InputError as error:
            yield str(path), error


def _read(path: Path) -> Iterator[Found]:
    if path.suffix.lower() in _SHEETS:
        return read_ticket_sheet(path)
    content = _text(path)
    head = content[:_HEAD_CHARACTERS]
    if "\0" in head:
        raise unreadable(path, UnicodeError())
    if '"messages"' not in head and ('"description"' in head or '"requester_id"' in head):
        return read_zendesk_tickets(path.name, content)
    if _SPREAD_OUT.match(head):
        raise InputError(f"{path} is not JSON Lines. Put each ticket on a line of its own, in no list.")
    return _lines(path, content)


def _text(path: Path) -> str:
    try:
        check_size(path, path.stat().st_size, MAX_BYTES)
        # Finding the encoding would use up a pipe, such as /dev/stdin.
        return path.read_text(encoding="utf-8-sig") if path.is_fifo() else read_text(path)
    except (OSError, UnicodeError) as error:
        raise unreadable(path, error) from error


def _lines(path: Path, content: str) -> Iterator[Found]:
    for number, line in enumerate(content.split("\n"), 1):
        place = f"{path}, line {number}"
        if len(line) > MAX_LINE_CHARACTERS:
            yield place, InputError(f"{place} is over {MAX_LINE_CHARACTERS:,} characters.")
        elif line.strip():
            try:
                yield place, {"id": f"{path.name}:{number}"} | _object(line)
            except ValueError as error:
                yield place, InputError(f"{place}: {error}.")


def _object(line: str) -> dict[str, Any]:
    try:
        # Files that were joined together have a byte-order mark at the start of each.
        found = json.loads(line.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg}, column {error.pos + 1}). A ticket takes one line") from None
    except RecursionError:
        raise ValueError("nested too deeply to be a ticket") from None
    if not isinstance(found, dict):
        raise ValueError('a ticket is an object, such as {"messages": ["Hello"]}, on a line of its own')
    return found


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f'"{key}" is given twice. Give it once, with a list if need be')
        found[key] = value
    return found


def _script(place: str, found: dict[str, Any]) -> Script | InputError:
    try:
        return Script.model_validate(found)
    except ValidationError as error:
        return InputError(f"{place}: {first_fault(error)}")
