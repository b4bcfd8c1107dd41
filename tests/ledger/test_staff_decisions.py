"""Offers of another amount, the switch that holds everything, and staff who disagree."""

from datetime import date
from decimal import Decimal

import pytest
from till import Till, bought, shirt

from support_bot.domain.orders import Item
from support_bot.errors import InputError, StateError
from support_bot.ledger.executor import Executor
from support_bot.staff.sweep import sweep

M = "Shirt - M"


@pytest.fixture
def till(clock):
    return Till(clock, bought(shirt(quantity=3), delivered=date(2026, 12, 5), placed=date(2026, 12, 1)))


@pytest.fixture
def claim(till):
    """120, so it is over the limit. It is made on the window's last day."""
    return till.ask("refund", {M: 3}, reason="damaged")


def test_a_lower_amount_is_an_offer_that_needs_a_yes_and_no_second_approval(till, claim, clock):
    clock.advance(days=2)
    till.executor.hold_all(True, "lee")

    offer = till.executor.approve(claim.id, "dana", amount=Decimal(50))

    assert (till.stored(claim).state, offer.state, offer.details["offered_by"]) == (
        "withdrawn",
        "proposed",
        "dana",
    )
    assert offer.terms == "refund $50.00 for 3 x Shirt - M on 1001"
    (notice,) = till.notices(claim)
    assert offer.terms in notice
    accepted = till.confirm(till.stored(offer))
    assert (accepted.state, accepted.amount, accepted.decided_by) == ("awaiting_staff", 50, "dana")


def test_a_lowered_claim_cannot_be_made_again_in_parts(till, claim):
    till.executor.approve(claim.id, "dana", amount=Decimal(50))
    assert till.ask("refund", {M: 2}, reason="damaged").holds == ["follows a refusal"]


def test_approving_for_the_amount_asked_is_a_plain_approval(till, claim):
    assert till.executor.approve(claim.id, "dana", amount=Decimal(120)).state == "awaiting_staff"


@pytest.mark.parametrize("amount", ["120.01", "-1", "0", "9.999", "NaN", "sNaN", "Infinity", "1e99"])
def test_a_wrong_amount_changes_nothing(till, claim, amount):
    with pytest.raises(InputError, match="Nothing changed"):
        till.executor.approve(claim.id, "dana", amount=Decimal(amount))
    assert (till.stored(claim), till.notices(claim)) == (claim, [])


def test_an_offer_that_gets_no_answer_goes_back_to_staff(till, claim, clock):
    offer = till.executor.approve(claim.id, "dana", amount=Decimal(50))
    clock.advance(hours=73)
    sweep(till.executor)
    with till.executor.reading() as records:
        (ticket,) = records.tickets_in(claim.conversation)
    assert (till.stored(offer).state, offer.id in ticket.summary) == ("expired", True)


@pytest.mark.parametrize("items", [[Item(name="Coaster", paid=90, is_priced=False)], []])
def test_staff_set_the_amount_for_an_item_with_no_price(clock, items):
    till = Till(clock, bought(*items, total=90))
    claim = till.ask("refund", {till.state().items[0].name: 1}, reason="damaged")
    assert (claim.amount, claim.holds) == (None, ["an item has no price, so set the amount"])

    with pytest.raises(StateError, match="with an amount"):
        till.executor.approve(claim.id, "dana")
    with pytest.raises(InputError, match="from 0 to 90"):
        till.executor.approve(claim.id, "dana", amount=Decimal(91))
    offer = till.executor.approve(claim.id, "dana", amount=Decimal(6))

    assert till.finish(till.confirm(offer)).amount == 6
    assert (till.state().refundable, till.left()) == (84, {})


def test_one_switch_makes_even_a_cancellation_wait(each_database, clock):
    orders = (bought(shirt(), status="processing", number=number) for number in ("1001", "1002"))
    till = Till(clock, *orders, database_url=each_database)
    for _ in range(2):
        Executor(till.shop).hold_all(True, "dana")
    assert (till.executor.holds_all(), till.ask("cancel").state) == (True, "awaiting_approval")

    till.executor.hold_all(False, "dana")

    assert till.ask("cancel", number="1002").state == "awaiting_staff"
    till.shop.database.close()


def test_an_approved_task_is_rejected_only_by_saying_that_it_was_not_paid(till, claim):
    till.executor.approve(claim.id, "dana")

    with pytest.raises(StateError, match="approved by dana"):
        till.executor.reject(claim.id, "lee")
    assert (till.stored(claim).state, till.left()) == ("awaiting_staff", {})

    assert till.executor.reject(claim.id, "lee", not_paid=True).state == "rejected"
    assert till.left() == {M: 3}
