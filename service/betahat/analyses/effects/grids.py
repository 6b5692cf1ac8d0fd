"""From a request's `of`, `by` and `at` to a reference grid."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from betahat.analyses.effects.levels import level_lookup, unknown_level
from betahat.core import budget
from betahat.core.columns import Level
from betahat.core.effects.fitted import Fitted, Input
from betahat.core.effects.grid import Axis, Grid
from betahat.core.problems import Notice, RefusalError, listed, pointer_to, quoted, suggestion
from betahat.tables.column_types import as_number
from betahat_schemas.effects.means import MarginalMeans
from betahat_schemas.effects.slopes import Slopes
from betahat_schemas.fitted import StoredVariable


def inputs_named(fitted: Fitted, names: Sequence[str], field: str) -> list[str]:
    """The inputs that a list of the request names, each once."""
    found: list[str] = []
    for index, name in enumerate(names):
        pointer = pointer_to(field, index)
        if (column := _input_named(fitted, name, pointer)) in found:
            raise RefusalError("invalid_request", f"{field} lists {quoted(column)} twice.", pointer)
        found.append(column)
    return found


def _input_named(fitted: Fitted, name: str, pointer: str) -> str:
    """An input goes by its column's name, and a factor also as the formula spells it."""
    if name in fitted.inputs:
        return name
    variable = fitted.design.formula.variables.get(name)
    if variable is not None and (name in fitted.design.factors or variable.kind == "name"):
        return variable.columns[0]
    advice = suggestion(name, fitted.inputs)
    if variable is not None:
        advice = f"Name the column that it is made from: {listed(variable.columns)}."
    detail = f"The model's predictors have no column {quoted(name)}. {advice}"
    raise RefusalError("unknown_column", detail, pointer, name)


def grid_of(
    spec: MarginalMeans | Slopes, fitted: Fitted, kept: list[str], moderators: Collection[str] = ()
) -> Grid:
    """Without `at`, a factor has all its levels, and a number its mean; ± 1 SD in `moderators`."""
    axes = {}
    for key, values in spec.at.items():
        name = _input_named(fitted, key, pointer := pointer_to("at", key))
        if name in axes:
            raise RefusalError("invalid_request", f"at lists {quoted(name)} twice.", pointer)
        budget.require("max_grid_size", len(values), "points in its grid", pointer)
        budget.claim(seconds=len(values) * 1e-5)
        axes[name] = _given(fitted.inputs[name], spec.fitted_model.variables[name], values, pointer)
    axes = {
        name: axes[name] if name in axes else _default(column, name in moderators)
        for name, column in fitted.inputs.items()
    }
    grid = Grid(fitted, axes, kept)
    budget.require("max_grid_size", grid.size(kept), "points in its grid")
    return grid


def _default(column: Input, is_moderator: bool) -> Axis:
    if (summary := column.summary) is None or column.levels:
        return _levels(column, list(range(len(column.levels))))
    steps = [-1.0, 0.0, 1.0] if is_moderator and summary.sd else [0.0]
    return Axis(column, summary.mean + summary.sd * np.array(steps))


def _levels(column: Input, codes: list[int]) -> Axis:
    numbers = None
    if column.summary is not None:  # as in x + factor(x)
        numbers = np.array([as_number(column.levels[i], column.type == "date") for i in codes])
    return Axis(column, numbers, np.array(codes, dtype=np.intp))


def _given(column: Input, variable: StoredVariable, values: Sequence[Level], pointer: str) -> Axis:
    name = column.name
    if column.levels:
        lookup = level_lookup(column, variable.ignore_case)
        codes = [lookup(value) for value in values]
        if -1 in codes:
            refusal = unknown_level(column, values[codes.index(-1)])
            refusal.pointer = f"{pointer}/{codes.index(-1)}"
            raise refusal
        axis = _levels(column, codes)
    else:
        is_date = column.type == "date"
        numbers = np.array([as_number(value, is_date, variable.date_format) for value in values])
        if not (usable := np.abs(numbers) <= 1e70).all():
            index, kind = int(usable.argmin()), "a date" if is_date else "a number up to 1e70"
            detail = f"{quoted(name)} must be {kind}, and {quoted(values[index])} is not one."
            raise RefusalError("invalid_value", detail, f"{pointer}/{index}", name)
        axis = Axis(column, numbers)
    if len(set(axis.shown)) < len(axis):
        detail = f"at gives {quoted(name)} the same value twice."
        raise RefusalError("invalid_request", detail, pointer, name)
    return axis


def grid_echo(grid: Grid, of: list[str], by: list[str]) -> dict[str, Any]:
    return {"of": of, "by": by, "at": {name: axis.shown for name, axis in grid.axes.items()}}


def extrapolated(grid: Grid) -> Iterator[Notice]:
    beyond = [
        name
        for name, axis in grid.axes.items()
        if (summary := axis.input.summary) and axis.codes is None
        if min(axis.shown) < summary.min or max(axis.shown) > summary.max
    ]
    if beyond:
        message = f"Some values of {listed(beyond)} lie outside the range that was fitted."
        yield Notice("extrapolation", message, columns=beyond)
