import json

import pytest

from support_bot.domain.records import Asks
from support_bot.staff.gaps import group_gaps
from support_bot.staff.outcomes import is_resolved
from support_bot.testing import ScriptedModel

SHIPPING = "How long does shipping take?"
JOBS = ["Are you hiring at the moment?", "Are you hiring people right now?", "are you hiring at the moment"]


@pytest.fixture
def report(command):
    return lambda *options: json.loads(command("report", "--json", *options)[1])


def test_an_empty_shop_has_an_empty_report(command, report):
    assert command("report") == (0, "Conversations: 0. Turns: 0.\n", "")
    assert (report()["latency"], report()["gaps"]["groups"]) == (None, [])


def test_each_conversation_has_one_outcome_and_silence_is_not_confirmation(
    each_database, talk, desk, clock, report
):
    talk(SHIPPING, "Thanks, that helps", conversation="confirmed")
    talk(SHIPPING, conversation="assumed")
    talk(SHIPPING, conversation="assumed too")
    talk("Where is my order?", conversation="abandoned")
    talk("Do you have a showroom in Narnia?", conversation="no contact")
    talk("Do you have a showroom in Narnia?", who="kim")
    talk("I want to talk to a person", who="jo")
    talk("ORD-13579 arrived broken, refund please", "yes", who="sam")
    decided = talk("Cancel ORD-67890, my email is alex@example.com", "yes").actions[0]
    desk.executor.approve(decided.id, "dana")
    clock.advance(minutes=31)
    talk(SHIPPING, conversation="still here")

    made = report()

    assert made["outcomes"] == {
        "resolved_confirmed": 1,
        "resolved_assumed": 2,
        "decided_by_staff": 1,
        "awaiting_approval": 1,
        "escalated": 2,
        "unanswered": 1,
        "abandoned": 1,
        "in_progress": 1,
        "looped": 0,
        "rated_badly": 0,
    }
    assert made["escalations"] == {"human": 1, "unanswered": 1}
    assert (made["conversations"], made["turns"]) == (10, 13)


def test_a_conversations_topic_is_its_first_request_and_not_the_small_talk_before_it(
    each_database, talk, report
):
    for opening in ("Hello", "", "hang on", "yes", "x" * 5000):
        talk(opening, "Where is ORD-12345?", who="alex", conversation=f"after {opening[:9]}")

    assert report()["topics"] == {"Order status": 5}


def test_agreement_is_by_kind_and_amount(each_database, talk, desk, clock, report, command):
    def proposed(request, **who):
        return talk(request, "yes", **who).actions[-1].id

    cancel = "Cancel ORD-67890, my email is alex@example.com"
    desk.executor.reject(proposed(cancel), "dana")
    desk.executor.approve(proposed(cancel, conversation="again"), "dana")
    desk.executor.approve(proposed("ORD-13579 arrived broken, refund please", who="sam"), "dana")
    proposed("ORD-24680 arrived broken, refund please", who="jo")
    proposed("Delete my account", who="kim")
    clock.advance(hours=73)

    assert [tuple(row.values()) for row in report()["agreement"]] == [
        ("cancel", "25 to 50 USD", 1, 1, 0),
        ("delete_account", "no money", 0, 0, 1),
        ("refund", "100 to 250 USD", 1, 0, 0),
    ]
    assert f"{'█' * 12}{'·' * 12} 1 of 2" in command("report")[1]


def test_model_use_and_latency_add_up_the_turns_of_the_period(talk, desk, clock, report):
    desk.model = ScriptedModel("Use the Forgot Password link.")
    talk("How do I reset my password?", conversation="long ago")
    clock.advance(days=8)
    turns = [talk(text) for text in ("How do I reset my password?", "hello", SHIPPING)]

    made = report("--days", 7)

    assert made["model"]["calls"] == sum(turn.model_calls for turn in turns) > 0
    assert made["model"]["tokens"] == sum(turn.tokens for turn in turns)
    assert [made["latency"][name] for name in ("p50_ms", "p99_ms")] == sorted(turn.ms for turn in turns)[1:]
    assert sum(made["latency"]["turns"].values()) == 3
    assert report()["turns"] == 4


def test_gaps_are_grouped_by_meaning_largest_first(talk, report, command):
    for number, question in enumerate(["Do you have a [b]showroom in Narnia?\x1b", *JOBS]):
        talk(question, conversation=str(number))

    gaps = report()["gaps"]

    assert (gaps["asked"], gaps["distinct"], gaps["grouped"]) == (4, 3, 3)
    assert gaps["groups"][0] == {"question": JOBS[0], "asked": 3, "examples": [JOBS[1]]}
    out = command("report")[1]
    assert "[b]showroom" in out
    assert "sample" not in out
    assert "a sample of 2 of 3 distinct questions" in command("report", "--questions", 2)[1]


def test_a_sample_keeps_each_subjects_share(shop):
    asked = [(f"Do you sell gift cards worth {amount} dollars?", 1) for amount in range(3000)]
    asked += [(f"Is there parking near your warehouse for {number} cars?", 1) for number in range(1000)]

    gaps = group_gaps([*asked, (JOBS[0], 50)], lambda: shop.encoder, 100)

    assert (gaps.distinct, gaps.grouped) == (4001, 100)
    assert [group.asked for group in gaps.groups] == [
        pytest.approx(3000, abs=400),
        pytest.approx(1000, abs=400),
        50,
    ]


@pytest.mark.parametrize(
    ("said", "is_loop"),
    [
        ([("A", None), ("B", None), ("A", None)], False),
        ([("A", None), ("A", None)], True),
        ([(text, None) for text in "ABACA"], True),
        ([("A", "order"), ("B", "order"), ("C", None)], False),
        ([("A", "order"), ("B", "order"), ("C", "order"), ("D", None)], True),
        ([("A", "helped"), ("B", "helped"), ("C", "helped"), ("D", None)], False),
    ],
)
def test_a_loop_is_not_resolved_here_or_in_a_replay(each_database, talk, desk, clock, report, said, is_loop):
    first = talk(SHIPPING)
    replies = [first.but(reply=text, asks=slot and Asks(slot=slot)) for text, slot in said]
    with desk.executor.writing() as records:
        for reply in replies:
            records.add_turn(reply, None, clock())
    clock.advance(hours=1)

    assert is_resolved(replies) != is_loop
    assert report()["outcomes"]["looped" if is_loop else "resolved_assumed"] == 1


def test_only_what_the_bot_settled_alone_and_well_is_resolved(talk):
    assert is_resolved([answered := talk(SHIPPING)])
    assert not is_resolved([answered], is_rated_badly=True)
    for number, text in enumerate(["I want to talk to a person", "Where is my order?", JOBS[0]]):
        assert not is_resolved([talk(text, conversation=str(number))])
