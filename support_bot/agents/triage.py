"""The triage agent: reads a message into commands, and applies them to the stack."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from support_bot.dialogue import stack
from support_bot.dialogue.access import LISTED, likely_orders, try_match, visible_orders
from support_bot.dialogue.applying import apply
from support_bot.dialogue.codes import check_code
from support_bot.dialogue.turn import Turn
from support_bot.domain.conversation import Frame
from support_bot.domain.orders import Order
from support_bot.domain.slots import Pick
from support_bot.errors import BackendError
from support_bot.llm.model import Completion, ModelRequest
from support_bot.understanding import entities
from support_bot.understanding.commands import Command, Remark, SetSlots
from support_bot.understanding.exact import read_exactly
from support_bot.understanding.local import read_danger, read_locally
from support_bot.understanding.merging import agreed_picks, merged, needs_a_model
from support_bot.understanding.message import Message
from support_bot.understanding.model_reader import read_answer, reading_request
from support_bot.understanding.slots.orders import match_order
from support_bot.understanding.slots.picks import item_picks
from support_bot.understanding.view import View

MOST_ORDERS = 50
AskModel = Callable[[ModelRequest], Completion | None]


def triage(turn: Turn, ask_model: AskModel) -> list[Command]:
    turn.is_triaged = True
    view = _view(turn)
    message = Message(turn.text, turn.shop.triage, view.masked)
    if not turn.customer and (email := entities.find_email(message.text)):
        turn.memory.email = email
    commands, reader = _read(turn, message, view, ask_model)
    apply(turn, commands, reader)
    # A backend that is down fails again in the flow, which tells the customer so.
    with suppress(BackendError):
        # A request that waits its turn may be served later in this one, with an order given since.
        waiting = [each for each in turn.memory.stack if not (each.ask or stack.is_in(each, turn.agenda))]
        for frame in [*turn.agenda, *waiting]:
            _open_order(turn, frame, message)
    stack.resume(turn)
    return commands


def _read(turn: Turn, message: Message, view: View, ask_model: AskModel) -> tuple[list[Command], str]:
    """The commands, and which reader gave them."""
    is_unreadable = turn.is_too_long or not turn.text.strip()
    # While staff hold the conversation, the bot only takes an answer to their offer.
    is_silent = turn.is_held and not (view.frame and view.frame.flow == "offer")
    if not (is_unreadable or is_silent):
        if turn.memory.code and (turn.code or (turn.is_dry_run and view.asked == "code")):
            check_code(turn)
            return [SetSlots({"lacks_order": False})], "the exact reader"
        if exact := read_exactly(message.text, view):
            return exact, "the exact reader"
    if danger := turn.text.strip() and read_danger(message, view):
        return danger, "safety comes before all else"
    if turn.is_held:
        return [], ""
    if is_unreadable:
        turn.is_paused = True
        return [Remark("chat.too_long" if turn.is_too_long else "chat.empty")], ""
    local = read_locally(message, view)
    if (
        turn.allowance.can_read
        and needs_a_model(local, message, view)
        and (completion := ask_model(reading_request(message, view)))
    ):
        commands = read_answer(completion.text, message, view)
        if commands is None:
            turn.notes.append("triage: the model's answer was not a list of known commands.")
        elif (both := merged(local, commands, message, view)) != local:
            return both, "the model"
    return local, "the local reader"


def _open_order(turn: Turn, frame: Frame, message: Message) -> None:
    """Settles which order a request is about, if it can, and then reads its items from all that was said."""
    flow, slots = turn.flows[frame.flow], frame.slots
    if not flow.takes("order") or frame is turn.consented:
        return
    if not turn.customer:
        if slots.lacks_order and turn.memory.code:
            turn.memory.code, turn.memory.skips_code, slots.lacks_order = None, True, not slots.order
        slots.order = slots.order or "".join(
            list(turn.memory.matched)[-1:]
            if flow.fits and not slots.lacks_order and not slots.is_other
            else ()
        )
        try_match(turn, frame)
    view = _view(turn)
    if turn.memory.verified and not slots.order and not slots.candidates:
        slots.candidates = match_order(frame.story, view).get("candidates", [])
    if not slots.order and view.orders and (flow.fits or slots.candidates or slots.refers_back):
        likely = likely_orders(turn, frame, view.orders)
        if len(likely) == 1 or (slots.every and 0 < len(likely) <= LISTED):
            slots.order, slots.every = likely[0].number, False
            for order in likely[1:]:
                other = stack.push(turn, frame.flow, slots.model_copy(update={"order": order.number}))
                other.utterances = frame.utterances[:1]
                _read_items(other, order, view, message)
    if found := view.order(slots.order):
        slots.order = found.number
        if frame.matched_order != found.number and flow.takes("items"):
            _read_items(frame, found, view, message)


def _read_items(frame: Frame, order: Order, view: View, message: Message) -> None:
    suggested: list[Pick] | None = None if frame.matched_order else frame.slots.items
    frame.matched_order, frame.slots.items = order.number, None
    for said in frame.utterances:
        frame.slots.items = item_picks(said, frame.flow, frame.slots, order, view, message.facets)
    if suggested:
        frame.slots.items = agreed_picks(frame.slots.items, suggested, order, frame.flow)


def _view(turn: Turn) -> View:
    def load_orders() -> Sequence[Order]:
        try:
            orders = visible_orders(turn)[:MOST_ORDERS]
        except BackendError:
            return ()
        turn.read_ledgers(orders)
        return [_as_it_stands(turn, order) for order in orders]

    shop = turn.shop
    return View(
        shop.today(),
        turn.memory,
        turn.customer,
        turn.flows,
        shop.knowledge,
        shop.catalogue,
        list(turn.actions.values()),
        turn.ticket,
        load_orders,
    )


def _as_it_stands(turn: Turn, order: Order) -> Order:
    return order.model_copy(update={"items": turn.order_state(order).items}) if order.items else order
