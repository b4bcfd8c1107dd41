"""All that a reader may see of a conversation. It holds no order but this customer's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

# Python 3.11's own holds one lock for all instances, so each turn would wait for the others.
from propcache import cached_property

from support_bot.domain.conversation import Ask, Frame, Memory
from support_bot.domain.flow import Flow
from support_bot.domain.names import made_plain
from support_bot.domain.orders import Item, Order, Product, means
from support_bot.domain.records import Action, Ticket
from support_bot.errors import BackendError
from support_bot.knowledge import KnowledgeBase
from support_bot.knowledge.products import ProductKnowledge
from support_bot.understanding.entities import without_details


@dataclass
class View:
    today: date
    memory: Memory
    # The signed-in customer's email.
    customer: str | None
    # Each flow, by the intents that start it.
    flows: Mapping[str, Flow]
    articles: KnowledgeBase
    catalogue: ProductKnowledge
    # This conversation's actions, oldest first, and its open ticket.
    actions: Sequence[Action]
    ticket: Ticket | None
    # Called only when needed, since a live backend is slow.
    load_orders: Callable[[], Sequence[Order]]
    _masked: dict[str, str] = field(default_factory=dict, init=False)

    @cached_property
    def orders(self) -> Sequence[Order]:
        """Newest first, each with its items as they now stand."""
        return self.load_orders()

    @property
    def frame(self) -> Frame | None:
        return self.memory.top

    @property
    def ask(self) -> Ask | None:
        return self.frame.ask if self.frame else None

    @property
    def asked(self) -> str:
        """The slot that the bot waits for."""
        return self.ask.slot if self.ask else ""

    @property
    def proposal(self) -> Action | None:
        waiting = self.frame.proposal if self.frame else ""
        return next((action for action in self.actions if action.id == waiting), None)

    def order(self, number: str) -> Order | None:
        return means(number, self.orders) if number else None

    def masked(self, text: str) -> str:
        """The text without its emails, and with neutral words for each order number and product."""
        if text not in self._masked:
            self._masked[text] = self._mask(text)
        return self._masked[text]

    def _mask(self, text: str) -> str:
        text = without_details(text)
        try:
            return made_plain(text, self.catalogue.named(text))
        except BackendError:
            return text

    def variants_of(self, item: Item) -> Sequence[Product]:
        return self.catalogue.variants(sold.name) if (sold := self.sold_as(item)) else ()

    def sold_as(self, item: Item) -> Product | None:
        return sold_as(item, self.catalogue)


def sold_as(item: Item, catalogue: ProductKnowledge) -> Product | None:
    """The catalogue's entry for an order's line: by its SKU, or else by a name such as "Mug - Blue"."""
    if item.sku and (product := catalogue.by_sku(item.sku)):
        return product
    wanted = _letters(item.name)
    variants = (product for name in catalogue.named(item.name) for product in catalogue.variants(name))
    return next((each for each in variants if _letters(each.name + each.variant) == wanted), None)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
