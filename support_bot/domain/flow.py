"""A flow is one thing that the bot can do: a function from slots to the next step."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, create_model

from support_bot.domain.conversation import Ask
from support_bot.domain.records import Action, Source
from support_bot.domain.tickets import Concern


@dataclass(frozen=True)
class Step:
    """What a flow says next, and what it wants to happen. A flow writes nothing itself."""

    text: str = ""
    sources: tuple[Source, ...] = ()
    ask: Ask | None = None
    proposal: Action | None = None
    # A reason to hand the conversation to staff.
    concern: Concern | None = None
    # The flow that should take the request over, with its slots.
    switch_to: str = ""
    # What a model is given, if that is more than the text.
    evidence: str = ""
    # Answers among which a model may pick. Without a pick, or with one that is `missed`, this step stands.
    alternatives: tuple["Step", ...] = ()
    # A model may put this answer in its own words.
    reword: bool = False
    # The shop's own words on money or entitlements, which no model may change.
    is_policy: bool = False
    missed: bool = False
    # With a miss, the headings of the articles that came closest.
    closest: tuple[str, ...] = ()
    refused: bool = False
    failed: bool = False


class Stop(Exception):
    """Ends a flow early with this step, typically a question to the customer."""

    def __init__(self, step: Step) -> None:
        self.step = step


@dataclass(frozen=True)
class Flow:
    run: Callable[..., Step]
    # The intents that start it.
    intents: tuple[str, ...]
    agent: str
    offered_to: tuple[str, ...] = ()
    # Says which of the customer's orders it could be about, given the turn and an order.
    fits: Callable[..., bool] | None = None
    # It can end in an action.
    acts: bool = False
    # These three are for a shop's own skill, whose slots other than `order` and `email` are free text.
    is_own: bool = False
    examples: Sequence[str] = ()
    perform: Callable[[Action], None] | None = None

    @property
    def tool(self) -> str:
        return self.run.__name__

    @cached_property
    def arguments(self) -> type[BaseModel]:
        _turn, *slots = inspect.signature(self.run, eval_str=True).parameters.values()
        fields: dict[str, Any] = {slot.name: (slot.annotation, slot.default) for slot in slots}
        return create_model(self.tool, __config__=ConfigDict(coerce_numbers_to_str=True), **fields)

    def takes(self, slot: str) -> bool:
        """Whether the readers should fill this slot for it."""
        return slot in self.arguments.model_fields and (not self.is_own or slot in ("order", "email"))

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The tool as OpenAI's function calling describes it."""
        described = self.arguments.model_json_schema()["properties"]
        properties = {
            name: {key: value for key, value in slot.items() if key not in ("title", "default")}
            for name, slot in described.items()
            if self.is_own or name in ("order", "query")
        }
        function = {
            "name": self.tool,
            "description": inspect.getdoc(self.run) or "",
            "parameters": {"type": "object", "properties": properties},
        }
        return {"type": "function", "function": function}


def flow(
    *intents: str,
    agent: str,
    offered_to: Sequence[str] = (),
    fits: Callable[..., bool] | None = None,
    acts: bool = False,
) -> Callable[[Callable[..., Step]], Flow]:
    """Makes a flow of a function that takes the turn, then the slots that it needs, each with a default.

    `offered_to` names the agents whose models may call it as a tool. Give it only if the flow just reads.
    """
    return lambda run: Flow(run, intents, agent, tuple(offered_to), fits, acts)


def skill(
    *intents: str,
    agent: str = "tech_support",
    examples: Sequence[str] = (),
    offered_to: Sequence[str] = (),
    perform: Callable[[Action], None] | None = None,
) -> Callable[[Callable[..., Step]], Flow]:
    """A shop's own flow. `examples` teach triage a new intent, and `perform` carries out its action."""
    if not all(isinstance(intent, str) for intent in intents):
        raise TypeError('@skill needs an intent, as in @skill("gift_note").')
    make = flow(*intents, agent=agent, offered_to=offered_to)
    return lambda run: replace(make(run), is_own=True, examples=examples, perform=perform)
