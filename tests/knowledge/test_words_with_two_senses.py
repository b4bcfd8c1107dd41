"""Questions whose words also fit a passage or a product that does not answer them. Model-written."""

import pytest

from support_bot import Desk, Shop
from support_bot.domain.orders import Product
from support_bot.knowledge.evidence import Evidence
from support_bot.knowledge.ranking import Ranked, with_literal_first

DELIVERY = """Order by 2pm Monday to Friday and we dispatch the same day. We do not dispatch at weekends.
## UK mainland
Standard delivery takes 2 to 3 working days and costs £3.95.
## Rods and long items
Rods travel in a rigid tube and cost £9.95 to send, whatever the order value. Someone must sign for them.
## Northern Ireland
Delivery to Northern Ireland costs £8.95 and takes 3 to 5 working days.
## Abroad
We deliver to France for £16, in 5 to 8 working days. We do not send rods abroad.
## Click and collect
You can collect from our Ludlow shop for free, two hours after ordering.
## Missed deliveries
If you are out, the courier leaves a card and tries again the next working day."""
RETURNS = """You can return unused tackle within 30 days of delivery.
## Exceptions
We cannot take back bait or clearance items, unless faulty."""
SHOP = """## Can I visit?
Our cafe at 4 Mill Yard is open 7am to 3pm.
## Do you sell wholesale?
Yes. Cafes and offices can email wholesale@example.com.
## Do I need a rod licence?
Anyone aged 13 or over needs a rod licence to fish fresh water.
## Spooling
We spool your reel for free when you buy the reel and line together. Leave a note at checkout."""
COFFEE = "## Are the bags recyclable?\nOur bags are #4 plastic and can be recycled at store drop-off bins."
ARTICLES = {"Delivery": DELIVERY, "Returns": RETURNS, "Our shop": SHOP, "Coffee FAQ": COFFEE}
PRODUCTS = [
    Product(name=name, category=category, variant=variant, price=94, stock=stock, description=description)
    for name, category, variant, stock, description in [
        ("Chesil Beachcaster", "Rods", "", 5, "A 13ft sea rod for cod and bass."),
        ("Brook Fly Rod", "Rods", "4wt", 3, "A fly rod for trout."),
        ("Brook Fly Rod", "Rods", "5wt", 0, "A fly rod for trout."),
        ("Junior Starter Kit", "Kits", "", 9, "An 8ft rod, reel and floats. For ages 6 to 12."),
        ("Severn Reel", "Reels", "", 4, "A carp reel. Not suitable for saltwater."),
        ("Tideline Reel", "Reels", "", 4, "A sealed reel for saltwater lure fishing."),
        ("Brook Reel", "Reels", "", 4, "An aluminium fly reel."),
        ("Clearwater Mono", "Lines", "", 4, "Nylon line."),
        ("Floating Fly Line", "Lines", "", 4, "27 m long."),
        ("Nightcap Decaf", "Coffee", "", 4, "A medium roast decaf from Peru."),
    ]
]


@pytest.fixture(scope="module")
def desk():
    return Desk(Shop.from_dict({"help": ARTICLES}, products=PRODUCTS), None)


def last_reply(desk, *messages):
    conversation = desk.start()
    return [desk.reply(each, conversation).reply for each in messages][-1]


@pytest.mark.parametrize(
    "question",
    [
        "I live in France. Can you send me the Chesil Beachcaster and how much would it be?",
        "Can you send me the Chesil Beachcaster and how much would it be? I live in France.",
    ],
)
def test_a_rate_for_home_is_not_quoted_for_a_product_that_goes_abroad(desk, question):
    reply = last_reply(desk, question)
    assert "We do not send rods abroad" in reply
    assert "£9.95" not in reply


def test_a_rate_for_home_holds_at_home(desk):
    quote = "Rods travel in a rigid tube and cost £9.95 to send, whatever the order value."
    assert not desk.shop.knowledge.is_for_elsewhere(quote, "can you send it to London?")
    assert desk.shop.knowledge.is_for_elsewhere(quote, "can you send it to Spain?")


@pytest.mark.parametrize(
    "request_",
    [
        "ok can you email me when its back",
        "I dont want to return anything. notify me when the 5wt is back in stock",
    ],
)
def test_asking_for_a_stock_alert_is_no_return(desk, request_):
    reply = last_reply(desk, "Brook Fly Rod 5wt - in stock?", request_)
    assert "can't set up a stock alert" in reply
    assert "(5wt)" in reply


def test_an_article_on_stock_alerts_is_preferred():
    alerts = "Press Notify Me on a sold out product, and we email you when it is back in stock."
    shop = Shop.from_dict({"help": {**ARTICLES, "Restocks": alerts}}, products=PRODUCTS)
    assert alerts in last_reply(Desk(shop, None), "Brook Fly Rod 5wt - in stock?", "email me when its back")


@pytest.mark.parametrize(
    "question", ["can you email me when its back", "could I have a credit note instead?"]
)
def test_a_shared_word_is_no_answer(desk, question):
    assert desk.shop.knowledge.search(question) is None


@pytest.mark.parametrize(
    ("messages", "fact"),
    [
        (["can i order some and pick them up sunday"], "You can collect"),
        (["do i need to sign for it"], "Someone must sign"),
        (["a fishing kit for a child"], "Junior Starter Kit"),
        (["is the severn reel ok for sea fishing", "what have you got that is then"], "Tideline Reel"),
        (["If I buy a reel and some line will you put it on for me?"], "We spool your reel"),
        (["do you sell reels and lines?"], "Clearwater Mono"),
        (["Do you deliver to France?", "and how long would a reel take to get here"], "5 to 8 working days"),
        (["whats in the nightcap decaf"], "decaf from Peru"),
    ],
)
def test_the_sense_that_was_meant_is_answered(desk, messages, fact):
    assert fact in last_reply(desk, *messages)


def test_the_shops_own_cafe_is_no_wholesale_customer(desk):
    assert "wholesale" not in last_reply(desk, "can i drop it at your cafe")
    assert "wholesale@" in last_reply(desk, "can I buy wholesale for my cafe?")


def test_an_unmet_need_is_given_in_the_customers_words(desk):
    assert "can't find" not in last_reply(desk, "do you sell a kids starter kit")
    assert '"kids"' in last_reply(desk, "do you sell a kids fly rod")


def test_the_only_passage_with_the_words_beats_one_with_none():
    def passage(strength, words, similarity):
        evidence = Evidence(*[0] * len(Evidence._fields))._replace(words=words, similarity=similarity)
        return Ranked(strength, object(), evidence)

    themed, literal = passage(7, words=0, similarity=0.1), passage(1, words=1, similarity=0.3)
    assert with_literal_first([themed, literal]) == [literal._replace(strength=7)]
    paraphrase = passage(7, words=0, similarity=0.6)
    assert with_literal_first([paraphrase, literal]) == [paraphrase, literal]
