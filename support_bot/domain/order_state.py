"""An order as it now stands: what its source says, with the ledger's rows applied."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from support_bot.domain.lines import CHANGES, Tally, recorded
from support_bot.domain.orders import Item, Order
from support_bot.domain.records import BINDING, UNDER_WAY, Action


@dataclass(frozen=True)
class OrderState:
    """An order, with the ledger's rows for it. The order's source may not know of these yet."""

    order: Order
    ledger: Sequence[Action]

    def without(self, action: Action) -> "OrderState":
        return OrderState(self.order, [row for row in self.ledger if row.id != action.id])

    @property
    def binding(self) -> list[Action]:
        return [action for action in self.ledger if action.state in BINDING]

    @property
    def done(self) -> list[Action]:
        return [action for action in self.ledger if action.state == "done"]

    @property
    def status(self) -> str:
        return "cancelled" if any(action.kind == "cancel" for action in self.done) else self.order.status

    @property
    def address(self) -> str:
        """The newer of the ledger's address and the source's."""
        changes = [row for row in self.done if row.kind == "change_address" and row.details.get("address")]
        if not changes:
            return self.order.address
        last = max(reversed(changes), key=lambda row: row.done_at or row.requested_at)
        is_outdated = self.order.address and self._source_is_newer_than(last)
        return self.order.address if is_outdated else str(last.details["address"])

    @property
    def paid(self) -> Decimal:
        """The total after finished edits and exchanges, unless the source has since changed it."""
        shown = [row for row in self.done if row.id in self.tally.in_source]
        before = max((Decimal(row.details.get("paid_before", 0)) for row in shown), default=Decimal(0))
        return max(self.order.paid, min(before, self.order.paid + total(shown)))

    @property
    def refunded(self) -> Decimal:
        """The source's figure includes our refunds once it has caught up, so the two are not added."""
        return max(self.order.refunded, refunded_before(self.done) + total(self.done))

    @property
    def refunded_elsewhere(self) -> Decimal:
        """What has gone back with no finished action to account for it, such as a refund made in Shopify."""
        return self.refunded - total(self.done)

    @property
    def surely_refunded_elsewhere(self) -> Decimal:
        """`refunded_elsewhere`, less what an unfinished or failed action may already have paid.

        Each new action records this as `refunded_before`, so that a later refund can be told apart.
        """
        unsure = total(row for row in self.ledger if row.state in UNDER_WAY or row.may_have_happened)
        return max(refunded_before(self.done), self.refunded_elsewhere - unsure)

    @property
    def possibly_refunded_elsewhere(self) -> Decimal:
        """Refunds in the source that are assumed to be the ones staff made by hand, but could be others."""
        by_hand = total(row for row in self.done if not row.started_at)
        unexplained = self.order.refunded - self.refunded_elsewhere - (total(self.done) - by_hand)
        return max(Decimal(0), min(by_hand, unexplained))

    @property
    def refundable(self) -> Decimal:
        """What was paid, and has neither gone back nor been promised, in money or in replacements."""
        promised = total(action for action in self.ledger if action.state in UNDER_WAY)
        replaced = sum(map(goods_given, self.binding), Decimal(0))
        return max(Decimal(0), self.paid - self.refunded - promised - replaced)

    @property
    def overcharge(self) -> Decimal:
        """What repeated charges took beyond the order's total, and has not gone back."""
        if len(self.order.payments) < 2:
            return Decimal(0)
        # An edit or an exchange lowers the total by what it gives back, which is no overcharge.
        returned = total(
            row for row in self.binding if row.details.get("reason") == "duplicate" or row.kind in CHANGES
        )
        extra = self.paid - self.order.total - returned - self.refunded_elsewhere
        return max(Decimal(0), min(extra, self.refundable))

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.order.items or (Item(name="the order", paid=self.order.total),), self.binding)

    @property
    def items(self) -> tuple[Item, ...]:
        """The order's lines, after finished edits and exchanges."""
        return tuple(item for holding in self.tally.holdings if (item := holding.current).quantity > 0)

    @property
    def current_total(self) -> Decimal:
        """The total after finished edits and exchanges, unless the source has changed its own since."""
        changes = [row for row in self.done if row.kind in CHANGES and has_same_stamp(row, self.order)]
        return self.order.total - total(changes) + sum(map(owed, changes))

    @property
    def available(self) -> list[tuple[Item, int]]:
        """Each line with how many of it are not yet claimed, removed or refunded at the source."""
        return [(holding.current, holding.available) for holding in self.tally.holdings if holding.available]

    def _source_is_newer_than(self, change: Action) -> bool:
        if self.order.as_of and change.done_at and self.order.as_of != change.done_at:
            return self.order.as_of > change.done_at
        # A live source has no date. It is newer if the change was written to it, or if it has moved since.
        was_written = bool(change.started_at and not self.order.as_of)
        return was_written or change.details.get("address_before", self.order.address) != self.order.address


def is_about(action: Action, order: Order) -> bool:
    """Whether an action under this order's number is its owner's. An import can give a number to another."""
    if action.customer:
        return action.customer == order.email
    # Its customer was erased. So were their imported orders, so one that has an email is someone else's.
    return not (order.as_of and order.email)


def order_stamp(order: Order) -> str:
    """An order's date and total, which each action records when it is confirmed."""
    return f"{order.placed} {order.total.normalize():f} {order.currency}"


def has_same_stamp(action: Action, order: Order) -> bool:
    return action.details.get("order_stamp") == order_stamp(order)


def owed(action: Action) -> Decimal:
    """What the customer must pay for an edit or an exchange."""
    return Decimal(action.details.get("owed", 0))


def total(actions: Iterable[Action]) -> Decimal:
    return sum((action.amount for action in actions if action.amount), Decimal(0))


def goods_given(action: Action) -> Decimal:
    """The price of what goes out with nothing coming back."""
    lines = recorded(action, "new_items") if action.kind == "replace" else ()
    return sum((Decimal(line.get("price", 0)) * line["quantity"] for line in lines), Decimal(0))


def given(action: Action) -> Decimal:
    """What an action counts for against the limits: money back, and replacements at their price."""
    return total([action]) + goods_given(action)


def refunded_before(actions: Iterable[Action]) -> Decimal:
    """The most that had been refunded elsewhere when any of these was asked for."""
    return max((Decimal(action.details.get("refunded_before", 0)) for action in actions), default=Decimal(0))
