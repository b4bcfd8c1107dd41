"""What each page is given: the shop's parts, who is asking, and ways to answer."""

import hmac
from collections.abc import Callable
from typing import Annotated
from urllib.parse import quote, unquote, urlencode, urlsplit

from fastapi import Depends, Form, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from pydantic import AfterValidator

from support_bot.desk import Desk
from support_bot.domain.text import printable
from support_bot.errors import BackendError, InputError, NotFoundError, StateError
from support_bot.staff.away import Send
from support_bot.staff.inbox import Inbox
from support_bot.staff.members import Members
from support_bot.web.console.snapshots import Snapshots
from support_bot.web.console.templating import environment

SESSION_COOKIE = "support_staff"
# Carries the result of a write to the page that follows it.
NOTICE_COOKIE = "support_notice"
PAGE_LENGTH = 50
# What a member can put right, and so is told on the page that they were on.
REFUSALS = (InputError, NotFoundError, StateError, BackendError)

Field = Annotated[str, Form(), AfterValidator(printable)]
Parameter = Annotated[str, Query(), AfterValidator(printable)]
Skip = Annotated[int, Query(ge=0, le=10_000_000)]


class Console:
    def __init__(self, desk: Desk, url: str) -> None:
        """`url` is the server's address, for a shop with no `server.public_url`."""
        self.shop = desk.shop
        self.executor = desk.executor
        self.inbox = Inbox(desk.executor, is_swept=True)
        self.members = Members(desk.shop, url)
        self.snapshots = Snapshots(desk.executor)
        self.base = urlsplit(self.members.console_url).path
        self.templates = environment(desk.shop, self.link)
        self.send: Send | None = None
        if desk.shop.settings.email:
            from support_bot.connectors.email import Email

            self.send = Email(desk.shop).send

    def link(self, path: str, /, **parameters: object) -> str:
        query = urlencode({name: value for name, value in parameters.items() if value})
        return f"{self.base}{path}{'?' * bool(query)}{query}"


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.console: Console = request.app.state.console
        self.shop, self.inbox = self.console.shop, self.console.inbox
        self.reading, self.link = self.console.executor.reading, self.console.link
        self.member: str = getattr(request.state, "member", "")
        self.session = request.cookies.get(SESSION_COOKIE, "")
        # The page's script is fetching it again, to replace its live parts.
        self.is_refresh = "x-refresh" in request.headers

    @property
    def token(self) -> str:
        """Proves that a form is from one of this session's pages."""
        return hmac.new(self.session.encode(errors="replace"), b"form", "sha256").hexdigest()

    def page(self, template: str, status: int = 200, /, *, error: str = "", **facts: object) -> Response:
        stored = "" if self.is_refresh else self.request.cookies.get(NOTICE_COOKIE, "")
        tone, _, notice = unquote(stored).partition(":")
        if error:
            tone, notice = "bad", error
        facts |= {"me": self.member, "token": self.token, "now": self.shop.clock()}
        text = self.console.templates.get_template(f"{template}.html").render(facts, tone=tone, notice=notice)
        response = HTMLResponse(text, status)
        if stored:
            self.set_cookie(response, NOTICE_COOKIE, "", 0)
        return response

    def go(self, link: str, notice: str = "", tone: str = "good") -> Response:
        response = RedirectResponse(link, 303)
        if notice:
            self.set_cookie(response, NOTICE_COOKIE, quote(f"{tone}:{notice[:400]}", safe=""), 60)
        return response

    def attempt(self, link: str, change: Callable[[], str]) -> Response:
        """Makes a change, then goes to the link with what it said, or why it was refused."""
        try:
            return self.go(link, change())
        except REFUSALS as refusal:
            return self.go(link, without_commands(refusal), "bad")

    def set_cookie(self, response: Response, name: str, value: str, seconds: float) -> None:
        is_secure = (
            self.console.members.console_url.startswith("https:") or self.request.url.scheme == "https"
        )
        response.set_cookie(
            name, value, int(seconds), path=self.console.base, secure=is_secure, httponly=True, samesite="lax"
        )


async def _visit(request: Request) -> Visit:
    return Visit(request)


Here = Annotated[Visit, Depends(_visit)]


async def check_token(request: Request, visit: Here) -> None:
    if request.method != "GET":
        given = str((await request.form()).get("token", ""))
        if not hmac.compare_digest(given.encode(errors="replace"), visit.token.encode()):
            raise HTTPException(403, "That form is out of date, so nothing changed. Go back and reload it.")


def without_commands(error: Exception) -> str:
    """Its message, without advice that is meant for the terminal."""
    return str(error).removesuffix(" See: support-bot inbox")
