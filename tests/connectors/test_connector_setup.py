import subprocess
import sys

import pytest

from support_bot import Shop
from support_bot.connectors import check_connectors, connector_warnings, loading
from support_bot.connectors.wiring import connected_executor
from support_bot.errors import ConfigError

NAMES = ["shopify", "stripe", "zendesk", "slack", "email", "webhook"]
TAKES_A_TURN = """
import sys
from support_bot import Desk, Shop
from support_bot.connectors import running

desk = Desk(Shop.open(), None)
with running(desk.executor):
    desk.reply("I want to talk to a human")
desk.close()
print(sorted({"dbos", "stripe", "slack_sdk", "standardwebhooks", "i18naddress"} & set(sys.modules)))
"""


@pytest.fixture
def every(shopify, stripe, zendesk, slack, email, webhook):
    pass


def faults(folder):
    return {name: fault for name, fault in check_connectors(Shop.open(folder)) if fault}


def test_the_checks_pass_and_only_read(every, shop, shopify, stripe, zendesk, slack, email, webhook):
    assert list(check_connectors(shop)) == [(name, None) for name in NAMES]
    assert shopify.seen("mutation") + stripe.seen("POST") + zendesk.seen("POST") + webhook.seen("POST") == []
    assert slack.messages + email.mail == []


def test_a_wrong_or_missing_secret_is_named_and_never_shown(every, folder, monkeypatch):
    for name in (
        "SHOPIFY_ACCESS_TOKEN",
        "STRIPE_API_KEY",
        "ZENDESK_ACCESS_TOKEN",
        "SLACK_APP_TOKEN",
        "SMTP_PASSWORD",
    ):
        monkeypatch.setenv(name, "hunter2")
    monkeypatch.delenv("WEBHOOK_SECRET")
    found = faults(folder)
    assert list(found) == NAMES
    assert "WEBHOOK_SECRET" in found["webhook"]
    assert "hunter2" not in str(found)


def test_a_missing_scope_is_named(shopify, zendesk, slack, folder):
    shopify.scopes, zendesk.scopes, slack.scopes = ["read_orders", "write_products"], ["read"], "commands"
    assert faults(folder) == {
        "shopify": "The Shopify app lacks these scopes: write_orders, read_all_orders.",
        "zendesk": "The Zendesk token lacks the scope tickets:write.",
        "slack": "The Slack bot token lacks the scope chat:write.",
    }


def test_shopifys_check_reads_a_real_order_and_says_when_customers_are_withheld(shopify, folder):
    shopify.add_order()
    assert faults(folder) == {}
    shopify.withholds_customers = True
    assert "protected customer data" in faults(folder)["shopify"]


def test_a_shopify_app_from_another_organization_is_called_that(shopify, folder, monkeypatch):
    monkeypatch.delenv("SHOPIFY_ACCESS_TOKEN")
    monkeypatch.setenv("SHOPIFY_CLIENT_ID", "id")
    monkeypatch.setenv("SHOPIFY_CLIENT_SECRET", "secret")
    shopify.is_in_another_organization = True
    assert "in one Shopify organization" in faults(folder)["shopify"]


def test_a_scope_that_only_some_actions_need_is_a_warning(shopify, shop):
    assert connector_warnings(shop, "shopify") == []
    shopify.scopes.remove("write_order_edits")
    assert connector_warnings(shop, "shopify") == [
        "Each edit is a task for staff, as the app lacks the scope write_order_edits."
    ]


def test_charges_that_checkout_left_without_an_order_number_are_a_fault(stripe, folder):
    stripe.check_out(metadata={"order_id": "1001"})
    assert "payment_intent_data.metadata" in faults(folder)["stripe"]
    stripe.check_out(payment_intent_data={"metadata": {"order_id": "1002"}})
    assert faults(folder) == {}


def test_a_service_that_is_down_is_a_fault(every, folder, shopify, stripe, zendesk, slack, webhook):
    for server in (shopify, stripe, zendesk, slack, webhook):
        server.close()
    found = faults(folder)
    assert len(found) == 5
    assert all("did not answer" in fault for fault in found.values())


def test_zendesk_gets_its_own_token_from_client_credentials(zendesk, folder, monkeypatch):
    monkeypatch.delenv("ZENDESK_ACCESS_TOKEN")
    monkeypatch.setenv("ZENDESK_CLIENT_ID", "id")
    monkeypatch.setenv("ZENDESK_CLIENT_SECRET", "secret")
    assert faults(folder) == {}
    monkeypatch.setenv("ZENDESK_CLIENT_SECRET", "wrong")
    assert faults(folder) == {"zendesk": "Zendesk gave no token. Check its client id and secret."}


def test_mail_needs_its_own_extra_even_beside_another_connectors(email, shop, monkeypatch):
    monkeypatch.setattr(loading, "find_spec", lambda name: name != "imap_tools")
    with pytest.raises(ConfigError, match=r"^\[email\] needs its extra"):
        connected_executor(shop)


def test_a_missing_extra_is_one_line(stripe, shop, monkeypatch):
    monkeypatch.setattr(loading, "find_spec", lambda name: name != "stripe")
    with pytest.raises(ConfigError, match=r"^\[stripe\] needs its extra.*support-bot\[stripe\]'$"):
        connected_executor(shop)


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ({"zendesk": {"url": "http://shop.example"}}, "https://"),
        ({"shopify": {"url": "shop.example"}}, "https://"),
        ({"shopify": {}}, "shopify.url"),
        ({"slack": {"approvers": ["ana"]}}, "slack.approvers"),
        ({"stripe": {"key": "sk_live_1"}}, "not a known key"),
        ({"email": {"url": "smtp://me:password@mail.example"}}, "only the server"),
    ],
)
def test_a_wrong_table_is_refused(table, fault):
    with pytest.raises(ConfigError, match=fault):
        Shop.from_dict({}, **table)


def test_jobs_need_a_database_that_lasts(webhook):
    with pytest.raises(ConfigError, match="cannot be in memory"):
        connected_executor(Shop.from_dict({}, webhook={"url": webhook.url}))


def test_a_shop_with_no_connector_imports_none_of_their_libraries():
    assert (
        subprocess.run([sys.executable, "-c", TAKES_A_TURN], capture_output=True, text=True).stdout == "[]\n"
    )
