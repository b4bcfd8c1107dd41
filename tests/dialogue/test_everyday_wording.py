"""Counts, changes of mind, courtesies and side questions, as customers word them."""

import pytest
from homeware import ARTICLES, ORDERS, PRODUCTS, TODAY, confirmed, order, terms

from support_bot import Desk, Shop
from support_bot.extend import Item, Product

RICE = [
    Product(name="Basmati Rice", variant=size, sku=sku, price=price, stock=20)
    for size, sku, price in (("12 oz", "SMALL", 4), ("2 lb", "LARGE", 9))
]
BAGS = (Item(name="Basmati Rice - 12 oz", sku="SMALL", quantity=3, paid=12),)
MORE_ORDERS = [
    order("2001", "rice", "processing", ("LIGHT BULBS", 2), days=0).model_copy(update={"items": BAGS}),
    order("2002", "split", "shipped", ("LAMP", 1), ("MUG", 1), days=2, partly_shipped=True),
    order("2003", "zip", "processing", ("LAMP", 1), days=0).model_copy(
        update={"address": "9 Elm St, Salem, OR 97301"}
    ),
    order("2004", "sent", "shipped", ("LAMP", 1), days=0, due=TODAY),
]
MORE_ARTICLES = {
    "paying": {
        "Which payment methods do you accept?": "We accept Visa, Mastercard and PayPal.",
        "Discount codes": "One code can be used for each order. Codes cannot be added after checkout.",
        "How long does a refund take?": "Refunds take 5 to 7 working days to appear.",
    }
}


@pytest.fixture
def desk(clock, warmed):
    shop = Shop.from_dict(
        ARTICLES | MORE_ARTICLES,
        orders=[*ORDERS, *MORE_ORDERS],
        products=[*PRODUCTS, *RICE],
        clock=clock,
        returns={"window_days": 30, "exchanges": True, "fee": 5},
    )
    shop.triage = warmed[0]
    return Desk(shop, None)


@pytest.mark.parametrize(
    "messages",
    [
        ["I only meant to order 2 bags not 3"],
        ["change the quantity to 2"],
        ["2 instead of 3 please"],
        ["remove 1 bag from the order"],
        ["I need to change my order", "quantity 2"],
        ["I need to change my order", "2"],
        ["I need to change my order", "the quantity", "2"],
        ["I want to change the quantity", "2"],
        ["take some out of my order", "1"],
        ["change one bag to 2 lb", "no!! I want two of the 12oz bags instead of three"],
        ["change one bag to 2 lb", "no. remove 1 bag from the order"],
    ],
)
def test_a_count_is_not_a_measure(talk, messages):
    assert terms(talk(*messages, who="rice")) == ("edit_order", {"SMALL": 1})


def test_a_figure_with_its_unit_is_a_variant(talk):
    reply = talk("I need to change my order", "2 lb", "2", who="rice")
    assert terms(reply) == ("edit_order", {"SMALL": 2}, {"LARGE": 2})


def test_a_larger_count_adds_to_the_order(talk):
    assert terms(talk("can I get 5 bags instead", who="rice")) == ("edit_order", {"SMALL": 2})


@pytest.mark.parametrize(
    "messages",
    [
        ["I'd like to return one candle", "5 bucks lol. no forget it, I'll keep it"],
        ["I'd like to return one candle", "only 5 back? no forget it"],
        ["I want to return some of my candles", "none. I don't want to return anything"],
    ],
)
def test_giving_up_drops_the_request_whatever_figures_it_holds(talk, messages):
    reply = talk(*messages, who="candles")
    assert (reply.asks, reply.pending, reply.tickets) == (None, None, [])


def test_keeping_the_rest_is_not_giving_up(talk):
    reply = talk("I want to return some of my candles", "just two, I'll keep the others", who="candles")
    assert terms(reply) == ("return", {"CANDLE": 2})


def test_a_guest_who_is_shopping_is_not_asked_for_an_order(talk):
    assert "order number" not in talk("can the blender crush ice?", "ok which one can then").reply


def test_a_guest_with_no_order_gets_their_new_question_answered(talk):
    reply = talk("I want to change my order", "I dont have an order. how much is the teapot")
    assert "$30.00" in reply.reply
    assert reply.asks is None


@pytest.mark.parametrize("courtesy", ["perfect,", "thanks!", "great."])
def test_a_message_that_asks_is_never_only_social(talk, courtesy):
    reply = talk("how much is the flannel shirt?", f"{courtesy} can I get that in green?")
    assert "Green" in reply.reply


@pytest.mark.parametrize("remark", ["ok paypal is fine", "ah, visa it is, thanks"])
def test_an_acknowledgement_does_not_get_the_answer_again(talk, remark):
    assert "Mastercard" in talk("which payment methods do you accept?").reply
    reply = talk(remark)
    assert "Mastercard" not in reply.reply
    assert reply.asks is None


def test_declining_a_person_with_a_remark_asks_nothing(talk):
    assert talk("can you gift wrap my order?", who="lamp").asks.slot == "person"
    assert talk("no I'll pay with paypal, thanks", who="lamp").reply == "No problem, I'll leave that."


def test_a_side_question_leaves_the_terms_as_they_were(talk):
    before = talk("I'd like to send the kettle back", who="kettle")
    reply = talk("wait why is there a fee? can i drop it at your cafe instead", who="kettle")
    assert "standard charge" in reply.reply
    assert "approve" not in reply.reply
    assert reply.pending.id == before.pending.id


def test_what_is_missing_from_a_partly_shipped_order_may_be_yet_to_come(talk):
    reply = talk("got the mug but the lamp is missing", who="split")
    assert reply.reply.startswith("Part of 2002")
    assert reply.asks.slot == "person"


def test_an_exchange_for_another_variant_needs_no_reason(talk):
    message = "Exchange. I received the red shirt but would prefer the green one. How do I go about that?"
    assert terms(talk(message, who="shirt")) == ("exchange", {"RED-M": 1}, {"GREEN-M": 1})


def test_a_zip_code_corrects_the_address_and_is_no_order_number(talk):
    reply = talk("wrong zip on my order, should be 97302", who="zip")
    assert "9 Elm St, Salem, OR 97302" in reply.pending.terms


def test_a_guest_is_not_shown_the_address_by_correcting_its_zip_code(talk):
    reply = talk("wrong zip on order 2003, should be 97302", "zip@example.com")
    assert reply.asks.slot == "address"
    assert "Elm" not in reply.reply


def test_a_yes_with_a_remark_picks_the_order_that_was_guessed(talk):
    reply = talk("change the address on order 9999", "yes that one. sorry about that", who="zip")
    assert reply.asks.slot == "address"


def test_goods_that_do_not_suit_go_back_without_a_menu(talk):
    reply = talk("kettle doesnt work with my stove, need to return", who="kettle")
    assert terms(reply) == ("return", {"KETTLE": 1})


def test_what_did_come_is_not_claimed(talk):
    reply = talk("the teapot wasnt in the box, only the mugs and coaster", "a refund", who="tea")
    assert terms(reply) == ("refund", {"TEAPOT": 1})


def test_a_late_parcel_is_reported_without_a_menu(talk):
    reply = talk("It's been over two weeks and still no lamp. what is going on", who="late")
    assert [ticket.reason for ticket in reply.tickets] == ["lost_parcel"]


def test_a_forgotten_code_gets_the_policy(talk):
    reply = talk("forgot to put in the HELLO code, can you apply it?", who="lamp")
    assert "cannot be added after checkout" in reply.reply
    assert "may be able" not in reply.reply


@pytest.mark.parametrize(
    ("remedy", "question", "answer"),
    [
        ("a refund", "Yes. How long till I see it?", "5 to 7 working days"),
        ("a replacement", "yes. do I have to mail the kettle back?", "send anything back"),
    ],
)
def test_a_question_beside_a_yes_is_answered_first(talk, remedy, question, answer):
    reply = talk("my kettle arrived broken", remedy, question, who="kettle")
    assert answer in reply.reply
    assert "straight away" not in reply.reply
    assert (reply.asks.slot, confirmed(reply)) == ("confirm", [])


def test_never_mind_is_noted_on_the_ticket(talk, inbox):
    reply = talk(
        "I need to skip my next subscription box", "oh I can do it myself then, never mind", who="tea"
    )
    (ticket,) = inbox.queue().tickets
    assert "no_longer_needed" in ticket.summary
    assert "no longer need" in reply.reply


def test_a_new_address_for_a_shipped_order_is_offered_a_person(talk):
    reply = talk("please change the delivery address of my order", who="sent")
    assert "return" not in reply.reply
    assert reply.asks.slot == "person"


@pytest.mark.parametrize("who", [None, "tea"])
def test_wanting_a_product_gets_its_price(talk, who):
    assert "$30.00" in talk("I want a teapot", who=who).reply


def test_what_is_fine_and_kept_is_left_out_of_the_return(talk):
    reply = talk("I want to return everything", "the mugs are fine, I'll keep them", who="tea")
    assert terms(reply) == ("return", {"TEAPOT": 1, "COASTER": 1})


def test_never_mind_does_not_withdraw_a_report_of_harm(talk, inbox):
    talk("my kettle caught fire", "never mind", who="kettle")
    (ticket,) = inbox.queue().tickets
    assert "no_longer_needed" not in ticket.summary


def test_asking_what_is_left_to_do_gets_the_state_of_the_request(talk):
    reply = talk("I'd like to send the kettle back", "yes", "thanks! is that everything?", who="kettle")
    assert "Your return from 1001" in reply.reply
