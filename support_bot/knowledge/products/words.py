"""The words of a question or a page, and the phrases of vocabulary.toml among them."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from support_bot.domain.names import singular
from support_bot.knowledge.terms import FILLER, stem

_VOCABULARY, _ASPECTS = (
    tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    for name in ("vocabulary.toml", "aspects.toml")
)
WORDS = {name: frozenset(listed.split(", ")) for name, listed in _VOCABULARY["words"].items()}
KINDS = {singular(kind): set(map(singular, of.split(", "))) for kind, of in _VOCABULARY["kinds"].items()}
PARTS = frozenset(map(singular, WORDS["part"]))
_EDITIONS = frozenset(map(singular, WORDS["edition"]))
_EMPTY = FILLER | WORDS["empty"]
_SHOPPING_CUES = (
    "stock",
    "price",
    "range",
    "have",
    "browse",
    "cheapest",
    "dearest",
    "under",
    "over",
    "question",
)
_SHOPPING_TERMS = frozenset(map(stem, WORDS["shopping"] | WORDS["colour"]))
_ASKING = ", ".join(each["asks"] for each in _ASPECTS.values())

# "2XL" and "S24" are one word each. "500ml" and "iphone15" are two.
_WORD = re.compile(
    r"%|\dx[ls]\b|\d+(?:,\d{3})*(?:\.\d+)?|\b(?!x\d)[a-z]{1,2}\d+\b|[^\W\d_]+(?:['’][a-z]+)?", re.I
)
_DERIVING = re.compile(r"(?<=\w{4})(?:it|ic|e)$|(?<=\w{4}a)n$")
_INCH_MARK = re.compile(r"""(?<=\d) ?(?:\\?["”″]|'')""")
_SPELLINGS = {
    "%": "percent",
    "percentage": "percent",
    "wt": "weight",
    "gray": "grey",
    "knives": "knife",
    "scarves": "scarf",
    "shelves": "shelf",
    "ladies": "womens",
}
# A unit has one stem, however it is written.
_UNITS = {singular(other): first for first, *others in map(str.split, WORDS["unit"]) for other in others}
_WILDCARDS = {"#": r" [\d.]+", "_": r"(?: \S+){0,3}", "^": "^", "$": "$"}


class Token(NamedTuple):
    word: str
    stem: str
    start: int
    end: int


def tokens(text: str) -> list[Token]:
    return [Token(*_read(found[0]), *found.span()) for found in _WORD.finditer(text)]


def stems(text: str) -> list[str]:
    """The same for a word's singular and plural."""
    return [_read(word)[1] for word in _WORD.findall(text)]


@lru_cache(maxsize=50_000)
def root(word_stem: str) -> str:
    """The same for `acid`, `acidic` and `acidity`, and for `Kenya` and `Kenyan`."""
    return _DERIVING.sub("", word_stem)


def content_words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(_spaced(text).split()) if word not in _EMPTY]


def terms(text: str) -> set[str]:
    """The same for every form of a word, as `washing` and `washed`."""
    return set(map(stem, content_words(text)))


@lru_cache(maxsize=50_000)
def _read(written: str) -> tuple[str, str]:
    word = re.sub("['’,\u0300-\u036f]", "", unicodedata.normalize("NFKD", written.casefold()))
    word = _SPELLINGS.get(word, word)
    return word, _UNITS.get(singular(word), singular(word))


def models(words: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """What sets a model apart, by the word before it: `vitamin d` and `iphone 15 pro` give d, and 15 pro."""
    found = {}
    for place, (family, mark) in enumerate(pairwise(words)):
        if family.isalpha() and (mark[-1].isdigit() or (len(mark) == 1 and mark not in "in")):
            end = place + 2
            while end < len(words) and words[end] in _EDITIONS:
                end += 1
            found[family] = tuple(words[place + 1 : end])
    return found


def is_same_model(asked: tuple[str, ...], sold: tuple[str, ...]) -> bool:
    """Vitamin D3 is a vitamin D."""
    return asked[1:] == sold[1:] and asked[0] in (sold[0], sold[0].rstrip("0123456789"))


def says(text: str, *cues: str) -> bool:
    """Whether it has a phrase of any of these lists in vocabulary.toml."""
    return any(_pattern(_VOCABULARY["cues"][cue]).search(_spaced(text)) for cue in cues)


def without(text: str, *cues: str) -> str:
    """The words that are left once these cues are taken out."""
    spaced = _spaced(text)
    for cue in cues:
        spaced = _pattern(_VOCABULARY["cues"][cue]).sub("", spaced)
    return spaced


def beyond_shopping(text: str) -> set[str]:
    """The terms that say more than that a product is wanted."""
    found = terms(without(text, *_SHOPPING_CUES)) - _SHOPPING_TERMS
    return {term for term in found if not term[0].isdigit()}


def aspects(text: str, side: Literal["asks", "tells"]) -> frozenset[str]:
    """Which of a product's aspects, such as its weight, a question asks about or a sentence tells."""
    spaced = _spaced(text)
    return frozenset(name for name, each in _ASPECTS.items() if _pattern(each[side]).search(spaced))


def beyond_aspects(question: str) -> str:
    """The words that are left once those that ask about an aspect are taken out."""
    return _pattern(_ASKING).sub("", _spaced(question))


@lru_cache(maxsize=256)
def _spaced(text: str) -> str:
    return "".join(f" {token.word}" for token in tokens(_INCH_MARK.sub(" inch ", text)))


@cache
def _pattern(phrases: str) -> re.Pattern[str]:
    longest_first = sorted(phrases.split(", "), key=len, reverse=True)
    either = "|".join("".join(map(_word_pattern, phrase.split())) for phrase in longest_first)
    return re.compile(f"(?:{either})(?!\\S)")


def _word_pattern(word: str) -> str:
    if word.startswith("<"):
        return f" (?:{'|'.join(WORDS[word.strip('<>')])})"
    if word.endswith("*"):
        return rf" {word[:-1]}\S*"
    return _WILDCARDS.get(word) or f" {word}{'s?' if len(word) > 2 or word == 'lb' else ''}"
