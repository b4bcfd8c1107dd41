"""Mails the staff who are away from the console about what has come in. The mail holds only counts."""

import logging
import secrets
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from sqlalchemy import update

from support_bot.errors import BackendError
from support_bot.ledger.executor import Executor
from support_bot.staff.agenda import arrivals
from support_bot.staff.members import DEMO_MEMBER, Member, Members
from support_bot.store.tables.console import members as table

log = logging.getLogger(__name__)

# Takes the recipients, the subject, the text and a key for the Message-ID.
Send = Callable[[Sequence[str], str, str, str], object]


def mail_those_away(executor: Executor, members: Members, send: Send) -> None:
    """Each member gets at most one mail in `staff.away_minutes`, however many processes call this."""
    settings, now = executor.shop.settings, executor.shop.clock()
    if not settings.staff.away_minutes:
        return
    for member in members.all():
        since = max(filter(None, (member.added_at, member.seen_at, member.mailed_at)))
        if member.email == DEMO_MEMBER or now - since < timedelta(minutes=settings.staff.away_minutes):
            continue
        with executor.reading() as records:
            counts = arrivals(records, since)
        if not (counts and _set_mailed_at(executor, member, member.mailed_at, now)):
            continue
        subject = f"{sum(counts.values()):,} waiting in {settings.name}'s support inbox"
        lines = [f"{name}: {count:,}" for name, count in counts.items()]
        text = "\n".join(["While you were away:", "", *lines, "", f"{members.console_url}/"])
        try:
            send([member.email], subject, text, secrets.token_hex(12))
        except BackendError as error:
            log.warning("Staff who are away could not be mailed: %s", error)
            _set_mailed_at(executor, member, now, member.mailed_at)


def _set_mailed_at(executor: Executor, member: Member, old: datetime | None, new: datetime | None) -> bool:
    """Changes when a member was last mailed. False if another process got there first."""
    change = update(table).where(table.c.email == member.email, table.c.mailed_at == old)
    with executor.writing(ledger=False) as records:
        return records.connection.execute(change.values(mailed_at=new)).rowcount == 1
