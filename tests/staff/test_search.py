import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support_bot.errors import InputError
from support_bot.staff.activity import save_draft
from support_bot.staff.privacy import erase, export, purge
from support_bot.staff.search import search

PERSON = "I want to talk to a person"


@pytest.fixture
def find(desk):
    def find(text):
        with desk.executor.reading() as records:
            return [each.conversation for each in search(records.connection, text)]

    return find


def test_it_finds_by_email_order_reference_and_words_open_or_closed(each_database, talk, inbox, clock, find):
    action = talk("ORD-13579 arrived broken, refund please", "yes", who="sam").actions[0].id
    clock.advance(minutes=1)
    ticket = talk(PERSON, "Die Größe ist 100% falsch, Москва", "it arrived late", who="jo").tickets[0].id
    inbox.note(ticket, "A zeppelin collector", "dana")
    inbox.resolve(ticket, "dana")

    for text in ("SAM@example.com", "#13579", "ord-13579", action.lower(), '"arrived broken"'):
        assert find(text) == ["sam"], text
    for text in (ticket, "größe", "москва", "100%", "late falsch", "jo@example.com arrived", "zeppelin"):
        assert find(text) == ["jo"], text
    assert find("arrived") == ["jo", "sam"]
    assert find("br_ken") == find("br.ken") == find("broken falsch") == find('"broken arrived"') == []


def test_the_limit_keeps_the_latest_matches_and_terms_may_be_in_different_places(
    each_database, talk, desk, clock, find
):
    for name in ("first", "second", "third"):
        talk(PERSON, "My ZEPPELIN is late", who="sam", conversation=name)
        clock.advance(minutes=1)

    with desk.executor.reading() as records:
        found = search(records.connection, "zeppelin sam@example.com person", most=2)

    assert [each.conversation for each in found] == ["third", "second"]
    assert find("second") == find("Zeppelin second") == ["second"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(text=st.text(st.sampled_from("a\"'%_/\\[(*?\0\udcff é"), max_size=8))
def test_any_text_is_searched_for_or_refused_in_one_line(each_database, find, text):
    try:
        assert find(text) == []
    except InputError as error:
        assert str(error).startswith("Give an email")  # noqa: PT017


@pytest.mark.parametrize("how", ["erase", "purge"])
def test_what_is_erased_or_purged_leaves_no_trace(
    each_database, talk, desk, inbox, clock, find, tmp_path, how
):
    ticket = talk(PERSON, "it is about my zeppelin", who="sam").tickets[0].id
    inbox.note(ticket, "zeppelin note", "dana")
    inbox.resolve(ticket, "dana")
    with desk.executor.writing() as records:
        save_draft(records.connection, "sam", "dana", "zeppelin draft", clock())
    assert find("zeppelin") == ["sam"]
    exported = json.dumps(export(desk.executor, "sam@example.com", internal=True), default=str)
    assert ("zeppelin note" in exported, "dana" in exported) == (True, False)

    clock.advance(days=400)
    erase(desk.executor, "sam@example.com") if how == "erase" else purge(desk.executor)

    assert find("zeppelin") == find(ticket) == []
    assert not any(b"zeppelin" in file.read_bytes() for file in tmp_path.glob("each.db*"))


def test_the_command_covers_messages_stored_by_the_first_release(command, tmp_path, monkeypatch):
    copy = shutil.copy(Path(__file__).parents[1] / "fixtures" / "revision-0001.db", tmp_path)
    monkeypatch.setenv("SUPPORT_BOT_DATABASE_URL", f"sqlite:///{copy}")

    (found,) = json.loads(command("inbox", "search", "qué", "tal", "--json")[1])

    assert found["conversation"] == "held"
    assert "| Pat here. ¿Qué tal?" in command("inbox", "search", "qué tal")[1]
    assert "Pat here" in command("inbox", "show", "held")[1]
    assert command("inbox", "search", "zeppelin")[1] == "No conversation matches.\n"
    assert command("inbox", "search", "x" * 301)[0] == 2
