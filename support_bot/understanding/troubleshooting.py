"""Reads the reply to a troubleshooting step: it worked, it did not, or they want a refund instead."""

from support_bot.domain.conversation import Frame
from support_bot.understanding import consent
from support_bot.understanding.classification import Detected
from support_bot.understanding.commands import Answer, Command, SetSlots
from support_bot.understanding.judge import CLEAR
from support_bot.understanding.message import Message
from support_bot.understanding.openers import commands_for, starts
from support_bot.understanding.rerouting import SURE
from support_bot.understanding.slots.reasons import match_remedy
from support_bot.understanding.view import View


def about_a_step(message: Message, view: View, frame: Frame) -> list[Command]:
    if match_remedy(message.text, message.facets, is_answer=False):
        # They have had enough of trying to fix it.
        return [*starts(Detected("refund", SURE, f"{frame.slots.fault}. {message.text}", 1.0), message, view)]
    act = message.act("worked", "failed", "tried", "will_try", "wait", "drop", "closing")
    about_the_fault = ("troubleshooting", "not_helpful", "dispute", "upset")
    others = [
        each for each in message.requests if each.intent not in about_the_fault and each.confidence > CLEAR
    ]
    rest = commands_for(others, message, view) if not act or len(message.requests) > 1 else []
    act = act or next((each for each in ("failed", "worked") if message.has_clause(each)), "")
    if act == "tried" and consent.opens_with_no(message.text):
        act = "failed"
    if act == "worked" or (
        act in ("", "closing") and not rest and consent.beside_a_yes(message.text) is not None
    ):
        return [SetSlots({"helped": True}), *rest]
    if rest or (message.is_question and not act):
        return rest
    if act:
        answers: dict[str, Command] = {
            "failed": SetSlots({"helped": False}),
            "tried": Answer("unclear"),
            "drop": Answer("drop"),
        }
        return [answers.get(act) or Answer("wait")]
    # More detail can show that the steps are the wrong ones.
    return [SetSlots({"query": message.text}) if message.requests else Answer("unclear")]
