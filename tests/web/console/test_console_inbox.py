from decimal import Decimal

import pytest
from console_tools import MARKUP, PERSON
from web_tools import REFUND, picture, rendered

from support_bot.ledger.performers import LocalPerformers
from support_bot.store.outbox import FailedJob
from support_bot.store.photos import add_photo

CANCEL = "Cancel ORD-67890, my email is alex@example.com"


@pytest.fixture
def ticket(talk):
    return talk(PERSON, who="sam").tickets[0].id


@pytest.fixture
def refund(talk):
    return talk(REFUND, "yes", who="sam").actions[0].id


def test_the_inbox_is_sorted_by_what_needs_a_person_now(each_database, dana, talk, inbox, refund):
    plain, answered, written = (talk(PERSON, conversation=name).tickets[0].id for name in "abc")
    for each in (answered, written):
        inbox.reply(each, "Hello", "lee")
    talk("Is there any news?", conversation="c")
    racing = talk(CANCEL, "yes").actions[0].id
    urgent = talk("The widget caught fire", who="kim").tickets[0].id

    assert dana.sections() == {
        "Needs you now": [urgent, racing, written],
        "Approvals": [refund],
        "Tickets": [plain],
        "Waiting on the customer": [answered],
    }
    assert "Wrote back" in dana.texts(".row")[2]
    assert "Is there any news?" in dana.texts(".row")[2]


def test_a_case_shows_orders_other_conversations_and_who_wrote(each_database, dana, lee, talk, desk, ticket):
    talk("How long does shipping take?", who="sam", conversation="earlier")
    lee.open("/case", id=ticket).press("Add private note", text="He has asked twice")
    dana.open("/case", id=ticket).press("Send", text="It costs $20")

    assert "write to sam@example.com by hand" in dana.notice
    assert "ORD-13579" in dana.texts(".context")[0]
    assert "How long does shipping take?" in dana.texts(".context")[0]
    assert dana.texts(".said.note strong, .said.staff strong") == ["lee@shop.example", "dana@shop.example"]
    assert [message.text for message in desk.news("sam")] == ["It costs $20"]


def test_nobody_answers_or_resolves_over_unread_words_and_the_draft_is_kept(dana, lee, talk, inbox, ticket):
    dana.open("/case", id=ticket)
    lee.open("/case", id=ticket).press("Send", text="Lee here")

    assert dana.press("Send", text="Dana here").notice.startswith("A colleague has just written")
    assert dana.texts("#composer textarea") == ["Dana here"]
    assert lee.open("/case", id=ticket).texts(".writing") == ["dana@shop.example is writing…"]
    talk("One more thing", who="sam")
    assert "customer wrote back" in lee.press("Resolve").notice

    dana.open("/case", id=ticket).press("Send and resolve")
    case = inbox.case(ticket)
    assert [each.text.strip() for each in case.transcript if each.sender == "staff"] == [
        "Lee here",
        "Dana here",
    ]
    assert (case.subject.resolved_by, dana.texts("#composer textarea")) == ("dana@shop.example", [""])


def test_a_taken_ticket_is_flagged_only_once_the_customer_writes(dana, lee, talk, inbox, ticket):
    dana.open("/case", id=ticket).press("Take")
    assert dana.sections() == {"Tickets": [ticket]}

    talk("Hello?", who="sam")
    lee.open("/case", id=ticket).press("Take over")
    assert dana.sections() == {"Needs you now": [ticket]}
    assert inbox.case(ticket).subject.held_by == "lee@shop.example"


def test_resolving_several_spares_a_customer_who_wrote_back(dana, talk, inbox):
    chosen = [talk(PERSON, conversation=name).tickets[0].id for name in "abc"]
    inbox.reply(chosen[1], "Hello", "lee")
    talk("It still fails", conversation="b")

    dana.open("/").press("Resolve selected", ticket=chosen)

    assert dana.notice == f"Resolved 2 tickets. {chosen[1]} stays open, as the customer wrote back."
    assert [each.id for each in inbox.queue().tickets] == [chosen[1]]


def test_a_decision_records_who_made_it_and_is_made_once(each_database, dana, lee, inbox, refund):
    lee.open("/case", id=refund)
    dana.open("/case", id=refund).press("Approve")

    assert "decided by dana@shop.example" in lee.press("Reject, and tell the customer").notice
    assert inbox.case(refund).subject.state == "done"
    assert lee.texts(".deed")[0].startswith(f"dana@shop.example approved {refund}")


def test_a_lower_amount_is_an_offer_and_a_bad_one_changes_nothing(dana, inbox, refund):
    for amount in ("", "lots", "1,000", "NaN", "1e2", "300"):
        dana.open("/case", id=refund).press("Ask the customer to accept", amount=amount)
        assert dana.page.select(".notice.bad:not([hidden])"), amount
    dana.press("Ask the customer to accept", amount="100")

    found = {(each.state, each.amount) for each in inbox.case(refund).actions}
    assert found == {("withdrawn", Decimal("249.99")), ("proposed", Decimal(100))}


def test_a_task_says_what_to_do_and_records_who_did_it(dana, shop, inbox, refund):
    shop.settings = shop.settings.model_copy(update={"demo": False})
    dana.open("/case", id=refund).press("Approve")

    assert dana.texts("ol.points li") == ["Refund 249.99 USD on ORD-13579."]
    assert "may already have been paid" in dana.press("Reject, and tell the customer").notice
    dana.press("Mark done")
    assert inbox.case(refund).activity[-1].text == f"carried out {refund}"


def test_an_order_is_shown_as_it_stands_after_work_by_hand(dana, shop, talk):
    shop.backend.order("ORD-60606")
    shop.settings = shop.settings.model_copy(update={"demo": False})
    (edit,) = talk("Please remove one hoodie from ORD-60606", "yes", who="morgan").actions
    assert dana.open("/case", id=edit.id).texts(".order .total, .order li")[:2] == [
        "$119.99",
        "2 × Workshop Hoodie - Grey / L",
    ]

    dana.press("Mark done")

    assert dana.texts(".order .total, .order li") == [
        "$74.99",
        "1 × Workshop Hoodie - Grey / L",
        "1 × Basic Widget",
    ]
    assert "Paid$119.99 Refunded$45.00" in dana.texts(".order .facts")[0]
    talk("Cancel ORD-60606", "yes", who="morgan")
    assert dana.open("/case", id=edit.id).press("Mark done").texts(".order .badge") == ["Cancelled"]


def test_a_return_with_no_address_is_a_task_until_staff_have_written(dana, shop, talk, inbox, refund):
    returns = shop.settings.returns.model_copy(update={"address": ""})
    shop.settings = shop.settings.model_copy(update={"returns": returns})
    with inbox.executor.writing() as records:
        records.save_action(records.action(refund).but(kind="return", state="awaiting_return"))

    assert dana.sections() == {"To do by hand": [refund]}
    assert "Send the customer return instructions." in dana.text
    dana.open("/case", id=refund).press("Send and resolve", text="Post it to 1 Dock Road")
    assert dana.sections() == {"Waiting on the customer": [refund]}


def test_the_switch_holds_every_action(dana, talk):
    dana.open("/settings").press("")

    assert talk("Cancel ORD-67890", "yes", who="alex").actions[0].state == "awaiting_approval"
    assert "dana@shop.example turned on approval for every action" in dana.text
    assert dana.press("").page.select_one("[role=switch]")["aria-checked"] == "false"


def test_a_failed_job_can_be_dismissed(dana, monkeypatch):
    jobs = {"job-1": FailedJob("job-1", "zendesk: TKT-1", "It was deleted.", is_dismissible=True)}
    monkeypatch.setattr(LocalPerformers, "failed_jobs", lambda self: list(jobs.values()))
    monkeypatch.setattr(LocalPerformers, "dismiss", lambda self, job: bool(jobs.pop(job, None)))

    assert "Nothing is waiting" in dana.open("/").press("Dismiss").text


def test_photos_are_for_staff_and_all_text_stays_text(each_database, dana, stranger, talk, desk, clock):
    name = f"a/b?{MARKUP}"
    talk(f"Do you have a showroom in Narnia? {MARKUP}", PERSON, conversation=name)
    with desk.executor.writing() as records:
        add_photo(records.connection, name, '"><img src=x onerror=alert(1)>.jpg', picture(), clock())
    dana.open("/search", q=MARKUP).follow("Guest").press("Send", text=f"{MARKUP}\0")
    source = dana.page.select_one(".said img")["src"]

    assert dana.client.get(source).headers["content-type"] == "image/jpeg"
    assert stranger.client.get(source, follow_redirects=False).status_code == 303
    assert dana.texts(".said.staff .bubble") == [f"{MARKUP}\ufffd"]
    pages = [("/case", {"id": name}), ("/case", {"id": MARKUP + "\0"}), ("/search", {"q": MARKUP})]
    for path, given in [*pages, ("/", {}), ("/questions", {}), ("/teach", {"gap": 1})]:
        assert dana.open(path, **given).response.status_code in (200, 404)
        assert dana.page.select("b, [onerror]") == []


@pytest.mark.parametrize("contact", ["pat@example.org", "+1 503 555 0142", None])
def test_staff_are_told_to_write_by_hand_exactly_when_no_mail_goes(smtp, dana, talk, desk, contact):
    talk(PERSON)
    with desk.executor.writing() as records:
        records.save_conversation(records.conversation("guest").model_copy(update={"contact": contact}))

    dana.open("/case", id="guest").press("Send", text="Hello")
    desk.executor.outboxes[-1].drain(0)

    assert [recipients for recipients, _ in smtp.mail] == (
        [[contact]] if contact == "pat@example.org" else []
    )
    assert ("No mail goes out" in dana.notice) == (not smtp.mail)


def test_the_bots_draft_mail_is_sent_with_one_click(smtp, folder, request):
    from support_bot.mail.intake import Intake

    with (folder / "shop.toml").open("a") as file:
        file.write("drafts = true\n")
    dana, desk = map(request.getfixturevalue, ("dana", "desk"))
    Intake(desk).take(b"From: jo@example.com\nMessage-ID: <1@example.com>\n\nHow long does shipping take?")

    assert "address not proved" in dana.open("/").follow("jo@example.com").text
    dana.press("Send the draft")
    desk.executor.outboxes[-1].drain(0)
    assert [recipients for recipients, _ in smtp.mail] == [["jo@example.com"]]
    assert dana.texts(".deed")[0].startswith("dana@shop.example sent the bot's draft")


@pytest.mark.parametrize("server", [{"public_url": "https://help.shop.example"}])
def test_the_shopify_snippet_is_ready_to_copy(dana):
    assert '<script src="https://help.shop.example/widget.js"' in dana.open("/settings").texts("#snippet")[0]


@pytest.mark.parametrize("server", [{"public_url": "https://help.shop.example"}])
def test_replacing_the_snippets_secret_stops_the_old_snippet(dana, stranger):
    def sign_in(snippet):
        token = rendered(snippet, "sam@example.com")["data-customer-token"]
        return stranger.client.post("/conversations", json={"customer_token": token})

    old = dana.open("/settings").page.select_one("#snippet").text
    new = dana.press("Replace the secret").page.select_one("#snippet").text

    assert (sign_in(old).status_code, sign_in(new).status_code) == (401, 200)
    assert "dana@shop.example replaced the Shopify snippet's secret" in dana.text


def test_staff_are_told_to_call_a_guest_who_left_only_a_phone_number(smtp, dana, talk):
    talk(PERSON, "+1 555 010 0199")

    assert "Contact by hand" in dana.open("/").texts(".badge")
    assert "call or text +1 555 010 0199 by hand" in dana.follow("+1 555").press("Send", text="Hello").notice
