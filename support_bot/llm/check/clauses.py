"""Splits text into clauses, each with its terms, subject, polarity and tense. English only."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from support_bot.llm.check.figures import kind_of
from support_bot.llm.check.words import ABSOLUTES, PATTERNS, Terms, Word, listed, read_words, terms_in

_AUXILIARIES = listed("auxiliaries")
_BASE_VERBS = listed("verbs")
_VERBS = _AUXILIARIES | {verb + ending for verb in _BASE_VERBS for ending in ("", "s", "es")}
_EVENTS = listed("events")
_COURTEOUS = listed("courteous")
_NEGATED_CONDITIONS = listed("negated_conditions")
_CONDITIONS = listed("conditions") | _NEGATED_CONDITIONS
_BEFORE_NOUNS = {"a", "an", "the", "your", "our", "its", "their", "my", "of", "by", "for", "to", "in", "on"}
_BREAKS = {";", "but", "so", "because", "since", "while", "whereas", "though", "although", "which", "then"}
_JOINS = {",", "and", ":"}
_PEOPLE = {"i", "we", "you"}
_LEAD_INS = listed("lead_ins")


@dataclass(eq=False)
class Clause:
    # The clause's words, split at commas and at "and".
    pieces: list[list[Word]]
    is_condition: bool = False
    is_question: bool = False
    is_advice: bool = False
    # The word that it follows, such as "which" or "because".
    opener: str = ""
    # Its own subject or, after "it" or "and", that of the clause before.
    subject: Terms = frozenset()
    conditions: list["Clause"] = field(default_factory=list)

    @cached_property
    def words(self) -> list[Word]:
        return [word for piece in self.pieces for word in piece]

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def terms(self) -> Terms:
        return terms_in(self.words)

    @cached_property
    def kinds(self) -> set[str]:
        """The kinds of figure that it holds, such as "money" and "date"."""
        return _kinds(self.words)

    @cached_property
    def nouns(self) -> Terms:
        """Roughly: the terms after "the" or "by", and the plurals that end a list."""
        pairs = [pair for piece in self.pieces for pair in pairwise(piece)]
        governed = [
            word
            for before, word in pairs
            if before.text in _BEFORE_NOUNS - {"to"} and not word.text.endswith("ing")
        ]
        entries = [piece[0] for piece in self.pieces[1:] if piece[0].text.endswith("s")]
        return terms_in(governed + entries)

    @cached_property
    def is_negative(self) -> bool:
        negations = sum(word.negates or word.text in _NEGATED_CONDITIONS for word in self.words)
        # "No refunds and no returns" denies twice. "Unless it is not" denies a denial.
        return negations % 2 == 1 if len(self.pieces) == 1 or self.is_condition else negations > 0

    @cached_property
    def is_done(self) -> bool:
        """Reports that something has happened, or is under way."""
        if self.is_condition or self.is_advice:
            return False
        for before, word in pairwise(["", *self.text.split()]):
            is_participle = word.endswith("ed") or word in _EVENTS
            if is_participle and before in ("has", "have", "was", "were", "been", "being", "already", "now"):
                return True
            if word in _EVENTS and before not in _BEFORE_NOUNS and before not in ("", "not"):
                return not self.says("is|are|be|get|gets|can|will")
        return False

    @property
    def is_future(self) -> bool:
        return self.says("will|should|going to|due|expect|expected|scheduled|estimated|arriving")

    @property
    def is_courteous(self) -> bool:
        return any(word.text in _COURTEOUS for word in self.words)

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.text))


def read_sentences(normalised: str) -> list[list[Clause]]:
    sentences: list[list[Clause]] = []
    words: list[Word] = []
    subject: Terms = frozenset()
    for word in [*read_words(normalised), Word(".")]:
        if word.text not in (".", "!", "?", "\n"):
            words.append(word)
            continue
        if clauses := _clauses(words):
            subject = _link(clauses, subject, is_question=word.text == "?")
            sentences.append(clauses)
        words = []
    return sentences


def _clauses(words: list[Word]) -> list[Clause]:
    """Each piece of a sentence either starts a clause or joins the one before."""
    clauses: list[Clause] = []
    pieces = list(_pieces(words))
    for join, piece in pieces:
        last = clauses[-1] if clauses else None
        so_far = [word for each in last.pieces for word in each] if last else []
        if piece[0].text in _CONDITIONS:
            clauses.append(Clause([piece], is_condition=True))
        elif last is None or join in _BREAKS:
            clauses.append(Clause([piece], opener=join))
        elif last.is_condition:
            is_leading = all(clause.is_condition or _is_aside(clause.pieces[0]) for clause in clauses)
            has_verb = _verb_place(piece) is not None
            is_alternative = piece[0].text == "or"
            goes_on = join == "and" or is_alternative or (piece[0].text in _VERBS and not _is_advice(piece))
            stands_alone = piece is pieces[-1][1] or _kinds(piece) or not terms_in(piece)
            is_main_clause = is_leading and not goes_on and stands_alone
            if has_verb or is_main_clause:
                clauses.append(Clause([piece], is_condition=is_alternative or (goes_on and is_leading)))
            else:
                last.pieces.append(piece)
        elif _starts_anew(so_far, join, piece) or (last.opener and join == "," and piece[0].text in _PEOPLE):
            clauses.append(Clause([piece]))
        else:
            last.pieces.append(piece)
    return clauses


def _pieces(words: list[Word]) -> Iterator[tuple[str, list[Word]]]:
    """Runs of words that no clause ends inside, each with the word or mark before it."""
    join, piece = "", list[Word]()
    for word, after in pairwise([*words, Word("")]):
        is_mark = word.text in _BREAKS or word.text in _JOINS
        is_subject = word.text in _PEOPLE or (word.text in ("it", "they") and after.text in _AUXILIARIES)
        ends_condition = is_subject and piece and piece[0].text in _CONDITIONS and terms_in(piece)
        if piece and (is_mark or ends_condition or word.text in _CONDITIONS or word.text == "or"):
            yield join, piece
            join, piece = "", []
        if not is_mark:
            piece.append(word)
        elif join not in _BREAKS and (join, word.text) != (",", "and"):
            join = word.text
    if piece:
        yield join, piece


def _starts_anew(so_far: list[Word], join: str, piece: list[Word]) -> bool:
    """Whether the piece is a new clause, and not one more entry in a list."""
    if _is_aside(so_far) or _is_aside(piece):
        return True
    before, had, has = Clause([so_far]), _kinds(so_far), _kinds(piece)
    amounts = {"money", "duration"}
    if had & has - {"link", "id", "weekday"} or (had & amounts and has & amounts):
        return True
    if "date" in has - had and Clause([piece]).is_future and (before.is_done or before.is_negative):
        return True
    if join == "," and piece[0].text == "with" and has - {"id"} and before.is_negative:
        return True
    if piece[0].text == "or" and not join:
        return False
    if _verb_place(so_far) is None:
        is_heading = join == ":" and any(word.text in _COURTEOUS for word in so_far)
        return is_heading or (bool(had - {"id"}) and _verb_place(piece) is not None)
    repeats = bool(had & has - {"link"}) and len(has) > 1
    # After a statement, "water damage" or "return labels" is one more entry in its list.
    is_entry = (
        piece[0].text in _BASE_VERBS and piece[1:] and piece[1].term.isalpha() and not _is_advice(so_far)
    )
    has_verb = _verb_place(piece[1:] if is_entry else piece) is not None
    return repeats or has_verb or join == ":" or any(word.negates for word in piece)


def _kinds(words: list[Word]) -> set[str]:
    return {kind_of(word.term) for word in words} - {""}


def _is_aside(words: list[Word]) -> bool:
    """Courtesy that claims nothing, such as "thanks for asking"."""
    return not terms_in(words) and any(word.text in _COURTEOUS for word in words)


def _verb_place(words: list[Word]) -> int | None:
    if _takes_an_object(words):
        return 0
    texts = [word.text.split()[0] for word in words]
    for place, (before, text, after) in enumerate(zip(["", *texts], texts, [*texts[1:], ""], strict=False)):
        is_noun = before in _BEFORE_NOUNS or (text not in _AUXILIARIES and after in _AUXILIARIES)
        if (text in _VERBS and not is_noun) or (text in _EVENTS and kind_of(words[place - 1].term) == "id"):
            return place
    return None


def _takes_an_object(words: list[Word]) -> bool:
    """Finds a verb that no list holds, as in "scour it" or "season the pan"."""
    is_plain = words[0].term.isalpha() and not words[0].text.endswith(("ing", "s", "ly", "ed"))
    return is_plain and len(words) > 1 and words[1].text in ("it", "them", "the", "your", "a", "an", "any")


def _is_advice(piece: list[Word]) -> bool:
    words = [word for word in piece if word.text not in _LEAD_INS]
    is_statement = any(word.text in ("is", "are", "takes", "costs") for word in words[:3])
    texts = " ".join(word.text for word in words)
    is_suggestion = re.match(PATTERNS["suggestion"], texts)
    return bool(is_suggestion) or (
        bool(words) and (texts.split()[0] in _BASE_VERBS or _takes_an_object(words)) and not is_statement
    )


def _link(clauses: list[Clause], subject: Terms, is_question: bool) -> Terms:
    """Gives each clause its subject and its conditions. Returns the subject that a following "it" means."""
    leading: list[Clause] = []
    last: Clause | None = None
    for clause in clauses:
        clause.is_question = is_question
        if clause.is_condition:
            (last.conditions if last and not _is_aside(last.words) else leading).append(clause)
            continue
        clause.conditions += leading
        verb = _verb_place(clause.words)
        figures = (place for place, word in enumerate(clause.words) if kind_of(word.term) not in ("", "id"))
        head = clause.words[: next(figures, 0) if verb is None else verb]
        people = {word.text for word in head} & _PEOPLE
        continues = (
            last is not None
            and not head
            and not last.is_advice
            and not clause.says("^(?:please|try|check)")
            and not _is_aside(last.words)
        )
        main = next((piece for piece in clause.pieces if _verb_place(piece) is not None), clause.pieces[0])
        clause.is_advice = _is_advice(main) and (clauses[0].is_advice or not (continues and subject))
        own = frozenset(term for term in terms_in(head) if not kind_of(term))
        if people or clause.is_advice or "id" in _kinds(head):
            subject = frozenset()
        elif own:
            clause.subject = own - ABSOLUTES
            subject = frozenset() if "id" in clause.kinds else clause.subject
        elif last and clause.opener == "which":
            nouns = [word.term for word in last.words if word.term and not kind_of(word.term)]
            clause.subject = subject = frozenset(() if "id" in last.kinds else nouns[-2:])
        elif leading and clause.says("^it|^they"):
            subject = frozenset()
        elif continues or clause.says("^it|^they|^its"):
            clause.subject = subject
        last = clause
    return subject
