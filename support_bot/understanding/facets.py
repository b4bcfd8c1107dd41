"""What a message says beside its request: why, what should be done, or how it answers the bot."""

from collections.abc import Collection
from functools import lru_cache

from support_bot.classifier import NONE
from support_bot.classifier.scoring import Classifier
from support_bot.classifier.wording import GRAMMAR, Speller, plain
from support_bot.encoder import Encoder
from support_bot.understanding.intents import built_in_examples


class Facet:
    """One small classifier, which learns a folder of examples/."""

    def __init__(self, group: str, encoder: Encoder, speller: Speller) -> None:
        self._encoder, self._speller = encoder, speller
        self._classifier = Classifier(encoder, built_in_examples(group), GRAMMAR)
        # Several readers ask about the same words in one turn.
        self.scores = lru_cache(maxsize=128)(self._score)

    def label(self, text: str, among: Collection[str] = ()) -> tuple[str, float]:
        """The likeliest label and its score. `among` leaves out those that make no sense just now."""
        scores = (each for each in self.scores(text) if not among or each[0] in (*among, NONE))
        return max(scores, key=lambda each: each[1])

    def _score(self, text: str) -> list[tuple[str, float]]:
        # Spelled as triage spells it, so that the encoder's vector is reused.
        text = self._speller.mend(plain(text))
        scores = self._classifier.scores(text, self._encoder.encode(text))
        return list(zip(self._classifier.intents, scores.tolist(), strict=True))


class Facets:
    def __init__(self, encoder: Encoder, speller: Speller) -> None:
        self.acts, self.reasons, self.remedies = (
            Facet(group, encoder, speller) for group in ("acts", "reasons", "remedies")
        )
        self.encoder = encoder
