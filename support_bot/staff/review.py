"""What staff can learn from: conversations that the bot handled alone, and questions that it left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from sqlalchemy import Connection, func, select

from support_bot.staff.outcomes import HANDED_OFF, Summary, summaries_since
from support_bot.store.database import upsert
from support_bot.store.tables import gaps
from support_bot.store.tables.console import activity, closed_gaps

# The most doubtful first. Every other conversation follows these.
DOUBTS = ("rated_badly", "looped", "unanswered", "abandoned", "unsure")

_WORDING = func.lower(func.rtrim(gaps.c.text, "?!. "))
_IS_OPEN = gaps.c.id.not_in(select(closed_gaps.c.gap))


@dataclass(frozen=True, slots=True)
class Handled:
    conversation: str
    # One of DOUBTS, or else its outcome.
    verdict: str
    last_turn_at: datetime


@dataclass(frozen=True)
class Question:
    # The id of its latest row in `gaps`.
    id: int
    conversation: str
    text: str
    at: datetime
    asked: int = 1


def handled_alone(connection: Connection, since: datetime) -> list[Handled]:
    """The doubtful first, then the latest. A bad rating is listed even if staff took over."""
    handled = [
        Handled(name, verdict, summary.last_turn_at or since)
        for name, summary in summaries_since(connection, since).items()
        if (verdict := _verdict(summary)) not in HANDED_OFF
    ]
    ranks = {verdict: rank for rank, verdict in enumerate(DOUBTS)}
    return sorted(handled, key=lambda each: (ranks.get(each.verdict, len(ranks)), since - each.last_turn_at))


def _verdict(summary: Summary) -> str:
    outcome = summary.outcome
    if "rated_badly" in summary.facts:
        return "rated_badly"
    if outcome in HANDED_OFF or outcome in DOUBTS:
        return outcome
    if outcome == "in_progress" and "unanswered" in summary.facts:
        return "unanswered"
    return "unsure" if summary.was_unsure else outcome


def unreviewed(connection: Connection, handled: Sequence[Handled], skip: int, most: int) -> list[Handled]:
    """A conversation comes back if it goes on after its review."""
    reviews = select(activity.c.conversation, func.max(activity.c.at)).where(activity.c.kind == "review")
    reviewed = dict(connection.execute(reviews.group_by(activity.c.conversation)).all())
    left: Iterator[Handled] = (
        each for each in handled if not (at := reviewed.get(each.conversation)) or at < each.last_turn_at
    )
    return list(islice(left, skip, skip + most))


def open_questions(connection: Connection, skip: int, most: int) -> list[Question]:
    """The most asked first, then the latest."""
    latest, asked = func.max(gaps.c.id).label("id"), func.count().label("asked")
    grouped = select(latest, asked).where(_IS_OPEN).group_by(_WORDING).order_by(asked.desc(), latest.desc())
    page = grouped.offset(skip).limit(most).subquery()
    query = select(gaps, page.c.asked).join(page, page.c.id == gaps.c.id)
    return [
        Question(*row) for row in connection.execute(query.order_by(page.c.asked.desc(), page.c.id.desc()))
    ]


def question(connection: Connection, gap: int) -> Question | None:
    return next((Question(*row) for row in connection.execute(select(gaps).filter_by(id=gap)).all()), None)


def close_question(connection: Connection, gap: int) -> None:
    """Closes it each time that it has been asked so far."""
    wording = select(_WORDING).where(gaps.c.id == gap).scalar_subquery().correlate(None)
    same = select(gaps.c.id, gaps.c.conversation).where(wording == _WORDING)
    close = upsert(connection, closed_gaps).from_select(["gap", "conversation"], same)
    connection.execute(close.on_conflict_do_nothing())
