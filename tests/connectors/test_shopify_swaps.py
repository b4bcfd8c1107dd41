"""Exchanges and edits. Most are built as a flow would quote them, and confirmed through the executor."""

import sys
from decimal import Decimal

import pytest
from stand_ins.shopify_objects import line, money, transaction

from support_bot.connectors.shopify import exchanges
from support_bot.domain.order_state import OrderState
from support_bot.domain.pricing import quote
from support_bot.domain.records import Action, new_reference

KINDS = ("edit_order", "exchange")
WRITES = [("edit_order", "orderEditCommit"), ("exchange", "returnCreate"), ("exchange", "returnProcess")]
SWAPPED = [("Shirt - M", 1), ("Shirt - L", 1)]
CHEAPER = [("Shirt - M", 1), ("Shirt - S", 1)]


@pytest.fixture(autouse=True)
def no_request_lingers(monkeypatch):
    monkeypatch.setattr(exchanges, "IN_FLIGHT_SECONDS", 0)


@pytest.fixture
def placed(shopify):
    """Adds an order of two medium shirts, so that a repeated swap of one would go through."""

    def placed(kind, discount=0, **more):
        sizes = {"S": "30.00", "M": "40.00", "L": "40.00", "XL": "45.00"}
        made = {
            size: shopify.add_variant("Shirt", 5, price=sizes[size], options={"Size": size}) for size in sizes
        }
        off = [{"allocatedAmountSet": money(discount)}]
        shirts = line("Shirt - M", quantity=2, variant=made["M"], discountAllocations=off)
        return shopify.add_order(lines=[shirts], delivered=kind == "exchange", **more)

    return placed


@pytest.fixture
def confirm(desk):
    """Says yes to these terms, and takes staff's steps. Gives the action as it then stands."""
    executor, shop = desk.executor, desk.shop

    def confirm(kind, size=None, *, received=True, **changes):
        order, catalog = shop.backend.order("#1001"), shop.backend.products()
        wanted = [(each, 1) for each in catalog if each.variant == size]
        with executor.writing() as records:
            state = OrderState(order, records.ledger(order))
            terms = quote(kind, state, [(state.items[0], 1)], wanted, "", shop.settings.returns, catalog)
            action = Action(
                id=new_reference("ACT"),
                kind=kind,
                terms=f"change a shirt for {size}",
                order=order.number,
                amount=terms.amount or None,
                currency=order.currency,
                conversation=None,
                customer=order.email,
                signed_in=True,
                requested_at=shop.clock(),
                details=terms.details | {"refunded_before": "0"},
            )
            action, _ = executor.confirm(records, action.but(**changes), order)
        executor.flush()
        if action.state == "awaiting_approval":
            action = executor.approve(action.id, "ana")
        if action.state == "awaiting_return" and received:
            executor.received(action.id)
        with executor.reading() as records:
            return records.action(action.id)

    return confirm


def contents(order):
    return [(each["name"], each["currentQuantity"]) for each in order["lines"]]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("size", "refunded"), [("L", []), ("S", [10]), ("XL", [])])
def test_an_item_is_swapped_and_only_money_back_is_sent(shopify, placed, confirm, kind, size, refunded):
    order = placed(kind)
    assert confirm(kind, size).state == "done"
    assert (contents(order), shopify.refunded) == ([("Shirt - M", 1), (f"Shirt - {size}", 1)], refunded)


def test_removing_an_item_refunds_it_and_leaves_the_rest(shopify, placed, confirm):
    order = placed("edit_order")
    assert confirm("edit_order").state == "done"
    assert (contents(order), shopify.refunded) == ([("Shirt - M", 1)], [40])


def test_an_order_can_be_edited_twice(shopify, placed, confirm):
    order = placed("edit_order")
    assert [confirm("edit_order", "L").state for _ in range(2)] == ["done", "done"]
    assert contents(order) == [("Shirt - M", 0), ("Shirt - L", 1), ("Shirt - L", 1)]


def test_nothing_is_written_until_the_parcel_is_back(shopify, placed, confirm):
    placed("exchange")
    assert (confirm("exchange", "L", received=False).state, shopify.seen("mutation")) == (
        "awaiting_return",
        [],
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_discount_carries_over_so_that_shopify_bills_nothing(shopify, placed, confirm, kind):
    order = placed(kind, discount=12)
    assert (confirm(kind, "L").state, contents(order), shopify.refunded) == ("done", SWAPPED, [])
    assert shopify.seen('"percentValue":15.0') + shopify.seen('"percentage":15.0')


@pytest.mark.parametrize("kind", KINDS)
def test_a_sum_that_differs_from_the_terms_goes_to_staff(shopify, shop, placed, confirm, kind):
    order = placed(kind)
    shop.backend.products()
    shopify.variants[0]["price"] = "33.00"
    action = confirm(kind, "S")
    assert (action.state, contents(order), shopify.refunded) == ("awaiting_staff", [("Shirt - M", 2)], [])
    assert action.note == "Shopify works out 7.00 USD to refund, but the terms say 10.00 USD to refund."


@pytest.mark.parametrize(
    ("kind", "scope"), [("edit_order", "write_order_edits"), ("exchange", "write_returns")]
)
def test_without_its_scope_it_is_a_task(shopify, placed, confirm, kind, scope):
    placed(kind)
    shopify.scopes.remove(scope)
    action = confirm(kind, "S")
    assert (action.state, shopify.seen("mutation")) == ("awaiting_staff", [])
    assert scope in action.note


def test_a_replacement_is_always_a_task(shopify, placed, confirm):
    placed("exchange")
    assert (confirm("replace").state, shopify.seen("mutation")) == ("awaiting_staff", [])


def test_an_order_that_shopify_will_not_edit_is_a_task(shopify, placed, confirm):
    placed("edit_order", merchantEditable=False, merchantEditableErrors=["It is paid in instalments."])
    action = confirm("edit_order", "L")
    assert (action.state, action.note) == (
        "awaiting_staff",
        "Shopify cannot edit this order. It is paid in instalments.",
    )


@pytest.mark.parametrize("status", ["IN_PROGRESS", "PENDING_FULFILLMENT"])
@pytest.mark.parametrize("kind", ["edit_order", "cancel", "change_address"])
def test_an_order_at_the_warehouse_is_left_to_staff(shopify, placed, confirm, kind, status):
    placed(kind, displayFulfillmentStatus=status)
    others = {
        "cancel": {"details": {}, "amount": Decimal(80)},
        "change_address": {"details": {"address": "1 Bay St, Salem, OR 97301"}, "amount": None},
    }
    action = confirm(kind, **others.get(kind, {}))
    assert (action.state, shopify.seen("mutation")) == ("awaiting_staff", [])
    assert "warehouse" in action.note


@pytest.mark.parametrize("changed", [{"timeout_seconds": 1}])
@pytest.mark.parametrize(("kind", "cue"), WRITES)
@pytest.mark.parametrize(("answer", "takes_effect"), [((), True), ((502, {}), True), ((502, {}), False)])
def test_a_write_that_gets_no_answer_is_made_once(
    shopify, placed, confirm, settle, actions, kind, cue, answer, takes_effect
):
    order = placed(kind)
    shopify.fail(cue, *answer, takes_effect=takes_effect)
    confirm(kind, "S")
    settle()
    assert (actions()[0].state, contents(order), shopify.refunded) == ("done", CHEAPER, [10])
    assert len(shopify.returns.made) + len(shopify.edits.committed) == 1


def test_a_repeat_commits_the_same_edit_in_case_the_first_is_still_running(shopify, placed, confirm, settle):
    placed("edit_order")
    shopify.fail("orderEditCommit", 504, {})
    confirm("edit_order", "L")
    settle()
    first, second = (each.fields["variables"]["id"] for each in shopify.seen("orderEditCommit"))
    assert first == second


def test_a_return_that_may_still_be_running_is_waited_for(
    shopify, placed, confirm, settle, actions, monkeypatch
):
    monkeypatch.setattr(exchanges, "IN_FLIGHT_SECONDS", 600)
    placed("exchange")
    shopify.fail("returnCreate", 504, {})
    confirm("exchange", "L")
    assert (len(settle()), actions()[0].state, len(shopify.seen("returnCreate"))) == (1, "approved", 1)


def test_an_order_that_staff_edit_between_attempts_is_left_alone(
    shopify, placed, confirm, settle, actions, pausing
):
    order = placed("edit_order")
    shopify.fail("orderEditCommit", 503, {})
    confirm("edit_order", "S")
    order["lines"].append(line("Hat"))
    settle()
    assert (actions()[0].state, shopify.edits.committed, shopify.refunded) == ("failed", [], [])


@pytest.mark.parametrize(("kind", "cue"), [*WRITES, *((kind, "refundCreate") for kind in KINDS)])
@pytest.mark.parametrize("takes_effect", [False, True])
def test_staffs_retry_finishes_what_was_begun(
    shopify, placed, confirm, inbox, actions, kind, cue, takes_effect
):
    order = placed(kind)
    shopify.fail(cue, 400, {}, takes_effect=takes_effect)
    action = confirm(kind, "S")
    assert action.state == "failed"
    inbox.retry(action.id)
    assert (actions()[0].state, contents(order), shopify.refunded) == ("done", CHEAPER, [10])


def test_a_retry_does_not_repeat_a_refund_that_staff_made_by_hand(shopify, placed, confirm, inbox):
    order = placed("edit_order")
    shopify.fail("refundCreate", 400, {})
    action = confirm("edit_order", "S")
    order["transactions"].append(transaction(10, "REFUND"))
    inbox.retry(action.id)
    assert (contents(order), shopify.refunded) == (CHEAPER, [10])


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize(("kind", "cue"), WRITES)
def test_a_kill_just_after_a_write_leaves_one_swap(
    shopify, placed, confirm, desk, cli, settle, actions, monkeypatch, kind, cue
):
    monkeypatch.setattr(desk.executor, "flush", lambda: None)
    order, fault = placed(kind), shopify.fail(cue, takes_effect=True)
    confirm(kind, "S")
    worker = cli("worker")
    assert fault.reached.wait(120)
    worker.kill()
    worker.wait()
    assert settle() == []
    assert (actions()[0].state, contents(order), shopify.refunded) == ("done", CHEAPER, [10])
    assert len(shopify.seen(cue)) == 1


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("edit_order", "Please change one of the shirts in order #1001 to size S"),
        ("exchange", "I'd like to exchange one of the shirts in order #1001 for size S"),
    ],
)
def test_a_customers_own_words_reach_shopify(shopify, placed, talk, desk, kind, words):
    order = placed(kind)
    (action,) = talk(words, "yes", who="jo").actions
    assert (action.kind, shopify.seen("mutation")) == (kind, [])
    if kind == "exchange":
        action = desk.executor.received(action.id)
    else:
        # The cheaper order could lose its free shipping, so staff decide.
        action = desk.executor.approve(action.id, "ana")
    assert (action.state, contents(order), shopify.refunded) == ("done", CHEAPER, [10])
