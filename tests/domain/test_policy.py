"""The pure rules, and how they treat what an export leaves out."""

from contextlib import nullcontext
from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_bot import Desk, Shop
from support_bot.config.settings import Returns
from support_bot.domain import policy
from support_bot.domain.order_state import OrderState
from support_bot.domain.orders import Item, Order, Payment
from support_bot.errors import StateError
from support_bot.staff.sweep import sweep

TODAY = date(2027, 1, 4)
THIRTY_DAYS = Returns(window_days=30)
RETURN_ALL = "I want to return everything in #1001"
RETURN_ONE = "return one mug from #1001"
ALL_BROKEN = "everything in #1001 arrived broken, refund please"


def ago(days):
    return TODAY - timedelta(days)


def order(**facts):
    mugs = Item(name="Mug", quantity=4, paid=40)
    usual = {
        "number": "#1001",
        "email": "pat@example.org",
        "status": "delivered",
        "placed": ago(90),
        "items": [mugs],
    }
    return Order(**usual | {"total": 40, "currency": "USD", "payments": [Payment(amount=40)]} | facts)


def talk_about(clock, bought, *messages, **settings):
    shop = Shop.from_dict({}, orders=[bought], clock=clock, **{"returns": THIRTY_DAYS} | settings)
    desk = Desk(shop)
    return desk, [desk.reply(message, "c", bought.email) for message in messages][-1]


@given(st.integers(0, 90))
def test_the_window_includes_its_last_day(days):
    assert policy.window(order(delivered=ago(days)), THIRTY_DAYS, TODAY) == (
        "open" if days <= 30 else "closed"
    )


@pytest.mark.parametrize(
    ("days", "window"),
    [(2, "doubtful"), (7, "open"), (30, "open"), (31, "doubtful"), (37, "doubtful"), (38, "closed")],
)
def test_with_no_delivery_date_the_window_runs_from_shipping_plus_an_allowance(days, window):
    assert policy.window(order(status="shipped", shipped=ago(days)), THIRTY_DAYS, TODAY) == window


def test_a_doubtful_window_goes_to_staff(clock):
    _, reply = talk_about(clock, order(status="shipped", shipped=ago(34)), RETURN_ALL, "yes")
    assert reply.outcome == "awaiting_approval"


def test_with_no_window_set_the_bot_states_none(clock):
    _, reply = talk_about(clock, order(delivered=ago(3)), "I want to return #1001", returns={})
    assert (reply.outcome, reply.actions) == ("escalated", [])
    assert "days" not in reply.reply


def test_a_refund_is_net_of_what_went_back_elsewhere(clock):
    _, reply = talk_about(clock, order(delivered=ago(3), refunded=25), ALL_BROKEN, "yes")
    assert (reply.actions[0].amount, reply.outcome) == (Decimal(15), "awaiting_approval")


def test_an_unpaid_order_is_cancelled_with_no_refund(clock):
    _, reply = talk_about(clock, order(status="processing", payments=[]), "cancel #1001")
    assert reply.pending.terms == "cancel #1001 (Mug)"


def test_where_the_bot_cannot_write_staff_do_it_and_the_customer_is_told_so(clock):
    desk, reply = talk_about(clock, order(status="processing"), "cancel #1001", "yes")
    assert reply.actions[0].state == "awaiting_staff"
    assert "hasn't happened yet" in reply.reply
    desk.executor.done(reply.actions[0].id)
    assert desk.news("c")[0].text.startswith("#1001 is cancelled")


@pytest.mark.parametrize("source_says", [0, 10])
def test_our_refund_counts_once_whether_or_not_the_source_has_caught_up(clock, source_says):
    desk, reply = talk_about(
        clock, order(delivered=ago(3)), "one mug in #1001 arrived broken, refund please", "yes"
    )
    done = desk.executor.done(reply.actions[0].id)
    assert OrderState(order(refunded=source_says), [done]).refundable == 30


class Source:
    """A shop whose one order a test can change, and which can carry actions out."""

    def __init__(self, clock, monkeypatch, *, performs=False, **facts):
        self.facts, self.paid_out, self.fault = {"delivered": ago(3)} | facts, [], None
        shop = Shop.from_dict({}, clock=clock, returns=THIRTY_DAYS)
        monkeypatch.setattr(shop.backend, "order", lambda number: order(**self.facts))
        monkeypatch.setattr(shop.backend, "orders_of", lambda email: [order(**self.facts)])
        if performs:
            monkeypatch.setattr(shop.extensions, "performer", lambda kind: self.perform)
        self.desk = Desk(shop)
        self.executor = self.desk.executor

    def perform(self, action):
        self.paid_out.append(action.amount)
        if fault := vars(self).pop("fault", None):
            fault()

    def ask(self, request):
        """Says yes to whatever the request brings, in a new conversation."""
        name = self.desk.reply(request, customer="pat@example.org").conversation
        return next(iter(self.desk.reply("yes", name, "pat@example.org").actions), None)

    def finish(self, action):
        steps = {"awaiting_return": self.executor.received, "awaiting_staff": self.executor.done}
        steps["awaiting_approval"] = lambda reference: self.executor.approve(reference, "lee")
        while action.state in steps:
            action = steps[action.state](action.id)
        return action


def time_out():
    raise TimeoutError


def test_a_new_spelling_of_an_orders_number_keeps_its_ledger(clock, monkeypatch):
    source = Source(clock, monkeypatch)
    source.finish(source.ask(RETURN_ALL))
    source.facts["number"] = "1001"
    assert source.ask(RETURN_ALL) is None


def test_a_refund_made_elsewhere_between_two_of_ours_is_not_forgotten(clock, monkeypatch):
    source = Source(clock, monkeypatch)
    source.finish(source.ask(RETURN_ONE))
    source.facts["refunded"] = 10 + 15
    source.finish(source.ask(RETURN_ONE))
    assert source.ask(RETURN_ALL).amount == 5


def test_our_refund_is_not_taken_for_another_while_staff_have_yet_to_mark_it_done(clock, monkeypatch):
    source = Source(clock, monkeypatch)
    first = source.executor.received(source.ask(RETURN_ONE).id)
    source.facts["refunded"] = 10
    source.finish(source.ask(RETURN_ONE))
    source.finish(first)
    assert source.ask(RETURN_ALL).amount == 20


def test_a_return_that_may_have_been_refunded_by_hand_meanwhile_goes_to_staff(clock, monkeypatch):
    source = Source(clock, monkeypatch, performs=True)
    action = source.ask(RETURN_ONE)
    source.facts["refunded"] = 10
    action = source.executor.received(action.id)
    assert (action.state, source.paid_out) == ("awaiting_staff", [])
    assert "refunded elsewhere" in action.note


def test_a_cancellation_whose_result_is_unknown_is_not_repeated_without_staff(clock, monkeypatch):
    source = Source(clock, monkeypatch, performs=True, status="processing", delivered=None)
    source.fault = time_out
    assert [source.ask("cancel #1001").state for _ in range(2)] == ["failed", "awaiting_approval"]
    assert source.paid_out == [40]


@pytest.mark.parametrize("is_replaced", [True, False])
def test_a_failed_refund_can_be_marked_done_unless_another_took_its_place(clock, monkeypatch, is_replaced):
    source = Source(clock, monkeypatch, performs=True)
    source.fault = time_out
    failed = source.ask(ALL_BROKEN)
    if is_replaced:
        source.finish(source.ask(ALL_BROKEN))
    source.facts["refunded"] = 40
    with pytest.raises(StateError, match="another request") if is_replaced else nullcontext():
        assert source.executor.done(failed.id).state == "done"


def test_a_slow_refund_that_was_given_up_for_dead_still_ends_done(clock, monkeypatch):
    source = Source(clock, monkeypatch, performs=True)
    source.fault = lambda: (clock.advance(minutes=11), sweep(source.executor))
    action = source.ask("one mug in #1001 arrived broken, refund please")
    with pytest.raises(StateError, match="is done"):
        source.executor.retry(action.id)
    assert source.paid_out == [10]


def test_a_cancellation_does_not_keep_money_that_was_charged_after_its_terms(clock, monkeypatch):
    source = Source(clock, monkeypatch, performs=True, status="processing", delivered=None, payments=[])
    source.desk.reply("cancel #1001", "c", "pat@example.org")
    del source.facts["payments"]
    (action,) = source.desk.reply("yes", "c", "pat@example.org").actions
    assert (action.state, source.paid_out) == ("awaiting_staff", [])
    assert "40 USD" in source.executor.done(action.id).note
