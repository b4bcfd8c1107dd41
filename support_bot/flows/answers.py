"""Answers from the shop's articles and product pages, and troubleshooting one step at a time."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Ask
from support_bot.domain.flow import Step, flow
from support_bot.domain.records import Source
from support_bot.domain.tickets import Concern
from support_bot.knowledge.article import Hit
from support_bot.knowledge.products import ProductAnswer
from support_bot.knowledge.question import within_a_return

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
    shop, memory, among = turn.shop, turn.memory, _own_articles(turn)
    closest = shop.knowledge.closest
    if article and (
        picked := next((hit for hit in closest(query, among=among) if hit.heading == article), None)
    ):
        return _from_article(picked)
    was_asked = turn.frame.ask and turn.frame.ask.slot == "product"
    if was_asked and not product and (named := set(shop.catalogue.named(turn.text))):
        # The customer names a product that was not offered. If the question named another, it is dropped.
        earlier = shop.catalogue.named(query)
        product, query = turn.text, turn.text if earlier and named.isdisjoint(earlier) else query
    focus = (shop.catalogue.named(product) or [product]) if product else memory.products
    about = (
        None
        if among
        else shop.catalogue.answer(
            query, focus, about_stock=about_stock, previous=memory.last.slots.query if memory.last else ""
        )
    )
    if about and about.needs_product:
        is_about_products = about.is_generic or (focus and about.options)
        if not is_about_products and (hit := _find(turn, query)):
            return _from_article(hit)
        return Step(
            ask=Ask(slot="product", question=about.text, options={name: name for name in about.options})
        )
    if about:
        memory.products = list(about.products) or memory.products
        step = _from_page(about)
        if about.rest and (hit := _find(turn, about.rest)):
            return Step(f"{step.text}\n{hit.passage}", (*step.sources, *_cited(hit)))
        if turn.allowance.is_configured and (about.is_quoted or about.is_declined):
            return _with_alternatives(step, map(_from_page, shop.catalogue.candidates(query, focus)))
        return step
    hit = _find(turn, query)
    step = (
        _from_article(hit)
        if hit
        else Step(
            missed=True, closest=tuple(dict.fromkeys(each.heading for each in closest(query, among=among)))
        )
    )
    if turn.allowance.is_configured and not (hit and hit.steps):
        for wording in filter(None, (query, rephrased)):
            candidates = shop.knowledge.candidates(wording, among=among, most=4)
            step = _with_alternatives(step, map(_from_article, candidates))
    return step


def _with_alternatives(found: Step, ranked: Iterable[Step]) -> Step:
    """Where search has no answer, a model that picks one of its far candidates is nearly always wrong."""
    marked = (
        replace(each, missed=True) if found.missed and place >= NEAR_CANDIDATES else each
        for place, each in enumerate(ranked)
    )
    return replace(found, alternatives=(*found.alternatives, *marked))


def _find(turn: Turn, query: str) -> Hit | None:
    if any(frame.flow in _RETURNS for frame in filter(None, (*turn.memory.stack, turn.memory.last))):
        query = within_a_return(query)
    last = turn.memory.last
    previous = last.slots.query if last and last.agent in ("faq", *turn.shop.settings.specialists) else ""
    has_context = bool(turn.memory.last_exchange or turn.memory.products)
    return turn.shop.knowledge.search(
        query, previous=previous, among=_own_articles(turn), has_context=has_context
    )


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
