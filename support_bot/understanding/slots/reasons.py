"""Why a customer is unhappy with what came, and what they want done about it."""

import re
from collections import defaultdict
from typing import Any

from support_bot.classifier import NONE
from support_bot.domain.slots import SHOPS_FAULT
from support_bot.understanding.facets import Facet, Facets
from support_bot.understanding.parts import split, without_refusals
from support_bot.understanding.slots.tokens import phrases

# Scores. A claim pays out with nothing sent back, so it needs the most. A suspected one is asked.
CLAIMED, STATED, SUSPECTED = 0.5, 0.45, 0.38
# The answer to the very question needs less, and a hint of use costs only one more question.
ANSWERED, HINTED = 0.3, 0.15
MOST_CLAUSES = 12
# In words. A reason fades in the encoding of anything longer.
LONGEST_READ_WHOLE = 30
_TURNED_DOWN = re.compile(
    r"\b(?:(?:no|not) (?:an? )?(?:refund|exchange|replacement|swap)\b|do ?n[o']?t (?:want"
    r"|need) (?:an?|another|to)\b(?:(?! I\b)[^,.;])*)",
    re.I,
)
_MONEY_BACK = re.compile(r"\b(?:refund(?! (?:me )?the difference)|money back)\b", re.I)
_SECOND_CHOICE = re.compile(r"\b(?:if|otherwise|or|than|instead of)\b", re.I)
_SUPPOSED = re.compile(
    r"\b(?:what (?:happens )?if|suppose|supposing|in case|if (?:it|they|the \w+|I) (?:had"
    r"|arrives?|comes?|breaks?|broke|turns? out|do(?:es)? ?n['’o]?t (?:fit|like|suit)"
    r"|change my mind))\b[^.?!]*",
    re.I,
)


def match_reason(text: str, facets: Facets, *, is_answer: bool) -> dict[str, Any]:
    """The reason, and any hint that the goods have been used."""
    scores = _labels(_SUPPOSED.sub("", text), facets.reasons)
    hints = _labels(text, facets.reasons, ("used", "unused"))
    is_used = hints.get("used", 0) > max(HINTED, hints.get("unused", 0))
    found = {
        "reason": _reason(defaultdict(float, scores), is_answer),
        "condition": "doubtful" if is_used else None,
    }
    return {name: value for name, value in found.items() if value}


def hints_at_a_fault(text: str, facets: Facets) -> bool:
    label, score = facets.reasons.label(text)
    return label in SHOPS_FAULT and score >= HINTED


def match_condition(text: str, facets: Facets) -> str | None:
    """Reads the answer to whether the goods meet the shop's condition."""
    scores = _labels(text, facets.reasons, ("used", "unused"))
    if not scores:
        return None
    return "unmet" if scores.get("used", 0) > scores.get("unused", 0) else "met"


def match_remedy(text: str, facets: Facets, *, is_answer: bool) -> str | None:
    wanted = _TURNED_DOWN.sub("", without_refusals(text))
    enough = ANSWERED if is_answer else CLAIMED
    scores = {name: score for name, score in _labels(wanted, facets.remedies).items() if score >= enough}
    # Sending something back is also a part of an exchange.
    rivals = [name for name in scores if name != "return"]
    if rivals == ["refund"] and "return" in scores and not is_answer:
        return "return"
    if len(rivals) > 1 and not is_answer:
        return None
    return max(rivals or scores, key=scores.__getitem__, default=None)


def asks_for_money_back(text: str) -> bool:
    """In so many words, and not as a second choice."""
    wanted = _TURNED_DOWN.sub("", without_refusals(text))
    return bool(_MONEY_BACK.search(wanted)) and not _SECOND_CHOICE.search(wanted)


def match_change(text: str, facets: Facets) -> str | None:
    """For an order that has not shipped: "refund" to take items out, and "exchange" to swap them."""
    if match_remedy(text, facets, is_answer=False) == "exchange":
        return "exchange"
    for phrase in phrases(re.sub(r"\w+-off\b", "", text)):
        # "Take it off" and "I don't need it" remove it, but "don't take it off" does not.
        if phrase.has("removes") != phrase.has("negators") and (phrase.has("removes") or phrase.has("wants")):
            return "refund"
    return None


def _labels(text: str, facet: Facet, among: tuple[str, ...] = ()) -> dict[str, float]:
    """The best score of each label that wins a clause, or the text as a whole."""
    clauses = [part.text for part in split(text)][:MOST_CLAUSES]
    is_read_whole = len(clauses) > 1 and len(text.split()) <= LONGEST_READ_WHOLE
    scores: dict[str, float] = {}
    for piece in [*clauses, text] if is_read_whole else clauses:
        label, score = facet.label(piece, among)
        if label != NONE:
            scores[label] = max(score, scores.get(label, 0))
    return scores


def _reason(scores: defaultdict[str, float], is_answer: bool) -> str | None:
    fault = max((*SHOPS_FAULT, "lost"), key=scores.__getitem__)
    choice = max(("unwanted", "unfit"), key=scores.__getitem__)
    if scores["accident"] >= (ANSWERED if is_answer else STATED):
        return "accident"
    if is_answer:
        best = max(fault, choice, key=scores.__getitem__)
        return best if scores[best] >= ANSWERED else None
    if scores[fault] >= SUSPECTED:
        is_contradicted = max(scores[choice], scores["accident"]) >= ANSWERED
        return fault if scores[fault] >= CLAIMED and not is_contradicted else "unclear"
    return choice if scores[choice] >= STATED else None


def is_supposed(text: str) -> bool:
    return bool(_SUPPOSED.search(text))
