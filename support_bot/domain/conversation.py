"""A conversation, and all that the bot remembers between its turns. Every list here is bounded."""

from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel, field_serializer

from support_bot.domain.slots import Slots


class Ask(BaseModel):
    """A question to the customer about one slot."""

    slot: str
    question: str = ""
    # Each value that the slot can take, with the words that the customer sees for it.
    options: dict[str, str] = {}


class Utterance(BaseModel):
    text: str
    # The slot that it answered, if any.
    slot: str = ""


class Frame(BaseModel):
    """A flow under way."""

    flow: str
    agent: str
    slots: Slots = Slots()
    # Free-text answers, for a shop's own skill.
    answers: dict[str, str] = {}
    # What the customer has said about it. Only the readers and staff see this.
    utterances: list[Utterance] = []
    # The order whose items those words have been matched against.
    matched_order: str = ""
    # The question that it waits on, and how often in a row that has been put.
    ask: Ask | None = None
    attempts: int = 0
    # The id of the action whose terms it has stated.
    proposal: str = ""
    # The customer has only asked a question, so "ok" may mean "I see".
    needs_clear_yes: bool = False
    # How often the bot has come back to it after a side question.
    reminders: int = 0

    @property
    def story(self) -> str:
        return " ".join(utterance.text for utterance in self.utterances)


class Code(BaseModel):
    """A one-time code that has been mailed to a guest."""

    email: str
    digest: str
    expires_at: datetime


class Subject(BaseModel):
    """The last question for the articles that made sense alone, and where its answer was, if anywhere."""

    question: str
    article: str = ""
    heading: str = ""


class Memory(BaseModel):
    # The requests under way. The last is on top.
    stack: list[Frame] = []
    # The id of the action that a yes would now confirm, because its terms were the last thing said.
    confirming: str | None = None
    # The request that was last finished, which a follow-up refers to.
    last: Frame | None = None
    last_exchange: tuple[str, str] | None = None
    # The orders talked about, latest last, and the products in focus.
    orders: list[str] = []
    products: list[str] = []
    # The product page that the customer was last on.
    page: str = ""
    subject: Subject | None = None

    # The orders whose email a guest has given, and that email.
    matched: dict[str, str] = {}
    # The email that a guest last gave.
    email: str = ""
    wrong_guesses: int = 0
    code: Code | None = None
    # The guest cannot get a code, so staff check their requests instead.
    skips_code: bool = False
    # The email that a guest has proved with a code.
    verified: str = ""
    # Messages from before this moment belong to a sign-in that has ended.
    hidden_before: datetime | None = None

    # What the bot has said so far, for a ticket.
    tried: list[str] = []
    # Whether the last request ended in an answer, or in a refusal.
    helped: bool = False
    was_refused: bool = False
    misses: int = 0
    unanswered: str = ""
    declined_person: bool = False
    tool_errors: dict[str, int] = {}
    tokens: int = 0
    # All that is left is the notice that says so.
    erased: bool = False

    @property
    def top(self) -> Frame | None:
        return self.stack[-1] if self.stack else None

    def interrupt(self) -> None:
        """Someone else has spoken, so a yes may no longer be about the bot's terms."""
        self.confirming = None

    def hand_back(self) -> None:
        """Staff have resolved the ticket, so what led to it no longer counts."""
        self.misses, self.unanswered, self.was_refused, self.tool_errors = 0, "", False, {}
        self.stack = [frame for frame in self.stack if frame.agent != "escalation"]


class Conversation(BaseModel):
    id: str
    # The email of the customer whom the host signed in. It never changes.
    customer: str | None = None
    # How staff can reach the customer. A guest may give any, so it proves nothing.
    contact: str | None = None
    # Rises with every change. A turn is saved only onto the version that it read.
    version: int = 0
    memory: Memory = Memory()
    ended: bool = False
    confirmed_resolved: bool = False
    started_at: datetime
    updated_at: datetime

    @field_serializer("memory")
    def _as_json(self, memory: Memory) -> dict[str, Any]:
        return memory.model_dump(mode="json")

    def sign_in_has_ended(self, now: datetime, idle_minutes: float) -> bool:
        """A sign-in by code lasts until the conversation goes idle."""
        is_idle = self.ended or now - self.updated_at >= timedelta(minutes=idle_minutes)
        return bool(self.memory.verified) and is_idle

    @property
    def signed_in_as(self) -> str | None:
        return self.customer or self.memory.verified or None

    @property
    def known_emails(self) -> list[str]:
        """Addresses on record for this customer: signed in, or matched to an order."""
        return [self.signed_in_as] if self.signed_in_as else list(dict.fromkeys(self.memory.matched.values()))
