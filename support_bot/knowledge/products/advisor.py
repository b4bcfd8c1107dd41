"""Decides what one question about products is after, and answers it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from support_bot.knowledge.products.answer import ProductAnswer, Say, joined
from support_bot.knowledge.products.browsing import Browser
from support_bot.knowledge.products.catalogue import Catalogue, Listing, in_order
from support_bot.knowledge.products.clauses import asking_clause, asks, has_pronoun
from support_bot.knowledge.products.facts import FactTeller
from support_bot.knowledge.products.needs import shortlist
from support_bot.knowledge.products.question import MOST_EXAMINED, OPEN_CHOICE, Question
from support_bot.knowledge.products.searching import Searcher
from support_bot.knowledge.products.stock import MOST_LISTED, StockTeller
from support_bot.knowledge.products.variants import Choice, choose, is_model
from support_bot.knowledge.products.words import WORDS, aspects, says, terms, without

MOST_COMPARED = 4
# The aspects in which a product's variants differ.
_OF_OPTIONS = frozenset(("dimensions", "capacity", "fit", "colour"))


Choices = dict[Listing, Choice]


@dataclass(frozen=True)
class Advisor:
    catalogue: Catalogue
    stock: StockTeller
    browser: Browser
    searcher: Searcher
    facts: FactTeller
    say: Say
    # Whether a search of all the articles answers a question.
    has_article: Callable[[str], bool]

    def answer(self, question: Question, about_stock: bool) -> ProductAnswer | None:
        if missing := next((each for each in question.mentions if each.is_missing), None):
            return self.stock.listed(in_order(missing.listings), self.say("products.other_models"))
        is_comparable = 1 < len(question.listings) <= MOST_COMPARED
        if is_comparable and len(question.subjects) > 1 and question.says("compare", "cheapest", "dearest"):
            return self._compare(question.listings, question)
        if by_price := self.browser.within_budget(question) or self.browser.at_extreme(question):
            return by_price
        if sought := self.searcher.answer(question):
            return sought
        if is_comparable and question.says("compare"):
            return self._compare(question.listings, question)
        if not question.subjects:
            return self._without_product(question)
        found = [self._about(subject, question, about_stock) for subject in question.subjects[:MOST_COMPARED]]
        # Once one of several products is settled, the customer is not asked about the next.
        return joined(told) if (told := [each for each in found if not each.needs_product]) else found[0]

    def in_place_of_alert(self, question: Question) -> ProductAnswer:
        """Its stock and when more is due, for the variant that this question or else the last one named."""
        listing = question.listings[0]
        choice = choose(listing.variants, question.plain)
        if not choice.is_specific and question.previous and listing in question.previous.listings:
            choice = choose(listing.variants, question.previous.plain)
        answer = self.stock.tell(listing, choice, asks_when=True)
        return replace(answer, text=f"{self.say('products.no_alerts')} {answer.text}")

    def _about(self, listings: Sequence[Listing], question: Question, about_stock: bool) -> ProductAnswer:
        choices = {each: choose(each.variants, question.plain) for each in listings[:MOST_EXAMINED]}
        if len(listings) <= MOST_EXAMINED:
            listings = _having(choices)
        if _is_shopping(question, choices, about_stock):
            return self._shopping(listings, choices, question)
        if len(listings) == 1:
            return self._about_one(listings[0], choices[listings[0]], question)
        return self._choosing(listings, question) or self._about_each(listings, question)

    def _about_one(self, listing: Listing, choice: Choice, question: Question) -> ProductAnswer:
        """Asked how it comes, its options are the answer, after anything that its own page says."""
        if (question.kind and question.says("need")) or question.is_bare_request:
            return self.browser.among([listing], question.needs)
        told, line = self.facts.tell(listing, question.plain), question.line
        if len(listing.variants) == 1 or not says(line, "form") or aspects(line, "asks") - _OF_OPTIONS:
            return told
        options = self.stock.tell(listing, choice, asks_when=False)
        if choice.is_specific or line.casefold().startswith(OPEN_CHOICE):
            return options
        if listing.source in told.sources:
            return joined([told, options])
        return replace(options, text=f"{self.say('products.only_options')} {options.text}", is_generic=True)

    def _shopping(self, listings: Sequence[Listing], choices: Choices, question: Question) -> ProductAnswer:
        choice = choices[listings[0]]
        refers = question.mentions or has_pronoun(without(question.text, "pairing"))
        wants_other = not refers and question.leftovers - WORDS["number"] and question.says("have", "sell")
        if wants_other and not choice.is_specific:
            return self.browser.search(question)
        if question.head_noun and shortlist(listings, [question.head_noun]).unmet:
            return self.browser.not_found()
        if len(listings) > 1 and choice.lacking:
            wanted = " / ".join(choice.lacking.values())
            return self.stock.listed(listings, self.say("products.none_like", wanted=wanted))
        if len(listings) == 1 or (len(listings) <= 3 and (choice.is_specific or not question.mentions)):
            return joined([self._stock_of(each, choices[each], question) for each in listings])
        if not question.mentions and question.refers and not question.says("plural"):
            return self._which(listings)
        if question.is_general or not question.mentions or (question.is_indefinite and question.needs):
            return self.browser.among(listings, question.needs)
        return replace(self._which(listings), is_generic=not question.own_words)

    def _stock_of(self, listing: Listing, choice: Choice, question: Question) -> ProductAnswer:
        if listing.price is None and question.says("price") and not question.says("stock"):
            return self.facts.tell(listing, question.plain)
        answer = self.stock.tell(listing, choice, asks_when=question.says("when"))
        return answer if choice.lacking else self.browser.qualified(answer, listing, question.qualifiers)

    def _choosing(self, listings: Sequence[Listing], question: Question) -> ProductAnswer | None:
        """If it asks which of several would suit."""
        is_request = question.is_indefinite and not asks(question.line)
        if not (question.is_choosing or question.wants_advice or is_request):
            return None
        found = shortlist(listings, question.needs)
        is_shopping = question.is_indefinite and says(question.line, "have") and question.is_choosing
        if is_shopping or (found.met and (question.wants_advice or not found.unmet)):
            return self.browser.among(listings, question.needs)
        if not (question.is_choosing and question.wants_advice):
            return None
        if len(listings) > MOST_COMPARED:
            return self.browser.among(listings, question.needs)
        return self._compare(listings, question)

    def _about_each(self, listings: Sequence[Listing], question: Question) -> ProductAnswer:
        if len(listings) > MOST_COMPARED:
            if question.refers:
                return self._which(listings)
            found = self.browser.search(question)
            return self._unknown_of(listings) if found.is_declined else found
        answers = [self.facts.tell(each, question.plain, is_strict=True) for each in listings]
        if all(each.is_declined for each in answers):
            return self._unknown_of(listings)
        # It does not matter which is meant when one article answers for them all.
        if len(shared := {self.facts.as_sequel(each).text for each in answers}) == 1:
            return replace(answers[0], text=shared.pop(), products=tuple(each.name for each in listings))
        means_one = question.refers and not question.says("plural") and not question.names_several
        # Unless the product is settled, an article may be quoted in its place, and be about neither of these.
        if means_one and not self.has_article(question.text):
            return self._which(listings)
        told = ["" if each.is_declined else self.facts.as_sequel(each).text for each in answers]
        # Advice that an article gives for several of them says nothing of how they differ.
        if any(
            text and told.count(text) > 1 and listing.source not in each.sources
            for listing, each, text in zip(listings, answers, told, strict=True)
        ):
            return self._which(listings)
        lines = [
            self.say("products.each", name=listing.name, fact=text)
            for listing, text in zip(listings, told, strict=True)
        ]
        return replace(joined(answers), text="\n".join(lines))

    def _compare(self, listings: Sequence[Listing], question: Question) -> ProductAnswer:
        lines = [
            self.stock.item(listing, facts)
            for listing, facts in zip(listings, self.facts.contrast(listings, question.plain), strict=True)
        ]
        return ProductAnswer(
            "\n".join([self.say("products.compared"), *lines]),
            tuple(each.source for each in listings if each.description),
            tuple(each.name for each in listings),
            is_generic=not question.says("compare"),
        )

    def _without_product(self, question: Question) -> ProductAnswer | None:
        everything = self.catalogue.listings
        if not everything:
            return None
        if question.says("price") and question.says("portion"):
            return ProductAnswer(self.say("products.what_product"), needs_product=True, is_generic=True)
        if question.leftovers:
            # "Something for camping" is shopping, and "is something holding it up?" is not.
            line = question.line
            is_browsing = says(line, "browse") and not has_pronoun(line)
            found = self.browser.search(question) if is_browsing or says(line, "have", "sell") else None
            return found if found and (question.says("sell") or not found.is_declined) else None
        if question.says("browse") and question.says("have"):
            return self.stock.listed(list(everything.values()), self.say("products.range"))
        if question.says("stock", "price"):
            options = tuple(everything) if len(everything) <= MOST_LISTED else ()
            return ProductAnswer(self.say("products.what_product"), options=options, needs_product=True)
        return None

    def _unknown_of(self, listings: Sequence[Listing]) -> ProductAnswer:
        names = tuple(each.name for each in listings)
        return ProductAnswer(self.say("products.unknown_of_any"), products=names, is_declined=True)

    def _which(self, listings: Sequence[Listing]) -> ProductAnswer:
        options = tuple(each.name for each in listings[:MOST_LISTED])
        text = self.say("products.which", options=options, more=len(listings) > MOST_LISTED)
        return ProductAnswer(text, options=options, needs_product=True)


def _is_shopping(question: Question, choices: Choices, about_stock: bool) -> bool:
    """Whether it asks about price, stock or the range, and not about what a product is like."""
    line = without(question.line, "amount", "owned")
    if says(line, "price") or (question.mentions and says(line, "sell")):
        return True
    if question.is_indefinite and says(line, "browse") and question.needs == question.qualifiers:
        return True
    # In "is a manual available?", what is wanted is not the product.
    is_of_product = question.refers or says(line, "in_stock", "when") or not question.leftovers
    if says(line, "stock") and is_of_product:
        return True
    asked = aspects(line, "asks")
    values = [value for each in choices.values() for value in each.values]
    if values and says(line, "back"):
        return True
    if asked == {"compatibility"} and any(map(is_model, values)):
        return True
    leftovers = question.leftovers - terms(" ".join(values))
    if says(line, "range") and not leftovers and any(len(each.variants) > 1 for each in choices):
        return True
    if asked or says(line, "overview", "chart", "usage"):
        return False
    # In "what about the tent, is it easy to pitch?", the last clause is the question.
    if says(asking_clause(question.line) if leftovers else line, "have"):
        return bool(values or question.mentions) or not leftovers or says(line, "sell")
    return bool(values or question.mentions or (about_stock and asks(question.line))) and not leftovers


def _having(choices: Choices) -> list[Listing]:
    """Those that come in what was asked for, if any does."""
    fitting = {listing: len(choice.wanted) for listing, choice in choices.items() if choice.variants}
    if any(fitting.values()):
        return [listing for listing, count in fitting.items() if count == max(fitting.values())]
    return [listing for listing, choice in choices.items() if choice.lacking] or list(choices)
