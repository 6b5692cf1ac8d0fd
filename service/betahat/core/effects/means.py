"""Marginal means and their contrasts, as `emmeans` and its `contrast`."""

from collections.abc import Iterable
from math import nan, sqrt
from typing import Any

import numpy as np
from scipy import special

from betahat.core import studentized_range
from betahat.core.arrays import BATCH_CELLS, Floats, chunks
from betahat.core.effects.fitted import Fitted
from betahat.core.effects.grid import weighted_sums
from betahat.core.estimates import t_interval
from betahat.core.multiplicity import adjusted


def means(fitted: Fitted, weights: Floats, level: float) -> dict[str, Any]:
    """The vocabulary for each row of `weights`, on the outcome's scale."""
    columns = fitted.combine(weights).infer(level)
    return as_probabilities(columns) if fitted.is_logistic else columns


def as_probabilities(columns: dict[str, Any]) -> dict[str, Any]:
    """Log odds and their limits as probabilities, with the delta method's standard error."""
    log_odds = columns["estimate"]
    probability = special.expit(log_odds)
    return columns | {
        "estimate": probability,
        "std_error": columns["std_error"] * probability * special.expit(-log_odds),
        "ci_lower": special.expit(columns["ci_lower"]),
        "ci_upper": special.expit(columns["ci_upper"]),
    }


def pairs(fitted: Fitted, cells: Floats, method: str, level: float) -> dict[str, Any]:
    """Each cell minus each later one. `cells` has an axis for families, cells and coefficients."""
    first, second = np.triu_indices(cells.shape[1], 1)
    size = BATCH_CELLS * 8 // cells[:, 0].size
    blocks = (cells[:, first[part]] - cells[:, second[part]] for part in chunks(len(first), size))
    return _compared(fitted, blocks, method, level, cells.shape[1])


def custom(
    fitted: Fitted, cells: Floats, weights: Floats, method: str, level: float
) -> dict[str, Any]:
    """A weighted sum of each family's cells for each row of `weights`."""
    undefined = ~np.isfinite(cells).all(axis=2, keepdims=True)
    sums = weighted_sums(weights, np.where(undefined, 0, cells))
    sums = np.where(np.abs(weights) @ undefined > 0, nan, sums)  # a weight of 0 spares the sum
    return _compared(fitted, [sums], method, level, cells.shape[1])


def _compared(
    fitted: Fitted, blocks: Iterable[Floats], method: str, level: float, cell_count: int
) -> dict[str, Any]:
    """Columns with a row for each family, and in it an item for each contrast of each block."""
    parts = [
        {
            name: column.reshape(weights.shape[:2])
            for name, column in fitted.combine(weights.reshape(-1, weights.shape[2]))
            .infer(level)
            .items()
        }
        for weights in blocks
    ]
    columns = {name: np.hstack([part[name] for part in parts]) for name in parts[0]}
    estimate, p_values, df = columns["estimate"], columns["p_value"], fitted.fit.df
    testable = np.where(np.isnan(p_values), nan, columns["std_error"])
    if method == "tukey":
        ranges = sqrt(2) * np.abs(columns["statistic"]).ravel()
        tails = studentized_range.upper_tail(ranges, cell_count, df).reshape(p_values.shape)
        margin = testable * studentized_range.quantile(level, cell_count, df) / sqrt(2)
        columns["p_adjusted"] = np.maximum(tails, p_values)
        columns["ci_lower"], columns["ci_upper"] = estimate - margin, estimate + margin
    else:
        columns["p_adjusted"] = adjusted(p_values, method)
    if method == "bonferroni":
        each: Any = 1 - (1 - level) / np.count_nonzero(p_values >= 0, axis=1, keepdims=True)
        columns["ci_lower"], columns["ci_upper"] = t_interval(estimate, testable, df, each)
    for name, source in (("", "estimate"), ("_ci_lower", "ci_lower"), ("_ci_upper", "ci_upper")):
        columns["odds_ratio" + name] = np.exp(columns[source] * (1 if fitted.is_logistic else nan))
    return columns
