"""The HTTP API."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import select

from support_bot.desk import Desk
from support_bot.errors import IdentityError
from support_bot.store.photos import MAX_UPLOAD_BYTES
from support_bot.store.ratings import rate
from support_bot.web.attachments import Attachments
from support_bot.web.rates import Rate
from support_bot.web.shapes import (
    Answer,
    Attachment,
    Fault,
    Listed,
    NewMessage,
    Opened,
    Rating,
    Said,
    SignIn,
    Status,
)
from support_bot.web.tokens import Tokens
from support_bot.web.turns import Turns
from support_bot.web.views import Views

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
MessageId = Annotated[int, Path(ge=0, lt=2**63)]
# A minute, in one worker.
PHOTOS_PER_ADDRESS = 20
FAULTS = {
    401: "A token is missing, expired, forged, or for another conversation.",
    403: "The request came from a site that is not allowed.",
    404: "The conversation has been erased, or has no such photo.",
    413: "The body is too large.",
    422: "The request has the wrong shape, or a photo or a rating cannot be taken.",
    429: "Too many requests. Retry-After says how many seconds to wait.",
    503: "The database cannot be reached. Send the request again.",
}
_RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"description": meaning, "model": Fault} for status, meaning in FAULTS.items()
}


class JpegResponse(Response):
    media_type = "image/jpeg"


def api(desk: Desk, secret: str) -> APIRouter:
    settings, clock = desk.shop.settings.server, desk.shop.clock
    tokens = Tokens(desk.shop, secret)
    views = Views(desk)
    turns = Turns(desk, views)
    attachments = Attachments(desk.executor)
    starts = Rate(settings.conversations_per_address, "new conversations from one address", clock)
    from_address = Rate(settings.messages_per_address, "messages from one address", clock)
    to_conversation = Rate(settings.messages_per_conversation, "messages to one conversation", clock)
    uploads = Rate(PHOTOS_PER_ADDRESS, "photos from one address", clock)
    router = APIRouter(responses=_RESPONSES)

    async def authorised(id: str, bearer: Bearer, request: Request) -> str:
        if not bearer or not await tokens.opens(bearer.credentials, id):
            raise IdentityError("This needs the conversation's own token, as: Authorization: Bearer TOKEN")
        request.state.conversation = id
        return id

    Authorised = Annotated[str, Depends(authorised)]

    def opened(conversation: Authorised) -> str:
        desk.check_open(conversation)
        return conversation

    Conversation = Annotated[str, Depends(opened)]

    def start(customer_token: str | None) -> Opened:
        customer = tokens.customer(customer_token) if customer_token else None
        name, token = tokens.for_customer(customer) if customer else tokens.for_guest()
        return Opened(id=desk.start(customer.email if customer else None, name), token=token)

    def listed(customer_token: str) -> list[Listed]:
        customer = tokens.customer(customer_token)
        return [
            Listed(**row, token=tokens.for_customer(customer, row["id"])[1])
            for row in views.conversations_of(customer.email)
        ]

    @router.post("/conversations")
    async def start_a_conversation(request: Request, body: SignIn | None = None) -> Opened:
        """As a guest, or as the customer whom customer_token names."""
        starts.count_address(request.client)
        started = await run_in_threadpool(start, body.customer_token if body else None)
        request.state.conversation = started.id
        return started

    @router.get("/conversations")
    async def list_conversations(bearer: Bearer) -> list[Listed]:
        """A signed-in customer's, with fresh tokens: those with news, then the latest.

        The bearer token is the customer token.
        """
        return await run_in_threadpool(listed, bearer.credentials if bearer else "")

    @router.post("/conversations/resume")
    def resume_a_conversation(body: SignIn) -> Opened | None:
        """A fresh token for a signed-in customer's latest conversation, or null if they have none."""
        return next(
            (Opened(id=each.id, token=each.token) for each in listed(body.customer_token or "")), None
        )

    # The turn checks that the conversation is open, which saves a trip to another thread.
    @router.post("/conversations/{id}/messages")
    async def send_a_message(conversation: Authorised, body: NewMessage, request: Request) -> Answer:
        """Takes one turn, which is stored before it is answered. The reply opens with any unseen news."""
        to_conversation.count(conversation)
        from_address.count_address(request.client)
        answer = await turns.take(conversation, body)
        request.state.outcome = answer.outcome
        return answer

    # These two are async because FastAPI would take a plain function's result to a second thread to check it.
    @router.get("/conversations/{id}/messages")
    async def read_the_transcript(
        conversation: Conversation, after: Annotated[int, Query(ge=0, lt=2**63)] = 0
    ) -> list[Said]:
        """Every message past the id given as after, staff replies included. They then count as seen."""
        return await run_in_threadpool(views.transcript, conversation, after)

    @router.get("/conversations/{id}")
    async def read_the_status(conversation: Conversation) -> Status:
        """What to poll. It marks nothing as seen."""
        return await run_in_threadpool(views.status, conversation)

    @router.post("/conversations/{id}/messages/{message}/rating")
    def rate_a_message(conversation: Conversation, message: MessageId, body: Rating) -> Rating:
        """Whether one of the bot's messages helped. It replaces any earlier rating."""
        with desk.executor.writing(ledger=False) as records:
            rate(records.connection, conversation, message, body.is_good, clock())
        return body

    @router.post("/conversations/{id}/photos", max_body_size=MAX_UPLOAD_BYTES)
    async def attach_a_photo(conversation: Conversation, request: Request, name: str = "") -> Attachment:
        """The body is the file's bytes. It needs an open claim or ticket, and is safe to repeat."""
        uploads.count_address(request.client)
        return await attachments.add(conversation, name, await request.body())

    @router.get("/conversations/{id}/photos/{photo}", response_class=JpegResponse)
    def read_a_photo(conversation: Conversation, photo: str) -> JpegResponse:
        """One of this conversation's photos."""
        return JpegResponse(attachments.read(conversation, photo))

    @router.get("/health")
    def check_health() -> dict[str, str]:
        """200 once the desk has loaded, for as long as the database answers."""
        with desk.executor.reading() as records:
            records.connection.execute(select(1))
        return {"status": "ready"}

    return router
