"""Picks the columns and rows of a correlation request."""

from dataclasses import replace

import numpy as np

from betahat.analyses.resampling import grouping_columns
from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.basics.correlations import Variables
from betahat.core.columns import Column, Frame, Numeric
from betahat.core.problems import Notice, RefusalError, listed, pointer_to, quoted
from betahat.tables.table import Table
from betahat_schemas.basics.correlations import Correlations

#: Faults that only a column of text or dates can have.
_NOT_NUMERIC = ("ambiguous_levels", "ambiguous_date", "unknown_level")


def variables_of(spec: Correlations, table: Table) -> tuple[Variables, Frame]:
    """The variables, and the frame of rows that at least one pair uses."""
    controls = [] if spec.controls == "others" else spec.controls
    for index, name in enumerate(controls):
        table.require(name, pointer_to("controls", index))
        if name in (spec.columns or ()):
            detail = (
                f"{quoted(name)} is in both columns and controls. Keep it in one, or set controls "
                'to "others" to hold the rest of columns constant.'
            )
            raise RefusalError("invalid_request", detail, pointer_to("controls", index), name)
    groupings = grouping_columns(spec.bootstrap, table)
    aside = {*controls, *groupings}
    table.source.expect([*(spec.columns or table.names), *aside])
    names = spec.columns or [n for n in table.names if n not in aside and _is_numeric(table, n)]
    if len(names) < 2:
        detail = f"A correlation needs two numeric columns, and the data has {len(names)}."
        raise RefusalError("invalid_request", detail, "/data")
    budget.require("max_design_columns", len(names), "columns", "/columns")
    budget.claim(seconds=len(names) ** 2 * 7e-6, memory=len(names) ** 2 * 1500)
    columns = [table.numeric(name, pointer_to("columns", i)) for i, name in enumerate(names)]
    is_listwise = bool(spec.controls) or spec.missing == "listwise"
    if is_listwise:
        frame = table.complete([*names, *controls], groupings)
    else:
        frame = _pairwise(columns, groupings, table)
    values = _stacked(list(frame.columns.values()), len(frame))
    given_others = spec.controls == "others" and len(names) > 2
    held = len(values) - (2 if given_others else len(names))
    if len(frame) < held + 3:
        what = f"A correlation with {held} control(s)" if held else "A correlation"
        detail = f"{what} needs {held + 3} complete rows, and there are {len(frame)}."
        raise RefusalError("too_few_rows", detail, "/data")
    return Variables(names, values, spec.method, given_others, frame.rows), frame


def _is_numeric(table: Table, name: str) -> bool:
    """A text column is not used, so neither its faults nor its warnings count."""
    try:
        return table.view().column(name).type == "numeric"
    except RefusalError as refusal:
        if refusal.code in _NOT_NUMERIC:
            return False
        raise


def _pairwise(columns: list[Numeric], groupings: list[str], table: Table) -> Frame:
    """The rows with at least two values. Unlike other frames, it keeps their missing ones."""
    frame = table.complete((), groupings)
    if len(frame) < len(table.rows):
        grouped = np.isin(table.rows, frame.rows)
        columns = [column.take(grouped) for column in columns]
    frame = replace(frame, columns={column.name: column for column in columns})
    gaps = {c.name: flags for c in columns if (flags := c.missing).any()}
    if not gaps:
        return frame
    message = f"Each pair leaves out its rows with a missing value in {listed(gaps)}; see its n."
    table.notices.append(Notice("rows_dropped", message, columns=list(gaps)))
    usable = np.add.reduce(list(gaps.values()), dtype=np.uint16) <= len(columns) - 2
    return frame if usable.all() else frame.take(usable)


def _stacked(columns: list[Column], length: int) -> Floats:
    """One variable a row. A categorical control is an indicator of each level but one."""
    count = sum(1 if isinstance(c, Numeric) else len(c.levels) - 1 for c in columns)
    budget.require("max_design_columns", count, "columns", "/controls")
    budget.claim(seconds=count * length * 3e-9, memory=count * length * 16)
    blocks = [
        c.values if isinstance(c, Numeric) else np.flatnonzero(c.counts)[1:, None] == c.codes
        for c in columns
    ]
    return np.vstack(blocks, dtype=np.float64)
