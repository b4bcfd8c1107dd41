"""`chat` and `ask`, as people run them."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from support_bot.cli import app
from support_bot.domain.clock import system_clock

TURN_KEYS = {
    "conversation",
    "reply",
    "outcome",
    "intents",
    "agents",
    "tools",
    "sources",
    "model_calls",
    "tokens",
    "ms",
}


@pytest.fixture
def clock():
    return system_clock


def chat(*lines, options=()):
    result = CliRunner().invoke(app, ["chat", *options], input="\n".join(lines))
    assert result.exit_code == 0, result.exception
    return result.stdout


def test_piped_chat_says_that_it_is_a_bot_and_shows_speakers_and_sources():
    shown = chat("How long does express shipping take?", "/why", "/quit", "never read")
    assert "not a person" in shown
    assert "Things to try:" in shown
    assert "\nFAQ: " in shown
    assert "Source: Shipping times and costs" in shown
    assert "Route: question → faq" in shown
    assert "Cost: 0 model calls" in shown
    assert "never read" not in shown


def test_slash_commands():
    shown = chat("/help", "/nope", "/human")
    assert shown.count("/quit") == 2
    assert "Your reference is TKT-" in shown


def test_the_command_to_come_back_can_be_pasted_into_a_shell():
    options = ["--conversation", "c1", "--customer", "o'neil@example.com"]
    shown = CliRunner().invoke(app, ["chat", *options], input="Hello\n").stderr
    assert shlex.split(shown.partition("To come back: ")[2]) == ["support-bot", "chat", *options]


def test_a_chat_resumes_in_the_middle_of_a_question():
    options = ["--customer", "alex@example.com", "--conversation", "c1"]
    chat("cancel my order", options=options)
    shown = chat("yes", options=options)
    assert "You: cancel my order" in shown
    assert "ORD-67890 is cancelled" in shown


def test_leaving_on_an_unanswered_question_announces_its_ticket():
    assert "TKT-" in chat("do you price match other shops?", options=["--customer", "alex@example.com"])


def test_control_codes_markup_and_card_numbers_never_reach_the_screen():
    shown = chat("[bold red]hi[/oops] \x1b[2J\x1b]0;title\x07 4242 4242 4242 4242")
    assert "[bold red]hi[/oops]" in shown
    assert "\x1b" not in shown
    assert "4242 4242" not in shown


def test_ask_prints_the_turn_as_json():
    arguments = ["ask", "ORD-13579 arrived broken, refund please", "--customer", "sam@example.com", "--json"]
    turn = json.loads(CliRunner().invoke(app, arguments).stdout)
    assert turn.keys() >= TURN_KEYS
    assert turn["pending"] == turn["actions"][0]
    assert (turn["pending"]["amount"], turn["pending"]["state"]) == ("249.99", "proposed")


@pytest.mark.parametrize(
    ("file", "text", "fault"),
    [
        ("shop.toml", "name = ", "line"),
        ("shop.toml", "[limits]\naproval_above = 5", "aproval_above"),
        ("replies.toml", "[chat]\ngreeting = '{{ oops }}'", "oops"),
        ("config_list.json", "[{", "line"),
    ],
)
def test_a_broken_config_file_gets_one_line(file, text, fault):
    Path("shop.toml").touch()
    Path(file).write_text(text + "\n")
    result = subprocess.run(
        [sys.executable, "-m", "support_bot", "ask", "hi"], capture_output=True, text=True
    )
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (2, "")
    assert file in line
    assert fault in line


def test_a_missing_encoder_says_how_to_get_it(tmp_path):
    environment = os.environ | {"SUPPORT_BOT_ENCODER": str(tmp_path)}
    command = [sys.executable, "-m", "support_bot", "ask", "hi"]
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.returncode == 2
    assert "SUPPORT_BOT_ENCODER" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_in_a_terminal_staff_replies_appear_live_and_the_keys_behave(inbox):
    import pexpect

    environment = os.environ | {"NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1", "TERM": "xterm"}
    terminal = pexpect.spawn(
        sys.executable, ["-m", "support_bot"], env=environment, encoding="utf-8", timeout=120
    )
    terminal.expect("You:")
    terminal.send("half a thought\x03")
    terminal.sendline("/human")
    terminal.expect(r"TKT-\w{8}")
    inbox.reply(terminal.after, "Pat here, how can I help?", "pat")
    terminal.expect("Pat here, how can I help")
    terminal.sendeof()
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0
