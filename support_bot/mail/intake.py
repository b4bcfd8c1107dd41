"""Takes one incoming mail: answers it, passes it to staff, or leaves it alone.

Each step is safe to repeat, and the last one claims the mail in the transaction that queues its answer.
So a process may die at any point, and two may take the same mail at once.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from support_bot.connectors.email import Email
from support_bot.desk import Desk
from support_bot.domain.conversation import Conversation
from support_bot.domain.records import Message, Reply
from support_bot.domain.text import mask_cards
from support_bot.domain.tickets import Concern
from support_bot.errors import BackendError, InputError, StoreError
from support_bot.mail import threads
from support_bot.mail.answer import Answer
from support_bot.mail.claims import claim, is_claimed
from support_bot.mail.incoming import Mail, read_mail
from support_bot.mail.sent import is_with_staff
from support_bot.mail.tickets import tell_staff
from support_bot.mail.trade import reads_as_trade
from support_bot.store import photos
from support_bot.store.letters import Received, change_letters, letters_where, thread_of
from support_bot.store.queries import Records
from support_bot.store.tables.mail import letters

log = logging.getLogger(__name__)

TAKEN = "mail taken"
REPEAT = "This mail was taken before, so nothing more was done."
# The last step for a mail. It runs inside the claim's transaction, and says what it did.
Ending = Callable[[Records], str]


class Intake:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._executor, self._shop = desk, desk.executor, desk.shop
        self._email = Email(desk.shop)

    def take(self, data: bytes, size: int = 0) -> str:
        """Says in one line what became of the mail. Raises only if it should be offered again."""
        mail = read_mail(data, size)
        with self._executor.reading() as records:
            if is_claimed(records, TAKEN, mail.key):
                return REPEAT
        try:
            return self._end(mail, self._route(mail))
        except StoreError:
            raise
        except Exception as error:
            # One mail must not hold up all those behind it.
            log.debug("A mail could not be taken", exc_info=True)
            why = f"Taking this mail failed with {type(error).__name__}."
            return self._end(mail, partial(self._file_apart, mail, why))

    def _end(self, mail: Mail, ending: Ending) -> str:
        with self._executor.writing(ledger=False) as records:
            outcome = ending(records) if claim(records, TAKEN, mail.key) else REPEAT
        self._executor.flush()
        return outcome

    def _route(self, mail: Mail) -> Ending:
        """Takes the turn, if the mail is to have one, and gives the step that is left."""
        ours = (self._email.sender.lower(), self._email.servers.imap_user.lower())
        if mail.kind == "bounce":
            return partial(self._note_bounce, mail)
        if mail.kind != "personal" or (mail.sender and mail.sender in ours):
            has_other_reply_to = set(mail.reply_to) - {mail.sender, *ours}
            if has_other_reply_to and mail.kind != "list" and not mail.ancestors:
                return partial(self._file_apart, mail, "It may be from a contact form.")
            return lambda _: "Not answered: it is automatic, from a list, or from the shop itself."
        if not mail.sender:
            return partial(self._file_apart, mail, "It has no single sender to reply to.")
        with self._executor.writing(ledger=False) as records:
            name = threads.conversation_of(records, mail, mail.sender)
            if name and not thread_of(records, name):
                return partial(self._add_to_web_ticket, mail, name)
            has_staff = is_with_staff(records, mail, name)
            if has_staff and not name:
                return lambda _: "Not answered: staff are writing in this thread."
            received = threads.receive(records, mail, name, self._shop.clock())
            records.save_conversation(self._new_conversation(received.conversation, mail.sender))
            obstacle = "Staff are writing in this thread." if has_staff else self._obstacle(records, mail)
        refused = self._keep_pictures(mail, received.conversation)
        if obstacle:
            return partial(self._file, mail, received.conversation, obstacle)
        reply = self._take_turn(mail, received, is_first=not name)
        is_known = received.is_proved or self._has_orders(mail.sender)
        is_trade = not is_known and reads_as_trade(self._shop.encoder, mail.text)
        return Answer(self._shop, received, reply, is_known, is_trade, refused, mail.other_files).file

    def _obstacle(self, records: Records, mail: Mail) -> str:
        """Why the bot should take no turn."""
        most, since = self._email.settings.replies_per_day, self._shop.clock() - timedelta(days=1)
        if records.marks("mailed", mail.sender, since) >= most:
            return f"This address has had {most} replies in a day."
        if len(_with_subject(mail)) > self._shop.settings.limits.message_characters:
            return "It is too long for the bot."
        if not (mail.text or mail.pictures or (mail.subject and not mail.ancestors)):
            return mail.fault or "It has no new words."
        return mail.fault

    def _take_turn(self, mail: Mail, received: Received, *, is_first: bool) -> Reply:
        with self._executor.reading() as records:
            letter = threads.letter_answered(records, mail)
            is_proved = threads.may_confirm(records, received, letter)
        return self._desk.reply(
            (_with_subject(mail) if is_first else mail.text) or self._shop.say("mail.only_pictures"),
            received.conversation,
            mail.sender,
            mail.key,
            is_proved=is_proved,
            # A yes to a letter with no terms must not confirm any that another mail has just brought up.
            is_early=is_proved and not (letter and letter.action),
        )

    def _file(self, mail: Mail, name: str, why: str, records: Records) -> str:
        """Puts the mail in the transcript and before staff, with no turn."""
        now = self._shop.clock()
        text = mask_cards(_with_subject(mail))
        records.add_message(Message(conversation=name, sender="customer", text=text, at=now))
        concern = Concern("medium", "mail", f"Not answered. {why} The whole mail is in the mailbox.")
        ticket = tell_staff(records, name, concern, now)
        return f"Passed to staff, on {ticket.id}. {why}"

    def _file_apart(self, mail: Mail, why: str, records: Records) -> str:
        """In a conversation with no address, so that nothing written there is ever mailed."""
        name = f"m{mail.key[:32]}"
        records.save_conversation(self._new_conversation(name, None))
        addresses = ", ".join(filter(None, [*mail.reply_to[:1], mail.sender])) or "no address"
        return self._file(mail, name, f"{why} Answer it from the mailbox ({addresses}).", records)

    def _add_to_web_ticket(self, mail: Mail, name: str, records: Records) -> str:
        """The words stay out of the transcript, as whoever holds the chat's token may not be this sender."""
        concern = Concern("medium", "answer_by_mail", f"{mail.sender} answered our mail. {mail.fault}")
        words = self._desk.masked(mail.text)
        if files := len(mail.pictures) + mail.other_files:
            words += f" (Files attached, in the mailbox: {files}.)"
        return f"Passed to staff, on {tell_staff(records, name, concern, self._shop.clock(), words).id}."

    def _note_bounce(self, mail: Mail, records: Records) -> str:
        bounced = letters_where(records, letters.c.reference.in_(mail.quoted_references))
        if not bounced:
            return "Not answered: it is a bounce of mail that the bot did not send."
        letter = bounced[-1]
        # A bounce shows the letter's reference to others, so it can no longer prove a sender.
        change_letters(records, letters.c.id == letter.id, letters.c.used_by.is_(None), used_by=mail.key)
        why = f"Our mail to {letter.address} bounced{f' with status {mail.text}' if mail.text else ''}."
        ticket = tell_staff(
            records, letter.conversation, Concern("medium", "bounce", why), self._shop.clock()
        )
        return f"A bounce, noted on {ticket.id}."

    def _keep_pictures(self, mail: Mail, name: str) -> str:
        """Says why a picture was refused, if one was."""
        refused = "There were too many." if len(mail.pictures) > photos.MAX_PER_CONVERSATION else ""
        for file, data in mail.pictures[: photos.MAX_PER_CONVERSATION]:
            try:
                jpeg = photos.reencode(data)
                with self._executor.writing(ledger=False) as records:
                    photos.add_photo(records.connection, name, file, jpeg, self._shop.clock())
            except InputError as error:
                refused = str(error)
        return refused and f"A picture is only in the mailbox. {refused}"

    def _has_orders(self, address: str) -> bool:
        with suppress(BackendError):
            return bool(self._shop.backend.orders_of(address))
        return False

    def _new_conversation(self, name: str, address: str | None) -> Conversation:
        """Saving it changes nothing if one of that name exists."""
        now = self._shop.clock()
        return Conversation(id=name, customer=address, contact=address, started_at=now, updated_at=now)


def _with_subject(mail: Mail) -> str:
    return f"Subject: {mail.subject}\n\n{mail.text}".strip() if mail.subject else mail.text
