"""Cuts a message into clauses, each short enough to hold one request, and drops what it turns down."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from support_bot.understanding.hazards import mentions_harm

# The encoder averages over its input, so a request fades in anything much longer.
WINDOW_WORDS = 24

# A single line break before a small letter is more often a wrapped line than a new thought.
_SENTENCE_END = re.compile(
    r"(?<=[.!?;])(?<!\b[Nn]o\.(?= \d))(?<!\b[DM]r\.)\s+"
    r"|(?<=[a-z\d]:) (?=[a-z])|(?<=[a-z]{2}[.!?])(?=[A-Z])|\n(?![a-z])|\n\n"
)
_ASKING = (
    r"(?:what|when|where|which|why|who|how)(?:'?s)?"
    r"|is|are|am|do|does|did|can|could|will|would|has|have|may|should"
)
_OPENER = (
    rf"{_ASKING}|i|i'?m|i'?ve|i'd|we|you|your|my|mine|our|ours|the|it|it'?s|this|that|he|she|they"
    r"|there|now|please|pls|just|cancel|refund|return|change|send|give|get|tell|delete|close|track"
    r"|check|update|exchange|let|want|need|take|remove|swap|add|ship"
)
_JOIN = re.compile(
    rf"(?:,? (?:and also|and|but|so|plus|then|or|because|&),? |, | [-–—] )(?=(?:{_OPENER})\b)"
    r"|,? (?:and |oh and )?(?<!\bi )(?<!'d )(?<!\bwas )(?<!\bis )(?<!\bit )(?<!\byou )"
    r"(?:also|btw|by the way),? ",
    re.IGNORECASE,
)
_JOIN_IN_QUESTION = re.compile(_JOIN.pattern.replace("|or|", "|"), re.IGNORECASE)
_ONE_QUESTION = re.compile(rf"(?:{_ASKING})\b.*(?:\?| or (?:{_ASKING})\b.*)", re.IGNORECASE)
_SUPPOSING = re.compile(r"(?:(?:what|what happens|and|so|but) )?(?:if|in case|suppose|say)\b", re.IGNORECASE)
_QUESTION = re.compile(
    rf"\?|^(?:(?:and|also|so|but),? )?(?:{_ASKING})\b|\b(?:wonder\w*|to know|tell me|forgot\w*|policy)\b",
    re.IGNORECASE,
)
_REQUESTING = re.compile(
    r"\b(?:please|pl[sz]|kindly|(?:i|we)(?:'d| would| just| only| also)* (?:want|wanna"
    r"|need|like|wish|prefer|rather))\b"
    r"|^(?:just |so )?(?:cancel|refund|return|change|send|ship|swap|exchange|take|remove"
    r"|add|stop|make|need|want)\b",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:it|that|they|them)\b", re.IGNORECASE)

# The encoder barely hears "not", so "don't cancel it" has to go before it is read.
_REFUSAL = (
    # "Don't" refuses only as an order or after "I", and not in "if you don't refund it".
    r"(?:^|(?<=[^\w\s])|(?<=[^\w\s] )|\b(?:i|we|please|pl[sz]|just|but|and|so|no|now|oh"
    r"|wait|actually|really) )"
    r"do ?n[o']?t"
    r"|\b(?:no need|no longer|not(?= (?:cancel|asking|looking|going|trying|after|here|threatening|an?)\b)"
    r"|(?:i|we) (?:was|were) going|(?:i|we) won'?t|rather (?:not|than)|(?:(?<=refund )"
    r"|(?<=money back ))than|instead of)"
)
_FILLER = (
    r"want|wanna|need|wish|require|really|actually|even|ask(?:ing)?|looking|going|trying|after|here|threatening"
    r"|to|for|an?|any|the|my|your|you|it|be|make|file|to get|do|speak|talk|with|involve|full|real|formal|me"
)
_REFUSED = (
    r"cancel\w*|refund\w*|money back|return\w*|send (?:\w+ )?back|exchang\w+|replac\w+|delet\w+|clos(?:e|ing)"
    r"|change|manager|supervisor|human|person|agent|escalat\w+|transfer|complain\w*|su(?:e|ing)|lawyer"
    r"|legal action|charge ?back|compensation|discount|voucher|credit|invoice"
)
_TURNED_DOWN = re.compile(
    rf"(?:\b(?:i|we|i'?m|i am|i'd|please|there'?s|there is) )?(?:{_REFUSAL})(?: (?:{_FILLER})){{0,6}}"
    rf" (?:{_REFUSED})\b"
    r"(?: (?!(?:i|just|but|and|only|please|instead|unless|until"
    r"|where|when|what|how|can|it (?:is|was|\w+ed)|cancel|refund)\b)"
    r"[\w#'-]+){0,4}",
    re.IGNORECASE | re.MULTILINE,
)
_PUNCTUATION = " ,.;:!-–—"


@dataclass(frozen=True)
class Part:
    text: str
    sentence: int

    @property
    def asks(self) -> bool:
        """Whether it is worded as a question or a request, and not as a part of the story."""
        return is_question(self.text) or bool(_REQUESTING.search(self.text))

    def refers_back_to(self, earlier: "Part") -> bool:
        """Whether a pronoun ties it to an earlier clause: "How fast is express, and what does it cost?"."""
        return self.sentence == earlier.sentence and self.has_a_pronoun

    @property
    def has_a_pronoun(self) -> bool:
        return bool(_PRONOUN.search(self.text))


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def without_refusals(text: str) -> str:
    """Leaves out what the customer says they do not want: "no need for a manager", "don't cancel it"."""
    text = text.replace("’", "'")
    kept = _TURNED_DOWN.sub(lambda refusal: refusal[0] if mentions_harm(refusal[0]) else "", text)
    return text if kept == text else kept.lstrip(_PUNCTUATION).rstrip(" ,")


def split(text: str) -> list[Part]:
    return [
        Part(window, number)
        for number, sentence in enumerate(_SENTENCE_END.split(text))
        for clause in _clauses(" ".join(sentence.split()))
        for window in _windows(clause.strip(" ,"))
        if any(character.isalnum() for character in window)
    ]


def _clauses(sentence: str) -> list[str]:
    # Cut up, "If it arrives broken, can I get a refund?" would report damage.
    if _SUPPOSING.match(sentence) and sentence.endswith("?"):
        return [sentence]
    # "Does it go to my card or do I get credit?" is one question.
    return (_JOIN_IN_QUESTION if _ONE_QUESTION.fullmatch(sentence) else _JOIN).split(sentence)


def _windows(clause: str) -> Iterator[str]:
    words = clause.split()
    step = WINDOW_WORDS // 2
    for start in range(0, max(len(words) - step, 1), step):
        yield " ".join(words[start : start + WINDOW_WORDS])
