"""Applies commands to the stack of requests. Each repair is written here once, for every flow."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from support_bot.dialogue.stack import finish, is_in, push
from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Ask, Frame, Utterance
from support_bot.domain.records import Priority
from support_bot.domain.slots import Pick, Slots
from support_bot.domain.tickets import Concern
from support_bot.understanding import entities
from support_bot.understanding.commands import Answer, Clarify, Command, Escalate, Remark, SetSlots, Start
from support_bot.understanding.mail import own_words

MOST_FRAMES, MOST_UTTERANCES = 6, 8
KEPT_CHARACTERS = 1000
URGENCY: dict[str, Priority] = {"safety": "urgent", "legal": "high", "fraud": "high", "more_details": "low"}
# What is said in these flows is the story of the request that follows them.
_PRELUDES = ("clarify", "troubleshooting")
# "Can you cancel it?" asks for it. "Can I still cancel it?" and "cancel it if it's late" may not.
_REQUEST = re.compile(r"\b(?:can|could|would|will) (?:you|u)\b|\bplease\b|\bpls\b", re.I)
_ON_CONDITION = re.compile(
    r"\b(?:if(?! (?:possible|(?:you|I) (?:can|could)\b(?!['’]t| not)))|unless)\b", re.I
)


def apply(turn: Turn, commands: Sequence[Command], reader: str) -> None:
    """`reader` says where the commands came from, for the operator."""
    top = turn.memory.top
    if not turn.is_proved and turn.pending:
        commands = [each for each in commands if not _could_change_terms(each, turn)]
    starts = [each for each in commands if isinstance(each, Start)]
    for command in commands:
        match command:
            case Answer("skip") if top:
                finish(turn, top)
                top = turn.memory.top
            case SetSlots() if top:
                _set_slots(turn, top, command, reader)
            case Answer():
                _answer(turn, top, command, goes_on=bool(starts))
            case Escalate():
                _escalate(turn, command, reader)
            case Remark():
                _remark(turn, command.reply)
            case Clarify():
                _clarify(turn, command)
    turn.agenda = list({id(frame): frame for frame in turn.agenda}.values())
    for start in starts[:MOST_FRAMES]:
        _start(turn, start, reader)
    if len(starts) > MOST_FRAMES:
        turn.tell("triage", "chat.too_many")
    # An offer, or a list of guesses, stands for one turn only.
    if top and top.ask and top.ask.slot in ("person", "clarify") and not is_in(top, turn.agenda):
        finish(turn, top)
    for frame in turn.memory.stack[:-MOST_FRAMES]:
        finish(turn, frame)


def _could_change_terms(command: Command, turn: Turn) -> bool:
    if isinstance(command, Start):
        return turn.flows[command.flow].acts or turn.flows[command.flow].is_own
    return isinstance(command, SetSlots | Answer)


def _start(turn: Turn, start: Start, reader: str) -> None:
    flow, top = turn.flows[start.flow], turn.memory.top
    said = Utterance(
        text=start.text[:KEPT_CHARACTERS], slot="clarify" if top and top.flow == "clarify" else ""
    )
    frame = push(turn, start.flow, Slots.model_validate(start.slots))
    frame.utterances = [said]
    frame.needs_clear_yes = bool(_ON_CONDITION.search(start.text)) or (
        entities.is_question(start.text) and not _REQUEST.search(start.text)
    )
    turn.note_route(start.flow, frame.agent, reader, start.confidence)
    for buried in [each for each in turn.memory.stack if each is not top and not is_in(each, turn.agenda)]:
        # Asking again, after a detour, takes the place of the first asking.
        if turn.flows[buried.flow] is flow and not start.is_extra and buried.ask:
            finish(turn, buried)
    if not top or is_in(top, turn.agenda):
        return
    is_same_order = frame.slots.order in ("", top.slots.order) and top.slots.order in (
        frame.slots.candidates or [top.slots.order]
    )
    if _replaces(turn, start, top, is_same_order=is_same_order):
        if flow.takes("order") and (is_same_order or top.flow in _PRELUDES):
            _inherit(frame, top)
        finish(turn, top)
    elif start.is_extra and top.proposal and flow.acts:
        # The terms that have been stated are settled first.
        turn.agenda.insert(0, top)


def _replaces(turn: Turn, start: Start, top: Frame, *, is_same_order: bool) -> bool:
    """Whether a new request takes the place of the one under way."""
    flow, earlier, asked = turn.flows[start.flow], turn.flows[top.flow], top.ask.slot if top.ask else ""
    if top.flow == "clarify" or asked == "product":
        return True
    # They have no order yet, so the same words are now taken as a general question.
    if asked in ("order", "email") and any(each.text == start.slots.get("query") for each in top.utterances):
        return True
    is_change_of_plan = flow.acts and (earlier.acts or top.flow == "troubleshooting") and is_same_order
    return not start.is_extra and (flow is earlier or is_change_of_plan)


def _inherit(frame: Frame, earlier: Frame) -> None:
    """Keeps what was said of the order."""
    slots = frame.slots
    slots.order, slots.email = slots.order or earlier.slots.order, slots.email or earlier.slots.email
    if earlier.flow in _PRELUDES:
        frame.utterances = [*earlier.utterances[:2], *frame.utterances]
        slots.candidates = slots.candidates or earlier.slots.candidates
    if earlier.flow == "troubleshooting" and slots.reason in (None, "unclear"):
        slots.reason = "damaged"


def _set_slots(turn: Turn, frame: Frame, command: SetSlots, reader: str) -> None:
    asked = frame.ask.slot if frame.ask else ""
    changes: dict[str, Any] = dict(command.slots)
    if changes.keys() & {"order", "candidates"}:
        changes = {"order": "", "candidates": [], "lacks_order": False} | changes
    if changes.get("reason") == "missing":
        # "Only one came" counts what is not missing, so the items are read again.
        frame.matched_order, changes = "", changes | {"items": None}
    frame.slots = Slots.model_validate(dict(frame.slots) | changes)
    if command.answer:
        frame.answers[asked] = command.answer[:KEPT_CHARACTERS]
    said = Utterance(text=own_words(turn.text)[:KEPT_CHARACTERS], slot=asked)
    frame.utterances = [*frame.utterances[:1], *[*frame.utterances[1:], said][1 - MOST_UTTERANCES :]]
    # The customer has now taken part, so the next terms are ones that they asked for.
    frame.attempts, frame.reminders, frame.needs_clear_yes = 0, 0, False
    turn.withdraw(frame)
    for twin in turn.memory.stack:
        # "Both came broken" gives one reason for each of the orders.
        if (
            twin is not frame
            and twin.utterances[:1] == frame.utterances[:1]
            and asked in ("reason", "remedy", "address")
        ):
            twin.slots = twin.slots.model_copy(update={asked: getattr(frame.slots, asked)})
    turn.agenda.append(frame)
    turn.note_route(
        frame.flow, frame.agent, f"{reader}, as {'a correction' if asked == 'confirm' else 'an answer'}"
    )


def _answer(turn: Turn, frame: Frame | None, answer: Answer, *, goes_on: bool) -> None:
    """`goes_on` says that the message also holds a new request."""
    kind, ask = answer.kind, frame.ask if frame else None
    if kind in ("wait", "leave"):
        turn.is_paused = True
        turn.tell("triage", "chat.take_your_time" if kind == "wait" else "chat.still_open")
    elif not (frame and ask):
        _remark(turn, {"no": "chat.goodbye", "drop": "chat.dropped"}.get(kind, "chat.nothing_pending"))
    elif kind == "yes" and ask.slot == "confirm":
        _consent(turn, frame)
    elif kind == "yes" and ask.slot == "clarify" and len(ask.options) == 1:
        (guess,) = ask.options
        if frame.flow == "clarify":
            _start(turn, Start(guess, frame.story), "a yes to the bot's guess")
        else:
            _set_slots(turn, frame, SetSlots({"article": guess}), "a yes to the bot's guess")
    elif kind == "yes" and (ask.slot == "person" or (ask.slot == "clarify" and frame.flow != "clarify")):
        _escalate(turn, Escalate("human", frame.story), "a yes to the offer of a person")
    elif kind != "drop" and (slots := _settled_by(kind, ask)):
        _set_slots(turn, frame, SetSlots(slots), "a yes or no")
    elif kind in ("no", "drop"):
        _drop(turn, frame, ask, is_quiet=goes_on and ask.slot != "confirm")
    else:
        turn.is_unclear = True
        turn.agenda.append(frame)


def _settled_by(kind: str, ask: Ask) -> dict[str, Any]:
    """What a bare yes or no says, for a question that can take one."""
    if kind == "unclear":
        return {}
    if ask.slot == "helped":
        return {"helped": kind == "yes"}
    if ask.slot == "condition":
        return {"condition": "met" if kind == "yes" else "unmet"}
    if ask.slot == "code" and kind == "no":
        return {"lacks_order": True}
    if kind == "yes" and len(ask.options) == 1 and ask.slot != "variant":
        (only,) = ask.options
        return {ask.slot: [Pick(line=only)] if ask.slot == "items" else only}
    return {}


def _consent(turn: Turn, frame: Frame) -> None:
    action = turn.actions.get(frame.proposal)
    is_fresh = (
        action
        and action.state == "proposed"
        and turn.now - action.requested_at < timedelta(hours=turn.shop.settings.limits.approval_hours)
    )
    if is_fresh and turn.is_proved and turn.memory.confirming == frame.proposal:
        turn.consented = frame
    elif not is_fresh:
        turn.withdraw(frame)
    turn.agenda.append(frame)
    turn.note_route(
        frame.flow,
        frame.agent,
        "a clear yes to the terms"
        if turn.consented
        else "a yes, but not straight after the terms, so they are stated again",
    )


def _drop(turn: Turn, frame: Frame, ask: Ask, *, is_quiet: bool) -> None:
    memory = turn.memory
    memory.unanswered = ""
    memory.declined_person = memory.declined_person or ask.slot == "person"
    turn.note_route(frame.flow, frame.agent, "the customer declined")
    replies = {"confirm": "action.declined", "contact": "ticket.no_contact"}
    if not is_quiet:
        turn.tell(frame.agent, replies.get(ask.slot, "chat.dropped"))
    if frame.flow == "offer" and (offer := turn.actions.get(frame.proposal)):
        # The claim behind it is still unmet.
        turn.concerns.append(Concern("medium", "offer_declined", f"{offer.id}, {offer.terms}."))
    finish(turn, frame)


def _clarify(turn: Turn, command: Clarify) -> None:
    top = turn.memory.top
    frame = push(turn, "clarify", Slots(guesses=list(command.flows), candidates=list(command.orders)))
    frame.utterances = [Utterance(text=own_words(turn.text)[:KEPT_CHARACTERS])]
    turn.note_route("clarify", "triage", "no request was clear", 0)
    if top and top.ask and top.ask.slot == "clarify":
        frame.utterances, frame.attempts = [*top.utterances[:1], *frame.utterances], top.attempts + 1


def _escalate(turn: Turn, command: Escalate, reader: str) -> None:
    reason, ticket = command.reason, turn.ticket
    turn.note_route(reason, "escalation", reader, command.confidence)
    if reason == "more_details" and ticket:
        turn.tell("escalation", "ticket.more_details")
    elif not turn.concerns:
        turn.tell("escalation", f"concern.{reason}")
    turn.concerns.append(Concern(URGENCY.get(reason, "medium"), reason, command.text))
    # Staff take over the question that was open, so the bot does not come back to it.
    for frame in [each for each in turn.memory.stack if each.ask and each.ask.slot == "product"]:
        finish(turn, frame)


def _remark(turn: Turn, reply: str) -> None:
    table, _, name = reply.partition(".")
    top = turn.memory.top
    if table == "chat":
        turn.note_route(name, "triage", "small talk needs no specialist")
        turn.is_resolved = turn.memory.helped and name == "thanks"
    elif top:
        # An aside on the request is no detour from it, so its question is always put again.
        top.reminders = 0
    if name == "chit_chat":
        turn.gaps.append(turn.text[:300])
    if name == "greeting" and turn.ticket:
        turn.tell("escalation", "ticket.open", ticket=turn.ticket)
        turn.tell("escalation", "ticket.meanwhile")
    else:
        turn.tell(top.agent if top and table != "chat" else "triage", reply)
