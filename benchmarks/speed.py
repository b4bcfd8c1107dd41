"""Measures each speed and memory target, and prints a Markdown table.

python benchmarks/speed.py [--only NAME...] [--data FOLDER]

Making the large shop and database takes a few minutes. --data keeps them for the next run.
"""

import argparse
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from speed_common import Row

SECTIONS = {
    "turns": "speed_turns",
    "long_conversation": "speed_turns",
    "large_shop": "speed_turns",
    "mail": "speed_mail",
    "replay": "speed_commands",
    "starting": "speed_commands",
    "first_reply": "speed_commands",
    "staff": "speed_commands",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=list(SECTIONS), metavar="NAME", help=", ".join(SECTIONS))
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    print("| Measure | Figure | Target | Met |", "|---|---|---|---|", sep="\n", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        data = (options.data or Path(scratch)).resolve()
        data.mkdir(parents=True, exist_ok=True)
        for name in options.only or SECTIONS:
            isolate(Path(tempfile.mkdtemp(dir=scratch)), data)
            # A process each, so that none is warmed by another, or counts another's memory.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                for row in pool.submit(measure, name, data).result():
                    print(f"| {' | '.join(row[:3])} | {'yes' if row.is_met else '**no**'} |", flush=True)


def isolate(scratch: Path, data: Path) -> None:
    """No model, shop or database of the user's is touched. Bytecode is cached, as it is after pip install."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "SUPPORT_BOT_")) and not name.endswith(("_ENCODER", "_CACHE")):
            del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ |= {"SUPPORT_BOT_HOME": str(scratch), "PYTHONPYCACHEPREFIX": str(data / "bytecode")}
    os.chdir(scratch)


def measure(name: str, data: Path) -> list[Row]:
    return list(getattr(import_module(SECTIONS[name]), name)(data))


if __name__ == "__main__":
    main()
