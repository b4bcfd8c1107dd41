"""Tells the customer, or staff, about something that happened between turns."""

from datetime import datetime

from support_bot.domain.conversation import Conversation
from support_bot.domain.records import Message, Ticket
from support_bot.domain.tickets import Concern, open_ticket, ticket_for
from support_bot.store.queries import Records


def add_notice(records: Records, conversation: Conversation, text: str, now: datetime) -> None:
    records.add_message(Message(conversation=conversation.id, sender="notice", text=text, seen=False, at=now))


def retire_notices(records: Records, conversation: Conversation, reference: str) -> None:
    """Unread news of an action that has since moved on stays in the transcript, but is no longer news."""
    unseen = records.unseen(conversation.id)
    records.mark_seen(each for each in unseen if each.sender == "notice" and reference in each.text)


def file_concern(records: Records, conversation: Conversation, concern: Concern, now: datetime) -> Ticket:
    """Adds it to the conversation's open ticket, or opens one."""
    ticket = ticket_for([concern], conversation, open_ticket(records.tickets_in(conversation.id)), now)
    records.save_ticket(ticket)
    return ticket
