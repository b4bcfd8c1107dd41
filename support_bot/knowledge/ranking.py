"""Decides from the evidence which passage answers, if any does."""

from collections.abc import Callable
from operator import mul
from typing import NamedTuple

from support_bot.knowledge.entries import Entry
from support_bot.knowledge.evidence import Evidence
from support_bot.knowledge.index import Index

# A passage that is well ahead of every other answer needs less evidence.
LEAD_WEIGHT, LONGEST_LEAD = 2.5, 2.0
# A smaller lead than this is a close call.
LEAST_LEAD = 1.25
# Passages this alike say much the same, as a policy and its FAQ do, so either will serve.
SAME_MATTER = 0.6
# A passage this little short of the threshold is worth offering by name.
NEARLY, MOST_CONTENDERS = 5.5, 2
# Cosines. Agreeing on a theme can carry a passage over the threshold, though it is about something else.
RELATED, CLEARLY_RELATED = 0.2, 0.35


class Ranked(NamedTuple):
    strength: float
    entry: Entry
    evidence: Evidence
    # What taught questions added to its strength.
    gain: float = 0


class Scale(NamedTuple):
    weights: Evidence
    threshold: float


# Fitted by `python benchmarks/knowledge_fit.py`.
RETAIL = Scale(
    weights=Evidence(
        similarity=2.87,
        distinctive=-1.28,
        own=7.09,
        theme=7.87,
        missing_theme=-5.02,
        themeless=-8.35,
        aim=1.89,
        plain_aim=-1.12,
        stray_word=-2.53,
        echoed=-2.73,
        words=3.1,
        heading_subjects=1.69,
        missing_subjects=-0.89,
        special=-1.32,
        other_name=-10.63,
        alone=-3.21,
    ),
    threshold=5.2,
)
OTHER = Scale(
    weights=Evidence(
        similarity=-1.43,
        distinctive=4.78,
        own=8.27,
        theme=3.24,
        missing_theme=-2.6,
        themeless=-2.05,
        aim=4.7,
        plain_aim=-3.3,
        stray_word=-2.09,
        echoed=-4.95,
        words=1.46,
        heading_subjects=0.0,
        missing_subjects=0.0,
        special=0.0,
        other_name=-3.16,
        alone=-4.15,
    ),
    threshold=9.4,
)


def scale_for(index: Index) -> Scale:
    return RETAIL if index.is_retail else OTHER


def ranked(
    weighed: list[tuple[Entry, Evidence]], weights: Evidence, gain: Callable[[Entry], float] = lambda _: 0
) -> list[Ranked]:
    """The likeliest passage first. `gain` is what taught questions add to a passage's strength."""
    found = [
        Ranked(sum(map(mul, weights, facts)) + (added := gain(entry)), entry, facts, added)
        for entry, facts in weighed
    ]
    return sorted(found, key=lambda each: -each.strength)


def with_literal_first(found: list[Ranked]) -> list[Ranked]:
    """If the leader has none of the question's words, the only passage that has them all takes its place."""
    literal = [each for each in found if each.evidence.words == 1]
    if len(literal) != 1 or found[0].evidence.words or found[0].gain:
        return found
    leader, holder = found[0], literal[0]
    if holder.evidence.similarity <= leader.evidence.similarity:
        return found
    return [holder._replace(strength=leader.strength), *(each for each in found[1:] if each is not holder)]


def confidence(found: list[Ranked]) -> float:
    """The first passage answers if this is above the threshold."""
    best = found[0]
    leads = (best.strength - each.strength for each in found if each.entry.answer != best.entry.answer)
    return best.strength + LEAD_WEIGHT * min([LONGEST_LEAD, *leads])


def is_related(found: Ranked, *, is_elliptic: bool = False) -> bool:
    """An elliptic question, such as "is it heavy?", says so little that its answer must resemble it more."""
    is_similar = found.evidence.similarity > (CLEARLY_RELATED if is_elliptic else RELATED)
    return is_similar or found.evidence.words >= 0.5 or found.gain > 0


def is_close_call(found: list[Ranked], extra_lead: float = 0) -> bool:
    """Whether another answer is so nearly as likely as the first that the customer should pick."""
    best = found[0]
    for rival in found:
        lead = best.strength - rival.strength - extra_lead
        if lead >= LEAST_LEAD:
            break
        if rival.entry.answer != best.entry.answer and (
            lead < 0 or best.entry.likeness(rival.entry) < SAME_MATTER
        ):
            return True
    return False


def contenders(found: list[Ranked], scale: Scale) -> list[Ranked]:
    """The best passage of each of the few answers that come near the threshold."""
    best: dict[tuple[str, ...], Ranked] = {}
    for each in sorted(found, key=lambda each: -each.strength):
        if each.strength > scale.threshold - NEARLY and is_related(each):
            best.setdefault(each.entry.answer, each)
    return list(best.values())[:MOST_CONTENDERS]
