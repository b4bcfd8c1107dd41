"""Finds the places that a text names, and knows which lie within which."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from babel import Locale
from babel.core import get_global

from support_bot.knowledge.terms import stems, words

# A place, then each larger one that it lies in: ("hawaii", "US", "North America").
Place = tuple[str, ...]

_LISTED = tomllib.loads(Path(__file__).with_name("places.toml").read_text(encoding="utf-8"))
OUTLYING = frozenset(_LISTED["outlying"].split(", "))
_LONGEST_NAME = 4
_ELSEWHERE = re.compile(
    r"\b(?:international(?:ly)?|abroad|overseas|worldwide|globally|rest of (?:the )?world|(?:any"
    r"|every)where else|elsewhere|(?:other|following|these|most|\d+) (?:countr|destination)\w+"
    r"|only (?:ship|deliver|post)|outside(?: of)? (?:the )?(?-i:[A-Z]))",
    re.IGNORECASE,
)
# What follows these is not where a parcel can go.
_NO_DESTINATION = re.compile(
    r"\b(?:outside|made in|(?:ship|dispatch|sen[dt]|com|sourc|import)\w* from)\b(?:(?!\bto\b)[^.;:?!])*", re.I
)


def places_in(text: str) -> frozenset[Place]:
    return frozenset(place for _, _, place in _mentions(text))


def destinations_in(text: str) -> frozenset[Place]:
    """In "I'm in Spain, can you send it to Italy?", only Italy."""
    mentions = list(_mentions(_NO_DESTINATION.sub(" ", text)))
    return frozenset([place for before, _, place in mentions if before == "to"] or [m[-1] for m in mentions])


def destination_names(text: str) -> list[str]:
    places = destinations_in(text)
    return list(dict.fromkeys(name.title() for _, name, place in _mentions(text) if place in places))


def place_stems(text: str) -> set[str]:
    return stems(" ".join(name for _, name, _ in _mentions(text)))


def served_in(text: str) -> frozenset[Place]:
    """The places that a shop's sentence is about. "Outside the UK" is not about the UK."""
    return places_in(_NO_DESTINATION.sub(" ", text))


def speaks_of_elsewhere(text: str) -> bool:
    """Whether it covers countries that it does not name, as "the rest of the world" does."""
    return bool(_ELSEWHERE.search(text))


def country_of(place: Place) -> str | None:
    return next((scope for scope in place if len(scope) == 2 and scope != "EU"), None)


def _mentions(text: str) -> Iterator[tuple[str, str, Place]]:
    """For each place that is named: the word before it, its name as written, and the place."""
    written = words(re.sub(r"\bUS\b(?!\$)(?<!CONTACT US)", "USA", text))
    start, last_end = 0, -9
    while start < len(written):
        names = (" ".join(written[start : start + size]) for size in range(_LONGEST_NAME, 0, -1))
        name = next((name for name in names if name in _places()), "")
        before = next((word for word in reversed(written[max(start - 2, 0) : start]) if word != "the"), "")
        if name and (name not in _ambiguous() or before in ("to", "in") or start - last_end <= 1):
            yield before, name, _places()[name]
            last_end = start + len(name.split())
        start += len(name.split()) or 1


@cache
def _cities() -> dict[str, str]:
    """The cities that time zones are named for, with their countries. `parts` has those of the others."""
    cities = {
        " ".join(words(zone.rpartition("/")[2])): code
        for zone, code in get_global("zone_territories").items()
        if zone.startswith(("Europe/", "Asia/", "Africa/", "America/")) and code not in _LISTED["parts"]
    }
    return {name: code for name, code in cities.items() if name not in _LISTED["not_places"].split(", ")}


@cache
def _ambiguous() -> frozenset[str]:
    return frozenset([*_LISTED["ambiguous"].split(", "), *(_cities().keys() - dict(_names()))])


def _names() -> list[tuple[str, str]]:
    """What each country or area is called, with its code."""
    names = [(name, code) for code, name in Locale("en").territories.items() if code.isalpha()]
    names += [(name, code) for code, listed in _LISTED["names"].items() for name in listed.split(", ")]
    return [(" ".join(words(name.replace("&", "and"))), code) for name, code in names]


@cache
def _places() -> dict[str, Place]:
    within: dict[str, list[str]] = {"EU": ["Europe"]}
    for area, listed in (("EU", "european_union"), ("North America", "north_america")):
        for code in _LISTED[listed].split():
            within[code] = [area, *within.get(area, [])]
    for zone, code in get_global("zone_territories").items():
        if (continent := zone.partition("/")[0]) in ("Europe", "Asia", "Africa"):
            within.setdefault(code, [continent])
    places = {name: (code, *within.get(code, [])) for name, code in [*_cities().items(), *_names()]}
    for code, parts in _LISTED["parts"].items():
        for same in (part.split("/") for part in parts.split(", ")):
            places |= dict.fromkeys(same, (same[0], code, *within.get(code, [])))
    return places
