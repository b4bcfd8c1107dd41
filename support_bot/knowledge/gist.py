"""What a text is about and what it is after, whatever words it uses. Both are learned from examples."""

import zlib
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from support_bot.classifier import NONE
from support_bot.classifier.scoring import Classifier
from support_bot.classifier.wording import Features
from support_bot.encoder import Encoder, Vectors
from support_bot.knowledge.terms import words

EXAMPLES = Path(__file__).with_name("examples")
# Runs of letters are hashed into this many columns, which keeps the weights of a hundred themes small.
COLUMNS = 4096
# The last theme stands for fitting none. Two texts that share only that agree little, so it is scaled down.
THEMELESS, THEMELESS_SCALE = -1, 0.3


# Themes and aims each ask about the same text.
@lru_cache(maxsize=16)
def hashed_runs(text: str) -> Counter[str]:
    padded = [f" {word} " for word in words(text)]
    runs = {word[at : at + 4] for word in padded for at in range(len(word) - 2)}
    return Counter(sorted({str(zlib.crc32(run.encode()) % COLUMNS) for run in runs}))


# Articles are encoded as they are written, so the examples are too.
FEATURES = Features(hashed_runs, share=0.18, tidy=str.strip, most_lift=1)


class Gist(NamedTuple):
    # A score from 0 to 1 for each of the matters that shops are asked about, such as the return window.
    themes: Vectors
    # The same for each thing that one may want to do or know, such as to delete something or its price.
    aims: Vectors


class GistReader:
    def __init__(self, encoder: Encoder) -> None:
        self._themes, self._aims = (Classifier(encoder, examples(kind), FEATURES) for kind in Gist._fields)
        self._themeless_last = np.argsort([theme == NONE for theme in self._themes.intents], kind="stable")
        self.sizes = len(self._themes.intents), len(self._aims.intents)

    def read(self, text: str, vector: Vectors) -> Gist:
        themes = self._themes.scores(text, vector)[self._themeless_last]
        themes[THEMELESS] *= THEMELESS_SCALE
        return Gist(themes, self._aims.scores(text, vector))


@cache
def gist_reader(encoder: Encoder) -> GistReader:
    return GistReader(encoder)


def examples(kind: str) -> dict[str, list[str]]:
    """The phrases of each theme or aim, by name."""
    found = {}
    for path in (EXAMPLES / kind).glob("*.txt"):
        for section in path.read_text(encoding="utf-8").split("\n[")[1:]:
            name, _, phrases = section.partition("]\n")
            found[name] = phrases.splitlines()
    return found
