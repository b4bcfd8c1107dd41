"""Lists the products that suit a shopper, and says what was asked for that none of them has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from support_bot.knowledge.products.answer import ProductAnswer, Say
from support_bot.knowledge.products.catalogue import Catalogue, Listing
from support_bot.knowledge.products.clauses import has_pronoun
from support_bot.knowledge.products.needs import Shortlist, budget, read_page, shortlist
from support_bot.knowledge.products.pages import own_facts
from support_bot.knowledge.products.question import Question
from support_bot.knowledge.products.stock import MOST_LISTED, StockTeller

# With more words than this unmatched and none matched, the question is probably about something else.
MOST_UNMET = 2


@dataclass(frozen=True)
class Browser:
    catalogue: Catalogue
    stock: StockTeller
    say: Say

    def among(self, listings: Sequence[Listing], question: Question) -> ProductAnswer:
        """Of the kind that the question names."""
        found = shortlist(listings, question.needs)
        return self._listed(found._replace(listings=found.listings or list(listings)), "products.range")

    def search(self, question: Question) -> ProductAnswer:
        """For what is in no product's name, as earbuds may not be."""
        found = shortlist(list(self.catalogue.listings.values()), question.needs)
        if not found.met or found.unmet or question.says("shared"):
            return self.not_found()
        return self._listed(found, "products.closest")

    def within_budget(self, question: Question) -> ProductAnswer | None:
        limits = budget(question.text)
        is_browsing = question.says("browse", "have") or question.is_general or not question.leftovers
        if not limits or not is_browsing or has_pronoun(question.text):
            return None
        low, high = limits
        priced = _by_price(question.listings) if question.mentions else self.catalogue.by_price
        if not priced:
            return None
        found = shortlist(priced, question.needs)
        suitable = found.listings or priced
        if within := [each for each in suitable if low <= (each.price or 0) <= high]:
            return self._listed(found._replace(listings=within), "products.in_budget")
        nearest = suitable[-2:] if low else suitable[:2]
        return self._listed(found._replace(listings=nearest), "products.none_in_budget")

    def at_extreme(self, question: Question) -> ProductAnswer | None:
        """The cheapest or the dearest of its kind."""
        if not question.says("cheapest", "dearest"):
            return None
        kind = question.listings
        priced = _by_price(list(self.catalogue.kin_of(kind[0])) if len(kind) == 1 else kind)
        priced = priced if kind else self.catalogue.by_price
        is_dearest = question.says("dearest")
        found = shortlist(priced[::-1] if is_dearest else priced, question.needs)
        if not priced or (found.unmet and not question.mentions):
            return None
        best = _by_price(found.listings or priced)[-1 if is_dearest else 0]
        text = self.say("products.dearest" if is_dearest else "products.cheapest", line=self.stock.line(best))
        return self._with_caveat(ProductAnswer(text, products=(best.name,)), found)

    def not_found(self) -> ProductAnswer:
        return ProductAnswer(self.say("products.not_found"), is_declined=True)

    def _listed(self, found: Shortlist, opening: str) -> ProductAnswer:
        listings = sorted(found.listings, key=lambda each: not each.is_in_stock)
        reasons = {each: _reason(each, found) for each in listings[:MOST_LISTED] if found.met}
        answer = self.stock.listed(listings, self.say(opening), reasons)
        sources = tuple(each.source for each, reason in reasons.items() if reason and not found.unmet)
        return self._with_caveat(replace(answer, sources=sources), found)

    def _with_caveat(self, answer: ProductAnswer, found: Shortlist) -> ProductAnswer:
        if not found.unmet:
            return answer
        if len(found.unmet) > MOST_UNMET + len(found.met):
            return self.not_found()
        caveat = self.say("products.no_match", words=[each.wording for each in found.unmet])
        return replace(answer, text=f"{caveat} {answer.text}")


def _by_price(listings: Sequence[Listing]) -> list[Listing]:
    """Those that have a price, cheapest first."""
    priced = (each for each in listings if each.price is not None)
    return sorted(priced, key=lambda each: (each.price, each.place))


def _reason(listing: Listing, found: Shortlist) -> str:
    """The sentence of its description that meets the most needs, so that the customer can judge it."""
    counts = {
        fact.text: sum(bool(need.verdict(read_page(fact.text))) for need in found.met)
        for fact in own_facts(listing)
    }
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ""
