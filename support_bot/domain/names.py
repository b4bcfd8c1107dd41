"""The words of a product's name, as a customer might write them."""

import re
from collections.abc import Iterable
from functools import lru_cache

_FILLER = frozenset(
    """a about all an and any are at available back be buy can cost did do does for from get got have how i
    if in is it just left many me much my need no not of on one only or order out please price return sell
    still stock that the them there these they this to want was what when will with you your""".split()  # noqa: SIM905
)
_SIZES = {"small": "s", "medium": "m", "large": "l"}


def _words(text: str) -> list[str]:
    found = re.findall(r"[^\W_]+", re.sub(r"['’]\w+", "", text.lower()))
    return [_SIZES.get(word) or singular(word) for word in found if word not in _FILLER]


def made_plain(text: str, names: Iterable[str]) -> str:
    """The text with "item" in place of each of these names, or part of one."""
    known = {word for name in names for word in _words(name)}
    marked = re.sub(r"[^\W_]+", lambda word: "item" if known & set(_words(word[0])) else word[0], text)
    return re.sub(r"\bitem(?: item\b)+", "item", marked)


@lru_cache(maxsize=4096)
def singular(word: str) -> str:
    """Both forms of a word get the same stem, which need not be a word."""
    return re.sub(r"(?<=\w{3})(?:ies|ie|y|es|e|(?<!s)s)$", "", word)
