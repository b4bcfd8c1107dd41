"""Matches the lines that the ledger recorded to an order's lines, which a later import may have changed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from typing import Any

from support_bot.domain.orders import Item, order_key
from support_bot.domain.records import ITEM_ACTIONS, Action

# One entry of an action's `items` or `new_items`. Beside sku, name, ref and quantity, a quote records
# `paid`, what one cost the customer, and `had`, how many of that product had been on the order until then.
Recorded = Mapping[str, Any]
Lines = Sequence[tuple[Item, int]]
# These change what the order holds. The other kinds only claim what it holds.
CHANGES = ("edit_order", "exchange")


def recorded(action: Action, key: str = "items") -> Sequence[Recorded]:
    """A shop's own kinds may store anything under these keys, so they have no lines."""
    return action.details.get(key, ()) if action.kind in ITEM_ACTIONS else ()


def has_lines(action: Action) -> bool:
    return action.kind in ITEM_ACTIONS and ("items" in action.details or "new_items" in action.details)


def unit_paid(item: Item) -> Decimal:
    return (item.paid / max(item.quantity, 1)).quantize(Decimal("0.0001"), ROUND_DOWN)


@dataclass(eq=False)
class Holding:
    """One line of an order, and how much of it the ledger has taken."""

    item: Item
    # Taken off the order by a finished edit or exchange.
    removed: int = 0
    # Returned, refunded or replaced, or about to be.
    claimed: int = 0

    @property
    def current(self) -> Item:
        """The line without what has been removed from it."""
        item, left = self.item, self.item.quantity - self.removed
        if not self.removed:
            return item
        refunded = max(0, item.refunded - self.removed)
        return item.model_copy(
            update={"quantity": left, "paid": item.paid * left / item.quantity, "refunded": refunded}
        )

    @property
    def untaken(self) -> int:
        return self.item.quantity - self.removed - self.claimed

    @property
    def available(self) -> int:
        """How many can still be claimed. The source's refunds may be the ledger's, so they are not added."""
        return max(0, min(self.untaken, self.item.quantity - self.item.refunded))


class Tally:
    """An order's lines with its binding actions applied, whether or not the source shows them yet."""

    def __init__(self, items: Sequence[Item], binding: Sequence[Action]) -> None:
        self.holdings = [Holding(item) for item in items]
        # Actions about an item that the order no longer lists.
        self.unmatched: list[Action] = []
        # The ids of edits and exchanges whose items the source has taken off the order.
        self.in_source: set[str] = set()
        # For each product, keyed by its first line: how many have ever been on the order,
        # and how many of those the source no longer lists.
        self._ever: Counter[Holding] = Counter()
        self._dropped: Counter[Holding] = Counter()
        in_order = sorted(binding, key=lambda action: action.done_at or action.requested_at)
        for action in in_order:
            if action.kind in CHANGES and action.state == "done":
                for line in recorded(action, "new_items"):
                    self._add(line)
        for action in in_order:
            for line in recorded(action):
                self._take(line, action)

    def had(self, line: Recorded) -> int:
        """How many of a product have ever been on the order."""
        same = self._same_product(line)
        return _count(same) + self._dropped[same[0]] if same else 0

    def find(self, lines: Sequence[Recorded]) -> Lines | None:
        """What is still available of these lines, which may be too few. None if one is not on the order."""
        taken: Counter[Holding] = Counter()
        for line in lines:
            if not (same := self._same_product(line) or self._renamed(line)):
                return None
            # Some shops give every variant one SKU, and a claim for one must not be met by another.
            same = [each for each in same if _is_alike(line, each.item)] or same
            wanted = line["quantity"]
            for holding in _closest_first(line, same):
                count = min(wanted, holding.available - taken[holding])
                taken[holding] += count
                wanted -= count
        return [(holding.current, count) for holding, count in taken.items() if count > 0]

    def _add(self, line: Recorded) -> None:
        """Puts a new item on the order, unless the source lists it already."""
        same = self._same_product(line)
        had = max(line.get("had", 0), self._ever[same[0]] if same else 0)
        each = Decimal(line.get("paid", line.get("price", 0)))
        if not had:
            # The source shows the list price, even where a discounted item was swapped for it.
            for holding in same:
                paid = min(holding.item.paid, each * holding.item.quantity)
                holding.item = holding.item.model_copy(update={"paid": paid})
        if (missing := min(line["quantity"], had + line["quantity"] - _count(same))) > 0:
            item = Item(
                name=line["name"],
                sku=line.get("sku", ""),
                quantity=missing,
                paid=each * missing,
                final_sale=line.get("final_sale", False),
                is_priced=line.get("is_priced", True),
            )
            self.holdings.append(Holding(item))
            same.append(self.holdings[-1])
        if same:
            self._ever[same[0]] = had + line["quantity"]

    def _take(self, line: Recorded, action: Action) -> None:
        """Marks an item as removed or claimed, unless the source has dropped it already."""
        if not (same := self._same_product(line) or self._renamed(line)):
            self.unmatched.append(action)
            if action.kind in CHANGES:
                self.in_source.add(action.id)
            return
        wanted, first = line["quantity"], same[0]
        if action.kind in CHANGES:
            ever = max(line.get("had", 0), self._ever[first])
            if (dropped := min(wanted, ever - _count(same) - self._dropped[first])) > 0:
                self._dropped[first] += dropped
                self.in_source.add(action.id)
                wanted -= dropped
        for holding in _closest_first(line, same):
            count = min(wanted, holding.untaken)
            wanted -= count
            if action.kind in CHANGES and action.state == "done":
                holding.removed += count
            else:
                holding.claimed += count

    def _same_product(self, line: Recorded) -> list[Holding]:
        """Matches by the backend's id, then by SKU, then by name."""
        sku, name = line.get("sku", ""), order_key(line["name"])
        for holding in self.holdings:
            if holding.item.ref and holding.item.ref == line.get("ref"):
                sku, name = holding.item.sku, order_key(holding.item.name)
        return [each for each in self.holdings if sku and each.item.sku == sku] or [
            each
            for each in self.holdings
            if not (sku and each.item.sku) and order_key(each.item.name) == name
        ]

    def _renamed(self, line: Recorded) -> list[Holding]:
        """The only line at that price whose name holds the old one, or is held in it: Mat, now Door Mat."""
        alike = [
            each
            for each in self.holdings
            if _is_alike(line, each.item)
            and not (line.get("sku") and each.item.sku)
            and is_same_price(line, each.item)
        ]
        return alike if len(alike) == 1 else []


def is_same_price(line: Recorded, item: Item) -> bool:
    return "paid" not in line or Decimal(line["paid"]) == unit_paid(item)


def _is_alike(line: Recorded, item: Item) -> bool:
    old, new = order_key(line["name"]), order_key(item.name)
    return old in new or new in old


def _closest_first(line: Recorded, same: Sequence[Holding]) -> list[Holding]:
    def distance(holding: Holding) -> tuple[bool, ...]:
        item = holding.item
        return item.ref != line.get("ref", ""), item.name != line["name"], not is_same_price(line, item)

    return sorted(same, key=distance)


def _count(holdings: Sequence[Holding]) -> int:
    return sum(holding.item.quantity for holding in holdings)
