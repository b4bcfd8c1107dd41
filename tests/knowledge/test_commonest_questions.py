"""A question that names only a subject gets that subject's main fact."""

import pytest

from support_bot import Shop

RETURNS = """## Changed your mind?

You have 21 days from delivery to send something back. It must be unworn.

We give you a label and deduct a $4 fee from your refund. The fee is taken once for each parcel.

## Final sale

Items marked final sale cannot be returned or exchanged.

## Over Christmas

Gifts bought in December can be returned until the end of January.

## Getting your money back

Refunds go to the original payment method. Allow 5 working days after we receive your return.
"""
SHIPPING = """## Dispatch

Most orders leave us within two working days. You get a tracking number by email.

## Rates

| Destination | Cost | Time after dispatch |
|---|---|---|
| UK mainland | £3.50 | 3 to 4 working days |
| Highlands | £6.00 | 5 to 7 working days |
| France | £12.00 | 8 to 9 working days |

We do not deliver to any other country.

## France

Import VAT and duties are paid by the recipient. Knives can only be sent to UK addresses.

## If you are out

The parcel is held at the depot for 16 days before it comes back to us.
"""


@pytest.fixture(scope="module")
def ask():
    articles = {"Returns and refunds": RETURNS, "Delivery": SHIPPING}
    knowledge = Shop.from_dict(articles, currency="GBP").knowledge
    return lambda question: knowledge.search(question).passage


@pytest.mark.parametrize(
    "question",
    ["can I return items?", "do you accept returns", "whats your refund policy", "how do returns work"],
)
def test_returns_lead_with_the_time_allowed_and_keep_their_limits(ask, question):
    answer = ask(question)
    assert "21 days" in answer[:80]
    assert "unworn" in answer
    assert "final sale" in answer


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("when do I get my refund", "5 working days"),
        ("can I return sale items", "final sale"),
        ("do I have to pay to return something", "$4"),
        ("how soon do you dispatch", "two working days"),
        ("how long is a parcel held at the depot", "16 days"),
        ("how long does delivery take to France", "8 to 9"),
    ],
)
def test_a_question_on_a_detail_gets_that_detail(ask, question, fact):
    assert fact in ask(question)[:130]


@pytest.mark.parametrize(
    "question", ["how long is shipping", "delivery times?", "when will it arrive if I order today"]
)
def test_delivery_time_is_the_time_in_transit_and_then_dispatch(ask, question):
    answer = ask(question)
    assert answer.index("3 to 4 working days") < answer.index("two working days")


@pytest.mark.parametrize(
    "question", ["how long does delivery take to Canada", "is there import duty to Japan"]
)
def test_a_country_that_is_not_served_gets_no_other_places_terms(ask, question):
    answer = ask(question)
    assert answer.partition("\n")[0].endswith("We do not deliver to any other country.")
    assert "working days" not in answer


def test_any_other_country_follows_the_countries_that_are_served(ask):
    assert "France" in ask("do you ship internationally")
