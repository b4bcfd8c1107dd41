from types import SimpleNamespace

import pytest

from support_bot.encoder import load_encoder
from support_bot.knowledge import KnowledgeBase, Taught
from support_bot.knowledge.ranking import Ranked, is_close_call

SHOP = {
    "shipping": "Standard shipping takes 3 to 5 days and costs $5.",
    "returns": "You can return an item within 30 days of delivery.",
    "warranty": "Every product has a two-year warranty.",
    "payment": "We take Visa, Mastercard and PayPal.",
}


@pytest.mark.parametrize(
    ("lead", "likeness", "extra_lead", "is_close"),
    [(1, 0.3, 0, True), (2, 0.3, 0, False), (1, 0.9, 0, False), (4, 0.3, 3, True), (2, 0.9, 3, True)],
)
def test_a_small_lead_is_a_close_call_unless_both_say_the_same(lead, likeness, extra_lead, is_close):
    found = [
        Ranked(strength, SimpleNamespace(answer=name, likeness=lambda _: likeness), None)
        for strength, name in ((lead, "a"), (lead, "a"), (0, "b"))
    ]
    assert is_close_call(found, extra_lead) == is_close


def test_a_policy_that_is_repeated_in_the_faq_still_answers():
    repeated = SHOP | {"Can I return an item?": "Yes, you can return it within 30 days of delivery."}
    knowledge = KnowledgeBase.from_dict(repeated, load_encoder())
    assert "30 days" in knowledge.search("how long do I have to return something?").passage


@pytest.mark.parametrize("text", ["???", "zorblat"])
def test_teaching_every_article_a_little_loses_none_of_its_other_answers(text):
    taught = [Taught(name, f"{text} {number}") for number, name in enumerate(SHOP)] + [
        Taught("payment", text)
    ]
    questions = ["how fast do you deliver", "can I send it back", "is it guaranteed", "can I use amex"]
    knowledge = KnowledgeBase.from_dict(SHOP, load_encoder(), lambda: taught)
    assert [knowledge.search(question).article.id for question in questions] == list(SHOP)


@pytest.mark.parametrize(
    ("question", "article"),
    [("is it heavy", None), ("does it come ground", None), ("is it guaranteed", "warranty")],
)
def test_a_question_on_something_talked_about_gets_only_an_article_that_resembles_it(question, article):
    hit = KnowledgeBase.from_dict(SHOP, load_encoder()).search(question, has_context=True)
    assert (hit and hit.article.id) == article


def test_one_heading_that_is_a_question_does_not_split_a_policy_into_rivals():
    policy = (
        "## Changed your mind?\n\nYou have 28 days from delivery to return or exchange something.\n\n"
        "## Refunds\n\nWe refund a return within 5 days of getting it back.\n\n"
        "## Warranty\n\nLamps have a warranty of one year, and can be returned for repair."
    )
    knowledge = KnowledgeBase.from_dict({"Returns and refunds": policy}, load_encoder())
    assert "28 days" in knowledge.search("How long do I have to return something?").passage
