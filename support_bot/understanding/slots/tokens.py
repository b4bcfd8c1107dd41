"""Cuts text into comparable words, and into phrases that each say one thing about one item."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from support_bot.domain.names import singular
from support_bot.understanding.vocabulary import NUMBERS, SHADES, SPELLINGS, WORDS

_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
# Emails, amounts and order numbers hold figures that are no counts or sizes.
_NOT_PROSE = re.compile(
    r"\S+@\S+|[$€£] ?\d[\d,.]*|\b\d[\d,.]* ?(?:dollars?|bucks|euros?|quid)\b|#\s?\w+|\b[a-z]+-\d{3,}\b"
)
_CONTRACTION = re.compile(
    r"(?:(?<=ca)|(?<=wo))n['’]t\b|n['’]t\b|\b(?:do|does|did|is|was|are|were|ca|has|have)nt\b"
)
_EXCEPT = re.compile(
    r"\b(?:(all|everything|anything|any \w+)(?: of \w+)? (?:but|bar)"
    r"|apart from|aside from|other than|besides)\b"
)
_AND_A_HALF = re.compile(rf"\b(\d+|{'|'.join(NUMBERS)}) and a half(?:s\b|\b)")
_BREAK = re.compile(r"[,;:()!?+&\n]|\.(?!\d)| [-–—] ")
_SUBJECTS = ("i", "we", "he", "she", "it", "they", "my", "our")
_WISHES = (
    "can",
    "could",
    "should",
    "would",
    "please",
    "wants",
    "needs",
    "prefer",
    "prefers",
    "better",
    "possible",
)


@dataclass(frozen=True)
class Phrase:
    tokens: tuple[str, ...]
    # The word that joins it to the phrase before, such as "and" or "but". Empty after punctuation.
    link: str

    def has(self, kind: str) -> bool:
        """Whether it has a word of one of the vocabulary's classes."""
        return not WORDS[kind].isdisjoint(self.tokens)

    def says(self, *wordings: str) -> bool:
        """Whether it has any of these words, or runs of words."""
        text = f" {' '.join(self.tokens)} "
        return any(f" {wording} " in text for wording in wordings)

    @property
    def is_request(self) -> bool:
        return self.has("removes") or self.has("swaps")

    @property
    def is_statement(self) -> bool:
        """Whether it only tells how things are, as "my sofa is brown" does."""
        has_a_subject = self.tokens[0] in _SUBJECTS or self.says("is", "are", "was", "were")
        return has_a_subject and not (self.has("wants") or self.is_request or self.says(*_WISHES))

    @property
    def is_praise(self) -> bool:
        return self.has("sound") and not self.has("negators")

    @property
    def means_the_rest(self) -> bool:
        """Whether it asks about what is left over, as "return the others" does."""
        rest = self.says("other", "others", "rest", "else", "spare", "remaining", "leftover", "the extra")
        return rest and not (
            self.is_praise or self.has("keeps") or self.has("stays") or self.says("other day")
        )


@lru_cache(maxsize=4096)
def tokens(text: str) -> tuple[str, ...]:
    """Lower case, with "n't" as "not" and one spelling for each size and unit: "2 litres" gives 2, l."""
    text = re.sub(r"['’]\w+", "", _CONTRACTION.sub(" not", text.lower()))
    text = re.sub(r"\b(?:extra|x)[ -](l)arge\b|\b(?:extra|x)[ -](s)mall\b", r"x\1\2", text)
    text = re.sub(r"\b([23])xl\b", lambda size: "x" * int(size[1]) + "l", text)
    text = _AND_A_HALF.sub(lambda size: f"{NUMBERS.get(size[1], size[1])}.5", text)
    return tuple(SPELLINGS.get(token, token) for token in _TOKEN.findall(text))


def phrases(text: str) -> list[Phrase]:
    found = []
    for clause in _BREAK.split(_EXCEPT.sub(r"\1 except", _NOT_PROSE.sub(" ", text[:2000].lower()))):
        link, words = "", list[str]()
        for token in tokens(clause):
            if token in WORDS["links"]:
                found.append(Phrase(tuple(words), link))
                link, words = token, []
            else:
                words.append(token)
        found.append(Phrase(tuple(words), link))
    return [phrase for phrase in found if phrase.tokens]


def in_context(words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each word, between the one before it and the one after."""
    return zip(("", *words), words, (*words[1:], ""), strict=False)


def with_shades(words: Sequence[str], sold: Collection[str]) -> list[str]:
    """Puts the shop's own shade in place of a plain colour that it does not sell: "olive" for "green"."""
    return [
        shade
        for word in words
        for shade in (word not in sold and sorted(SHADES.get(word, set()) & set(sold))) or [word]
    ]


def is_plural(token: str) -> bool:
    return len(token) > 3 and token.endswith("s") and not token.endswith("ss")


def nearest(token: str, stems: Collection[str]) -> str | None:
    """The stem that a word means, allowing for a typo in a longer one."""
    if (own := singular(token)) in stems:
        return own
    # "Cancle" is a slip for "cancel", however near it is to "candle".
    if len(token) < 5 or not token.isalpha() or _is_like_a_common_word(token):
        return None
    alike = [each for each in stems if each[0] == token[0] and len(each) > 3]
    found = process.extractOne(own, alike, scorer=OSA.distance, score_cutoff=1 if len(token) < 9 else 2)
    return found[0] if found else None


@lru_cache(maxsize=4096)
def _is_like_a_common_word(token: str) -> bool:
    return bool(process.extractOne(token, WORDS["common"], scorer=OSA.distance, score_cutoff=1))
