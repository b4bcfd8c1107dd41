"""Reviewing what the bot did alone, and teaching it."""

from contextlib import closing
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Form, Query
from fastapi.responses import Response

from support_bot.desk import Desk
from support_bot.errors import InputError, NotFoundError
from support_bot.knowledge.teaching import LONGEST_QUESTION, forget, taught, teach
from support_bot.staff import review
from support_bot.staff.activity import cleaned
from support_bot.staff.articles import add_article, is_editable
from support_bot.staff.search import described
from support_bot.store.database import Database
from support_bot.web.console.visit import PAGE_LENGTH, REFUSALS, Field, Here, Parameter, Skip, Visit

REVIEW_DAYS = 30
SUGGESTIONS = 4

router = APIRouter()
Number = Annotated[int, Query(ge=0, lt=2**31)]
NumberField = Annotated[int, Form(ge=0, lt=2**31)]


@router.get("/review")
def review_page(visit: Here, skip: Skip = 0) -> Response:
    def handled() -> list[review.Handled]:
        with visit.reading() as records:
            return review.handled_alone(records.connection, visit.shop.clock() - timedelta(REVIEW_DAYS))

    snapshot = visit.console.snapshots.get("review", handled)
    with visit.reading() as records:
        listed = review.unreviewed(records.connection, snapshot.value if snapshot else [], skip, PAGE_LENGTH)
        found = described(records.connection, [each.conversation for each in listed])
    verdicts = {each.conversation: each.verdict for each in listed}
    return visit.page(
        "review",
        snapshot=snapshot,
        found=found,
        verdicts=verdicts,
        skip=skip,
        most=PAGE_LENGTH,
        days=REVIEW_DAYS,
    )


@router.post("/reviewed")
def mark_reviewed(visit: Here, id: Field) -> Response:
    visit.inbox.log(visit.member, "reviewed this conversation", id, "review")
    return visit.go(visit.link("/review"), "Marked as reviewed.")


@router.get("/questions")
def questions_page(visit: Here, skip: Skip = 0) -> Response:
    with visit.reading() as records:
        questions = review.open_questions(records.connection, skip, PAGE_LENGTH)
    return visit.page("questions", questions=questions, skip=skip, most=PAGE_LENGTH)


@router.post("/close-question")
def close_question(visit: Here, gap: NumberField) -> Response:
    with visit.console.executor.writing(ledger=False) as records:
        review.close_question(records.connection, gap)
    visit.inbox.log(visit.member, "dismissed an unanswered question")
    return visit.go(visit.link("/questions"), "Dismissed. It comes back if it is asked again.")


@router.get("/teach")
def teach_page(visit: Here, gap: Number = 0, id: Parameter = "", message: Number = 0) -> Response:
    """The question comes by id, so that no customer's words are in an address."""
    with visit.reading() as records:
        asked = review.question(records.connection, gap)
        said = [each.text for each in records.messages(id) if each.id == message]
    return _form(visit, asked.text if asked else "".join(said), gap)


@router.post("/teach")
def teach_question(
    visit: Here,
    question: Field = "",
    article: Field = "",
    other: Field = "",
    title: Field = "",
    body: Field = "",
    gap: NumberField = 0,
) -> Response:
    """`article` is an id, "/other" for the one in `other`, or "/new". No id starts with a slash."""
    shop, question = visit.shop, cleaned(question)
    try:
        if not 0 < len(question) <= LONGEST_QUESTION:
            raise InputError(f"Write the question, in {LONGEST_QUESTION:,} characters or fewer.")
        chosen = other if article == "/other" else article
        if article == "/new":
            chosen = add_article(shop, title, body)
        if chosen not in {each.id for each in shop.knowledge.articles}:
            raise InputError("Pick the article that answers it, or write one.")
    except REFUSALS as refusal:
        return _form(visit, question, gap, str(refusal), article, title, body)
    with visit.console.executor.writing(ledger=False) as records:
        lesson = teach(records.connection, chosen, question, visit.member, shop.clock())
        review.close_question(records.connection, gap)
    deed = "wrote and taught" if article == "/new" else "taught a question for"
    visit.inbox.log(visit.member, f"{deed} the article {chosen}")
    return visit.go(visit.link("/taught", id=lesson))


@router.get("/taught")
def taught_page(visit: Here, id: Number) -> Response:
    with visit.reading() as records:
        lesson = next((each for each in taught(records.connection) if each.id == id), None)
    if not lesson:
        raise NotFoundError("That question is no longer taught.")
    # A real turn, on a database that is then thrown away.
    with (
        closing(Database()) as scratch,
        closing(Desk(visit.shop, None, database=scratch, dry_run=True)) as desk,
    ):
        reply = desk.reply(lesson.text)
    is_learned = any(source.id == lesson.article for source in reply.sources)
    return visit.page("taught", lesson=lesson, reply=reply, is_learned=is_learned)


@router.post("/forget")
def forget_question(visit: Here, id: NumberField, article: Field) -> Response:
    with visit.console.executor.writing(ledger=False) as records:
        was_taught = forget(records.connection, id)
    if was_taught:
        visit.inbox.log(visit.member, f"removed a question from the article {article}")
    return visit.go(visit.link("/article", id=article), "The question is forgotten.")


def _form(
    visit: Visit, question: str, gap: int, error: str = "", chosen: str = "", title: str = "", body: str = ""
) -> Response:
    knowledge = visit.shop.knowledge
    hits = knowledge.candidates(question[:LONGEST_QUESTION]) if question else []
    return visit.page(
        "teach",
        422 if error else 200,
        error=error,
        question=question,
        gap=gap,
        suggested=list(dict.fromkeys(hit.article for hit in hits))[:SUGGESTIONS],
        articles=knowledge.articles,
        is_editable=is_editable(visit.shop),
        chosen=chosen,
        title=title,
        body=body,
    )
