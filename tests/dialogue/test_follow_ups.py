"""What customers say in the middle of a request, or just after one."""

from datetime import timedelta
from decimal import Decimal

import pytest
from homeware import ARTICLES, ORDERS, PRODUCTS, RETURNS_ADDRESS, TODAY, confirmed, order, terms

from support_bot import Desk, Shop

MORE_ORDERS = [
    order("3001", "undated", "shipped", ("LAMP", 1), days=1),
    order("3002", "half", "shipped", ("LAMP", 1), ("MUG", 1), days=1, partly_shipped=True),
    order("3003", "unpaid", "processing", ("LAMP", 1), days=0).model_copy(update={"payments": ()}),
    order("3004", "owed", "processing", ("LAMP", 1), days=6).model_copy(update={"status": "cancelled"}),
    order("3005", "repaid", "processing", ("LAMP", 1), days=6, refunded=Decimal(45)).model_copy(
        update={"status": "cancelled"}
    ),
    order("3006", "twins", "delivered", ("RED-M", 1), ("GREEN-M", 1), ("TEAPOT", 1)),
    order("3007", "overdue", "shipped", ("LAMP", 1), days=9, due=TODAY - timedelta(3)),
]
SWAP = "please swap my shirt for a large"


@pytest.fixture
def desk(clock, warmed):
    shop = Shop.from_dict(
        ARTICLES,
        orders=[*ORDERS, *MORE_ORDERS],
        products=PRODUCTS,
        clock=clock,
        returns={"window_days": 30, "address": RETURNS_ADDRESS, "exchanges": True},
    )
    shop.triage = warmed[0]
    return Desk(shop, None)


@pytest.mark.parametrize(
    "message",
    [
        "could you gift wrap my order and write Happy Birthday on the card",
        "I forgot to put my 10% code in, can you apply it?",
        "can you upgrade it to next day please",
    ],
)
def test_an_extra_that_the_bot_cannot_arrange_is_offered_to_staff(talk, inbox, message):
    assert "can't arrange that myself" in talk(message, who="winter").reply
    assert not talk("yes", who="winter").pending
    (ticket,) = inbox.queue().tickets
    assert message in ticket.summary


def test_adding_a_product_goes_to_staff_even_as_an_answer(talk):
    reply = talk("I need to change my order", "neither, add a candle", who="winter")
    assert reply.tickets
    assert not reply.pending


@pytest.mark.parametrize("question", ["and where does the old one go", "do I have to send mine back?"])
def test_the_returns_address_is_given_after_an_exchange(talk, question):
    assert RETURNS_ADDRESS in talk(SWAP, "yes", question, who="shirt").reply


@pytest.mark.parametrize(
    ("aside", "answer"),
    [
        ("go on then. where do I send it?", "don't post it until"),
        ("how much?", "exactly what would happen"),
        ("how long will that take?", "2 to 4 working days"),
        ("is it definitely in stock?", "check our stock"),
        ("to my work address though", "order's own address"),
        ("What? I'm not cancelling, I said go ahead", "clear yes or no"),
    ],
)
def test_an_aside_is_answered_and_keeps_the_terms(talk, aside, answer):
    reply = talk(SWAP, aside, who="shirt")
    assert answer in reply.reply
    assert terms(reply) == ("exchange", {"RED-M": 1}, {"RED-L": 1})
    assert [action.kind for action in confirmed(talk("yes", who="shirt"))] == ["exchange"]


def test_the_terms_follow_every_aside(talk):
    reply = talk(SWAP, "how much?", "is it free?", "is it in stock?", "how much?", who="shirt")
    assert reply.reply.endswith("(yes or no)")


def test_passing_over_an_offer_goes_back_to_the_request_underneath(talk):
    reply = talk(SWAP, "who founded the company?", "actually make it XL", who="shirt")
    assert terms(reply) == ("exchange", {"RED-M": 1}, {"RED-XL": 1})
    assert not reply.tickets


def test_a_no_that_only_restates_the_request_keeps_it(talk):
    reply = talk("I ordered 3 light bulbs but only need 1", "no, just change it to 1", who="lamp")
    assert terms(reply) == ("edit_order", {"LIGHT BULBS": 2})
    assert "leaving 1," in reply.reply


def test_an_edited_order_is_summed_as_it_now_stands(talk, inbox):
    (edit,) = confirmed(talk("take the scarf off my order", "yes", who="winter"))
    inbox.done(edit.id, "sam")
    reply = talk("what's the total now", who="winter").reply
    assert "Beanie, at $15.00" in reply
    assert "$35.00" not in reply


def test_too_adds_an_item_to_the_terms(talk):
    reply = talk("I want to return the teapot", "oh and the coaster too", who="tea")
    assert terms(reply) == ("return", {"TEAPOT": 1, "COASTER": 1})


def test_an_answer_that_fits_two_items_narrows_the_list(talk):
    reply = talk("I want to return something", "the flannel shirt", who="twins").reply
    assert "more than one item" in reply
    assert "Teapot" not in reply
    assert terms(talk("both", who="twins")) == ("return", {"RED-M": 1, "GREEN-M": 1})


def test_a_late_answer_is_taken_after_the_offer_of_a_person(talk):
    assert "person" in talk("I want to return something", "the thingy", "the whatsit", who="twins").reply
    assert terms(talk("the teapot", who="twins")) == ("return", {"TEAPOT": 1})


def test_a_missing_part_is_a_fault_and_not_a_missing_item(talk):
    reply = talk("my blender came with one part missing, there's no lid", "a replacement", who="blender")
    assert "damaged or faulty" in reply.reply


def test_an_order_with_no_date_gets_the_usual_times(talk):
    assert "2 to 4 working days" in talk("when will my lamp come?", who="undated").reply
    assert "working days" not in talk("where is #2024?", who="years").reply


def test_a_part_shipment_says_what_is_unknown(talk):
    reply = talk("when is the rest coming?", who="half").reply
    assert "don't show which items" in reply
    assert reply.endswith("a person on our team?")


def test_an_unpaid_order_is_not_answered_with_a_list_of_cards(talk):
    reply = talk("why hasn't my order gone yet", "oh. how do I pay for it then?", who="unpaid").reply
    assert "can't take a payment" in reply


@pytest.mark.parametrize(("who", "money"), [("owed", "can't see a refund"), ("repaid", "$45.00 refunded")])
@pytest.mark.parametrize("question", ["what's happening with my order?", "where's my $45?"])
def test_a_cancelled_order_says_where_its_money_is(talk, who, money, question):
    assert money in talk(question, who=who).reply


def test_a_lost_parcel_quotes_no_delivery_terms(talk):
    reply = talk("tracking says delivered but I've had nothing", who="kettle")
    assert reply.tickets
    assert not reply.sources


def test_what_they_want_for_a_lost_parcel_goes_on_its_ticket(talk, inbox):
    assert "already looking" in talk("my parcel is late", "I want my money back", who="overdue").reply
    (ticket,) = inbox.queue().tickets
    assert "money back" in ticket.summary


def test_an_objection_to_a_refusal_is_not_looked_up(talk):
    reply = talk("I want to return my kettle", "Fair enough. Not even store credit?", who="old")
    assert "can't make an exception" in reply.reply


def test_a_correction_does_not_open_by_dropping_something(talk):
    reply = talk("who founded the company?", "no, I want to return my kettle", who="kettle")
    assert reply.reply.startswith("I can set up a return")


def test_one_answer_serves_two_questions(talk):
    reply = talk("How long does delivery take? And how many days is shipping?").reply
    assert reply.count("2 to 4 working days") == 1


def test_a_question_is_not_put_again_after_a_handoff(talk):
    assert talk("how much is it?").asks.slot == "product"
    reply = talk("get me a person", "lee@example.org").reply
    assert reply == "Thank you. The team will reach you at lee@example.org."


def test_a_correction_that_cannot_be_placed_asks_for_the_address_again(talk):
    reply = talk("please send my order to 22 Park Row, Leeds LS1 5HD", "no wait 24", who="winter")
    assert not reply.pending
    assert reply.asks.slot == "address"


@pytest.mark.parametrize(
    "remark", ["the courier left it out in the rain, it's ruined", "my kettle, honestly"]
)
def test_a_remark_on_their_own_goods_gets_no_article(talk, remark):
    reply = talk(remark, who="kettle")
    assert reply.outcome == "needs_reply"
    assert not reply.sources
