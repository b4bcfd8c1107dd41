"""Reads the answer of someone who was asked for an order number and has none."""

import re

from support_bot.understanding.commands import Answer, Command, SetSlots
from support_bot.understanding.entities import find_email
from support_bot.understanding.intents import GRAVE, QUESTIONS
from support_bot.understanding.judge import CLEAR
from support_bot.understanding.message import Message
from support_bot.understanding.openers import commands_for, is_answerable, question
from support_bot.understanding.parts import is_question, split
from support_bot.understanding.slots.orders import typed_orders
from support_bot.understanding.view import View

# A question with one of these words is still about the order.
_ON_FINDING_IT = re.compile(r"\b(?:order|number|e-?mail|find|look)", re.I)


def without_a_number(message: Message, view: View, act: str) -> list[Command]:
    """A guest has no order number, and may give their email or ask something that needs no order."""
    if typed_orders(message.text, view, is_answer=True) or not (
        act == "lacks" or message.has_clause("lacks")
    ):
        return []
    requests = message.requests
    if email := find_email(message.text):
        grave = [each for each in requests if each.intent in GRAVE and each.confidence > CLEAR]
        return [SetSlots({"lacks_order": True, "email": email}), *commands_for(grave, message, view)]
    for each in requests:
        if each.intent in QUESTIONS and not _ON_FINDING_IT.search(each.text) and is_answerable(message, view):
            return [Answer("drop"), question(each.text, each.confidence)]
    is_all = not message.asks and all(each.confidence <= CLEAR for each in requests)
    return [SetSlots({"lacks_order": True})] if is_all and act in ("", "lacks") else []


def beside_having_no_order(message: Message) -> str:
    """The question in "I have no order. Which one is waterproof?"."""
    clauses = [part.text for part in split(message.text)]
    if len(clauses) < 2 or not message.has_clause("no_order_yet"):
        return ""
    return " ".join(filter(is_question, clauses))
