"""Checks the classifier's choice against what it cannot see: the orders and the shop's articles."""

import re

from support_bot.domain.slots import SHOPS_FAULT
from support_bot.understanding import entities
from support_bot.understanding.classification import Detected
from support_bot.understanding.commands import Clarify, Command, Start
from support_bot.understanding.intents import ABOUT_AN_ORDER, ACTING, AGENTS, GRAVE, QUESTIONS
from support_bot.understanding.judge import CLEAR, PLAUSIBLE
from support_bot.understanding.message import Message
from support_bot.understanding.slots.items import named_items
from support_bot.understanding.slots.orders import match_order, typed_orders
from support_bot.understanding.slots.reasons import is_supposed, match_reason, match_remedy
from support_bot.understanding.slots.tokens import phrases
from support_bot.understanding.slots.variants import match_variant
from support_bot.understanding.view import View

# The classifier's scores. A request about the customer's own goods may trail a general one by the last.
FAIRLY_SURE, SURE, CERTAIN, OWN_GOODS_BONUS = 0.35, 0.65, 0.9, 0.15
# Cosines. A question is always nearer to example questions than to the prose that answers it.
NEAR_VERBATIM, SAME_FAULT, HEAD_START = 0.8, 0.7, 0.15
_GENERAL = {*QUESTIONS, "troubleshooting", "order_question", "goodwill", "profile"}
_AFTER_A_SALE = {*ACTING, "lost_parcel", "duplicate_charge"}
_AFTER_A_LOSS = {"question", "exchange", "refund", "refund_status", "order_status"}
OWN_GOODS = re.compile(r"\b(?:my|mine|I (?:just )?(?:bought|ordered|got|received))\b", re.I)
# An article on tax or payment comes close to a request for one of these, without answering it.
INVOICE = re.compile(r"\b(?:invoice|receipt|bill\b|proof of purchase)", re.I)
_OWN_CASE = re.compile(r"\b(?:me|my|mine|our|we|I|I'?[dm]|these|them)\b", re.I)
_WARRANTY = re.compile(r"\b(?:warrant(?:y|ee)|guarantee)", re.I)
_HOW_TO = re.compile(r"\b(?:how|where) (?:do|can|would|should|to)\b|\b(?:possible|a way) to\b", re.I)
_FACTUAL = re.compile(r"\b(?:what|which|how (?!do|can)|does|is (?:it|this)|will (?:it|this))\b", re.I)


def reconsidered(message: Message, view: View) -> list[Detected]:
    """The requests. One that seems general, or that is in doubt, may be about the customer's own order."""
    requests, text = message.requests, message.text
    if (
        _asks_about_the_page(message, view)
        or _goes_on_shopping(message, view)
        or _has_yet_to_order(message, view)
        or _wonders_about_harm(message)
    ):
        return [Detected("question", CLEAR, text, 1.0)]
    upset = [each for each in requests if each.intent == "upset"]
    if _is_about_the_lost_parcel(message, view):
        return [Detected("lost_parcel", SURE, text, 1.0)]
    if _may_only_need_steps(message, view):
        return [*upset, Detected("troubleshooting", CLEAR, text, 1.0)]
    intents = {each.intent for each in requests} - {"upset"}
    if (
        message.is_bare
        or (message.is_question and is_supposed(text))
        or not intents <= {*_GENERAL, "order_status"}
    ):
        return requests
    is_own = bool(typed_orders(text, view)) or names_own_item(text, view)
    if "order_status" in intents:
        return (
            [Detected("change_order", CLEAR, text, 1.0)]
            if len(intents) == 1 and is_own and _names_another_variant(text, view)
            else requests
        )
    if intents and not is_own:
        return requests
    if is_own and claims_the_warranty(message):
        return [*upset, Detected("refund", SURE, text, 1.0)]
    rival = max((each.confidence for each in requests if each.intent != "upset"), default=0)
    if match_reason(view.masked(text), message.facets, is_answer=False).get(
        "reason"
    ) in SHOPS_FAULT and not _wants_a_fix(message, view, rival):
        # A question beside the claim, such as one on the warranty, is answered too.
        asked = [
            each
            for each in requests
            if each.intent == "question" and each.confidence > FAIRLY_SURE and message.is_question
            if view.articles.search(each.text) or not _WARRANTY.search(each.text)
        ]
        return [*upset, *asked, Detected("refund", SURE, text, 1.0)]
    if intents == {"troubleshooting"} and has_steps(text, view, SAME_FAULT):
        return requests
    scores = message.classification.scores
    likeliest = max(ABOUT_AN_ORDER, key=lambda intent: scores.get(intent, 0))
    if is_own and scores.get(likeliest, 0) >= max(PLAUSIBLE, rival - OWN_GOODS_BONUS):
        return [*upset, Detected(likeliest, scores[likeliest], text, 1.0)]
    # An order's number and email, with a word or two, asks where it is.
    return (
        [Detected("order_status", CLEAR, text, 1.0)]
        if "@" in text and typed_orders(text, view) and message.length < 8
        else requests
    )


def doubt_about(request: Detected, message: Message, view: View) -> Command | None:
    """What to do in place of a doubtful action, since its terms could get a careless yes."""
    intent, text = request.intent, request.text
    is_what_if = message.is_question and is_supposed(text) and not typed_orders(text, view)
    if is_what_if and intent in ("return_item", "exchange"):
        return Start("question", text, {"query": text}, request.confidence)
    enough = CERTAIN if intent == "cancel_order" and view.asked != "clarify" else SURE
    if intent not in (*ACTING, "delete_account", "order_status") or request.confidence >= enough:
        return None
    if message.is_question and not typed_orders(text, view):
        answer = (
            view.catalogue.answer(text, view.memory.products)
            if intent in ACTING and _FACTUAL.search(text)
            else None
        )
        if is_supposed(text) or (answer and answer.is_quoted):
            return Start("question", text, {"query": text}, request.confidence)
    if intent == "cancel_order":
        is_clear = request.confidence >= FAIRLY_SURE and any(
            each.has("cancels") or (each.has("negators") and (each.has("wants") or "send" in each.tokens))
            for each in phrases(text)
        )
    else:
        # Which of these two it is depends on whether the order has shipped, and the flows settle that.
        twin = {"exchange": "change_order", "change_order": "exchange"}.get(intent, "")
        confidence = request.confidence + message.classification.scores.get(twin, 0)
        is_clear = intent == "order_status" or (
            intent in ACTING and (confidence >= FAIRLY_SURE or view.asked == "clarify")
        )
    if is_clear:
        return None
    scores = message.classification.scores
    rivals = sorted(
        (name for name in ABOUT_AN_ORDER if name != intent and scores.get(name, 0) >= PLAUSIBLE),
        key=lambda name: -scores[name],
    )
    return Clarify((intent, *rivals[:2]), tuple(match_order(text, view).get("candidates", ())))


def article_fits_better(request: Detected, message: Message, view: View) -> bool:
    """Lets a shop's articles on any subject be reached, whatever the built-in intents make of it."""
    if (
        request.intent in (*QUESTIONS, "troubleshooting")
        or request.intent not in AGENTS
        or typed_orders(message.text, view)
    ):
        return False
    needed = _fit_needed(request, view)
    hit = view.articles.search(request.text) if needed is not None else None
    if not hit or needed is None:
        return False
    if request.intent == "invoice" and INVOICE.search(request.text) and not INVOICE.search(hit.passage):
        return False
    return hit.score > needed


def names_own_item(text: str, view: View) -> bool:
    return bool(named_items(text, [item for order in view.orders for item in order.items]))


def has_steps(text: str, view: View, fit: float = 0.0) -> bool:
    hit = view.articles.search(text)
    return bool(hit and hit.steps and hit.score >= fit)


def claims_the_warranty(message: Message) -> bool:
    """Whether it tells of something that has stopped working, and speaks of the warranty."""
    if not _WARRANTY.search(message.text) or is_supposed(message.text):
        return False
    return any(each.intent == "troubleshooting" and each.confidence > CLEAR for each in message.requests)


def _may_only_need_steps(message: Message, view: View) -> bool:
    """Something new that won't work sounds like a claim, though the shop may have steps for just that."""
    if any(each.intent != "refund" or each.confidence >= SURE for each in message.requests):
        return False
    enough = FAIRLY_SURE if message.requests else PLAUSIBLE
    is_trouble = message.classification.scores.get("troubleshooting", 0) >= enough
    if not (is_trouble and has_steps(message.text, view, SAME_FAULT)):
        return False
    return not match_remedy(message.text, message.facets, is_answer=False)


def _wonders_about_harm(message: Message) -> bool:
    """Someone who asks "is it ruined?" has yet to claim that it is."""
    is_open = all(
        each.intent in QUESTIONS or (each.intent == "refund" and each.confidence < CERTAIN)
        for each in message.requests
    )
    if not (message.is_question and is_open and message.has_clause("may_be_harmed")):
        return False
    return not match_remedy(message.text, message.facets, is_answer=False)


def _has_yet_to_order(message: Message, view: View) -> bool:
    """Beside a shopper's question, a clause that sounds faintly like a request is one more question."""
    others = [each for each in message.requests if each.intent not in QUESTIONS]
    if not (others and all(each.intent in _AFTER_A_SALE and each.confidence < SURE for each in others)):
        return False
    if not (len(others) < len(message.requests) and all(entities.is_question(each.text) for each in others)):
        return False
    has_no_orders = view.customer and not view.orders
    is_impersonal = not any(_OWN_CASE.search(each.text) for each in others)
    return bool(has_no_orders or is_impersonal) and _is_before_a_sale(message.text, view)


def _is_about_the_lost_parcel(message: Message, view: View) -> bool:
    """While staff trace a parcel, wanting the money back for it is no return."""
    ticket, text = view.ticket, message.text
    intents = {each.intent for each in message.requests}
    if not (ticket and ticket.reason == "lost_parcel"):
        return False
    is_a_what_if = intents <= _AFTER_A_LOSS and _asks_what_if_lost(message)
    if not (is_a_what_if or (intents and intents <= {"return_item", "refund"})):
        return False
    order = view.order("".join(view.memory.orders[-1:]))
    if not (order and (order.status == "shipped" or is_a_what_if) and order.number in ticket.orders):
        return False
    meant = typed_orders(text, view) or match_order(text, view).get("candidates", [order.number])
    reason = match_reason(view.masked(text), message.facets, is_answer=False).get("reason")
    return [view.order(each) for each in meant] == [order] and (
        is_a_what_if or reason in (None, "unclear", "lost")
    )


def _asks_what_if_lost(message: Message) -> bool:
    if any(each.says("resend", "resent", "reship", "re send") for each in phrases(message.text)):
        return True
    supposed = [each for each in phrases(message.text) if each.says("if")]
    return any(
        each.says("lost", "turn up", "turns up", "show up", "shows up")
        or (each.has("negators") and each.says("arrive", "arrives", "come", "comes", "find", "found", "by"))
        for each in supposed
    )


def _asks_about_the_page(message: Message, view: View) -> bool:
    """On a product's page, "is there a bigger size?" is a question, though it sounds like an exchange."""
    others = [each for each in message.requests if each.intent not in (*QUESTIONS, "troubleshooting")]
    is_doubtful = others and all(each.intent in _AFTER_A_SALE and each.confidence < SURE for each in others)
    return bool(
        view.memory.page and message.is_question and is_doubtful and _is_before_a_sale(message.text, view)
    )


def _goes_on_shopping(message: Message, view: View) -> bool:
    """After an answer on a product, "which one can, then?" asks for another, and is about no order."""
    text, last = message.text, view.memory.last
    others = [each for each in message.requests if each.intent not in QUESTIONS]
    is_doubtful = all(
        (each.intent in ABOUT_AN_ORDER and each.confidence < SURE)
        or (each.intent == "thanks" and message.is_question)
        for each in others
    )
    is_browsing = bool(last and last.flow in QUESTIONS and view.memory.products)
    is_unread = not message.requests and (message.is_question or not message.is_bare)
    if not (is_doubtful and (is_unread or (is_browsing and others)) and _is_before_a_sale(text, view)):
        return False
    answer = view.catalogue.answer(text, view.memory.products)
    return bool(answer and answer.products and (is_browsing or not answer.is_declined))


def _is_before_a_sale(text: str, view: View) -> bool:
    """Whether nothing that has been said points to an order of the customer's."""
    return not (
        view.memory.orders
        or OWN_GOODS.search(text)
        or typed_orders(text, view)
        or names_own_item(" ".join([text, *view.memory.products]), view)
    )


def _fit_needed(request: Detected, view: View) -> float | None:
    """A cosine. The more that would be lost by only quoting an article, the better it has to fit."""
    intent, text = request.intent, request.text
    is_own_case, is_asking = bool(_OWN_CASE.search(text)), entities.is_question(text)
    is_general = bool(_HOW_TO.search(text) and intent != "safety") if is_own_case else is_asking
    if intent == "special_request" and any(order.status == "processing" for order in view.orders):
        return None
    if intent in GRAVE:
        return max(request.similarity, NEAR_VERBATIM) if is_general else None
    if intent in (*ABOUT_AN_ORDER, "duplicate_charge"):
        if view.orders and (is_own_case or not is_asking or names_own_item(text, view)):
            return None
        if is_own_case:
            return request.similarity - 2 * HEAD_START * (intent in ACTING) if is_general else None
    # Only staff can give a discount or an invoice, so an article that comes close is worth more.
    return request.similarity - HEAD_START * is_asking * (2 if intent in ("goodwill", "invoice") else 1)


def _wants_a_fix(message: Message, view: View, confidence: float) -> bool:
    if not any(each.intent == "troubleshooting" for each in message.requests):
        return False
    if message.is_question:
        return confidence > FAIRLY_SURE
    return confidence > CLEAR and has_steps(message.text, view)


def _names_another_variant(text: str, view: View) -> bool:
    """Of something that has not shipped, that asks for more than its status."""
    for order in (order for order in view.orders if order.status == "processing"):
        ordered = [view.sold_as(item) for item in order.items]
        for item in named_items(text, order.items):
            current = view.sold_as(item)
            if current and match_variant(text, current, view.variants_of(item), is_answer=False) not in (
                None,
                *ordered,
            ):
                return True
    return False
