"""The model reader: one structured call that gives the same commands as the other readers."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from support_bot.domain.flow import Flow
from support_bot.domain.orders import Order
from support_bot.domain.slots import Pick, Remedy, line_key
from support_bot.llm.model import ModelRequest, strict_object, unfenced
from support_bot.understanding.commands import Answer, Clarify, Command, Escalate, Remark, SetSlots, Start
from support_bot.understanding.intents import MEANINGS
from support_bot.understanding.message import Message
from support_bot.understanding.slots.addresses import match_address
from support_bot.understanding.slots.variants import match_variant
from support_bot.understanding.view import View

MOST_ORDERS, MOST_LINES, MOST_CHARACTERS = 5, 12, 1500
_PROMPT = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_ESCALATED = ("human", "legal", "fraud")


class _Item(BaseModel):
    id: str
    count: int | None = None
    new: str | None = None


class _Command(BaseModel):
    do: str
    order: str | None = None
    items: list[_Item] = []
    reason: Literal["damaged", "wrong_item", "missing", "unfit", "unwanted", "accident", "lost"] | None = None
    remedy: Remedy | None = None
    used: bool | None = None
    text: str | None = None


class _Commands(BaseModel):
    commands: list[_Command]


def instructions(flows: Mapping[str, Flow], agents: Mapping[str, str]) -> str:
    """The same for every turn of a shop, as are the examples after it, so that a server can cache both."""
    own = {
        intent: (flows[intent].is_own and flows[intent].run.__doc__) or intent.replace("_", " ")
        for intent in agents
        if intent not in MEANINGS
    }
    listed = "\n".join(f"- {name}: {meaning}" for name, meaning in (_PROMPT["commands"] | own).items())
    return str(_PROMPT["instructions"].format(commands=listed))


def reading_request(message: Message, view: View) -> ModelRequest:
    messages = [{"role": "system", "content": ""}]
    for example in _PROMPT["examples"]:
        commands = _Commands.model_validate({"commands": example["commands"]})
        messages += [
            {"role": "user", "content": example["view"].strip()},
            {"role": "assistant", "content": commands.model_dump_json()},
        ]
    messages.append({"role": "user", "content": _described(message, view)})
    return ModelRequest("triage", messages, schema=_schema(view))


def read_answer(text: str, message: Message, view: View) -> list[Command] | None:
    """The commands, with every id checked against what this customer may see. None for nonsense."""
    try:
        answer = _Commands.model_validate_json(unfenced(text))
    except ValidationError:
        return None
    if any(each.do not in _names(view) for each in answer.commands):
        return None
    return [_command(each, message, view) for each in answer.commands[:3]]


def _names(view: View) -> list[str]:
    own = [intent for intent, flow in view.flows.items() if intent not in MEANINGS and _is_own(intent, flow)]
    return [*_PROMPT["commands"], *own]


def _is_own(intent: str, flow: Flow) -> bool:
    """Whether it names a shop's own skill, or one of its specialists, which answer from the articles."""
    return intent in flow.intents if flow.is_own else flow.agent == "faq" and intent != flow.tool


def _shown(view: View) -> list[Order]:
    current = view.order(view.frame.slots.order) if view.frame else None
    return list(dict.fromkeys([*filter(None, [current]), *view.orders]))[:MOST_ORDERS]


def _described(message: Message, view: View) -> str:
    lines = []
    for letter, order in zip("ABCDE", _shown(view), strict=False):
        items = ", ".join(
            f"{letter}{place} = {item.quantity} x {item.name}"
            for place, item in enumerate(order.items[:MOST_LINES], 1)
        )
        age = (view.today - order.placed).days
        lines.append(f"Order {order.number}, {order.status}, placed {age} days ago: {items}")
    if view.memory.products:
        lines.append(f"Looking at: {', '.join(view.memory.products)}")
    if view.frame and view.ask and view.frame.utterances:
        lines += [
            f"Earlier they wrote: {view.frame.utterances[0].text[:300]}",
            f"We asked: {view.ask.question[:400]}",
        ]
    elif view.memory.last_exchange:
        lines += [
            f"Earlier they wrote: {view.memory.last_exchange[0][:200]}",
            f"We said: {view.memory.last_exchange[1][:200]}",
        ]
    return "\n".join([*lines, f"Message: {json.dumps(message.text[:MOST_CHARACTERS], ensure_ascii=False)}"])


def _schema(view: View) -> dict[str, Any]:
    def optional(kind: str, *values: str) -> dict[str, Any]:
        return {"anyOf": [{"type": kind} | ({"enum": list(values)} if values else {}), {"type": "null"}]}

    item = strict_object(id={"type": "string"}, count=optional("integer"), new=optional("string"))
    command = strict_object(
        do={"type": "string", "enum": _names(view)},
        order=optional("string"),
        items={"type": "array", "items": item},
        reason=optional(
            "string", "damaged", "wrong_item", "missing", "unfit", "unwanted", "accident", "lost"
        ),
        remedy=optional("string", "refund", "replacement", "exchange", "return"),
        used=optional("boolean"),
        text=optional("string"),
    )
    return strict_object(commands={"type": "array", "items": command})


def _command(found: _Command, message: Message, view: View) -> Command:
    match found.do:
        case "no" | "wait" | "drop":
            return Answer(found.do)
        case "yes" | "unclear":
            # Consent is read by rule, so a model's yes moves nothing.
            return Answer("unclear") if view.ask else Clarify()
        case "thanks" | "greeting" | "chit_chat":
            return Remark(f"chat.{found.do}")
        case "worked" | "did_not_work":
            return SetSlots({"helped": found.do == "worked"}) if view.asked == "helped" else Clarify()
        case reason if reason in _ESCALATED:
            return Escalate(reason, message.text)
    intent = view.frame.flow if found.do == "answer" and view.frame else found.do
    if intent not in view.flows:
        return Clarify()
    slots = {
        name: value
        for name, value in _slots(found, intent, message, view).items()
        if value and view.flows[intent].takes(name)
    }
    return SetSlots(slots) if found.do == "answer" else Start(intent, message.text, slots)


def _slots(found: _Command, intent: str, message: Message, view: View) -> dict[str, Any]:
    orders = dict(zip("ABCDE", _shown(view), strict=False))
    order = view.order(found.order or "") or next((orders.get(each.id[:1]) for each in found.items), None)
    # An address counts only if it is in the customer's own words.
    is_verbatim = found.text and " ".join(found.text.casefold().split()) in " ".join(
        message.text.casefold().split()
    )
    picks = [
        pick
        for each in found.items
        if order and orders.get(each.id[:1]) == order and (pick := _pick(each, order, intent, view))
    ]
    return {
        "order": order.number if order else "",
        "items": picks if len(picks) == len(found.items) else None,
        "reason": found.reason,
        "remedy": found.remedy,
        # The customer is asked, so a model alone never refuses a return.
        "condition": "doubtful" if found.used and found.do != "answer" else None,
        "address": match_address(found.text or "", None) if is_verbatim else None,
        "query": message.text,
        "rephrased": (found.text or "")[:300],
    }


def _pick(found: _Item, order: Order, intent: str, view: View) -> Pick | None:
    items = {str(place): item for place, item in enumerate(order.items, 1)}
    if not (item := items.get(found.id[1:])):
        return None
    current = view.sold_as(item)
    wanted = (
        match_variant(found.new, current, view.variants_of(item), is_answer=True)
        if found.new and current
        else None
    )
    count = found.count if found.count and found.count > 0 else None
    if count and count > item.quantity:
        return (
            Pick(line=line_key(item), total=count) if intent == "change_order" else Pick(line=line_key(item))
        )
    return Pick(
        line=line_key(item),
        count=1 if item.quantity == 1 else count,
        variant=wanted.variant if wanted else "",
    )
