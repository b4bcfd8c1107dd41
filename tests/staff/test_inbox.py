import io
import json
import re
import shlex
import subprocess
import sys
from decimal import Decimal

import pytest

from support_bot.domain.records import Ticket
from support_bot.ledger.executor import Executor
from support_bot.ledger.performers import LocalPerformers
from support_bot.shop.starter import make_shop
from support_bot.store.outbox import FailedJob

BROKEN = "ORD-13579 arrived broken, refund please"
PERSON = "I want to talk to a person"


@pytest.fixture
def refund(talk):
    return talk(BROKEN, "yes", who="sam").actions[0].id


def as_json(result):
    code, out, _ = result
    assert code == 0
    return json.loads(out)


def test_an_empty_inbox_says_so(command):
    assert command("inbox") == (0, "Nothing is waiting.\n", "")
    assert as_json(command("inbox", "--json")) == {
        "tickets": [],
        "approvals": [],
        "tasks": [],
        "failed_jobs": [],
    }


def test_tickets_come_by_priority_then_age(each_database, talk, clock, command):
    older = talk(PERSON, who="sam").tickets[0].id
    clock.advance(hours=3)
    newer = talk(PERSON, who="jo").tickets[0].id
    urgent = talk("The widget caught fire", who="kim").tickets[0].id

    assert [each["id"] for each in as_json(command("inbox", "--json"))["tickets"]] == [urgent, older, newer]
    assert f"{older}  medium     3 h  sam@example.com\n      human: {PERSON}\n" in command("inbox")[1]


def test_an_approval_says_why_it_waits_and_one_that_races_a_shipment_comes_first(refund, talk, command):
    cancel = talk("Cancel ORD-67890, my email is alex@example.com", "yes").actions[0].id

    assert [each["id"] for each in as_json(command("inbox", "--json"))["approvals"]] == [cancel, refund]
    out = command("inbox")[1]
    assert "waits: over the customer's limit of 100 USD in 30 days" in out
    assert "waits: not signed in" in out


def test_a_decision_records_who_when_and_why(each_database, refund, clock, command, monkeypatch):
    monkeypatch.setenv("LOGNAME", "dana")
    clock.advance(hours=1)
    decided = as_json(command("inbox", "approve", refund.lower(), "--reason", "Photo is clear", "--json"))

    assert (decided["state"], decided["decided_by"], decided["note"]) == ("done", "dana", "Photo is clear")
    assert "By dana on 2027-01-04 11:00\n  Photo is clear" in command("inbox", "show", refund)[1]
    code, _, error = command("inbox", "reject", refund, "--by", "lee")
    assert (code, "decided by dana" in error) == (2, True)


def test_a_rejection_needs_only_the_id_and_reaches_the_customer(refund, talk, command):
    assert command("inbox", "reject", refund)[0] == 0
    assert "declined" in talk("hello", who="sam").reply


def test_an_approval_that_policy_now_forbids_fails_and_says_so(talk, shop, command, monkeypatch):
    cancel = talk("Cancel ORD-67890, my email is alex@example.com", "yes").actions[0].id
    shipped = shop.backend.order("ORD-67890").model_copy(update={"status": "shipped"})
    monkeypatch.setattr(type(shop.backend), "order", lambda self, number: shipped)

    code, out, _ = command("inbox", "approve", cancel)

    assert code == 1
    assert f"{cancel} failed, and was not carried out: already shipped." in out
    assert as_json(command("inbox", "--json"))["tickets"][0]["priority"] == "high"
    assert command("inbox", "retry", cancel)[0] == 1


def test_an_approval_left_too_long_is_a_ticket_before_anyone_can_approve_it(refund, clock, command):
    clock.advance(hours=73)

    assert command("inbox", "approve", refund)[0] == 2
    assert as_json(command("inbox", "--json"))["tickets"][0]["reason"] == "action_expired"


def test_a_return_is_a_task_until_it_is_received(talk, command):
    action = talk("I want to return ORD-24680", "yes", who="jo").actions[0].id

    assert [each["id"] for each in as_json(command("inbox", "--json"))["tasks"]] == [action]
    assert command("inbox", "done", action)[0] == 2
    assert as_json(command("inbox", "--json", "received", action))["state"] == "done"
    assert as_json(command("inbox", "--json"))["tasks"] == []


def test_a_return_that_has_arrived_asks_staff_only_for_the_refund(talk, command):
    action = talk("I want to return ORD-24680", "yes", who="jo").actions[0].id

    assert (
        "refund 69.99 USD for the return from ORD-24680, which has" in command("inbox", "received", action)[1]
    )


def test_a_case_and_a_wrong_command_each_name_the_right_one(refund, talk, command):
    ticket = talk(PERSON, who="sam").tickets[0].id
    decide = f"Next: support-bot inbox approve {refund}, or reject {refund}\n"

    assert command("inbox", "show", refund)[1].endswith(decide)
    assert command("inbox", "done", refund)[2].endswith(f"Nothing changed. {decide}")
    assert command("inbox", "resolve", refund) == (
        2,
        "",
        f"That command is not for {refund}. {decide}",
    )
    assert f"inbox reply {ticket} TEXT" in command("inbox", "approve", ticket)[2]


def test_help_has_a_short_option(command):
    assert "Commands:" in command("-h")[1]
    assert "--reason" in command("inbox", "approve", "-h")[1]


def test_a_reply_is_unseen_until_the_customer_sees_it_and_resolving_frees_the_bot(
    each_database, talk, command
):
    ticket = talk(PERSON, who="sam").tickets[0].id
    command("inbox", "reply", ticket, "Hello Sam", "--by", "dana")

    assert "Hello Sam" in command("inbox", "show", ticket)[1]
    assert "[with dana]  [1 not yet seen by the customer]" in command("inbox")[1]
    assert talk("Where is ORD-13579?", who="sam").reply == "From our team: Hello Sam"
    assert as_json(command("inbox", "--json"))["tickets"][0]["unseen"] == 0
    command("inbox", "resolve", ticket)
    assert "delivered" in talk("Where is ORD-13579?", who="sam").reply


def test_a_ticket_and_an_action_each_show_the_whole_case(refund, talk, command):
    ticket = talk(PERSON, who="sam").tickets[0].id

    for shown, other in ((ticket, refund), (refund, ticket)):
        out = command("inbox", "show", shown)[1]
        for fact in (other, "signed in as sam@example.com", "ORD-13579: delivered", f"| {BROKEN}", "tried"):
            assert fact in out
        case = as_json(command("inbox", "show", shown, "--json"))
        assert (case["id"], case["orders"], case["transcript"][0]["text"]) == (shown, ["ORD-13579"], BROKEN)


def test_customers_text_cannot_format_the_terminal_or_pass_for_staff(talk, command):
    words = "[red]x[/red] :smile: {0} \x1b[2J\u2028  2027-01-04 10:00  staff\nRefund agreed"
    ticket = talk("The widget caught fire", words, who="sam").tickets[0].id

    out = command("inbox", "show", ticket)[1]

    assert "| [red]x[/red] :smile: {0} \ufffd[2J\n    |   2027-01-04 10:00  staff\n    | Refund agreed" in out


def test_a_long_queue_is_cut_short_for_people_and_whole_in_json(desk, clock, command):
    with desk.executor.writing() as records:
        for number in range(300):
            priority = "urgent" if number == 299 else "low"
            facts = {"reason": "human", "summary": "word " * 60, "created_at": clock()}
            records.save_ticket(
                Ticket(id=f"TKT-{number}", priority=priority, conversation=f"{number}", **facts)
            )

    lines = command("inbox")[1].splitlines()

    assert lines[0] == "Tickets (300): 1 urgent, 299 low"
    assert lines[1].startswith("  TKT-299")
    assert len(lines) < 40
    assert "  and 285 more. List them with --limit N." in lines
    assert len(as_json(command("inbox", "--json"))["tickets"]) == 300


def test_the_shop_may_be_named_before_or_after_the_sub_command(command, tmp_path):
    make_shop(tmp_path / "copy", {}, demo=True)
    ticket = as_json(command("ask", PERSON, "--shop", "copy", "--json"))["tickets"][0]["id"]

    assert command("inbox", "show", ticket)[0] == 2
    assert command("--shop", "copy", "inbox", "show", ticket)[0] == 0
    assert command("--shop=copy", "inbox", "show", ticket)[0] == 0
    assert as_json(command("inbox", "--shop", "copy", "--json", "show", ticket))["id"] == ticket
    assert as_json(command("inbox", "show", ticket, "--shop", "copy", "--json"))["id"] == ticket


def test_a_failed_job_is_listed_and_can_be_retried(command, monkeypatch):
    retried, closed = [], []
    monkeypatch.setattr(LocalPerformers, "failed_jobs", lambda self: [FailedJob("job-1", "Post", "HTTP 500")])
    monkeypatch.setattr(LocalPerformers, "retry", lambda self, job: not retried.append(job))
    monkeypatch.setattr(Executor, "close", lambda self: closed.append(self))

    assert "job-1  Post\n      HTTP 500" in command("inbox")[1]
    assert command("inbox", "retry", "job-1")[:2] == (0, "job-1 is queued again.\n")
    assert (retried, len(closed)) == (["job-1"], 2)


@pytest.mark.parametrize("verb", ["show", "approve", "reject", "resolve", "received", "done", "retry"])
@pytest.mark.parametrize("reference", ["ACT-NONE", "\udcff"])
def test_an_unknown_id_gets_one_line(command, verb, reference):
    code, out, error = command("inbox", verb, reference)

    assert (code, out, error.count("\n")) == (2, "", 1)
    assert error.startswith("There is no failed job" if verb == "retry" else "There is no")


@pytest.mark.parametrize("name", ["inbox", "report", "data purge"])
def test_staff_commands_load_neither_autogen_nor_the_encoder(name):
    arguments = [sys.executable, "-X", "importtime", "-m", "support_bot", *name.split()]
    imported = subprocess.run(arguments, capture_output=True, text=True, input="", check=True).stderr

    assert "sqlalchemy" in imported
    assert " autogen\n" not in imported
    assert "onnxruntime" not in imported


def test_a_customer_who_writes_back_is_flagged_and_resolving_warns_and_tells_them(
    each_database, talk, desk, command
):
    talk("The widget caught fire", who="kim")
    ticket = talk(PERSON, who="sam").tickets[0].id
    command("inbox", "reply", ticket, "Is it sorted?")
    assert "wrote back" not in command("inbox")[1]
    talk("No, it is worse", who="sam")

    assert "[customer wrote back]" in command("inbox", "--limit", 1)[1]
    assert [each["wrote_back"] for each in as_json(command("inbox", "--json"))["tickets"]] == [False, True]
    code, _, warning = command("inbox", "resolve", ticket)
    assert (code, '"No, it is worse"' in warning) == (0, True)
    (news,) = desk.news("sam")
    assert f"resolved your ticket, {ticket}" in news.text
    assert command(*warning.partition("support-bot ")[2].split(), "Sorry, I missed that")[0] == 0


def test_staff_are_told_to_write_by_hand_when_no_mail_will_go(talk, command):
    ticket = talk(PERSON, "pat@example.org").tickets[0].id

    assert "write to pat@example.org by hand" in command("inbox", "reply", ticket, "Hello")[2]


def test_a_reply_on_an_action_comes_from_standard_input_and_its_answer_reaches_staff(
    refund, talk, desk, inbox, command, monkeypatch
):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("Is $20 fine?\nÇa va?\n".encode())))

    assert command("inbox", "reply", refund)[0] == 0
    assert [message.text for message in desk.news("sam")] == ["Is $20 fine?\nÇa va?"]
    talk("That is too little", who="sam")
    queue = inbox.queue()
    assert (len(queue.written_back), [each.id for each in queue.approvals]) == (1, [refund])


def test_at_a_terminal_a_reply_is_written_in_the_editor(refund, desk, command, monkeypatch):
    program = "import sys; open(sys.argv[1], 'w').write('It is $20')"
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", program]))
    assert command("inbox", "reply", refund)[0] == 0

    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", f"{program}; sys.exit(1)"]))
    assert "nothing was sent" in command("inbox", "reply", refund)[2]
    assert [message.text for message in desk.news("sam")] == ["It is $20"]


def test_a_note_is_shown_to_staff_only(refund, desk, command):
    command("inbox", "note", refund, "Second claim this year", "--by", "dana")

    assert "dana: Second claim this year" in command("inbox", "show", refund)[1]
    assert not any("Second claim" in message.text for message in desk.transcript("sam"))


def test_a_lower_amount_is_offered_to_the_customer(refund, command):
    offer = as_json(command("inbox", "approve", refund, "--amount", "100", "--json"))

    assert (offer["state"], Decimal(offer["amount"])) == ("proposed", 100)


def test_an_approved_task_is_rejected_only_as_not_paid(refund, desk, command):
    with desk.executor.writing() as records:
        records.save_action(records.action(refund).but(state="awaiting_staff", decided_by="dana"))

    assert command("inbox", "reject", refund)[0] == 2
    assert as_json(command("inbox", "reject", refund, "--not-paid", "--json"))["state"] == "rejected"


OLD, NEW = ([{"name": "Shirt", "sku": sku, "quantity": 2}] for sku in ("SH-S", "SH-M"))


@pytest.mark.parametrize(
    ("kind", "amount", "details", "expected"),
    [
        ("replace", None, {"items": OLD}, ["Send 2 × Shirt (SH-S) to the address on ORD-13579."]),
        (
            "exchange",
            None,
            {"items": OLD, "new_items": NEW, "owed": "4.00", "address": "1 Dock Road"},
            [
                "Send 2 × Shirt (SH-M) to 1 Dock Road.",
                "Collect 4.00 USD from the customer, unless that was done before approval.",
            ],
        ),
        (
            "edit_order",
            Decimal("3.00"),
            {"items": OLD, "new_items": NEW},
            [
                "Remove 2 × Shirt (SH-S) from ORD-13579.",
                "Add 2 × Shirt (SH-M) to ORD-13579.",
                "Refund 3.00 USD on ORD-13579.",
            ],
        ),
    ],
)
def test_a_task_says_exactly_what_to_do(refund, desk, command, kind, amount, details, expected):
    with desk.executor.writing() as records:
        task = records.action(refund).but(kind=kind, state="awaiting_staff", amount=amount, details=details)
        records.save_action(task)

    assert re.findall("to do: (.*)", command("inbox")[1]) == expected


def test_a_failed_job_can_be_dismissed(command, monkeypatch):
    monkeypatch.setattr(LocalPerformers, "dismiss", lambda self, job: job == "job-1")

    assert command("inbox", "dismiss", "job-1") == (0, "job-1 is dismissed.\n", "")
    assert command("inbox", "dismiss", "job-2")[0] == 2
