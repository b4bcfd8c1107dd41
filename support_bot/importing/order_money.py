"""Works out what was paid for an order, and how much of that was for each item."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from support_bot.domain.orders import Item, Payment
from support_bot.importing.order_rows import OrderRows
from support_bot.importing.sheets.values import keyword

ZERO = Decimal(0)

Paid = Literal["all", "part", "nothing", "refunded", "part refunded"]
PAID: dict[str, Paid] = {
    **dict.fromkeys(("paid", "yes", "y", "true", "1", "captured", "completed"), "all"),
    **dict.fromkeys(("unpaid", "notpaid", "no", "n", "false", "0", "pending", "due", "overdue"), "nothing"),
    **dict.fromkeys(("authorized", "authorised", "voided", "expired", "failed"), "nothing"),
    "partiallypaid": "part",
    "refunded": "refunded",
    "partiallyrefunded": "part refunded",
}


class Line(NamedTuple):
    name: str
    quantity: int
    sku: str
    # For the whole line, less any discount of its own.
    worth: Decimal
    taxed: bool = True
    final_sale: bool = False
    is_priced: bool = True


def payment_state(order: OrderRows) -> Paid | None:
    return keyword(order.row("paid"), "paid", PAID, "paid, unpaid, pending, voided or refunded")


def paid_and_refunded(order: OrderRows, state: Paid, total: Decimal) -> tuple[Decimal, Decimal]:
    paid = ZERO if state == "nothing" else total
    if state == "part":
        owed = order.amount("outstanding")
        paid = max(total - owed, ZERO) if owed else ZERO
    refunded = order.amount("refunded")
    if state == "part refunded" and refunded is None:
        raise order.row("refunded").error("refunded", "but the order is partly refunded")
    return paid, refunded or (paid if state == "refunded" else ZERO)


def items(lines: Sequence[Line], goods: Decimal, paid: Decimal, coin: Decimal) -> tuple[Item, ...]:
    """Splits `paid` among the lines: up to `goods` by their worth, and the rest as tax on the taxed ones."""
    paid = max(paid, ZERO).quantize(coin)
    goods = min(max(goods, ZERO).quantize(coin), paid)
    worths = [line.worth for line in lines]
    taxed = [line.worth * line.taxed for line in lines]
    prices, taxes = _shares(goods, worths, coin), _shares(paid - goods, taxed if any(taxed) else worths, coin)
    return tuple(
        Item(
            name=line.name,
            quantity=line.quantity,
            sku=line.sku,
            final_sale=line.final_sale,
            is_priced=line.is_priced,
            paid=price + tax,
        )
        for line, price, tax in zip(lines, prices, taxes, strict=True)
        if line.quantity
    )


def payments(paid: Decimal, charges: int, coin: Decimal) -> tuple[Payment, ...]:
    """Splits all that was paid among the charges."""
    return tuple(Payment(amount=share) for share in _shares(paid, [Decimal(1)] * charges, coin) if share)


def _shares(amount: Decimal, weights: Sequence[Decimal], coin: Decimal) -> list[Decimal]:
    """Rounding the running sum, and not each share, makes them add up exactly."""
    if len(weights) == 1 and weights[0]:
        return [amount]
    whole, running, given = sum(weights), ZERO, ZERO
    shares = []
    for weight in weights:
        running += weight
        shares.append((amount * running / whole if whole else ZERO).quantize(coin) - given)
        given += shares[-1]
    return shares
