"""What the team asks of a language model, and what it gets back."""

import json
import math
from dataclasses import dataclass, field
from typing import Any, Protocol

from support_bot.errors import SupportBotError

CHARACTERS_PER_TOKEN = 4


class Model(Protocol):
    def complete(self, request: "ModelRequest", seconds: float) -> "Completion":
        """Answers within `seconds`, or raises ModelError and nothing else."""


@dataclass(frozen=True)
class ModelRequest:
    """Messages and tools are in OpenAI's chat format."""

    agent: str
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]] = field(default_factory=list)
    # A JSON schema for the answer. Not every server enforces it, so validate what comes back.
    schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    # JSON as the model wrote it, which may be broken.
    arguments: str
    # Gemini signs its calls here, and refuses a tool's result unless the signature comes back with the call.
    extra_content: dict[str, Any] | None = field(default=None, compare=False)

    def as_openai(self) -> dict[str, Any]:
        function = {"name": self.name, "arguments": self.arguments}
        extra = {"extra_content": self.extra_content} if self.extra_content else {}
        return {"id": self.id, "type": "function", "function": function, **extra}


@dataclass(frozen=True)
class Completion:
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0
    model: str = ""
    # Why entries before the one that answered did not, for the operator. What they cost is counted above.
    faults: tuple[str, ...] = ()


class ModelError(SupportBotError):
    """No usable answer came. The message is for the operator, and holds no key or customer text."""

    def __init__(self, message: str, *, tokens: int = 0, cost: float = 0.0, was_sent: bool = True) -> None:
        super().__init__(message)
        self.was_sent = was_sent
        # An empty or cut-off answer is still billed, so budgets must count it.
        self.tokens = tokens
        self.cost = cost


def estimate_usage(request: ModelRequest, text: str, tool_calls: tuple[ToolCall, ...]) -> tuple[int, int]:
    """Prompt and completion tokens by length, for when no server has counted them."""
    parts = [part for part in (request.messages, request.tools, request.schema) if part]
    prompt = json.dumps(parts, ensure_ascii=False, separators=(",", ":"))
    answer = text + "".join(call.name + call.arguments for call in tool_calls)
    return math.ceil(len(prompt) / CHARACTERS_PER_TOKEN), math.ceil(len(answer) / CHARACTERS_PER_TOKEN)


def unfenced(text: str) -> str:
    """A server that enforces no schema may wrap the JSON in a Markdown code fence."""
    return text.strip().strip("`").removeprefix("json")


def strict_object(**fields: object) -> dict[str, Any]:
    """A JSON schema in the subset that OpenAI's strict mode takes: every field required, and no other."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
