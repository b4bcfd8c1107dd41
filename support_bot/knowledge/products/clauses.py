"""Splits a message into the things that it asks."""

import re

from support_bot.knowledge.products.words import aspects, beyond_shopping, says, terms, without

MOST_PARTS = 4

_OPENER = r"(?:what|whats|which|how|when|where|is|are|do|does|can|could|will|would|should)\b"
_BREAK = re.compile(
    rf"(?<=[?!])\s+|(?<=[a-z]{{2}}\.)\s+|\n+|,?\s+(?:and also|and|also|plus|but)\s+(?={_OPENER})",
    re.IGNORECASE,
)
_CLAUSE_START = re.compile(
    rf"(?:[,;:]| - | so) *(?={_OPENER})|\b(?:wondering|wondered|know|ask|me) (?:if|whether) ", re.IGNORECASE
)


def parts_of(message: str) -> list[str]:
    """Each question in a message. What is said before one stays with it, and is its context."""
    parts: list[str] = []
    context = ""
    for piece in filter(None, map(str.strip, _BREAK.split(message))):
        context = f"{context}\n{piece}".strip()
        if parts and context == piece and _continues(parts[-1], piece):
            parts[-1], context = f"{parts[-1]} {piece}", ""
        elif asks(piece):
            parts.append(context)
            context = ""
    if not parts:
        return [context]
    parts[-1] = f"{parts[-1]}\n{context}".strip()
    return parts[:MOST_PARTS]


def asking_line(part: str) -> str:
    """The sentence of a part that asks, without its context."""
    return next((line for line in part.split("\n") if asks(line)), part)


def asking_clause(part: str) -> str:
    """The end of that sentence, from where it starts to ask."""
    line = asking_line(part)
    clauses = _CLAUSE_START.split(line)
    return clauses[-1] if terms(clauses[-1]) or aspects(clauses[-1], "asks") else line


def has_pronoun(text: str) -> bool:
    return says(without(text, "empty_pronoun"), "pronoun")


def asks_about_it(part: str) -> bool:
    """Whether the product in focus is its subject, and not just what another must be like or go with."""
    line = asking_line(part)
    return has_pronoun(without(line, "pairing", "likeness", "any_one")) or says(line, "not_other")


def asks(sentence: str) -> bool:
    return sentence.endswith("?") or says(sentence, "question")


def _continues(question: str, sentence: str) -> bool:
    """Whether the two have one answer, as with `In stock? How much?` and `What age is it for? Toddlers?`."""
    if _is_about_stock(sentence):
        return _is_about_stock(question) and not beyond_shopping(sentence)
    opening = sentence.split()[0].lower()
    is_fragment = opening == "or" or (opening != "and" and not says(sentence, "question"))
    return sentence.endswith("?") and is_fragment and not says(f"{question} {sentence}", "elsewhere")


def _is_about_stock(text: str) -> bool:
    return says(text, "stock", "price", "have") and not says(text, "elsewhere")
