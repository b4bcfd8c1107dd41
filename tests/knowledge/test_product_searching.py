"""A shopper who asks for another product is not answered from the page of the one in focus."""

from datetime import date

import pytest

from support_bot.config.settings import Settings
from support_bot.domain.orders import Product
from support_bot.encoder import load_encoder
from support_bot.knowledge import Article, KnowledgeBase
from support_bot.knowledge.products import ProductKnowledge
from support_bot.knowledge.products.needs import read_page
from support_bot.shop.replies import Replies

KENYA, GUJI, SUMATRA, PRESS = "Kenya Nyeri", "Ethiopia Guji", "Sumatra Mandheling", "French Press"
HAND, APEX, FILTERS, DRIPPER = "Summit Grinder", "Apex Grinder", "Paper Filters", "Ceramic Dripper"
BAGS = {"12 oz / Whole Bean": 5, "12 oz / Coarse": 5, "2 lb / Whole Bean": 5}
# Name, category, the stock of each variant, and description. Model-written.
RANGE = [
    (KENYA, "Coffee", {"": 0}, "A light roast coffee with grapefruit notes."),
    (GUJI, "Coffee", BAGS, "A light roast coffee. Certified organic."),
    (SUMATRA, "Coffee", BAGS, "A dark roast coffee with low acidity. Ideal for French press."),
    (PRESS, "Brewing", {"": 5}, "A glass press. No plastic touches the coffee."),
    (DRIPPER, "Brewing", {"": 5}, "A cone for pour over. Filters are not included."),
    (FILTERS, "Brewing", {"": 5}, "They fit the Ceramic Dripper."),
    (HAND, "Grinders", {"": 5}, "It has 36 settings. Not for espresso."),
    (APEX, "Grinders", {"": 5}, "Made for espresso. Fits 58 mm portafilters."),
    ("Barista Apron", "Clothing", {"": 5}, "Cotton canvas. Machine wash warm."),
]
FAQ = Article("faq", "FAQ", "general", "## Are there allergens?\n\nOur coffee has no added flavors or nuts.")


@pytest.fixture(scope="module")
def knowledge():
    products = [
        Product(name=name, category=category, variant=variant, price=20, stock=stock, description=page)
        for name, category, stocks, page in RANGE
        for variant, stock in stocks.items()
    ]
    encoder, today = load_encoder(), lambda: date(2027, 1, 4)
    say = Replies(Settings(name="Shop"), today).say
    return ProductKnowledge(lambda: products, KnowledgeBase([FAQ], encoder), encoder, say, today)


@pytest.mark.parametrize(
    ("focus", "question", "products"),
    [
        (KENYA, "anything similar? i like light roasts", [GUJI]),
        (GUJI, "other than the kenya, what other light roasts do you have", [GUJI]),
        (KENYA, "show me light roast coffees", [GUJI, KENYA]),
        (GUJI, "any alternatives?", [SUMATRA]),
        (SUMATRA, "which ones are organic", [GUJI]),
        (HAND, "which grinder works for espresso", [APEX]),
        (PRESS, "which coffee goes well with it?", [SUMATRA]),
        (PRESS, "which beans do you recommend for french press", [SUMATRA]),
        (GUJI, "which filters fit the dripper", [FILTERS]),
        (GUJI, "which of your coffees is low acid?", [SUMATRA]),
    ],
)
def test_finds_the_products_that_are_asked_for(knowledge, focus, question, products):
    answer = knowledge.answer(question, [focus])
    assert list(answer.products) == products
    assert "can't" not in answer.text


def test_an_unfinished_question_takes_its_need_from_the_last(knowledge):
    answer = knowledge.answer("which one can then", [HAND], previous="can the summit grinder do espresso?")
    assert answer.products == (APEX,)
    assert "Made for espresso." in answer.text


@pytest.mark.parametrize(
    ("focus", "question", "says"),
    [
        (SUMATRA, "any other dark roasts?", "can't find anything else like the Sumatra"),
        (PRESS, "which grinder goes with it?", "can't tell which goes with the French Press"),
        (PRESS, "I'm looking for a dark roast that's easy on the stomach", "match for all of that"),
        (PRESS, "I need a warm apron", '"warm"'),
    ],
)
def test_says_what_it_could_not_find(knowledge, focus, question, says):
    assert says in knowledge.answer(question, [focus]).text


@pytest.mark.parametrize(
    ("question", "says"),
    [
        ("does it come ground?", "Coarse (12 oz)"),
        ("can I buy it pre-ground", "Coarse (12 oz)"),
        ("does it come in coarse grind?", "(12 oz / Coarse) costs"),
        ("how much is the 2lb bag of that", "(2 lb / Whole Bean) costs"),
        ("any other sizes?", "2 lb"),
    ],
)
def test_how_it_comes_is_answered_with_its_options(knowledge, question, says):
    answer = knowledge.answer(question, [SUMATRA])
    assert answer.products == (SUMATRA,)
    assert says in answer.text


def test_asks_which_product_a_price_is_of(knowledge):
    assert knowledge.answer("how much is the 2lb bag of that").needs_product


def test_knows_a_product_by_a_word_made_from_its_name(knowledge):
    assert knowledge.answer("is the ethiopian organic?").text == f"About the {GUJI}: Certified organic."


def test_what_a_page_does_not_say_is_not_left_to_an_unrelated_article(knowledge):
    answer = knowledge.answer("is the kenya organic?")
    assert answer.is_declined
    assert answer.products == (KENYA,)


@pytest.mark.parametrize("focus", [[], [HAND]])
def test_a_follow_up_on_a_discount_is_not_about_a_product(knowledge, focus):
    assert not knowledge.answer("does that work on grinders too", focus, previous="any discount codes?")


def test_several_pages_are_not_quoted_off_the_point(knowledge):
    assert knowledge.answer("do the grinders work on boats?").is_declined


def test_a_name_alone_is_asked_the_last_question(knowledge):
    answer = knowledge.answer("and the dripper?", [PRESS], previous="does the french press include filters?")
    assert answer.text == f"About the {DRIPPER}: Filters are not included."


@pytest.mark.parametrize(
    ("page", "word", "is_claimed"),
    [("It is vegan and has no paraffin.", "vegan", True), ("It is too thick for magnets.", "magnet", False)],
)
def test_a_denial_covers_only_what_it_denies(page, word, is_claimed):
    assert (word in read_page(page).claimed) == is_claimed


def test_no_other_names_only_the_kind_that_was_asked_for(knowledge):
    assert knowledge.answer("is there another dripper", [PRESS, DRIPPER]).products == (DRIPPER,)
