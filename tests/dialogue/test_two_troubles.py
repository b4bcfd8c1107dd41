"""Two items with different troubles are two requests."""

import json

import pytest
from homeware import homeware_desk, terms

from support_bot.testing import ScriptedModel

CRACKED_AND_MISSING = "the teapot arrived cracked and the coaster was missing from the box"


@pytest.fixture
def desk(clock, warmed):
    return homeware_desk(clock, warmed)


def test_each_item_is_claimed_for_its_own_reason(talk):
    first = talk(CRACKED_AND_MISSING, "a refund", who="tea")
    assert (terms(first), first.pending.reason) == (("refund", {"TEAPOT": 1}), "damaged")
    assert "for the Coaster?" in talk("yes", who="tea").reply
    second = talk("a replacement", who="tea")
    assert (terms(second), second.pending.reason) == (("replace", {"COASTER": 1}), "missing")


def test_an_unwanted_item_goes_back_though_another_is_broken(talk):
    message = "the teapot arrived cracked and I want to return the shirt because I don't like it"
    assert terms(talk(message, "a refund", who="both")) == ("refund", {"TEAPOT": 1})
    assert terms(talk("yes", who="both")) == ("return", {"RED-M": 1})


def test_a_guest_gives_the_order_once(talk):
    reply = talk(CRACKED_AND_MISSING, "1003 tea@example.com", "a refund", "yes")
    assert reply.asks.slot == "remedy"


def test_an_item_that_is_fine_is_no_second_request(talk):
    assert talk("the teapot is cracked, the coaster is fine", "a refund", "yes", who="tea").asks is None


def test_a_models_items_are_not_given_to_both_requests(desk, talk):
    command = {"do": "return_item", "order": "1003", "items": [{"id": "A1"}], "reason": "damaged"}
    desk.model = ScriptedModel("", reading=json.dumps({"commands": [command]}))
    assert talk(CRACKED_AND_MISSING, who="tea").model_calls == 1
    assert "for the Coaster?" in talk("a refund", "yes", who="tea").reply
