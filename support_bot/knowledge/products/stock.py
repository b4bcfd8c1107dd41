"""Says what a product costs, what is in stock, and what comes nearest when it is not."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from support_bot.domain.orders import Product
from support_bot.knowledge.products.answer import ProductAnswer, Say
from support_bot.knowledge.products.catalogue import Catalogue, Listing, is_in_stock
from support_bot.knowledge.products.variants import Choice, choose, is_model, is_size, options_of, values_of
from support_bot.knowledge.products.words import models, stems

MOST_LISTED = 6
# Of one option's values, and of the groups of variants in one line.
MOST_VALUES, MOST_GROUPS = 12, 4


class StockTeller:
    def __init__(self, catalogue: Catalogue, say: Say, today: Callable[[], date]) -> None:
        self._catalogue = catalogue
        self._say = say
        self._today = today

    def tell(self, listing: Listing, choice: Choice, *, asks_when: bool) -> ProductAnswer:
        if asks_when and not choice.is_specific and (gone := tuple(filter(_is_sold_out, choice.variants))):
            # "When is it back?" is about the variants that are gone.
            choice = replace(choice, variants=gone)
        if not choice.variants:
            lines = self._not_made(listing, choice)
        elif len(choice.variants) == 1:
            lines = [self._say("stock.product", product=choice.variants[0], today=self._today())]
        else:
            lines = self._summary(listing, choice.variants)
        if choice.variants and all(map(_is_sold_out, choice.variants)):
            if asks_when and not any(map(self._due, choice.variants)):
                lines.append(self._say("products.no_date"))
            lines += self._instead(listing, choice)
        return ProductAnswer(" ".join(lines + self._age(listing)), products=(listing.name,))

    def listed(
        self, listings: Sequence[Listing], opening: str, reasons: Mapping[Listing, str] | None = None
    ) -> ProductAnswer:
        shown = listings[:MOST_LISTED]
        lines = [opening, *(self.item(each, (reasons or {}).get(each, "")) for each in shown)]
        if len(listings) > len(shown):
            lines.append(self._say("stock.more", count=len(listings) - len(shown)))
        return ProductAnswer(
            "\n".join(lines + self._age(shown[0])),
            products=tuple(each.name for each in shown),
            is_generic=True,
        )

    def item(self, listing: Listing, facts: str) -> str:
        return self._say("products.comparison", line=self.line(listing), facts=facts)

    def line(self, listing: Listing) -> str:
        """Its name and price. A listing may have been narrowed to the variants that were asked for."""
        variants = listing.variants
        is_narrowed = len(variants) < len(self._catalogue.listings[listing.name].variants)
        return self._say(
            "products.line",
            name=listing.name,
            groups=self._groups(variants) if is_narrowed else "",
            prices=_prices(variants),
            is_sold_out=all(map(_is_sold_out, variants)),
        )

    def _summary(self, listing: Listing, variants: Sequence[Product]) -> list[str]:
        stocked = [each for each in variants if is_in_stock(each)]
        gone = [each for each in variants if _is_sold_out(each)]
        to_order = [each for each in variants if each.backorder and not is_in_stock(each)]
        prices = _prices(stocked or variants)
        itemised = self._by_price(stocked or variants) if len(prices) > 1 else []
        lines = [
            self._say(
                "products.summary",
                name=listing.name,
                prices=[] if itemised else prices,
                groups=self._groups(stocked or variants),
                is_in_stock=bool(stocked),
                is_sold_out=len(gone) == len(variants),
            )
        ]
        lines += itemised
        if to_order:
            lines.append(self._say("products.to_order", groups=self._groups(to_order)))
        due: dict[date, list[Product]] = defaultdict(list)
        for each in gone + to_order:
            if day := self._due(each):
                due[day].append(each)
        lines += [
            self._say("products.due", groups=self._groups(due[day]), day=day) for day in sorted(due)[:2]
        ]
        return lines

    def _not_made(self, listing: Listing, choice: Choice) -> list[str]:
        asked = {place: values[0] for place, values in choice.wanted.items()} | choice.lacking
        label = " / ".join(value for _, value in sorted((choice.lacking or asked).items()))
        lines = [self._say("products.not_made", name=listing.name, wanted=label, is_model=is_model(label))]
        return lines + self._instead(listing, choice)

    def _instead(self, listing: Listing, choice: Choice) -> list[str]:
        """The nearest variants that are in stock, or else another product of its kind."""
        # A case for another phone is no use.
        needed = " ".join(value for values in choice.wanted.values() for value in values if is_model(value))
        if stocked := _stocked(listing, needed):
            likeness = [_likeness(each, choice) for each in stocked]
            nearest = [each for each, score in zip(stocked, likeness, strict=True) if score == max(likeness)]
            return [
                self._say("products.other_variants", groups=self._groups(nearest), prices=_prices(nearest))
            ]
        if not choice.variants and not all(map(_is_sold_out, listing.variants)):
            return [self._say("products.made_in", groups=self._groups(listing.variants))]
        for other in sorted(self._catalogue.kin_of(listing), key=lambda each: _distance(each, listing)):
            is_same_model = models(stems(other.name)) == models(stems(listing.name))
            if is_same_model and (stocked := _stocked(other, needed)):
                return [self._say("products.other_product", name=other.name, prices=_prices(stocked))]
        return []

    def _by_price(self, variants: Sequence[Product]) -> list[str]:
        """What each size costs, where one option decides the price."""
        for place, values in enumerate(options_of(variants)):
            prices = {
                value: _prices([each for each in variants if values_of(each)[place : place + 1] == (value,)])
                for value in values
            }
            if len(values) <= MOST_GROUPS and all(len(each) == 1 for each in prices.values()):
                return [
                    self._say(
                        "products.prices", prices=[(value, price) for value, (price,) in prices.items()]
                    )
                ]
        return []

    def _groups(self, variants: Sequence[Product]) -> str:
        """Such as `Red or Green (S or M) and Blue (M)`, which implies no pairing that is not there."""
        options = options_of(variants)
        if not options:
            return self._say("products.one_kind")
        inner = max(
            range(len(options)),
            key=lambda at: (len(options[at]) > 1, is_size(options[at][0]), len(options[at])),
        )
        held: dict[str, set[str]] = defaultdict(set)
        for values in map(values_of, variants):
            held[" / ".join(values[:inner] + values[inner + 1 :])].update(values[inner : inner + 1])
        alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for outer, values_held in held.items():
            alike[tuple(value for value in options[inner] if value in values_held)].append(outer)
        groups = [(outers[:MOST_VALUES], inners[:MOST_VALUES]) for inners, outers in alike.items()]
        is_cut = len(groups) > MOST_GROUPS or any(
            len(each) > MOST_VALUES for each in (*alike, *alike.values())
        )
        return self._say("products.groups", groups=groups[:MOST_GROUPS], is_cut=is_cut)

    def _due(self, variant: Product) -> date | None:
        return variant.restock if variant.restock and variant.restock >= self._today() else None

    def _age(self, listing: Listing) -> list[str]:
        when = listing.variants[0].as_of
        is_old = when and (self._today() - when.date()).days > 1
        return [self._say("status.as_of", when=when)] if is_old else []


def _is_sold_out(variant: Product) -> bool:
    is_known = variant.stock is not None or variant.available is not None
    return is_known and not is_in_stock(variant) and not variant.backorder


def _stocked(listing: Listing, model: str) -> list[Product]:
    choice = choose(listing.variants, model)
    return [each for each in choice.variants if is_in_stock(each) and (choice.wanted or not model)]


def _distance(other: Listing, listing: Listing) -> tuple[bool, Decimal, int]:
    """The nearest is in the same category, at the nearest price."""
    gap = abs((other.price or Decimal()) - (listing.price or Decimal()))
    return other.category != listing.category, gap, other.place


def _likeness(variant: Product, choice: Choice) -> int:
    """Another colour is more use than another size."""
    return sum(2 if is_size(value) else 1 for value in values_of(variant) if value in choice.values)


def _prices(variants: Sequence[Product]) -> list[object]:
    """The lowest and the highest, or the only one."""
    prices = sorted({each.price for each in variants if each.price is not None})
    return [*prices[:1], *prices[1:][-1:]]
