"""An interactive chat. The desk loads while the customer types."""

import logging
import shlex
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from support_bot.cli.common import console
from support_bot.cli.display import show, show_hint, show_messages, show_reply, show_why
from support_bot.cli.loading import open_desk
from support_bot.config.folder import ShopFolder

if TYPE_CHECKING:
    from support_bot.desk import Desk
    from support_bot.domain.records import Reply

HELP = """/human  reach a person
/why    how the last reply came about: who spoke, what they called, and the cost
/help   this list
/quit   leave (or Ctrl-D)"""
POLL_SECONDS = 0.5
RESUMED_MESSAGES = 6


class Session:
    def __init__(self, shop: Path | None, customer: str | None, conversation: str | None) -> None:
        self._folder = ShopFolder.find(shop)
        self._customer = customer
        self._conversation = conversation
        self._last: Reply | None = None
        self._is_terminal = sys.stdin.isatty() and sys.stdout.isatty()
        self._loading: Future[Desk] = Future()
        self._has_left = threading.Event()
        # Held through a turn, so that news is shown once: by the turn, or by the watcher.
        self._turn_lock = threading.Lock()

    def run(self) -> None:
        settings = self._folder.settings
        show("bot", f"Hello! I'm the support bot for {settings.name}, not a person. How can I help?")
        if settings.suggestions:
            show_hint("\n  ".join(["Things to try:", *settings.suggestions]))
        show_hint("Type /human for a person, /help for more.")
        if self._conversation or not self._is_terminal:
            self._load()
        if self._conversation:
            show_messages(self._desk().resume(self._conversation, self._customer)[-RESUMED_MESSAGES:])
        try:
            for line in self._typed() if self._is_terminal else self._piped():
                if line.strip().lower() in ("/quit", "/exit"):
                    break
                self._take(line)
        finally:
            self._has_left.set()
            self._leave()

    def _take(self, line: str) -> None:
        match line.strip().lower():
            case "/help":
                show_hint(HELP)
            case "/why":
                show_why(self._last)
            case "/human":
                self._say("I would like to talk to a person.")
            case command if command[:1] == "/" and command[1:].isalpha():
                show_hint(f"There is no command {command}.\n{HELP}")
            case _:
                self._say(line)

    def _say(self, text: str) -> None:
        try:
            desk = self._desk()
            is_slow = self._is_terminal and desk.model
            with self._turn_lock, console().status("Thinking…") if is_slow else nullcontext():
                self._last = desk.reply(text, self._conversation, self._customer)
        except KeyboardInterrupt:
            if not self._is_terminal:
                raise
            show_hint("Stopped.")
            return
        self._conversation = self._last.conversation
        show_reply(self._last)

    def _piped(self) -> Iterator[str]:
        for raw in sys.stdin.buffer:
            line = raw.decode("utf-8-sig", errors="replace").rstrip("\r\n")
            show("customer", self._desk().masked(line))
            yield line

    def _typed(self) -> Iterator[str]:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.patch_stdout import patch_stdout

        # /why shows what would be logged. History stays in memory, since it may hold a card number.
        logging.getLogger("support_bot").setLevel(logging.ERROR)
        prompt: PromptSession[str] = PromptSession([("bold ansigreen", "You: ")])
        watcher = threading.Thread(target=self._watch, daemon=True)
        while True:
            print()
            try:
                with patch_stdout(raw=True):
                    line = prompt.prompt(pre_run=None if watcher.ident else watcher.start)
            except KeyboardInterrupt:
                if prompt.default_buffer.text:
                    continue
                return
            except EOFError:
                return
            yield line

    def _load(self) -> None:
        try:
            self._loading.set_result(open_desk(self._folder.path))
        except Exception as error:
            self._loading.set_exception(error)

    def _desk(self) -> "Desk":
        with nullcontext() if self._loading.done() else console().status("Starting…"):
            return self._loading.result()

    def _watch(self) -> None:
        """Loads the desk, then shows staff replies and decisions as they come."""
        if not self._loading.done():
            self._load()
        while not self._has_left.wait(POLL_SECONDS) and not self._loading.exception():
            # The next turn delivers whatever a failed poll has missed.
            with self._turn_lock, suppress(Exception):
                if self._conversation:
                    show_messages(self._desk().news(self._conversation))

    def _leave(self) -> None:
        if not self._loading.done() or self._loading.exception():
            return
        desk = self._desk()
        if self._last:
            with self._turn_lock:
                desk.end(self._last.conversation)
                show_messages(desk.news(self._last.conversation))
            options = ["--conversation", self._last.conversation]
            if self._customer:
                options += ["--customer", self._customer]
            show_hint(f"To come back: support-bot chat {shlex.join(options)}", stderr=True)
        desk.close()
