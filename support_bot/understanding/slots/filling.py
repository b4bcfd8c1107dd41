"""Runs the matchers for the slots that a flow takes, and that can be read before its order is known."""

from typing import Any

from support_bot.domain.conversation import Utterance
from support_bot.domain.flow import Flow
from support_bot.domain.slots import Slots
from support_bot.understanding import entities
from support_bot.understanding.facets import Facets
from support_bot.understanding.slots.addresses import match_address
from support_bot.understanding.slots.mentions import mentions
from support_bot.understanding.slots.orders import match_order, typed_orders
from support_bot.understanding.slots.reasons import (
    asks_for_money_back,
    match_change,
    match_condition,
    match_reason,
    match_remedy,
)
from support_bot.understanding.slots.tokens import phrases
from support_bot.understanding.view import View


def request_slots(said: Utterance, flow: Flow, earlier: Slots, view: View, facets: Facets) -> dict[str, Any]:
    text, asked = said.text, said.slot
    slots = _order_slots(said, earlier, view) if flow.takes("order") else {}
    if flow.takes("order") or flow.takes("email"):
        slots["email"] = entities.find_email(text)
    if flow.takes("address"):
        order = view.order(slots.get("order") or earlier.order)
        # The order's number is no house number.
        prose = text.replace(order.number, "") if order and earlier.address else text
        slots["address"] = match_address(prose, earlier.address, order.address if order else "")
    if flow.takes("contact"):
        slots["contact"] = entities.find_contact(text)
    if flow.takes("amount"):
        slots["amount"] = entities.find_amount(text)
    if asked == "condition":
        slots["condition"] = match_condition(text, facets)
    elif not entities.is_bare(text):
        said = said.model_copy(update={"text": view.masked(text)})
        slots |= _reason_slots(said, earlier, facets) if flow.takes("reason") else {}
        slots["remedy"] = _remedy(said, flow, earlier, facets) if flow.takes("remedy") else None
    return {name: value for name, value in slots.items() if value}


def _order_slots(said: Utterance, earlier: Slots, view: View) -> dict[str, Any]:
    is_answer = said.slot in ("order", "email")
    address = match_address(said.text, earlier.address) if earlier.address else None
    typed = [
        each
        for each in typed_orders(said.text, view, is_answer=is_answer)
        if not (address and each in address.text)
    ]
    # While an order is being discussed, a stray figure is more likely a size or a postcode.
    if typed and (
        is_answer or not earlier.order or view.order(typed[0]) or typed[0].startswith(("#", "ORD"))
    ):
        return {"order": typed[0]}
    settled = view.order(earlier.order)
    if not settled or said.slot == "order":
        among = list(view.ask.options) if said.slot == "order" and view.ask else []
        slots = match_order(said.text, view, among)
        # In an answer, "it" is whatever the bot asked about.
        return slots | {"refers_back": False} if said.slot else slots
    # Only "the other one", or another order's items, move off an order that is settled.
    if said.slot not in ("confirm", "items") or any(
        each.items for each in mentions(said.text, settled.items)
    ):
        return {}
    candidates = match_order(said.text, view, current=settled.number).get("candidates", [settled.number])
    return {} if settled.number in candidates else {"candidates": candidates}


def _reason_slots(said: Utterance, earlier: Slots, facets: Facets) -> dict[str, Any]:
    found = match_reason(said.text, facets, is_answer=said.slot == "reason")
    if said.slot in ("", "clarify", "reason"):
        return {"reason": found.get("reason"), "condition": earlier.condition or found.get("condition")}
    # Outside the request and its own question, a reason counts only if it is plain.
    is_volunteered = said.slot == "confirm" or (said.slot == "order" and not earlier.reason)
    is_plain = is_volunteered and found.get("reason") != "unclear"
    return {"reason": found.get("reason") if is_plain else None, "condition": earlier.condition}


def _remedy(said: Utterance, flow: Flow, earlier: Slots, facets: Facets) -> str | None:
    if flow.tool == "edit_order":
        is_open = said.slot in ("", "clarify") or (said.slot in ("items", "variant") and not earlier.remedy)
        return match_change(said.text, facets) if is_open else None
    if said.slot in ("order", "email") and earlier.remedy:
        return None
    if said.slot == "variant":
        remedy = match_remedy(said.text, facets, is_answer=False)
        return "return" if remedy in ("return", "refund") or asks_for_money_back(said.text) else None
    # "One" and "just the lid" answer which items, though the classifier hears "a new one".
    if said.slot == "items" and not any(
        each.is_request or len(each.tokens) > 3 for each in phrases(said.text)
    ):
        return None
    return match_remedy(said.text, facets, is_answer=said.slot == "remedy")
