"""Works out how far an order has got, from its status and its dates."""

from datetime import date
from typing import Literal, NamedTuple

from support_bot.importing.order_money import Paid
from support_bot.importing.order_rows import OrderRows
from support_bot.importing.sheets.values import code, link, text

State = Literal["processing", "shipped", "delivered", "cancelled"]

# Shops add these to Shopify's export too, which has none of them.
COLUMNS = (
    "delivered|delivered on|delivered at|delivered date|date delivered",
    "delivery date",
    "due|due date|estimated delivery|expected delivery|eta",
    "tracking|tracking number|tracking no|tracking #|tracking code|tracking id",
    "tracking url|tracking link",
    "carrier|courier",
)


class Status(NamedTuple):
    state: State
    paid: Paid = "all"
    partly: bool = False


class Delivery(NamedTuple):
    """The fields of an Order that say where it is."""

    status: State
    partly_shipped: bool
    shipped: date | None
    delivered: date | None
    due: date | None
    tracking: str
    tracking_url: str
    carrier: str


def delivery(order: OrderRows, status: Status, shipped: date | None) -> Delivery:
    today, state = order.values.today, status.state
    delivered, due = order.latest("delivered"), order.latest("due")
    # "Ship date" and "Delivery date" often hold a promise, so they count only once the status agrees.
    if state in ("shipped", "delivered"):
        shipped = shipped or order.latest("ship date")
    if state == "delivered" or status.paid == "refunded":
        delivered = delivered or order.latest("delivery date")
    else:
        due = due or order.latest("delivery date")
    # A date that is still to come is a plan, and one that has passed outranks a status that nobody updated.
    if delivered and delivered > today:
        delivered, due = None, due or delivered
    if shipped and shipped > today:
        shipped = None
    # "Refunded" is read as cancelled, unless a date shows that the order went out.
    if (state != "cancelled" or status.paid == "refunded") and not status.partly:
        if delivered:
            state = "delivered"
        elif shipped and state != "delivered":
            state = "shipped"
    tracking, urls = order.distinct(code, "tracking"), order.distinct(link, "tracking url")
    urls += [cell for cell in tracking if cell.startswith(("https://", "http://"))]
    return Delivery(
        status=state,
        partly_shipped=status.partly,
        shipped=shipped,
        delivered=delivered,
        due=due,
        tracking=", ".join(tracking),
        tracking_url=urls[0] if urls else "",
        carrier=", ".join(order.distinct(text, "carrier")),
    )
