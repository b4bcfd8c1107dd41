from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_bot.importing.order_sheets import read_orders
from support_bot.importing.outcome import Outcome
from support_bot.importing.source import ImportOptions

SHOPIFY = Path(__file__).parents[1] / "data" / "exports" / "shopify_orders.csv"
OPTIONS = ImportOptions("USD", datetime(2027, 1, 4, 12, tzinfo=UTC))
DAY = date(2026, 12, 20)


def read(text):
    Path("orders.csv").write_text(text, encoding="utf-8")
    return list(read_orders(Path("orders.csv"), OPTIONS, Outcome()))


def order(headings, *rows, status="processing"):
    lines = (f"1,a@example.com,{status},2026-12-01,{row}" for row in rows)
    (found,) = read("\n".join([f"order,email,status,placed,{headings}", *lines]))
    return found


def prices(order):
    return [(item.name, item.paid if item.is_priced else None) for item in order.items]


@pytest.mark.parametrize(
    ("item", "encoding", "is_told"),
    [
        ("Чашка", "cp1251", True),
        ("Ø 20 cm", "cp1252", True),
        ("Чашка", "utf-8", False),
        ("Cup", "cp1252", False),
    ],
)
def test_the_owner_is_told_when_an_encoding_was_assumed(item, encoding, is_told):
    text = f"order,email,status,placed,item,total\n1,a@example.com,shipped,2026-12-01,{item},5\n"
    Path("orders.csv").write_text(text, encoding=encoding)

    list(read_orders(Path("orders.csv"), OPTIONS, outcome := Outcome()))

    assert ["save it as UTF-8" in note for note in outcome.notes] == [True] * is_told


def test_a_plain_sheet_with_all_of_shopifys_columns_is_read_as_plain():
    found = order(
        "paid,total,item,quantity,price,final sale,delivered,tracking,address",
        f"yes,10,Cup,1,10,yes,{DAY},T1,1 Mill Road",
        status="delivered",
    )
    assert (found.items[0].final_sale, found.delivered, found.tracking, found.address) == (
        True,
        DAY,
        "T1",
        "1 Mill Road",
    )


def test_columns_that_a_shop_adds_to_shopifys_export_are_read():
    (found,) = read(
        "Name,Email,Financial Status,Fulfillment Status,Created at,Total,Lineitem name,Lineitem quantity,"
        "Lineitem price,Final sale,Tracking number,Delivered\n"
        f"#1,a@example.com,paid,fulfilled,2026-12-01,10,Cup,1,10,yes,T1,{DAY}"
    )
    assert (found.status, found.tracking, found.items[0].final_sale) == ("delivered", "T1", True)


@pytest.mark.parametrize(
    ("paid", "charges", "amounts"),
    [
        ("80", 2, [40, 40]),
        ("40", 2, [20, 20]),
        ("yes", 2, [40, 40]),
        ("80", "", [80]),
        ("no", 2, []),
        ("", 0, []),
    ],
)
def test_an_amount_paid_is_the_sum_of_the_charges(paid, charges, amounts):
    found = order("total,amount paid,charges", f"40,{paid},{charges}")
    assert [payment.amount for payment in found.payments] == amounts


def test_a_refunded_order_that_was_charged_twice_has_nothing_left():
    found = order("total,charges", "40,2", status="refunded")
    assert found.refunded == found.paid == 80


def test_a_line_with_no_price_is_marked_and_the_others_keep_theirs():
    assert prices(order("total,item,price", "90,Teapot,85", "90,Coaster,")) == [
        ("Teapot", 85),
        ("Coaster", None),
    ]
    assert prices(order("total,item", "90,Teapot", "90,Coaster")) == [("Teapot", None), ("Coaster", None)]
    assert prices(order("total,item", "90,Teapot and coaster")) == [("Teapot and coaster", None)]


@given(
    st.lists(st.none() | st.integers(0, 99), min_size=1, max_size=4),
    st.tuples(*[st.integers(2, 200)] * 5),
    st.integers(1, 3),
)
def test_items_never_come_to_more_than_was_paid(costs, amounts, charges):
    cells = ",".join(map(str, (*amounts, charges)))
    rows = (f"{cells},Item {at},{'' if cost is None else cost}" for at, cost in enumerate(costs))
    found = order("paid,total,shipping,tax,discount,charges,item,price", *rows)
    assert found.paid == amounts[0]
    assert 0 <= sum(item.paid for item in found.items) <= min(found.paid, found.total)


@pytest.mark.parametrize(
    ("status", "heading", "expected"),
    [
        ("processing", "Delivery date", ("processing", None, DAY)),
        ("shipped", "Delivery date", ("shipped", None, DAY)),
        ("delivered", "Delivery date", ("delivered", DAY, None)),
        ("processing", "Ship date", ("processing", None, None)),
        ("processing", "Delivered on", ("delivered", DAY, None)),
    ],
)
def test_a_date_that_may_be_a_promise_does_not_outrank_the_status(status, heading, expected):
    found = order(f"total,{heading}", f"5,{DAY}", status=status)
    assert (found.status, found.delivered, found.due) == expected


@pytest.mark.parametrize("item", ["Name", "Item Name"])
def test_woocommerces_order_headings_are_read_as_they_are(item):
    held, done = read(
        "Order Number,Order Status,Order Date,First Name (Billing),Last Name (Billing),Email (Billing),"
        "Address 1&2 (Shipping),City (Shipping),State Code (Shipping),Postcode (Shipping),"
        "Country Code (Shipping),Cart Discount Amount,Order Shipping Amount,Order Total Amount,"
        f"SKU,{item},Quantity,Item Cost\n"
        "501,On hold,2026-12-30 10:11,Al,Bo,a@example.com,,,,,,0,0,9,M,Blue Mug,1,9\n"
        "502,wc-completed,2026-12-30,Jo,Li,j@example.com,1 Elm St,Salem,MA,01970,US,4,5,41,M,Blue Mug,2,9\n"
        "502,wc-completed,2026-12-30,Jo,Li,j@example.com,1 Elm St,Salem,MA,01970,US,4,5,41,J,Jug,1,18"
    )
    assert (held.status, held.paid) == ("processing", 0)
    assert (done.name, done.address) == ("Jo Li", "1 Elm St, Salem, MA, 01970, US")
    assert (prices(done), done.shipping, done.discount) == ([("Blue Mug", 18), ("Jug", 18)], 5, 4)


def test_name_is_the_customers_unless_another_column_is():
    assert order("total,name,sku", "5,Jo Li,MUG").name == "Jo Li"
    found = order("total,name,customer", "5,Mug,Jo Li")
    assert (found.name, found.items[0].name) == ("Jo Li", "Mug")


def test_shipping_and_discount_are_unknown_only_without_their_columns():
    assert (order("total", "5").shipping, order("total", "5").discount) == (None, None)
    found = order("total,shipping,discount,tracking link", "5,2,,post.example/T1")
    assert (found.shipping, found.discount, found.tracking_url) == (2, 0, "https://post.example/T1")
    first, *_, free_shipping = read_orders(SHOPIFY, OPTIONS, Outcome())
    assert (first.shipping, first.discount, free_shipping.shipping) == (Decimal(5), Decimal(8), 0)
