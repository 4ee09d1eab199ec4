"""Dates as people write them in tables. Whether the day or the month comes first is never guessed."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from math import nan

from axkit.data.encoding import EPOCH

ISO = "ISO 8601"
DATE_LIKE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?|\d\d?[- ][A-Za-z]{3,9}[- ]\d\d(\d\d)?"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})([T ]\d\d?:\d\d.*)?"
)
_DAYS = (
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(
        f"{order}{year}".replace("/", mark)
        for order in ("%d/%m/", "%m/%d/")
        for mark in "/-."
        for year in ("%Y", "%y")
    ),
    *(f"%d{mark}{month}{mark}{year}" for mark in " -" for month in ("%b", "%B") for year in ("%Y", "%y")),
    "%b %d, %Y",
    "%B %d, %Y",
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def days(text: str, format_: str) -> float:
    """The days since 1970, in UTC if the text has a time zone; NaN if it is not a date of this format."""
    try:
        moment = datetime.fromisoformat(text) if format_ == ISO else datetime.strptime(text, format_)
    except (ValueError, re.error):  # the latter for a format that repeats a field
        return nan
    return (moment - EPOCH.replace(tzinfo=moment.tzinfo and UTC)) / timedelta(days=1)


def readings(texts: Sequence[str]) -> dict[str, list[float]]:
    """The formats that read furthest into these texts, each with the days that it read. No two agree."""
    found: dict[str, list[float]] = {}
    for format_ in (ISO, *(day + time for day in _DAYS for time in _TIMES)):
        read = []
        for text in texts:
            if (value := days(text, format_)) != value:
                break
            read.append(value)
        if read not in found.values():
            found[format_] = read
        if format_ == ISO and len(read) == len(texts):
            break
    most = max(map(len, found.values()))
    return {format_: read for format_, read in found.items() if len(read) == most}
