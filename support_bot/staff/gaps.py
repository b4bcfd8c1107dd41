"""Groups unanswered questions by meaning, as the list of articles to write."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from support_bot.encoder import Encoder

# Questions this close to a group's leading question belong to it.
SAME_MEANING = 0.6
# The encoder's time grows with length.
READ_CHARACTERS = 120
EXAMPLES = 3


@dataclass(frozen=True)
class Group:
    question: str
    # An estimate, when only a sample was grouped.
    asked: int
    examples: list[str]


@dataclass(frozen=True)
class Gaps:
    asked: int
    distinct: int
    # Fewer than `distinct` when only a sample was grouped.
    grouped: int
    groups: list[Group]


def group_gaps(questions: Iterable[tuple[str, int]], encoder: Callable[[], "Encoder"], most: int) -> Gaps:
    """Takes each question with how often it was asked. The encoder reads at most `most` of them."""
    counts: Counter[str] = Counter()
    wording: dict[str, str] = {}
    for text, count in questions:
        text = " ".join(text.split())
        counts[wording.setdefault(text.lower().strip("?!. "), text)] += count
    weights = _sample(counts, most)
    groups = _grouped(weights, encoder()) if weights else []
    return Gaps(counts.total(), len(counts), len(weights), groups)


def _sample(counts: Counter[str], most: int) -> dict[str, float]:
    """The most repeated questions count for themselves, and a sample of the rest for all of the rest."""
    repeated = {text: float(count) for text, count in counts.most_common(most // 3) if count > 1}
    # Ordered by hash, so that the same questions give the same report.
    rest = sorted(counts.keys() - repeated.keys(), key=lambda text: (zlib.crc32(text.encode()), text))
    drawn = rest[: most - len(repeated)]
    scale = sum(counts[text] for text in rest) / (sum(counts[text] for text in drawn) or 1)
    return repeated | {text: counts[text] * scale for text in drawn}


def _grouped(weights: dict[str, float], encoder: "Encoder") -> list[Group]:
    """Greedy clustering: the question with the most askers near it takes them as a group, and so on."""
    import numpy as np

    texts, left = list(weights), np.array(list(weights.values()))
    vectors = encoder.encode_all(text[:READ_CHARACTERS] for text in texts)
    is_near = vectors @ vectors.T >= SAME_MEANING
    nearby, groups = is_near @ left, []
    while left.any():
        members = np.flatnonzero(is_near[np.where(left > 0, nearby, -1).argmax()] & (left > 0))
        centre = left[members] @ vectors[members]
        typical = [texts[each] for each in members[np.argsort(-(vectors[members] @ centre), kind="stable")]]
        groups.append(Group(typical[0], round(left[members].sum()), typical[1 : 1 + EXAMPLES]))
        nearby -= is_near[:, members] @ left[members]
        left[members] = 0
    return groups
