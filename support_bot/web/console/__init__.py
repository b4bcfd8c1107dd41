"""The staff console, at /staff. Pages are rendered on the server, over the same code as `inbox`."""

import logging
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from support_bot.errors import NotFoundError, StoreError, SupportBotError
from support_bot.web.console import articles, case, inbox, report, review, settings, sign_in, uploads
from support_bot.web.console.guard import ROOT, Guard
from support_bot.web.console.visit import Console, Visit, check_token, without_commands

__all__ = ["Console", "with_console"]

log = logging.getLogger(__name__)


def with_console(app: ASGIApp, console: Console) -> ASGIApp:
    """Serves /staff, and passes every other path to `app`. The two share no origins, limits or headers."""
    pages = FastAPI(openapi_url=None, redirect_slashes=False, telemetry={"logs": False})
    pages.state.console = console
    pages.include_router(sign_in.router, prefix=ROOT)
    for module in (inbox, case, review, articles, uploads, report, settings):
        pages.include_router(module.router, prefix=ROOT, dependencies=[Depends(check_token)])
    pages.mount(f"{ROOT}/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (SupportBotError, SQLAlchemyError, HTTPException, RequestValidationError):
        pages.add_exception_handler(kind, _fault)
    return Guard(pages, app, console)


def _fault(request: Request, error: Exception) -> Response:
    if isinstance(error, StoreError | SQLAlchemyError):
        log.error("database unavailable", exc_info=error)
        status, cause = 503, "The database did not answer. Try again in a moment."
    elif isinstance(error, HTTPException):
        status, cause = error.status_code, error.detail
    elif isinstance(error, SupportBotError):
        status, cause = 404 if isinstance(error, NotFoundError) else 422, without_commands(error)
    else:
        status, cause = 422, "That request is incomplete. Go back, reload the page and try again."
    return Visit(request).page("fault", status, cause=cause, is_missing=status == 404)
