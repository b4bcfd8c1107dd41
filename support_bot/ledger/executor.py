"""Moves actions through the ledger. The desk, the inbox and every connector share this one executor."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

from support_bot.domain import policy
from support_bot.domain.lines import has_lines
from support_bot.domain.order_state import OrderState
from support_bot.domain.orders import Order
from support_bot.domain.records import Action, State
from support_bot.domain.text import printable
from support_bot.domain.tickets import Concern
from support_bot.errors import StateError
from support_bot.ledger.history import holds, stamped
from support_bot.ledger.notices import add_notice, file_concern, retire_notices
from support_bot.ledger.offers import make_offer, needs_amount
from support_bot.shop.shop import Shop
from support_bot.store.database import Database, explaining_faults, lock
from support_bot.store.erasure import erase_customer, refuse_to_drop_serious, tickets_at_risk
from support_bot.store.outbox import Outbox
from support_bot.store.queries import Records

# Held by every change to an action, before any conversation's row, so that limits see each other.
LEDGER = "ledger"
SEND_INSTRUCTIONS = "Tell the customer where to send it, as shop.toml has no returns.address."


class Executor:
    def __init__(
        self,
        shop: Shop,
        database: Database | None = None,
        *,
        dry_run: bool = False,
        outboxes: Sequence[Callable[["Executor"], Outbox]] = (),
    ) -> None:
        """A dry run contacts nothing, and takes as done what an outside system would do."""
        self.shop = shop
        self.database = database or shop.database
        self._dry_run = dry_run
        self._performers = [build(self) for build in outboxes]
        self.outboxes = [] if dry_run else self._performers

    @contextmanager
    def reading(self, *, streaming: bool = False) -> Iterator[Records]:
        with explaining_faults(), self.database.reading(streaming=streaming) as connection:
            yield Records(connection)

    @contextmanager
    def writing(self, *, ledger: bool = True) -> Iterator[Records]:
        with explaining_faults(), self.database.writing() as connection:
            if ledger:
                lock(connection, LEDGER)
            yield (records := Records(connection, self.outboxes))
        if records.has_erased:
            self.database.scrub()

    def flush(self) -> None:
        for outbox in self.outboxes:
            outbox.flush()

    def close(self) -> None:
        for outbox in self.outboxes:
            outbox.close()

    def confirm(self, records: Records, action: Action, order: Order | None) -> tuple[Action, str]:
        """Acts on a customer's yes, inside the turn's transaction. Returns what to tell them."""
        order_state = _order_state(records, order)
        if rule := self._refusal(action, order_state):
            action = action.but(state="withdrawn" if rule == "terms_changed" else "rejected", note=rule)
            records.save_action(action)
            return action, self.shop.say(f"refusal.{rule}", order=order, action=action)
        reasons = holds(self.shop, records, action, order_state)
        action = stamped(action, order_state).but(
            state="awaiting_approval", confirmed_at=self.shop.clock(), holds=reasons
        )
        if not reasons:
            action = self._next_state(action, order_state)
        records.save_action(action)
        return action, self._news(action)

    def approve(self, reference: str, by: str, why: str = "", amount: Decimal | None = None) -> Action:
        """A lower amount, or one for an unpriced claim, makes an offer: a new action that awaits a yes."""
        decision = {"decided_by": by, "decided_at": self.shop.clock(), "note": printable(why)}
        with self.reading() as records:
            action = _in_state(records.action(reference), "awaiting_approval")
        if amount is None and needs_amount(action):
            raise StateError(f"{action.id} is for an item with no price. Approve it with an amount.")
        if amount is None or (amount.is_finite() and amount == action.amount):
            return self._proceed(reference, "awaiting_approval", **decision)
        order = self._order_of(reference)
        with self.writing() as records:
            action = _in_state(records.action(reference), "awaiting_approval").but(**decision)
            offer = make_offer(self.shop, records, action, _order_state(records, order), amount)
        self.flush()
        return offer

    def hold_all(self, on: bool, by: str) -> None:
        """While this is on, every new action waits for approval."""
        with self.writing() as records:
            records.hold_all(on, printable(by), self.shop.clock())

    def holds_all(self) -> bool:
        with self.reading() as records:
            return records.holds_all()

    def received(self, reference: str) -> Action:
        return self._proceed(reference, "awaiting_return", received_at=self.shop.clock())

    def retry(self, reference: str) -> Action:
        return self._proceed(reference, "failed")

    def reject(
        self,
        reference: str,
        by: str,
        why: str = "",
        *,
        only_if_undecided: bool = False,
        not_paid: bool = False,
    ) -> Action:
        """Once someone has been told to carry an action out by hand, rejecting it needs `not_paid`."""
        now = self.shop.clock()
        tasks: tuple[State, ...] = () if only_if_undecided else ("awaiting_return", "awaiting_staff")
        with self.writing() as records:
            action = _in_state(records.action(reference), "awaiting_approval", *tasks)
            may_be_paid = action.state == "awaiting_staff" and (action.decided_by or action.received_at)
            if may_be_paid and not not_paid:
                step = f"approved by {action.decided_by}" if action.decided_by else "marked received"
                raise StateError(
                    f"{action.id} was {step}, and may already have been paid or carried out by hand. "
                    "Nothing changed. If you have checked that it was not, reject it with --not-paid."
                )
            action = self.settle(
                records, action.but(state="rejected", decided_by=by, decided_at=now, note=printable(why))
            )
            if action.customer:
                records.add_mark("refused", action.customer, now)
        self.flush()
        return action

    def done(self, reference: str) -> Action:
        """Staff say that they have carried it out themselves."""
        with self.reading() as records:
            found = _in_state(records.action(reference), "awaiting_staff", "failed")
        order = self._order_of(reference) if found.may_have_happened else None
        with self.writing() as records:
            action = _in_state(records.action(reference), found.state)
            if action.state == "failed" and not action.started_at:
                raise StateError(f"{action.id} was stopped by policy ({action.note}), so it cannot be done.")
            if (order_state := _order_state(records, order)) and policy.is_replaced(action, order_state):
                raise StateError(f"{action.id} failed, and another request took its place. Nothing changed.")
            action = self.settle(records, action.but(state="done", done_at=self.shop.clock()))
        self.flush()
        return action

    def start(self, reference: str) -> tuple[Action, bool] | None:
        """Called before an outside write. None if it must not be made.

        The flag is false if an earlier attempt began, in which case the write may already have taken effect.
        """
        order = self._order_of(reference)
        with self.writing() as records:
            action = records.action(reference)
            if action.state != "approved":
                return None
            if action.started_at:
                return action, False
            if self._fail_if_refused(records, action, _order_state(records, order)):
                return None
            action = action.but(started_at=self.shop.clock())
            # Saved without the outboxes, which would queue it a second time.
            Records(records.connection).save_action(action)
            return action, True

    def finish(self, reference: str, failure: str = "") -> None:
        """Called once the outside system has said how the write went."""
        with self.writing() as records:
            action = records.action(reference)
            if action.state == "approved" and failure:
                self.settle(records, action.but(state="failed", note=printable(failure)))
            # An attempt that was given up for dead may only have been slow.
            elif not failure and (action.state == "approved" or action.may_have_happened):
                self.settle(records, action.but(state="done", done_at=self.shop.clock()))

    def settle(self, records: Records, action: Action, orders: Sequence[Order] = ()) -> Action:
        """Saves a change made between turns, tells the customer, and files a ticket if it went wrong."""
        now = self.shop.clock()
        conversation = records.interrupt(action.conversation)
        records.save_action(action)
        if action.kind == "delete_account" and action.state == "done" and action.customer:
            erase_customer(records, action.customer, now, orders, request=action)
            conversation = records.conversation(action.conversation or "")
        if not conversation:
            return action
        news = self._news(action)
        if action.state in ("failed", "expired"):
            concern = Concern("high", f"action_{action.state}", f"{action.id}, {action.terms}. {action.note}")
            ticket = file_concern(records, conversation, concern, now)
            news += " " + self.shop.say("ticket.filed", ticket=ticket)
        retire_notices(records, conversation, action.id)
        add_notice(records, conversation, news, now)
        return action

    def _proceed(self, reference: str, state: State, **changes: object) -> Action:
        """Moves an action on from `state`, if policy still allows it."""
        order, orders = self._order_of(reference), self._orders_to_forget(reference)
        with self.writing() as records:
            action = _in_state(records.action(reference), state).but(**changes)
            if action.kind == "delete_account" and action.customer:
                refuse_to_drop_serious(tickets_at_risk(records, action.customer, orders))
            order_state = _order_state(records, order)
            if not self._fail_if_refused(records, action, order_state):
                self.settle(records, self._next_state(action, order_state), orders)
        self.flush()
        with self.reading() as records:
            return records.action(reference)

    def _next_state(self, action: Action, order_state: OrderState | None) -> Action:
        """An allowed action waits for a parcel, for staff or for a connector, or else is done."""
        comes_back = action.kind == "return" or (action.kind == "exchange" and has_lines(action))
        if comes_back and not action.received_at:
            task = "" if self.shop.settings.returns.address else SEND_INSTRUCTIONS
            return action.but(state="awaiting_return", note=f"{task} {action.note}".strip())
        action = action.but(note=action.note.removeprefix(SEND_INSTRUCTIONS).strip())
        if order_state and (doubt := policy.doubt(action, order_state)):
            return action.but(state="awaiting_staff", note=f"{doubt} {action.note}".strip())
        is_sent_by_hand = action.kind == "replace" and has_lines(action)
        is_performed = not is_sent_by_hand and any(outbox.performs(action) for outbox in self._performers)
        if is_performed and not self._dry_run:
            return action.but(state="approved")
        if is_performed or self.shop.settings.demo or action.kind == "delete_account":
            return action.but(state="done", done_at=self.shop.clock())
        return action.but(state="awaiting_staff")

    def _fail_if_refused(self, records: Records, action: Action, order_state: OrderState | None) -> bool:
        """Checks policy again, and fails the action if it no longer passes."""
        rule = self._refusal(action, order_state)
        if rule:
            self.settle(records, action.but(state="failed", note=rule.replace("_", " ")))
        return bool(rule)

    def _refusal(self, action: Action, order_state: OrderState | None) -> str | None:
        if not order_state:
            return "not_yours" if action.order else None
        return policy.refusal(action, order_state, self.shop.settings)

    def _order_of(self, reference: str) -> Order | None:
        # Read before the transaction, so that a slow backend holds no lock.
        with self.reading() as records:
            number = records.action(reference).order
        return self.shop.backend.order(number) if number else None

    def _orders_to_forget(self, reference: str) -> Sequence[Order]:
        """They give the names and addresses that deleting an account must look for."""
        with self.reading() as records:
            action = records.action(reference)
        email = action.customer if action.kind == "delete_account" else None
        return self.shop.backend.orders_of(email) if email else ()

    def _news(self, action: Action) -> str:
        return self.shop.say(f"action.{action.state}", action=action)


def _order_state(records: Records, order: Order | None) -> OrderState | None:
    return OrderState(order, records.ledger(order)) if order else None


def _in_state(action: Action, *states: State) -> Action:
    if action.state not in states:
        decided = f", decided by {action.decided_by}" if action.decided_by else ""
        actual, wanted = action.state.replace("_", " "), " or ".join(states).replace("_", " ")
        raise StateError(f"{action.id} is {actual}{decided}, not {wanted}. Nothing changed.")
    return action
