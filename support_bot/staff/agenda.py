"""The queue as the console shows it: what needs a person now, and what can wait."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import exists, select

from support_bot.domain.records import BEFORE_SHIPPING, Action, Message, Ticket
from support_bot.shop.shop import Shop
from support_bot.staff.cases import reply_states, written_back
from support_bot.staff.inbox import IS_OPEN, OPEN_TICKETS
from support_bot.store.queries import Records
from support_bot.store.tables import actions, messages, tickets

SECTIONS = ("now", "approvals", "tasks", "tickets", "waiting")
_IS_FOR_STAFF = actions.c.state.in_(("awaiting_approval", "awaiting_staff"))
_IS_RETURN = actions.c.state == "awaiting_return"
_HAS_INSTRUCTIONS = exists().where(
    messages.c.conversation == actions.c.conversation,
    messages.c.sender == "staff",
    messages.c.at >= actions.c.confirmed_at,
)


@dataclass(frozen=True)
class Section:
    name: str
    count: int
    listed: list[Ticket | Action]


def agenda(records: Records, shop: Shop, most: int, only: str = "", skip: int = 0) -> list[Section]:
    """The sections that hold anything, each with its first `most` after `skip`."""
    run, sections = records.connection.execute, []
    for name, references in _by_section(records, shop).items():
        if references and only in ("", name):
            page = references[skip : skip + most]
            filed = run(select(tickets).where(tickets.c.id.in_(page))).mappings()
            found: dict[str, Ticket | Action] = {row["id"]: Ticket(**row) for row in filed}
            found |= {action.id: action for action in records.actions_where(actions.c.id.in_(page))}
            sections.append(Section(name, len(references), [found[each] for each in page if each in found]))
    return sections


def last_words(records: Records, references: list[str]) -> dict[str, Message]:
    """For each of these tickets whose customer has written back, their latest message."""
    flagged = written_back(records, tickets.c.id.in_(references))
    query = (
        select(tickets.c.id.label("ticket"), messages)
        .join(messages, messages.c.conversation == tickets.c.conversation)
        .where(tickets.c.id.in_(flagged), messages.c.sender == "customer")
    )
    rows = records.connection.execute(query.order_by(messages.c.id)).mappings()
    return {row["ticket"]: Message(**row) for row in rows}


def arrivals(records: Records, since: datetime) -> Counter[str]:
    """What has come in for staff since then, and still waits."""
    scalars, theirs = records.connection.scalars, messages.alias()
    is_recent = exists().where(
        theirs.c.conversation == tickets.c.conversation, theirs.c.sender == "customer", theirs.c.at > since
    )
    new = select(tickets.c.priority).where(IS_OPEN, tickets.c.held_by.is_(None), tickets.c.created_at > since)
    counts = Counter("Urgent tickets" if each == "urgent" else "Tickets" for each in scalars(new))
    counts["Customers who wrote back"] = len(written_back(records, is_recent))
    counts.update(
        "Changes to make before an order ships" if kind in BEFORE_SHIPPING else "Approvals and tasks"
        for kind in scalars(select(actions.c.kind).where(_IS_FOR_STAFF, actions.c.confirmed_at > since))
    )
    # The plus drops counts of zero.
    return +counts


def _by_section(records: Records, shop: Shop) -> dict[str, list[str]]:
    """Everything that is open, each in one section. Urgent tickets lead, then changes to unshipped orders."""
    run, held = records.connection.execute, reply_states(records)
    placed: dict[str, list[str]] = {name: [] for name in SECTIONS}
    have_written: list[str] = []
    for ticket, priority in run(OPEN_TICKETS.with_only_columns(tickets.c.id, tickets.c.priority)):
        if held.get(ticket) == "answered":
            placed["waiting"].append(ticket)
        elif priority == "urgent":
            placed["now"].append(ticket)
        elif held.get(ticket) == "wrote_back":
            have_written.append(ticket)
        else:
            placed["tickets"].append(ticket)

    # With no address to give, the bot leaves a return's instructions to staff.
    uninstructed = select(actions.c.id).where(_IS_RETURN, ~_HAS_INSTRUCTIONS)
    to_instruct = set() if shop.settings.returns.address else set(run(uninstructed).scalars())
    under_way = select(*actions.c["id", "kind", "state"]).where(_IS_FOR_STAFF | _IS_RETURN)
    for action, kind, state in run(under_way.order_by(actions.c.confirmed_at, actions.c.id)):
        if state == "awaiting_return":
            placed["tasks" if action in to_instruct else "waiting"].append(action)
        elif kind in BEFORE_SHIPPING:
            placed["now"].append(action)
        else:
            placed["approvals" if state == "awaiting_approval" else "tasks"].append(action)
    placed["now"] += have_written
    return placed
