"""A customer's message, with all that the classifiers say of it. Each part is worked out when needed."""

from collections.abc import Callable
from dataclasses import dataclass

# Python 3.11's own holds one lock for all instances, so each turn would wait for the others.
from propcache import cached_property

from support_bot.classifier import NONE
from support_bot.understanding import entities
from support_bot.understanding.classification import Classification, Detected
from support_bot.understanding.facets import Facets
from support_bot.understanding.intents import SOCIAL
from support_bot.understanding.mail import own_words
from support_bot.understanding.parts import split
from support_bot.understanding.triage import Triage

# The score at which a message is taken for a dialogue act, and the most words that one can have.
SURE_ACT, LONGEST_ACT = 0.45, 24
SURE_CLAUSE = 0.6


@dataclass
class Message:
    whole: str
    triage: Triage
    mask: Callable[[str], str]

    @cached_property
    def text(self) -> str:
        """Without any quoted thread or signature."""
        return own_words(self.whole)

    @cached_property
    def length(self) -> int:
        return len(self.text.split())

    @cached_property
    def is_question(self) -> bool:
        return entities.is_question(self.text)

    @cached_property
    def is_bare(self) -> bool:
        return entities.is_bare(self.text)

    @cached_property
    def classification(self) -> Classification:
        return (
            Classification((), NONE, 0.0, (), readable=True)
            if self.is_bare
            else self.triage.read(self.whole, self.mask)
        )

    @property
    def requests(self) -> list[Detected]:
        return [each for each in self.classification.requests if each.intent not in SOCIAL]

    @property
    def facets(self) -> Facets:
        return self.triage.facets

    def act(self, *among: str) -> str:
        """Which of these dialogue acts it is, if any. What the bot last asked decides which make sense."""
        if self.length > LONGEST_ACT or self.is_bare:
            return ""
        label, score = self.facets.acts.label(self.text, among)
        return label if label != NONE and score >= SURE_ACT else ""

    def has_clause(self, act: str) -> bool:
        """Whether one of its first clauses is this act, whatever the rest goes on to."""
        labels = (self.facets.acts.label(part.text) for part in split(self.text)[:4])
        return any(label == act and score >= SURE_CLAUSE for label, score in labels)
