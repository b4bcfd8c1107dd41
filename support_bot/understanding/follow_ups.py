"""Reads a message that only makes sense after what has just happened: "where do I send it?", "thanks"."""

import re

from support_bot.domain.records import BINDING, Action
from support_bot.understanding import consent, entities
from support_bot.understanding.commands import Answer, Command, Remark, Start
from support_bot.understanding.intents import GRAVE, QUESTIONS
from support_bot.understanding.judge import CLEAR
from support_bot.understanding.message import Message
from support_bot.understanding.openers import means_as_well
from support_bot.understanding.rerouting import FAIRLY_SURE, SURE
from support_bot.understanding.slots.addresses import match_address
from support_bot.understanding.slots.orders import match_order, typed_orders
from support_bot.understanding.slots.tokens import phrases
from support_bot.understanding.view import View

_AT_ANY_TIME = ("posted", "sending_back")
_CLOSINGS = ("closing", "accept", "decline", "will_try", "no_order_yet")
_LONGEST_ECHO = 7
# In characters. Only the start of the last reply is remembered.
_SAME_OPENING = 80
_TAKES_NOTE = re.compile(
    r"(?:ok|okay|alright|right|ah|oh|great|good|cool|fine|perfect)\b|.*\b(?:thanks|thank you|cheers)\b", re.I
)
_OWN_EMAIL = re.compile(
    r"\b(?:my (?:\w+ )?e-?mail|(?:e-?mail|reach|contact|to) me|meant|typo|instead|use)\b", re.I
)


def read_follow_up(message: Message, view: View) -> Command | None:
    confirmed = [action for action in view.actions if action.confirmed_at and action.state in BINDING]
    return (
        _amendment(message, view, confirmed)
        or _for_another_order(message, view)
        or _by_act(message, view, confirmed)
    )


def _amendment(message: Message, view: View, confirmed: list[Action]) -> Command | None:
    """A guest's corrected email, or one more part of the address that has just been changed."""
    text, last = message.text, view.memory.last
    # Staff's replies go to it, so an address that is only mentioned, such as a friend's, does not count.
    email = entities.find_email(text) if message.length <= 3 or _OWN_EMAIL.search(text) else None
    if (
        view.ticket
        and email
        and not (
            view.customer
            or typed_orders(text, view)
            or any(each.confidence > CLEAR and each.intent != "profile" for each in message.requests)
        )
    ):
        return Start("leave_contact", text, {"contact": email})
    if confirmed and last and last.slots.address and (address := match_address(text, last.slots.address)):
        return Start("change_address", text, {"order": last.slots.order, "address": address})
    return None


def _for_another_order(message: Message, view: View) -> Command | None:
    """Repeats the last request for another order: "and the other one too"."""
    text, last = message.text, view.memory.last
    is_an_echo = message.length <= _LONGEST_ECHO and (
        means_as_well(text) or re.match(r"(?:and|what about)\b", text, re.I)
    )
    if not (last and view.flows[last.flow].fits and is_an_echo) or any(
        each.confidence > CLEAR for each in message.requests
    ):
        return None
    numbers = typed_orders(text, view)
    which = {"order": numbers[0]} if numbers else match_order(text, view)
    return Start(last.flow, text, last.slots.shared | which) if which.keys() - {"refers_back"} else None


def _by_act(message: Message, view: View, confirmed: list[Action]) -> Command | None:
    if any(each.intent in GRAVE and each.confidence > CLEAR for each in message.requests):
        return None
    acts = list(_AT_ANY_TIME)
    if view.memory.last_exchange or not message.requests:
        acts += [*_CLOSINGS, "wait", "drop"]
    acts += ["progress", "must_return"] if confirmed or view.ticket else []
    acts += ["why"] if view.memory.was_refused else []
    unpaid = [order for order in view.orders if order.status == "processing" and order.total > order.paid]
    acts += ["pay"] if unpaid else []
    acts += ["checking"] if view.memory.orders and view.memory.last_exchange else []
    act, last = message.act(*acts), view.memory.last
    # A report of harm or fraud needs looking into, whether or not the customer still asks for that.
    is_routine = view.ticket and view.ticket.priority in ("low", "medium")
    follows_a_ticket = is_routine and last and last.agent == "escalation"
    if follows_a_ticket and not confirmed and (act == "drop" or (not message.requests and message.gives_up)):
        return Start("withdraw_ticket", message.text)
    if not (act or confirmed) and _lets_it_go(message):
        return Remark("chat.anything_else")
    match act or ("closing" if _acknowledges(message, view) else ""):
        case "pay":
            return Start("pay", message.text, {"order": unpaid[0].number})
        case "checking" if not any(each.confidence > SURE for each in message.requests):
            return Start("order_question", message.text, {"order": view.memory.orders[-1]})
        case "checking":
            return None
        case "drop" if confirmed:
            return Start("withdraw", message.text, {"reference": confirmed[-1].id})
        case "drop" | "wait":
            return Answer("drop" if act == "drop" else "wait")
        case "must_return" | "sending_back" if confirmed and confirmed[-1].kind in ("refund", "replace"):
            return Remark("refunds.nothing_to_send")
        case "must_return" if confirmed and confirmed[-1].kind in ("return", "exchange"):
            return Start("sending_back", message.text, {"query": message.text})
        case "progress" | "must_return":
            return Start("progress", message.text)
        case "posted" if not confirmed and any(each.intent == "refund" for each in message.requests):
            # "The courier left it in the rain" is a claim.
            return None
        case "posted" | "sending_back":
            return Start(act, message.text, {"query": message.text})
        case "why":
            return Start("explain_refusal", message.text)
        case "":
            return None
    return Remark(f"chat.{_farewell(message, act)}")


def _lets_it_go(message: Message) -> bool:
    """The words around "no, forget it" can sound faintly like a new request."""
    is_faint = all(each.confidence < FAIRLY_SURE for each in message.requests)
    return (
        is_faint and not message.asks and consent.opens_with_no(message.text) and message.has_clause("drop")
    )


def _acknowledges(message: Message, view: View) -> bool:
    """Whether it takes note of the last answer, as "ok, by card is fine" does."""
    last, exchange = view.memory.last, view.memory.last_exchange
    if not (last and exchange and last.flow in QUESTIONS and _TAKES_NOTE.match(message.text)):
        return False
    if message.asks or any(each.intent not in QUESTIONS for each in message.requests):
        return False
    if any(each.is_praise and each.says("is", "are", "be") for each in phrases(message.text)):
        return not view.catalogue.named(message.text)
    hit = view.articles.search(message.text)
    return bool(hit and hit.passage[:_SAME_OPENING] in exchange[1])


def _farewell(message: Message, act: str) -> str:
    if re.search(r"\bth(?:ank|x)", message.text, re.I):
        return "thanks"
    heard = [each.intent for each in message.classification.requests if each.intent in ("thanks", "goodbye")]
    return heard[0] if heard else "goodbye" if act == "decline" else "anything_else"
