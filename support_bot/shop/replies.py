"""The bot's own words: templates in replies.toml, any of which a shop can replace."""

import logging
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path

from babel.numbers import format_currency
from jinja2 import Environment, StrictUndefined, Template, TemplateSyntaxError, meta

from support_bot.config.settings import Settings, read_toml
from support_bot.errors import ConfigError

BUILT_IN = Path(__file__).with_name("replies.toml")
# A shop's replies.toml may still hold these, and must load all the same.
RETIRED = ("chat.missed_product", "ask.product", "ask.which_product", "ask.problem", "refunds.not_wanted")

log = logging.getLogger(__name__)


class Replies:
    def __init__(self, settings: Settings, today: Callable[[], date], overrides: Path | None = None) -> None:
        self._settings = settings
        self._today = today
        self._environment = Environment(undefined=StrictUndefined, trim_blocks=True)
        self._environment.globals["shop"] = settings
        self._environment.filters.update(money=self._money, day=self._day, listed=listed)
        self._sources = {
            name: source
            for file in BUILT_IN.parent.glob("replies*.toml")
            for name, source in _read(file).items()
        }
        self._own: dict[str, str] = {}
        if overrides and overrides.is_file():
            for name, source in _read(overrides).items():
                if name in RETIRED:
                    log.warning('%s: "%s" is no longer used. You can delete it.', overrides, name)
                    continue
                self._check(overrides, name, source)
                self._own[name] = source
        self._template: Callable[[str], Template] = cache(self._environment.from_string)

    def say(self, name: str, /, **facts: object) -> str:
        if name in self._own:
            try:
                return self._template(self._own[name]).render(facts).strip()
            except Exception as error:
                # Only rendering shows some mistakes, and the customer still needs an answer.
                log.warning('replies.toml: "%s" failed, so the usual words were used: %s', name, error)
        return self._template(self._sources[name]).render(facts).strip()

    def _check(self, file: Path, name: str, source: str) -> None:
        if name not in self._sources:
            raise ConfigError(f'{file}: "{name}" is not a known reply. Check its spelling.')
        try:
            unknown = self._variables(source) - self._variables(self._sources[name])
        except TemplateSyntaxError as error:
            raise ConfigError(f'{file}: "{name}": {error.message}') from None
        if unknown:
            raise ConfigError(
                f'{file}: "{name}" uses {listed(sorted(unknown))}, which that reply does not have.'
            )

    def _variables(self, source: str) -> set[str]:
        return meta.find_undeclared_variables(self._environment.parse(source))

    def _money(self, amount: Decimal, currency: str | None = None) -> str:
        return format_currency(amount, currency or self._settings.currency, locale="en_US")

    def _day(self, day: date) -> str:
        is_near = abs((day - self._today()).days) < 180
        return f"{day:%A} {day.day} {day:%B}" if is_near else f"{day.day} {day:%B %Y}"


def listed(names: Iterable[str], joint: str = "and") -> str:
    *most, last = [*names] or [""]
    return f"{', '.join(most)} {joint} {last}" if most else last


def _read(file: Path) -> dict[str, str]:
    sources: dict[str, str] = {}
    for group, table in read_toml(file).items():
        if not isinstance(table, dict) or not all(isinstance(source, str) for source in table.values()):
            raise ConfigError(f'{file}: "{group}" must be a table of texts.')
        sources |= {f"{group}.{name}": source for name, source in table.items()}
    return sources
