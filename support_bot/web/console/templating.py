"""The console's templates, and the words and formats that they share."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial
from pathlib import Path

from babel.numbers import format_currency
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from support_bot.domain.records import BEFORE_SHIPPING, UNDER_WAY, Ticket
from support_bot.ledger.offers import needs_amount
from support_bot.shop.shop import Shop
from support_bot.staff.cases import age, gist, has_only_phone, own_note, steps, waiting_since

# Names that do not explain themselves. Any other is shown with spaces for its underscores.
_LABELS = {
    "human": "Asked for a person",
    "follow_up": "Our follow-up",
    "handed_off": "Handed off",
    "stuck": "The bot was stuck",
    "awaiting_approval": "Needs approval",
    "awaiting_staff": "To do by hand",
    "awaiting_return": "Waiting for the parcel",
    "proposed": "Waiting for the customer's yes",
    "approved": "Being carried out",
    "replace": "Replacement",
    "cancel": "Cancellation",
    "change_address": "Address change",
    "edit_order": "Order change",
    "delete_account": "Account deletion",
    "resolved_confirmed": "Resolved, and confirmed",
    "resolved_assumed": "Answered, then left",
    "escalated": "Became a ticket",
    "looped": "Went in circles",
    "abandoned": "Left at a question",
    "unsure": "The bot was unsure",
}


def environment(shop: Shop, link: Callable[..., str]) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(
        shop=shop.settings, link=link, before_shipping=BEFORE_SHIPPING, under_way=UNDER_WAY
    )
    templates.tests["ticket"] = lambda record: isinstance(record, Ticket)
    templates.tests.update(phone=has_only_phone, unpriced=needs_amount)
    templates.filters.update(
        label=label,
        gist=gist,
        concern=_concern,
        steps=partial(steps, shop=shop),
        age=lambda then: age(shop.clock(), then),
        own_note=own_note,
        since=waiting_since,
        day=partial(_moment, shop, has_time=False),
        moment=partial(_moment, shop),
        money=lambda amount, currency: format_currency(Decimal(amount), currency, locale="en_US"),
        number="{:,}".format,
        sentence=lambda text: text[:1].upper() + text[1:],
        marked=_marked,
    )
    return templates


def label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


def _concern(line: str) -> tuple[str, str]:
    """A line of a ticket's summary, as its reason and the words that gave it."""
    found = re.fullmatch(r"([a-z_]+):\s*(.*)", line)
    return (label(found[1]), found[2]) if found else ("", line)


def _moment(shop: Shop, moment: datetime, has_time: bool = True) -> str:
    local = moment.astimezone(shop.settings.time_zone)
    if local.date() == shop.today():
        return f"{local:%H:%M}"
    year = "" if local.year == shop.today().year else f" {local.year}"
    return f"{local.day} {local:%b}{year}" + f", {local:%H:%M}" * has_time


def _marked(text: str, terms: Sequence[str]) -> list[str]:
    """The text in pieces, of which every second one is a term."""
    return re.split(f"({'|'.join(map(re.escape, terms))})", text, flags=re.I) if terms else [text]
