"""Which order the customer means, and whether they may see it. Every flow gets its order from here."""

from collections.abc import Sequence

from support_bot.dialogue.codes import can_send_codes, require_code
from support_bot.dialogue.limits import may_try
from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Ask, Frame
from support_bot.domain.flow import Step, Stop
from support_bot.domain.orders import Order, means, order_digits, order_key
from support_bot.understanding.entities import is_tracking_number

LISTED, REMEMBERED = 5, 10


def visible_orders(turn: Turn) -> Sequence[Order]:
    """A signed-in customer's own, or those whose email a guest has given. Newest first."""
    if turn.customer:
        return turn.shop.backend.orders_of(turn.customer)
    found = ((turn.shop.backend.order(number), email) for number, email in turn.memory.matched.items())
    return [order for order, email in found if order and order.email == email]


def find_order(turn: Turn, number: str = "") -> Order:
    """The customer's order, or a Stop that asks for what is missing."""
    frame = turn.frame
    number = number or frame.slots.order
    order = _own(turn, frame, number) if turn.customer else _matched(turn, frame, number)
    others = [known for known in turn.memory.orders if known != order.number]
    turn.memory.orders = [*others, order.number][-REMEMBERED:]
    return order


def likely_orders(turn: Turn, frame: Frame, orders: Sequence[Order]) -> list[Order]:
    """Those that fit what the customer has said, and then those that the request could be about."""
    fits = turn.flows[frame.flow].fits or (lambda turn, order: True)
    described = [order for order in orders if order.number in frame.slots.candidates]
    discussed = [order for order in orders if order.number in turn.memory.orders[-1:]]
    if frame.slots.every:
        return [order for order in described or orders if fits(turn, order)]
    # Pressing a request that was refused must not turn it on another order.
    stays_on_it = turn.memory.was_refused or frame.slots.refers_back or not turn.customer
    if discussed and not described and stays_on_it:
        return discussed
    if discussed and discussed[0] in (described or discussed) and fits(turn, discussed[0]):
        return discussed
    pool = described or (list(orders) if turn.customer else [])
    return [order for order in pool if fits(turn, order)] or pool


def try_match(turn: Turn, frame: Frame) -> None:
    """Checks the order number and email that a guest has typed. A wrong pair counts toward the limits."""
    memory, slots = turn.memory, frame.slots
    slots.email = slots.email or memory.email
    if (
        not (slots.order and slots.email)
        or _is_matched(turn, slots.order)
        or is_tracking_number(slots.order, frame.story)
    ):
        return
    tries = [("guess", order_digits(slots.order)), ("guess", slots.email)]
    if _is_barred(turn, tries):
        return
    turn.tries += tries
    order = turn.shop.backend.order(slots.order)
    if order and order.email == slots.email:
        memory.matched[order.number] = slots.email
        turn.conversation.contact = turn.conversation.contact or slots.email
    else:
        memory.wrong_guesses += 1
        turn.marks += tries


def offer_a_person(turn: Turn) -> Ask:
    return Ask(slot="person", question=turn.say("ask.offer"))


def _own(turn: Turn, frame: Frame, number: str) -> Order:
    if number and (order := turn.shop.backend.order(number)) and order.email == turn.customer:
        return order
    orders = visible_orders(turn)
    tracked = (order for order in orders if order.tracking and order_key(order.tracking) == order_key(number))
    if number and (order := means(number, orders) or next(tracked, None)):
        return order
    # A model may have written anything in place of a number, so only the customer's own is said back.
    unknown = (
        turn.say("orders.not_on_account", number=number) if number and number == frame.slots.order else ""
    )
    if not orders:
        raise Stop(Step(unknown or turn.say("orders.none"), ask=offer_a_person(turn)))
    likely = likely_orders(turn, frame, orders)
    if len(likely) == 1 and not number:
        return likely[0]
    shown = orders if number or not likely else likely
    options = {order.number: turn.say("orders.option", order=order) for order in shown[:LISTED]}
    question = turn.say("ask.which_order", options=options.values(), more=len(shown) > LISTED)
    raise Stop(Step(unknown, ask=Ask(slot="order", question=question, options=options)))


def _matched(turn: Turn, frame: Frame, number: str) -> Order:
    if order := means(number, visible_orders(turn)) if number else None:
        return order
    slots = frame.slots
    email = slots.email or turn.memory.email
    if slots.lacks_order and can_send_codes(turn):
        if not email:
            raise Stop(Step(ask=Ask(slot="email", question=turn.say("codes.which_email"))))
        require_code(turn, email)
    if slots.lacks_order:
        turn.memory.unanswered = frame.story
        raise Stop(Step(turn.say("orders.no_details"), ask=offer_a_person(turn)))
    ask_for_both = Ask(slot="order", question=turn.say("ask.order", email=email))
    if not number or number != slots.order:
        raise Stop(Step(ask=ask_for_both))
    if is_tracking_number(number, frame.story):
        # It is printed on the parcel, so it opens no order, and costs no guess.
        raise Stop(Step(turn.say("orders.only_tracking"), ask=ask_for_both))
    if not email:
        raise Stop(Step(ask=Ask(slot="email", question=turn.say("ask.email", number=number))))
    if ("guess", email) not in turn.tries and _is_barred(
        turn, [("guess", order_digits(number)), ("guess", email)]
    ):
        raise Stop(Step(turn.say("orders.too_many_guesses"), ask=offer_a_person(turn)))
    raise Stop(Step(ask=Ask(slot="order", question=turn.say("ask.match"))))


def _is_matched(turn: Turn, number: str) -> bool:
    return any(order_key(number) in (order_key(known), order_digits(known)) for known in turn.memory.matched)


def _is_barred(turn: Turn, tries: Sequence[tuple[str, str]]) -> bool:
    if turn.memory.wrong_guesses >= turn.shop.settings.limits.guesses_per_conversation:
        return True
    return not may_try(turn, [*turn.tries, *tries])
