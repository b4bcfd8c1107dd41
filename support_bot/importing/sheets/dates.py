"""Dates as people and spreadsheets write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

_NUMERIC = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)\b,?(.*)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?(.*)")
_LOCAL_TIME = re.compile(r"(?:,? |T)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?$")
_RELATIVE = re.compile(r"today *(?:([-+]) *(\d{1,4}))?")
_SERIAL = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_YEARS = range(1990, 2100)


def iso(text: str, zone: tzinfo) -> date | None:
    """The form that exports use, which has only one reading."""
    try:
        day = _local(datetime.fromisoformat(text), zone)
    except (ValueError, OverflowError):
        return None
    return day if day.year in _YEARS else None


def readings(text: str, zone: tzinfo, today: date) -> dict[str, date]:
    """The day under each order of day and month that fits it. `03/04/2027` has two readings."""
    # A time with no zone cannot change the day, and dropping it lets most cells come from the cache.
    return _readings(_LOCAL_TIME.sub("", unicodedata.normalize("NFKC", text[:100])), zone, today)


@lru_cache(4096)
def _readings(text: str, zone: tzinfo, today: date) -> dict[str, date]:
    if match := _NUMERIC.fullmatch(text):
        first, _, second, year, time = match.groups()
        year = year if len(year) == 4 else f"20{year}"
        days = {
            "day-first": _day(f"{year}-{second:0>2}-{first:0>2}{time}", zone, today),
            "month-first": _day(f"{year}-{first:0>2}-{second:0>2}{time}", zone, today),
        }
    else:
        days = dict.fromkeys(("day-first", "month-first"), _day(text, zone, today))
    return {order: day for order, day in days.items() if day and day.year in _YEARS}


def _day(text: str, zone: tzinfo, today: date) -> date | None:
    with suppress(ValueError, OverflowError):
        if day := iso(text, zone):
            return day
        if match := _RELATIVE.fullmatch(text.lower()):
            return today + timedelta(int(match[1] + match[2]) if match[1] else 0)
        if _SERIAL.fullmatch(text):
            return _SPREADSHEET_EPOCH + timedelta(int(text[:5]))
        if match := _YEAR_FIRST.fullmatch(text):
            day = date(*map(int, match.groups()[:3]))
            return _local(_spelled_out(f"{day}{match[4]}"), zone) if match[4] else day
        if re.search(r"[A-Za-z]{3}", text) and not re.search(r"\d[-/]\d\d?[-/]\d", text):
            return _local(_spelled_out(text), zone)
    return None


def _spelled_out(text: str) -> datetime:
    from dateutil.parser import parse

    def offset(_name: str | None, seconds: int | None) -> tzinfo | None:
        return None if seconds is None else timezone(timedelta(seconds=seconds))

    # The parser fills in what is missing. Two different fillings agree only when nothing was.
    fillings = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001
    # It would take "GMT+1" for an hour behind, as POSIX does.
    text = re.sub(r"(GMT|UTC)(?=[-+])", "", text)
    one, other = (parse(text, default=filling, tzinfos=offset) for filling in fillings)
    if one != other:
        raise ValueError(text)
    return one


def _local(moment: datetime, zone: tzinfo) -> date:
    return (moment.astimezone(zone) if moment.tzinfo else moment).date()
