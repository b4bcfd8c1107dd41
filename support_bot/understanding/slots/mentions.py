"""What each phrase of a message says about an order's items: that they are meant, kept or fine."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from support_bot.domain.orders import Item
from support_bot.understanding.slots.naming import best_fits, stems_of
from support_bot.understanding.slots.tokens import Phrase, nearest, phrases
from support_bot.understanding.vocabulary import WORDS


@dataclass
class Mention:
    phrase: Phrase
    # The items that fit its words best. More than one means that it is ambiguous.
    items: tuple[Item, ...]
    # The customer wants these left alone.
    is_kept: bool
    # They say that these are fine, which may or may not set them apart.
    is_sound: bool

    @property
    def is_spared(self) -> bool:
        return self.is_kept or self.is_sound

    @property
    def is_wished_for(self) -> bool:
        """Whether the customer asks to have it, as in "send the collar"."""
        phrase = self.phrase
        return phrase.says("need", "want", "send", "ship") and not (
            phrase.is_request or phrase.has("negators")
        )

    @property
    def is_only_a_name(self) -> bool:
        stems = {each for item in self.items for each in stems_of(item)}
        others = [w for w in self.phrase.tokens if w not in WORDS["determiners"] and not nearest(w, stems)]
        return bool(self.items) and len(others) <= 1 and not self.is_spared


def mentions(text: str, items: Sequence[Item]) -> list[Mention]:
    """Each phrase of the text, with the items that it names."""
    found = [_mention(phrase, items) for phrase in phrases(text)]
    # "The mugs and the coaster are fine" says it of both.
    for after, here in pairwise(reversed(found)):
        if after.phrase.link == "and" and after.items and here.is_only_a_name:
            here.is_sound, here.is_kept = after.is_sound, after.phrase.has("stays")
    for before, here in pairwise(found):
        # "The mugs are fine, I'll keep them" keeps the mugs.
        keeps_those = here.phrase.has("keeps") and here.is_kept and here.phrase.says("it", "them", "those")
        before.is_kept = before.is_kept or (before.is_sound and keeps_those and not here.items)
        # "Keep the mugs and the coaster" keeps both.
        continues_a_list = before.is_kept and here.phrase.link in ("and", "or") and here.is_only_a_name
        here.is_kept = here.is_kept or continues_a_list or _is_what_is_left(before, here)
    return found


def meant(found: Sequence[Mention]) -> list[Mention]:
    """The mentions of the items that the request is about."""
    naming = [each for each in found if each.items and not each.is_kept]
    praised = {item for each in naming if each.is_sound for item in each.items}
    plain = [each for each in naming if not each.is_sound]
    if plain:
        return [each for each in plain if not set(each.items) <= praised] or plain
    # "The kettle is lovely, but I don't need it" is about the kettle.
    return naming[:1] if len(praised) == 1 else []


def _mention(phrase: Phrase, items: Sequence[Item]) -> Mention:
    words = phrase.tokens
    # In "the mug not the bowl", what follows the "not" is turned down.
    for place, (word, after) in enumerate(pairwise(words)):
        if word in ("not", "no") and after in WORDS["determiners"]:
            if place == 0:
                return Mention(phrase, best_fits(words, items), is_kept=True, is_sound=False)
            words = words[:place]
            break
    named = best_fits(_before_the_target(words, items), items)
    return Mention(phrase, named, _keeps(phrase), phrase.is_praise)


def _keeps(phrase: Phrase) -> bool:
    if phrase.link == "except" or phrase.says("still want", "still need", "hold on to", "hang on to"):
        return True
    if phrase.has("negators"):
        return phrase.says(*(f"not {to}{verb}" for verb in WORDS["removes"] for to in ("", "want to ")))
    return (phrase.has("keeps") or phrase.has("stays")) and not phrase.says("out", "off")


def _is_what_is_left(before: Mention, here: Mention) -> bool:
    """Whether `here` is the second half of "take the mat off, just the jigsaw"."""
    removes_another = before.phrase.has("removes") and before.items and not before.is_kept
    is_the_only = here.phrase.says("just", "only") and not here.phrase.is_request
    return bool(removes_another and is_the_only and here.items and set(before.items).isdisjoint(here.items))


def _before_the_target(words: Sequence[str], items: Sequence[Item]) -> Sequence[str]:
    """In "swap the navy mug for sage" and "swap it for sage", the order's sage mug is not meant."""
    for place, (word, after) in enumerate(pairwise(words)):
        before = words[:place]
        if word == "to" and after in WORDS["removes"] | WORDS["swaps"]:
            continue
        swaps_it = word == "for" and WORDS["swaps"] & set(before) and before[-1] in ("it", "them", "one")
        if swaps_it or (word in WORDS["towards"] and best_fits(before, items)):
            return before
    return words
