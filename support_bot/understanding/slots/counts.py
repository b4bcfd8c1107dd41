"""How many of an item a customer means. A figure that can be read in two ways gives no count."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Literal

from support_bot.domain.orders import Item
from support_bot.domain.slots import Pick
from support_bot.understanding.slots.naming import stems_of
from support_bot.understanding.slots.tokens import Phrase, is_plural, nearest, tokens
from support_bot.understanding.vocabulary import NUMBERS, ORDINALS, WORDS

MOST = 99
# What is being counted: an edit of the order, a missing item, another claim, or goods that go back.
Role = Literal["edit", "missing", "claim", "back"]
# A figure is how many are meant, or how many the customer has or wants in the end.
Kind = Literal["count", "total"]
Reading = tuple[Kind, int]
_ADJECTIVES = (WORDS["generic"] - WORDS["removes"] - WORDS["swaps"] - WORDS["bought"] - WORDS["wants"]).union(
    WORDS["larger"], WORDS["smaller"]
)


@dataclass(frozen=True)
class Counter:
    item: Item
    role: Role
    # The bot has just asked which items, or how many.
    is_answer: bool

    def counted(self, pick: Pick, about: Sequence[Phrase]) -> Pick:
        """The pick, with the count that these phrases give. If they give none, it stays as it was."""
        quantity = self.item.quantity
        if quantity == 1 and self.role != "edit":
            return pick.model_copy(update={"count": 1})
        # "Return those two" settles it, whatever else the story has counted.
        pointing = [each for each in about if self._points_at_some(each)]
        readings = self._instead_of_the_quantity(about) or [
            each for phrase in pointing or about for each in self._readings(phrase, pick)
        ]
        # In "I have ten and two are cracked", the figure that is on the order is only the story.
        readings = [each for each in readings if each[1] != quantity] or readings
        stated = {value for kind, value in readings if kind == "count"}
        counts = stated or {quantity - value for _, value in readings}
        after_the_figures = takewhile(lambda each: not any(self._figures(each)), reversed(about))
        # In "every mug has one chip", the figure counts something else.
        is_about_all = any(each.says("every") and any(self._figures(each)) for each in about)
        is_doubtful = stated and (is_about_all or any(map(self._means_others, after_the_figures)))
        if len(counts) == 1 and not is_doubtful:
            (count,) = counts
            total = quantity - count if self.role == "edit" and not stated else None
            return pick.model_copy(update={"count": count if 0 < count <= quantity else None, "total": total})
        if readings or any(phrase.has("vague") for phrase in about):
            return pick.model_copy(update={"count": None, "total": None})
        if pick.total and pick.total > quantity:
            return pick
        return pick.model_copy(update={"count": self._implied(about) or pick.count})

    @cached_property
    def _stems(self) -> set[str]:
        return stems_of(self.item)

    def _points_at_some(self, phrase: Phrase) -> bool:
        if (
            self.role != "back"
            or not phrase.is_request
            or phrase.has("negators")
            or phrase.says("too", "also", "well")
        ):
            return False
        before = ("", *phrase.tokens)
        return any(
            before[place] in ("those", "these", "other", "remaining") for place, _ in self._figures(phrase)
        )

    def _means_others(self, phrase: Phrase) -> bool:
        """Whether it turns from those just counted, as in "I used three, and want to return the last"."""
        return phrase.means_the_rest or (self.role == "back" and phrase.has("removes") and phrase.says("the"))

    def _readings(self, phrase: Phrase, pick: Pick) -> Iterator[Reading]:
        words, figures, is_edit = phrase.tokens, list(self._figures(phrase)), self.role == "edit"
        is_more = phrase.has("more") or (phrase.says("by") and phrase.says("increase", "up"))
        adds = is_more and not phrase.has("negators") and not (is_edit and phrase.has("removes"))
        if is_edit and adds and not figures and phrase.says("add") and phrase.says("another", "extra"):
            figures = [(0, 1)]
        for place, value in figures:
            is_added = adds and not _is_a_target(phrase, place)
            is_as_ordered = value == self.item.quantity and WORDS["bought"] & set(words[:place])
            if is_added and is_edit:
                yield "total", (pick.total or self.item.quantity) + value
            elif is_edit and not phrase.has("swaps") and phrase.says(f"by {words[place]}", "too many"):
                yield "total", max(self.item.quantity - value, 0)
            elif is_added and pick.count:
                yield "count", pick.count + value
            elif is_as_ordered and not phrase.has("removes"):
                continue
            elif kind := self._kind(phrase, place, value, pick):
                yield kind, value
        # "There is a fourth" corrects a count of three.
        if pick.count and not is_edit and any(ORDINALS.get(word) == pick.count + 1 for word in words):
            yield "count", pick.count + 1

    def _kind(self, phrase: Phrase, place: int, value: int, pick: Pick) -> Kind | None:
        """None where a figure could be either."""
        before = set(phrase.tokens[:place])
        is_kept = before & WORDS["keeps"] or {"only", "need"} <= before
        if is_kept or phrase.is_praise or (phrase.link == "except" and place == 0):
            return "total" if value < self.item.quantity else None
        if self.role == "edit":
            return self._kind_in_an_edit(phrase, place, value, pick)
        if self.role != "missing":
            return "count"
        if phrase.has("negators") or phrase.has("absent") or phrase.has("removes") or phrase.says("send"):
            return "count"
        if before & WORDS["came"] or phrase.has("present"):
            return "total"
        return "count" if self.is_answer else None

    def _kind_in_an_edit(self, phrase: Phrase, place: int, value: int, pick: Pick) -> Kind | None:
        if _is_a_target(phrase, place) or phrase.has("quantity"):
            return "total"
        if value > self.item.quantity:
            is_wanted = phrase.has("wants") or (phrase.says("can", "could") and phrase.says("get", "have"))
            return "total" if self.is_answer or (is_wanted and not phrase.says("only")) else None
        if phrase.is_request or phrase.says(f"{phrase.tokens[place]} of"):
            return "count"
        if phrase.has("wants"):
            return "total"
        if self.is_answer or (pick.count and pick.total is None):
            return "count"
        # "Four mugs will do" counts the item, and "I have two dogs" does not.
        counted = phrase.tokens[place + 1 : place + 2]
        is_something_else = any(is_plural(word) and not nearest(word, self._stems) for word in counted)
        return None if is_something_else and phrase.is_statement else "total"

    def _instead_of_the_quantity(self, about: Sequence[Phrase]) -> list[Reading]:
        """The three of "three instead of five", when five were ordered."""
        for wanted, ordered in pairwise(about) if self.role == "edit" else ():
            is_the_quantity = self.item.quantity in map(value_of, ordered.tokens[:3])
            is_turned_down = ordered.link in ("instead", "rather") or ordered.tokens[0] == "not"
            if is_turned_down and is_the_quantity:
                return [("total", value) for _, value in self._figures(wanted)]
        return []

    def _figures(self, phrase: Phrase) -> Iterator[tuple[int, int]]:
        """The place and value of each number that counts something."""
        name, words = tokens(self.item.name), ("", phrase.link, *phrase.tokens, "")
        for place, word in enumerate(phrase.tokens):
            two_before, before, _, after = words[place : place + 4]
            value = value_of(word)
            if word == "half" and before != "in" and self.item.quantity % 2 == 0:
                value = self.item.quantity // 2
            if (before, word) == ("a", "pair"):
                value = 1 if "pair" in name or any(map(is_plural, name)) else 2
            is_a_size = word in name and (after in name or before in (*name, *WORDS["determiners"]))
            is_a_measure = (after in WORDS["units"] and after != "in") or (
                word.isdigit() and before in ("a", "an", "size", "x") and after not in ("pack", "pair")
            )
            is_a_pronoun = word == "one" and after != "of" and self._describes(two_before, before)
            is_turned_down = before in ("not", "from", "than", "instead", "rather")
            is_the_whole = before == "of" or (two_before == "of" and before in WORDS["determiners"])
            is_no_count = is_a_size or is_a_measure or is_a_pronoun or is_turned_down or is_the_whole
            if 0 < value <= MOST and not is_no_count:
                yield place, value

    def _describes(self, article: str, word: str) -> bool:
        """Whether these are the words before "one" in the likes of "the blue one" and "a new one"."""
        is_unknown_adjective = article in ("the", "a", "an") and word not in WORDS["common"]
        return is_unknown_adjective or word in _ADJECTIVES or bool(nearest(word, self._stems))

    def _implied(self, about: Sequence[Phrase]) -> int | None:
        """The count of "both", "a mug" or "the mugs". A claim pays out unseen, so it needs more."""
        if self.item.quantity == 1:
            return 1
        for phrase in about:
            words = phrase.tokens
            named = [place for place, word in enumerate(words) if nearest(word, self._stems)]
            is_about_these = named or self.is_answer or phrase.says("both", "them")
            if phrase.has("everything") and is_about_these and not phrase.says("at all"):
                return self.item.quantity
            if self.role == "claim" and phrase.says("last one", "first one"):
                return 1
            if not named or phrase.means_the_rest:
                continue
            before = words[: named[0]]
            if not is_plural(words[named[-1]]):
                if self.is_answer or {"a", "an"} & set(before[-2:]):
                    return 1
            elif self.is_answer or (self.role in ("back", "edit") and WORDS["determiners"] & set(before)):
                return self.item.quantity
        return None


def value_of(word: str) -> int:
    """0 for a word that is no count."""
    return int(word) if word.isdecimal() and len(word) < 4 else NUMBERS.get(word, 0)


def _is_a_target(phrase: Phrase, place: int) -> bool:
    """Whether the figure is the one in "change it to 3" or "3 in total"."""
    return phrase.tokens[place - 1 : place] == ("to",) or phrase.says("total")
