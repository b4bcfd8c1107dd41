"""Shopify's export of orders. It has no tracking number or delivery date, unless the shop adds them."""

from decimal import Decimal

from support_bot.domain.orders import Order, Payment
from support_bot.importing import order_delivery
from support_bot.importing.order_delivery import Status, delivery
from support_bot.importing.order_money import ZERO, Line, items, paid_and_refunded, payment_state
from support_bot.importing.order_rows import OrderRows
from support_bot.importing.sheets import Layout, Row
from support_bot.importing.sheets.numbers import smallest_coin
from support_bot.importing.sheets.values import code, flag, keyword, text

_ADDRESS = ("company", "street", "city", "province", "zip", "country")
LAYOUT = Layout(
    exported=True,
    signature=("lineitem name", "lineitem quantity", "lineitem price"),
    required=(
        "order|name",
        "email",
        "paid|financial status",
        "status|fulfillment status",
        "placed|created at",
        "total",
        "item|lineitem name",
        "quantity|lineitem quantity",
        "price|lineitem price",
    ),
    optional=(
        "currency",
        "subtotal",
        "shipping",
        "tax|taxes",
        "discount|discount amount",
        "refunded|refunded amount",
        "outstanding|outstanding balance",
        "shipped|fulfilled at",
        "cancelled|cancelled at|canceled at",
        "sku|lineitem sku",
        "lineitem discount",
        "lineitem taxable",
        "lineitem fulfillment status",
        "final sale",
        *order_delivery.COLUMNS,
        "billing name",
        "shipping name",
        "shipping address1",
        "shipping address2",
        *(f"shipping {part}" for part in _ADDRESS),
    ),
)
_FULFILMENT = {
    **dict.fromkeys(("unfulfilled", "pending", "onhold", "scheduled", "inprogress"), Status("processing")),
    **dict.fromkeys(("partial", "partiallyfulfilled"), Status("shipped", partly=True)),
    "fulfilled": Status("shipped"),
    "restocked": Status("cancelled"),
}


def shopify_order(order: OrderRows) -> Order:
    total, state = order.amount("total"), payment_state(order)
    if total is None or state is None:
        column = "total" if total is None else "paid"
        raise order.row(column).error(column, "")
    paid, refunded = paid_and_refunded(order, state, total)
    shipping, tax, discount = (order.amount(column) or ZERO for column in ("shipping", "tax", "discount"))
    lines = [_line(order, row) for row in order.rows]
    listed = sum((order.quantity(row) * _price(order, row) for row in order.rows), ZERO)
    goods = sum((line.worth for line in lines), ZERO)
    line_discounts = listed - goods
    if (subtotal := order.amount("subtotal")) is not None:
        goods = min(goods, subtotal)
    # A free-shipping code leaves the charge in "Shipping", and takes it off again in "Discount Amount".
    if discount >= shipping and subtotal == listed - discount + shipping:
        shipping = ZERO
    status = _status(order)
    # Staff often refund an order that has not left, and do not cancel it as well.
    if state == "refunded" and status.state == "processing":
        status = Status("cancelled")
    return Order(
        number=code(order.rows[0], "order"),
        email=order.email(),
        name=order.read(text, "billing name") or order.read(text, "shipping name"),
        items=items(lines, goods, min(goods + tax, total - shipping, paid), smallest_coin(order.currency)),
        total=total,
        shipping=None if order.amount_or_zero("shipping") is None else shipping,
        discount=max(discount, line_discounts) or order.amount_or_zero("discount"),
        currency=order.currency,
        payments=(Payment(amount=paid),) if paid else (),
        refunded=refunded,
        placed=order.placed(),
        address=_address(order.row("shipping city")),
        **delivery(order, status, order.latest("shipped") if status == Status("shipped") else None)._asdict(),
    )


def _status(order: OrderRows) -> Status:
    known = "fulfilled, unfulfilled, partial or restocked"
    status = keyword(order.row("status"), "status", _FULFILMENT, known) or Status("processing")
    if order.latest("cancelled"):
        return Status("cancelled")
    gone = (row["lineitem fulfillment status"].lower() in ("fulfilled", "partial") for row in order.rows)
    return Status("shipped", partly=True) if status.state == "processing" and any(gone) else status


def _price(order: OrderRows, row: Row) -> Decimal:
    price = order.values.amount(row, "price", order.currency)
    if price is None:
        raise row.error("price", "")
    return price


def _line(order: OrderRows, row: Row) -> Line:
    name, quantity = text(row, "item"), order.quantity(row)
    if not (name and row["quantity"]):
        raise row.error("quantity" if name else "item", "")
    worth = _price(order, row) * quantity - (
        order.values.amount(row, "lineitem discount", order.currency) or 0
    )
    taxed = flag(row, "lineitem taxable") is not False
    return Line(name, quantity, code(row, "sku"), max(worth, ZERO), taxed, bool(flag(row, "final sale")))


def _address(row: Row) -> str:
    parts = {part: text(row, f"shipping {part}").removeprefix("'") for part in _ADDRESS}
    if not parts["street"]:
        parts["street"] = ", ".join(filter(None, (text(row, f"shipping address{line}") for line in "12")))
    return ", ".join(filter(None, parts.values()))
