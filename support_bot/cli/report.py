"""`report`: outcomes, cost and gaps, as charts or as JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from support_bot.cli.common import JsonOption, ShopOption, console, print_json
from support_bot.cli.loading import open_executor
from support_bot.domain.text import printable

if TYPE_CHECKING:
    from support_bot.staff.gaps import Gaps
    from support_bot.staff.report import Agreement, Report

BAR = 24
LISTED_GROUPS = 10
_OUTCOMES = {
    "resolved_confirmed": "resolved, and the customer said so",
    "resolved_assumed": "assumed resolved: answered, then left",
    "unanswered": "unanswered, with no ticket",
    "abandoned": "left at the bot's question",
    "looped": "went round in circles",
}


def report(
    days: Annotated[
        int | None, typer.Option(min=1, max=36_500, metavar="N", help="Only the last N days. Default: all.")
    ] = None,
    questions: Annotated[
        int,
        typer.Option(min=1, max=10_000, metavar="N", help="Group up to N distinct unanswered questions."),
    ] = 300,
    as_json: JsonOption = False,
    shop: ShopOption = None,
) -> None:
    """Outcomes, cost, and gaps in the knowledge base."""
    with open_executor(shop) as executor:
        from support_bot.staff.report import make_report

        figures = make_report(executor, days, questions)
    if as_json:
        print_json(asdict(figures))
        return
    period = f" in the last {days:,} days" if days else ""
    console().print(f"Conversations{period}: {figures.conversations:,}. Turns: {figures.turns:,}.")
    for title, lines in _sections(figures).items():
        if lines:
            console().print(f"\n{title}", style="bold", soft_wrap=True)
            console().print(printable("\n".join(f"  {line}" for line in lines)), soft_wrap=True)


def _sections(figures: "Report") -> dict[str, list[str]]:
    sections = {
        "Outcomes": _shares({_OUTCOMES.get(name, name): count for name, count in figures.outcomes.items()}),
        "Customers and staff": list(_service(figures)),
        "Top topics": _shares(figures.topics),
        "Why tickets were filed": _shares(figures.escalations),
        "How often staff agreed with the bot's proposals": list(_agreement(figures.agreement)),
    }
    if latency := figures.latency:
        use = figures.model
        sections["Model"] = [
            f"{use.calls:,} calls ({use.calls / figures.turns:.2f} a turn), {use.tokens:,} tokens, "
            f"${use.cost_usd:,.4f} (${use.cost_usd / figures.conversations:.5f} a conversation)"
        ]
        times = f"median {latency.p50_ms:,.0f} ms, p95 {latency.p95_ms:,.0f} ms, p99 {latency.p99_ms:,.0f} ms"
        sections[f"Time a turn: {times}"] = _shares(latency.turns)
    return sections | {
        f"Articles to write. Unanswered questions: {figures.gaps.asked:,}": list(_gaps(figures.gaps))
    }


def _service(figures: "Report") -> Iterator[str]:
    if rated := figures.ratings.good + figures.ratings.bad:
        yield f"Answers rated good: {figures.ratings.good / rated:.0%} of {rated:,}"
    if figures.first_reply_minutes is not None:
        yield f"Median wait for staff's first reply: {figures.first_reply_minutes:,.0f} min"
    if figures.money_back:
        yield f"Money back: {', '.join(f'{total} {code}' for code, total in figures.money_back.items())}"


def _shares(counts: Mapping[str, int]) -> list[str]:
    total, width = sum(counts.values()), max(map(len, counts), default=0)
    return [
        f"{label.replace('_', ' '):<{width}}  {_bar(count / total)} {count / total:>4.0%} {count:>7,}"
        for label, count in counts.items()
        if total
    ]


def _agreement(rows: list["Agreement"]) -> Iterator[str]:
    labels = [f"{row.kind.replace('_', ' ')}, {row.amount}" for row in rows]
    for label, row in zip(labels, rows, strict=True):
        decided = row.approved + row.rejected
        expired = f", and {row.expired:,} undecided" if row.expired else ""
        bar = _bar(row.approved / (decided or 1))
        yield f"{label:<{max(map(len, labels))}}  {bar} {row.approved:,} of {decided:,}{expired}"


def _gaps(gaps: "Gaps") -> Iterator[str]:
    is_sample = gaps.grouped < gaps.distinct
    if is_sample:
        yield f"Grouped from a sample of {gaps.grouped:,} of {gaps.distinct:,} distinct questions."
        yield "Counts are estimates. For a larger sample: --questions N"
    for group in gaps.groups[:LISTED_GROUPS]:
        asked = f"{'~' if is_sample else ''}{group.asked:,}"
        yield f"{_bar(group.asked / gaps.groups[0].asked, 10)} {asked:>7}  {_cut(group.question)}"
        yield from (f"{'':22}{_cut(example)}" for example in group.examples[:2])
    if len(gaps.groups) > LISTED_GROUPS:
        yield f"Smaller groups, which --json lists: {len(gaps.groups) - LISTED_GROUPS:,}"


def _bar(share: float, width: int = BAR) -> str:
    filled = max(round(share * width), 1) if share else 0
    return ("█" * filled).ljust(width, "·")


def _cut(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:79]}…"
