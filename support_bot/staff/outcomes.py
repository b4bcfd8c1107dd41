"""What became of each conversation. The report, the review list and `replay` share these rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection, select

from support_bot.domain.records import Reply
from support_bot.store.tables import actions, conversations, gaps, ratings, tickets, turns

# A conversation has the first of these that fits. The last two mean only that the customer stopped writing.
OUTCOMES = (
    "escalated",
    "awaiting_approval",
    "decided_by_staff",
    "rated_badly",
    "looped",
    "resolved_confirmed",
    "in_progress",
    "unanswered",
    "abandoned",
    "resolved_assumed",
)
RESOLVED = ("resolved_confirmed", "resolved_assumed")
HANDED_OFF = OUTCOMES[:3]
# Each troubleshooting step and each new request asks for these again, which is no loop.
_MAY_REPEAT = (None, "helped", "confirm")
_UNSURE_BELOW = 0.5


@dataclass(slots=True)
class Summary:
    """How one conversation went."""

    # Each of the bot's replies, and the slot that it asked for.
    replies: list[tuple[str | None, str | None]] = field(default_factory=list)
    # The outcomes that its records bear out, such as "escalated" for a ticket.
    facts: set[str] = field(default_factory=set)
    ends_on_question: bool = False
    was_unsure: bool = False
    topic: str = ""
    last_turn_at: datetime | None = None

    @property
    def outcome(self) -> str:
        facts = self.facts | {"abandoned" if self.ends_on_question else "resolved_assumed"}
        if self._has_loop():
            facts.add("looped")
        return next(outcome for outcome in OUTCOMES if outcome in facts)

    def _has_loop(self) -> bool:
        """The same reply twice running or three times in all, or the same question three times running."""
        if len(self.replies) < 2:
            return False
        texts, slots = zip(*self.replies, strict=True)
        return (
            _repeats(texts, 2)
            or _repeats([slot if slot not in _MAY_REPEAT else None for slot in slots], 3)
            or max(Counter(filter(None, texts)).values(), default=0) >= 3
        )


def is_resolved(replies: Sequence[Reply], *, is_rated_badly: bool = False) -> bool:
    """Whether the bot settled a finished conversation alone, with no loop and no bad rating."""
    if not replies:
        return False
    last = replies[-1]
    facts = {
        "escalated": any(reply.tickets for reply in replies),
        "awaiting_approval": any(action.state == "awaiting_approval" for action in last.actions),
        "rated_badly": is_rated_badly,
        "resolved_confirmed": last.outcome == "resolved",
        "unanswered": any(reply.gaps for reply in replies),
    }
    summary = Summary(
        [(reply.reply, reply.asks.slot if reply.asks else None) for reply in replies],
        {fact for fact, is_so in facts.items() if is_so},
        ends_on_question=last.outcome == "needs_reply",
    )
    return summary.outcome in RESOLVED


def summaries_since(connection: Connection, since: datetime) -> dict[str, Summary]:
    """Every conversation that has had a turn since then."""
    reply = turns.c.reply
    taken = select(
        turns.c.conversation,
        turns.c.outcome,
        turns.c.at,
        reply["reply"].as_string(),
        reply["asks", "slot"].as_string(),
        reply["intents", 0].as_string(),
        reply["routes", 0, "agent"].as_string(),
        reply["sources", 0, "title"].as_string(),
        reply["routes", 0, "confidence"].as_float(),
    )
    summaries: dict[str, Summary] = defaultdict(Summary)
    for name, outcome, at, text, slot, intent, agent, article, confidence in connection.execute(
        taken.where(turns.c.at >= since).order_by(turns.c.id)
    ):
        summary = summaries[name]
        summary.replies.append((text, slot))
        summary.ends_on_question, summary.last_turn_at = outcome == "needs_reply", at
        summary.was_unsure |= slot == "clarify" or (confidence is not None and confidence < _UNSURE_BELOW)
        # Triage itself answers only small talk and unclear messages, which have no topic.
        if intent and agent != "triage" and not summary.topic:
            summary.topic = _topic(intent, article)
    for fact, names in _facts(connection):
        for name in summaries.keys() & names:
            summaries[name].facts.add(fact)
    return dict(summaries)


def _facts(connection: Connection) -> Iterable[tuple[str, Sequence[str]]]:
    acted_in, every = select(actions.c.conversation), select(conversations.c.id)
    queries = {
        "escalated": select(tickets.c.conversation),
        "awaiting_approval": acted_in.where(actions.c.state == "awaiting_approval"),
        "decided_by_staff": acted_in.where(actions.c.decided_at.is_not(None)),
        "rated_badly": select(ratings.c.conversation).where(~ratings.c.is_good),
        "resolved_confirmed": every.where(conversations.c.confirmed_resolved),
        "in_progress": every.where(~conversations.c.ended),
        "unanswered": select(gaps.c.conversation),
    }
    return ((fact, connection.scalars(query).all()) for fact, query in queries.items())


def _topic(intent: str, article: str | None) -> str:
    """A question's topic is the article that answered it."""
    if intent == "question":
        return article or "Other questions"
    return "Asked for a person" if intent == "human" else intent.replace("_", " ").capitalize()


def _repeats(values: Sequence[str | None], times: int) -> bool:
    return any(value and values[at : at + times].count(value) == times for at, value in enumerate(values))
