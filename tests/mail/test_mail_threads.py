import pytest
from mail_programs import SHOP, body_of, bounce, gmail, picture, written

from support_bot.errors import StateError
from support_bot.mail.drafts import discard_draft, drafts, send_draft
from support_bot.staff.privacy import erase, export
from support_bot.store.photos import photos_in

HUMAN = "I want to talk to a human"
WHERE = "Where is ORD-67890?"


def test_the_answer_is_a_letter_in_the_same_thread(post):
    mail = written("Where is it?", subject="Order ORD-67890", Message_ID=f"<{'x' * 120}@example.com>")
    answer = post(mail)
    assert (answer["Subject"], answer["Auto-Submitted"]) == ("Re: Order ORD-67890", "auto-replied")
    assert dict(answer.raw_items())["In-Reply-To"] == answer["References"] == mail["Message-ID"]
    assert body_of(answer).startswith("Hello,\n\n")
    assert "ORD-67890" in body_of(answer)


def test_a_mail_is_taken_once(post):
    mail = written(WHERE)
    assert post(mail)
    assert not post(mail)


def test_staff_reply_in_the_thread_and_the_bot_then_stays_silent(post, inbox, sent, case):
    mail = written(HUMAN, subject="Help")
    post(mail)
    inbox.reply(case().subject.id, "This is Ana.", "ana")
    reply = sent()[-1]
    assert (reply["In-Reply-To"], reply["Subject"]) == (mail["Message-ID"], "Re: Help")
    assert "This is Ana." in body_of(reply)
    assert inbox.queue().unseen == {}
    assert not post(gmail(WHERE, reply))
    assert case().transcript[-1].text == WHERE


def test_an_answer_about_a_web_chat_reaches_its_ticket_and_not_its_transcript(
    post, talk, desk, inbox, sent, case
):
    inbox.reply(talk(HUMAN, "alex@example.com").tickets[0].id, "Which order is it?", "ana")
    before = desk.transcript("guest") if sent() else None
    assert not post(gmail("It is ORD-67890, to 1 Secret Street", sent()[-1]))
    assert "1 Secret Street" in case().subject.summary
    assert ([each.text for each in desk.transcript("guest")], case().customer) == (
        [each.text for each in before],
        None,
    )


def test_pictures_become_photos_and_staff_hear_of_one_that_cannot(post, desk, case):
    mail = written(WHERE)
    mail.add_attachment(picture(), "image", "png", filename="box.png")
    mail.add_attachment(b"not a picture", "image", "png", filename="bad.png")
    assert post(mail)
    name = case().subject.conversation
    with desk.executor.reading() as records:
        assert [photo.name for photo in photos_in(records.connection, name)] == ["box.png"]


def test_a_claim_that_waits_for_staff_invites_a_photo_once(post, shop, desk, inbox):
    letters = [post(written("ORD-13579 arrived broken, refund please", who="sam"))]
    for text in ("yes", "How long does shipping take?"):
        letters.append(post(written(text, who="sam", answering=letters[-1])))
    assert [shop.say("mail.photo") in body_of(each) for each in letters] == [False, True, False]

    mail = written("", who="sam", answering=letters[-1])
    mail.add_attachment(picture(), "image", "png", filename="lid.png")
    post(mail)
    (claim,) = inbox.queue().approvals
    with desk.executor.reading() as records:
        assert [photo.name for photo in photos_in(records.connection, claim.conversation)] == ["lid.png"]


def test_a_bounce_is_shown_on_the_ticket_and_a_delay_is_not(post, case):
    letter = post(written(HUMAN))
    assert not post(bounce(letter, "delayed").replace(b"Undeliverable", b"Delayed"))
    assert "bounce" not in case().subject.summary
    assert not post(bounce(letter))
    assert "Our mail to alex@example.com bounced with status 5.1.1." in case().subject.summary


def test_automatic_mail_lists_and_our_own_get_no_answer_and_no_ticket(post, inbox):
    for headers in ({"Auto_Submitted": "auto-replied"}, {"List_Id": "<a.example>"}, {"From": SHOP}):
        assert not post(written(WHERE, **headers))
    assert inbox.queue().tickets == []


def test_another_of_these_bots_is_not_answered_even_without_its_marks(post):
    letter = post(written(WHERE))
    letter.replace_header("From", "help@other-shop.example")
    assert not post(letter)
    del letter["Auto-Submitted"]
    letter.replace_header("From", "help@third-shop.example")
    assert not post(letter)


def test_a_contact_form_goes_to_staff(post, case):
    assert not post(written(WHERE, From="mailer@shopify.com", Reply_To="alex@example.com"))
    assert (case().customer, case().transcript[0].text) == (None, WHERE)
    assert "alex@example.com" in case().subject.summary


@pytest.mark.parametrize("changed", [{"replies_per_day": 2}])
def test_past_the_cap_mail_goes_to_staff(post, case):
    assert [bool(post(written(WHERE))) for _ in range(3)] == [True, True, False]
    assert "2 replies in a day" in case().subject.summary


def test_a_suppliers_mail_goes_to_staff_with_no_guess_then_or_later(post, case, desk, sent):
    text = "Our resin prices rise by 4% in March. Could your buyer confirm the Q2 pallet forecast?"
    post(written(text, who="supplier", subject="Q2 forecast"))
    desk.end(case().subject.conversation)
    assert sent() == []
    assert text in case().transcript[0].text


@pytest.mark.parametrize(
    "text",
    [
        "We are a freight forwarder and can cut your international shipping costs by 30%.",
        "Your payment is overdue. Which payment method will you use?",
        "As your supplier we are extending the warranty on chargers to two years.",
    ],
)
def test_so_does_one_that_matches_an_article(text, post, case):
    assert not post(written(text, who="supplier"))
    assert text in case().transcript[0].text


def test_safety_advice_goes_even_to_a_supplier(post):
    assert post(written("We are your distributor. One of the widgets caught fire.", who="supplier"))


@pytest.mark.parametrize("text", [WHERE, "Please send me an invoice"])
def test_a_stranger_who_writes_of_an_order_is_told_only_that_staff_have_it(text, post, case, shop):
    letter = body_of(post(written(text, who="stranger")))
    assert letter.startswith(
        shop.say("mail.letter", paragraphs=[shop.say("mail.passed_on", ticket=case().subject)])
    )


def test_staff_see_which_of_the_bots_words_were_mailed(post, case, shop):
    post(written(WHERE, who="stranger"))
    _, withheld, receipt = case().transcript
    assert withheld.text.startswith("[Not sent] ")
    assert receipt.text == shop.say("mail.passed_on", ticket=case().subject)


def test_a_stranger_gets_an_answer_from_the_articles(post, inbox):
    assert "30 days" in body_of(post(written("What is your return policy?", who="stranger")))
    assert inbox.queue().tickets == []


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("I want a refund", ["items", "reason"]),
        ("My order arrived broken", ["items", "remedy"]),
        ("Where is my order?", []),
        ("ORD-13579 arrived broken, refund please", []),
    ],
)
def test_one_letter_asks_for_everything_that_is_missing(text, needs, post, shop):
    letter = body_of(post(written(text, who="sam")))
    names = ("items", "reason", "remedy", "variant", "address")
    assert "ORD-13579" in letter
    assert [name for name in names if shop.say(f"mail_needs.{name}") in letter] == needs


def test_one_answer_to_several_questions_brings_the_terms(post, states):
    letter = post(written("I want a refund", who="sam"))
    post(written("Order ORD-13579, it arrived damaged", who="sam", answering=letter))
    assert states() == ["proposed"]


def nested(depth):
    return "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(depth)).encode()


@pytest.mark.parametrize(
    "rest",
    [
        pytest.param(lambda: b"\n" + b"x" * 25_000_000, id="large"),
        pytest.param(lambda: nested(5000), id="nested"),
        pytest.param(lambda: nested(1) + b"\nx\n--0\n" * 500, id="parts"),
        pytest.param(lambda: b"\n" * 5_000_000, id="lines"),
        pytest.param(lambda: b"Content-Type: text/plain; charset=unheard-of\n\nHello", id="charset"),
        pytest.param(lambda: b"\n" + b"A long story. " * 2000, id="long"),
    ],
)
def test_staff_learn_of_mail_that_cannot_be_read(rest, post, case):
    assert not post(b"From: alex@example.com\nSubject: My photos\n" + rest())
    assert case().contact == "alex@example.com"
    assert case().transcript[0].text.startswith("Subject: My photos")


def test_a_mail_that_breaks_the_bot_goes_to_staff(post, desk, case, monkeypatch):
    monkeypatch.setattr(desk, "reply", lambda *_, **__: 1 / 0)
    assert not post(written(WHERE))
    assert case().transcript[0].text == WHERE


def test_erasure_leaves_nothing_of_the_mail(post, desk, folder):
    post(written(WHERE, subject="Zebra crossing"))
    erase(desk.executor, "alex@example.com")
    assert b"Zebra" not in (folder / "support.db").read_bytes()


def test_an_export_does_not_give_away_the_reference_that_confirms(post, desk):
    terms = post(written("Please cancel ORD-67890"))
    held = export(desk.executor, "alex@example.com")
    assert len(held["conversations"][0]["letters"]) == 1
    assert body_of(terms).split()[-1] not in str(held)


@pytest.mark.parametrize("changed", [{"drafts": True}])
class TestDraftMode:
    @pytest.fixture
    def draft(self, post, desk):
        assert not post(written("Please cancel ORD-67890"))
        with desk.executor.reading() as records:
            (draft,) = drafts(records)
        return draft

    def test_a_draft_is_sent_once_and_can_be_confirmed(self, draft, desk, sent, post, states):
        send_draft(desk.executor, draft.id, draft.text.replace("\n", "\r\n"))
        with pytest.raises(StateError):
            send_draft(desk.executor, draft.id)
        (letter,) = sent()
        assert body_of(letter).startswith(draft.text)
        post(written("yes", answering=letter))
        assert states() == ["done"]

    def test_a_yes_to_words_without_the_terms_confirms_nothing(self, draft, desk, sent, post, states):
        send_draft(desk.executor, draft.id, "Would you rather keep it?")
        post(written("yes", answering=sent()[0]))
        assert set(states()) <= {"proposed", "withdrawn"}

    def test_a_discarded_draft_leaves_a_ticket(self, draft, desk, sent, case):
        assert discard_draft(desk.executor, draft.id, "ana").id == case().subject.id
        assert sent() == []
