"""Real shoppers' questions against each product's page, and a turn's time in a large catalogue.

python benchmarks/products.py answers DATA_FOLDER [--test]
python benchmarks/products.py speed
"""

import argparse
import csv
import hashlib
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, product
from pathlib import Path

from support_bot import Desk, Shop
from support_bot.config.folder import DEMO
from support_bot.domain.orders import Product
from support_bot.knowledge import KnowledgeBase
from support_bot.knowledge.products import ProductKnowledge


@dataclass(frozen=True)
class Case:
    question: str
    product: Product
    # The page's sentences that people labelled as answering. Empty when none does.
    answers: list[str]


def hetpqa(folder: Path, is_test: bool) -> list[Case]:
    """One half of the questions, split by a hash of their ids."""
    by_question = defaultdict(list)
    with (folder / "hetpqa" / "dev.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if hashlib.sha256(row["qid"].encode()).digest()[0] % 2 == is_test:
                by_question[row["qid"]].append(row)
    cases = []
    for qid, rows in by_question.items():
        # The rows come sorted by label, which must not show in the page's order.
        rows.sort(key=lambda row: hashlib.sha256(row["candidate"].encode()).digest())
        page = "\n\n".join(("" if row["source"] == "description" else "- ") + _sentence(row) for row in rows)
        answers = [_sentence(row) for row in rows if row["label"] == "1"]
        cases.append(Case(rows[0]["question"], Product(name=f"Q{qid}", description=page, stock=5), answers))
    return cases


def _sentence(row: dict[str, str]) -> str:
    """An attribute is written as a shop would: `item_weight: { unit:pounds, value:13 }` loses its braces."""
    if row["source"] != "attribute":
        return row["candidate"].strip()
    name, _, value = row["candidate"].partition(":")
    value = re.sub(r"normalized_value:\{[^}]*\},?", "", value)
    value = re.sub(r"unit:(\w+),\s*value:([\d.]*\d)\.?", r"\2 \1", value)
    value = re.sub(r'value:|[{}\[\]"]', "", value).replace(":", " ")
    return " ".join(f"{name}: {value}".replace("_", " ").split()).replace(" ,", ",").replace(" ;", ";")


def quotes(reply: str, sentence: str) -> bool:
    """Whether the reply holds the sentence, or a whole sentence of it where it has several."""
    parts = (_letters(part) for part in [sentence, *re.split(r"(?<=[.!?])\s+", sentence)])
    return any(part in _letters(reply) for at, part in enumerate(parts) if not at or len(part) > 20)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def knowledge_of(products: Sequence[Product]) -> ProductKnowledge:
    shop = Shop.open(DEMO)
    return ProductKnowledge(
        lambda: products, KnowledgeBase([], shop.encoder), shop.encoder, shop.say, shop.today
    )


def answers(folder: Path, is_test: bool) -> None:
    cases = hetpqa(folder, is_test)
    knowledge = knowledge_of([case.product for case in cases])
    right = wrong = declined = 0
    for case in cases:
        answer = knowledge.answer(case.question, [case.product.name])
        if not answer or answer.is_declined:
            declined += not case.answers
        elif any(quotes(answer.text, sentence) for sentence in case.answers):
            right += 1
        else:
            wrong += bool(case.answers)
    answerable = sum(bool(case.answers) for case in cases)
    others = len(cases) - answerable
    print(
        f"{answerable} that the page answers: {right / answerable:.0%} right, {wrong / answerable:.0%} wrong"
    )
    print(f"{others} that it does not: {declined / others:.0%} declined")


STYLES = "Classic Slim Travel Outdoor Premium Compact Folding Heavy Junior Studio"
KINDS = """Widget Mug Lamp Jacket Kettle Blanket Speaker Backpack Candle Chair Towel Bottle Helmet Rug Clock
Pan Wallet Scarf Tent Mirror"""


def large_catalogue(demo: Sequence[Product], size: int) -> list[Product]:
    starts = ("Ar", "Bel", "Cor", "Dun", "El", "Fen", "Gar", "Hol", "Ist", "Jor")
    ranges = [start + end for start in starts for end in ("den", "ton", "ley", "wick", "by")]
    names = islice(product(ranges, STYLES.split(), KINDS.split()), size - len(demo))
    return [
        *demo,
        *(
            Product(
                name=" ".join(words),
                sku=f"SKU-{number}",
                price=Decimal(5 + number % 300),
                stock=number % 7,
                category=f"{words[2]}s",
                description=f"Made of steel and oak. It weighs {number} g. Wipe it clean. It comes in a box.",
            )
            for number, words in enumerate(names)
        ),
    ]


QUESTIONS = (
    "is the charger back in stock?",
    "how much is the premium widget",
    "what is the deluxe widget made of?",
    "whats the difference between the basic widget and the deluxe widget",
    "anything under $50?",
    "what widgets do you have",
    "anything made of oak under $50?",
    "do you sell canoes?",
    "how long does delivery take?",
)


def _ms(desk: Desk) -> list[float]:
    times = []
    for question in QUESTIONS:
        desk.shop.encoder.forget()
        start = time.process_time()
        desk.reply(question)
        times.append(1000 * (time.process_time() - start))
    return times


def speed() -> None:
    """Whole turns. The two shops alternate, so that noise falls on both alike."""
    demo = Shop.open(DEMO).backend.products()
    catalogues = demo, large_catalogue(demo, 10_000)
    delivery = {"shipping": {"delivery": "Delivery takes 3 to 5 working days."}}
    desks = [Desk(Shop.from_dict(delivery, products=each, name="Shop"), None) for each in catalogues]
    first, *rounds = [[_ms(desk) for desk in desks] for _ in range(21)]
    for place, products in enumerate(catalogues):
        later = [statistics.median(each) for each in zip(*(taken[place] for taken in rounds), strict=True)]
        print(
            f"{len(products):,} products: {sum(first[place]):.0f} ms for the first {len(QUESTIONS)} turns, "
            f"then {statistics.mean(later):.1f} ms (mean) and {max(later):.1f} ms (slowest)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["answers", "speed"])
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--test", action="store_true", help="score the half that is not for tuning")
    given = parser.parse_args()
    if given.measure == "speed":
        speed()
    elif given.data:
        answers(given.data, given.test)
    else:
        parser.error("answers needs the folder that holds hetpqa/dev.csv")
