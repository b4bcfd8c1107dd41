"""Which of an order's items a customer means. Where the words can be read in two ways, none is picked."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from support_bot.domain.orders import Item
from support_bot.domain.slots import Pick, line_key
from support_bot.understanding.slots.counts import Counter, Role, value_of
from support_bot.understanding.slots.mentions import Mention, meant, mentions
from support_bot.understanding.slots.naming import of_the_kind, things
from support_bot.understanding.slots.tokens import Phrase, tokens
from support_bot.understanding.vocabulary import SIZES


def named_items(text: str, items: Sequence[Item]) -> list[Item]:
    """The items that the text is about, leaving out those that it sets apart."""
    return list(dict.fromkeys(item for each in meant(mentions(text, items)) for item in each.items))


def match_items(
    text: str, items: Sequence[Item], earlier: Sequence[Pick], *, role: Role, is_answer: bool
) -> list[Pick] | None:
    """The lines that the text picks, or None if it does not say."""
    is_a_bare_size = is_answer and " ".join(tokens(text)) in SIZES
    found = mentions(f"the {text}" if is_a_bare_size else text, items)
    wanted = meant(found)
    if wanted and len(items) > 1 and not is_answer:
        wanted = _without_those_set_apart(wanted, role)
        if not wanted:
            return None
    spared = {item for each in found if each.is_spared and each not in wanted for item in each.items}
    chosen = _chosen(wanted, spared, is_answer=is_answer)
    if chosen is None or (0 < len(chosen) < len(items) and not is_answer and _hints_at_others(found, chosen)):
        return None
    known = {pick.line: pick for pick in earlier}
    rest = [item for item in items if item not in spared]
    still_picked = [item for item in rest if line_key(item) in known]
    if (is_answer or not chosen) and any(
        _is_everything(each, len(still_picked or rest), is_answer=is_answer and not chosen) for each in found
    ):
        return [Pick(line=line_key(item), count=item.quantity) for item in rest] or None
    if not chosen:
        chosen = {item: [] for item in _implied(found, items, rest, still_picked)}
    is_mixed = role == "edit" and len(chosen) > 1 and any(each.phrase.has("swaps") for each in wanted)
    picks = []
    for item, about in chosen.items():
        if len(chosen) == 1:
            about = [each.phrase for each in found if each.phrase in about or each.items in ((), (item,))]
        pick = Counter(item, role, is_answer).counted(
            known.get(line_key(item), Pick(line=line_key(item))), about
        )
        # A total tells the flow that this line is taken out, while another is swapped.
        if is_mixed and pick.count and any(phrase.has("removes") for phrase in about):
            pick = pick.model_copy(update={"total": item.quantity - pick.count})
        picks.append(pick)
    return picks or None


def foreign_words(text: str, items: Sequence[Item]) -> list[str]:
    """The things that the text speaks of, if it names none of these items."""
    found = mentions(text, items)
    if any(each.items for each in found):
        return []
    return [thing for each in found for thing in things(each.phrase.tokens)]


def _implied(
    found: list[Mention], items: Sequence[Item], rest: list[Item], picked: list[Item]
) -> Sequence[Item]:
    """What a text that picks no item is about. `rest` and `picked` leave out those that it spares."""
    if len(items) == 1:
        return items
    if picked:
        return picked if len(picked) == 1 or len(rest) < len(items) else ()
    return rest if len(rest) == 1 and any(each.is_kept for each in found) else ()


def _without_those_set_apart(wanted: Sequence[Mention], role: Role) -> list[Mention]:
    """In "the lid wasn't there, only the pot and the stand", the stand came too."""
    kept, is_apart = list[Mention](), False
    for each in wanted:
        continues_a_list = role == "missing" and each.phrase.link == "and" and each.is_only_a_name
        follows_the_claim = role == "missing" and bool(kept) and each.phrase.tokens[0] in ("only", "just")
        is_apart = (
            (is_apart and continues_a_list)
            or (follows_the_claim and each.is_only_a_name)
            or _is_set_apart(each, role)
        )
        kept += [] if is_apart else [each]
    return kept


def _is_set_apart(mention: Mention, role: Role) -> bool:
    """Whether it may name what is all right: "I only need the lamp", or "the lamp came" of a short parcel."""
    phrase = mention.phrase
    is_counted = any(map(value_of, phrase.tokens))
    if is_counted or phrase.has("negators") or phrase.has("absent") or phrase.is_request:
        return False
    if role == "edit":
        return mention.is_wished_for and phrase.says("only", "just") and not phrase.says("in", "to", "for")
    if phrase.has("present") or phrase.says("got", "received", "sent"):
        return role == "missing" or phrase.says("only")
    return role == "back" and phrase.says("prefer", "prefers", "preferred")


def _chosen(
    wanted: Sequence[Mention], spared: set[Item], *, is_answer: bool
) -> dict[Item, list[Phrase]] | None:
    """Each item that is meant, with its phrases. None if they could be read in more than one way."""
    chosen: dict[Item, list[Phrase]] = {}
    certain = {each.items[0] for each in wanted if len(each.items) == 1}
    for mention in wanted:
        items = [item for item in mention.items if item not in spared] or list(mention.items)
        items = [item for item in items if item in certain] or items
        alike = of_the_kind(items, mention.phrase.tokens)
        # A customer who has just seen the list can be taken at their word.
        items = alike if is_answer else items
        means_them_all = mention.phrase.has("everything") and items == alike
        if (len(items) > 1 and not means_them_all) or (len(items) > 2 and mention.phrase.says("both")):
            return None
        for item in items:
            chosen.setdefault(item, []).append(mention.phrase)
    if len(chosen) <= 1 or is_answer:
        return chosen
    # A story names things in passing, so several count only as a list in a request.
    is_a_list = all(each.phrase.link in ("and", "plus", "n") or each.is_only_a_name for each in wanted[1:])
    is_asked_for = wanted[0].phrase.is_request and not any(each.is_wished_for for each in wanted)
    return chosen if is_a_list and is_asked_for else None


def _is_everything(mention: Mention, lines: int, *, is_answer: bool) -> bool:
    phrase = mention.phrase
    if mention.items or mention.is_spared or phrase.has("negators") or phrase.says("else"):
        return False
    is_whole = phrase.says("whole", "entire", "full") and phrase.says("lot", "order", "thing")
    if is_whole or phrase.says("everything", "the lot"):
        return True
    # Of one line, "all" and "both" are its count.
    is_all = is_answer and phrase.has("everything") and (lines == 2 or not phrase.says("both"))
    return is_all and (lines > 1 or phrase.says("things", "items", "order"))


def _hints_at_others(found: Sequence[Mention], chosen: Collection[Item]) -> bool:
    """Whether the text may mean an item that it does not name as the order does."""
    unspared = [each for each in found if not each.is_spared]
    # In "the sandals and the top", only one of the two may have been recognised.
    for first, second in pairwise(unspared):
        unnamed = second.phrase.tokens[:3] if first.items else first.phrase.tokens[-3:]
        # What was opened, as in "I opened the tube and the rod was bent", is the packaging.
        is_a_list = second.phrase.link == "and" and not first.phrase.says("opened", "unpacked", "unwrapped")
        if is_a_list and bool(first.items) != bool(second.items) and things(unnamed):
            return True
    is_single = sum(item.quantity for item in chosen) == 1
    # After a figure, "the rest" is the rest of that line.
    is_counted = not is_single and any(value_of(word) for each in found for word in each.phrase.tokens)
    is_only_praised = not any(each.items for each in unspared)
    for each in unspared:
        phrase = each.phrase
        if (phrase.means_the_rest and not is_counted) or phrase.says("the thing"):
            return True
        # In "the large fits, so I'll send one back", the one is not the large.
        is_another_one = not each.items and phrase.says("one") and (phrase.has("removes") or is_only_praised)
        if is_single and (is_another_one or phrase.says("both")):
            return True
    return False
