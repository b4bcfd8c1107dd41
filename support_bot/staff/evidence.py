"""When a photo would help staff to decide a claim."""

from collections.abc import Iterable

from support_bot.domain.records import Action
from support_bot.domain.slots import SHOPS_FAULT
from support_bot.store.photos import photos_in
from support_bot.store.queries import Records


def is_claim(action: Action) -> bool:
    return action.details.get("reason") in SHOPS_FAULT and action.kind in ("refund", "replace")


def wants_photo(records: Records, conversation: str, actions: Iterable[Action]) -> bool:
    """One of the conversation's claims waits for a decision, and staff have no photo yet."""
    waits = any(is_claim(each) and each.state == "awaiting_approval" for each in actions)
    return waits and not photos_in(records.connection, conversation)
