"""Sizes: which one "a size up" means, and the ways of writing a waist and a length."""

import re
from collections.abc import Sequence

from support_bot.understanding.slots.tokens import Phrase, phrases
from support_bot.understanding.vocabulary import MEASURES, SIZES, WORDS

# The value of one option, as stems: ("500", "ml").
Value = tuple[str, ...]
_UNITS: dict[str, dict[str, float]] = {
    "length": {"mm": 1, "cm": 10, "m": 1000, "in": 25.4, "inch": 25.4, "ft": 304.8},
    "volume": {"ml": 1, "cl": 10, "l": 1000},
    "weight": {"g": 1, "kg": 1000, "oz": 28.35, "lb": 453.6},
    "storage": {"gb": 1, "tb": 1000},
}
_SCALES = {unit: (scale, factor) for scale, units in _UNITS.items() for unit, factor in units.items()}
_OWN_SCALES = ("t", "y", "yr", "year", "month", "kid", "youth", "gal", "gallon", "qt", "quart", "pint")
_FRACTION = re.compile(r"\b(?:1 [248]|3 [48]|[57] 8|\d+ 16)(?: (?:in|inch|oz|lb)\b|$)")


def stepped(said: Sequence[Sequence[str]], own: Value, choices: list[Value]) -> list[Value]:
    """The value that "a size up" or "two sizes smaller" means, if this option is a size."""
    ranks = _ranks(choices)
    phrase = next((each for words in said if _steps(each := Phrase(tuple(words), ""))), None)
    if not (ranks and phrase):
        return []
    # Where a shop has half sizes, "a size up" is two of them.
    has_halves = len(own) == 1 and any(rank % 1 == 0.5 for rank in ranks.values())
    whole = [choice for choice in choices if ranks[choice] == ranks[own] + _steps(phrase)]
    if has_halves and whole and not phrase.says("half", "next"):
        return whole
    ordered = sorted(choices, key=ranks.__getitem__)
    place = ordered.index(own) + _steps(phrase)
    return [ordered[place]] if 0 <= place < len(ordered) else []


def is_the_wrong_way(text: str, own: Sequence[Value], other: Sequence[Value]) -> bool:
    """Whether the other variant is smaller where the text asks for a larger one, or the reverse."""
    # "The smaller boots" and "they run a size smaller" ask for nothing.
    wishes = (
        each for each in phrases(text) if each.says("size", "sizes", "next", "a") and not each.is_statement
    )
    steps = next(filter(None, map(_steps, wishes)), 0)
    ranked = (_ranks(pair) for pair in zip(own, other, strict=False) if pair[0] != pair[1])
    return any((theirs - ours) * steps < 0 for ours, theirs in (each.values() for each in ranked if each))


def unit_of(value: Value) -> str:
    return value[1] if len(value) == 2 and value[0][0].isdigit() else ""


def with_measures(words: list[str], own: Sequence[Value]) -> list[str]:
    """Writes "34 waist", "waist 34" and "34 x 32" as the shop does: 34 w, 32 l."""
    text, units = " ".join(words), [unit for value in own if (unit := unit_of(value))]
    if len(units) == 2 or units == ["l"]:
        first, second = ["", *units][-2:]
        text = re.sub(r"\b(\d+) (?:x|by) (\d+)\b", rf"\1 {first} \2 {second}", text)
    for word, unit in MEASURES.items() if units else ():
        text = re.sub(rf"\b(\d+)(?: inch)? {word}\b|\b{word}(?: to| of| a)* (\d+)\b", rf"\1\2 {unit}", text)
    return text.split()


def without_measures(words: list[str], units: set[str]) -> list[str]:
    return re.sub(rf"\b\d+ (?:{'|'.join(units)})\b", "", " ".join(words)).split() if units else words


def _steps(phrase: Phrase) -> int:
    """How many sizes up it asks for. Down is negative."""
    words = set(phrase.tokens) - (set() if phrase.says("size", "sizes", "next") else {"up", "down"})
    direction = bool(words & WORDS["larger"]) - bool(words & WORDS["smaller"])
    if phrase.says("than"):
        return 0
    return direction * (2 if phrase.says("two sizes", "2 sizes") else 1)


def _ranks(choices: Sequence[Value]) -> dict[Value, float]:
    """Empty unless all are on one scale: nothing says whether 2T comes before or after 18M."""
    found = {choice: rank for choice in choices if (rank := _rank(choice))}
    if len(found) < len(choices) or len({scale for scale, _ in found.values()}) > 1:
        return {}
    return {choice: size for choice, (_, size) in found.items()}


def _rank(value: Value) -> tuple[str, float] | None:
    """A size's scale, and its place on it. Colours have none, and 1/2 cannot be told from 1-2."""
    figures = [place for place, word in enumerate(value) if word[0].isdigit()]
    if not figures:
        return next((("letters", SIZES.index(word)) for word in value if word in SIZES), None)
    size, unit = float(value[figures[0]]), "".join(value[figures[-1] + 1 :][:1])
    if _FRACTION.search(" ".join(value)):
        return None
    if value[: figures[0]] in (("a",), ("b",)):
        # A4 paper is larger than A5.
        return value[0], -size
    if unit == "xl":
        return "letters", SIZES.index("xl") + size - 1
    scale, factor = _SCALES.get(unit, (unit if unit in _OWN_SCALES else "", 1))
    return scale, size * factor
