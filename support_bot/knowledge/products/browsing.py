"""Lists the products that suit a shopper, and says what was asked for that none of them has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from support_bot.knowledge.products.answer import ProductAnswer, Say
from support_bot.knowledge.products.catalogue import Catalogue, Listing
from support_bot.knowledge.products.clauses import asking_line, has_pronoun
from support_bot.knowledge.products.figures import budget
from support_bot.knowledge.products.needs import Need, Page, Shortlist, match, read_page, shortlist
from support_bot.knowledge.products.pages import own_facts
from support_bot.knowledge.products.question import Question
from support_bot.knowledge.products.stock import MOST_LISTED, StockTeller

# With more words than this unmatched and none matched, the question is probably about something else.
MOST_UNMET = 3


@dataclass(frozen=True)
class Browser:
    catalogue: Catalogue
    stock: StockTeller
    say: Say

    def among(self, listings: Sequence[Listing], needs: Sequence[Need]) -> ProductAnswer:
        """Of the kind that a question names."""
        found = shortlist(listings, needs)
        return self.listed(found._replace(listings=found.listings or list(listings)), "products.range")

    def search(self, question: Question) -> ProductAnswer:
        """For what is in no product's name, as earbuds may not be."""
        found = shortlist(list(self.catalogue.listings.values()), question.needs)
        # One word in common may be chance.
        is_near = len(found.met) >= max(len(found.unmet), 2) and question.says("need")
        if not found.met or (found.unmet and not is_near) or question.says("shared"):
            return self.not_found()
        return self.listed(found, "products.range" if found.unmet else "products.closest")

    def within_budget(self, question: Question) -> ProductAnswer | None:
        limits = budget(question.text)
        is_browsing = question.says("browse", "have") or question.is_general or not question.leftovers
        if not limits or not is_browsing or has_pronoun(asking_line(question.text)):
            return None
        low, high = limits
        priced = _by_price(question.listings) if question.mentions else self.catalogue.by_price
        if not priced:
            return None
        # Of a large range only the first are read, so those within the budget go first.
        affordable_first = sorted(priced, key=lambda each: not low <= (each.price or 0) <= high)
        found = shortlist(affordable_first, question.needs)
        suitable = found.listings or priced
        if within := [each for each in suitable if low <= (each.price or 0) <= high]:
            return self.listed(found._replace(listings=within), "products.in_budget")
        nearest = suitable[-2:] if low else suitable[:2]
        return self.listed(found._replace(listings=nearest), "products.none_in_budget")

    def at_extreme(self, question: Question) -> ProductAnswer | None:
        """The cheapest or the dearest of its kind."""
        if not question.says("cheapest", "dearest"):
            return None
        kind = question.listings
        if len(kind) == 1:
            kind = list(self.catalogue.kin_of(kind[0]))
        priced = _by_price(kind) if kind else self.catalogue.by_price
        is_dearest = question.says("dearest")
        found = shortlist(priced[::-1] if is_dearest else priced, question.needs)
        if not priced or (found.unmet and not question.mentions):
            return None
        best = _by_price(found.listings or priced)[-1 if is_dearest else 0]
        text = self.say("products.dearest" if is_dearest else "products.cheapest", line=self.stock.line(best))
        return self._with_caveat(ProductAnswer(text, products=(best.name,)), found)

    def qualified(self, answer: ProductAnswer, listing: Listing, needs: Sequence[Need]) -> ProductAnswer:
        """Asked for `the heated bed`, it says that the page has no such word, or quotes where it has."""
        if not needs:
            return answer
        found = match(listing, needs)
        if unmet := [each for each in needs if each not in found.met]:
            caveat = self.say("products.not_mentioned", name=listing.name, need=_quotable(unmet))
            return replace(answer, text=f"{caveat} {answer.text}")
        if reason := _reason(listing, found.met):
            return replace(answer, text=f"{answer.text} {reason}", sources=(listing.source,))
        return answer

    def not_found(self) -> ProductAnswer:
        return ProductAnswer(self.say("products.not_found"), is_declined=True)

    def no_other(self, seen: Sequence[Listing]) -> ProductAnswer:
        names = tuple(dict.fromkeys(each.name for each in seen))
        return ProductAnswer(self.say("products.no_other", names=names), products=names, is_generic=True)

    def no_match(self, found: Shortlist, seen: Sequence[Listing]) -> ProductAnswer:
        """With no list, which would be taken for advice."""
        return ProductAnswer(self._caveat(found), products=tuple(each.name for each in seen), is_generic=True)

    def listed(self, found: Shortlist, opening: str) -> ProductAnswer:
        if found.unmet and opening in ("products.range", "products.others"):
            opening = "products.nearest" if found.met else "products.unmatched"
        listings = sorted(found.listings, key=lambda each: not each.is_in_stock)
        reasons = {each: _reason(each, found.met) for each in listings[:MOST_LISTED] if found.met}
        answer = self.stock.listed(listings, self.say(opening), reasons)
        sources = () if found.unmet else tuple(each.source for each in reasons)
        return self._with_caveat(replace(answer, sources=sources), found)

    def _with_caveat(self, answer: ProductAnswer, found: Shortlist) -> ProductAnswer:
        if not found.unmet:
            return answer
        if len(found.unmet) > MOST_UNMET + len(found.met):
            return self.not_found()
        return replace(answer, text=f"{self._caveat(found)} {answer.text}")

    def _caveat(self, found: Shortlist) -> str:
        return self.say("products.no_match", need=_quotable(found.unmet))


def _quotable(unmet: Sequence[Need]) -> str:
    """One need can be named. Several are loose words, which read as nonsense out of their sentence."""
    return unmet[0].wording if len(unmet) == 1 else ""


def _by_price(listings: Sequence[Listing]) -> list[Listing]:
    """Those that have a price, cheapest first."""
    priced = (each for each in listings if each.price is not None)
    return sorted(priced, key=lambda each: (each.price, each.place))


def meets_at_once(listing: Listing, needs: Sequence[Need]) -> bool:
    """Whether its name, its options and one sentence meet all the needs."""
    pages = _named(listing), read_page(_reason(listing, needs))
    return all(any(map(need.verdict, pages)) for need in needs)


def _named(listing: Listing) -> Page:
    return read_page(". ".join([listing.name, *(each.variant for each in listing.variants)]))


def _reason(listing: Listing, needs: Iterable[Need]) -> str:
    """The sentence that meets the most needs, of those that its name and options leave in doubt."""
    named = _named(listing)
    doubted = [need for need in needs if not need.verdict(named)]
    counts = {
        fact.text: sum(bool(need.verdict(read_page(fact.text))) for need in doubted)
        for fact in (own_facts(listing) if doubted else ())
    }
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ""
