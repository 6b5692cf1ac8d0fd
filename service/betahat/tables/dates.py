"""Dates as days since 1970 (UTC)."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from math import isnan, nan

from betahat.core.problems import RefusalError, quoted

ISO = "ISO 8601"

_ISO_SHAPE = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d.*)?)?")
_OTHER_SHAPE = re.compile(
    r"(\d{1,4}[-/. ]+(\d\d?|[^\W\d]{3,9})[-/., ]+\d{1,4}|[^\W\d]{3,9}\.? \d\d?,? \d{4})(,? \d.*)?"
)
_DAYS = (
    *(f"%d{mark}%m{mark}{year}" for mark in "/-." for year in ("%Y", "%y")),
    *(f"%m{mark}%d{mark}{year}" for mark in "/-." for year in ("%Y", "%y")),
    *(f"%Y{mark}%m{mark}%d" for mark in "/-."),
    *("%y/%m/%d", "%y-%m-%d", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y"),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def days(text: str, spelling: str = ISO) -> float:
    """One date in the given strptime spelling, or NaN if it is not one."""
    try:
        if spelling != ISO:
            moment = datetime.strptime(text, spelling)
        elif _ISO_SHAPE.fullmatch(text):
            moment = datetime.fromisoformat(text + "-01" if len(text) == 7 else text)
        else:
            return nan
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86400
    except (ValueError, OverflowError, re.error):
        return nan


def read_dates(name: str, texts: Sequence[str], spelling: str | None) -> list[float] | None:
    """Each text as days, NaN where it is no date; None if the texts are not dates at all."""
    if spelling is not None:
        return [days(text) if isnan(day := days(text, spelling)) else day for text in texts]
    probe = texts[:: max(len(texts) // 20, 1)]
    if 2 * sum(not isnan(days(text)) for text in probe) > len(probe):
        return [days(text) for text in texts]
    shaped = [text for text in probe if len(text) < 40 and _OTHER_SHAPE.fullmatch(text)]
    if 2 * len(shaped) <= len(probe):
        return None
    readings = {
        day: [_at_any_time(text, day) for text in texts]
        for day in _DAYS
        if not all(isnan(_at_any_time(text, day)) for text in shaped[:3])
    }
    unread = {day: sum(map(isnan, reading)) for day, reading in readings.items()}
    best = [day for day in readings if unread[day] == min(unread.values())]
    for other in best[1:]:
        for text, first, second in zip(texts, readings[best[0]], readings[other], strict=True):
            if first != second and not (isnan(first) and isnan(second)):
                raise RefusalError(
                    "ambiguous_date",
                    f"In column {quoted(name)}, {quoted(text)} could be {best[0]} or {other}. "
                    "Give the column's date_format in variables, or send ISO 8601 dates.",
                    column=name,
                )
    return readings[best[0]] if best else None


def _at_any_time(text: str, day: str) -> float:
    readings = (days(text, day + time) for time in (_TIMES[1:] if ":" in text else _TIMES[:1]))
    return next((reading for reading in readings if not isnan(reading)), nan)
