import html
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from support_bot.importing.articles import import_knowledge
from support_bot.importing.articles_html import fragment_to_markdown, read_page, text_of

words = st.sampled_from(["7", "-day", "Note:", " ", " free ", "(a)", "$5", ".", "é"]).map(html.escape)
styled = st.recursive(
    words,
    lambda inner: st.tuples(
        st.sampled_from(["b", "strong", "i", "em", "span"]), st.lists(inner, min_size=1, max_size=3)
    ).map(lambda pair: f"<{pair[0]}>{''.join(pair[1])}</{pair[0]}>"),
    max_leaves=6,
)


def test_bold_runs_that_touch_become_one():
    assert fragment_to_markdown("<p>A <strong>7</strong><b>-day</b> trial</p>", "") == "A **7-day** trial"


@given(st.lists(styled, max_size=4))
def test_no_mix_of_styles_leaves_an_asterisk_on_show(parts):
    markdown = fragment_to_markdown(f"<p>{''.join(parts)}</p>", "")
    assert "*" not in text_of(MarkdownIt().render(markdown))


@pytest.mark.parametrize(
    "form",
    [
        "<h2>Contact form</h2><form><input name=a><button>Send</button></form>",
        "<form><h2>Write to us</h2><p><label>Your name <input></label></p><textarea></textarea></form>",
    ],
)
def test_a_page_that_holds_only_a_form_is_skipped(form):
    Path("contact.html").write_text(f"<main><h1>Contact</h1>{form}</main>")
    outcome = import_knowledge([Path("contact.html")], Path("knowledge"))
    assert (outcome.added, outcome.skipped) == (0, [("contact.html", "no text")])
    assert read_page(f"<main><p>We answer daily.</p>{form}</main>".encode())[1] == "We answer daily."


POLICY = "<h1>Delivery</h1><p>Parcels take 3 days.</p>"
LINKS = (
    '<li><a href="/gifts">Gift cards</a></li><li><a href="https://shop.example/jobs.html">Careers</a></li>'
)


def body_of(content):
    head = '<head><link rel="canonical" href="https://shop.example/delivery"></head>'
    return read_page(
        f'<html>{head}<body class="footer"><div class="sidebar">{content}</div></body></html>'.encode()
    )[1]


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ('<a class="skip-link" href="#content">Skip to content</a>', ""),
        ('<div class="announcement-bar">Free gift this week!</div>', ""),
        ("<header><p>Call 0800 111 222</p></header>", ""),
        (f"<ul>{LINKS}</ul>", ""),
        ('<div class="breadcrumbs"><a href="/">Home</a> / Delivery</div>', ""),
        ("", f"<h3>Related articles</h3><ul>{LINKS}</ul>"),
        ("", '<p><a href="/privacy">Privacy</a> | <a href="../terms">Terms</a></p>'),
        ("", f"<div><h4>Shop</h4><ul>{LINKS}</ul><h4>About</h4><ul>{LINKS}</ul></div>"),
        (
            "",
            '<div class="site-footer">Get 10% off.</div><div id="cookie-banner">We use cookies.</div>',
        ),
    ],
)
def test_the_site_around_a_page_is_left_out_though_it_is_not_marked(above, below):
    assert body_of(above + POLICY + below) == "Parcels take 3 days."


@pytest.mark.parametrize(
    "content",
    [
        f"<p>These have pages of their own:</p><ul>{LINKS}</ul>",
        '<p><a href="/gifts">Gift cards</a></p>',
        '<p>See <a href="/gifts">Gift cards</a> and <a href="/jobs">Careers</a>.</p>',
        '<ul><li><a href="/gifts.pdf">Gift cards</a></li><li><a href="/toys.pdf">Toys</a></li></ul>',
        '<p><a href="https://a.example/">Gift cards</a> <a href="mailto:a@b.example">Write</a></p>',
        '<div class="header">Gift cards</div><div class="card-footer">They last a year.</div>',
    ],
)
def test_links_and_boxes_that_may_answer_are_kept(content):
    assert "Gift cards" in body_of(POLICY + content)
