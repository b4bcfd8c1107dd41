"""Keeps a question such as "how do I claim it?" with the one before it, though it sounds like a request."""

from support_bot.knowledge.question import leans_back
from support_bot.understanding.intents import GRAVE, QUESTIONS
from support_bot.understanding.message import Message
from support_bot.understanding.rerouting import CERTAIN, OWN_GOODS
from support_bot.understanding.slots.orders import typed_orders
from support_bot.understanding.view import View


def is_sequel(message: Message, view: View) -> bool:
    """Whether its "it" means what the articles were last asked about, and no order."""
    text, memory = message.text, view.memory
    if not (memory.subject and message.is_question and leans_back(text)):
        return False
    if memory.last and memory.last.flow not in QUESTIONS:
        return False
    if memory.orders or view.actions or OWN_GOODS.search(text) or typed_orders(text, view):
        return False
    for request in message.requests:
        may_be_own = (
            view.orders and request.intent in view.flows and view.flows[request.intent].takes("order")
        )
        if may_be_own and request.intent != "complaint":
            return False
        if request.intent in GRAVE or (request.intent not in QUESTIONS and request.confidence >= CERTAIN):
            return False
    return True
