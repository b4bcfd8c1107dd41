"""The typed state of one customer turn, which the agents share and the desk then saves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from support_bot.domain.conversation import Conversation, Frame, Memory
from support_bot.domain.flow import Flow
from support_bot.domain.order_state import OrderState
from support_bot.domain.orders import Order
from support_bot.domain.records import Action, Part, Route, Ticket, TraceEntry
from support_bot.domain.tickets import Concern, open_ticket
from support_bot.ledger.executor import Executor
from support_bot.llm.budget import Allowance
from support_bot.llm.model import Completion, ModelError, ModelRequest
from support_bot.shop.shop import Shop

# The subject under which the whole shop's spending is counted.
WHOLE_SHOP = ""


@dataclass(frozen=True)
class Confirmed:
    agent: str
    action: Action
    order: Order | None


@dataclass
class Turn:
    executor: Executor
    allowance: Allowance
    # Each flow, by the intents that start it.
    flows: Mapping[str, Flow]
    conversation: Conversation
    tickets: list[Ticket]
    actions: dict[str, Action]
    text: str
    now: datetime
    # The one-time code in the message, which `text` has masked.
    code: str = ""
    is_too_long: bool = False
    # False when anyone could have written the message.
    is_proved: bool = True
    is_dry_run: bool = False

    # What select_speaker reads. The agenda holds the frames that have yet to take their step, top first.
    is_triaged: bool = False
    agenda: list[Frame] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    filed: Ticket | None = None
    hand_offs: int = 0

    # The frame whose terms have had a yes, the one that was come back to, and the one that asks last.
    consented: Frame | None = None
    resumed: Frame | None = None
    asking: Frame | None = None
    # The message did not answer the open question, or asked for time to.
    is_unclear: bool = False
    is_paused: bool = False

    # What the customer and the operator will be told.
    parts: list[Part] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)
    trace: list[TraceEntry] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    also_needs: list[str] = field(default_factory=list)
    has_missed: bool = False
    is_resolved: bool = False

    # What the desk will write or send.
    changed_actions: set[str] = field(default_factory=set)
    confirmed: Confirmed | None = None
    # Dated facts that outlast the conversation, as kind and subject.
    marks: list[tuple[str, str]] = field(default_factory=list)
    # The tries that daily limits count, which are checked again on saving.
    tries: list[tuple[str, str]] = field(default_factory=list)
    code_to_mail: tuple[str, str] | None = None

    _ledgers: dict[tuple[str, str], list[Action]] = field(default_factory=dict, init=False)

    @property
    def shop(self) -> Shop:
        return self.executor.shop

    @property
    def memory(self) -> Memory:
        return self.conversation.memory

    @property
    def customer(self) -> str | None:
        """The signed-in customer's email. Flows take identity from here, and never from arguments."""
        return self.conversation.signed_in_as

    @property
    def frame(self) -> Frame:
        """The request that is being served."""
        return self.agenda[0]

    @property
    def ticket(self) -> Ticket | None:
        return self.filed or open_ticket(self.tickets)

    @property
    def is_held(self) -> bool:
        return bool(self.ticket and self.ticket.held_by)

    @property
    def pending(self) -> Action | None:
        """The action whose terms have been stated, and that has had neither a yes nor a no."""
        return next(
            (
                action
                for action in self.actions.values()
                if action.state == "proposed" and not self._is_confirmed(action)
            ),
            None,
        )

    @property
    def confirmed_actions(self) -> list[Action]:
        return [action for action in self.actions.values() if action.confirmed_at]

    def say(self, name: str, /, **facts: object) -> str:
        return self.shop.say(name, **facts)

    def tell(self, speaker: str, name: str, /, **facts: object) -> None:
        self.parts.append(Part(speaker=speaker, text=self.say(name, **facts)))

    def agent_of(self, intent: str) -> str:
        return self.shop.agents.get(intent) or self.flows[intent].agent

    def note_route(self, intent: str, agent: str, reason: str, confidence: float = 1.0) -> None:
        self.routes.append(Route(intent=intent, agent=agent, confidence=round(confidence, 3), reason=reason))

    def change(self, action: Action) -> None:
        self.actions[action.id] = action
        self.changed_actions.add(action.id)

    def withdraw(self, frame: Frame) -> None:
        """Takes back the terms that a frame has stated, if any."""
        action = self.actions.get(frame.proposal)
        if action and action.state == "proposed" and not self._is_confirmed(action):
            self.change(action.but(state="withdrawn"))
        frame.proposal = ""
        if self.consented is frame:
            self.consented = None

    def read_ledgers(self, orders: Sequence[Order]) -> None:
        """Each is read once a turn. The executor reads it again before it acts."""
        if unread := [order for order in orders if (order.number, order.email) not in self._ledgers]:
            with self.executor.reading() as records:
                for order, ledger in zip(unread, records.ledgers(unread), strict=True):
                    self._ledgers[order.number, order.email] = ledger

    def order_state(self, order: Order) -> OrderState:
        self.read_ledgers([order])
        ledger = self._ledgers[order.number, order.email]
        # What this turn confirmed is not saved yet, but the next proposal must allow for it.
        if self.confirmed and self.confirmed.action.order == order.number:
            return OrderState(order, [*ledger, self.confirmed.action.but(state="approved")])
        return OrderState(order, ledger)

    def ask_model(self, request: ModelRequest) -> Completion | None:
        """None when there is no model, or it failed or is over budget. The notes then say why."""
        if not self.allowance.is_configured:
            return None
        try:
            completion = self.allowance.complete(request, self._spent)
        except ModelError as error:
            self.notes.append(f"{request.agent}: {error}")
            return None
        self.notes.extend(f"{request.agent}: {fault}" for fault in completion.faults)
        return completion

    def _is_confirmed(self, action: Action) -> bool:
        return bool(self.confirmed and self.confirmed.action.id == action.id)

    def _spent(self) -> tuple[int, int, int]:
        day = self.shop.today().isoformat()
        with self.executor.reading() as records:
            by_customer = max(
                (records.spent(email, day) for email in self.conversation.known_emails), default=0
            )
            return self.memory.tokens, by_customer, records.spent(WHOLE_SHOP, day)
