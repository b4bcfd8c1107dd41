"""Sets up .venv on first use, then runs the bot or the tests.

python run.py [COMMAND ...]      the same as `support-bot`
python run.py test [OPTION ...]  the same as `pytest`, on up to four cores
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str) -> None:
    """Does nothing while pyproject.toml is as it was at the last install."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    installed = VENV / f"installed-{extra or 'bot'}"
    if installed.is_file() and installed.read_bytes() == wanted:
        return
    print("Installing into .venv. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    target = f"{ROOT}[{extra}]" if extra else str(ROOT)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target]
    if subprocess.call(pip, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit("The install failed. pip's message is above.")
    installed.write_bytes(wanted)


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("support-bot needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("test")
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:]]
    else:
        # `--shop DIR` may come before the command.
        install("postgres,web" if "serve" in arguments[:3] else "")
        command = [str(PYTHON), "-m", "support_bot", *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
