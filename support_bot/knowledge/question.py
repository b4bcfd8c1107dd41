"""Reads what a customer asks, through typos, stories and follow-ups."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from support_bot.encoder import Encoder, Vectors, unit
from support_bot.knowledge.claims import bare_claim
from support_bot.knowledge.gist import Gist, gist_reader
from support_bot.knowledge.index import Index
from support_bot.knowledge.places import Place, destination_names, destinations_in, place_stems, places_in
from support_bot.knowledge.sentences import ADDRESS, AMOUNT, PERIOD, PRICE
from support_bot.knowledge.terms import (
    FILLER,
    NARROW_SUBJECTS,
    stem,
    stems,
    subject_words,
    subjects_in,
    words,
)

# The most sentences of a message that are searched for. Each costs a pass of the encoder.
MOST_PARTS = 4
LONGEST_PART = 1000
RUN_ON_WORDS = 18
LONGEST_FOLLOW_UP = 12
SHORTEST_SLIP = 4

_PART_END = re.compile(r"(?<=[.!?])\s+|\n+")
# Where a question begins in a story that has no full stops.
_RUN_ON = re.compile(
    r"\s(?=how (?:long|much|many|do|can)\b|(?:can|could|do|will) (?:i|we|you)\b"
    r"|is (?:it|there)\b|what ?i?s\b)",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"\?|^(?:how|what|whats|when|where|which|who|why|can|could|do|does|is|are|will|would|should|may)\b"
    r"|\b(?:wondering|to know|tell me|let me know)\b",
    re.IGNORECASE,
)
_OPENER = re.compile(
    r"^\W*(?:(?:ok|okay|oh|ah|thanks|great|nice|cool|perfect|lovely|and|also|but|so|or|then)\b\W*)*",
    re.IGNORECASE,
)
_POLITE_REQUEST = re.compile(r"(?:can|could|would) you\b", re.IGNORECASE)
_ELLIPTIC = re.compile(
    r"(?:(?:what|how) about|(?:what |even )?if|same|to|for|in|from|with|by|on|after)\b", re.I
)
# Asks how far the last answer reaches.
_EXTENDS = re.compile(r"\w+ (?:that|this|it) (?:also |still )?(?:include|apply|count|go for)\b", re.I)
_MEASURES = ("cost", "duration")
# Subjects that narrow the last question, where any other replaces it.
_DETAILS = {*_MEASURES, "abroad", "express"}
# The refund policy answers "a refund or store credit?" and "am I refunded when it's back?" without these.
_PART_OF_A_REFUND = frozenset(("store_credit", "restock"))
_POINTS_BACK = frozenset(["it", "that", "this", "they", "them", "those", "these", "there", "one"])
_CASE_WORDS = stems(
    "order number reference request ticket case query enquiry inquiry complaint issue problem question "
    "status progress news reply response answer heard back anyone looked happening going find remember forgot"
)


@dataclass(frozen=True)
class Question:
    text: str
    vector: Vectors
    gist: Gist
    stems: frozenset[str]
    # Each subject, with the stems that name it.
    subjects: dict[str, set[str]]
    # Where a parcel would go.
    places: frozenset[Place]
    # The question that this one follows up.
    earlier: "Question | None" = None
    # The subjects of a claim about a policy.
    claimed: frozenset[str] = frozenset()
    # The terms of the whole message, if this is one sentence of it.
    story: frozenset[str] = frozenset()

    def without_subjects(self) -> "Question":
        earlier = self.earlier and self.earlier.without_subjects()
        return replace(self, subjects={}, earlier=earlier)

    def terms_for(self, word: str) -> set[str]:
        """Every term that would cover one of its stems."""
        return {word, *(f"#{name}" for name, named in self.subjects.items() if word in named)}

    @property
    def figures(self) -> list[re.Pattern[str]]:
        """The kinds of fact that it asks for, as patterns that find them."""
        asked = (
            (AMOUNT, "cost" in self.subjects),
            (PRICE, "cost" in self.subjects and "free" not in self.stems),
            (PERIOD, "duration" in self.subjects or "when" in words(self.text)),
            (ADDRESS, {"where", "address"}.intersection(words(self.text))),
        )
        return [pattern for pattern, is_asked in asked if is_asked]

    @property
    def terms(self) -> frozenset[str]:
        return self.stems | {f"#{subject}" for subject in self.subjects}

    @property
    def narrow(self) -> frozenset[str]:
        """The subjects of which an answer must name one."""
        named = NARROW_SUBJECTS.intersection(self.subjects)
        return (named - _PART_OF_A_REFUND if "refund" in self.subjects else named) or self.claimed

    @property
    def is_vague(self) -> bool:
        """It speaks of the customer's own case, without saying what that is about."""
        return bool(self.stems) and self.stems <= _CASE_WORDS and not (self.subjects or self.earlier)


def readings(query: str, previous: str, index: Index, encoder: Encoder) -> Iterator[list[Question]]:
    """The ways to read a message, in groups, likeliest first. A plain question has one."""

    def read(text: str) -> Question:
        text = _respelled(text[:LONGEST_PART], index, encoder)
        vector = encoder.encode(text)
        gist = gist_reader(encoder).read(text, vector)
        subjects, places = subjects_in(text), destinations_in(text)
        if places and index.home:
            subjects.pop("abroad", None)
            if any(index.home not in place for place in places):
                subjects["abroad"] = place_stems(text)
        return Question(text, vector, gist, frozenset(stems(text)), subjects, places)

    if previous.strip() and _follows_up(query):
        new = _OPENER.sub("", query)
        yield [_continued(read(new), read(previous), is_condition="if" in words(new)[:3])]
        if not _own_words(new):
            return
    query = _with_destination(query, previous)
    parts = [part for part in _parts(query) if stems(part)]
    if len(parts) > 1:
        asking = [part for part in parts if _ASKS.search(part)] or parts
        # Read alone, "and how long does it take?" would lose what it is about.
        asking = [part for part in asking if not _leans_on_context(part)] or asking
        whole = read(query)
        own = map(read, asking[-MOST_PARTS:])
        yield [whole, *(replace(each, story=whole.terms, places=each.places or whole.places) for each in own)]
    elif parts or (_ASKS.search(query) and not points_back(query)):
        yield [read(query)]
    claim = bare_claim(query[-LONGEST_PART:])
    if claim and (about := frozenset(subjects_in(claim)).difference(_MEASURES)):
        yield [replace(read(f"Policy: {claim}"), claimed=about)]


def points_back(query: str) -> bool:
    """Whether it is short, and has a word such as "it" that may stand for something said earlier."""
    said = words(query)
    return len(said) <= LONGEST_FOLLOW_UP and not (_POINTS_BACK - {"there"}).isdisjoint(said)


def leans_back(query: str) -> bool:
    """Whether it asks more about something that it calls "it" or "that"."""
    return points_back(query) and _follows_up(query)


def only_measures(query: str) -> bool:
    """Whether it asks for no more than a price, a time or a way: "how long does it take?"."""
    return not _own_words(_OPENER.sub("", query))


def only_urges(query: str) -> bool:
    """Whether it just repeats a request made before it: "how do I do that?", "can you send one?"."""
    rest = _OPENER.sub("", query)
    return leans_back(rest) and bool(not stems(rest) or _POLITE_REQUEST.match(rest))


def within_a_return(query: str) -> str:
    """While a return is being set up, postage means return postage, unless more is said."""
    subjects = subjects_in(query).keys()
    if "shipping" in subjects and subjects <= {"shipping", "cost", "payment"} and not destinations_in(query):
        return f"{query.rstrip('?!. ')} for a return?"
    return query


def _with_destination(query: str, previous: str) -> str:
    """A further question on delivery is about the place that the last one named."""
    subjects = subjects_in(query).keys()
    is_on_delivery = subjects & {"shipping", "express"} and subjects <= {"shipping", "express", *_MEASURES}
    if not is_on_delivery or places_in(query) or not (names := destination_names(previous)):
        return query
    return f"{query.rstrip('?!. ')} to {' and '.join(names)}?"


def _parts(query: str) -> Iterator[str]:
    for sentence in _PART_END.split(query):
        yield from _RUN_ON.split(sentence) if len(sentence.split()) > RUN_ON_WORDS else [sentence]


def _continued(new: Question, earlier: Question, is_condition: bool) -> Question:
    """A follow-up, blended with the question that it follows."""
    subjects, weight = new.subjects, 0.6
    if subjects.keys() <= _DETAILS:
        kept = {name: named for name, named in earlier.subjects.items() if name not in _MEASURES}
        subjects, weight = kept | subjects, 1.0
    gist = Gist(new.gist.themes + weight * earlier.gist.themes, new.gist.aims)
    # "Even if it is opened?" asks the last question again.
    asked = new.stems | earlier.stems if is_condition else new.stems
    vector = unit(new.vector + weight * earlier.vector)
    return Question(new.text, vector, gist, asked, subjects, new.places or earlier.places, earlier)


def _follows_up(query: str) -> bool:
    """Whether it needs the last question to make sense, as "and to Canada?" and "is it free?" do."""
    rest = _OPENER.sub("", query)
    said, content = words(rest), stems(rest)
    if not said or len(said) > LONGEST_FOLLOW_UP:
        return False
    if _EXTENDS.match(rest):
        return True
    if _ELLIPTIC.match(rest):
        return len(content) <= 3
    is_fragment = not _ASKS.match(rest) and said[0] not in ("i", "my") and len(said) <= 3
    if is_fragment:
        return bool(content) and (query.rstrip().endswith("?") or "and" in words(query)[:2])
    own = _own_words(rest)
    if _POINTS_BACK.isdisjoint(said[1:]) or "there" in said[:2]:
        return not own and (bool(content) or said[0] in ("how", "when", "where")) and "you" not in said[-1:]
    return len(own) <= 1 and bool(_ASKS.search(rest))


def _leans_on_context(part: str) -> bool:
    return "it" in words(part) and _follows_up(part) and subjects_in(part).keys() <= set(_MEASURES)


def _own_words(text: str) -> set[str]:
    """What a question is about. `How long does it take?` has nothing; `How long is shipping?` has."""
    measures = (named for name, named in subjects_in(text).items() if name in _MEASURES)
    return stems(text).difference(("last", "work", "normal", "usual"), *measures)


def _respelled(text: str, index: Index, encoder: Encoder) -> str:
    """Mends a word that is not English, and is one slip away from a word of the shop's."""

    def mend(match: re.Match[str]) -> str:
        word = match[0].lower()
        if word in FILLER or word in _subject_words() or stem(word) in index.counts or _knows(encoder, word):
            return match[0]
        if listed := _one_slip_from(word, _subject_words()):
            return listed
        written = _one_slip_from(stem(word), index.by_initial.get(word[0], []))
        return written if written and _knows(encoder, written) else match[0]

    return re.sub(r"\b[A-Za-z]{5,20}\b(?!['’])", mend, text)


def _one_slip_from(word: str, known: Sequence[str]) -> str | None:
    """With the same first letter. A short word, such as "lag", is one slip from too many."""
    found = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=1)
    return found[0] if found and found[0][0] == word[0] and len(word) >= SHORTEST_SLIP else None


def _knows(encoder: Encoder, word: str) -> bool:
    """Whether it is a real word. Its stem counts, or "leggings" would be taken as a slip for "logging"."""
    return any(map(encoder.knows, (word, word.removesuffix("s"), stem(word))))


@cache
def _subject_words() -> tuple[str, ...]:
    return tuple(sorted(subject_words()))
