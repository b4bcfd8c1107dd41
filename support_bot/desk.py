"""One customer turn, for every front end: load, run the team, then recheck and save in one transaction."""

import logging
import secrets
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum

from support_bot.agents.team import Team
from support_bot.connectors.wiring import connected_executor, mail_in_background
from support_bot.dialogue.codes import signed_out, split_code
from support_bot.dialogue.saving import ConversationMoved, save_turn, with_news
from support_bot.dialogue.stack import adopt_offer
from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Conversation, Memory
from support_bot.domain.records import Message, Reply
from support_bot.domain.text import email_address, mask_cards, printable
from support_bot.domain.tickets import Concern
from support_bot.errors import BackendError, IdentityError, InputError, NotFoundError
from support_bot.flows import by_intent
from support_bot.llm.budget import Allowance
from support_bot.llm.endpoints import Endpoints
from support_bot.llm.model import Model
from support_bot.llm.model_list import read_model_list
from support_bot.shop.shop import Shop
from support_bot.staff.sweep import end_conversation
from support_bot.store.database import Database
from support_bot.store.queries import Records

log = logging.getLogger(__name__)

GONE = "This conversation no longer exists. Start a new one."


class Default(Enum):
    CONFIGURED = "the models in config_list.json"


@dataclass(frozen=True)
class _Incoming:
    conversation: str
    customer: str | None
    text: str
    message_id: str | None
    as_stored: bool
    is_proved: bool
    product: str | None


class Desk:
    """Safe to share between threads. The database is its only state."""

    def __init__(
        self,
        shop: Shop,
        model: Model | Default | None = Default.CONFIGURED,
        *,
        database: Database | None = None,
        dry_run: bool = False,
    ) -> None:
        self.shop = shop
        self.model = configured_model(shop) if isinstance(model, Default) else model
        self.executor = connected_executor(shop, database, dry_run=dry_run)
        self._dry_run = dry_run
        self._flows = by_intent(shop.extensions.skills, shop.settings.specialists)
        self._idle_teams = deque([Team(shop, self._flows)])
        # Loaded now, so that a fault shows before any customer waits on it.
        _ = shop.triage.facets, shop.knowledge, shop.backend

    def reply(
        self,
        text: str,
        conversation: str | None = None,
        customer: str | None = None,
        message_id: str | None = None,
        *,
        as_stored: bool = False,
        is_early: bool = False,
        is_proved: bool = True,
        product: str | None = None,
    ) -> Reply:
        """Takes one turn. `customer` is the email of someone whom the caller has signed in.

        An unknown `conversation` starts one of that name. A repeated `message_id` gets the stored reply.
        With `as_stored`, the conversation must be open, and the customer is whoever it holds by now.
        `is_early` says that the message was written before the last reply came. Unless `is_proved`,
        anyone could have written it, so it confirms nothing. `product` is the page that the customer is on.
        """
        started = time.perf_counter()
        name, customer = _checked(conversation or _new_name(), customer)
        allowance = Allowance(self.model, self.shop.settings.model)
        incoming = _Incoming(name, customer, text, message_id, as_stored, is_proved, product)
        turn, stored = self._load(incoming, allowance)
        shown = None if is_early else turn.memory.confirming
        while True:
            if stored:
                return stored
            # The customer cannot have read terms that were proposed after they wrote.
            if turn.memory.confirming != shown:
                turn.memory.interrupt()
            turn = self._run(turn, incoming)
            try:
                saved, reply = save_turn(turn, message_id, started)
                break
            except ConversationMoved:
                turn, stored = self._load(incoming, allowance)
        if turn.code_to_mail and not self._dry_run:
            email, code = turn.code_to_mail
            mail_in_background(self.shop, email, turn.say("codes.subject"), turn.say("codes.mail", code=code))
        self.executor.flush()
        for note in reply.notes:
            log.warning("%s", note)
        return with_news(turn, saved, reply) if turn.confirmed else reply

    def start(self, customer: str | None = None, conversation: str | None = None) -> str:
        """Opens a conversation before its first message, and returns its id."""
        name, customer = _checked(conversation or _new_name(), customer)
        with self.executor.writing(ledger=False) as records:
            records.save_conversation(self._resumed(None, name, customer))
        return name

    def resume(self, conversation: str, customer: str | None = None) -> list[Message]:
        """The transcript, for the customer who began the conversation and nobody else."""
        name, customer = _checked(conversation, customer)
        with self.executor.reading() as records:
            self._resumed(records.conversation(name), name, customer)
        return self.transcript(name)

    def check_open(self, conversation: str) -> None:
        """Raises if it is gone, or a guest's sign-in to it has ended."""
        with self.executor.reading() as records:
            self._still_open(records.conversation(conversation))

    def transcript(self, conversation: str, after: int = 0) -> list[Message]:
        """What the customer has written and been told, past a message id. It then counts as seen."""
        with self.executor.reading() as records:
            messages = self._visible(records, records.messages(conversation, after))
        return self._shown(messages)

    def news(self, conversation: str) -> list[Message]:
        """Staff replies and decisions that the customer has not seen. They then count as seen."""
        with self.executor.reading() as records:
            messages = self._visible(records, records.unseen(conversation))
        return self._shown(messages)

    def end(self, conversation: str) -> None:
        """The customer has left. If a question of theirs is unanswered, that makes a ticket."""
        end_conversation(self.executor, conversation)

    def masked(self, text: str) -> str:
        """A message as it is stored, logged and shown to a model."""
        limit = self.shop.settings.limits.message_characters
        # Cut after masking, with room to spare, so that no card number is cut short of being recognised.
        return mask_cards(printable(text[: limit + 100]))[:limit]

    def close(self) -> None:
        self.executor.close()

    def _run(self, turn: Turn, incoming: _Incoming) -> Turn:
        """Should the bot itself break, the customer is told so, and a person takes over."""
        try:
            with self._team() as team:
                team.run(turn)
        except Exception as error:
            log.debug("The turn failed", exc_info=True)
            turn, _ = self._load(incoming, turn.allowance)
            turn.is_triaged = True
            turn.notes.append(f"The turn failed with {type(error).__name__}.")
            turn.concerns.append(Concern("high", "bot_error", turn.text))
            turn.tell("escalation", "chat.broken")
            with self._team() as team:
                team.run(turn)
        return turn

    def _load(self, incoming: _Incoming, allowance: Allowance) -> tuple[Turn, Reply | None]:
        """The turn to take, and the reply that this message has had already, if any."""
        name, limits, now = incoming.conversation, self.shop.settings.limits, self.shop.clock()
        with self.executor.reading() as records:
            stored = records.conversation(name)
            tickets, actions = (records.tickets_in(name), records.actions_in(name)) if stored else ([], [])
            reply = records.reply_to(name, incoming.message_id) if stored and incoming.message_id else None
            has_offer = any(each.state == "proposed" and each.details.get("offered_by") for each in actions)
            is_offer_seen = has_offer and not records.unseen(name)
        customer = self._still_open(stored).customer if incoming.as_stored else incoming.customer
        conversation = self._resumed(stored, name, customer)
        if hidden := conversation.memory.hidden_before:
            actions, reply = (
                [each for each in actions if each.requested_at > hidden],
                None if conversation.updated_at <= hidden else reply,
            )
        text, code = split_code(self.masked(incoming.text), conversation)
        turn = Turn(
            self.executor,
            allowance,
            self._flows,
            conversation,
            tickets,
            {action.id: action for action in actions},
            text,
            now,
            code,
            is_too_long=len(incoming.text) > limits.message_characters,
            is_proved=incoming.is_proved,
            is_dry_run=self._dry_run,
        )
        adopt_offer(turn, is_seen=is_offer_seen)
        if incoming.product and incoming.product != turn.memory.page:
            with suppress(BackendError):
                product = self.shop.catalogue.resolve(incoming.product)
                turn.memory.page, turn.memory.products = (
                    incoming.product[:500],
                    [product] if product else turn.memory.products,
                )
        return turn, reply

    def _still_open(self, stored: Conversation | None) -> Conversation:
        if not stored:
            raise NotFoundError(GONE)
        if stored.sign_in_has_ended(self.shop.clock(), self.shop.settings.limits.idle_minutes):
            raise IdentityError("This conversation went idle, which ended its sign-in. Start a new one.")
        return stored

    def _resumed(self, stored: Conversation | None, name: str, customer: str | None) -> Conversation:
        if stored and stored.memory.erased:
            return stored.model_copy(update={"customer": customer, "contact": customer, "memory": Memory()})
        if stored and stored.customer != customer:
            raise IdentityError(
                f"Conversation {name} began as someone else. Resume it as them, or start a new one."
            )
        now = self.shop.clock()
        if stored and stored.sign_in_has_ended(now, self.shop.settings.limits.idle_minutes):
            return signed_out(stored)
        return stored or Conversation(
            id=name, customer=customer, contact=customer, started_at=now, updated_at=now
        )

    def _visible(self, records: Records, messages: list[Message]) -> list[Message]:
        """Leaves out what a guest's sign-in by code showed, once it has ended."""
        stored = records.conversation(messages[0].conversation) if messages else None
        hidden = stored and self._resumed(stored, stored.id, stored.customer).memory.hidden_before
        return [message for message in messages if message.at > hidden] if hidden else messages

    def _shown(self, messages: list[Message]) -> list[Message]:
        if not all(message.seen for message in messages):
            with self.executor.writing(ledger=False) as records:
                records.mark_seen(messages)
        return messages

    @contextmanager
    def _team(self) -> Iterator[Team]:
        try:
            team = self._idle_teams.pop()
        except IndexError:
            team = Team(self.shop, self._flows)
        yield team
        self._idle_teams.append(team)


def configured_model(shop: Shop) -> Model | None:
    entries = read_model_list(shop.folder) if shop.folder else []
    return Endpoints(entries, shop.settings.agents) if entries else None


def _new_name() -> str:
    return f"c{secrets.token_hex(8)}"


def _checked(conversation: str, customer: str | None) -> tuple[str, str | None]:
    if len(conversation) > 200 or not conversation.isprintable():
        raise InputError("A conversation's id must be printable text of at most 200 characters.")
    return conversation, email_address(customer) if customer else None
