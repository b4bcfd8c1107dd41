from datetime import UTC, datetime

import pytest

from support_bot.encoder import load_encoder
from support_bot.errors import InputError
from support_bot.knowledge import KnowledgeBase, teaching
from support_bot.store.database import Database

NOW = datetime(2027, 1, 4, tzinfo=UTC)
JARGON = "do you do the moonlight bundle thing"


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path / 'shop.db'}"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "knowledge"
    folder.mkdir()
    (folder / "sets.md").write_text("# Bedding sets\nA duvet and two pillows together cost $90.")
    (folder / "returns.md").write_text("# Returns\n## Time\nYou have 30 days.\n## Cost\nThe label is $5.")
    return folder


@pytest.fixture
def database(url):
    database = Database(url)
    yield database
    database.close()


@pytest.fixture
def base(folder, url):
    """With a connection of its own, as another process has."""
    own = Database(url)
    yield KnowledgeBase.from_folder(folder, load_encoder(), teaching.source(lambda: own, url))
    own.close()


def teach(database, article, text, **options):
    with database.writing() as connection:
        return teaching.teach(connection, article, text, "ann@example.com", NOW, **options)


def test_search_learns_a_question_at_once_and_never_quotes_it(base, database):
    assert base.search(JARGON) is None
    question_id = teach(database, "sets", JARGON)
    hit = base.search("do u do a moonlight bundle?")
    assert (hit.heading, hit.passage) == ("Bedding sets", "A duvet and two pillows together cost $90.")
    with database.writing() as connection:
        assert teaching.forget(connection, question_id)
        assert not teaching.forget(connection, question_id)
    assert base.search(JARGON) is None


def test_a_taught_question_follows_its_article_through_edits(base, database, folder):
    teach(database, "sets", JARGON)
    assert "$90" in base.search(JARGON).passage
    (folder / "sets.md").write_text("# Bedding sets\nA duvet and two pillows together now cost $95.")
    assert "$95" in base.search(JARGON).passage
    (folder / "sets.md").unlink()
    assert base.search(JARGON) is None


def test_teaching_again_moves_a_question_and_may_name_a_section(base, database):
    teach(database, "sets", JARGON)
    teach(database, "returns", JARGON, heading="Returns: Cost")
    assert "$5" in base.search(JARGON).passage
    with database.reading() as connection:
        assert [(each.article, each.by, each.at) for each in teaching.taught(connection)] == [
            ("returns", "ann@example.com", NOW)
        ]


def test_a_taught_place_need_not_be_named_and_does_not_stand_for_others(base, database, folder):
    (folder / "shipping.md").write_text("# Shipping\nShipping costs $5, wherever you are.")
    teach(database, "shipping", "How much is shipping to Canada?")
    assert "$5" in base.search("how much is shipping to canada").passage
    assert base.search("How much is shipping to Japan?") is None


@pytest.mark.parametrize(("text", "message"), [(" \n", "is empty"), ("why " * 300, "1,199 characters")])
def test_a_question_that_cannot_be_taught_is_refused(database, text, message):
    with pytest.raises(InputError, match=message):
        teach(database, "sets", text)


def test_searching_makes_no_database(folder, url, tmp_path):
    base = KnowledgeBase.from_folder(folder, load_encoder(), teaching.source(lambda: Database(url), url))
    assert "30 days" in base.search("how long do I have to return something?").passage
    assert not (tmp_path / "shop.db").exists()
