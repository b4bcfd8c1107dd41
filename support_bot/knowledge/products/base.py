"""What the shop knows about its products, kept current as the catalogue and the articles change."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from support_bot.domain.orders import Product
from support_bot.domain.text import printable
from support_bot.encoder import Encoder
from support_bot.knowledge.article import Article
from support_bot.knowledge.base import KnowledgeBase
from support_bot.knowledge.products.advisor import MOST_COMPARED, Advisor
from support_bot.knowledge.products.answer import ProductAnswer, Say, joined
from support_bot.knowledge.products.browsing import Browser
from support_bot.knowledge.products.catalogue import Catalogue, Listing, in_order
from support_bot.knowledge.products.clauses import asks, parts_of
from support_bot.knowledge.products.facts import FactTeller
from support_bot.knowledge.products.mentions import MentionFinder
from support_bot.knowledge.products.pages import Library
from support_bot.knowledge.products.question import Question
from support_bot.knowledge.products.reading import read
from support_bot.knowledge.products.scope import is_plainly_elsewhere, sounds_elsewhere
from support_bot.knowledge.products.searching import Searcher
from support_bot.knowledge.products.stock import StockTeller
from support_bot.knowledge.products.words import aspects, says, stems, terms

# Only this much of a message is read, and of the products that one word fits, only this many are given.
LONGEST_QUESTION, MOST_NAMED = 2000, 50
# The cosine from which an article is a better answer than a list of products.
CLOSE_ARTICLE = 0.6


class ProductKnowledge:
    def __init__(
        self,
        products: Callable[[], Sequence[Product]],
        articles: KnowledgeBase,
        encoder: Encoder,
        say: Say,
        today: Callable[[], date],
    ) -> None:
        self._products = products
        self._articles = articles
        self._encoder = encoder
        self._say = say
        self._today = today
        self._lock = threading.Lock()
        self._indexed = Catalogue(())
        # The advisor, after the catalogue and the articles that it was made from.
        self._advising: tuple[tuple[Catalogue, Sequence[Article]], Advisor] | None = None

    def named(self, text: str) -> list[str]:
        """The names of the products that the text mentions."""
        mentions = self._finder(self._catalogue()).find(text[:LONGEST_QUESTION])
        sold = (each for each in mentions if each.strength and not each.is_missing)
        return list(dict.fromkeys(one.name for each in sold for one in in_order(each.listings)[:MOST_NAMED]))

    def resolve(self, reference: str) -> str | None:
        """A product's name, from its name, SKU, handle or page URL."""
        listing = self._catalogue().resolve(reference)
        return listing.name if listing else None

    def variants(self, name: str) -> Sequence[Product]:
        listing = self._catalogue().listings.get(name)
        return tuple(listing.variants) if listing else ()

    def by_sku(self, sku: str) -> Product | None:
        return self._catalogue().by_sku.get(sku.strip().casefold())

    def answer(
        self, question: str, focus: Sequence[str] = (), *, about_stock: bool = False, previous: str = ""
    ) -> ProductAnswer | None:
        """None if it is not a question about products. `focus` names those last talked about.

        `previous` is the customer's last question, which this one may leave unsaid.
        """
        advisor = self._advisor()
        answers: list[ProductAnswer] = []
        rest = []
        is_sent_elsewhere = False
        for part in self._parts(question, previous, focus, advisor.catalogue):
            answer = self._answer_part(part, advisor, about_stock)
            if answer and answer.needs_product and not answers:
                return answer
            if answer and self._is_for_elsewhere(answer, question):
                is_sent_elsewhere = True
                rest.append(part.text)
            elif answer and not answer.needs_product:
                is_sequel = any(each.products == answer.products and not each.is_declined for each in answers)
                answers.append(advisor.facts.as_sequel(answer) if is_sequel else answer)
            else:
                rest.append(part.text)
        told = [each for each in answers if not each.is_declined]
        if not told:
            return None if rest else joined(answers)
        if len(told) < len(answers):
            told.append(ProductAnswer(self._say("products.unknown_rest"), is_quoted=True))
        # The place may be named in any part of the message.
        return replace(joined(told), rest=question if is_sent_elsewhere else " ".join(rest))

    def candidates(self, question: str, focus: Sequence[str] = (), most: int = 6) -> list[ProductAnswer]:
        """The sentences about the product that come nearest to answering, best first, however far that is."""
        advisor = self._advisor()
        asked = read(
            printable(question[:LONGEST_QUESTION]),
            self._finder(advisor.catalogue),
            _in_focus(focus, advisor.catalogue),
        )
        if len(asked.listings) > MOST_COMPARED:
            return []
        scored = [
            (score, advisor.facts.quoted(listing, [fact]))
            for listing in asked.listings
            for score, fact in advisor.facts.ranked(listing, asked.plain)
        ]
        best = dict.fromkeys(answer for _, answer in sorted(scored, key=lambda pair: -pair[0]))
        return [each for each in best if not self._is_for_elsewhere(each, question)][:most]

    def _parts(
        self, message: str, previous: str, focus: Sequence[str], catalogue: Catalogue
    ) -> Iterator[Question]:
        finder, listings = self._finder(catalogue), _in_focus(focus, catalogue)
        last = read(printable(previous[:LONGEST_QUESTION]), finder, listings) if previous else None
        for text in parts_of(printable(message[:LONGEST_QUESTION])):
            yield (question := read(text, finder, listings, last))
            listings = question.listings if question.mentions else listings

    def _answer_part(self, question: Question, advisor: Advisor, about_stock: bool) -> ProductAnswer | None:
        if is_plainly_elsewhere(question):
            return None
        if question.is_about_terms:
            unknown = ProductAnswer(self._say("products.unknown_terms"), is_declined=True)
            return unknown if self._has_article_beside_the_point(question) else None
        if question.wants_alert:
            # An article may tell how to sign up for one.
            return None if self._has_article(question.line) else advisor.in_place_of_alert(question)
        answer = advisor.answer(question, about_stock)
        if not answer or (answer.is_declined and self._is_for_articles(question, advisor)):
            return None
        if (answer.is_generic or answer.is_declined) and self._has_article_on(
            question, advisor, CLOSE_ARTICLE
        ):
            return None
        if answer.is_generic and self._has_article_on_all(question):
            return None
        # Nothing but a product, a variant and the words of shopping, or else a comparison.
        is_plain = not question.leftovers or (question.says("compare") and len(answer.products) > 1)
        is_doubtful = answer.is_declined or says(question.line, "doubtful")
        is_sure = (answer.sources or is_plain) and not is_doubtful
        return answer if is_sure or not sounds_elsewhere(question, self._encoder) else None

    def _is_for_elsewhere(self, answer: ProductAnswer, message: str) -> bool:
        return bool(answer.sources) and self._articles.is_for_elsewhere(
            answer.text, message[:LONGEST_QUESTION]
        )

    def _is_for_articles(self, question: Question, advisor: Advisor) -> bool:
        """Whether a question that no page answers is left to the articles, and not declined here."""
        if question.says("elsewhere", "doubtful", "shared"):
            return True
        # A search of all articles could find how to wash something else.
        if aspects(question.plain, "asks"):
            return False
        is_about_shop = question.says("shop") and not question.refers and not question.says("sell")
        if is_about_shop or not asks(question.line):
            return True
        return self._has_article_on(question, advisor, from_score=0)

    def _has_article_on(self, question: Question, advisor: Advisor, from_score: float) -> bool:
        """Whether an article speaks to what is asked, and does not merely name the same product."""
        hit = self._articles.search(question.text) if question.own_words else None
        return (
            hit is not None
            and hit.score >= from_score
            and not question.own_words.isdisjoint(terms(f"{hit.heading} {hit.passage}"))
            and all(advisor.facts.library.may_answer(hit, each) for each in question.listings[:MOST_COMPARED])
        )

    def _has_article_on_all(self, question: Question) -> bool:
        """Whether it names several kinds of product, asks for no choice, and one passage names them all."""
        if len(question.mentions) < 2 or question.wants_advice or question.says("price", "stock"):
            return False
        hit = self._articles.search(question.text)
        return hit is not None and {each.words[-1].stem for each in question.mentions} <= {
            *stems(hit.passage)
        }

    def _has_article_beside_the_point(self, question: Question) -> bool:
        """Whether the articles would answer with a passage that names the product, but not the offer."""
        last = question.previous
        hit = self._articles.search(question.text, previous=last.text if last else "")
        asked = last.own_words if last else set()
        return hit is not None and asked.isdisjoint(terms(f"{hit.heading} {hit.passage}"))

    def _has_article(self, question: str) -> bool:
        return self._articles.search(question) is not None

    def _finder(self, catalogue: Catalogue) -> MentionFinder:
        return MentionFinder(catalogue, self._encoder.knows)

    def _catalogue(self) -> Catalogue:
        products = self._products()
        with self._lock:
            if self._indexed.products is not products:
                self._indexed = Catalogue(products)
            return self._indexed

    def _advisor(self) -> Advisor:
        catalogue, articles = self._catalogue(), self._articles.articles
        with self._lock:
            if not self._advising or self._advising[0] != (catalogue, articles):
                self._advising = (catalogue, articles), self._new_advisor(catalogue, articles)
            return self._advising[1]

    def _new_advisor(self, catalogue: Catalogue, articles: Sequence[Article]) -> Advisor:
        facts = FactTeller(Library(articles, catalogue, self._finder(catalogue)), self._encoder, self._say)
        stock = StockTeller(catalogue, self._say, self._today)
        browser = Browser(catalogue, stock, self._say)
        return Advisor(
            catalogue,
            stock,
            browser,
            Searcher(catalogue, browser, facts),
            facts,
            self._say,
            self._has_article,
        )


def _in_focus(focus: Sequence[str], catalogue: Catalogue) -> list[Listing]:
    return list(dict.fromkeys(filter(None, map(catalogue.resolve, focus))))
