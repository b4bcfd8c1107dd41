"""A message is read as a whole, and no stray word in it starts or enlarges an action."""

import pytest
from homeware import ARTICLES, ORDERS, PRODUCTS, RETURNS_ADDRESS, order, terms

from support_bot import Desk, Shop
from support_bot.extend import Product
from support_bot.understanding.slots.variants import match_variant

HELP = {
    "My kettle won't boil": "1. Seat it on its base.\n2. Try another socket.\n3. Descale it.",
    "Gifts": "If you were given one of our products as a gift, we can exchange it for store credit.",
}
RETURNS = {"window_days": 30, "address": RETURNS_ADDRESS, "exchanges": True, "warranty_days": 365}


@pytest.fixture
def desk(clock, warmed):
    shop = Shop.from_dict(
        ARTICLES | {"help": HELP},
        orders=[*ORDERS, order("2001", "largest", "delivered", ("RED-XL", 1))],
        products=PRODUCTS,
        clock=clock,
        returns=RETURNS | {"condition": "unused and in its box"},
    )
    shop.triage = warmed[0]
    return Desk(shop, None)


@pytest.mark.parametrize(
    "answer", ["yes please it was for a birthday and it's broken now", "sure, I want my money back otherwise"]
)
def test_a_remark_after_a_yes_goes_to_the_person(talk, answer):
    reply = talk("can you gift wrap my order", answer, who="tea")
    assert (reply.intents, reply.pending) == (["human"], None)
    assert "TKT-" in reply.reply


@pytest.mark.parametrize("answer", ["yeah no, leave it", "yes but first how long does delivery take?"])
def test_a_yes_that_is_taken_back_files_nothing(talk, answer):
    assert "TKT-" not in talk("can you gift wrap my order", answer, who="lamp").reply


def test_a_person_is_reached_from_within_a_longer_message(talk):
    reply = talk("something is broken", "hmm no not that order. just hand this over to a person", who="tea")
    assert reply.intents == ["human"]


@pytest.mark.parametrize(
    "addition", ["another candle", "an extra shade", "2 more batteries", "bulbs for the lamp"]
)
def test_something_else_is_never_more_of_what_was_ordered(talk, addition):
    assert talk(f"can you add {addition} to my order", who="stuck").pending is None


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("no, not another lamp, a shade", None),
        ("no, 3 candles", None),
        ("I don't want another lamp", None),
        ("no. BULBS. forget it, I'll buy them elsewhere", None),
        ("no, never mind, I'll get 2 from a shop", None),
        ("no, make it 3", ("edit_order", {"LAMP": 2})),
    ],
)
def test_after_a_no_only_a_bare_correction_raises_the_count(talk, answer, expected):
    assert terms(talk("can I add another lamp to my order", who="stuck")) == ("edit_order", {"LAMP": 1})
    assert terms(talk(answer, who="stuck")) == expected


@pytest.mark.parametrize(
    "messages",
    [
        ["my new kettle won't boil, I switch it on and nothing happens"],
        ["just got the kettle and it won't heat up"],
        ["I have a problem with my kettle, refund", "none of those, I just want help"],
        ["I want a refund", "it won't boil, any tips?"],
    ],
)
def test_the_shops_steps_come_before_a_claim(talk, messages):
    assert "Seat it on its base" in talk(*messages, who="kettle").reply


def test_wondering_about_damage_opens_no_claim(talk):
    reply = talk("my candles arrived a bit soft from the heat, are they ruined?", who="candles")
    assert reply.intents == ["question"]


@pytest.mark.parametrize("answer", ["neither yet, I'll see if it leaks first", "not yet, I'll test it first"])
def test_wanting_neither_remedy_leaves_the_claim(talk, answer):
    assert talk("my kettle arrived cracked", answer, who="kettle").reply == "No problem, I'll leave that."


@pytest.mark.parametrize(
    ("question", "who"),
    [
        ("how big are the coasters and how many do I get in a set", None),
        ("my sister is in Paris, could you send it to her and how long would it take?", "nobody"),
    ],
)
def test_a_shopper_starts_nothing_on_an_order(talk, question, who):
    assert set(talk(question, who=who).intents) == {"question"}


@pytest.mark.parametrize(
    "message",
    [
        "kettle I got in september has stopped heating. is it under warranty?",
        "my kettle keeps cutting out, does the guarantee cover that?",
    ],
)
def test_a_fault_and_a_question_on_the_warranty_are_a_claim(talk, message):
    reply = talk(message, who="old")
    assert reply.intents == ["refund"]
    assert "365-day warranty" in reply.reply


def test_ordering_one_thing_and_getting_another_needs_no_menu(talk):
    assert talk("I ordered the medium shirt and you sent an XL", who="shirt").asks.slot == "remedy"


@pytest.mark.parametrize(
    "question", ["if it's lost will you send another?", "and if they can't find it?", "will you resend it?"]
)
def test_staff_decide_what_follows_a_lost_parcel(talk, question):
    assert "will decide what can be done" in talk("my lamp hasn't come", question, who="late").reply


def test_those_four_gives_the_count(talk):
    reply = talk("I lit two but the other four are still sealed, can I send back those four?", who="candles")
    if not reply.pending:
        reply = talk("yes", who="candles")
    assert terms(reply) == ("return", {"CANDLE": 4})
    assert "they are unused and in their box" in reply.reply


@pytest.mark.parametrize(
    "messages",
    [
        ["I was given a teapot as a present and want to return it", "I don't have it"],
        ["I want to exchange a shirt", "no idea, it was a birthday present from my brother"],
    ],
)
def test_someone_who_was_given_it_is_not_asked_again(talk, messages):
    assert talk(*messages).reply.startswith(HELP["Gifts"])
    assert "TKT-" in talk("it was from Ann Lee").reply


def test_the_buyer_of_a_gift_is_no_recipient(talk):
    reply = talk("I want to return a scarf I bought as a gift", "I don't have the number")
    assert "store credit" not in reply.reply


@pytest.mark.parametrize(
    ("own", "sizes", "expected"),
    [
        ("A4", ["A3", "A5"], "A3"),
        ("50 cm", ["30 cm", "1 m"], "1 m"),
        ("1 lb", ["12 oz", "2 lb"], "2 lb"),
        ("XL", ["L", "4XL"], "4XL"),
        ("2T", ["12-18M", "3T"], None),
        ("1/2 in", ["3/8 in", "3/4 in"], None),
    ],
)
def test_the_next_size_up_is_never_smaller(own, sizes, expected):
    variants = [Product(name="Thing", variant=size, sku=size, price=1) for size in (own, *sizes)]
    found = match_variant("the next size up", variants[0], variants, is_answer=True)
    assert (found and found.variant) == expected


def test_no_smaller_size_is_listed_for_someone_who_has_the_largest(talk):
    reply = talk("can I exchange my shirt for the next size up", who="largest")
    assert reply.pending is None
    assert not any(size in reply.reply for size in ("/ S", "/ M", "/ L"))
