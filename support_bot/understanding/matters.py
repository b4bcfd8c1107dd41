"""One message can tell of two items with different troubles, and each needs terms of its own."""

from dataclasses import dataclass, replace

from support_bot.domain.slots import SHOPS_FAULT
from support_bot.understanding.classification import Detected
from support_bot.understanding.facets import Facets
from support_bot.understanding.parts import split
from support_bot.understanding.slots.items import named_items
from support_bot.understanding.slots.reasons import MOST_CLAUSES, match_reason
from support_bot.understanding.view import View

_TROUBLES = {"damaged", "wrong_item", "missing", "unwanted", "unfit"}
# "The lamp is missing, and you sent a vase" is one mistake. Either choice leads to the same terms.
_ONE_MATTER = ({"wrong_item", "missing"}, {"unwanted", "unfit"})


@dataclass
class _Matter:
    items: set[str]
    text: str


def separate_matters(request: Detected, view: View, facets: Facets) -> list[Detected]:
    """A request for each item, or none unless each has a plain reason that is unlike the others'."""
    matters = _by_item(request.text, view)
    if len(matters) < 2:
        return []
    reasons = [
        match_reason(view.masked(each.text), facets, is_answer=False).get("reason") for each in matters
    ]
    if len(_TROUBLES.intersection(reasons)) < len(matters) or set(reasons) in _ONE_MATTER:
        return []
    by_choice = "return_item" if request.intent == "refund" else request.intent
    return [
        replace(request, intent="refund" if reason in SHOPS_FAULT else by_choice, text=matter.text)
        for matter, reason in zip(matters, reasons, strict=True)
    ]


def _by_item(text: str, view: View) -> list[_Matter]:
    """A clause that names no new item goes with the one before."""
    matters = [_Matter(set(), "")]
    for part in split(text)[:MOST_CLAUSES]:
        items, latest = _named(part.text, view), matters[-1]
        if items and latest.items and all(items.isdisjoint(each.items) for each in matters):
            matters.append(_Matter(items, part.text))
        else:
            matters[-1] = _Matter(latest.items | items, f"{latest.text}, {part.text}".lstrip(", "))
    return matters


def _named(text: str, view: View) -> set[str]:
    """A guest's order is not known yet, so the catalogue stands in for it."""
    ordered = [item for order in view.orders for item in order.items]
    return {item.name for item in named_items(text, ordered)} if ordered else set(view.catalogue.named(text))
