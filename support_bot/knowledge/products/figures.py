"""The figures in a question or on a page: amounts with their units, ages, and a budget."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from support_bot.knowledge.products.variants import key
from support_bot.knowledge.products.words import (
    WORDS,
    says,
    tokens,
)

_MONEY = re.compile(r"([$£€₹] ?)?(\d+(?:,\d{3})*(?:\.\d+)?)( ?[a-z%\"]+)?", re.IGNORECASE)
_NUMBERS = {
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "seven": 7,
    "eight": 8,
    "nine": 9,
    "ten": 10,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "a hundred": 100,
    "a fiver": 5,
    "a tenner": 10,
}
_SPELT = "|".join(_NUMBERS)
# Elsewhere, a number in words is a quantity to buy, or the "one" of "the red one".
_SPELT_NUMBER = re.compile(
    rf"\b(?:{_SPELT})(?=[ -](?:year|month|player|people|person))"
    rf"|(?:(?<=under )|(?<=below )|(?<=less than ))(?:{_SPELT})\b(?![ -](?:{_SPELT}|hundred))"
)
_AGE = re.compile(r"\bage[ds]?:? (\d+(?: ?(?:[-–]|to) ?\d+|\+| and (?:up|over))?)(?: years?| (months?))?")
_RANGE = re.compile(
    r"(?:\b(?P<bound>up to|over|from) )?(?<![\w$£€₹.])(?P<low>\d+(?:\.\d+)?)"
    r"(?: ?(?:[-–]|to) ?(?P<high>\d+(?:\.\d+)?)|(?P<open>\+| and up| and over))?"
    r"[ -]?(?P<unit>[a-z]+)(?P<open_after>\+| and up| and over)?"
)
_UNITS = {"yo": "year", "yr": "year", "yrs": "year", "pc": "piece", "pcs": "piece", "people": "person"}
# Only after a figure are these letters units.
_UNITS |= {"g": "gram", "w": "watt", "v": "volt"}


class Span(NamedTuple):
    """A figure or a range, such as `1000 pieces` or `ages 3+`."""

    low: float
    high: float
    unit: str
    written: str


def budget(text: str) -> tuple[Decimal, Decimal] | None:
    """The lowest and highest price that the customer will pay."""
    limits = {side: Decimal(amount[2].replace(",", "")) for side, amount in _price_limits(with_digits(text))}
    return (limits.get("low", Decimal(0)), limits.get("high", Decimal("Infinity"))) if limits else None


def _price_limits(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for amount in _MONEY.finditer(text):
        before = " ".join(token.word for token in tokens(text[: amount.start()])[-3:])
        unit = (amount[3] or "").strip()
        if not amount[1] and (says(before, "child") or (unit and unit not in WORDS["after_price"])):
            continue
        if says(before, "under") or text[amount.end(2) :].startswith(" or less"):
            yield "high", amount
        elif says(before, "over") or before.endswith("between"):
            yield "low", amount
        elif before.endswith("and") and "between" in text[: amount.start()]:
            yield "high", amount


def without_budget(text: str) -> str:
    for _, amount in reversed(list(_price_limits(text))):
        text = text[: amount.start()] + text[amount.end(2) :]
    return text


def _with_plain_figures(text: str) -> str:
    """`Ages 3+` becomes `3+ years`, and `two players` becomes `2 players`."""
    text = with_digits(text).replace("from birth", "0+ years")
    return _AGE.sub(lambda age: f"{age[1]} {age[2] or 'years'}", text)


def with_digits(text: str) -> str:
    return _SPELT_NUMBER.sub(lambda number: str(_NUMBERS[number[0]]), text.casefold())


def spans_in(text: str) -> Iterator[Span]:
    for found in _RANGE.finditer(_with_plain_figures(text)):
        low, high = float(found["low"]), float(found["high"] or found["low"])
        if found["bound"] == "up to":
            low = 0
        elif not found["high"] and (found["bound"] or found["open"] or found["open_after"]):
            high = math.inf
        unit = key(_UNITS.get(found["unit"], found["unit"]))[0]
        yield (
            Span(low / 12, high / 12, "year", found[0])
            if unit == "month"
            else Span(low, high, unit, found[0])
        )


def without_figures(text: str) -> str:
    return _RANGE.sub(" ", _with_plain_figures(text))
