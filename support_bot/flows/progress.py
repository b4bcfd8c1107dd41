"""Requests that were made earlier: how they stand, sending a return, and taking one back."""

import re
from contextlib import suppress

from support_bot.dialogue.access import offer_a_person
from support_bot.dialogue.turn import Turn
from support_bot.domain.flow import Step, flow
from support_bot.domain.records import BINDING, Action, Ticket
from support_bot.domain.tickets import Concern
from support_bot.errors import NotFoundError
from support_bot.flows.answers import quoted
from support_bot.flows.quotes import times_for

_ASKS_WHEN = re.compile(r"\b(?:when|how (?:long|soon|quick|fast|many days)|eta\b|arriv|in time)", re.I)


@flow("progress", agent="billing")
def check_requests(turn: Turn, reference: str = "") -> Step:
    """How an earlier request or ticket stands."""
    actions, tickets = turn.confirmed_actions[-3:], turn.tickets[-1:]
    if reference:
        actions = [each for each in _own_actions(turn, reference) if each.id == reference]
        tickets = _own_tickets(turn, reference)
    if not (actions or tickets):
        return Step(turn.say("action.unknown"), ask=offer_a_person(turn))
    lines = [
        turn.say(f"action.{'undecided' if each.state == 'awaiting_approval' else each.state}", action=each)
        for each in actions
    ]
    if any(action.amount and action.state == "done" for action in actions[-1:]):
        lines.append(turn.say("refunds.up_to_the_bank"))
    timing = _timing(turn, actions[-1]) if actions else Step()
    lines += [timing.text, *(turn.say(f"ticket.{each.status}", ticket=each) for each in tickets)]
    return Step("\n".join(filter(None, lines)), timing.sources)


@flow("what_follows", agent="billing")
def say_what_follows(turn: Turn) -> Step:
    """What happens, and when, if they say yes to the terms."""
    if turn.pending and turn.pending.holds:
        return Step(turn.say("ask.about_approval"))
    timing = times_for(turn, turn.pending) if turn.pending else Step()
    return Step(f"{turn.say('ask.after_a_yes')}\n{timing.text}".strip(), timing.sources)


@flow("sending_back", agent="billing")
def say_where_to_send(turn: Turn, query: str = "") -> Step:
    """Where to send a return."""
    if returns := _open_returns(turn):
        name = "returns.where" if returns[-1].state == "awaiting_return" else "returns.not_yet"
        return Step(turn.say(name, action=returns[-1]))
    if turn.shop.settings.returns.address:
        is_begun = any(turn.flows[frame.flow].tool == "start_return" for frame in turn.memory.stack)
        return Step(turn.say("returns.finish_first" if is_begun else "returns.start_first"))
    article = quoted(turn, query, "How do I return an item?")
    return article if article.text else Step(missed=True)


@flow("posted", agent="billing")
def note_return_posted(turn: Turn) -> Step:
    """They say that they have posted their return."""
    if returns := _open_returns(turn):
        return Step(turn.say("returns.posted", action=returns[-1]))
    return Step(switch_to="refund_status")


@flow("withdraw", agent="billing")
def withdraw_request(turn: Turn, reference: str = "") -> Step:
    """Once staff or an outside system may have begun on an action, only a person can stop it."""
    earlier = turn.actions[reference]
    if earlier.state in ("awaiting_approval", "awaiting_return") and turn.is_proved:
        turn.change(earlier.but(state="withdrawn"))
        return Step(turn.say("action.taken_back", action=earlier))
    concern = Concern("high", "changed_mind", f"No longer wants {earlier.id}: {earlier.terms}.")
    return Step(turn.say("action.too_late", action=earlier), concern=concern)


@flow("withdraw_ticket", agent="escalation")
def withdraw_ticket(turn: Turn) -> Step:
    """Staff close it, since it may hold more than the customer is taking back."""
    return Step(concern=Concern("low", "no_longer_needed", turn.text))


def _timing(turn: Turn, action: Action) -> Step:
    """Delivery times come with delivery prices, so they are given only to someone who asks when."""
    is_wanted = action.kind not in ("replace", "exchange") or _ASKS_WHEN.search(turn.text)
    return times_for(turn, action) if is_wanted and action.state in BINDING else Step()


def _own_actions(turn: Turn, reference: str = "") -> list[Action]:
    """This conversation's, and a signed-in customer's from any other."""
    if not turn.customer:
        return turn.confirmed_actions
    with turn.executor.reading() as records:
        earlier = records.binding_of(turn.customer)
        with suppress(NotFoundError):
            earlier += [records.action(reference)] if reference else []
    return list(
        {each.id: each for each in earlier if each.customer == turn.customer and each.confirmed_at}.values()
    )


def _own_tickets(turn: Turn, reference: str) -> list[Ticket]:
    """The ticket with this id, if it is this conversation's or the signed-in customer's."""
    with turn.executor.reading() as records, suppress(NotFoundError):
        ticket = records.ticket(reference)
        owner = records.conversation(ticket.conversation)
        if turn.customer and owner and owner.customer == turn.customer:
            return [ticket]
    return [each for each in turn.tickets if each.id == reference]


def _open_returns(turn: Turn) -> list[Action]:
    is_open = ("awaiting_approval", "awaiting_return")
    return [
        each for each in _own_actions(turn) if each.kind in ("return", "exchange") and each.state in is_open
    ]
