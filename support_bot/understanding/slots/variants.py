"""Which variant a customer wants in place of the one that they have."""

import re
from collections.abc import Sequence
from itertools import product

from support_bot.domain.names import singular
from support_bot.domain.orders import Product
from support_bot.understanding.slots.counts import value_of
from support_bot.understanding.slots.sizes import (
    Value,
    is_the_wrong_way,
    stepped,
    unit_of,
    with_measures,
    without_measures,
)
from support_bot.understanding.slots.tokens import Phrase, in_context, nearest, phrases, tokens, with_shades
from support_bot.understanding.vocabulary import NUMBERS, SHADES, WORDS

_COLOURS = {"black", "orange", *SHADES}.union(*SHADES.values())
_TINTS = {"light", "dark", "pale", "bright", "deep", "hot", "neon", "pastel"}
_PLAIN = WORDS["common"] | WORDS["generic"] | WORDS["variant_cues"]
# In a story, "small" is wanted only after one of these: "for a small", but not "it came up small".
_BEFORE_A_SIZE = {"", "a", "an", "size", *WORDS["determiners"], *WORDS["variant_cues"]} - {"is", "up"}
# Up to this, a figure without its unit is more likely a count than a measure.
_LIKELY_COUNT = 12


def match_variant(
    text: str, current: Product, variants: Sequence[Product], *, is_answer: bool
) -> Product | None:
    """An option that the text does not change stays as it is. None unless just one variant fits."""
    own, clauses = _values(current), phrases(text)
    alike = {values: each for each in reversed(variants) if len(values := _values(each)) == len(own)}
    sold = {word for each in alike.values() for word in tokens(each.variant)}
    said = [_wanted_words(phrase, current, sold, is_answer=is_answer) for phrase in clauses]
    said = [with_measures(with_shades(words, sold) if is_answer else words, own) for words in said]
    if not is_answer:
        said = [_without_bare_measures(words, [value for each in alike for value in each]) for words in said]
    wanted = _changes(said, own, list(reversed(alike)), is_answer=is_answer)
    # "Moss, or else grey" gives a second choice.
    has_second_choice = any(phrase.link in ("or", "otherwise") for phrase in clauses)
    if not wanted or (any(len(found) > 1 for found in wanted.values()) and not has_second_choice):
        return None
    combinations = product(*(wanted.get(place, [value]) for place, value in enumerate(own)))
    fitting = [alike[values] for values in combinations if values in alike]
    if not fitting or _asks_for_more(said, current, fitting, is_answer=is_answer):
        return None
    return next(filter(is_in_stock, fitting), fitting[0])


def without_the_wrong_way(text: str, current: Product, variants: Sequence[Product]) -> list[Product]:
    """Leaves out the smaller ones for someone who wants a larger one, and the reverse."""
    return [each for each in variants if not is_the_wrong_way(text, _values(current), _values(each))]


def is_in_stock(product: Product, quantity: int = 1) -> bool:
    """A product whose stock the shop does not count is taken to be there."""
    return product.stock >= quantity if product.stock is not None else product.available is not False


def _values(product: Product) -> tuple[Value, ...]:
    values = [value for _, value in product.options] or re.split(r" / |, | - ", product.variant)
    return tuple(tuple(map(singular, tokens(value))) for value in values)


def _wanted_words(phrase: Phrase, current: Product, sold: set[str], *, is_answer: bool) -> list[str]:
    """Leaves out what is turned down ("not red"), complained of ("too small") or counted ("2 of them")."""
    if phrase.link == "except" or (
        phrase.link in ("instead", "rather") and phrase.tokens[0] in ("of", "than")
    ):
        return []
    name, kept = set(map(singular, tokens(current.name))), []
    for before, word, after in in_context(phrase.tokens):
        if word in ("not", "no") and (
            after in WORDS["determiners"] or after not in WORDS["common"] - WORDS["wants"]
        ):
            break
        counts_the_item = (
            singular(after) in name and not is_answer and before not in ("size", "a", *WORDS["determiners"])
        )
        is_a_count = word.isdigit() and (
            after in ("of", "pair", "pairs")
            or counts_the_item
            or (phrase.has("quantity") and after not in sold and before != "size")
        )
        is_asked_for = (
            is_answer or before in _BEFORE_A_SIZE | sold or singular(before) in name or value_of(before)
        )
        is_a_complaint = word in ("s", "l") and (before in WORDS["degree"] or not is_asked_for)
        is_a_size = (after in WORDS["units"] or before in ("size", "a", "an")) and after not in (
            "size",
            "sizes",
        )
        if not (is_a_count or is_a_complaint):
            kept.append(str(NUMBERS.get(word, word)) if is_a_size else word)
    return kept


def _without_bare_measures(words: list[str], sold: Sequence[Value]) -> list[str]:
    """The 2 of "2 bags" is not the 2 lb bag. That of "2 lb" and of "the 2" is."""
    measures = {value for value in sold if unit_of(value)}
    plain = {word for value in sold if value not in measures for word in value}
    figures = {figure for figure, _ in measures if 0 < value_of(figure) <= _LIKELY_COUNT} - plain
    return [
        word
        for before, word, after in in_context(words)
        if word not in figures
        or (word, singular(after)) in measures
        or after in WORDS["units"]
        or before in ("a", "an", "size", "the")
    ]


def _changes(
    said: list[list[str]], own: Sequence[Value], sold: Sequence[Sequence[Value]], *, is_answer: bool
) -> dict[int, list[Value]]:
    """The values that the words ask for, by the place of their option."""
    wanted = {}
    for place, value in enumerate(own):
        choices = list(dict.fromkeys(values[place] for values in sold))
        others = [*own[:place], *own[place + 1 :]]
        other_units = set(map(unit_of, others)) - {"", *value}
        about_it = [without_measures(words, other_units) for words in said]
        # In an answer, "medium, and the shorter length" keeps its size.
        is_repeated = any(value in _longest(list(map(singular, words)), choices) for words in about_it)
        found = _named(about_it, value, choices, others)
        if not found and not (is_answer and is_repeated and len(own) > 2):
            found = stepped(said, value, choices)
        if found:
            wanted[place] = found
    # One figure cannot change two options.
    figures = [word for found in wanted.values() for word in found[0] if word[0].isdigit()]
    is_reused = any(
        figures.count(each) > max(1, sum(words.count(each) for words in said)) for each in figures
    )
    return {} if is_reused else wanted


def _asks_for_more(
    said: list[list[str]], current: Product, fitting: Sequence[Product], *, is_answer: bool
) -> bool:
    """Whether the words hold an option that no fitting variant has, as "navy green" does beside Navy."""
    known = {word for each in (current, *fitting) for word in tokens(f"{each.name} {each.variant}")}
    known |= {colour for colour, shades in SHADES.items() if shades & known}
    units = set(map(unit_of, _values(current))) - {""}
    for before, word, after in (each for words in said for each in in_context(words)):
        is_a_colour = word in _COLOURS or (word in _TINTS and after in _COLOURS)
        is_a_measure = word[0].isdigit() and after in units
        # The "beef" of "change it to beef 6 kg".
        is_a_target = before in WORDS["towards"] and after in known and word not in _PLAIN and not is_answer
        if word not in known and (is_a_colour or is_a_measure or is_a_target):
            return True
    return False


def _named(said: list[list[str]], own: Value, choices: list[Value], others: list[Value]) -> list[Value]:
    """The other values of one option that the words name, in the order in which they come."""
    known = {word for choice in choices for word in choice}
    # The words that every value has, such as the unit, tell none apart.
    shared = set.intersection(*map(set, choices))
    found: list[Value] = []
    for words in said:
        stems = [
            nearest(word, known) or singular(word)
            for word in _without(words, [value for value in others if len(value) > 1])
        ]
        if (whole := _longest(stems, choices)) and (rest := [each for each in whole if each != own]):
            found += rest
            continue
        heard = (set(_without(stems, [own])) & known) - set(own) - shared
        # The most words heard wins, and then the fewest left unsaid.
        scores = {
            choice: (len(heard & set(choice)), -len(set(choice) - heard - set(own) - shared))
            for choice in choices
            if heard & set(choice)
        }
        best = [choice for choice, score in scores.items() if score == max(scores.values())]
        found += [choice for choice in best if _figures_agree(choice, own, stems)]
    return list(dict.fromkeys(found))


def _figures_agree(choice: Value, own: Value, words: Sequence[str]) -> bool:
    """A shop with only an iPhone 16 case has none for an "iPhone 17"."""
    return all(word in words or word in own for word in choice if word[0].isdigit())


def _longest(words: Sequence[str], choices: list[Value]) -> list[Value]:
    """The values that are said whole. "16 Pro" is not also "16"."""
    found, place = [], 0
    while place < len(words):
        here = max(
            (each for each in choices if each and tuple(words[place : place + len(each)]) == each),
            key=len,
            default=(),
        )
        found += [here] if here else []
        place += len(here) or 1
    return found


def _without(words: Sequence[str], values: list[Value]) -> list[str]:
    text = f" {' '.join(words)} "
    for value in values:
        text = text.replace(f" {' '.join(value)} ", " ")
    return text.split()
