"""What the shop has written about one product: its description, and the articles that speak of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from support_bot.domain.names import singular
from support_bot.domain.records import Source
from support_bot.knowledge.article import Article, Hit
from support_bot.knowledge.blocks import Block, read_blocks
from support_bot.knowledge.products.catalogue import Catalogue, Listing, noun_of
from support_bot.knowledge.products.mentions import MentionFinder, Strength
from support_bot.knowledge.products.words import KINDS, WORDS, aspects, says, stems
from support_bot.knowledge.sentences import sentences
from support_bot.knowledge.wording import row_text

# These bound the time that a product's first question takes.
MOST_OWN, MOST_BORROWED = 120, 40
# A list item or a section up to this long is quoted whole, since its sentences qualify each other.
LONGEST_ITEM, LONGEST_SECTION, LONGEST_SENTENCE = 200, 420, 500

# Some descriptions are all in lower case, or run their bullets together.
_UNMARKED_END = re.compile(
    r"(?<=[a-z]{4}[.!?])(?<!approx\.)\s+|(?<=[.!?])(?<!approx\.)(?<!no\.)\s+(?=\d)|\s*•\s*", re.IGNORECASE
)
_MATERIALS = frozenset(map(singular, WORDS["material"]))
_WEARERS = frozenset(("men", "women", "kid"))


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: tuple[Block, ...]
    source: Source
    # The article's title, which heads every section of it.
    title: str = ""

    @property
    def has_steps(self) -> bool:
        return any(block.start is not None for block in self.blocks)


@dataclass(frozen=True)
class Fact:
    # What a question is compared with.
    text: str
    # What the customer reads, which may hold the sentences around it.
    quote: str
    source: Source


def sections_in(markdown: str, source: Source, title: str = "") -> list[Section]:
    parts: list[tuple[str, list[Block]]] = [("", [])]
    for block in read_blocks(markdown):
        if block.level:
            parts.append((block.text, []))
        else:
            parts[-1][1].append(block)
    return [Section(heading, tuple(blocks), source, title) for heading, blocks in parts if blocks]


def own_facts(listing: Listing) -> list[Fact]:
    facts = []
    for section in sections_in(listing.description, listing.source):
        for sentence in _sentences(section.blocks):
            # "Yes." and "Cotton" mean nothing without their heading.
            needs_heading = section.heading.endswith("?") or len(sentence.split()) < 4
            label = section.heading if section.heading.endswith(("?", ":")) else f"{section.heading}:"
            text = f"{label} {sentence}" if section.heading and needs_heading else sentence
            facts.append(Fact(text, text, section.source))
    return list(dict.fromkeys(facts))[:MOST_OWN]


class Library:
    """The shop's articles, by the products that they speak of."""

    def __init__(self, articles: Sequence[Article], catalogue: Catalogue, finder: MentionFinder) -> None:
        self._articles = articles
        self._catalogue = catalogue
        self._finder = finder

    @cached_property
    def sections(self) -> list[Section]:
        return [
            section
            for each in self._articles
            for section in sections_in(each.body, Source(id=each.id, title=each.title), each.title)
        ]

    def facts_on(self, listing: Listing) -> list[Fact]:
        about = [each for each in self.sections if self.is_about(each, listing)] or self._by_material(listing)
        facts = [fact for section in about for fact in self._prose(section, listing)]
        noun = noun_of(listing.name)
        for section in self.sections:
            blocks = [block for block in section.blocks if block.rows or section not in about]
            if not section.has_steps and any(noun in _searchable(block) for block in blocks):
                facts += [Fact(each, each, section.source) for each in self._naming(blocks, listing)]
        return [each for each in facts if not says(each.text, "elsewhere")][:MOST_BORROWED]

    def _prose(self, section: Section, listing: Listing) -> list[Fact]:
        """Without its tables, whose rows may be for other sizes and products."""
        prose = [block for block in section.blocks if not block.rows]
        own = [each for each in _sentences(prose) if not self._is_of_others(each, listing)]
        whole = " ".join(own)
        is_care = "care" in aspects(f"{section.heading} {whole}", "tells") and len(whole) <= LONGEST_SECTION
        # One of several steps is no answer. The search of articles gives them all.
        if section.has_steps and not is_care:
            return []
        label = f"{section.heading}: " if section.heading else ""
        return [Fact(label + each, whole if is_care else each, section.source) for each in own]

    def _naming(self, blocks: Sequence[Block], listing: Listing) -> Iterator[str]:
        """The sentences that name the product, and the rows of a table that has a column for it."""
        for block in blocks:
            named = {column: self._named_in(column) for row in block.rows[:1] for column, _ in row}
            if any(listing in each for each in named.values()):
                others = {column for column, each in named.items() if each and listing not in each}
                rows = ([pair for pair in row if pair[0] not in others] for row in block.rows)
                yield from (", ".join(f"{column}: {cell}" for column, cell in row) for row in rows)
            else:
                yield from (each for each in _sentences([block]) if listing in self._named_in(each))

    def is_about(self, section: Section, listing: Listing) -> bool:
        """Whether its heading, or else its article's title, names the product or its kind."""
        if self.is_about_others(section, listing):
            return False
        return any(self._fits(part, listing) for part in _parts(section.heading) + _parts(section.title))

    def is_about_others(self, section: Section, listing: Listing) -> bool:
        for heading in (section.heading, section.title):
            parts = [part for part in _parts(heading) if self._subjects(part)]
            if parts and all(self._subjects(part) - listing.words - _wearers(listing) for part in parts):
                return True
            if self._is_of_others(heading, listing):
                return True
        return False

    def names_products(self, section: Section) -> bool:
        """Whether its table has a row for each of several products, which makes it no size chart."""
        return any(self._named_in(row[0][1]) for block in section.blocks for row in block.rows if row)

    def may_answer(self, hit: Hit, listing: Listing) -> bool:
        """False for a passage that is about other products."""
        section = Section(hit.heading, (), listing.source, hit.article.title)
        return not self.is_about_others(section, listing) and not self._is_of_others(hit.passage, listing)

    def _fits(self, part: set[str], listing: Listing) -> bool:
        subjects = self._subjects(part)
        return bool(subjects & listing.labels - _WEARERS) and subjects <= listing.words | _wearers(listing)

    def _subjects(self, words: set[str]) -> set[str]:
        """The words of a heading that narrow it to some products."""
        nouns = self._catalogue.by_noun
        found = {
            word for word in words if word in _MATERIALS or word in _WEARERS or word in KINDS or word in nouns
        }
        # "Waxed canvas" is about the Waxed Jacket, and "Care" about nothing in particular.
        found = {word for word in found if not aspects(word, "asks") and word != singular("care")}
        return found | {word for word in words if found and word in self._catalogue.by_word and len(word) > 3}

    def _by_material(self, listing: Listing) -> list[Section]:
        """The section on what it is made of. Of several materials, nothing says whose advice holds."""
        materials = listing.words & _MATERIALS
        found = [each for each in self.sections if materials.intersection(stems(each.heading))]
        is_made_of = len(materials - {"wool"}) == 1 and not says(listing.description, "negation")
        return found if is_made_of and len(found) == 1 and not self.is_about_others(found[0], listing) else []

    def _named_in(self, text: str) -> set[Listing]:
        clear = (each for each in self._finder.find(text) if each.strength >= Strength.CLEAR)
        return {listing for each in clear if not each.is_missing for listing in each.listings}

    def _is_of_others(self, text: str, listing: Listing) -> bool:
        named = self._named_in(text)
        return bool(named) and listing not in named and not set(stems(text)) <= listing.words


def _searchable(block: Block) -> str:
    return " ".join([block.text, *(column for row in block.rows[:1] for column, _ in row)]).casefold()


def _wearers(listing: Listing) -> frozenset[str]:
    """A product that names no wearer is unisex, and size charts list unisex under men."""
    return listing.words & _WEARERS or frozenset(["men"])


def _parts(heading: str) -> list[set[str]]:
    return [set(stems(part)) for part in re.split(r"[,&]| and | or ", heading)]


def _sentences(blocks: Iterable[Block]) -> Iterator[str]:
    label = ""
    for block in blocks:
        # "Includes:" says nothing alone, and the list under it says too little.
        if block.text.endswith(":") and len(block.text.split()) <= 4:
            label = f"{block.text} "
            continue
        items = [*map(row_text, block.rows)] or block.items or [block.text]
        if label and len(whole := label + ", ".join(items)) <= LONGEST_ITEM:
            items = [whole]
        label = ""
        for item in items:
            is_whole = block.items and len(item) <= LONGEST_ITEM
            pieces = (piece for each in sentences(item) for piece in _UNMARKED_END.split(each))
            for sentence in [" ".join(item.split())] if is_whole else pieces:
                if re.search(r"\w", sentence):
                    yield _shortened(sentence.strip())


def _shortened(sentence: str) -> str:
    return (
        sentence
        if len(sentence) <= LONGEST_SENTENCE
        else sentence[:LONGEST_SENTENCE].rpartition(" ")[0] + "…"
    )
