"""Predictions for new rows, from a fitted model or an equation."""

from collections.abc import Iterator, Mapping
from functools import reduce
from math import nan
from typing import Any

import numpy as np

from betahat.analyses.effects.new_rows import frame_of, numbers_of
from betahat.analyses.effects.replies import echo, transformed, unestimated
from betahat.analyses.findings import Findings
from betahat.analyses.fitted import opened
from betahat.core import budget
from betahat.core.arrays import Flags, Floats, Ints
from betahat.core.columns import Frame
from betahat.core.effects.prediction import from_equation, outside_range, predictions
from betahat.core.problems import Notice, listed, pointer_to, quoted
from betahat.tables.table import Table
from betahat_schemas.effects.predict import Equation, Predict, Predictions
from betahat_schemas.fitted import FittedModel


def predict(spec: Predict, table: Table) -> Findings:
    if spec.equation is not None:
        return _from_equation(spec, spec.equation, table)
    assert spec.fitted_model is not None
    model, level = spec.fitted_model, spec.confidence_level
    fitted = opened(model)
    frame = frame_of(fitted, model.variables, table, spec.on_unknown_level == "missing")
    usable = _usable(frame, table)
    columns = predictions(fitted, frame, usable, level, _error_sd(model, table))
    unknown = np.isnan(columns["estimate"][usable])
    beyond = outside_range(fitted, frame)
    flags = np.full(len(frame), None)
    flags[usable] = _any(beyond, len(frame))[usable]
    notices = [
        *transformed(fitted),
        *unestimated(fitted, int(np.count_nonzero(unknown)), "prediction(s)"),
        *_extrapolated({name: rows[usable] for name, rows in beyond.items()}, len(usable)),
    ]
    fields = echo(fitted, model.event, level) | _rows(table, usable, columns, flags)
    return Findings(fields, notices)


def _from_equation(spec: Predict, equation: Equation, table: Table) -> Findings:
    table.source.expect([name for name in equation.slopes if name in table.names])
    numbers = {
        name: numbers_of(table, name, pointer_to("equation", "slopes", name))
        for name in sorted(equation.slopes)  # so that the order of keys changes no digit
    }
    frame = Frame(numbers, table.rows)
    usable, is_logistic = _usable(frame, table), equation.family == "logistic"
    columns = from_equation(equation.intercept, equation.slopes, frame, is_logistic)
    notices = []
    if count := np.count_nonzero(np.isnan(columns["estimate"][usable])):
        notices.append(Notice("undefined", f"{count} prediction(s) overflow a 64-bit float."))
    fields = {
        "family": equation.family,
        "scale": None,
        "event": None,
        "confidence_level": spec.confidence_level,
        **_rows(table, usable, columns, np.full(len(frame), None)),
    }
    return Findings(fields, notices)


def _any(flags: Mapping[str, Flags], count: int) -> Flags:
    return reduce(np.logical_or, flags.values(), np.zeros(count, dtype=bool))


def _usable(frame: Frame, table: Table) -> Ints:
    """The positions of the rows that miss no value."""
    budget.claim(seconds=len(frame) * 8e-7, memory=len(frame) * 500, pointer="/data")
    gaps: dict[str, Flags] = {}
    for column in (*frame.columns.values(), *frame.factors.values()):
        if np.count_nonzero(missing := column.missing):
            gaps[column.name] = missing | gaps.get(column.name, False)
    usable = np.flatnonzero(~_any(gaps, len(frame)))
    if gaps:
        count = len(frame) - len(usable)
        message = f"{count} row(s) with a missing value in {listed(gaps)} have no prediction."
        table.notices.append(Notice("rows_dropped", message, columns=list(gaps)))
    return usable


def _error_sd(model: FittedModel, table: Table) -> Floats | float:
    """The spread of each new outcome about its mean, which a weight makes smaller."""
    name, spread = model.weights, model.residual_sd
    if spread is None or name is None:
        return nan if spread is None else spread
    if name not in table.names:
        message = (
            "The fit was weighted, and these prediction intervals are for rows of weight 1. Send "
            f"the column {quoted(name)} to give each row its own."
        )
        table.notices.append(Notice("weights_assumed", message, columns=[name]))
        return spread
    weights = numbers_of(table, name, "/data").values
    if count := np.count_nonzero(~(weights > 0)):
        message = f"{count} row(s) have no weight above 0, and so no prediction interval."
        table.notices.append(Notice("undefined", message, columns=[name]))
    return spread / np.sqrt(np.where(weights > 0, weights, nan))


def _extrapolated(beyond: Mapping[str, Flags], count: int) -> Iterator[Notice]:
    if names := [name for name, rows in beyond.items() if rows.any()]:
        rows = np.count_nonzero(_any(beyond, count))
        message = f"In {rows} row(s), {listed(names)} lies outside the range that was fitted."
        yield Notice("extrapolation", message, columns=names)


def _rows(table: Table, usable: Ints, columns: dict[str, Floats], flags: Any) -> dict[str, Any]:
    """`sample` and `predictions`. An excluded row keeps its place, except in a batch's group."""
    rows = table.rows
    sample = table.sample(rows[usable])
    lists = {**columns, "extrapolated": flags}
    if sample.n_total > len(rows):
        for name, values in lists.items():
            lists[name] = np.full(sample.n_total, None, dtype=values.dtype)
            lists[name][rows] = values
        rows = np.arange(sample.n_total)
    # The arrays' types settle the items', and checking millions of them would copy every list.
    items = {name: values.tolist() for name, values in lists.items()}
    return {
        "sample": sample,
        "predictions": Predictions.model_construct(row=rows.tolist(), **items),
    }
