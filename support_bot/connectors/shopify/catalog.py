"""A local copy of Shopify's products, so that no turn waits for a large catalogue to be listed."""

import hashlib
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from support_bot.config.connectors import ShopifySettings
from support_bot.config.paths import data_folder
from support_bot.connectors.background import logging_failure
from support_bot.connectors.failures import Unavailable
from support_bot.connectors.shopify import queries
from support_bot.connectors.shopify.client import Client, Node
from support_bot.domain.orders import Product
from support_bot.domain.text import printable
from support_bot.importing.articles_html import TooManyTagsError, fragment_to_markdown

# While a large catalogue is being listed, its copy is served. Past the first of these ages the
# products say how old they are, and past the second they are not served.
DATED_SECONDS = 300
EXPIRED_SECONDS = 3600

_PRODUCTS = TypeAdapter(tuple[Product, ...])


class Catalog:
    """The copy is also a file, which a shop's processes share, and which outlasts a restart."""

    def __init__(self, client: Client, settings: ShopifySettings) -> None:
        self._client, self._settings = client, settings
        self._products: tuple[Product, ...] = ()
        self._dated: tuple[Product, ...] = ()
        self._listed_at = 0.0
        # Spares parsing a copy that another process has saved again unchanged.
        self._saved_hash: int | None = None
        self._markdown: dict[str, str] = {}
        self._loading, self._listing = threading.Lock(), threading.Lock()

    def products(self) -> Sequence[Product]:
        self._load()
        if not self._is_stale:
            return self._products
        if len(self._products) > queries.VARIANTS_PER_PAGE and self._age < EXPIRED_SECONDS:
            copy = self._products if self._age < DATED_SECONDS else self._with_date()
            if not self._listing.locked():
                threading.Thread(target=logging_failure, args=(self._refresh,), daemon=True).start()
            return copy
        self._refresh()
        return self._products

    @property
    def _age(self) -> float:
        return time.time() - self._listed_at

    @property
    def _is_stale(self) -> bool:
        return self._age >= self._settings.stock_seconds

    def _refresh(self) -> None:
        if not self._listing.acquire(timeout=self._settings.timeout_seconds):
            raise Unavailable("Shopify is slow to list its products.")
        try:
            if self._is_stale:
                found = self._list()
                with self._loading:
                    self._keep(found, self._save(found))
        finally:
            self._listing.release()

    def _list(self) -> tuple[Product, ...]:
        listed = self._client.bulk_nodes(queries.PRODUCTS, "products")
        on_sale = {each["id"]: each for each in listed if each["status"] == "ACTIVE" and each["publishedAt"]}
        # Converting a description is slow, and few change between two listings.
        urls = {each["descriptionHtml"]: each["onlineStoreUrl"] or "" for each in on_sale.values()}
        self._markdown = {html: self._markdown.get(html) or _as_markdown(html, urls[html]) for html in urls}
        shared = {
            ref: _shared(each, self._markdown[each["descriptionHtml"]]) for ref, each in on_sale.items()
        }
        return tuple(
            _variant(each, shared[each["product"]["id"]])
            for each in self._client.bulk_nodes(queries.VARIANTS, "productVariants")
            if each["product"]["id"] in shared
        )

    def _keep(self, products: tuple[Product, ...], listed_at: float) -> None:
        # An unchanged catalogue stays the same object, so that it is not indexed again.
        if products != self._products:
            self._products = products
        self._listed_at, self._dated = listed_at, ()

    def _with_date(self) -> tuple[Product, ...]:
        with self._loading:
            date = {"as_of": datetime.fromtimestamp(self._listed_at, UTC)}
            self._dated = self._dated or tuple(each.model_copy(update=date) for each in self._products)
            return self._dated

    def _load(self) -> None:
        """Takes up a newer copy that another process has saved. A missing or broken file is no copy."""
        with self._loading, suppress(OSError, ValueError):
            if self._is_stale and (saved_at := self._file.stat().st_mtime) > self._listed_at:
                saved = self._file.read_bytes()
                is_same = hash(saved) == self._saved_hash
                self._keep(self._products if is_same else _PRODUCTS.validate_json(saved), saved_at)
                self._saved_hash = hash(saved)

    def _save(self, products: tuple[Product, ...]) -> float:
        """Returns the time of this copy. Where no file can be written, it stays in memory."""
        saved = _PRODUCTS.dump_json(products, exclude_defaults=True)
        self._saved_hash = hash(saved)
        with suppress(OSError), tempfile.TemporaryDirectory(dir=self._file.parent) as staging:
            staged = Path(staging, "products")
            staged.write_bytes(saved)
            staged.replace(self._file)
        return time.time()

    @property
    def _file(self) -> Path:
        return data_folder() / f"shopify-{hashlib.sha256(self._settings.url.encode()).hexdigest()[:16]}.json"


def _as_markdown(html: str, url: str) -> str:
    """One page that is too tangled to read must not take the whole catalogue with it."""
    try:
        return printable(fragment_to_markdown(html, url))
    except (TooManyTagsError, RecursionError):
        return ""


def _shared(product: Node, description: str) -> dict[str, Any]:
    """The fields that all of a product's variants have in common."""
    return {
        "name": printable(product["title"]),
        "description": description,
        "category": printable(product["productType"] or (product["category"] or {}).get("name", "")),
        "tags": tuple(map(printable, product["tags"])),
        "handle": product["handle"],
        "url": product["onlineStoreUrl"] or "",
    }


def _variant(node: Node, shared: dict[str, Any]) -> Product:
    is_counted, is_only = node["inventoryItem"]["tracked"], node["title"] == "Default Title"
    stock = max(node["inventoryQuantity"] or 0, 0) if is_counted else None
    options = tuple((printable(each["name"]), printable(each["value"])) for each in node["selectedOptions"])
    return Product(
        **shared,
        variant="" if is_only else printable(node["title"]),
        options=() if is_only else options,
        sku=node["sku"] or "",
        price=Decimal(node["price"]),
        stock=stock,
        available=stock != 0,
        backorder=is_counted and node["inventoryPolicy"] == "CONTINUE",
        ref=node["id"],
    )
