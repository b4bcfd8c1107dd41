"""Tells more of an item that is in the order from something that is not in it."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile

from support_bot.domain.orders import Item
from support_bot.knowledge.products import ProductKnowledge
from support_bot.understanding.slots.counts import value_of
from support_bot.understanding.slots.naming import best_fits, stems_of
from support_bot.understanding.slots.tokens import nearest, phrases, tokens
from support_bot.understanding.view import sold_as
from support_bot.understanding.vocabulary import WORDS

_NAMES_NOTHING = set[str]().union(*WORDS.values())
_AFTER_A_NAME = {*WORDS["towards"], "on", "onto", "in", "before", "if", "as"}


def adds_another_product(text: str, items: Sequence[Item], catalogue: ProductKnowledge) -> bool:
    """Whether it asks to add something that the shop sells, and that is none of these items."""
    ordered = {sold.name for item in items if (sold := sold_as(item, catalogue))}
    for name in _added(text):
        named = catalogue.named(" ".join(name))
        if named and ordered.isdisjoint(named) and not _is_all_of_an_item(name, items):
            return True
    return False


def adds_something_unknown(text: str, items: Sequence[Item]) -> bool:
    """Whether it gives what is to be added a name, and none of these items has it."""
    return any(not best_fits(name, items) for name in _added(text))


def speaks_only_of(text: str, items: Sequence[Item]) -> bool:
    return _is_all_of_an_item(tokens(text), items)


def _is_all_of_an_item(words: Sequence[str], items: Sequence[Item]) -> bool:
    stems = {stem for item in items for stem in stems_of(item)}
    return all(_is_plain(word) or nearest(word, stems) for word in words)


def _added(text: str) -> Iterator[list[str]]:
    """The "spare lid" of "add a spare lid for the teapot". "Add one more" gives nothing."""
    for phrase in phrases(text):
        after = dropwhile(lambda word: word not in WORDS["more"], phrase.tokens)
        name = list(takewhile(lambda word: word not in _AFTER_A_NAME, dropwhile(_is_plain, after)))
        if name and not (phrase.is_request or phrase.has("negators")):
            yield name


def _is_plain(word: str) -> bool:
    return word in _NAMES_NOTHING or bool(value_of(word))
