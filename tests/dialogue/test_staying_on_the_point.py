"""An answer is for the place, the measure and the matter that were asked about."""

import pytest
from homeware import ORDERS, PRODUCTS, RETURNS_ADDRESS, order

from support_bot import Desk, Shop
from support_bot.extend import Product
from support_bot.understanding.slots.addresses import match_address

DELIVERY = """Most orders leave us within two working days.

## UK mainland

| Service | Time | Price |
|---|---|---|
| Standard | 2-4 working days | £4.95 |
| Next working day | 1 working day | £7.95 |

Standard delivery is free on mainland orders over £65.

## Islands

Parcels to Northern Ireland and the Isle of Man cost £12.95 and take 3-6 working days. \
Free delivery doesn't apply to these areas.
"""
ARTICLES = {
    "Delivery": DELIVERY,
    "How can I pay?": "We take Visa and PayPal. We don't offer Klarna.",
    "Do you offer a student discount?": "Students get 10% off.",
    "How long does a candle take to set?": "A candle normally takes about two days to set.",
    "Allergens": "Our soaps are suitable for vegans. The lip balms are not, because they contain beeswax.",
    "My kettle is leaking": "1. Empty it to below the line.\n2. Close the lid firmly.",
    "Lamp trouble": "No light at all? Don't worry. Work through these, with the plug out.\n\n"
    + "".join(
        f"{n}. Check the {part}, and see that it is pushed fully home and shows no sign of scorching.\n"
        for n, part in enumerate(["bulb", "fuse", "switch", "plug"], 1)
    ),
}
DESCRIBED = [
    Product(
        name="Tall Vase", sku="VASE", price=9, stock=5, description="It is 63cm tall. It takes two to lift."
    ),
    Product(name="Plant Pot", sku="POT", price=9, stock=5, description="It is 20cm tall, with a 14cm rim."),
    Product(name="Mint Lip Balm", sku="BALM", price=4, stock=5, description="A cooling balm in a tin."),
]


@pytest.fixture
def desk(clock, warmed):
    shop = Shop.from_dict(
        ARTICLES,
        orders=[*ORDERS, order("3001", "repaid", "delivered", ("MUG", 1), refunded=8)],
        products=[*PRODUCTS, *DESCRIBED],
        clock=clock,
        currency="GBP",
        returns={"window_days": 30, "address": RETURNS_ADDRESS},
    )
    shop.triage = warmed[0]
    return Desk(shop, None)


@pytest.mark.parametrize(
    "messages",
    [["how much is postage to the Isle of Man"], ["do you post to Belfast?", "can I get next day there?"]],
)
def test_an_island_gets_none_of_the_mainlands_terms(talk, messages):
    reply = talk(*messages).reply
    assert "£12.95" in reply
    assert "doesn't apply" in reply
    assert "mainland" not in reply


def test_a_height_is_not_given_as_a_width(talk):
    assert "63cm" in talk("how tall is the vase?").reply
    assert "63cm" not in talk("and how wide is it?").reply


def test_a_length_with_no_name_may_be_the_one_asked_for(talk):
    assert "14cm" in talk("how wide is the plant pot?").reply


def test_a_question_on_how_many_people_asks_for_no_person(talk):
    assert "TKT-" not in talk("can one person play this game?").reply


def test_a_count_is_not_searched_for(talk):
    assert "Plant Pot" in talk("how tall is the plant pot?", "have you got two in stock?").reply


def test_an_article_speaks_for_a_kind_of_product_with_its_contrast(talk):
    assert "The lip balms are not" in talk("are your lip balms suitable for vegans?").reply


def test_both_of_two_questions_on_policy_are_answered(talk):
    reply = talk("do you take klarna? also is there a NUS discount").reply
    assert "Klarna" in reply
    assert "10% off" in reply


def test_it_means_the_refund_that_was_asked_about(talk):
    reply = talk("have you refunded me yet?", "how long does it normally take", who="repaid")
    assert not reply.sources
    assert "candle" not in reply.reply


def test_a_fault_with_steps_needs_no_order(talk):
    reply = talk("it came faulty, I want a refund", "I don't have that, how do I stop my kettle leaking")
    assert "Empty it" in reply.reply


def test_a_fault_put_as_a_question_in_the_article_brings_its_steps(desk):
    assert "1. Check the bulb" in desk.shop.knowledge.search("no light at all").passage


@pytest.mark.parametrize(
    "wish", ["if it's not here by Friday I want my money back", "I'd rather it was resent"]
)
def test_a_wish_about_a_late_parcel_goes_on_its_ticket(talk, wish):
    assert "added this to your open ticket" in talk("my lamp hasn't come", wish, who="late").reply


def test_a_unit_that_is_also_the_number_keeps_the_whole_address():
    typed = "Holt Joinery, Unit 7 Canal Wharf, Shipley BD18 2AY"
    assert match_address(typed, None).text == typed
