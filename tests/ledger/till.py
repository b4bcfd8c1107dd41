"""A shop whose orders a test can change, and a way to ask for actions as a flow does, with no dialogue."""

from datetime import date
from decimal import Decimal
from itertools import count

from support_bot import Shop
from support_bot.domain import policy
from support_bot.domain.conversation import Conversation
from support_bot.domain.order_state import OrderState
from support_bot.domain.orders import Item, Order, Payment, Product
from support_bot.domain.pricing import quote
from support_bot.domain.records import Action
from support_bot.ledger.executor import Executor

PAT = "pat@example.org"
PRICES = {"S": 40, "M": 40, "L": 40, "XL": 50, "Kids": 25}
SHIRTS = {
    size: Product(name="Shirt", variant=size, sku=f"SH-{size}", price=price) for size, price in PRICES.items()
}
RETURNS = {"window_days": 30, "exchanges": True, "address": "1 Depot Lane"}


def shirt(size="M", quantity=1, each=None, **facts):
    paid = Decimal(PRICES[size] if each is None else each) * quantity
    return Item(name=f"Shirt - {size}", sku=f"SH-{size}", quantity=quantity, paid=paid, **facts)


def bought(*items, **facts):
    total = facts.get("total", sum(item.paid for item in items))
    usual = {"number": "1001", "email": PAT, "status": "delivered", "currency": "USD", "total": total}
    usual |= {"placed": date(2026, 12, 28), "address": "12 Elm Street, Austin TX 78701", "items": items}
    if facts.get("status", "delivered") == "delivered":
        usual["delivered"] = date(2027, 1, 2)
    return Order(**usual | {"payments": [Payment(amount=total)]} | facts)


class Till:
    def __init__(self, clock, *orders, returns=(), limits=(), **settings):
        self.clock, self.orders = clock, {order.number: order for order in orders}
        self.shop = Shop.from_dict(
            {}, clock=clock, returns=RETURNS | dict(returns), limits=dict(limits), **settings
        )
        self.shop.backend.order = self.orders.get
        self.executor = Executor(self.shop)
        self._numbers = count(1)

    def load(self, order):
        """Stands for an import, a minute later."""
        self.clock.advance(minutes=1)
        self.orders[order.number] = order.model_copy(update={"as_of": self.clock()})
        self.clock.advance(minutes=1)

    def state(self, number="1001"):
        with self.executor.reading() as records:
            return OrderState(self.orders[number], records.ledger(self.orders[number]))

    def left(self, number="1001"):
        return {item.name: count for item, count in self.state(number).available}

    def terms(self, kind, items=(), new=(), reason="", number="1001", **details):
        """`items` maps names to counts, and `new` maps sizes to counts."""
        state, amount = self.state(number), None
        if items or new:
            named = {item.name: item for item in (*state.items, *(item for item, _ in state.available))}
            lines = [(named[name], count) for name, count in dict(items).items()]
            new_lines = [(SHIRTS[size], count) for size, count in dict(new).items()]
            priced = quote(
                kind, state, lines, new_lines, reason, self.shop.settings.returns, [*SHIRTS.values()]
            )
            amount, details = priced.amount, details | priced.details
        elif kind != "change_address":
            amount = state.refundable if kind == "cancel" else state.overcharge
            details |= {"reason": reason} if reason else {}
        name = f"ACT-{next(self._numbers)}"
        return Action(
            id=name,
            conversation=name,
            customer=state.order.email,
            signed_in=True,
            kind=kind,
            order=number,
            amount=amount,
            currency=state.order.currency,
            terms=f"{kind} {number} {items} {new} {details.get('address', '')}",
            details=details | {"refunded_before": str(state.surely_refunded_elsewhere)},
            requested_at=self.clock(),
        )

    def refusal(self, action):
        return policy.refusal(action, self.state(action.order), self.shop.settings)

    def confirm(self, action):
        now = self.clock()
        chat = Conversation(id=action.conversation, customer=action.customer, started_at=now, updated_at=now)
        with self.executor.writing() as records:
            records.save_conversation(chat)
            return self.executor.confirm(records, action, self.orders[action.order])[0]

    def ask(self, *request, **details):
        return self.confirm(self.terms(*request, **details))

    def finish(self, action):
        """Staff agree to everything."""
        steps = {"awaiting_return": self.executor.received, "awaiting_staff": self.executor.done}
        steps["awaiting_approval"] = lambda reference: self.executor.approve(reference, "dana")
        while action.state in steps:
            self.clock.advance(seconds=1)
            action = steps[action.state](action.id)
        return action

    def do(self, *request, **details):
        action = self.finish(self.ask(*request, **details))
        assert action.state == "done", action.note
        return action

    def stored(self, action):
        with self.executor.reading() as records:
            return records.action(action.id)

    def notices(self, action):
        with self.executor.reading() as records:
            return [message.text for message in records.unseen(action.conversation)]
