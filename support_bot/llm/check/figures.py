"""Finds figures, dates, links and ids, and spells each one way: `money=>$50`, `date=1/4`."""

import re
from decimal import Decimal

FREE = "money=free"

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split(), start=2)}
_NUMBER_WORDS |= {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
_CURRENCIES = {"dollar": "$", "usd": "$", "euro": "€", "eur": "€", "gbp": "£"}
# Each unit as a count of another, so that 72 hours is 3 days.
_UNITS = {"second": (1, "s"), "minute": (60, "s"), "hour": (3600, "s"), "day": (86400, "s")}
_UNITS |= {"week": (604800, "s"), "month": (1, "month"), "year": (12, "month")}
_UNITS |= {"sec": _UNITS["second"], "min": _UNITS["minute"], "hr": _UNITS["hour"]}
_BOUNDS = {
    ">": "over|above|more than|longer than|exceeding|exceeds?|after|beyond|past",
    "≥": "at least|a minimum of|(?:starts?|starting) (?:at|from)|as (?:low|little) as",
    "<": "under|below|less than|before|by|until",
    "≤": "within|up to|at most|no more than|no later than|a maximum of",
}

_N = r"\d+(?:,\d{3})*(?:\.\d+)?"
_TO = r"(?: ?- ?| to | through | until )"
_MONTH = r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
_MONTH += r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tue|thu|fri)\b"
_CLOCK = r"(?:\d{1,2}(?::\d\d)? ?[ap]m\b|\d{1,2}:\d\d)"
_UNIT = rf"(?:{'|'.join(_UNITS)})"
_CURRENCY = rf"(?:{'|'.join(_CURRENCIES)})"

FIGURE = (
    rf"(?:(?P<bound>{'|'.join(_BOUNDS.values())}) (?:about |the next )?)?(?:"
    r"(?P<link>(?:https?://)?(?:[\w.+-]{1,64}@)?(?:[a-z0-9-]{1,63}\.){1,6}[a-z]{2,}\b(?:/[^\s)]*[\w/])?"
    r"|\d+-\w+-[\w-]+|\+?\d[\d ]{9,15}\d)"
    rf"|(?P<date>{_DAY} (?:of )?{_MONTH}|{_MONTH}\.? {_DAY})"
    rf"|(?P<weekday>{_WEEKDAY}(?:{_TO}{_WEEKDAY})?)"
    rf"|(?P<time>{_CLOCK}(?:{_TO}{_CLOCK})?)"
    rf"|(?P<money>[$€£] ?{_N}|{_N} ?(?:[€£]|{_CURRENCY}s?\b))"
    rf"|(?P<duration>{_N}(?:{_TO}{_N})?[ -]?"
    rf"(?:(?P<business>business|working)[ -]|calendar )?(?P<unit>{_UNIT})s?\b)"
    r"|(?P<id>#\d+|[a-z]+-?\d[\w-]*|\d+[a-z]+\d[\w-]*)"
    rf"|(?P<number>{_N}(?:{_TO}{_N})?(?: ?%| times\b)?)"
    r")(?P<more>\+| or more| and (?:up|over|above))?"
)
_KINDS = ("link", "date", "weekday", "time", "money", "duration", "id", "number")


def in_digits(text: str) -> str:
    text = re.sub(rf"\b({'|'.join(_NUMBER_WORDS)})\b", lambda word: str(_NUMBER_WORDS[word[0]]), text)
    text = re.sub(r"\b([2-9])0[ -]([2-9])\b(?! ?[ap]m)", r"\1\2", text)
    # "A day" is left alone, as it may mean "each day".
    one = r"\b(?:one|an?(?! (?:second|day|month|year)\b))[ -]"
    text = re.sub(rf"{one}(?=(?:business |working )?(?:{_UNIT}|{_CURRENCY})\b|to \d)", "1 ", text)
    return re.sub(rf"\bbetween ({_N}(?: ?[ap]m)?|{_CLOCK}) and ", r"\1 to ", text)


def spell(match: re.Match[str]) -> tuple[str, bool]:
    """The figure's term, and whether it is a limit, as "within 30 days" and "over $50" are."""
    kind = next(kind for kind in _KINDS if match[kind])
    text, said = match[kind], match["bound"] or ""
    bound = next((sign for sign, words in _BOUNDS.items() if re.fullmatch(words, said)), "")
    if match["more"]:
        bound = "≥"
    value = _value(kind, text, match)
    if kind in ("link", "id"):
        return f"{kind}={value}", False
    # "In 2 days", "within 2 days" and "over 2 days" all give a span, and "by Monday" a day.
    is_same_without_bound = {
        "duration": bound in ("<", "≤") or said == "over",
        "date": said == "by",
        "weekday": said == "by",
        "number": bound == "≤",
    }
    return f"{kind}={'' if is_same_without_bound.get(kind) else bound}{value}", bool(bound)


def _value(kind: str, text: str, match: re.Match[str]) -> str:
    numbers = [Decimal(number.replace(",", "")) for number in re.findall(_N, text)]
    match kind:
        case "link":
            return re.sub(r"^(https?://)?(www\.)?|/$", "", text)
        case "date":
            return f"{_MONTHS.index(re.findall(_MONTH, text)[0][:3]) + 1}/{numbers[0]}"
        case "weekday":
            return "-".join(day[:3] for day in re.findall(_WEEKDAY, text))
        case "time":
            clocks = re.findall(r"(\d+)(?::(\d\d))? ?([ap]m)?", text)
            return "-".join(
                f"{int(h) % 12 + 12 * (half == 'pm') if half else int(h)}:{m or '00'}"
                for h, m, half in clocks
            )
        case "money":
            name = re.findall(rf"[$€£]|{_CURRENCY}", text)[0]
            return f"{_CURRENCIES.get(name, name)}{numbers[0].normalize():f}"
        case "duration":
            count, unit = _UNITS[match["unit"]]
            span = "-".join(f"{(number * count).normalize():f}" for number in numbers)
            return f"{span} {'business ' if match['business'] else ''}{unit}"
        case "number":
            return "-".join(map(str, numbers)) + "".join(re.findall("%|times", text))
    return text


def kind_of(term: str) -> str:
    """Empty for a word."""
    return term.partition("=")[0] if "=" in term else ""


def size_of(term: str) -> float:
    """Orders figures of one kind. A date counts days from the start of its year."""
    if term == FREE:
        return 0
    numbers = [float(number) for number in re.findall(_N, term)]
    if kind_of(term) == "date":
        return (numbers[0] - 1) * 31 + numbers[1]
    return numbers[-1] * (30 * 86400 if term.endswith("month") else 1)
