"""Removes the menus, banners and footers of a page that does not mark them with `nav` or `footer`."""

import re

from bs4 import Tag

# A whole class or id. An accordion's "card-footer" and a privacy policy's "cookies" are content.
_FURNITURE = re.compile(
    r"(?:(?:site|page|main|global|shopify-section)[-_])?(?:footer|navbar|sidebar)|(?:bread)?crumbs?"
    r"|announcement[-_]bar|cookie[-_](?:banner|bar|consent|notice)|skip[-_](?:link|to[-_]content[-_]link)",
    re.IGNORECASE,
)
_OWN_PAGE = re.compile(r"(?:\.\.?/)*[^.:?#]*(?:\.(?:html?|php|aspx?))?(?:[?#].*)?")
_HEADINGS = ("h2", "h3", "h4", "h5", "h6")
_WORD = re.compile(r"\w")


def remove_navigation(content: Tag, url: str) -> None:
    title = content.h1
    around_title = {id(tag) for tag in title.parents} if title else set()
    above_title = {id(tag) for tag in title.find_all_previous(True)} if title else set()
    for tag in content.find_all(True):
        if id(tag) in around_title or tag.name in ("html", "body", "h1", *_HEADINGS):
            continue
        names = [*tag.get_attribute_list("class"), *tag.get_attribute_list("id")]
        is_masthead = id(tag) in above_title and "header" in (tag.name, *names)
        if is_masthead or any(map(_FURNITURE.fullmatch, names)):
            tag.extract()
    for tag in content.select("ul, ol, p, div"):
        if id(tag) not in around_title and _is_menu(tag, url):
            _remove_with_heading(tag)


def _is_menu(tag: Tag, url: str) -> bool:
    """Nothing but links to the site's other pages, which no sentence leads up to."""
    if not all(text.find_parent("a") for text in tag.strings if _WORD.search(text)):
        return False
    links = tag.select("a[href]")
    if len(links) < 2 or not all(_is_own_page(str(link["href"]), url) for link in links):
        return False
    before = tag.find_previous(string=_WORD)
    return not (before and str(before).rstrip().endswith(":"))


def _is_own_page(address: str, url: str) -> bool:
    """A manual to download, an email address or a carrier's site may be the answer."""
    site = "/".join(url.split("/")[:3])
    return bool(_OWN_PAGE.fullmatch(address.removeprefix(site)))


def _remove_with_heading(menu: Tag) -> None:
    """A heading such as "Related articles" goes too, if the menu is all that it heads."""
    before, after = menu.find_previous_sibling(True), menu.find_next_sibling(True)
    if before and before.name in _HEADINGS and (not after or after.name in _HEADINGS):
        before.extract()
    menu.extract()
