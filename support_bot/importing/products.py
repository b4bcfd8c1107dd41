"""Imports products and their stock: all of them or none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from support_bot.domain.orders import Product
from support_bot.errors import InputError
from support_bot.importing import plain_products, shopify_products, woocommerce
from support_bot.importing.outcome import Outcome, Progress
from support_bot.importing.plain_products import PAGE, Listing
from support_bot.importing.sheets import Layout, Sheet
from support_bot.importing.source import ImportOptions
from support_bot.store import catalog
from support_bot.store.database import Database, lock

# Orders have a name and a price too. Taken for products, customers' names would be put on show.
_ORDERS = Layout(
    ("email|customer email", "order|order number|order id|order no|order #|lineitem name|status")
)
_INVENTORIES = (shopify_products.INVENTORY, shopify_products.WIDE_INVENTORY)
_READERS = {
    shopify_products.PRODUCTS: shopify_products.shopify_products,
    woocommerce.LAYOUT: woocommerce.woocommerce_products,
    **dict.fromkeys(plain_products.LAYOUTS, plain_products.plain_products),
}
_LAYOUTS = (_ORDERS, shopify_products.PRODUCTS, *_INVENTORIES, woocommerce.LAYOUT, *plain_products.LAYOUTS)


@dataclass
class _Incoming:
    listed: dict[str, Listing] = field(default_factory=dict)
    # From inventory sheets: each variant, and its count at each location.
    counted: dict[str, tuple[Listing, dict[str, int]]] = field(default_factory=dict)


def import_products(
    paths: Sequence[Path],
    database: Database,
    options: ImportOptions,
    progress: Progress = lambda _: None,
    *,
    replace: bool = False,
) -> Outcome:
    """Products that the files do not mention stay, unless `replace` is set."""
    outcome, incoming = Outcome(), _Incoming()
    for path in paths:
        _read(options.sheet(path, _LAYOUTS, outcome), options, incoming, outcome, progress)
    if replace and not (incoming.listed or incoming.counted):
        raise InputError("The files hold no products, so --replace would remove them all.")
    with database.writing() as connection:
        lock(connection, catalog.LOCK)
        before = catalog.stored_products(connection)
        after = _merged(before, incoming, options.now, outcome, replace=replace)
        catalog.save_products(connection, after, options.now)
    outcome.removed = len(before.keys() - after.keys())
    for key in after.keys() & (incoming.listed.keys() | incoming.counted.keys()):
        if key not in before:
            outcome.added += 1
        elif before[key].model_copy(update={"as_of": after[key].as_of}) != after[key]:
            outcome.changed += 1
        else:
            outcome.unchanged += 1
    return outcome


def _read(
    sheet: Sheet, options: ImportOptions, incoming: _Incoming, outcome: Outcome, progress: Progress
) -> None:
    if sheet.layout is _ORDERS:
        raise InputError(f"{sheet.path.name} holds orders. Use: support-bot import orders")
    if sheet.layout in _INVENTORIES:
        for listing, counts in shopify_products.shopify_inventory(sheet, options, outcome):
            incoming.counted.setdefault(listing.key, (listing, {}))[1].update(counts)
            progress(len(incoming.listed) + len(incoming.counted))
        return
    for listing in _READERS[sheet.layout](sheet, options, outcome):
        earlier = incoming.listed.get(listing.key)
        if earlier and earlier.row.sheet is sheet and _differ(earlier, listing):
            raise InputError(
                f"{listing.row.place} has the same product as row {earlier.row.number}, with other details. "
                "Keep one row for each product or variant."
            )
        if earlier:
            outcome.skip(earlier.row.place, "repeated in a later row")
        incoming.listed[listing.key] = listing
        progress(len(incoming.listed) + len(incoming.counted))


def _differ(one: Listing, other: Listing) -> bool:
    return (one.product, one.withheld) != (other.product, other.withheld)


def _merged(
    before: dict[str, Product], incoming: _Incoming, now: datetime, outcome: Outcome, *, replace: bool
) -> dict[str, Product]:
    mentioned = incoming.listed.keys() | incoming.counted.keys()
    superseded = set(_superseded(before, incoming))
    after = {
        key: product
        for key, product in before.items()
        if key not in superseded and (key in mentioned or not replace)
    }
    for key, listing in incoming.listed.items():
        old = after.pop(key, None)
        product = _with_earlier_page(listing, old) if old else listing.product
        if listing.withheld:
            outcome.skip(listing.row.place, listing.withheld)
        elif old and old.stock is not None and product.available is None and "stock" not in listing.row.sheet:
            # A shop with several locations exports its stock apart. That stays, and is as old as it was.
            after[key] = shopify_products.stocked(product, old.stock).model_copy(update={"as_of": old.as_of})
        else:
            after[key] = product.model_copy(update={"as_of": now})
    _apply_inventory(after, incoming, now, outcome)
    listed = (after[key] for key in incoming.listed.keys() & after.keys())
    if unknown := sum(product.available is None for product in listed):
        is_shopify = any(
            each.row.sheet.layout is shopify_products.PRODUCTS for each in incoming.listed.values()
        )
        advice = " Import Shopify's inventory export too." if is_shopify else ""
        outcome.notes.append(f"Products whose stock the files do not give: {unknown:,}.{advice}")
    if incoming.listed and (left := len(after.keys() - mentioned)):
        outcome.notes.append(f"Products kept from earlier imports: {left:,}. To remove them, add --replace.")
    return after


def _superseded(before: dict[str, Product], incoming: _Incoming) -> Iterator[str]:
    """Products that came from another kind of file last time, and would now be there twice."""
    sources = {
        mark: key.partition(":")[0]
        for key, listing in incoming.listed.items()
        for mark in (listing.product.sku, listing.product.name.casefold())
        if mark
    }
    for key, product in before.items():
        source = sources.get(product.sku) or sources.get(product.name.casefold())
        if source and key not in incoming.listed and not key.startswith(f"{source}:"):
            yield key


def _with_earlier_page(listing: Listing, old: Product) -> Product:
    """A sheet of prices or stock has no column for the description, and must not wipe it."""
    unsaid = (
        field for field in PAGE if field not in listing.row.sheet and not getattr(listing.product, field)
    )
    return listing.product.model_copy(update={field: getattr(old, field) for field in unsaid})


def _apply_inventory(after: dict[str, Product], incoming: _Incoming, now: datetime, outcome: Outcome) -> None:
    if incoming.counted and not (after or incoming.listed):
        raise InputError(
            "An inventory lists drafts too, and does not mark them. Add Shopify's export of products."
        )
    for key, (listing, counts) in incoming.counted.items():
        if key not in after:
            outcome.skip(listing.row.place, "stock of a product that is not imported, or not on sale")
            continue
        product = after[key].model_copy(update={"as_of": now})
        never_runs_out = product.stock is None and product.available
        counted = not never_runs_out and (counts or product.stock is not None)
        after[key] = shopify_products.stocked(product, sum(counts.values())) if counted else product
