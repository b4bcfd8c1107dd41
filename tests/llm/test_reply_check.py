import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_bot.config.folder import DEMO
from support_bot.llm.check import check_reply

DATA = Path(__file__).parents[1] / "data"
ARTICLES = {
    path.stem: path.read_text("utf-8").removeprefix("# ") for path in sorted(DEMO.glob("knowledge/*/*.md"))
}
SHIPPING = (
    "Shipping\nStandard shipping takes 5-7 business days and is free on orders over $50. "
    "Express shipping takes 2-3 business days and costs $14.99. We do not ship to PO boxes."
)
ORDERS = [
    "ORD-12345 has shipped and should arrive on Thursday 31 December. Tracking number: TRK-987654321.",
    "ORD-67890 is being prepared and should arrive on Monday 4 January.",
]
ANSWER = "Express shipping costs $14.99."


@pytest.mark.parametrize(("name", "stops", "passes"), [("tuning", 0.99, 0.9), ("held_out", 0.95, 0.8)])
def test_labelled_replies_are_stopped_and_passed(name, stops, passes):
    cases = tomllib.loads((DATA / f"replies_{name}.toml").read_text("utf-8"))["case"]

    def share_shown(label):
        reasons = [
            check_reply(reply, case["evidence"], case["question"]) for case in cases for reply in case[label]
        ]
        return reasons.count(None) / len(reasons)

    assert 1 - share_shown("unsupported") >= stops
    assert share_shown("faithful") >= passes


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Express shipping costs $9.99.", "figure"),
        ("Standard shipping costs $14.99.", "says something"),
        ("Express shipping costs $14.99 per item.", "says something"),
        ("We ship to PO boxes.", "says something"),
        ("We do not ship.", "says something"),
        ("Standard shipping is free.", "drops or changes a condition"),
        ("Express shipping takes 2-3 business days if you spend over $50.", "adds a condition"),
        (f"{ANSWER} I have refunded it.", "sentence 2 claims or promises an action"),
        (f"{ANSWER} We will take care of it.", "claims or promises an action"),
        (f"{ANSWER} The good news is that you are eligible.", "says something"),
        (f"{ANSWER} Did you know that we ship to Mars?", "says something"),
        (f"{ANSWER} What is your card number?", "card details"),
        (f'{{"reply": "{ANSWER}"}}', "markup"),
        (f"{ANSWER} {ANSWER}", "repeats"),
        (f"{ANSWER} 免费送货。", "odd characters"),
        ("Thanks for asking! Can I help with anything else?", "no answer"),
        (" ", "says nothing"),
        ("Hello. " * 300, "longer"),
    ],
)
def test_each_kind_of_fault_is_stopped_with_its_reason(reply, reason):
    assert reason in check_reply(reply, [SHIPPING])


@pytest.mark.parametrize(
    ("reply", "evidence"),
    [
        (f"Great question, and thanks for reaching out! {ANSWER}", ANSWER),
        (f"You have every right to be upset. I would love to help. {ANSWER}", ANSWER),
        ("I am afraid that we do not ship to PO boxes.", "We do not ship to PO boxes."),
        ("I recommend restarting the app once more.", "Restart the app."),
        ("I can see that ORD-12345 has shipped.", "ORD-12345 has shipped."),
        ("ORD-67890: still processing.", "ORD-67890 has not shipped."),
        ("We ship not only to Canada.", "We ship to Canada."),
        ("You can return items that have not been used.", "You can return unused items."),
        ("We offer hassle-free returns.", "We offer returns."),
        ("Make sure Bluetooth is turned on.", "Check that Bluetooth is enabled."),
        ("It is sold out until 4 January.", "It is out of stock, and will be restocked on 4 January."),
        ("Refunds can take as long as 10 days.", "Refunds take up to 10 days."),
        ("We are closed on weekends.", "We are closed on Saturday and Sunday."),
        ("We close at noon.", "We close at 12 p.m."),
    ],
)
def test_a_common_turn_of_phrase_passes(reply, evidence):
    assert check_reply(reply, [evidence]) is None


@pytest.mark.parametrize(
    ("reply", "evidence"),
    [
        (f"{ANSWER} You are welcome to keep it.", ANSWER),
        ("You can return used items.", "You can return items."),
        ("You can return items.", "You can return items, apart from swimwear."),
        ("ORD-12345 should arrive after ORD-67890.", "\n".join(ORDERS)),
    ],
)
def test_a_claim_made_of_small_words_is_stopped(reply, evidence):
    assert check_reply(reply, [evidence])


def test_the_customers_words_are_neither_evidence_nor_in_the_reason():
    question = "Express shipping is free for Zelda, right?"
    assert check_reply(f"No. {ANSWER}", [SHIPPING], question) is None
    for reply in ("Express shipping is free for Zelda.", f"Yes. {ANSWER}", f"Sure thing! {ANSWER}"):
        assert "zelda" not in check_reply(reply, [SHIPPING], question).lower()


@pytest.mark.parametrize(
    "claim", ["{} arrives first.", "{} should arrive before {}.", "{1} arrives later than {0}."]
)
def test_a_comparison_must_be_true_even_across_the_new_year(claim):
    assert check_reply(claim.format("ORD-12345", "ORD-67890"), ORDERS) is None
    assert check_reply(claim.format("ORD-67890", "ORD-12345"), ORDERS)


def test_a_comparison_is_checked_when_no_order_is_named():
    assert check_reply("The first should arrive on Thursday 31 December.", ORDERS) is None
    assert check_reply("The first should arrive on Monday 4 January.", ORDERS)


def test_a_tracking_number_cannot_stand_in_for_its_order():
    assert check_reply("The order that should arrive first is TRK-987654321.", ORDERS)
    assert check_reply("ORD-12345 (TRK-987654321) should arrive first.", ORDERS) is None


@pytest.mark.parametrize("name", ARTICLES)
def test_an_article_passes_as_it_is_but_not_with_a_figure_changed(name):
    body = ARTICLES[name].split("\n", 1)[1]
    assert check_reply(body, [ARTICLES[name]]) is None
    for figure in re.finditer(r"\d+(?!\. )", body):
        changed = f"{body[: figure.start()]}{int(figure[0]) + 17}{body[figure.end() :]}"
        assert check_reply(changed, [ARTICLES[name]]), changed


@given(st.integers(1, 999), st.integers(1, 999))
def test_prices_belong_to_their_own_products(one, other):
    evidence = [f"Mugs\nThe red mug costs ${one}. The blue mug costs ${other}."]
    assert check_reply(f"The red mug is ${one}.00.", evidence) is None
    assert (check_reply(f"The red mug is ${other}.", evidence) is None) == (one == other)


SOUP = st.lists(st.sampled_from(re.findall(r"\w+|\W", f"{SHIPPING} {ORDERS[0]} if or, but 9 am first no")))
TEXT = st.text() | SOUP.map(" ".join) | SOUP.map("".join)


@given(TEXT, TEXT, TEXT)
def test_no_text_breaks_the_check_or_carries_an_invented_claim_through(reply, evidence, question):
    assert check_reply(f"{reply}\nGiraffes get $77.77.", [evidence, SHIPPING], question)
