"""Staff approve a request for an amount of their own, which the customer must then accept."""

from decimal import Decimal

from support_bot.domain import policy
from support_bot.domain.lines import Recorded, recorded
from support_bot.domain.order_state import OrderState
from support_bot.domain.pricing import rounded_down
from support_bot.domain.records import Action, new_reference
from support_bot.errors import InputError, StateError
from support_bot.ledger.notices import add_notice
from support_bot.shop.shop import Shop
from support_bot.store.queries import Records


def needs_amount(action: Action) -> bool:
    """A replacement gives no money back, so it can be approved with no price."""
    return bool(action.details.get("unpriced")) and action.amount is None and action.kind != "replace"


def make_offer(
    shop: Shop, records: Records, request: Action, order_state: OrderState | None, amount: Decimal
) -> Action:
    """Withdraws a request that staff have decided, and proposes it again for this amount."""
    if not order_state or not (request.amount or needs_amount(request)):
        raise InputError(f"{request.id} gives no money back, so it takes no amount. Nothing changed.")
    _check_amount(request, order_state, amount)
    conversation = records.interrupt(request.conversation)
    if not (conversation and request.customer):
        raise StateError(f"{request.id} has no customer left to accept another amount. Nothing changed.")
    for other in records.actions_in(conversation.id):
        if other.state == "proposed" and other.details.get("offered_by"):
            raise StateError(f"The customer has yet to answer the offer {other.id}. Nothing changed.")

    now, currency = shop.clock(), order_state.order.currency
    # The fee is dropped from the details, since staff name the very sum that goes back.
    details = {key: value for key, value in request.details.items() if key != "fee"} | {
        "offered_by": request.decided_by,
        "asked_at": request.requested_at.isoformat(),
        "refunded_before": str(order_state.without(request).surely_refunded_elsewhere),
    }
    offer = request.but(
        id=new_reference("ACT"),
        state="proposed",
        amount=rounded_down(amount, currency),
        currency=currency,
        details=details,
        holds=[],
        requested_at=now,
        confirmed_at=None,
    )
    goods, new_goods = ([*map(_counted, recorded(offer, key))] for key in ("items", "new_items"))
    offer = offer.but(terms=shop.say("offer.terms", action=offer, goods=goods, new_goods=new_goods))
    if rule := policy.refusal(offer, order_state.without(request), shop.settings):
        raise StateError(f"{request.id} no longer passes policy ({rule.replace('_', ' ')}). Nothing changed.")
    records.save_action(request.but(state="withdrawn", note=f"Replaced by the offer {offer.id}."))
    records.save_action(offer)
    if request.amount:
        # Else the customer could turn the offer down, and claim the rest in parts that need no approval.
        records.add_mark("refused", request.customer, now)
    add_notice(records, conversation, shop.say("offer.made", action=offer, request=request), now)
    return offer


def _check_amount(request: Action, order_state: OrderState, amount: Decimal) -> None:
    currency = order_state.order.currency
    most = request.amount or order_state.without(request).refundable
    if not (amount.is_finite() and 0 <= amount <= most):
        raise InputError(f"The amount must be from 0 to {most} {currency}, not {amount}. Nothing changed.")
    if amount != rounded_down(amount, currency):
        raise InputError(f"{amount} has more decimal places than {currency} has. Nothing changed.")
    if not amount and request.kind in ("refund", "return"):
        raise InputError(f"To give nothing back, reject {request.id}. Nothing changed.")


def _counted(line: Recorded) -> str:
    return f"{line['name']}" if line["quantity"] == 1 else f"{line['quantity']} x {line['name']}"
