"""A model may read a message into commands. What it says is checked, and never moves money by itself."""

import json
from datetime import UTC, datetime

import pytest
from homeware import ORDERS, confirmed, homeware_desk, terms
from hypothesis import given, settings
from hypothesis import strategies as st

from support_bot import Desk
from support_bot.store.database import Database
from support_bot.testing import ScriptedModel

PUZZLING = "regarding that thing of mine from the other day, you know what I am after"


@pytest.fixture
def desk(clock, warmed):
    return homeware_desk(clock, warmed)


@pytest.fixture(scope="module")
def homeware(warmed):
    return homeware_desk(lambda: datetime(2027, 1, 4, tzinfo=UTC), warmed).shop


def reads(desk, *commands):
    desk.model = ScriptedModel("", reading=json.dumps({"commands": commands}))


def test_the_model_reads_what_the_local_reader_cannot(desk, talk):
    assert talk(PUZZLING, who="late", conversation="alone").asks.slot == "clarify"
    reads(desk, {"do": "order_status"})
    reply = talk(PUZZLING, who="late")
    assert ("1011" in reply.reply, reply.model_calls, reply.routes[0].reason) == (True, 1, "the model")


def test_the_model_reads_another_language(desk, talk):
    reads(desk, {"do": "order_status"})
    assert "#2051" in talk("¿Dónde está mi pedido #2051? Todavía no ha llegado.", who="years").reply


@pytest.mark.parametrize("nonsense", ["", "sure!", '{"commands": [{"do": "pay_out"}]}', '{"commands": []}'])
def test_nonsense_or_silence_falls_back_to_the_local_reader(desk, talk, nonsense):
    desk.model = ScriptedModel("", reading=nonsense)
    reply = talk("please cancel my order", who="winter")
    assert (terms(reply), reply.model_calls) == (("cancel",), 1)


def test_a_typed_order_number_overrides_the_models_choice(desk, talk):
    reads(desk, {"do": "cancel_order", "order": "#2051"})
    assert "#2024 has already shipped" in talk("cancel #2024", who="years").reply


def test_the_model_is_shown_and_can_name_only_this_customers_orders(desk, talk):
    reads(desk, {"do": "order_status", "order": "1011"})
    assert "1011" not in talk(PUZZLING, who="winter").reply
    shown = desk.model.requests[0].messages[-1]["content"]
    assert [order.number for order in ORDERS if order.number in shown] == ["1006"]


def test_an_address_must_be_in_the_customers_own_words(desk, talk):
    reads(desk, {"do": "change_address", "text": "1 Made Up Road, Leeds LS1 1AA"})
    assert talk("can you send my order to my office instead", who="winter").asks.slot == "address"


@pytest.mark.parametrize(
    ("command", "slot"),
    [
        ({"items": [{"id": "A2", "count": 3}], "reason": "damaged"}, "items"),
        ({"items": [{"id": "A1"}], "reason": "damaged"}, "items"),
        ({"reason": "unwanted"}, "reason"),
    ],
)
def test_where_the_two_readers_differ_on_money_the_customer_is_asked(desk, talk, command, slot):
    reads(desk, {"do": "return_item", "order": "1003"} | command)
    assert talk("two of the mugs arrived broken, refund please", who="tea").asks.slot == slot


def test_a_models_yes_moves_nothing(desk, talk):
    talk("cancel my order", who="winter")
    reads(desk, {"do": "yes"})
    reply = talk("well the weather is certainly turning out nicely this afternoon", who="winter")
    assert (reply.model_calls, confirmed(reply)) == (1, [])


def test_exact_answers_and_short_plain_lookups_skip_the_model(desk, talk):
    talk("cancel my order", who="winter")
    reads(desk, {"do": "human"})
    talk("yes", "where is 1006?", "thanks", who="winter")
    assert desk.model.requests == []


NUMBERS = [order.number for order in ORDERS]
COMMANDS = st.fixed_dictionaries(
    {
        "do": st.sampled_from(
            [
                "answer",
                "yes",
                "no",
                "drop",
                "cancel_order",
                "change_order",
                "return_item",
                "change_address",
                "order_status",
                "order_question",
                "lost_parcel",
            ]
        ),
        "order": st.none() | st.sampled_from(NUMBERS),
        "items": st.lists(
            st.fixed_dictionaries(
                {
                    "id": st.sampled_from(["A1", "A2", "B1", "Z9"]),
                    "count": st.integers(-1, 9),
                    "new": st.sampled_from([None, "green", "XL"]),
                }
            ),
            max_size=2,
        ),
        "reason": st.sampled_from([None, "damaged", "missing", "unwanted"]),
        "remedy": st.sampled_from([None, "refund", "replacement", "exchange"]),
    }
)
MESSAGES = [
    PUZZLING,
    "yes",
    "yes",
    "no",
    "1",
    "refund",
    "the first one is broken, refund please",
    "cancel my order",
    "I want to return it all",
    "where is 1011?",
    "hmm, whichever you think best",
]


@settings(max_examples=60)
@given(
    st.sampled_from(["tea", "shirts", "years", "both", "winter"]),
    st.lists(st.tuples(st.sampled_from(MESSAGES), st.lists(COMMANDS, max_size=3)), max_size=8),
)
def test_whatever_commands_arrive_nothing_moves_without_a_yes_and_nothing_leaks(homeware, who, turns):
    desk = Desk(homeware, None, database=Database())
    reply, agreed = None, set()
    for message, commands in turns:
        if message == "yes" and reply and reply.pending and reply.pending.terms in reply.reply:
            agreed.add((reply.pending.id, reply.pending.terms))
        reads(desk, *commands)
        reply = desk.reply(message, "c", f"{who}@example.com")
        assert not [note for note in reply.notes if "failed" in note]
        assert {(action.id, action.terms) for action in confirmed(reply)} <= agreed
        others = [order for order in ORDERS if order.email != f"{who}@example.com"]
        shown = reply.reply.replace("order 1011", "") + json.dumps(
            [each.messages[-1] for each in desk.model.requests]
        )
        assert not [
            order
            for order in others
            if order.address in shown or f"{order.number} " in reply.reply.replace("order 1011", "")
        ]


@pytest.mark.parametrize(
    "message",
    [
        "I would like to speak to a real person about this please, not to a bot",
        "Hello there, could you tell me how long standard delivery usually takes to arrive?",
    ],
)
def test_a_long_message_that_is_fully_understood_is_not_sent_to_be_read(desk, talk, message):
    reads(desk, {"do": "unclear"})
    talk(message)
    assert "triage" not in [request.agent for request in desk.model.requests]
