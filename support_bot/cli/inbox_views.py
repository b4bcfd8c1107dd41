"""How the inbox looks. Customers' text is plain, and indented so that it never passes for a line of ours."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from textwrap import shorten
from typing import Any

from rich.text import Text

from support_bot.cli.common import console, local_time
from support_bot.domain.order_state import OrderState
from support_bot.domain.records import BEFORE_SHIPPING, PRIORITIES, Action, Message, Record, Ticket
from support_bot.domain.text import printable
from support_bot.errors import BackendError
from support_bot.ledger.executor import Executor
from support_bot.shop.shop import Shop
from support_bot.staff.cases import (
    TASKS,
    Case,
    age,
    by_hand_advice,
    gist,
    has_only_phone,
    own_note,
    steps,
    waiting_since,
)
from support_bot.staff.inbox import Queue
from support_bot.staff.search import Found
from support_bot.store.letters import thread_of

Listed = Sequence[Ticket | Action]

_COLOURS = {"urgent": "bold red", "high": "red", "medium": "yellow", "low": "dim"}
_RESULTS = {
    "done": "{id} is done: {terms}.",
    "approved": "{id} is on its way to the shop's system: {terms}. If it fails, it comes back as a ticket.",
    "awaiting_return": "{id} waits for the items. Once they are here: support-bot inbox received {id}",
    "awaiting_staff": "{id} is yours to carry out: {terms}. Then: support-bot inbox done {id}",
    "proposed": "{id} waits for the customer's yes: {terms}. Resolve any held ticket, so the bot hears it.",
    "rejected": "{id} is rejected: {terms}.",
    "failed": "{id} failed, and was not carried out: {note}. A high-priority ticket says so.",
}

_NEXT_STEPS = {
    "open": "support-bot inbox reply {id} TEXT, or resolve {id}",
    "awaiting_approval": "support-bot inbox approve {id}, or reject {id}",
    "awaiting_return": "support-bot inbox received {id}, once the items are here",
    "awaiting_staff": "support-bot inbox done {id}, once you have carried it out",
}


def next_step(record: Ticket | Action) -> str:
    """Empty if nothing waits for staff."""
    step = _NEXT_STEPS.get(record.status if isinstance(record, Ticket) else record.state)
    return f"Next: {step.format(id=record.id)}" if step else ""


def result_of(action: Action, shop: Shop) -> str:
    words = _RESULTS.get(action.state, "{id} is {state}.")
    if action.state in TASKS and own_note(action):
        words += "\nNote: {note}."
    result = words.format_map(dict(action) | {"terms": gist(action), "note": own_note(action).rstrip(".")})
    return "\n  ".join([result, *steps(action, shop)])


def unanswered(case: Case) -> str:
    """A warning, if the customer has written back and nobody has answered."""
    if not case.has_written_back:
        return ""
    last = next(each.text for each in reversed(case.transcript) if each.sender == "customer")
    return (
        f'Warning: the customer wrote back, and has had no answer: "{shorten(last, 200, placeholder="…")}"\n'
        f"Answer with: support-bot inbox reply {shlex.quote(case.conversation or '')}"
    )


def queue_as_json(queue: Queue) -> dict[str, Any]:
    listed: dict[str, Listed] = {"tickets": queue.tickets, "approvals": queue.approvals, "tasks": queue.tasks}
    return {
        name: [
            _as_json(each, queue.unseen.get(each.conversation or "", 0), each.id in queue.written_back)
            for each in records
        ]
        for name, records in listed.items()
    } | {"failed_jobs": [asdict(job) for job in queue.failed_jobs]}


def case_as_json(case: Case) -> dict[str, Any]:
    listed: dict[str, Sequence[Record]] = {
        "tickets": case.tickets,
        "actions": case.actions,
        "transcript": case.transcript,
    }
    return (
        {"conversation": case.conversation}
        | _as_json(case.subject, sum(not message.seen for message in case.transcript), case.has_written_back)
        | {"notes": [{"by": each.author, "text": each.text} for each in case.activity if each.kind == "note"]}
        | {"signed_in_as": case.customer, "contact": case.contact, "tried": case.tried, "orders": case.orders}
        | {name: [each.model_dump(mode="json") for each in records] for name, records in listed.items()}
    )


def show_queue(queue: Queue, shop: Shop, limit: int) -> None:
    lines = []
    counts = [f"{queue.by_priority[name]:,} {name}" for name in PRIORITIES[::-1] if name in queue.by_priority]
    sections: list[tuple[str, int, Listed, str]] = [
        ("Tickets", sum(queue.by_priority.values()), queue.tickets, ", ".join(counts)),
        ("Approvals", len(queue.approvals), queue.approvals, "approve or reject each"),
        ("Tasks", len(queue.tasks), queue.tasks, "mark each received or done"),
    ]
    for title, count, records, remark in sections:
        if count:
            lines.append(Text.assemble((f"{title} ({count:,})", "bold"), f": {remark}"))
            shown = [each for at, each in enumerate(records) if at < limit or each.id in queue.written_back]
            lines += [line for each in shown for line in _entry(each, queue, shop)]
            lines += _more(count, len(shown))
    if jobs := queue.failed_jobs:
        lines.append(Text.assemble((f"Failed jobs ({len(jobs):,})", "bold"), ": retry or dismiss each"))
        for job in jobs[:limit]:
            lines += [_line(f"  {job.id}  {job.description}"), _line(f"      {job.error}", "red")]
        lines += _more(len(jobs), limit)
    _print(
        [*lines, Text("Read one with: support-bot inbox show ID" if lines else "Nothing is waiting.", "dim")]
    )


def show_found(found: Sequence[Found], shop: Shop, limit: int) -> None:
    lines = []
    for each in found:
        facts = [_time(each.updated_at, shop), each.contact or "no contact", *each.tickets, *each.actions]
        if each.is_open:
            facts.append("[open]")
        lines.append(_line(each.conversation, "bold") + _line(f"  {'  '.join(facts)}"))
        lines.append(_line(f"    | {each.excerpt}"))
    hint = "Read one with: support-bot inbox show ID" if found else "No conversation matches."
    more = f"These are the latest {limit:,}. List more with --limit N. " if len(found) == limit else ""
    _print([*lines, Text(more + hint, "dim")])


def _identity(case: Case, executor: Executor) -> str:
    with executor.reading() as records:
        mail = thread_of(records, case.conversation) if case.conversation else None
    if mail:
        return f"by email, address {'proved' if mail.is_proved else 'not proved'}"
    return f"signed in as {case.customer}" if case.customer else "not signed in"


def show_case(case: Case, executor: Executor) -> None:
    shop = executor.shop
    subject, now = case.subject, shop.clock()
    who = _identity(case, executor)
    advice = by_hand_advice(case, shop) if has_only_phone(case.contact) else ""
    others: Listed = [*case.tickets, *case.actions]
    sections = {
        "Contact": [f"{case.contact or 'none'} ({who})", *filter(None, [advice])],
        "Summary": _summary(subject),
        "To do": steps(subject, shop) if isinstance(subject, Action) else [],
        "Needs approval because": subject.holds if isinstance(subject, Action) else [],
        "Decision": _decision(subject, shop) if subject else [],
        "Private notes": [f"{each.author}: {each.text}" for each in case.activity if each.kind == "note"],
        "What the bot tried": case.tried,
        "Orders": [_order(executor, number) for number in case.orders],
        "Also in this conversation": [
            f"{each.id}  {_state(each)}: {gist(each)}" for each in others if each != subject
        ],
    }
    heading = case.conversation or ""
    if subject:
        heading = f"{subject.id}  {_state(subject)}, {age(now, waiting_since(subject))} old"
    if case.has_written_back:
        heading += "  [customer wrote back]"
    lines = [_line(heading, "bold")]
    for title, texts in sections.items():
        if texts:
            lines += [Text(), Text(title, "bold"), *(_line(f"  {text}") for text in texts)]
    if case.transcript:
        lines += [Text(), _line(f"Transcript of {case.conversation}", "bold")]
    lines += [line for message in case.transcript for line in _said(message, shop)]
    if subject and (step := next_step(subject)):
        lines += [Text(), Text(step, "dim")]
    _print(lines)


def _summary(record: Ticket | Action | None) -> list[str]:
    if isinstance(record, Ticket):
        return record.summary.splitlines()
    return [record.terms] if record else []


def _entry(record: Ticket | Action, queue: Queue, shop: Shop) -> Iterator[Text]:
    now, unseen = shop.clock(), queue.unseen.get(record.conversation or "", 0)
    label: str
    if isinstance(record, Ticket):
        label, style, who = record.priority, _COLOURS[record.priority], record.contact or "no contact"
        remarks = [f"with {record.held_by}"] if record.held_by else []
        remarks += ["customer wrote back"] if record.id in queue.written_back else []
        remarks += ["contact by hand"] if has_only_phone(record.contact) else []
    else:
        label, style, who = record.kind, "cyan", record.customer or "an erased customer"
        remarks = ["before it ships"] if record.kind in BEFORE_SHIPPING else []
        remarks += [_state(record)] if record.state != "awaiting_approval" else []
    remarks += [f"{unseen} not yet seen by the customer"] if unseen else []
    rest = "  ".join((f"{age(now, waiting_since(record)):>6}", who, *(f"[{remark}]" for remark in remarks)))
    yield Text.assemble(f"  {record.id}  ", _line(f"{label:<6}", style), "  ", _line(rest))
    about = _line(f"      {gist(record)}")
    if isinstance(record, Ticket):
        about.truncate(max(console().width, 80), overflow="ellipsis")
        yield about
        return
    yield about
    if record.state == "awaiting_approval":
        yield from (_line(f"      waits: {hold}", "yellow") for hold in record.holds)
    yield from (_line(f"      to do: {step}") for step in steps(record, shop))
    if record.state in TASKS and (note := own_note(record)):
        yield _line(f"      note: {note}", "yellow")


def _more(count: int, limit: int) -> list[Text]:
    hint = Text(f"  and {count - limit:,} more. List them with --limit N.", "dim")
    return [hint, Text()] if count > limit else [Text()]


def _state(record: Ticket | Action) -> str:
    if isinstance(record, Ticket):
        return f"{record.status}, {record.priority} priority"
    return record.state.replace("_", " ")


def _decision(record: Ticket | Action, shop: Shop) -> list[str]:
    if isinstance(record, Ticket):
        if record.resolved_at:
            return [f"Resolved by {record.resolved_by} on {_time(record.resolved_at, shop)}"]
        return [f"With {record.held_by}, so the bot is silent"] if record.held_by else []
    decided = record.decided_at and f"By {record.decided_by} on {_time(record.decided_at, shop)}"
    return [text for text in (decided, record.note) if text]


def _order(executor: Executor, number: str) -> str:
    try:
        order = executor.shop.backend.order(number)
    except BackendError as error:
        return f"{number}: cannot be read. {error}"
    if not order:
        return f"{number}: no such order"
    with executor.reading() as records:
        state = OrderState(order, records.ledger(order))
    items = ", ".join(f"{item.quantity} × {item.name}" for item in state.items)
    total = f"{state.current_total} {order.currency}"
    facts = (state.status, f"placed {order.placed}", total, order.email, items)
    return f"{order.number}: {', '.join(filter(None, facts))}"


def _said(message: Message, shop: Shop) -> Iterator[Text]:
    yield Text.assemble(
        (f"  {_time(message.at, shop)}  ", "dim"),
        (message.sender, "green" if message.sender == "customer" else "cyan"),
        ("" if message.seen else "  [not yet seen by the customer]", "yellow"),
    )
    yield from (_line(f"    | {line}") for line in message.text.splitlines())


def _time(moment: datetime, shop: Shop) -> str:
    return local_time(moment, shop.settings.time_zone)


def _as_json(record: Ticket | Action | None, unseen: int, wrote_back: bool) -> dict[str, Any]:
    return (record.model_dump(mode="json") if record else {}) | {"unseen": unseen, "wrote_back": wrote_back}


def _line(text: str, style: str = "") -> Text:
    return Text(" ".join(printable(text).splitlines()), style)


def _print(lines: Iterable[Text]) -> None:
    console().print(Text("\n").join(lines), soft_wrap=True)
