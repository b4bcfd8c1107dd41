"""Evens out how things are written, so that only what is said decides the route."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from rapidfuzz import process
from rapidfuzz.distance import OSA

from support_bot.encoder import Encoder

WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
REFERENCE = "#123"
_LONGEST_WORD = 24
_NGRAM_SIZES = (2, 3, 4)

_NEGATOR = re.compile(
    r"not?|never|nothing|without|cannot|zero|\w+n't|(?:do|does|did|is|was|are|has|have|ca|wo)nt"
)
_NEGATED_WORDS = 4

_SHORTHAND = {
    "u": "you",
    "ur": "your",
    "r": "are",
    "wat": "what",
    "wen": "when",
    "iz": "is",
    "pls": "please",
    "plz": "please",
    "acct": "account",
    "pkg": "package",
}
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff\ud800-\udfff]")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_LINK = re.compile(r"\b(?:https?://|www\.)\S+")
_AMOUNT = re.compile(
    r"(?:[$£€¥₹]|\b(?:usd|eur|gbp|rs\.?)) ?\d(?:[\d,.]*\d)?"
    r"|(?<![\w,.])\d[\d,.]* ?(?:[$£€]|(?:dollars|euros|bucks|rupees|usd|eur|gbp)\b)"
)
_CODE = re.compile(r"(?:\bord[ #]+(?=\d)|# ?)?\b\w+(?:[-/]\w+)*")
_ENDING = re.compile(r"(.{4,}?)(?:ing|ed|e?s|ly|able)")
_MEASURE = re.compile(r"\d{1,4}-?[a-z]+(?:-[a-z]+)*")


# Each classifier asks for the same message.
@lru_cache(maxsize=128)
def plain(text: str) -> str:
    """Lower case, with one stand-in each for every email, link, amount and order number."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).lower().replace("’", "'")
    text = _AMOUNT.sub("$20", _LINK.sub("link", _EMAIL.sub("me@mail.com", text)))
    text = _CODE.sub(lambda code: REFERENCE if _is_reference(code[0]) else code[0], text)
    return " ".join(_SHORTHAND.get(word, word) for word in re.sub(r"([!?.])\1+", r"\1", text).split())


def references(text: str) -> set[str]:
    """The digits of everything that looks like an order number."""
    codes = _CODE.findall(_AMOUNT.sub("", _EMAIL.sub("", text.lower())))
    return {re.sub(r"\D", "", code) for code in codes if _is_reference(code)}


def _is_reference(code: str) -> bool:
    digits = sum(map(str.isdigit, code))
    if code.startswith(("#", "ord")):
        return digits > 0
    return digits >= (4 if code.isdigit() else 3) and not _MEASURE.fullmatch(code)


def ngrams(text: str) -> Counter[str]:
    """Runs of letters within words. They tell apart the names and jargon that the encoder blurs."""
    return Counter(chain.from_iterable(map(_ngrams_in, re.findall(r"[\w']+", text))))


@lru_cache(maxsize=4096)
def _ngrams_in(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[at : at + size] for size in _NGRAM_SIZES for at in range(len(padded) - size + 1)]


def signed_words(text: str) -> Counter[str]:
    """Words and pairs of words, marked where a "not" reaches them. The encoder barely hears one."""
    features: Counter[str] = Counter()
    previous, reach = "^", 0
    for word in re.findall(r"[\w']+|[,.;!?]", text):
        if _NEGATOR.fullmatch(word):
            word, reach = "not", _NEGATED_WORDS + 1
        elif word in ("but", "and", "so", "because") or not word[0].isalnum():
            reach = 0
        sign = "-" if 0 < reach <= _NEGATED_WORDS else ""
        features.update([sign + word, f"{sign}{word[:5]}~", f"{previous} {word}"])
        previous, reach = word, reach - 1
    return features


@dataclass(frozen=True)
class Features:
    """What a classifier compares besides meaning, and how much of the likeness that makes up."""

    extract: Callable[[str], Counter[str]]
    share: float
    # Applied to every example and every text, before anything is compared.
    tidy: Callable[[str], str] = plain
    # A label with few examples is lifted by up to this factor, so that a large neighbour does not swallow it.
    most_lift: float = 1.4


SPELLING = Features(ngrams, 0.18)
GRAMMAR = Features(signed_words, 0.4)


class Speller:
    """Mends typos toward the examples' words. One wrong letter can cost the encoder a word's meaning."""

    def __init__(self, encoder: Encoder, counts: Mapping[str, int]) -> None:
        self.counts = counts
        self._encoder = encoder
        self._commonest_first = sorted(counts, key=lambda word: -counts[word])
        self.mend_word = lru_cache(maxsize=4096)(self._mend_word)

    def mend(self, text: str) -> str:
        return WORD.sub(lambda word: self.mend_word(word[0]), text)

    def _mend_word(self, word: str) -> str:
        if word in self.counts or not 4 <= len(word) <= _LONGEST_WORD or self._encoder.knows(word):
            return word
        if any(stem in self.counts or self._encoder.knows(stem) for stem in _stems(word)):
            return word
        slips = 1 if len(word) < 9 else 2
        if near := process.extractOne(word, self._commonest_first, scorer=OSA.distance, score_cutoff=slips):
            return near[0]
        halves = [(word[:at], word[at:]) for at in range(1, len(word) - 1)]
        joined = [pair for pair in halves if all(self.counts.get(half, 0) > 2 for half in pair)]
        return " ".join(joined[0]) if joined else word


def _stems(word: str) -> list[str]:
    """So that "refunding" is no slip for "refusing", as it would be by its letters alone."""
    ending = _ENDING.fullmatch(word)
    return [ending[1], f"{ending[1]}e"] if ending else []
