"""Passages that go with a reply about an order. Nobody asked for them, so a doubtful one is left out."""

import re

from support_bot.dialogue.turn import Turn
from support_bot.domain.flow import Step
from support_bot.domain.records import Action, Source
from support_bot.flows.answers import quoted
from support_bot.understanding.gifts import GIFT
from support_bot.understanding.rerouting import INVOICE

# A cosine, between a request and an article.
_ON_THE_SUBJECT = 0.5
_DAYS = re.compile(r"\d ?(?:to|-|–) ?\d+ (?:working |business )?days\b", re.I)
_DISPATCH = re.compile(r"\b(?:d[ie]spatch|leave|ship|process|pack|sen[dt]|post)", re.I)
_MONEY_BACK = re.compile(r"\b(?:refund|return)", re.I)
_FROM_A_RETURN = re.compile(r"\b(?:return|receiv|arriv|reach|inspect|parcel|item|warehouse)", re.I)
_GONE_ASTRAY = re.compile(r"\b(?:lost|late|missing|neighbou?rs?|(?:says|marked(?: as)?) delivered)\b", re.I)
_SEEN_ELSEWHERE = re.compile(r"\b(?:seen|match|beat|elsewhere|another (?:shop|store|site))\b|\d at\b", re.I)
_CANNOT_ADD = re.compile(r"(?:n['’]t|not|unable to) (?:be )?add", re.I)
_FOR_A_RECIPIENT = re.compile(r"\b(?:return|exchang|credit|receiv|recipient)", re.I)
_EXTRAS = {
    r"\b(?<!zip )(?<!post )(?:code|coupon|promo|voucher)": "Can I add a discount code after checkout?",
    r"\bwrap": "Do you offer gift wrapping?",
    r"\bgift (?:note|message)": "Can I add a gift message?",
}


def on_the_subject(turn: Turn, request: str) -> Step:
    hit = turn.shop.knowledge.search(request)
    return quoted(turn, request) if hit and hit.score >= _ON_THE_SUBJECT else Step()


def on_invoices(turn: Turn, request: str) -> Step:
    found = (quoted(turn, query) for query in (request, "How do I get an invoice?"))
    return next((each for each in found if INVOICE.search(each.text)), Step())


def on_a_lower_price(turn: Turn, request: str) -> Step:
    """Having seen it for less shares no words with a policy on matching prices."""
    policy = quoted(turn, "Do you price match?") if _SEEN_ELSEWHERE.search(request) else Step()
    return policy if "match" in policy.text.lower() else on_the_subject(turn, request)


def on_adding_later(turn: Turn, request: str) -> Step:
    """A request is worded too unlike the policy to find it, so its usual question is looked up too."""
    for subject, question in _EXTRAS.items():
        if re.search(subject, request, re.I) and re.search(
            subject, (found := quoted(turn, question)).text, re.I
        ):
            return found
    return on_the_subject(turn, request)


def on_adding_items(turn: Turn) -> Step:
    """Only a rule against it. Where the shop allows it, staff have to do it."""
    policy = quoted(turn, "Can I add items to my order?")
    return policy if _CANNOT_ADD.search(policy.text) else Step()


def on_gifts_received(turn: Turn) -> Step:
    policy = quoted(turn, "Can I return a gift that I received?")
    return policy if GIFT.search(policy.text) and _FOR_A_RECIPIENT.search(policy.text) else Step()


def dispatch_times(turn: Turn) -> Step:
    """Or the time that delivery takes, where the articles say nothing of dispatch."""
    passage = quoted(turn, "How soon are orders dispatched?")
    return passage if _DISPATCH.search(passage.text) else delivery_times(turn)


def delivery_times(turn: Turn) -> Step:
    """Without the terms around them, which no longer matter once an order has been placed."""
    for hit in turn.shop.knowledge.candidates("How many working days does standard delivery take?"):
        if _DAYS.search(hit.passage) and not _MONEY_BACK.search(hit.passage):
            paragraphs = hit.passage.split("\n\n")
            times = next(place for place, each in enumerate(paragraphs) if _DAYS.search(each))
            return Step(
                "\n\n".join(paragraphs[: times + 1]), (Source(id=hit.article.id, title=hit.article.title),)
            )
    return Step()


def refund_times(turn: Turn) -> Step:
    """The articles may count the days from a return, and would then mislead about any other refund."""
    return quoted(turn, "How long does a refund take?")


def late_parcel_advice(turn: Turn) -> Step:
    advice = quoted(turn, "Tracking says delivered but I have no parcel")
    return advice if _GONE_ASTRAY.search(advice.text) else Step()


def times_for(turn: Turn, action: Action) -> Step:
    if action.kind in ("replace", "exchange"):
        return delivery_times(turn)
    timing = refund_times(turn) if action.amount or action.kind == "return" else Step()
    return timing if action.kind == "return" or not _FROM_A_RETURN.search(timing.text) else Step()
