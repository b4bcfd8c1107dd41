import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from sqlalchemy.exc import OperationalError
from web_tools import HELP_QUESTION, REFUND, SECRET, Chat, shop_folder, wait_until

from support_bot import Desk, Shop
from support_bot.testing import ScriptedModel
from support_bot.web import app, turns
from support_bot.web.app import create_app
from support_bot.web.logs import JsonLines


@pytest.fixture
def client(desk):
    with TestClient(create_app(desk, SECRET)) as client:
        yield client


def held_model():
    """A model that thinks until the event is set."""
    release = threading.Event()
    return ScriptedModel(lambda request: release.wait(60) and "Hm."), release


def test_an_answer_holds_only_what_is_meant_for_the_customer(client):
    answer = Chat(client).say("How long does shipping take?")
    assert "5-7 business days" in answer.pop("reply")
    source = {"id": "shipping/times-and-costs", "title": "Shipping times and costs"}
    assert answer == {"outcome": "answered", "sources": [source], "pending": None, "asks": None}


def test_an_approval_reaches_the_customer_without_the_staffs_side_of_it(each_database, client, desk):
    chat = Chat(client, "sam")
    pending = chat.say(REFUND)["pending"]
    terms = {"id", "kind", "order", "amount", "currency", "state", "terms"}
    assert set(pending) == terms | {"reason", "address", "items", "new_items"}
    assert (pending["amount"], chat.status()["pending"]) == ("249.99", pending)
    assert chat.say("yes")["outcome"] == "awaiting_approval"
    before = chat.status()
    assert (before["waiting"], before["pending"], before["unseen"]) == (True, None, 0)

    desk.executor.approve(pending["id"], "Morgan", "a private note")

    assert [chat.status()["unseen"], chat.status()["unseen"]] == [1, 1]
    [notice] = chat.transcript(after=before["latest"])
    assert notice["sender"] == "notice"
    assert "$249.99 has been refunded" in notice["text"]
    assert chat.status()["unseen"] == 0
    everything = chat.get("/messages").text + chat.get().text + chat.post("thanks").text
    assert not [word for word in ("Morgan", "private note", "holds", "routes", "cost") if word in everything]


def test_staff_replies_stand_once_in_the_transcript(each_database, client, inbox):
    chat = Chat(client, "sam")
    chat.say("I would like to talk to a person.")
    inbox.reply(inbox.queue().tickets[0].id, "How can I help?", "Morgan")
    assert chat.say("It rattles")["reply"] == "From our team: How can I help?"
    assert chat.say("Loudly")["reply"] is None
    assert chat.status()["with_staff"]
    assert [(each["sender"], each["text"]) for each in chat.transcript()[2:]] == [
        ("staff", "How can I help?"),
        ("customer", "It rattles"),
        ("customer", "Loudly"),
    ]


def test_a_repeated_message_id_gets_the_stored_answer(each_database, client):
    chat = Chat(client, "alex")
    chat.say("Please cancel ORD-67890")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: chat.say("yes", message_id=7), range(4)))
    assert "is cancelled" in answers[0]["reply"]
    assert answers == [answers[0]] * 4
    assert chat.written() == ["Please cancel ORD-67890", "yes"]
    assert "cancelled" not in Chat(client).say("yes", message_id=7)["reply"]


@pytest.mark.parametrize(
    "message", ["I want a refund", "I want a refund for ORD-13579", "The app keeps crashing"]
)
def test_each_ready_answer_moves_the_conversation_on(client, message):
    asking = Chat(client, "sam")
    question = asking.say(message)
    choices = asking.status()["choices"]
    replies = [Chat(client, "sam").say(message, choice["text"]) for choice in choices]
    assert len(choices) >= 2
    for each in replies:
        # Each troubleshooting step asks afresh whether it helped.
        assert not each["asks"] or each["asks"] != question["asks"] or each["asks"]["slot"] == "helped"
        assert question["reply"] not in each["reply"]


def test_ready_answers_go_once_the_talk_moves_on(client):
    chat = Chat(client, "sam")
    chat.say("The app keeps crashing", "That fixed it")
    assert chat.status()["choices"] == []


def test_odd_characters_are_stored_as_marks(each_database, client):
    chat = Chat(client)
    chat.say("a\0b \ud83d 😀 %s '; --")
    assert chat.written() == ["a\ufffdb \ufffd 😀 %s '; --"]


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        (b"{", "JSON decode error"),
        (b"[]", "Send a JSON object"),
        (b"{}", "body.text: Field required"),
        (b'{"text": ["secret"]}', "body.text: Input should be a valid string"),
        (b'{"text": "secret", "message_id": "a\\u0000"}', "body.message_id"),
        (b'{"text": "secret", "message_id": "\\ud800"}', "body.message_id"),
        (b'{"text": "secret", "message_id": "' + b"x" * 201 + b'"}', "at most 200 characters"),
    ],
)
def test_a_misshapen_message_is_refused_in_one_line(client, body, detail):
    chat = Chat(client)
    headers = chat.auth | {"Content-Type": "application/json"}
    response = client.post(f"{chat.path}/messages", content=body, headers=headers)
    assert response.status_code == 422
    assert detail in response.json()["detail"]
    assert "secret" not in response.text
    assert chat.transcript() == []


def test_a_slow_model_holds_up_no_other_turn(each_database, tmp_path, monkeypatch, request):
    monkeypatch.setattr(turns, "SPARE_THREADS", 1)
    model, release = held_model()
    shop = Shop.open(shop_folder(tmp_path, model_calls_at_once=3))
    request.addfinalizer(shop.database.close)
    with TestClient(create_app(Desk(shop, model), SECRET)) as client, ThreadPoolExecutor(3) as pool:
        slow = [pool.submit(Chat(client).say, HELP_QUESTION) for _ in range(3)]
        wait_until(lambda: len(model.requests) == 3)
        assert "Forgot Password" in Chat(client).say(HELP_QUESTION)["reply"]
        assert "is cancelled" in Chat(client, "alex").say("Please cancel ORD-67890", "yes")["reply"]
        assert (len(model.requests), [turn.done() for turn in slow]) == (3, [False] * 3)
        release.set()
        assert all("Forgot Password" in turn.result()["reply"] for turn in slow)


def test_only_a_few_turns_run_at_once(desk, monkeypatch):
    monkeypatch.setattr(turns, "BUSY_SECONDS", 600)
    model, release = held_model()
    desk.model, count = model, turns.TURNS_AT_ONCE + 2
    arrived, take = [], turns.Turns.take
    monkeypatch.setattr(turns.Turns, "take", lambda *given: arrived.append(1) or take(*given))
    with TestClient(create_app(desk, SECRET)) as client, ThreadPoolExecutor(count) as pool:
        chats = [Chat(client) for _ in range(count)]
        taken = [pool.submit(chat.say, HELP_QUESTION) for chat in chats]
        wait_until(lambda: len(arrived) == count and len(model.requests) >= turns.TURNS_AT_ONCE)
        assert [chat.transcript() for chat in chats] == [[]] * count
        under_way = len(model.requests)
        release.set()
        assert all("Forgot Password" in turn.result()["reply"] for turn in taken)
    assert under_way == turns.TURNS_AT_ONCE


@pytest.mark.parametrize("call", ["order", "orders_of"])
def test_turns_that_wait_on_the_backend_hold_up_no_other(client, shop, monkeypatch, call):
    count, waiting, release = turns.TURNS_AT_ONCE + 2, [], threading.Event()
    look_up = getattr(shop.backend, call)

    def slowly(key):
        waiting.append(key)
        release.wait(60)
        return look_up(key)

    monkeypatch.setattr(shop.backend, call, slowly)
    with ThreadPoolExecutor(count) as pool:
        slow = [pool.submit(Chat(client, "alex").say, "Where is ORD-12345?") for _ in range(count)]
        wait_until(lambda: len(waiting) == count)
        assert "Forgot Password" in Chat(client).say(HELP_QUESTION)["reply"]
        assert not any(turn.done() for turn in slow)
        release.set()
        assert all("TRK-987654321" in turn.result()["reply"] for turn in slow)


def test_a_yes_sent_before_the_terms_came_confirms_nothing(desk, monkeypatch):
    model, release = held_model()
    desk.model = model
    arrived, take = [], turns.Turns.take
    monkeypatch.setattr(turns.Turns, "take", lambda *given: arrived.append(1) or take(*given))
    with TestClient(create_app(desk, SECRET)) as client, ThreadPoolExecutor(2) as pool:
        chat = Chat(client, "alex")
        first = pool.submit(chat.say, f"{HELP_QUESTION} Also, please cancel ORD-67890.")
        wait_until(lambda: model.requests)
        second = pool.submit(chat.say, "yes")
        wait_until(lambda: len(arrived) == 2)
        release.set()
        assert first.result()["pending"]
        assert "Shall I go ahead?" in second.result()["reply"]
        assert "is cancelled" in chat.say("yes")["reply"]


def test_the_server_sweeps_and_outlives_a_sweep_that_fails(desk, clock, monkeypatch):
    faults, sweep = [RuntimeError()], app.sweep

    def fail_once(executor):
        if faults:
            raise faults.pop()
        sweep(executor)

    monkeypatch.setattr(app, "sweep", fail_once)
    monkeypatch.setattr(app, "SWEEP_SECONDS", 0.05)
    with TestClient(create_app(desk, SECRET)) as client:
        chat = Chat(client)
        chat.say(f"{REFUND}. My email is sam@example.com", "yes")
        clock.advance(hours=73)
        wait_until(lambda: chat.status()["unseen"])
        assert "didn't decide in time" in chat.transcript()[-1]["text"]


def test_health_follows_the_database(client, shop, monkeypatch):
    chat = Chat(client)
    assert client.get("/health").status_code == 200

    def refuse():
        raise OperationalError("connect", None, ConnectionRefusedError())

    with monkeypatch.context() as outage:
        outage.setattr(shop.database.engine, "connect", refuse)
        assert [client.get("/health").status_code, chat.post("hello", "m1").status_code] == [503, 503]
    chat.say("hello", message_id="m1")
    assert chat.written() == ["hello"]


def test_a_crash_shows_the_customers_words_in_neither_answer_nor_log(client, desk, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "support_bot")
    caplog.handler.setFormatter(JsonLines())
    monkeypatch.setattr(desk, "reply", lambda text, *given, **named: int(text))
    response = Chat(client).post("my private words")
    assert response.status_code == 500
    assert '"error": "ValueError"' in caplog.text
    assert "private" not in caplog.text + response.text


def test_the_reference_describes_every_route(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/conversations", "/conversations/{id}/messages", "/health"} <= set(paths)
    page = client.get("/docs").text
    assert all(f"{method.upper()} {path}<" in page for path in paths for method in paths[path])
