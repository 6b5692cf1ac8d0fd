"""Dates as days since 1970 (UTC)."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from math import isnan, nan

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Floats, chunks
from betahat.core.problems import RefusalError, quoted
from betahat.tables.source import Cells, Reading, cells_of

ISO = "ISO 8601"

_ISO_SHAPE = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d.*)?)?", re.ASCII)
_BULK_SHAPE = re.compile(r"0000-00-00(?:[T ]00:00(?::00(?:\.0{1,9})?)?(Z|[-+]00:00)?)?")
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
_OTHER_SHAPE = re.compile(
    r"(\d{1,4}[-/. ]+(?:\d\d?|[^\W\d]{3,9})[-/., ]+\d{1,4}|\d\d?[^\W\d]{3}\d{4}"
    r"|[^\W\d]{3,9} \d\d?,? \d{4})(?:,? (\d.{0,20}))?"
)
_DAYS = (
    *(f"%d{mark}%m{mark}{year}" for mark in "/-." for year in ("%Y", "%y")),
    *(f"%m{mark}%d{mark}{year}" for mark in "/-." for year in ("%Y", "%y")),
    *(f"%Y{mark}%m{mark}%d" for mark in "/-."),
    *("%y/%m/%d", "%y-%m-%d", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%d %b %Y", "%d %B %Y"),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
)
_TIMES = ("%H:%M:%S", "%H:%M", "%I:%M %p", "%I:%M:%S %p", "%H:%M:%S.%f")
_MICROSECONDS = 86_400e6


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


def iso_texts(values: Floats) -> list[str | None]:
    """Days as ISO 8601 text, with a time only as fine as some value needs."""
    known = np.abs(values) < 1e8
    ticks = np.round(np.where(known, values, 0) * 86_400e3).astype(np.int64)
    unit = "D" if not (ticks % 86_400_000).any() else "ms" if (ticks % 1000).any() else "s"
    texts = ticks.view("datetime64[ms]").astype(f"datetime64[{unit}]").astype(str).astype(object)
    texts[~known] = None
    return list(texts)


def date_reading(values: Floats) -> Reading:
    """Days that a file stores as dates."""

    def spelt() -> Cells:
        distinct, codes = np.unique(values, return_inverse=True)
        return Cells(codes, iso_texts(distinct))

    return Reading(values, "date", spelt)


def read_dates(name: str, texts: Sequence[str], spelling: str | None) -> Floats | None:
    """Each text as days, NaN where it is no date; None if the texts are not dates at all."""
    if spelling is not None:
        budget.claim(seconds=len(texts) * 8e-6)
        return np.array([days(text) if isnan(d := days(text, spelling)) else d for text in texts])
    probe = texts[:: max(len(texts) // 20, 1)]
    if any(_ISO_SHAPE.fullmatch(text) for text in probe):
        iso = np.concatenate([iso_days(texts[run]) for run in chunks(len(texts), 4096)])
        unread = [texts[i] for i in np.flatnonzero(np.isnan(iso)).tolist()]
        if any(len(text) == 7 and _ISO_SHAPE.fullmatch(text) for text in unread):
            return None  # seasons such as 2012-13, of which the earlier ones look like months
        return iso
    if 2 * sum(bool(_OTHER_SHAPE.fullmatch(text)) for text in probe) <= len(probe):
        return None
    return _other_days(name, texts)


def iso_days(texts: Sequence[str]) -> Floats:
    """numpy reads more than ISO 8601 and no offsets, so it gets only runs of known shapes."""
    shapes = set("\n".join(texts).translate(_DIGITS_TO_ZERO).split("\n"))
    zones = {len(m[1] or "") if (m := _BULK_SHAPE.fullmatch(shape)) else -1 for shape in shapes}
    if len(zones) == 1 and (zone := zones.pop()) >= 0:
        local = [text[:-zone] for text in texts] if zone else texts
        try:
            ticks = np.array(local, dtype="datetime64[us]").view(np.int64)
        except ValueError:
            pass  # some day or time does not exist
        else:
            if zone > 1:
                offsets = cells_of([text[-zone:] for text in texts])
                shifts = np.array([days(f"1970-01-01T00:00{text}") for text in offsets.values])
                return (ticks + np.round(shifts * _MICROSECONDS)[offsets.codes]) / 1e6 / 86400  # type: ignore[no-any-return]
            return ticks / 1e6 / 86400
    return np.array([days(text) for text in texts])


def _other_days(name: str, texts: Sequence[str]) -> Floats | None:
    """The reading under the spelling that fits most texts, if every other such one agrees."""
    budget.claim(seconds=len(texts) * 2e-6)
    matches = list(map(_OTHER_SHAPE.fullmatch, texts))
    dates = cells_of([match[1] if match else "" for match in matches])
    times = cells_of([match[2] if match else None for match in matches])
    budget.claim(seconds=(2 * len(dates.values) + len(times.values)) * 1e-5)
    written = list(map(str, dates.values))
    probe = written[:: max(len(written) // 5, 1)]
    readings = {
        spelling: np.array([days(text, spelling) for text in written])
        for spelling in _DAYS
        if not all(isnan(days(text, spelling)) for text in probe)
    }
    if not readings:
        return None
    unread = {spelling: np.isnan(reading).sum() for spelling, reading in readings.items()}
    best, *rivals = [spelling for spelling in readings if unread[spelling] == min(unread.values())]
    for rival in rivals:
        differs = np.nan_to_num(readings[best], nan=0.5) != np.nan_to_num(readings[rival], nan=0.5)
        if differs.any():
            raise RefusalError(
                "ambiguous_date",
                f"In column {quoted(name)}, {quoted(written[differs.argmax()])} could be {best} or "
                f"{rival}. Give the column's date_format in variables, or send ISO 8601 dates.",
                column=name,
            )
    seconds = np.array([0.0 if text is None else _seconds(str(text)) for text in times.values])
    return (readings[best][dates.codes] * 86400 + seconds[times.codes]) / 86400  # type: ignore[no-any-return]


def _seconds(time: str) -> float:
    readings = (days(f"1970 {time}", f"%Y {spelling}") for spelling in _TIMES)
    return next((round(day * 86400, 6) for day in readings if not isnan(day)), nan)
