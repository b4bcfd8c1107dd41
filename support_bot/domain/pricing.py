"""What a return, refund, replacement, exchange or edit comes to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from typing import Any

from babel.numbers import get_currency_precision

from support_bot.config.settings import Returns
from support_bot.domain.lines import CHANGES, Lines, Recorded, recorded, unit_paid
from support_bot.domain.order_state import OrderState
from support_bot.domain.orders import Item, Product, order_key
from support_bot.domain.records import Action
from support_bot.domain.slots import SHOPS_FAULT

_ZERO = Decimal(0)


@dataclass(frozen=True)
class Quote:
    # Money back. None when something has no price, so that staff must set it.
    amount: Decimal | None
    # `items`, `new_items` and `reason`; any `fee` or `owed`; and `unpriced` if staff must price it.
    details: dict[str, Any]
    fee: Decimal = _ZERO
    # What the customer must pay.
    owed: Decimal = _ZERO


def quote(
    kind: str,
    order_state: OrderState,
    lines: Lines,
    new_lines: Sequence[tuple[Product, int]],
    reason: str,
    returns: Returns,
    catalogue: Sequence[Product] = (),
) -> Quote:
    """`catalogue` gives the old items' list prices. A variant at the same list price is an even swap."""
    currency = order_state.order.currency
    items = [_old_line(order_state, item, count, new_lines, catalogue) for item, count in lines]
    new_items = [_new_line(order_state, product, count) for product, count in new_lines if kind in CHANGES]
    if kind == "replace":
        new_items = [
            line | {"price": str(worth([(item, 1)], currency))}
            for line, (item, _) in zip(items, lines, strict=True)
        ]
    details: dict[str, Any] = {"items": items, "new_items": new_items}
    if reason:
        details["reason"] = reason
    if is_unpriced(kind, order_state, lines) or any(product.price is None for product, _ in new_lines):
        for line in new_items:
            line["is_priced"] = False
        return Quote(None, details | {"unpriced": True})
    if kind == "replace":
        return Quote(_ZERO, details)

    balance, paid_for_new = _balance(lines, items, new_items, currency)
    for line, paid in zip(new_items, paid_for_new, strict=True):
        line["paid"] = str(paid / line["quantity"])
        # Else an exchange would turn a final sale into something that can be returned.
        line["final_sale"] = any(item.final_sale for item, _ in lines)
    back, owed = min(max(balance, _ZERO), order_state.refundable), max(_ZERO, -balance)
    has_fee = kind == "return" and reason not in SHOPS_FAULT
    fee = min(rounded_down(returns.fee, currency), back) if has_fee else _ZERO
    details |= {name: str(value) for name, value in (("fee", fee), ("owed", owed)) if value}
    return Quote(back - fee, details, fee, owed)


def balance_of(action: Action, lines: Lines, currency: str) -> Decimal:
    """What an action's lines now come to, before any fee. It is negative if the customer owes."""
    new_items = recorded(action, "new_items") if action.kind in CHANGES else ()
    return _balance(lines, recorded(action), new_items, currency)[0]


def is_unpriced(kind: str, order_state: OrderState, lines: Lines) -> bool:
    """An order that lists no items can go back whole, but nothing says what a faulty part of it is worth."""
    is_part_of_unknown = not order_state.order.items and kind in ("refund", "replace")
    return is_part_of_unknown or any(not item.is_priced for item, _ in lines)


def worth(lines: Lines, currency: str) -> Decimal:
    """Rounded down, so that the parts of a line never add up to more than was paid for it."""
    return rounded_down(sum((item.paid * count / item.quantity for item, count in lines), _ZERO), currency)


def rounded_down(amount: Decimal, currency: str) -> Decimal:
    return amount.quantize(Decimal(10) ** -get_currency_precision(currency), ROUND_DOWN)


def _balance(
    lines: Lines, items: Sequence[Recorded], new_items: Sequence[Recorded], currency: str
) -> tuple[Decimal, list[Decimal]]:
    """What is left for the customer once the new items are paid for, and what each new line costs them.

    A new item at an old one's list price is an even swap, and keeps what was paid for the old one.
    """
    list_prices = {
        order_key(line["name"]): Decimal(line["list_price"]) for line in items if "list_price" in line
    }
    swapped: Counter[int] = Counter()
    costs, bought = [], _ZERO
    for new in new_items:
        price, wanted, carried = Decimal(new.get("price", 0)), new["quantity"], _ZERO
        for place, (item, count) in enumerate(lines):
            if list_prices.get(order_key(item.name)) == price:
                even = min(wanted, count - swapped[place])
                swapped[place] += even
                wanted -= even
                carried += item.paid * even / item.quantity
        costs.append(carried + price * wanted)
        bought += price * wanted
    rest = [(item, count - swapped[place]) for place, (item, count) in enumerate(lines)]
    return worth(rest, currency) - bought, costs


def _old_line(
    order_state: OrderState,
    item: Item,
    count: int,
    new_lines: Sequence[tuple[Product, int]],
    catalogue: Sequence[Product],
) -> dict[str, Any]:
    line: dict[str, Any] = {"sku": item.sku, "name": item.name, "ref": item.ref, "quantity": count}
    line["had"] = order_state.tally.had(line)
    if item.is_priced:
        line["paid"] = str(unit_paid(item))
    wanted = {product.name for product, _ in new_lines}
    for product in catalogue:
        if product.name in wanted and product.price is not None and _is_variant(item, product):
            return line | {"list_price": str(product.price)}
    return line


def _is_variant(item: Item, product: Product) -> bool:
    if item.sku and product.sku:
        return item.sku == product.sku
    return order_key(item.name) == order_key(_full_name(product))


def _new_line(order_state: OrderState, product: Product, count: int) -> dict[str, Any]:
    line: dict[str, Any] = {"sku": product.sku, "name": _full_name(product), "ref": product.ref}
    return line | {"quantity": count, "price": str(product.price or 0), "had": order_state.tally.had(line)}


def _full_name(product: Product) -> str:
    return f"{product.name} - {product.variant}" if product.variant else product.name
