"""Describes columns, by group."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, isfinite, nan
from typing import Any

import numpy as np

from betahat.analyses.findings import Findings
from betahat.core import budget
from betahat.core.arrays import BATCH_CELLS, Ints, chunks
from betahat.core.basics.descriptives import frequencies, summarize
from betahat.core.columns import Categorical, Column, Numeric
from betahat.core.estimates import records
from betahat.core.groups import Groups
from betahat.core.problems import Notice, RefusalError, listed, pointer_to, quoted
from betahat.tables.column_types import as_number
from betahat.tables.table import Table
from betahat_schemas.basics.describe import Describe

#: The first of these that is undefined explains the rest.
_NEEDS = {
    "mean": "has no values",
    "sd": "has one value, and so no spread",
    "kurtosis": "is constant or too short for skewness (3 values) or kurtosis (4)",
}


@dataclass(frozen=True)
class Described:
    """The findings' source: whole columns, missing values included, and their groups."""

    columns: list[Column]
    groups: Groups
    #: Each value's row in the request.
    rows: Ints


def run(spec: Describe, table: Table) -> Findings:
    table.source.expect([*spec.by, *(spec.columns or table.names)])
    factors = [table.factor(name, pointer_to("by", i)) for i, name in enumerate(spec.by)]
    if spec.columns is None:
        columns = [table.column(name) for name in table.names if name not in spec.by]
    else:
        columns = [table.column(n, pointer_to("columns", i)) for i, n in enumerate(spec.columns)]
    rows = table.rows
    budget.claim(seconds=len(rows) * len(factors) * 1e-7)
    groups = Groups.of(factors, len(rows))
    sample = table.sample(table.complete((), spec.by).rows)
    if not sample.n_used:
        raise RefusalError("too_few_rows", "There are no rows to describe.", "/data")
    _claim(columns, groups)
    numbers = [column for column in columns if isinstance(column, Numeric)]
    numeric = [
        entry
        for part in chunks(len(numbers), BATCH_CELLS // len(groups.order))
        for entry in _numeric(numbers[part], groups, table, spec.confidence_level)
    ]
    categorical = [
        e for c in columns if isinstance(c, Categorical) for e in _categorical(c, groups)
    ]
    fields = {
        "numeric": numeric,
        "categorical": categorical,
        "confidence_level": spec.confidence_level,
        "sample": sample,
    }
    notices = list(_notices(numeric, categorical, bool(spec.by)))
    return Findings(fields, notices, Described(columns, groups, rows))


def _claim(columns: list[Column], groups: Groups) -> None:
    """The reply's entries cost far more than the rows, if there are many groups or levels."""
    entries = len(groups.labels) * sum(
        3 + len(column.levels) if isinstance(column, Categorical) else 8 for column in columns
    )
    seconds = entries * 2e-6 + len(columns) * (5e-5 + len(groups.order) * 7e-8)
    budget.claim(seconds=seconds, memory=entries * 800 + len(groups.order) * 64)


def _numeric(
    columns: list[Numeric], groups: Groups, table: Table, level: float
) -> list[dict[str, Any]]:
    """Short columns go through together, as further groups of one long column."""
    values = np.array([column.values[groups.order] for column in columns])
    low, high = np.array([_possible(column, table) for column in columns]).T[..., None]
    impossible = (values < low) | (values > high)
    tiled, rows = groups.tiled(len(columns)), table.rows
    return records(
        {
            "column": [column.name for column in columns for _ in groups.labels],
            "type": [column.type for column in columns for _ in groups.labels],
            "group": tiled.labels,
            **summarize(values.ravel(), tiled, rows, level),
            "out_of_range_rows": tiled.rows_where(impossible.ravel(), rows),
        }
    )


def _possible(column: Numeric, table: Table) -> tuple[float, float]:
    """The column's declared range, as numbers."""
    variable = table.variables.get(column.name)
    if variable is None or variable.range is None:
        return -inf, inf
    is_date = column.type == "date"
    low, high = (as_number(end, is_date, variable.date_format) for end in variable.range)
    if not low <= high:
        kind = "dates" if is_date else "numbers"
        detail = f"The range of {quoted(column.name)} must be two {kind}, the lower one first."
        pointer = pointer_to("variables", column.name, "range")
        raise RefusalError("invalid_request", detail, pointer, column.name)
    return low, high


def _categorical(column: Categorical, groups: Groups) -> Iterator[dict[str, Any]]:
    counts: Ints = frequencies(column, groups)
    for group, (missing, *tallies) in zip(groups.labels, counts.tolist(), strict=True):
        n = sum(tallies)
        levels = [
            {"level": label, "count": count, "proportion": count / n if n else nan}
            for label, count in zip(column.labels, tallies, strict=True)
        ]
        yield {"column": column.name, "group": group, "n": n, "missing": missing, "levels": levels}


def _notices(
    numeric: list[dict[str, Any]], categorical: list[dict[str, Any]], is_grouped: bool
) -> Iterator[Notice]:
    gaps: dict[str, dict[str, None]] = {}
    for entry in (*numeric, *categorical):
        if entry["n"] == 0 or not isfinite(entry.get("kurtosis", 0)):
            first = next(name for name in _NEEDS if not isfinite(entry.get(name, nan)))
            gaps.setdefault(_NEEDS[first], {})[entry["column"]] = None
    for why, names in gaps.items():
        where = "In some group, each" if is_grouped else "Each"
        yield Notice("undefined", f"{where} of these {why}: {listed(names)}.", columns=list(names))
    if beyond := list(dict.fromkeys(e["column"] for e in numeric if e["out_of_range_rows"])):
        message = (
            f"Some values of {listed(beyond)} lie outside the declared range, and are counted in "
            "every statistic. Correct them, or declare them missing."
        )
        yield Notice("out_of_range", message, columns=beyond)
