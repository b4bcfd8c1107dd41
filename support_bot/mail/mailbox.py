"""Reads new mail over IMAP. Folders are opened read-only, so no mail is deleted, moved or marked as read."""

import imaplib
import logging
import re
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from imap_tools import AND, BaseMailBox
from sqlalchemy import Connection

from support_bot.connectors import links
from support_bot.connectors.email import Email
from support_bot.connectors.failures import Unavailable
from support_bot.desk import Desk
from support_bot.domain.clock import system_clock
from support_bot.domain.records import Record
from support_bot.mail.incoming import HEAD_BYTES, MAX_BYTES, digest, read_mail
from support_bot.mail.intake import Intake
from support_bot.mail.sent import note_sent
from support_bot.store.database import lock

log = logging.getLogger(__name__)

CURSOR = "mailbox"
# At the first start, this much of Sent is read, to learn which threads staff are already in.
RECENTLY_SENT = timedelta(days=14)


class Cursor(Record, frozen=True):
    """How far a folder has been read."""

    # IMAP's UIDVALIDITY. When it changes, the folder's mail has new UIDs.
    validity: int
    uid: int
    # Up to this UID, the folder may hold mail from before `since`, which is left alone.
    old_until: int
    since: float


class Mailbox:
    def __init__(self, desk: Desk) -> None:
        self._executor = desk.executor
        self._email = Email(desk.shop)
        self._intake = Intake(desk)

    def begin(self) -> None:
        """At the first start, notes which mail is there already."""
        if not links.load(self._executor, CURSOR, self._name(self._email.settings.folder)):
            with self._email.servers.imap() as imap:
                self._open(imap, self._email.settings.folder)

    def poll(self) -> None:
        with self._email.servers.imap() as imap:
            inbox, sent = self._email.servers.folders(imap)
            # Sent is read after this moment, so that no mail is answered which staff have answered already.
            _, newest = self._open(imap, inbox)
            self._read(imap, sent, self._take_sent, look_back=RECENTLY_SENT)
            self._read(imap, inbox, self._take, until=newest)

    def _take(self, imap: BaseMailBox, uid: int, size: int) -> None:
        if (data := _start_of(imap, uid, HEAD_BYTES if size > MAX_BYTES else MAX_BYTES + 1)) is not None:
            log.info("mail %s: %s", uid, self._intake.take(data, max(size, len(data))))

    def _take_sent(self, imap: BaseMailBox, uid: int, size: int) -> None:
        if data := _start_of(imap, uid, HEAD_BYTES):
            note_sent(self._executor, read_mail(data))

    def _read(
        self,
        imap: BaseMailBox,
        folder: str,
        take: Callable[[BaseMailBox, int, int], None],
        until: int | None = None,
        look_back: timedelta = timedelta(),
    ) -> None:
        cursor, newest = self._open(imap, folder, look_back)
        last = newest if until is None else min(until, newest)
        if cursor.uid >= last:
            return
        uids = set(map(int, imap.uids(f"UID {cursor.uid + 1}:{last}")))
        if cursor.uid < cursor.old_until:
            # A search knows only days, in the server's own time zone.
            day = datetime.fromtimestamp(cursor.since, UTC).date() - timedelta(days=1)
            recent = set(map(int, imap.uids(AND(date_gte=day))))
            uids = {uid for uid in uids if uid > cursor.old_until or uid in recent}
        for uid in sorted(uids):
            facts = b" ".join(filter(None, _fetch(imap, uid, "RFC822.SIZE INTERNALDATE")))
            size, arrived = re.search(rb"RFC822\.SIZE (\d+)", facts), imaplib.Internaldate2tuple(facts)
            is_old = uid <= cursor.old_until and arrived and time.mktime(arrived) <= cursor.since
            # A mail with no size has just been deleted.
            if size and not is_old:
                take(imap, uid, int(size[1]))
            self._advance(folder, cursor.but(uid=uid))
        self._advance(folder, cursor.but(uid=last))

    def _open(self, imap: BaseMailBox, folder: str, look_back: timedelta = timedelta()) -> tuple[Cursor, int]:
        """Gives the folder's cursor, and its highest UID."""
        status = imap.folder.status(folder, ["UIDVALIDITY", "UIDNEXT"])
        validity, newest = status["UIDVALIDITY"], status["UIDNEXT"] - 1
        imap.folder.set(folder, readonly=True)
        with self._executor.writing(ledger=False) as records:
            cursor = self._locked(records.connection, folder)
            if not (cursor and cursor.validity == validity):
                # A server that has renumbered the folder is read again. What was taken is known by its key.
                since = cursor.since if cursor else (system_clock() - look_back).timestamp()
                start = 0 if cursor or look_back else newest
                cursor = Cursor(validity=validity, uid=start, old_until=newest, since=since)
                links.write(records.connection, CURSOR, self._name(folder), cursor.model_dump())
        return cursor, newest

    def _advance(self, folder: str, cursor: Cursor) -> None:
        with self._executor.writing(ledger=False) as records:
            stored = self._locked(records.connection, folder)
            if stored and stored.validity == cursor.validity and stored.uid < cursor.uid:
                links.write(records.connection, CURSOR, self._name(folder), cursor.model_dump())

    def _locked(self, connection: Connection, folder: str) -> Cursor | None:
        lock(connection, CURSOR)
        stored = links.read(connection, CURSOR, self._name(folder))
        return Cursor.model_validate(stored) if stored else None

    def _name(self, folder: str) -> str:
        """Another account or folder starts afresh."""
        return digest(self._email.settings.mailbox or "", self._email.servers.imap_user, folder)


def _fetch(imap: BaseMailBox, uid: int, items: str) -> list[Any]:
    status, answer = imap.client.uid("FETCH", str(uid), f"({items})")
    if status != "OK":
        raise Unavailable("The mailbox would not give a mail. It will be asked again.")
    return answer


def _start_of(imap: BaseMailBox, uid: int, most: int) -> bytes | None:
    """The mail's own bytes, which imap-tools would parse before their size could be checked."""
    answer = _fetch(imap, uid, f"BODY.PEEK[]<0.{most}>")
    return next((each[1] for each in answer if isinstance(each, tuple)), None)
