"""Turns Shopify's orders into the bot's. Amounts are in the currency that the customer paid in."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from babel.numbers import get_currency_precision

from support_bot.config.settings import Settings
from support_bot.connectors.shopify.client import Node
from support_bot.domain.orders import Item, Order, Payment
from support_bot.domain.text import printable

FAILED = ("FAILURE", "ERROR")
_AT_WAREHOUSE = ("IN_PROGRESS", "PENDING_FULFILLMENT")
_ADDRESS = ("address1", "address2", "city", "provinceCode", "zip", "country")


def read_order(node: Node, lines: Sequence[Node], settings: Settings) -> Order:
    def day(moment: str) -> date:
        return datetime.fromisoformat(moment).astimezone(settings.time_zone).date()

    def last(parcels: Sequence[Node], field: str) -> date | None:
        """The latest such day. Unknown if any parcel lacks one."""
        moments = [each[field] for each in parcels]
        return max(map(day, moments)) if moments and all(moments) else None

    parcels = [each for each in node["fulfillments"] if each["status"] == "SUCCESS"]
    travelling = [each for each in parcels if not each["deliveredAt"]]
    is_whole = node["displayFulfillmentStatus"] == "FULFILLED"
    delivered = last(parcels, "deliveredAt") if is_whole else None
    tracking = [info for each in travelling or parcels for info in each["trackingInfo"]]
    # A refund that is still pending counts, so that it is not offered again.
    refunded = max(money(node["totalRefundedSet"]), total(refunds(node)))
    status = _status(node, lines, has_parcel=bool(parcels), is_delivered=bool(delivered))
    address = node["shippingAddress"] or {}
    return Order(
        number=node["name"],
        email=(node["email"] or "").strip().lower(),
        name=_listed([(node["billingAddress"] or address).get("name")]),
        status=status,
        partly_shipped=status == "shipped" and not is_whole,
        at_warehouse=status == "processing" and node["displayFulfillmentStatus"] in _AT_WAREHOUSE,
        items=tuple(_item(line, node, settings) for line in lines if line["quantity"]),
        total=_total(node, refunded),
        shipping=money(node["currentShippingPriceSet"]),
        discount=money(node["currentTotalDiscountsSet"]),
        currency=node["totalPriceSet"]["presentmentMoney"]["currencyCode"],
        payments=tuple(Payment(amount=money(each["amountSet"]), ref=each["id"]) for each in charges(node)),
        refunded=refunded,
        placed=day(node["processedAt"]),
        shipped=last(parcels, "createdAt"),
        delivered=delivered,
        due=last(travelling, "estimatedDeliveryAt"),
        tracking=_listed(info["number"] for info in tracking),
        tracking_url=next(filter(_is_web_address, (printable(info["url"] or "") for info in tracking)), ""),
        last_event=_last_event(travelling or parcels),
        carrier=_listed(dict.fromkeys(info["company"] for info in tracking)),
        address=_listed(map(address.get, _ADDRESS)),
        ref=node["id"],
    )


def charges(order: Node) -> list[Node]:
    """An authorization takes no money until it is captured."""
    taken = (each for each in order["transactions"] if each["kind"] in ("SALE", "CAPTURE"))
    return [each for each in taken if each["status"] == "SUCCESS"]


def refunds(order: Node) -> list[Node]:
    return [
        each for each in order["transactions"] if each["kind"] == "REFUND" and each["status"] not in FAILED
    ]


def money(bag: Node) -> Decimal:
    paid = bag["presentmentMoney"]
    return _rounded(Decimal(paid["amount"]), paid["currencyCode"])


def total(nodes: Iterable[Node], field: str = "amountSet") -> Decimal:
    return sum((money(node[field]) for node in nodes), Decimal(0))


def _status(
    order: Node, lines: Sequence[Node], *, has_parcel: bool, is_delivered: bool
) -> Literal["processing", "shipped", "delivered", "cancelled"]:
    shown = order["displayFulfillmentStatus"]
    # Staff often refund or remove all of an order that has not left, and do not cancel it as well.
    is_emptied = not has_parcel and not any(line["currentQuantity"] for line in lines)
    if order["cancelledAt"] or is_emptied:
        return "cancelled"
    if shown == "FULFILLMENT_NOT_REQUIRED" and not has_parcel:
        # Either the goods were taken off and something like a tip is left, or there never were any.
        was_reduced = any(line["currentQuantity"] < line["quantity"] for line in lines)
        return "cancelled" if was_reduced else "delivered"
    if is_delivered:
        return "delivered"
    return "shipped" if has_parcel or shown in ("FULFILLED", "PARTIALLY_FULFILLED") else "processing"


def _total(order: Node, refunded: Decimal) -> Decimal:
    """Before refunds, and after edits. Shopify's own total keeps the lines that an edit has removed."""
    whole = money(order["totalPriceSet"])
    # Whatever several payments took beyond the total counts as a duplicate charge, so it must not shrink.
    if order["cancelledAt"] or len(charges(order)) > 1:
        return whole
    return min(whole, money(order["currentTotalPriceSet"]) + refunded)


def _last_event(parcels: Sequence[Node]) -> str:
    events = [event for parcel in parcels for event in parcel["events"]["nodes"]]
    latest = max(events, key=lambda event: datetime.fromisoformat(event["happenedAt"]), default=None)
    return _listed([latest["status"].replace("_", " ").capitalize(), latest["city"]]) if latest else ""


def _is_web_address(url: str) -> bool:
    return url.startswith(("https://", "http://"))


def _item(line: Node, order: Node, settings: Settings) -> Item:
    assert settings.shopify
    paid = money(line["originalTotalSet"]) - total(line["discountAllocations"], "allocatedAmountSet")
    paid += 0 if order["taxesIncluded"] else total(line["taxLines"], "priceSet")
    tags = {tag.casefold() for tag in (line["product"] or {}).get("tags", ())}
    currency = line["originalTotalSet"]["presentmentMoney"]["currencyCode"]
    return Item(
        name=printable(line["name"]),
        quantity=line["quantity"],
        refunded=line["quantity"] - line["currentQuantity"],
        paid=_rounded(paid, currency),
        sku=line["sku"] or "",
        final_sale=line["isGiftCard"]
        or any(tag.casefold() in tags for tag in settings.shopify.final_sale_tags),
        ref=line["id"],
    )


def _rounded(amount: Decimal, currency: str) -> Decimal:
    """Shopify writes 20.00 as "20.0". No digit that it gives is dropped."""
    places = max(get_currency_precision(currency), min(-int(amount.normalize().as_tuple().exponent), 2))
    return round(amount, places)


def _listed(parts: Iterable[str | None]) -> str:
    return printable(", ".join(filter(None, parts)))
