"""Checks what a shop needs once customers can reach it: an address, a way in, staff and backups."""

from datetime import timedelta

import httpx
from sqlalchemy import func, select

from support_bot.cli.checks.findings import Findings
from support_bot.cli.common import local_time
from support_bot.config.connectors import LOOPBACK
from support_bot.shop.shop import Shop
from support_bot.staff.backup import last_backup
from support_bot.store.tables.console import members
from support_bot.web.snippet import snippet_secrets

TIMEOUT_SECONDS = 5
SECRET_BYTES = 32
BACKUP_STALE_AFTER = timedelta(days=2)


def is_live(shop: Shop) -> bool:
    return bool(shop.settings.server.public_url or shop.settings.server.allowed_origins)


def check_server(shop: Shop) -> Findings:
    if not (url := shop.settings.server.public_url):
        advice = "Set server.public_url to where customers and staff reach the server."
        if is_live(shop):
            yield "warning", f"Links in mail have no address. {advice}"
        else:
            yield "ok", f"not live yet. {advice}"
        return
    if url.scheme != "https" and (url.host or "").strip("[]") not in LOOPBACK:
        yield "failed", "server.public_url is not https, so sign-in links and chats would travel unencrypted."
        return
    try:
        answer = httpx.get(f"{str(url).rstrip('/')}/health", timeout=TIMEOUT_SECONDS)
        is_ready = answer.status_code == 200 and answer.json() == {"status": "ready"}
    except httpx.HTTPError as error:
        yield "warning", f"{url} does not answer ({error}). Start `support-bot serve`, and check DNS and TLS."
        return
    except ValueError:
        is_ready = False
    if is_ready:
        yield "ok", f"{url} answers"
    else:
        yield "warning", f"{url} answers {answer.status_code}, but not as the bot does. Check the proxy."


def check_widget(shop: Shop) -> Findings:
    server = shop.settings.server
    if not server.allowed_origins:
        yield "warning", "No site may show the chat. Add yours to server.allowed_origins."
    elif server.public_url:
        script = f"{str(server.public_url).rstrip('/')}/widget.js"
        if site := next((each for each in server.allowed_origins if script in _home_page(each)), None):
            yield "ok", f"{site} loads it"
        else:
            yield "warning", f"{script} was not found on your home page. Paste the snippet or the tag."


def _home_page(origin: str) -> str:
    try:
        return httpx.get(origin, timeout=TIMEOUT_SECONDS, follow_redirects=True).text
    except (httpx.HTTPError, httpx.InvalidURL):
        return ""


def check_mailbox(shop: Shop) -> Findings:
    """The connector's own check signs in to it."""
    if not (email := shop.settings.email):
        yield "warning", "With no [email], staff's replies reach only an open chat. See docs/mail.md."
    elif not email.mailbox:
        yield "ok", "not read, as email.mailbox is not set"
    else:
        yield "ok", f"{email.folder}, where replies {'wait as drafts' if email.drafts else 'go out at once'}"


def check_backup(shop: Shop) -> Findings:
    if not shop.database.is_sqlite:
        yield "ok", "not checked. Back PostgreSQL up with pg_dump"
        return
    with shop.database.reading() as connection:
        last = last_backup(connection)
    advice = "Run this daily: support-bot data backup FILE"
    if not last:
        yield "warning", f"None yet. {advice}"
    elif (age := shop.clock() - last) > BACKUP_STALE_AFTER:
        yield "warning", f"The last was {age.days} days ago. {advice}"
    else:
        yield "ok", f"made {local_time(last, shop.settings.time_zone)}"


def check_secret(shop: Shop) -> Findings:
    secret = shop.folder.environment.get("SUPPORT_BOT_SECRET", "") if shop.folder else ""
    advice = f"Put {SECRET_BYTES} random characters or more in .env."
    if not secret and snippet_secrets(shop):
        yield "ok", "the Shopify snippet has its own. Any other site needs SUPPORT_BOT_SECRET"
    elif not secret:
        yield "warning", f"SUPPORT_BOT_SECRET is not set, so your site cannot sign customers in. {advice}"
    elif len(secret.encode()) < SECRET_BYTES:
        yield "warning", f"SUPPORT_BOT_SECRET could be guessed. {advice}"
    else:
        yield "ok", "SUPPORT_BOT_SECRET is set"


def check_staff(shop: Shop) -> Findings:
    with shop.database.reading() as connection:
        added, seen = connection.execute(select(func.count(), func.count(members.c.seen_at))).one()
    if not added:
        yield "warning", "Nobody can open the console. Run: support-bot staff add EMAIL"
    else:
        yield "ok", f"{added:,} may open the console, and {seen:,} did"
