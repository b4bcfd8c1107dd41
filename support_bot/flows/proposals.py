"""The one way from a request to an action: policy, exact terms, and the customer's yes."""

from dataclasses import replace
from decimal import Decimal

from pydantic_core import to_jsonable_python

from support_bot.dialogue.codes import require_code
from support_bot.dialogue.turn import Confirmed, Turn
from support_bot.domain import policy
from support_bot.domain.flow import Step, flow
from support_bot.domain.order_state import OrderState
from support_bot.domain.orders import Order
from support_bot.domain.records import Action, new_reference
from support_bot.domain.tickets import Concern
from support_bot.flows.status import status_of
from support_bot.ledger.history import history_of

# These turn nothing down: the customer has it already, or can have it later.
_NOT_YET_OR_ALREADY = (
    "already_requested",
    "already_cancelled",
    "already_refunded",
    "not_delivered",
    "terms_changed",
)


def propose(
    turn: Turn,
    kind: str,
    terms: str,
    order: Order | None = None,
    amount: Decimal | None = None,
    **details: object,
) -> Step:
    """Offers an action, if policy allows. `terms` completes "I can ...", and `amount` is money back."""
    state = turn.order_state(order) if order else None
    owner = order.email if order else turn.customer
    if not owner or owner not in turn.conversation.known_emails:
        return Step(turn.say("account.sign_in"))
    if amount is not None and (amount < 0 or not order):
        raise ValueError("An amount cannot be negative, and needs the order that it is paid back from.")
    action = Action(
        id=new_reference("ACT"),
        conversation=turn.conversation.id,
        customer=owner,
        signed_in=turn.customer is not None,
        kind=kind,
        order=order.number if order else None,
        amount=amount,
        currency=order.currency if order and amount is not None else None,
        terms=terms,
        details=to_jsonable_python(
            details | {"refunded_before": str(state.surely_refunded_elsewhere if state else 0)}
        ),
        requested_at=turn.now,
    )
    if state and (rule := policy.refusal(action, state, turn.shop.settings)):
        return refuse(turn, rule, state.order)
    if (value := policy.given(action)) > turn.shop.settings.limits.hand_off_above:
        text = turn.say("action.too_large", action=action.but(amount=value))
        return Step(text, concern=Concern("high", "over_limit", terms))
    require_code(turn, owner)
    return Step(proposal=action.but(holds=_holds(turn, action, state)))


def refuse(turn: Turn, rule: str, order: Order) -> Step:
    text = turn.say(f"refusal.{rule}", order=order)
    if rule == "already_requested":
        text = f"{text} {status_of(turn, order)}"
    if rule in _NOT_YET_OR_ALREADY:
        return Step(text)
    turn.marks.append(("refused", order.email))
    return Step(f"{text} {turn.say('refusal.appeal')}", refused=True)


@flow(agent="billing")
def confirm_action(turn: Turn) -> Step:
    """Runs only after the rule for consent has read a yes. Policy is checked again as the turn is saved."""
    frame, action = turn.frame, turn.actions[turn.frame.proposal]
    if turn.consented is not frame:
        raise PermissionError
    turn.consented = None
    order = turn.shop.backend.order(action.order) if action.order else None
    if order and policy.refusal(action, turn.order_state(order), turn.shop.settings) == "terms_changed":
        turn.withdraw(frame)
        return Step(turn.say("action.new_terms", order=order), switch_to=frame.flow)
    turn.confirmed = Confirmed(frame.agent, action, order)
    if action.kind == "cancel":
        # It refunds all that was paid, so nothing else is left to do on that order.
        turn.memory.stack = [
            each for each in turn.memory.stack if each is frame or each.slots.order != action.order
        ]
    return Step()


@flow("offer", agent="billing", acts=True)
def restate_offer(turn: Turn) -> Step:
    """Terms that staff have offered."""
    offer = turn.actions.get(turn.frame.proposal)
    return (
        Step(proposal=offer)
        if offer and offer.state == "proposed"
        else Step(turn.say("chat.nothing_pending"))
    )


def _holds(turn: Turn, action: Action, state: OrderState | None) -> list[str]:
    """What this turn has confirmed or refused is not stored yet, and counts all the same."""
    with turn.executor.reading() as records:
        stored = history_of(turn.shop, records, action, state)
    unsaved = [turn.confirmed.action.but(confirmed_at=turn.now)] if turn.confirmed else []
    history = replace(
        stored,
        of_customer=[*stored.of_customer, *unsaved],
        of_shop_today=[*stored.of_shop_today, *unsaved],
        was_refused=stored.was_refused or ("refused", action.customer) in turn.marks,
        was_flagged=stored.was_flagged or any(each.reason in ("fraud", "legal") for each in turn.concerns),
    )
    return policy.holds(action, state, history, turn.shop.settings)
