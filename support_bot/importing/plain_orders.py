"""The plain sheet of orders that docs/importing.md describes, which WooCommerce's exporters also write."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal

from support_bot.domain.orders import Order, Payment
from support_bot.errors import InputError
from support_bot.importing import order_delivery
from support_bot.importing.order_delivery import Status, delivery
from support_bot.importing.order_money import (
    ZERO,
    Line,
    Paid,
    items,
    paid_and_refunded,
    payment_state,
    payments,
)
from support_bot.importing.order_rows import OrderRows
from support_bot.importing.sheets import Layout, Row, Sheet
from support_bot.importing.sheets.layout import folded
from support_bot.importing.sheets.numbers import smallest_coin
from support_bot.importing.sheets.values import code, flag, keyword, text

_ADDRESS = (
    "address|shipping address|delivery address|address 1&2 (shipping)|shipping address 1|address 1 (shipping)"
    "|shipping street",
    "shipping address 2|address 2 (shipping)",
    "city|shipping city|city (shipping)",
    "shipping state|state code (shipping)|state (shipping)|shipping province",
    "postcode|zip|shipping postcode|shipping zip|postcode (shipping)",
    "country|shipping country|country code (shipping)|country (shipping)",
)
_ADDRESS_PARTS = tuple(column.partition("|")[0] for column in _ADDRESS[1:])
LAYOUT = Layout(
    required=(
        "order|order number|order no|order #|order id|number|id",
        "email|customer email|email address|billing email|email (billing)",
        "status|order status",
        "placed|placed on|placed at|order date|date placed|ordered|created at|created|date",
    ),
    optional=(
        "total|order total|grand total|total amount|order total amount|amount",
        "item|item name|product|product name|items",
        "sku|item sku|product sku",
        "quantity|qty|quantity (- refund)",
        "price|unit price|item price",
        "item cost",
        "line total|item total",
        "final sale",
        "name|customer name|customer",
        "billing name|full name (billing)|billing full name",
        "first name|first name (billing)|billing first name",
        "last name|last name (billing)|billing last name",
        *_ADDRESS,
        "currency",
        "shipping|shipping cost|shipping amount|order shipping amount|postage",
        "tax|taxes|tax amount|order total tax amount",
        "discount|cart discount amount|discount amount",
        "paid|payment status|financial status|amount paid",
        "charges",
        "refunded|refunded amount|amount refunded|refund amount|order refund amount|refund",
        "shipped|shipped on|shipped at|shipped date|date shipped",
        "ship date|shipping date",
        *order_delivery.COLUMNS,
    ),
)
MAX_CHARGES = 10


STATUSES = {
    folded(word): status
    for words, status in {
        "processing|pending|open|new|paid|confirmed|unfulfilled|not shipped": Status("processing"),
        # WooCommerce puts an order on hold until its bank transfer arrives.
        "unpaid|pending payment|awaiting payment|on hold|wc-on-hold|wc-pending": Status(
            "processing", "nothing"
        ),
        "shipped|dispatched|sent|in transit|out for delivery|fulfilled|completed|complete": Status("shipped"),
        "partly shipped|partially shipped|partially fulfilled|partial": Status("shipped", partly=True),
        "delivered": Status("delivered"),
        "cancelled|canceled": Status("cancelled"),
        "failed|voided": Status("cancelled", "nothing"),
        "refunded": Status("cancelled", "refunded"),
    }.items()
    for word in words.split("|")
}
STATUSES |= {
    f"wc{word}": STATUSES[word] for word in ("processing", "completed", "cancelled", "failed", "refunded")
}


def known_statuses(own: Mapping[str, str]) -> dict[str, Status]:
    for meaning in own.values():
        if folded(meaning) not in STATUSES:
            raise InputError(f'"{meaning}" is not processing, shipped, delivered or cancelled.')
    return STATUSES | {folded(word): STATUSES[folded(meaning)] for word, meaning in own.items()}


def with_item_names(sheet: Sheet, renames: Mapping[str, str]) -> Sheet:
    """Where other columns name the customer and none names the item, "Name" is the item's."""
    names_customer = (
        "billing name" in sheet
        or "first name" in sheet
        or any(folded(heading) in ("customer", "customername") for heading in sheet.header)
    )
    if "item" in sheet or "name" not in sheet or renames.keys() & {"item", "name"}:
        return sheet
    if not names_customer or folded(sheet.heading("name")) != "name":
        return sheet
    return replace(sheet, places=sheet.layout.locate(sheet.header, {**renames, "item": "name"}))


def plain_order(order: OrderRows, statuses: Mapping[str, Status]) -> Order:
    known = 'processing, shipped, delivered or cancelled. Say which with --status "Your word=shipped"'
    status = keyword(order.row("status"), "status", statuses, known)
    if not status:
        raise order.row("status").error("status", "")
    shipping, tax, discount = (order.amount(column) or ZERO for column in ("shipping", "tax", "discount"))
    coin, total = smallest_coin(order.currency), order.amount("total")
    # WooCommerce's "Item Cost" is after discounts. Where it is not, the total caps the items.
    has_costs = any(row["item cost"] and not (row["price"] or row["line total"]) for row in order.rows)
    if total is not None and has_costs:
        discount = ZERO
    lines = _lines(order, None if total is None else total + discount - shipping)
    if tax and not all(line.is_priced for line in lines):
        # With a price missing, nothing shows whether the others include the tax.
        lines = [line._replace(is_priced=False) for line in lines]
    goods = max(sum((line.worth for line in lines), ZERO) - discount, ZERO)
    if total is None:
        total = (goods + shipping + tax).quantize(coin)
    charged, refunded = _payments(order, status, total)
    paid = sum((payment.amount for payment in charged), ZERO)
    return Order(
        number=code(order.rows[0], "order"),
        email=order.email(),
        name=_customer_name(order),
        items=items(lines, goods, min(goods + tax, total - shipping, paid), coin),
        total=total,
        shipping=order.amount_or_zero("shipping"),
        discount=order.amount_or_zero("discount"),
        currency=order.currency,
        payments=charged,
        refunded=refunded,
        placed=order.placed(),
        address=_address(order),
        **delivery(order, status, order.latest("shipped"))._asdict(),
    )


def _joined(order: OrderRows, separator: str, columns: Iterable[str]) -> str:
    return separator.join(filter(None, (order.read(code, column) for column in columns)))


def _customer_name(order: OrderRows) -> str:
    whole = order.read(text, "name") or order.read(text, "billing name")
    return whole or _joined(order, " ", ("first name", "last name"))


def _address(order: OrderRows) -> str:
    """A town or a country alone is no address."""
    street = order.read(text, "address")
    rest = street and _joined(order, ", ", _ADDRESS_PARTS)
    return f"{street}, {rest}" if rest else street


def _payments(order: OrderRows, status: Status, total: Decimal) -> tuple[tuple[Payment, ...], Decimal]:
    """The charges, and how much of them has gone back. An amount under "paid" is their sum."""
    charges = order.values.count(row := order.row("charges"), "charges")
    if charges is not None and not 0 <= charges <= MAX_CHARGES:
        raise row.error("charges", f"which is not a number of charges from 0 to {MAX_CHARGES}")
    charges = 1 if charges is None else charges
    cell = order.row("paid")["paid"]
    state: Paid = "all"
    if cell not in ("0", "1") and any(map(str.isdigit, cell)):
        charged = order.amount("paid") or ZERO
    else:
        state, charged = payment_state(order) or status.paid, total * max(charges, 1)
    paid, refunded = paid_and_refunded(order, "refunded" if status.paid == "refunded" else state, charged)
    return payments(paid, charges, smallest_coin(order.currency)), refunded


def _worth(order: OrderRows, row: Row) -> Decimal | None:
    for column in ("line total", "price", "item cost"):
        if (amount := order.values.amount(row, column, order.currency)) is not None:
            return amount if column == "line total" else amount * order.quantity(row)
    return None


def _lines(order: OrderRows, whole: Decimal | None) -> list[Line]:
    """`whole` is what all of the items are worth before discounts, if the sheet gives a total."""
    lines = []
    for row in order.rows:
        worth = _worth(order, row)
        if worth is None and whole is None:
            raise row.error("price" if row["item"] and "price" in row.sheet else "total", "")
        if name := text(row, "item") or code(row, "sku"):
            if len(name) < 3 and name.isdecimal():
                raise row.error(
                    "item", 'which is a count and not a name. To pass it over, add --column "item="'
                )
            line = Line(name, order.quantity(row), code(row, "sku"), worth or ZERO)
            lines.append(line._replace(final_sale=bool(flag(row, "final sale")), is_priced=worth is not None))
        elif worth is not None:
            raise row.error("item", "but the row has a price")
    if whole is None or not (unpriced := sum(line.quantity for line in lines if not line.is_priced)):
        return lines
    # Lines with no price share the rest, so that the order adds up. Only staff can say what each is worth.
    each = max(whole - sum(line.worth for line in lines), ZERO) / unpriced
    return [line if line.is_priced else line._replace(worth=each * line.quantity) for line in lines]
