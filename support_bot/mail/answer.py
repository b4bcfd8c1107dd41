"""Decides what of a turn's reply is fit to mail, words it as a letter, and tells staff the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

from support_bot.domain.records import ActionBrief, Message, Reply, Ticket
from support_bot.domain.tickets import Concern, open_ticket
from support_bot.mail.needs import still_needed
from support_bot.mail.tickets import tell_staff
from support_bot.shop.shop import Shop
from support_bot.staff.evidence import wants_photo
from support_bot.store.letters import Received, add_letter, answer_to, letters_where, request_delivery
from support_bot.store.queries import Records
from support_bot.store.tables.mail import letters

# The bot asks these when it is lost.
_FALLBACK_SLOTS = ("clarify", "person", "contact")


@dataclass(frozen=True)
class Answer:
    shop: Shop
    received: Received
    reply: Reply
    # The sender has an order, or has answered one of our letters.
    is_known: bool
    # A stranger's mail that reads as a supplier's or a salesperson's.
    is_trade: bool
    # Why a picture was not kept, if one was not.
    refused_picture: str
    # How many attachments were not pictures.
    other_files: int

    def file(self, records: Records) -> str:
        """Queues the letter, if there is to be one. Says in one line what was done."""
        is_withheld = self._is_guess or self._may_be_misread
        paragraphs = self._news() if is_withheld else list(self._paragraphs(records))
        if is_withheld:
            self._mark_unsent(records)
        if is_withheld or self.reply.gaps:
            ticket = self._pass_on(records, is_withheld)
            # A stranger whose mail made no sense to the bot gets no receipt, as it may be spam.
            is_owed_receipt = self.is_known or not self._is_guess
            if is_owed_receipt and not self._was_told(records, ticket.id):
                template = "mail.passed_on" if is_withheld else "mail.rest_passed_on"
                paragraphs.append(receipt := self.shop.say(template, ticket=ticket))
                name, now = self.reply.conversation, self.shop.clock()
                records.add_message(Message(conversation=name, sender="bot", text=receipt, at=now))
        filed = self._annotate_ticket(records)
        if not paragraphs:
            return f"Passed to staff, on {filed.id}." if filed else "It needed no reply."
        return self._write(records, paragraphs, None if is_withheld else self._terms)

    @property
    def _is_guess(self) -> bool:
        """The mail is not a shopper's, or the bot did not understand it or could answer no part of it."""
        reply = self.reply
        if self.is_trade and not self._is_urgent:
            return True
        has_substance = reply.sources or (reply.asks and reply.asks.slot not in _FALLBACK_SLOTS)
        return not reply.is_understood or bool(reply.gaps and not has_substance)

    @property
    def _may_be_misread(self) -> bool:
        """A stranger who writes of orders or invoices may be a supplier, so only public facts are sent."""
        reply = self.reply
        if self.is_known or not reply.reply or self._is_urgent:
            return False
        # Asking for an order would be no use, as this address has none.
        is_asking = reply.asks and reply.asks.slot not in ("order", *_FALLBACK_SLOTS)
        return reply.outcome == "escalated" or not (reply.sources or is_asking or "stock" in reply.intents)

    @property
    def _is_urgent(self) -> bool:
        return any(each.priority == "urgent" for each in self.reply.tickets)

    @property
    def _terms(self) -> ActionBrief | None:
        """The action that a yes to the reply would confirm."""
        return self.reply.pending if self.reply.asks and self.reply.asks.slot == "confirm" else None

    def _paragraphs(self, records: Records) -> Iterator[str]:
        """A letter has no buttons and its answer may take a day, so it spells out and asks for everything."""
        reply, say = self.reply, self.shop.say
        if not reply.reply:
            return
        yield reply.reply
        if action := self._terms:
            if action.terms not in reply.reply:
                yield say("mail.terms", action=action)
            yield say("mail.confirm")
        elif reply.asks and not all(option.lower() in reply.reply.lower() for option in reply.asks.options):
            yield say("mail.options", options=reply.asks.options)
        conversation = records.conversation(reply.conversation)
        needs = still_needed(conversation.memory.top) if conversation and reply.asks else []
        if questions := [*(say(f"mail_needs.{name}") for name in needs), *reply.also_needs]:
            yield say("mail.also_needs", questions=questions)
        actions, invitation = records.actions_in(reply.conversation), say("mail.photo")
        if wants_photo(records, reply.conversation, actions) and not self._was_told(records, invitation):
            yield invitation

    def _news(self) -> list[str]:
        """Staff's replies and decisions, which a turn hands over with its own words."""
        return [part.text for part in self.reply.parts if part.speaker in ("staff", "notice")]

    def _mark_unsent(self, records: Records) -> None:
        """Else staff would take it that the customer has read the reply."""
        messages = records.messages(self.reply.conversation)
        last = next(each for each in reversed(messages) if each.sender in ("customer", "bot"))
        if last.sender == "bot":
            records.amend_message(last.but(text=self.shop.say("mail.unsent", text=last.text)))

    def _pass_on(self, records: Records, is_withheld: bool) -> Ticket:
        why = "The bot was not sure, so its reply was not sent." if is_withheld else self.reply.gaps[0]
        ticket = self._tell_staff(records, Concern("low", "unanswered", why))
        # Else the question would be filed and announced again, once the conversation goes idle.
        if conversation := records.conversation(ticket.conversation):
            conversation.memory.hand_back()
            records.save_conversation(conversation)
        return ticket

    def _annotate_ticket(self, records: Records) -> Ticket | None:
        if self.refused_picture:
            self._tell_staff(records, Concern("low", "attachment", self.refused_picture))
        ticket = open_ticket(records.tickets_in(self.received.conversation))
        if ticket and self.other_files:
            note = f"Files that are not pictures, in the mailbox: {self.other_files}."
            self._tell_staff(records, Concern("low", "attachment", note))
        if ticket and not self.received.is_proved:
            note = "A mail here has only its From address to show who sent it."
            self._tell_staff(records, Concern("low", "unproved_sender", note))
        return ticket

    def _write(self, records: Records, paragraphs: list[str], terms: ActionBrief | None) -> str:
        now, name = self.shop.clock(), self.received.conversation
        letter = answer_to(self.received, self.shop.say("mail.letter", paragraphs=paragraphs), now)
        letter = letter.but(action=terms.id if terms else None)
        records.add_mark("mailed", letter.address, now)
        if self.shop.settings.email and self.shop.settings.email.drafts:
            add_letter(records, letter.but(state="draft"))
            return f"A reply waits as a draft, in conversation {name}."
        add_letter(records, letter)
        request_delivery(records, letter)
        return f"Answered, in conversation {name}."

    def _was_told(self, records: Records, words: str) -> bool:
        has_them = letters.c.text.contains(words, autoescape=True)
        return bool(letters_where(records, letters.c.conversation == self.received.conversation, has_them))

    def _tell_staff(self, records: Records, concern: Concern) -> Ticket:
        return tell_staff(records, self.received.conversation, concern, self.shop.clock())
