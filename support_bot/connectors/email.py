"""Sends email: letters to customers, news for those who have left a chat, and urgent tickets for staff."""

import re
import time
from collections.abc import Iterable, Sequence
from datetime import timedelta
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP, SMTPUTF8
from email.utils import formatdate
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from support_bot.config.connectors import LOOPBACK
from support_bot.connectors import links
from support_bot.connectors.failures import Refused
from support_bot.connectors.jobs.table import Job
from support_bot.connectors.mail_servers import MailServers
from support_bot.connectors.service import Channel
from support_bot.connectors.wording import ticket_facts, ticket_title
from support_bot.domain.clock import system_clock
from support_bot.domain.conversation import Conversation
from support_bot.domain.records import Message, Ticket
from support_bot.errors import ConfigError
from support_bot.shop.shop import Shop
from support_bot.store.letters import Letter, add_letter, answer_to, change_letters, letters_where, thread_of
from support_bot.store.queries import Records
from support_bot.store.tables.mail import letters

if TYPE_CHECKING:
    from support_bot.ledger.executor import Executor

# A chat that is still open shows a message within this time.
GRACE = timedelta(seconds=3)
NEWS = "news in "
_ADDRESS = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")


class Email(Channel):
    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        if not shop.settings.email:
            raise ConfigError("shop.toml has no [email] table, so no mail can be sent. See docs/mail.md.")
        self.settings = shop.settings.email
        self.servers = MailServers(self, self.settings)
        sender = self.settings.sender or (self.servers.user if "@" in self.servers.user else "")
        if not sender and urlsplit(self.settings.url).hostname not in LOOPBACK:
            raise ConfigError('[email] needs a sender, such as "support@shop.example".')
        self.sender = sender or "support@localhost"

    def send(
        self,
        recipients: Sequence[str],
        subject: str,
        text: str,
        key: str,
        ancestors: Sequence[str] = (),
    ) -> None:
        """Sends plain text at once, or raises a BackendError.

        `key` makes the Message-ID. Give the same one for a repeat, so that a mailbox can drop the copy.
        `ancestors` are the Message-IDs of the thread that this answers, oldest first.
        """
        is_ascii = "".join([self.sender, *recipients]).isascii()
        mail = EmailMessage((SMTP if is_ascii else SMTPUTF8).clone(refold_source="none"))
        mail["From"] = _address(self.sender, self.shop.settings.name)
        mail["To"] = to = [_address(each) for each in recipients]
        # Python decodes what looks like an encoded word, and a line break in one would start a new header.
        mail["Subject"] = " ".join(subject.split()).replace("=?", "= ?")
        mail["Date"] = formatdate(usegmt=True)
        mail["Auto-Submitted"] = "auto-replied" if ancestors else "auto-generated"
        mail["X-Auto-Response-Suppress"] = "OOF, AutoReply"
        # Set raw, as Python would encode a long id, which no mail program could then match.
        mail.set_raw("Message-ID", self._message_id(key))
        if ancestors:
            mail.set_raw("In-Reply-To", ancestors[-1])
            mail.set_raw("References", "\n ".join(ancestors))
        mail.set_content(text, cte="quoted-printable")
        with self.servers.smtp() as server:
            # `send_message` would turn a line that starts with "From " into ">From ".
            options = [] if is_ascii else ["SMTPUTF8"]
            server.sendmail(self.sender, [each.addr_spec for each in to], mail.as_bytes(), options)

    def check(self) -> None:
        with self.servers.smtp() as server:
            server.noop()
        if self.settings.mailbox:
            with self.servers.imap() as mailbox:
                for folder in self.servers.folders(mailbox):
                    mailbox.folder.set(folder, readonly=True)

    def on_ticket(self, records: Records, ticket: Ticket) -> Iterable[str]:
        is_urgent = self.settings.staff and ticket.priority == "urgent" and ticket.status == "open"
        if is_urgent and not links.read(records.connection, "email", ticket.id):
            yield ticket.id
        # A guest may leave their address after staff have replied.
        if ticket.contact and _unsent_news(records, ticket.conversation):
            yield NEWS + ticket.conversation

    def on_message(self, records: Records, message: Message) -> Iterable[str]:
        conversation = None if message.seen else records.conversation(message.conversation)
        return [NEWS + conversation.id] if conversation and _recipient(conversation, message) else []

    def deliver(self, executor: "Executor", job: Job) -> None:
        if job.subject.startswith(NEWS):
            name = job.subject.removeprefix(NEWS)
            self._send_letters(executor, name)
            if _has_left(executor, name, job):
                self._write_news(executor, name)
                self._send_letters(executor, name)
        elif not links.load(executor, "email", job.subject):
            with executor.reading() as records:
                ticket = records.ticket(job.subject)
            text = f"{ticket_facts(ticket)}\n\nSee: support-bot inbox show {ticket.id}"
            self.send(self.settings.staff, f"Urgent ticket {ticket_title(ticket)}", text, ticket.id)
            links.save(executor, "email", ticket.id, {"is_sent": True})

    def _write_news(self, executor: "Executor", name: str) -> None:
        """Turns staff's replies and decisions into letters."""
        with executor.writing(ledger=False) as records:
            conversation, news = records.conversation(name), _unsent_news(records, name)
            if not conversation:
                return
            for address, group in groupby(news, partial(_recipient, conversation)):
                told = list(group)
                if address:
                    if address not in conversation.known_emails:
                        self._count_against_cap(records, address)
                    add_letter(records, self._news_letter(records, address, told))
                    links.write(records.connection, "news", name, {"message": told[-1].id})
            if thread_of(records, name):
                records.mark_seen(news)

    def _news_letter(self, records: Records, address: str, news: Sequence[Message]) -> Letter:
        """A reply in the thread if the conversation began by mail, or else a notice of news in a chat."""
        say, name, now = self.shop.say, news[0].conversation, self.shop.clock()
        if mail := thread_of(records, name):
            # Staff may have offered other terms, to which a reply can then say yes.
            proposed = [each for each in records.actions_in(name) if each.state == "proposed"]
            offers = [
                each.id for each in proposed if news[-1].sender == "notice" and each.terms in news[-1].text
            ]
            text = say("mail.letter", paragraphs=[each.text for each in news])
            return answer_to(mail, text, now).but(action=offers[-1] if offers else None)
        texts = [
            say("ticket.staff", text=each.text) if each.sender == "staff" else each.text for each in news
        ]
        earlier = letters_where(records, letters.c.conversation == name, letters.c.address == address)
        return Letter(
            conversation=name,
            address=address,
            subject=say("email.subject"),
            text=say("mail.news", news=texts) if self.settings.mailbox else say("email.body", news=texts),
            ancestors=[self._message_id(each.reference) for each in earlier[:1]],
            at=now,
        )

    def _count_against_cap(self, records: Records, address: str) -> None:
        """A guest can type anyone's address, so it is sent only so much."""
        now, most = self.shop.clock(), self.settings.replies_per_day
        if records.marks("mailed_unproved", address, now - timedelta(days=1)) >= most:
            raise Refused(f"This guest's address has had {most} mails in a day. Retry tomorrow.")
        records.add_mark("mailed_unproved", address, now)

    def _send_letters(self, executor: "Executor", name: str) -> None:
        with executor.reading() as records:
            queued = letters_where(records, letters.c.conversation == name, letters.c.state == "queued")
        refusal = None
        for letter in queued:
            try:
                self._send_letter(letter)
            except Refused as error:
                # It stays queued for a retry by staff, and must not hold up the others.
                refusal = error
                continue
            with executor.writing(ledger=False) as records:
                change_letters(records, letters.c.id == letter.id, state="sent")
        if refusal:
            raise refusal

    def _send_letter(self, letter: Letter) -> None:
        # Some providers replace the Message-ID, so the text carries the reference too.
        text = f"{letter.text}\n\n{self.shop.say('mail.reference')} {letter.reference}"
        self.send([letter.address], letter.subject, text, letter.reference, letter.ancestors)

    def _message_id(self, key: str) -> str:
        return f"<{key}@{self.sender.rpartition('@')[2]}>"


def _unsent_news(records: Records, conversation: str) -> list[Message]:
    sent = links.read(records.connection, "news", conversation).get("message", 0)
    return [message for message in records.unseen(conversation) if message.id > sent]


def _has_left(executor: "Executor", name: str, job: Job) -> bool:
    """Waits a moment, for an open chat or a turn under way to show the news. True if none does."""
    while True:
        with executor.reading() as records:
            conversation, news = records.conversation(name), _unsent_news(records, name)
        if not (conversation and news):
            return False
        if conversation.ended or system_clock() >= job.since + GRACE:
            return True
        time.sleep(0.1)


def _recipient(conversation: Conversation, message: Message) -> str | None:
    """News of an order goes to its owner. An address that a guest only typed gets staff's other replies."""
    if conversation.customer:
        return conversation.customer
    matched = conversation.memory.matched
    if named := [number for number in sorted(matched, key=len, reverse=True) if number in message.text]:
        return matched[named[0]]
    if message.sender == "staff" and (typed := _ADDRESS.search(conversation.contact or "")):
        return typed[0].lower()
    return next(iter(conversation.known_emails), None)


def _address(email: str, name: str = "") -> Address:
    """One address, whatever commas or brackets it holds."""
    user, _, domain = email.rpartition("@")
    if not re.fullmatch(r"[\w.-]+", domain) or not user.isprintable():
        raise Refused("The address on record cannot be emailed.")
    return Address(" ".join(name.split()), user, domain)
