"""Loads the Python files with which a shop adds skills, or replaces the order backend."""

import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ValidationError

from support_bot.config.settings import first_fault
from support_bot.domain.flow import Flow
from support_bot.domain.orders import Backend, Order, Product, means, newness
from support_bot.domain.records import Action
from support_bot.errors import BackendError, ConfigError
from support_bot.understanding.intents import AGENTS

ORDER_ACTIONS = ("cancel", "change_address", "return", "refund")
FEWEST_EXAMPLES = 3
_PREFIX = "support_bot_extension_"


class Extensions:
    def __init__(self, skills: Iterable[Flow] = (), backend: Backend | None = None) -> None:
        self.skills = list(skills)
        self.backend = backend

    @classmethod
    def load(cls, files: Iterable[Path]) -> "Extensions":
        """Takes each file's skills, and its `backend` if it defines one."""
        loaded = cls()
        for file in dict.fromkeys(files):
            names = vars(_run(file))
            try:
                loaded._add([each for each in names.values() if isinstance(each, Flow)], names.get("backend"))
            except ConfigError as error:
                raise ConfigError(f"{file}: {error}") from None
        return loaded

    def performer(self, kind: str) -> Callable[[Action], object] | None:
        for skill in self.skills:
            if skill.perform and kind in skill.intents:
                return skill.perform
        return getattr(self.backend, "perform", None) if kind in ORDER_ACTIONS else None

    def _add(self, skills: Sequence[Flow], backend: object) -> None:
        if not skills and backend is None:
            raise ConfigError('It has no function marked @skill("intent"), and no variable named "backend".')
        for skill in skills:
            _check(skill, self.skills)
            self.skills.append(skill)
        if backend is not None and self.backend:
            raise ConfigError("An earlier extension has a backend already, and a shop can have only one.")
        if backend is not None:
            self.backend = CheckedBackend(backend)


class CheckedBackend:
    """A shop's own backend, whose every fault becomes a BackendError that says what was wrong."""

    def __init__(self, backend: Any) -> None:
        if isinstance(backend, type):
            raise ConfigError(f'"backend" is a class. Write: backend = {backend.__name__}()')
        self._backend = backend
        self._products: object = None
        self.perform = getattr(backend, "perform", None)
        for name, arguments in (("order", 1), ("orders_of", 1), ("products", 0)):
            _check_function(getattr(backend, name, None), f"The backend's {name}", arguments)
        if self.perform:
            _check_function(self.perform, "The backend's perform", 1)

    def order(self, number: str) -> Order | None:
        found = self._call("order", number)
        if found is None:
            return None
        (order,) = _all_of(Order, [found], "order")
        if not means(number, [order]):
            raise BackendError("The backend's order() returned an order with another number.")
        return _tidied(order)

    def orders_of(self, email: str) -> Sequence[Order]:
        orders = [_tidied(each) for each in _all_of(Order, self._call("orders_of", email), "orders_of")]
        if any(order.email != email for order in orders):
            raise BackendError("The backend's orders_of() returned an order with another customer's email.")
        return sorted(orders, key=newness, reverse=True)

    def products(self) -> Sequence[Product]:
        found: Sequence[Product] = self._call("products")
        if found is not self._products or found is None:
            self._products = _all_of(Product, found, "products")
        return found

    def _call(self, method: str, *arguments: str) -> Any:
        try:
            return getattr(self._backend, method)(*arguments)
        except BackendError:
            raise
        except Exception as error:
            raise BackendError(f"The backend's {method}() raised {described(error)}.") from error


def described(error: BaseException) -> str:
    """An error's type and line in an extension. Its message is left out, as it may hold private data."""
    places = [
        f" at {Path(frame.f_code.co_filename).name}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(_PREFIX)
    ]
    fault = f" ({first_fault(error).rstrip('.')})" if isinstance(error, ValidationError) else ""
    return f"{type(error).__name__}{fault}{''.join(places[-1:])}"


def _all_of(kind: type, found: Any, method: str) -> Any:
    if not isinstance(found, list | tuple):
        raise BackendError(f"The backend's {method}() returned {type(found).__name__}, not a list.")
    if wrong := [type(each).__name__ for each in found if not isinstance(each, kind)]:
        raise BackendError(f"The backend's {method}() returned {wrong[0]}, not {kind.__name__}.")
    return found


def _tidied(order: Order) -> Order:
    return order.model_copy(update={"email": order.email.strip().lower(), "currency": order.currency.upper()})


def _check(skill: Flow, earlier: Sequence[Flow]) -> None:
    name = f'The skill "{skill.tool}"'
    _check_function(skill.run, f"{name} takes the turn, then details that each have a default. It", 1)
    if skill.perform:
        _check_function(skill.perform, f"{name}: its perform", 1)
    try:
        _ = skill.schema
    except Exception:
        raise ConfigError(f'{name} needs a simple type on each detail, as in: order: str = ""') from None
    if not (skill.intents or skill.offered_to):
        raise ConfigError(f"{name} has no intent and is offered to no agent, so nothing can reach it.")
    is_new = skill.intents and skill.intents[0] not in AGENTS
    if isinstance(skill.examples, str) or (is_new and len(skill.examples) < FEWEST_EXAMPLES):
        raise ConfigError(f"{name} needs examples=[...], with at least {FEWEST_EXAMPLES} ways of asking.")
    if any(each.tool == skill.tool or set(each.intents) & set(skill.intents) for each in earlier):
        raise ConfigError(f"{name} has the name or the intent of an earlier one.")


def _check_function(function: Any, name: str, arguments: int) -> None:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        raise ConfigError(
            f"{name} must be a function that needs {('no', 'one')[arguments]} argument."
        ) from None
    if inspect.iscoroutinefunction(function):
        raise ConfigError(f"{name} must not be async.")


def _run(file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"{_PREFIX}{file.stem}", file)
    if not (file.is_file() and spec and spec.loader):
        raise ConfigError(f"{file}: shop.toml names this extension, but it is not a Python file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        place = f"{file}, line {lines[-1]}" if lines else file
        cause = first_fault(error) if isinstance(error, ValidationError) else str(error).partition("\n")[0]
        raise ConfigError(f"{place}: {type(error).__name__}: {cause}") from error
    return module
