"""Returns, exchanges, replacements and edits: what they come to, and when they wait for staff."""

from datetime import date
from decimal import Decimal

import pytest
from till import PAT, Till, bought, shirt

from support_bot.domain.orders import Item, Payment
from support_bot.ledger.executor import SEND_INSTRUCTIONS
from support_bot.replay.sandbox import Sandbox

M, L = "Shirt - M", "Shirt - L"


@pytest.mark.parametrize(
    ("kind", "reason", "each", "back"),
    [
        ("return", "unwanted", 40, 74),
        ("return", "wrong_item", 40, 80),
        ("refund", "damaged", 40, 80),
        ("return", "unfit", 2, 0),
    ],
)
def test_the_fee_is_taken_once_and_never_for_the_shops_fault(clock, kind, reason, each, back):
    till = Till(clock, bought(shirt(quantity=2, each=each)), returns={"fee": 6})
    assert till.do(kind, {M: 2}, reason=reason).amount == back


@pytest.mark.parametrize(
    ("each", "size", "back", "owed"),
    [
        (40, "L", 0, None),
        (32, "L", 0, None),
        ("43.20", "L", 0, None),
        (40, "Kids", 15, None),
        (40, "XL", 0, "10.00"),
    ],
)
def test_an_exchange_states_the_difference_and_takes_no_fee(clock, each, size, back, owed):
    till = Till(clock, bought(shirt(each=each)), returns={"fee": 6})

    action = till.ask("exchange", {M: 1}, {size: 1}, "unfit")

    assert (action.amount, action.details.get("owed")) == (back, owed)
    assert action.state == ("awaiting_approval" if owed else "awaiting_return")


@pytest.mark.parametrize(
    "source",
    [[shirt(each=32)], [shirt("L")], [shirt(each=32, refunded=1), shirt("L")], [shirt(each=32), shirt("L")]],
)
def test_an_exchanged_item_is_worth_what_was_paid_whatever_the_source_shows(clock, source):
    other = Item(name="Mug", paid=20)
    till = Till(clock, bought(shirt(each=32), other))
    till.do("exchange", {M: 1}, {"L": 1}, "unfit")
    till.load(bought(*source, other, total=52))

    assert (till.left(), till.state().current_total) == ({L: 1, "Mug": 1}, 52)
    assert till.do("return", {L: 1}).amount == 32


@pytest.mark.parametrize("source", [shirt(quantity=3), shirt(quantity=2), shirt(quantity=3, refunded=1)])
def test_an_edit_counts_once_whatever_the_source_shows(clock, source):
    till = Till(clock, bought(shirt(quantity=3), status="processing"))
    till.do("edit_order", {M: 1})
    till.load(bought(source, status="processing", total=120))

    assert [(item.quantity, item.paid) for item in till.state().items] == [(2, 80)]
    assert till.ask("cancel").amount == 80


@pytest.mark.parametrize("source", [shirt(quantity=3), shirt(quantity=2), shirt(quantity=3, refunded=1)])
def test_an_edit_lowers_the_total_once_and_leaves_the_shipping_in_it(clock, source):
    till = Till(clock, bought(shirt(quantity=3), status="processing", total=125, shipping=5))
    till.do("edit_order", {M: 1})
    till.load(bought(source, status="processing", total=source.paid + 5, shipping=5))

    assert till.state().current_total == 85


def test_a_line_that_the_source_has_refunded_is_not_available(clock):
    till = Till(clock, bought(shirt(quantity=2, refunded=1), refunded=40))
    assert till.refusal(till.terms("return", {M: 2})) == "already_refunded"


@pytest.mark.parametrize(
    ("facts", "waits"),
    [
        ({}, False),
        ({"total": 85, "shipping": 5}, False),
        ({"discount": 8}, True),
        ({"shipping": 0}, True),
        ({"total": 75}, True),
        ({"at_warehouse": True}, True),
    ],
)
def test_an_edit_that_could_lose_a_discount_or_free_shipping_waits(clock, facts, waits):
    till = Till(clock, bought(shirt(quantity=2), status="processing", **facts))
    assert (till.ask("edit_order", {M: 1}).state == "awaiting_approval") == waits


def test_an_even_swap_loses_no_discount(clock):
    till = Till(clock, bought(shirt(each=32), status="processing", discount=8, shipping=0))
    assert till.ask("edit_order", {M: 1}, {"L": 1}).state == "awaiting_staff"


def test_an_edit_is_no_overcharge_on_an_order_paid_in_two_parts(clock):
    halves = [Payment(amount=40)] * 2
    till = Till(clock, bought(shirt(quantity=2), status="processing", payments=halves))
    till.do("edit_order", {M: 1})
    till.load(bought(shirt(), status="processing", payments=halves, refunded=40))
    assert till.state().overcharge == 0


@pytest.mark.parametrize("kind", ["cancel", "change_address"])
def test_an_order_at_the_warehouse_waits_for_staff(clock, kind):
    till = Till(clock, bought(shirt(), status="processing", at_warehouse=True))
    assert till.ask(kind).holds == ["the warehouse already has this order"]


@pytest.mark.parametrize(("demo", "state"), [(False, "awaiting_staff"), (True, "done")])
def test_a_replacement_is_sent_by_staff_and_uses_up_its_item(clock, demo, state):
    till = Till(clock, bought(shirt()), demo=demo)
    till.shop.backend.perform = pytest.fail

    assert till.ask("replace", {M: 1}, reason="damaged").state == state
    assert till.refusal(till.terms("refund", {M: 1}, reason="damaged")) == "already_refunded"


def test_damaged_wrong_and_missing_share_one_repeat_rule(clock):
    till = Till(clock, bought(shirt(quantity=2)))
    till.ask("replace", {M: 1}, reason="missing")
    assert till.ask("refund", {M: 1}, reason="wrong_item").holds == ["a repeat damage claim"]


@pytest.mark.parametrize(
    ("email", "address", "limit"),
    [
        (PAT, "9 Oak Road, Leeds", "customer's"),
        ("kim@example.org", "Kim Lo, 12 ELM ST., Austin 78701", "address's"),
    ],
)
def test_replacements_count_toward_the_limit_by_email_and_by_address(clock, email, address, limit):
    till = Till(
        clock, bought(shirt(quantity=2)), bought(shirt(), number="1002", email=email, address=address)
    )
    assert not till.ask("replace", {M: 2}, reason="damaged").holds
    second = till.terms("replace", {M: 1}, reason="damaged", number="1002")

    with (sandbox := Sandbox(till.shop)).writing() as records:
        replayed, _ = sandbox.confirm(records, second, till.orders["1002"])

    assert replayed.holds == till.confirm(second).holds
    assert any(f"{limit} limit" in reason for reason in replayed.holds)


def test_with_no_return_address_staff_are_told_to_send_instructions(clock):
    till = Till(clock, bought(shirt()), returns={"address": ""})
    action = till.ask("return", {M: 1})
    assert (action.state, action.note) == ("awaiting_return", SEND_INSTRUCTIONS)
    assert till.executor.received(action.id).note == ""


@pytest.mark.parametrize(
    ("placed", "return_by", "rule"),
    [
        (date(2026, 11, 2), date(2027, 1, 4), None),
        (date(2026, 11, 2), date(2027, 1, 3), "window_closed"),
        (date(2026, 10, 31), date(2027, 1, 4), "window_closed"),
    ],
)
def test_a_holiday_window_covers_only_its_own_orders_and_days(clock, placed, return_by, rule):
    holiday = {"placed_from": date(2026, 11, 1), "placed_to": date(2026, 12, 24), "return_by": return_by}
    till = Till(
        clock, bought(shirt(), placed=placed, delivered=date(2026, 11, 5)), returns={"holiday": holiday}
    )
    assert till.refusal(till.terms("return", {M: 1})) == rule


@pytest.mark.parametrize(
    ("reason", "days", "state"),
    [("damaged", 60, "awaiting_approval"), ("damaged", 59, "rejected"), ("missing", 60, "rejected")],
)
def test_a_fault_past_the_window_goes_to_staff_while_under_warranty(clock, reason, days, state):
    old = bought(shirt(), placed=date(2026, 11, 1), delivered=date(2026, 11, 5))
    assert (
        Till(clock, old, returns={"warranty_days": days}).ask("replace", {M: 1}, reason=reason).state == state
    )


@pytest.mark.parametrize(("reason", "rule"), [("unfit", "final_sale"), ("wrong_item", None)])
def test_a_final_sale_is_exchanged_only_for_the_shops_fault(clock, reason, rule):
    till = Till(clock, bought(shirt(final_sale=True)))
    assert till.refusal(till.terms("exchange", {M: 1}, {"L": 1}, reason)) == rule


def test_nothing_is_exchanged_on_an_order_that_was_refunded_in_full(clock):
    till = Till(clock, bought(shirt(), refunded=Decimal(40)))
    assert till.refusal(till.terms("exchange", {M: 1}, {"L": 1})) == "already_refunded"


def test_a_sheet_that_lowers_its_total_for_an_edit_does_not_lower_the_refund_twice(clock):
    till = Till(clock, bought(shirt(quantity=3), status="processing"))
    till.do("edit_order", {M: 1})
    till.load(bought(shirt(quantity=2), status="processing"))
    assert till.do("cancel").amount == 80


def test_an_added_item_is_counted_once_after_its_product_is_renamed(clock):
    till = Till(clock, bought(shirt(quantity=2)))
    till.do("exchange", {M: 1}, {"M": 2})
    till.load(bought(Item(name="Tee", sku="SH-M", quantity=3, paid=120)))
    assert sum(till.left().values()) == 3
    till.ask("exchange", {"Tee": 1}, {"L": 1})
    assert sum(till.left().values()) == 2


def test_variants_that_share_a_sku_are_claimed_one_by_one(clock):
    till = Till(clock, bought(*(Item(name=name, sku="SH", paid=40) for name in (M, L))))
    twice = [till.terms("return", {L: 1}) for _ in range(2)]
    assert [till.confirm(each).state for each in twice] == ["awaiting_return", "rejected"]
    assert till.left() == {M: 1}
