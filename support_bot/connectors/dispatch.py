"""Turns each change to the desk's records into jobs, for the connectors that are switched on."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection, select

from support_bot.connectors.background import logging_failure, repeating
from support_bot.connectors.changes import OrderChanges
from support_bot.connectors.failures import Unavailable
from support_bot.connectors.jobs.runner import Runner
from support_bot.connectors.jobs.table import IS_LIVE, Job
from support_bot.connectors.loading import service
from support_bot.connectors.service import Channel
from support_bot.domain.clock import system_clock
from support_bot.domain.records import Action, Message, Ticket
from support_bot.errors import NotFoundError
from support_bot.ledger.executor import Executor
from support_bot.store.outbox import FailedJob, Outbox
from support_bot.store.queries import Records
from support_bot.store.tables import actions, jobs, tickets

ORDER = "order"
CHANNELS = ("zendesk", "slack", "email", "webhook")
# How long a reply waits for an action's result.
REPLY_SECONDS = 3
# How long after queueing a job a command waits for it, before exiting.
EXIT_SECONDS = 4
TAKE_OVER_SECONDS = 2
REVERSAL_SECONDS = 3600


class _Unflushed(threading.local):
    """What the current thread has queued since it last flushed."""

    def __init__(self) -> None:
        self.has_jobs = False
        # The jobs whose result its reply waits for.
        self.awaited: list[str] = []


class Connectors(Outbox):
    def __init__(self, executor: Executor, *, dry_run: bool) -> None:
        """In a dry run, only `performs` may be called."""
        self._executor = executor
        self._changes = OrderChanges(executor)
        if dry_run:
            return
        shop = executor.shop
        names = [name for name in shop.settings.connectors if name in CHANNELS]
        self._channels: dict[str, Channel] = {name: service(shop, name) for name in names}
        if shop.settings.shopify or shop.settings.stripe:
            # Made now, so that a missing secret or extra is reported before any customer waits.
            _ = shop.backend
        self._runner = Runner(executor.database, self)
        self._unflushed = _Unflushed()
        self._exit_deadline = 0.0

    def performs(self, action: Action) -> bool:
        return self._changes.performs(action)

    def ticket_saved(self, connection: Connection, ticket: Ticket) -> None:
        self._notify(connection, ticket.conversation, lambda each, records: each.on_ticket(records, ticket))

    def action_saved(self, connection: Connection, action: Action) -> None:
        # The ledger outlives its conversations, and so do its jobs.
        if action.state == "approved" and self.performs(action):
            self._unflushed.awaited.append(self._runner.want(connection, ORDER, action.id, None))
            self._note_queued()
        self._notify(connection, None, lambda each, records: each.on_action(records, action))

    def message_saved(self, connection: Connection, message: Message) -> None:
        self._notify(
            connection, message.conversation, lambda each, records: each.on_message(records, message)
        )

    def customer_erased(self, connection: Connection, email: str, conversations: Sequence[str]) -> None:
        self._notify(connection, None, lambda each, records: each.on_erasure(records, email))

    def flush(self) -> None:
        if not self._unflushed.has_jobs:
            return
        awaited = self._unflushed.awaited
        self._unflushed.has_jobs, self._unflushed.awaited = False, []
        self._runner.wake()
        self._put_off_exit()
        if awaited:
            deadline = time.monotonic() + REPLY_SECONDS
            self._runner.wait(lambda: deadline, jobs.c.id.in_(awaited))

    def recover(self) -> None:
        if self._runner.due():
            self._runner.tend()
            self._put_off_exit()

    def failed_jobs(self) -> Sequence[FailedJob]:
        open_ones = select(tickets.c.conversation).where(tickets.c.status == "open")
        is_unsettled = actions.c.conversation.in_(open_ones) | actions.c.conversation.is_(None)
        with self._executor.reading() as records:
            failed = records.actions_where(actions.c.state == "failed", is_unsettled)
        return [
            *(FailedJob(each.id, each.terms, each.note) for each in failed if self.performs(each)),
            *(
                FailedJob(job.id, f"{job.kind}: {job.subject}", job.error, is_dismissible=True)
                for job in self._runner.where(~IS_LIVE, jobs.c.kind.in_(self._channels))
            ),
        ]

    def retry(self, job: str) -> bool:
        if is_ours := self._runner.retry(job):
            self._note_queued()
        return is_ours or self._changes.resume(job)

    def dismiss(self, job: str) -> bool:
        return self._runner.dismiss(job)

    def close(self) -> None:
        self._runner.wait(lambda: self._exit_deadline)
        self._runner.stop()

    @contextmanager
    def running(self) -> Iterator[None]:
        self._runner.wake()
        with ExitStack() as stack:
            stack.enter_context(repeating(self._runner.tend, TAKE_OVER_SECONDS))
            stack.enter_context(repeating(self._changes.notice_reversals, REVERSAL_SECONDS))
            if shopify := (shop := self._executor.shop).settings.shopify:
                # Asking for the products refreshes their copy, so that a turn seldom has to.
                stack.enter_context(repeating(shop.backend.products, max(shopify.stock_seconds / 4, 5)))
            for channel in self._channels.values():
                stack.enter_context(channel.listening(self._executor))
                if channel.poll_seconds:
                    stack.enter_context(
                        repeating(partial(channel.poll, self._executor), channel.poll_seconds)
                    )
            yield

    def drain(self, seconds: float) -> list[Job]:
        """Runs every waiting job, and the retries that fall due in this time. Returns those left."""
        until = system_clock() + timedelta(seconds=seconds)
        for channel in self._channels.values():
            logging_failure(partial(channel.poll, self._executor))
        logging_failure(self._changes.notice_reversals)
        self._runner.hurry()
        while self._runner.due(by=max(until, system_clock())):
            self._runner.tend()
            time.sleep(0.1)
        return self._runner.where(IS_LIVE)

    def perform(self, job: Job) -> None:
        if job.kind == ORDER:
            self._changes.perform(job)
        elif job.kind in self._channels:
            # Its subject may have been erased or purged.
            with suppress(NotFoundError):
                self._channels[job.kind].deliver(self._executor, job)
        else:
            raise Unavailable(f"This process has no [{job.kind}] in its shop.toml.")

    def retry_period(self, job: Job) -> timedelta:
        settings = self._executor.shop.settings
        table = (settings.stripe or settings.shopify) if job.kind == ORDER else getattr(settings, job.kind)
        return timedelta(minutes=table.retry_minutes if table else 60)

    def give_up(self, job: Job, error: str) -> bool:
        if job.kind == ORDER:
            doubt = " An earlier attempt may have taken effect: a retry looks that up first."
            self._executor.finish(job.subject, error + doubt if job.is_repeat else error)
        return job.kind == ORDER

    def _notify(
        self,
        connection: Connection,
        conversation: str | None,
        subjects: Callable[[Channel, Records], Iterable[str]],
    ) -> None:
        """Queues a job for each subject that a channel names."""
        for kind, channel in self._channels.items():
            for subject in subjects(channel, Records(connection)):
                self._runner.want(connection, kind, subject, conversation)
                self._note_queued()

    def _note_queued(self) -> None:
        self._unflushed.has_jobs = True
        self._put_off_exit()

    def _put_off_exit(self) -> None:
        self._exit_deadline = time.monotonic() + EXIT_SECONDS
