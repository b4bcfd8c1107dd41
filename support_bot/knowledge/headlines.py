"""The commonest questions name a subject and nothing more, so no word of theirs picks out a sentence.

Each has one fact that it is after: the time allowed for a return, or the time that a parcel takes to come.
"""

import re
from collections.abc import Callable

from support_bot.knowledge.places import place_stems
from support_bot.knowledge.question import Question
from support_bot.knowledge.return_windows import windows_in
from support_bot.knowledge.sentences import PERIOD, Sentence
from support_bot.knowledge.terms import stems, terms_in, words

Headline = Callable[[Sentence], bool]

_ON_RETURNS = stems("policy terms rules accept allow give work item product goods stuff purchase")
_ON_DELIVERY = stems("order item parcel package today arrive come standard normal usually typical roughly")
_ASKS_FOR_A_DETAIL = frozenset(
    ("when", "where", "who", "why", "which", "not", "cant", "cannot", "wont", "no")
)
_OTHER_MATTERS = frozenset(("#returns", "#refund", "#exchange", "#cancel", "#warranty"))
_ASKS_OF_DISPATCH = re.compile(r"\bd[ie]spatch|\b(?:to|you|it|orders?) ship\b|\bshipped\b", re.I)
_LEAVES = re.compile(
    r"\b(?:leaves?|pack(?:ed)?|process\w*|handling|(?<!after )(?<!from )d[ie]spatch(?:ed)?"
    r"|ship(?:s|ped)? (?:out|within|in))\b",
    re.I,
)
_IN_DAYS = re.compile(r"\b(?:days|weeks?|next (?:\w+ )?day)\b", re.I)
_ARRIVES = re.compile(r"\b(?:arrives?|in transit|deliver(?:ed|y) (?:times?|takes|in|within))\b", re.I)


def headline_for(question: Question) -> Headline | None:
    """A test for the sentence that it is after, if it is one of these questions."""
    subjects, said = question.subjects.keys(), words(question.text)
    rest = question.stems.difference(*question.subjects.values())
    if question.earlier:
        return None
    if subjects and subjects <= {"returns", "refund"} and rest <= _ON_RETURNS:
        # "How do I return it?" asks for the steps.
        asks_how = "how" in said and "work" not in question.stems
        return None if asks_how or _ASKS_FOR_A_DETAIL.intersection(said) else gives_the_window
    is_on_delivery = "shipping" in subjects or not question.stems.isdisjoint(stems("arrive come"))
    if is_on_delivery and "duration" in subjects and subjects <= {"shipping", "duration"}:
        is_plain = rest <= _ON_DELIVERY | place_stems(question.text)
        return gives_transit_time if is_plain and not _ASKS_OF_DISPATCH.search(question.text) else None
    return None


def gives_the_window(sentence: Sentence) -> bool:
    return any(windows_in(sentence.headings[-1], sentence.text))


def gives_transit_time(sentence: Sentence) -> bool:
    if not (_is_a_shipping_time(sentence) and _IN_DAYS.search(sentence.text)):
        return False
    is_a_rate = bool(sentence.marker) or {"#shipping", "#tracking"} & sentence.terms == {"#shipping"}
    return bool(_ARRIVES.search(sentence.text)) or (is_a_rate and not _LEAVES.search(sentence.text))


def gives_dispatch_time(sentence: Sentence) -> bool:
    leaves = _is_a_shipping_time(sentence) and _LEAVES.search(sentence.text)
    return bool(leaves) and not gives_transit_time(sentence)


def _is_a_shipping_time(sentence: Sentence) -> bool:
    is_on_shipping = any("#shipping" in terms_in(heading) for heading in (*sentence.headings, sentence.text))
    is_on_another = _OTHER_MATTERS & (sentence.terms | sentence.heading_terms)
    return bool(PERIOD.search(sentence.text)) and is_on_shipping and not is_on_another
