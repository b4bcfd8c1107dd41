"""`route` and `eval`: triage by itself, with no conversation and no model."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from support_bot.cli.common import JsonOption, ShopOption, console, print_json
from support_bot.domain.text import printable
from support_bot.errors import InputError

if TYPE_CHECKING:
    from support_bot.understanding.classification import Classification
    from support_bot.understanding.labelled import Scores
    from support_bot.understanding.triage import Triage

ExamplesOption = Annotated[
    Path | None,
    typer.Option(metavar="CSV", help="Use only the intents in this file, which has columns text and intent."),
]
_LONGEST_LINE = 100_000
_CONFUSIONS_SHOWN = 10


def route(examples: ExamplesOption = None, as_json: JsonOption = False, shop: ShopOption = None) -> None:
    """Show where each line of standard input would be routed."""
    triage, agent_of = _open(shop, examples)
    if sys.stdin.isatty():
        print("Type one message a line. Ctrl-D ends.", file=sys.stderr)
    for number, line in enumerate(sys.stdin.buffer, 1):
        text = _decoded(line, number)
        classification = triage.read(text)
        intents = [request.intent for request in classification.requests]
        agents = list(dict.fromkeys(filter(None, map(agent_of, intents))))
        if as_json:
            print_json(
                {
                    "text": text,
                    "intents": intents,
                    "agents": agents,
                    "best": classification.best,
                    "confidence": round(classification.confidence, 3),
                    "readable": classification.readable,
                }
            )
        else:
            print(printable(f"{_describe(classification, agents)}\t{text}"), flush=True)


def evaluate(
    file: Annotated[Path, typer.Argument(metavar="CSV", help="Messages, with columns text and intent.")],
    examples: ExamplesOption = None,
    out_of_scope: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help='A label that means no intent fits, as "none" does.'),
    ] = None,
    as_json: JsonOption = False,
    shop: ShopOption = None,
) -> None:
    """Score triage on labelled messages."""
    from rich.progress import track

    from support_bot.understanding.labelled import read_test, score

    triage, _ = _open(shop, examples)
    rows = read_test(file, triage.intents, out_of_scope or [])
    shown = track(
        rows, "Routing", console=console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    )
    scores = score((label, triage.read(text)) for text, label in shown)
    if as_json:
        print_json(scores.rates | asdict(scores))
    else:
        print(printable(_summary(scores)))


def _open(shop: Path | None, examples: Path | None) -> tuple["Triage", Callable[[str], str | None]]:
    from support_bot.config.folder import ShopFolder
    from support_bot.encoder import load_encoder
    from support_bot.understanding.intents import AGENTS
    from support_bot.understanding.labelled import read_examples
    from support_bot.understanding.triage import Triage

    if examples is None:
        from support_bot.shop.shop import Shop

        opened = Shop.open(shop)
        return opened.triage, opened.agent_of
    phrases = read_examples(examples)
    return Triage.from_examples(load_encoder(ShopFolder.find(shop).encoder_name), phrases), AGENTS.get


def _decoded(line: bytes, number: int) -> str:
    try:
        text = line.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError as error:
        raise InputError(f"Line {number} of the input is not UTF-8. Save the file as UTF-8.") from error
    if len(text) > _LONGEST_LINE:
        raise InputError(f"Line {number} has {len(text):,} characters, and the limit is {_LONGEST_LINE:,}.")
    return text


def _describe(classification: "Classification", agents: list[str]) -> str:
    if not classification.readable:
        return "abstained (cannot read this language)"
    if not classification.requests:
        return f"abstained (nearest: {classification.best} {classification.confidence:.2f})"
    intents = ", ".join(f"{each.intent} {each.confidence:.2f}" for each in classification.requests)
    return f"{intents} -> {', '.join(agents)}" if agents else intents


def _summary(scores: "Scores") -> str:
    shares = [
        ("Right overall", scores.routed_right + scores.out_of_scope_declined, scores.messages),
        ("In scope, routed right", scores.routed_right, scores.in_scope),
        ("In scope, routed wrong", scores.routed_wrong, scores.in_scope),
        ("In scope, abstained", scores.abstained, scores.in_scope),
        ("In scope, top guess right", scores.top_guess_right, scores.in_scope),
        ("Out of scope, declined", scores.out_of_scope_declined, scores.out_of_scope),
    ]
    lines = [
        f"{name:<26}{part / whole:>7.1%}  {part:,} of {whole:,}" for name, part, whole in shares if whole
    ]
    if scores.confusions:
        lines += ["", "Most confused (label -> route)"]
        lines += [
            f"{count:>5}  {label} -> {to}" for label, to, count in scores.confusions[:_CONFUSIONS_SHOWN]
        ]
    return "\n".join(lines)
