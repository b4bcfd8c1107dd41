"""The approval gate: every reason why an action that policy allows must still wait for staff."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from support_bot.config.settings import Settings
from support_bot.domain.lines import CHANGES, has_lines, recorded
from support_bot.domain.order_state import OrderState, given, has_same_stamp, owed
from support_bot.domain.orders import Order, order_digits, order_key
from support_bot.domain.pricing import balance_of, is_unpriced, worth
from support_bot.domain.records import BEFORE_SHIPPING, Action
from support_bot.domain.slots import SHOPS_FAULT
from support_bot.domain.windows import request_day, window


@dataclass(frozen=True)
class History:
    """What the approval gate weighs. The lists hold binding actions, so pending ones count."""

    now: datetime
    of_customer: Sequence[Action] = ()
    of_shop_today: Sequence[Action] = ()
    was_refused: bool = False
    was_flagged: bool = False
    # Replacements sent to this order's address, whoever asked for them.
    of_address: Sequence[Action] = ()
    # Actions under this order's number from when it had another email.
    of_earlier_owners: Sequence[Action] = ()
    holds_all: bool = False


def holds(action: Action, order_state: OrderState | None, history: History, settings: Settings) -> list[str]:
    """Every reason why an action must wait for staff."""
    if action.details.get("offered_by"):
        return []
    reasons = {"staff are approving every request for now": history.holds_all}
    if not _gives_nothing_away(action):
        reasons |= _about_the_customer(action, history) | _about_limits(action, history, settings)
    if order_state:
        order_state = order_state.without(action)
        reasons |= _about_the_order(action, order_state, history)
        if has_lines(action):
            reasons |= _about_the_items(action, order_state, settings)
    return [reason for reason, applies in reasons.items() if applies]


def address_key(address: str) -> str:
    """An address's digits and the start of its street: "12 Elm St" and "Jo, 12 Elm Street" give `12ELM`."""
    word = re.search(r"\d.*?([^\W\d_]{3})", address, re.S)
    return order_digits(address) + word[1].upper() if word else order_key(address)


def _about_the_customer(action: Action, history: History) -> dict[str, bool]:
    claims = [*history.of_customer, *history.of_address]
    return {
        "account deletion always needs approval": action.kind == "delete_account",
        "not signed in: write to the order's email before approving": not action.signed_in,
        "its skill always asks for approval": bool(action.details.get("needs_approval")),
        "follows a refusal": history.was_refused,
        "follows a fraud or legal ticket": history.was_flagged,
        "a repeat damage claim": _is_claim(action) and any(map(_is_claim, claims)),
    }


def _about_limits(action: Action, history: History, settings: Settings) -> dict[str, bool]:
    if not given(action):
        return {}
    limits = settings.limits
    since = history.now - timedelta(limits.approval_days)

    def is_over(actions: Sequence[Action]) -> bool:
        recent = [past for past in actions if (past.confirmed_at or since) > since]
        return _given_in_all(action, recent) > limits.approval_above

    allowed = f"{limits.approval_above} {settings.currency} in {limits.approval_days} days"
    over_by_email = is_over(history.of_customer)
    return {
        f"over the customer's limit of {allowed}": over_by_email,
        f"over the delivery address's limit of {allowed}": not over_by_email and is_over(history.of_address),
        "over the shop's daily total": _given_in_all(action, history.of_shop_today) > limits.daily_total,
        "not in the shop's currency": (action.currency or settings.currency) != settings.currency,
    }


def _about_the_order(action: Action, order_state: OrderState, history: History) -> dict[str, bool]:
    order, value = order_state.order, given(action)
    failed = [row for row in order_state.ledger if row.state == "failed"]
    if _gives_nothing_away(action):
        failed = [row for row in failed if row.amount and row.may_have_happened]
    unsure = order_state.possibly_refunded_elsewhere
    was_given_before = any(given(row) and has_same_stamp(row, order) for row in history.of_earlier_owners)
    return {
        "an earlier attempt on this order failed": bool(failed),
        "the warehouse already has this order": order.at_warehouse and action.kind in BEFORE_SHIPPING,
        "check that the refund on the order is the one made by hand, and not a second": (
            bool(value and unsure) and value > order_state.refundable - unsure
        ),
        "this order seems to have been refunded under another email": (
            bool(value or has_lines(action)) and was_given_before
        ),
    }


def _about_the_items(action: Action, order_state: OrderState, settings: Settings) -> dict[str, bool]:
    order, is_edit = order_state.order, action.kind == "edit_order"
    lines = order_state.tally.find(recorded(action)) or ()
    dates = "open" if is_edit else window(order, settings.returns, request_day(action, settings))
    is_offered = {
        "exchange": settings.returns.exchanges,
        "replace": settings.returns.replacements,
        "edit_order": settings.orders.edits,
    }
    # A finished edit's item is meant to leave the order. If the total has not moved, it may only be renamed.
    unmatched = [
        row
        for row in order_state.tally.unmatched
        if row.kind not in CHANGES or (row.amount and has_same_stamp(row, order))
    ]
    return {
        "the shop leaves this kind of request to staff": not is_offered.get(action.kind, True),
        "the delivery date is unknown, so check the return window": dates == "doubtful",
        "past the return window, but under warranty": dates == "closed",
        "part of the order was refunded elsewhere": order_state.refunded_elsewhere > 0,
        "part of the order has not shipped, so check that this item has": order.partly_shipped,
        "an earlier claim was for an item that the order no longer lists": bool(unmatched),
        "an item has no price, so set the amount": (
            bool(action.details.get("unpriced")) or is_unpriced(action.kind, order_state, lines)
        ),
        f"collect {owed(action)} {order.currency} from the customer before approving": owed(action) > 0,
        "not in the shop's currency": (
            bool(recorded(action, "new_items")) and order.currency != settings.currency
        ),
        "less was paid than these items cost": (
            action.kind == "exchange" and worth(lines, order.currency) > order_state.refundable
        ),
        "the order could lose a discount or free shipping": (
            is_edit and balance_of(action, lines, order.currency) > 0 and _may_have_a_discount(order)
        ),
    }


def _may_have_a_discount(order: Order) -> bool:
    """Free shipping counts. If the source does not say, so does a total that the items do not explain."""
    if order.discount or order.shipping == 0:
        return True
    explained = sum(item.paid for item in order.items) + (order.shipping or 0)
    return None in (order.discount, order.shipping) and explained != order.total


def _gives_nothing_away(action: Action) -> bool:
    """The shop keeps the goods of a cancelled order, so no limit applies if its owner is signed in."""
    return action.kind == "cancel" and action.signed_in


def _given_in_all(action: Action, others: Sequence[Action]) -> Decimal:
    return sum((given(each) for each in (action, *others) if not _gives_nothing_away(each)), Decimal(0))


def _is_claim(action: Action) -> bool:
    """Money or goods for a fault, with nothing coming back to prove it."""
    return action.kind not in ("return", *CHANGES) and action.details.get("reason") in SHOPS_FAULT
