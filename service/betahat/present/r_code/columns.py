"""R expressions that read a column of `data` as betahat read it."""

import re
from collections.abc import Sequence
from math import isnan

import numpy as np

from betahat.core import budget
from betahat.core.columns import Categorical, Level, Numeric, label_of
from betahat.present.r_code.syntax import RESERVED, combined, literal, vector
from betahat.tables.column_types import as_number
from betahat.tables.numbers import NUMBER
from betahat.tables.source import Cells, RawColumn, Reading, as_cells
from betahat.tables.table import Table

_ISO_DAY = re.compile(r"\s*\d{4}-\d\d-\d\d\s*")
_CLOCKS = ("", "HM", "HMS", "HMz", "HMSz")
#: Groups, such as clusters, are listed only up to this many. Their order changes no number.
_MOST_LISTED = 50


def numbers(column: Numeric, table: Table) -> str:
    """Numbers, or days since 1970, with NA for the codes that mean missing."""
    raw, variable, _ = table.reader.untyped(column.name)
    values = _sent(column.name)
    if column.type == "date":
        values = _days(values, raw, table, column.name, variable.date_format)
    elif isinstance(raw, Cells) or (isinstance(raw, Reading) and raw.kind != "number"):
        values = f"as.numeric({values})"
    codes = [as_number(c, column.type == "date", variable.date_format) for c in variable.missing]
    if codes := [code for code in codes if not isnan(code)]:
        return f"without_codes({values}, {vector(codes)})"
    return values


def categories(column: Categorical, table: Table, is_listed: bool) -> str:
    """A factor of the column's levels. Every other value, a missing code too, becomes NA."""
    whole, _ = table.reader.column(column.name, table.column(column.name).type != "categorical")
    assert isinstance(whole, Categorical)
    cells = as_cells(table.reader.untyped(column.name)[0])
    budget.claim(seconds=len(cells.values) * 5e-6)
    seen = np.full(len(cells.values), -2)
    seen[cells.codes] = whole.codes
    spelt = [
        (value.strip(" \t\r\n") if isinstance(value, str) else value, code)
        for value, code in zip(cells.values, seen.tolist(), strict=True)
        if value is not None and code > -2
    ]
    values, spelt = _comparable(_sent(column.name), spelt)
    spellings: dict[str, dict[Level, None]] = {label: {} for label in column.labels}
    for value, code in spelt:
        if code >= 0 and (label := whole.labels[code]) in spellings:
            spellings[label][value] = None
    is_plain = all(len(found) == 1 for found in spellings.values())
    if is_plain and not is_listed and len(spellings) > _MOST_LISTED:
        missing = dict.fromkeys(literal(value) for value, code in spelt if code < 0)
        return f"factor({values}, exclude = {combined([*missing, 'NA'])})"
    pairs = [
        (value, label)
        for level, label in zip(column.levels, column.labels, strict=True)
        for value in spellings[label] or [level]
    ]
    levels = vector(value for value, _ in pairs)
    if all(label_of(value) == label and not isinstance(value, bool) for value, label in pairs):
        return f"factor({values}, levels = {levels})"
    return f"factor({values}, levels = {levels}, labels = {vector(label for _, label in pairs)})"


def _comparable(
    values: str, spelt: Sequence[tuple[Level, int]]
) -> tuple[str, list[tuple[Level, int]]]:
    """The column and its values in a type on which R agrees, however it read them in."""
    texts = [(label_of(value), code) for value, code in spelt]
    present = [(text, code) for text, code in texts if code >= 0]
    if not any(isinstance(value, str | bool) for value, _ in spelt):
        return values, list(spelt)
    if all(NUMBER.fullmatch(text) and len(text) < 16 for text, _ in present):
        read: list[tuple[Level, int]] = [(float(t), c) for t, c in texts if NUMBER.fullmatch(t)]
        if len(dict(read)) == len(set(read)):  # else 1 and 01 are two levels
            return f"as.numeric({values})", read
    if all(text in ("true", "True", "TRUE", "false", "False", "FALSE") for text, _ in present):
        return f"as.logical(trimws({values}))", [(t.lower() == "true", c) for t, c in present]
    return f"trimws({values})", list(texts)


def _sent(name: str) -> str:
    if re.fullmatch(r"[a-z][\w.]*", name, re.ASCII | re.IGNORECASE) and name not in RESERVED:
        return f"data${name}"
    return f"data[[{literal(name)}]]" if name else 'data[[match("", names(data))]]'


def _days(values: str, raw: RawColumn, table: Table, name: str, spelling: str | None) -> str:
    whole, _ = table.reader.column(name, False)
    assert isinstance(whole, Numeric)
    if spelling is not None:
        moments = f'as.POSIXct(trimws({values}), "UTC", format = {literal(spelling)})'
        return f"as.numeric({moments}) / 86400"
    known = np.flatnonzero(~whole.missing)
    some = known[:: len(known) // 200 + 1]
    cells = as_cells(raw[some])
    texts = [cells.label_at(row) for row in range(len(some))]
    if all(map(NUMBER.fullmatch, texts)):
        return f"as.numeric({values})"
    if all(map(_ISO_DAY.fullmatch, texts)) and not (whole.values[known] % 1).any():
        return f'as.numeric(as.Date(trimws({values}), "%Y-%m-%d"))'
    order = _order(texts, whole.values[some].astype("datetime64[D]").tolist())
    orders = [order + clock for clock in _CLOCKS]
    orders += ["ym"] if order == "ymd" else [f"{order}IMp", f"{order}IMSp"]
    return f"as.numeric(lubridate::parse_date_time({values}, {vector(orders)})) / 86400"


def _order(texts: Sequence[str], dates: Sequence[object]) -> str:
    """Where the day, month and year stand, by where the day that was read is written."""
    fields = [re.findall(r"\d+|[^\W\d]+", text) for text in texts]
    for order in ("dmy", "mdy"):
        pairs = zip((field[order.index("d")] for field in fields), dates, strict=True)
        if all(day.isdigit() and int(day) == getattr(date, "day", None) for day, date in pairs):
            return (
                "ymd"
                if all(len(field[0]) == 4 and field[0].isdigit() for field in fields)
                else order
            )
    return "ymd"
