"""Answers a question that asks for a product, as `anything similar?` does, and not about the one in focus."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from support_bot.knowledge.products.answer import ProductAnswer
from support_bot.knowledge.products.browsing import Browser, meets_at_once
from support_bot.knowledge.products.catalogue import Catalogue, Listing, in_order
from support_bot.knowledge.products.clauses import asking_line, has_pronoun
from support_bot.knowledge.products.needs import Need, Shortlist, needs_in, shortlist
from support_bot.knowledge.products.question import Question
from support_bot.knowledge.products.variants import choose
from support_bot.knowledge.products.words import says, without

_AFTER_OTHER = re.compile(r"\b(?:an)?other (\w+)")


@dataclass(frozen=True)
class Searcher:
    catalogue: Catalogue
    browser: Browser

    def answer(self, question: Question) -> ProductAnswer | None:
        """None if it is not such a question."""
        line = asking_line(question.text)
        if has_pronoun(without(line, "pairing", "likeness", "any_one")) or says(line, "not_other"):
            return None
        if question.kind and says(line, "pairing") and len(question.focus) == 1:
            return self._to_go_with(question.focus[0], question)
        if says(line, "other") or (says(line, "unfinished") and (question.kind or says(line, "any_one"))):
            return self._others(question)
        return None if question.kind else self._by_description(question)

    def _to_go_with(self, partner: Listing, question: Question) -> ProductAnswer:
        """Those whose pages name it, or else all of the kind."""
        others = [each for each in question.listings if each is not partner] or question.listings
        found = shortlist(others, needs_in(partner.name))
        if found.met and not found.unmet:
            return self.browser.listed(found, "products.range")
        unsure = self.browser.say("products.no_pairing", name=partner.name)
        answer = self.browser.among(others, question)
        return replace(answer, text=f"{unsure} {answer.text}")

    def _others(self, question: Question) -> ProductAnswer | None:
        seen = question.focus if question.kind or not question.mentions else question.listings
        seen = question.rejected or seen
        if not seen:
            return None
        alike = question.listings if question.kind else self._like(seen)
        # "Which one can?" after a list may well mean one of that list.
        is_open = len(seen) > 1 and not says(question.text, "other")
        others = [each for each in alike if is_open or each not in seen]
        others = [each for each in others if each.is_in_stock] or others
        needs = _needs_of(question)
        found = shortlist(others, needs)
        if found.unmet and not question.kind:
            found = self._anywhere(needs, seen) or found
        # "Any other fees?" asks for no product.
        named = _AFTER_OTHER.findall(question.text.casefold())
        if not question.kind and not found.met and any(each.label in named for each in needs):
            return None
        is_the_only_one = not question.rejected and found.unmet and not shortlist(seen, needs).unmet
        if not others or is_the_only_one:
            return self.browser.no_other(seen)
        return self.browser.listed(found._replace(listings=found.listings or others), "products.others")

    def _by_description(self, question: Question) -> ProductAnswer | None:
        """Where no kind is named, as in `something for dry skin`. Every need must be met."""
        line, focus = asking_line(question.text), question.focus
        is_for_one = bool(question.mentions) and all(each.after == "for" for each in question.mentions)
        if is_for_one and says(line, "any_one", "browse"):
            needs, focus = needs_in(line), []
        elif not question.mentions and says(line, "any_one", "seeking"):
            needs = question.needs
        else:
            return None
        # "Is there a blue one?" is about its options, and "which one is lighter?" about those just listed.
        is_option = len(focus) == 1 and choose(focus[0].variants, line).is_specific
        if not needs or (not says(line, "seeking") and (is_option or len(focus) > 1)):
            return None
        alike = shortlist(self._like(focus), needs)
        if found := self._anywhere(needs, question.listings if is_for_one else ()) if alike.unmet else alike:
            return self.browser.listed(found, "products.range")
        return self.browser.search(question) if focus and says(line, "seeking") else None

    def _anywhere(self, needs: Sequence[Need], besides: Sequence[Listing]) -> Shortlist | None:
        """In the whole range, one sentence must meet the needs: `dry` and `skin` apart are chance."""
        found = shortlist([each for each in self.catalogue.listings.values() if each not in besides], needs)
        sure = [] if found.unmet else [each for each in found.listings if meets_at_once(each, needs)]
        return found._replace(listings=sure) if sure else None

    def _like(self, listings: Sequence[Listing]) -> list[Listing]:
        """Those of the same kind, or of the same category where a product is the only one of its kind."""
        kin = {other for each in listings for other in self.catalogue.kin_of(each)}
        categories = {each.category for each in kin if each.category} if kin <= set(listings) else set()
        return in_order(
            kin.union(each for each in self.catalogue.listings.values() if each.category in categories)
        )


def _needs_of(question: Question) -> list[Need]:
    """`Which one can, then?` is finished by the question before it."""
    if question.needs:
        return question.needs
    if question.previous and says(asking_line(question.text), "unfinished"):
        return question.previous.needs
    return replace(question, plain=question.plain.replace("\n", " ")).needs
