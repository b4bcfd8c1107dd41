"""What customers are told about products, in a small model-written shop."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support_bot.config.settings import Settings
from support_bot.domain.orders import Product
from support_bot.encoder import load_encoder
from support_bot.knowledge import Article, KnowledgeBase
from support_bot.knowledge.products import ProductKnowledge
from support_bot.shop.replies import Replies

TODAY = date(2027, 1, 4)
SHIRT, COAT, SHELL, JUMPER = "Brook Flannel Shirt", "Quay Waxed Jacket", "Peak Rain Shell", "Merino Jumper"


def sold(name, price, stock, **details):
    """`stock` is a count, or a count for each variant."""
    counts = stock if isinstance(stock, dict) else {"": stock}
    return [
        Product(name=name, variant=variant, price=price, stock=count, **details)
        for variant, count in counts.items()
    ]


PRODUCTS = [
    *sold(
        SHIRT,
        68,
        {"Red / L": 3, "Red / M": 4, "Red / S": 1, "Blue / XL": 2, "Blue / M": 0},
        description="Heavy organic cotton. Runs large, so size down. It has two chest pockets.",
        category="Shirts",
        restock=date(2027, 1, 12),
    ),
    *sold(
        COAT,
        189,
        {"M": 2, "L": 2},
        description="Waxed canvas with a flannel lining. It is not waterproof.\n\n- No hood\n- Weight: 900 g",
        category="Jackets",
        url="https://shop.example.com/products/quay",
    ),
    *sold(SHELL, 149, {"M": 0}, description="Fully waterproof nylon. It weighs 300 g.", category="Jackets"),
    *sold(JUMPER, 110, {"M": 5}, description="Soft merino wool.", handle="merino-1"),
    *sold("Fell Runner", 120, {"9.5": 1, "10": 1, "8": 1}),
    *sold("Slim Case", 20, {"iPhone 15 Pro": 4, "Pixel 9": 0}),
    *sold("Bumper Case", 25, {"Pixel 9": 4}),
    *sold("Vitamin A", 8, 9),
    *sold("Vitamin B12", 9, 9, sku="VIT-B12"),
    *sold("Wool Wash", 14, 0, restock=date(2027, 1, 12)),
    *sold("Pocket Power Bank", 40, 3),
]
ARTICLES = [
    Article(
        "care",
        "Care",
        "general",
        "## Merino\n\nMachine wash cold on gentle.\n\n## Flannel\n\nMachine wash warm and tumble dry.\n\n"
        "## Waxed canvas\n\nNever machine wash. Sponge it with cold water.",
    ),
    Article(
        "sizes",
        "Size guide",
        "general",
        "In inches.\n\n## Tops\n\n| Size | Chest |\n|---|---|\n| S | 35-37 |\n| M | 38-40 |\n| L | 42-44 |",
    ),
    Article("delivery", "Delivery", "general", "Delivery takes 3 to 5 working days and costs $5."),
]


def knowledge_of(products, articles=ARTICLES):
    encoder, say = load_encoder(), Replies(Settings(name="Shop"), lambda: TODAY).say
    return ProductKnowledge(products, KnowledgeBase(articles, encoder), encoder, say, lambda: TODAY)


@pytest.fixture(scope="module")
def knowledge():
    return knowledge_of(lambda: PRODUCTS)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("two flannel shirts please", [SHIRT]),
        ("the quay jaket", [COAT]),
        ("is the flannel in?", [SHIRT]),
        ("got a powerbank?", ["Pocket Power Bank"]),
        ("any jackets", [COAT, SHELL]),
        ("VIT-B12", ["Vitamin B12"]),
        ("vitamin a", ["Vitamin A"]),
        ("vitamin d", []),
        ("in that case can I wash it", []),
        ("it was left out in the rain and fell over", []),
        ("does it have a pocket", []),
    ],
)
def test_finds_the_products_that_are_named(knowledge, text, names):
    assert knowledge.named(text) == names


@pytest.mark.parametrize(
    ("reference", "name"),
    [
        ("merino jumper", JUMPER),
        ("merino-1", JUMPER),
        ("vit-b12", "Vitamin B12"),
        ("https://shop.example.com/products/quay/?variant=3#top", COAT),
        ("https://shop.example.com/fr/collections/all/products/merino-1", JUMPER),
        ("https://shop.example.com/", None),
        ("https://shop.example.com/collections/quay", None),
        ("http://[", None),
        ("", None),
    ],
)
def test_resolves_a_reference(knowledge, reference, name):
    assert knowledge.resolve(reference) == name


def test_looks_up_variants(knowledge):
    assert [each.variant for each in knowledge.variants(COAT)] == ["M", "L"]
    assert knowledge.by_sku("vit-b12").name == "Vitamin B12"
    assert (knowledge.variants("Tent"), knowledge.by_sku("")) == ((), None)


@pytest.mark.parametrize(
    ("question", "focus", "says", "never"),
    [
        ("does the flannel run big", [], f"The {SHIRT} runs large, so size down.", "cotton"),
        ("how heavy is it?", [COAT], "900 g", "300"),
        ("how heavy is the rain shell?", [COAT], "300 g", "900"),
        ("how many pockets", [SHIRT], "two chest pockets", "cotton"),
        ("Hi! We're off to Skye and I was wondering if it has a hood? Thanks", [COAT], "No hood", "canvas"),
        ("Can I machine wash the Quay jacket?", [], "Never machine wash. Sponge it", "tumble"),
        ("how do I wash it", [JUMPER], "cold on gentle", "warm"),
        ("im 43 chest, what size", [COAT], "Size L", "Size M"),
        ("my chest is 99cm", [COAT], "Size M", "Size L"),
        ("41 inch chest", [COAT], "Size M (chest 38-40) or Size L", "Size S"),
        ("50 chest", [COAT], "can't match", "that's"),
        ("39 chest", [SHIRT], "runs large", "Size L"),
        ("is there a size chart?", [SHIRT], "Size S (chest 35-37)", "stock"),
        ("what sizes are there?", [SHIRT], "Red (S, M or L) and Blue (XL)", "available"),
        ("in XXL?", [SHIRT], f"don't have the {SHIRT} in XXL", "in stock"),
        ("do you have it in 2XL", [SHIRT], "in XXL", "in stock"),
        ("red in extra large?", [SHIRT], "in Red / XL. We do have it in Blue (XL)", "in stock"),
        ("blue in medium?", [SHIRT], "Tuesday 12 January. We do have it in Red (M)", "XL"),
        ("fell runner in size 5", [], "in size 5. We do have it in 8, 9.5 and 10", "in stock"),
        ("do you have the slim case for iphone 15", [], "don't have the Slim Case for iPhone 15.", "costs"),
        ("will it fit a pixel 9", ["Slim Case"], "Bumper Case", "iPhone"),
        ("do you sell vitamin d", [], "we don't have that one", "in stock"),
        ("is the rain shell in stock", [], f"nearest we have in stock is the {COAT}", "Merino"),
        ("yes i know its out of stock. WHEN is it back", ["Wool Wash"], "Tuesday 12 January", "Which"),
        ("anything under $10?", [], "Vitamin B12, $9.00", "Wool"),
        ("jackets under 50 dollars", [], "nothing at that price", "Case"),
        ("do you have any waterproof jackets", [], SHELL, COAT),
        ("how much are the slim and bumper cases", [], "$25.00", "Do you mean"),
        ("do you sell anything in cotton", [], SHIRT, COAT),
        ("when is it back?", [SHELL], "don't have a date", "January"),
        ("whats the difference between the slim and the bumper?", [], "Bumper Case, $25.00", "Quay"),
        ("slim case for iphone 15 pro?", [], "is in stock", "Pixel"),
        ("is the flannel in stock? and the jumper?", [], "$110.00", "Quay"),
        ("is it really merino?", [JUMPER], "Soft merino wool", "wash"),
        ("anything cheaper?", [COAT], SHELL, "Vitamin"),
        ("which is lighter, the quay or the peak?", [], "300 g", "canvas"),
        ("does it run big and do you have it in small?", [SHIRT], "size down. " + SHIRT, "XL"),
    ],
)
def test_answers(knowledge, question, focus, says, never):
    answer = knowledge.answer(question, focus)
    assert says in answer.text
    assert never not in answer.text
    assert not answer.is_declined


@pytest.mark.parametrize(
    "question",
    ["can I machine wash it?", "does it have a hood?", "where is it made", "how much does it hold?"],
)
def test_declines_what_only_other_products_pages_say(knowledge, question):
    answer = knowledge.answer(question, [SHELL])
    assert (answer.is_declined, answer.products, answer.sources) == (True, (SHELL,), ())


@pytest.mark.parametrize("about_stock", [False, True])
@pytest.mark.parametrize(
    "question",
    [
        "how much is delivery?",
        "can I return the flannel shirt?",
        "my rain shell has a hole in it",
        "where's my order",
        "do you have a loyalty scheme?",
        "is there a warranty on it?",
        "thanks!",
        "the flannel is too small",
        "is someone available?",
        "how long until it reaches me?",
        "what would it cost to get it to Norway",
        "",
    ],
)
def test_leaves_other_matters_alone(knowledge, question, about_stock):
    assert knowledge.answer(question, [SHIRT], about_stock=about_stock) is None


def test_gives_back_the_part_that_is_not_about_products(knowledge):
    answer = knowledge.answer("Is the rain shell waterproof? How long does delivery take?")
    assert (answer.rest, answer.products, answer.is_quoted) == (
        "How long does delivery take?",
        (SHELL,),
        True,
    )
    assert [each.title for each in answer.sources] == [SHELL]


@pytest.mark.parametrize("question", ["how much is the jacket?", "is the jacket waterproof?"])
def test_a_pick_settles_which_product(question):
    # Where an article might be quoted instead, each product gets a line and nothing is asked.
    knowledge = knowledge_of(lambda: PRODUCTS, articles=[])
    assert knowledge.answer(question).options == (COAT, SHELL)
    for pick in (COAT, SHELL):
        answer = knowledge.answer(question, [pick])
        assert (answer.options, answer.products) == ((), (pick,))


def test_a_part_of_the_product_in_focus_is_not_another_product(knowledge):
    assert knowledge.answer("how big is the case?", ["Pocket Power Bank"]).products == ("Pocket Power Bank",)
    assert knowledge.answer("how much is the case?", ["Pocket Power Bank"]).options == (
        "Slim Case",
        "Bumper Case",
    )


def test_asks_which_product_when_none_is_in_focus(knowledge):
    assert knowledge.answer("is it in stock?").needs_product


def test_candidates_are_one_products_sentences_however_weak(knowledge):
    found = knowledge.candidates("would I stay dry in a storm", [SHELL])
    assert "Fully waterproof" in found[0].text
    assert {source.title for each in found for source in each.sources} <= {SHELL, "Size guide"}
    assert knowledge.candidates("would I stay dry in a storm") == []


@pytest.mark.parametrize(("day", "is_told"), [(4, False), (3, False), (2, True)])
def test_says_when_the_stock_figures_are_old(day, is_told):
    products = sold("Kettle", 30, 2, as_of=datetime(2027, 1, day, 12, tzinfo=UTC))
    assert ("January" in knowledge_of(lambda: products).answer("is the kettle in stock").text) == is_told


def test_follows_the_catalogue_from_any_thread():
    current = [sold("Kettle", 30, 2)]
    knowledge = knowledge_of(lambda: current[0])
    assert "$30.00" in knowledge.answer("how much is the kettle").text
    current[0] = sold("Kettle", 35, 2)
    with ThreadPoolExecutor(4) as pool:
        assert all("$35.00" in each.text for each in pool.map(knowledge.answer, ["kettle price?"] * 8))


def test_encodes_only_the_product_that_is_asked_about(monkeypatch):
    knowledge, encoder, seen = knowledge_of(lambda: PRODUCTS), load_encoder(), []
    encode_all = encoder.encode_all
    monkeypatch.setattr(encoder, "encode_all", lambda texts: encode_all(seen.append(t) or t for t in texts))
    knowledge.answer("is the flannel in stock?")
    assert seen == []
    knowledge.answer("is the rain shell waterproof?")
    assert [text for text in seen if " " in text] == ["Fully waterproof nylon.", "It weighs 300 g."]


VOCABULARY = (
    "the it a in size XL extra 5 9.5 $20 under iphone pro pixel case jacket flannel quay vitamin d red chest "
    "cm ² ٣ é İ ? , . and or vs cheapest stock how much is do you have wash which difference \n"
)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(VOCABULARY.split(" ")), max_size=10).map(" ".join) | st.text(max_size=30),
    st.lists(st.sampled_from([each.name for each in PRODUCTS]), max_size=2),
)
def test_any_message_gets_words_or_none_and_a_pick_settles_it(knowledge, question, focus):
    answer = knowledge.answer(question, focus)
    assert answer is None or answer.text.strip()
    if answer and answer.options:
        again = knowledge.answer(question, answer.options[:1])
        assert again is None or not again.options
