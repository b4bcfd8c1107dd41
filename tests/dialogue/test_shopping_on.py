"""A shopper's follow-up on a product is not taken for a request about an order."""

import pytest


@pytest.mark.parametrize("follow_up", ["ok which one can then", "do you have a different one"])
def test_asking_for_another_product_lists_others(talk, follow_up):
    talk("can the basic widget go in water?")
    assert "Deluxe Widget" in talk(follow_up).reply


@pytest.mark.parametrize("follow_up", ["where is my order?", "it still hasn't arrived", "cancel the order"])
def test_a_request_about_an_order_is_still_one(talk, follow_up):
    talk("can the basic widget go in water?")
    assert "order number" in talk(follow_up).reply
