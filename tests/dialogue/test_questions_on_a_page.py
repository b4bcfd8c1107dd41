"""The page that a customer is on decides what a doubtful question is about."""

import pytest


@pytest.mark.parametrize(
    "question",
    [
        "is there a bigger size?",
        "why does a twin pack cost twice as much?",
        "does the box contain a remote or is that missing?",
    ],
)
def test_a_shoppers_question_on_a_products_page_opens_no_request_about_an_order(desk, question):
    assert desk.reply(question, product="WID-DELUXE").intents == ["question"]


@pytest.mark.parametrize(
    "message",
    ["can I swap mine for a bigger size?", "can I cancel the order?", "the parcel never came, where is it?"],
)
def test_a_request_about_an_order_is_still_one_on_a_products_page(desk, message):
    assert "order number" in desk.reply(message, product="WID-DELUXE").reply
