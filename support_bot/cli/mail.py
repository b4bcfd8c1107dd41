"""`mail`: takes one incoming email."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from support_bot.cli.common import ShopOption
from support_bot.cli.worker import finish_jobs
from support_bot.errors import InputError

# How long the command stays, to try a busy mail server again.
RETRY_SECONDS = 5


def mail(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="The message, or - for standard input.")],
    shop: ShopOption = None,
) -> None:
    """Take one incoming email as a turn, and send any reply."""
    from support_bot.cli.loading import open_desk
    from support_bot.mail.incoming import MAX_BYTES
    from support_bot.mail.intake import Intake

    data = file.read(MAX_BYTES + 1)
    if not data.strip():
        raise InputError(f"{file.name} is empty, so there is no mail to take.")
    with closing(open_desk(shop)) as desk:
        print(Intake(desk).take(data))
        for line in finish_jobs(desk.executor, RETRY_SECONDS):
            print(line, file=sys.stderr)
