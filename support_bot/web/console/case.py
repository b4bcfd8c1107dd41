"""One conversation: all that is known about it, and all that staff can do in it."""

from collections.abc import Callable
from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Form
from fastapi.responses import Response

from support_bot.domain.records import Action
from support_bot.errors import InputError, StateError
from support_bot.mail.drafts import discard_draft, drafts, send_draft
from support_bot.mail.threads import sender_of
from support_bot.staff.activity import drafts_in, save_draft
from support_bot.staff.background import earlier_conversations, orders_of, timeline
from support_bot.staff.cases import by_hand_advice, gist, locate, read_case
from support_bot.store.photos import photo_data, photos_in
from support_bot.web.console.templating import label
from support_bot.web.console.visit import Field, Here, Parameter, Visit

# A colleague whose draft changed this recently is said to be writing.
WRITING_FOR = timedelta(minutes=2)

router = APIRouter()
MessageId = Annotated[int | None, Form(ge=0, lt=2**63)]


@router.get("/case")
def case_page(visit: Here, id: Parameter) -> Response:
    since = visit.shop.clock() - WRITING_FOR
    with visit.reading() as records:
        case = read_case(records, id)
        name, connection = case.conversation or "", records.connection
        written = drafts_in(connection, name)
        facts: dict[str, Any] = {
            "events": timeline(connection, case, photos := photos_in(connection, name)),
            "photos": photos,
            "sender": sender_of(records, name),
            "letters": [each for each in drafts(records) if each.conversation == name],
            "earlier": [] if visit.is_refresh else earlier_conversations(connection, case),
        }
    # A live backend is asked once for each visit, and not on each refresh.
    orders, fault = ([], "") if visit.is_refresh else orders_of(case, visit.console.executor)
    return visit.page(
        "case",
        id=case.conversation or id,
        case=case,
        orders=orders,
        order_fault=fault,
        advice=by_hand_advice(case, visit.shop),
        draft=next((each.text for each in written if each.author == visit.member), ""),
        writers=[each.author for each in written if each.author != visit.member and each.at > since],
        **facts,
    )


@router.get("/photo")
def photo(visit: Here, id: Parameter) -> Response:
    with visit.reading() as records:
        return Response(photo_data(records.connection, id), media_type="image/jpeg")


@router.post("/draft", status_code=204)
def keep_draft(visit: Here, id: Field, text: Field = "") -> None:
    with visit.console.executor.writing(ledger=False) as records:
        conversation = records.conversation(locate(records, id)[1] or "")
        if conversation and not conversation.memory.erased:
            save_draft(records.connection, conversation.id, visit.member, text, visit.shop.clock())


@router.post("/write")
def write(visit: Here, id: Field, text: Field = "", do: Field = "reply", read: MessageId = None) -> Response:
    # If what follows is refused, the page comes back with this text.
    keep_draft(visit, id, text)

    def change() -> str:
        if do == "note":
            visit.inbox.note(id, text, visit.member)
            return "Note added. Only staff see it."
        ticket = visit.inbox.reply(id, text, visit.member, has_read=read)
        case = visit.inbox.case(id)
        if do == "resolve":
            sent = max(message.id for message in case.transcript if message.sender == "staff")
            visit.inbox.resolve(ticket.id, visit.member, has_read=sent)
        said = "Sent, and resolved." if do == "resolve" else "Sent."
        return f"{said} {by_hand_advice(case, visit.shop)}"

    return _in_case(visit, id, change)


@router.post("/ticket")
def change_ticket(visit: Here, id: Field, do: Field, read: MessageId = None) -> Response:
    def change() -> str:
        if do == "take":
            visit.inbox.take(id, visit.member)
            return "It is yours. The bot is silent until you resolve it."
        if do != "resolve_anyway" and visit.inbox.case(id).has_written_back:
            raise StateError("The customer wrote back, and has had no answer. Nothing changed.")
        visit.inbox.resolve(id, visit.member, has_read=read)
        return "Resolved. The bot has the conversation again, and has said so in it."

    return _in_case(visit, id, change)


@router.post("/action")
def decide(
    visit: Here, id: Field, do: Field, why: Field = "", amount: Field = "", not_paid: Field = ""
) -> Response:
    inbox, by = visit.inbox, visit.member
    decisions: dict[str, Callable[[], Action | None]] = {
        "approve": lambda: inbox.approve(id, by, why),
        "offer": lambda: inbox.approve(id, by, why, amount),
        "reject": lambda: inbox.reject(id, by, why, not_paid=bool(not_paid)),
        "received": lambda: inbox.received(id, by),
        "done": lambda: inbox.done(id, by),
        "retry": lambda: inbox.retry(id, by),
    }

    def change() -> str:
        if do not in decisions:
            raise InputError("Choose what to do.")
        if do == "offer" and not amount.strip():
            raise InputError("Give an amount.")
        if not (action := decisions[do]()):
            return f"{id} is queued again."
        if action.state == "failed":
            raise StateError(f"{action.id} failed, and was not carried out: {action.note}")
        return f"{label(action.state)}: {gist(action)}."

    return _in_case(visit, id, change)


@router.post("/letter")
def settle_letter(visit: Here, id: Field, letter: Field, do: Field, text: Field = "") -> Response:
    def change() -> str:
        if do == "discard":
            discard_draft(visit.console.executor, letter, visit.member)
            visit.inbox.log(visit.member, "discarded the bot's draft", id)
            return "Discarded. The customer still waits for an answer."
        send_draft(visit.console.executor, letter, text or None)
        visit.inbox.log(visit.member, "sent the bot's draft", id)
        return "Sent."

    return _in_case(visit, id, change)


def _in_case(visit: Visit, reference: str, change: Callable[[], str]) -> Response:
    return visit.attempt(visit.link("/case", id=reference), change)
