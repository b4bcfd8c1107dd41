"""Takes a flow's step into the turn: what to say, ask, propose, switch to or escalate."""

from dataclasses import replace
from textwrap import shorten

from support_bot.dialogue.access import offer_a_person
from support_bot.dialogue.stack import finish, resume
from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Ask, Frame
from support_bot.domain.flow import Step
from support_bot.domain.records import Action, Part
from support_bot.domain.tickets import Concern
from support_bot.understanding.entities import is_question

MOST_TRIED, KEPT_OF_A_REPLY = 12, 400
# How often one question is put before the bot offers a person.
MOST_ATTEMPTS = 2
# By the question that the reply ends on, if any.
_BEFORE_A_REPEAT = {"": "chat.again", "person": "chat.nothing_more"}


def take(turn: Turn, step: Step) -> None:
    frame = turn.frame
    if step.failed:
        step = _failure(turn, frame)
    elif step.missed:
        step = _miss(turn, frame, step)
    elif step.refused and _repeats(turn, step.text):
        # Asking again, straight after a refusal, disputes it.
        step = Step(turn.say("concern.dispute"), concern=Concern("medium", "dispute", turn.text))
    elif _did_not_help(turn, frame, step):
        step = Step(turn.say("chat.nothing_more"), ask=offer_a_person(turn))
    elif not step.ask:
        turn.memory.tool_errors.pop(frame.agent, None)
    if step.switch_to and not _switch(turn, frame, step.switch_to):
        step = Step(turn.say("chat.stuck"), concern=Concern("medium", "hand_off_limit", frame.story))
    if (step.ask or step.proposal) and turn.asking:
        # A reply ends on one question, so that an answer is never ambiguous. This one waits its turn.
        turn.also_needs += [step.ask.question] if step.ask and step.ask.slot != "person" else []
        # Terms say for themselves that another action is to follow.
        is_announced = frame.ask or (turn.asking.proposal and turn.flows[frame.flow].acts)
        if not (is_announced or step.missed or frame.agent == "escalation"):
            turn.tell(frame.agent, "ask.one_thing_first")
        frame.ask = None
        turn.withdraw(frame)
        turn.agenda.pop(0)
        if not step.missed:
            return
        finish(turn, frame)
        step = replace(step, ask=None)
    elif step.proposal:
        step = replace(step, ask=_propose(turn, frame, step.proposal))
    elif step.ask:
        step = _asked_again(turn, frame, step)
    _record(turn, frame, step)
    if step.ask:
        frame.ask, turn.asking = step.ask, frame
        turn.agenda.pop(0)
    elif not step.switch_to:
        finish(turn, frame)
    if step.refused and turn.asking and turn.asking.proposal:
        # A refusal holds the next action for staff, so the terms that were about to be stated must say so.
        turn.agenda.append(turn.asking)
        turn.asking = None
    resume(turn)


def close(turn: Turn) -> None:
    """Ends the reply on its question, and never gives the same reply twice running."""
    memory, frame = turn.memory, turn.asking
    if turn.is_held:
        turn.asking = frame = None
    if frame and frame.ask:
        memory.stack = [*(each for each in memory.stack if each is not frame), frame]
        turn.parts.append(Part(speaker=frame.agent, text=frame.ask.question))
    # A message that anyone could have written leaves the stated terms as they were.
    keeps_terms = not turn.is_proved and turn.pending and turn.pending.id == memory.confirming
    if (frame or not turn.is_paused) and not keeps_terms:
        memory.confirming = frame.proposal or None if frame else None
    said = " ".join(part.text for part in turn.parts)
    if _repeats(turn, said) and not turn.filed:
        slot = frame.ask.slot if frame and frame.ask else ""
        lead = turn.say(_BEFORE_A_REPEAT.get(slot, "chat.not_understood"))
        turn.parts.insert(0, Part(speaker=turn.parts[0].speaker, text=lead))
        said = " ".join(part.text for part in turn.parts)
    memory.last_exchange = (turn.text[:KEPT_OF_A_REPLY], said[:KEPT_OF_A_REPLY])


def _repeats(turn: Turn, text: str) -> bool:
    last = turn.memory.last_exchange
    return bool(text and last and last[1] == text[:KEPT_OF_A_REPLY])


def _did_not_help(turn: Turn, frame: Frame, step: Step) -> bool:
    """Whether a report of trouble only finds the last passage again, perhaps under its heading."""
    last = turn.memory.last_exchange
    if not (last and step.sources) or step.ask or turn.asking or turn.memory.declined_person:
        return False
    is_trouble = frame.flow == "troubleshooting" or (frame.flow == "question" and not is_question(turn.text))
    return is_trouble and (_repeats(turn, step.text) or step.text.partition(": ")[2] == last[1])


def _propose(turn: Turn, frame: Frame, action: Action) -> Ask:
    """Only one action at a time waits for a yes."""
    earlier = turn.actions.get(frame.proposal)
    if (
        earlier
        and earlier.state == "proposed"
        and (earlier.terms, earlier.amount) == (action.terms, action.amount)
    ):
        action = earlier.but(holds=action.holds)
    else:
        for each in turn.memory.stack:
            turn.withdraw(each)
    turn.change(action)
    frame.proposal = action.id
    leads = {
        "ask.need_clear_answer": turn.is_unclear,
        "ask.back_to_it": turn.resumed is frame and len(turn.tools) > 1,
        "ask.one_at_a_time": any(turn.flows[each.flow].acts for each in turn.agenda[1:])
        and not turn.confirmed,
    }
    lead = next((f"{turn.say(name)} " for name, applies in leads.items() if applies), "")
    return Ask(slot="confirm", question=turn.say("ask.confirm", action=action, lead=lead))


def _asked_again(turn: Turn, frame: Frame, step: Step) -> Step:
    """An unclear answer gets the question once more, and then the offer of a person."""
    turn.withdraw(frame)
    if not (turn.is_unclear and frame.ask and step.ask and frame.ask.slot == step.ask.slot):
        return step
    if len(step.ask.options) < len(frame.ask.options):
        # The answer has narrowed the choice.
        return step
    frame.attempts += 1
    if frame.attempts >= MOST_ATTEMPTS:
        turn.memory.unanswered = frame.story
        return Step(turn.say("chat.stuck"), ask=offer_a_person(turn))
    return step if step.ask.slot == "helped" else replace(step, text=turn.say("chat.not_understood"))


def _miss(turn: Turn, frame: Frame, step: Step) -> Step:
    """Offers the closest articles, then a person. If that offer is passed over, the next miss gets one."""
    memory, question = turn.memory, frame.slots.query or frame.story
    text = step.text or ("" if turn.has_missed else turn.say("chat.missed"))
    was_missed, turn.has_missed = turn.has_missed, True
    memory.helped = False
    turn.gaps.append(question)
    if memory.declined_person:
        return Step(text, step.sources, missed=True)
    memory.unanswered = question
    if turn.ticket or (memory.misses and not was_missed):
        return Step(text, concern=Concern("low", "unanswered", question), missed=True)
    has_guessed = any(each.slot == "clarify" for each in frame.utterances)
    if step.closest and not has_guessed:
        options = {heading: heading for heading in step.closest}
        return Step(
            text,
            ask=Ask(
                slot="clarify", question=turn.say("answers.closest", headings=step.closest), options=options
            ),
            missed=True,
        )
    memory.misses += 1
    return Step(text, step.sources, ask=offer_a_person(turn), missed=True)


def _failure(turn: Turn, frame: Frame) -> Step:
    errors = turn.memory.tool_errors[frame.agent] = turn.memory.tool_errors.get(frame.agent, 0) + 1
    turn.has_missed = True
    turn.memory.unanswered = frame.story
    if errors < turn.shop.settings.limits.tool_errors:
        return Step(turn.say("chat.tool_failed"), failed=True)
    concern = Concern("high", "tool_errors", " ".join([*turn.notes[-1:], frame.story]))
    return Step(turn.say("chat.tool_given_up"), concern=concern, failed=True)


def _switch(turn: Turn, frame: Frame, target: str) -> bool:
    """A flow switches to another flow, and a model to another agent. False once that is going in circles."""
    turn.hand_offs += frame.agent != "escalation"
    if turn.hand_offs > turn.shop.settings.limits.hand_offs + len(turn.routes) // 2:
        return False
    previous = frame.agent
    if target in turn.flows:
        frame.flow, frame.agent = target, turn.agent_of(target)
    else:
        frame.agent = target
    if previous != "escalation":
        turn.note_route(frame.flow, frame.agent, f"handed on by {previous}")
    return True


def _record(turn: Turn, frame: Frame, step: Step) -> None:
    memory = turn.memory
    # Two questions in one message can have the same answer.
    if step.text and all(step.text not in part.text for part in turn.parts):
        turn.parts.append(Part(speaker=frame.agent, text=step.text, sources=step.sources))
    if step.concern:
        turn.concerns.append(step.concern)
    if step.switch_to:
        return
    if not step.ask and not (turn.confirmed and frame.agent == "escalation"):
        memory.last = frame
    if frame.agent in ("triage", "escalation"):
        return
    memory.was_refused = step.refused
    memory.helped = not (turn.has_missed or step.ask or step.refused or step.concern)
    if not (turn.has_missed or (step.ask and step.ask.slot == "person")):
        memory.unanswered = ""
    if said := step.proposal.terms if step.proposal else step.text:
        tried = shorten(f"{frame.flow}: {said}", 200, placeholder="…")
        memory.tried = list(dict.fromkeys([*memory.tried, tried]))[-MOST_TRIED:]
