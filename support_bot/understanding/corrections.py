"""The slots of the request under way that a message fills or corrects."""

from typing import Any

from support_bot.domain.conversation import Frame, Utterance
from support_bot.domain.orders import Order
from support_bot.domain.slots import Pick, Slots, line_key
from support_bot.understanding.message import Message
from support_bot.understanding.openers import means_as_well
from support_bot.understanding.rerouting import FAIRLY_SURE
from support_bot.understanding.slots.filling import request_slots
from support_bot.understanding.slots.items import named_items
from support_bot.understanding.slots.picks import item_picks
from support_bot.understanding.slots.reasons import asks_for_money_back
from support_bot.understanding.slots.tokens import phrases
from support_bot.understanding.view import View


def slot_changes(message: Message, view: View, frame: Frame) -> dict[str, Any]:
    flow, said = view.flows[frame.flow], Utterance(text=message.text, slot=view.asked)
    slots = request_slots(said, flow, frame.slots, view, message.facets)
    if flow.takes("remedy") and _asks_for_an_exchange(message, view):
        is_settled = frame.slots.remedy and view.asked != "confirm"
        slots.setdefault("remedy", frame.slots.remedy if is_settled else "exchange")
    order = view.order(frame.slots.order)
    if order and view.order(slots.get("order", "")) == order:
        del slots["order"]
    if order and flow.takes("items") and not slots.keys() & {"order", "candidates"}:
        known = Slots.model_validate(dict(frame.slots) | slots)
        picks = item_picks(
            said, frame.flow, known, _as_listed(order, said, view, known), view, message.facets
        )
        is_added = view.asked == "confirm" and means_as_well(message.text)
        slots["items"] = _joined(known.items, picks) if is_added else picks
    names_a_variant = view.asked == "variant" and any(pick.variant for pick in slots.get("items") or ())
    may_be_the_swap = names_a_variant or (view.asked == "variant" and message.is_question)
    if may_be_the_swap and slots.get("remedy") == "return" and not asks_for_money_back(message.text):
        # "Large, and I'll send this one back" and "is it free to send back?" are still about an exchange.
        del slots["remedy"]
    changes = {name: value for name, value in slots.items() if value != getattr(frame.slots, name)}
    return {} if _leaves_the_terms(changes, view, frame) else changes


def _asks_for_an_exchange(message: Message, view: View) -> bool:
    """As a reason for a return, "it's too big" only sounds like one."""
    if view.asked in ("reason", "confirm") and not any(each.has("swaps") for each in phrases(message.text)):
        return False
    return any(each.intent == "exchange" and each.confidence > FAIRLY_SURE for each in message.requests)


def _as_listed(order: Order, said: Utterance, view: View, known: Slots) -> Order:
    """Where the question listed only some of the items, "both" means those."""
    options = view.ask.options if view.ask and view.asked == "items" and not known.items else {}
    listed = tuple(item for item in order.items if line_key(item) in options)
    if listed and set(named_items(said.text, order.items)) <= set(listed):
        return order.model_copy(update={"items": listed})
    return order


def _joined(earlier: list[Pick] | None, later: list[Pick] | None) -> list[Pick] | None:
    return list({pick.line: pick for pick in (*earlier, *later)}.values()) if earlier and later else later


def _leaves_the_terms(changes: dict[str, Any], view: View, frame: Frame) -> bool:
    """Saying why they don't want it, or asking for the refund that a return ends in, changes nothing."""
    if not view.proposal:
        return False
    if changes.keys() == {"reason"}:
        return {frame.slots.reason, changes["reason"]} <= {None, "unfit", "unwanted"}
    return view.proposal.kind == "return" and changes == {"remedy": "refund"}
