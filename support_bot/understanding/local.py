"""The local reader: the classifiers and the slot matchers, told what the bot last asked."""

from support_bot.understanding.commands import Command, Escalate
from support_bot.understanding.follow_ups import read_follow_up
from support_bot.understanding.message import Message
from support_bot.understanding.openers import question, read_opener
from support_bot.understanding.replies import read_reply
from support_bot.understanding.rerouting import SURE, article_fits_better
from support_bot.understanding.sequels import is_sequel
from support_bot.understanding.view import View


def read_danger(message: Message, view: View) -> list[Command]:
    """A report of harm sets the rest of the message aside. No model has a say in this."""
    danger = next((each for each in message.requests if each.intent == "safety"), None)
    if danger and not article_fits_better(danger, message, view):
        return [Escalate("safety", danger.text, danger.confidence)]
    return []


def read_locally(message: Message, view: View) -> list[Command]:
    if view.frame and (reply := read_reply(message, view, view.frame)):
        return reply
    if is_sequel(message, view):
        return [question(message.text, SURE)]
    follow_up = read_follow_up(message, view) if message.classification.readable else None
    return [follow_up] if follow_up else read_opener(message, view)
