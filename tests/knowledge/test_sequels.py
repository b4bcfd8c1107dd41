"""Questions that lean on the last one, and sentences that lean on their neighbours. Model-written."""

import pytest

from support_bot import Desk, Shop

ARTICLES = {
    "Returns": (
        "You can return a kite within 30 days of delivery. Cut lines and sale items cannot be returned.\n\n"
        "We deduct $4 from your refund for the label.\n\n"
        "## Damaged items\nA kite that arrives torn gets a free replacement."
    ),
    "Shipping": "Standard shipping is $5 and takes 3 to 5 days. Every parcel is tracked.",
    "International orders": (
        "We ship to Canada and Mexico for $15. We can't ship anywhere else.\n\n"
        "Customs duties are paid by the recipient when the parcel reaches their country. "
        "The carrier collects them at the door, before handing the parcel over."
    ),
    "Discounts": (
        "Veterans get 15% off. Email your service card to hi@kites.example for a code. "
        "Clubs that buy ten kites or more get 20% off.\n\n"
        "One promo code can be used per order. Left your code out? Tell us within a week and we will "
        "refund the difference. Codes have no cash value."
    ),
    "Warranty": "Frames have a two-year warranty. To make a claim, send us a photo of the break.",
    "Lessons": "We teach a flying lesson on the beach every Sunday.",
    "Newsletter": "Every newsletter has an unsubscribe link. You don't need an account to order.",
    "Which winds are safe?": "Only winds under 25 mph. Stronger ones can snap a spar.",
    "Payment": "We accept Visa and PayPal.",
}


@pytest.fixture(scope="module")
def desk():
    return Desk(Shop.from_dict({"help": ARTICLES}), None)


def last_reply(desk, *messages):
    conversation = desk.start()
    return [desk.reply(each, conversation) for each in messages][-1]


@pytest.mark.parametrize(
    ("messages", "answer"),
    [
        (["how long is the return window?", "is it free?"], "$4"),
        (["how long is the return window?", "does that include sale items"], "cannot be returned"),
        (["is there a warranty?", "great, how do I claim it"], "send us a photo"),
        (["how much is shipping?", "is it tracked?"], "Every parcel is tracked"),
    ],
)
def test_it_means_what_was_just_asked_about(desk, messages, answer):
    reply = last_reply(desk, *messages)
    assert answer in reply.reply
    assert not reply.tickets
    assert not reply.asks or reply.asks.slot == "person"


@pytest.mark.parametrize(
    "messages",
    [
        ["do you teach lessons?", "how do I sign up for that"],
        ["do you take paypal?", "is it safe?"],
        ["do you do embroidery?", "how long does it take?"],
        ["How do I do that?"],
    ],
)
def test_it_is_never_taken_to_mean_another_article(desk, messages):
    assert not last_reply(desk, *messages).sources


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("is there a veterans discount?", "Email your service card"),
        ("what if I left my promo code out?", "refund the difference"),
        ("do you ship to Japan?", "Canada and Mexico"),
        ("is a 30 mph wind safe?", "Which winds are safe? Only"),
    ],
)
def test_a_sentence_comes_with_the_one_that_completes_it(desk, question, words):
    assert words in last_reply(desk, question).reply


def test_two_questions_do_not_get_one_paragraph_twice(desk):
    assert last_reply(desk, "Do you ship to Toronto? how much").reply.count("for $15") == 1


@pytest.mark.parametrize("urging", ["Can you email one?", "How do I do that?"])
def test_urging_a_request_is_no_second_question(urging):
    message = f"I need an itemized receipt for my last order. {urging}"
    reply = Desk(Shop.open(), None).reply(message, customer="alex@example.com")
    assert [ticket.reason for ticket in reply.tickets] == ["invoice"]
    assert "search_knowledge" not in reply.tools or not reply.gaps
    assert all("invoice" in source.title.lower() for source in reply.sources)
