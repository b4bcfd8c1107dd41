"""Where an order is, what was in it, and what to do when it is late."""

from datetime import date, timedelta

from support_bot.dialogue.access import find_order, offer_a_person
from support_bot.dialogue.turn import Turn
from support_bot.domain.flow import Step, flow
from support_bot.domain.lines import CHANGES
from support_bot.domain.orders import Order
from support_bot.domain.slots import Pick, Reason
from support_bot.flows.escalation import for_staff
from support_bot.flows.quotes import delivery_times, dispatch_times, late_parcel_advice
from support_bot.flows.status import is_being_traced, is_on_its_way, is_overdue, is_stuck, status_of

MOST_LISTED = 8


def _may_be_lost(turn: Turn, order: Order) -> bool:
    is_recent = order.delivered and turn.shop.today() - order.delivered <= timedelta(7)
    return is_on_its_way(turn, order) or bool(is_recent)


@flow("order_status", agent="tech_support", offered_to=["tech_support", "billing"], fits=is_on_its_way)
def lookup_order(turn: Turn, order: str = "", reason: Reason | None = None) -> Step:
    """One order's status, tracking, items and total."""
    found = find_order(turn, order)
    is_missing = found.status == "delivered" and reason in ("lost", "missing", "unclear")
    if turn.frame.flow == "order_status" and (is_missing or is_overdue(turn, found) or is_stuck(turn, found)):
        turn.frame.slots.order = found.number
        return Step(switch_to="lost_parcel")
    status = status_of(turn, found)
    if found.status == "cancelled" and turn.frame.flow == "order_status":
        turn.frame.slots.order = found.number
        return Step(status, switch_to="refund_status")
    if found.partly_shipped:
        return Step(f"{status} {turn.say('orders.the_rest')}", ask=offer_a_person(turn))
    timing = _usual_times(turn, found)
    return Step(f"{status}\n{timing.text}".strip(), timing.sources, evidence=_described(turn, found))


def _usual_times(turn: Turn, order: Order) -> Step:
    """For an order with no date of its own. The time to dispatch is given only if they ask again."""
    status, last = turn.order_state(order).status, turn.memory.last
    if order.due:
        return Step()
    if status == "processing" and last and last.slots.order == order.number:
        return dispatch_times(turn)
    return delivery_times(turn) if status == "shipped" else Step()


@flow(agent="tech_support", offered_to=["tech_support"], fits=is_on_its_way)
def check_shipping_status(turn: Turn, order: str = "") -> Step:
    """When an order was shipped, by whom, its tracking number, and when it is due."""
    found = find_order(turn, order)
    return Step(f"{status_of(turn, found)} {turn.say('orders.journey', order=found)}".strip())


@flow("lost_parcel", agent="tech_support", fits=_may_be_lost)
def report_late_parcel(
    turn: Turn, order: str = "", reason: Reason | None = None, items: list[Pick] | None = None
) -> Step:
    """A whole parcel is late, lost, or marked as delivered and not there."""
    found = find_order(turn, order)
    status, has_sat = status_of(turn, found), is_stuck(turn, found)
    was_asked = any(each.slot == "reason" for each in turn.frame.utterances)
    is_a_part = items and len(items) < len(found.items)
    if found.status == "delivered" and (is_a_part or reason == "unclear") and not was_asked:
        turn.frame.slots.reason = "unclear"
        return Step(switch_to="refund")
    is_due = (
        found.shipped
        and not found.due
        and turn.shop.today() - found.shipped > timedelta(turn.shop.settings.returns.transit_days)
    )
    if not (found.status == "delivered" or has_sat or is_due or is_overdue(turn, found)):
        is_undated = found.status == "shipped" and not (found.due and found.due >= turn.shop.today())
        return Step(status, ask=offer_a_person(turn) if is_undated else None)
    if is_being_traced(turn, found):
        return for_staff(turn, "lost_parcel", turn.say("referral.being_traced", order=found))
    advice = late_parcel_advice(turn) if found.status == "delivered" else Step()
    apology = turn.say("referral.stuck" if has_sat else "referral.lost_parcel", order=found)
    text = "\n".join(filter(None, (status, advice.text, apology)))
    return for_staff(turn, "lost_parcel", text, advice.sources, facts=status)


@flow("order_question", agent="tech_support", offered_to=["tech_support", "billing", "account"])
def list_orders(turn: Turn, order: str = "") -> Step:
    """The customer's orders, with dates, items, totals and addresses."""
    orders = turn.shop.backend.orders_of(turn.customer) if turn.customer and not order else ()
    if len(orders) < 2:
        return Step(_described(turn, find_order(turn, order), with_address=True))
    coming = [
        each
        for each in orders[:MOST_LISTED]
        if is_on_its_way(turn, each) and turn.order_state(each).status != "cancelled"
    ]
    coming.sort(key=lambda each: each.due or date.max)
    shown = [*coming, *(each for each in orders[:MOST_LISTED] if each not in coming)]
    # With a date missing, which comes first is unknown.
    is_known = len(coming) > 1 and all(each.due for each in coming) and coming[0].due != coming[1].due
    lines = [_described(turn, each) for each in shown]
    return Step(
        turn.say(
            "orders.list", first=coming[0] if is_known else None, lines=lines, older=len(orders) - len(shown)
        )
    )


def _described(turn: Turn, order: Order, *, with_address: bool = False) -> str:
    sentences = [status_of(turn, order)]
    if not turn.customer:
        return " ".join([*sentences, turn.say("orders.address_is_private")] if with_address else sentences)
    state = turn.order_state(order)
    items = state.items if order.items else ()
    if any(action.kind in CHANGES for action in state.done):
        # The order's own total is that of what was first ordered.
        worth = sum(item.paid for item in items) if all(item.is_priced for item in items) else None
        sentences.append(turn.say("orders.changed_contents", order=order, items=items, worth=worth))
    else:
        sentences.append(turn.say("orders.contents", order=order))
    if with_address and state.address:
        sentences.append(turn.say("orders.address", address=state.address))
    return " ".join(sentences)
