"""Puts an answer together: the sentence that was asked for, then the conditions on it."""

import re
from collections.abc import Iterable, Sequence
from operator import attrgetter

from support_bot.knowledge.article import Hit
from support_bot.knowledge.conditions import (
    context,
    exceptions,
    instruction,
    is_exception,
    qualifiers,
    sequel,
    waivers,
)
from support_bot.knowledge.entries import Entry
from support_bot.knowledge.question import Question
from support_bot.knowledge.regions import Region
from support_bot.knowledge.sentences import Sentence
from support_bot.knowledge.terms import stems, words
from support_bot.knowledge.wording import worded

# The most characters that are given whole: of a section, of the answer under a question, and of a size guide.
SHORT_SECTION, SHORT_ANSWER, SHORT_PAGE = 220, 400, 1200
# A longer list is cut down to the items nearest to the one that was asked for.
MOST_ITEMS = 20

_POSITION = attrgetter("position")
_POLICY = re.compile(
    r"[$€£¥₹%]|\b(?:return|refund|exchang|replac|warrant|guarant|pric|cost|fees?\b|free\b|charged\b"
    r"|charges\b|(?:a|no|extra|of|duplicate|we|not) charge\b|surcharg|pay|paid|bill|invoic|credit|discount"
    r"|coupon|voucher|promo|gift|tax|vat\b|dut(?:y|ies)|customs|cancel|subscri|renew|eligib|entitl|compensat"
    r"|reimburs|money|deposit|instal?lment|sale\b|points\b|reward|loyalty|member(?:ship|s)\b|liab|insur|claim"
    r"|polic(?:y|ies)|trial|repair|covere?[sd]\b|percent|dollar|euro|pound|rupee|usd|eur\b|gbp|inr\b|rs\b)",
    re.IGNORECASE,
)


def compose(
    question: Question, leads: Sequence[Sentence], article: Sequence[Sentence], region: Region
) -> list[Sentence]:
    """What to say, in order. `leads` are the sentences of `article` that answer, best first."""
    is_chart = any(each.cells for each in article) and _length(article) <= SHORT_PAGE
    if (
        is_chart
        and "sizing" in question.subjects
        and question.stems - {"chart"} <= stems(article[0].headings[0])
    ):
        # "Size guide" asks for no one row.
        return [each for each in article if not region.excludes(each)]
    answer: list[Sentence] = []
    limits: list[Sentence] = []
    for lead in leads:
        section = [each for each in article if each.headings == lead.headings]
        applying = [each for each in section if not region.excludes(each)]
        if _is_given_whole(question, lead, section):
            answer += applying
        else:
            answer += _core(question, lead, applying, article, region)
            limits += qualifiers(lead, applying, question.terms)
        if lead.is_about_elsewhere and not lead.marker:
            # "Anywhere else" needs the places that it is other than, though none of them was asked about.
            answer[:0] = context(lead, article) or _rows_for_abroad(lead, section, region)
        limits += exceptions(lead, article, question.terms)
        for waiver in waivers(lead, article, question.terms | question.story):
            if region.has_rate(waiver):
                answer += [*context(waiver, article), waiver]
    is_brief = len({each.paragraph for each in answer}) == 1 and _length({*answer}) <= SHORT_SECTION
    if is_brief and not is_exception(leads[0]):
        answer.sort(key=_POSITION)
    whole = {each for limit in limits for each in (*context(limit, article), limit, *sequel(limit, article))}
    # The lead's own section first, so that no heading comes twice.
    rest = sorted(whole, key=lambda each: (each.headings != answer[-1].headings, each.position))
    return list(dict.fromkeys(answer + [each for each in rest if not region.excludes(each)]))


def as_hit(question: Question, entry: Entry, said: Sequence[Sentence], is_partial: bool) -> Hit:
    article, passage = entry.article, entry.passage
    text = worded(said, question.text)
    is_policy = bool(
        _POLICY.search(" ".join([article.topic, *passage.headings, *(each.text for each in said)]))
    )
    link = f"\n{article.url}" if is_partial and article.url else ""
    return Hit(
        article, passage.heading, text + link, entry.similarity(question.vector), passage.steps, is_policy
    )


def _rows_for_abroad(lead: Sentence, section: Sequence[Sentence], region: Region) -> list[Sentence]:
    """The countries that "any other country" follows, for someone who has named none."""
    if region.around or lead.places or not region.home:
        return []
    rows = (each for each in section if each.marker and each.position < lead.position)
    return [each for each in rows if each.places and region.is_unasked(each)]


def _is_given_whole(question: Question, lead: Sentence, section: Sequence[Sentence]) -> bool:
    if any(each.cells for each in section):
        return False
    # "What about exchanges?" asks for no one sentence under "Exchanges".
    is_general = question.stems - {"polici"} <= lead.heading_terms and not question.figures
    is_answer = lead.headings[-1].endswith("?") or is_general or any(each.is_step for each in section)
    if is_answer:
        return _length(section) <= SHORT_ANSWER
    return _length(section) <= SHORT_SECTION and not is_exception(lead)


def _core(
    question: Question,
    lead: Sentence,
    section: Sequence[Sentence],
    article: Sequence[Sentence],
    region: Region,
) -> list[Sentence]:
    """The lead, with whatever completes it."""
    leads = _items_asked_for(question, lead, section, region) if lead.marker else [lead]
    applying = [each for each in section if each.paragraph == lead.paragraph or region.has_rate(each)]
    for figure in _asked_figures(question, leads, applying):
        # The nearest row of a table is no likelier to be meant than any other.
        is_a_new_row = figure.cells and figure not in leads
        leads += _items_asked_for(question, figure, section, region) if is_a_new_row else [figure]
    if lead.text.endswith("?"):
        # It names a fault, which the steps after it put right.
        leads += [each for each in section if each.is_step and each.position > lead.position][:MOST_ITEMS]
    if region.is_abroad:
        leads += [each for each in section if region.names(each) and not each.marker]
    core = {
        each for one in leads for each in (*context(one, article), one, *sequel(one, article)[:MOST_ITEMS])
    }
    core.update(instruction(max(core, key=_POSITION), article))
    return sorted((each for each in core if each in section), key=_POSITION)


def _items_asked_for(
    question: Question, lead: Sentence, section: Sequence[Sentence], region: Region
) -> list[Sentence]:
    """The items of the lead's list that the question singles out, or else all of them."""
    items = [each for each in section if each.paragraph == lead.paragraph]
    if lead.is_step:
        return items
    items = [each for each in items if region.names(each)] or items
    said = question.stems | {word for word in words(question.text) if word[0].isdigit()}
    shared = {each: len(said & (each.terms | set(words(each.text)))) for each in items}
    most = max(shared.values())
    items = [each for each in items if shared[each] == most or (each is lead and not each.cells)]
    return sorted(items, key=lambda each: abs(each.position - lead.position))[:MOST_ITEMS]


def _asked_figures(question: Question, core: list[Sentence], section: Sequence[Sentence]) -> list[Sentence]:
    """A price or a time that is asked for may be in the next sentence: "Express is $15. Allow 2 days." """
    by_nearness = sorted(section, key=lambda each: abs(each.position - core[-1].position - 0.1))[:5]
    having = (
        [each for each in core + by_nearness if pattern.search(each.text)] for pattern in question.figures
    )
    return [found[0] for found in having if found]


def _length(sentences: Iterable[Sentence]) -> int:
    return sum(len(each.text) for each in sentences)
