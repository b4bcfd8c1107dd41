"""Runs turns in threads, so that neither a slow model nor a busy conversation holds up the others."""

import asyncio
import threading
from weakref import WeakValueDictionary

import anyio

from support_bot.desk import Desk
from support_bot.domain.text import printable
from support_bot.llm.model import Completion, Model, ModelError, ModelRequest
from support_bot.web.shapes import Answer, NewMessage
from support_bot.web.views import Views

# The threads that are left however many turns are waiting on the model.
SPARE_THREADS = 32
# More would only contend for Python's lock, and make each turn dearer just when the server is behind.
TURNS_AT_ONCE = 2
# A turn that takes longer is presumably waiting, on a model or a backend, and no longer counts among those.
BUSY_SECONDS = 0.04


class Turns:
    def __init__(self, desk: Desk, views: Views) -> None:
        most = desk.shop.settings.server.model_calls_at_once
        desk.model = desk.model and _Rationed(desk.model, most)
        self._desk = desk
        self._views = views
        self._threads = anyio.CapacityLimiter(SPARE_THREADS + (most if desk.model else 0))
        self._places = anyio.Semaphore(TURNS_AT_ONCE)
        self._queues: WeakValueDictionary[str, anyio.Lock] = WeakValueDictionary()

    async def take(self, conversation: str, message: NewMessage) -> Answer:
        # The database is what orders turns across workers. Queueing here saves threads and second runs.
        queue = self._queues.setdefault(conversation, anyio.Lock())
        is_early = queue.locked()
        async with queue:
            async with self._places:
                turn = asyncio.create_task(
                    anyio.to_thread.run_sync(
                        self._take, conversation, message, is_early, limiter=self._threads
                    )
                )
                await asyncio.wait([turn], timeout=BUSY_SECONDS)
            return await turn

    def _take(self, conversation: str, message: NewMessage, is_early: bool) -> Answer:
        if message.last_seen is not None:
            is_early = is_early or self._views.has_unread(conversation, message.last_seen)
        reply = self._desk.reply(
            message.text,
            conversation,
            message_id=message.message_id or None,
            as_stored=True,
            is_early=is_early,
            product=printable(message.product or "") or None,
        )
        return self._views.answer(reply)


class _Rationed:
    """A model that turns callers away once it has enough. Their customers get the plain reply."""

    def __init__(self, model: Model, most: int) -> None:
        self._model = model
        self._most = most
        self._places = threading.Semaphore(most)

    def complete(self, request: ModelRequest, seconds: float) -> Completion:
        if not self._places.acquire(blocking=False):
            raise ModelError(f"The model already has server.model_calls_at_once ({self._most}) calls.")
        try:
            return self._model.complete(request, seconds)
        finally:
            self._places.release()
