"""What a shopper wants, such as `waterproof`, `for 6 players` or `under $20`, and which products have it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from typing import NamedTuple

from support_bot.domain.names import singular
from support_bot.knowledge.products.catalogue import Listing
from support_bot.knowledge.products.figures import (
    Span,
    spans_in,
    with_digits,
    without_budget,
    without_figures,
)
from support_bot.knowledge.products.spelling import qualities_in, synonyms_of, with_one_name_per_quality
from support_bot.knowledge.products.variants import SIZES, choose, key, sized
from support_bot.knowledge.products.words import (
    WORDS,
    Token,
    beyond_shopping,
    content_words,
    root,
    terms,
    tokens,
)
from support_bot.knowledge.terms import FILLER, stem

# Only this many products, the likeliest, have their pages read.
MOST_READ = 60

_SIZE = re.compile(rf"\b(?:{'|'.join(WORDS['scale'] - {'age'})}) \d+(?:\.\d+)?\b")
_UNWANTED = re.compile(r"\b(?:without|no|non|allergic to|free from|other than the)[ -](?:any )?(\w+)")
_ABSENCE = ("no", "without", "free from", "free of")
_DENIAL = re.compile(
    rf"\b({'|'.join(_ABSENCE)}|not|never|isn['’]?t|aren['’]?t|too \w+ for|sold separately)\b"
)
# A jacket is no warmer for "machine wash warm".
_WASH_HEAT = re.compile(r"(?<=wash )(?:warm|hot|cold|cool)\b")
_RESISTANT = re.compile(r"\b(\w+)[ -](?:resistant|repell[ae]nt)\b")
# "A non-foaming cleanser for dry skin" denies one word, and not the rest of its clause.
_NON = re.compile(r"\bnon[- ](\w+)")
_FREE_OF = re.compile(r"(\w+)[- ]free\b")


class Page(NamedTuple):
    """What some text says of a product."""

    claimed: set[str]
    denied: set[str]
    # What it says that the product is free of. "Not suitable for nut allergies" does not say that of nuts.
    lacking: set[str]
    spans: list[Span]


@dataclass(frozen=True)
class Need:
    # The word or the figure, as written.
    label: str
    term: str = ""
    # They want a product without it.
    is_unwanted: bool = False
    figure: Span | None = None
    # The customer's own words, where the label is another name for them.
    said: str = ""

    @property
    def wording(self) -> str:
        words = self.said or self.label
        return f"no {words}" if self.is_unwanted else words

    @property
    def lesser(self) -> "Need":
        """`Water resistant` for `waterproof`. Any other need has no lesser degree, and gives itself."""
        term = self.term if self.is_unwanted else _as_resistant(self.term)
        return self if term == self.term else Need(term, term)

    def verdict(self, page: Page) -> bool | None:
        """Whether the page meets the need, or None if it does not say."""
        if figure := self.figure:
            given = [each for each in page.spans if each.unit == figure.unit]
            # "A 2 year warranty" is not an age.
            given = [each for each in given if each.low < each.high or each.unit != "year"]
            return any(each.low <= figure.low <= each.high for each in given) if given else None
        if not set(map(root, page.claimed)).isdisjoint(map(root, {self.term, *synonyms_of(self.label)})):
            return not self.is_unwanted
        # What is waterproof can go in water.
        if f"{self.label}proof" in page.claimed:
            return True
        if self.term in page.lacking:
            return self.is_unwanted
        return False if self.term in page.denied else None


class Match(NamedTuple):
    # With only the variants that were asked for.
    listing: Listing
    met: frozenset[Need]
    # It says that it lacks something needed, or is not made in the size or colour.
    is_ruled_out: bool
    # A need is met by one of its options, which is surer than by a word of its description.
    has_option: bool

    @property
    def rank(self) -> tuple[int, bool]:
        return len(self.met), self.has_option


class Shortlist(NamedTuple):
    listings: list[Listing]
    # The needs that at least one of them meets.
    met: frozenset[Need]
    # The needs that at least one of them does not meet.
    unmet: list[Need]


def needs_in(question: str) -> list[Need]:
    """The question must not hold the product's name."""
    text = without_budget(with_digits(question))
    sizes = _SIZE.findall(text)
    text = _SIZE.sub(" ", text)
    sizes += [text[each.start : each.end] for each in sized(tokens(text)) if _is_lettered_size(each, text)]
    # A number with no unit is a quantity to buy.
    figures = [Need(each.written, figure=each) for each in spans_in(text) if each.unit not in FILLER]
    text = without_figures(text)
    said = qualities_in(text) | {f"{each[1]}resistant": each[0] for each in _RESISTANT.finditer(text)}
    text = _RESISTANT.sub(r"\1resistant", text)
    text = with_one_name_per_quality(_FREE_OF.sub(r"without \1", text))
    unwanted = _UNWANTED.findall(text)
    asked = beyond_shopping(text) - terms(" ".join(WORDS["chatter"]))
    words = [word for word in content_words(text) if stem(word) in asked or word in WORDS["colour"]]
    return [
        *(
            Need(word, singular(word), word in unwanted, said=said.get(word, ""))
            for word in words
            if key(word)[0] not in SIZES
        ),
        *(Need(size, singular(size)) for size in sizes),
        *figures,
    ]


def shortlist(listings: Sequence[Listing], needs: Sequence[Need]) -> Shortlist:
    """Those that meet the most needs, in their order. If none meets any, those that are not ruled out."""
    if not needs:
        return Shortlist(list(listings), frozenset(), [])
    found = _best(listings, needs)
    # Where none is waterproof, one that is water resistant comes nearest, though the need stays unmet.
    eased = [need if need in found.met else need.lesser for need in needs]
    if eased != list(needs) and len((near := _best(listings, eased)).met) > len(found.met):
        return near._replace(unmet=[need for need in needs if need in near.unmet or need not in eased])
    return found


def _best(listings: Sequence[Listing], needs: Sequence[Need]) -> Shortlist:
    matches = [match(each, needs) for each in _likeliest(listings, needs)]
    possible = [each for each in matches if not each.is_ruled_out]
    best = max((each.rank for each in possible), default=None)
    alike = [each for each in possible if each.rank == best]
    return Shortlist(
        [each.listing for each in alike],
        frozenset(need for each in alike for need in each.met),
        [need for need in needs if not alike or any(need not in each.met for each in alike)],
    )


def match(listing: Listing, needs: Sequence[Need]) -> Match:
    choice = choose(listing.variants, with_one_name_per_quality(" ".join(each.label for each in needs)))
    values = [value for each in choice.wanted.values() for value in each]
    options, page = read_page(". ".join(values)), read_page(listing.text)
    page.claimed.update(listing.labels)
    spelt = {word for value in values for word in key(value)}
    in_options = {
        need for need in needs if need.verdict(options) or (need.term and key(need.label)[-1] in spelt)
    }
    verdicts = {need: need.verdict(page) for need in needs if need not in in_options}
    return Match(
        replace(listing, variants=list(choice.variants)) if in_options and choice.variants else listing,
        frozenset(in_options | {need for need, verdict in verdicts.items() if verdict}),
        is_ruled_out=False in verdicts.values() or not choice.variants,
        has_option=bool(in_options),
    )


def read_page(text: str) -> Page:
    text = _NON.sub(r"\1-free", _WASH_HEAT.sub("", text.casefold()))
    page = Page(set(), set(), set(), list(spans_in(text)))
    text = _RESISTANT.sub(r"\g<0> \1resistant", with_one_name_per_quality(text))
    for sentence in re.split(r"[.;\n]| but ", text):
        # A denial ends at a comma, unless it is of a list: "no chicken, beef or dairy".
        for clause in re.split(r",(?!.* n?or )", sentence):
            before, *after = _DENIAL.split(clause, maxsplit=1)
            if not after:
                page.lacking.update(_words(" ".join(_FREE_OF.findall(clause))))
                page.claimed.update(_words(_FREE_OF.sub("", clause)))
                continue
            # What stands just before the denial may be its subject, as in "case not included".
            denial, denied = after
            kept = before if denial in _ABSENCE else before.rpartition(",")[0]
            page.claimed.update(_words(_FREE_OF.sub("", kept)))
            page.denied.update(_words(denied))
            if denial in _ABSENCE:
                items = [item for item in re.split(r",| n?or | and ", denied) if len(item.split()) <= 2]
                page.lacking.update(_words(" ".join(items)))
    page.claimed.update([*map(_as_resistant, page.claimed)])
    return page


def _as_resistant(term: str) -> str:
    """Whatever is waterproof is water resistant too, which is read as one word."""
    return f"{term.removesuffix('proof')}resistant" if term.endswith("proof") else term


def _is_lettered_size(token: Token, text: str) -> bool:
    """`Extra large` is, and the `l` of `10 l` is not."""
    return token.stem in SIZES and not text[: token.start].rstrip()[-1:].isdigit()


def _words(text: str) -> set[str]:
    """Singular and plural are one word, but `running` is not `runs`."""
    return set(map(singular, content_words(text)))


def _likeliest(listings: Sequence[Listing], needs: Sequence[Need]) -> Sequence[Listing]:
    """A quick search for the words, so that a large catalogue is not read whole."""
    if len(listings) <= MOST_READ:
        return listings
    clues = [need.figure.unit if need.figure else need.term.split()[-1] for need in needs]
    counts = dict.fromkeys(listings, 0)
    for clue in (each.removesuffix("resistant") for each in clues):
        for listing in [each for each in listings if clue in each.searchable]:
            counts[listing] += 1
    return nlargest(MOST_READ, listings, key=counts.__getitem__)
