"""Works out which products a question is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from support_bot.domain.names import singular
from support_bot.knowledge.products.catalogue import Listing, in_order
from support_bot.knowledge.products.clauses import asking_line, asks, has_pronoun
from support_bot.knowledge.products.mentions import Mention, MentionFinder, Strength
from support_bot.knowledge.products.needs import Need, needs_in
from support_bot.knowledge.products.words import WORDS, beyond_shopping, says, stems, terms, tokens

# Of more products than this, none is looked at closely until the customer picks one.
MOST_EXAMINED = 30

_REJECTING = re.compile(r"\b(?:not|rather than|instead of|(?:do|did)n['’]?t mean) (?:the|that) $", re.I)
_NEXT_SUBJECT = re.compile(r"\W*(?:and|(?:and )?(?:what|how) about) the ", re.IGNORECASE)
_RELATING = re.compile(r"\b(?:for|with|on|in|into|to|fits?|has|have|includes?)(?: \w+){0,2} $", re.IGNORECASE)
_IN_OPTION = re.compile(r"\b(?:it|them|come|comes|available) in (\w+)", re.IGNORECASE)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_ORDINAL = re.compile(rf"\bthe ({'|'.join(_ORDINALS)}|last) one\b", re.IGNORECASE)
_PARTS = frozenset(map(singular, WORDS["part"]))
_JOINTS = frozenset(("and", "or", "n"))
_OPEN_CHOICE = ("any", "which", "what")
_PAIRING = frozenset(("with", "into", "fit", "work"))
_POINTING = frozenset(("the", "your", "ur", "my", "about", "sell", "stock", "any", "which", "what", ""))


@dataclass(frozen=True)
class Question:
    text: str
    # With "it" in place of the products' names.
    plain: str
    # For each product that is meant, those that it may be.
    subjects: tuple[tuple[Listing, ...], ...]
    # Where the text names them. Empty when they come from the focus.
    mentions: tuple[Mention, ...]

    def says(self, *cues: str) -> bool:
        return says(self.plain, *cues)

    @cached_property
    def listings(self) -> list[Listing]:
        return list(dict.fromkeys(each for subject in self.subjects for each in subject))

    @property
    def line(self) -> str:
        return asking_line(self.plain)

    @cached_property
    def leftovers(self) -> set[str]:
        """The words that say more than which product and variant is wanted."""
        variants = {each.variant for listing in self.listings[:MOST_EXAMINED] for each in listing.variants}
        return beyond_shopping(self.line).difference(*map(terms, variants))

    @cached_property
    def needs(self) -> list[Need]:
        """Those of the sentence that asks, and an age from any sentence."""
        ages = [each for each in needs_in(self.plain) if each.figure and each.figure.unit == "year"]
        return list(dict.fromkeys([*needs_in(self.line), *ages]))

    @cached_property
    def qualifiers(self) -> list[Need]:
        """The needs that say which product is meant: of `the heated bed in pink for Friday`, not Friday."""
        if self.is_indefinite and self.says("have", "sell"):
            return self.needs
        before = (re.search(r"[\w-]* ?$", self.text[: each.start]) for each in self.mentions)
        words = [*(found[0] for found in before if found), *_IN_OPTION.findall(self.plain)]
        return [each for each in self.needs if each.term in stems(" ".join(words))]

    @property
    def is_indefinite(self) -> bool:
        """Whether it names a kind of product, as `a guitar` and `guitars` do and `the guitar` does not."""
        return bool(self.mentions) and not any(each.is_definite for each in self.mentions)

    @property
    def head_noun(self) -> Need | None:
        """What is wanted, where a product's name only qualifies it: `picks` in `guitar picks`."""
        if len(self.mentions) != 1 or not self.is_indefinite or self.names_several:
            return None
        following = re.match(r" (\w+)", self.text[self.mentions[0].end :].casefold())
        return next((each for each in self.needs if following and each.label == following[1]), None)

    @property
    def is_choosing(self) -> bool:
        """Whether it asks for any product that suits, as in `which jacket is warmest?`."""
        return self.says("need") or any(each.after in ("a", "an", *_OPEN_CHOICE) for each in self.mentions)

    @property
    def wants_advice(self) -> bool:
        """Whether it asks for help to choose. `How do I store a jacket?` does not."""
        is_open = any(each.after in _OPEN_CHOICE for each in self.mentions)
        return is_open or self.says("need", "browse", "have", "compare", "advice")

    @property
    def own_words(self) -> set[str]:
        """Its words, and those of its context, apart from products' names and the words of shopping."""
        return beyond_shopping(self.plain).difference(
            *(terms(each.name) for each in self.listings[:MOST_EXAMINED])
        )

    @property
    def is_general(self) -> bool:
        """Whether it asks about a kind of product, and not one of them."""
        return self.says("browse", "have") or self.is_choosing or self.names_several

    @property
    def names_several(self) -> bool:
        return any(each.is_plural for each in self.mentions)

    @property
    def is_report(self) -> bool:
        """Whether it tells of something that the customer owns, and asks nothing."""
        return any(each.after == "my" for each in self.mentions) and not asks(self.line)

    @property
    def refers(self) -> bool:
        """Whether it points at a product, by name or by a word such as `it`."""
        return bool(self.mentions) or has_pronoun(self.text)


def read(text: str, finder: MentionFinder, focus: Sequence[Listing]) -> Question:
    """One part of a message. `focus` holds the products that were last talked about."""
    text, focus = _by_position(text, focus)
    found, focus = _without_rejected(text, finder, focus)
    is_comparing = says(text, "compare", "cheapest")
    mentions = [each for each in found if each.strength or (is_comparing and _is_compared(each, found))]
    if is_comparing and len(mentions) == 1 and len(focus) == 1 and has_pronoun(text):
        subjects = [tuple(focus), tuple(in_order(mentions[0].listings - set(focus)))]
        return Question(text, _plain(text, mentions), tuple(filter(None, subjects)), tuple(mentions))
    if not is_comparing:
        mentions = _subjects_among(mentions, text, focus)
    subjects = [_narrowed(each, focus, is_comparing and len(mentions) == 1) for each in mentions]
    subjects = list(dict.fromkeys(subjects)) or ([tuple(focus)] if focus else [])
    return Question(text, _plain(text, mentions), tuple(subjects), tuple(mentions))


def _by_position(text: str, focus: Sequence[Listing]) -> tuple[str, Sequence[Listing]]:
    """`The second one` of those just listed becomes `it`, and the only one in focus."""
    picked = _ORDINAL.search(text)
    if not picked or len(focus) < 2 or says(text, "compare"):
        return text, focus
    place = -1 if picked[1].lower() == "last" else _ORDINALS.index(picked[1].lower())
    return _ORDINAL.sub("it", text, count=1), focus[place:][:1] or focus


def _without_rejected(
    text: str, finder: MentionFinder, focus: Sequence[Listing]
) -> tuple[list[Mention], Sequence[Listing]]:
    """After `not the bassinet one`, no mention or pronoun means that product."""
    found = finder.find(text)
    rejected = [each for each in found if each.strength and _REJECTING.search(text[: each.start])]
    if not rejected:
        return found, focus
    ruled_out = frozenset(listing for each in rejected for listing in each.listings)
    kept = (each for each in found if each not in rejected)
    return (
        [replace(each, listings=each.listings - ruled_out or each.listings) for each in kept],
        [each for each in focus if each not in ruled_out] or in_order(finder.kin_of(ruled_out) - ruled_out),
    )


def _is_compared(mention: Mention, found: list[Mention]) -> bool:
    """In `between premium and deluxe`, a word of a name is enough."""
    is_placed = mention.after in WORDS["conjunction"] | {"the", "", "is", "better"}
    return len(found) > 1 and is_placed and mention.words[0].word not in WORDS["colour"]


def _subjects_among(mentions: list[Mention], text: str, focus: Sequence[Listing]) -> list[Mention]:
    """Leaves out what is named in passing, as the case is in `do the buds come with a case?`."""
    kept: list[Mention] = []
    for mention in mentions:
        if not kept:
            kept = [mention] if not focus or _changes_subject(mention, text, focus) else []
        elif _is_list(gap := text[kept[-1].end : mention.start]):
            kept.append(mention)
        elif _takes_over(mention, kept[-1], gap):
            kept = [mention]
    return kept


def _is_list(gap: str) -> bool:
    """Whether the text between two products only joins them, as `and the` does."""
    words = {token.word for token in tokens(gap)}
    return bool(words & _JOINTS or gap.strip() == ",") and words <= WORDS["determiner"] | _JOINTS


def _takes_over(later: Mention, earlier: Mention, gap: str) -> bool:
    """Whether the question is about the later of two products."""
    # "Guitar strings" are strings.
    if gap == " " and earlier.strength is Strength.LIKELY and not earlier.is_plural:
        return True
    # In "my dog is ill, what food can he have?", the dog is only background.
    if earlier.after == "my" and later.after in _OPEN_CHOICE:
        return True
    # "Will a puzzle fit on the mat?" is about the mat, and "will the case fit the phone?" about the case.
    if not _PAIRING.isdisjoint(token.word for token in tokens(gap)):
        return later.is_definite and not earlier.is_definite
    return earlier.strength < Strength.CLEAR <= later.strength and earlier.after not in _OPEN_CHOICE


def _changes_subject(mention: Mention, text: str, focus: Sequence[Listing]) -> bool:
    """Whether the question is now about this product, and no longer about those in focus."""
    clause = re.split(r"[.,?!\n]", text[: mention.start])[-1]
    if has_pronoun(re.sub(r"(?i)\b(?:this|these|those)\s*$", "", clause)):
        return False
    if mention.strength is Strength.FULL or mention.is_missing or not mention.listings.isdisjoint(focus):
        return True
    is_shopping = says(clause, "have") or says(text, "stock", "price", "sell")
    if is_shopping and not has_pronoun(text):
        return True
    if mention.strength is Strength.LIKELY and mention.words[-1].stem in _PARTS:
        return False
    if _NEXT_SUBJECT.fullmatch(text[: mention.start]):
        return True
    on_pages = [
        all(token.stem in each.labels or token.word in each.text for token in mention.words) for each in focus
    ]
    # A list is a weak focus, so another product takes over unless it is asked about in relation to them.
    if len(focus) > 1 and not all(on_pages) and not _RELATING.search(clause):
        return True
    return not any(on_pages) and (mention.strength is Strength.CLEAR or mention.after in _POINTING)


def _narrowed(mention: Mention, focus: Sequence[Listing], wants_all: bool) -> tuple[Listing, ...]:
    """`The jacket` is the one in focus, if one is."""
    in_focus = [] if wants_all else [each for each in focus if each in mention.listings]
    return tuple(in_focus or in_order(mention.listings))


def _plain(text: str, mentions: Sequence[Mention]) -> str:
    """With `it` in place of each name, so that a name's words are not taken for what is asked."""
    for mention in reversed(mentions):
        head = re.sub(r"(?i)\b(?:the|this|these|your|my|an?)\s+$", "", text[: mention.start])
        # Between the words of a name there may be a colour or a size.
        inside = [
            text[a.end : b.start].strip(" -") for a, b in zip(mention.words, mention.words[1:], strict=False)
        ]
        words = [*inside, mention.variant, "it", _predicate(mention, head)]
        text = f"{head}{' '.join(filter(None, words))}{text[mention.end :]}"
    return text


def _predicate(mention: Mention, before: str) -> str:
    """In `is the jacket waterproof?`, the last word is what is asked, even if the name has it too."""
    *naming, last = mention.words
    names = (stems(each.name) for each in in_order(mention.listings)[:1] if naming)
    is_moved = any(
        {last.stem, naming[-1].stem} <= set(name) and name.index(last.stem) < name.index(naming[-1].stem)
        for name in names
    )
    return last.word if is_moved and before.lower().split()[-1:] in (["is"], ["are"]) else ""
