"""Answers from what the shop has written about a product, in the shop's own words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from support_bot.encoder import Encoder
from support_bot.knowledge.products.answer import ProductAnswer, Say, joined
from support_bot.knowledge.products.catalogue import Listing
from support_bot.knowledge.products.clauses import asking_clause
from support_bot.knowledge.products.pages import Fact, Library, Section, own_facts, sections_in
from support_bot.knowledge.products.ranking import ENOUGH_COVERAGE, Sentences
from support_bot.knowledge.products.sizing import chart_row, whole_chart
from support_bot.knowledge.products.variants import choose
from support_bot.knowledge.products.words import (
    WORDS,
    aspects,
    beyond_aspects,
    models,
    says,
    stems,
    terms,
    without,
)

PAGES_KEPT = 500
# Of a description, in a comparison or an overview.
LONGEST_SUMMARY = 260
_WAYS = {
    "tall": "up",
    "high": "up",
    "height": "up",
    "wide": "across",
    "width": "across",
    "diameter": "across",
}
_LENGTH = re.compile(r"\d[ -]?(?:[cm]?m\b|in\b|inch|f[eo]*t\b|[\"”x×])", re.IGNORECASE)


class FactTeller:
    def __init__(self, library: Library, encoder: Encoder, say: Say) -> None:
        self.library = library
        self._say = say
        # A product's sentences are encoded when it is first asked about.
        self._own = lru_cache(PAGES_KEPT)(
            lambda each: Sentences(own_facts(each), each.name, encoder, is_own=True)
        )
        self._borrowed = lru_cache(PAGES_KEPT)(
            lambda each: Sentences(library.facts_on(each), each.name, encoder, is_own=False)
        )

    def tell(self, listing: Listing, question: str, *, is_strict: bool = False) -> ProductAnswer:
        """If `is_strict`, a sentence must have most of what is asked. Of several pages, one is often near."""
        if row := chart_row(question, self._charted(listing), self._say):
            # "Runs large" changes what the row means.
            fit = [each for each in own_facts(listing) if says(each.text, "runs")][:1]
            row = replace(row, products=(listing.name,))
            return joined([row, self.quoted(listing, fit)]) if fit else row
        facts = self._answering(listing, question, is_strict)
        if _measures_another_way(_run_on(facts), question):
            facts = []
        if says(question, "chart") and (chart := whole_chart(self._charted(listing), self._say)):
            on_fit = [each for each in facts if "fit" in aspects(each.text, "tells")]
            chart = replace(chart, products=(listing.name,))
            return joined([self.quoted(listing, on_fit), chart]) if on_fit else chart
        if facts:
            return self.quoted(listing, facts)
        return ProductAnswer(
            self._say("products.unknown", name=listing.name), (), (listing.name,), is_declined=True
        )

    def ranked(self, listing: Listing, question: str) -> list[tuple[float, Fact]]:
        borrowed = self._borrowed(listing).ranked(question)
        fitting = [pair for pair in borrowed if not _is_of_other_variant(pair[1], question, listing)]
        return [(evidence.score, fact) for evidence, fact in self._own(listing).ranked(question) + fitting]

    def quoted(self, listing: Listing, facts: Sequence[Fact]) -> ProductAnswer:
        text = _run_on(facts)
        if facts[0].source == listing.source and text.split()[0].lower() in WORDS["verb"]:
            text = self._say("products.statement", name=listing.name, fact=text[0].lower() + text[1:])
        elif listing.name.casefold() not in text.casefold():
            text = self._say("products.fact", name=listing.name, fact=text)
        return ProductAnswer(text, (facts[0].source,), (listing.name,), is_quoted=True)

    def as_sequel(self, answer: ProductAnswer) -> ProductAnswer:
        """Without its opening `About the ...:`, for when the product has just been named."""
        opening = self._say("products.fact", name=", ".join(answer.products), fact="")
        return replace(answer, text=answer.text.removeprefix(opening).strip())

    def contrast(self, listings: Sequence[Listing], question: str) -> list[str]:
        """For each product, what it says on the point in question, or else what the others do not say."""
        point = without(question, "compare")
        if aspects(question, "asks") or 0 < len(terms(point)) <= 2:
            found = [self._own(each).answering(question) for each in listings]
            if any(found):
                return [_run_on(quote.facts[:1]) if quote else "" for quote in found]
        pages = [own_facts(each) for each in listings]
        shared = set.intersection(*({fact.text for fact in page} for page in pages))
        return [_run_on(_opening([fact for fact in page if fact.text not in shared])) for page in pages]

    def _answering(self, listing: Listing, question: str, is_strict: bool) -> list[Fact]:
        if says(question, "overview") and not terms(without(question, "overview")):
            return _opening(own_facts(listing))
        readings = dict.fromkeys((asking_clause(question), question))
        own = next(filter(None, map(self._own(listing).answering, readings)), None)
        if is_strict and own and "compatibility" in aspects(question, "asks"):
            # Any sentence on what it fits tells that aspect, so it must also name what is asked about.
            own = own if terms(beyond_aspects(question)) & terms(_run_on(own.facts)) else None
        # Its own page outranks advice that is written for all of its kind, if it speaks to the question.
        if own and own.evidence.coverage >= ENOUGH_COVERAGE:
            return own.facts
        quotes = filter(None, map(self._borrowed(listing).answering, readings))
        for quote in sorted(quotes, key=lambda each: -each.evidence.similarity):
            facts = [each for each in quote.facts if not _is_of_other_variant(each, question, listing)]
            if facts and not (own and own.evidence.similarity >= quote.evidence.similarity):
                return facts
        if own and (own.evidence.tells or not is_strict):
            return own.facts
        return _opening(own_facts(listing)) if says(question, "inside") and not is_strict else []

    def _charted(self, listing: Listing) -> Iterator[Section]:
        """Where its size chart may be, likeliest first."""
        yield from sections_in(listing.description, listing.source)
        tables = [
            each
            for each in self.library.sections
            if any(block.rows for block in each.blocks) and not self.library.names_products(each)
        ]
        yield from (each for each in tables if self.library.is_about(each, listing))
        if listing.has_sizes:
            yield from (each for each in tables if not self.library.is_about_others(each, listing))


def _is_of_other_variant(fact: Fact, question: str, listing: Listing) -> bool:
    """A table's row on the iPhone 15, or on the 20cm pan, says nothing of another."""
    told = models(stems(fact.text))
    if any(told.get(family, model) != model for family, model in models(stems(question)).items()):
        return True
    asked, given = (choose(listing.variants, text).wanted for text in (question, fact.text))
    return any(set(values).isdisjoint(given.get(place, values)) for place, values in asked.items())


def _measures_another_way(told: str, question: str) -> bool:
    """A height is no answer to "how wide?". A length that does not say which it is may be either."""
    asked, given = _ways(asking_clause(question)), _ways(told)
    return bool(asked) and set(asked).isdisjoint(given) and 0 < len(_LENGTH.findall(told)) <= len(given)


def _ways(text: str) -> list[str]:
    return [_WAYS[word] for word in re.findall("[a-z]+", text.lower()) if word in _WAYS]


def _opening(facts: Sequence[Fact]) -> list[Fact]:
    """As many of the first sentences as make a short summary."""
    lengths = accumulate(len(each.quote) for each in facts)
    return [fact for fact, length in zip(facts, lengths, strict=True) if length <= LONGEST_SUMMARY] or [
        *facts[:1]
    ]


def _run_on(facts: Sequence[Fact]) -> str:
    quotes = dict.fromkeys(each.quote for each in facts)
    return " ".join(each if each.endswith((".", "!", "?", "…")) else f"{each}." for each in quotes)
