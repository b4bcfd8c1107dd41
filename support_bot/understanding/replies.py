"""Reads a message that comes while a request is under way: an answer, a correction, or something else."""

import re
from dataclasses import replace
from typing import Any

from support_bot.domain.conversation import Frame
from support_bot.understanding import consent
from support_bot.understanding.asides import read_aside
from support_bot.understanding.classification import Detected
from support_bot.understanding.commands import Answer, Command, Remark, SetSlots, Start
from support_bot.understanding.corrections import slot_changes
from support_bot.understanding.gifts import cannot_name_the_gift
from support_bot.understanding.intents import ACTING, GRAVE, QUESTIONS
from support_bot.understanding.judge import CLEAR
from support_bot.understanding.message import Message
from support_bot.understanding.no_order import beside_having_no_order, without_a_number
from support_bot.understanding.offers import BRIEF, about_an_offer
from support_bot.understanding.openers import commands_for, means_as_well, question
from support_bot.understanding.rerouting import FAIRLY_SURE, SURE
from support_bot.understanding.second_thoughts import read_second_thoughts, to_troubleshooting
from support_bot.understanding.slots.items import named_items
from support_bot.understanding.slots.mentions import mentions
from support_bot.understanding.slots.orders import typed_orders
from support_bot.understanding.slots.picks import speaks_of_quantity
from support_bot.understanding.slots.reasons import hints_at_a_fault
from support_bot.understanding.troubleshooting import about_a_step
from support_bot.understanding.view import View

# By flow, the intents that only say more about the same request.
_SAME_MATTER = {
    "start_return": {"return_item", "refund", "exchange", "change_order", "lost_parcel", "troubleshooting"},
    "edit_order": {"change_order", "exchange", "return_item", "cancel_order", "refund"},
    "cancel_order": {"cancel_order", "change_order", "refund"},
    "lookup_order": {"order_status", "order_question"},
    "report_late_parcel": {"lost_parcel", "order_status"},
    "refund_duplicate_charge": {"duplicate_charge", "refund"},
}
# By question, the other slots that answer it.
_ALSO_ANSWERED_BY = {
    "order": {"candidates", "every", "email"},
    "email": {"order"},
    "variant": {"items", "remedy"},
    "confirm": {"items", "address", "remedy", "amount"},
}
_ASKS_FOR_A_CHANGE = re.compile(
    r"\b(?:(?:can|could|may) (?:i|we|you|u|it)|would you|instead|actually|make (?:it|that)|what about)\b",
    re.I,
)
_FEW_WORDS = 4


def read_reply(message: Message, view: View, frame: Frame) -> list[Command]:
    """Empty if the message has nothing to do with the request."""
    readers = {
        "person": about_an_offer,
        "clarify": about_an_offer,
        "product": _about_a_product,
        "helped": about_a_step,
    }
    commands = readers.get(view.asked, _about_a_slot)(message, view, frame)
    if commands or view.asked not in ("person", "clarify"):
        return commands
    # The offer came in the middle of another request, which the customer may have gone back to.
    beneath = replace(view, memory=view.memory.model_copy(update={"stack": view.memory.stack[:-1]}))
    commands = read_reply(message, beneath, beneath.frame) if beneath.frame and beneath.ask else []
    return [Answer("skip"), *commands] if commands else []


def _about_a_slot(message: Message, view: View, frame: Frame) -> list[Command]:
    others = [each for each in message.requests if _is_another_matter(each, message, frame, view)]
    if view.flows[frame.flow].is_own and view.asked not in ("order", "email", "code", "confirm"):
        return _free_text(message, view, others)
    is_grave = any(each.intent in GRAVE for each in others)
    aside = None if is_grave else read_aside(message, view, frame)
    if (
        not is_grave
        and message.gives_up
        and not _mentions_an_item(message, view, frame)
        and view.asked != "contact"
    ):
        return [Answer("drop")]
    if not is_grave and (turned_down := read_second_thoughts(message, view, frame)):
        return turned_down
    if not is_grave and view.asked in ("order", "email") and cannot_name_the_gift(message, view, frame):
        return [Answer("drop"), Start("received_gift", f"{frame.story} {message.text}")]
    if aside and message.is_question and not _ASKS_FOR_A_CHANGE.search(message.text):
        return [aside]
    about_the_question = () if view.asked == "confirm" else ("lacks", "no_order_yet", "why", "closing")
    act = message.act("wait", "drop", "decline", "accept", *about_the_question)
    if view.asked == "order" and not view.customer and (without := without_a_number(message, view, act)):
        return without
    if filled := _as_slots(message, view, frame, others, act):
        return filled
    if view.asked == "confirm":
        return _about_the_terms(message, view, frame, others, "" if aside else act, aside)
    if view.asked in ("order", "email") and (asked := beside_having_no_order(message)):
        return [Answer("drop"), question(asked, 1.0)]
    if answer := _by_act(act, view, frame):
        return [answer]
    if not others and _agrees_to_the_guess(message, view):
        return [Answer("yes")]
    if rest := commands_for(others, message, view):
        return rest
    if view.asked == "remedy" and any(each.intent == "troubleshooting" for each in message.requests):
        return to_troubleshooting(message, view, frame)
    if view.asked == "variant" and view.ask and not view.ask.options and speaks_of_quantity(message.text):
        # The flow goes on to ask how many.
        return [SetSlots({})]
    if view.asked == "reason" and _is_another_reason(message, view, frame):
        return [SetSlots({"reason": "unwanted"})]
    return [] if view.asked == "contact" else _unclear(message)


def _agrees_to_the_guess(message: Message, view: View) -> bool:
    """Whether it opens with a yes to "Do you mean this one?". That consents to nothing."""
    is_a_guess = view.ask and view.asked in ("order", "items") and len(view.ask.options) == 1
    opening = re.split(r"[.,!]", message.text)[0]
    return bool(is_a_guess) and consent.beside_a_yes(opening, must_be_clear=True) is not None


def _is_another_reason(message: Message, view: View, frame: Frame) -> bool:
    """Any reason that is not the shop's fault, such as "too loud", is served by a return."""
    if message.length == 1 or message.is_bare or message.is_question:
        return False
    # After what may have been a claim, naming the items says what is wrong, and not that they are unwanted.
    if frame.slots.reason == "unclear" and _names_an_item(message, view, frame):
        return False
    return not hints_at_a_fault(message.text, message.facets)


def _names_an_item(message: Message, view: View, frame: Frame) -> bool:
    order = view.order(frame.slots.order)
    return bool(order and named_items(message.text, order.items))


def _mentions_an_item(message: Message, view: View, frame: Frame) -> bool:
    """Even one that is to be kept."""
    order = view.order(frame.slots.order)
    return bool(order and any(each.items for each in mentions(message.text, order.items)))


def _unclear(message: Message) -> list[Command]:
    """A question that holds no request is left to be looked up."""
    return [] if message.is_question and not message.requests else [Answer("unclear")]


def _about_a_product(message: Message, view: View, frame: Frame) -> list[Command]:
    named = view.catalogue.named(message.text) if message.length <= _FEW_WORDS else []
    if not named:
        return [] if message.is_question else _about_a_slot(message, view, frame)
    # A product other than those that the question named is a new question.
    if len(named) == 1 and named[0] in (view.catalogue.named(frame.story) or named):
        return [SetSlots({"product": named[0]})]
    return [Start("stock", message.text, {"query": message.text})]


def _is_another_matter(request: Detected, message: Message, frame: Frame, view: View) -> bool:
    # "The size 7 pair" sounds like a question about stock, but asks nothing.
    if (
        request.intent in (*QUESTIONS, "profile")
        and not message.is_question
        and (request.confidence < SURE or message.length <= _FEW_WORDS)
    ):
        return False
    return request.intent not in _SAME_MATTER.get(view.flows[frame.flow].tool, {frame.flow})


def _as_slots(message: Message, view: View, frame: Frame, others: list[Detected], act: str) -> list[Command]:
    """The message as an answer or a correction, if that is what it is."""
    changes = slot_changes(message, view, frame)
    is_answered = bool(changes.keys() & {view.asked, *_ALSO_ANSWERED_BY.get(view.asked, ())})
    if _only_asks(message, view, others, changes):
        changes = {name: value for name, value in changes.items() if name in ("email", "contact")}
    rivals = [each for each in others if each.confidence > CLEAR and each.intent not in QUESTIONS]
    # "Cancel #1001" is a request of its own, though it also names an order.
    asks_anew = (
        view.asked == "order"
        and message.length > 3
        and any(
            each.confidence > SURE and each.intent in ("cancel_order", "change_address", "order_question")
            for each in rivals
        )
    )
    if not changes or asks_anew or ((rivals or act == "drop") and not is_answered):
        return []
    if frame.proposal and changes.keys() & {"order", "candidates"} and means_as_well(message.text):
        return [Start(frame.flow, message.text, frame.slots.shared | changes, is_extra=True)]
    has_more = message.length > BRIEF and len(message.requests) > 1
    return [
        SetSlots(changes),
        *commands_for([each for each in others if has_more or each.intent in GRAVE], message, view),
    ]


def _only_asks(message: Message, view: View, others: list[Detected], changes: dict[str, Any]) -> bool:
    """A question changes nothing unless it is worded as a request, or names the variant that is wanted."""
    is_a_request = _ASKS_FOR_A_CHANGE.search(message.text) and not any(
        each.intent in QUESTIONS for each in others
    )
    if is_a_request or not message.is_question:
        return False
    if view.asked == "confirm" or (view.asked in ("remedy", "variant") and changes.get("remedy") == "return"):
        return True
    return bool(others) and view.asked != "variant" and len(message.requests) == 1


def _about_the_terms(
    message: Message, view: View, frame: Frame, others: list[Detected], act: str, aside: Command | None
) -> list[Command]:
    # The rule reads the yes. The classifier can only hold it back, by hearing another request beside it.
    beside = consent.beside_a_yes(message.text, view.proposal, must_be_clear=frame.needs_clear_yes)
    if beside is not None and not others:
        return [Answer("yes")]
    says_no = consent.opens_with_no(message.text)
    if says_no and not others and _restates(message, view, frame, act):
        # It was meant as a correction, yet it changes nothing, so the terms may be just what is wanted.
        # An address has too many parts for the customer to spot that, so it is asked for again.
        return [SetSlots({"address": None}) if frame.slots.address else Remark("ask.exactly_this")]
    if act in ("drop", "decline") or (not (act or aside) and message.has_clause("drop")):
        return [Answer("drop")]
    if says_no:
        has_more = message.length > _FEW_WORDS and not act
        return [Answer("no"), *commands_for(others if has_more else [], message, view)]
    if act == "wait":
        return [Answer("wait")]
    # A doubtful action that is only asked about would replace the terms, or be refused and so hold them.
    others = [
        replace(each, intent="question")
        if each.intent in ACTING
        and each.confidence < SURE
        and message.is_question
        and not typed_orders(each.text, view)
        else each
        for each in others
    ]
    if aside:
        beside_it = [
            each
            for each in (others if len(message.requests) > 1 else [])
            if each.intent in QUESTIONS and not read_aside(replace(message, whole=each.text), view, frame)
        ]
        return [
            aside,
            *commands_for(beside_it, replace(message, whole=" ".join(each.text for each in beside_it)), view),
        ]
    # A faint request is more likely a garbled answer, and would lead away from the terms.
    clear = [each for each in others if each.confidence >= FAIRLY_SURE or each.intent in (*QUESTIONS, *GRAVE)]
    return commands_for(clear, message, view) or ([Answer("unclear")] if act else _unclear(message))


def _restates(message: Message, view: View, frame: Frame, act: str) -> bool:
    """Whether it says again what is wanted: "no, just the two"."""
    if any(map(str.isdigit, message.text)) and message.length <= _FEW_WORDS:
        return True
    if act == "drop" or message.has_clause("drop"):
        return False
    asks_again = message.length > _FEW_WORDS and any(
        each.confidence >= FAIRLY_SURE for each in message.requests
    )
    return asks_again or _names_an_item(message, view, frame)


def _by_act(act: str, view: View, frame: Frame) -> Command | None:
    if view.asked == "contact" and act in ("why", "lacks", "drop"):
        return Answer("no")
    if view.asked in ("order", "email", "code"):
        if act == "lacks":
            return SetSlots({"lacks_order": True})
        if act == "why":
            return Remark("orders.why_email")
        if act == "no_order_yet" and frame.utterances:
            return question(frame.utterances[0].text, 1.0)
    answers = {
        "wait": Answer("wait"),
        "drop": Answer("drop"),
        "decline": Answer("no"),
        "accept": Answer("yes"),
        "closing": Answer("leave"),
    }
    return answers.get(act)


def _free_text(message: Message, view: View, others: list[Detected]) -> list[Command]:
    """A shop's own skill takes whatever the customer writes, unless it is plainly something else."""
    if any(each.intent == "human" or (message.is_question and each.confidence > CLEAR) for each in others):
        return commands_for(others, message, view)
    act = message.act("wait", "drop") if message.length <= 3 else ""
    return [Answer("wait" if act == "wait" else "drop") if act else SetSlots({}, answer=message.text)]
