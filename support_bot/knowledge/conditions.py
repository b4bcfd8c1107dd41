"""Finds what a sentence must not be read without: what it leans on, and what limits it."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from support_bot.knowledge.sentences import PERIOD, PRICE, Sentence

_LEANS_BACK = re.compile(
    r"\W*(?:however|but|except|unless|otherwise|that said|this|that|these|those|it|they|then|after that"
    r"|the same|in (?:that|this|those|these) cases?|if (?:so|not))\b",
    re.IGNORECASE,
)
# The rest, after those that the sentence before has named.
_THE_REST = re.compile(r"\b(?:(?:any|no|every)(?:where|thing) else|elsewhere)\b", re.IGNORECASE)
# "The wine kits are not" leaves its last words to the sentence before.
_CONTRAST = re.compile(r"\b(?:is|are|do|does|can) ?n[o'’]t[,.;]", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"(?:(?:just|simply|please) )?(?:e-?mail|send|tell|write|contact|call|message|ask|let us|show|use|enter"
    r"|quote|choose|select|tick|apply|book|sign up|register) ",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(
    r"\b(?:however(?! m(?:any|uch))|exceptions?|exclu(?:ded|des|sions?)|not eligible|ineligible"
    r"|final sale|(?:is|are) final"
    r"|non-?(?:refundable|returnable)|(?:can ?not|can['’]t|unable to|not able to|do(?:es)? ?n[o'’]t"
    r"|won['’]t|will not|(?:is|are) ?n[o'’]t) (?:be )?(?:apply|return|refund|accept|take|cover|exchang"
    r"|qualify|includ)\w*)\b",
    re.IGNORECASE,
)
_REQUIREMENT = re.compile(
    r"\b(?:must (?:be|not|have|come|include|still)|(?:needs?|ha(?:ve|s)) to be|to be eligible|also need)\b"
    r"(?! (?:sent|shipped|posted|mailed))",
    re.IGNORECASE,
)
_OTHER_TERMS = re.compile(
    r"\b(?:must|only|unless|except|provided|as long as|require[sd]?|subject to|minimum|important|cannot"
    r"|can['’]t|unable|not|don['’]t|until|deduct\w*|surcharge|extra|additional|adds?|taken? (?:\w+ )?off"
    r"|fees?|dut(?:y|ies)|customs|free (?:\w+ )?(?:on|over|when|for))\b",
    re.IGNORECASE,
)
_WAIVER = re.compile(r"\bno (?:\w+ ){0,2}(?:fee|charge)|\bwaive|\bfree\b|\bwe (?:pay|cover)\b", re.IGNORECASE)
_LIMITING_HEADING = re.compile(
    r"\b(?:conditions|restrictions|limitations|eligibility|(?:small|fine) print|note|important)\b",
    re.IGNORECASE,
)
_ALLOWS = re.compile(
    r"^\W*yes\b|\b(?:can|may|(?:welcome|happy|free|able) to) (?:\w+ )?(?:return|exchange|swap|cancel|send"
    r"|refund)|\b(?:accept|offer)\b|\b(?:is|are) (?:accepted|allowed|covered)\b",
    re.IGNORECASE,
)
# What a shop grants in one place and limits in another.
_ENTITLEMENTS = frozenset(("#returns", "#exchange", "#refund", "#warranty", "#cancel"))
# In a paragraph of up to this many sentences, all of them are on one matter.
SHORT_PARAGRAPH = 4


def is_exception(sentence: Sentence) -> bool:
    return bool(_EXCEPTION.search(sentence.text))


def context(sentence: Sentence, article: Sequence[Sentence]) -> list[Sentence]:
    """The sentences before it that it makes no sense without."""
    if sentence.intro is not None:
        return [article[sentence.intro]]
    start = sentence.position
    while start and _goes_on_from(article[start - 1], article[start]):
        start -= 1
    return list(article[start : sentence.position])


def sequel(sentence: Sentence, article: Sequence[Sentence]) -> list[Sentence]:
    """The sentences after it that finish it: its list, a "However", or the answer if it is a question."""

    def goes_on(each: Sentence) -> bool:
        return each.intro == sentence.position or _goes_on_from(article[each.position - 1], each)

    return list(takewhile(goes_on, article[sentence.position + 1 :]))


def instruction(sentence: Sentence, article: Sequence[Sentence]) -> list[Sentence]:
    """The next sentence, if it says how to get what this one offers."""
    following = article[sentence.position + 1 : sentence.position + 2]
    return [
        each
        for each in following
        if each.paragraph == sentence.paragraph and not each.marker and _INSTRUCTION.match(each.text)
    ]


def qualifiers(lead: Sentence, section: Sequence[Sentence], asked: frozenset[str]) -> Iterator[Sentence]:
    """What else in its paragraph, or beside its list, sets terms on the same matter."""
    if is_exception(lead):
        return
    matter = _matter(lead.terms | asked)
    near = [
        each
        for each in section
        if not each.marker
        and (lead.marker or each.paragraph == lead.paragraph or each.position == lead.position + 1)
    ]
    for each in near:
        if any(pattern.search(each.text) for pattern in (_EXCEPTION, _REQUIREMENT, _OTHER_TERMS)):
            own = _matter(each.terms)
            is_close = len(near) <= SHORT_PARAGRAPH or 0 < each.position - lead.position <= 2
            if own & matter or (is_close and each.paragraph == lead.paragraph) or (is_close and not own):
                yield each


def exceptions(lead: Sentence, article: Sequence[Sentence], asked: frozenset[str]) -> Iterator[Sentence]:
    """The limits, anywhere in the article, on what the lead allows: 30 days, but not for earrings."""
    granted = _entitlements(lead, article)
    if _ENTITLEMENTS & asked:
        granted = (granted or _ENTITLEMENTS) & asked
    elif lead.paragraph and not lead.headings[1:]:
        # Far down a page with no headings, its title no longer says what a sentence is about.
        granted &= lead.terms
    # The time that a refund takes is no window to claim one in.
    is_window = PERIOD.search(lead.text) and granted != {"#refund"}
    if is_exception(lead) or not (is_window or _ALLOWS.search(lead.text)):
        return
    for each in article:
        heading = each.headings[-1] if each.headings[1:] else ""
        is_set_apart = bool(_EXCEPTION.search(heading) or _LIMITING_HEADING.search(heading))
        if is_set_apart and not _ENTITLEMENTS & (each.terms | each.heading_terms):
            is_limit = _is_beside(lead, each, article) and not context(each, article)
        elif each.headings == lead.headings and _REQUIREMENT.search(each.text):
            is_limit = bool(granted & (_ENTITLEMENTS & each.terms or _ENTITLEMENTS - {"#warranty"}))
        else:
            is_listed = is_set_apart and "#contact" not in each.terms
            is_limit = (is_exception(each) or is_listed) and bool(granted & _entitlements(each, article))
        if is_limit:
            yield each


def waivers(lead: Sentence, article: Sequence[Sentence], asked: frozenset[str]) -> Iterator[Sentence]:
    """What lifts the lead's fee in the case that was asked about, such as for a damaged item."""
    case = _matter(asked) - lead.terms - lead.heading_terms
    if case and PRICE.search(lead.text):
        for each in article:
            cases = (one.terms | one.heading_terms for one in (*context(each, article), each))
            is_a_waiver = _WAIVER.search(each.text) and not (each.cells or is_exception(each))
            if is_a_waiver and any(case & terms for terms in cases):
                yield each


def _goes_on_from(earlier: Sentence, sentence: Sentence) -> bool:
    """Whether it leans on the sentence before it, as "It must be unused" does, or answers it."""
    if earlier.headings != sentence.headings:
        return False
    is_same_paragraph = earlier.paragraph == sentence.paragraph and not sentence.marker
    is_completed = earlier.text.endswith("?") or bool(earlier.places and _THE_REST.search(sentence.text))
    is_contrasted = bool(_CONTRAST.search(sentence.text))
    return bool(_LEANS_BACK.match(sentence.text)) or (is_same_paragraph and (is_completed or is_contrasted))


def _entitlements(sentence: Sentence, article: Sequence[Sentence]) -> frozenset[str]:
    """Those that it names, or else that the sentences it leans on do, or else its heading."""
    leaned_on = (each.terms for each in context(sentence, article))
    named = (_ENTITLEMENTS & terms for terms in (sentence.terms, *leaned_on, sentence.heading_terms))
    return next(filter(None, named), frozenset())


def _is_beside(lead: Sentence, limit: Sentence, article: Sequence[Sentence]) -> bool:
    """A bare "Exceptions" limits the sections beside it, but of a page's questions only the one before it."""
    if lead.headings[1:] and lead.headings[-1].endswith("?"):
        between = {each.headings for each in article[lead.position : limit.position]}
        return between - {limit.headings} == {lead.headings}
    return lead.headings[: len(limit.headings) - 1] == limit.headings[:-1]


def _matter(terms: frozenset[str]) -> frozenset[str]:
    return frozenset(term for term in terms if term[0] == "#") - {"#cost", "#duration"}
