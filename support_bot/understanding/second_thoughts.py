"""Replies that turn down the request under way, though they hold words that could fill its slots."""

from dataclasses import replace

from support_bot.domain.conversation import Frame
from support_bot.domain.slots import line_key
from support_bot.understanding import consent
from support_bot.understanding.commands import Answer, Command, Start
from support_bot.understanding.corrections import slot_changes
from support_bot.understanding.message import SURE_CLAUSE, Message
from support_bot.understanding.parts import split
from support_bot.understanding.rerouting import has_steps
from support_bot.understanding.slots.additions import speaks_only_of
from support_bot.understanding.slots.orders import typed_orders
from support_bot.understanding.slots.reasons import match_remedy
from support_bot.understanding.slots.tokens import phrases
from support_bot.understanding.view import View

_NO_MORE = (
    "not another",
    "not a second",
    "not want another",
    "not need another",
    "not want more",
    "not more",
)


def read_second_thoughts(message: Message, view: View, frame: Frame) -> list[Command]:
    if view.asked == "confirm" and (
        _refuses_more(message, view, frame) or _calls_it_off(message, view, frame)
    ):
        return [Answer("no")]
    if view.asked in ("reason", "remedy") and _wants_advice(message):
        return to_troubleshooting(message, view, frame)
    if view.asked in ("order", "email") and frame.flow == "refund" and _tells_a_known_fault(message, view):
        return to_troubleshooting(message, view, frame)
    return []


def to_troubleshooting(message: Message, view: View, frame: Frame) -> list[Command]:
    """The fault is as they first told it, unless their latest words fit some steps better."""

    def fit(text: str) -> float:
        hit = view.articles.search(text)
        return hit.score if hit and hit.steps else 0.0

    fault = max(frame.utterances[0].text, message.text, key=fit)
    return [Answer("drop"), Start("troubleshooting", frame.story, {"query": fault})]


def _refuses_more(message: Message, view: View, frame: Frame) -> bool:
    """After a no, only a bare correction such as "no, make it three" can raise a count."""
    order = view.order(frame.slots.order)
    if not order or frame.flow != "change_order":
        return False
    totals = {pick.line: pick.total or 0 for pick in frame.slots.items or ()}
    wants_no_more = any(each.says(*_NO_MORE) for each in phrases(message.text))
    if not (wants_no_more or consent.opens_with_no(message.text)):
        return False
    picks = slot_changes(message, view, frame).get("items") or ()
    if any(pick.total and pick.total > totals.get(pick.line, 0) and not pick.count for pick in picks):
        return wants_no_more or not speaks_only_of(message.text, order.items)
    is_adding = any(totals.get(line_key(item), 0) > item.quantity for item in order.items)
    means_something_else = is_adding and not (picks or speaks_only_of(message.text, order.items))
    return means_something_else or (wants_no_more and not any(pick.variant for pick in picks))


def _calls_it_off(message: Message, view: View, frame: Frame) -> bool:
    """As "no, ... forget it" does, unless it goes on to say what is wanted instead."""
    clauses = [part.text for part in split(message.text)] if consent.opens_with_no(message.text) else []
    for place, clause in enumerate(clauses):
        label, score = message.facets.acts.label(clause)
        # "I'll keep them" and "forget the mugs" may drop only a part.
        is_whole = speaks_only_of(clause, ()) and not any(
            each.has("keeps") or each.says("one", "other", "others", "rest") for each in phrases(clause)
        )
        if label == "drop" and score >= SURE_CLAUSE and is_whole:
            rest = replace(message, whole=". ".join(clauses[place + 1 :]))
            return not (rest.whole and (rest.asks or slot_changes(rest, view, frame)))
    return False


def _wants_advice(message: Message) -> bool:
    is_trouble = message.asks and any(each.intent == "troubleshooting" for each in message.requests)
    if not (is_trouble or message.has_clause("wants_advice")):
        return False
    return not match_remedy(message.text, message.facets, is_answer=False)


def _tells_a_known_fault(message: Message, view: View) -> bool:
    """Asked for the order, they only say more of a fault that the shop has steps for."""
    is_trouble = any(each.intent == "troubleshooting" for each in message.requests)
    gives_details = "@" in message.text or typed_orders(message.text, view, is_answer=True)
    return is_trouble and not gives_details and has_steps(message.text, view)
