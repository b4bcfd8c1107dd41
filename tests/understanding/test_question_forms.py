"""People often leave out the question mark."""

import pytest

from support_bot.understanding.entities import is_question
from support_bot.understanding.parts import split


@pytest.mark.parametrize(
    ("text", "expected"),
    [("do they expire", True), ("is that free", True), ("are those vegan", True), ("ok do that", False)],
)
def test_a_question_is_known_by_its_word_order(text, expected):
    assert is_question(text) == expected


@pytest.mark.parametrize("mark", ["", "?"])
def test_either_or_is_one_question(mark):
    assert len(split(f"does it go to my card or do I get credit{mark}")) == 1
