"""The smallest pieces that can answer: sentences, list items and table rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from textwrap import wrap

from support_bot.knowledge.blocks import Block
from support_bot.knowledge.places import Place, served_in, speaks_of_elsewhere
from support_bot.knowledge.terms import terms_in, words

LONGEST_SENTENCE = 1200

AMOUNT = re.compile(
    r"[$£€₹]\s?\d|\d\s?(?:%|€|dollars|euros|pounds|[A-Z]{2}D\b)|\b(?:rs\.? ?\d|(?<!-)free\b(?! to)"
    r"|no (?:\w+ )?(?:fee|charge|cost)|on us\b|your (?:own )?(?:\w+ )?(?:expense|cost))",
    re.IGNORECASE,
)
# An amount that is charged, unlike that of "free over $50".
PRICE = re.compile(
    r"(?<!over )(?<!above )(?<!spend )(?:[$£€₹]\s?\d|\brs\.? ?\d)(?![\d.]* or more)", re.IGNORECASE
)
PERIOD = re.compile(
    r"\b(?:\d+|an?|one|two|three|four|five|six|seven|ten|twelve|same|next|few)\)?[ -](?:(?:business"
    r"|working|calendar|full) )?(?:minute|hour|day|night|week|month|year)s?\b|\blifetime\b|\bfor life\b",
    re.IGNORECASE,
)
ADDRESS = re.compile(r"\b\d+,? (?:[A-Z][\w'’]+ )*[A-Z][\w'’]+[,\n]|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b")
_THOSE_PLACES = re.compile(r"\bth[eo]se (?:areas|regions|places|addresses|postcodes|states)\b", re.IGNORECASE)
_MAINLAND = re.compile(r"\b(?:mainland|contiguous|continental U|lower 48)", re.IGNORECASE)
_END = re.compile(
    r"(?<=[.!?])(?<!^\d\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\b[A-Z]\.[A-Z]\.)(?<!\b[A-Z][a-z]\.)\s+(?=[A-Z\"“])"
    r"|(?<=[.!?] [A-Z][a-z]\.)\s+(?=[A-Z\"“])|(?<=^No\.)\s+(?=[A-Z])|\n",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Sentence:
    # The headings above it, outermost first, beginning with the article's title.
    headings: tuple[str, ...]
    # Its place in the article, and that of its paragraph, list or table.
    position: int
    paragraph: int
    text: str
    # What an item or a row is written after, such as "- " or "2. ".
    marker: str = ""
    # The position of the sentence that introduces its list.
    intro: int | None = None
    # Of a table's row: each column's name and cell.
    cells: tuple[tuple[str, str], ...] = ()
    # The sentence before, if this one speaks of its places as "these areas".
    antecedent: str = ""

    @property
    def is_step(self) -> bool:
        return self.marker[:1].isdigit()

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms_in(self.text))

    @cached_property
    def heading_terms(self) -> frozenset[str]:
        return frozenset(terms_in(self.headings[-1]))

    @cached_property
    def places(self) -> frozenset[Place]:
        return served_in(self._about_places)

    @cached_property
    def is_about_elsewhere(self) -> bool:
        # The service "International" does not make a row for Canada cover other countries.
        if self.marker and self.places:
            return False
        return speaks_of_elsewhere(self._about_places) or self.is_a_limit

    @cached_property
    def is_for_the_mainland(self) -> bool:
        return bool(_MAINLAND.search(self._about_places) or _MAINLAND.search(self.text))

    @cached_property
    def is_a_limit(self) -> bool:
        """Whether it rules out other places by naming the only ones: "Knives go only to the UK"."""
        return "only" in words(self.text) and bool(served_in(self.text))

    @cached_property
    def _about_places(self) -> str:
        """Its own text if that says where it applies, or else the nearest heading that does."""
        texts = (self.text, self.antecedent, *reversed(self.headings))
        return next((text for text in texts if served_in(text) or speaks_of_elsewhere(text)), "")


def sentences(text: str) -> list[str]:
    return [part for piece in _END.split(text) if (part := piece.strip())]


def read_sentences(headings: tuple[str, ...], blocks: list[Block], first: int) -> list[Sentence]:
    """The sentences of one section, with positions from `first`."""
    found: list[Sentence] = []
    for block in blocks:
        paragraph = first + len(found)
        intro = paragraph - 1 if found and found[-1].text.endswith(":") else None
        for marker, text, cells in _pieces(block):
            antecedent = found[-1].text if found and _THOSE_PLACES.search(text) else ""
            position = first + len(found)
            found.append(Sentence(headings, position, paragraph, text, marker, intro, cells, antecedent))
            if text.endswith(":") and not marker:
                intro = found[-1].position
            elif text.endswith(".") and not marker:
                intro = None
    return found


def written(chosen: Sequence[Sentence]) -> str:
    """Sentences as plain text, in their paragraphs and lists."""
    paragraphs = []
    for _, run in groupby(chosen, key=lambda sentence: sentence.paragraph):
        text = ""
        for sentence in run:
            runs_on = text.endswith((".", "!", "?")) and not sentence.marker
            text += (" " if runs_on else "\n") + sentence.marker + sentence.text
        paragraphs.append(text.strip())
    return "\n\n".join(paragraphs)


def _pieces(block: Block) -> Iterator[tuple[str, str, tuple[tuple[str, str], ...]]]:
    for place, item in enumerate(block.items):
        marker = "- " if block.start is None else f"{block.start + place}. "
        yield marker, item, block.rows[place] if block.rows else ()
    if not block.items:
        for text in _with_addresses_whole(sentences(block.text)):
            for part in [text] if len(text) <= LONGEST_SENTENCE else wrap(text, LONGEST_SENTENCE):
                yield "", part, ()


def _with_addresses_whole(lines: list[str]) -> list[str]:
    """The lines of a price list answer separately, and those of an address do not."""
    joined: list[str] = []
    for line in lines:
        last = joined[-1] if joined else "."
        if last.endswith((".", "!", "?", ":")) or AMOUNT.search(last) or PERIOD.search(last):
            joined.append(line)
        else:
            joined[-1] += f"\n{line}"
    return joined
