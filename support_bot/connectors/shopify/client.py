"""Sends documents to Shopify's Admin GraphQL API, within its rate limit."""

import time
from collections.abc import Iterator
from typing import Any

from support_bot.config.connectors import ShopifySettings
from support_bot.connectors.failures import Refused, Unavailable
from support_bot.connectors.http import Api
from support_bot.connectors.service import Service
from support_bot.connectors.shopify import queries

Node = dict[str, Any]

# A customer is waiting, so only a short throttle is sat out.
THROTTLE_SECONDS = 3
BULK_THROTTLE_SECONDS = 60
_TOKEN_ADVICE = {
    "shop_not_permitted": (
        "A client id works only if the app and the store are in one Shopify organization. "
        "Make the app in the store's own Dev Dashboard, or set SHOPIFY_ACCESS_TOKEN."
    ),
    "app_not_installed": "The app is not installed on this store.",
}
_WITHHELD = (
    "Shopify withholds customers' emails and addresses from this app, so no order can be matched to its "
    "customer. Give the app access to protected customer data, which some Shopify plans do not allow."
)


class Client:
    def __init__(self, service: Service, settings: ShopifySettings) -> None:
        self._path = f"/admin/api/{settings.api_version}/graphql.json"
        self._api = Api(
            service,
            settings,
            lambda token: {"X-Shopify-Access-Token": token},
            "/admin/oauth/access_token",
            token_advice=_TOKEN_ADVICE,
        )

    def ask(self, document: str, **variables: object) -> Node:
        return dict(self._send(document, variables, THROTTLE_SECONDS)["data"])

    def nodes(
        self, document: str, *path: str, after: str | None = None, **variables: object
    ) -> Iterator[Node]:
        """Every node of the list at this path, page by page."""
        while True:
            page = self.ask(document, after=after, **variables)
            for name in path:
                page = page[name]
            yield from page["nodes"]
            if not (after := _next_cursor(page)):
                return

    def bulk_nodes(self, document: str, name: str) -> Iterator[Node]:
        """As `nodes`, for a long list. It leaves half of the rate limit to customers' turns."""
        after = None
        while True:
            body = self._send(document, {"after": after}, BULK_THROTTLE_SECONDS)
            yield from body["data"][name]["nodes"]
            if not (after := _next_cursor(body["data"][name])):
                return
            if cost := _cost(body):
                bucket = cost["throttleStatus"]
                time.sleep(_seconds_until(bucket, bucket["maximumAvailable"] / 2 + cost["actualQueryCost"]))

    def scopes(self) -> set[str]:
        listed = self.ask(queries.ACCESS)["currentAppInstallation"]["accessScopes"]
        granted = {scope["handle"] for scope in listed}
        return granted | {scope.replace("write_", "read_") for scope in granted}

    def _send(self, document: str, variables: Node, max_wait: float) -> Node:
        """Shopify refuses a throttled request before running it, so that one is safe to send again."""
        deadline = time.monotonic() + max_wait
        while True:
            try:
                return _checked(
                    self._api.call("POST", self._path, json={"query": document, "variables": variables})
                )
            except Unavailable as error:
                if not error.retry_after or time.monotonic() + error.retry_after > deadline:
                    raise
                time.sleep(error.retry_after)


def check_accepted(errors: list[Node]) -> None:
    if errors:
        raise Refused(refusal(errors))


def refusal(errors: list[Node]) -> str:
    return f"Shopify refused: {errors[0].get('message', '')[:200].rstrip('.')}."


def _checked(body: Node) -> Node:
    """Errors come with status 200, at times beside data that has gaps. None of that data is used."""
    if not (errors := body.get("errors")):
        return body
    code, message = (errors[0].get("extensions") or {}).get("code"), errors[0].get("message", "")
    if code == "THROTTLED" or message == "Throttled":
        cost = _cost(body)
        seconds = _seconds_until(cost["throttleStatus"], cost["requestedQueryCost"]) if cost else 1
        raise Unavailable("Shopify is throttling requests.", max(seconds, 0.1))
    if code == "INTERNAL_SERVER_ERROR":
        raise Unavailable("Shopify had an internal error.")
    is_withheld = code == "ACCESS_DENIED" and "not approved" in message
    raise Refused(_WITHHELD if is_withheld else refusal(errors))


def _next_cursor(page: Node) -> str | None:
    return page["pageInfo"]["endCursor"] if page["pageInfo"]["hasNextPage"] else None


def _cost(body: Node) -> Node:
    return (body.get("extensions") or {}).get("cost") or {}


def _seconds_until(bucket: Node, points: float) -> float:
    return float(max(points - bucket["currentlyAvailable"], 0) / bucket["restoreRate"])
