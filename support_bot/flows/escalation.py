"""Tickets, and the requests that only a person can settle."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from support_bot.dialogue.access import find_order, offer_a_person
from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Ask
from support_bot.domain.flow import Step, Stop, flow
from support_bot.domain.records import Priority, Source
from support_bot.domain.tickets import Concern, ticket_for
from support_bot.errors import BackendError
from support_bot.flows.answers import quoted
from support_bot.flows.quotes import on_a_lower_price, on_invoices
from support_bot.understanding.intents import MEANINGS

_PRIORITIES: dict[str, Priority] = {
    "complaint": "medium",
    "invoice": "low",
    "subscription": "medium",
    "goodwill": "low",
    "reinstate": "high",
}
# What to look up if the customer's own words find no article.
_USUAL_QUESTIONS = {
    "complaint": "How do I make a complaint?",
    "subscription": "How do I change or cancel my subscription?",
}


def for_staff(turn: Turn, reason: str, text: str, sources: tuple[Source, ...] = (), facts: str = "") -> Step:
    """Hands the request to a person, with the customer's own words."""
    priority = _PRIORITIES.get(reason, "medium")
    return Step(text, sources, concern=Concern(priority, reason, f"{turn.frame.story} {facts}".strip()))


@flow(*_PRIORITIES, agent="billing")
def refer_to_staff(turn: Turn, order: str = "", query: str = "") -> Step:
    """The ticket never waits for an order number: staff can ask for one."""
    intent = turn.frame.flow
    if order:
        with suppress(Stop, BackendError):
            find_order(turn, order)
    if intent == "invoice":
        article = on_invoices(turn, query)
    elif intent in _USUAL_QUESTIONS:
        article = quoted(turn, query, _USUAL_QUESTIONS[intent])
    else:
        article = on_a_lower_price(turn, query) if intent == "goodwill" else Step()
    return for_staff(
        turn, intent, f"{article.text}\n{turn.say(f'referral.{intent}')}".strip(), article.sources
    )


@flow("contact", agent="escalation")
def how_to_reach_us(turn: Turn, query: str = "") -> Step:
    """How or when the team can be reached."""
    article = quoted(turn, query, "How can I contact you?")
    if not article.text:
        return Step(concern=Concern("medium", "human", query))
    return (
        article if turn.ticket else replace(article, text=f"{article.text}\n{turn.say('referral.contact')}")
    )


@flow("ticket", agent="escalation")
def create_escalation_ticket(turn: Turn) -> Step:
    existing, memory = turn.ticket, turn.memory
    turn.conversation.contact = turn.conversation.contact or memory.email or None
    turn.filed = ticket_for(turn.concerns, turn.conversation, existing, turn.now)
    if any(concern.reason in ("fraud", "legal") for concern in turn.concerns):
        turn.marks += [("flagged", email) for email in turn.conversation.known_emails]
    is_withdrawn = all(concern.reason == "no_longer_needed" for concern in turn.concerns)
    turn.concerns, memory.misses, memory.unanswered = [], 0, ""
    name = "withdrawn" if is_withdrawn else "added" if existing else "filed"
    text = turn.say(f"ticket.{name}", ticket=turn.filed)
    return Step(text, switch_to="" if turn.conversation.contact or existing else "leave_contact")


@flow("leave_contact", agent="escalation")
def save_contact(turn: Turn, contact: str = "") -> Step:
    if contact:
        turn.conversation.contact = contact
        return Step(turn.say("ticket.contact_saved", contact=contact))
    return (
        Step()
        if turn.conversation.contact
        else Step(ask=Ask(slot="contact", question=turn.say("ask.contact")))
    )


@flow("explain_refusal", agent="billing")
def explain_refusal(turn: Turn) -> Step:
    return Step(turn.say("refusal.no_exceptions"), ask=offer_a_person(turn), refused=True)


@flow("clarify", agent="triage")
def clarify(turn: Turn, guesses: Sequence[str] = ()) -> Step:
    """Asks what the customer means, and offers a person if that fails too."""
    if turn.frame.attempts:
        return Step(turn.say("chat.stuck"), missed=True)
    options = {intent: MEANINGS.get(intent) or f"ask about {intent.replace('_', ' ')}" for intent in guesses}
    question = turn.say("ask.intent" if options else "ask.what", options=options.values())
    return Step(ask=Ask(slot="clarify", question=question, options=options))
