"""`data`: privacy, retention, backups, and a fresh demo."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from support_bot.cli.common import JsonOption, ShopOption
from support_bot.cli.loading import open_executor
from support_bot.domain.text import printable

app = typer.Typer(rich_markup_mode=None, no_args_is_help=True)

Email = Annotated[str, typer.Argument(metavar="EMAIL", show_default=False)]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first. Only a terminal is ever asked.")]


@app.callback()
def data(context: typer.Context, shop: ShopOption = None) -> None:
    """Export, erase, purge or back up customers' data, or reset the demo."""
    context.obj = shop


@app.command()
def export(
    context: typer.Context,
    email: Email,
    internal: Annotated[
        bool, typer.Option("--internal", help="Include staff's private notes and unsent drafts.")
    ] = False,
    as_json: JsonOption = False,
    shop: ShopOption = None,
) -> None:
    """Print all that is held on one customer, as JSON."""
    from support_bot.staff import privacy

    with open_executor(shop or context.obj) as executor:
        held = privacy.export(executor, email, internal=internal)
    print(json.dumps(held, indent=None if as_json else 2))
    if count := held["notes_and_drafts_left_out"]:
        print(f"Private notes and unsent drafts left out: {count:,}. --internal adds them.", file=sys.stderr)


@app.command()
def erase(
    context: typer.Context,
    email: Email,
    yes: Yes = False,
    delete_tickets: Annotated[
        bool, typer.Option("--delete-tickets", help="Go ahead even with an open high or urgent ticket.")
    ] = False,
    shop: ShopOption = None,
) -> None:
    """Erase one customer for good. The ledger stays, without names."""
    from support_bot.staff import privacy
    from support_bot.store.erasure import described

    with open_executor(shop or context.obj) as executor:
        question = f"Erase {email} from the support records of {executor.shop.settings.name}?"
        if _will_ask(yes) and (at_risk := privacy.open_tickets(executor, email)):
            question, delete_tickets = f"{question} That deletes the open {described(at_risk)}.", True
        _confirm(question, yes)
        erased = privacy.erase(executor, email, delete_tickets=delete_tickets)
    lines = {
        "Conversations deleted": erased.conversations,
        "Other conversations in which they are blanked out": erased.mentions,
        "Imported orders kept without their details": erased.orders,
        "Ledger rows kept without their details": erased.ledger_rows,
        "Still to be paid, so still in the inbox": ", ".join(erased.still_owed),
        "Requests withdrawn": ", ".join(erased.withdrawn),
        "Open tickets deleted": ", ".join(erased.dropped_tickets),
    }
    found = [f"{title}: {value}" for title, value in lines.items() if value]
    print("\n".join(found or ["Nothing was stored under that email."]))
    print("The shop's own order system, its export files and your backups are not changed.")


@app.command()
def purge(context: typer.Context, yes: Yes = False, shop: ShopOption = None) -> None:
    """Delete conversations older than limits.retention_days."""
    from support_bot.staff import privacy

    with open_executor(shop or context.obj) as executor:
        days = executor.shop.settings.limits.retention_days
        _confirm(f"Delete finished conversations that are over {days} days old?", yes)
        print(f"Conversations deleted for being over {days} days old: {privacy.purge(executor):,}")


@app.command()
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An earlier backup here is replaced.")],
    shop: ShopOption = None,
) -> None:
    """Copy the SQLite database, even while the server runs."""
    from support_bot.staff.backup import back_up

    with open_executor(shop or context.obj) as executor:
        back_up(executor, file)
    print(printable(f"The database is copied to {file}."))


@app.command()
def reset_demo(context: typer.Context, yes: Yes = False, shop: ShopOption = None) -> None:
    """Forget all that has happened in the demo."""
    from support_bot.config.folder import ShopFolder
    from support_bot.staff import privacy

    folder = ShopFolder.find(shop or context.obj)
    # Any other shop is refused below, so there is nothing to ask.
    if folder.settings.demo:
        _confirm("Delete the demo's conversations, tickets and actions?", yes)
    file = privacy.reset_demo(folder)
    print(printable(f"The demo's own database is empty again: {file}"))
    if folder.database_url != f"sqlite:///{file}":
        print("The database that SUPPORT_BOT_DATABASE_URL names was left alone.", file=sys.stderr)


def _will_ask(yes: bool) -> bool:
    return not yes and bool(sys.stdin) and sys.stdin.isatty()


def _confirm(question: str, yes: bool) -> None:
    if _will_ask(yes):
        typer.confirm(f"{printable(question)} This cannot be undone.", abort=True, err=True)
