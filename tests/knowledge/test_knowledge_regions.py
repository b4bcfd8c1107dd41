import pytest

from support_bot.encoder import load_encoder
from support_bot.knowledge import KnowledgeBase
from support_bot.knowledge.places import destinations_in
from support_bot.knowledge.regions import likely_countries
from support_bot.shop.shop import Shop

RATES = "Standard shipping costs 5.95 and takes 3 days. Shipping is free on orders over 40."


@pytest.mark.parametrize(
    ("currency", "time_zone", "country"),
    [
        ("GBP", "UTC", "GB"),
        ("EUR", "Europe/Dublin", "IE"),
        ("USD", "America/Chicago", "US"),
        # An owner abroad, who sells in the customers' currency.
        ("USD", "Europe/Madrid", "US"),
    ],
)
def test_settings_say_where_a_shop_is(currency, time_zone, country):
    assert likely_countries(currency, time_zone) == [country]


@pytest.mark.parametrize(
    ("setting", "home", "foreign"),
    [('currency = "GBP"', "Glasgow", "Toronto"), ('time_zone = "America/New_York"', "Denver", "Sydney")],
)
def test_rates_that_name_no_country_are_for_the_shops_own(tmp_path, setting, home, foreign):
    (tmp_path / "shop.toml").write_text(setting)
    (tmp_path / "knowledge").mkdir()
    (tmp_path / "knowledge" / "shipping.md").write_text(
        f"# Shipping\n{RATES}\n\n## Ireland\nParcels to Ireland cost $19."
    )
    knowledge = Shop.open(tmp_path).knowledge
    assert "5.95" in knowledge.search(f"how much is shipping to {home}?").passage
    assert knowledge.search(f"how much is shipping to {foreign}?") is None
    assert knowledge.search("how much is shipping to Lisbon?") is None
    assert knowledge.search("how much is shipping to Dublin?").passage == "Parcels to Ireland cost $19."


def test_articles_choose_among_the_countries_that_share_a_currency():
    articles = {
        "shipping": "Shipping to Canada costs €30. Shipping within Germany costs €5. Express costs €9."
    }
    knowledge = KnowledgeBase.from_dict(articles, load_encoder(), countries=likely_countries("EUR", "UTC"))
    assert "€9" in knowledge.search("how much is express shipping to Berlin?").passage


@pytest.mark.parametrize(
    ("text", "countries"),
    [("post it to Oslo", ["NO"]), ("I'm in São Paulo", ["BR"]), ("Sofia ordered it", []), ("in cayenne", [])],
)
def test_a_city_counts_only_where_it_is_meant_as_a_place(text, countries):
    assert [place[0] for place in destinations_in(text)] == countries
