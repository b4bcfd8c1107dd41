"""Turns text into words and the terms that they stand for, by the lists in words.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from Stemmer import Stemmer

from support_bot.llm.check.figures import FIGURE, in_digits, kind_of, spell

Terms = frozenset[str]

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
# Patterns are compiled on first use, as a shop with no model needs none of them.
_TOKEN = rf"{FIGURE}|(?P<word>[^\W\d_]+|[.!?;:,\n])"
_PLAIN = str.maketrans({"’": "'", "‘": "'", "–": "-", "‐": "-", "—": ", ", "&": " and ", "*": None})
_LONGEST_PHRASE = 4


@dataclass(frozen=True)
class Word:
    """A word, phrase, figure or mark. Its term is empty if it claims nothing."""

    text: str
    term: str = ""
    negates: bool = False
    is_limit: bool = False


def normalise(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().translate(_PLAIN)
    text = re.sub(r"(?m)^ *(?:[-•#]+ |\d{1,2}[.)] |step \d:)", "", re.sub(r"[^\S\n]+", " ", text))
    text = in_digits(text)
    for pattern, replacement in _LISTS["rewrites"].items():
        text = re.sub(pattern, replacement, text)
    return re.sub(r"(?<![\dm]) - (?!\d)", ", ", re.sub(" +", " ", text)).strip()


def read_words(normalised: str) -> Iterator[Word]:
    tokens = list(re.finditer(_TOKEN, normalised))
    texts = [token[0] for token in tokens]
    place = 0
    while place < len(tokens):
        length = 1
        if not tokens[place]["word"]:
            term, is_limit = spell(tokens[place])
            yield Word(texts[place], term, is_limit=is_limit)
        else:
            length, meaning = _longest_phrase(texts[place : place + _LONGEST_PHRASE])
            negates, term = meaning.split()[:1] == ["not"], re.sub("^not( |$)", "", meaning)
            yield Word(" ".join(texts[place : place + length]), term, negates)
        place += length


def terms_in(words: Iterable[Word]) -> Terms:
    return frozenset(word.term for word in words if word.term)


def union(groups: Iterable[Terms]) -> Terms:
    return frozenset[str]().union(*groups)


def implied(terms: Terms) -> Terms:
    return terms | union(_IMPLIES.get(kind_of(term) or term, frozenset()) for term in terms)


def figures(terms: Terms) -> Terms:
    return frozenset(filter(kind_of, terms))


def wording(terms: Terms) -> Terms:
    return terms - figures(terms)


def listed(name: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in _LISTS[name].split())


def terms_of(words: str) -> Terms:
    return frozenset(_longest_phrase([word])[1] for word in words.split()) - {""}


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return str(Stemmer("english", 0).stemWord(word))


def _longest_phrase(words: list[str]) -> tuple[int, str]:
    for length in range(len(words), 0, -1):
        phrase = tuple(words[:length])
        for meaning in (_EXACT.get(phrase), _STEMMED.get(tuple(map(_stem, phrase)))):
            if meaning is not None:
                return length, meaning
    return 1, _stem(words[0]) if words[0].isalpha() else ""


def _meanings() -> dict[tuple[str, ...], str]:
    silent = listed("ignored") | listed("courteous") | listed("conditions") | listed("negated_conditions")
    meanings = {tuple(phrase.split()): "" for phrase in sorted(silent)}
    meanings |= {(word,): "not" for word in listed("negations")}
    for term, others in _LISTS["same"].items():
        names = [term] if term.isalpha() else []
        meanings |= {tuple(phrase.split("_")): term for phrase in (*names, *others.split())}
    return meanings


_EXACT = _meanings()
_UNINFLECTED = listed("negations")
# Where two entries share a stem, as "ship" and "shipping" do, the shorter takes the other inflections.
_STEMMED = {
    tuple(map(_stem, phrase)): meaning
    for phrase, meaning in sorted(_EXACT.items(), key=lambda entry: -len("".join(entry[0])))
    if phrase[0] not in _UNINFLECTED and (meaning or not phrase[-1].endswith("ly"))
}
_IMPLIES = {
    term: terms_of(others) for word, others in _LISTS["implies"].items() for term in terms_of(word) or [word]
}

ABSOLUTES = terms_of(_LISTS["absolutes"])
FAVOURS = terms_of(_LISTS["favours"])
SOCIAL = terms_of(_LISTS["social"])
MILD_VERBS = terms_of(_LISTS["mild_verbs"]) - terms_of(_LISTS["mild"])
MILD = terms_of(_LISTS["mild"]) | MILD_VERBS
# Each is written over several lines, one alternative or more on each.
PATTERNS = {name: "|".join(lines.strip().splitlines()) for name, lines in _LISTS["patterns"].items()}
