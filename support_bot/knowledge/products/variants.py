"""A product's sizes, colours and other options, and which of them a question asks for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from support_bot.domain.names import singular
from support_bot.domain.orders import Product
from support_bot.knowledge.products.words import WORDS, Token, models, tokens

SIZES = ("xxxs", "xxs", "xs", "s", "m", "l", "xl", "xxl", "xxxl", "xxxxl", "xxxxxl")
_SIZE_WORDS = {"small": "s", "medium": "m", "med": "m", "larg": "l", "litr": "l", "liter": "l"}
_SCALES = frozenset(map(singular, WORDS["scale"]))
_SHADE = re.compile(rf" (?:{'|'.join(map(singular, WORDS['shade']))}) \S+")
_EXTRA = ("extra", "x", "xx", "xxx")


@dataclass(frozen=True)
class Choice:
    """What a question asks for, of one product."""

    # The variants that have all that was asked for.
    variants: tuple[Product, ...]
    # What was asked for, by the place of its option, spelt as the shop spells it.
    wanted: dict[int, list[str]]
    # What was asked for that no variant has, likewise.
    lacking: dict[int, str]

    @property
    def is_specific(self) -> bool:
        return bool(self.wanted or self.lacking)

    @property
    def values(self) -> list[str]:
        return [*(value for values in self.wanted.values() for value in values), *self.lacking.values()]


def is_size(value: str) -> bool:
    return any(word in SIZES or word[0].isdigit() for word in key(value))


def is_model(value: str) -> bool:
    """Whether it names what the variant is made for, as `Pixel 9` does."""
    return any(family not in _SCALES for family in models(key(value)))


def values_of(variant: Product) -> tuple[str, ...]:
    values = [value for _, value in variant.options] or re.split(r" / |, | - ", variant.variant)
    return tuple(value.strip() for value in values if value.strip() not in ("", "Default Title"))


def options_of(variants: Iterable[Product]) -> list[list[str]]:
    """The values that each option takes, with sizes from small to large."""
    options: list[dict[str, None]] = []
    for variant in variants:
        for place, value in enumerate(values_of(variant)):
            if place == len(options):
                options.append({})
            options[place][value] = None
    return [_in_size_order(list(values)) for values in options]


def choose(variants: Sequence[Product], text: str) -> Choice:
    """The text must not hold the product's name, whose words may also be colours or numbers."""
    said = sized(tokens(text))
    options = options_of(variants)
    wanted, lacking = {}, {}
    for place, values in enumerate(options):
        others = {word for each in options if each is not values for value in each for word in key(value)}
        if other_model := _other_model(values, said, text):
            lacking[place] = other_model
        elif found := _among(values, said):
            wanted[place] = found
        elif other := _other_value(values, [each for each in said if each.stem not in others]):
            lacking[place] = other
    fitting = (
        each
        for each in variants
        if all(set(values_of(each)[place : place + 1]) & set(values) for place, values in wanted.items())
    )
    return Choice(() if lacking else tuple(fitting), wanted, lacking)


def key(value: str) -> tuple[str, ...]:
    return tuple(token.stem for token in sized(tokens(value)))


def sized(said: list[Token]) -> list[Token]:
    """With one spelling for each size: `extra large` and `X-Large` become `xl`, and `2XL` becomes `xxl`."""
    found: list[Token] = []
    for token in said:
        stem = _SIZE_WORDS.get(token.stem, token.stem)
        if times := re.fullmatch(r"(\d)x([ls])", token.word):
            stem = "x" * int(times[1]) + times[2]
        while stem in SIZES and stem != "m" and found and found[-1].word in _EXTRA:
            extra = found.pop()
            stem, token = "x" * extra.word.count("x") + stem, token._replace(start=extra.start)
        found.append(token._replace(stem=stem))
    return found


def _in_size_order(values: list[str]) -> list[str]:
    keys = {value: key(value) or ("",) for value in values}
    if any(each[0] in SIZES for each in keys.values()):
        return sorted(values, key=lambda value: (*SIZES, keys[value][0]).index(keys[value][0]))
    numbers = {value: re.fullmatch(r"(\D*)(\d+(?:\.\d+)?) ?([a-zA-Z]*).*", value) for value in values}
    parts = {value: found.groups() for value, found in numbers.items() if found}
    # With several units, as in 250 ml and 1 L, the numbers do not give the order.
    if len(parts) == len(values) and len({unit for _, _, unit in parts.values() if unit}) <= 1:
        return sorted(values, key=lambda value: (parts[value][0], float(parts[value][1])))
    return values


def _among(values: list[str], said: list[Token]) -> list[str]:
    """The values that are said in full, or else by a part that is enough, as `20000` is for `20000mAh`."""
    line = f" {' '.join(token.stem for token in said)} "
    found = []
    for value in sorted(values, key=lambda each: -len(key(each))):
        spelt = f" {' '.join(key(value))} "
        if spelt.strip() and spelt in line:
            found.append(value)
            line = line.replace(spelt, " | ")
    if not found:
        shared = set.intersection(*(set(key(value)) for value in values)) if len(values) > 1 else set()
        # Dark blue is not light blue.
        telling = {word for word in _SHADE.sub("", line).split() if len(word) > 1} - shared
        overlaps = {value: len(telling.intersection(key(value))) for value in values}
        best = [value for value in values if overlaps[value] == max(overlaps.values()) > 0]
        # "The 15" is the iPhone 15, when there is also a 15 Pro.
        found = [one for one in best if not any(set(key(other)) < set(key(one)) for other in best)]
    return [value for value in values if value in found]


def _other_model(values: list[str], said: list[Token], text: str) -> str:
    """Such as `iPhone 15 Pro`, of a case that is made for the iPhone 15."""
    sold: dict[tuple[str, ...], str] = {}
    for value in filter(is_model, values):
        words = sized(tokens(value))
        sold |= {
            (family, *model): next(value[each.start : each.end] for each in words if each.stem == family)
            for family, model in models(key(value)).items()
        }
    for place, token in enumerate(said):
        for (family, mark, *_), name in sold.items():
            # "The 15" leaves out "iPhone".
            if token.stem == mark or (place and said[place - 1].stem == family):
                asked = models([family, *(each.stem for each in said[place:])][:5]).get(family)
                if asked and (family, *asked) not in sold:
                    return f"{name} {text[token.start : said[place + len(asked) - 1].end].title()}"
    return ""


def _other_value(values: list[str], said: list[Token]) -> str:
    """A size, amount or colour that is asked for, of the same sort as these values."""
    keys = [each for each in map(key, values) if each]
    has_letters = any(each[0] in SIZES for each in keys)
    has_numbers = any(set(each[:-1]) <= _SCALES and each[-1][0].isdigit() for each in keys)
    units = {each[1] for each in keys if len(each) == 2 and each[0][0].isdigit()}
    has_colours = bool(
        WORDS["colour"].intersection(token.word for value in values for token in tokens(value))
    )
    words = ["", *(token.stem for token in said), ""]
    for before, token, after in zip(words, said, words[2:], strict=False):
        is_number = token.word[0].isdigit() and token.stem not in SIZES
        if has_letters and token.stem in SIZES and not before[:1].isdigit():
            return token.stem.upper()
        if is_number and after in units:
            return next(
                re.sub(r"[\d.,]+", token.word, each, count=1) for each in values if after in key(each)
            )
        if is_number and has_numbers and before in _SCALES | {"in", "a", "an"}:
            return f"size {token.word}"
        if has_colours and token.word in WORDS["colour"]:
            shade = [each for each in WORDS["shade"] if singular(each) == before]
            return " ".join([*shade, token.word])
    return ""
