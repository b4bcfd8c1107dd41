"""Makes outside text safe to store and to show."""

import re
from collections.abc import Iterator, Sequence

from support_bot.errors import InputError

# Control codes, lone surrogates and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
# What people put between a card's groups: spaces (some invisible), dashes and light punctuation.
_GAP = r"[\s.,;:/\\|_·•\-\u2010-\u2015\u2212\u00ad\u200b-\u200d\u2060]"
_DIGITS = re.compile(r"\d+")
_DIGIT_RUN = re.compile(rf"\d+(?:{_GAP}{{1,12}}\d+)*")
_SECURITY_CODE = re.compile(
    r"\b(?:cv[vcn]2?|ccv|csc|security (?:code|number))(?:\W{0,4}(?:is|code|number)\b){0,2}\W{0,4}(\d{3,4})\b",
    re.I,
)
_EXPIRY = r"(?:0?[1-9]|1[0-2]) ?[/.-] ?(?:20)?\d\d(?![/.-]?\d)"
# These mean a card's details only in a message that has a card.
_BESIDE_A_CARD = (
    re.compile(rf"(?<![\d/.-])({_EXPIRY})(?:{_GAP}{{1,4}}(\d{{3,4}})\b)?"),
    re.compile(r"\b(?:exp[a-z]*|valid)(?:\W{1,3}[a-z]{2,9}){0,2}\W{0,3}(\d{1,2}\W?\d{2,4}|\d\d)\b", re.I),
    re.compile(r"\b(?:code|cid|pin|back)(?: is)?\W{0,3}(\d{3,4})\b", re.I),
)
_AFTER_A_CARD = re.compile(rf"{_GAP}{{1,4}}(?:(\d\d{_GAP}{{0,3}}\d\d)\b{_GAP}{{0,4}})?(\d{{3,4}}\b)?")
_CARD_LENGTHS = range(13, 20)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


def email_address(text: str) -> str:
    """A customer's email, in the form in which it is stored."""
    if not re.fullmatch(r"[^@\s]{1,64}@[^@\s]{1,255}", email := printable(text).strip().lower()):
        raise InputError(f'The customer "{text[:80]}" is not an email address.')
    return email


def joined(texts: Sequence[str]) -> str:
    """One speaker's short sentences run on. Anything longer gets its own paragraph."""
    is_short = all("\n" not in text for text in texts) and sum(map(len, texts)) < 320
    return (" " if is_short else "\n\n").join(texts)


def mask_cards(text: str) -> str:
    """Leaves the last four digits of each card number, and nothing of its expiry date or security code."""
    cards = [places for run in _DIGIT_RUN.finditer(text) for places in _cards_in(run)]
    hidden = {place for places in cards for place in places[:-4]}
    details = [*_SECURITY_CODE.finditer(text)]
    if cards:
        details += [found for pattern in _BESIDE_A_CARD for found in pattern.finditer(text)]
        details += filter(None, (_AFTER_A_CARD.match(text, places[-1] + 1) for places in cards))
    for found in details:
        hidden.update(place for group in range(found.re.groups) for place in range(*found.span(group + 1)))
    if not hidden:
        return text
    return "".join("*" if place in hidden and each.isdigit() else each for place, each in enumerate(text))


def _cards_in(run: re.Match[str]) -> Iterator[list[int]]:
    """Where each card's digits are. An order number before a card, or a date after it, joins the same run."""
    groups = list(_DIGITS.finditer(run.string, *run.span()))
    for first in range(len(groups)):
        digits = ""
        for last, group in enumerate(groups[first : first + max(_CARD_LENGTHS)], first):
            digits += group[0]
            if len(digits) > max(_CARD_LENGTHS):
                break
            if _is_card(digits):
                yield [place for each in groups[first : last + 1] for place in range(*each.span())]


def _is_card(digits: str) -> bool:
    """It has a card's length and first digit, and passes the Luhn check."""
    if len(digits) not in _CARD_LENGTHS or not 2 <= int(digits[0]) <= 6:
        return False
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(value, 10)) for value in weighted) % 10 == 0
