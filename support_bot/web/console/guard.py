"""What every request to the console passes: its origin, its sign-in and its size are checked."""

import logging
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from support_bot.web.console.visit import SESSION_COOKIE, Console
from support_bot.web.rates import Rate

log = logging.getLogger(__name__)

ROOT = "/staff"
# Room for the longest article, with each of its bytes escaped.
FORM_BYTES = 4_000_000
SIGN_IN_BYTES = 4096
SIGN_INS_PER_MINUTE = 20
_OPEN = (f"{ROOT}/sign-in", f"{ROOT}/link", f"{ROOT}/theme.css")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    # With "no-referrer", a browser would not name the origin of our own forms.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class Guard:
    def __init__(self, pages: ASGIApp, others: ASGIApp, console: Console) -> None:
        self._pages = pages
        self._others = others
        self._console = console
        self._sign_ins = Rate(SIGN_INS_PER_MINUTE, "attempts to sign in", console.shop.clock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not f"{scope['path']}/".startswith(f"{ROOT}/"):
            await self._others(scope, receive, send)
            return
        has_answered = False

        async def answer(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered, headers = True, MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if "etag" in headers else "no-store"
            await send(message)

        try:
            app = await self._admitted(Request(scope))
            await app(scope, receive, answer)
        except HTTPException as refusal:
            await PlainTextResponse(refusal.detail, refusal.status_code, refusal.headers)(
                scope, receive, answer
            )
        except Exception:
            log.exception("failed")
            if not has_answered:
                await PlainTextResponse("Something went wrong here.", 500)(scope, receive, answer)

    async def _admitted(self, request: Request) -> ASGIApp:
        """What answers this request. No body is read before the sign-in is checked."""
        path = request.scope["path"]
        if not self._is_own(request):
            raise HTTPException(403, "The console takes no requests from other sites.")
        if path in _OPEN or path.startswith(f"{ROOT}/static/"):
            if request.method == "POST":
                self._sign_ins.count_address(request.scope.get("client"))
            return RequestBodyLimitMiddleware(self._pages, SIGN_IN_BYTES)
        session = request.cookies.get(SESSION_COOKIE)
        request.state.member = session and await run_in_threadpool(self._console.members.signed_in, session)
        if not request.state.member:
            if request.method != "GET":
                raise HTTPException(401, "You are signed out, so nothing changed. Sign in, and try again.")
            return RedirectResponse(f"{self._console.base}/sign-in", 303)
        most = FORM_BYTES
        if path == f"{ROOT}/upload":
            most = self._console.shop.settings.staff.upload_megabytes * 1_000_000
        if (length := int(request.headers.get("content-length", 0))) > most:
            refusal = PlainTextResponse(
                f"That is over the limit of {most // 10**6} MB. Nothing changed.", 413
            )
            # The innermost limit wins, so the API's own does not replace these words. Nothing is read.
            return RequestBodyLimitMiddleware(refusal, length)
        return RequestBodyLimitMiddleware(self._pages, most)

    def _is_own(self, request: Request) -> bool:
        """Another site may link to a page, as a mail does. It may do nothing else."""
        headers = request.headers
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if site in ("cross-site", "same-site"):
            return request.method == "GET" and headers.get("sec-fetch-dest") == "document" and not origin
        own_hosts = (headers.get("host"), urlsplit(self._console.members.console_url).netloc)
        # Behind a proxy that rewrites the host, only Sec-Fetch-Site shows that the origin is ours.
        return not origin or origin.partition("://")[2] in own_hosts or site == "same-origin"
