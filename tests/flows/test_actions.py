"""Cancelling, redirecting, returning and refunding: exact terms, a clear yes, and never twice."""

from decimal import Decimal

import pytest


def ledger(reply):
    return [(action.kind, action.order, str(action.amount), action.state) for action in reply.actions]


def test_a_cancellation_states_its_terms_and_waits(talk):
    proposed = talk("please cancel my order", who="alex")
    assert (
        proposed.reply
        == "I can cancel ORD-67890 (Basic Widget) and refund $29.99. Shall I go ahead? (yes or no)"
    )
    assert (proposed.outcome, proposed.pending.state) == ("needs_reply", "proposed")

    done = talk("yes", who="alex")
    assert ledger(done) == [("cancel", "ORD-67890", "29.99", "done")]
    assert done.pending is None
    assert talk("where is ORD-67890?", who="alex").reply == "ORD-67890 has been cancelled."


@pytest.mark.parametrize(
    "answer",
    [
        "no",
        "wait",
        "yes but the other order",
        "what happens if I cancel?",
        "don't cancel it",
        "yes?",
        "never mind",
        "yes if it is free",
        "maybe",
        "yesterday I said so",
        "yes, cancel ORD-12345",
        "ok so how long would the refund take",
        "thanks",
        "cancel",
        "",
    ],
)
def test_nothing_but_a_clear_yes_runs_an_action(talk, answer):
    reply = talk("cancel ORD-67890", answer, who="alex")
    assert {action.state for action in reply.actions} <= {"proposed", "withdrawn"}


@pytest.mark.parametrize("answer", ["no thanks", "don't cancel it", "never mind", "actually, I'll keep it"])
def test_after_a_no_a_later_yes_does_nothing(talk, answer):
    assert ledger(talk("cancel ORD-67890", answer, "yes", who="alex")) == [
        ("cancel", "ORD-67890", "29.99", "withdrawn")
    ]


def test_a_side_question_is_answered_and_the_request_goes_on(talk):
    aside = talk("cancel ORD-67890", "how long does express shipping take?", who="alex")
    assert "2-3 business days" in aside.reply
    assert aside.reply.endswith("Shall I go ahead? (yes or no)")
    assert talk("yes please", who="alex").actions[0].state == "done"


def test_a_yes_to_something_else_is_not_consent(talk):
    offered = talk("cancel ORD-67890", "do you price match other shops?", who="alex")
    assert offered.reply.endswith("a person on our team?")
    reply = talk("yes", who="alex")
    assert (reply.actions[0].state, len(reply.tickets)) == ("proposed", 1)


def test_a_stale_yes_gets_the_terms_again(talk, clock):
    talk("cancel ORD-67890", who="alex")
    clock.advance(days=4)
    reply = talk("yes", who="alex")
    assert [action.state for action in reply.actions] == ["withdrawn", "proposed"]


@pytest.mark.parametrize(
    "correction", ["sorry, I meant ORD-24681", "yes but the other order", "no, ORD-24681", "ORD-24681"]
)
def test_the_order_can_be_corrected(talk, correction):
    reply = talk("I want to return ORD-24680", correction, "yes", who="jo")
    assert sorted(ledger(reply)) == [
        ("return", "ORD-24680", "69.99", "withdrawn"),
        ("return", "ORD-24681", "69.99", "awaiting_return"),
    ]


def test_two_actions_in_one_message_each_get_their_own_yes(talk):
    first = talk("I want to return ORD-24680 and ORD-24681", "yes", who="jo")
    assert [action.state for action in first.actions] == ["awaiting_return", "proposed"]
    assert talk("yes", who="jo").actions[1].state == "awaiting_approval"


@pytest.mark.parametrize(
    "messages",
    [
        ["change the address of ORD-67890 to 4 Mill Lane, Leeds LS1 4AB please"],
        ["I need to change my delivery address", "4 Mill Lane, Leeds LS1 4AB"],
        ["I need to change my delivery address", "it's 4 Mill Lane\nLeeds LS1 4AB"],
        ["send ORD-67890 to 9 Elm Road, York YO1 7HH instead", "no, it should be 4 Mill Lane, Leeds LS1 4AB"],
    ],
)
def test_an_address_is_changed_before_shipping(talk, messages):
    reply = talk(*messages, "yes", who="alex")
    assert reply.reply.startswith("ORD-67890 will now go to 4 Mill Lane, Leeds LS1 4AB.")


def test_a_return_is_refunded_only_once_it_is_received(talk, desk):
    proposed = talk("I'd like to return ORD-24680", who="jo")
    assert "unused and in the original packaging" in proposed.pending.terms
    (action,) = talk("yes", who="jo").actions
    assert (action.state, action.amount) == ("awaiting_return", Decimal("69.99"))

    assert desk.executor.received(action.id).state == "done"
    assert "$69.99 has been refunded" in talk("hello", who="jo").reply


@pytest.mark.parametrize(
    ("messages", "amount"),
    [
        (["I want to return one of the widgets from ORD-44556"], "69.99"),
        (["return 3 premium widgets from ORD-44556"], "209.97"),
        (["ORD-44556: I bought 10 widgets and 2 of them arrived cracked, please refund"], "139.98"),
        (["return 3 premium widgets from ORD-44556", "actually just 2"], "139.98"),
        (["ORD-13579 arrived scratched, please refund $40"], "40.00"),
        (["ORD-13579 arrived broken, refund me $900"], "249.99"),
    ],
)
def test_part_of_an_order_can_go_back(talk, messages, amount):
    assert str(talk(*messages, who="sam").pending.amount) == amount


def test_a_refund_with_no_reason_asks_for_one(talk):
    assert talk("I want a refund for ORD-24680", who="jo", conversation="a").asks.slot == "reason"
    assert talk("it arrived in pieces", who="jo", conversation="a").pending.kind == "refund"
    assert talk("I want a refund for ORD-24680", "2", who="jo", conversation="b").pending.kind == "return"


@pytest.mark.parametrize("why", ["I changed my mind", "it's not broken, I just don't like it"])
def test_an_unwanted_item_must_come_back_before_any_refund(talk, why):
    assert talk(f"I want my money back for ORD-24680, {why}", who="jo").pending.kind == "return"


def test_a_duplicate_charge_is_refunded_once(talk):
    assert ledger(talk("I was charged twice", "yes", who="kim")) == [("refund", "ORD-31415", "29.99", "done")]
    assert talk("I was charged twice for ORD-31415", who="kim", conversation="again").pending is None
    assert talk("cancel ORD-31415", who="kim").pending.amount == Decimal("29.99")


@pytest.mark.parametrize(
    ("who", "message", "policy"),
    [
        ("alex", "cancel ORD-12345", "before it ships"),
        ("sam", "I want to return ORD-11223", "within 30 days"),
        ("sam", "I was sent the wrong item in ORD-11223, refund please", "within 30 days"),
        ("sam", "I want to return ORD-77889", "final sale"),
        ("jo", "I was charged twice for ORD-24680", "no duplicate"),
    ],
)
def test_a_refusal_gives_its_policy_and_can_be_disputed(talk, who, message, policy):
    refused = talk(message, who=who)
    assert policy in refused.reply
    assert (refused.actions, refused.tickets) == ([], [])
    assert talk("that's not fair, make an exception", who=who).outcome == "escalated"


def test_a_return_in_transit_is_told_when_and_how(talk):
    reply = talk("I want to return ORD-12345", who="alex")
    assert "Wednesday 6 January" in reply.reply
    assert "ask me again within 30 days" in reply.reply
    assert reply.actions == []


def test_above_the_hand_off_limit_nothing_is_proposed(talk):
    reply = talk("ORD-44556 arrived broken, refund please", "all of them", "yes", who="sam")
    assert (reply.outcome, reply.actions) == ("escalated", [])


def test_a_repeated_request_pays_once(talk):
    request = "ORD-24680 arrived broken, refund please"
    reply = talk(request, request, "yes", "yes", request, "yes", who="jo")
    assert ledger(reply) == [("refund", "ORD-24680", "69.99", "done")]


def test_two_conversations_cannot_both_be_paid(each_database, talk):
    for name in "ab":
        talk("ORD-24680 arrived broken, refund please", who="jo", conversation=name)
    states = [talk("yes", who="jo", conversation=name).actions[0].state for name in "ab"]
    assert states == ["done", "rejected"]


def test_a_repeated_message_id_gets_the_stored_reply(desk):
    first = desk.reply("cancel ORD-67890", "c", "alex@example.com", message_id="m1")
    assert desk.reply("cancel ORD-67890", "c", "alex@example.com", message_id="m1") == first
    assert len(desk.transcript("c")) == 2


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("ORD-24680 says delivered but it never arrived", "lost_parcel"),
        ("ORD-24680 never arrived actually", "lost_parcel"),
        ("please send me an invoice for ORD-24680", "invoice"),
        ("I want to cancel my subscription", "subscription"),
        ("I think I deserve some store credit for the trouble", "goodwill"),
        ("I want to make a formal complaint", "complaint"),
    ],
)
def test_everything_else_gets_a_ticket_with_the_details(talk, inbox, message, reason):
    reply = talk(message, who="jo")
    (ticket,) = inbox.queue().tickets
    assert (ticket.reason, ticket.contact) == (reason, "jo@example.com")
    assert message in ticket.summary
    assert ticket.id in reply.reply


@pytest.mark.parametrize(
    "regret", ["never mind", "wait no dont", "actually don't refund it", "please cancel that request"]
)
def test_a_request_that_waits_for_staff_can_be_taken_back(talk, inbox, regret):
    reply = talk("ORD-13579 arrived broken, refund please", "yes", regret, who="sam")
    assert reply.actions[0].state == "withdrawn"
    assert inbox.queue().approvals == []


def test_regret_after_an_action_is_done_reaches_a_person(talk):
    reply = talk("cancel ORD-67890", "yes", "wait, don't cancel it!", who="alex")
    assert "already been carried out" in reply.reply
    assert reply.outcome == "escalated"


def test_the_customer_can_ask_how_a_request_stands(talk):
    reply = talk("ORD-13579 arrived broken, refund please", "yes", "any news on my request?", who="sam")
    assert reply.actions[0].id in reply.reply


def test_a_corrected_part_keeps_the_rest_of_the_address(talk):
    reply = talk("send ORD-67890 to 9 Elm Road, Suite 4, York instead", "no wait, suite 5", who="alex")
    assert reply.pending.address == "9 Elm Road, suite 5, York"


def test_what_comes_with_the_order_number_is_heard_too(talk):
    assert (
        talk("I want a refund", "ORD-13579 arrived broken, refund please", who="sam").pending.kind == "refund"
    )


@pytest.mark.parametrize(
    "messages",
    [
        ("cancel ORD-67890", "do you ship to France?", "ok thanks"),
        ("can I still cancel ORD-67890?", "ok"),
        ("cancel ORD-67890", "oh ok"),
        ("cancel ORD-67890", "the basic widget"),
    ],
)
def test_an_acknowledgement_is_not_consent(talk, messages):
    reply = talk(*messages, who="alex")
    assert (reply.asks.slot, reply.actions[0].state) == ("confirm", "proposed")
    assert ledger(talk("yes", who="alex")) == [("cancel", "ORD-67890", "29.99", "done")]


@pytest.mark.parametrize(
    "answer",
    ["actually yes, go ahead", "Yes that would be great, thank you", "yes sir", "yes refund the duplicate"],
)
def test_a_yes_in_everyday_words_counts(talk, answer):
    assert ledger(talk("I was charged twice", answer, who="kim")) == [
        ("refund", "ORD-31415", "29.99", "done")
    ]


def test_a_wordy_yes_never_swaps_the_action_for_another(talk):
    reply = talk("I was charged twice", "yes please refund it to my card", who="kim")
    assert ledger(reply) == [("refund", "ORD-31415", "29.99", "done")]


@pytest.mark.parametrize(
    "messages",
    [
        ("what if ORD-24680 had arrived broken, would I get a refund?",),
        ("ORD-24680: the box was crushed but the widget is fine",),
        ("ORD-24680 arrived broken, refund please", "actually I dropped it myself"),
        ("ORD-24680 arrived broken, refund please", "oh wait it works now"),
    ],
)
def test_no_refund_is_offered_for_damage_that_is_not_claimed(talk, messages):
    talk(*messages, who="jo")
    assert not [action for action in talk("yes", who="jo").actions if action.state != "withdrawn"]


@pytest.mark.parametrize("correction", ["make it 3", "sorry, three", "3", "3 not 2"])
def test_a_bare_count_corrects_the_quantity(talk, correction):
    reply = talk("I want to return 2 of the widgets from ORD-44556", correction, who="sam")
    assert reply.pending.amount == Decimal("209.97")


def test_another_one_from_an_order_is_an_item(talk):
    reply = talk("return one widget from ORD-44556", "yes", "return another one from that order", who="sam")
    assert (reply.pending.order, reply.pending.amount) == ("ORD-44556", Decimal("69.99"))


@pytest.mark.parametrize(
    "opening",
    [("return both orders",), ("I want to return something", "both"), ("refund please", "both", "2")],
)
def test_both_orders_are_served_one_yes_at_a_time(talk, opening):
    assert len(talk(*opening, who="jo").actions) == 1
    reply = talk("yes", "yes", who="jo")
    assert {action.order: action.state for action in reply.actions} == {
        "ORD-24680": "awaiting_return",
        "ORD-24681": "awaiting_approval",
    }


@pytest.mark.parametrize(("answer", "order"), [("the newer one", "ORD-24680"), ("oldest", "ORD-24681")])
def test_an_order_can_be_picked_by_its_age(talk, answer, order):
    assert talk("my widget came smashed, refund please", answer, who="jo").pending.order == order


@pytest.mark.parametrize("question", ["how long will that take?", "any update?", "is it cancelled?"])
def test_a_question_with_no_subject_is_about_the_last_request(talk, question):
    reply = talk("cancel ORD-67890, alex@example.com", "yes", question)
    assert "still waiting for our team's approval" in reply.reply


def test_keeping_the_goods_takes_a_return_back(talk):
    assert "400 Foundry Road" in talk("return ORD-24680", "yes", "where do I send it?", who="jo").reply
    assert talk("actually I want to keep it", who="jo").actions[0].state == "withdrawn"


def test_undoing_what_is_done_reaches_a_person(talk):
    reply = talk("cancel ORD-67890", "yes", "oh no, can you undo that?", who="alex")
    assert [ticket.reason for ticket in reply.tickets] == ["changed_mind"]


def test_a_pasted_receipt_is_matched_by_the_customers_email(talk):
    receipt = "> From: orders@shop.example\n> To: jo@example.com\n> Subject: Order ORD-24680"
    assert talk(f"The item arrived damaged. Please refund.\n\n{receipt}").pending.order == "ORD-24680"


def test_a_second_request_allows_for_the_one_just_confirmed(talk):
    reply = talk("I was charged twice. Also please cancel ORD-31415", "yes", "yes", who="kim")
    assert sorted(ledger(reply)) == [
        ("cancel", "ORD-31415", "29.99", "done"),
        ("refund", "ORD-31415", "29.99", "done"),
    ]


def test_nothing_more_is_proposed_for_an_order_just_cancelled(talk):
    reply = talk("please cancel ORD-31415. I was also charged twice", "yes", who="kim")
    assert ledger(reply) == [("cancel", "ORD-31415", "59.98", "done")]


def test_asking_after_the_other_order_does_not_change_the_request(talk):
    reply = talk("cancel ORD-67890", "yes, and where is my other parcel", who="alex")
    assert "TRK-987654321" in reply.reply
    assert ledger(reply) == [("cancel", "ORD-67890", "29.99", "proposed")]


@pytest.mark.parametrize("fault", ["wont hold a charge", "doesn't connect", "never worked"])
def test_a_product_that_does_not_work_needs_no_further_reason(talk, fault):
    assert talk(f"I want my money back for ORD-24680, it {fault}", who="jo").pending.kind == "refund"


@pytest.mark.parametrize(
    ("messages", "count"),
    [
        (["I want to return half of them from ORD-44556"], 5),
        (["return all but 3 from ORD-44556"], 7),
        (["I want to keep 8 and return the rest of ORD-44556"], 2),
        (["return 2 widgets from ORD-44556", "actually half of them"], 5),
        (["some of the widgets in ORD-44556 are broken", "three", "a refund"], 3),
        (["I'd like to send back a few of the widgets from ORD-44556", "the widgets", "4"], 4),
        (["my widget from ORD-44556 arrived cracked", "just one", "refund"], 1),
        (["my widget from ORD-44556 doesn't work at all, refund please", "1"], 1),
        (["return 3 from ORD-44556", "no, 2 of them are broken", "refund"], 2),
        (["I have 2 damaged widgets in ORD-44556, refund please"], 2),
        (["I ordered too many widgets in ORD-44556, can I send 4 back?"], 4),
        (["I only need 6 of the widgets in ORD-44556, I want to return the rest"], 4),
        (["I want to return a few widgets from ORD-44556", "probably 3"], 3),
        (["I want to return a few widgets from ORD-44556", "2 please, thanks"], 2),
    ],
)
def test_a_quantity_is_worked_out_or_asked_for(talk, messages, count):
    assert talk(*messages, who="sam").pending.amount == count * Decimal("69.99")


@pytest.mark.parametrize(
    "why",
    [
        "I'm broke and need the money",
        "its my fault I ordered too many",
        "my son dropped it and it cracked",
        "my card expired",
        "I feel ripped off",
        "it doesn't work for me",
        "it isnt broken or damaged",
    ],
)
def test_only_the_shops_fault_is_refunded_without_a_return(talk, why):
    talk(f"I want a refund for ORD-24680, {why}", who="jo")
    assert "refund" not in [action.kind for action in talk("yes", who="jo").actions]


def test_a_sound_box_does_not_undo_a_claim(talk):
    reply = talk("refund ORD-24680, the box was not damaged but the widget is cracked", who="jo")
    assert reply.pending.kind == "refund"


def test_a_refund_that_was_turned_down_is_not_offered(talk):
    assert not talk("ORD-24680 came scratched. I don't want a refund, just so you know", who="jo").actions


@pytest.mark.parametrize(
    "why", ["it arrived late", "the item is too loud", "I disliked it from the first day", "poor quality"]
)
def test_any_other_reason_for_a_refund_leads_to_a_return(talk, why):
    assert talk("I want a refund for ORD-24680", why, who="jo").pending.kind == "return"


@pytest.mark.parametrize("why", ["1", "the first one", "wrong item", "faulty"])
def test_damage_is_picked_by_its_place_or_by_saying_so(talk, why):
    assert talk("I want a refund for ORD-24680", why, who="jo").pending.kind == "refund"


@pytest.mark.parametrize(
    ("who", "messages"),
    [
        ("jo", ["ORD-24680 and ORD-24681 both came smashed, refund please", "yes"]),
        ("jo", ["both my widgets arrived broken, refund please", "yes"]),
        ("jo", ["ORD-24680 arrived broken, refund please", "yes and the other one too", "yes"]),
        ("sam", ["return 1 widget from ORD-44556", "and ORD-11223 too"]),
    ],
)
def test_the_need_for_approval_is_told_before_the_yes(talk, who, messages):
    assert "They would need to approve it first" in talk(*messages, who=who).reply
    assert "awaiting_approval" in [action.state for action in talk("yes", who=who).actions]


@pytest.mark.parametrize(
    ("who", "message", "orders"),
    [
        ("jo", "return ORD-24680 but not ORD-24681", ["ORD-24680"]),
        ("alex", "keep ORD-67890 and cancel ORD-12345", []),
        ("alex", "keep ORD-67890, cancel the other one", []),
        ("alex", "I want to keep ORD-12345, just cancel the other one", ["ORD-67890"]),
    ],
)
def test_an_order_that_is_set_apart_is_left_alone(talk, who, message, orders):
    assert [action.order for action in talk(message, "yes", who=who).actions] == orders


def test_pressing_a_refused_request_does_not_turn_it_on_another_order(talk):
    assert not talk("cancel ORD-12345", "cancel anyway", who="alex").actions


@pytest.mark.parametrize(
    "message",
    [
        "did you cancel ORD-67890?",
        "why was ORD-67890 cancelled?",
        "if ORD-67890 won't come by friday cancel it",
        "cancel ORD-67890 if you can't ship it by Friday",
    ],
)
def test_ok_after_a_question_or_a_condition_cancels_nothing(talk, message):
    assert "done" not in [action.state for action in talk(message, "ok", who="alex").actions]


@pytest.mark.parametrize(
    ("aside", "told"),
    [
        ("do I need to send it back?", "don't need to send anything back"),
        ("put it on my other card", "the way that it was paid"),
        ("ok thanks bye", "haven't done that yet"),
        ("no its fine go ahead", "a clear yes or no"),
    ],
)
def test_a_remark_on_the_terms_leaves_them_standing(talk, aside, told):
    reply = talk("ORD-24680 arrived broken, refund please", aside, who="jo")
    assert told in reply.reply
    assert ledger(reply) == [("refund", "ORD-24680", "69.99", "proposed")]


def test_a_smaller_refund_can_be_asked_for(talk):
    assert talk("ORD-24680 arrived broken", "just give me $20 back", who="jo").pending.amount == 20


def test_a_street_alone_is_no_address(talk):
    assert talk("change the address of ORD-67890", "5 elm st", who="alex").pending is None


def test_a_postal_code_does_not_make_two_requests_of_one(talk):
    reply = talk("the address on ORD-67890 is wrong, it is 9 Elm Road, Bend, OR 97701", "yes", who="alex")
    assert "already" not in reply.reply


@pytest.mark.parametrize(
    "messages",
    [
        ["The delivery person dropped ORD-24680 and now it's broken, I want a refund"],
        ["I have damaged goods in ORD-24680, refund please"],
        ["ORD-24680 is faulty. I've dropped you two emails already. I want a refund"],
        ["ORD-24680 didn't arrive intact, I want a refund"],
        ["ORD-24680 arrived broken. No need to refund the shipping, just the widget", "refund"],
        ["ORD-24680 arrived broken, I'd rather have a refund than a replacement"],
        ["ORD-24680 arrived broken, I don't need a full refund, $20 back is fine"],
        ["I want to return ORD-24680", "no, it's faulty", "my money back"],
        ["I want a refund for ORD-24680", "the screen flickers constantly"],
        ["I want a refund for ORD-24680", "option 1 please, thank you"],
        ["I want a refund for ORD-24680", "1 - it makes an odd noise"],
    ],
)
def test_an_honest_claim_gets_its_refund(talk, messages):
    assert talk(*messages, who="jo").pending.kind == "refund"


def test_damage_that_the_customer_has_done_is_no_claim(talk):
    assert not talk("I have cracked the screen of ORD-24680, refund please", who="jo").actions


def test_a_broken_item_on_final_sale_is_refunded_and_not_refused(talk):
    assert (
        talk("I want to return ORD-77889, it arrived broken", "a refund", who="sam").pending.kind == "refund"
    )


def test_thats_all_does_not_ask_for_every_item(talk):
    reply = talk("return 2 from ORD-44556", "no that's all", who="sam")
    assert (reply.pending, reply.tickets) == (None, [])


@pytest.mark.parametrize("fault", ["cracked on both sides", "both dented and scratched"])
def test_both_said_of_one_item_does_not_claim_two_orders(talk, fault):
    assert "Which order" in talk(f"my widget is {fault}, I want a refund", who="jo").reply


@pytest.mark.parametrize("town", ["Springfield, IL 62704", "Leeds LS1 4AB", "Portland, ME 04101"])
def test_a_town_completes_a_street_and_is_no_address_alone(talk, town):
    assert talk("change the address of ORD-67890", town, who="alex", conversation="alone").pending is None
    reply = talk("change the address of ORD-67890", "42 Oak Street", town, who="alex")
    assert reply.pending.terms.endswith(f"to 42 Oak Street, {town}")


@pytest.mark.parametrize(
    "messages",
    [
        ("ORD-24680 was broken when I opened it, can you refund me?", "ok"),
        ("ORD-24680 arrived broken, would you refund it please?", "ok"),
        ("ORD-24680 arrived broken. If you could refund it that'd be great", "ok"),
        ("ORD-24680 arrived broken, refund please", "Yes please, thanks for your help"),
        ("ORD-24680 arrived broken, refund please", "yes go ahead and process the refund"),
    ],
)
def test_politeness_costs_no_second_yes(talk, messages):
    assert ledger(talk(*messages, who="jo")) == [("refund", "ORD-24680", "69.99", "done")]


@pytest.mark.parametrize("question", ["why does it need approval?", "how long will approval take?"])
def test_a_question_about_approval_is_answered_before_and_after_the_yes(talk, question):
    assert (
        "checks some requests" in talk("ORD-13579 arrived broken, refund please", question, who="sam").reply
    )
    reply = talk("yes", question, who="sam")
    assert "still waiting" in reply.reply
    assert (reply.outcome, reply.tickets) == ("awaiting_approval", [])


def test_saying_how_it_was_paid_asks_for_no_other_way(talk):
    reply = talk("ORD-24680: I paid by gift card and it arrived broken, refund please", who="jo")
    assert reply.reply.startswith("I can refund")


@pytest.mark.parametrize(
    ("who", "messages"),
    [
        ("jo", ["ORD-24680 arrived broken, refund please", "yes", "thanks", "when will I get the money?"]),
        ("kim", ["I was charged twice", "yes", "when will I see it?"]),
    ],
)
def test_a_refund_with_no_return_is_not_timed_from_one(talk, who, messages):
    assert talk(*messages, who=who).reply.endswith("depends on your bank.")


def test_a_lost_parcel_is_not_told_to_wait_for_its_return(talk):
    assert "returned item" not in talk("ORD-24680 never arrived, I want a refund", who="jo").reply


def test_describing_an_order_after_a_refusal_moves_on_to_it(talk):
    reply = talk("cancel ORD-12345", "cancel my order that hasn't shipped", who="alex")
    assert (reply.pending.order, reply.tickets) == ("ORD-67890", [])


def test_a_missing_receipt_is_no_request_for_an_invoice(talk):
    reply = talk("I want to return ORD-24680. I don't have the receipt", who="jo")
    assert (reply.pending.kind, reply.tickets) == ("return", [])
