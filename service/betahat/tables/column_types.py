"""Decides whether a column is numbers, dates or categories, and reads it so."""

import re
from math import isnan, nan

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.columns import Column, Level, Numeric, check_magnitude, label_of
from betahat.core.problems import Notice, RefusalError, quoted
from betahat.tables.dates import days, read_dates
from betahat.tables.levels import NUMBER, Lookup, categorical, tidy
from betahat.tables.source import Cells, RawColumn
from betahat_schemas.data import Variable

#: Missing among numbers and dates; levels like any other in text.
MISSING_WORDS = frozenset({"NA", "N/A", "#N/A", "NaN", ".", "na", "n/a", "nan"})

_LEADING_ZERO = re.compile(r"0\d+")


def typed(name: str, raw: RawColumn, variable: Variable) -> tuple[Column, Notice | None]:
    """The column under its declaration. A refusal's `row` is a position in `raw`."""
    if not isinstance(raw, Cells):
        if not (variable.is_factor or variable.date_format):
            return _numeric(name, raw, variable, variable.type == "date"), None
        distinct, codes = np.unique(raw, return_inverse=True)
        raw = Cells(codes, [None if isnan(value) else value for value in distinct.tolist()])
    cells = _tidied(raw, variable)
    wants_dates = variable.type == "date" or variable.date_format is not None
    if variable.is_factor:
        return categorical(name, _without_missing_words(cells, variable), variable), None
    if not wants_dates and (numbers := _numbers(name, cells, variable)) is not None:
        notice = None
        if any(isinstance(value, str) for value in cells.values):
            message = f"Column {quoted(name)} is text that holds numbers, and was read as numbers."
            notice = Notice("numeric_text", message, columns=[name])
        return _numeric(name, numbers, variable, False), notice
    if (dates := _dates(name, cells, variable, wants_dates)) is not None:
        return _numeric(name, dates, variable, True), None
    return categorical(name, cells, variable), None


def as_number(value: Level, is_date: bool = False, date_format: str | None = None) -> float:
    """One value that a request gives for a numeric or date column; NaN if it is none."""
    if not isinstance(value, str):
        return nan if isinstance(value, bool) else float(value)
    text = value.strip()
    if is_date and not isnan(day := days(text, date_format) if date_format else nan):
        return day
    return float(text) if NUMBER.fullmatch(text) else days(text) if is_date else nan


def _numeric(name: str, values: Floats, variable: Variable, is_date: bool) -> Numeric:
    if variable.missing:
        codes = [as_number(code, is_date, variable.date_format) for code in variable.missing]
        values = np.where(np.isin(values, codes), nan, values)
    check_magnitude(f"Column {quoted(name)}", values, name)
    return Numeric(name, values, "date" if is_date else "numeric")


def _tidied(cells: Cells, variable: Variable) -> Cells:
    values = [None if value is None else tidy(value) for value in cells.values]
    if variable.missing:
        codes = Lookup(variable.missing, variable.ignore_case)
        values = [None if v is None or codes.find(v) >= 0 else v for v in values]
    return Cells(cells.codes, [None if value == "" else value for value in values])


def _without_missing_words(cells: Cells, variable: Variable) -> Cells:
    """Among numeric codes "NA" is missing, unless it is a declared level."""
    words = MISSING_WORDS.difference(variable.levels or ())
    rest = [value for value in cells.values if value is not None and value not in words]
    if rest and all(NUMBER.fullmatch(label_of(value)) for value in rest):
        return Cells(cells.codes, [None if value in words else value for value in cells.values])
    return cells


def _numbers(name: str, cells: Cells, variable: Variable) -> Floats | None:
    insist = variable.type == "numeric"
    if not insist and any(isinstance(v, str) and _LEADING_ZERO.fullmatch(v) for v in cells.values):
        return None
    readings = [
        nan if value is None else float(value) if insist and value in (0, 1) else as_number(value)
        for value in cells.values
    ]
    return _if_most(name, cells, readings, "number", insist)


def _dates(name: str, cells: Cells, variable: Variable, insist: bool) -> Floats | None:
    texts = [label_of(v) for v in cells.values if v is not None and v not in MISSING_WORDS]
    dates = read_dates(name, texts, variable.date_format)
    if dates is None and not insist:
        return None
    found = dict(zip(texts, dates, strict=True)) if dates else {}
    readings = [nan if value is None else found.get(label_of(value), nan) for value in cells.values]
    return _if_most(name, cells, readings, "date", insist)


def _if_most(
    name: str, cells: Cells, readings: list[float], kind: str, insist: bool
) -> Floats | None:
    """The readings by row, if over half of the rows have one. The rest must then be missing."""
    values = np.array(readings, dtype=np.float64)
    absent = np.array([v is None or v in MISSING_WORDS for v in cells.values], dtype=bool)
    stray = np.isnan(values) & ~absent
    counts = np.bincount(cells.codes, minlength=len(values))
    is_empty = all(value is None for value in cells.values)
    if not (insist or is_empty) and 2 * counts[stray].sum() >= counts[~absent].sum():
        return None
    if stray.any():
        row = int(np.argmax(stray[cells.codes]))
        word = label_of(cells.values[cells.codes[row]] or False)
        raise RefusalError(
            "mixed_column",
            f"Column {quoted(name)} holds {kind}s, but {quoted(word)} is not a {kind}. Correct "
            "it, or in variables list it under missing or make the column categorical.",
            column=name,
            row=row,
        )
    return values[cells.codes]
