"""What the passing of time does. The sweep is safe to repeat, and to run in several processes at once."""

import logging
from datetime import datetime, timedelta

from sqlalchemy import select

from support_bot.domain.records import Action
from support_bot.domain.tickets import Concern
from support_bot.errors import StoreError
from support_bot.ledger.executor import Executor
from support_bot.ledger.notices import add_notice, file_concern
from support_bot.store.database import explaining_faults
from support_bot.store.queries import Records
from support_bot.store.tables import actions, conversations, marks

log = logging.getLogger(__name__)


def sweep(executor: Executor) -> None:
    """Ends idle conversations, expires undecided approvals, and picks up work that a dead process left."""
    limits, now = executor.shop.settings.limits, executor.shop.clock()
    is_idle = conversations.c.ended.is_(False) & (
        conversations.c.updated_at <= now - timedelta(minutes=limits.idle_minutes)
    )
    has_question = conversations.c.contact.is_not(None) & (
        conversations.c.memory["unanswered"].as_string() != ""
    )
    deadline = now - timedelta(hours=limits.approval_hours)
    is_undecided = (actions.c.state == "awaiting_approval") & (actions.c.confirmed_at <= deadline)
    is_unanswered = (actions.c.state == "proposed") & (actions.c.requested_at <= deadline)
    with executor.writing() as records:
        for action in records.actions_where(is_undecided):
            note = f"Nobody decided in {limits.approval_hours:g} hours."
            executor.settle(records, action.but(state="expired", note=note))
        for action in records.actions_where(is_unanswered):
            _lapse(executor, records, action, now)
        for name in records.connection.scalars(select(conversations.c.id).where(is_idle, has_question)).all():
            _end(executor, records, name, now)
        records.connection.execute(conversations.update().where(is_idle, ~has_question).values(ended=True))
        records.connection.execute(
            marks.delete().where(marks.c.kind == "guess", marks.c.at <= now - timedelta(days=1))
        )
    for outbox in executor.outboxes:
        outbox.recover()
    executor.flush()
    try:
        with explaining_faults():
            if executor.database.unscrubbed():
                executor.database.scrub()
    except StoreError as error:
        log.warning("An earlier erasure is unfinished. %s", error)


def end_conversation(executor: Executor, name: str) -> None:
    with executor.writing(ledger=False) as records:
        _end(executor, records, name, executor.shop.clock())
    executor.flush()


def _lapse(executor: Executor, records: Records, action: Action, now: datetime) -> None:
    """Terms that got no answer expire quietly. An offer from staff goes back to them, as a claim is unmet."""
    conversation = records.interrupt(action.conversation)
    records.save_action(action.but(state="expired"))
    if conversation and action.details.get("offered_by"):
        concern = Concern("medium", "offer_unanswered", f"{action.id}, {action.terms}.")
        ticket = file_concern(records, conversation, concern, now)
        say = executor.shop.say
        news = f"{say('offer.lapsed', action=action)} {say('ticket.filed', ticket=ticket)}"
        add_notice(records, conversation, news, now)


def _end(executor: Executor, records: Records, name: str, now: datetime) -> None:
    conversation = records.interrupt(name)
    if not conversation:
        return
    memory = conversation.memory
    # Nobody could answer a guest who left no contact. Their question is among the report's gaps.
    if memory.unanswered and conversation.contact:
        concern = Concern("low", "unanswered", memory.unanswered)
        ticket = file_concern(records, conversation, concern, now)
        add_notice(records, conversation, executor.shop.say("ticket.unanswered", ticket=ticket), now)
        memory.misses = 0
    memory.unanswered = ""
    conversation.ended = True
    records.save_conversation(conversation)
