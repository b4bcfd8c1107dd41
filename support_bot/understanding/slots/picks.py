"""Reads the slot that depends on the order: which of its items, how many, and which variants instead."""

import re
from collections.abc import Sequence

from support_bot.domain.conversation import Utterance
from support_bot.domain.orders import Item, Order, Product
from support_bot.domain.slots import Pick, Slots, line_key
from support_bot.understanding.facets import Facets
from support_bot.understanding.slots.additions import adds_another_product, adds_something_unknown
from support_bot.understanding.slots.counts import Role, value_of
from support_bot.understanding.slots.items import foreign_words, match_items
from support_bot.understanding.slots.mentions import Mention, mentions
from support_bot.understanding.slots.orders import typed_orders
from support_bot.understanding.slots.tokens import is_plural, phrases, tokens
from support_bot.understanding.slots.variants import match_variant
from support_bot.understanding.view import View
from support_bot.understanding.vocabulary import WORDS

# Cosines: at which a word is taken for another name of an item, and by how much that item must lead the next.
SAME_THING, LEAD = 0.5, 0.1
_COMPARED = re.compile(r"the (?:bigger|larger|smaller|shorter|longer) (?!size)")
_NAME_ALONE = re.compile(r"(?:the|my) [a-z]+s\W*", re.I)


def item_picks(
    said: Utterance, flow: str, slots: Slots, order: Order, view: View, facets: Facets
) -> list[Pick] | None:
    """The picks, as these words leave them."""
    only_finds_the_order = said.slot in ("order", "email") and not _says_more(said, slots, view)
    if only_finds_the_order or said.slot in ("code", "condition"):
        return slots.items
    earlier, role = slots.items or [], _role(flow, slots)
    if earlier and said.slot in ("reason", "remedy", "variant"):
        picks = _recounted(said, earlier, role, order, view)
    else:
        picks = _named(said, flow, earlier, role, order, view, facets)
    if picks is None or (earlier and not picks):
        picks = slots.items
    if said.slot in ("items", "variant") and _is_only_a_count(said, earlier, view):
        return picks
    return picks and [_with_variant(pick, said, picks, order, view) for pick in picks]


def _is_only_a_count(said: Utterance, earlier: list[Pick], view: View) -> bool:
    """Whether it is a figure that answers "how many?", whatever sizes the item comes in."""
    words = [word for word in tokens(said.text) if word not in WORDS["common"] or value_of(word)]
    if not (earlier and len(words) == 1 and value_of(words[0])):
        return False
    was_asked_for_a_total = (
        view.frame and speaks_of_quantity(view.frame.story) and _is_asked_what_to_change(view)
    )
    return said.slot == "items" or bool(was_asked_for_a_total)


def speaks_of_quantity(text: str) -> bool:
    return any(each.has("quantity") or each.says("how many") for each in phrases(text))


def _says_more(said: Utterance, slots: Slots, view: View) -> bool:
    """An order's description may name other things in it, but a sentence beside its number is the request."""
    is_counted = any(pick.count for pick in slots.items or ())
    is_a_sentence = len(said.text.split()) > 5
    return is_a_sentence and not is_counted and bool(typed_orders(said.text, view, is_answer=True))


def _role(flow: str, slots: Slots) -> Role:
    if flow in ("cancel_order", "change_order"):
        return "edit"
    if slots.reason == "missing":
        return "missing"
    return "claim" if slots.reason in ("damaged", "wrong_item", "unclear") else "back"


def _recounted(
    said: Utterance, earlier: list[Pick], role: Role, order: Order, view: View
) -> list[Pick] | None:
    """Once the item is settled, the answer to an open question may still give its count."""
    lacks_a_count = said.slot == "remedy" and not earlier[0].count
    was_asked_what_to_change = said.slot == "variant" and _is_asked_what_to_change(view)
    if len(earlier) > 1 or not (lacks_a_count or was_asked_what_to_change):
        return None
    settled = [item for item in order.items if line_key(item) == earlier[0].line]
    return match_items(said.text, settled, earlier, role=role, is_answer=False)


def _is_asked_what_to_change(view: View) -> bool:
    """That question takes a count as well as a variant, and so lists no options."""
    return not (view.ask and view.ask.options)


def _named(
    said: Utterance, flow: str, earlier: list[Pick], role: Role, order: Order, view: View, facets: Facets
) -> list[Pick] | None:
    text, is_answer = said.text, said.slot == "items"
    was_vague = view.frame and any(each.has("vague") for each in phrases(view.frame.story))
    if is_answer and len(earlier) == 1 and was_vague and _NAME_ALONE.fullmatch(text):
        # After "a few", naming the item again does not mean all of them.
        return earlier
    if flow == "change_order" and not is_answer and _adds_something_else(text, order, view):
        return []
    picks = match_items(text, order.items, earlier, role=role, is_answer=is_answer)
    is_open = not earlier and len(picks or ()) <= 1 and said.slot in ("", "items")
    if is_open and not picks and role == "missing" and (short := _bought_in_that_number(text, order.items)):
        picks = match_items(text, [short], [], role=role, is_answer=is_answer)
    elif is_open and (things := foreign_words(text, order.items)):
        if alike := _most_alike(things, order.items, view, facets):
            picks = match_items(text, [alike], [], role=role, is_answer=is_answer)
        elif picks or flow == "cancel_order":
            picks = []
    if flow == "cancel_order" and not is_answer:
        return _part_to_cancel(text, order, picks)
    if picks and said.slot == "confirm" and len(picks) < len(earlier) and not _narrows(text, order):
        # A correction to one of several items leaves the others as they are.
        return list({pick.line: pick for pick in (*earlier, *picks)}.values())
    return picks


def _adds_something_else(text: str, order: Order, view: View) -> bool:
    return adds_something_unknown(text, order.items) or adds_another_product(
        text, order.items, view.catalogue
    )


def _bought_in_that_number(text: str, items: Sequence[Item]) -> Item | None:
    """Where no item is named, "I paid for three" means the only one that three were bought of."""
    found = mentions(text, items)
    figures = {value_of(word) for each in found if each.phrase.has("bought") for word in each.phrase.tokens}
    fitting = [item for item in items if item.quantity > 1 and item.quantity in figures]
    return fitting[0] if len(fitting) == 1 and not any(each.items for each in found) else None


def _most_alike(things: Sequence[str], items: Sequence[Item], view: View, facets: Facets) -> Item | None:
    """The item that a word such as "frying pan" means."""
    if view.catalogue.named(" ".join(things)):
        return None
    encode = facets.encoder.encode
    names = [encode((view.sold_as(item) or item).name) for item in items]
    scores = [max(float(encode(thing) @ name) for thing in things[:3]) for name in names]
    best, *rest = sorted(scores, reverse=True)
    return items[scores.index(best)] if best >= SAME_THING and best - max(rest, default=0) > LEAD else None


def _part_to_cancel(text: str, order: Order, picks: list[Pick] | None) -> list[Pick] | None:
    """None for the whole order, and an empty list if it is unclear how much of it is meant."""
    found = mentions(text, order.items)
    named = [each for each in found if each.items and not _describes_the_order(each)]
    if not named:
        return picks if picks == [] else None
    quantities = {line_key(item): item.quantity for item in order.items}
    is_whole = all(pick.count in (None, quantities[pick.line]) and pick.total is None for pick in picks or ())
    # "The little bag" may fit both of an order's bags, but it means one.
    is_clear = all(len(each.items) == 1 or any(map(is_plural, each.phrase.tokens)) for each in named)
    names_them_all = {item for each in found if not each.is_kept for item in each.items} == set(order.items)
    is_a_part = any(each.is_kept for each in named)
    # In "the lamp has a bulb, so cancel the bulbs", both are named and one is meant.
    is_in_doubt = picks is None and any(each.phrase.has("removes") and len(each.items) == 1 for each in named)
    wants_some = is_a_part or is_in_doubt or any(each.is_wished_for for each in named)
    if names_them_all and is_whole and is_clear and not wants_some:
        return None
    return picks if picks and (is_a_part or any(each.phrase.has("removes") for each in named)) else []


def _describes_the_order(mention: Mention) -> bool:
    """Whether it only says which order: "the order with the lamp", but not "the lamp from my order"."""
    phrase = mention.phrase
    return phrase.says("order", "parcel", "with") and not phrase.says("from", "off", "of", "without")


def _narrows(text: str, order: Order) -> bool:
    return any(each.is_spared or each.phrase.says("only", "just") for each in mentions(text, order.items))


def _with_variant(pick: Pick, said: Utterance, picks: Sequence[Pick], order: Order, view: View) -> Pick:
    item = next((each for each in order.items if line_key(each) == pick.line), None)
    if not (item and (current := view.sold_as(item))):
        return pick
    variants, text = view.variants_of(item), _words_on_its_variant(item, said, picks, order)
    # A correction such as "no, in red" changes what was about to be sent.
    proposed = [each for each in variants if each.variant == pick.variant and said.slot == "confirm"]
    is_answer = said.slot == "variant" and not (_is_asked_what_to_change(view) and pick.total)
    wanted = match_variant(text, next(iter(proposed), current), variants, is_answer=is_answer)
    is_taken_out = any(each.says("remove", "take out") or each.has("quantity") for each in phrases(text))
    if proposed and order.status == "processing" and (wanted == current or (is_taken_out and not wanted)):
        # It was never another variant that they wanted.
        left = item.quantity - pick.count if is_taken_out and pick.count else None
        return Pick(line=pick.line, count=pick.count, total=left if pick.total is None else pick.total)
    if not wanted or wanted == current or _names_another_product(text, wanted, order, view):
        return pick
    # "Two in red" may mean to swap two, or to have only two.
    return Pick(line=pick.line, count=pick.count if pick.total is None else None, variant=wanted.variant)


def _words_on_its_variant(item: Item, said: Utterance, picks: Sequence[Pick], order: Order) -> str:
    """Of several picked items, each has the words from its own mention up to the next one's."""
    lines = {pick.line for pick in picks}
    others = {each for each in order.items if each != item and line_key(each) in lines}
    if said.slot == "variant" and not others:
        return said.text
    asked_about = next((pick.line for pick in picks if not pick.variant), line_key(item))
    is_its_turn = said.slot != "variant" or asked_about == line_key(item)
    about = []
    for mention in mentions(said.text, order.items):
        phrase, words = mention.phrase, " ".join(mention.phrase.tokens)
        is_its_turn = item in mention.items or (is_its_turn and others.isdisjoint(mention.items))
        is_about_another = mention.is_spared and mention.items and item not in mention.items
        # In a story, "my tan has faded" names no shade.
        is_a_wish = not phrase.is_statement and (phrase.has("variant_cues") or len(phrase.tokens) <= 3)
        is_heard = is_a_wish or said.slot in ("variant", "remedy", "confirm")
        # "The smaller boots" says which pair, and asks for no other size.
        is_a_description = said.slot in ("", "items") and _COMPARED.match(words)
        if is_its_turn and is_heard and not (is_about_another or is_a_description):
            about.append(f"{phrase.link} {words}")
    return ", ".join(about)


def _names_another_product(text: str, wanted: Product, order: Order, view: View) -> bool:
    """Whether the text asks for a sister product, as "the travel mug in red" does of a plain mug."""
    own = set(tokens(wanted.name))
    known = {word for name in (wanted.variant, *(item.name for item in order.items)) for word in tokens(name)}
    unknown = set(tokens(text)) - own - known - WORDS["common"]
    names = (set(tokens(name)) for name in view.catalogue.named(text))
    return any(name & own and name & unknown for name in names)
