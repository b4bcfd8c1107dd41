"""Turns the picked items into lines of the order and their new variants, or asks for what is missing."""

from collections.abc import Sequence
from dataclasses import dataclass

from support_bot.dialogue.access import offer_a_person
from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Ask
from support_bot.domain.flow import Step, Stop
from support_bot.domain.order_state import OrderState
from support_bot.domain.orders import Item, Product
from support_bot.domain.pricing import Quote, quote
from support_bot.domain.slots import Pick, line_key
from support_bot.flows.proposals import refuse
from support_bot.understanding.slots.items import named_items
from support_bot.understanding.slots.variants import is_in_stock, without_the_wrong_way
from support_bot.understanding.view import sold_as

MOST_VARIANTS = 12


@dataclass(frozen=True)
class Picked:
    item: Item
    # How many of it are still the customer's to change or claim.
    available: int
    pick: Pick


def picked_items(turn: Turn, state: OrderState, picks: list[Pick] | None, question: str) -> list[Picked]:
    """`question` names the reply that asks which. Only an order with one line left needs no asking."""
    available = {line_key(item): (item, count) for item, count in state.available}
    if not available or (picks and not available.keys() & {pick.line for pick in picks}):
        rule = "already_requested" if len(state.binding) > len(state.done) else "already_refunded"
        raise Stop(refuse(turn, rule, state.order))
    if picks is None and len(available) == 1:
        picks = [Pick(line=next(iter(available)))]
    if not picks:
        raise Stop(Step(ask=_which_items(turn, state, question)))
    return [Picked(*available[pick.line], pick) for pick in picks if pick.line in available]


def _which_items(turn: Turn, state: OrderState, question: str) -> Ask:
    """An answer that fits several of the items is not given the same list again, but only those."""
    lines, was_asked = state.available, turn.frame.ask and turn.frame.ask.slot == "items"
    fitting = named_items(turn.text, [item for item, _ in lines]) if was_asked else []
    if len(fitting) > 1:
        lines, question = [(item, count) for item, count in lines if item in fitting], "ask.which_of_these"
    labels = {line_key(item): turn.say("ask.item", item=item, count=count) for item, count in lines}
    text = turn.say(
        "ask.only_item" if len(lines) == 1 else question, order=state.order, options=labels.values()
    )
    return Ask(slot="items", question=text, options=labels)


def with_counts(
    turn: Turn, state: OrderState, picked: Sequence[Picked], question: str = "ask.count"
) -> list[tuple[Item, int]]:
    unknown = [
        each.item.model_copy(update={"quantity": each.available})
        for each in picked
        if not each.pick.count and each.available > 1
    ]
    if unknown:
        turn.frame.slots.items = [each.pick for each in picked]
        labels = {line_key(item): turn.say("ask.item", item=item, count=item.quantity) for item in unknown}
        text = turn.say(question, order=state.order, items=unknown)
        raise Stop(Step(ask=Ask(slot="items", question=text, options=labels)))
    return [(each.item, min(each.pick.count or 1, each.available)) for each in picked]


def new_variant(turn: Turn, picked: Picked, count: int) -> Product | None:
    """The variant that the customer wants instead. None if the shop has no other in stock."""
    current = sold_as(picked.item, turn.shop.catalogue)
    others = (
        [each for each in turn.shop.catalogue.variants(current.name) if each != current] if current else []
    )
    wanted = next((each for each in others if each.variant == picked.pick.variant), None)
    if wanted and is_in_stock(wanted, count):
        return wanted
    stocked = [each for each in others if is_in_stock(each, count)]
    if not (current and stocked):
        return None
    if not (stocked := without_the_wrong_way(turn.text, current, stocked)):
        raise Stop(Step(turn.say("changes.no_such_size", product=current), ask=offer_a_person(turn)))
    nearest = sorted(
        stocked, key=lambda each: -len(set(each.variant.split()) & set((wanted or current).variant.split()))
    )
    shown = [each for each in stocked if each in nearest[:MOST_VARIANTS]]
    slots = turn.frame.slots
    slots.items = [
        pick.model_copy(update={"variant": ""}) if pick == picked.pick else pick
        for pick in slots.items or [picked.pick]
    ]
    options = {each.variant: each.variant for each in shown}
    question = turn.say("ask.variant", product=current, options=options, more=len(stocked) > len(shown))
    sold_out = turn.say("changes.sold_out", product=wanted, today=turn.shop.today()) if wanted else ""
    raise Stop(Step(sold_out, ask=Ask(slot="variant", question=question, options=options)))


def priced(
    turn: Turn,
    kind: str,
    state: OrderState,
    lines: list[tuple[Item, int]],
    new: Sequence[tuple[Product, int]] = (),
    reason: str = "",
) -> Quote:
    catalogue = [each for product, _ in new for each in turn.shop.catalogue.variants(product.name)]
    return quote(kind, state, lines, new, reason, turn.shop.settings.returns, catalogue)


def named(turn: Turn, quoted: Quote, key: str = "items", among: Sequence[Item] = ()) -> list[str]:
    """Each line in words. Where `among` holds several of an item, even one of them gets its count."""
    several = {item.name for item in among if item.quantity > 1}
    return [
        turn.say("terms.item", name=line["name"], count=line["quantity"], is_a_part=line["name"] in several)
        for line in quoted.details[key]
    ]
