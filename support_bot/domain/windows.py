"""How long goods may go back, and how long a fault may be claimed."""

from datetime import date, datetime, timedelta
from typing import Literal

from support_bot.config.settings import Returns, Settings
from support_bot.domain.orders import Order
from support_bot.domain.records import Action

# "doubtful" means that the dates on record do not settle it, so staff must check.
Window = Literal["not_started", "open", "doubtful", "closed"]


def window(order: Order, returns: Returns, day: date) -> Window:
    """Whether delivered goods may go back on this day."""
    holiday = returns.holiday
    if holiday and holiday.placed_from <= order.placed <= holiday.placed_to and day <= holiday.return_by:
        # The window is stretched to today. The order must still have arrived.
        return _within(order, max((day - order.placed).days, returns.window_days or 0), returns, day)
    return _within(order, returns.window_days, returns, day)


def in_warranty(order: Order, returns: Returns, day: date) -> bool:
    """Staff decide these claims, so one is let through if the dates leave room for doubt."""
    days = returns.warranty_days
    return days is not None and _within(order, days, returns, day) in ("open", "doubtful")


def request_day(action: Action, settings: Settings) -> date:
    """An offer from staff is judged as of the request that it answers."""
    asked_at = action.details.get("asked_at")
    moment = datetime.fromisoformat(asked_at) if asked_at else action.requested_at
    return moment.astimezone(settings.time_zone).date()


def _within(order: Order, days: int | None, returns: Returns, day: date) -> Window:
    if order.status == "processing" or (order.status == "shipped" and order.due and order.due >= day):
        return "not_started"
    if days is None:
        return "doubtful"
    length = timedelta(days)
    if order.delivered:
        return "open" if day <= order.delivered + length else "closed"
    if not order.shipped:
        return "open" if order.status == "delivered" and day <= order.placed + length else "doubtful"
    # With no delivery date, it is closed only after the latest likely one, and open only by the earliest.
    arrived = max(order.shipped + timedelta(returns.transit_days), order.due or order.shipped)
    if day > arrived + length:
        return "closed"
    has_arrived = order.status == "delivered" or day >= arrived
    return "open" if has_arrived and day <= order.shipped + length else "doubtful"
