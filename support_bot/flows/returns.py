"""Returns, exchanges, and items that came damaged, wrong or not at all. The reason decides the remedies."""

from decimal import Decimal

from support_bot.dialogue.access import find_order, offer_a_person
from support_bot.dialogue.turn import Turn
from support_bot.domain import policy
from support_bot.domain.conversation import Ask
from support_bot.domain.flow import Step, Stop, flow
from support_bot.domain.order_state import OrderState
from support_bot.domain.orders import Order, Product
from support_bot.domain.pricing import rounded_down
from support_bot.domain.slots import SHOPS_FAULT, Condition, Pick, Reason, Remedy
from support_bot.flows.answers import quoted
from support_bot.flows.escalation import for_staff
from support_bot.flows.picking import Picked, named, new_variant, picked_items, priced, with_counts
from support_bot.flows.proposals import propose, refuse
from support_bot.flows.quotes import on_gifts_received
from support_bot.flows.status import is_being_traced, status_of
from support_bot.understanding.slots.variants import is_in_stock
from support_bot.understanding.view import sold_as

_REASONS = ("damaged", "unwanted", "unfit", "wrong_item", "missing", "lost")


def _can_go_back(turn: Turn, order: Order) -> bool:
    window = policy.window(order, turn.shop.settings.returns, turn.shop.today())
    return order.status != "cancelled" and window in ("open", "doubtful")


@flow("return_item", "refund", "exchange", agent="billing", fits=_can_go_back, acts=True)
def start_return(
    turn: Turn,
    order: str = "",
    items: list[Pick] | None = None,
    reason: Reason | None = None,
    remedy: Remedy | None = None,
    condition: Condition | None = None,
    amount: Decimal | None = None,
) -> Step:
    """Something that was delivered: send it back, exchange it, or report it damaged, wrong or missing."""
    state = turn.order_state(find_order(turn, order))
    has_variant = any(pick.variant for pick in items or ())
    if state.order.partly_shipped and state.status == "shipped" and reason in ("missing", "unclear"):
        # What seems to be missing may not have been sent yet.
        text = f"{status_of(turn, state.order)} {turn.say('orders.the_rest')}"
        return Step(text, ask=offer_a_person(turn))
    if reason == "unclear" and has_variant and (remedy == "exchange" or turn.frame.flow == "exchange"):
        # They want something other than what they ordered, so the shop did not send the wrong one.
        reason = turn.frame.slots.reason = None
    _check_timing(turn, state, reason, is_swap=remedy not in ("refund", "return"))
    if reason == "accident":
        return Step(turn.say("refunds.accident"), ask=offer_a_person(turn))
    if reason == "unclear" or not (
        reason or remedy in ("return", "exchange") or (has_variant and not remedy)
    ):
        return _choose(turn, "reason", _REASONS, order=state.order)
    picked = picked_items(turn, state, items, "ask.items" if reason in SHOPS_FAULT else "ask.items_back")
    if reason and reason in SHOPS_FAULT:
        return _claim(turn, state, picked, reason, remedy, amount)
    if remedy is None and has_variant and turn.frame.flow == "exchange":
        remedy = "exchange"
    if (
        remedy is None
        and turn.shop.settings.returns.exchanges
        and not all(each.item.final_sale for each in picked)
    ):
        return _choose(turn, "remedy", ("exchange", "return"), order=state.order, is_fault=False, names=[])
    picked = _returnable(turn, state, picked, condition)
    if remedy in ("exchange", "replacement"):
        return _exchange(turn, state, picked, reason or "")
    return _propose(turn, "return", state, picked, reason or "")


@flow("received_gift", agent="billing")
def help_with_a_gift(turn: Turn) -> Step:
    """They were given it, so they cannot name its order."""
    policy = on_gifts_received(turn)
    return Step(policy.text or turn.say("orders.no_details"), policy.sources, ask=offer_a_person(turn))


def _check_timing(turn: Turn, state: OrderState, reason: Reason | None, *, is_swap: bool) -> None:
    """Stops unless the order's goods can go back today."""
    order, returns, today = state.order, turn.shop.settings.returns, turn.shop.today()
    if state.status == "cancelled":
        raise Stop(refuse(turn, "already_cancelled", order))
    is_traced = order.status == "shipped" and is_being_traced(turn, order)
    if reason == "lost" or (is_traced and reason in (None, "unclear", "missing")):
        raise Stop(Step(switch_to="lost_parcel"))
    if order.status == "processing":
        raise Stop(
            Step(switch_to="change_order")
            if is_swap
            else Step(turn.say("refunds.not_shipped", order=order), switch_to="cancel_order")
        )
    if returns.window_days is None:
        raise Stop(for_staff(turn, turn.frame.flow, turn.say("refunds.for_staff")))
    window = policy.window(order, returns, today)
    if window == "not_started":
        raise Stop(refuse(turn, "not_delivered", order))
    if window == "closed" and policy.in_warranty(order, returns, today):
        if reason == "damaged":
            raise Stop(for_staff(turn, "warranty", turn.say("refunds.warranty", order=order)))
        if reason == "unclear" or (reason is None and turn.frame.flow == "refund"):
            raise Stop(_choose(turn, "reason", _REASONS, order=order))
    if window == "closed":
        raise Stop(refuse(turn, "window_closed", order))


def _returnable(
    turn: Turn, state: OrderState, picked: list[Picked], condition: Condition | None
) -> list[Picked]:
    """Leaves out what is on final sale. The terms state the shop's condition, so only doubt asks it."""
    kept = [each for each in picked if not each.item.final_sale]
    if not kept:
        raise Stop(refuse(turn, "final_sale", state.order))
    if turn.shop.settings.returns.condition and condition == "doubtful":
        raise Stop(Step(ask=Ask(slot="condition", question=turn.say("ask.condition"))))
    if turn.shop.settings.returns.condition and condition == "unmet":
        raise Stop(refuse(turn, "condition", state.order))
    if len(kept) < len(picked):
        turn.tell(
            turn.frame.agent,
            "refunds.final_sale_left_out",
            items=[each.item for each in picked if each not in kept],
        )
    return kept


def _claim(
    turn: Turn,
    state: OrderState,
    picked: list[Picked],
    reason: Reason,
    remedy: Remedy | None,
    at_most: Decimal | None,
) -> Step:
    """The shop is at fault, so nothing has to go back."""
    lines = with_counts(turn, state, picked)
    products = [(sold_as(item, turn.shop.catalogue), count) for item, count in lines]
    is_stocked = all(not product or is_in_stock(product, count) for product, count in products)
    can_replace = turn.shop.settings.returns.replacements
    if remedy == "exchange" and reason == "damaged" and any(each.pick.variant for each in picked):
        return _exchange(turn, state, picked, reason)
    if remedy in ("replacement", "exchange"):
        if not can_replace:
            return for_staff(turn, "replacement", turn.say("referral.replacement"))
        if is_stocked:
            return _propose(turn, "replace", state, picked, reason)
        question = turn.say("ask.refund_instead")
        return Step(
            ask=Ask(slot="remedy", question=question, options={"refund": turn.say("remedies.refund")})
        )
    has_chosen = (
        remedy == "refund"
        or at_most
        or (remedy and any(each.slot == "remedy" for each in turn.frame.utterances))
    )
    if can_replace and is_stocked and not has_chosen:
        # Of several items, two may each have a claim of their own.
        names = [item.name for item, _ in lines] if len(state.order.items) > 1 else []
        return _choose(
            turn, "remedy", ("replacement", "refund"), order=state.order, is_fault=True, names=names
        )
    return _propose(turn, "refund", state, picked, reason, at_most=at_most)


def _exchange(turn: Turn, state: OrderState, picked: list[Picked], reason: str) -> Step:
    offer_a_return = Ask(
        slot="remedy",
        question=turn.say("ask.return_instead"),
        options={"return": turn.say("remedies.return")},
    )
    if not turn.shop.settings.returns.exchanges:
        policy_on_it = quoted(turn, "Can I exchange an item?")
        return Step(
            policy_on_it.text or turn.say("referral.exchange"), policy_on_it.sources, ask=offer_a_return
        )
    new = []
    for each, (_, count) in zip(picked, with_counts(turn, state, picked), strict=True):
        if not (product := new_variant(turn, each, count)):
            return Step(turn.say("changes.no_other", item=each.item), ask=offer_a_return)
        new.append((product, count))
    return _propose(turn, "exchange", state, picked, reason, new)


def _propose(
    turn: Turn,
    kind: str,
    state: OrderState,
    picked: list[Picked],
    reason: str,
    new: list[tuple[Product, int]] | None = None,
    at_most: Decimal | None = None,
) -> Step:
    order, lines = state.order, with_counts(turn, state, picked)
    quote = priced(turn, kind, state, lines, new or (), reason)
    amount = quote.amount and rounded_down(min(quote.amount, at_most or quote.amount), order.currency)
    facts = {"order": order, "goods": named(turn, quote), "amount": amount, "quote": quote}
    terms = turn.say(
        "terms.unpriced" if amount is None and kind in ("refund", "return") else f"terms.{kind}",
        **facts,
        new_goods=named(turn, quote, "new_items"),
        kind=kind,
    )
    riders = turn.say(
        "terms.riders",
        kind=kind,
        reason=reason,
        quote=quote,
        order=order,
        count=sum(count for _, count in lines),
    )
    return propose(turn, kind, terms + riders, order, amount, **quote.details)


def _choose(turn: Turn, slot: str, values: tuple[str, ...], **facts: object) -> Step:
    table = {"reason": "reasons", "remedy": "remedies"}[slot]
    options = {value: turn.say(f"{table}.{value}") for value in values}
    question = turn.say(f"ask.{slot}", options=options.values(), **facts)
    return Step(ask=Ask(slot=slot, question=question, options=options))
