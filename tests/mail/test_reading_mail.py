import pytest
from hypothesis import given
from hypothesis import strategies as st
from mail_programs import PROGRAMS, picture, written

from support_bot.mail.incoming import read_mail

LETTER = written("I can cancel ORD-67890.\n\nReply yes.\n\nsb-" + "a" * 32, subject="Re: My order")


@pytest.mark.parametrize("has_plain", [True, False])
@pytest.mark.parametrize("program", PROGRAMS)
def test_only_the_new_words_are_read(program, has_plain):
    mail = read_mail(bytes(program("Yes please", LETTER, has_plain)))
    assert (mail.text, mail.quoted_references, mail.kind) == ("Yes please", ["sb-" + "a" * 32], "personal")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("Hello Acme,\nyes\n\n- Alex", "yes"),
        ("Hi, yes\nThanks, Alex", "yes"),
        ("yes\nThanks, but only the mug", "yes\nThanks, but only the mug"),
        ("Hi cancel it\nplease", "Hi cancel it\nplease"),
        ("Send it to\nAlex Rivera\n12 Elm St", "Send it to\nAlex Rivera\n12 Elm St"),
        ("Thanks", "Thanks"),
        ("yes\n\nAm 04.01.2027 um 10:02 schrieb Shop <a@b.example>:\n> Cancel?", "yes"),
        ("On Mon, Jan 4, 2027 at 10:02 AM Shop <a@b.example> wrote:\n> Cancel?\n\nno", "no"),
        ("On Mon, Jan 4, 2027 at 10:02 AM Shop <a@b.example> wrote:\n> yes", ""),
        ("word " * 13 + "I do not\nwant it", "word " * 13 + "I do not want it"),
    ],
)
def test_greetings_and_quotations_go_but_conditions_stay(body, words):
    assert read_mail(bytes(written(body))).text == words


def test_other_character_sets_are_decoded():
    mail = read_mail(
        b"From: a@example.com\nSubject: =?iso-8859-1?q?Gr=F6=DFe?=\n"
        b"Content-Type: text/plain; charset=windows-1252\n\nIt\x92s small"
    )
    assert (mail.subject, mail.text) == ("Größe", "It’s small")


def test_text_on_both_sides_of_a_picture_is_read():
    mail = written("It broke.")
    mail.add_attachment(picture(), "image", "png", filename="IMG_1.png", disposition="inline")
    mail.add_attachment("It is ORD-13579.", disposition="inline")
    read = read_mail(bytes(mail))
    assert read.text.split() == ["It", "broke.", "It", "is", "ORD-13579."]
    assert read.pictures == [("IMG_1.png", picture())]


@pytest.mark.parametrize(
    ("headers", "kind"),
    [
        ({"Auto_Submitted": "no"}, "personal"),
        ({"From": "emailer.jones@example.com"}, "personal"),
        ({"From": "norma.mailer@example.com"}, "personal"),
        ({"From": "bounce.house@example.com"}, "personal"),
        ({"From": "form-mailer@example.com"}, "automatic"),
        ({"From": "bounces+123@example.com"}, "automatic"),
        ({"From": "do-not-reply@example.com"}, "automatic"),
        ({"Auto_Submitted": "auto-replied"}, "automatic"),
        ({"Return_Path": "<>"}, "automatic"),
        ({"X_Autoreply": "yes"}, "automatic"),
        ({"Subject": "Automatic reply: My order"}, "automatic"),
        ({"Subject": "Out of Office AutoReply: My order"}, "automatic"),
        ({"Subject": "Out of office next week, please hold my parcel"}, "personal"),
        ({"From": "orders-noreply@example.com"}, "automatic"),
        ({"Precedence": "bulk"}, "list"),
        ({"List_Id": "<news.example.com>"}, "list"),
        ({"From": "MAILER-DAEMON@example.com"}, "bounce"),
    ],
)
def test_mail_that_no_person_wrote_is_recognised(headers, kind):
    assert read_mail(bytes(written("Hello", **headers))).kind == kind


PIECES = [
    *(f"\n{name}: ".encode() for name in ("From", "Subject", "References", "Content-Transfer-Encoding")),
    *(
        f"\nContent-Type: {kind}".encode()
        for kind in ("text/html", "image/png", "multipart/mixed; boundary=b")
    ),
    *(b"\n\n", b"\n--b\n", b"=?utf-8?b?", b"=?x?q?", b"?=", b"; charset=", b"a@b.example", b"<", b"(", b'"'),
]


@given(
    st.lists(st.sampled_from(PIECES) | st.binary(max_size=6)).map(lambda pieces: b"".join(pieces).lstrip())
)
def test_any_bytes_give_text_that_can_be_stored(data):
    mail = read_mail(data)
    assert mail.key == read_mail(data).key
    assert b"\0" not in "".join([mail.sender, mail.subject, mail.text, *mail.ancestors]).encode()
