"""Answers a question that asks for a product, as `anything similar?` does, and not about the one in focus."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from support_bot.knowledge.products.answer import ProductAnswer
from support_bot.knowledge.products.browsing import Browser, meets_at_once
from support_bot.knowledge.products.catalogue import Catalogue, Listing
from support_bot.knowledge.products.clauses import asking_line, asks_about_it
from support_bot.knowledge.products.facts import FactTeller
from support_bot.knowledge.products.mentions import Mention
from support_bot.knowledge.products.needs import Need, Shortlist, needs_in, shortlist
from support_bot.knowledge.products.pages import own_facts
from support_bot.knowledge.products.question import Question
from support_bot.knowledge.products.stock import MOST_LISTED
from support_bot.knowledge.products.variants import choose
from support_bot.knowledge.products.words import PARTS, says, stems

_AFTER_OTHER = re.compile(r"\b(?:an)?other (\w+)")


@dataclass(frozen=True)
class Searcher:
    catalogue: Catalogue
    browser: Browser
    facts: FactTeller

    def answer(self, question: Question) -> ProductAnswer | None:
        """None if it is not such a question."""
        line = asking_line(question.text)
        if asks_about_it(question.text):
            return None
        if question.kind and question.partners:
            return self._to_go_with(question.partners, question.kind, question)
        if says(line, "other") or (says(line, "unfinished") and (question.kind or says(line, "any_one"))):
            return self._others(question)
        if not question.kind:
            return self._by_description(question)
        if carried := _needs_carried_over(question):
            return self.browser.among(question.listings, carried)
        found = shortlist(question.listings, question.needs)
        is_found = len(question.listings) > 1 and found.met and not found.unmet
        return self.browser.listed(found, "products.range") if is_found else None

    def _to_go_with(self, partners: Sequence[Listing], kind: Mention, question: Question) -> ProductAnswer:
        """Those whose pages name it, or else all of the kind."""
        others = [each for each in question.listings if each not in partners] or question.listings
        if len(partners) == 1:
            partner, noun = partners[0], kind.words[-1].stem
            found = shortlist(others, needs_in(partner.name))
            if found.met and not found.unmet:
                return self.browser.listed(found, "products.range")
            # A lamp's own page may say which bulb it takes.
            if noun in PARTS and (told := [each for each in own_facts(partner) if noun in stems(each.text)]):
                return self.facts.quoted(partner, told[:1])
        answer = self.browser.among(others, question.needs)
        unsure = self.browser.say("products.no_pairing", names=[each.name for each in partners[:MOST_LISTED]])
        return answer if answer.is_declined else replace(answer, text=f"{unsure} {answer.text}")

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
            return self.browser.no_other([each for each in seen if each in alike] or seen)
        if found.unmet and not found.met:
            return self.browser.no_match(found, seen)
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
        """Those of the same kind and category, or the whole category if there are no others of the kind."""
        categories = {each.category for each in listings}
        beside = [each for each in self.catalogue.listings.values() if each.category in categories]
        kin = {other for each in listings for other in self.catalogue.kin_of(each)}
        alike = [each for each in beside if each in kin]
        return beside if all(categories) and set(alike) <= set(listings) else alike


def _needs_carried_over(question: Question) -> list[Need]:
    """`Which ink should I get?` is for what was just asked of one of the inks."""
    previous = question.previous
    if question.needs or not previous or not question.says("choice") or previous.says("elsewhere"):
        return []
    return [] if set(previous.listings).isdisjoint(question.listings) else previous.needs


def _needs_of(question: Question) -> list[Need]:
    """`Which one can, then?` is finished by the question before it."""
    if question.needs:
        return question.needs
    if question.previous and says(asking_line(question.text), "unfinished"):
        return question.previous.needs
    return replace(question, plain=question.plain.replace("\n", " ")).needs
