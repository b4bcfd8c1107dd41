"""Writes the chosen sentences and table rows as a customer should read them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from support_bot.knowledge.blocks import Row
from support_bot.knowledge.sentences import AMOUNT, PERIOD, Sentence, written
from support_bot.knowledge.terms import FILLER, stem, stems, subjects_in, words

_YES_OR_NO = re.compile(
    r"(?:yes|no|nope|never|sure|absolutely|of course|not yet|almost|(?:we|you|it) (?:do|can|does|is))"
    r"\s*(?:[,.!–—-]|$)|only ",
    re.IGNORECASE,
)
# Words of a heading or a column's name that do not limit what is under it.
_GENERAL = stems(
    "policy information details options ways times rates cost price fee service method troubleshooting"
)
_DECISIVE = frozenset(words("no not cannot cant dont doesnt isnt wont didnt before after more out"))
# Any word for one of these means the same. "Klarna" and "Afterpay" share a subject, and do not.
_PLAIN_SUBJECTS = ("shipping", "returns", "refund", "warranty", "cancel", "cost")


def worded(said: Sequence[Sentence], question: str) -> str:
    """Each section's sentences, under its heading only if that adds something."""
    sections = groupby(said, key=lambda sentence: sentence.headings)
    return "\n\n".join(_section(headings, list(run), question) for headings, run in sections)


def row_text(row: Row) -> str:
    """Such as `Size M: chest 38-40, sleeve 33` or `Canada: 6-10 business days, $15`."""
    label, details = row_parts(row)
    return f"{label}: {details}" if details else label


def row_parts(row: Row) -> tuple[str, str]:
    """What a row is about, and what it says."""
    (column, label), *others = row
    if "size" in stems(column) or label[0].isdigit() or len(label) == 1:
        label = f"{column} {label}".strip()
    # Two prices need their names.
    is_clear = all(sum(bool(kind.search(cell)) for _, cell in others) < 2 for kind in (AMOUNT, PERIOD))
    details = [_cell(column, cell, is_clear) for column, cell in others]
    return label, ("; " if any("," in each for each in details) else ", ").join(details)


def _cell(column: str, cell: str, is_clear: bool) -> str:
    is_plain = is_clear and (AMOUNT.search(cell) or PERIOD.search(cell) or not any(map(str.isdigit, cell)))
    if not column or (stems(column) and stems(column) <= _GENERAL and is_plain):
        return cell
    if PERIOD.search(cell) and re.match(r"time (?:in|after|from) ", column, re.IGNORECASE):
        return cell + column[len("time") :]
    if cell[-1].isdigit() and (unit := re.search(r" \((cm|mm|in|inches|kg|lbs?)\)$", column)):
        column, cell = column[: unit.start()], f"{cell} {unit[1]}"
    # "US" keeps its capitals.
    name = column.lower() if column[1:].islower() else column
    return f"{name}: {cell.lower()}" if cell.lower() in ("yes", "no") else f"{name} {cell}"


def _section(headings: tuple[str, ...], said: Sequence[Sentence], question: str) -> str:
    is_one_row = sum(bool(each.cells) for each in said) == 1
    text = written([_as_read(each, is_one_row) for each in said])
    heading = headings[-1]
    if heading.endswith("?"):
        # A bare "Yes" means nothing, or the wrong thing, unless it answers the question that was asked.
        is_bare = _YES_OR_NO.match(text) and _telling(heading) != _telling(question)
        return f"{heading} {text}" if is_bare else text
    is_sentence = text.partition("\n")[0].endswith((".", "!", ":")) or ". " in text
    stands_alone = is_sentence and not _YES_OR_NO.match(text) and (said[0].cells or not said[0].marker)
    label = ", ".join(name.rstrip(":") for name in headings[1:] or headings)
    if text.startswith(f"{label} "):
        return text
    if stands_alone and (len(headings) == 1 or _is_implied(label, (headings[0], text, question))):
        return text
    return f"{label}:\n{text}" if "\n" in text or text.startswith("- ") else f"{label}: {text}"


def _as_read(sentence: Sentence, is_one_row: bool) -> Sentence:
    if not sentence.cells:
        return sentence
    text = row_text(sentence.cells).removesuffix(".")
    return replace(sentence, text=f"{text}.", marker="" if is_one_row else sentence.marker)


def _is_implied(heading: str, context: Iterable[str]) -> bool:
    """Whether the context says all that the heading does, as it does not for "International returns"."""
    known = "\n".join(context)
    own, shared = subjects_in(heading), subjects_in(known)
    alike = (own[each] for each in _PLAIN_SUBJECTS if each in own and each in shared)
    return _telling(heading) <= _telling(known).union(_GENERAL, *alike)


def _telling(text: str) -> set[str]:
    """Its stems, with the figures and the small words that can reverse a meaning."""
    return {stem(word) for word in words(text) if word not in FILLER or word in _DECISIVE}
