"""Where a conversation stands: what the bot has asked, and whom or what it waits for."""

import re

from sqlalchemy import bindparam, select

from support_bot.desk import GONE
from support_bot.domain.records import UNDER_WAY, Action, Asks, Reply, Ticket
from support_bot.domain.tickets import open_ticket
from support_bot.errors import NotFoundError
from support_bot.shop.shop import Shop
from support_bot.staff.evidence import is_claim, wants_photo
from support_bot.store.queries import Records
from support_bot.store.tables import messages, turns
from support_bot.web.shapes import Choice, Stage, Status

_READY_ANSWERS = {
    "person": ["Yes, please", "No, thanks"],
    "condition": ["Yes", "No"],
    "helped": ["That fixed it", "That didn't work"],
}
_COUNTED_ITEM = re.compile(r"(\d+) × (.+)", re.S)
_KEY = bindparam("key", type_=messages.c.conversation.type)
_LAST_MESSAGE = select(messages.c.id).filter_by(conversation=_KEY).order_by(messages.c.id.desc()).limit(1)
_LAST_TO_ANSWER = _LAST_MESSAGE.with_only_columns(messages.c.sender).where(
    messages.c.sender.in_(("bot", "staff"))
)
_LAST_TURN = select(turns.c.reply).filter_by(conversation=_KEY).order_by(turns.c.id.desc()).limit(1)


def read_status(shop: Shop, records: Records, name: str) -> Status:
    connection, key = records.connection, {"key": name}
    # Read first, so that the rest is never older than the message that `latest` names.
    latest = connection.scalar(_LAST_MESSAGE, key) or 0
    if not (conversation := records.conversation(name)):
        raise NotFoundError(GONE)
    ticket, actions = open_ticket(records.tickets_in(name)), records.actions_in(name)
    stored_reply = connection.scalar(_LAST_TURN, key)
    reply = Reply.model_validate(stored_reply) if stored_reply else None

    with_staff = bool(ticket and ticket.held_by)
    pending = _pending(actions, None if with_staff else conversation.memory.confirming)
    asks = reply.asks if reply and not with_staff else None
    if asks and connection.scalar(_LAST_TO_ANSWER, key) != "bot":
        asks = None
    if asks and asks.slot == "confirm" and not pending:
        asks = None
    is_under_way = bool(ticket) or any(action.state in UNDER_WAY for action in actions)
    is_claiming = any(is_claim(action) and action.state == "proposed" for action in actions)
    return Status(
        signed_in=conversation.customer is not None,
        latest=latest,
        unseen=len(records.unseen(name)),
        waiting=is_under_way,
        with_staff=with_staff,
        pending=pending.brief() if pending else None,
        choices=_choices(asks) if asks and asks.slot != "confirm" else [],
        asks=asks,
        stage=_stage(ticket, actions),
        takes_photos=is_under_way or is_claiming or bool(asks and asks.slot == "photo"),
        photo_invitation=shop.say("photo.invitation") if wants_photo(records, name, actions) else None,
    )


def _pending(actions: list[Action], confirming: str | None) -> Action | None:
    """The bot's last terms, or else a lower amount that staff have offered."""
    proposed = {action.id: action for action in actions if action.state == "proposed"}
    offers = [action for action in proposed.values() if action.details.get("offered_by")]
    return proposed.get(confirming or "") or (offers[-1] if offers else None)


def _stage(ticket: Ticket | None, actions: list[Action]) -> Stage:
    states = {action.state for action in actions if action.state in UNDER_WAY}
    if ticket and ticket.held_by:
        return "with_staff"
    if ticket or states - {"awaiting_return"}:
        return "waiting_for_staff"
    return "waiting_for_parcel" if states else "bot"


def _choices(asks: Asks) -> list[Choice]:
    choices = []
    for option in asks.options or _READY_ANSWERS.get(asks.slot, []):
        counted = _COUNTED_ITEM.fullmatch(option) if asks.slot == "items" else None
        quantity, label = (int(counted[1]), counted[2]) if counted else (1, option)
        choices.append(Choice(label=label, text=option, quantity=quantity))
    return choices
