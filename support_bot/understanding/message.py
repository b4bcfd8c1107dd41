"""A customer's message, with all that the classifiers say of it. Each part is worked out when needed."""

import re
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
from support_bot.understanding.slots.counts import value_of
from support_bot.understanding.slots.tokens import phrases, tokens
from support_bot.understanding.triage import Triage

# The score at which a message is taken for a dialogue act, and the most words that one can have.
SURE_ACT, LONGEST_ACT = 0.45, 24
SURE_CLAUSE = 0.6
# In words: "ok then?" asks nothing.
_LONGEST_TAG = 3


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
        # In a story, a later sentence that opens with "when" or "where" seldom asks.
        last = re.split(r"[.!]\s+", self.text.strip())[-1]
        return entities.is_question(self.text) or (
            entities.is_question(last) and not last.lower().startswith(("when", "where", "what a"))
        )

    @cached_property
    def asks(self) -> bool:
        """Whether any of it is worded as a question or a request."""
        return self.is_question or any(part.asks for part in split(self.text))

    @cached_property
    def gives_up(self) -> bool:
        """Whether it ends by dropping the whole request. "I'll keep the other one" drops only a part."""
        clauses = [part.text for part in split(self.text)][-3:]
        labels = [(clause, *self.facets.acts.label(clause)) for clause in clauses]
        ending = [each for each in labels if each[1] != "closing"][-1:]
        is_partial = any(
            each.means_the_rest or each.says("one", "other", "rest") for each in phrases(self.text)
        )
        return not (is_partial or self.is_question) and any(
            label == "drop" and score >= SURE_CLAUSE and not any(map(value_of, tokens(clause)))
            for clause, label, score in ending
        )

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
        # "Perfect, can I have it in red?" closes nothing.
        goes_on = label == "closing" and self.is_question and self.length > _LONGEST_TAG
        return label if label != NONE and score >= SURE_ACT and not goes_on else ""

    def has_clause(self, act: str) -> bool:
        """Whether one of its first clauses is this act, whatever the rest goes on to."""
        labels = (self.facets.acts.label(part.text) for part in split(self.text)[:4])
        return any(label == act and score >= SURE_CLAUSE for label, score in labels)
