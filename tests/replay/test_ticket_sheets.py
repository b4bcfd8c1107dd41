import csv
import json
from pathlib import Path

import pytest
from openpyxl import load_workbook

from support_bot.errors import InputError
from support_bot.replay.reports import Sheet
from support_bot.replay.sheets import read_ticket_sheet, read_zendesk_tickets
from support_bot.replay.writing import write_sheet

EXPORTS = Path(__file__).parents[1] / "data" / "exports"
EXPORTED = {
    "id": 7,
    "subject": "Order 1001",
    "description": "Where is it?",
    "requester": {"email": "A@example.com"},
}
FROM_API = {"id": 7, "subject": "Order 1001", "description": "Where is it?", "requester_id": 3}
TICKET = {"id": "7", "customer": "a@example.com", "messages": ["Order 1001\nWhere is it?"]}
FORMULAS = ["=1+1", " +1+1", "-2+3", "@SUM(A1)", "\t=1", "a;=1+1", "a\n=1+1", "#N/A"]


def saved(content, name):
    Path(name).write_text(content, encoding="utf-8")
    return Path(name)


def test_freshdesk():
    assert list(read_ticket_sheet(EXPORTS / "freshdesk_tickets.csv")) == [
        (
            "freshdesk_tickets.csv, row 2",
            {"id": "501", "customer": "ines@example.com", "messages": ["Order #1001\nHello,\nwhere is it?"]},
        ),
        ("freshdesk_tickets.csv, row 3", {"id": "502", "messages": ["Do you ship to Norway?"]}),
    ]


def test_a_row_with_no_text_does_not_stop_the_rest():
    sheet = saved("Customer;Message\nAda Lee;\nAda <ada@example.com>;Hi\nAda Lee;Hello", "tickets.csv")
    empty, known, guest = (ticket for _, ticket in read_ticket_sheet(sheet))
    assert str(empty) == "tickets.csv, row 2 has no message text."
    assert known == {"id": "row-3", "customer": "ada@example.com", "messages": ["Hi"]}
    assert guest == {"id": "row-4", "messages": ["Hello"]}


@pytest.mark.parametrize("header", ["Id,Requester,Requester email,Subject", "Ticket ID,Subject,Status"])
def test_an_export_without_message_text_says_so(header):
    with pytest.raises(InputError, match="no message text"):
        list(read_ticket_sheet(saved(header, "tickets.csv")))


@pytest.mark.parametrize(
    "document",
    [
        EXPORTED,
        [EXPORTED],
        {"ticket": EXPORTED},
        {"tickets": [FROM_API], "users": [{"id": 3, "email": "a@example.com"}]},
        {"results": [FROM_API | {"via": {"source": {"from": {"address": "a@example.com"}}}}]},
    ],
)
def test_each_shape_of_zendesks_json(document):
    assert [ticket for _, ticket in read_zendesk_tickets("t.json", json.dumps(document, indent=1))] == [
        TICKET
    ]


def test_a_broken_line_of_zendesks_export_does_not_stop_the_rest():
    good = json.dumps(EXPORTED)
    found = dict(read_zendesk_tickets("t.json", f"{good}\n{{oops\n\n42\n{good}\n"))
    assert found["t.json, line 1"] == found["t.json, line 5"] == TICKET
    assert "line 2 is not JSON" in str(found["t.json, line 2"])
    assert "line 4 is not a Zendesk ticket" in str(found["t.json, line 4"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not JSON"),
        ('{"tickets": [', "not JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_unreadable_json_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        list(read_zendesk_tickets("t.json", content))


def test_text_stays_text_in_a_workbook():
    rows = [[text, -2] for text in [*FORMULAS, "a\x1bb\uffff"]]
    write_sheet(Path("out.xlsx"), [["text", "turns"], *rows])
    rows = list(load_workbook("out.xlsx").active)[1:]
    assert [text.value for text, _ in rows] == [*FORMULAS, "a\ufffdb\ufffd"]
    assert {(text.data_type, turns.value) for text, turns in rows} == {("s", -2)}


@pytest.mark.parametrize("separator", ",;")
def test_text_stays_text_in_a_csv_file_wherever_it_is_split(separator):
    write_sheet(Path("out.csv"), [["id", "text"], *(["t", text] for text in [*FORMULAS, "Zoë; - 5"])])
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+1", "-2", "@"))]
    assert "Zoë; - 5" in separator.join(cells)


def test_results_need_a_known_format_and_a_folder():
    with pytest.raises(InputError, match=r"\.csv or \.xlsx"):
        Sheet(Path("out.pdf"))
    with pytest.raises(InputError, match="Cannot write"):
        Sheet(Path("nowhere/out.csv"))
