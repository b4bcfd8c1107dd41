"""How an order stands, in words, and whether it is late."""

from datetime import date, timedelta

from support_bot.dialogue.turn import Turn
from support_bot.domain.orders import Order
from support_bot.domain.records import UNDER_WAY


def status_of(turn: Turn, order: Order) -> str:
    state = turn.order_state(order)
    sentences = [turn.say(f"status.{state.status}", order=order, is_late=is_overdue(turn, order))]
    if state.status == "shipped":
        sentences.append(turn.say("status.tracking", order=order))
    sentences += [turn.say("status.under_way", action=row) for row in state.ledger if row.state in UNDER_WAY]
    if order.as_of and turn.now - order.as_of > timedelta(days=1):
        sentences.append(turn.say("status.as_of", when=order.as_of))
    return " ".join(filter(None, sentences))


def is_on_its_way(turn: Turn, order: Order) -> bool:
    return order.status in ("processing", "shipped")


def is_overdue(turn: Turn, order: Order) -> bool:
    is_past_due = (
        is_on_its_way(turn, order) and order.due is not None and order.due < _known_until(turn, order)
    )
    return is_past_due and turn.order_state(order).status != "cancelled"


def is_stuck(turn: Turn, order: Order) -> bool:
    """An order that is promised for a later day, such as a pre-order, is not stuck."""
    has_sat = _known_until(turn, order) - order.placed > timedelta(turn.shop.settings.orders.dispatch_days)
    is_promised = order.due and order.due >= turn.shop.today()
    return (
        order.status == "processing"
        and has_sat
        and not is_promised
        and turn.order_state(order).status == "processing"
    )


def is_being_traced(turn: Turn, order: Order) -> bool:
    """Whether staff already have a ticket for this parcel."""
    return bool(
        turn.ticket and turn.ticket.reason == "lost_parcel" and order.number in turn.ticket.orders[-1:]
    )


def _known_until(turn: Turn, order: Order) -> date:
    """An import that was made before a date cannot show that the order is late for it."""
    return order.as_of.astimezone(turn.shop.settings.time_zone).date() if order.as_of else turn.shop.today()
