"""A few words in reply to terms or to a troubleshooting step."""

import pytest


@pytest.mark.parametrize("yes", ["yh", "Right you are"])
def test_a_casual_yes_confirms(talk, yes):
    assert talk("cancel ORD-67890", yes, who="alex").actions[0].state == "done"


def test_a_question_on_the_price_keeps_the_terms(talk):
    reply = talk("cancel ORD-67890", "will it be the same price?", who="alex")
    assert (reply.asks.slot, "no charge beyond" in reply.reply) == ("confirm", True)


def test_a_no_with_the_step_already_tried_gets_the_next_step(talk):
    reply = talk("my widget won't turn on", "no, I had already done that")
    assert (reply.asks.slot, len(reply.sources)) == ("helped", 1)


def test_asking_for_delivery_to_an_address_changes_it(talk):
    reply = talk("Please deliver ORD-67890 to 52 Bedford Road, Salem, OR 97301", who="alex")
    assert reply.pending.kind == "change_address"
