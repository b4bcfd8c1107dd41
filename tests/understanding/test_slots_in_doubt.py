"""Loosely worded requests: each is read rightly, or left to be asked. None stands for the question."""

import pytest
from homeware import homeware_desk, terms

from support_bot.domain.orders import Item, Product
from support_bot.understanding import entities
from support_bot.understanding.slots.addresses import match_address
from support_bot.understanding.slots.items import match_items
from support_bot.understanding.slots.naming import best_fits
from support_bot.understanding.slots.variants import match_variant


@pytest.fixture
def desk(clock, warmed):
    return homeware_desk(clock, warmed)


@pytest.mark.parametrize(
    ("who", "message", "slot"),
    [
        ("shirt", "I'd like to exchange the shirt, my jacket is green", "variant"),
        ("shirt", "the shirt is smaller in real life, can I exchange it", "variant"),
        ("lamp", "I didn't realise the lamp has one already, cancel the bulbs please", "items"),
        ("winter", "cancel the beanie and send the scarf as planned", "items"),
    ],
)
def test_the_bot_asks_before_it_proposes(talk, who, message, slot):
    reply = talk(message, who=who)
    assert (reply.asks.slot, terms(reply)) == (slot, None)


def test_an_answer_on_the_count_chooses_no_remedy(talk):
    talk("some of the candles arrived broken", who="candles")
    assert talk("one", who="candles").asks.slot == "remedy"


def test_one_line_is_taken_out_while_another_is_swapped():
    items = [Item(name="Rope", paid=5), Item(name="Collar - M", paid=9)]
    picks = match_items("remove the rope and swap the collar", items, [], role="edit", is_answer=False)
    assert [(pick.line, pick.total) for pick in picks] == [("Rope", 0), ("Collar - M", None)]


def picked(names, text, role, is_answer=False):
    items = [Item(name=name, paid=10) for name in names.split(";")]
    picks = match_items(text, items, [], role=role, is_answer=is_answer)
    return picks and ";".join(pick.line for pick in picks)


@pytest.mark.parametrize(
    ("role", "text", "wanted"),
    [
        ("edit", "take the roll mat off, just the jigsaw", "Roll Mat"),
        ("edit", "remove the mat and only send me the jigsaw", "Roll Mat"),
        ("edit", "I don't want to cancel the jigsaw, only the mat", "Roll Mat"),
        ("edit", "remove the mat and send the jigsaw", None),
        ("edit", "I only want the jigsaw, take the rest off", None),
        ("edit", "we only need the jigsaw, so remove what isn't needed", None),
        ("back", "he prefers the jigsaw, can I have a refund", None),
        ("claim", "the jigsaw is ok but the big one is torn", None),
        ("back", "return all of it apart from the mat", "Jigsaw"),
        ("back", "return everything besides the mat", "Jigsaw"),
        ("back", "I want to return the thing I bought with the jigsaw", None),
        ("back", "from my jigsaw order I'd like to return the mat", None),
        ("missing", "it came with the jigsaw but no mat", "Roll Mat"),
        ("missing", "the jigsaw came without its lid", "Jigsaw"),
        ("claim", "only the jigsaw was in the parcel", None),
    ],
)
def test_an_item_named_in_passing_is_not_picked(role, text, wanted):
    assert picked("Roll Mat;Jigsaw", text, role) == wanted


@pytest.mark.parametrize(
    ("names", "text", "is_answer", "wanted"),
    [
        ("Apron - M;Apron - L", "the large apron fits best, I want to send one back", False, None),
        ("Lamp;Lamp Shade", "the lamp cracked as I took off its shade", False, None),
        ("Lamp;Lamp Shade", "the lamp shade cracked", False, "Lamp Shade"),
        ("Apron - M;Apron - L", "large", True, "Apron - L"),
        ("Apron - Navy;Bag - Red", "the bag in blue", False, "Bag - Red"),
        ("Tee - Red;Shorts - Black", "the red shirt, the shorts are staying", False, "Tee - Red"),
        ("Glass Teapot;Teapot Warmer", "the teapot", False, None),
        ("Glass Teapot;Teapot Warmer", "the teapot", True, "Glass Teapot"),
        ("Green Tea;Mint Tea;Tea Towel", "return all the tea", False, None),
        ("Green Tea;Mint Tea;Tea Towel", "all the tea", True, "Green Tea;Mint Tea"),
    ],
)
def test_items_that_share_a_word_are_not_confused(names, text, is_answer, wanted):
    assert picked(names, text, "back", is_answer) == wanted


@pytest.mark.parametrize(
    ("role", "text", "count", "total"),
    [
        ("edit", "reduce the mugs by 2", 2, 3),
        ("edit", "increase the mugs by 2", None, 7),
        ("edit", "I ordered one mug too many", 1, 4),
        ("edit", "reduce the mugs to 2", 3, 2),
        ("edit", "I have 2 kids, so take some of the mugs off", None, None),
        ("back", "I used 3 mugs and want to return the last", None, None),
        ("back", "I have 2 mugs left over, can I send them back", 2, None),
        ("claim", "only 1 of the mugs holds water, the others leak", None, None),
        ("claim", "every mug bar one leaks", None, None),
        ("claim", "one mug leaks, the others are fine", 1, None),
        ("claim", "I checked the rest, and three leak", 3, None),
    ],
)
def test_a_figure_counts_only_what_it_is_said_of(role, text, count, total):
    (pick,) = match_items(text, [Item(name="Mug", quantity=5, paid=50)], [], role=role, is_answer=False)
    assert (pick.count, pick.total) == (count, total)


@pytest.mark.parametrize(
    ("variants", "text", "wanted"),
    [
        ("Red,Navy,Olive", "swap it for navy green", None),
        ("Red,Navy,Olive", "swap it for navy blue", "Navy"),
        ("Red,Navy,Olive", "any colour but navy", None),
        ("Red,Light Grey", "swap it for dark grey", None),
        ("Red,Pink", "swap it for hot pink", None),
        ("Red,Blue", "I picked red but he wants blue", "Blue"),
        ("Red,Blue", "yep blue", "Blue"),
        ("M / Navy,L / Navy,L / Olive", "change it to a large in black", None),
        ("4 mm / 60 cm,4 mm / 80 cm,5 mm / 80 cm", "make it 4.5mm 80cm", None),
        ("Hen / 2 kg,Hen / 6 kg,Lamb / 6 kg", "change it to beef 6kg", None),
        ("M,S,L", "I don't want a small, I want a large", "L"),
        ("M,S,L", "it came up small", None),
        ("M,S,L", "it looks large on him, swap it for a small", "S"),
    ],
)
def test_an_option_that_is_not_sold_or_not_asked_for_matches_no_other(variants, text, wanted):
    products = [Product(name="Thing", variant=variant) for variant in variants.split(",")]
    found = match_variant(text, products[0], products, is_answer=False)
    assert (found and found.variant) == wanted


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("I no longer live at 5 King Street, Hull HU1 2AA", None),
        ("I used to live at 5 King Street, Hull HU1 2AA", None),
        ("my billing address is 5 King Street, Hull HU1 2AA", None),
        ("5 King Street, Hull HU1 2AA is my old address", None),
        ("use 5 King Street, Hull HU1 2AA, Flat 3", "5 King Street, Hull HU1 2AA, Flat 3"),
        ("use 5 King Street, Brighton and Hove BN1 1AB", "5 King Street, Brighton and Hove BN1 1AB"),
        ("I won't be in, so send it to 5 King Street, Hull HU1 2AA", "5 King Street, Hull HU1 2AA"),
        ("use 5 King Street, Hull HU1 2AA Kind Regards Jo", "5 King Street, Hull HU1 2AA"),
        ("send it to 5 King Street, Newcastle upon Tyne tomorrow", "5 King Street, Newcastle upon Tyne"),
        ("to work: Acme Ltd, Unit 4, 5 King Street, Hull", "Acme Ltd, Unit 4, 5 King Street, Hull"),
    ],
)
def test_only_the_new_address_is_taken_and_all_of_it(text, address):
    found = match_address(text, None)
    assert (found and found.text) == address


@pytest.mark.parametrize(
    "text", ["swap it for the 1000 piece one", "the 1000-piece one", "the 2500 sheet pack"]
)
def test_a_products_size_is_no_order_number(text):
    assert entities.find_orders(text) == []


@pytest.mark.parametrize(
    ("words", "is_named"), [("three blocks", False), ("the black", True), ("the acrylc", True)]
)
def test_a_near_match_of_a_colour_alone_names_no_item(words, is_named):
    paint = Item(name="Acrylic Paint - Black", paid=4)
    assert bool(best_fits(words.split(), [paint, Item(name="Clay - White", paid=6)])) == is_named
