from decimal import Decimal

import pytest
from stand_ins.shopify import THROTTLED
from stand_ins.shopify_objects import ago, line, money, parcel, transaction

from support_bot import Shop
from support_bot.connectors.wiring import connect
from support_bot.domain.order_state import OrderState
from support_bot.errors import BackendError


def test_a_customer_hears_the_live_status_and_tracking(shopify, talk):
    order = shopify.add_order()
    assert "hasn't shipped" in talk("Where is my order #1001?", who="jo").reply
    order |= {"displayFulfillmentStatus": "FULFILLED", "fulfillments": [parcel(estimatedDeliveryAt=ago(-2))]}
    assert "1Z999 (UPS)" in talk("Where is my order #1001?", who="jo").reply
    assert "1Z999" not in talk("Where is my order #1001?", who="sam").reply


@pytest.mark.parametrize(
    ("shown", "parcels", "expected"),
    [
        ("ON_HOLD", [], ("processing", False)),
        ("UNFULFILLED", [parcel(status="CANCELLED")], ("processing", False)),
        ("PARTIALLY_FULFILLED", [parcel(deliveredAt=ago(1))], ("shipped", True)),
        ("FULFILLED", [parcel(deliveredAt=ago(1)), parcel()], ("shipped", False)),
        ("FULFILLED", [parcel(deliveredAt=ago(1)), parcel(deliveredAt=ago(2))], ("delivered", False)),
    ],
)
def test_an_order_is_only_as_far_along_as_its_last_parcel(shopify, shop, shown, parcels, expected):
    shopify.add_order(displayFulfillmentStatus=shown, fulfillments=parcels)
    order = shop.backend.order("1001")
    assert (order.status, order.partly_shipped) == expected


@pytest.mark.parametrize(
    ("left", "delivered", "status"),
    [(0, False, "cancelled"), (1, False, "processing"), (0, True, "delivered")],
)
def test_an_order_refunded_whole_before_it_left_is_not_being_prepared(shopify, shop, left, delivered, status):
    lines = [line(quantity=2, currentQuantity=left)]
    shopify.add_order(lines=lines, delivered=delivered, totalRefundedSet=money(80 - 40 * left))
    assert shop.backend.order("1001").status == status


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        ([line(currentQuantity=0)], "cancelled"),
        ([line(currentQuantity=0), line("Tip")], "cancelled"),
        ([line("E-book")], "delivered"),
    ],
)
def test_an_order_with_nothing_to_send_is_not_being_prepared(shopify, shop, lines, status):
    shopify.add_order(lines=lines, displayFulfillmentStatus="FULFILLMENT_NOT_REQUIRED")
    assert shop.backend.order("1001").status == status


def test_refunded_and_removed_items_are_not_offered_again(shopify, shop):
    lines = [line("Mug", "10.00", 3, currentQuantity=1), line("Lamp", currentQuantity=0), line("Torch")]
    # Two mugs were refunded, and an edit swapped the lamp for the torch.
    shopify.add_order(lines=lines, totalRefundedSet=money(20), transactions=[transaction(70)])
    order = shop.backend.order("1001")
    assert [(item.name, count) for item, count in OrderState(order, []).available] == [
        ("Mug", 1),
        ("Torch", 1),
    ]
    assert (order.total, order.refunded) == (70, 20)


def test_a_refund_does_not_make_a_split_payment_look_like_a_duplicate(shopify, shop):
    paid = [transaction(15, gateway="gift_card"), transaction(65)]
    shopify.add_order(lines=[line(currentQuantity=0), line("Torch")], transactions=paid)
    assert OrderState(shop.backend.order("1001"), []).overcharge == 0


def test_an_order_has_its_shipping_discount_link_and_last_event(shopify, shop):
    events = [
        {"status": "IN_TRANSIT", "city": "Leeds", "happenedAt": ago(1)},
        {"status": "CONFIRMED", "happenedAt": ago(4)},
    ]
    unsafe = parcel(trackingInfo=[{"url": "javascript:alert(1)"}])
    lamp = line(discountAllocations=[{"allocatedAmountSet": money(4)}])
    shopify.add_order(lines=[lamp], fulfillments=[unsafe, parcel(events)], currentShippingPriceSet=money(5))
    order = shop.backend.order("1001")
    assert (order.shipping, order.discount) == (5, 4)
    assert (order.tracking_url, order.last_event) == ("https://ups.example/1Z999", "In transit, Leeds")


@pytest.mark.parametrize(("is_included", "paid"), [(False, "77.00"), (True, "70.00")])
def test_an_item_is_worth_what_was_paid_for_it(shopify, shop, is_included, paid):
    lamp = line(quantity=2, discountAllocations=[{"allocatedAmountSet": money(10)}])
    lamp |= {"taxLines": [{"priceSet": money(7)}], "product": {"tags": ["Final Sale"]}}
    unpaid = [transaction(77, "AUTHORIZATION"), transaction(77, status="FAILURE")]
    shopify.add_order(
        lines=[lamp],
        taxesIncluded=is_included,
        transactions=[*unpaid, transaction(77, "CAPTURE")],
    )
    order = shop.backend.order("#1001")
    assert [(str(item.paid), item.final_sale) for item in order.items] == [(paid, True)]
    assert order.paid == Decimal(77)


def test_a_number_or_email_that_is_only_alike_finds_nothing(shopify, shop):
    shopify.add_order("#10011", "mojo@example.com")
    assert shop.backend.order("1001") is None
    assert shop.backend.orders_of("jo@example.com") == []


@pytest.mark.parametrize("text", ['1" OR name:"1001', "x\\", '\\" OR email:*', "* OR -name:(0)"])
def test_typed_text_stays_one_search_term(shopify, shop, text):
    shopify.add_order()
    shopify.add_order(text, text)
    assert [order.number for order in shop.backend.orders_of(text)] == [text]
    # Had the term been broken, the stand-in would have matched both.
    assert len(shop.backend._search("name", text, 9)) == 1


def test_orders_items_and_products_are_read_to_their_last_page(shopify, shop):
    for number in range(20):
        shopify.add_order(
            f"#{1000 + number}", lines=[line(f"Part {each}") for each in range(1 if number else 70)]
        )
    for number in range(260):
        shopify.add_variant(f"Part {number}", number)
    orders = shop.backend.orders_of("Jo@Example.com")
    assert (len(orders), orders[0].number, len(orders[-1].items)) == (20, "#1019", 70)
    assert len(shop.backend.products()) == 260


@pytest.mark.parametrize("changed", [{"stock_seconds": 0}])
def test_stock_is_live_and_only_for_what_is_on_sale(shopify, shop):
    shopify.add_variant("Trail Lamp", 7)
    shopify.add_variant("Map", 0, tracked=False)
    shopify.add_variant("Tent", -2, policy="CONTINUE")
    shopify.add_variant("Prototype", 5, publishedAt=None)
    products = shop.backend.products()
    assert [(each.stock, each.available, each.backorder) for each in products] == [
        (7, True, False),
        (None, True, False),
        (0, False, True),
    ]
    assert shop.backend.products() is products
    shopify.variants[0]["inventoryQuantity"] = 0
    assert not shop.backend.products()[0].available


def test_a_short_throttle_is_sat_out_and_a_long_one_is_not(shopify, shop):
    shopify.add_order()
    shopify.fail("Orders", 200, THROTTLED)
    assert shop.backend.order("#1001")
    assert shopify.requests[1].at - shopify.requests[0].at >= 0.3
    shopify.fail("Orders", 429, {}, {"Retry-After": "60"})
    with pytest.raises(BackendError, match="429"):
        shop.backend.order("#1001")


def test_an_expired_token_is_replaced(shopify, folder, monkeypatch):
    monkeypatch.delenv("SHOPIFY_ACCESS_TOKEN")
    monkeypatch.setenv("SHOPIFY_CLIENT_ID", "id")
    monkeypatch.setenv("SHOPIFY_CLIENT_SECRET", "secret")
    shopify.add_order()
    backend = connect(Shop.open(folder)).backend
    assert backend.order("#1001") == backend.order("#1001")
    shopify.tokens.clear()
    assert backend.order("#1001")
    assert len(shopify.seen("/oauth/")) == 2


@pytest.mark.parametrize("changed", [{"timeout_seconds": 0.1}])
@pytest.mark.parametrize(
    "answer",
    [(), (503, {}), (401, {}), (200, {"data": None, "errors": [{"message": "Access denied"}]})],
    ids=["silent", "down", "token", "scope"],
)
def test_with_shopify_down_nothing_is_guessed_and_three_failures_make_a_ticket(shopify, talk, answer):
    shopify.add_order()
    shopify.fail("graphql", *answer, times=99)
    first, _, third = (talk("Where is my order #1001?", who="jo") for _ in range(3))
    assert "can't reach our order system" in first.reply
    assert not first.tickets
    assert [ticket.priority for ticket in third.tickets] == ["high"]
