"""Decides what a clause asks for, if anything, from the classifier's scores."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace

from support_bot.classifier import NONE
from support_bot.classifier.scoring import Classifier, Guess
from support_bot.knowledge.terms import NARROW_SUBJECTS, subjects_in
from support_bot.understanding.hazards import close_ups, mentions_harm
from support_bot.understanding.intents import AGENTS
from support_bot.understanding.parts import Part, is_question
from support_bot.understanding.requests import ASIDES

# Each further clause is another chance to hear what is not there, so a further request has to be this clear.
CLEAR = 0.5
# Without examples of storytelling to learn from, more of a story sounds like a request.
CLEAR_WITHOUT_BUILT_INS = 0.75
_FAIRLY_CLEAR = 0.4
_NEEDS_A_PERSON = ("human", "legal", "fraud")
# What customers tell of, and expect to have dealt with, without asking in so many words.
_REPORTS = (
    "refund",
    "lost_parcel",
    "duplicate_charge",
    "troubleshooting",
    "upset",
    "change_address",
    "change_order",
    "exchange",
    "return_item",
    "cancel_order",
)
_CLEAR_REPORT = 0.65
# How much of a score comes from the text without its products' names.
MASKED = 0.5
PLAUSIBLE = 0.15
# A cosine. Below it, no example is on the same subject.
RELATED = 0.35
_OWN_SUBJECT = 0.6
_OWN_HEAD_START = 0.15
# A missed injury costs far more than a needless ticket, so beside a word of harm this much will do.
_LIKELY_HARM = 0.27
_CLEAR_HARM = 0.42
_CLEAR_CLOSE_UP = 0.7


class Judge:
    def __init__(self, classifier: Classifier, *, built_in: bool, mask: Callable[[str], str] = str) -> None:
        """`mask` puts a neutral word in place of each product's name."""
        self._mask = mask
        self._classifier = classifier
        self._built_in = built_in
        self._clear = CLEAR if built_in else CLEAR_WITHOUT_BUILT_INS

    def rank(self, text: str) -> list[Guess]:
        ranked = self._classifier.rank(text)
        if (masked := self._mask(text)) != text:
            # A product's name can outweigh the rest of a clause. It can also be what makes a report alarming.
            plain = {guess.intent: guess for guess in self._classifier.rank(masked)}
            ranked = [
                replace(guess, score=guess.score + MASKED * (plain[guess.intent].score - guess.score))
                if guess.intent != "safety" or not mentions_harm(masked)
                else guess
                for guess in ranked
            ]
            ranked.sort(key=lambda guess: -guess.score)
        if not self._built_in or ranked[0].intent not in ("question", NONE):
            return ranked
        # These two cover every subject, so they give way to an intent that the shop made for this one.
        shops = [guess for guess in ranked if guess.intent not in AGENTS and guess.intent != NONE]
        own = max(shops, key=lambda guess: guess.similarity, default=None)
        if own and own.similarity >= max(_OWN_SUBJECT, ranked[0].similarity - _OWN_HEAD_START):
            return [replace(own, score=ranked[0].score), *(guess for guess in ranked if guess is not own)]
        return ranked

    def asked(self, parts: list[Part], whole: list[Guess]) -> dict[int, Guess]:
        """What each part asks for, by its place in the message. Most parts of a story ask for nothing."""
        overall = self._choose(" ".join(part.text for part in parts), whole)
        if len(parts) == 1:
            guess = self._buried_harm(parts[0], whole) or overall
            return {0: guess} if guess else {}

        ranked = {text: self.rank(text) for text in {part.text for part in parts}}
        heard = {
            place: guess for place, part in enumerate(parts) if (guess := self._hear(part, ranked[part.text]))
        }
        asked = {place: guess for place, guess in heard.items() if self._stands(guess, overall)}
        if self._built_in:
            asked, overall = _without_the_story(parts, heard, asked, overall, _find(whole, "safety"))

        if overall and _adds_to(asked.values(), overall):
            # No clause says it alone, so it goes to the free clause that comes closest.
            free = [at for at in range(len(parts)) if at not in asked or asked[at].intent in ASIDES]
            if asked and overall.intent == "question":
                free = [at for at in free if is_question(parts[at].text)]
            closeness = [_find(ranked[part.text], overall.intent).score for part in parts]
            if places := free or ([0] if overall.intent == "safety" else []):
                asked[max(places, key=closeness.__getitem__)] = overall
        if self._built_in and any(guess.intent == "question" for guess in asked.values()):
            asked = _further_questions(parts, ranked) | asked
        wanted = [place for place, guess in heard.items() if _wants_something(guess)]
        if self._built_in and wanted and not any(map(_wants_something, asked.values())):
            likeliest = max(wanted, key=lambda place: heard[place].score)
            asked[likeliest] = heard[likeliest]
        return asked

    def candidates(self, ranked: list[Guess]) -> tuple[str, ...]:
        if ranked[0].intent == NONE:
            return ()
        plausible = [guess for guess in ranked if guess.score >= PLAUSIBLE and guess.similarity >= RELATED]
        return tuple(guess.intent for guess in plausible if guess.intent not in {NONE, *ASIDES})[:3]

    def _stands(self, guess: Guess, overall: Guess | None) -> bool:
        if guess.intent == "safety" or (overall and guess.intent == overall.intent):
            return True
        return guess.score >= (_FAIRLY_CLEAR if guess.intent in _NEEDS_A_PERSON else self._clear)

    def _hear(self, part: Part, ranked: list[Guess]) -> Guess | None:
        guess = self._buried_harm(part, ranked) or self._choose(part.text, ranked)
        return None if guess and guess.intent == "question" and not is_question(part.text) else guess

    def _choose(self, text: str, ranked: list[Guess]) -> Guess | None:
        if self._built_in:
            safety = _find(ranked, "safety")
            enough = _LIKELY_HARM if ranked[0].intent != NONE and mentions_harm(text) else _CLEAR_HARM
            if safety.score >= enough and not _only_asks(text, ranked):
                return safety
            ranked = [guess for guess in ranked if guess is not safety]
        top = ranked[0]
        return top if top.intent != NONE and self._classifier.is_sure(top) else None

    def _buried_harm(self, part: Part, ranked: list[Guess]) -> Guess | None:
        if not self._built_in or ranked[0].intent == "safety":
            return None
        guesses = (_find(self._classifier.rank(words), "safety") for words in close_ups(part.text)[:2])
        return next((guess for guess in guesses if guess.score >= _CLEAR_CLOSE_UP), None)


def _find(ranked: list[Guess], intent: str) -> Guess:
    return next(guess for guess in ranked if guess.intent == intent)


def _further_questions(parts: list[Part], ranked: dict[str, list[Guess]]) -> dict[int, Guess]:
    """Beside one question, another sentence that asks about a policy needs less to count as a second."""
    sentences = Counter(part.sentence for part in parts)
    return {
        place: guess
        for place, part in enumerate(parts)
        if sentences[part.sentence] == 1 and is_question(part.text) and not part.has_a_pronoun
        if NARROW_SUBJECTS.intersection(subjects_in(part.text))
        if (guess := _find(ranked[part.text], "question")).score >= PLAUSIBLE
    }


def _only_asks(text: str, ranked: list[Guess]) -> bool:
    """As "Does it sting the eyes?" does."""
    return ranked[0].intent in ("question", "stock") and is_question(text)


def _adds_to(asked: Collection[Guess], overall: Guess) -> bool:
    """Two requests, taken in at once, can sound faintly like a third."""
    if any(guess.intent == overall.intent for guess in asked):
        return False
    return (
        overall.intent == "safety" or overall.score >= _FAIRLY_CLEAR or not any(map(_wants_something, asked))
    )


def _wants_something(guess: Guess) -> bool:
    return guess.intent not in ASIDES and guess.intent != "upset"


def _without_the_story(
    parts: list[Part], heard: dict[int, Guess], asked: dict[int, Guess], overall: Guess | None, harm: Guess
) -> tuple[dict[int, Guess], Guess | None]:
    """Beside a clause that asks for something, the story around it has to be much clearer to count."""
    requests = {
        place: guess
        for place, guess in heard.items()
        if parts[place].asks and guess.score >= _FAIRLY_CLEAR and _wants_something(guess)
    }
    if not requests:
        return asked, overall
    is_harmless = harm.score < _LIKELY_HARM and not any(mentions_harm(part.text) for part in parts)
    # "It hasn't shipped, has it?" is often asked only on the way to a change.
    enough = (
        _FAIRLY_CLEAR if all(guess.intent == "order_status" for guess in requests.values()) else _CLEAR_REPORT
    )

    def counts(guess: Guess) -> bool:
        if guess.intent == "safety":
            return not is_harmless
        return guess.intent in _NEEDS_A_PERSON or (guess.intent in _REPORTS and guess.score >= enough)

    reports = {
        place: guess
        for place, guess in heard.items()
        if counts(guess) and (place in asked or guess.intent in _REPORTS)
    }
    return reports | requests, overall if overall and counts(overall) else None
