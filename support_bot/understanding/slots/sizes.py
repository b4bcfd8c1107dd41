"""Sizes: which one "a size up" means, and the ways of writing a waist and a length."""

import re
from collections.abc import Sequence

from support_bot.understanding.slots.tokens import Phrase
from support_bot.understanding.vocabulary import MEASURES, SIZES, WORDS

# The value of one option, as stems: ("500", "ml").
Value = tuple[str, ...]


def stepped(said: Sequence[Sequence[str]], own: Value, choices: list[Value]) -> list[Value]:
    """The value that "a size up" or "two sizes smaller" means, if this option is a size."""
    ranks = {choice: rank for choice in choices if (rank := _rank(choice)) is not None}
    phrase = next((each for words in said if _steps(each := Phrase(tuple(words), ""))), None)
    if len(ranks) < len(choices) or not phrase:
        return []
    # Where a shop has half sizes, "a size up" is two of them.
    has_halves = len(own) == 1 and any(rank % 1 == 0.5 for rank in ranks.values())
    whole = [choice for choice in choices if ranks[choice] == ranks[own] + _steps(phrase)]
    if has_halves and whole and not phrase.says("half", "next"):
        return whole
    ordered = sorted(choices, key=ranks.__getitem__)
    place = ordered.index(own) + _steps(phrase)
    return [ordered[place]] if 0 <= place < len(ordered) else []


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


def _rank(value: Value) -> float | None:
    """Sizes in figures or in letters can be put in order. Colours cannot."""
    if figure := next((word for word in value if word[0].isdigit()), None):
        return float(figure) * (1000 if {"l", "kg"} & set(value) else 1)
    return next((SIZES.index(word) for word in value if word in SIZES), None)
