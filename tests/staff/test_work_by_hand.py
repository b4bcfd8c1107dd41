"""What the terminal's inbox tells staff to do themselves, after real conversations."""

import json
from pathlib import Path

import pytest

from support_bot.shop.starter import make_shop

ORDERS = """order,email,status,placed,delivered,item,sku,quantity,price
1001,zoe@example.com,delivered,2026-12-26,2026-12-30,Linen Shirt - M,LS-M,1,40.00
1002,ben@example.com,processing,2027-01-03,,Linen Shirt - M,LS-M,1,40.00
1002,,,,,Herb Pot,HP,1,12.50
"""
PRODUCTS = """name,variant,sku,price,stock
Linen Shirt,M,LS-M,40.00,4
Linen Shirt,L,LS-L,40.00,4
Herb Pot,,HP,12.50,9
"""


@pytest.fixture
def ask(command, tmp_path):
    """Talks to a shop that runs on imported files. Gives the last turn's one action."""
    make_shop(tmp_path, {}, demo=False)
    Path("shop.toml").write_text('[returns]\nwindow_days = 30\nexchanges = true\naddress = "1 Dock Road"\n')
    for kind, text in (("orders", ORDERS), ("products", PRODUCTS)):
        Path(f"{kind}.csv").write_text(text)
        assert command("import", kind, f"{kind}.csv")[0] == 0

    def ask(who, *messages):
        options = ("--json", "--customer", f"{who}@example.com", "--conversation", who)
        (action,) = [json.loads(command("ask", text, *options)[1]) for text in messages][-1]["actions"]
        return action["id"], action["state"]

    return ask


def test_an_exchange_waits_for_the_parcel_and_then_says_what_to_send(ask, command):
    action, state = ask("zoe", "I'd like to exchange my shirt for a large", "yes")

    assert state == "awaiting_return"
    assert "Wait for 1 × Linen Shirt - M (LS-M) to come back" in command("inbox")[1]
    assert "Send 1 × Linen Shirt - L (LS-L) to " in command("inbox", "received", action)[1]
    assert command("inbox", "done", action)[1].startswith(f"{action} is done")
    assert command("inbox")[1] == "Nothing is waiting.\n"


def test_an_edit_says_what_to_remove_and_refund(ask, command):
    _, state = ask("ben", "Please remove the herb pot from my order", "yes")

    listed = command("inbox")[1]
    assert (state, "[before it ships]" in listed) == ("awaiting_staff", True)
    assert "to do: Remove 1 × Herb Pot (HP) from 1002.\n      to do: Refund 12.50 USD on 1002." in listed


def test_a_case_shows_its_order_as_a_finished_edit_left_it(ask, command):
    action, _ = ask("ben", "Please remove the herb pot from my order", "yes")
    command("inbox", "done", action)

    assert "40.00 USD, ben@example.com, 1 × Linen Shirt - M\n" in command("inbox", "show", action)[1]


def test_a_returns_note_is_shown_while_it_waits_for_the_parcel(talk, command):
    (action,) = talk("I want to return ORD-13579, I don't need it", "yes", who="sam").actions

    approved = command("inbox", "approve", action.id, "--reason", "Check the seal")[1]

    assert "waits for the items" in approved
    assert "Note: Check the seal." in approved
    assert "note: Check the seal" in command("inbox")[1]


def test_staff_are_told_to_call_a_guest_who_left_only_a_phone_number(talk, command):
    ticket = talk("I want to talk to a person", "+1 555 010 0199").tickets[0].id

    assert "+1 555 010 0199  [contact by hand]" in command("inbox")[1]
    assert "call or text +1 555 010 0199 by hand" in command("inbox", "show", ticket)[1]
    assert "call or text +1 555 010 0199 by hand" in command("inbox", "reply", ticket, "Hello")[2]
