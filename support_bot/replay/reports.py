"""A run's results as files: JUnit XML for CI, and a sheet for the shop's owner."""

import json
import shutil
import tempfile
from abc import ABC, abstractmethod
from itertools import chain
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from support_bot.errors import InputError
from support_bot.replay.result import Result, Tally
from support_bot.replay.writing import SHEET_SUFFIXES, fit_for_xml, write_sheet

_HEADER = (
    "Ticket",
    "Outcome",
    "Handled without a person",
    "Intents",
    "Agents",
    "Customer wrote",
    "Bot replied",
    "Articles",
    "Not answered",
    "Actions",
    "Staff tickets",
    "Model calls",
    "Tokens",
    "Failures",
)


class Report(ABC):
    """Results wait in a temporary file, so memory stays flat and an interrupted run writes nothing."""

    def __init__(self, path: Path) -> None:
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
        self.path = path
        self._spool = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115

    def add(self, result: Result | InputError) -> None:
        self._spool.write(self._entry(result) + "\n")

    def save(self, tally: Tally) -> None:
        with self._spool:
            self._spool.seek(0)
            try:
                self._write(tally)
            except OSError as error:
                raise InputError(f"Cannot write {self.path}: {error.strerror}.") from error

    @abstractmethod
    def _entry(self, result: Result | InputError) -> str: ...

    @abstractmethod
    def _write(self, tally: Tally) -> None: ...


class JUnit(Report):
    def _entry(self, result: Result | InputError) -> str:
        if isinstance(result, InputError):
            case = Element("testcase", classname="replay", name=str(result))
            SubElement(case, "error", message=str(result))
        else:
            seconds = f"{sum(turn.ms for turn in result.turns) / 1000:.3f}"
            case = Element("testcase", classname="replay", name=str(result.id), time=seconds)
            if result.failures:
                failure = SubElement(case, "failure", message="; ".join(result.failures))
                failure.text = "\n".join([result.place, *result.failures, "", *result.transcript])
            elif not result.has_expectations:
                SubElement(case, "skipped", message="It was played, but has no expectations.")
        return fit_for_xml(tostring(case, encoding="unicode"))

    def _write(self, tally: Tally) -> None:
        tests = tally.tickets + tally.unreadable
        counts = f'tests="{tests}" failures="{tally.failed}" errors="{tally.unreadable}"'
        counts += f' skipped="{tally.unchecked}"'
        with self.path.open("w", encoding="utf-8") as file:
            file.write('<?xml version="1.0" encoding="utf-8"?>\n')
            file.write(f'<testsuites {counts}>\n<testsuite name="support-bot replay" {counts}>\n')
            shutil.copyfileobj(self._spool, file)
            file.write("</testsuite>\n</testsuites>\n")


class Sheet(Report):
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in SHEET_SUFFIXES:
            raise InputError(f"{path.name}: results can be written as .csv or .xlsx.")
        super().__init__(path)

    def _entry(self, result: Result | InputError) -> str:
        if isinstance(result, InputError):
            return json.dumps(["", "unreadable", *[""] * (len(_HEADER) - 3), str(result)])
        turns = result.turns
        return json.dumps(
            [
                str(result.id),
                result.outcome,
                "yes" if result.is_handled else "no",
                ", ".join(dict.fromkeys(intent for turn in turns for intent in turn.intents)),
                ", ".join(dict.fromkeys(agent for turn in turns for agent in turn.agents)),
                "\n\n".join(result.messages),
                "\n\n".join([*(turn.reply or "" for turn in turns), *result.notices]),
                "; ".join(dict.fromkeys(source.title for turn in turns for source in turn.sources)),
                "\n".join(result.gaps),
                "\n".join(f"{action.terms} ({action.state})" for action in result.actions),
                "\n".join(f"{ticket.reason} ({ticket.priority})" for ticket in result.tickets),
                sum(turn.model_calls for turn in turns),
                sum(turn.tokens for turn in turns),
                "\n".join(result.failures),
            ]
        )

    def _write(self, tally: Tally) -> None:
        write_sheet(self.path, chain([_HEADER], map(json.loads, self._spool)))
