"""What a customer plainly asks for is served, and nothing is said twice or once it is out of date."""

import pytest
from homeware import ARTICLES, ORDERS, PRODUCTS, RETURNS_ADDRESS, order, terms

from support_bot import Desk, Shop
from support_bot.staff.evidence import wants_photo

PAYING = {
    "When am I charged?": "Your card is charged when you place the order. All prices include VAT.",
    "Discounts": "Club members get 10% off with their club's code. Only one code can be used per order.",
    "Price match": "We match any shop's price on an identical item.",
    "Can I buy a spare lid?": "A spare lid for any teapot costs $5.",
}


@pytest.fixture
def desk(clock, warmed):
    shop = Shop.from_dict(
        ARTICLES | {"paying": PAYING},
        orders=[*ORDERS, order("2001", "short_of_one", "delivered", ("LAMP", 1), ("CANDLE", 3))],
        products=PRODUCTS,
        clock=clock,
        returns={"window_days": 30, "address": RETURNS_ADDRESS, "exchanges": True},
    )
    shop.triage = warmed[0]
    return Desk(shop, None)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ("S is smaller mate. i'll just send it back for a refund then", "return"),
        ("red XL would swamp me, I want my money back", "return"),
        ("I'll just return it", "return"),
        ("red L please, and I'll send this one back", "exchange"),
        ("red L, otherwise a refund", "exchange"),
        ("I don't want a refund, red L please", "exchange"),
    ],
)
def test_a_remedy_that_is_asked_for_beats_a_variant_that_is_mentioned(talk, answer, kind):
    assert talk("I'd like to exchange my shirt", who="shirt").asks.slot == "variant"
    assert talk(answer, who="shirt").pending.kind == kind


@pytest.mark.parametrize(
    "question",
    ["is it free to send them back?", "can I send it back for free?", "how long does a refund take?"],
)
def test_a_question_on_sending_it_back_leaves_the_exchange_open(talk, question):
    assert not talk("I'd like to exchange my shirt", question, who="shirt").pending
    assert talk("red L", who="shirt").pending.kind == "exchange"


@pytest.mark.parametrize("question", ["did you get the kettle back", "any news?"])
def test_the_outcome_is_told_once_and_without_the_news_before_it(talk, desk, question):
    (action,) = talk("I want to return the kettle, I don't need it", "yes", who="kettle").actions
    with desk.executor.writing() as records:
        for state in ("awaiting_staff", "done"):
            desk.executor.settle(records, records.action(action.id).but(state=state))
    reply = talk(question, who="kettle")
    assert reply.reply.count("has been refunded") == 1
    assert "hasn't happened yet" not in reply.reply
    assert not reply.asks


def test_news_of_a_replacement_gives_delivery_times_only_when_asked(talk):
    talk("the kettle arrived broken, please send a replacement", "yes", who="kettle")
    assert "working days" not in talk("any news?", who="kettle").reply
    assert "working days" in talk("when will it turn up", who="kettle").reply


def test_a_photo_is_wanted_only_while_there_is_something_to_decide(talk, desk):
    (claim,) = talk("the kettle arrived broken, please send a replacement", "yes", who="kettle").actions
    with desk.executor.reading() as records:
        action = records.action(claim.id)
        assert wants_photo(records, "kettle", [action.but(state="awaiting_approval")])
        assert not wants_photo(records, "kettle", [action.but(state="awaiting_staff")])


def test_saying_again_that_there_is_no_number_is_understood(talk):
    assert talk("where is my order", "I said I dont have it. its a lamp").asks.slot == "person"


def test_a_guest_with_no_order_who_wants_a_price_is_not_asked_for_one_again(talk):
    assert talk("my teapot arrived broken").asks.slot == "order"
    reply = talk("dont have it, bought it in your shop years ago. how much is a spare lid?")
    assert "$5" in reply.reply
    assert not reply.asks


def test_a_request_for_a_receipt_gets_no_article_on_tax(talk):
    reply = talk("Can I have a VAT receipt for the kettle please", who="kettle")
    assert reply.outcome == "escalated"
    assert "include VAT" not in reply.reply


def test_trouble_that_only_finds_the_same_passage_gets_the_offer_of_a_person(talk):
    reply = talk("my discount code isnt working at checkout", "yes its my club code, it says invalid")
    assert reply.asks.slot == "person"
    assert talk("yes").outcome == "escalated"


def test_a_price_seen_elsewhere_gets_the_policy_on_matching(talk):
    assert "We match" in talk("Seen the blender for $45 at Kitchen World, can you do it for that").reply


def test_a_new_question_with_the_same_answer_gets_no_apology(talk):
    reply = talk("How do I get a stain out of a shirt?", "how should I wash a stained shirt?").reply
    assert reply.startswith("This is still the best answer I have:")
    assert "Soak it" in reply


@pytest.mark.parametrize(
    "message",
    ["ok. if its lost id rather just have my money back", "theres nothing to return it never came!"],
)
def test_wanting_money_back_for_a_parcel_being_traced_goes_on_its_ticket(talk, message):
    reply = talk("my order still hasn't arrived", message, who="late")
    assert "added this to your open ticket" in reply.reply
    assert not reply.asks


def test_packaging_and_displeasure_hide_neither_the_damage_nor_the_item(talk):
    claim = "opened the crate and the spout on the teapot is snapped clean off. not happy"
    assert terms(talk(claim, "a replacement", who="tea")) == ("replace", {"TEAPOT": 1})


def test_the_number_that_was_paid_for_says_which_item_is_short(talk):
    reply = talk("only 2 jars in the box, paid for 3", "a refund", who="short_of_one")
    assert terms(reply) == ("refund", {"CANDLE": 1})


def test_have_you_got_is_a_question(talk):
    assert "in stock" in talk("have you got the flannel shirt in a small").reply


def test_a_shopper_with_nothing_in_mind_is_asked_what_kind_of_thing(talk):
    assert "What kind of thing" in talk("looking for something for my grandson hes 8").reply
