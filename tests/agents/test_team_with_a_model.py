"""A model may help understand and explain. It never decides, and the bot does without it."""

import json

import pytest

from support_bot.agents import team
from support_bot.config.settings import Limits, ModelLimits
from support_bot.flows import by_intent
from support_bot.llm.model import ModelError
from support_bot.testing import ScriptedModel, calls

OPEN_QUESTION = "Which of my orders arrives first?"
HELP_QUESTION = "How do I reset my password?"
FAITHFUL = 'Just use the "Forgot Password" link, and the email arrives within 2 minutes.'


def sent(model):
    return json.dumps([request.messages for request in model.requests])


def test_a_turn_runs_through_the_group_chat(talk, monkeypatch):
    speakers = []
    append = team.GroupChat.append

    def record(self, message, speaker):
        speakers.append((speaker.name, "call" if message.get("tool_calls") else message["role"]))
        append(self, message, speaker)

    monkeypatch.setattr(team.GroupChat, "append", record)
    talk("I am furious with you people. Where is ORD-12345?", who="alex")
    assert speakers == [
        ("customer", "user"),
        ("triage", "user"),
        *[("tech_support", kind) for kind in ("call", "tool", "user")],
        *[("escalation", kind) for kind in ("call", "tool", "user")],
    ]


def test_an_open_question_is_answered_through_the_models_tool_calls(desk, talk):
    answer = "ORD-12345 arrives first, on Wednesday 6 January."
    desk.model = ScriptedModel(
        [calls("lookup_order", order=number) for number in ("ORD-12345", "ORD-67890")], answer
    )
    reply = talk(OPEN_QUESTION, who="alex")
    assert (reply.reply, reply.tools, reply.model_calls) == (answer, ["lookup_order"], 2)


def test_a_faithful_models_wording_reaches_the_customer_with_its_source(desk, talk):
    desk.model = ScriptedModel(FAITHFUL)
    reply = talk(HELP_QUESTION)
    assert (reply.reply, reply.sources[0].id, reply.notes) == (FAITHFUL, "account/password", [])


@pytest.mark.parametrize(
    "lie", ["You have 90 days to return it.", "We do not ship abroad.", "Your refund has already been sent."]
)
@pytest.mark.parametrize(
    "question", [HELP_QUESTION, OPEN_QUESTION, "Do you ship to Canada?", "What is your return policy?"]
)
def test_a_lying_model_changes_nothing(desk, talk, lie, question):
    plain = talk(question, who="alex", conversation="plain").reply
    desk.model = ScriptedModel(
        lambda request: calls("list_orders") if request.tools and len(request.messages) == 2 else lie
    )
    assert talk(question, who="alex").reply == plain


@pytest.mark.parametrize("fault", [ModelError("entry 1 timed out"), RuntimeError("boom")])
def test_a_failing_model_gives_the_plain_reply_and_a_note(desk, talk, fault):
    plain = talk(HELP_QUESTION, conversation="plain").reply
    desk.model = ScriptedModel(fault)
    reply = talk(HELP_QUESTION)
    assert (reply.reply, len(reply.notes)) == (plain, 1)


def test_everyday_turns_call_no_model(desk, talk):
    desk.model = ScriptedModel("unused")
    talk(
        "where is ORD-12345?",
        "is the charger in stock?",
        "cancel ORD-67890",
        "yes",
        "human please",
        who="alex",
    )
    assert desk.model.requests == []


@pytest.mark.parametrize(
    "call",
    [
        calls("confirm_action"),
        calls("cancel_order", order="ORD-67890"),
        calls("lookup_order", order="ORD-13579", email="sam@example.com"),
        calls("lookup_order", order={"$ne": 1}),
    ],
)
def test_a_model_can_neither_act_nor_look_as_someone_else(desk, talk, call):
    desk.model = ScriptedModel(call)
    reply = talk("cancel ORD-67890", OPEN_QUESTION, who="alex")
    assert [action.state for action in reply.actions] == ["proposed"]
    assert "Deluxe" not in reply.reply + sent(desk.model)


def test_a_specialist_sees_no_other_agents_evidence(desk, talk):
    desk.model = ScriptedModel(FAITHFUL)
    reply = talk(f"Where is ORD-12345? {HELP_QUESTION}", who="alex")
    assert reply.agents == ["tech_support", "faq"]
    assert "TRK" not in sent(desk.model)
    assert "order_status" not in sent(desk.model)


def test_hand_offs_are_bounded_and_the_customer_is_still_answered(shop, desk, talk):
    shop.settings = shop.settings.model_copy(update={"limits": Limits(hand_offs=2)})
    desk.model = ScriptedModel(
        lambda request: calls("hand_off", agent="account" if request.agent == "billing" else "billing")
    )
    reply = talk(OPEN_QUESTION, who="alex")
    assert [route.agent for route in reply.routes] == ["tech_support", "billing", "account"]
    assert reply.reply.startswith("ORD-12345 should arrive first")


def test_a_model_can_hand_off_to_escalation(desk, talk):
    desk.model = ScriptedModel(calls("hand_off", agent="escalation"))
    assert talk(OPEN_QUESTION, who="alex").outcome == "escalated"


@pytest.mark.parametrize(
    ("budget", "later", "spared"),
    [
        ("conversation_tokens", {"who": "alex"}, {"who": "alex", "conversation": "new"}),
        ("customer_daily_tokens", {"who": "alex", "conversation": "new"}, {"who": "sam"}),
        ("shop_daily_tokens", {"who": "sam"}, None),
    ],
)
def test_over_budget_the_bot_goes_on_without_the_model(
    each_database, shop, desk, talk, clock, budget, later, spared
):
    shop.settings = shop.settings.model_copy(update={"model": ModelLimits(**{budget: 50})})
    desk.model = ScriptedModel(FAITHFUL)
    assert talk(HELP_QUESTION, who="alex").model_calls == 1
    reply = talk(HELP_QUESTION, **later)
    assert (reply.model_calls, bool(reply.sources)) == (0, True)
    assert budget in reply.notes[0]
    if not spared:
        clock.advance(days=1)
    assert talk(HELP_QUESTION, **spared or later).model_calls == 1


def test_prompts_do_not_grow_with_the_conversation(desk, talk):
    desk.model = ScriptedModel(FAITHFUL)
    talk(HELP_QUESTION, *["where is ORD-12345?"] * 20, HELP_QUESTION, who="alex")
    assert desk.model.requests[0] == desk.model.requests[1]


def test_the_trace_shows_who_spoke_and_what_they_called(command):
    _, shown, _ = command("ask", "where is ORD-12345?", "--customer", "alex@example.com", "--trace")
    assert 'triage command: {"command": "Start", "flow": "order_status"' in shown
    assert 'tech_support call: lookup_order({"order": "ORD-12345"})' in shown
    assert "tech_support result: ORD-12345 has shipped" in shown


def test_each_agent_has_its_own_prompt_and_the_faq_agent_cannot_reach_a_refund(shop):
    agents = team.Team(shop, by_intent((), ())).agents
    assert len({agent.system_message for agent in agents.values()}) == len(agents)
    assert set(agents["faq"].function_map) == {"search_knowledge", "list_faq_topics"}
    assert {"start_return", "confirm_action"} <= set(agents["billing"].function_map)
    succeeded, answer = agents["faq"].execute_function({"name": "start_return", "arguments": "{}"})
    assert (succeeded, "not found" in answer["content"]) == (False, True)


def test_a_model_handed_the_faq_agents_floor_cannot_call_another_agents_tool(desk, talk):
    desk.model = ScriptedModel(calls("hand_off", agent="faq"), calls("start_return", order="ORD-24680"))
    reply = talk(OPEN_QUESTION, who="jo")
    assert (desk.model.requests[1].agent, reply.actions) == ("faq", [])
    assert "start_return" not in reply.tools


def test_a_model_picks_among_the_passages_that_search_found(desk, talk):
    def pick(request):
        numbered = request.messages[-1]["content"].split("\n[")
        return json.dumps(
            {
                "passage": next(
                    n for n, text in enumerate(numbered) if "sign-in" in text or "Forgot" in text
                ),
                "wording": None,
            }
        )

    desk.model = ScriptedModel(pick)
    reply = talk("what do I do about a secret word that has slipped my mind?")
    assert (reply.sources[0].id, reply.model_calls) == ("account/password", 1)


def test_a_passage_that_only_the_model_prefers_comes_second(desk, talk):
    plain = talk("how long does shipping take?", conversation="plain").reply
    desk.model = ScriptedModel('{"passage": 4}')
    reply = talk("how long does shipping take?").reply
    assert reply.startswith(f"{plain}\n")


@pytest.mark.parametrize(("passage", "is_answered"), [(1, True), (4, False)])
def test_where_search_has_no_answer_a_model_cannot_pick_a_far_passage(desk, talk, passage, is_answered):
    desk.model = ScriptedModel(json.dumps({"passage": passage}))
    assert bool(talk("do you run a loyalty scheme?").sources) == is_answered
