"""In draft mode, each of the bot's letters waits for staff to send or discard it."""

import re
from dataclasses import dataclass
from datetime import datetime

from support_bot.domain.records import Message, Ticket
from support_bot.domain.text import mask_cards, printable
from support_bot.domain.tickets import Concern
from support_bot.errors import InputError, NotFoundError, StateError
from support_bot.ledger.executor import Executor
from support_bot.mail.tickets import tell_staff
from support_bot.store.letters import Letter, change_letters, letters_where, request_delivery
from support_bot.store.queries import Records
from support_bot.store.tables.mail import letters

_IS_DRAFT = letters.c.state == "draft"


@dataclass(frozen=True)
class Draft:
    """A letter without its reference, which only the addressee may learn."""

    id: str
    conversation: str
    address: str
    subject: str
    text: str
    at: datetime


def drafts(records: Records) -> list[Draft]:
    """Oldest first."""
    return [
        Draft(str(each.id), each.conversation, each.address, each.subject, each.text, each.at)
        for each in letters_where(records, _IS_DRAFT)
    ]


def send_draft(executor: Executor, draft_id: str | int, text: str | None = None) -> None:
    """`text` replaces the bot's words. A yes to it counts only if it still states the terms."""
    with executor.writing(ledger=False) as records:
        letter = _take(records, draft_id, "queued")
        if text is not None and text.split() != letter.text.split():
            text = mask_cards(printable(text.replace("\r\n", "\n"))).strip()
            if not text:
                raise InputError("The reply is empty. Nothing was sent.")
            has_terms = letter.action and records.action(letter.action).terms in " ".join(text.split())
            action = letter.action if has_terms else None
            change_letters(records, letters.c.id == letter.id, text=text, action=action)
            now = executor.shop.clock()
            records.add_message(Message(conversation=letter.conversation, sender="staff", text=text, at=now))
        request_delivery(records, letter)
    executor.flush()


def discard_draft(executor: Executor, draft_id: str | int, by: str) -> Ticket:
    """The customer still waits for an answer, so this gives the ticket on which staff can write one."""
    with executor.writing(ledger=False) as records:
        letter = _take(records, draft_id, "discarded")
        concern = Concern("medium", "draft_discarded", f"{by} did not send the bot's last reply.")
        ticket = tell_staff(records, letter.conversation, concern, executor.shop.clock())
    executor.flush()
    return ticket


def _take(records: Records, draft_id: str | int, state: str) -> Letter:
    """Moves a draft to this state. Of two members who try at once, one gets a StateError."""
    # A longer number would overflow the database's integer.
    is_id = re.fullmatch(r"[0-9]{1,9}", str(draft_id))
    found = letters_where(records, letters.c.id == int(draft_id)) if is_id else []
    if not found:
        raise NotFoundError(f"There is no draft {draft_id}.")
    if not change_letters(records, letters.c.id == found[0].id, _IS_DRAFT, state=state):
        raise StateError(f"Draft {draft_id} has already been sent or discarded. Nothing changed.")
    return found[0]
