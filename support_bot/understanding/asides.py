"""Remarks on the request under way that leave it as it is, such as "where do I send it?"."""

from collections.abc import Callable
from dataclasses import dataclass

from support_bot.domain.conversation import Frame
from support_bot.domain.slots import SHOPS_FAULT
from support_bot.understanding.commands import Command, Remark, Start
from support_bot.understanding.message import Message
from support_bot.understanding.view import View


@dataclass(frozen=True)
class Aside:
    applies: Callable[[View, Frame], bool]
    # A flow that answers it, or an entry of replies.toml.
    answer: str


def _has_terms(view: View, frame: Frame) -> bool:
    return view.asked == "confirm"


def _has_a_fee(view: View, frame: Frame) -> bool:
    return bool(view.proposal and view.proposal.details.get("fee"))


def _sends_goods(view: View, frame: Frame) -> bool:
    return bool(view.proposal and view.proposal.kind in ("replace", "exchange"))


def _is_a_claim(view: View, frame: Frame) -> bool:
    if view.proposal:
        return view.proposal.kind in ("refund", "replace")
    return frame.slots.reason in SHOPS_FAULT


def _is_a_return(view: View, frame: Frame) -> bool:
    return view.flows[frame.flow].tool == "start_return" and not _is_a_claim(view, frame)


# By the dialogue act, which is learned from examples/acts/. The first that applies gives the answer.
_ASIDES = {
    "sending_back": (Aside(_is_a_return, "sending_back"), Aside(_is_a_claim, "refunds.nothing_to_send")),
    "must_return": (Aside(_is_a_return, "sending_back"), Aside(_is_a_claim, "refunds.nothing_to_send")),
    "other_payment": (Aside(_has_terms, "refunds.same_way"),),
    "same_payment": (Aside(_has_terms, "ask.in_the_terms"),),
    "why_fee": (Aside(_has_a_fee, "ask.about_the_fee"), Aside(_has_terms, "ask.in_the_terms")),
    "other_address": (Aside(_sends_goods, "refunds.same_address"),),
    "in_stock": (Aside(_sends_goods, "ask.is_available"),),
    "checking": (Aside(_has_terms, "ask.exactly_this"),),
    "progress": (Aside(_has_terms, "what_follows"),),
    "closing": (Aside(_has_terms, "ask.not_yet"),),
}


def read_aside(message: Message, view: View, frame: Frame) -> Command | None:
    answers = {
        act: answer
        for act, asides in _ASIDES.items()
        if (answer := next((each.answer for each in asides if each.applies(view, frame)), ""))
    }
    if not answers:
        return None
    act = message.act(*answers, "wait", "drop", "decline", "accept")
    if act not in answers and message.is_question:
        # "Go on then. Where do I send it?" opens with something else.
        act = next((each for each in answers if each != "closing" and message.has_clause(each)), "")
    if act not in answers:
        return None
    answer = answers[act]
    return Start(answer, message.text, {"query": message.text}) if answer in view.flows else Remark(answer)
