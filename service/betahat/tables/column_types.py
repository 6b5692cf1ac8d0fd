"""Decides whether a column is numbers, dates or categories, and reads it so."""

import re
from collections.abc import Sequence
from itertools import compress
from math import isnan, nan

import numpy as np

from betahat.core.arrays import Flags, Floats
from betahat.core.columns import Column, Level, Numeric, check_magnitude, label_of
from betahat.core.problems import Notice, RefusalError, quoted
from betahat.tables.dates import days, read_dates
from betahat.tables.levels import Lookup, categorical, lookalikes, tidy_all
from betahat.tables.numbers import MISSING_WORDS, NUMBER, has_leading_zeros, number, numbers
from betahat.tables.source import Cells, RawColumn, Reading, as_cells
from betahat_schemas.data import Variable

_ABSENT = MISSING_WORDS | {None}
_NUMBER_OR_DATE = re.compile(r"[-+]?\.?\d|[^\W\d]{3,9} \d")


def typed(name: str, raw: RawColumn, variable: Variable) -> tuple[Column, Notice | None]:
    """The column under its declaration. A refusal's `row` is a position in `raw`."""
    is_factor = variable.is_factor
    wants_dates = variable.type == "date" or variable.date_format is not None
    if isinstance(raw, Reading):
        if not is_factor and not (variable.date_format or (wants_dates and raw.kind != "date")):
            is_date = raw.kind == "date" and variable.type != "numeric"
            notice = _numeric_text(name) if raw.kind == "numeric_text" else None
            return _numeric(name, raw.values, variable, is_date), notice
        raw = raw.spelt()
    if not (isinstance(raw, Cells) or is_factor or variable.date_format):
        return _numeric(name, raw, variable, wants_dates), None
    cells = tidied(raw, variable)
    if is_factor:
        return categorical(name, _without_missing_words(cells, variable), variable), None
    if variable.type is None and not wants_dates and _is_words(cells.values):
        return _text(name, cells, variable)
    absent = np.fromiter(map(_ABSENT.__contains__, cells.values), bool, len(cells.values))
    present = cells.values if not absent.any() else list(compress(cells.values, (~absent).tolist()))
    if not wants_dates and (read := _numbers(name, cells, absent, present, variable)) is not None:
        is_text = any(isinstance(value, str) for value in cells.values)
        return _numeric(name, read, variable, False), _numeric_text(name) if is_text else None
    texts = [v if type(v) is str else label_of(v) for v in present if v is not None]
    dates = read_dates(name, texts, variable.date_format)
    if dates is not None or wants_dates:
        read = _if_most(name, cells, absent, nan if dates is None else dates, "date", wants_dates)
        if read is not None:
            return _numeric(name, read, variable, True), None
    return _text(name, cells, variable)


def as_number(value: Level, is_date: bool = False, date_format: str | None = None) -> float:
    """One value that a request gives for a numeric or date column; NaN if it is none."""
    if not isinstance(value, str):
        return number(value)
    text = value.strip()
    if is_date and not isnan(day := days(text, date_format) if date_format else nan):
        return day
    return float(text) if NUMBER.fullmatch(text) else days(text) if is_date else nan


def _text(name: str, cells: Cells, variable: Variable) -> tuple[Column, Notice | None]:
    column = categorical(name, cells, variable)
    return column, lookalikes(column)


def _numeric_text(name: str) -> Notice:
    message = f"Column {quoted(name)} is text that holds numbers, and was read as numbers."
    return Notice("numeric_text", message, columns=[name])


def _numeric(name: str, values: Floats, variable: Variable, is_date: bool) -> Numeric:
    if variable.missing:
        codes = [as_number(code, is_date, variable.date_format) for code in variable.missing]
        values = np.where(np.isin(values, codes), nan, values)
    try:
        check_magnitude(f"Column {quoted(name)}", values, name)
    except RefusalError as refusal:
        refusal.row = int(np.nanargmax(np.abs(values)))
        if np.isinf(values[refusal.row]):
            refusal.detail = f"Column {quoted(name)} holds infinity. Correct it or exclude the row."
        raise
    return Numeric(name, values, "date" if is_date else "numeric")


def tidied(raw: Floats | Cells, variable: Variable) -> Cells:
    """The column as cells, trimmed, with None for blanks and for the declared missing codes."""
    cells = as_cells(raw)
    values = tidy_all(cells.values)
    if variable.missing:
        codes = Lookup(variable.missing, variable.ignore_case)
        values = [None if v is None or codes.find(v) >= 0 else v for v in values]
    return Cells(cells.codes, values)


def _is_words(values: Sequence[Level | None]) -> bool:
    """Whether there are values, and none could be a number or a date."""
    present = [value for value in values if value not in _ABSENT]
    return bool(present) and not any(map(_NUMBER_OR_DATE.match, map(str, present)))


def _without_missing_words(cells: Cells, variable: Variable) -> Cells:
    """Among numeric codes "NA" is missing, unless it is a declared level."""
    if not (words := MISSING_WORDS.intersection(cells.values).difference(variable.levels or ())):
        return cells
    rest = [value for value in cells.values if value is not None and value not in words]
    if rest and all(NUMBER.fullmatch(label_of(value)) for value in rest):
        return Cells(cells.codes, [None if value in words else value for value in cells.values])
    return cells


def _numbers(
    name: str, cells: Cells, absent: Flags, present: Sequence[Level | None], variable: Variable
) -> Floats | None:
    if variable.type == "numeric":
        readings = numbers([float(v) if isinstance(v, bool) else v for v in present])
        return _if_most(name, cells, absent, readings, "number", insist=True)
    if has_leading_zeros(present):
        return None
    is_empty = all(value is None for value in cells.values)
    return _if_most(name, cells, absent, numbers(present), "number", insist=is_empty)


def _if_most(
    name: str, cells: Cells, absent: Flags, readings: Floats | float, kind: str, insist: bool
) -> Floats | None:
    """The readings of the values that are present, by row, if over half of the rows have one."""
    values = np.full(len(absent), nan)
    values[~absent] = readings
    stray = (np.isnan(values) & ~absent)[cells.codes]
    strays = np.count_nonzero(stray)
    if not insist and 2 * strays >= np.count_nonzero(~absent[cells.codes]):
        return None
    if strays:
        row = int(stray.argmax())
        word = cells.label_at(row)
        raise RefusalError(
            "mixed_column",
            f"Column {quoted(name)} holds {kind}s, but {quoted(word)} is not a {kind}. Correct "
            "it, or in variables list it under missing or make the column categorical.",
            column=name,
            row=row,
        )
    return values[cells.codes]
