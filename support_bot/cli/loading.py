"""Loads a desk for a command that talks to customers, or just an executor for one that does not."""

import gc
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from support_bot.desk import Desk
    from support_bot.ledger.executor import Executor


def open_desk(folder: Path | None) -> "Desk":
    with loading():
        from support_bot.knowledge.gist import gist_reader
        from support_bot.shop.shop import Shop

        shop = Shop.open(folder)
        # Fitting a shop's own phrases needs memory for a moment, which AutoGen can then reuse.
        _ = gist_reader(shop.encoder), shop.triage
        from support_bot.desk import Desk

        return Desk(shop)


def open_executor(folder: Path | None) -> "closing[Executor]":
    with loading():
        from support_bot.connectors.wiring import connected_executor
        from support_bot.shop.shop import Shop

        return closing(connected_executor(Shop.open(folder)))


@contextmanager
def loading() -> Iterator[None]:
    """Speeds up a start: the garbage collector skips what loads here, which lives as long as the process."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
