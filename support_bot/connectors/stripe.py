"""Stripe: an order's charges, found by the order number in their metadata, and refunds of them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING

from support_bot.connectors.failures import Pending, Unavailable, failure
from support_bot.connectors.jobs.table import Job
from support_bot.connectors.refunds import Sent, counted, outstanding, shares
from support_bot.connectors.service import Service
from support_bot.domain.orders import Backend, Order, Payment, Product, order_key
from support_bot.domain.records import Action
from support_bot.errors import ConfigError
from support_bot.shop.shop import Shop

if TYPE_CHECKING:
    from stripe import Charge, Refund, StripeClient

# Not ISO 4217's: Stripe still writes ISK and UGX, for instance, with two decimals.
_DECIMALS = {
    **dict.fromkeys("BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split(), 0),  # noqa: SIM905
    **dict.fromkeys(("BHD", "JOD", "KWD", "OMR", "TND"), 3),
}
# A search takes ten clauses, and an order may need two.
ORDERS_PER_SEARCH = 5

Refunds = list[tuple["Charge", list["Refund"]]]


class Stripe(Service):
    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        assert shop.settings.stripe
        self._settings = shop.settings.stripe
        self._key = self.secret("STRIPE_API_KEY", "STRIPE_SECRET_KEY")

    def check(self) -> None:
        with _as_backend_errors():
            self._client.v1.charges.search({"query": self._clause("0"), "limit": 1})
            self._client.v1.refunds.list({"limit": 1})
            newest = self._client.v1.charges.list({"limit": 100}).data
        key = self._settings.order_key
        if newest and not any(charge.to_dict()["metadata"].get(key) for charge in newest):
            raise ConfigError(
                f'No recent charge has "{key}" in its metadata, so no order\'s payment can be found. Set '
                "stripe.order_key. With Stripe Checkout, put it in payment_intent_data.metadata: a "
                "session's own metadata does not reach its charge."
            )

    def with_payments(self, orders: Sequence[Order]) -> list[Order]:
        """An order of which Stripe knows nothing keeps the payments that its source gave."""
        batches = (orders[at : at + ORDERS_PER_SEARCH] for at in range(0, len(orders), ORDERS_PER_SEARCH))
        found = [charge for batch in batches for charge in self._search(batch)]
        return [_paid_by(order, self._charges_of(order, found)) for order in orders]

    def can_refund(self, order: Order) -> bool:
        return bool(self._charges_of(order, self._search([order])))

    def sent(self, order: Order, action: Action) -> list[Sent]:
        return _sent_for(action, self._refunds(order))

    def refund(self, order: Order, action: Action, job: Job) -> None:
        assert action.amount
        made = self._refunds(order)
        sent = _sent_for(action, made)
        room = {
            charge.id: _money(charge.amount_captured, order.currency) - counted(map(_sent, refunds))
            for charge, refunds in reversed(made)
        }
        left = outstanding("Stripe", action.amount, sent, job.id)
        for charge, share in shares("Stripe", left, room).items():
            sent.append(_sent(self._create(charge, share, order.currency, action, job)))
        if outstanding("Stripe", action.amount, sent, job.id):
            raise Pending("Stripe has yet to confirm the whole refund.")

    def _refunds(self, order: Order) -> Refunds:
        """From a list, which does not lag as a search may."""
        charges = self._charges_of(order, self._search([order]))
        if not charges:
            raise Unavailable("Stripe's search does not show the order's charges.")
        with _as_backend_errors():
            pages = (self._client.v1.refunds.list({"charge": each.id, "limit": 100}) for each in charges)
            return [(each, list(page.auto_paging_iter())) for each, page in zip(charges, pages, strict=True)]

    def _create(self, charge: str, amount: Decimal, currency: str, action: Action, job: Job) -> "Refund":
        is_duplicate = action.details.get("reason") == "duplicate"
        with _as_backend_errors():
            return self._client.v1.refunds.create(
                {
                    "charge": charge,
                    "amount": int(amount.scaleb(_DECIMALS.get(currency, 2))),
                    "reason": "duplicate" if is_duplicate else "requested_by_customer",
                    "metadata": {"support_bot_action": action.id, "support_bot_job": job.id},
                },
                # Stripe replays a key's first answer, even a failure, so a retry by staff needs a new one.
                {"idempotency_key": f"{action.id}-{job.id}-{charge}"},
            )

    def _search(self, orders: Sequence[Order]) -> list["Charge"]:
        numbers = dict.fromkeys(
            form for each in orders for form in (each.number, each.number.removeprefix("#"))
        )
        with _as_backend_errors():
            query = " OR ".join(map(self._clause, numbers))
            return list(self._client.v1.charges.search({"query": query, "limit": 100}).auto_paging_iter())

    def _clause(self, number: str) -> str:
        key, value = (json.dumps(text, ensure_ascii=False) for text in (self._settings.order_key, number))
        return f"metadata[{key}]:{value}"

    def _charges_of(self, order: Order, charges: Sequence["Charge"]) -> list["Charge"]:
        """The charges that took this order's money, oldest first."""

        def paid_for_order(charge: "Charge") -> bool:
            fields = charge.to_dict()
            # Two shops on one account can use the same order number.
            payer = (fields.get("billing_details") or {}).get("email") or fields.get("receipt_email")
            return (
                order_key(fields["metadata"].get(self._settings.order_key, "")) == order_key(order.number)
                and (payer or order.email).lower() == order.email
                and charge.currency.upper() == order.currency
                and charge.status == "succeeded"
                and charge.amount_captured > 0
            )

        unique = {charge.id: charge for charge in charges if paid_for_order(charge)}
        return sorted(unique.values(), key=lambda charge: (charge.created, charge.id))

    @cached_property
    def _client(self) -> "StripeClient":
        from stripe import RequestsClient, StripeClient

        return StripeClient(
            self._key,
            base_addresses={"api": self._settings.url.rstrip("/").removesuffix("/v1")},
            http_client=RequestsClient(timeout=self._settings.timeout_seconds),
            max_network_retries=0,
        )


class PaidThroughStripe:
    """Any backend, with Stripe's word on what was charged and refunded."""

    def __init__(self, backend: Backend, stripe: Stripe) -> None:
        self._backend, self._stripe = backend, stripe

    def order(self, number: str) -> Order | None:
        order = self._backend.order(number)
        return order and self._stripe.with_payments([order])[0]

    def orders_of(self, email: str) -> Sequence[Order]:
        return self._stripe.with_payments(self._backend.orders_of(email))

    def products(self) -> Sequence[Product]:
        return self._backend.products()


@contextmanager
def _as_backend_errors() -> Iterator[None]:
    from stripe import StripeError

    try:
        yield
    except StripeError as error:
        if not error.http_status or error.http_status < 300:
            raise Unavailable("Stripe did not answer.") from error
        # Its message may quote the key, so only the code is kept.
        raise failure("Stripe", error.http_status, error.headers or {}, error.code or "") from error


def _paid_by(order: Order, charges: Sequence["Charge"]) -> Order:
    if not charges:
        return order
    payments = tuple(
        Payment(amount=_money(each.amount_captured, order.currency), ref=each.id) for each in charges
    )
    refunded = _money(sum(each.amount_refunded for each in charges), order.currency)
    return order.model_copy(update={"payments": payments, "refunded": max(refunded, order.refunded)})


def _sent_for(action: Action, made: Refunds) -> list[Sent]:
    return [_sent(each) for _, refunds in made for each in refunds if _tag(each, "action") == action.id]


def _sent(refund: "Refund") -> Sent:
    amount, job = _money(refund.amount, refund.currency.upper()), _tag(refund, "job")
    if refund.status in ("failed", "canceled"):
        return Sent(amount, "failed", job)
    return Sent(amount, "done" if refund.status == "succeeded" else "pending", job)


def _tag(refund: "Refund", name: str) -> str:
    return str((refund.to_dict().get("metadata") or {}).get(f"support_bot_{name}", ""))


def _money(units: int, currency: str) -> Decimal:
    return Decimal(units).scaleb(-_DECIMALS.get(currency, 2))
