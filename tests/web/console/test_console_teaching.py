import pytest
from console_tools import PERSON, UNKNOWN
from sqlalchemy import func, select
from web_tools import HELP_QUESTION, wait_until

from support_bot.knowledge.teaching import taught
from support_bot.store.tables import products, ratings
from support_bot.web.console import snapshots

ORDERS = """order,email,status,placed,item,quantity,price,total
1001,bo@example.com,processing,2026-03-14,Cup,1,5,5
"""


@pytest.fixture
def rate(desk, clock):
    def rate(conversation, is_good):
        with desk.executor.writing() as records:
            answer = records.messages(conversation)[1].id
            row = {"message": answer, "conversation": conversation, "is_good": is_good, "at": clock()}
            records.connection.execute(ratings.insert(), row)

    return rate


def lessons(desk):
    with desk.executor.reading() as records:
        return [(each.article, each.text, each.by) for each in taught(records.connection)]


def test_review_has_the_badly_rated_first_until_they_are_reviewed(each_database, dana, talk, rate, clock):
    for who, text in (("sam", HELP_QUESTION), (None, UNKNOWN), ("jo", HELP_QUESTION), ("kim", PERSON)):
        talk(text, who=who)
        clock.advance(seconds=1)
    rate("sam", is_good=False)

    assert dana.open("/review").texts(".cover") == ["sam@example.com", "Guest", "jo@example.com"]
    assert dana.follow("sam@").texts(".said .badge") == ["Rated bad"]
    assert dana.press("Mark as reviewed").texts(".cover") == ["Guest", "jo@example.com"]


def test_writing_an_article_for_a_question_answers_it_at_once(each_database, dana, talk, desk):
    for number, text in enumerate((UNKNOWN, UNKNOWN.lower().rstrip("?"))):
        talk(text, conversation=str(number))
    assert "Asked 2 times" in dana.open("/questions").text

    typed = {"article": "/new", "title": "../Showrooms", "body": "We have no showroom, and sell online only."}
    dana.follow("Teach").press("Teach, and see the answer", question="Do you have a showroom?", **typed)

    assert typed["body"] in dana.texts(".bot .bubble")[0]
    assert lessons(desk) == [("showrooms", "Do you have a showroom?", "dana@shop.example")]
    assert "No unanswered questions" in dana.open("/questions").text
    assert "2 conversations" in dana.open("/search", q="showroom").text


def test_any_message_can_be_taught_to_an_article_and_undone(dana, talk, desk):
    talk(UNKNOWN)
    dana.open("/case", id="guest").follow("Teach the answer")

    assert "Pick the article" in dana.press("Teach, and see the answer", article="../shop").notice
    dana.press("Teach, and see the answer", article="/other", other="contact/contact-us")
    assert lessons(desk) == [("contact/contact-us", UNKNOWN, "dana@shop.example")]
    assert dana.texts(".bot .by")[-1] == "From Contacting us"
    dana.press("Undo")
    assert lessons(desk) == []


def test_an_edit_keeps_front_matter_and_never_overwrites_a_colleagues_unseen(dana, lee, folder, talk):
    file = folder / "knowledge" / "gifts.md"
    file.write_text("---\nurl: https://shop.example/gifts\n---\n# Gift wrapping\n\nGift wrapping costs $3.\n")
    lee.open("/article", id="gifts")
    dana.open("/article", id="gifts").press("Save", text="# Gift wrapping\r\n\r\nGift wrapping costs $4.")

    assert "Someone else changed" in lee.press("Save", text="Lee's words").notice
    assert lee.texts("textarea") == ["Lee's words"]
    assert (
        file.read_text()
        == "---\nurl: https://shop.example/gifts\n---\n# Gift wrapping\n\nGift wrapping costs $4.\n"
    )
    assert "$4" in talk("How much is gift wrapping?").reply
    assert dana.open("/article", id="../knowledge/gifts").response.status_code == 404


def test_an_upload_gives_the_imports_own_messages(each_database, dana, shop, folder):
    def upload(kind, name, text):
        return dana.open("/upload").press("Import", kind=kind, files={"files": (name, text)}).notice

    assert upload("articles", "../../gifts.md", "# Gifts\n\nWe wrap gifts.").startswith(
        "Articles: 1 added, 0 changed"
    )
    assert "Gifts" in dana.open("/articles", title="gift").texts(".cover")
    assert "demo" in upload("orders", "orders.csv", ORDERS)

    shop.settings = shop.settings.model_copy(update={"demo": False})
    refusal = upload("orders", "<b>.csv", ORDERS.replace(",5\n", ",abc\n"))
    assert refusal.startswith("<b>.csv, row 2")
    assert refusal.endswith("Nothing was imported.")
    # Far past the size that the customers' API takes.
    many = ORDERS + "".join(
        f"{2000 + n},bo@example.com,processing,2026-03-14,{'Cup' * 300},1,5,5\n" for n in range(400)
    )
    assert upload("orders", "orders.csv", many).startswith("Orders: 401 added")
    assert upload("products", "stock.csv", "name,price,stock\nCup,5,3\n").startswith("Products: 1 added")


def test_an_upload_removes_other_products_only_when_told_to(dana, shop):
    def sold_after(name, **options):
        files = {"files": ("stock.csv", f"name,price,stock\n{name},5,3\n")}
        dana.open("/upload").press("Import", kind="products", files=files, **options)
        with shop.database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(products))

    shop.settings = shop.settings.model_copy(update={"demo": False})
    assert [sold_after("Cup"), sold_after("Jug"), sold_after("Pot", stored="replace")] == [1, 2, 1]


def test_the_report_counts_neither_a_bad_rating_nor_an_open_chat_as_resolved(
    dana, talk, desk, rate, inbox, clock
):
    for name in "abc":
        talk(HELP_QUESTION, conversation=name)
        desk.end(name)
    rate("a", is_good=False)
    rate("b", is_good=True)
    talk("Cancel ORD-67890", "yes", who="alex")
    ticket = talk(PERSON, who="sam").tickets[0].id
    clock.advance(minutes=12)
    inbox.reply(ticket, "Hello", "lee")

    assert dana.open("/report").texts(".big") == ["40%", "20%", "50%", "12 min", "$29.99", "$0.00"]


def test_a_large_shops_report_is_counted_in_the_background(dana, talk, monkeypatch):
    monkeypatch.setattr(snapshots, "FEW_TURNS", 0)
    talk(PERSON)

    assert "Counting" in dana.open("/report").text
    wait_until(lambda: "As of 10:00" in dana.open("/report").text)
    assert dana.texts(".big")[1] == "100%"
