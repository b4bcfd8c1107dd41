"""Which of an order's items some words name."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from support_bot.domain.names import singular
from support_bot.domain.orders import Item
from support_bot.understanding.slots.tokens import nearest, tokens, with_shades
from support_bot.understanding.vocabulary import NUMBERS, OPPOSITES, SIZES, WORDS


def best_fits(words: Sequence[str], items: Sequence[Item]) -> tuple[Item, ...]:
    """More than one item means that the words are ambiguous."""
    sold = {word for item in items for word in tokens(item.name)}
    known = {singular(word) for word in sold}
    said = [word for word in with_shades(words, sold) if word not in WORDS["common"]]
    ruled_out = {OPPOSITES.get(word) for word in words} - set(words)
    # "Power bank" and "powerbank" are the same thing, whichever the shop writes.
    joined = {singular("".join(pair)) for pair in pairwise(words)}
    matches = {}
    for item in items:
        stems, own = stems_of(item), set(tokens(item.name))
        # A word that names one item exactly is no typo for another.
        heard = [word for word in said if singular(word) in stems or singular(word) not in known]
        matched = {found for word in heard if (found := nearest(word, stems))} | (joined & own)
        # A near match of an option is too little to name an item by: "blocks" is no "black".
        guessed = set(map(singular, _option_words(item))) - set(map(singular, heard)) - joined
        is_named = any(len(word) > 2 and word.isalpha() for word in matched - guessed - WORDS["generic"])
        if not own & ruled_out and (is_named or _is_specified(item, words, has_rivals=len(items) > 1)):
            matches[item] = matched | (set(words) & own - WORDS["common"])
    # An item gives way to one that matches the same word and more.
    best = [
        item
        for item, own in matches.items()
        if not any(
            own & more and len(more) > len(own) and not _are_both_named(item, rival, words)
            for rival, more in matches.items()
        )
    ]
    # "The bag in blue" is no blue apron.
    if any(_is_called(item, words) for item in best):
        best = [item for item in best if matches[item] - set(map(singular, _option_words(item)))] or best
    is_a_tie = len({frozenset(matches[item]) for item in best}) == 1 and len(matches[best[0]]) > 1
    if is_a_tie and not _has_unknown_detail(said, known):
        best = [item for item in best if _is_named_in_full(item, matches[item])] or best
    return tuple(best)


def of_the_kind(items: Sequence[Item], words: Sequence[str]) -> list[Item]:
    """Those that are the thing named, if any are: "the tea" is Green Tea, and not a Tea Towel."""
    return [item for item in items if _is_called(item, words)] or list(items)


def stems_of(item: Item) -> set[str]:
    words = [word for word in tokens(item.name) if word not in WORDS["common"]]
    return {singular(word) for word in (*words, *("".join(pair) for pair in pairwise(words)))}


def things(words: Sequence[str]) -> list[str]:
    """What follows "my" or "the", unless it is something that any order has, such as "the parcel"."""
    runs = (words[place + 1 : place + 3] for place, word in enumerate(words) if word in WORDS["determiners"])
    return [
        " ".join(word for word in run if word not in WORDS["common"])
        for run in runs
        if run and run[0].isalpha() and run[0] not in WORDS["common"] and WORDS["generic"].isdisjoint(run)
        if not NUMBERS.keys() >= set(run)
    ]


def _is_specified(item: Item, words: Sequence[str], *, has_rivals: bool) -> bool:
    """Whether the words give its SKU, a measure such as "500 ml", or a size as in "the medium"."""
    name = tokens(item.name)
    if len(item.sku) > 4 and "".join(tokens(item.sku)) in "".join(words):
        return True
    if any(figure[0].isdigit() for figure, _ in set(pairwise(name)) & set(pairwise(words))):
        return True
    return has_rivals and any(
        before in ("size", "the") and word in name and (word[0].isdigit() or word in SIZES)
        for before, word in pairwise(words)
    )


def _kind(item: Item) -> str:
    """What it is, which the last word of a product's name says."""
    return singular(_product_words(item)[-1])


def _is_called(item: Item, words: Sequence[str]) -> bool:
    return _kind(item) in map(singular, words)


def _are_both_named(item: Item, rival: Item, words: Sequence[str]) -> bool:
    """Whether they are two things, as in "the lamp fell out of its shade" but not in "the lamp shade"."""
    is_one_name = _kind(item) == _kind(rival) or (_kind(item), _kind(rival)) in pairwise(map(singular, words))
    return _is_called(item, words) and _is_called(rival, words) and not is_one_name


def _is_named_in_full(item: Item, matched: Collection[str]) -> bool:
    """The first word is often a brand, which customers leave out."""
    return all(nearest(word, matched) or word in WORDS["common"] for word in _product_words(item)[1:])


def _product_words(item: Item) -> tuple[str, ...]:
    return tokens(item.name.partition(" - ")[0]) or ("",)


def _option_words(item: Item) -> tuple[str, ...]:
    return tokens(item.name.partition(" - ")[2])


def _has_unknown_detail(said: Sequence[str], stems: Collection[str]) -> bool:
    """Whether a word that no name has lies between two that one does, as in "the green metal bottle"."""
    known = [place for place, word in enumerate(said) if singular(word) in stems]
    between = said[known[0] : known[-1]] if known else ()
    return any(word.isalpha() and singular(word) not in stems for word in between)
