"""`replay`: runs tickets as a dry run, and shows what came of them."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from support_bot.cli.common import JsonOption, ShopOption, console, print_json
from support_bot.domain.text import printable
from support_bot.errors import InputError

if TYPE_CHECKING:
    from collections import Counter

    from support_bot.replay.reports import Report
    from support_bot.replay.result import Result, Tally
    from support_bot.replay.runner import Replay
    from support_bot.shop.shop import Shop

OWN_TICKETS = "tickets.jsonl"
MAX_TOKENS = 500_000
_LISTED = 15
# A log gets a line this often in place of the spinner.
_LOGGED_EVERY = 1_000


def replay(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...",
            help=f"JSON Lines, a CSV or xlsx sheet, or Zendesk's JSON. Default: the shop's {OWN_TICKETS}.",
        ),
    ] = None,
    as_json: JsonOption = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a row per ticket, as .csv or .xlsx.")
    ] = None,
    max_tokens: Annotated[
        int, typer.Option(min=0, metavar="N", help="After this many model tokens, go on without the model.")
    ] = MAX_TOKENS,
    jobs: Annotated[
        int | None,
        typer.Option(
            min=1, max=256, metavar="N", help="Tickets at a time. Default: 16 with a model, else 2."
        ),
    ] = None,
    shop: ShopOption = None,
) -> None:
    """Try tickets on the bot. Nothing is stored, sent or refunded."""
    from support_bot.cli.loading import loading

    with loading():
        from support_bot.replay.reports import JUnit, Sheet

        opened = _open_shop(shop)
        paths = files or [_own_tickets(opened)]
        reports: list[Report] = [kind(path) for kind, path in ((JUnit, junit), (Sheet, sheet)) if path]
        for report in reports:
            if report.path.exists() and any(path.exists() and path.samefile(report.path) for path in paths):
                raise InputError(f"{report.path} holds the tickets. Write the results to another file.")
        from support_bot.desk import configured_model
        from support_bot.replay.runner import Replay

        runner = Replay(opened, configured_model(opened), max_tokens=max_tokens, jobs=jobs)
    started = time.perf_counter()
    tally = _run(runner, paths, reports, as_json)
    if tally.tickets:
        _show_summary(tally, time.perf_counter() - started, stderr=as_json)
    for report in reports:
        report.save(tally)
    if tally.unreadable:
        raise typer.Exit(2)
    if tally.failed:
        raise typer.Exit(1)


def _open_shop(folder: Path | None) -> "Shop":
    from support_bot.shop.shop import Shop
    from support_bot.store.database import Database, is_unmade

    shop = Shop.open(folder)
    # A dry run must not create the shop's database.
    if shop.folder and is_unmade(shop.folder.database_url):
        shop.database = Database()
    return shop


def _own_tickets(shop: "Shop") -> Path:
    if not shop.folder or not (path := shop.folder.path / OWN_TICKETS).is_file():
        raise InputError(f"Name a file of tickets, or put {OWN_TICKETS} in the shop folder.")
    return path


def _run(runner: "Replay", paths: list[Path], reports: "list[Report]", as_json: bool) -> "Tally":
    from support_bot.replay.files import read_scripts
    from support_bot.replay.result import Tally

    tally, was_capped = Tally(), False
    with _progress(as_json) as progress, closing(runner.run(read_scripts(paths))) as results:
        for result in results:
            for report in reports:
                report.add(result)
            if isinstance(result, InputError):
                tally.unreadable += 1
                _show(str(result), stderr=True)
                continue
            tally.add(result)
            if as_json:
                print_json(result.model_dump(mode="json"))
            elif result.failures:
                _show_failure(result)
            if runner.is_capped and not was_capped:
                was_capped = True
                _show("The cap on model tokens (--max-tokens) is reached. The rest runs with no model.", True)
            progress(tally)
    return tally


@contextmanager
def _progress(as_json: bool) -> Iterator[Callable[["Tally"], None]]:
    from rich.live import Live
    from rich.spinner import Spinner

    screen, spinner = console(stderr=True), Spinner("dots", "Starting")
    # Results that share the terminal must go above the spinner. Any others must stay on standard output.
    is_shared = console().is_terminal
    live = Live(spinner, console=screen, transient=True, redirect_stdout=is_shared)

    def progress(tally: "Tally") -> None:
        spinner.text = text = f"{tally.tickets:,} tickets so far, {tally.failed:,} failed"
        if not screen.is_terminal and tally.tickets % _LOGGED_EVERY == 0:
            _show(text, stderr=True)

    # The summary counts what the desk would log turn by turn.
    log = logging.getLogger("support_bot.desk")
    log.setLevel(logging.ERROR)
    try:
        with live if screen.is_terminal and not (as_json and is_shared) else nullcontext():
            yield progress
    finally:
        log.setLevel(logging.NOTSET)


def _show_failure(result: "Result") -> None:
    lines = [*result.failures, *(indent(line, "  ") for line in result.transcript)]
    _show(f"FAILED {result.id} ({result.place})\n" + indent("\n".join(lines), "  ") + "\n")


def _show_summary(tally: "Tally", seconds: float, *, stderr: bool) -> None:
    from rich.table import Table

    table = Table("Outcome", "Tickets", "Share", box=None, pad_edge=False)
    table.columns[1].justify = table.columns[2].justify = "right"
    totals = [("Handled without a person", tally.handled), ("Needs a person", tally.for_staff)]
    for section in (tally.outcomes.most_common(), totals):
        if table.row_count:
            table.add_row()
        for name, count in section:
            table.add_row(name, f"{count:,}", f"{count / tally.tickets:.0%}")
    console(stderr=stderr).print(table)
    _show_commonest("Questions that no article answered", tally.gaps, stderr)
    _show_commonest("Notes on the model and tools", tally.notes, stderr)
    if tally.model_calls:
        spent = f"{tally.model_calls:,} calls in {tally.turns:,} turns, {tally.tokens:,} tokens"
        _show(f"\nModel: {spent}, ${tally.cost:.4f}", stderr)
    counts = [f"{tally.passed:,} passed, {tally.failed:,} failed"] if tally.passed or tally.failed else []
    if tally.unchecked:
        counts.append(f"{tally.unchecked:,} played with no expectations")
    if tally.unreadable:
        counts.append(f"{tally.unreadable:,} could not be read")
    _show(f"\n{', '.join(counts)}, in {seconds:.1f} s", stderr)


def _show_commonest(title: str, counter: "Counter[str]", stderr: bool) -> None:
    lines = [f"{count:>6,}  {text}" for text, count in counter.most_common(_LISTED)]
    more = ["        and more, which --sheet and --json give in full"] if len(counter) > _LISTED else []
    if lines:
        _show("\n".join([f"\n{title}", *lines, *more]), stderr)


def _show(text: str, stderr: bool = False) -> None:
    console(stderr=stderr).print(printable(text), soft_wrap=True)
