"""Every word of a shopper's request counts: it is matched, or the reply says that it was not."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_bot.config.settings import Settings
from support_bot.domain.orders import Product
from support_bot.encoder import load_encoder
from support_bot.knowledge import Article, KnowledgeBase
from support_bot.knowledge.products import ProductKnowledge
from support_bot.knowledge.products.figures import budget
from support_bot.knowledge.products.needs import MOST_READ, needs_in, read_page
from support_bot.shop.replies import Replies

# Name, category, the price of each variant, and description. Model-written.
RANGE = [
    ("Harbour Jigsaw", "Jigsaws", {"500 pieces": 12, "1000 pieces": 18}, "Recycled board."),
    ("Garden Jigsaw", "Jigsaws", {"500 pieces": 14, "1000 pieces": 15}, "It glows in the dark."),
    ("Dinosaur Floor Puzzle", "Jigsaws", {"": 11}, "24 giant pieces. Ages 3+."),
    ("Puzzle Roll Mat", "Jigsaws", {"": 13}, "Felt mat that holds jigsaws up to 1500 pieces."),
    ("Lantern", "Games", {"": 22}, "For 1-2 players. Includes a solo mode."),
    ("Word Spies", "Games", {"English": 16, "French": 16}, "For 4-10 players, ages 12+."),
    ("Rainbow Kite", "Toys", {"": 9}, "Single line. Ages 5+."),
    ("Linden Guitar", "", {"Natural": 349}, "Spruce top. Case not included."),
    ("Comet Guitar", "", {"Black": 499, "Red": 529}, "Alder body and steel strings."),
    ("Bronze Strings", "", {"": 9}, "For acoustic guitars."),
    ("Road Shoe", "", {"9": 80, "10": 80}, "It runs small."),
    ("Trail Shoe", "", {"10": 95, "11": 95}, "For running on hills."),
    ("Track Tee", "", {"L": 20, "XL": 24}, ""),
    ("Salmon Food", "", {"": 15}, "Grain-free. Contains no chicken, beef or dairy."),
    ("Farm Food", "", {"": 13}, "Made with chicken and fish oil."),
    ("Silk Foundation", "", {"Linen": 36, "Sand": 36}, "A medium-coverage liquid with a satin finish."),
    ("Silk Concealer", "", {"": 20}, "A creamy stick."),
    (
        "Zephyr Dryer",
        "",
        {"": 59},
        "It has two speeds.\n\n| Spec | Value |\n|---|---|\n| Voltage | 100-240 V |",
    ),
    ("Oat Shampoo", "", {"250 ml": 9, "1 L": 24}, "Smells of vanilla. For dogs over 12 weeks old."),
]
SHADES = Article(
    "shades",
    "Shade guide",
    "general",
    "| Skin | Undertone | Silk Foundation | Silk Concealer |\n|---|---|---|---|\n"
    "| Light | Neutral | Linen | Pearl |\n| Medium | Warm | Sand | Honey |",
)


def knowledge_of(rows):
    products = [
        Product(name=name, category=category, variant=variant, price=price, stock=3, description=page)
        for name, category, prices, page in rows
        for variant, price in prices.items()
    ]
    encoder, today = load_encoder(), lambda: date(2027, 1, 4)
    say = Replies(Settings(name="Shop"), today).say
    return ProductKnowledge(lambda: products, KnowledgeBase([SHADES], encoder), encoder, say, today)


@pytest.fixture(scope="module")
def knowledge():
    return knowledge_of(RANGE)


@pytest.mark.parametrize(
    ("question", "products", "says"),
    [
        ("whats the cheapest 1000 piece jigsaw you have", ["Garden Jigsaw"], "1000 pieces, $15.00"),
        ("which 1000 piece jigsaws do you sell", ["Harbour Jigsaw", "Garden Jigsaw"], "$18.00"),
        ("1000 piece jigsaws under $16", ["Garden Jigsaw"], "$15.00"),
        ("cheapest shoes in size 11", ["Trail Shoe"], "in 11, $95.00"),
        ("do you sell running shoes", ["Trail Shoe"], "For running"),
        ("any extra large tees under $30", ["Track Tee"], "in XL, $24.00"),
        ("cheapest red guitar", ["Comet Guitar"], "$529.00"),
        (
            "looking for a present for a 3 year old who loves dinosaurs, under $20",
            ["Dinosaur Floor Puzzle"],
            "3+",
        ),
        ("She is four years old. Anything under $12?", ["Dinosaur Floor Puzzle"], "Ages 3+"),
        ("any toys under a tenner", ["Rainbow Kite"], "at that price"),
        ("Got any games I can play on my own?", ["Lantern"], "Includes a solo mode."),
        ("I mean solo games, for 1 player", ["Lantern"], "Here's what we have"),
        ("what games do you have for six players?", ["Word Spies"], "4-10 players"),
        ("any food without chicken", ["Salmon Food"], "no chicken"),
        ("do you have any grain free food", ["Salmon Food"], "Grain-free"),
        ("any guitar strings", ["Bronze Strings"], "$9.00"),
        ("Will a 2000 piece puzzle fit on the roll mat?", ["Puzzle Roll Mat"], "up to 1500 pieces"),
        ("what voltage is the dryer", ["Zephyr Dryer"], "100-240 V"),
        ("will the dryer work in Europe?", ["Zephyr Dryer"], "100-240 V"),
        ("he is 12 weeks old. can I use the oat shampoo?", ["Oat Shampoo"], "over 12 weeks"),
        ("how much is the shampoo", ["Oat Shampoo"], "250 ml and 1 L"),
    ],
)
def test_gives_only_what_was_asked_for(knowledge, question, products, says):
    answer = knowledge.answer(question)
    assert list(answer.products) == products
    assert says in answer.text
    assert "can't find" not in answer.text


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("do you sell bass guitars", 'I can\'t find a match for "bass".'),
        ("anything with unicorns under $20", 'I can\'t find a match for "unicorns".'),
        ("cheapest wooden jigsaw", 'I can\'t find a match for "wooden".'),
        ("do you have word spies in german", 'I can\'t find "german" in our details for the Word Spies.'),
        ("is the cordless dryer in stock", 'I can\'t find "cordless" in our details for the Zephyr Dryer.'),
        ("do you sell guitar picks", "Sorry, I can't find that in our range."),
    ],
)
def test_says_what_it_could_not_match(knowledge, question, opening):
    assert knowledge.answer(question).text.startswith(opening)


def test_what_the_product_is_for_is_no_doubt_about_it(knowledge):
    text = knowledge.answer("is the kite in stock for my trip?").text
    assert text == "Rainbow Kite costs $9.00 and is in stock."


def test_shows_the_sentence_that_a_match_rests_on(knowledge):
    assert "chicken and fish oil" in knowledge.answer("what about fish food", ["Farm Food"]).text


def test_reads_only_its_own_column_of_a_table(knowledge):
    text = knowledge.answer("medium skin, warm undertone. which shade am i", ["Silk Foundation"]).text
    assert "Skin: Medium, Undertone: Warm, Silk Foundation: Sand" in text
    assert "Honey" not in text


def test_finds_the_one_match_in_a_long_range():
    rows = [(f"Mug {number}", "", {"": 5}, "Stoneware.") for number in range(3 * MOST_READ)]
    knowledge = knowledge_of([*rows, ("Camp Mug", "", {"": 9}, "Made of enamel.")])
    assert knowledge.answer("any enamel mugs under $10?").products == ("Camp Mug",)


@pytest.mark.parametrize(
    ("count", "ending"), [(7, "There is 1 more option."), (8, "There are 2 more options.")]
)
def test_counts_what_a_list_leaves_out(count, ending):
    knowledge = knowledge_of([(f"Mug {number}", "", {"": 5}, "") for number in range(count)])
    assert ending in knowledge.answer("anything under $10?").text


@pytest.mark.parametrize(
    ("wish", "page", "verdict"),
    [
        ("nut free", "Contains no dairy, nuts or egg.", True),
        ("nut free", "Free from nuts.", True),
        ("allergic to nuts", "Nut-free.", True),
        ("nut free", "No sugar, contains nuts.", False),
        ("nut free", "Not nut-free.", False),
        ("nut free", "Not suitable for people with a nut allergy.", False),
        ("nut free", "Oats and honey.", None),
        ("waterproof", "Warm, but not waterproof.", False),
        ("with a case", "Case not included.", None),
        ("for an 18 month old", "Ages 1-3.", True),
        ("for an 18 month old", "Ages 3 and up.", False),
        ("for a 2 year old", "2 year warranty.", None),
        ("for 9 kg", "Holds up to 7 kg.", False),
    ],
)
def test_a_page_meets_a_need_fails_it_or_does_not_say(wish, page, verdict):
    (need,) = needs_in(wish)
    assert need.verdict(read_page(page)) is verdict


@given(st.integers(1, 20), st.integers(1, 20), st.integers(1, 40))
def test_a_figure_is_met_by_the_range_that_holds_it(low, width, players):
    (need,) = needs_in(f"for {players} players")
    assert need.verdict(read_page(f"For {low}-{low + width} players.")) is (low <= players <= low + width)


@given(st.text(max_size=40))
def test_any_text_can_be_read(text):
    budget(text)
    assert all(need.verdict(read_page(text)) in (True, False, None) for need in needs_in(text))
