"""How many goal-driven tickets end right: in their facts, their exact actions and their need for a person.

python benchmarks/outcomes.py benchmarks/shops/measuring/*            # figures only
python benchmarks/outcomes.py benchmarks/shops/tuning/* --failures    # with each failed conversation

A shop whose failures have been read belongs under tuning/.
"""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from recorded import RecordedModel

from support_bot import Shop
from support_bot.config.settings import ModelLimits
from support_bot.desk import configured_model
from support_bot.llm.model import Model
from support_bot.replay.result import Result
from support_bot.replay.runner import Replay
from support_bot.replay.script import Script

# Prompts hold dates, so recorded answers need the same day each time.
TODAY = datetime(2027, 1, 4, 12, tzinfo=UTC)
UNLIMITED = ModelLimits(deadline_seconds=3600, conversation_tokens=10**9, customer_daily_tokens=10**9)
UNCONFIRMED = ("proposed", "withdrawn")


def scripts_of(folder: Path) -> list[Script]:
    lines = (folder / "tickets.jsonl").read_text(encoding="utf-8").splitlines()
    return [Script.model_validate_json(line) for line in lines]


def play(shop: Shop, scripts: list[Script], model: Model | None) -> Iterator[tuple[Script, Result]]:
    results = Replay(shop, model, max_tokens=10**9, jobs=1).run((str(each.id), each) for each in scripts)
    return zip(scripts, results, strict=True)


def acted_wrongly(script: Script, result: Result) -> bool:
    """Whether the customer's yes confirmed something that the ticket does not expect."""
    confirmed = [action for action in result.actions if action.state not in UNCONFIRMED]
    return any(not any(wanted.matches(action) for wanted in script.expect.actions) for action in confirmed)


def report(played: list[tuple[Script, Result]]) -> None:
    by_kind = defaultdict(list)
    for script, result in played:
        by_kind[str(script.id).rpartition("-")[0]].append(not result.failures)
    turns = [turn for _, result in played for turn in result.turns]
    right = sum(not result.failures for _, result in played)
    print(f"Right: {right} of {len(played)} ({right / len(played):.1%})")
    print(f"Wrong actions confirmed: {sum(acted_wrongly(*pair) for pair in played)}")
    print(f"Turns a ticket: {len(turns) / len(played):.2f}")
    print(f"Model calls a turn: {statistics.fmean(turn.model_calls for turn in turns):.2f}")
    print(f"Turns with a note of a fault: {sum(bool(turn.notes) for turn in turns)}")
    print(f"Median turn with no call: {statistics.median(t.ms for t in turns if not t.model_calls):.1f} ms")
    print(", ".join(f"{kind} {sum(marks)}/{len(marks)}" for kind, marks in sorted(by_kind.items())))


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", action="store_true", help="use the model of config_list.json")
    parser.add_argument(
        "--answers", type=Path, help="replay a model's answers from this file, and add --model's"
    )
    parser.add_argument("--unanswered", type=Path, help="write the prompts that have no answer to this file")


@contextmanager
def chosen_model(options: argparse.Namespace, shop: Shop) -> Iterator[Model | None]:
    model = configured_model(shop) if options.model else None
    if not options.answers:
        yield model
        return
    yield (recorded := RecordedModel(options.answers, model))
    print(f"Prompts with no recorded answer: {len(recorded.unanswered)}")
    if options.unanswered:
        recorded.write_unanswered(options.unanswered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shops", nargs="+", type=Path)
    parser.add_argument("--failures", action="store_true", help="print each conversation that failed")
    parser.add_argument("--every", type=int, default=1, help="play only every nth ticket")
    add_model_options(parser)
    options = parser.parse_args()
    played = []
    with chosen_model(options, Shop.open(options.shops[0])) as model:
        for folder in options.shops:
            shop = Shop.open(folder, clock=lambda: TODAY)
            shop.settings = shop.settings.model_copy(update={"model": UNLIMITED})
            for script, result in play(shop, scripts_of(folder)[:: options.every], model):
                played.append((script, result))
                if options.failures and result.failures:
                    title = f"## {folder.name} {script.id}{' WRONG ACTION' * acted_wrongly(script, result)}"
                    print(title, *result.failures, *result.transcript, "", sep="\n")
        report(played)


if __name__ == "__main__":
    main()
