"""From a customer's words to an answer: first the passage, then the sentence, then its conditions."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from operator import itemgetter

from support_bot.encoder import Encoder
from support_bot.knowledge.answers import as_hit, compose
from support_bot.knowledge.article import Hit
from support_bot.knowledge.charts import notes_on, rows_asked_for
from support_bot.knowledge.choice import FURTHEST_BEHIND, Option, options
from support_bot.knowledge.entries import Entry
from support_bot.knowledge.evidence import PARAPHRASE, weigh
from support_bot.knowledge.headlines import gives_dispatch_time, gives_the_window, headline_for
from support_bot.knowledge.index import Index
from support_bot.knowledge.lessons import Lessons
from support_bot.knowledge.places import destinations_in
from support_bot.knowledge.question import Question, points_back, readings
from support_bot.knowledge.ranking import (
    Ranked,
    confidence,
    contenders,
    is_close_call,
    is_related,
    ranked,
    scale_for,
    with_literal_first,
)
from support_bot.knowledge.regions import Region, region_of

# A sentence that scores this close to the best may be the one that was meant, so it is given too.
CLOSE_SECOND = 1.0
# An article of up to this many passages is read in full for its best sentence.
SHORT_ARTICLE = 24
_DELIVERY = frozenset(("#shipping", "#abroad", "#express"))
_OF_ANY_PURCHASE = frozenset(
    ("#returns", "#refund", "#exchange", "#cancel", "#warranty", "#shipping", "#tracking")
)
_NOT_DELIVERY = frozenset(("returns", "refund", "exchange", "cancel", "warranty", "store", "sizing"))


class Search:
    """One search of one index. `among` names topics or article ids."""

    def __init__(self, index: Index, encoder: Encoder, lessons: Lessons, among: Collection[str] = ()) -> None:
        self._lessons = lessons
        self._index, self._encoder, self._among = index, encoder, among
        self._scale = scale_for(index)

    def answer(self, query: str, previous: str = "", has_context: bool = False) -> Hit | None:
        is_elliptic = has_context and points_back(query)
        earlier = None
        for questions in readings(query, previous, self._index, self._encoder):
            if hit := self._from_chart(questions[0]):
                return hit
            earlier = earlier or questions[0].earlier
            leaders = [
                (confidence(found), asked, found) for asked in questions if (found := self._ranked(asked))
            ]
            if leaders:
                strength, asked, found = max(leaders, key=itemgetter(0))
                if hit := self._from_headline(asked, found):
                    return hit
                if (
                    strength > self._scale.threshold
                    and is_related(found[0], is_elliptic=is_elliptic)
                    and not (is_elliptic and earlier and _strays(found[0].entry, asked, earlier))
                    and not is_close_call(found, self._lessons.extra_lead)
                ):
                    return self._from_sentences(asked, found)
        return None

    def sequel(self, query: str, previous: str, heading: str) -> Hit | None:
        """The section that answered `previous` needs only to speak to the new question."""
        (asked,) = next(readings(query, previous, self._index, self._encoder))
        same = [each for each in self._ranked(asked) if each.entry.passage.heading == heading]
        hit = (same and self._from_sentences(asked, same)) or self.answer(query, previous, has_context=True)
        lacks_figure = hit and asked.figures and not any(each.search(hit.passage) for each in asked.figures)
        return None if lacks_figure else hit

    def closest(self, query: str) -> list[Hit]:
        found = [(asked, each) for asked in self._questions(query) for each in self._ranked(asked)]
        asked_for = {id(each): asked for asked, each in found}
        near = contenders([each for _, each in found], self._scale)
        return [hit for each in near if (hit := self._from_sentences(asked_for[id(each)], [each]))]

    def candidates(self, query: str) -> Iterator[Hit]:
        """Every answer, best first. None repeats a sentence that an earlier one led with or added."""
        questions = self._questions(query)
        scored: list[tuple[float, Question, Option, Region]] = []
        for asked in questions:
            if found := self._ranked(asked, strict=False):
                region = self._region(asked, found)
                choices = options(asked, [each[:2] for each in found], region)
                # The scores of different parts of a message compare only by how well each part is answered.
                scored += [(each.score + found[0].strength / 3, asked, each, region) for each in choices]
        said = ""
        if hit := self.answer(query):
            said = hit.passage
            yield hit
        for _, asked, option, region in sorted(scored, key=lambda each: -each[0]):
            if option.sentence.text not in said:
                hit = self._hit(asked, [option], region)
                said += hit.passage
                yield hit

    def is_for_elsewhere(self, quote: str, query: str) -> bool:
        """Whether it has a sentence on delivery that does not hold where the query wants a parcel to go."""
        if not (places := destinations_in(query)):
            return False
        entries = (entry for article in self._index.by_article.values() for entry in article)
        sentences = [each for entry in entries if _DELIVERY & entry.terms for each in entry.passage.sentences]
        region = region_of(places, sentences, self._index.home)
        return any(each.text in quote and not region.has_rate(each) for each in sentences)

    def sentence_options(self, asked: Question, found: list[Ranked]) -> tuple[list[Option], Region]:
        """The sentences that could answer, best first, if the first of `found` is on the subject."""
        leader = found[0].entry
        region = self._region(asked, found)
        passages = self._passages(found)
        if self._is_about_delivery(asked, leader) and region.around:
            choices = options(asked, passages, region)
            on_delivery = [each for each in choices if _DELIVERY & each.entry.terms]
            rates = [each for each in on_delivery if region.has_rate(each.sentence)]
            # A limit with none of the question's words is most likely on other goods.
            return sorted(rates, key=lambda each: each.sentence.is_a_limit and not each.clues.words), region
        own = [each for each in passages if each[1].answer == leader.answer]
        return options(asked, own, Region(home=region.home)), Region(home=region.home)

    def _questions(self, query: str) -> list[Question]:
        return next(readings(query, "", self._index, self._encoder), [])

    def _ranked(self, asked: Question, strict: bool = True) -> list[Ranked]:
        advice = self._lessons.advice(asked.text, asked.vector)
        weighed = weigh(asked, self._index, self._among, advice.favoured, strict)
        return with_literal_first(ranked(weighed, self._scale.weights, advice.gain))

    def _region(self, asked: Question, found: list[Ranked]) -> Region:
        articles = dict.fromkeys(each.entry.article for each in found if _DELIVERY & each.entry.terms)
        sentences = (each for article in articles for each in self._index.sentences(article))
        return region_of(asked.places, sentences, self._index.home)

    def _is_about_delivery(self, asked: Question, leader: Entry) -> bool:
        """In "I'm in Spain, can I return it?", the place does not decide which rates apply."""
        return bool(_DELIVERY & leader.terms) and _NOT_DELIVERY.isdisjoint(asked.subjects)

    def _from_headline(self, asked: Question, found: list[Ranked]) -> Hit | None:
        """Unless staff have taught the question, or the shop has put it in nearly the same words."""
        leader, headline = found[0], self._index.is_retail and headline_for(asked)
        is_their_own = leader.entry.passage.heading.endswith("?") and leader.evidence.similarity > PARAPHRASE
        if not headline or leader.gain > 0 or is_their_own:
            return None
        region = self._region(asked, found)
        choices = options(asked, self._passages(found), region)
        lead = next(
            (each for each in choices if headline(each.sentence) and region.has_rate(each.sentence)), None
        )
        if not lead:
            return None
        if headline is gives_the_window:
            # What cannot be returned limits a question on refunds too.
            return self._hit(replace(asked, subjects={"returns": set()} | asked.subjects), [lead], region)
        # The time in transit runs from dispatch, so it is half of the answer.
        dispatch = [each for each in choices if gives_dispatch_time(each.sentence)]
        return self._hit(asked, [lead, *dispatch[:1]], region)

    def _passages(self, found: list[Ranked]) -> list[tuple[float, Entry]]:
        """With the rest of the leader's article, if it is short."""
        passages = {id(each.entry.passage): each[:2] for each in reversed(found)}
        if len(whole := self._index.by_article[found[0].entry.article]) <= SHORT_ARTICLE:
            passages = {id(e.passage): (found[0].strength - FURTHEST_BEHIND, e) for e in whole} | passages
        return list(passages.values())

    def _from_sentences(self, asked: Question, found: list[Ranked]) -> Hit | None:
        choices, region = self.sentence_options(asked, found)
        if not choices and self._lessons.covers(asked.places, found[0].entry.article):
            # Staff have said that the article applies there, though it does not name the place.
            choices, region = self.sentence_options(replace(asked, places=frozenset()), found)
        if not choices:
            return None
        best = choices[0]
        close = [
            each
            for each in choices[1:3]
            if each.score > best.score - CLOSE_SECOND and _adds_to(best, each, asked)
        ]
        return self._hit(asked, [best, *close], region)

    def _hit(self, asked: Question, leads: list[Option], region: Region) -> Hit:
        entry = leads[0].entry
        article = self._index.sentences(entry.article)
        own = [each.sentence for each in leads if each.entry.article == entry.article]
        said = compose(asked, own, article, region)
        return as_hit(asked, entry, said, is_partial=len(said) < len(article))

    def _from_chart(self, asked: Question) -> Hit | None:
        found = [
            (entry, rows)
            for entry, chart in self._index.charts(self._among)
            if (rows := rows_asked_for(asked.text, chart))
        ]
        if not found:
            return None
        entry, rows = max(found, key=lambda each: each[0].similarity(asked.vector))
        notes = notes_on(rows, self._index.sentences(entry.article))
        return as_hit(asked, entry, [*rows, *notes], is_partial=True)


def _strays(entry: Entry, asked: Question, earlier: Question) -> bool:
    """Whether it has left what "it" stands for. A few matters, such as returns, concern anything."""
    return entry.terms.isdisjoint(earlier.terms | (asked.terms & _OF_ANY_PURCHASE))


def _adds_to(best: Option, second: Option, asked: Question) -> bool:
    """A sentence of another section must speak to a part of the question that the best one leaves out."""
    first, other = best.sentence, second.sentence
    left_out = asked.terms - first.terms - first.heading_terms
    is_wanted = other.headings == first.headings or bool(left_out & (other.terms | other.heading_terms))
    return second.entry.answer == best.entry.answer and is_wanted
