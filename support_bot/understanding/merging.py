"""When to ask a model, and what to do where it and the local reader differ."""

from dataclasses import replace
from typing import Any

from support_bot.domain.orders import Order
from support_bot.domain.slots import SHOPS_FAULT, Pick, line_key
from support_bot.understanding.classification import Detected
from support_bot.understanding.commands import Answer, Clarify, Command, Escalate, Remark, SetSlots, Start
from support_bot.understanding.intents import QUESTIONS
from support_bot.understanding.message import Message
from support_bot.understanding.openers import is_answerable, starts
from support_bot.understanding.view import View

# The score above which the local reader's choice of flow stands, and the most words of a short message.
CONFIDENT, SHORT = 0.55, 10


def needs_a_model(local: list[Command], message: Message, view: View) -> bool:
    """A sure local reading stands, so a model is then asked only for details that it could add."""
    if message.is_bare or Answer("yes") in local:
        return False
    if not all(map(_is_sure, local)):
        return True
    is_long = message.length > SHORT
    requests = [each for each in local if isinstance(each, Start) and (is_long or view.flows[each.flow].acts)]
    is_long_answer = is_long and any(isinstance(each, SetSlots) for each in local)
    return is_long_answer or any(_may_lack_details(each, message, view) for each in requests)


def merged(local: list[Command], model: list[Command], message: Message, view: View) -> list[Command]:
    useful: list[Command] = [
        each
        for each in model
        if not isinstance(each, Clarify) and each not in (Answer("unclear"), SetSlots({}))
    ]
    # A small model pads its answer with a command for each order that it was shown.
    useful = useful[: max(len(message.requests), 1)]
    if not useful:
        return local

    # Of two requests for different goods, nothing says which one the model's slots are for.
    about_goods = [
        each for each in local if isinstance(each, Start) and view.flows[each.flow].takes("reason")
    ]
    apart = about_goods if len({each.text for each in about_goods}) > 1 else []
    commands = [each if each in apart else _with_models_slots(each, useful, view) for each in local]
    is_agreed = any(_twin(each, useful, view) for each in local)
    if is_agreed or not _gives_way(local, useful[0], message, view):
        return commands
    if not message.classification.readable:
        # An article in English is no answer to a question that search could not read.
        return [
            each for each in useful if isinstance(each, Start) and not view.flows[each.flow].takes("query")
        ] or local
    # The local matchers read the slots of the model's flow too, so that the two can be compared.
    read: list[Command] = []
    for each in useful:
        if isinstance(each, Start):
            read += [
                _with_models_slots(own, [each], view)
                for own in starts(Detected(each.flow, 0.0, each.text, 1.0), message, view)
            ]
        else:
            read.append(each)
    return read


def agreed_picks(local: list[Pick] | None, model: list[Pick], order: Order, flow: str) -> list[Pick] | None:
    """What the two readers agree on, or that only one of them has read. Anything else is left to be asked."""
    if not {pick.line for pick in model} <= set(map(line_key, order.items)):
        return local
    if local is None:
        # How many, and how much of an order to cancel, are too easy to guess.
        return (
            None
            if flow == "cancel_order"
            else [pick.model_copy(update={"count": None, "total": None}) for pick in model]
        )
    theirs = {pick.line: pick for pick in model}
    if theirs.keys() != {pick.line for pick in local}:
        return [] if len(order.items) > 1 else local
    return [_agreed_pick(pick, theirs[pick.line]) for pick in local]


def _may_lack_details(request: Start, message: Message, view: View) -> bool:
    flow, slots = view.flows[request.flow], request.slots
    if flow.takes("reason"):
        return True
    if flow.takes("items"):
        # Of an order that has one line, there is no part to cancel.
        return any(len(order.items) > 1 or request.flow != "cancel_order" for order in view.orders)
    if flow.takes("address"):
        return "address" not in slots
    if flow.takes("rephrased"):
        return not (message.is_question and is_answerable(message, view))
    return not flow.acts and len(slots.get("candidates", ())) > 1


def _agreed_pick(local: Pick, model: Pick) -> Pick:
    counts_differ = local.count and model.count and local.count != model.count and local.total is None
    variants_differ = local.variant and model.variant and local.variant != model.variant
    return local.model_copy(
        update={
            "count": None if counts_differ else local.count,
            "variant": "" if variants_differ else local.variant or model.variant,
        }
    )


def _gives_way(local: list[Command], model: Command, message: Message, view: View) -> bool:
    """Whether the model's reading replaces a local one that differs from it."""
    flows = [view.flows[each.flow] for each in local if isinstance(each, Start)]
    if isinstance(model, Start) and flows and not any(flow.acts for flow in flows):
        if model.flow in QUESTIONS:
            return False
        # "The paints came, but no brush" sounds like a question on the product, yet asks nothing.
        if (
            not message.is_question
            and "items" in model.slots
            and all(flow.takes("product") for flow in flows)
        ):
            return True
    return not all(map(_is_sure, local))


def _is_sure(command: Command) -> bool:
    match command:
        case Start():
            return command.confidence >= CONFIDENT
        case Escalate():
            return command.confidence >= CONFIDENT and command.reason != "language"
        case Remark():
            return command.reply != "chat.chit_chat"
    return not isinstance(command, Clarify) and command != Answer("unclear")


def _twin(command: Command, model: list[Command], view: View) -> Start | SetSlots | None:
    """The model's command for the same request."""
    if not (tool := _tool_of(command, view)):
        return None
    same = (each for each in model if isinstance(each, Start | SetSlots) and _tool_of(each, view) == tool)
    return next(same, None)


def _tool_of(command: Command, view: View) -> str | None:
    if isinstance(command, Start):
        return view.flows[command.flow].tool
    if isinstance(command, SetSlots) and view.frame:
        return view.flows[view.frame.flow].tool
    return None


def _with_models_slots(command: Command, model: list[Command], view: View) -> Command:
    twin = _twin(command, model, view)
    if not (twin and isinstance(command, Start | SetSlots)):
        return command
    mine, theirs = command.slots, twin.slots
    slots: dict[str, Any] = {
        name: theirs[name] for name in ("address", "rephrased", "condition") if name in theirs
    } | mine
    # Where several orders fit an action, the customer chooses, and not the model.
    if (
        isinstance(command, Start)
        and not view.flows[command.flow].acts
        and "order" not in mine
        and theirs.get("order") in mine.get("candidates", ())
    ):
        slots["order"] = theirs["order"]
    if isinstance(command, Start) and "items" in theirs:
        slots["items"] = theirs["items"]
    reasons = (mine.get("reason"), theirs.get("reason"))
    if reasons[0] == "unclear" and reasons[1]:
        slots["reason"] = reasons[1]
    elif (
        reasons[1]
        and (reasons[0] in SHOPS_FAULT) != (reasons[1] in SHOPS_FAULT)
        and isinstance(command, Start)
    ):
        slots["reason"] = "unclear"
    return replace(command, slots=slots)
