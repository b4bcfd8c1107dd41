"""Options and output that every command shares."""

import json
from datetime import datetime, tzinfo
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console

ShopOption = Annotated[
    Path | None,
    typer.Option(
        "--shop",
        metavar="DIR",
        help="The shop folder. Default: SUPPORT_BOT_SHOP, else this folder if it is one, else the demo.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@cache
def console(*, stderr: bool = False) -> "Console":
    """Markup is off, so that no text is ever taken for formatting. Pass outside text through `printable`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def local_time(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)
