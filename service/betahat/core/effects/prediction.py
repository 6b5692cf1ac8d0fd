"""Predictions for new rows, as R's `predict.lm` and `predict.glm`."""

from collections.abc import Mapping
from math import nan

import numpy as np
from scipy import special

from betahat.core import budget
from betahat.core.arrays import Flags, Floats, Ints, chunks
from betahat.core.columns import Frame, Numeric
from betahat.core.effects.fitted import Fitted
from betahat.core.effects.means import as_probabilities
from betahat.core.estimates import t_interval

MEASURES = ("estimate", "std_error", "ci_lower", "ci_upper", "pi_lower", "pi_upper")
_BLOCK_CELLS = 2**16


def predictions(
    fitted: Fitted, frame: Frame, usable: Ints, level: float, error_sd: Floats | float
) -> dict[str, Floats]:
    """Each measure for every row: NaN outside `usable`, and where it is undefined.

    `error_sd` is the spread of a new outcome about its mean, for all rows or for each.
    """
    budget.claim(seconds=fitted.seconds(len(usable)))
    estimate, std_error = np.full((2, len(frame)), nan)
    for block in chunks(len(usable), max(_BLOCK_CELLS // len(fitted.names), 1024)):
        rows = usable[block]
        part = frame if len(rows) == len(frame) else frame.take(rows)
        estimates = fitted.combine(fitted.design.matrix(part).T)
        estimate[rows], std_error[rows] = estimates.values, estimates.std_errors
    spreads = np.array([std_error, np.hypot(std_error, error_sd)])
    lower, upper = t_interval(estimate, spreads, fitted.fit.df, level)
    measures = estimate, std_error, lower[0], upper[0], lower[1], upper[1]
    columns = dict(zip(MEASURES, measures, strict=True))
    return as_probabilities(columns) if fitted.is_logistic else columns


def outside_range(fitted: Fitted, frame: Frame) -> dict[str, Flags]:
    """For each input that goes beyond the range that was fitted, the rows where it does."""
    beyond = {
        name: (column.values < summary.min) | (column.values > summary.max)
        for name, column in frame.columns.items()
        if isinstance(column, Numeric) and (summary := fitted.inputs[name].summary)
    }
    return {name: flags for name, flags in beyond.items() if np.count_nonzero(flags)}


def from_equation(
    intercept: float, slopes: Mapping[str, float], frame: Frame, is_logistic: bool
) -> dict[str, Floats]:
    """Each measure for every row. Coefficients alone give no errors or intervals."""
    total = np.full(len(frame), intercept)
    for name, column in frame.columns.items():
        assert isinstance(column, Numeric)
        total += slopes[name] * column.values
    total[np.isinf(total)] = nan
    estimate = special.expit(total) if is_logistic else total
    return dict.fromkeys(MEASURES, np.full(len(frame), nan)) | {"estimate": estimate}
