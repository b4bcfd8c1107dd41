"""Finds the terms of return that articles state, and the settings that disagree with them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from support_bot.config.settings import Returns
from support_bot.knowledge.article import Article

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = (
    {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
    | {"a": 1, "hundred": 100}
)
# The fewest and the most days in each.
_UNITS = {"day": (1, 1), "week": (7, 7), "fortnight": (14, 14), "month": (28, 31), "year": (365, 366)}
_WORD = rf"\b(?:{'|'.join(_NUMBERS)})\b"
_LENGTH = re.compile(
    rf"(?P<range>\d+\s*(?:[-–]|to)\s*)?(?<!hours )(?P<number>\b\d{{1,4}}|{_WORD}(?:[ -]{_WORD})?)"
    rf"(?:\s*\(\d+\))?[\s\-‑]*(?:(?:calendar|full) )?(?P<unit>{'|'.join(_UNITS)})s?\b"
    r"(?P<rate> a (?:week|year))?",
    re.I,
)
_OF_RETURNS = (
    r"return\w*|(?:send|sent|bring|come|go|post|ship|mail)s? (?:\w+ ){0,3}back|money[- ]back"
    r"|changed? (?:your|of) mind|(?:for|get|request|claim) (?:a|your) (?:full )?refund"
    r"|(?:or|and) refunds?|refund (?:policy|window|period)"
)
_OF_OTHERS = (
    r"refund\w*|warrant\w*|guarantee\w*|repair\w*|process\w*|issue[ds]?|credited|appears?|inspect\w*"
    r"|money|paid|takes?(?! (?:back|returns))|allow(?!\w* returns)|label|expires?|valid|cancel\w*"
    r"|report\w*|dispatch\w*|repl(?:y|ies)"
)
_SUBJECT = re.compile(rf"\b(?:(?P<returns>{_OF_RETURNS})|{_OF_OTHERS})\b", re.I)
# As in "30-day returns" and "30 days to return", where what follows says what the time is for.
_POINTS_AHEAD = re.compile(r"(?:[ -](?!of |after |and )\w+)?[ -]|.*\bto (?:\w+ )?")
_FROM_DELIVERY = re.compile(r" (?:of|from|after) (?:the |your )?(?:date of )?(?:deliver|purchas|order)", re.I)
# Faults have their own rules, and a time that runs from our receipt is ours to keep.
_NOT_A_WINDOW = re.compile(r"\b(?:faulty|defect\w*|damaged|warranty|we (?:have )?receive)", re.I)

_WARRANTY = re.compile(r"\b(?:warrant(?:y|ies|ied)|guarantee[ds]?)\b", re.I)
_AMOUNT = re.compile(r"[$£€] ?(\d+(?:[.,]\d\d)?)|(\d+(?:[.,]\d\d)?) ?(?:[$£€]|(?:USD|GBP|EUR|CAD|AUD)\b)")
_CHARGE = re.compile(r"\b(?:fee|deduct\w*|charge[ds]?|costs?|taken? .{0,12}(?:from|off))\b", re.I)
_FREE_RETURNS = re.compile(r"\bfree returns?\b|\breturns?(?: \w+){0,2} (?:is|are) (?:always )?free\b", re.I)
_NO_EXCHANGES = re.compile(
    r"(?:\bno|\bnot|n['’]t|cannot|unable to)(?: (?:currently|offer|do|accept|make|direct))* exchanges?\b"
    r"|\bexchanges (?:are not|aren['’]t)",
    re.I,
)
_EXCHANGES = re.compile(
    r"\b(?:offer|accept|free|can|may|happy to|for an)(?: \w+){0,3} exchanges?\b(?! rate)"
    r"|\bexchanges are (?:free|accepted|available|welcome)",
    re.I,
)
# A rule for some items or places says nothing of the shop's usual terms.
_EXCEPTION = re.compile(
    r"\b(?:sale|clearance|gift cards?|personali[sz]ed|custom|international|outside|abroad|only|unless)\b",
    re.I,
)
_NEGATION = re.compile(r"\b(?:no|not|cannot)\b|n['’]t", re.I)
_SHOWN = 3


@dataclass(frozen=True)
class Window:
    words: str
    days: range


def contradictions(returns: Returns, articles: Iterable[Article]) -> list[str]:
    """One message for each setting that an article disagrees with: window, fee, exchanges or warranty."""
    articles = list(articles)
    checks: dict[str, Callable[[Returns, Article], Iterator[str]]] = {
        "window_days": _other_windows,
        "fee": _other_fees,
        "exchanges": _other_exchanges,
        "warranty_days": _other_warranties,
    }
    found = []
    for key, check in checks.items():
        quotes = [
            f'knowledge/{each.id}.md says "{words}"' for each in articles for words in check(returns, each)
        ]
        if quotes := list(dict.fromkeys(quotes)):
            value = getattr(returns, key)
            setting = "is not set" if value is None else f"is {str(value).lower()}"
            more = f" and {len(quotes) - _SHOWN} more" if quotes[_SHOWN:] else ""
            found.append(f"returns.{key} {setting}, but {', '.join(quotes[:_SHOWN])}{more}. Make them agree.")
    return found


def windows_in(title: str, body: str) -> Iterator[Window]:
    for heading, clause in _clauses(title, body):
        yield from (_window(length) for length in _lengths(clause) if _is_window(length, heading))


def _other_windows(returns: Returns, article: Article) -> Iterator[str]:
    for window in windows_in(article.title, article.body):
        if returns.window_days is None or returns.window_days not in window.days:
            yield window.words


def _other_fees(returns: Returns, article: Article) -> Iterator[str]:
    for heading, clause in _usual_terms(article):
        amounts = {Decimal((before or after).replace(",", ".")) for before, after in _AMOUNT.findall(clause)}
        is_of_returns = re.search(r"\b(?:return|restocking)", clause, re.I) or (
            re.search(r"\breturn", heading, re.I) and re.search(r"\b(?:refund|label)", clause, re.I)
        )
        if amounts and is_of_returns and _CHARGE.search(clause):
            if returns.fee not in amounts:
                yield clause
        elif returns.fee and _FREE_RETURNS.search(clause) and not _NEGATION.search(clause):
            yield clause


def _other_exchanges(returns: Returns, article: Article) -> Iterator[str]:
    for _, clause in _usual_terms(article):
        is_denied = bool(_NO_EXCHANGES.search(clause))
        is_offered = _EXCHANGES.search(clause) and not _NEGATION.search(clause)
        if is_denied if returns.exchanges else is_offered:
            yield clause


def _other_warranties(returns: Returns, article: Article) -> Iterator[str]:
    """Products can have warranties of different lengths, so one that agrees is enough."""
    stated = [
        _window(length)
        for _, clause in _clauses(article.title, article.body)
        if _WARRANTY.search(clause)
        and not re.search(rf"{_OF_RETURNS}|price|deliver(?:y|ed) in|business", clause, re.I)
        for length in _lengths(clause)
    ]
    if not any(returns.warranty_days in window.days for window in stated):
        yield from (window.words for window in stated)


def _usual_terms(article: Article) -> Iterator[tuple[str, str]]:
    for heading, clause in _clauses(article.title, article.body):
        if not (clause.endswith("?") or _EXCEPTION.search(clause) or _NOT_A_WINDOW.search(clause)):
            yield heading, clause.lstrip("-# ")


def _clauses(title: str, body: str) -> Iterator[tuple[str, str]]:
    """Pairs of a heading and a clause under it."""
    heading = title
    for line in re.split(
        r"\n\s*\n|\n(?=\s*(?:[-*#|]|\d+\.))|(?<=\?)\n", re.sub(r"(?m)^(#.*)$", r"\1\n", body)
    ):
        heading = line if line.lstrip().startswith("#") else heading
        plain = " ".join(re.sub(r"[*_]", "", line).split())
        for clause in re.split(r"[.;!](?:\s|$)|(?<=\?)\s|, (?:and|but) ", plain):
            yield heading, clause


def _lengths(clause: str) -> Iterator[re.Match[str]]:
    return (length for length in _LENGTH.finditer(clause) if not (length["range"] or length["rate"]))


def _window(length: re.Match[str]) -> Window:
    count, (fewest, most) = _count(length["number"]), _UNITS[length["unit"].lower()]
    return Window(length[0], range(count * fewest, count * most + 1))


def _is_window(length: re.Match[str], heading: str) -> bool:
    """The subject nearest to a length of time says what it is the time for."""
    before, after = length.string[: length.start()], length.string[length.end() :]
    if _NOT_A_WINDOW.search(length.string):
        return False
    earlier, later = [*_SUBJECT.finditer(before)], _SUBJECT.search(after)
    if later and (not earlier or _POINTS_AHEAD.fullmatch(after[: later.start()])):
        return bool(later["returns"])
    if earlier:
        return bool(earlier[-1]["returns"])
    is_yours = _FROM_DELIVERY.match(after) or re.search(
        r"(?:you have|^yes\W+(?:within|for|up to)) $", before, re.I
    )
    return bool(is_yours and re.search(_OF_RETURNS, heading, re.I))


def _count(number: str) -> int:
    if number.isdecimal():
        return int(number)
    values = [_NUMBERS[word] for word in re.split("[ -]", number.lower())]
    # "A thirty-day window" is thirty days, and "one hundred" is not a hundred and one.
    return values[-1] if values[0] == 1 else values[0] * 100 if values[1:] == [100] else sum(values)
