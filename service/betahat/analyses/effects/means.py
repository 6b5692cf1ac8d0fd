"""Marginal means, with pairwise and custom contrasts."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from betahat.analyses.effects.grids import extrapolated, grid_echo, grid_of, inputs_named
from betahat.analyses.effects.replies import echo, transformed, undefined
from betahat.analyses.findings import Findings
from betahat.analyses.fitted import opened
from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.columns import label_of
from betahat.core.design.coding import sums_to_zero
from betahat.core.effects.grid import Axis, Grid
from betahat.core.effects.means import custom, means, pairs
from betahat.core.estimates import records
from betahat.core.problems import Notice, RefusalError, listed, pointer_to, quoted
from betahat.tables.dates import iso_texts
from betahat.tables.table import Table
from betahat_schemas.effects.means import MarginalMeans


def marginal_means(spec: MarginalMeans, table: Table) -> Findings:
    fitted, level = opened(spec.fitted_model), spec.confidence_level
    of, by = inputs_named(fitted, spec.of, "of"), inputs_named(fitted, spec.by, "by")
    if both := [name for name in by if name in of]:
        detail = f"{quoted(both[0])} is in both of and by. Keep it in one."
        raise RefusalError("invalid_request", detail, pointer_to("by", by.index(both[0])))
    grid = grid_of(spec, fitted, of + by)
    size = grid.size(of)
    count = grid.size(by) * (spec.pairwise * size * (size - 1) // 2 + len(spec.contrasts))
    budget.require("max_grid_size", count, "contrasts")
    rows, width = count + grid.size(grid.kept), len(fitted.names)
    budget.claim(
        seconds=rows * (1.5e-5 + len(grid.kept) * 3e-7)
        + fitted.seconds(rows)
        + len(spec.contrasts) * grid.size(grid.kept) * width * 1e-9,
        memory=rows * (3000 + 100 * len(grid.kept))
        + grid.size(by) * max(size, len(spec.contrasts)) * width * 48,
    )
    _check_contrasts(spec.contrasts, size, of)
    weights = grid.weights()
    columns = means(fitted, weights, level)
    adjust = spec.adjust or ("tukey" if spec.pairwise else "none")
    contrasts, found = _contrasts(spec, grid, weights.reshape(-1, size, width), adjust)
    fields = {
        **echo(fitted, spec.fitted_model.event, level),
        **grid_echo(grid, of, by),
        "adjust": adjust,
        "means": records({"at": grid.points(grid.kept), **columns}),
        "contrasts": contrasts,
    }
    notices = [
        *transformed(fitted),
        *extrapolated(grid),
        *undefined(fitted, columns, "mean(s)"),
        *found,
        *_remarks(spec, size),
    ]
    return Findings(fields, notices, source=fitted)


def _check_contrasts(contrasts: Mapping[str, Sequence[float]], size: int, of: list[str]) -> None:
    for name, weights in contrasts.items():
        if len(weights) != size:
            fault = f"has {len(weights)} weights, but there are {size} means of {listed(of)}"
        elif not 1e-30 < max(map(abs, weights)) < 1e30:
            fault = "has weights that are all zero, or too extreme to use"
        else:
            continue
        detail = f"The contrast {quoted(name)} {fault}."
        raise RefusalError("invalid_contrast", detail, pointer_to("contrasts", name))


def _contrasts(
    spec: MarginalMeans, grid: Grid, cells: Floats, adjust: str
) -> tuple[list[dict[str, Any]], list[Notice]]:
    """The rows of `contrasts`, and their warnings. `cells` has an axis for each group of `by`."""
    fitted, level = grid.fitted, spec.confidence_level
    of, by = grid.kept[: len(spec.of)], grid.kept[len(spec.of) :]
    names, methods, families = [], [], []
    if spec.pairwise and cells.shape[1] > 1:
        names = [f"{a} - {b}" for a, b in combinations(_cell_names(grid, of), 2)]
        methods = [adjust] * len(names)
        families.append(pairs(fitted, cells, adjust, level))
    if spec.contrasts:
        method = "none" if adjust == "tukey" else adjust
        names += spec.contrasts
        methods += [method] * len(spec.contrasts)
        weights = np.array(list(spec.contrasts.values()))
        families.append(custom(fitted, cells, weights, method, level))
    if not names:
        return [], []
    columns = {key: np.hstack([family[key] for family in families]).ravel() for key in families[0]}
    notices = list(undefined(fitted, columns, "contrast(s)"))
    if np.isinf(columns["odds_ratio_ci_upper"]).any():
        notices.append(Notice("undefined", "An odds ratio or its limit overflows a 64-bit float."))
    labels = {
        "contrast": names * len(cells),
        "adjust": methods * len(cells),
        "at": [point for point in grid.points(by) for _ in names],
    }
    return records(labels | columns), notices


def _cell_names(grid: Grid, of: Sequence[str]) -> Iterator[str]:
    """Labels joined by spaces, as `emmeans` has them, and in brackets if they hold the minus."""
    for words in product(*(_words(grid.axes[name]) for name in reversed(of))):
        name = " ".join(reversed(words))
        yield f"({name})" if " - " in name else name


def _words(axis: Axis) -> list[str]:
    if axis.codes is not None or axis.numbers is None:
        return axis.shown
    texts = iso_texts(axis.numbers) if axis.input.type == "date" else map(label_of, axis.shown)
    return [f"{axis.input.name}={text}" for text in texts]


def _remarks(spec: MarginalMeans, size: int) -> Iterator[Notice]:
    if spec.pairwise and size == 1:
        message = "There is one mean, and so no pair. Give a numeric variable's values in at."
        yield Notice("undefined", message, columns=spec.of)
    if names := [name for name, weights in spec.contrasts.items() if not sums_to_zero(weights)]:
        message = (
            f"The weights of {listed(names)} do not sum to 0, so each is a weighted sum of the "
            "means, and not a comparison of them."
        )
        yield Notice("not_a_contrast", message, names)
