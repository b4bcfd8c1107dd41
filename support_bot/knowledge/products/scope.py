"""Tells a question about a product from one about an order or the shop, which may name a product too."""

import tomllib
from functools import cache
from pathlib import Path

from support_bot.classifier.scoring import Classifier
from support_bot.encoder import Encoder
from support_bot.knowledge.products.question import MOST_EXAMINED, Question
from support_bot.knowledge.products.words import aspects, says, stems, tokens


def is_plainly_elsewhere(question: Question) -> bool:
    """Whether its words alone show it to be about an order or the shop."""
    # "Does it arrive assembled?" is still about the product.
    is_cued = says(question.line, "elsewhere") and "assembly" not in aspects(question.line, "asks")
    return (is_cued and not _is_on_a_feature(question)) or question.is_report


def _is_on_a_feature(question: Question) -> bool:
    """The shop's word may have another sense on the product's page: `does the guitar have a pickup?`."""
    on_page = {word for each in question.listings[:MOST_EXAMINED] for word in stems(each.description)}
    rest = " ".join(token.word for token in tokens(question.line) if token.stem not in on_page)
    return says(question.line, "feature") and not says(rest, "elsewhere")


def sounds_elsewhere(question: Question, encoder: Encoder) -> bool:
    """Whether it is most like the shop questions of examples.toml. A doubtful word lowers the bar."""
    classifier = _classifier(encoder)
    scores = dict(
        zip(classifier.intents, classifier.scores(question.line, encoder.encode(question.line)), strict=True)
    )
    # "Can I get it ground?" is worded like "can I get it tomorrow?", so it takes more.
    bar = 0 if question.says("doubtful") else 0.75 if question.listings and question.says("form") else 0.5
    return bool(scores["shop"] > max(scores["product"], bar))


def examples() -> dict[str, list[str]]:
    written = tomllib.loads(Path(__file__).with_name("examples.toml").read_text(encoding="utf-8"))
    return {name: phrases.splitlines() for name, phrases in written.items()}


@cache
def _classifier(encoder: Encoder) -> Classifier:
    return Classifier(encoder, examples())
