"""Works out which products a question is about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from support_bot.knowledge.products.catalogue import Listing, in_order
from support_bot.knowledge.products.clauses import asks_about_it, has_pronoun
from support_bot.knowledge.products.mentions import Mention, MentionFinder, Strength
from support_bot.knowledge.products.question import OPEN_CHOICE, Question
from support_bot.knowledge.products.words import PARTS, WORDS, aspects, says, stems, terms, tokens, without

_REJECTING = re.compile(
    r"\b(?:not|(?:rather|other) than|instead of|apart from|besides|(?:do|did)n['’]?t mean) (?:the|that) $",
    re.I,
)
# What stands before a kind of product, when any of that kind may be the answer.
_SEEKING = re.compile(
    r"\b(?:(?:which|what)(?: of your)?|(?:^|have |got |sell )any"
    r"|(?:(?:an)?other|similar|show me|looking for|recommend|is there an?"
    r"|(?:need|want) (?:an?|some))"
    r"(?: (?!the |this |my |than |to |for |with |in )[\w-]+){0,3}) $",
    re.IGNORECASE,
)
_GOES_WITH = re.compile(r" (?:fits?|(?:go|goes|works?|pairs?)(?: well| best)? with) the ", re.IGNORECASE)
_NEXT_SUBJECT = re.compile(
    r"(?:(?:^|[,.!?\n])\W*(?:ok(?:ay)? )?and|\b(?:what|how) about) (?:the |your )?$", re.I
)
_ASKED_OF = re.compile(rf"(?:^|[,.!?\n] ?)(?:{'|'.join(WORDS['auxiliary'])}) (?:the |your )?$", re.IGNORECASE)
_RELATING = re.compile(r"\b(?:for|with|on|in|into|to|fits?|has|have|includes?)(?: \w+){0,2} $", re.IGNORECASE)
_USED_WITH = re.compile(r"[\w ]* (?:for|in|on)(?: \w+){0,2} ", re.IGNORECASE)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_ORDINAL = re.compile(rf"\bthe ({'|'.join(_ORDINALS)}|last) one\b", re.IGNORECASE)
_START = attrgetter("start")
_JOINTS = frozenset(("and", "or", "n"))
_PAIRING = frozenset(("with", "into", "fit", "work"))
_POINTING = frozenset(("the", "your", "ur", "my", "about", "sell", "stock", "any", "which", "what", ""))


def read(
    text: str, finder: MentionFinder, focus: Sequence[Listing], previous: Question | None = None
) -> Question:
    """One part of a message. `focus` holds the products that were last talked about."""
    text, focus = _by_position(text, focus)
    found = finder.find(text)
    if _applies_to_product(text, found, focus, previous):
        return Question(text, text, (), (), previous=previous, is_about_terms=True)
    # After a question on a discount, "does that work on sale items?" is still about the discount.
    if previous and previous.says("elsewhere", "offer") and not previous.mentions and says(text, "that"):
        focus = []
    refusals = [each for each in found if each.strength and _REJECTING.search(text[: each.start])]
    rejected = frozenset(listing for each in refusals for listing in each.listings)
    # No other mention, and no pronoun, means a product that has been ruled out.
    found = [
        replace(each, listings=each.listings - rejected or each.listings)
        for each in found
        if each not in refusals
    ]
    left = [each for each in focus if each not in rejected] or in_order(finder.kin_of(rejected) - rejected)
    if kind := _kind_sought(text, found, focus):
        subject = tuple(in_order(finder.of_kind(kind) - rejected or kind.listings))
        partner = _partner(text, kind, found)
        partners = in_order(partner.listings) if partner else focus if says(text, "pairing") else ()
        plain = _plain(text, [kind, partner] if partner else [kind])
        question = Question(text, plain, (subject,), (kind,), kind=kind, partners=partners)
    else:
        question = _about_some(text, found, left)
    if refusals and says(text, "other"):
        question = replace(question, plain=_plain(text, sorted([*question.mentions, *refusals], key=_START)))
    if previous and (_repeats(question, previous) or _is_other_half(question, previous)):
        question = replace(question, plain=previous.plain)
    return replace(question, focus=focus, rejected=in_order(rejected), previous=previous)


def _applies_to_product(
    text: str, found: list[Mention], focus: Sequence[Listing], previous: Question | None
) -> bool:
    """Whether `that` is an offer or a rule, and no product, in `does that work on the perfume?`."""
    named = next((each for each in found if each.strength), None)
    if not named or not _is_object(named, text) or not says(text, "applies"):
        return False
    # Nothing is used on itself.
    is_itself = named.is_definite and len(focus) == 1 and named.listings == {*focus}
    is_after_terms = previous and (
        previous.says("offer") or (previous.says("elsewhere") and says(text, "that"))
    )
    return is_itself or bool(is_after_terms)


def _repeats(question: Question, previous: Question) -> bool:
    """`And the casserole?` asks of it what was just asked of another product."""
    if len(question.mentions) != 1 or not (previous.refers and previous.listings and previous.leftovers):
        return False
    is_next = _NEXT_SUBJECT.search(question.text[: question.mentions[0].start])
    is_only_a_name = is_next and not terms(without(question.line, "reaction"))
    return bool(is_only_a_name) and not previous.kind and not previous.says("elsewhere", "have", "other")


def _is_other_half(question: Question, previous: Question) -> bool:
    """`Or do I need to buy one?` has the answer of `does it come with a cable?`."""
    is_bare = question.says("extra") and not question.mentions and not terms(without(question.line, "extra"))
    return is_bare and "contents" in aspects(previous.line, "asks")


def _kind_sought(text: str, found: list[Mention], focus: Sequence[Listing]) -> Mention | None:
    """Not in `what battery does it take?`, nor in `which jacket is better?` of those just listed."""
    named = [each for each in found if each.strength]
    kind = next((each for each in named if _SEEKING.search(text[: each.start])), None)
    if not kind or kind.is_missing or kind.strength is Strength.FULL:
        return None
    # "Guitar strings" are no kind of guitar.
    if any(text[kind.end : each.start] == " " for each in named):
        return None
    others = [each for each in named if each not in (kind, _partner(text, kind, named))]
    is_about_one = asks_about_it(text) or any(each.after in ("the", "this") for each in others)
    is_among_several = says(text, "compare") and (len(named) > 1 or len(kind.listings & set(focus)) > 1)
    return None if is_about_one or is_among_several else kind


def _partner(text: str, kind: Mention, found: list[Mention]) -> Mention | None:
    """The dripper, in `which filters fit the dripper?`."""
    return next((each for each in found if _GOES_WITH.fullmatch(text[kind.end : each.start])), None)


def _about_some(text: str, found: list[Mention], focus: Sequence[Listing]) -> Question:
    is_comparing = says(text, "compare", "cheapest")
    named = [each for each in found if each.strength or (is_comparing and _is_compared(each, found))]
    mentions = named if is_comparing else _subjects_among(named, text, focus)
    if is_comparing and len(mentions) == 1 and len(focus) == 1 and has_pronoun(text):
        subjects = [tuple(focus), tuple(in_order(mentions[0].listings - set(focus)))]
        return Question(text, _plain(text, mentions), tuple(filter(None, subjects)), tuple(mentions))
    subjects = [_narrowed(each, focus, is_comparing and len(mentions) == 1) for each in mentions]
    subjects = list(dict.fromkeys(subjects)) or ([tuple(focus)] if focus else [])
    uncoloured = _without_colours(text, [each for each in named if mentions and each not in mentions])
    return Question(text, _plain(uncoloured, mentions), tuple(subjects), tuple(mentions))


def _without_colours(text: str, in_passing: Sequence[Mention]) -> str:
    """`Ink for navy envelopes` asks for no navy ink. The other words keep their places."""
    for each in in_passing:
        start = each.start - len(each.after) - 1
        if each.after in WORDS["colour"] and text[start : each.start].casefold() == f"{each.after} ":
            text = text[:start].ljust(each.start) + text[each.start :]
    return text


def _by_position(text: str, focus: Sequence[Listing]) -> tuple[str, Sequence[Listing]]:
    """`The second one` of those just listed becomes `it`, and the only one in focus."""
    picked = _ORDINAL.search(text)
    if not picked or len(focus) < 2 or says(text, "compare"):
        return text, focus
    place = -1 if picked[1].lower() == "last" else _ORDINALS.index(picked[1].lower())
    return _ORDINAL.sub("it", text, count=1), focus[place:][:1] or focus


def _is_compared(mention: Mention, found: list[Mention]) -> bool:
    """In `between premium and deluxe`, a word of a name is enough."""
    is_placed = mention.after in WORDS["conjunction"] | {"the", "", "is", "better"}
    return len(found) > 1 and is_placed and mention.words[0].word not in WORDS["colour"]


def _subjects_among(mentions: list[Mention], text: str, focus: Sequence[Listing]) -> list[Mention]:
    """Leaves out what is named in passing, as the case is in `do the buds come with a case?`."""
    kept: list[Mention] = []
    for mention in mentions:
        if not kept:
            is_subject = _changes_subject(mention, text, focus) if focus else not _is_object(mention, text)
            kept = [mention] if is_subject else []
        elif _is_list(gap := text[kept[-1].end : mention.start]):
            kept.append(mention)
        elif _takes_over(mention, kept[-1], gap):
            kept = [mention]
    return kept


def _is_object(mention: Mention, text: str) -> bool:
    """Whether something else is asked about in relation to it, as in `does that work on grinders?`."""
    clause = re.split(r"[.,?!\n]", text[: mention.start])[-1]
    return has_pronoun(clause) and bool(_RELATING.search(clause))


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
    is_asked_of = _ASKED_OF.search(gap) and earlier.after in ("a", "an") and later.words[-1].stem not in PARTS
    if (earlier.after == "my" or not earlier.is_definite) and (later.after in OPEN_CHOICE or is_asked_of):
        return earlier.after not in OPEN_CHOICE
    # In "is sumi safe for fountain pens?", the pens are only what it is used with.
    is_named_outright = earlier.after in WORDS["auxiliary"] and not earlier.is_plural
    if _USED_WITH.fullmatch(gap) and (is_named_outright or not later.is_definite):
        return False
    # "Will a puzzle fit on the mat?" is about the mat, and "will the case fit the phone?" about the case.
    if not _PAIRING.isdisjoint(token.word for token in tokens(gap)):
        return later.is_definite and not earlier.is_definite
    return earlier.strength < Strength.CLEAR <= later.strength and earlier.after not in OPEN_CHOICE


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
    if mention.strength is Strength.LIKELY and mention.words[-1].stem in PARTS:
        return False
    if _NEXT_SUBJECT.search(text[: mention.start]):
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
