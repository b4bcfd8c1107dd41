"""Works out which of a shop's sentences apply where the customer wants a parcel to go."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from babel.core import get_global
from babel.numbers import get_territory_currencies

from support_bot.knowledge.places import OUTLYING, Place, country_of, places_in, speaks_of_elsewhere
from support_bot.knowledge.sentences import Sentence


@dataclass(frozen=True)
class Region:
    """The places that a question names, as the shop's articles know them."""

    # For each place, the smallest area around it that the articles name: "EU" for Spain, perhaps.
    areas: frozenset[str] = frozenset()
    # Any area around them.
    around: frozenset[str] = frozenset()
    # The shop's own country, if its settings or articles give it away.
    home: str | None = None
    is_abroad: bool = False

    def names(self, sentence: Sentence) -> bool:
        """Whether the sentence speaks of this region, by name or as the rest of the world."""
        if self.areas:
            return any(place[0] in self.areas for place in sentence.places)
        return self.is_abroad and sentence.is_about_elsewhere

    def excludes(self, sentence: Sentence) -> bool:
        """Whether the sentence is only about somewhere else."""
        if not self.around or self.names(sentence):
            return False
        if sentence.is_for_the_mainland and self.areas and self.areas <= OUTLYING:
            return True
        if sentence.is_about_elsewhere:
            return not self.is_abroad
        return bool(sentence.places) and all(place[0] not in self.around for place in sentence.places)

    def has_rate(self, sentence: Sentence) -> bool:
        """Whether a rate applies here. One that names no place is for the shop's own country."""
        is_for_home = not (self.names(sentence) or sentence.is_about_elsewhere)
        return not (self.excludes(sentence) or (self.is_abroad and is_for_home))

    def is_unasked(self, sentence: Sentence) -> bool:
        """Whether no place was named, and the sentence is for somewhere other than most customers live."""
        is_local = any(self.home in place for place in sentence.places)
        return not (self.around or is_local) and bool(sentence.places or sentence.is_about_elsewhere)


def region_of(places: frozenset[Place], sentences: Iterable[Sentence], home: str | None) -> Region:
    if not places:
        return Region(home=home)
    named = {place[0] for sentence in sentences for place in sentence.places}
    areas = {area for place in places if (area := next(filter(named.__contains__, place), None))}
    # If the shop's country is unknown, a customer who names only a state is taken to live in it.
    is_abroad = any(home not in place if home else not place[0].islower() for place in places)
    return Region(frozenset(areas), frozenset().union(*places), home, is_abroad)


def likely_countries(currency: str, time_zone: str) -> list[str]:
    """The codes of the countries where a shop with these settings may be."""
    using = [
        code for code in get_global("territory_currencies") if currency in get_territory_currencies(code)
    ]
    # A currency's code begins with its country's, unless many share it.
    likeliest = get_global("zone_territories").get(time_zone), currency[:2]
    return next(([code] for code in likeliest if code in using), using)


def home_country(sentences: Sequence[Sentence], countries: Sequence[str]) -> str | None:
    """Of `countries`, if any are given, the one named most, apart from in what is said of sending abroad."""
    if len(countries) == 1:
        return countries[0]
    counts: Counter[str] = Counter()
    for sentence in sentences:
        text = f"{sentence.headings[-1]}. {sentence.text}"
        if not speaks_of_elsewhere(text) or "outside" in sentence.text:
            counts.update(sorted({country for place in places_in(text) if (country := country_of(place))}))
    return next((code for code, _ in counts.most_common() if code in countries or not countries), None)
