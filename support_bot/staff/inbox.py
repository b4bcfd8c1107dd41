"""The staff's queue: tickets to answer, actions to approve, and tasks to carry out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import case, func, select

from support_bot.domain.conversation import Conversation
from support_bot.domain.records import BEFORE_SHIPPING, PRIORITIES, Action, Message, Priority, Ticket
from support_bot.domain.tickets import Concern, open_ticket, ticket_for
from support_bot.errors import InputError, NotFoundError, StateError
from support_bot.ledger.executor import Executor
from support_bot.ledger.notices import add_notice
from support_bot.staff.activity import Kind, cleaned, record, save_draft
from support_bot.staff.cases import TASKS, Case, locate, read_case, written_back
from support_bot.staff.sweep import sweep
from support_bot.store.outbox import FailedJob
from support_bot.store.queries import Records
from support_bot.store.tables import actions, messages, tickets

# The reason of a ticket that staff began, by writing to a customer who had none open.
FOLLOW_UP = "follow_up"

IS_OPEN = tickets.c.status == "open"
_URGENCY = case({priority: rank for rank, priority in enumerate(PRIORITIES)}, value=tickets.c.priority)
OPEN_TICKETS = select(tickets).where(IS_OPEN).order_by(_URGENCY.desc(), tickets.c.created_at, tickets.c.id)
_BY_PRIORITY = select(tickets.c.priority, func.count()).where(IS_OPEN).group_by(tickets.c.priority)
_UNSEEN = (
    select(messages.c.conversation, func.count())
    .where(messages.c.seen.is_(False))
    .group_by(messages.c.conversation)
)


@dataclass(frozen=True)
class Queue:
    tickets: list[Ticket]
    approvals: list[Action]
    tasks: list[Action]
    failed_jobs: Sequence[FailedJob]
    # By conversation, how many staff replies and decisions the customer has yet to see.
    unseen: dict[str, int]
    # Every open ticket is counted here, listed or not.
    by_priority: dict[Priority, int]
    # The ids of the tickets whose customer has written back. These are always listed.
    written_back: set[str]


class Inbox:
    """Each change records who made it. The rules for actions are the executor's."""

    def __init__(self, executor: Executor, *, is_swept: bool = False) -> None:
        """Sweeps first, unless `is_swept` says that something else does, as in a server."""
        self.executor = executor
        if not is_swept:
            sweep(executor)

    def queue(self, most_tickets: int | None = None) -> Queue:
        with self.executor.reading() as records:
            run, flagged = records.connection.execute, written_back(records)
            waiting = [Ticket(**row) for row in run(OPEN_TICKETS.limit(most_tickets)).mappings()]
            waiting += map(records.ticket, sorted(flagged - {ticket.id for ticket in waiting}))
            approvals = records.actions_where(actions.c.state == "awaiting_approval")
            tasks = records.actions_where(actions.c.state.in_(TASKS))
            unseen, by_priority = dict(run(_UNSEEN).all()), dict(run(_BY_PRIORITY).all())
        for listed in (approvals, tasks):
            # Staff can do nothing about a return until it arrives.
            listed.sort(key=lambda each: (each.kind not in BEFORE_SHIPPING, each.state == "awaiting_return"))
        return Queue(waiting, approvals, tasks, self.failed_jobs(), unseen, by_priority, flagged)

    def failed_jobs(self) -> list[FailedJob]:
        return [job for outbox in self.executor.outboxes for job in outbox.failed_jobs()]

    def case(self, reference: str) -> Case:
        with self.executor.reading() as records:
            return read_case(records, reference)

    def reply(self, reference: str, text: str, by: str, *, has_read: int | None = None) -> Ticket:
        """Writes to the customer. The bot is then silent until the ticket is resolved.

        With no ticket open, this opens one, so that the customer's answer comes to staff.
        `has_read` is the id of the newest message that the writer has seen.
        """
        text, now = self._checked(text, "reply"), self.executor.shop.clock()
        with self.executor.writing(ledger=False) as records:
            ticket, conversation = self._hold(records, reference, by, has_read)
            conversation.memory.interrupt()
            records.save_conversation(conversation)
            records.add_message(
                Message(conversation=conversation.id, sender="staff", text=text, seen=False, at=now)
            )
            record(records.connection, conversation.id, by, "reply", "", now)
            save_draft(records.connection, conversation.id, by, "", now)
        self.executor.flush()
        return ticket

    def take(self, reference: str, by: str) -> Ticket:
        """Holds a ticket before answering it, or takes it over from a colleague."""
        with self.executor.writing(ledger=False) as records:
            # Taking it over does not answer a customer who has written back.
            kind: Kind = "change" if _locked_ticket(records, reference).held_by else "take"
            ticket, _ = self._hold(records, reference, by, None)
            now = self.executor.shop.clock()
            record(records.connection, ticket.conversation, by, kind, f"took {ticket.id}", now)
        self.executor.flush()
        return ticket

    def note(self, reference: str, text: str, by: str) -> None:
        """Only staff see it."""
        text, now = self._checked(text, "note"), self.executor.shop.clock()
        with self.executor.writing(ledger=False) as records:
            name = _locked_conversation(records, reference).id
            record(records.connection, name, by, "note", text, now)
            save_draft(records.connection, name, by, "", now)

    def resolve(self, reference: str, by: str, *, has_read: int | None = None) -> Ticket:
        return resolve(self.executor, reference, by, has_read=has_read)

    def approve(self, reference: str, by: str, why: str = "", amount: str = "") -> Action:
        """`amount` is as staff typed it. With none, the action is approved as it stands."""
        if (amount := amount.strip()) and not re.fullmatch(r"\d{0,12}\.?\d{1,4}", amount):
            raise InputError(
                f'"{amount[:40]}" is not an amount. Give only digits and a point, such as 12.50.'
            )
        action = self.executor.approve(reference, by, cleaned(why), Decimal(amount) if amount else None)
        return self._decided(action, by, "approved {}" + f" for {amount}" * bool(amount))

    def reject(self, reference: str, by: str, why: str = "", *, not_paid: bool = False) -> Action:
        action = self.executor.reject(reference, by, cleaned(why), not_paid=not_paid)
        return self._decided(action, by, "rejected {}")

    def received(self, reference: str, by: str) -> Action:
        return self._decided(self.executor.received(reference), by, "received the items of {}")

    def done(self, reference: str, by: str) -> Action:
        return self._decided(self.executor.done(reference), by, "carried out {}")

    def retry(self, reference: str, by: str = "staff") -> Action | None:
        """Runs a failed job or action again. Returns the action, if it was one."""
        if any(outbox.retry(reference) for outbox in self.executor.outboxes):
            self.log(by, f"retried {reference}")
            self.executor.flush()
            return None
        try:
            return self._decided(self.executor.retry(reference), by, "retried {}")
        except NotFoundError:
            raise NotFoundError(
                f"There is no failed job or action {reference}. See: support-bot inbox"
            ) from None

    def dismiss(self, job: str, by: str) -> None:
        if not any(outbox.dismiss(job) for outbox in self.executor.outboxes):
            raise NotFoundError(f"There is no failed job {job} to dismiss. See: support-bot inbox")
        self.log(by, f"dismissed the failed job {job}")

    def log(self, by: str, deed: str, conversation: str | None = None, kind: Kind = "change") -> None:
        with self.executor.writing(ledger=False) as records:
            if not conversation or records.conversation(conversation):
                record(records.connection, conversation, by, kind, deed, self.executor.shop.clock())

    def _checked(self, text: str, what: str) -> str:
        most = self.executor.shop.settings.limits.message_characters
        if len(text) > most:
            raise InputError(f"The {what} has {len(text):,} characters, and the limit is {most:,}.")
        if not (text := cleaned(text)):
            raise InputError(f"The {what} is empty. Nothing was sent.")
        return text

    def _hold(
        self, records: Records, reference: str, by: str, has_read: int | None
    ) -> tuple[Ticket, Conversation]:
        """Gives the conversation's ticket to a member, opening one if need be."""
        subject, _ = locate(records, reference)
        ticket = _locked_ticket(records, reference) if isinstance(subject, Ticket) else None
        conversation = _locked_conversation(records, reference)
        _check_read(records, conversation.id, has_read)
        if not (ticket := ticket or open_ticket(records.tickets_in(conversation.id))):
            concern = Concern("low", FOLLOW_UP, _about(records, conversation.id, subject))
            ticket = ticket_for([concern], conversation, None, self.executor.shop.clock())
        records.save_ticket(ticket := ticket.but(held_by=by))
        return ticket, conversation

    def _decided(self, action: Action, by: str, deed: str) -> Action:
        self.log(by, deed.format(action.id), action.conversation)
        return action


def resolve(executor: Executor, reference: str, by: str, *, has_read: int | None = None) -> Ticket:
    """Tells the customer, and hands the conversation back to the bot with a clean slate."""
    now = executor.shop.clock()
    with executor.writing(ledger=False) as records:
        ticket = _locked_ticket(records, reference).but(status="resolved", resolved_by=by, resolved_at=now)
        _check_read(records, ticket.conversation, has_read)
        records.save_ticket(ticket)
        if conversation := records.conversation(ticket.conversation):
            conversation.memory.hand_back()
            records.save_conversation(conversation)
            add_notice(records, conversation, executor.shop.say("staff.resolved", ticket=ticket), now)
            record(records.connection, conversation.id, by, "change", f"resolved {ticket.id}", now)
    executor.flush()
    return ticket


def _locked_ticket(records: Records, reference: str) -> Ticket:
    records.interrupt(records.ticket(reference).conversation)
    # Read again, now that the conversation is locked.
    ticket = records.ticket(reference)
    if ticket.status != "open":
        raise StateError(f"{ticket.id} was already resolved by {ticket.resolved_by}. Nothing changed.")
    return ticket


def _locked_conversation(records: Records, reference: str) -> Conversation:
    conversation = records.interrupt(locate(records, reference)[1])
    if not conversation or conversation.memory.erased:
        raise StateError(f"The conversation of {reference} has been erased or purged. Nothing changed.")
    return conversation


def _about(records: Records, conversation: str, subject: Ticket | Action | None) -> str:
    """What a follow-up is about: an action, or else what the customer first wrote."""
    confirmed = [each for each in records.actions_in(conversation) if each.confirmed_at]
    if action := subject if isinstance(subject, Action) else next(reversed(confirmed), None):
        return f"about the request to {action.terms}"
    return next((each.text for each in records.messages(conversation) if each.sender == "customer"), "")


def _check_read(records: Records, conversation: str, has_read: int | None) -> None:
    """Nobody answers, or closes, over words that they have not seen."""
    if has_read is None:
        return
    senders = {each.sender for each in records.messages(conversation, after=has_read)}
    if senders & {"customer", "staff"}:
        who = "The customer" if "customer" in senders else "A colleague"
        raise StateError(f"{who} has just written. Read that first, then try again.")
