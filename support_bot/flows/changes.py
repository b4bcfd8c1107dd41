"""Changes to an order that has not shipped: cancelling it, redirecting it, or editing its items."""

from support_bot.dialogue.access import find_order, offer_a_person
from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Ask
from support_bot.domain.flow import Step, Stop, flow
from support_bot.domain.order_state import OrderState
from support_bot.domain.orders import Item, Order, Product
from support_bot.domain.slots import Address, Pick, Remedy
from support_bot.flows.escalation import for_staff
from support_bot.flows.picking import Picked, named, new_variant, picked_items, priced, with_counts
from support_bot.flows.proposals import propose, refuse
from support_bot.flows.quotes import on_adding_items, on_adding_later
from support_bot.understanding.slots.additions import adds_another_product
from support_bot.understanding.slots.addresses import with_new_postcode
from support_bot.understanding.slots.picks import speaks_of_quantity
from support_bot.understanding.slots.variants import is_in_stock
from support_bot.understanding.view import sold_as


def _is_unshipped(turn: Turn, order: Order) -> bool:
    return order.status == "processing" and turn.order_state(order).status == "processing"


@flow("cancel_order", agent="tech_support", fits=_is_unshipped, acts=True)
def cancel_order(turn: Turn, order: str = "", items: list[Pick] | None = None) -> Step:
    """Cancel a whole order that has not shipped."""
    state = _unshipped(turn, find_order(turn, order))
    if items == []:
        picked_items(turn, state, items, "ask.items_to_cancel")
    if items and not _is_everything(state, picked_items(turn, state, items, "ask.items_to_cancel")):
        turn.frame.slots.remedy = "refund"
        return Step(switch_to="change_order")
    terms = turn.say(
        "terms.cancel",
        order=state.order.model_copy(update={"items": state.items if state.order.items else ()}),
        amount=state.refundable,
    )
    return propose(turn, "cancel", terms, state.order, state.refundable)


@flow("change_address", agent="tech_support", fits=_is_unshipped, acts=True)
def change_address(turn: Turn, order: str = "", address: Address | None = None) -> Step:
    """Send an order that has not shipped to another address."""
    found = find_order(turn, order)
    if turn.order_state(found).status in ("shipped", "delivered"):
        # Staff may be able to reach the carrier.
        return Step(turn.say("changes.address_is_fixed", order=found), ask=offer_a_person(turn))
    state = _unshipped(turn, found)
    # A guest is never shown the address, and once terms are turned down it is asked for whole.
    if not address and turn.customer and all(each.slot != "confirm" for each in turn.frame.utterances):
        address = with_new_postcode(state.address or "", turn.frame.story.replace(found.number, ""))
        turn.frame.slots.address = address
    if not (address and address.is_complete):
        name = "ask.address" if not address else "ask.town" if address.street else "ask.whole_address"
        return Step(ask=Ask(slot="address", question=turn.say(name, order=found, address=address)))
    terms = turn.say("terms.change_address", order=found, address=address.text)
    return propose(turn, "change_address", terms, found, address=address.text)


@flow("change_order", agent="tech_support", fits=_is_unshipped, acts=True)
def edit_order(
    turn: Turn, order: str = "", items: list[Pick] | None = None, remedy: Remedy | None = None
) -> Step:
    """Remove an item, change a quantity, or swap a size or colour, in an order that has not shipped."""
    found = find_order(turn, order)
    if found.status == "delivered" or (
        found.status == "shipped" and found.due is None and remedy == "exchange"
    ):
        turn.frame.slots.remedy = (
            "exchange" if remedy == "exchange" or any(pick.variant for pick in items or ()) else None
        )
        return Step(switch_to="exchange")
    state = _unshipped(turn, found)
    is_an_addition = not items and _adds_a_product(turn, found)
    if is_an_addition and (policy := on_adding_items(turn)).text:
        return Step(policy.text, policy.sources, ask=offer_a_person(turn))
    if is_an_addition or not turn.shop.settings.orders.edits:
        return for_staff(turn, "change_order", turn.say("referral.change_order"))
    picked = picked_items(turn, state, items, "ask.items_to_change")
    removed: list[tuple[Item, int]] = []
    added: list[tuple[Product, int]] = []
    for each in picked:
        _edit(turn, state, each, remedy, removed, added)
    if not added and removed == state.available:
        turn.frame.slots.items = None
        return Step(switch_to="cancel_order")
    quote = priced(turn, "edit_order", state, removed, added)
    facts = {"goods": named(turn, quote, among=state.items), "new_goods": named(turn, quote, "new_items")}
    had = dict(state.available)
    left = [had[item] - count for item, count in removed if not added]
    terms = turn.say("terms.edit_order", order=found, quote=quote, left=left, **facts)
    return propose(turn, "edit_order", terms, found, quote.amount, **quote.details)


def _adds_a_product(turn: Turn, order: Order) -> bool:
    """Whether they ask to add something that the order does not hold."""
    said = (turn.frame.story, turn.text)
    return any(adds_another_product(text, order.items, turn.shop.catalogue) for text in said)


@flow("special_request", agent="tech_support")
def offer_to_arrange(turn: Turn, query: str = "") -> Step:
    """Gift wrap, a note, a forgotten code or faster delivery, on an order that has been placed."""
    article = on_adding_later(turn, query)
    referral = turn.say("referral.after_the_policy" if article.text else "referral.special_request")
    text = f"{article.text}\n{referral}".strip()
    return Step(text, article.sources, ask=offer_a_person(turn))


def _edit(
    turn: Turn,
    state: OrderState,
    picked: Picked,
    remedy: Remedy | None,
    removed: list[tuple[Item, int]],
    added: list[tuple[Product, int]],
) -> None:
    """Adds one line's change to what is removed and added."""
    item, pick = picked.item, picked.pick
    if pick.total is not None and pick.total > picked.available and not pick.variant:
        product, more = sold_as(item, turn.shop.catalogue), pick.total - picked.available
        if not (product and is_in_stock(product, more)):
            raise Stop(Step(turn.say("changes.no_more", item=item), ask=offer_a_person(turn)))
        added.append((product, more))
    elif speaks_of_quantity(turn.frame.story) and not (pick.variant or pick.count) and pick.total is None:
        turn.frame.slots.items = turn.frame.slots.items or [pick]
        question = turn.say("ask.total", item=item, count=picked.available)
        raise Stop(Step(ask=Ask(slot="variant", question=question)))
    elif pick.variant or (remedy == "exchange" and pick.total is None):
        ((_, count),) = with_counts(turn, state, [picked])
        if not (product := new_variant(turn, picked, count)):
            raise Stop(Step(turn.say("changes.no_other", item=item), ask=offer_a_person(turn)))
        removed.append((item, count))
        added.append((product, count))
    elif remedy == "refund" or pick.total not in (None, picked.available):
        removed += with_counts(turn, state, [picked], "ask.count_to_remove")
    else:
        turn.frame.slots.items = turn.frame.slots.items or [pick]
        raise Stop(Step(ask=Ask(slot="variant", question=turn.say("ask.change", item=item))))


def _unshipped(turn: Turn, order: Order) -> OrderState:
    state = turn.order_state(order)
    if state.status != "processing":
        raise Stop(
            refuse(turn, "already_cancelled" if state.status == "cancelled" else "already_shipped", order)
        )
    return state


def _is_everything(state: OrderState, picked: list[Picked]) -> bool:
    return len(picked) == len(state.available) and all(
        each.available == 1 or (each.pick.count or 0) >= each.available for each in picked
    )
