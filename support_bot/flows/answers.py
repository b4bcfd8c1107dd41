"""Answers from the shop's articles and product pages, and troubleshooting one step at a time."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Ask, Subject
from support_bot.domain.flow import Step, flow
from support_bot.domain.records import Source
from support_bot.domain.tickets import Concern
from support_bot.knowledge.article import Hit
from support_bot.knowledge.places import destinations_in
from support_bot.knowledge.products import ProductAnswer
from support_bot.knowledge.question import (
    LONGEST_PART,
    leans_back,
    only_measures,
    only_urges,
    within_a_return,
)
from support_bot.knowledge.ranking import CLEARLY_RELATED
from support_bot.knowledge.terms import stems
from support_bot.understanding.intents import QUESTIONS

MOST_TOPICS, NEAR_CANDIDATES = 12, 2
_RETURNS = ("return_item", "refund", "exchange")


@flow("question", agent="faq", offered_to=["*"])
def search_knowledge(
    turn: Turn, query: str = "", rephrased: str = "", product: str = "", article: str = ""
) -> Step:
    """A question on policy, or on a product's material, fit, care or use."""
    return _answer(
        turn, query or turn.frame.slots.query, product, article, rephrased=rephrased, about_stock=False
    )


@flow("stock", agent="tech_support", offered_to=["tech_support"])
def check_inventory(
    turn: Turn, query: str = "", rephrased: str = "", product: str = "", article: str = ""
) -> Step:
    """A product's price, sizes, colours or stock."""
    return _answer(
        turn,
        query or product or turn.frame.slots.query,
        product,
        article,
        rephrased=rephrased,
        about_stock=True,
    )


@flow("topics", agent="faq", offered_to=["faq"])
def list_faq_topics(turn: Turn) -> Step:
    """What the bot can help with."""
    topics = [topic.replace("_", " ").replace("-", " ") for topic in turn.shop.knowledge.topics()]
    return Step(turn.say("answers.topics", topics=topics[:MOST_TOPICS]))


@flow("troubleshooting", agent="tech_support")
def troubleshoot(
    turn: Turn,
    query: str = "",
    helped: bool | None = None,
    article: str = "",
    fault: str = "",
    steps_given: int = 0,
) -> Step:
    """Something does not work, and they want help to fix it."""
    slots = turn.frame.slots
    if helped:
        turn.is_resolved = len(turn.agenda) == 1
        return Step(turn.say("answers.fixed"))
    hit, current = _find(turn, query), _find(turn, fault) if fault else None
    has_other_steps = hit and hit.steps and steps_given == 1 and current and hit.steps != current.steps
    if current and not has_other_steps:
        # Words that find no better steps only say that the fault is still there.
        hit, helped, slots.query = current, helped if query == fault else False, fault
    else:
        steps_given, slots.fault = 0, query
    if not (hit and hit.steps):
        return _answer(turn, query, "", article, about_stock=False)
    if steps_given and helped is None:
        return Step(ask=Ask(slot="helped", question=turn.say("ask.did_it_help")))
    if steps_given >= min(len(hit.steps), turn.shop.settings.limits.troubleshooting_steps):
        concern = Concern("medium", "troubleshooting", f"{steps_given} steps did not help: {slots.fault}")
        return Step(turn.say("answers.steps_failed"), concern=concern)
    slots.steps_given, slots.helped = steps_given + 1, None
    text = turn.say("answers.step", step=hit.steps[steps_given], number=steps_given + 1)
    return Step(text, _cited(hit), ask=Ask(slot="helped", question=turn.say("ask.step")))


def quoted(turn: Turn, *queries: str) -> Step:
    """What the articles say to the first of these that they answer, to go with some other step."""
    hit = next(filter(None, map(turn.shop.knowledge.search, queries)), None)
    return Step(hit.passage, _cited(hit)) if hit else Step()


def _answer(
    turn: Turn, query: str, product: str, article: str, *, about_stock: bool, rephrased: str = ""
) -> Step:
    """From the product's own page if it is about one, and otherwise from the articles."""
    if only_urges(query) and any(route.intent not in QUESTIONS for route in turn.routes):
        return Step()
    among, subject = _own_articles(turn), _subject_of(turn, query)
    offered = turn.shop.knowledge.closest(query, among=among) if article else []
    if picked := next((hit for hit in offered if hit.heading == article), None):
        _note_subject(turn, query, picked)
        return _from_article(picked)
    if subject and not (turn.memory.products and only_measures(query)):
        if hit := _more_on(turn, subject, query):
            return _without_repeats(turn, _from_article(hit))
        if only_measures(query):
            return Step(missed=True)
    if (
        (last := turn.memory.last)
        and last.flow == "refund_status"
        and leans_back(query)
        and only_measures(query)
    ):
        # All that the shop has written on the time that it takes came with its status.
        return Step(missed=True)
    product, query = _as_answered(turn, product, query)
    on_products = None if among else _on_products(turn, query, product, about_stock=about_stock)
    return on_products or _on_policy(turn, query, rephrased)


def _as_answered(turn: Turn, product: str, query: str) -> tuple[str, str]:
    """Asked which product, they may name one that was not offered. A question on another is then dropped."""
    was_asked = turn.frame.ask and turn.frame.ask.slot == "product"
    if product or not was_asked or not (named := set(turn.shop.catalogue.named(turn.text))):
        return product, query
    earlier = turn.shop.catalogue.named(query)
    return turn.text, turn.text if earlier and named.isdisjoint(earlier) else query


def _on_products(turn: Turn, query: str, product: str, *, about_stock: bool) -> Step | None:
    catalogue, memory = turn.shop.catalogue, turn.memory
    focus = (catalogue.named(product) or [product]) if product else memory.products
    previous = memory.unanswered or (memory.last.slots.query if memory.last else "")
    if not (about := catalogue.answer(query, focus, about_stock=about_stock, previous=previous)):
        return None
    if turn.frame.flow == "troubleshooting" and not (
        about.is_quoted or about.is_declined or about.needs_product
    ):
        # Its price and stock are no help with a fault.
        return None
    if about.is_declined and (hit := _on_its_kind(turn, query)):
        return _from_article(hit)
    if about.needs_product:
        is_about_products = about.is_generic or (focus and about.options)
        if not is_about_products and (hit := _find(turn, query)):
            _note_subject(turn, query, hit)
            return _without_repeats(turn, _from_article(hit))
        options = {name: name for name in about.options}
        return Step(ask=Ask(slot="product", question=about.text, options=options))
    memory.products, memory.subject = list(about.products) or memory.products, None
    step = _from_page(about)
    if about.rest and (hit := _find(turn, about.rest)):
        return Step(f"{step.text}\n{hit.passage}", (*step.sources, *_cited(hit)))
    if turn.allowance.is_configured and (about.is_quoted or about.is_declined):
        return _with_alternatives(step, map(_from_page, catalogue.candidates(query, focus)))
    return step


def _on_its_kind(turn: Turn, query: str) -> Hit | None:
    """An article may speak for all wine kits, though none of their pages does. It must have every word."""
    hit = _find(turn, query) if turn.shop.catalogue.named(query) else None
    return hit if hit and stems(query) <= stems(hit.passage) else None


def _on_policy(turn: Turn, query: str, rephrased: str) -> Step:
    knowledge, among = turn.shop.knowledge, _own_articles(turn)
    hit = _find(turn, query)
    if hit and turn.frame.flow == "troubleshooting" and not hit.steps and hit.score < CLEARLY_RELATED:
        hit = None
    if not hit and _subject_of(turn, query):
        # Without its subject, it comes close to articles only by chance.
        return Step(missed=True)
    _note_subject(turn, query, hit)
    if hit:
        step = _without_repeats(turn, _from_article(hit))
    else:
        headings = (each.heading for each in knowledge.closest(query, among=among))
        step = Step(missed=True, closest=tuple(dict.fromkeys(headings)))
    if turn.allowance.is_configured and not (hit and (hit.steps or not step.text)):
        for wording in filter(None, (query, rephrased)):
            candidates = knowledge.candidates(wording, among=among, most=4)
            step = _with_alternatives(step, map(_from_article, candidates))
    return step


def _without_repeats(turn: Turn, step: Step) -> Step:
    """Two questions in one message can share part of their answer."""
    unsaid = (each for each in step.text.split("\n\n") if all(each not in part.text for part in turn.parts))
    return replace(step, text="\n\n".join(unsaid))


def _with_alternatives(found: Step, ranked: Iterable[Step]) -> Step:
    """Where search has no answer, a model that picks one of its far candidates is nearly always wrong."""
    marked = (
        replace(each, missed=True) if found.missed and place >= NEAR_CANDIDATES else each
        for place, each in enumerate(ranked)
    )
    return replace(found, alternatives=(*found.alternatives, *marked))


def _find(turn: Turn, query: str) -> Hit | None:
    memory, last, among = turn.memory, turn.memory.last, _own_articles(turn)
    previous = last.slots.query if last and last.agent in ("faq", *turn.shop.settings.specialists) else ""
    if query in turn.text and destinations_in(earlier := turn.text.partition(query)[0]):
        # "I have a friend in Paris, can you send it there?" names its place outside the question.
        previous = earlier
    elif subject := _subject_of(turn, query):
        previous = subject.question
    if any(frame.flow in _RETURNS for frame in filter(None, (*memory.stack, last))):
        query = within_a_return(query)
    has_context = bool(memory.last_exchange or memory.products)
    return turn.shop.knowledge.search(query, previous=previous, among=among, has_context=has_context)


def _note_subject(turn: Turn, query: str, hit: Hit | None) -> None:
    if not _subject_of(turn, query):
        found_in = {"article": hit.article.id, "heading": hit.heading} if hit else {}
        turn.memory.subject = Subject(question=query[:LONGEST_PART], **found_in)


def _subject_of(turn: Turn, query: str) -> Subject | None:
    """What "it" means in the query, if that is something that the articles were just asked about."""
    last = turn.memory.last
    return turn.memory.subject if (not last or last.flow in QUESTIONS) and leans_back(query) else None


def _more_on(turn: Turn, subject: Subject, query: str) -> Hit | None:
    """From the article that was just quoted. No other can say how long "it" takes."""
    if not subject.article:
        return None
    return turn.shop.knowledge.sequel(query, subject.question, subject.article, subject.heading)


def _own_articles(turn: Turn) -> Collection[str]:
    specialist = turn.shop.settings.specialists.get(turn.frame.agent)
    return specialist.articles if specialist else ()


def _from_article(hit: Hit) -> Step:
    evidence = f"{hit.article.title}\n{hit.passage}"
    return Step(hit.passage, _cited(hit), evidence=evidence, reword=not hit.steps, is_policy=hit.is_policy)


def _from_page(answer: ProductAnswer) -> Step:
    return Step(answer.text, answer.sources, missed=answer.is_declined)


def _cited(hit: Hit) -> tuple[Source]:
    return (Source(id=hit.article.id, title=hit.article.title),)
