"""Turns the requests that the classifier heard into commands, or says why it cannot."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from support_bot.domain.conversation import Utterance
from support_bot.domain.slots import SHOPS_FAULT, Slots
from support_bot.understanding import entities
from support_bot.understanding.classification import Detected
from support_bot.understanding.commands import Clarify, Command, Escalate, Remark, Start
from support_bot.understanding.gifts import has_a_gift_and_no_number
from support_bot.understanding.intents import ACTING, ESCALATED, QUESTIONS, SOCIAL
from support_bot.understanding.judge import CLEAR
from support_bot.understanding.matters import separate_matters
from support_bot.understanding.message import Message
from support_bot.understanding.rerouting import (
    FAIRLY_SURE,
    OWN_GOODS,
    SURE,
    article_fits_better,
    claims_the_warranty,
    doubt_about,
    names_own_item,
    reconsidered,
)
from support_bot.understanding.slots.filling import request_slots
from support_bot.understanding.slots.orders import match_order, typed_orders
from support_bot.understanding.view import View

_IMPLIED_REMEDIES = {"return_item": "return", "exchange": "exchange"}
_FIRST_PERSON = re.compile(r"\b(?:I|my|mine|we|our)\b", re.I)
_WANTS_ONE = re.compile(
    r"(?:\w+\W+){0,3}(?:want|need|like|after|looking for|buy) (?:an?|some) "
    r"(?!refund|replace|return|exchange)",
    re.I,
)
_WANTS_IDEAS = re.compile(r"\b(?:something|anything|gift|present) for\b", re.I)
_AS_WELL = re.compile(r"\b(?:also|as well|too\W*$)", re.I)
# Past this many words, a story would only blur the search for its question.
_LONGEST_QUERY = 40
_LONGEST_GREETING = 6
_LONGEST_STRAY_ANSWER = 3


def read_opener(message: Message, view: View) -> list[Command]:
    if not message.classification.readable:
        return [Escalate("language", message.text)]
    if has_a_gift_and_no_number(message, view) and not any(
        each.intent in ESCALATED for each in message.requests
    ):
        return [Start("received_gift", message.text)]
    commands = commands_for(reconsidered(message, view), message, view) or [_when_unsure(message, view)]
    if not _is_an_unclear_remark(commands, message, view):
        return commands
    # Straight after a refusal, it is most likely an objection.
    return [Start("explain_refusal", message.text) if view.memory.was_refused else Clarify()]


def _is_an_unclear_remark(commands: list[Command], message: Message, view: View) -> bool:
    """A remark on their own order, such as "I never asked for that", is nothing to look up."""
    if message.is_question or _is_shopping(message.text, view):
        return False
    match commands:
        case [Start(flow="question", confidence=confidence)] if confidence < FAIRLY_SURE:
            last, is_personal = view.memory.last, bool(_FIRST_PERSON.search(message.text))
            follows_a_request = last and (last.agent == "escalation" or view.flows[last.flow].takes("order"))
            return is_personal and bool(follows_a_request or names_own_item(message.text, view))
        case [Start(flow="order_status", confidence=confidence)] if confidence < CLEAR:
            has_all_come = view.orders and all(order.status == "delivered" for order in view.orders)
            return bool(has_all_come) and not typed_orders(message.text, view)
        case [Clarify(flows=())]:
            return view.memory.was_refused
    return False


def commands_for(requests: Sequence[Detected], message: Message, view: View) -> list[Command]:
    served = [each for each in requests if each.intent not in ESCALATED]
    commands: list[Command] = []
    for request in requests:
        # What an upset customer is cross about is being put right, so staff are not needed.
        is_being_helped = any(each.intent in ACTING or request.confidence < SURE for each in served)
        if request.intent == "upset" and is_being_helped:
            commands.append(Remark("concern.upset"))
        elif article_fits_better(request, message, view):
            commands.append(question(request.text, request.confidence))
            # A guest who asks how to return their own purchase is also offered help with it.
            if request.intent in ACTING and OWN_GOODS.search(request.text):
                commands += starts(request, message, view)
        elif request.intent in ESCALATED:
            commands.append(Escalate(request.intent, message.text, request.confidence))
        elif len(served) > 1:
            commands += starts(request, message, view) if not doubt_about(request, message, view) else []
        elif request.intent == "stock" and _only_wants_ideas(message, view):
            commands.append(Remark("chat.what_kind"))
        elif doubt := doubt_about(request, message, view):
            commands.append(doubt)
        else:
            is_rambling = request.intent in QUESTIONS and message.length > _LONGEST_QUERY
            commands += starts(request if is_rambling else replace(request, text=message.text), message, view)
    return commands


def starts(request: Detected, message: Message, view: View) -> list[Start]:
    """One for each order that the request names, and for each item with a trouble of its own."""
    intent, text, flow = request.intent, request.text, view.flows[request.intent]
    is_about_goods = flow.takes("reason") and flow.takes("remedy")
    if is_about_goods and (matters := separate_matters(request, view, message.facets)):
        return [start for each in matters for start in starts(each, message, view)]
    slots = request_slots(Utterance(text=text), flow, Slots(), view, message.facets)
    if (
        intent in ("lost_parcel", "order_status")
        and slots.get("reason") in SHOPS_FAULT
        and _may_have_come(slots, view)
    ):
        return starts(replace(request, intent="refund"), message, view)
    if intent == "lost_parcel" and request.confidence < FAIRLY_SURE and _may_have_come(slots, view):
        # Of a delivered order, this may be about one item, so the flow asks.
        slots.setdefault("reason", "unclear")
    if is_about_goods:
        slots = _borne_out(slots, request, message.classification.scores.get("refund", 0))
        if intent == "refund" and slots.get("reason") in (None, "unclear") and claims_the_warranty(message):
            slots["reason"] = "damaged"
    if flow.takes("query"):
        slots["query"] = text
    if flow.takes("order"):
        # The rest of the message, or a receipt that it quotes, may give both.
        named = [] if slots.get("candidates") or slots.get("is_other") else _orders_anywhere(message, view)
        elsewhere = {
            "order": named[0] if len(named) == 1 else "",
            "email": entities.find_email(message.text) or entities.find_email(message.whole),
        }
        slots = {name: value for name, value in elsewhere.items() if value} | slots
        if slots.get("email") and not slots.get("order") and _has_no_number(message, view):
            slots["lacks_order"] = True
    numbers = typed_orders(text, view) if flow.fits and intent != "change_address" else []
    each_order = [slots | {"order": number} for number in numbers] or [slots]
    return [Start(intent, text, own, request.confidence, means_as_well(message.text)) for own in each_order]


def question(text: str, confidence: float) -> Start:
    return Start("question", text, {"query": text}, confidence)


def means_as_well(text: str) -> bool:
    return bool(_AS_WELL.search(text))


def _has_no_number(message: Message, view: View) -> bool:
    """Of a parcel, "I don't have it" means something else, so the number has to be spoken of."""
    is_unknown = not (view.customer or view.memory.code or view.memory.matched)
    return is_unknown and "number" in message.text.lower() and message.has_clause("lacks")


def _orders_anywhere(message: Message, view: View) -> list[str]:
    has_a_quote = message.text != message.whole.strip()
    return typed_orders(message.text, view) or (entities.find_orders(message.whole) if has_a_quote else [])


def _may_have_come(slots: dict[str, Any], view: View) -> bool:
    """Whether the order that is meant could have been delivered, so that a claim about it makes sense."""
    meant = slots.get("candidates") or [slots.get("order") or order.number for order in view.orders]
    return not view.orders or any(
        order.status == "delivered" for order in view.orders if order.number in meant
    )


def _borne_out(slots: dict[str, Any], request: Detected, as_a_claim: float) -> dict[str, Any]:
    """Keeps a reason or a remedy only where the request as a whole bears it out. The rest is asked."""
    reason, remedy = slots.get("reason"), slots.get("remedy")
    is_a_claim = (
        request.intent == "refund"
        or remedy == "replacement"
        or (reason == "damaged" and as_a_claim >= FAIRLY_SURE)
    )
    if reason in (*SHOPS_FAULT, "lost") and not is_a_claim:
        reason = "unclear"
    elif reason in SHOPS_FAULT:
        # "I want to return it, it's broken" has yet to choose between a refund and a replacement.
        remedy = remedy if remedy in ("refund", "replacement") else None
    elif reason != "unclear" and request.confidence >= SURE:
        remedy = remedy or _IMPLIED_REMEDIES.get(request.intent)
    if reason == "accident" and request.intent == "exchange":
        # "My own fault" is as often said of ordering the wrong thing.
        reason = None
    if reason == "unwanted" and not remedy and request.intent == "refund":
        reason = None
    return {name: value for name, value in (slots | {"reason": reason, "remedy": remedy}).items() if value}


def _when_unsure(message: Message, view: View) -> Command:
    text, found, last = message.text, message.classification, view.memory.last
    social = next((each.intent for each in found.requests if each.intent in SOCIAL), "")
    numbers, email = typed_orders(text, view), entities.find_email(text)
    if view.ticket and last and last.agent == "escalation" and not (message.is_question or social):
        return Escalate("more_details", text)
    if numbers and (
        message.is_bare
        or found.best in ("order_status", "order_question")
        or (email and not found.candidates)
    ):
        return Start("order_status", text, {"order": numbers[0], "email": email}, found.confidence)
    if message.is_bare and email:
        return Remark("chat.noted")
    if message.is_bare:
        return Remark("chat.nothing_pending") if message.length <= _LONGEST_STRAY_ANSWER else Clarify()
    if social and not _hides_a_request(social, message, view):
        return Remark(f"chat.{social}")
    # A word or two after a list of products picks one of them.
    narrowed = f"{text} {last.slots.query}" if last and last.flow == "stock" and message.length <= 2 else ""
    if len(picked := view.catalogue.named(narrowed)) == 1 and text.lower() in picked[0].lower():
        return Start("stock", text, {"query": picked[0]})
    flows = tuple(intent for intent in found.candidates if intent not in (*QUESTIONS, *ESCALATED))
    is_own = bool(numbers) or names_own_item(text, view)
    if not (numbers or message.is_question) and _is_shopping(text, view):
        return Start("stock", text, {"query": text}, found.confidence)
    if not (is_own and flows) and (
        message.is_question
        or (not numbers and not (is_own and OWN_GOODS.search(text)) and is_answerable(message, view))
    ):
        return question(text, found.confidence)
    return Clarify(flows, tuple(numbers or match_order(text, view).get("candidates", ())))


def _hides_a_request(social: str, message: Message, view: View) -> bool:
    """A courtesy must not swallow what follows it, nor chit-chat a question that has an answer."""
    if social == "chit_chat":
        return message.classification.confidence < SURE and is_answerable(message, view)
    if social == "greeting":
        return message.length > _LONGEST_GREETING or bool(view.catalogue.named(message.text))
    return message.is_question and message.length > _LONGEST_STRAY_ANSWER


def _is_shopping(text: str, view: View) -> bool:
    return bool(_WANTS_ONE.match(text) and not OWN_GOODS.search(text) and view.catalogue.named(text))


def _only_wants_ideas(message: Message, view: View) -> bool:
    if not _WANTS_IDEAS.search(message.text):
        return False
    return not (view.catalogue.named(message.text) or is_answerable(message, view))


def is_answerable(message: Message, view: View) -> bool:
    answer = view.catalogue.answer(message.text, view.memory.products)
    return bool((answer and not answer.is_declined) or view.articles.search(message.text))
