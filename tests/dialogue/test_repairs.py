"""The bot keeps the thread through corrections, side questions, pauses and closings."""

from decimal import Decimal
from itertools import pairwise

import pytest
from homeware import confirmed, homeware_desk, terms


@pytest.fixture
def home(clock, warmed):
    desk = homeware_desk(clock, warmed)
    return lambda *messages, who=None: [
        desk.reply(each, "c", who and f"{who}@example.com") for each in messages
    ][-1]


@pytest.mark.parametrize(
    "message",
    ["Hi, my debit card keeps being rejected at checkout", "hello there, my payment won't go through"],
)
def test_a_greeting_does_not_swallow_the_request(home, message):
    assert "billing address" in home(message).reply


@pytest.mark.parametrize(
    "closing",
    [
        "no thanks, that's all I need",
        "fine",
        "oops already did. thx anyway",
        "nope, we're good",
        "ah right, cheers then",
        "that's me sorted",
    ],
)
def test_a_closing_is_no_question(talk, desk, inbox, closing):
    reply = talk("how do I reset my password?", closing, who="jo")
    desk.end("jo")
    assert (reply.asks, reply.gaps, reply.tools, inbox.queue().tickets) == (None, [], [], [])


@pytest.mark.parametrize("no", ["no its ok", "nah don't bother", "No thank you, it's not important"])
def test_a_no_to_a_person_is_respected(talk, desk, inbox, no):
    assert talk("do you run pottery classes?", who="jo").asks.slot == "person"
    talk(no, "do you have a loyalty scheme for astronauts?", who="jo")
    desk.end("jo")
    assert inbox.queue().tickets == []


@pytest.mark.parametrize("pause", ["one sec, let me check", "oops", "hang on I'll look it up"])
def test_a_pause_loses_nothing(talk, pause):
    assert talk("where is ORD-12345?", "sam@example.com", pause).asks.slot == "order"
    reply = talk("alex@example.com")
    assert ("TRK-987654321" in reply.reply, reply.tickets) == (True, [])


@pytest.mark.parametrize(
    "correction",
    ["sorry, I miscounted, there is a fourth", "add one more", "make that 4", "wait, four not three"],
)
def test_a_count_can_be_corrected(home, correction):
    reply = home("3 of the candles arrived broken, refund please", correction, who="candles")
    assert terms(reply) == ("refund", {"CANDLE": 4})
    assert [action.state for action in reply.actions] == ["withdrawn", "proposed"]


def test_an_email_can_be_corrected(talk):
    assert (
        "TRK-987654321"
        in talk("where is ORD-12345?", "bob@example.com", "not bob@example.com, it's alex@example.com").reply
    )


@pytest.mark.parametrize("correction", ["sorry, typo: lee@example.org", "actually use lee@example.org"])
def test_a_contact_can_be_corrected(talk, inbox, correction):
    talk("human please", "lee@exmaple.org", correction)
    assert [ticket.contact for ticket in inbox.queue().tickets] == ["lee@example.org"]


@pytest.mark.parametrize("yes", ["yes, I no longer need it", "yeah, it takes up too much space"])
def test_a_yes_with_a_reason_is_a_yes(home, yes):
    assert [action.kind for action in confirmed(home("I want to return my kettle", yes, who="kettle"))] == [
        "return"
    ]


@pytest.mark.parametrize(
    ("answer", "outcome", "told"),
    [
        ("done", "needs_reply", "Did that step help?"),
        ("ok I've just done that", "needs_reply", "Did that step help?"),
        ("ok that seemed to work", "resolved", "Glad"),
        ("thanks, I'll try that", "needs_reply", "Take your time"),
        ("nope, no different", "needs_reply", "next step"),
    ],
)
def test_troubleshooting_hears_how_a_step_went(talk, answer, outcome, told):
    reply = talk("the app keeps crashing", answer)
    assert (reply.outcome, told in reply.reply) == (outcome, True)


def test_troubleshooting_can_turn_into_a_claim(talk):
    reply = talk("two of the widgets from ORD-44556 won't turn on", "just refund those two", "yep", who="sam")
    (action,) = confirmed(reply)
    assert (action.kind, action.reason, action.items[0].quantity) == ("refund", "damaged", 2)


@pytest.mark.parametrize("second", ["it hasn't come", "still waiting for it"])
def test_a_request_can_be_split_over_messages(talk, second):
    assert "TRK-987654321" in talk("I ordered a premium widget", second, who="alex").reply


@pytest.mark.parametrize(
    "message", ["yes i know its out of stock. WHEN is it back", "when do chargers come back"]
)
def test_the_product_stays_in_focus(talk, message):
    assert "12 January" in talk("is the charger in stock?", message).reply


def test_it_is_the_product_whose_page_they_are_on(desk):
    assert "48 hours" in desk.reply("how long does its battery last?", product="WID-DELUXE").reply


@pytest.mark.parametrize(
    "message", ["can i return it if i dont like it", "can I send it back if it doesn't fit?"]
)
def test_a_what_if_about_returning_opens_no_return(talk, message):
    reply = talk(message)
    assert (reply.intents, "order number" in reply.reply) == (["question"], False)


def test_someone_who_has_not_ordered_gets_the_policy(talk):
    talk("I want to send something back if I don't like it")
    reply = talk("I haven't ordered yet")
    assert reply.asks is None
    assert "30 days" in talk("what if I don't like it, can I send it back?", conversation="b").reply


@pytest.mark.parametrize("message", ["Can it hold a 6500 lb van?", "does it work with the 2019 model?"])
def test_a_figure_is_not_always_an_order(talk, message):
    asks = talk(message).asks
    assert not asks or asks.slot not in ("order", "email")


def test_a_reference_is_known_later_to_its_owner_alone(talk):
    (action,) = talk("return ORD-24680", "yes", who="jo").actions
    assert "ORD-24680" in talk(f"what happened to {action.id}?", who="jo", conversation="later").reply
    for other in ("sam", None):
        assert "ORD-24680" not in talk(f"what happened to {action.id}?", who=other).reply


@pytest.mark.parametrize(
    "message",
    [
        "My son got something sticky all over his shirt, how do I get the stain out?",
        "Would the black smoke colour give a full blackout?",
        "I made this purchase on 2026-12-20",
        "my toddler got jam on her top, what's the best way to wash it",
        "Do you do exchanges?",
        "can I pick up in person?",
        "is it possible to collect from you?",
    ],
)
def test_an_ordinary_message_makes_no_ticket(home, message):
    assert home(message).tickets == []


def test_safety_advice_suits_any_product(talk):
    reply = talk("this sweater gave me a rash")
    assert ([ticket.priority for ticket in reply.tickets], "plug" in reply.reply) == (["urgent"], False)


def test_an_injury_report_that_is_too_long_still_gets_advice(talk):
    reply = talk("The charger exploded and burned my hand. " + "It was a long day. " * 1200)
    assert reply.reply.startswith("Please stop using")
    assert [ticket.priority for ticket in reply.tickets] == ["urgent"]


def test_a_side_question_comes_back_to_the_open_one(home):
    reply = home("I want a refund for my kettle", "who pays for the postage?", who="kettle")
    assert ("prepaid label" in reply.reply, reply.asks.slot) == (True, "reason")
    assert terms(home("I don't want it", who="kettle")) == ("return", {"KETTLE": 1})


def test_an_unclear_answer_is_asked_once_more_and_then_a_person_is_offered(home):
    assert home("the candles arrived broken", "purple", who="candles").asks.slot == "items"
    assert home("purple", who="candles").asks.slot == "person"


@pytest.mark.parametrize("message", ["hello", "where is ORD-12345?", "how long does shipping take?"])
def test_no_reply_is_given_twice_running(talk, message):
    replies = [talk(message, who="alex").reply for _ in range(4)]
    assert all(one != other for one, other in pairwise(replies))


def test_a_price_that_falls_before_the_yes_gets_new_terms(talk, shop, monkeypatch):
    talk("ORD-24680 arrived broken, refund please", who="jo")
    order = shop.backend.order("ORD-24680")
    cheaper = order.model_copy(update={"items": (order.items[0].model_copy(update={"paid": Decimal(20)}),)})
    monkeypatch.setattr(shop.backend, "order", lambda number: cheaper)
    reply = talk("yes", who="jo")
    assert (confirmed(reply), reply.pending.amount) == ([], 20)


@pytest.mark.parametrize("answer", ["2", "2 - too loud", "None of those really. 2 I guess"])
def test_a_numbered_answer_may_come_with_a_remark(home, answer):
    assert home("I want a refund", answer, who="kettle").pending.kind == "return"


def test_a_postcode_does_not_make_a_second_request(home):
    text = "Wrong address on 1006. I put my old address. Please send to 7 Lake Rd, Madison, WI 53704."
    assert "7 Lake Rd, Madison, WI 53704" in home(text, who="winter").pending.terms
    assert home("yes", who="winter").asks is None


def test_asking_again_after_a_refusal_reaches_a_person(home):
    reply = home("I want to return my kettle", "I want to return my kettle", who="old")
    assert [ticket.reason for ticket in reply.tickets] == ["dispute"]


def test_a_question_on_sending_it_back_does_not_choose_the_remedy(home):
    reply = home("my kettle arrived broken", "Do I need to post it back?", who="kettle")
    assert (reply.pending, reply.asks.slot) == (None, "remedy")


def test_a_guests_contact_is_not_replaced_by_an_email_that_they_mention(home):
    home("I want to talk to a person", "bob@example.com")
    assert "sam@" not in home("It was a gift from Sam Okafor, sam@example.com").reply
    assert "rob@example.com" in home("sorry, my email is rob@example.com").reply


def test_an_answer_with_the_order_may_also_give_the_items(talk):
    reply = talk("I want a refund", "ORD-44556. Two of the widgets arrived broken", who="sam")
    assert reply.pending.amount == Decimal("139.98")


@pytest.fixture
def offer(talk, inbox):
    talk("ORD-13579 arrived broken, refund please", "yes", who="sam")
    return inbox.approve(inbox.queue().approvals[0].id, "pat", amount="100")


def test_declining_a_lower_offer_sends_the_claim_back_to_staff(talk, desk, offer):
    desk.news("sam")
    assert [ticket.reason for ticket in talk("no", who="sam").tickets] == ["offer_declined"]


def test_an_offer_can_be_accepted_while_staff_hold_the_conversation(talk, desk, inbox):
    ticket = talk("ORD-13579 arrived broken, refund please", "yes", "get me a person", who="sam").tickets[0]
    inbox.take(ticket.id, "pat")
    offer = inbox.approve(inbox.queue().approvals[0].id, "pat", amount="100")
    desk.news("sam")
    assert {action.id: action.state for action in talk("yes", who="sam").actions}[offer.id] == "done"
