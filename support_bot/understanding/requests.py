"""Turns what each clause seems to ask for into the message's requests."""

from dataclasses import dataclass, field

from support_bot.classifier.scoring import Guess
from support_bot.classifier.wording import references
from support_bot.understanding.classification import Detected
from support_bot.understanding.entities import without_other_figures
from support_bot.understanding.parts import Part, is_question

# These count only when the message holds nothing else.
ASIDES = {"greeting", "thanks", "goodbye", "chit_chat", "topics"}

# A request, and what a customer says on the way to it: "It came broken. Please send another."
_LED_UP_TO_BY = {
    "cancel_order": {"order_status", "refund", "change_order", "return_item", "order_question"},
    "change_address": {"order_status", "change_order", "profile"},
    "change_order": {"order_status", "exchange", "order_question", "stock"},
    "special_request": {"order_status", "order_question", "change_order", "goodwill"},
    "order_status": {"order_question"},
    "lost_parcel": {"order_status", "refund", "exchange", "order_question"},
    "return_item": {"refund", "exchange", "troubleshooting", "order_status", "order_question"},
    "refund": {"return_item", "troubleshooting", "order_status", "order_question", "refund_status"},
    "duplicate_charge": {"refund", "refund_status", "order_question", "invoice", "goodwill"},
    "refund_status": {"refund", "return_item", "cancel_order", "order_status", "lost_parcel"},
    "exchange": {"refund", "return_item", "troubleshooting", "change_order", "stock"},
    "subscription": {"cancel_order"},
    "troubleshooting": {"not_helpful"},
    "human": {"not_helpful", "contact"},
    "fraud": {"order_question", "profile"},
    "safety": {"troubleshooting"},
}
_ABOUT_AN_ORDER = {"invoice", "order_question"}.union(_LED_UP_TO_BY) - {
    "fraud",
    "human",
    "safety",
    "troubleshooting",
}

# Each pair is one matter when one is the story, and two when both are clearly asked for.
_DIFFERENT_ACTIONS = (
    {"cancel_order", "return_item"},
    {"change_address", "change_order"},
    {"order_status", "return_item"},
    {"order_status", "exchange"},
)
_TWO_REQUESTS = 0.4


@dataclass
class _Request:
    guess: Guess
    # Indexes of the clauses that ask for it.
    places: list[int]
    orders: set[str] = field(default_factory=set)


def gather(parts: list[Part], asked: dict[int, Guess], overall: dict[str, float]) -> list[Detected]:
    """`asked` has a guess for each part that asks for something, `overall` the whole message's scores."""
    if any(guess.intent not in ASIDES for guess in asked.values()):
        asked = {place: guess for place, guess in asked.items() if guess.intent not in ASIDES}
    elif asked:
        last = max(asked, key=lambda place: (asked[place].intent != "greeting", place))
        asked = {last: asked[last]}

    requests: list[_Request] = []
    for place, guess in sorted(asked.items()):
        # "#1001 came broken, so I want a refund" names its order in the story that leads up to it.
        story = parts[place - 1].text if place and place - 1 not in asked else ""
        request = _Request(guess, [place], _orders_in(parts[place].text) or _orders_in(story))
        while same := next((other for other in requests if _one_matter(other, request, parts)), None):
            requests.remove(same)
            request = _merged(same, request, overall, parts)
        requests.append(request)

    requests.sort(key=lambda request: (request.guess.intent != "safety", min(request.places)))
    return [
        Detected(request.guess.intent, request.guess.score, text, request.guess.similarity)
        for request, text in zip(requests, _texts(parts, requests), strict=True)
    ]


def _orders_in(text: str) -> set[str]:
    return references(without_other_figures(text))


def _one_matter(first: _Request, second: _Request, parts: list[Part]) -> bool:
    one, other = first.guess.intent, second.guess.intent
    earlier, later = parts[first.places[0]], parts[second.places[-1]]
    if one == "question" and other in ("question", "stock") and later.refers_back_to(earlier):
        return True
    if {one, other} == {"change_order", "return_item"} and "the rest" in later.text:
        return True
    if one == other == "question":
        return earlier.text.lower() == later.text.lower()
    if (
        {one, other} <= _ABOUT_AN_ORDER
        and first.orders
        and second.orders
        and not first.orders & second.orders
    ):
        return False
    are_both_asked = (
        earlier.asks and later.asks and min(first.guess.score, second.guess.score) >= _TWO_REQUESTS
    )
    # "Exchange the gloves and return the jersey" is two requests. "Return it, can I swap it?" is one.
    are_apart = (
        {one, other} == {"exchange", "return_item"}
        and not (earlier.has_a_pronoun or later.has_a_pronoun)
        and all(" the " in f" {part.text}" for part in (earlier, later))
    )
    if are_both_asked and ({one, other} in _DIFFERENT_ACTIONS or are_apart):
        return False
    return one == other or _leads_to(one, other) or _leads_to(other, one)


def _leads_to(story: str, request: str) -> bool:
    return story in _LED_UP_TO_BY.get(request, ())


def _merged(first: _Request, second: _Request, overall: dict[str, float], parts: list[Part]) -> _Request:
    def rank(request: _Request, rival: _Request) -> tuple[bool, bool, float, float]:
        guess = request.guess
        wants_advice = (
            guess.intent == "troubleshooting"
            and rival.guess.intent != "safety"
            and is_question(parts[request.places[-1]].text)
        )
        return (
            wants_advice,
            _leads_to(rival.guess.intent, guess.intent),
            overall.get(guess.intent, 0),
            guess.score,
        )

    winner = first if rank(first, second) >= rank(second, first) else second
    return _Request(winner.guess, sorted(first.places + second.places), first.orders | second.orders)


def _texts(parts: list[Part], requests: list[_Request]) -> list[str]:
    """A clause that asks for nothing goes with a request in its own sentence, or else with the next one."""
    owners = {place: number for number, request in enumerate(requests) for place in request.places}
    texts: list[list[str]] = [[] for _ in requests]
    for place, part in enumerate(parts if owners else []):
        nearest = min(
            owners,
            key=lambda at: (
                parts[at].sentence != part.sentence,
                at > place if parts[at].sentence == part.sentence else at < place,
                abs(at - place),
            ),
        )
        # A question is searched for as it stands, and a story would only blur it.
        if requests[owners[nearest]].guess.intent != "question" or parts[nearest].sentence == part.sentence:
            texts[owners[nearest]].append(part.text)
    return [" ".join(text) for text in texts]
