"""Finds the new words in a mail's body: no quotation, signature, greeting or sign-off."""

import re
import warnings

from bs4 import BeautifulSoup, UnusualUsageWarning

from support_bot.domain.text import printable
from support_bot.store.letters import REFERENCE
from support_bot.understanding.mail import own_words

_HIDDEN = "head, script, style, .gmail_signature, #Signature, .moz-signature"
_QUOTED = "blockquote, .gmail_quote, .yahoo_quoted"
_BLOCKS = "div, p, tr, li, hr, h1, h2, h3, h4, h5, h6"
# "On Monday, Acme <help@acme.example> wrote:" in any language, which may be wrapped once.
_ATTRIBUTION = re.compile(r"^(?=.*\d:\d\d).{0,200}(?:\n.{0,100})?:\n+(?=>)", re.MULTILINE)
_GREETING = re.compile(
    r"\A(?i:hi|hello|hey|dear|good (?:morning|afternoon|evening))"
    r"(?: (?:there|all|again|team|support|folks|sir|or|madam|[A-Z][a-z]+)){0,4}(?:[,!.:]\s+|\n+)"
)
_THANKS = r"(?:many )?thanks(?: again| so much| a lot)?|thank you(?: very much)?|cheers|best|regards"
# Mail programs wrap plain text near 76 columns. A shorter line was ended by its writer.
_WRAPPED = re.compile(r"(?<=[^\n]{60})\n(?=[^\s*•-])(?!\d[.)] )")


def text_of_html(html: str) -> str:
    """Keeps the line breaks that a reader sees, and marks each quotation as plain text does."""
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        page = BeautifulSoup(" ".join(html.split()), "lxml")
    for tag in page.select(_HIDDEN):
        tag.extract()
    for tag in page.select(_QUOTED):
        tag.replace_with("\n>\n")
    for tag in page.select(f"br, {_BLOCKS}"):
        tag.append("\n")
        if tag.name != "br":
            tag.insert(0, "\n")
    return re.sub(r"\n\s*\n", "\n\n", page.get_text())


def new_words(body: str, sender_name: str) -> str:
    """Empty if the mail only quotes another."""
    lines = printable(body).replace("\ufeff", "").replace("\ufffc", "").split("\n")
    text = own_words(_ATTRIBUTION.sub("", "\n".join(" ".join(line.split()) for line in lines)))
    # `own_words` keeps the quotation when there is nothing else.
    if text.startswith(">") or "\n>" in text:
        return ""
    text = "\n".join(line for line in text.split("\n") if not REFERENCE.search(line)).strip()
    text = _GREETING.sub("", text) or text
    return _WRAPPED.sub(" ", _without_sign_off(text, sender_name))


def _without_sign_off(text: str, sender_name: str) -> str:
    """Drops closing lines that hold only thanks and the sender's own name."""
    closing = "|".join([_THANKS, *map(re.escape, re.findall(r"[^\W\d_]+", sender_name)[:8])])
    lines = text.split("\n")
    while len(lines) > 1 and not re.sub(rf"(?i)\b(?:{closing})\b|[\s,.!~–—-]", "", lines[-1]):
        lines.pop()
    return "\n".join(lines)
