"""Everything on sale at one moment, by name. It never changes, so threads share it freely."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

from support_bot.domain.names import singular
from support_bot.domain.orders import Product
from support_bot.domain.records import Source
from support_bot.knowledge.products.variants import is_model, is_size, values_of
from support_bot.knowledge.products.words import KINDS, WORDS, models, stems

# What follows these in a name says whom or what it is for.
_NAME_END = re.compile(r"[,(|:]| [-–—] | (?:for|with|in|by) ", re.IGNORECASE)
# "A footed sleeper in bamboo" gives another name for it.
_OPENING = re.compile(
    r"(?:an?|our|this|these) ([\w -]{3,60}?)"
    r"(?:[.,:;]|(?: made| \w+ed)? (?:\d|(?:in|with|for|that|of|from|to|and|is|are|has)\b))",
    re.IGNORECASE,
)
_NOT_A_KIND = frozenset(map(singular, WORDS["edition"] | WORDS["packaging"]))


@dataclass(eq=False)
class Listing:
    """A product with all its variants."""

    name: str
    # Its place in the shop's own order.
    place: int
    variants: list[Product]

    @cached_property
    def name_stems(self) -> frozenset[str]:
        return frozenset(stems(self.name))

    @cached_property
    def description(self) -> str:
        return next((each.description for each in self.variants if each.description), "")

    @cached_property
    def text(self) -> str:
        """All but its variants, in lower case, and without the backslashes that Markdown escapes with."""
        parts = (self.name, self.category, *self.variants[0].tags, self.description)
        return ". ".join(parts).replace("\\", "").casefold()

    @cached_property
    def searchable(self) -> str:
        return " ".join((self.text, *(each.variant.casefold() for each in self.variants)))

    @cached_property
    def category(self) -> str:
        return next((each.category for each in self.variants if each.category), "")

    @cached_property
    def url(self) -> str:
        return next((each.url for each in self.variants if each.url), "")

    @cached_property
    def price(self) -> Decimal | None:
        return min((each.price for each in self.variants if each.price is not None), default=None)

    @cached_property
    def is_in_stock(self) -> bool:
        return any(map(is_in_stock, self.variants))

    @cached_property
    def has_sizes(self) -> bool:
        return any(is_size(value) and not is_model(value) for value in values_of(self.variants[0]))

    @cached_property
    def labels(self) -> frozenset[str]:
        """The stems of its name, category and tags, and of the wider kinds that it falls in."""
        found = set(stems(" ".join((self.name, self.category, *self.variants[0].tags))))
        kinds = {noun_of(self.name), *stems(self.category)}
        for kind, members in KINDS.items():
            if kinds & members:
                kinds.add(kind)
        return frozenset(found | kinds)

    @cached_property
    def alias(self) -> str:
        """What the first words of its description call it."""
        opening = _OPENING.match(self.description)
        return opening[1] if opening else ""

    @cached_property
    def words(self) -> frozenset[str]:
        return self.labels.union(
            stems(" ".join((self.description, *(each.variant for each in self.variants))))
        )

    @property
    def source(self) -> Source:
        return Source(id=f"product:{self.variants[0].handle or _slug(self.name)}", title=self.name)


class Catalogue:
    def __init__(self, products: Sequence[Product]) -> None:
        self.products = products
        self.listings: dict[str, Listing] = {}
        for product in products:
            if product.name not in self.listings:
                self.listings[product.name] = Listing(product.name, len(self.listings), [])
            self.listings[product.name].variants.append(product)
        self.by_word: dict[str, set[Listing]] = defaultdict(set)
        # By the word that says what it is, in its name or its category.
        self.by_noun: dict[str, set[Listing]] = defaultdict(set)
        self.by_full_name: dict[frozenset[str], set[Listing]] = defaultdict(set)
        self.by_model: dict[str, dict[tuple[str, ...], set[Listing]]] = defaultdict(lambda: defaultdict(set))
        # "Powerbank" for "Power Bank".
        self.compounds: dict[str, tuple[str, str]] = {}
        categories = defaultdict(list)
        for listing in self.listings.values():
            self._add(listing)
            categories[listing.variants[0].category].append(listing)
        # A category is one kind of product only if some are named for it, as with "Jackets".
        self._named_nouns = set(self.by_noun)
        for category, members in categories.items():
            kinds = re.split(r"[,&]| and ", category.rpartition(">")[2])
            # A diffuser is no candle for being under "Candles and fragrance".
            unclear = {noun_of(kind) for kind in kinds if len(kinds) > 1} & self._named_nouns
            for word in set(stems(category)) - unclear:
                self.by_word[word].update(members)
            for noun in set(map(noun_of, re.split(r"[>/,&]| and ", category))) - unclear - {""}:
                self.by_noun[noun].update(members)
            # "Kit" is a kind of product only where the shop files some under it.
            if len(words := stems(category)) == 1 and words[0] in _NOT_A_KIND:
                self.by_noun[words[0]].update(members)

    def _add(self, listing: Listing) -> None:
        words = stems(listing.name)
        for word in words:
            self.by_word[word].add(listing)
        if noun := noun_of(listing.name):
            self.by_noun[noun].add(listing)
        self.by_full_name[frozenset(words)].add(listing)
        for family, model in models(words).items():
            self.by_model[family][model].add(listing)
        self.compounds.update((first + second, (first, second)) for first, second in pairwise(words))

    @cached_property
    def by_sku(self) -> dict[str, Product]:
        return {each.sku.casefold(): each for each in self.products if each.sku}

    @cached_property
    def by_alias(self) -> dict[str, set[Listing]]:
        """By the last word of what their descriptions call them."""
        found = defaultdict(set)
        for listing in self.listings.values():
            if listing.alias:
                found[noun_of(listing.alias)].add(listing)
        return found

    @cached_property
    def by_initial(self) -> dict[str, list[str]]:
        initials = defaultdict(list)
        for word in self.by_word:
            initials[word[:1]].append(word)
        return initials

    @cached_property
    def by_price(self) -> list[Listing]:
        priced = (each for each in self.listings.values() if each.price is not None)
        return sorted(priced, key=lambda each: each.price or 0)

    def kin_of(self, listing: Listing) -> set[Listing]:
        """The products of its kind, itself included."""
        for noun in (noun_of(listing.name), noun_of(listing.category)):
            if len(kin := self.by_noun.get(noun, set())) > 1 and listing in kin and noun in self._named_nouns:
                return kin
        return {listing}

    def resolve(self, reference: str) -> Listing | None:
        """The product with this name, SKU, handle or page."""
        reference = reference.strip()
        if reference in self.listings:
            return self.listings[reference]
        if variant := self.by_sku.get(reference.casefold()):
            return self.listings[variant.name]
        if found := self._by_slug.get(_slug(reference)):
            return found
        page = _page(reference)
        if found := self._by_page.get(page):
            return found
        # Shopify also serves a product under each collection and language.
        handle = re.search(r"/products?/([^/?]+)(?:\?|$)", page)
        return self._by_slug.get(_slug(handle[1])) if handle else None

    @cached_property
    def _by_slug(self) -> dict[str, Listing]:
        listings = self.listings.values()
        found = {_slug(each.name): each for each in listings}
        found |= {_slug(each.url.partition("?")[0].rstrip("/").rpartition("/")[2]): each for each in listings}
        found |= {_slug(each.variants[0].handle): each for each in listings}
        found.pop("", None)
        return found

    @cached_property
    def _by_page(self) -> dict[str, Listing]:
        return {page: each for each in self.listings.values() if each.url and (page := _page(each.url))}


def in_order(listings: Iterable[Listing]) -> list[Listing]:
    return sorted(listings, key=lambda each: each.place)


def is_in_stock(product: Product) -> bool:
    return (product.stock or 0) > 0 or (bool(product.available) and not product.backorder)


def noun_of(name: str) -> str:
    """`Magpie Buds Pro` gives the stem of `buds`."""
    words = stems(_NAME_END.split(name, maxsplit=1)[0])
    nouns = (word for word in reversed(words) if word.isalpha() and len(word) > 2 and word not in _NOT_A_KIND)
    return next(nouns, "")


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", re.sub("['’]", "", text.casefold())))


def _page(url: str) -> str:
    """What identifies a page: its path, and the id that a site without readable addresses puts after it."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    ids = "".join(f"?{value}" for name, value in parse_qsl(parts.query) if name in ("p", "id", "product"))
    return unquote(parts.path).rstrip("/").casefold() + ids
