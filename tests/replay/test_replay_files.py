"""Reading tickets: each fault is named by file and line, and hides nothing else."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support_bot.errors import InputError
from support_bot.replay.files import read_scripts
from support_bot.replay.script import Expect, Script

GOOD = '{"messages": ["Héllo"]}'


def read(content, name="t.jsonl"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [found for _, found in read_scripts([Path(name)])]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('{"messages": ["Hi"]', "not JSON"),
        ('["Hi"]', "a ticket is an object"),
        ("{}", "messages: Field required"),
        ('{"mesages": ["Hi"]}', '"mesages" is not a known key'),
        ('{"messages": "Hi"}', "messages: Input should be a valid list"),
        ('{"messages": []}', "at least 1 item"),
        ('{"messages": [7]}', "A message is a string"),
        ('{"messages": [{"txt": "Hi"}]}', '"messages.0.txt" is not a known key'),
        ('{"messages": ["Hi"], "id": true}', "id: Input should be a string"),
        ('{"messages": ["Hi"], "customer": 7}', "customer: Input should be a valid string"),
        ('{"messages": ["Hi"], "expect": {"say": "Hi"}}', '"expect.say" is not a known key'),
        ('{"messages": ["Hi"], "expect": {"says": "a", "says": "b"}}', '"says" is given twice'),
        ('{"messages": ["Hi"], "expect": {"says": " "}}', "at least 1 character"),
        ('{"messages": ["Hi"], "expect": {"outcome": "solved"}}', "'resolved'"),
        ('{"messages": ["Hi"], "expect": {"tickets": true}}', "expect.tickets"),
        ('{"messages": ["Hi"], "expect": {"tickets": -1}}', "A count must be"),
        ('{"messages": ["Hi"], "expect": {"tickets": ["critical"]}}', "'urgent'"),
        ('{"messages": ["Hi"], "expect": {"actions": [{"amout": 1}]}}', '"expect.actions.0.amout" is not'),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_is_named_and_the_others_are_read(line, fault):
    first, bad, last = read(f"{GOOD}\n\n{line}\n{GOOD}")
    assert (first.id, last.id) == ("t.jsonl:1", "t.jsonl:4")
    assert str(bad).startswith("t.jsonl, line 3: ")
    assert fault in str(bad)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_line_endings_and_byte_order_marks_change_nothing(ending, mark):
    assert [each.messages[0].text for each in read(f"{mark}{GOOD}{ending}" * 2)] == ["Héllo", "Héllo"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_reads_as_a_clean_one(encoding):
    content = f'{GOOD}\r\n{{"messages": ["It’s £5"]}}\r\n'
    assert read(content.encode(encoding)) == read(content)


def test_tickets_can_come_through_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, GOOD.encode())
    os.close(writer)
    ((_, script),) = read_scripts([Path(f"/dev/fd/{reader}")])
    os.close(reader)
    assert script.messages[0].text == "Héllo"


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("\n", "holds no tickets"),
        (b"\0\1\n" * 9, "not text in a known encoding"),
        (json.dumps([json.loads(GOOD)], indent=2), "Put each ticket on a line of its own"),
        (json.dumps(json.loads(GOOD), indent=2), "Put each ticket on a line of its own"),
        pytest.param("x" * 6_000_000, "over 5,000,000 characters", id="long"),
    ],
)
def test_a_file_that_cannot_be_read_gets_one_message(content, fault):
    (error,) = read(content)
    assert fault in str(error)


def test_zendesks_json_is_known_by_its_content():
    (script,) = read('{"tickets": [{"id": 5, "subject": "Hi", "description": "Hi there"}]}', "any.json")
    assert (script.id, script.messages[0].text) == ("5", "Hi there")


def test_the_rest_runs_and_the_status_says_bad_input(command):
    failing = '{"messages": ["Hi"], "expect": {"outcome": "escalated"}}'
    Path("t.jsonl").write_text(f'{{"customer": "alex", "messages": ["Hi"]}}\n{failing}\n')
    status, out, err = command("replay", "missing.jsonl", "t.jsonl", "--json")
    assert (status, json.loads(out)["id"]) == (2, "t.jsonl:2")
    assert err.splitlines()[:2] == [
        "missing.jsonl: No such file or directory.",
        't.jsonl, line 1: The customer "alex" is not an email address.',
    ]


KEYS = st.sampled_from([*Script.model_fields, *Expect.model_fields, "text", "amount", "state"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(VALUES, VALUES)
def test_any_json_is_a_ticket_or_a_one_line_fault(value, expect):
    lines = [GOOD, json.dumps(value), json.dumps({"messages": ["Hi"], "expect": expect})]
    found = read("\n".join(lines))
    assert len(found) == 3
    assert all(isinstance(each, Script | InputError) and "\n" not in str(each) for each in found)


def test_zendesks_json_can_be_utf_16():
    (script,) = read('{"tickets": [{"id": 5, "description": "A\xa0café"}]}'.encode("utf-16"), "any.json")
    assert script.messages[0].text == "A café"
