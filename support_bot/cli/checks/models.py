"""Tries each model with the calls that a turn makes: a strict schema, a tool, and the tool's result."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from support_bot.cli.checks.findings import Findings
from support_bot.config.folder import ShopFolder
from support_bot.config.settings import AgentModel
from support_bot.llm.model import Completion, ModelError, ModelRequest
from support_bot.llm.model_list import Entry, read_model_list, unlisted

_QUESTION = {"role": "user", "content": "Where is my order 1001?"}
_CLASSIFY = {"role": "system", "content": 'Classify the message. Answer in JSON, with "topic" and "order".'}
_LOOK_UP = {"role": "system", "content": "Call look_up_order, then answer in one sentence."}
_TOOL = {
    "name": "look_up_order",
    "description": "Gives an order's status.",
    "parameters": {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]},
}


class _Topic(BaseModel):
    topic: Literal["order", "other"]
    order: str | None


def check_models(folder: ShopFolder) -> Findings:
    warnings: list[str] = []
    entries = read_model_list(folder, warnings.append)
    yield from (("warning", warning) for warning in warnings)
    if not entries:
        yield "ok", "none. The bot works without one. To add one, set OPENAI_API_KEY in .env"
        return
    agents, others = folder.settings.agents, unlisted(folder, entries)
    trials = [(entry, AgentModel(), "config_list.json and .env") for entry in entries]
    # An agent's own model or temperature makes a different request, which may be refused.
    for name, agent in agents.items():
        if name in others or agent.temperature is not None:
            listed = next((each for each in entries if each.model == agent.model), entries[0])
            trials.append((others.get(name, listed), agent, f"agents.{name} in shop.toml"))
    for entry, agent, setting in trials:
        # Reading the list has warned of those at OpenAI itself. Another server may be a proxy for it.
        if entry.retirement and not entry.is_at_openai:
            yield "warning", f"{entry.retirement}."
        try:
            yield from _try(entry, agent, folder.settings.model.deadline_seconds)
        except ModelError as error:
            yield "failed", f"{error} Check {setting}."


def _try(entry: Entry, agent: AgentModel, seconds: float) -> Findings:
    from support_bot.llm.endpoints import Endpoints, list_price

    model, tools = Endpoints([entry], {"doctor": agent}), [{"type": "function", "function": _TOOL}]

    def complete(kind: str, request: ModelRequest) -> Completion:
        try:
            return model.complete(request, seconds)
        except ModelError as error:
            raise ModelError(f"{error} That was a call with {kind}.") from error

    flaws = []
    schema = _Topic.model_json_schema()
    answer = complete("a JSON schema", ModelRequest("doctor", [_CLASSIFY, _QUESTION], schema=schema))
    try:
        _Topic.model_validate_json(answer.text)
    except ValidationError:
        flaws.append("did not follow a JSON schema, so the bot may have to read messages without it")
    if calls := complete("a tool", ModelRequest("doctor", [_LOOK_UP, _QUESTION], tools)).tool_calls:
        called = {"role": "assistant", "content": None, "tool_calls": [call.as_openai() for call in calls]}
        results = [{"role": "tool", "tool_call_id": call.id, "content": "It has shipped."} for call in calls]
        complete("a tool's result", ModelRequest("doctor", [_LOOK_UP, _QUESTION, called, *results], tools))
    else:
        flaws.append("did not call a tool, so it cannot answer open questions about orders")
    if (entry.is_at_openai or entry.api_type == "azure") and not (entry.price or list_price(entry.model)):
        flaws.append('has no known price, so its cost shows as 0. Give its entry a "price"')
    yield from (("warning", f"{entry.label} {flaw}.") for flaw in flaws)
    if not flaws:
        yield "ok", f"{entry.label} answered with a schema, a tool and its result"
