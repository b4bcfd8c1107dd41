"""One question about products, and what its wording shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from support_bot.knowledge.products.catalogue import Listing
from support_bot.knowledge.products.clauses import asking_line, asks, has_pronoun
from support_bot.knowledge.products.mentions import Mention
from support_bot.knowledge.products.needs import Need, needs_in
from support_bot.knowledge.products.variants import key, sized
from support_bot.knowledge.products.words import beyond_shopping, says, stems, terms, tokens

# Of more products than this, none is looked at closely until the customer picks one.
MOST_EXAMINED = 30

_IN_OPTION = re.compile(r"\b(?:it|them|come|comes|available) in (\w+)", re.IGNORECASE)
_WANTED = re.compile(r"an? (?:[\w-]+ ){1,3}for ", re.IGNORECASE)
OPEN_CHOICE = ("any", "which", "what")


@dataclass(frozen=True)
class Question:
    text: str
    # With "it" in place of the products' names.
    plain: str
    # For each product that is meant, those that it may be.
    subjects: tuple[tuple[Listing, ...], ...]
    # Where the text names them. Empty when they come from the focus.
    mentions: tuple[Mention, ...]
    # The products that were last talked about, and those that it rules out.
    focus: Sequence[Listing] = ()
    rejected: Sequence[Listing] = ()
    # The kind of product that it asks for, as in `which jacket is warm?`.
    kind: Mention | None = None
    # What that kind must go with.
    partners: Sequence[Listing] = ()
    previous: "Question | None" = None
    # It asks whether an offer or a rule that was just talked about covers a product.
    is_about_terms: bool = False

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
        # "9 litre" is the variant "9 L".
        spelt = {word for each in variants for word in key(each)}
        respelt = " ".join(each.word for each in sized(tokens(self.line)) if each.stem in spelt)
        return beyond_shopping(self.line).difference(terms(respelt), *map(terms, variants))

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
        return self.says("need") or any(each.after in ("a", "an", *OPEN_CHOICE) for each in self.mentions)

    @property
    def wants_advice(self) -> bool:
        """Whether it asks for help to choose. `How do I store a jacket?` does not."""
        is_open = any(each.after in OPEN_CHOICE for each in self.mentions)
        return is_open or self.says("need", "browse", "have", "compare", "advice")

    @property
    def is_bare_request(self) -> bool:
        """Whether it only says what is wanted, as `a tent for two` does."""
        return self.is_indefinite and not asks(self.line) and bool(_WANTED.match(self.text))

    @property
    def wants_alert(self) -> bool:
        """Whether it asks to be told when one product is in stock again."""
        return len(self.listings) == 1 and says(self.line, "alert") and says(self.line, "stock", "back")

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
