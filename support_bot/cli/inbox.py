"""`inbox`: the staff's queue, and what they can do about each thing in it."""

import getpass
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from support_bot.cli.common import JsonOption, ShopOption, print_json
from support_bot.cli.editor import written
from support_bot.cli.loading import open_executor
from support_bot.domain.text import printable
from support_bot.errors import NotFoundError, StateError, SupportBotError

if TYPE_CHECKING:
    from support_bot.domain.records import Action, Ticket
    from support_bot.staff.inbox import Inbox

app = typer.Typer(rich_markup_mode=None, subcommand_metavar="[COMMAND ID]")

Id = Annotated[str, typer.Argument(metavar="ID", show_default=False, parser=printable)]
By = Annotated[str, typer.Option(metavar="NAME", help="Who you are. Default: your login name.")]
Words = Annotated[
    str,
    typer.Argument(
        metavar="[TEXT]", show_default=False, help="Default: standard input, or your editor at a terminal."
    ),
]
Reason = Annotated[
    str, typer.Option(metavar="TEXT", help="Why. It is recorded, and the customer is not told.")
]


@app.callback(invoke_without_command=True)
def queue(
    context: typer.Context,
    limit: Annotated[
        int,
        typer.Option(
            min=1, max=1_000_000, metavar="N", help="How many of each kind to list. JSON lists them all."
        ),
    ] = 15,
    as_json: JsonOption = False,
    shop: ShopOption = None,
) -> None:
    """The staff's queue: tickets, approvals and tasks."""
    context.obj = (shop, as_json)
    if context.invoked_subcommand:
        return
    with _staff(context, shop, as_json) as staff:
        from support_bot.cli import inbox_views

        waiting = staff.inbox.queue(None if as_json else limit)
        if as_json:
            print_json(inbox_views.queue_as_json(waiting))
        else:
            inbox_views.show_queue(waiting, staff.inbox.executor.shop, limit)


@app.command()
def show(context: typer.Context, reference: Id, as_json: JsonOption = False, shop: ShopOption = None) -> None:
    """A ticket, an action or a conversation in full, with its transcript."""
    with _staff(context, shop, as_json) as staff:
        from support_bot.cli import inbox_views

        case = staff.inbox.case(reference)
        if staff.as_json:
            print_json(inbox_views.case_as_json(case))
        else:
            inbox_views.show_case(case, staff.inbox.executor)


@app.command()
def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="TEXT", show_default=False)],
    limit: Annotated[int, typer.Option(min=1, max=2000, metavar="N", help="How many to list.")] = 50,
    as_json: JsonOption = False,
    shop: ShopOption = None,
) -> None:
    """Find conversations by email, order number, reference or words."""
    with _staff(context, shop, as_json) as staff, staff.inbox.executor.reading() as records:
        from support_bot.cli.inbox_views import show_found
        from support_bot.staff.search import search

        found = search(records.connection, " ".join(words), limit)
        if staff.as_json:
            print_json([asdict(each) | {"updated_at": each.updated_at.isoformat()} for each in found])
        else:
            show_found(found, staff.inbox.executor.shop, limit)


@app.command()
def approve(
    context: typer.Context,
    reference: Id,
    amount: Annotated[
        str, typer.Option(metavar="N", help="A lower amount, which the customer must accept.")
    ] = "",
    reason: Reason = "",
    by: By = "",
    as_json: JsonOption = False,
    shop: ShopOption = None,
) -> None:
    """Approve an action. Policy is checked again before it runs."""
    with _staff(context, shop, as_json) as staff:
        staff.print_action(staff.inbox.approve(reference, _name(by), reason, amount))


@app.command()
def reject(
    context: typer.Context,
    reference: Id,
    not_paid: Annotated[
        bool, typer.Option("--not-paid", help="For an approved task: say that nobody has carried it out.")
    ] = False,
    reason: Reason = "",
    by: By = "",
    as_json: JsonOption = False,
    shop: ShopOption = None,
) -> None:
    """Decline an approval or a task."""
    with _staff(context, shop, as_json) as staff:
        staff.print_action(staff.inbox.reject(reference, _name(by), reason, not_paid=not_paid))


@app.command()
def reply(
    context: typer.Context,
    reference: Id,
    text: Words = "-",
    by: By = "",
    as_json: JsonOption = False,
    shop: ShopOption = None,
) -> None:
    """Write to the customer of a ticket, an action or a conversation. The bot is then silent."""
    with _staff(context, shop, as_json) as staff:
        from support_bot.staff.cases import by_hand_advice

        # A wrong id is refused before anyone writes at length.
        staff.inbox.case(reference)
        with written(text) as words:
            ticket = staff.inbox.reply(reference, words, _name(by))
        advice = by_hand_advice(staff.inbox.case(ticket.id), staff.inbox.executor.shop)
        said = f"Replied. The bot is silent until: support-bot inbox resolve {ticket.id}"
        staff.print_record(ticket, said, warning=advice)


@app.command()
def note(
    context: typer.Context,
    reference: Id,
    text: Words = "-",
    by: By = "",
    as_json: JsonOption = False,
    shop: ShopOption = None,
) -> None:
    """Add a private note, which only staff see."""
    with _staff(context, shop, as_json) as staff:
        staff.inbox.case(reference)
        with written(text) as words:
            staff.inbox.note(reference, words, _name(by))
        staff.print_state(reference, "noted", "Noted.")


@app.command()
def resolve(
    context: typer.Context, reference: Id, by: By = "", as_json: JsonOption = False, shop: ShopOption = None
) -> None:
    """Close a ticket, tell the customer, and hand the conversation back to the bot."""
    with _staff(context, shop, as_json) as staff:
        from support_bot.cli.inbox_views import unanswered

        warning = unanswered(staff.inbox.case(reference))
        if warning and sys.stdin.isatty() and not staff.as_json:
            typer.confirm(f"{printable(warning)}\nResolve it anyway?", abort=True)
            warning = ""
        ticket = staff.inbox.resolve(reference, _name(by))
        staff.print_record(ticket, f"{ticket.id} is resolved.", warning)


@app.command()
def received(
    context: typer.Context, reference: Id, by: By = "", as_json: JsonOption = False, shop: ShopOption = None
) -> None:
    """Say that a return has arrived. Its refund follows."""
    with _staff(context, shop, as_json) as staff:
        staff.print_action(staff.inbox.received(reference, _name(by)))


@app.command()
def done(
    context: typer.Context, reference: Id, by: By = "", as_json: JsonOption = False, shop: ShopOption = None
) -> None:
    """Say that you have carried out a task by hand."""
    with _staff(context, shop, as_json) as staff:
        staff.print_action(staff.inbox.done(reference, _name(by)))


@app.command()
def retry(
    context: typer.Context, reference: Id, by: By = "", as_json: JsonOption = False, shop: ShopOption = None
) -> None:
    """Run a failed job or action again."""
    with _staff(context, shop, as_json) as staff:
        if action := staff.inbox.retry(reference, _name(by)):
            staff.print_action(action)
        else:
            staff.print_state(reference, "queued", f"{reference} is queued again.")


@app.command()
def dismiss(
    context: typer.Context, reference: Id, by: By = "", as_json: JsonOption = False, shop: ShopOption = None
) -> None:
    """Drop a failed job for good."""
    with _staff(context, shop, as_json) as staff:
        staff.inbox.dismiss(reference, _name(by))
        staff.print_state(reference, "dismissed", f"{reference} is dismissed.")


@dataclass(frozen=True)
class _Staff:
    """The inbox, and how a command's result is printed: as text, or as JSON."""

    inbox: "Inbox"
    as_json: bool

    def print_record(self, record: "Ticket | Action", text: str, warning: str = "") -> None:
        if self.as_json:
            print_json(record.model_dump(mode="json"))
        else:
            print(printable(text))
        if warning:
            print(printable(warning), file=sys.stderr)

    def print_state(self, reference: str, state: str, text: str) -> None:
        if self.as_json:
            print_json({"id": reference, "state": state})
        else:
            print(text)

    def print_action(self, action: "Action") -> None:
        from support_bot.cli.inbox_views import result_of

        self.print_record(action, result_of(action, self.inbox.executor.shop))
        if action.state == "failed":
            raise typer.Exit(1)


@contextmanager
def _staff(context: typer.Context, shop: Path | None, as_json: bool) -> Iterator[_Staff]:
    """Options count whether they come before the sub-command or after it."""
    earlier_shop, earlier_json = context.obj
    with open_executor(shop or earlier_shop) as executor:
        from support_bot.staff.inbox import Inbox

        inbox = Inbox(executor)
        try:
            yield _Staff(inbox, as_json or earlier_json)
        except (NotFoundError, StateError) as error:
            with suppress(NotFoundError):
                if record := inbox.case(context.params.get("reference", "")).subject:
                    raise _with_next_step(error, record) from error
            raise


def _with_next_step(error: SupportBotError, record: "Ticket | Action") -> StateError:
    """The id exists, but the command was not the one for it."""
    from support_bot.cli.inbox_views import next_step

    cause = f"That command is not for {record.id}." if isinstance(error, NotFoundError) else error
    return StateError(f"{cause} {next_step(record)}".strip())


def _name(given: str) -> str:
    try:
        return printable(given.strip() or getpass.getuser())
    except (KeyError, OSError):
        # A container's user often has no name.
        return "staff"
