"""Finds the products that a text mentions, despite plurals, typos and partial names."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import islice, takewhile

from support_bot.domain.names import singular
from support_bot.knowledge.products.catalogue import Catalogue, Listing, in_order, noun_of
from support_bot.knowledge.products.spelling import Speller
from support_bot.knowledge.products.words import (
    WORDS,
    Token,
    is_same_model,
    models,
    root,
    says,
    stems,
    tokens,
)
from support_bot.knowledge.terms import FILLER

_SKU = re.compile(r"\b(?=[\w-]*[\d-])[a-z][\w-]{3,}", re.IGNORECASE)
_PREDICATES = frozenset(map(singular, WORDS["predicate"]))
# Neither an idiom nor a price is part of a name, though a shop may sell a Case or a Pocket 20 Amp.
_NO_NAME = re.compile(
    rf"\b(?:{'|'.join(WORDS['idiom'])})\b|(?:[$£€₹] ?|\b(?:under|below) )\d+(?![\w-])", re.IGNORECASE
)
_DESCRIPTIVE = (
    WORDS["colour"] | WORDS["packaging"] | {"small", "medium", "large", "size", "new", "best", "gift"}
)
_DEFINITE = ("the", "your", "these", "those", "this")
_OPENING_WORDS = FILLER | WORDS["determiner"]
# More words than this between two parts of a name make them two mentions.
_LONGEST_GAP = 3
MOST_MENTIONS = 30
# A stray word that fits more products than this says nothing.
_FEW = 3


class Strength(IntEnum):
    # A word of a name that may be there by chance.
    STRAY = 0
    # "The charger", "the premium".
    LIKELY = 1
    # Most of a name.
    CLEAR = 2
    FULL = 3


@dataclass(frozen=True)
class Mention:
    # Those that fit equally well.
    listings: frozenset[Listing]
    words: tuple[Token, ...]
    strength: Strength = Strength.STRAY
    # The word before it.
    after: str = ""
    # It names a model that the shop lacks, and `listings` are that model's relatives.
    is_missing: bool = False
    # Its phrase opens with a word such as "the", which points at one product.
    is_definite: bool = False
    # The variant, when it is named by its SKU.
    variant: str = ""

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end

    @property
    def is_plural(self) -> bool:
        return self.words[-1].word.endswith("s") and not self.words[-1].word.endswith("ss")


class MentionFinder:
    def __init__(self, catalogue: Catalogue, is_common: Callable[[str], bool]) -> None:
        self._catalogue = catalogue
        self._is_common = is_common
        self._speller = Speller(catalogue, is_common)

    def find(self, text: str) -> list[Mention]:
        said = list(self._speller.respelt(tokens(_NO_NAME.sub(lambda found: " " * len(found[0]), text))))
        found: list[Mention] = []
        for run in self._runs(said, text):
            shared = found[-1].listings & run.listings if found else None
            if shared and _is_one_name(found[-1], run, text):
                found[-1] = Mention(shared, found[-1].words + run.words)
            else:
                found.append(run)
        judged = [self._judged(each, said) for each in found[:MOST_MENTIONS]]
        for wider in islice(self._described(said), MOST_MENTIONS):
            others = [each for each in judged if each.end <= wider.start or each.start >= wider.end]
            inner = [each for each in judged if each not in others]
            if all(len(each.words) < len(wider.words) or not each.strength for each in inner):
                judged = sorted([*others, wider], key=lambda each: each.start)
        return [
            replace(each, is_definite=each.strength is Strength.FULL or _is_definite(text[: each.start]))
            for each in [*self._skus(text)] or _with_neighbours(judged, text)
        ]

    def _described(self, said: list[Token]) -> Iterator[Mention]:
        """Phrases such as `the stuffed rabbit`, in the words that open a product's description."""
        for start, before in enumerate(said, 1):
            if before.word not in _DEFINITE:
                continue
            phrase = tuple(takewhile(lambda token: token.word not in FILLER, said[start : start + 4]))
            for words in (phrase[:length] for length in range(len(phrase), 0, -1)):
                # One word must end its phrase: "the top shelf" names no top.
                is_whole = len(words) > 1 or len(phrase) == 1 or phrase[1].stem in _PREDICATES
                named = {token.stem for token in words}
                called = self._catalogue.by_alias.get(words[-1].stem, ()) if is_whole else ()
                fitting = frozenset(each for each in called if named <= each.labels.union(stems(each.alias)))
                if fitting:
                    yield Mention(fitting, words, Strength.LIKELY, before.word)
                    break

    def of_kind(self, mention: Mention) -> frozenset[Listing]:
        """With those that only their descriptions call so, as a Rich Cream may be `a moisturizer`."""
        called = self._catalogue.by_alias.get(mention.words[0].stem, ()) if len(mention.words) == 1 else ()
        return mention.listings.union(called)

    def kin_of(self, listings: frozenset[Listing]) -> set[Listing]:
        return {other for each in in_order(listings)[:_FEW] for other in self._catalogue.kin_of(each)}

    def _skus(self, text: str) -> Iterator[Mention]:
        for code in _SKU.finditer(text):
            if variant := self._catalogue.by_sku.get(code[0].casefold()):
                listing = self._catalogue.listings[variant.name]
                word = Token(code[0], code[0], *code.span())
                yield Mention(frozenset([listing]), (word,), Strength.FULL, variant=variant.variant)

    def _runs(self, said: list[Token], text: str) -> Iterator[Mention]:
        """Each longest run of words that one product's name holds."""
        holders, start = self._catalogue.by_word, 0
        while start < len(said):
            first, end = said[start], start + 1
            is_verb = start > 0 and said[start - 1].word in ("i", "we", "machine", "hand")
            if first.stem in holders and first.word not in FILLER and len(first.word) > 1 and not is_verb:
                fitting = kept = holders[first.stem]
                for place in range(end, len(said)):
                    fitting = fitting & holders.get(said[place].stem, set())
                    if not fitting or re.search(r"[,.?!;] ", text[said[place - 1].end : said[place].start]):
                        break
                    if said[place].word not in FILLER or len(said[place].word) == 1:
                        kept, end = fitting, place + 1
                yield Mention(frozenset(kept), tuple(said[start:end]))
            start = end

    def _judged(self, run: Mention, said: list[Token]) -> Mention:
        """Narrows a run of words to the products that it fits best, and says how surely it names them."""
        catalogue, listings = self._catalogue, run.listings
        for family, asked in models([token.stem for token in said]).items():
            sold = catalogue.by_model.get(family)
            if sold and any(token.stem == family for token in run.words):
                others = (each for model, each in sold.items() if not is_same_model(asked, model))
                if not (listings := listings.difference(*others)):
                    return replace(run, strength=Strength.CLEAR, is_missing=True)
        named = frozenset(token.stem for token in run.words)
        whole = listings & catalogue.by_full_name.get(named, set())
        nouns = listings & catalogue.by_noun.get(run.words[-1].stem, set())
        first, last = said.index(run.words[0]), said.index(run.words[-1])
        before = said[first - 1].word if first else ""
        following = said[last + 1] if last + 1 < len(said) else None
        listings = whole or nouns or listings
        if len(named) > 1:
            # A Terracotta Saucer is no "terracotta pot" for being under Pots.
            listings = frozenset(each for each in listings if named <= each.name_stems) or listings
        if len(named) == 1:
            is_noun = bool(whole or nouns)
            strength = self._of_one_word(run.words[0], listings, is_noun, before, following)
            if not strength and _stands_for_name(run.words[0], listings, said):
                strength = Strength.LIKELY
            # "In the rain" does not name a rain jacket.
            if not is_noun and first > 1 and said[first - 2].word in WORDS["place"]:
                strength = Strength.STRAY
        elif whole:
            strength = Strength.FULL
        else:
            strength = _of_several_words(run, listings, bool(nouns))
        return Mention(listings, run.words, strength, before)

    def _of_one_word(
        self, token: Token, listings: frozenset[Listing], is_noun: bool, before: str, following: Token | None
    ) -> Strength:
        if not token.word.isalpha() or (token.word in _DESCRIPTIVE and not is_noun):
            return Strength.STRAY
        is_introduced = before in WORDS["determiner"]
        if is_noun:
            is_verb = before in WORDS["before_verb"] or (following and following.word in WORDS["after_verb"])
            is_adjective = not token.word.endswith("s") and _is_always_plural(token, listings)
            is_stray = is_adjective or (is_verb and not is_introduced and not token.word.endswith("s"))
            return Strength.STRAY if is_stray else Strength.LIKELY
        ends_phrase = not following or following.word in FILLER or following.stem in _PREDICATES
        is_rare = not self._is_common(token.word) and not self._is_common(token.stem)
        is_pointed_at = before in ("the", "your", "my") and ends_phrase
        return (
            Strength.LIKELY
            if is_pointed_at or (is_rare and (is_introduced or ends_phrase))
            else Strength.STRAY
        )


def _with_neighbours(mentions: list[Mention], text: str) -> list[Mention]:
    """Gives a stray word the meaning that it takes from the mention after it."""
    found: list[Mention] = []
    for mention in reversed(mentions):
        if found and found[-1].strength and not mention.strength and len(mention.listings) <= _FEW:
            following = found[-1]
            gap = text[mention.end : following.start].strip()
            kind = noun_of(min(following.listings, key=lambda each: each.place).name)
            alike = frozenset(each for each in mention.listings if noun_of(each.name) == kind)
            word = mention.words[-1]
            # "The basic and deluxe widgets"
            if alike and gap in (",", "and", "or", "&"):
                mention = replace(mention, listings=alike, strength=Strength.LIKELY)
            # A "wireless charger" may be the Wireless Pad or the Wall Charger.
            elif (
                not gap
                and len(following.words) == 1
                and word.word not in _DESCRIPTIVE
                and not following.is_missing
                and _categories(mention) & _categories(following)
                and not any(word.word in each.text for each in following.listings)
            ):
                found[-1] = replace(
                    following,
                    listings=following.listings | mention.listings,
                    words=mention.words + following.words,
                    after=mention.after,
                )
                continue
        found.append(mention)
    return found[::-1]


def _stands_for_name(token: Token, listings: frozenset[Listing], said: list[Token]) -> bool:
    """A name's first word does in `is the Kenya organic?`, as the word after it must be what is asked."""
    place = said.index(token)
    before = [each.word for each in said[:place]]
    if before[-1:] != ["the"] or len(listings) > 1 or token.word in _DESCRIPTIVE | WORDS["material"]:
        return False
    is_asked_of = before[-2:-1] in (["is"], ["are"]) and not says(" ".join(before[:-2]), "question")
    ends_soon = sum(each.word not in FILLER for each in said[place + 1 :]) == 1
    is_derived = token.stem != singular(token.word) and token.stem == root(singular(token.word))
    return stems(next(iter(listings)).name)[0] == token.stem and (is_derived or (is_asked_of and ends_soon))


def _is_definite(before: str) -> bool:
    """By the nearest word before the name that does not describe it."""
    opening = next((token.word for token in reversed(tokens(before)) if token.word in _OPENING_WORDS), "")
    return opening in _DEFINITE


def _categories(mention: Mention) -> set[str]:
    return {each.category for each in mention.listings}


def _of_several_words(run: Mention, listings: frozenset[Listing], has_noun: bool) -> Strength:
    is_adjacent = any(b.start - a.end <= 1 for a, b in zip(run.words, run.words[1:], strict=False))
    if not (is_adjacent or has_noun):
        return Strength.STRAY
    name = stems(min(listings, key=lambda each: len(each.name)).name)
    return Strength.CLEAR if 2 * len(run.words) >= len(name) else Strength.LIKELY


def _is_one_name(first: Mention, second: Mention, text: str) -> bool:
    """Whether two runs are parts of one name, as in `Quay green jacket`."""
    gap = text[first.end : second.start]
    between = [token.word for token in tokens(gap)]
    is_repeat = {token.stem for token in first.words} & {token.stem for token in second.words}
    is_broken = re.search(r"[,.?!;&] ", gap) or WORDS["conjunction"].intersection(between)
    return len(between) <= _LONGEST_GAP and not is_repeat and not is_broken and "the" not in between


def _is_always_plural(token: Token, listings: frozenset[Listing]) -> bool:
    """`Tight` does not name tights, as `candle` names candles."""
    return token.word in WORDS["adjective"] and f"{token.word}s" in next(iter(listings)).name.casefold()
