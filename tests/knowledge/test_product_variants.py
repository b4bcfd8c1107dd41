from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_bot.domain.orders import Product
from support_bot.knowledge.products.figures import budget
from support_bot.knowledge.products.variants import choose, options_of


def variants(*labels):
    return [Product(name="Thing", variant=label) for label in labels]


@given(
    st.sampled_from(
        [
            ["XS", "S", "M", "L", "XL", "2XL", "3XL"],
            ["Small", "Medium", "Large", "X-Large", "XX-Large"],
            ["5", "9.5", "10", "12"],
            ["UK 8", "UK 10", "UK 12"],
            ["250 ml", "500 ml", "1000 ml"],
        ]
    ),
    st.data(),
)
def test_sizes_go_from_small_to_large(sizes, data):
    assert options_of(variants(*data.draw(st.permutations(sizes)))) == [sizes]


@pytest.mark.parametrize(
    ("labels", "text", "chosen"),
    [
        (["L", "XL"], "in extra large", ["XL"]),
        (["S", "M"], "I'm after it, it's a gift", ["S", "M"]),
        (["5", "9.5"], "size 5", ["5"]),
        (["9.5", "10"], "size 5", []),
        (["UK 8", "UK 10"], "in a 10", ["UK 10"]),
        (["UK 8", "UK 10"], "in size 14", []),
        (["iPhone 15", "iPhone 15 Pro"], "for iphone15", ["iPhone 15"]),
        (["iPhone 15", "iPhone 15 Pro"], "for the 15 pro", ["iPhone 15 Pro"]),
        (["iPhone 15", "iPhone 15 Pro"], "iphone 15 pro max", []),
        (["iPhone 15", "iPhone 15 Pro"], "for the 15 pro max", []),
        (["1m", "2m"], "3m", []),
        (["5000mAh", "10000mAh"], "the 10,000", ["10000mAh"]),
        (["Navy Blue / S", "Gray / S"], "grey", ["Gray / S"]),
        (["Navy Blue / S", "Gray / S"], "blue", ["Navy Blue / S"]),
        (["Light Blue", "Red"], "dark blue", []),
    ],
)
def test_chooses_only_what_was_asked_for(labels, text, chosen):
    assert [each.variant for each in choose(variants(*labels), text).variants] == chosen


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("under $1,200", (0, 1200)),
        ("£30 or less", (0, 30)),
        ("no more than 40 quid", (0, 40)),
        ("between $20 and $50", (20, 50)),
        ("over 100", (100, Decimal("Infinity"))),
        ("under 2 kg", None),
        ("for kids under 5", None),
        ("it was $20", None),
    ],
)
def test_reads_a_budget(text, limits):
    assert budget(text) == limits
