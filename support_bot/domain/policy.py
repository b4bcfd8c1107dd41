"""Pure rules: what may be done to an order, and when a person must decide."""

from decimal import Decimal

from support_bot.config.settings import Settings
from support_bot.domain.approval import holds
from support_bot.domain.lines import Lines, has_lines, is_same_price, recorded
from support_bot.domain.order_state import (
    OrderState,
    given,
    goods_given,
    is_about,
    owed,
    refunded_before,
    total,
)
from support_bot.domain.pricing import balance_of, is_unpriced
from support_bot.domain.records import BEFORE_SHIPPING, UNDER_WAY, Action
from support_bot.domain.slots import SHOPS_FAULT
from support_bot.domain.windows import in_warranty, request_day, window

__all__ = ["doubt", "given", "holds", "in_warranty", "is_replaced", "refusal", "window"]


def refusal(action: Action, order_state: OrderState, settings: Settings) -> str | None:
    """The name of the rule that forbids an action. Time is judged as of the customer's request."""
    order_state = order_state.without(action)
    if not is_about(action, order_state.order):
        return "not_yours"
    if action.kind in BEFORE_SHIPPING or has_lines(action):
        if order_state.status == "cancelled":
            return "already_cancelled"
        if any(other.kind == "cancel" for other in order_state.binding):
            return "already_requested"
    if action.kind in BEFORE_SHIPPING and order_state.status != "processing":
        return "already_shipped"
    if has_lines(action):
        if rule := _date_refusal(action, order_state, settings) or _item_refusal(action, order_state):
            return rule
    elif _is_for_duplicate_charge(action) and total([action]) > order_state.overcharge:
        return "already_refunded"
    if given(action) > order_state.refundable:
        can_be_offered_again = action.kind == "cancel" and action.state == "proposed"
        return "terms_changed" if can_be_offered_again else "already_refunded"
    return "already_requested" if _has_twin(action, order_state) else None


def is_replaced(action: Action, order_state: OrderState) -> bool:
    """Whether other requests have taken up the money or the items of one that failed."""
    others = order_state.without(action)
    # The source may show this very action's effect, so only the ledger's own claims count.
    items = tuple(item.model_copy(update={"refunded": 0}) for item in others.order.items)
    unrefunded = OrderState(others.order.model_copy(update={"items": items}), others.ledger)
    found = unrefunded.tally.find(recorded(action))
    is_claimed = any(map(recorded, others.binding)) and found is not None and _is_short(action, found)
    return sum(map(given, [action, *others.binding])) > others.paid or is_claimed or _has_twin(action, others)


def doubt(action: Action, order_state: OrderState) -> str | None:
    """What has changed since the terms were set, such that only a person should carry them out."""
    others, currency = order_state.without(action), order_state.order.currency
    if has_lines(action) and order_state.refunded_elsewhere > refunded_before([action]):
        return "Money has since been refunded elsewhere. Pay this only if that was for something else."
    if action.kind == "cancel" and not action.details.get("offered_by"):
        edits = total(row for row in others.ledger if row.kind == "edit_order" and row.state in UNDER_WAY)
        if edits:
            return f"An edit is still open, with {edits} {currency} to refund. Pay that once, as well."
        if others.refundable > (action.amount or 0):
            return f"More is owed than these terms say. Refund {others.refundable} {currency} in all."
    collected = sum(owed(row) for row in others.done if has_lines(row))
    if collected and action.amount and action.amount >= others.refundable:
        return f"They paid {collected} {currency} more for a change. Refund it too, if this leaves it out."
    return None


def _is_for_duplicate_charge(action: Action) -> bool:
    return action.kind == "refund" and action.details.get("reason") == "duplicate"


def _has_twin(action: Action, others: OrderState) -> bool:
    """Whether the same request is under way or done."""
    # An address may be changed back, and equal items may be claimed one at a time.
    twins = [other for other in others.binding if (other.kind, other.terms) == (action.kind, action.terms)]
    may_repeat = action.kind == "change_address" or has_lines(action)
    return not recorded(action) and any(twin.state != "done" or not may_repeat for twin in twins)


def _date_refusal(action: Action, order_state: OrderState, settings: Settings) -> str | None:
    if action.kind == "edit_order":
        return None
    order, day = order_state.order, request_day(action, settings)
    match window(order, settings.returns, day):
        case "not_started":
            return "not_delivered"
        case "closed":
            is_damaged = action.details.get("reason") == "damaged"
            is_covered = is_damaged and in_warranty(order, settings.returns, day)
            return None if is_covered else "window_closed"
    return None


def _item_refusal(action: Action, order_state: OrderState) -> str | None:
    lines = order_state.tally.find(recorded(action))
    if lines is None:
        return "terms_changed"
    is_by_choice = action.kind == "exchange" and action.details.get("reason") not in SHOPS_FAULT
    if (action.kind == "return" or is_by_choice) and any(item.final_sale for item, _ in lines):
        return "final_sale"
    if _is_short(action, lines):
        was_taken = any(each.available < each.item.quantity for each in order_state.tally.holdings)
        return "already_refunded" if was_taken else "terms_changed"
    if _is_nothing_left(action, order_state, lines):
        return "already_refunded"
    return "terms_changed" if _is_repriced(action, order_state, lines) else None


def _is_short(action: Action, lines: Lines) -> bool:
    return bool(sum(count for _, count in lines) < sum(line["quantity"] for line in recorded(action)))


def _is_nothing_left(action: Action, order_state: OrderState, lines: Lines) -> bool:
    """No item is available, or all that was paid has gone back. Free items can still be claimed then."""
    if action.kind == "edit_order":
        return not (lines or recorded(action, "new_items"))
    cost_money = any(item.paid or not item.is_priced for item, _ in lines)
    return not lines or (cost_money and not (order_state.refundable or action.amount or goods_given(action)))


def _is_repriced(action: Action, order_state: OrderState, lines: Lines) -> bool:
    """Any change of price needs new terms. After the yes, only one that would give too much back does."""
    if action.details.get("unpriced") or is_unpriced(action.kind, order_state, lines):
        return False
    if action.state == "proposed" and not all(
        any(is_same_price(line, item) for item, _ in lines) for line in recorded(action)
    ):
        return True
    fee = Decimal(action.details.get("fee", 0))
    return given(action) + fee - owed(action) > balance_of(action, lines, order_state.order.currency)
