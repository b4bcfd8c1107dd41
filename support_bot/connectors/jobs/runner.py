"""Queues jobs, records how each attempt went, and decides when to try again."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import TYPE_CHECKING, Protocol

from sqlalchemy import ColumnElement, Connection, StaticPool, delete, update

from support_bot.connectors import links
from support_bot.connectors.failures import Pending, Refused, Unavailable
from support_bot.connectors.jobs.table import IS_LIVE, Job, jobs_where
from support_bot.domain.clock import system_clock
from support_bot.domain.records import new_reference
from support_bot.errors import ConfigError, SupportBotError
from support_bot.store.database import Database, upsert
from support_bot.store.tables import jobs

if TYPE_CHECKING:
    from support_bot.connectors.jobs.engine import Engine

log = logging.getLogger(__name__)
FIRST_PAUSE, LONGEST_PAUSE = 1, 300
# A job gets these even if its retry period passed while no worker ran.
FEWEST_ATTEMPTS = 3
# At the longest pause, about two weeks.
MOST_ATTEMPTS = 4000


class Work(Protocol):
    def perform(self, job: Job) -> None: ...

    def retry_period(self, job: Job) -> timedelta:
        """How long a job that keeps failing is tried again."""

    def give_up(self, job: Job, error: str) -> bool:
        """True if the failure is now on record elsewhere, so that the job can go."""


class Runner:
    """Imports DBOS only once there is a job, as that takes longer than the rest of a turn."""

    def __init__(self, database: Database, work: Work) -> None:
        if isinstance(database.engine.pool, StaticPool):
            raise ConfigError("Connectors keep their jobs in the database, so it cannot be in memory.")
        self._database, self._work = database, work
        self._loaded: Engine | None = None
        self._loading = threading.Lock()
        installed = {"version": version("dbos")}
        with database.reading() as connection:
            is_installed = links.read(connection, "jobs", "dbos") == installed
        if not is_installed:
            self._engine.install()
            with database.writing() as connection:
                links.write(connection, "jobs", "dbos", installed)

    def want(self, connection: Connection, kind: str, subject: str, conversation: str | None) -> str:
        """Queues a job in the caller's transaction, or has the one that exists run once more."""
        now = system_clock()
        row = {"id": new_reference("JOB"), "kind": kind, "subject": subject, "conversation": conversation}
        insert = upsert(connection, jobs).values(
            **row, wanted=1, attempts=0, error="", is_throttled=False, since=now, due_at=now
        )
        again = insert.on_conflict_do_update(
            index_elements=["kind", "subject"], set_={"wanted": jobs.c.wanted + 1}
        )
        job = Job.model_validate(connection.execute(again.returning(jobs)).mappings().one())
        if not job.run:
            self._begin(connection, job)
        return job.id

    def retry(self, reference: str) -> bool:
        return self._update_each(jobs.c.id == reference.strip().upper(), self._begin_if_failed)

    def dismiss(self, reference: str) -> bool:
        """Drops a job that has finally failed. One that is still being tried stays."""
        with self._database.writing() as connection:
            failed = delete(jobs).where(jobs.c.id == reference.strip().upper(), ~IS_LIVE)
            return connection.execute(failed).rowcount > 0

    def hurry(self) -> None:
        """Brings forward each pause that no service asked for."""
        # One that is nearly due might begin while it is being replaced.
        is_distant = jobs.c.due_at > system_clock() + timedelta(seconds=2)
        self._update_each(IS_LIVE & is_distant & ~jobs.c.is_throttled, self._schedule)

    def wake(self) -> None:
        if self._engine.wake():
            self._take_over()

    def tend(self) -> None:
        """Makes sure that jobs are being run, a dead process's among them."""
        self._engine.wake()
        self._take_over()

    def where(self, *conditions: ColumnElement[bool]) -> list[Job]:
        with self._database.reading() as connection:
            return jobs_where(connection, *conditions)

    def due(self, *conditions: ColumnElement[bool], by: datetime | None = None) -> list[Job]:
        """Those that are being attempted, or are about to be."""
        return self.where(IS_LIVE, jobs.c.due_at <= (by or system_clock()), *conditions)

    def wait(self, deadline: Callable[[], float], *conditions: ColumnElement[bool]) -> None:
        while time.monotonic() < deadline() and self.due(*conditions):
            time.sleep(0.02)

    def stop(self) -> None:
        if self._loaded:
            self._loaded.stop()

    def _take_over(self) -> None:
        def reschedule(run: str) -> None:
            self._update_each(
                jobs.c.run == run, lambda db, job: self._schedule(db, job, attempts=job.attempts + 1)
            )

        self._engine.take_over(reschedule, lambda: [job.run or "" for job in self.where(IS_LIVE)])

    def _attempt(self, run: str) -> None:
        for job in self.where(jobs.c.run == run):
            try:
                self._work.perform(job)
            except Exception as error:
                self._failed(job, error)
            else:
                self._finished(job)

    def _finished(self, job: Job) -> None:
        def finish(connection: Connection, stored: Job) -> None:
            connection.execute(delete(jobs).where(jobs.c.id == job.id))
            if stored.wanted != job.wanted:
                self.want(connection, job.kind, job.subject, job.conversation)

        self._update_each(jobs.c.run == job.run, finish)

    def _failed(self, job: Job, error: Exception) -> None:
        # Any other message could hold a customer's words.
        cause = str(error) if isinstance(error, SupportBotError) else f"It raised {type(error).__name__}."
        is_pending = isinstance(error, Pending)
        log.log(logging.INFO if is_pending else logging.WARNING, "%s, %s: %s", job.kind, job.subject, cause)
        log.debug("%s failed", job.id, exc_info=error)
        attempts = job.attempts + 1
        # A service that says "pending" is working, so the retry period starts afresh.
        since = system_clock() if is_pending else job.since
        is_late = not is_pending and system_clock() - since >= self._work.retry_period(job)
        is_spent = attempts >= (FEWEST_ATTEMPTS if is_late else MOST_ATTEMPTS)
        if not (is_spent or isinstance(error, Refused)):
            asked = error.retry_after if isinstance(error, Unavailable) else 0
            delay = max(asked, min(FIRST_PAUSE * 2**job.attempts, LONGEST_PAUSE))
            changes = {"attempts": attempts, "error": cause, "is_throttled": bool(asked), "since": since}
            self._update_each(
                jobs.c.run == job.run, lambda db, each: self._schedule(db, each, delay, **changes)
            )
        elif self._work.give_up(job, cause):
            self._finished(job)
        else:
            with self._database.writing() as connection:
                failed = update(jobs).where(jobs.c.run == job.run)
                connection.execute(failed.values(run=None, attempts=attempts, error=cause))

    def _begin_if_failed(self, connection: Connection, job: Job) -> None:
        if not job.run:
            self._begin(connection, job)

    def _begin(self, connection: Connection, job: Job) -> None:
        # One attempt stays counted, so that a retried job still looks for its earlier effect.
        self._schedule(connection, job, attempts=min(job.attempts, 1), since=system_clock())

    def _schedule(self, connection: Connection, job: Job, delay: float = 0, /, **changes: object) -> None:
        run, due_at = f"{job.id}-{secrets.token_hex(6)}", system_clock() + timedelta(seconds=delay)
        connection.execute(update(jobs).where(jobs.c.id == job.id).values(run=run, due_at=due_at, **changes))
        self._engine.enqueue(connection, run, delay)

    def _update_each(self, condition: ColumnElement[bool], change: Callable[[Connection, Job], None]) -> bool:
        """Changes the matching jobs while they are locked. False if there are none."""
        with self._database.writing() as connection:
            found = jobs_where(connection, condition, lock=True)
            for job in found:
                change(connection, job)
        return bool(found)

    @property
    def _engine(self) -> "Engine":
        with self._loading:
            if not self._loaded:
                from support_bot.connectors.jobs.engine import Engine

                self._loaded = Engine(self._database, self._attempt)
            return self._loaded
