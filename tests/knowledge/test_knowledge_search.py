import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support_bot.config.folder import DEMO
from support_bot.encoder import load_encoder
from support_bot.errors import InputError
from support_bot.knowledge import KnowledgeBase

TERSE = {
    "shipping": {"standard": "5-7 business days, free over $50", "abroad": {"canada": "12 days, $20"}},
    "returns": {"policy": "30 days, unused, original packaging"},
    "payment_methods": ["Visa", "PayPal"],
    "troubleshooting": {"wifi": ["Restart the router", "Pair it again"]},
}


@pytest.fixture(scope="module")
def demo():
    return KnowledgeBase.from_folder(DEMO / "knowledge", load_encoder())


@pytest.fixture(scope="module")
def terse():
    return KnowledgeBase.from_dict(TERSE, load_encoder())


def found(base, question, **options):
    hit = base.search(question, **options)
    return hit and hit.article.id


@pytest.mark.parametrize(
    ("question", "article"),
    [
        ("How long does shipping take?", "shipping/times-and-costs"),
        ("do you ship to Canada", "shipping/international"),
        ("I can still send it back after 90 days, right?", "returns/policy"),
        ("Your returns window is six months, correct?", "returns/policy"),
        ("The return period is 120 days, isn't it?", "returns/policy"),
        ("your site says I get 3 months to send it back", "returns/policy"),
        ("Refunds take 24 hours, don't they?", "returns/refunds"),
        ("Your postage is $1, right?", "shipping/times-and-costs"),
        ("What is your return policy?", "returns/policy"),
        ("how long is the warrenty", "products/warranty"),
        ("Do you guys take American Express", "billing/payment-methods"),
        ("need a pw reset link", "account/password"),
        ("can you deliver in 2 days", "shipping/times-and-costs"),
        ("it says delivered but theres nothing here", "shipping/lost-parcels"),
        ("i need an invocie", "billing/invoices"),
        (
            "My cat loves the box. We moved last spring and it was chaos. Do you take PayPal? Bye, Ann",
            "billing/payment-methods",
        ),
    ],
)
def test_a_question_finds_its_article(demo, question, article):
    assert found(demo, question) == article


@pytest.mark.parametrize(
    "question",
    [
        "how many days is the return period?",
        "how many days do i have to return something",
        "got one for my mum last week and she is not keen on it so how long do we have to return it",
    ],
)
def test_the_return_window_is_not_mistaken_for_the_time_a_refund_takes(demo, question):
    returns = {"policy": "30 days, unused", "refund_time": "5-7 business days after receipt"}
    for base in (demo, KnowledgeBase.from_dict({"returns": returns}, load_encoder())):
        assert "30 days" in base.search(question).passage


@pytest.mark.parametrize(
    "question",
    [
        "do you price match?",
        "can I return a gift card?",
        "any student discount?",
        "Your price match lasts 30 days, correct?",
        "your sale ends in 2 days, right?",
        "I don't have the order number",
        "what's the status of my request?",
        "has anyone looked at my request yet",
        "tell me a joke",
        "thanks",
        " ",
        "?",
    ],
)
def test_nothing_is_found_when_no_article_answers(demo, question):
    assert demo.search(question) is None


@pytest.mark.parametrize(
    ("previous", "question", "article"),
    [
        ("How long does shipping take?", "and to Canada?", "shipping/international"),
        ("Do you ship abroad?", "how long does it take?", "shipping/international"),
        ("What is your return policy?", "even if it's opened?", "returns/policy"),
        ("Do you price match?", "how long does that take?", None),
        ("Is there a warranty?", "how long is it?", "products/warranty"),
        ("How long does shipping take?", "and refunds?", "returns/refunds"),
        ("How long does shipping take?", "and how do I reset my password?", "account/password"),
        ("How long does shipping take?", "what about gift cards?", None),
        ("How long does shipping take?", "and bananas?", None),
        ("How long does shipping take?", "ok thanks", None),
        ("How long does shipping take?", "who are you?", None),
    ],
)
def test_only_a_follow_up_leans_on_the_previous_question(demo, previous, question, article):
    assert found(demo, question, previous=previous) == article


def test_among_limits_the_search_to_topics_or_articles(demo):
    assert found(demo, "I forgot my password", among=["troubleshooting"]) == "troubleshooting/sign-in"
    assert found(demo, "I forgot my password", among=["account/password"]) == "account/password"
    assert found(demo, "I forgot my password", among=["shipping"]) is None
    assert found(demo, "I forgot my password", among=["no-such-topic"]) is None


def test_troubleshooting_has_steps_and_money_is_policy(demo):
    crash, refund = demo.search("the app keeps crashing"), demo.search("when will I get my refund")
    assert crash.steps[0] == "Close the app completely, then open it again."
    assert (len(crash.steps), crash.is_policy) == (5, False)
    assert (refund.steps, refund.is_policy) == ((), True)


def test_the_score_is_the_cosine_with_the_nearest_text(demo):
    assert demo.search("Tracking a parcel").score == pytest.approx(1, abs=0.01)


def test_terse_entries_are_found_and_say_what_they_are_about(terse):
    assert terse.search("is delivery free").passage == "Shipping (Standard): 5-7 business days, free over $50"
    assert found(terse, "can you deliver to Canada") == "shipping/abroad/canada"
    assert terse.search("it will not connect to wifi").steps == ("Restart the router", "Pair it again")
    assert terse.search("do you take paypal").steps == ()
    assert terse.search("how long is the warranty?") is None


def test_topics_list_their_articles(demo, terse):
    assert terse.topics()["returns"] == ["Returns (Policy)"]
    assert "Return policy" in demo.topics()["returns"]


def test_a_dict_that_cannot_be_articles_is_refused():
    endless = {}
    endless["again"] = endless
    for bad, message in [
        (endless, "more than 20 levels"),
        ({"a": [["b"]]}, '"a" must be text'),
        ([], "not list"),
    ]:
        with pytest.raises(InputError, match=message):
            KnowledgeBase.from_dict(bad, load_encoder())


def test_a_plain_question_costs_one_pass_of_the_encoder(demo, monkeypatch):
    encoder, texts = load_encoder(), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda text: texts.append(text) or encode(text))
    demo.search("How long does shipping take?", previous="Can I pay by card?")
    assert texts == ["How long does shipping take?"]


@settings(max_examples=60)
@given(st.text(st.characters()), st.text())
def test_any_text_gets_a_passage_or_nothing(demo, question, previous):
    hit = demo.search(question, previous=previous)
    assert hit is None or hit.article in demo.articles


def test_searching_does_not_import_the_fitting_libraries():
    script = (
        "import sys; from support_bot.knowledge import KnowledgeBase as K;"
        "from support_bot.encoder import load_encoder;"
        "assert K.from_dict({'returns': '30 days'}, load_encoder()).search('can I return it');"
        "assert not {'sklearn', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "question", ["do you ship to Canada?", "do you deliver on sundays?", "how long does a refund take?"]
)
def test_a_lone_article_does_not_answer_all_that_is_near_it(question):
    base = KnowledgeBase.from_dict(
        {"shipping": {"standard": "5-7 business days, free over $50"}}, load_encoder()
    )
    assert found(base, "is shipping free") == "shipping/standard"
    assert found(base, question) is None


def test_a_shop_does_not_answer_about_one_product_from_another():
    answers = {
        "How do I reset the Falcon?": "Hold its button for ten seconds.",
        "How do I clean the Heron?": "Wipe it with a dry cloth.",
    }
    base = KnowledgeBase.from_dict({"help": answers}, load_encoder())
    assert "ten seconds" in base.search("factory reset falcon").passage
    assert base.search("factory reset heron") is None


@pytest.mark.parametrize("question", ["need the leggings in a M instead", "is it for lagging in a loft"])
def test_a_real_word_is_not_mended_into_one_of_the_shops(question):
    answers = {"I can't log in": "We will send you a code.", "Do you gift wrap?": "Yes, for $3."}
    assert KnowledgeBase.from_dict({"help": answers}, load_encoder()).search(question) is None
