"""Carries out the actions that a shop's own Python extension performs."""

import logging
import threading
from datetime import timedelta

from sqlalchemy import Connection

from support_bot.domain.records import Action
from support_bot.errors import BackendError
from support_bot.ledger.executor import Executor
from support_bot.shop.extensions import described
from support_bot.store.outbox import Outbox
from support_bot.store.tables import actions

log = logging.getLogger(__name__)
PRESUMED_DEAD = timedelta(minutes=10)


class LocalPerformers(Outbox):
    """Calls each at most once. An attempt whose result is unknown goes to staff, and is not repeated."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._thread = threading.local()

    def performs(self, action: Action) -> bool:
        return self._executor.shop.extensions.performer(action.kind) is not None

    def action_saved(self, connection: Connection, action: Action) -> None:
        if action.state == "approved" and self.performs(action):
            # Staff who retry a failed action have checked that it did not take effect.
            connection.execute(actions.update().where(actions.c.id == action.id).values(started_at=None))
            self._thread.queued = True

    def flush(self) -> None:
        if vars(self._thread).pop("queued", False):
            self.recover()

    def recover(self) -> None:
        with self._executor.reading() as records:
            approved = records.actions_where(actions.c.state == "approved")
        for action in filter(self.performs, approved):
            if not action.started_at:
                self._perform(action.id)
            elif self._executor.shop.clock() - action.started_at > PRESUMED_DEAD:
                self._executor.finish(action.id, "It was interrupted. Check whether it took effect.")

    def _perform(self, reference: str) -> None:
        try:
            action, is_first = self._executor.start(reference) or (None, False)
            perform = self._executor.shop.extensions.performer(action.kind) if action else None
            if not (action and is_first and perform):
                return
            if perform(action) is False:
                raise BackendError("It returned False.")
        except Exception as error:
            failure = str(error) if isinstance(error, BackendError) else f"It raised {described(error)}."
            log.warning("%s failed: %s", reference, failure)
            self._executor.finish(reference, failure or "The backend refused it.")
        else:
            self._executor.finish(reference)
