"""Gathers the evidence that a passage answers a question, rather than merely being near it."""

from collections.abc import Collection, Sequence, Set
from typing import NamedTuple

import numpy as np

from support_bot.encoder import Vectors, unit
from support_bot.knowledge.entries import HEADING, WHOLE, Entry
from support_bot.knowledge.gist import THEMELESS
from support_bot.knowledge.index import Index, is_among
from support_bot.knowledge.question import Question
from support_bot.knowledge.terms import NARROW_SUBJECTS

RIVALS, RIDGE = 9, 0.5
# Headings this near are one question published twice, and not two to choose between.
SAME_HEADING = 0.95
# A cosine so high that the passage need not name the question's narrow subject, or a vague one's words.
PARAPHRASE = 0.75
# A passage whose themes agree this well with the question's need not name its narrow subject.
SAME_THEME = 0.8
# In a shop, a question whose themes score less than this is about something else, and they count for less.
FAINT_THEME = 0.7
_SPECIAL = frozenset(("#abroad", "#express"))
_MEASURES = frozenset(("#cost", "#duration"))
_NARROW = frozenset(f"#{subject}" for subject in NARROW_SUBJECTS)


class Evidence(NamedTuple):
    # The cosine with the nearest of the passage, its heading and its sentences.
    similarity: float
    # The cosine without what all of the shop's articles share: "coffee" tells nothing at a roaster's.
    distinctive: float
    # The cosine without what the nearest other answers explain. It tells apart two how-tos for one product.
    own: float
    # The cosine between the themes of the two.
    theme: float
    # How clear the question's main theme is, times how far the passage lacks it.
    missing_theme: float
    # How far the question fits no theme, so that agreeing on one proves little.
    themeless: float
    # The cosine between their aims.
    aim: float
    # How clear the question's aim is. The clearer, the more a passage must share it.
    plain_aim: float
    # How far from the question's meaning the heading's most telling unmatched word is.
    stray_word: float
    # The share of the heading's words that the question repeats. The cosines overrate these.
    echoed: float
    # The share of the question's words, rare ones counting more, that the passage has or has a synonym for.
    words: float
    # Subjects that the question and the heading both name.
    heading_subjects: float
    # Subjects that the question names and the passage does not.
    missing_subjects: float
    # The heading is a special case that was not asked about, as international shipping is of shipping.
    special: float
    # The question names one product, and the heading another.
    other_name: float
    # One over the number of answers. Among few rivals, a passage stands out whatever is asked.
    alone: float


def weigh(
    question: Question,
    index: Index,
    among: Collection[str] = (),
    also: Sequence[Entry] = (),
    strict: bool = True,
) -> list[tuple[Entry, Evidence]]:
    """The evidence for each passage that could answer, and for those in `also`. `strict` rules some out."""
    themes = unit(question.gist.themes)
    if index.is_retail:
        themes *= min(1, np.linalg.norm(question.gist.themes).item() / FAINT_THEME)
    else:
        question = question.without_subjects()
    entries = index.nearest(question.vector, themes, among)
    asked = {f"#{subject}": named for subject, named in question.subjects.items()}
    narrow = {f"#{subject}" for subject in question.narrow}
    matters = asked.keys() - _MEASURES
    # Each word, with every term that would cover it.
    covers = [(index.rarity(word), question.terms_for(word)) for word in sorted(question.stems)]
    if earlier := question.earlier:
        # A passage must have one of the new words, or every follow-up would get the last answer again.
        entries = [e for e in entries if not covers or any(terms & e.terms for _, terms in covers)]
        covers += [(index.rarity(word) / 2, {word}) for word in sorted(earlier.stems - question.stems)]
    favoured = {id(entry): entry for entry in also if is_among(entry.article, among)}
    entries = [entry for entry in entries if id(entry) not in favoured] + list(favoured.values())
    if not entries:
        return []
    in_play = asked.keys() | {f"#{subject}" for subject in (earlier.subjects if earlier else ())}
    rarity = {subject: index.rarity(subject) for subject in sorted(in_play)}
    total = sum(weight for weight, _ in covers) or 1
    said = in_play | question.stems | (earlier.stems if earlier else set())
    names = question.stems & index.names
    weighed = []
    for entry, cosines, gist in zip(
        entries, _cosines(question, entries, index), _gist_fit(question, themes, entries), strict=True
    ):
        # "Delete my Acme account" has the words of "delete my account", though not as a phrase.
        missing = {
            subject for subject in asked.keys() - entry.terms if not asked[subject] <= entry.heading_terms
        }
        if narrow:
            is_beside_the_point = narrow <= missing and gist[0] <= SAME_THEME
        elif matters and matters <= missing and _NARROW & entry.heading_terms:
            # A passage on one narrow subject, such as wholesale, does not answer a question on another.
            is_beside_the_point = True
        else:
            is_beside_the_point = question.is_vague and not question.stems <= entry.heading_terms
        if strict and is_beside_the_point and cosines[0] < PARAPHRASE and id(entry) not in favoured:
            continue
        covered = [weight for weight, terms in covers if not terms.isdisjoint(entry.terms)]
        evidence = Evidence(
            *cosines,
            *gist,
            *_heading_fit(question, said, entry, index),
            sum(covered) / total,
            sum(weight for subject, weight in rarity.items() if subject in entry.heading_terms),
            len(missing),
            index.is_retail and bool(_SPECIAL & entry.heading_terms - in_play),
            bool(entry.names - said and names - entry.heading_terms),
            1 / index.answer_count,
        )
        weighed.append((entry, evidence))
    return weighed


def _cosines(question: Question, entries: list[Entry], index: Index) -> list[tuple[float, float, float]]:
    """The evidence `similarity`, `distinctive` and `own`, for each passage."""
    vectors = np.concatenate([entry.vectors for entry in entries], dtype=np.float32)
    starts = np.cumsum([0, *(len(entry.vectors) for entry in entries[:-1])])
    cosines = vectors @ question.vector
    nearest = [
        start + WHOLE + cosines[start + WHOLE : start + len(entry.vectors)].argmax()
        for start, entry in zip(starts, entries, strict=True)
    ]
    headings, wholes = vectors[starts + HEADING], vectors[starts + WHOLE]
    blends = unit(headings + wholes + vectors[nearest])
    distinctive = unit(blends - index.centre) @ unit(question.vector - index.centre)
    own = _beyond_rivals(question.vector, blends, headings, wholes, [entry.answer for entry in entries])
    similarity = np.maximum.reduceat(cosines, starts)
    return list(zip(similarity.tolist(), distinctive.tolist(), own.tolist(), strict=True))


def _gist_fit(
    question: Question, themes: Vectors, entries: list[Entry]
) -> list[tuple[float, float, float, float, float]]:
    """The evidence from `theme` to `plain_aim`, for each passage."""
    own_themes = np.array([entry.gist.themes for entry in entries])
    own_aims = np.array([entry.gist.aims for entry in entries])
    main = question.gist.themes.argmax()
    missing = question.gist.themes[main] * (1 - own_themes[:, main])
    themeless, plain_aim = float(themes[THEMELESS]), float(question.gist.aims.max())
    fits = np.stack([own_themes @ themes, missing, own_aims @ unit(question.gist.aims)], axis=1)
    return [(theme, lacks, themeless, aim, plain_aim) for theme, lacks, aim in fits.tolist()]


def _beyond_rivals(
    question: Vectors, blends: Vectors, headings: Vectors, wholes: Vectors, answers: list[tuple[str, ...]]
) -> Vectors:
    """Each passage's cosine with the question, once a ridge regression on its rivals is taken from both."""
    leaders: dict[tuple[str, ...], int] = {}
    for place in np.argsort(-(headings + wholes) @ question, kind="stable").tolist():
        leaders.setdefault(answers[place], place)
    rivals = list(leaders.values())[:RIVALS]
    is_rival = np.array([[answer != answers[rival] for rival in rivals] for answer in answers])
    is_rival &= headings @ headings[rivals].T < SAME_HEADING
    # One system for each passage, with zeros for whatever is not its rival.
    basis, used = np.r_[headings[rivals], wholes[rivals]], np.tile(is_rival, 2)[:, :, None]
    pairs = np.stack([blends, np.broadcast_to(question, blends.shape)], axis=1)
    gram = basis @ basis.T * used * used.mT + RIDGE * np.eye(len(basis), dtype=np.float32)
    rest = unit(pairs - np.linalg.solve(gram, basis @ pairs.mT * used).mT @ basis)
    cosines: Vectors = (rest[:, 0] * rest[:, 1]).sum(axis=1)
    return cosines


def _heading_fit(question: Question, said: Set[str], entry: Entry, index: Index) -> tuple[float, float]:
    """The evidence `stray_word` and `echoed`."""
    cosines = (entry.keyword_vectors @ question.vector).tolist()
    total = echoed = stray = 0.0
    for terms, cosine in zip(entry.keywords, cosines, strict=True):
        total += (rarity := index.rarity(terms[0]))
        if said.isdisjoint(terms):
            stray = max(stray, rarity * (1 - cosine))
        else:
            echoed += rarity
    return stray, echoed / (total or 1)
