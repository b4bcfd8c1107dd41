"""Fits knowledge search's weights, on the tuning sets and public training rows only.

python benchmarks/knowledge_fit.py DATA          prints the weights for ranking.py
python benchmarks/knowledge_fit.py --sentences   prints the weights for choice.py

The second builds on the first, and both on knowledge/examples/.
"""

import argparse
from pathlib import Path

import numpy as np
from knowledge_cases import HelpCentre, banking77, hint3, tiny, with_digressions, with_gaps, written
from scipy.optimize import minimize
from scipy.special import logsumexp

from support_bot.encoder import load_encoder
from support_bot.knowledge.choice import Clues
from support_bot.knowledge.entries import Indexer
from support_bot.knowledge.evidence import Evidence, weigh
from support_bot.knowledge.index import Index
from support_bot.knowledge.lessons import Lessons
from support_bot.knowledge.question import readings
from support_bot.knowledge.ranking import Ranked, Scale, confidence, is_close_call, ranked, scale_for
from support_bot.knowledge.search import Search

# The share of unanswerable questions that the threshold declines.
DECLINED = {"RETAIL": 0.85, "OTHER": 0.79}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("data", type=Path, nargs="?")
    task.add_argument("--sentences", action="store_true")
    options = parser.parse_args()
    if options.sentences:
        print(f"WEIGHTS = {fitted_clues(written('pages/tuning'))}")
    else:
        for name, rows in passage_rows(options.data).items():
            print(f"{name} = {fitted_scale(rows, DECLINED[name])}")


def passage_rows(data: Path) -> dict[str, list[tuple]]:
    shops = [centre for centre in written("tuning") if centre.is_shop]
    others = [centre for centre in written("tuning") if not centre.is_shop]
    thinned = [with_gaps(shop, seed) for shop in shops for seed in (1, 2)]
    thinned += [with_gaps(centre, seed) for centre in others for seed in (1, 2, 3, 4)]
    thinned += [with_gaps(with_digressions(centre, 1), seed) for centre in others for seed in (5, 6)]
    thinned += [tiny(shop, count) for shop in shops for count in (1, 2, 3, 4)]
    weighted = [(shop, 1.0) for shop in shops + written("pages/tuning")] + [
        (centre, 0.5) for centre in others
    ]
    weighted += [(centre, 0.3) for centre in [*thinned, hint3(data, "train")]]
    weighted += [(banking77(data, "train", seed), 0.15) for seed in (1, 2)]
    rows = {"RETAIL": [], "OTHER": []}
    for centre, weight in weighted:
        index = indexed(centre)
        for case in centre.cases:
            weighed = weigh(asked, index) if (asked := question(case.question, index)) else []
            rows["RETAIL" if index.is_retail else "OTHER"].append((case, weighed, weight))
    return rows


def fitted_scale(rows: list[tuple], declined: float) -> Scale:
    choices = [
        (
            [(found, e.article.id == case.article and case.words in e.passage.text) for e, found in weighed],
            weight,
        )
        for case, weighed, weight in rows
    ]
    weights = Evidence(*fit(choices, len(Evidence._fields), may_decline=True, ridge=0.05))
    unanswerable = [
        (sureness(ranked(weighed, weights)), weight) for case, weighed, weight in rows if case.article is None
    ]
    strengths, weight = np.transpose(unanswerable)
    return Scale(
        weights, np.quantile(strengths, declined, weights=weight, method="inverted_cdf").round(1).item()
    )


def sureness(found: list[Ranked]) -> float:
    """A close call is declined at any threshold."""
    return confidence(found) if found and not is_close_call(found) else -99


def fitted_clues(centres: list[HelpCentre]) -> Clues:
    choices = []
    for centre in centres:
        index = indexed(centre)
        for case in (case for case in centre.cases if case.words):
            asked = question(case.question, index)
            if found := ranked(weigh(asked, index), scale_for(index).weights):
                options, _ = Search(index, load_encoder(), Lessons((), {})).sentence_options(asked, found)
                labelled = [(each.clues, case.words in each.sentence.text) for each in options]
                choices += [(labelled, 1.0)] if any(is_right for _, is_right in labelled) else []
    return Clues(*fit(choices, len(Clues._fields), may_decline=False, ridge=0.05))


def indexed(centre: HelpCentre) -> Index:
    return Index(Indexer(load_encoder()).entries(centre.articles))


def question(text: str, index: Index):
    return next(readings(text, "", index, load_encoder()), [None])[-1]


def fit(choices: list[tuple], width: int, may_decline: bool, ridge: float) -> list[float]:
    """A softmax over each question's options, which are pairs of features and whether they are right."""
    most = max(len(options) for options, _ in choices)
    features = np.zeros((len(choices), most + 1, width + 1))
    offered, right = np.zeros((2, len(choices), most + 1), bool)
    for row, (options, _) in enumerate(choices):
        for place, (values, is_right) in enumerate(options):
            features[row, place, :width], offered[row, place], right[row, place] = values, True, is_right
    # The last option is "none of them", with a weight of its own.
    features[:, -1, -1], offered[:, -1], right[:, -1] = 1, may_decline, ~right.any(axis=1)
    weight = np.array([weight for _, weight in choices])

    def loss(parameters):
        scores = features @ parameters
        of_all, of_right = (logsumexp(scores, axis=1, b=mask, keepdims=True) for mask in (offered, right))
        excess = np.exp(np.where(offered, scores - of_all, -99)) - np.exp(
            np.where(right, scores - of_right, -99)
        )
        shrunk = np.r_[parameters[:-1], 0]
        slope = np.einsum("q,qo,qof->f", weight, excess, features) + 2 * ridge * shrunk
        return weight @ (of_all - of_right)[:, 0] + ridge * shrunk @ shrunk, slope

    return minimize(loss, np.zeros(width + 1), jac=True).x[:-1].round(2).tolist()


if __name__ == "__main__":
    main()
