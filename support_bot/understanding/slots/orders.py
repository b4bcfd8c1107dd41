"""Which order a customer means: by its number, or by what was in it and when."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import Any

from support_bot.domain.orders import Order, means, order_digits
from support_bot.understanding import entities
from support_bot.understanding.slots.counts import value_of
from support_bot.understanding.slots.items import named_items
from support_bot.understanding.slots.mentions import mentions
from support_bot.understanding.slots.tokens import Phrase, phrases, tokens
from support_bot.understanding.view import View

_LATEST = [
    f"{age} {thing}"
    for age in ("last", "latest", "newest", "recent")
    for thing in ("order", "parcel", "package", "purchase", "delivery")
]
_ANOTHER = [f"{other} {thing}" for other in ("other", "different", "wrong") for thing in ("order", "parcel")]
_DAYS = {"day": 1, "days": 1, "week": 7, "weeks": 7, "fortnight": 14, "month": 30, "months": 30}
_SET_APART = re.compile(
    r"(?<!t want to )\b(?:not|except|keep|keeping|instead of|rather than) ((?:(?:my|the|order|ord) )*\S+)",
    re.I,
)


def typed_orders(text: str, view: View, *, is_answer: bool = False) -> list[str]:
    """The order numbers in the text. One of the customer's own counts however it is written."""
    is_answer = is_answer or "@" in text
    text = entities.without_other_figures(text)
    codes = re.findall(r"[\w#-]*\d[\w-]*", text)
    own = [order.number for code in codes if len(order_digits(code)) > 2 and (order := view.order(code))]
    found = own + [
        each
        for each in entities.find_orders(text, is_expected=is_answer)
        if not view.order(each) and (not own or each[0] == "#" or _is_like(each, own[0]))
    ]
    apart = " ".join(_SET_APART.findall(text))
    wanted = [number for number in dict.fromkeys(found) if order_digits(number) not in apart]
    return wanted[: entities.MAX_ORDERS]


def match_order(text: str, view: View, among: Sequence[str] = (), current: str = "") -> dict[str, Any]:
    """The slots that a description fills. `among` holds the orders that the bot has just listed."""
    orders = [order for order in view.orders if order.number in among] or view.orders
    said = Phrase(tokens(text), "")
    apart = [means(code.split()[-1].strip(",.!"), orders) for code in _SET_APART.findall(text)]
    means_another = said.says(*_ANOTHER) or (said.says("other one") and not _holding(text, orders))
    if means_another and not any(apart):
        apart = [view.order(current or "".join(view.memory.orders[-1:]))]
    fitting = [order for order in orders if order not in apart]
    fitting = _holding(text, fitting) or _holding(text, view.orders) or fitting
    fitting = _dated(text, fitting, view.today, is_answer=bool(among)) or fitting
    is_described = said.says("order that", "one that")
    was_cancelled = said.says("cancelled") and said.says("was", "been", "got")
    if among or is_described or was_cancelled:
        fitting = [order for order in fitting if _has_status(order, said)] or fitting
    slots: dict[str, Any] = {"every": True} if _means_every(text, fitting, is_answer=bool(among)) else {}
    if any(apart):
        slots["is_other"] = True
    elif said.says("it", "that", "them") and not is_described:
        slots["refers_back"] = True
    if fitting and (fitting != list(orders) or (len(view.orders) == 1 and _holding(text, fitting))):
        slots["candidates"] = [order.number for order in fitting]
    return slots


def _means_every(text: str, orders: Sequence[Order], *, is_answer: bool) -> bool:
    said = Phrase(tokens(text), "")
    is_about_orders = said.says("orders", "parcels") or (is_answer and len(said.tokens) <= 4)
    if is_about_orders and said.says("both", "all", "where"):
        return True
    if not said.says("both my", "both the", "both of"):
        return False
    # "Both my lamps" may be one lamp in each of two orders.
    named = named_items(text, [item for order in orders for item in order.items])
    return [sum(item.quantity for item in order.items if item in named) for order in orders] == [1, 1]


def _is_like(code: str, number: str) -> bool:
    return re.sub(r"\d", "0", code) == re.sub(r"\d", "0", number.upper())


def _holding(text: str, orders: Sequence[Order]) -> list[Order]:
    """The orders that hold the most of what the text names."""
    items = [item for order in orders for item in order.items]
    meant = set(named_items(text, items))
    named = [set(each.items) for each in mentions(text, items) if each.items]
    scores = [
        sum(bool(each & set(order.items)) for each in named) if meant & set(order.items) else 0
        for order in orders
    ]
    return [order for order, score in zip(orders, scores, strict=True) if score and score == max(scores)]


def _dated(text: str, orders: Sequence[Order], today: date, *, is_answer: bool) -> list[Order]:
    for phrase in phrases(text):
        if phrase.has("negators") and not phrase.says("order"):
            continue
        is_newest = is_answer and phrase.says("latest", "newest", "newer", "recent", "new", "last one")
        if is_newest or phrase.says(*_LATEST):
            return list(orders[:1])
        if is_answer and phrase.says("older", "oldest", "earlier", "earliest"):
            return list(orders[-1:])
        is_about_an_order = is_answer or phrase.says("order", "ordered", "placed", "bought")
        if is_about_an_order and (days := _days_ago(phrase)) is not None:
            return _nearest_to(days, orders, today)
    return []


def _nearest_to(days_ago: int, orders: Sequence[Order], today: date) -> list[Order]:
    """The further back a day is, the more loosely it is remembered."""
    gaps = [
        min(abs((today - day).days - days_ago) for day in (order.placed, order.delivered) if day)
        for order in orders
    ]
    return [order for order, gap in zip(orders, gaps, strict=True) if gap == min(gaps) <= 1 + days_ago / 2]


def _days_ago(phrase: Phrase) -> int | None:
    if phrase.says("today", "todays", "this morning", "just now", "just ordered", "just placed"):
        return 0
    if phrase.says("yesterday", "yesterdays", "last night"):
        return 1
    for count, unit in pairwise(phrase.tokens):
        if unit in _DAYS and (count == "last" or phrase.says("ago")):
            return _DAYS[unit] * (value_of(count) or (3 if count == "few" else 1))
    return None


def _has_status(order: Order, said: Phrase) -> bool:
    if said.says("not shipped", "not sent", "unshipped", "processing"):
        return order.status == "processing"
    if said.says("not arrived", "not come", "its way"):
        return order.status in ("processing", "shipped")
    return said.says(order.status) or (order.status == "delivered" and said.says("came", "arrived"))
