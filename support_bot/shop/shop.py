"""Everything that is particular to one shop. Each costly part loads on first use."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from support_bot.config.folder import ShopFolder
from support_bot.config.settings import Settings, validated
from support_bot.domain.clock import Clock, system_clock
from support_bot.domain.flow import Flow
from support_bot.domain.orders import Backend, Order, Product
from support_bot.errors import ConfigError
from support_bot.shop.extensions import Extensions
from support_bot.shop.replies import Replies
from support_bot.store.database import IN_MEMORY, Database
from support_bot.understanding.intents import AGENTS

if TYPE_CHECKING:
    from support_bot.encoder import Encoder
    from support_bot.knowledge import KnowledgeBase
    from support_bot.knowledge.products import ProductKnowledge
    from support_bot.understanding.triage import Triage

SPECIALISTS = ("faq", "tech_support", "billing", "account")


class Shop:
    def __init__(
        self,
        settings: Settings,
        articles: Path | Mapping[str, Any],
        extensions: Extensions,
        database_url: str,
        folder: ShopFolder | None = None,
        clock: Clock = system_clock,
    ) -> None:
        self.settings = settings
        self.extensions = extensions
        self.folder = folder
        self.clock = clock
        self.say = Replies(settings, self.today, folder.path / "replies.toml" if folder else None).say
        self.specialists = (*SPECIALISTS, *(name for name in settings.specialists if name not in SPECIALISTS))
        # The agent that serves each intent. A built-in intent keeps its agent when a skill takes it over.
        self.agents = AGENTS | {name: name for name in settings.specialists}
        for skill in extensions.skills:
            self.agents |= {intent: skill.agent for intent in skill.intents if intent not in AGENTS}
        # A connector, such as Shopify's, replaces this with a live backend.
        self.make_backend: Callable[[Shop], Backend] = Shop.own_backend
        self._articles = articles
        self._database_url = database_url
        self._check_names()

    @classmethod
    def open(cls, path: Path | str | None = None, *, clock: Clock = system_clock) -> Self:
        """The shop in a folder. By default: SUPPORT_BOT_SHOP, else the current folder, else the demo."""
        folder = ShopFolder.find(path)
        extensions = Extensions.load(folder.path / name for name in folder.settings.extensions)
        return cls(folder.settings, folder.path / "knowledge", extensions, folder.database_url, folder, clock)

    @classmethod
    def from_dict(
        cls,
        knowledge: Mapping[str, Any],
        *,
        orders: Iterable[Order] = (),
        products: Iterable[Product] = (),
        skills: Iterable[Flow] = (),
        database_url: str = IN_MEMORY,
        clock: Clock = system_clock,
        **settings: object,
    ) -> Self:
        """A shop with no folder. `settings` are those of shop.toml."""
        from support_bot.shop.backends import ListBackend

        extensions = Extensions(skills, ListBackend(orders, products))
        return cls(
            validated(Settings, settings, "settings"), knowledge, extensions, database_url, clock=clock
        )

    def today(self) -> date:
        return self.clock().astimezone(self.settings.time_zone).date()

    def agent_of(self, intent: str) -> str:
        return self.agents[intent]

    @cached_property
    def database(self) -> Database:
        return Database(self._database_url)

    @cached_property
    def backend(self) -> Backend:
        return self.make_backend(self)

    def own_backend(self) -> Backend:
        from support_bot.shop.backends import SheetBackend
        from support_bot.store.catalog import ImportedBackend

        if self.extensions.backend:
            return self.extensions.backend
        if self.settings.demo and self.folder:
            return SheetBackend(self.folder.path, self.settings, self.clock)
        return ImportedBackend(self.database, self.clock)

    @cached_property
    def encoder(self) -> "Encoder":
        from support_bot.encoder import load_encoder

        return load_encoder(self.folder.encoder_name if self.folder else self.settings.encoder)

    @cached_property
    def knowledge(self) -> "KnowledgeBase":
        from support_bot.knowledge import KnowledgeBase, teaching
        from support_bot.knowledge.regions import likely_countries

        taught = teaching.source(lambda: self.database, self._database_url)
        # The defaults say nothing of where the shop is.
        is_placed = self.settings.model_fields_set & {"currency", "time_zone"}
        countries = likely_countries(self.settings.currency, self.settings.time_zone.key) if is_placed else []
        if isinstance(self._articles, Path):
            return KnowledgeBase.from_folder(self._articles, self.encoder, taught, countries)
        return KnowledgeBase.from_dict(self._articles, self.encoder, taught, countries)

    @cached_property
    def catalogue(self) -> "ProductKnowledge":
        from support_bot.knowledge.products import ProductKnowledge

        return ProductKnowledge(
            lambda: self.backend.products(), self.knowledge, self.encoder, self.say, self.today
        )

    @cached_property
    def triage(self) -> "Triage":
        from support_bot.understanding.triage import Triage

        examples: dict[str, list[str]] = defaultdict(list)
        for name, specialist in self.settings.specialists.items():
            examples[name] += specialist.examples
        for skill in self.extensions.skills:
            if skill.intents and skill.examples:
                examples[skill.intents[0]] += skill.examples
        return Triage(self.encoder, examples)

    def _check_names(self) -> None:
        team = ("triage", *self.specialists, "escalation")
        if taken := {*AGENTS, *AGENTS.values(), "customer", "desk"} & set(self.settings.specialists):
            raise ConfigError(
                f'shop.toml: the specialist "{min(taken)}" has a built-in name. Choose another.'
            )
        offered = {agent for skill in self.extensions.skills for agent in skill.offered_to} - {"*"}
        if unknown := {*self.settings.agents, *self.agents.values(), *offered} - set(team):
            raise ConfigError(f'"{min(unknown)}" is not an agent. The agents are {", ".join(team)}.')
