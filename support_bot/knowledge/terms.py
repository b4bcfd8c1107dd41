"""The words of a text that carry its meaning, and the shop subjects that they name."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from babel import Locale
from Stemmer import Stemmer

_SUBJECTS = tomllib.loads(Path(__file__).with_name("subjects.toml").read_text(encoding="utf-8"))
NARROW_SUBJECTS = frozenset(_SUBJECTS["narrow"])

_WORD = re.compile(r"[^\W_]+|[$£€₹%]")
_LONGEST_PHRASE = 4
FILLER = frozenset(
    """a able about after again all also am an and any anything are as at be because been before
    being but by can cannot cant could dear did didnt do does doesnt doing dont for from get
    got guys had has have having he hello her here hey hi him his how i id if im in into is
    isnt it its ive just kindly know like me might more much must my need no not now of offer
    ok okay on one or our out please pls plz possible r really s she should so some someone
    something still t take tell than thank thanks that the their them then there theres these
    they thing this those to too u up ur us very want was way we were what whats when where
    wheres which while who why will with wondering wont would yet you your""".split()  # noqa: SIM905
)

# A phrase that names a subject: the place after its last word, the subject, and its stems.
Mention = tuple[int, str, tuple[str, ...]]


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text.casefold())
    return _WORD.findall(re.sub("['’\u0300-\u036f]", "", plain))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer cannot be shared between threads.
    return str(Stemmer("english", 0).stemWord(word))


def stems(text: str) -> set[str]:
    return set(map(stem, keywords(text)))


def keywords(text: str) -> list[str]:
    return [word for word in dict.fromkeys(words(text)) if word not in FILLER and word[0].isalpha()]


def names_in(heading: str) -> set[str]:
    """The stems of words such as `Android`, whose capital is not there to begin a sentence or a title."""
    if not any(word.islower() for word in re.findall(r"[^\W_]{5,}|\b(?:do|can|my|is)\b", heading)):
        return set()
    return stems(" ".join(re.findall(r"(?<=[\w,] )[a-z]?[A-Z]\w+", heading)))


def subjects_in(text: str) -> dict[str, set[str]]:
    """Each subject that a text names, with the stems that name it."""
    found: dict[str, set[str]] = {}
    reached, last = 0, None
    for end, subject, phrase in _mentions(words(text)):
        # "Card" inside "gift card" names nothing of its own.
        if end > reached or phrase == last:
            found.setdefault(subject, set()).update(phrase)
            reached, last = end, phrase
    return found


def terms_in(text: str) -> list[str]:
    """Its stems, and its subjects with a `#` before them."""
    return [*stems(text), *(f"#{subject}" for subject in subjects_in(text))]


def subject_words() -> set[str]:
    return {word for listed in _phrases().values() for spelling, _ in listed for word in spelling}


def _mentions(written: list[str]) -> Iterator[Mention]:
    stemmed = list(map(stem, written))
    for start in range(len(written)):
        for end in range(min(start + _LONGEST_PHRASE, len(written)), start, -1):
            yield from _matches(range(start, end), written, stemmed)
            # "Delete my Acme account"
            if end - start == _LONGEST_PHRASE and written[start + 1] in ("my", "your"):
                yield from _matches([start, start + 1, start + 3], written, stemmed)


def _matches(places: Sequence[int], written: list[str], stemmed: list[str]) -> Iterator[Mention]:
    phrase = tuple(stemmed[place] for place in places)
    for spelling, subject in _phrases().get(phrase, ()):
        # Stems alone would take "customer" for "customs", and "up" for "UPS".
        if all(_is_form_of(written[place], listed) for place, listed in zip(places, spelling, strict=True)):
            yield places[-1] + 1, subject, phrase


def _is_form_of(word: str, listed: str) -> bool:
    return word.startswith(listed[:-1] if listed.endswith(("e", "y")) else listed)


@cache
def _phrases() -> dict[tuple[str, ...], list[tuple[list[str], str]]]:
    listed = [
        (phrase, subject)
        for kind in _SUBJECTS.values()
        for subject, phrases in kind.items()
        for phrase in phrases.split(", ")
    ]
    countries = (name for code, name in Locale("en").territories.items() if code.isalpha())
    listed += [
        (f"{way} {country}", "abroad")
        for country in countries
        for way in ("to", "from", "in", "for", "about")
    ]
    table: dict[tuple[str, ...], list[tuple[list[str], str]]] = {}
    for phrase, subject in listed:
        spelling = words(phrase)
        table.setdefault(tuple(map(stem, spelling)), []).append((spelling, subject))
    return table
