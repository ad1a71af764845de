"""Dates and times as people and programs write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_ZONES = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4}
_OFFSETS = {zone: hours * 3600 for zone, hours in (_ZONES | {"CET": 1, "CEST": 2}).items()}


class AmbiguousDate(ValueError):
    pass


def day_comes_first(values: list[str]) -> bool | None:
    """What the values show: 31/01/2024 and 01.02.2024 put the day first, 1/31/2024 does not."""
    for match in filter(None, map(_DAY_AND_MONTH.match, values)):
        if int(match[1]) > 12 or match[2] == ".":
            return True
        if int(match[3]) > 12:
            return False
    return None


def parse_time(cell: str, day_first: bool | None) -> datetime:
    """A time without a zone is UTC. Raises ValueError for anything that is not a time."""
    try:
        if re.fullmatch(r"(?!\d{8}$)\d+(\.\d+)?", cell):  # eight digits are a date: 20240131
            return _from_number(float(cell))
        time = _from_text(cell, day_first)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (OverflowError, OSError) as error:
        raise ValueError(cell) from error


def _from_number(number: float) -> datetime:
    if number < 3000:
        return datetime(int(number), 1, 1, tzinfo=UTC)
    if number < 100_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)


def _from_text(cell: str, day_first: bool | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(cell)
    match = _DAY_AND_MONTH.match(cell)
    if match and day_first is None:
        day_first = day_comes_first([cell])
        if day_first is None and int(match[1]) != int(match[3]):
            raise AmbiguousDate(cell)
    if not match and not re.search(r"\d{4}", cell):
        raise ValueError(cell)  # without a year the parser would make one up
    return parser.parse(
        cell[:100], default=datetime(2000, 1, 1), dayfirst=bool(match and day_first), tzinfos=_OFFSETS
    )
