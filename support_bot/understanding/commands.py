"""What a message means for the conversation. Every reader gives these, and none of them acts."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Start:
    """Starts a flow. A question is one too."""

    flow: str
    # The words that ask for it.
    text: str
    slots: dict[str, Any] = field(default_factory=dict)
    confidence: float = 1.0
    # It comes on top of the request under way, and does not replace it.
    is_extra: bool = False


@dataclass(frozen=True)
class SetSlots:
    """Answers or corrects the request under way."""

    slots: dict[str, Any]
    # A free-text answer, for a shop's own skill.
    answer: str = ""


@dataclass(frozen=True)
class Answer:
    """A yes or no to the open question, or a wish to wait, to drop the request or to leave it for now.

    "skip" passes over an offer, so that the commands after it are about the request underneath.
    """

    kind: Literal["yes", "no", "wait", "drop", "leave", "skip", "unclear"]


@dataclass(frozen=True)
class Clarify:
    """The message could mean any of these flows, or something else."""

    flows: tuple[str, ...] = ()
    # The orders that it seems to be about.
    orders: tuple[str, ...] = ()


@dataclass(frozen=True)
class Escalate:
    reason: str
    text: str
    confidence: float = 1.0


@dataclass(frozen=True)
class Remark:
    """Small talk, or an aside with a fixed reply. `reply` names its entry in replies.toml."""

    reply: str


Command = Start | SetSlots | Answer | Clarify | Escalate | Remark


def as_json(command: Command) -> dict[str, Any]:
    """As the group chat carries it, without the customer's words."""
    fields = {name: value for name, value in vars(command).items() if value and name != "text"}
    if "confidence" in fields:
        fields["confidence"] = round(fields["confidence"], 2)
    return {"command": type(command).__name__} | fields
