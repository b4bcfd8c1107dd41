"""`worker`: runs the connectors' jobs."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from support_bot.cli.common import ShopOption
from support_bot.cli.loading import open_desk, open_executor
from support_bot.domain.text import printable

# Every command loads this module, and the ledger is slow to import.
if TYPE_CHECKING:
    from support_bot.ledger.executor import Executor

SWEEP_SECONDS = 60
# How long --once stays for a retry.
RETRY_SECONDS = 20


def worker(
    once: Annotated[
        bool, typer.Option("--once", help="Finish the jobs that are waiting, then exit.")
    ] = False,
    shop: ShopOption = None,
) -> None:
    """Run the connectors' jobs, read the mailbox, and listen to Slack and Zendesk."""
    from support_bot.config.folder import ShopFolder

    logging.basicConfig(format="%(asctime)s %(message)s")
    settings = ShopFolder.find(shop).settings
    if not settings.connectors:
        print("This shop has no connector, so it has no jobs.", file=sys.stderr)
    # Only answering mail needs a whole desk, which is slower to load.
    if settings.email and settings.email.mailbox:
        _work_with_mail(shop, once=once)
    else:
        with open_executor(shop) as executor:
            if once:
                _work_once(executor)
            else:
                _work_until_stopped(executor)


def _work_with_mail(shop: Path | None, *, once: bool) -> None:
    from support_bot.connectors.background import logging_failure
    from support_bot.mail import polling

    with closing(open_desk(shop)) as desk:
        if once:
            # Only now, as opening the desk says in one line if the extra for mail is missing.
            from support_bot.mail.mailbox import Mailbox

            logging_failure(Mailbox(desk).poll)
            _work_once(desk.executor)
        else:
            with polling(desk):
                _work_until_stopped(desk.executor)


def _work_once(executor: "Executor") -> None:
    from support_bot.staff.sweep import sweep

    sweep(executor)
    for line in finish_jobs(executor, RETRY_SECONDS):
        print(line)


def finish_jobs(executor: "Executor", seconds: float) -> Iterator[str]:
    """Runs the waiting jobs, and their retries for this long. Gives a line on each that is not done."""
    from support_bot.connectors.dispatch import Connectors

    for outbox in executor.outboxes:
        if isinstance(outbox, Connectors):
            for job in outbox.drain(seconds):
                name = f"{job.id} ({job.kind}: {job.subject})"
                yield printable(f"{name} will be tried again by `serve` or `worker`. {job.error}")
        for failed in outbox.failed_jobs():
            yield printable(f"{failed.id} has failed. {failed.error} See: support-bot inbox")


def _work_until_stopped(executor: "Executor") -> None:
    from support_bot.connectors import running
    from support_bot.connectors.background import repeating
    from support_bot.staff.sweep import sweep

    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with running(executor), repeating(lambda: sweep(executor), SWEEP_SECONDS):
        print("Working. Press Ctrl-C to stop.", file=sys.stderr)
        stopping.wait()
