"""Carries out an approved action on an order, through Shopify, Stripe or both."""

from datetime import timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING

from support_bot.connectors import links
from support_bot.connectors.background import logging_failure
from support_bot.connectors.failures import ForStaff, Refused
from support_bot.connectors.jobs.table import Job
from support_bot.connectors.loading import service
from support_bot.connectors.refunds import Sent, counted
from support_bot.domain.order_state import OrderState, refunded_before
from support_bot.domain.orders import Order
from support_bot.domain.policy import is_replaced
from support_bot.domain.records import Action
from support_bot.ledger.executor import Executor
from support_bot.store.tables import actions

if TYPE_CHECKING:
    from support_bot.connectors.shopify.changes import ShopifyChanges
    from support_bot.connectors.stripe import Stripe

# Stripe says that a refund can take this long to fail.
REVERSIBLE = timedelta(days=30)
_ONLY_MONEY = ("refund", "return")
_ON_GOODS = ("cancel", "change_address", "exchange", "edit_order")


class OrderChanges:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._settings = executor.shop.settings

    def performs(self, action: Action) -> bool:
        has_own_performer = self._executor.shop.extensions.performer(action.kind)
        if has_own_performer or action.kind not in _ONLY_MONEY + _ON_GOODS:
            return False
        # Stripe cannot stop or send a parcel, so such an action goes to staff. The demo has no real parcels.
        is_only_money = action.amount and (action.kind in _ONLY_MONEY or self._settings.demo)
        return bool(self._settings.shopify or (self._settings.stripe and is_only_money))

    def perform(self, job: Job) -> None:
        started = self._executor.start(job.subject)
        if not started:
            return
        try:
            self._carry_out(started[0], job)
        except ForStaff as reason:
            self._hand_over(job.subject, str(reason))
        else:
            self._executor.finish(job.subject)

    def resume(self, reference: str) -> bool:
        """Takes up a failed action that had some effect, which policy would mistake for someone else's."""
        with self._executor.reading() as records:
            found = records.actions_where(
                actions.c.id == reference.strip().upper(), actions.c.state == "failed"
            )
        action = next((each for each in found if each.started_at and self.performs(each)), None)
        order = action and self._executor.shop.backend.order(action.order or "")
        if not (action and order):
            return False
        # Even a refund that failed has marked its items as refunded.
        sent = self._sent(order, action)
        if not (sent or (self._shopify and self._shopify.has_begun(order, action))):
            return False
        with self._executor.writing() as records:
            action, order_state = records.action(action.id), OrderState(order, records.ledger(order))
            has_room = (action.amount or 0) - counted(sent) <= order_state.refundable
            # Staff may have refunded it by hand meanwhile.
            is_paid = order_state.refunded_elsewhere - counted(sent) > refunded_before([action])
            if action.state != "failed" or not has_room or is_paid or is_replaced(action, order_state):
                return False
            self._executor.settle(records, action.but(state="approved", note=""))
        return True

    def notice_reversals(self) -> None:
        """Once a day, fails each recent refund that a bank has sent back since its service confirmed it."""
        now = self._executor.shop.clock()
        if links.load(self._executor, "jobs", "reversals").get("on") == now.date().isoformat():
            return
        with self._executor.reading() as records:
            recent = records.actions_where(actions.c.state == "done", actions.c.done_at > now - REVERSIBLE)
        for action in recent:
            # Only those that a connector paid. One that staff paid by hand would look reversed.
            if links.load(self._executor, "refunded", action.id):
                logging_failure(partial(self._check_still_refunded, action))
        links.save(self._executor, "jobs", "reversals", {"on": now.date().isoformat()})

    def _check_still_refunded(self, action: Action) -> None:
        order = self._executor.shop.backend.order(action.order or "")
        sent = self._sent(order, action) if order else []
        if sent and counted(sent) < (action.amount or 0):
            with self._executor.writing() as records:
                links.write(records.connection, "refunded", action.id, {})
                if (action := records.action(action.id)).state == "done":
                    note = "The bank sent the refund back after it had been confirmed."
                    self._executor.settle(records, action.but(state="failed", note=note, done_at=None))

    def _sent(self, order: Order, action: Action) -> list[Sent]:
        has_refunder = links.load(self._executor, "refunder", order.number)
        return self._refunder(order).sent(order, action) if has_refunder else []

    def _carry_out(self, action: Action, job: Job) -> None:
        """Each write first looks for its own effect, so any part of this can be repeated."""
        order = self._executor.shop.backend.order(action.order or "")
        if not order:
            raise Refused(f"{action.order} can no longer be found.")
        # Chosen first, so that no order is changed whose refund then turns out to need a person.
        refunder = self._refunder(order) if action.amount else None
        changed = self._shopify.change(order, action, job) if self._shopify else ""
        try:
            if refunder:
                refunder.refund(order, action, job)
                links.save(self._executor, "refunded", action.id, {"job": job.id})
        except Refused as error:
            raise Refused(f"{changed}, but: {error}" if changed else str(error)) from error

    def _refunder(self, order: Order) -> "Stripe | ShopifyChanges":
        """An order's first refund settles which service makes them all, as neither sees the other's."""
        chosen = links.load(self._executor, "refunder", order.number).get("name") or self._choose(order)
        refunder = self._stripe if chosen == "stripe" else self._shopify
        if not refunder:
            raise ForStaff(f"This order's refunds go through {chosen.title()}, which is switched off.")
        return refunder

    def _choose(self, order: Order) -> str:
        if self._stripe and self._stripe.can_refund(order):
            name = "stripe"
        elif self._shopify and self._shopify.can_refund(order):
            name = "shopify"
        else:
            raise ForStaff("No connected service holds this order's payment.")
        with self._executor.writing() as records:
            link = links.read(records.connection, "refunder", order.number) or {"name": name}
            links.write(records.connection, "refunder", order.number, link)
        return str(link["name"])

    def _hand_over(self, reference: str, reason: str) -> None:
        with self._executor.writing() as records:
            action = records.action(reference)
            if action.state == "approved":
                self._executor.settle(records, action.but(state="awaiting_staff", note=reason))

    @cached_property
    def _shopify(self) -> "ShopifyChanges | None":
        if not self._settings.shopify:
            return None
        from support_bot.connectors.shopify.changes import ShopifyChanges

        return ShopifyChanges(service(self._executor.shop, "shopify"), self._executor)

    @cached_property
    def _stripe(self) -> "Stripe | None":
        return service(self._executor.shop, "stripe") if self._settings.stripe else None
