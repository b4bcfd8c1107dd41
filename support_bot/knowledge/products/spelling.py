"""Turns a customer's words into the catalogue's, through typos, short forms, compounds and synonyms."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from support_bot.domain.names import singular
from support_bot.knowledge.products.catalogue import Catalogue
from support_bot.knowledge.products.words import Token, root, stems
from support_bot.knowledge.terms import FILLER

Phrase = tuple[str, ...]

_SYNONYMS = tomllib.loads(Path(__file__).with_name("synonyms.toml").read_text(encoding="utf-8"))
_QUALITY_LINES = [line.split(", ") for line in _SYNONYMS["qualities"].splitlines()]
_QUALITIES = {other: first for first, *others in _QUALITY_LINES for other in others}
_QUALITY = re.compile(rf"\b(?:{'|'.join(_QUALITIES).replace(' ', '[ -]')})\b")


class Speller:
    def __init__(self, catalogue: Catalogue, is_common: Callable[[str], bool]) -> None:
        self._catalogue = catalogue
        self._is_common = is_common

    def respelt(self, said: list[Token]) -> Iterator[Token]:
        """The same words, each with the stem that the catalogue would have for it."""
        known, place = self._catalogue.by_word, 0
        while place < len(said):
            token, following = said[place], said[place + 1 : place + 2]
            place += 1
            if following and (pair := self._as_one(token, following[0])):
                yield from pair
                place += 1
            elif synonym := self._synonym([token]) or self._synonym_before(token, following):
                yield from (token._replace(stem=part) for part in synonym)
            elif token.stem in known or len(token.word) < 5 or not token.word.isalpha():
                yield token
            elif token.stem.endswith("an") and root(token.stem) in known:
                yield token._replace(stem=root(token.stem))
            elif parts := self._catalogue.compounds.get(token.stem):
                yield from (token._replace(stem=part) for part in parts)
            else:
                yield token._replace(stem=self._corrected(token, following))

    def _as_one(self, first: Token, second: Token) -> list[Token]:
        """`Tea pot` may be a teapot, and `face wash` a cleanser."""
        word = first.word + second.word
        whole = Token(word, singular(word), first.start, second.end)
        is_possible = word.isalpha() and first.word not in FILLER and len(second.word) > 2
        if is_possible and whole.stem in self._catalogue.by_word:
            return [whole]
        return [whole._replace(stem=part) for part in self._synonym([first, second])]

    def _synonym(self, said: Sequence[Token]) -> Phrase:
        """The shop's name for this kind of product, if it does not use the customer's."""
        phrase = tuple(token.stem for token in said)
        others = _synonyms().get(phrase, ())
        return next(filter(self._is_sold, others), ()) if others and not self._is_sold(phrase) else ()

    def _synonym_before(self, token: Token, following: list[Token]) -> Phrase:
        """The same for a word that describes the next, as in `cot sheet`."""
        others = _synonyms().get((token.stem,), ()) if token.stem not in self._catalogue.by_word else ()
        return next((each for noun in following for each in others if self._is_sold((*each, noun.stem))), ())

    def _is_sold(self, phrase: Phrase) -> bool:
        *describing, noun = phrase
        holders = (self._catalogue.by_word.get(word, ()) for word in describing)
        return bool(self._catalogue.by_noun.get(noun, set()).intersection(*holders))

    def _corrected(self, token: Token, following: list[Token]) -> str:
        near = self._nearest(token.stem)
        if not self._is_common(token.word) and not self._is_common(token.word.removesuffix("s")):
            return near
        # "Charged" is no typo of "charger", unless the rest of a name follows, as in "harbour jacket".
        holders = self._catalogue.by_word
        rest = [holders.get(self._nearest(each.stem), set()) for each in following if each.word not in FILLER]
        return near if rest and not rest[0].isdisjoint(holders.get(near, ())) else token.stem

    def _nearest(self, word: str) -> str:
        if len(word) < 4:
            return word
        sold = self._catalogue.by_initial.get(word[0], ())
        near = process.extractOne(word, sold, scorer=OSA.distance, score_cutoff=1 if len(word) < 9 else 2)
        return near[0] if near else word


def with_one_name_per_quality(text: str) -> str:
    """`On my own` becomes `solo`. The text must be in lower case."""
    return _QUALITY.sub(lambda found: _QUALITIES[found[0].replace("-", " ")], text)


def qualities_in(text: str) -> dict[str, str]:
    """The words that `with_one_name_per_quality` replaces, by what it puts in their place."""
    return {with_one_name_per_quality(found): found for found in _QUALITY.findall(text)}


def synonyms_of(word: str) -> set[str]:
    """The stems of the other one-word names for this kind of product."""
    return {each[0] for each in _synonyms().get((singular(word),), ()) if len(each) == 1}


@cache
def _synonyms() -> dict[Phrase, list[Phrase]]:
    found: dict[Phrase, list[Phrase]] = {}
    for line in _SYNONYMS["names"].splitlines():
        group = [tuple(stems(name)) for name in line.split(", ")]
        for phrase in group:
            found.setdefault(phrase, []).extend(group)
    return found
