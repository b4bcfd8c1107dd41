"""Real shoppers' questions through whole turns, with or without a model: right, wrong or declined.

python benchmarks/answers.py DATA_FOLDER [--only SET] [--tuning] [--every N] [--model] [--answers FILE]
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from knowledge_cases import hint3
from outcomes import UNLIMITED, add_model_options, chosen_model
from products import hetpqa, quotes

from support_bot import Desk, Shop
from support_bot.domain.records import Reply
from support_bot.llm.model import Model
from support_bot.understanding.intents import QUESTIONS, SOCIAL

# The reply, whether the shop has an answer, and whether the reply gives it.
Marked = tuple[Reply, bool, bool]
_ANSWERING = {*QUESTIONS, *SOCIAL, "troubleshooting", "clarify", "nothing_pending"}


def on_products(data: Path, is_test: bool, every: int, model: Model | None) -> Iterator[Marked]:
    """Each question is asked from its product's page, in a shop that sells nothing else."""
    for case in hetpqa(data, is_test)[::every]:
        product = case.product.model_copy(update={"name": "Brindle"})
        desk = Desk(Shop.from_dict({}, products=[product], name="Shop", model=UNLIMITED), model)
        reply = desk.reply(case.question, product=product.name)
        yield reply, bool(case.answers), any(quotes(reply.reply or "", each) for each in case.answers)


def on_articles(data: Path, is_test: bool, every: int, model: Model | None) -> Iterator[Marked]:
    """A reply that quotes two articles is judged by the first."""
    centre = hint3(data, "test" if is_test else "train")
    titles = {article.id: article.title for article in centre.articles}
    knowledge = {article.title: article.body for article in centre.articles}
    desk = Desk(Shop.from_dict(knowledge, name="Shop", model=UNLIMITED), model)
    for case in centre.cases[::every]:
        reply = desk.reply(case.question)
        first = reply.sources[0].id if reply.sources else None
        yield reply, case.article is not None, case.article is not None and first == titles[case.article]


SETS = {"hetPQA": on_products, "HINT3": on_articles}


def report(name: str, marked: Iterator[Marked]) -> None:
    count: Counter[str] = Counter()
    for reply, is_answerable, is_right in marked:
        count.update(flows=is_answerable and not reply.sources and not set(reply.intents) <= _ANSWERING)
        count.update(calls=reply.model_calls, faults=bool(reply.notes))
        if is_answerable:
            count.update(answerable=1, right=is_right, wrong=bool(reply.sources) and not is_right)
        else:
            count.update(others=1, declined=not reply.sources)
    answerable, others = count["answerable"], count["others"]
    print(
        f"{name}: of {answerable} with an answer, {count['right'] / answerable:.1%} right and "
        f"{count['wrong'] / answerable:.1%} wrong, and {count['flows'] / answerable:.1%} went to an order's "
        f"flow or a person. Of {others} without, {count['declined']} declined. "
        f"{count['calls']} model calls, and {count['faults']} turns with a note of a fault.",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds hetpqa/ and hint3/")
    parser.add_argument("--only", choices=SETS)
    parser.add_argument("--tuning", action="store_true", help="use the rows that are for tuning")
    parser.add_argument("--every", type=int, default=1, help="ask only every nth question")
    add_model_options(parser)
    options = parser.parse_args()
    with chosen_model(options, Shop.open()) as model:
        for name in [options.only] if options.only else SETS:
            report(name, SETS[name](options.data, not options.tuning, options.every, model))


if __name__ == "__main__":
    main()
