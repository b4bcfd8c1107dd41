"""Reads the history that the approval gate weighs, and records what it will need later."""

from datetime import datetime, time, timedelta

from support_bot.domain import policy
from support_bot.domain.approval import History, address_key
from support_bot.domain.lines import CHANGES
from support_bot.domain.order_state import OrderState, is_about, order_stamp
from support_bot.domain.records import Action
from support_bot.shop.shop import Shop
from support_bot.store.queries import Records


def holds(shop: Shop, records: Records, action: Action, order_state: OrderState | None) -> list[str]:
    return policy.holds(action, order_state, history_of(shop, records, action, order_state), shop.settings)


def history_of(
    shop: Shop, records: Records, action: Action, order_state: OrderState | None = None
) -> History:
    now = shop.clock()
    since = now - timedelta(shop.settings.limits.approval_days)
    address = address_key(order_state.address) if order_state else ""
    of_earlier_owners = []
    if order_state:
        order = order_state.order
        of_earlier_owners = [row for row in records.binding_under(order.number) if not is_about(row, order)]
    return History(
        now,
        of_customer=records.binding_of(action.customer),
        of_shop_today=records.binding_since(datetime.combine(shop.today(), time(), shop.settings.time_zone)),
        was_refused=records.marks("refused", action.customer or "", since) > 0,
        was_flagged=records.marks("flagged", action.customer or "", since) > 0,
        of_address=records.replacements_to(address) if address else (),
        of_earlier_owners=of_earlier_owners,
        holds_all=records.holds_all(),
    )


def stamped(action: Action, order_state: OrderState | None) -> Action:
    """Adds the facts about its order that later requests are weighed against."""
    if not order_state:
        return action
    facts = {"order_stamp": order_stamp(order_state.order)}
    if action.kind in CHANGES:
        facts["paid_before"] = str(order_state.paid)
    if action.kind == "replace":
        facts["address_key"] = address_key(order_state.address)
    if action.kind == "change_address":
        facts["address_before"] = order_state.order.address
    return action.but(details=action.details | facts)
