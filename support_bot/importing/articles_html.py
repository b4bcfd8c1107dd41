"""Turns a help page into Markdown, without the site around it."""

import re
import warnings
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from markdownify import MarkdownConverter

from support_bot.importing.articles_navigation import remove_navigation

MAX_TAGS = 100_000

_NOT_CONTENT = "script, style, noscript, template, svg, img, iframe, select, textarea, nav, [role=navigation]"
# A sign-up or contact form. One that has headings may be wrapped around the whole page.
_FORM = "form:has(input):not(:has(h1, h2, h3, p, table)), form:has(textarea):not(:has(h1, table))"
_AROUND_CONTENT = "head, footer, aside, body > header, [role=banner], [role=contentinfo], [role=dialog]"
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BOLD = ("b", "strong")
# Stands for an asterisk until `_bold` has seen what is on either side of it.
_MARK = "\x01"
_CONVERTER = MarkdownConverter(
    heading_style="atx",
    bullets="-",
    escape_misc=True,
    escape_underscores=False,
    strong_em_symbol=_MARK,
    strip=["i", "em"],
)


class TooManyTagsError(Exception):
    """Raised before parsing, which would take long. The caller knows the file's name."""


def read_page(html: bytes) -> tuple[str, str, str]:
    """The title, the Markdown and the page's own address."""
    page = _parsed(html)
    link = page.select_one("link[rel=canonical][href]")
    url = str(link["href"]) if link else ""
    # "Returns | Acme"
    title = re.split(r"\s[|–—]\s", page.title.get_text().strip())[0] if page.title else ""
    articles = page.select("article")
    content = page.select_one("main, [role=main]") or (articles[0] if len(articles) == 1 else page)
    for tag in page.select(f"title, {_AROUND_CONTENT}") if content is page else content.select("footer"):
        tag.extract()
    remove_navigation(content, url)
    if (heading := content.h1) and heading.get_text(strip=True):
        title = heading.extract().get_text()
    return title, _markdown(content, url), url


def fragment_to_markdown(html: str, url: str) -> str:
    return _markdown(_parsed(html), url)


def text_of(html: str) -> str:
    return _parsed(html).get_text()


def _parsed(html: str | bytes) -> BeautifulSoup:
    if (html.count("<") if isinstance(html, str) else html.count(b"<")) > MAX_TAGS:
        raise TooManyTagsError
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        page = BeautifulSoup(html, "lxml")
    for form in page.select(_FORM):
        # A heading such as "Contact form" goes with its form, unless it gives a number or an address.
        before = form.find_previous(string=re.compile(r"\S"))
        if (
            before
            and (heading := before.find_parent(_HEADINGS[1:]))
            and not re.search(r"[\d@]", heading.get_text())
        ):
            heading.extract()
        form.extract()
    for tag in page.select(f"{_NOT_CONTENT}, form label"):
        tag.extract()
    return page


def _markdown(content: Tag, url: str) -> str:
    # The questions of an accordion.
    for tag in content.select("summary, dt, button[aria-expanded], button[aria-controls]"):
        if not tag.find_parent(_HEADINGS) and not tag.find(_HEADINGS):
            tag.name = "h4"
    for tag in content.select("dd"):
        tag.name = "div"
    for tag in content.select("button"):
        if not (tag.find_parent(_HEADINGS) or tag.find(_HEADINGS)):
            tag.extract()
    # Editors make a table's header out of ordinary cells: in bold, or as words above columns of figures.
    for row in filter(None, (table.tr for table in content.select("table"))):
        cells = row.find_all("td", recursive=False)
        if all(map(_is_bold, cells)) or (len(cells) > 2 and not re.search(r"\d", row.get_text())):
            for cell in cells:
                cell.name = "th"
    for tag in content.select("a[href^='/']") if url.startswith("http") else ():
        tag["href"] = urljoin(url, str(tag["href"]))
    for tag in content.find_all(_BOLD):
        if tag.find_parent(_BOLD):
            tag.unwrap()
    markdown = _CONVERTER.convert_soup(content).replace("\xa0", " ").replace(_MARK * 4, "")
    markdown = re.sub(f"{_MARK * 2}(.*?){_MARK * 2}", _bold, markdown, flags=re.DOTALL)
    return re.sub(r"\n{3,}", "\n\n", markdown).strip()


def _bold(run: re.Match[str]) -> str:
    """Markdown would show the asterisks of bold text that touches a word or spans paragraphs."""
    touching = run.string[max(run.start() - 1, 0) : run.start()] + run.string[run.end() : run.end() + 1]
    return run[1] if re.search(r"\w", touching) or "\n\n" in run[1] else f"**{run[1]}**"


def _is_bold(cell: Tag) -> bool:
    return all(text.find_parent(_BOLD) for text in cell.find_all(string=re.compile(r"\S")))
