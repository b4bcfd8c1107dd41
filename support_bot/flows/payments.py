"""Duplicate charges, unpaid orders, and where a refund stands."""

from support_bot.dialogue.access import find_order, offer_a_person
from support_bot.dialogue.turn import Turn
from support_bot.domain.flow import Step, flow
from support_bot.domain.orders import Order
from support_bot.flows.proposals import propose, refuse
from support_bot.flows.quotes import refund_times


def _was_charged_twice(turn: Turn, order: Order) -> bool:
    return len(order.payments) > 1


def _has_money_back(turn: Turn, order: Order) -> bool:
    return bool(order.refunded or order.status == "cancelled" or turn.order_state(order).ledger)


@flow("duplicate_charge", agent="billing", fits=_was_charged_twice, acts=True)
def refund_duplicate_charge(turn: Turn, order: str = "") -> Step:
    """They were charged twice for one order."""
    found = find_order(turn, order)
    amount = turn.order_state(found).overcharge
    if not amount:
        was_overcharged = len(found.payments) > 1 and found.paid > found.total
        return refuse(turn, "already_refunded" if was_overcharged else "no_duplicate", found)
    terms = turn.say("terms.duplicate", order=found, amount=amount)
    return propose(turn, "refund", terms, found, amount, reason="duplicate")


@flow("refund_status", agent="billing", offered_to=["billing"], fits=_has_money_back)
def check_refund_status(turn: Turn, order: str = "") -> Step:
    """Where the money back on an order stands."""
    found = find_order(turn, order)
    state = turn.order_state(found)
    lines = [turn.say(f"action.{row.state}", action=row) for row in state.ledger if row.amount]
    if state.refunded_elsewhere:
        lines.append(turn.say("refunds.made", order=found, amount=state.refunded_elsewhere))
    is_cancelled = state.status == "cancelled"
    if is_cancelled and not (lines or state.paid):
        return Step(turn.say("refunds.never_charged", order=found))
    is_for_a_return = any(row.kind == "return" for row in state.binding)
    is_timed = not is_cancelled and (is_for_a_return or state.refunded_elsewhere or not lines)
    timing = refund_times(turn) if is_timed else Step()
    if not lines:
        nothing = turn.say("refunds.none_on_cancelled" if is_cancelled else "refunds.none", order=found)
        return Step(f"{nothing} {timing.text}".strip(), timing.sources, ask=offer_a_person(turn))
    if not timing.text and state.refunded:
        lines.append(turn.say("refunds.up_to_the_bank"))
    return Step("\n".join([*lines, timing.text]).strip(), timing.sources, is_policy=True)


@flow("pay", agent="billing")
def offer_help_to_pay(turn: Turn, order: str = "") -> Step:
    """They want to pay for an order that is unpaid."""
    return Step(turn.say("orders.to_pay", order=find_order(turn, order)), ask=offer_a_person(turn))
