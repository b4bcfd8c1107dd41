"""Saves a turn in one transaction, runs what was confirmed, and only then words the reply."""

import time
from collections.abc import Sequence
from itertools import groupby

from support_bot.dialogue.limits import is_over_limit
from support_bot.dialogue.turn import WHOLE_SHOP, Turn
from support_bot.domain.records import Asks, Message, Outcome, Part, Reply
from support_bot.domain.text import joined
from support_bot.store.queries import Records


class ConversationMoved(Exception):
    """Something that the turn relied on changed while it ran, so it must run again."""


def save_turn(turn: Turn, message_id: str | None, started: float) -> tuple[int, Reply]:
    conversation = turn.conversation
    _wrap_up(turn)
    with turn.executor.writing(ledger=bool(turn.changed_actions or turn.confirmed or turn.tries)) as records:
        if is_over_limit(turn, records, turn.tries) or not records.save_conversation(conversation):
            raise ConversationMoved
        _write(turn, records)
        news = _take_news(turn, records) if conversation.version else []
        # The answer to "any news?" may be that very notice.
        news = [each for each in news if not _is_told_anyway(turn, each)]
        reply = _reply(turn, [*news, *turn.parts], started)
        records.add_message(
            Message(conversation=conversation.id, sender="customer", text=turn.text, at=turn.now)
        )
        if turn.parts:
            text = _text(turn, turn.parts)
            records.add_message(
                Message(
                    conversation=conversation.id, sender="bot", text=text, sources=reply.sources, at=turn.now
                )
            )
        # After the messages, so that whoever is told of the ticket finds the whole transcript.
        if turn.filed:
            records.save_ticket(turn.filed)
        return records.add_turn(reply, message_id, turn.now), reply


def with_news(turn: Turn, saved: int, reply: Reply) -> Reply:
    """Adds the result of an action that an outside system carried out promptly."""
    if not any(action.state == "approved" for action in reply.actions):
        return reply
    with turn.executor.writing(ledger=False) as records:
        news = _take_news(turn, records)
        turn.tickets, turn.filed = records.tickets_in(turn.conversation.id), None
        turn.actions = {action.id: action for action in records.actions_in(turn.conversation.id)}
        if news and turn.confirmed and turn.actions[turn.confirmed.action.id].state != "approved":
            # The result replaces the promise to confirm it, which was this turn's first part.
            earlier = reply.parts[: len(reply.parts) - len(turn.parts)]
            parts = [*earlier, *(part.but(speaker=turn.parts[0].speaker) for part in news), *turn.parts[1:]]
        else:
            parts = [*news, *reply.parts]
        reply = _reply(turn, parts, time.perf_counter() - reply.ms / 1000)
        records.amend_turn(saved, reply)
    return reply


def _wrap_up(turn: Turn) -> None:
    conversation, memory = turn.conversation, turn.memory
    conversation.updated_at, conversation.ended = turn.now, False
    conversation.confirmed_resolved = turn.is_resolved or (
        conversation.confirmed_resolved and not turn.tools and not turn.has_missed
    )
    memory.tokens += turn.allowance.tokens
    if turn.ticket and not conversation.contact:
        conversation.contact = memory.email or None
    if turn.ticket and turn.ticket.contact != conversation.contact:
        turn.filed = turn.ticket.but(contact=conversation.contact)


def _write(turn: Turn, records: Records) -> None:
    for kind, subject in turn.marks:
        records.add_mark(kind, subject, turn.now)
    for reference in sorted(turn.changed_actions):
        records.save_action(turn.actions[reference])
    if turn.confirmed:
        action = turn.confirmed.action
        turn.actions[action.id], text = turn.executor.confirm(records, action, turn.confirmed.order)
        turn.parts.insert(0, Part(speaker=turn.confirmed.agent, text=text))
    if turn.allowance.tokens:
        for subject in sorted({WHOLE_SHOP, *turn.conversation.known_emails}):
            records.spend(subject, turn.shop.today().isoformat(), turn.allowance.tokens)


def _take_news(turn: Turn, records: Records) -> list[Part]:
    unseen = records.unseen(turn.conversation.id)
    records.mark_seen(unseen)
    return [Part(speaker=message.sender, text=message.text) for message in unseen]


def _is_told_anyway(turn: Turn, news: Part) -> bool:
    return news.speaker == "notice" and any(news.text in part.text for part in turn.parts)


def _reply(turn: Turn, parts: Sequence[Part], started: float) -> Reply:
    parts = list(dict.fromkeys(parts))
    tickets = {ticket.id: ticket for ticket in (*turn.tickets, turn.filed) if ticket}
    return Reply(
        conversation=turn.conversation.id,
        reply=_text(turn, parts) or None,
        outcome=_outcome(turn),
        intents=list(dict.fromkeys(route.intent for route in turn.routes if route.intent != "ticket")),
        agents=list(dict.fromkeys(part.speaker for part in turn.parts)),
        tools=list(dict.fromkeys(turn.tools)),
        sources=list(dict.fromkeys(source for part in parts for source in part.sources)),
        model_calls=turn.allowance.calls,
        tokens=turn.allowance.tokens,
        ms=round((time.perf_counter() - started) * 1000, 1),
        pending=turn.pending.brief() if turn.pending else None,
        tickets=[ticket.brief() for ticket in tickets.values()],
        actions=[action.brief() for action in turn.actions.values()],
        cost=turn.allowance.cost,
        parts=parts,
        routes=turn.routes,
        notes=turn.notes,
        gaps=turn.gaps,
        asks=_asks(turn),
        trace=turn.trace,
        also_needs=turn.also_needs,
        is_understood=all(route.intent not in ("clarify", "chit_chat", "language") for route in turn.routes),
    )


def _asks(turn: Turn) -> Asks | None:
    frame = turn.memory.top if turn.is_paused else turn.asking
    return (
        Asks(slot=frame.ask.slot, options=list(frame.ask.options.values())) if frame and frame.ask else None
    )


def _outcome(turn: Turn) -> Outcome:
    if turn.ticket:
        return "escalated"
    if any(action.state == "awaiting_approval" for action in turn.actions.values()):
        return "awaiting_approval"
    if _asks(turn) or turn.is_too_long or not turn.text.strip():
        return "needs_reply"
    return "resolved" if turn.conversation.confirmed_resolved else "answered"


def _text(turn: Turn, parts: Sequence[Part]) -> str:
    paragraphs = []
    for speaker, group in groupby(dict.fromkeys(parts), key=lambda part: part.speaker):
        text = joined([part.text for part in group])
        paragraphs.append(turn.say("ticket.staff", text=text) if speaker == "staff" else text)
    return "\n\n".join(paragraphs)
