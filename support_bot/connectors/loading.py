"""Builds what a shop's tables switch on, and says in one line what is missing."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from support_bot.connectors.service import Service
from support_bot.domain.orders import Backend
from support_bot.errors import ConfigError
from support_bot.shop.shop import Shop

_JOBS = ("dbos", "filelock")
_LIBRARIES = {
    "shopify": ("i18naddress",),
    "stripe": ("stripe",),
    "slack": ("slack_sdk",),
    "email": ("imap_tools", "msal", "PIL"),
    "webhook": ("standardwebhooks",),
}


def service(shop: Shop, name: str) -> Any:
    """The connector of this name: `Zendesk` in zendesk.py, and so on. It contacts nothing yet."""
    if not all(map(find_spec, (*_JOBS, *_LIBRARIES.get(name, ())))):
        raise ConfigError(f"[{name}] needs its extra. Install it with: pip install 'support-bot[{name}]'")
    kind: type[Service] = getattr(import_module(f"support_bot.connectors.{name}"), name.title())
    return kind(shop)


def live_backend(shop: Shop) -> Backend:
    """Shopify in place of the shop's own orders, and Stripe's payments over whichever that leaves."""
    if shop.settings.shopify and shop.extensions.backend:
        raise ConfigError("shop.toml: both [shopify] and an extension supply the orders. Keep one.")
    backend: Backend = service(shop, "shopify") if shop.settings.shopify else shop.own_backend()
    if not shop.settings.stripe:
        return backend
    from support_bot.connectors.stripe import PaidThroughStripe

    return PaidThroughStripe(backend, service(shop, "stripe"))
