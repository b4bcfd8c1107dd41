"""Slack: approvals with buttons, and urgent tickets."""

import html
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from http.client import HTTPException
from typing import TYPE_CHECKING, Any

from support_bot.connectors import links
from support_bot.connectors.background import logging_failure, repeating
from support_bot.connectors.failures import Refused, Unavailable, failure
from support_bot.connectors.jobs.table import Job
from support_bot.connectors.service import Channel
from support_bot.connectors.wording import action_facts, ticket_facts, ticket_title
from support_bot.domain.records import Action, Ticket
from support_bot.errors import ConfigError, SupportBotError
from support_bot.shop.shop import Shop
from support_bot.store.queries import Records
from support_bot.store.tables import actions

if TYPE_CHECKING:
    from slack_sdk import WebClient

    from support_bot.ledger.executor import Executor

log = logging.getLogger(__name__)
SECTION_CHARACTERS = 3000
RECONNECT_SECONDS = 10
_TEMPORARY_ERRORS = ("ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout")


class Slack(Channel):
    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        assert shop.settings.slack
        self._settings = shop.settings.slack
        self._token = self.secret("SLACK_BOT_TOKEN")

    def check(self) -> None:
        with _as_backend_errors():
            headers = {name.lower(): value for name, value in self._client.auth_test().headers.items()}
            if "chat:write" not in re.split(r"[,\s]+", headers.get("x-oauth-scopes", "")):
                raise ConfigError("The Slack bot token lacks the scope chat:write.")
            # This only issues an address, which lapses unused.
            self._client.apps_connections_open(app_token=self.secret("SLACK_APP_TOKEN"))
        if not self._settings.approvers:
            raise ConfigError("Nobody may decide in Slack. List member ids as approvers under [slack].")

    def on_ticket(self, records: Records, ticket: Ticket) -> Iterable[str]:
        is_news = ticket.priority == "urgent" and not links.read(records.connection, "slack", ticket.id)
        return [ticket.id] if is_news and ticket.status == "open" else []

    def on_action(self, records: Records, action: Action) -> Iterable[str]:
        return [action.id] if action.holds and action.confirmed_at else []

    def on_erasure(self, records: Records, email: str) -> Iterable[str]:
        """Each of their approvals is written again, from what is left of it."""
        theirs = records.actions_where(actions.c.customer == email)
        return [subject for action in theirs for subject in self.on_action(records, action)]

    def deliver(self, executor: "Executor", job: Job) -> None:
        with executor.reading() as records:
            link = links.read(records.connection, "slack", job.subject)
            if job.subject.startswith("TKT"):
                message = _announcement(records.ticket(job.subject))
            else:
                message = _approval(records.action(job.subject))
        if not link and job.is_repeat:
            link = self._find(job)
        with _as_backend_errors():
            if link:
                self._client.chat_update(**link, **message)
            else:
                posted = self._client.chat_postMessage(
                    channel=self._settings.channel, unfurl_links=False, unfurl_media=False, **message
                )
                link = {"channel": posted["channel"], "ts": posted["ts"]}
        links.save(executor, "slack", job.subject, link)

    @contextmanager
    def listening(self, executor: "Executor") -> Iterator[None]:
        if not self.environment.get("SLACK_APP_TOKEN"):
            log.warning("Slack's buttons will not work until SLACK_APP_TOKEN is set.")
            yield
            return
        from slack_sdk.socket_mode import SocketModeClient

        socket = SocketModeClient(self.secret("SLACK_APP_TOKEN"), web_client=self._client)
        socket.socket_mode_request_listeners.append(partial(self._on_request, executor))

        def connect() -> None:
            # Once it has been connected, the client reconnects by itself.
            if not socket.current_session:
                with _as_backend_errors():
                    socket.connect_to_new_endpoint()

        try:
            with repeating(connect, RECONNECT_SECONDS):
                yield
        finally:
            socket.close()

    def _on_request(self, executor: "Executor", socket: Any, request: Any) -> None:
        socket.send_socket_mode_response({"envelope_id": request.envelope_id})
        if request.type == "interactive" and request.payload.get("type") == "block_actions":
            logging_failure(partial(self._decide, executor, request.payload))

    def _decide(self, executor: "Executor", click: dict[str, Any]) -> None:
        user, button = click["user"], click["actions"][0]
        by = f"{user.get('username') or user['id']} in Slack"
        try:
            if user["id"] not in self._settings.approvers:
                raise Refused("You are not among this shop's approvers. Nothing changed.")
            if button["action_id"] == "approve":
                executor.approve(button["value"], by)
            elif button["action_id"] == "reject":
                executor.reject(button["value"], by, only_if_undecided=True)
        except SupportBotError as error:
            with _as_backend_errors():
                self._client.chat_postEphemeral(
                    channel=click["channel"]["id"], user=user["id"], text=_escaped(str(error))
                )

    def _find(self, job: Job) -> links.Link:
        """What an earlier attempt posted, if the bot may read the channel."""
        channel = self._settings.channel
        with suppress(Refused), _as_backend_errors():
            for message in self._client.conversations_history(channel=channel, limit=100)["messages"]:
                if message.get("bot_id") and job.subject in message.get("text", ""):
                    return {"channel": channel, "ts": message["ts"]}
        return {}

    @cached_property
    def _client(self) -> "WebClient":
        from slack_sdk import WebClient

        url = self._settings.url.rstrip("/").removesuffix("/api") + "/api/"
        # The SDK's own retry would post a message twice.
        return WebClient(self._token, url, max(round(self._settings.timeout_seconds), 1), retry_handlers=[])


def _announcement(ticket: Ticket) -> dict[str, Any]:
    title = f"Urgent ticket {ticket_title(ticket)}"
    return {"text": _escaped(title), "blocks": [_section(title), _section(ticket_facts(ticket))]}


def _approval(action: Action) -> dict[str, Any]:
    title = f"Approval {action.id}: {_state_in_words(action)}"
    blocks = [_section(title), _section(action_facts(action))]
    if action.state == "awaiting_approval":
        buttons = [
            {
                "type": "button",
                "text": _text(name.title()),
                "action_id": name,
                "value": action.id,
                "style": style,
            }
            for name, style in (("approve", "primary"), ("reject", "danger"))
        ]
        blocks.append({"type": "actions", "elements": buttons})
    return {"text": _escaped(title), "blocks": blocks}


def _state_in_words(action: Action) -> str:
    state = action.state.replace("_", " ")
    if not action.decided_by:
        return state
    if action.state in ("approved", "rejected"):
        return f"{state} by {action.decided_by}"
    return f"approved by {action.decided_by}, and {state}"


def _section(text: str) -> dict[str, Any]:
    return {"type": "section", "text": _text(text)}


def _text(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": _escaped(text), "emoji": False}


def _escaped(text: str) -> str:
    escaped = html.escape(text, quote=False)
    if len(escaped) <= SECTION_CHARACTERS:
        return escaped
    return re.sub(r"&\w*$", "", escaped[: SECTION_CHARACTERS - 1]) + "…"


@contextmanager
def _as_backend_errors() -> Iterator[None]:
    from slack_sdk.errors import SlackApiError

    try:
        yield
    except SlackApiError as error:
        response = error.response
        if isinstance(response, dict):
            raise Unavailable("Slack did not answer in JSON.") from error
        code = response.get("error") or ""
        if response.status_code != 200:
            raise failure("Slack", response.status_code, response.headers) from error
        raise (Unavailable if code in _TEMPORARY_ERRORS else Refused)(
            f"Slack refused: {code[:60]}."
        ) from error
    except (OSError, HTTPException) as error:
        raise Unavailable(f"Slack did not answer ({type(error).__name__}).") from error
