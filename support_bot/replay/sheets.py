"""Tickets from a help desk's export: a sheet, or Zendesk's JSON."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support_bot.errors import InputError
from support_bot.importing.sheets import Layout, read_sheet

# Where a ticket is, and the ticket or what is wrong with it. A file that cannot be read at all raises.
Found = tuple[str, dict[str, Any] | InputError]

_ID = "id|ticket id|ticket|ticket number|ticket #"
_EMAIL = "email|requester email|customer email|contact email|customer|requester|contact id|from"
_TICKETS = Layout(("message|description|text|body|question|messages",), (_ID, _EMAIL, "subject"))
_SUBJECTS_ONLY = Layout((_ID, "subject"))
_ADDRESS = re.compile(r"(?:^|<)([^\s@<>]+@[^\s@<>]+)>?$")


def read_ticket_sheet(path: Path) -> Iterator[Found]:
    sheet = read_sheet(path, _TICKETS, _SUBJECTS_ONLY)
    if sheet.layout is _SUBJECTS_ONLY:
        raise InputError(
            f"{path.name} has subjects but no message text. From Zendesk, export JSON, as its CSV has none. "
            'From Freshdesk, export with "Description" ticked.'
        )
    for row in sheet:
        yield _ticket(
            row.place,
            row["id"].removesuffix(".0") or f"row-{row.number}",
            row["email"],
            row["subject"],
            row["message"],
        )


def read_zendesk_tickets(name: str, content: str) -> Iterator[Found]:
    """Reads Zendesk's export, which has a ticket on each line, or what its API returns."""
    for place, document in _documents(name, content):
        if isinstance(document, InputError):
            yield place, document
            continue
        page = document if isinstance(document, dict) else {"tickets": document}
        tickets = page.get("tickets", page.get("results"))
        emails = {str(user.get("id")): user.get("email") for user in _objects(page.get("users"))}
        if isinstance(tickets, list):
            for number, ticket in enumerate(tickets, 1):
                yield _zendesk_ticket(f"{place}, ticket {number}", ticket, emails)
        else:
            yield _zendesk_ticket(place, page.get("ticket", document), emails)


def _ticket(place: str, ticket_id: str, email: str, subject: str, body: str) -> Found:
    """Only the opening message is replayed, because the later ones answered a person and not the bot."""
    # A subject often holds the order number. Help desks also make one up from the message's first words.
    repeated = " ".join(body.split()).startswith(" ".join(subject.split()).rstrip(".…"))
    if not (message := body if repeated else f"{subject}\n{body}".strip()):
        return place, InputError(f"{place} has no message text.")
    address = _ADDRESS.search(email[:400].lower())
    return place, {
        "id": ticket_id,
        **({"customer": address[1]} if address else {}),
        "messages": [message.replace("\xa0", " ")],
    }


def _zendesk_ticket(place: str, ticket: object, emails: dict[str, Any]) -> Found:
    if not _at(ticket, "id"):
        return place, InputError(f'{place} is not a Zendesk ticket: it has no "id".')
    email = (
        _at(ticket, "requester", "email")
        or _at(emails, _at(ticket, "requester_id"))
        or _at(ticket, "via", "source", "from", "address")
    )
    return _ticket(place, _at(ticket, "id"), email, _at(ticket, "subject"), _at(ticket, "description"))


def _at(value: object, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, float):
        return f"{value:.0f}"
    return str(value).strip() if isinstance(value, str | int) else ""


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _documents(name: str, content: str) -> Iterator[tuple[str, object]]:
    """The whole file as one JSON document, or else one for each line."""
    whole = _parsed(name, content)
    if not isinstance(whole, InputError):
        yield name, whole
    elif re.search(r'^\{\s*".*\}\s*\n\{', content, re.MULTILINE):
        for number, line in enumerate(content.split("\n"), 1):
            if line.strip():
                yield (place := f"{name}, line {number}"), _parsed(place, line)
    else:
        raise whole


def _parsed(place: str, content: str) -> object:
    try:
        return json.loads(content)
    except ValueError as error:
        return InputError(f"{place} is not JSON: {error}.")
    except RecursionError:
        return InputError(f"{place} is nested too deeply to be tickets.")
