"""Checks each part of a shop, and says what to fix."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from sqlalchemy import false, func, select
from sqlalchemy.exc import SQLAlchemyError

from support_bot.cli.checks import live
from support_bot.cli.checks.findings import Findings, Status
from support_bot.cli.checks.models import check_models
from support_bot.cli.common import local_time
from support_bot.config.folder import ShopFolder
from support_bot.connectors import check_connectors, connector_warnings
from support_bot.connectors.wiring import connect
from support_bot.domain.clock import system_clock
from support_bot.errors import StoreError, SupportBotError
from support_bot.knowledge.return_windows import contradictions
from support_bot.shop.extensions import Extensions
from support_bot.shop.replies import Replies
from support_bot.shop.shop import Shop
from support_bot.store import tables
from support_bot.store.catalog import lacks_descriptions

STALE_AFTER = timedelta(days=2)
LISTED = 5


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str


def examine(path: Path | None) -> Iterator[Check]:
    try:
        folder = ShopFolder.find(path)
    except SupportBotError as error:
        yield _blocking("settings", error)
        return
    keys = [
        value
        for name, value in folder.environment.items()
        if re.search("KEY|SECRET|TOKEN|PASSWORD", name, re.I) and len(value) >= 8
    ]
    for check in _checks(folder):
        # No message of ours holds a key, but one from a shop's own Python might.
        for key in sorted(keys, key=len, reverse=True):
            check = replace(check, detail=check.detail.replace(key, "[hidden]"))
        yield check


def _checks(folder: ShopFolder) -> Iterator[Check]:
    yield Check("settings", "ok", f"{folder.settings.name}, in {folder.path}")
    # A shop cannot be opened with a fault in either of these.
    part = "replies"
    try:
        Replies(folder.settings, system_clock().date, file := folder.path / "replies.toml")
        yield Check(part, "ok", "replies.toml is valid" if file.is_file() else "the built-in wording")
        part = "extensions"
        extensions = Extensions.load(folder.path / name for name in folder.settings.extensions)
        shop = Shop(folder.settings, folder.path / "knowledge", extensions, folder.database_url, folder)
    except SupportBotError as error:
        yield _blocking(part, error)
        return
    connect(shop)
    added = [*shop.settings.specialists, *(skill.tool for skill in extensions.skills)]
    if extensions.backend:
        added.append("a backend")
    yield Check("extensions", "ok", ", ".join(added) or "none")
    yield from (database := _run("database", _database(shop)))
    if _passed(database):
        yield from _run("orders", _catalog("orders", shop))
        yield from _run("products", _catalog("products", shop))
    yield from (encoder := _run("encoder", _encoder(shop)))
    if _passed(encoder):
        yield from _run("articles", _articles(shop))
        yield from _run("return window", _returns(shop))
    yield from _run("model", check_models(folder))
    for name, fault in check_connectors(shop):
        yield Check(name, "failed" if fault else "ok", fault or "connected")
        if not fault:
            yield from _run(name, _warnings(shop, name))
    yield from _run("server", live.check_server(shop))
    if live.is_live(shop):
        yield from _run("widget", live.check_widget(shop))
        yield from _run("mailbox", live.check_mailbox(shop))
        if _passed(database):
            yield from _run("secret", live.check_secret(shop))
            yield from _run("staff", live.check_staff(shop))
            yield from _run("backup", live.check_backup(shop))


def _warnings(shop: Shop, connector: str) -> Findings:
    yield from (("warning", warning) for warning in connector_warnings(shop, connector))


def _run(name: str, findings: Findings) -> list[Check]:
    try:
        return [Check(name, *finding) for finding in findings]
    except SupportBotError as error:
        return [Check(name, "failed", str(error))]


def _passed(checks: Iterable[Check]) -> bool:
    return all(check.status != "failed" for check in checks)


def _blocking(name: str, error: SupportBotError) -> Check:
    return Check(name, "failed", f"{str(error).rstrip('.')}. Fix this, and the other checks can run.")


def _database(shop: Shop) -> Findings:
    try:
        with shop.database.writing() as connection:
            # Changes nothing, but fails where a turn's write would.
            connection.execute(tables.marks.delete().where(false()))
            count = connection.scalar(select(func.count()).select_from(tables.conversations))
    except SQLAlchemyError as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise StoreError(f"It cannot be written: {cause}. Check its permissions.") from error
    url = shop.database.engine.url
    yield "ok", f"{url.get_backend_name()} {url.database or 'in memory'}. Conversations: {count:,}"


def _catalog(kind: str, shop: Shop) -> Findings:
    if kind == "orders":
        # Either look-up raises if the backend is broken.
        shop.backend.order("1")
        shop.backend.orders_of("nobody@example.com")
    size = f"{len(shop.backend.products()):,}, " if kind == "products" else ""
    if shop.settings.demo or shop.settings.shopify or shop.extensions.backend:
        yield "ok", f"{size}read from {'the demo' if shop.settings.demo else 'the live backend'}"
        return
    table, advice = tables.metadata.tables[kind], f"Run: support-bot import {kind} FILE"
    with shop.database.reading() as connection:
        count = connection.scalar(select(func.count()).select_from(table))
        last = connection.scalar(select(func.max(tables.imports.c.at)).where(tables.imports.c.kind == kind))
        is_undescribed = kind == "products" and lacks_descriptions(connection)
    if is_undescribed:
        yield "warning", f"Some were imported without their descriptions. Importing again adds them. {advice}"
    if not (count and last):
        yield "warning", f"None yet, so the bot cannot look any up. {advice}"
    elif (age := shop.clock() - last) > STALE_AFTER:
        yield "warning", f"{count:,}, but last imported {age.days} days ago. {advice}"
    else:
        yield "ok", f"{count:,}, imported {local_time(last, shop.settings.time_zone)}"


def _encoder(shop: Shop) -> Findings:
    # Fitting triage now also spares the first customer the wait.
    _ = shop.triage
    yield "ok", shop.encoder.name


def _articles(shop: Shop) -> Findings:
    articles = shop.knowledge.articles
    if articles:
        yield "ok", f"{len(articles):,}, under {_some(shop.knowledge.topics())}"
    else:
        yield "warning", "None yet, so questions go to staff. Run: support-bot import knowledge PATH"
    yield from (("failed", fault) for fault in shop.knowledge.faults)
    known = {name for article in articles for name in (article.id, article.topic)}
    for name, specialist in shop.settings.specialists.items():
        if unknown := sorted(set(specialist.articles) - known):
            yield "failed", f"No topic or article is named {_some(unknown)}. Fix specialists.{name}.articles."


def _returns(shop: Shop) -> Findings:
    days = shop.settings.returns.window_days
    if found := contradictions(shop.settings.returns, shop.knowledge.articles):
        yield from (("warning", contradiction) for contradiction in found)
    else:
        yield "ok", "no window is set, so returns go to staff" if days is None else f"{days} days"


def _some(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - LISTED:,} more" if len(distinct) > LISTED else ""
    return ", ".join(distinct[:LISTED]) + more
