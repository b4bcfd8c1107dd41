"""Reads the answer to the offer of a person, or to a list of guesses."""

from dataclasses import replace

from support_bot.domain.conversation import Frame
from support_bot.understanding import consent
from support_bot.understanding.classification import Detected
from support_bot.understanding.commands import Answer, Command, SetSlots
from support_bot.understanding.corrections import slot_changes
from support_bot.understanding.intents import GRAVE, QUESTIONS
from support_bot.understanding.judge import CLEAR
from support_bot.understanding.message import Message
from support_bot.understanding.openers import commands_for, read_opener
from support_bot.understanding.rerouting import SURE
from support_bot.understanding.slots.tokens import phrases
from support_bot.understanding.view import View

# Up to this many words, an answer holds nothing else.
BRIEF = 10
_OTHER_MATTERS = ("cancel_order", "change_address", *QUESTIONS)


def about_an_offer(message: Message, view: View, frame: Frame) -> list[Command]:
    """The bot has offered a person, or a choice of what the customer might mean."""
    act = message.act("accept", "decline", "drop", "closing", "wait")
    if act in ("decline", "drop"):
        return [Answer("no")]
    agrees = act == "accept" or (not message.requests and consent.beside_a_yes(message.text) is not None)
    if consent.opens_with_no(message.text):
        # "No, I'll phone the shop, thanks" asks nothing, whatever subject it names.
        is_a_remark = not message.asks and any(
            each.says("i", "we", "thanks") for each in phrases(message.text)
        )
        is_rephrased = view.asked == "clarify" or " mean" in message.text
        unheard = (*GRAVE, *QUESTIONS) if is_a_remark and not is_rephrased else GRAVE
        rest = commands_for([each for each in message.requests if each.intent not in unheard], message, view)
        if rest or frame.flow != "clarify":
            return [Answer("no"), *rest]
    elif agrees and len(frame.slots.guesses) < 2:
        return [Answer("yes")]
    elif view.asked == "person" and consent.opens_with_yes(message.text):
        return [Answer("yes"), *commands_for(_beside_a_yes(message, frame), message, view)]
    elif view.asked == "person":
        return _in_place_of_a_person(message, view, frame)
    stands_alone = (
        message.is_question
        or message.is_bare
        or any(each.confidence > CLEAR for each in message.classification.requests)
    )
    if act in ("closing", "wait") or stands_alone or not frame.slots.guesses:
        return []
    # "Large, please" means little until it is read with what came before.
    return read_opener(replace(message, whole=f"{frame.story}. {message.text}"), view)


def _beside_a_yes(message: Message, frame: Frame) -> list[Detected]:
    """What follows the yes is for the person to read, unless it is grave or plainly another request."""
    return [
        each
        for each in message.requests
        if (each.intent in GRAVE and each.intent != "human" and each.confidence > CLEAR)
        or (
            each.intent in _OTHER_MATTERS
            and each.intent != frame.flow
            and each.confidence > SURE
            and message.asks
        )
    ]


def _in_place_of_a_person(message: Message, view: View, frame: Frame) -> list[Command]:
    """The customer may yet give what the request was stuck for."""
    if view.flows[frame.flow].takes("order") and not (message.is_question or message.requests):
        changes = slot_changes(message, view, frame)
        if changes.get("order") or changes.get("items"):
            return [SetSlots(changes)]
    gives_contact = "@" in message.text and message.length <= BRIEF
    # The article on gifts often asks who gave it.
    names_the_giver = frame.flow == "received_gift" and not (message.asks or message.act("closing", "wait"))
    return [Answer("yes")] if gives_contact or names_the_giver else []
