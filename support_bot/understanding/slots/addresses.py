"""The address that a customer wants a parcel sent to, and their changes to one part of it."""

import re

from support_bot.domain.slots import Address
from support_bot.understanding.vocabulary import WORDS

MOST_CHARACTERS = 200


def _any_of(kind: str) -> str:
    return "|".join(sorted(WORDS[kind]))


_WORD = rf"(?!(?:{_any_of('prose')})\b)[^\W\d][\w'’.-]*"
_KIND = rf"(?:{_any_of('street_kinds')})\b(?: (?:[NS][EW]?|[EW])\b)?"
_HOUSE = r"(?<![\w#$£€.-])\d{1,5}[a-z]?(?:[-/]\d+[a-z]?)?"
_UNIT_WORD = r"\b(?:flat|apt|apartment|unit|suite|ste|floor)\b\.?"
_UNIT = re.compile(rf"{_UNIT_WORD} ?#?(?:\d\w{{0,4}}|[a-z]\d{{0,3}})\b", re.I)
_STREET = re.compile(
    rf"{_HOUSE},? (?:(?:{_WORD}|\d+(?:st|nd|rd|th)) ){{1,4}}{_KIND}"
    rf"|\bp\.? ?o\.? box \d+"
    # With no word such as "Road", only what follows tells a street from prose.
    rf"|{_HOUSE} {_WORD}(?: {_WORD}){{0,3}}(?=,.{{2,60}}\d)"
    rf"|(?-i:[A-ZÀ-Þ]){_WORD}(?: {_WORD}){{0,3}} \d{{1,4}}[a-z]?(?=, ?\d{{4}})"
    rf"|(?-i:(?:[A-Z][\w'’-]+,? ){{1,5}}){_KIND}(?=,)",
    re.I,
)
# The UK, Canada, Ireland, the Netherlands, and the countries that use only digits.
_POSTCODE = re.compile(
    r"\b(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|[a-z]\d[\dw] ?(?=\w{0,3}\d)[a-z\d]{4}"
    r"|\d{4} ?(?-i:[A-Z]{2})|\d{4,6}(?:-\d{3,4})?)\b",
    re.I,
)
NAMES_A_POSTCODE = re.compile(r"\b(?:zip|zipcode|post ?code|postal code)\b", re.I)
# A state such as OR or ME is written in capitals, and is no prose. Nor is the "and" of "Brighton and Hove".
_END = re.compile(
    r"[!?()]|\.(?:\s+|$)(?<!\bSt\. )(?<!\bCo\. )(?<!\bApt\. )|\n\n|\S+@| [-–—] "
    rf"|\b(?!(?-i:ME)\b)(?:{_any_of('prose')}|and(?! (?-i:[A-Z][a-z]))"
    r"|many thanks|(?:\w+ )?regards|best wishes)\b",
    re.I,
)
_FILLER = re.compile(
    r"\b(?:(?:of )?(?:my |the )?order|address|is|it|s|to|the|my|one|at|as|send|ship|deliver)\b"
)
_TOWN = re.compile(r"[^,]*")
_COUNTRY_OR_FLAT = re.compile(rf"(?:,? (?:(?i:{_UNIT.pattern})|[A-ZÀ-Þ][\w'’-]+)){{0,3}}")
_CALLED_FORMER = re.compile(r"\W*(?:which )?(?:is|was) (?:\w+ )?(?:old|previous|wrong|billing)\b", re.I)
_NAME_BEFORE = re.compile(r"(?:(?:c/o |& |(?!I\b)[A-Z][\w'’&.-]* )*[A-Z][\w'’.-]*, )+$")


def match_address(text: str, earlier: Address | None, current: str = "") -> Address | None:
    """A whole new address, or the earlier one with a part changed. `current` is where it goes now."""
    text = " ".join(re.sub(r",?[ \t]*\n(?!\n)", ", ", text[-1000:]).split())
    found = [
        each
        for each in _addresses(text)
        if not (each.street.casefold() in current.casefold() and not each.unit and each.postcode in current)
    ]
    if len({each.street for each in found}) > 1:
        return None
    if found and (found[0].town or not (earlier and earlier.town)):
        return found[0]
    return _merged(earlier, text, found[0] if found else None) if earlier else _town_alone(text)


def with_new_postcode(current: str, text: str) -> Address | None:
    """The order's address, where the text corrects only its postal code."""
    old = match_address(current, None)
    if not (old and old.postcode and NAMES_A_POSTCODE.search(text)):
        return None
    prose = re.sub(r"(?:#|\w-|\border (?:number )?)\d+", " ", text, flags=re.I)
    codes = {code.upper() for code in _POSTCODE.findall(prose)} - {old.postcode.upper()}
    if len(codes) != 1 or any(map(str.isdigit, _POSTCODE.sub("", prose))):
        return None
    (code,) = codes
    is_alike = code.isdigit() == old.postcode.isdigit() and (
        not code.isdigit() or len(code) == len(old.postcode)
    )
    return (
        old.model_copy(update={"text": current.replace(old.postcode, code), "postcode": code})
        if is_alike
        else None
    )


def _addresses(text: str) -> list[Address]:
    found, done = [], 0
    for street in _STREET.finditer(text):
        if street.start() < done:
            continue
        before = text[done : street.start()]
        lead = _lead(before)
        tail = _tail(text[street.end() :])
        done = street.end() + len(tail)
        if not (_is_former(before.removesuffix(lead)) or _CALLED_FORMER.match(text, done)):
            found.append(_parts(f"{lead}{street[0]}{tail}", street[0], tail))
    return [each for each in found if len(each.text) <= MOST_CHARACTERS]


def _lead(before: str) -> str:
    """What comes before a street and is part of the address: a name, a flat, or both."""
    # In "Unit 7 Canal Wharf", the figure that seems to be the house's is the unit's.
    unit = re.search(rf"(?:{_UNIT.pattern},?|{_UNIT_WORD}) $", before, re.I)
    flat = unit[0] if unit else ""
    name = _NAME_BEFORE.search(before.removesuffix(flat))
    # One capitalised word that opens the message, such as "Hi,", is no name.
    is_a_name = name and not _END.search(name[0]) and (name.start() or len(name[0].split()) > 1)
    return name[0] + flat if name and is_a_name else flat


def _is_former(before: str) -> bool:
    """Whether these words bring in an address that is not wanted, as "instead of" and "no longer at" do."""
    clause = re.split(r"[,.;:!?]| - |\b(?:so|but|and|now)\b", re.sub(r"n['’]t|dont", " not", before.lower()))[
        -1
    ]
    words = re.findall(r"[a-z]+", _FILLER.sub(" ", clause))
    return bool(WORDS["former"] & set(words[-1:]) or {"not", "longer", "used", "billing"} & set(words[-2:]))


def _tail(text: str) -> str:
    """What follows a street and is still the address: up to the prose, or just past the postcode."""
    tail = _END.split(text, maxsplit=1)[0]
    if postcode := _POSTCODE.search(_UNIT.sub(lambda unit: " " * len(unit[0]), tail)):
        # The town follows a postcode that comes first. Otherwise only a country or a flat does.
        has_town = tail[: postcode.start()].strip(" ,")
        after = (_COUNTRY_OR_FLAT if has_town else _TOWN).match(tail, postcode.end())
        tail = tail[: postcode.end()] + (after[0] if after else "")
    else:
        # A writer who capitalises the town has left it at "Leeds tomorrow".
        tail = re.sub(r"(\b[A-Z]\w+)(?: [a-z]+)+\W*$", r"\1", tail)
    return tail.rstrip(" ,.;")


def _parts(text: str, street: str, tail: str) -> Address:
    unit, postcode = _UNIT.search(text), _POSTCODE.search(_UNIT.sub("", tail))
    town = _POSTCODE.sub("", _UNIT.sub("", tail)).strip(" ,")
    return Address(
        text=text,
        unit=unit[0] if unit else "",
        street=street,
        town=town if re.search(r"[^\W\d]{3}", town) else "",
        postcode=postcode[0] if postcode else "",
    )


def _town_alone(text: str) -> Address | None:
    tail = _tail(re.sub(r"^(?:(?:it['’]?s|that['’]?s|in|sorry|oh|the town is),? )+", "", text, flags=re.I))
    found = _parts(tail, "", tail)
    is_alone = len(tail) > len(text) / 2 and not _CALLED_FORMER.search(text)
    return found if found.town and found.postcode and is_alone else None


def _merged(earlier: Address, text: str, street: Address | None) -> Address | None:
    """Puts a corrected or missing part into the earlier address."""
    wanted = re.sub(r"\b(?:not|instead of) .*?(?:,|$)", " ", text, flags=re.I)
    unit, postcode = _UNIT.search(wanted), _POSTCODE.search(_UNIT.sub("", wanted))
    town = _town_alone(text)
    house = re.match(_HOUSE, earlier.street, re.I)
    number = re.findall(_HOUSE + r"\b", wanted, re.I)
    if street and not earlier.street:
        whole = f"{street.text}, {earlier.text}"
    elif street:
        whole = earlier.text.replace(earlier.street, street.text)
    elif town and not earlier.town:
        whole = f"{earlier.text}, {town.text}"
    elif unit and earlier.unit:
        whole = earlier.text.replace(earlier.unit, unit[0], 1)
    elif unit:
        whole = earlier.text.replace(earlier.street, f"{earlier.street}, {unit[0]}", 1)
    elif postcode and earlier.town and not re.search(r"\border\b|#", wanted, re.I):
        old, new = earlier.postcode, postcode[0]
        whole = earlier.text.replace(old, new) if old else f"{earlier.text} {new}"
    elif house and len(number) == 1 and (house[0] in text or re.search(r"\b(?:number|house)\b", text, re.I)):
        whole = earlier.text.replace(earlier.street, number[0] + earlier.street[house.end() :])
    elif not earlier.town and _is_a_place_name(text):
        whole = f"{earlier.text}, {text}"
    else:
        return None
    return next(iter(_addresses(whole)), None)


def _is_a_place_name(text: str) -> bool:
    is_short = re.fullmatch(rf"{_WORD}(?:,? {_WORD}){{0,2}}", text, re.I)
    return bool(is_short) and text[0].isupper() and text.lower() not in WORDS["common"]
