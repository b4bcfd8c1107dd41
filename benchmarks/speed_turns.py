"""Times stored turns through the Python API. speed.py runs these."""

import gc
import logging
import os
import shutil
import statistics
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from knowledge_speed import generate
from speed_commands import BOT, run
from speed_common import SHOP, SHOPS, Row, copy_of, endless_openings, tickets_of

from support_bot import Desk, Shop
from support_bot.domain.orders import Order, order_digits, order_key
from support_bot.domain.records import Asks
from support_bot.importing.order_sheets import read_orders
from support_bot.importing.outcome import Outcome
from support_bot.importing.source import ImportOptions
from support_bot.replay.script import Script
from support_bot.store.catalog import as_json
from support_bot.store.tables import orders

ORDERS, ARTICLES = 1_000_000, 5_000
PROBE = "Where is my latest order?"

logging.getLogger("support_bot").setLevel(logging.ERROR)


def turns(data: Path) -> Iterator[Row]:
    times = []
    for folder in sorted(SHOPS.iterdir()):
        times += play([Desk(Shop.open(copy_of(folder)), None)], tickets_of(folder))[0]
    p50, p99 = (statistics.quantiles(times, n=100)[at] for at in (49, 98))
    yield Row("A stored turn with no model call, p50", f"{p50:.1f} ms", "15 ms", p50 <= 15)
    yield Row("The same, p99", f"{p99:.1f} ms", "50 ms", p99 <= 50)


def long_conversation(data: Path) -> Iterator[Row]:
    """The same message is the 1st and the 200th of each conversation."""
    desk, customer = Desk(Shop.open(copy_of(SHOP)), None), tickets_of(SHOP)[0]["customer"]
    others = (ticket["messages"][0] for ticket in endless_openings())
    firsts, lasts = [], []
    desk.reply(PROBE, "warming", customer)
    for name in "abcde":
        firsts.append(timed(desk, PROBE, name, customer)[0])
        # No question is left open, which the probe could be taken to answer.
        for text in [*islice(others, 196), "Never mind", "What is the warranty?"]:
            desk.reply(text, name, customer)
        lasts.append(timed(desk, PROBE, name, customer)[0])
    first, last = statistics.median(firsts), statistics.median(lasts)
    figure = f"{last / first:.2f} times ({last:.0f} against {first:.0f} ms)"
    yield Row("The 200th turn against the first", figure, "1.5 times", last <= 1.5 * first)


def large_shop(data: Path) -> Iterator[Row]:
    desk = Desk(Shop.open(copy_of(SHOP)), None)
    # Keeps the generated articles out of the user's own cache.
    os.environ["SUPPORT_BOT_CACHE"] = str(data / "cache")
    made = data / "large_shop"
    if not made.exists():
        build_large_shop(Path(tempfile.mkdtemp(dir=data))).rename(made)
    # The turns write to a copy, so that each run finds the same shop.
    shutil.copy(made / "support.db", "large.db")
    os.environ["SUPPORT_BOT_DATABASE_URL"] = "sqlite:///large.db"
    shop = Shop.open(made)
    shop.triage = desk.shop.triage
    assert len(shop.knowledge.articles) == ARTICLES
    assert shop.backend.order("1001")
    small, large = map(statistics.mean, play([desk, Desk(shop, None)], tickets_of(SHOP)))
    yield Row(
        f"A mean turn at {ORDERS:,} orders and {ARTICLES:,} articles, against a small shop",
        f"{large / small:.2f} times ({large:.1f} against {small:.1f} ms)",
        "2 times",
        large <= 2 * small,
    )


def play(desks: Sequence[Desk], tickets: Sequence[dict[str, Any]]) -> list[list[float]]:
    """Each turn's milliseconds, by desk. Desks take each ticket in turn, so noise falls on all alike."""
    # As the commands do, once they have loaded.
    gc.freeze()
    times: list[list[float]] = [[] for _ in desks]
    for number, ticket in enumerate(tickets):
        # Whichever goes second finds the processor's caches warm.
        for desk, taken in list(zip(desks, times, strict=True))[:: -1 if number % 2 else 1]:
            taken += talk(desk, Script.model_validate(ticket))
    return times


def talk(desk: Desk, script: Script) -> Iterator[float]:
    answers = {slot: deque(texts) for slot, texts in script.answers.items()}
    texts = deque(step.text for step in script.messages)
    while texts:
        ms, asks = timed(desk, texts.popleft(), str(script.id), script.customer, script.product)
        yield ms
        if asks and answers.get(asks.slot):
            texts.appendleft(answers[asks.slot].popleft())


def timed(
    desk: Desk, text: str, conversation: str, customer: str | None, product: str | None = None
) -> tuple[float, Asks | None]:
    desk.shop.encoder.forget()
    facets = desk.shop.triage.facets
    for facet in (facets.acts, facets.reasons, facets.remedies):
        facet.scores.cache_clear()
    began = time.perf_counter()
    reply = desk.reply(text, conversation, customer, product=product)
    return (time.perf_counter() - began) * 1000, reply.asks


def build_large_shop(folder: Path) -> Path:
    """A small shop's orders, products and articles, as imported data, among a great many others."""
    settings = (SHOP / "shop.toml").read_text(encoding="utf-8")
    (folder / "shop.toml").write_text(settings.replace("demo = true\n", ""), encoding="utf-8")
    shutil.copytree(SHOP / "knowledge", folder / "knowledge")
    generate(folder / "knowledge", ARTICLES - len(list(SHOP.rglob("*.md"))))
    run(*BOT, "import", "products", str(SHOP / "products.csv"), "--shop", str(folder))
    shop = Shop.open(folder)
    own = list(
        read_orders(SHOP / "orders.csv", ImportOptions(shop.settings.currency, shop.clock()), Outcome())
    )
    made_up = (
        own[n % len(own)].model_copy(update={"number": f"ORD-{10**6 + n}", "email": f"c{n // 3}@example.com"})
        for n in range(ORDERS - len(own))
    )
    batch: list[Order] = own
    while batch:
        rows = [
            {
                "key": order_key(o.number),
                "digits": order_digits(o.number),
                "email": o.email,
                "data": as_json(o),
            }
            for o in batch
        ]
        with shop.database.writing() as connection:
            connection.execute(orders.insert().values(imported_at=shop.clock()), rows)
        batch = list(islice(made_up, 20_000))
    shop.database.scrub()
    shop.database.close()
    return folder
