"""Which product a question is about, what it carries over from the last, and how near a match is."""

from datetime import date

import pytest

from support_bot.config.settings import Settings
from support_bot.domain.orders import Product
from support_bot.encoder import load_encoder
from support_bot.knowledge import Article, KnowledgeBase
from support_bot.knowledge.products import ProductKnowledge
from support_bot.shop.replies import Replies

DUBBIN, CREAM, BOOTS, LAMP = "Dubbin Polish", "Gentle Polish", "Moor Suede Boots", "Camp Lantern"
DAYPACK, HAULER, CHAIR, KIT = "Day Backpack", "Hauler Backpack", "Camp Chair", "Knot Kit"
ROD, HEAVY_ROD, LINE, FLASK = "Brook Rod", "Salmon Rod", "Floating Line", "Steel Flask"
# Name, the stock of each variant, and description. Model-written.
RANGE = [
    (DUBBIN, {"": 5}, "A heavy wax. Not for suede boots. Contains tallow, so not vegan."),
    (CREAM, {"": 5}, "A non-greasy cream for soft leather. Safe on suede boots."),
    (BOOTS, {"": 5}, "Waterproof lining. Not vegan."),
    (LAMP, {"Rust": 0, "Green": 5}, "A charging cable is included. Bright enough for large tents."),
    (DAYPACK, {"": 5}, "Water-repellent canvas. Vegan."),
    (HAULER, {"": 5}, "Holds 60 litres."),
    (CHAIR, {"": 5}, "Folds flat."),
    (KIT, {"": 5}, r"Teaches twenty sailing knots. Ages 8\+."),
    (ROD, {"": 5}, "A 5wt rod for small streams."),
    (HEAVY_ROD, {"": 5}, "An 8 weight rod for big rivers."),
    (LINE, {"5wt": 5, "8wt": 0}, "A supple taper."),
    (FLASK, {"": 5}, "Holds 20 oz."),
]
POST = Article("post", "Shipping", "general", "## Polish\n\nAir mail does not work for polish.")


@pytest.fixture(scope="module")
def knowledge():
    products = [
        Product(name=name, variant=variant, price=20, stock=stock, description=page)
        for name, stocks, page in RANGE
        for variant, stock in stocks.items()
    ]
    encoder, today = load_encoder(), lambda: date(2027, 1, 4)
    say = Replies(Settings(name="Shop"), today).say
    return ProductKnowledge(lambda: products, KnowledgeBase([POST], encoder), encoder, say, today)


@pytest.mark.parametrize(
    "question",
    [
        "oh. how about the day backpack?",
        "that's a pity, what about your day backpack",
        "ok and the day backpack",
    ],
)
def test_the_last_question_is_asked_of_the_next_product(knowledge, question):
    answer = knowledge.answer(question, [BOOTS], previous="are the moor boots vegan")
    assert answer.text == f"About the {DAYPACK}: Vegan."


@pytest.mark.parametrize(
    "question", ["is dubbin alright on suede boots", "I have a suede boot. is dubbin safe for suede boots?"]
)
def test_what_a_product_is_used_on_is_not_the_subject(knowledge, question):
    assert knowledge.answer(question).text == f"About the {DUBBIN}: Not for suede boots."


def test_a_choice_carries_over_the_need(knowledge):
    previous = "is dubbin ok on suede boots"
    assert knowledge.answer("so which polish do I need", [DUBBIN], previous=previous).products == (CREAM,)
    assert len(knowledge.answer("what polish do you sell", [DUBBIN], previous=previous).products) == 2
    assert "can't" not in knowledge.answer("which rod should I buy", [DUBBIN], previous=previous).text


def test_resistant_is_only_the_nearest_to_proof(knowledge):
    assert knowledge.answer("do you have a waterproof backpack?").text == (
        "I can't find a match for \"waterproof\". Here's the nearest we have:\n"
        f"- {DAYPACK}, $20.00: Water-repellent canvas."
    )


def test_proof_is_resistant_too(knowledge):
    assert set(knowledge.answer("show me something water resistant").products) == {BOOTS, DAYPACK}


def test_others_that_miss_the_need_are_not_listed(knowledge):
    answer = knowledge.answer("which one is, then?", [DAYPACK], previous="is the day backpack insulated?")
    assert answer.text == 'I can\'t find a match for "insulated".'


def test_loose_words_are_not_read_back(knowledge):
    text = knowledge.answer("looking for a rod for my uncle who retired recently, under $30").text
    assert text.startswith("I can't find a match for all of that.")


def test_reads_an_age_that_markdown_has_escaped(knowledge):
    assert knowledge.answer("anything for a 9 year old under $30").products == (KIT,)


@pytest.mark.parametrize("question", ["do I have to buy one", "or is that extra?"])
def test_buying_it_besides_is_the_same_question(knowledge, question):
    answer = knowledge.answer(question, [LAMP], previous="does it come with a cable")
    assert answer.text == f"About the {LAMP}: A charging cable is included."


@pytest.mark.parametrize("question", ["is the rust coming back?", "will rust be back any time soon"])
def test_coming_back_asks_about_a_restock(knowledge, question):
    assert (
        "(Rust) costs $20.00 and is out of stock. We don't have a date"
        in knowledge.answer(question, [LAMP]).text
    )


def test_what_else_comes_back_is_no_restock(knowledge):
    answer = knowledge.answer("will the stain be back if I use it", [CREAM])
    assert not answer or "stock" not in answer.text


def test_non_denies_only_its_own_word(knowledge):
    assert knowledge.answer("which polish is good for soft leather").products == (CREAM,)


def test_quotes_the_page_that_names_the_purpose(knowledge):
    assert knowledge.answer("do you have a lantern for large tents").text.endswith("enough for large tents.")


@pytest.mark.parametrize(
    ("question", "product"),
    [
        ("do you have a 5 weight rod", ROD),
        ("do you have an 8wt rod", HEAVY_ROD),
        ("do you have a 20 ounce flask", FLASK),
        ("do you have the floating line in 5 weight", LINE),
    ],
)
def test_a_unit_may_be_written_either_way(knowledge, question, product):
    answer = knowledge.answer(question)
    assert answer.products == (product,)
    assert "$20.00" in answer.text
    assert "can't" not in answer.text


@pytest.mark.parametrize("focus", [[], [CHAIR], [DUBBIN]])
def test_whether_a_code_applies_is_not_for_a_page_or_a_stray_article(knowledge, focus):
    answer = knowledge.answer("does it work on the polish", focus, previous="is there a welcome code?")
    assert answer.text == "Sorry, I can't tell whether it applies to that, and I'd rather not guess."
