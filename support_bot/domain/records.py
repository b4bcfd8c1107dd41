"""What the desk keeps: tickets, actions and messages, and the reply that a turn gives."""

import secrets
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel

Priority = Literal["low", "medium", "high", "urgent"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
Outcome = Literal["escalated", "awaiting_approval", "needs_reply", "resolved", "answered"]
State = Literal[
    "proposed",
    "awaiting_approval",
    "approved",
    "awaiting_return",
    "awaiting_staff",
    "done",
    "rejected",
    "expired",
    "withdrawn",
    "failed",
]
UNDER_WAY: tuple[State, ...] = ("awaiting_approval", "approved", "awaiting_return", "awaiting_staff")
# An action in one of these states counts toward every limit.
BINDING: tuple[State, ...] = (*UNDER_WAY, "done")
ITEM_ACTIONS = ("return", "refund", "replace", "exchange", "edit_order")
# These are possible only until the order ships.
BEFORE_SHIPPING = ("cancel", "change_address", "edit_order")


class Record(BaseModel, frozen=True):
    def but(self, **changes: object) -> Self:
        """A copy with these changes."""
        return self.model_copy(update=changes)


class Source(Record, frozen=True):
    id: str
    title: str


class TicketBrief(Record, frozen=True):
    id: str
    priority: Priority
    reason: str
    status: Literal["open", "resolved"] = "open"

    def brief(self) -> "TicketBrief":
        return TicketBrief.model_validate(vars(self))


class Ticket(TicketBrief, frozen=True):
    conversation: str
    summary: str
    contact: str | None = None
    tried: list[str] = []
    orders: list[str] = []
    # Set by the first staff reply. From then until the ticket is resolved, the bot is silent.
    held_by: str | None = None
    resolved_by: str | None = None
    created_at: datetime
    resolved_at: datetime | None = None


class Line(Record, frozen=True):
    """Some of one item: what an action is about, or what goes out instead."""

    sku: str = ""
    name: str
    quantity: int


class _Terms(Record, frozen=True):
    id: str
    kind: str
    order: str | None = None
    amount: Decimal | None = None
    currency: str | None = None
    state: State = "proposed"
    # Completes "I can ...". The customer's yes is to these words.
    terms: str


class ActionBrief(_Terms, frozen=True):
    """An action as a turn shows it. `amount` is what goes back to the customer."""

    reason: str | None = None
    address: str | None = None
    items: list[Line] = []
    new_items: list[Line] = []


class Action(_Terms, frozen=True):
    """A row of the ledger. Its id is also its idempotency key."""

    conversation: str | None
    # Empty once the customer's data has been erased.
    customer: str | None
    signed_in: bool
    # What was asked (`reason`, `address`), its price (see `Quote`), what its order was like at the time
    # (`refunded_before`, and see `stamped`), and for an offer from staff, `offered_by` and `asked_at`.
    details: dict[str, Any] = {}
    # Why it waits for staff.
    holds: list[str] = []
    # Why staff decided as they did, or why it failed.
    note: str = ""
    decided_by: str | None = None
    requested_at: datetime
    confirmed_at: datetime | None = None
    decided_at: datetime | None = None
    received_at: datetime | None = None
    started_at: datetime | None = None
    done_at: datetime | None = None

    def brief(self) -> ActionBrief:
        # A shop's own skill may store anything under these names.
        texts = {name: str(self.details[name]) for name in ("reason", "address") if name in self.details}
        lines = self.details if self.kind in ITEM_ACTIONS else {}
        return ActionBrief.model_validate(lines | texts | vars(self))

    @property
    def may_have_happened(self) -> bool:
        """It failed, but only after an outside write had begun."""
        return self.state == "failed" and self.started_at is not None


class Message(Record, frozen=True):
    id: int = 0
    conversation: str
    # A notice is the bot's word on something that happened between turns, such as an approval.
    sender: Literal["customer", "bot", "staff", "notice"]
    text: str
    sources: list[Source] = []
    seen: bool = True
    at: datetime


class Route(Record, frozen=True):
    """One routing decision, and the reason for it."""

    intent: str
    agent: str
    confidence: float
    reason: str


class Part(Record, frozen=True):
    """What one speaker contributes to a reply."""

    speaker: str
    text: str
    sources: tuple[Source, ...] = ()


class TraceEntry(Record, frozen=True):
    """One message of the group chat: triage's "command", or a specialist's tool "call" or "result"."""

    speaker: str
    kind: str
    text: str


class Asks(Record, frozen=True):
    """What a reply's closing question is about, and the labels of any choices."""

    slot: str
    options: list[str] = []


class Reply(Record, frozen=True):
    """One turn, as `ask --json` prints it."""

    conversation: str
    reply: str | None
    outcome: Outcome
    intents: list[str]
    agents: list[str]
    tools: list[str]
    sources: list[Source]
    model_calls: int
    tokens: int
    ms: float
    pending: ActionBrief | None
    tickets: list[TicketBrief]
    actions: list[ActionBrief]
    cost: float
    parts: list[Part]
    routes: list[Route]
    # For the operator: why a model or a tool was not used, or failed.
    notes: list[str]
    # Questions that nothing answered.
    gaps: list[str]
    asks: Asks | None = None
    trace: list[TraceEntry] = []
    # Further questions whose answers will be needed, for a letter that asks everything at once.
    also_needs: list[str] = []
    # False when the bot could not tell what the message wants.
    is_understood: bool = True


def new_reference(prefix: str) -> str:
    """Has no vowels or look-alike characters, since people read it out."""
    return f"{prefix}-{''.join(secrets.choice('23456789BCDFGHJKMNPQRSTVWXZ') for _ in range(8))}"
