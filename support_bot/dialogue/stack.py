"""The stack of requests under way: adding one, finishing one, and coming back to the one underneath."""

from collections.abc import Sequence

from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Ask, Frame
from support_bot.domain.slots import Slots

MOST_REMINDERS = 2


def push(turn: Turn, intent: str, slots: Slots | None = None, *, first: bool = False) -> Frame:
    """Adds a frame, to take its step after those that this message has started so far."""
    frame = Frame(flow=intent, agent=turn.agent_of(intent), slots=slots or Slots())
    turn.memory.stack.insert(len(turn.memory.stack) - (0 if first else len(turn.agenda)), frame)
    turn.agenda.insert(0 if first else len(turn.agenda), frame)
    return frame


def finish(turn: Turn, frame: Frame) -> None:
    turn.withdraw(frame)
    turn.memory.stack = [each for each in turn.memory.stack if each is not frame]
    turn.agenda = [each for each in turn.agenda if each is not frame]


def resume(turn: Turn) -> None:
    """Once all that is new has been served, comes back to the request underneath."""
    top = turn.memory.top
    if not top or turn.agenda or turn.asking or turn.concerns or turn.filed or turn.is_held or turn.is_paused:
        return
    if top.ask:
        if top.reminders >= MOST_REMINDERS or top.ask.slot in ("helped", "contact"):
            return
        top.reminders += 1
        top.needs_clear_yes, turn.resumed = True, top
    turn.agenda.append(top)


def adopt_offer(turn: Turn, *, is_seen: bool) -> None:
    """Staff may have offered other terms between turns. They wait for a yes as the bot's own do."""
    for offer in turn.actions.values():
        is_new = all(frame.proposal != offer.id for frame in turn.memory.stack)
        if offer.state == "proposed" and offer.details.get("offered_by") and is_new:
            for frame in turn.memory.stack:
                turn.withdraw(frame)
            turn.memory.stack.append(
                Frame(flow="offer", agent="billing", proposal=offer.id, ask=Ask(slot="confirm"))
            )
            turn.memory.confirming = offer.id if is_seen else None


def is_in(frame: Frame, frames: Sequence[Frame]) -> bool:
    return any(each is frame for each in frames)
