"""Someone who was given a present has neither its order number nor the buyer's email."""

import re

from support_bot.domain.conversation import Frame
from support_bot.understanding.entities import find_email
from support_bot.understanding.message import Message
from support_bot.understanding.slots.orders import typed_orders
from support_bot.understanding.view import View

GIFT = re.compile(
    r"\b(?:gift(?:s|ed)?|presents?)\b(?![ -](?:card|wrap|note|message|box|set|voucher|certificate))", re.I
)
_AS_THE_BUYER = re.compile(
    r"\b(?:I|we)(?:['’]ve| have| had| just)? (?:bought|ordered|sent|paid|placed|purchased)\b|\bmy order\b"
    r"|\b(?:gift|present)s? (?:for|to) (?!me\b|christmas|xmas|(?:my|our) (?:birthday|wedding|anniversary))",
    re.I,
)


def has_a_gift_and_no_number(message: Message, view: View) -> bool:
    return _was_given(message.text) and _gives_no_details(message, view) and message.has_clause("lacks")


def cannot_name_the_gift(message: Message, view: View, frame: Frame) -> bool:
    """Reads the reply to being asked for the order."""
    if not (_was_given(f"{frame.story}. {message.text}") and _gives_no_details(message, view)):
        return False
    return not message.act("wait") and bool(_was_given(message.text) or message.has_clause("lacks"))


def _was_given(text: str) -> bool:
    return bool(GIFT.search(text)) and not _AS_THE_BUYER.search(text)


def _gives_no_details(message: Message, view: View) -> bool:
    text = message.text
    return not (view.customer or find_email(text) or typed_orders(text, view, is_answer=True))
