"""A guest proves who they are with a code, mailed to the address on their order."""

import json
import re

import pytest
from homeware import confirmed, homeware_desk

from support_bot import desk as desk_module
from support_bot.replay.runner import Replay
from support_bot.replay.script import Script
from support_bot.testing import ScriptedModel

REQUEST = "cancel order 1006, winter@example.com"


@pytest.fixture
def mails(monkeypatch):
    sent = []
    monkeypatch.setattr(
        desk_module,
        "mail_in_background",
        lambda shop, to, subject, text: sent.append((to, re.search(r"\d{6}", text)[0])),
    )
    return sent


@pytest.fixture
def desk(clock, warmed, mails, tmp_path):
    desk = homeware_desk(
        clock, warmed, email={"url": "smtp://127.0.0.1:9"}, database_url=f"sqlite:///{tmp_path / 'codes.db'}"
    )
    yield desk
    desk.close()


def wrong(code):
    return f"{(int(code) + 1) % 10**6:06}"


def test_a_code_signs_a_guest_in_so_that_their_request_needs_no_approval(talk, mails):
    assert talk(REQUEST).asks.slot == "code"
    ((address, code),) = mails
    assert address == "winter@example.com"
    assert talk(f"it's {code}").asks.slot == "confirm"
    assert [action.state for action in talk("yes").actions] == ["awaiting_staff"]


def test_status_needs_no_code(talk, mails):
    assert "being prepared" in talk("where is order 1006? winter@example.com").reply
    assert mails == []


def test_a_code_is_neither_stored_nor_shown_to_a_model(talk, desk, mails, tmp_path):
    desk.model = ScriptedModel("", reading="{}")
    talk(REQUEST)
    code = mails[0][1]
    talk(
        f"the code in the email that you sent me just now is {code}",
        f"was {code} the right one, then, or do you need another?",
    )
    assert code not in json.dumps([each.messages for each in desk.model.requests])
    assert code not in " ".join(message.text for message in desk.transcript("guest"))


def test_a_guest_who_has_lost_the_number_gets_the_same_reply_whoever_they_name(talk, mails):
    replies = [
        talk(
            "where is my order?", "I don't have the number", f"{who}@example.com", conversation=who
        ).reply.replace(who, "")
        for who in ("winter", "nobody")
    ]
    assert replies[0] == replies[1]
    assert [address for address, _ in mails] == ["winter@example.com"]
    assert "1006 is being prepared" in talk(mails[0][1], conversation="winter").reply


def test_a_code_lasts_ten_minutes(talk, mails, clock):
    talk(REQUEST)
    clock.advance(minutes=10)
    assert "expired" in talk(mails[0][1]).reply
    assert talk(mails[1][1]).asks.slot == "confirm"


def test_an_address_gets_ten_wrong_tries_a_day_across_conversations(talk, mails):
    for conversation in "ab":
        talk(REQUEST, conversation=conversation)
    for number in range(10):
        talk(wrong(mails[number % 2][1]), conversation="ab"[number % 2])
    reply = talk(mails[0][1], "yes", conversation="a")
    assert [action.state for action in confirmed(reply)] == ["awaiting_approval"]


def test_an_address_gets_only_a_few_mails(talk, mails):
    for number in range(8):
        talk(REQUEST, conversation=f"c{number}")
    assert len(mails) == 5


def test_a_guest_who_gets_no_code_can_still_ask_staff(talk):
    reply = talk(REQUEST, "no code has come", "yes")
    assert [action.state for action in confirmed(reply)] == ["awaiting_approval"]


def test_once_the_sign_in_ends_nothing_that_it_showed_is_open(talk, desk, mails, clock):
    talk(REQUEST)
    assert "Old Lane" in talk(mails[0][1], "no", "what address is it going to?").reply
    clock.advance(minutes=30)
    assert desk.transcript("guest") == []
    reply = talk("where is my order?")
    assert (reply.asks.slot, reply.actions) == ("order", [])
    assert len(desk.transcript("guest")) == 2


def test_in_a_dry_run_any_answer_passes_and_nothing_is_sent(desk, mails):

    script = Script(id="t", messages=[REQUEST], answers={"code": "whatever", "confirm": "yes"})
    (result,) = Replay(desk.shop, None, max_tokens=0).run([("here", script)])
    assert ([action.state for action in result.actions], mails) == (["awaiting_staff"], [])


@pytest.mark.parametrize(
    "messages",
    [
        ["where is my order", "dont have the number. winter@example.com"],
        ["Where is my order? I don't have the order number. My email is winter@example.com"],
    ],
)
def test_an_email_given_with_having_no_number_gets_a_code(talk, mails, messages):
    assert talk(*messages).asks.slot == "code"
    assert "1006" in talk(mails[0][1]).reply
