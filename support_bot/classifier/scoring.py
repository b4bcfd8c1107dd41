"""Scores one piece of text against every intent, by its likeness to the examples."""

from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean

import numpy as np

from support_bot.classifier.fit import likeness, ngram_weights
from support_bot.classifier.fit_cache import cached_fit
from support_bot.classifier.shipped import shipped_fit
from support_bot.classifier.training_set import Examples, TrainingSet
from support_bot.classifier.wording import SPELLING, Features, Speller
from support_bot.encoder import Encoder, Vectors

_NEIGHBOURS = 5
_LEAST_EVIDENCE = 0.12


@dataclass(frozen=True)
class Guess:
    intent: str
    # Near 1 on one of the intent's examples and near 0 far from them all. It is no probability.
    score: float
    # To each of the intent's examples.
    cosines: Vectors = field(compare=False, repr=False)

    @property
    def similarity(self) -> float:
        """The cosine to the nearest example."""
        return min(float(self.cosines.max()), 1.0)

    @property
    def support(self) -> float:
        """The mean cosine to the nearest few."""
        return fmean(np.sort(self.cosines)[-_NEIGHBOURS:].tolist())


class Classifier:
    """Kernel ridge regression over meaning (the encoder) and spelling (character n-grams)."""

    def __init__(self, encoder: Encoder, examples: Examples, features: Features = SPELLING) -> None:
        training = TrainingSet(examples, features)
        self._features = features
        self.intents = list(training.examples)
        self._encoder = encoder
        self._fit = fit = shipped_fit(encoder, training) or cached_fit(encoder, training)
        self._rows = [slice(*ends) for ends in pairwise(accumulate(training.sizes, initial=0))]
        self._columns = {ngram: column for column, ngram in enumerate(fit.ngrams.tolist())}
        self.speller = Speller(encoder, dict(zip(fit.words.tolist(), fit.word_counts.tolist(), strict=True)))

    def rank(self, text: str) -> list[Guess]:
        """Every intent, the likeliest first."""
        text = self.speller.mend(self._features.tidy(text))
        scores, cosines = self._compare(text, self._encoder.encode(text))
        bounded = scores.clip(0, 1).tolist()
        return [
            Guess(self.intents[at], bounded[at], cosines[self._rows[at]])
            for at in np.argsort(-scores).tolist()
        ]

    def scores(self, text: str, vector: Vectors) -> Vectors:
        """Each intent's score from 0 to 1, for a text that is already encoded."""
        return self._compare(self._features.tidy(text), vector)[0].clip(0, 1)

    def is_sure(self, guess: Guess) -> bool:
        """A text far from every example can still score well, by being a little less far from one intent."""
        return guess.score >= self._fit.threshold.item() and guess.score * guess.support >= _LEAST_EVIDENCE

    def _compare(self, text: str, vector: Vectors) -> tuple[Vectors, Vectors]:
        """The score of each intent, and the cosine to each example."""
        fit = self._fit
        # vecdot stays on one thread, where a matrix product's last digits could vary with the thread count.
        cosines = np.vecdot(fit.vectors, vector)
        columns, weights = ngram_weights(self._features.extract(text), self._columns, fit.rarity)
        scores = np.vecdot(fit.by_example, likeness(cosines, self._features.share)) + np.vecdot(
            fit.by_ngram[columns].T, weights
        )
        return scores, cosines
