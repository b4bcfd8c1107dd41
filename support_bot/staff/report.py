"""How the bot has done: outcomes, hand-offs, staff's agreement, cost, speed, and gaps in the articles."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import chain, count, pairwise
from math import ceil
from statistics import median
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, func, select

from support_bot.ledger.executor import Executor
from support_bot.staff.gaps import Gaps, group_gaps
from support_bot.staff.inbox import FOLLOW_UP
from support_bot.staff.outcomes import OUTCOMES, RESOLVED, summaries_since
from support_bot.staff.sweep import sweep
from support_bot.store.tables import actions, gaps, messages, ratings, tickets, turns

TOPICS = 10
LATENCY_BOUNDS = (10, 25, 50, 100, 500, 1000, 5000)


@dataclass(frozen=True)
class Agreement:
    """What became of the proposals that waited for staff, of one kind and size."""

    kind: str
    amount: str
    approved: int = 0
    rejected: int = 0
    expired: int = 0


@dataclass(frozen=True)
class ModelUse:
    calls: int
    tokens: int
    cost_usd: float


@dataclass(frozen=True)
class Latency:
    p50_ms: float
    p95_ms: float
    p99_ms: float
    turns: dict[str, int]


@dataclass(frozen=True)
class Ratings:
    good: int
    bad: int


@dataclass(frozen=True)
class Figures:
    """All of the report but its gaps. It holds no customer's words."""

    days: int | None
    conversations: int
    turns: int
    outcomes: dict[str, int]
    # The outcomes of each day, by the date of a conversation's last turn.
    daily: dict[str, dict[str, int]]
    topics: dict[str, int]
    ratings: Ratings
    # The median, from a ticket's filing to staff's first reply.
    first_reply_minutes: float | None
    # By currency, what finished actions have sent back to customers.
    money_back: dict[str, str]
    escalations: dict[str, int]
    agreement: list[Agreement]
    model: ModelUse
    latency: Latency | None


@dataclass(frozen=True)
class Report(Figures):
    gaps: Gaps


def make_report(executor: Executor, days: int | None, questions: int) -> Report:
    """Covers the last `days`, or all that is stored. At most `questions` distinct gaps are grouped."""
    sweep(executor)
    asked = select(gaps.c.text, func.count()).where(gaps.c.at >= _start(executor, days))
    with executor.reading() as records:
        unanswered = records.connection.execute(asked.group_by(gaps.c.text).order_by(gaps.c.text)).all()
    grouped = group_gaps(unanswered, lambda: executor.shop.encoder, questions)
    return Report(**vars(figures(executor, days)), gaps=grouped)


def figures(executor: Executor, days: int | None) -> Figures:
    since, zone = _start(executor, days), executor.shop.settings.time_zone
    with executor.reading() as records:
        connection = records.connection
        summaries = summaries_since(connection, since).values()
        daily: dict[date, Counter[str]] = defaultdict(Counter)
        for summary in summaries:
            daily[(summary.last_turn_at or since).astimezone(zone).date()][summary.outcome] += 1
        outcomes = sum(daily.values(), Counter())
        spent = select(*turns.c["ms", "model_calls", "tokens", "cost"]).where(turns.c.at >= since)
        times, calls, tokens, costs = [*zip(*connection.execute(spent).all(), strict=True)] or [()] * 4
        rated = _counts(connection, ratings.c.is_good, ratings.c.at >= since)
        reasons = _counts(connection, tickets.c.reason, tickets.c.created_at >= since)
        return Figures(
            days=days,
            conversations=len(summaries),
            turns=len(times),
            outcomes={outcome: outcomes[outcome] for outcome in (*RESOLVED, *OUTCOMES)},
            daily={day.isoformat(): dict(daily[day]) for day in sorted(daily)},
            topics=dict(Counter(each.topic for each in summaries if each.topic).most_common(TOPICS)),
            ratings=Ratings(rated[True], rated[False]),
            first_reply_minutes=_first_reply_minutes(connection, since),
            money_back=_money_back(connection, since),
            escalations=dict(reasons.most_common()),
            agreement=_agreement(connection, since),
            model=ModelUse(sum(calls), sum(tokens), round(sum(costs, 0.0), 6)),
            latency=_latency(sorted(times)) if times else None,
        )


def _start(executor: Executor, days: int | None) -> datetime:
    return executor.shop.clock() - timedelta(days) if days else datetime(1970, 1, 1, tzinfo=UTC)


def _counts(connection: Connection, column: Column[Any], condition: ColumnElement[bool]) -> Counter[Any]:
    query = select(column, func.count()).where(condition).group_by(column)
    return Counter(dict(connection.execute(query).all()))


def _first_reply_minutes(connection: Connection, since: datetime) -> float | None:
    replied = select(func.min(messages.c.at)).where(
        messages.c.conversation == tickets.c.conversation,
        messages.c.sender == "staff",
        messages.c.at >= tickets.c.created_at,
        tickets.c.resolved_at.is_(None) | (messages.c.at <= tickets.c.resolved_at),
    )
    query = select(tickets.c.created_at, replied.scalar_subquery())
    filed = connection.execute(query.where(tickets.c.created_at >= since, tickets.c.reason != FOLLOW_UP))
    waits = [(reply - created).total_seconds() / 60 for created, reply in filed if reply]
    return round(median(waits), 1) if waits else None


def _money_back(connection: Connection, since: datetime) -> dict[str, str]:
    totals: dict[str, Decimal] = defaultdict(Decimal)
    done = select(*actions.c["currency", "amount"]).filter_by(state="done").where(actions.c.done_at >= since)
    for currency, amount in connection.execute(done):
        if amount and currency:
            totals[currency] += amount
    return {currency: str(total) for currency, total in sorted(totals.items())}


def _agreement(connection: Connection, since: datetime) -> list[Agreement]:
    settled = select(*actions.c["kind", "currency", "amount", "state", "holds"]).where(
        actions.c.confirmed_at >= since, actions.c.decided_at.is_not(None) | (actions.c.state == "expired")
    )
    verdicts: dict[tuple[str, str, tuple[int, int]], Counter[str]] = defaultdict(Counter)
    for kind, currency, amount, state, holds in connection.execute(settled):
        if holds:
            verdict = state if state in ("rejected", "expired") else "approved"
            verdicts[kind, currency if amount else "", _band(amount)][verdict] += 1
    return [
        Agreement(kind, f"{low:,} to {high:,} {currency}" if high else "no money", **counts)
        for (kind, currency, (low, high)), counts in sorted(verdicts.items())
    ]


def _band(amount: Decimal | None) -> tuple[int, int]:
    """Bands end at 25, 50, 100, 250 and so on, which suits any currency."""
    ends = (step * 10**power for power in count() for step in (25, 50, 100))
    return next(band for band in pairwise(chain((0, 0), ends)) if (amount or 0) <= band[1])


def _latency(times: Sequence[float]) -> Latency:
    p50, p95, p99 = (times[ceil(share * len(times)) - 1] for share in (0.5, 0.95, 0.99))
    labels = [*(f"up to {bound:,} ms" for bound in LATENCY_BOUNDS), f"over {LATENCY_BOUNDS[-1]:,} ms"]
    within = [0, *(bisect_right(times, bound) for bound in LATENCY_BOUNDS), len(times)]
    return Latency(
        p50, p95, p99, {label: b - a for label, (a, b) in zip(labels, pairwise(within), strict=True)}
    )
