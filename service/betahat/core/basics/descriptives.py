"""Descriptive statistics for all groups at once."""

from itertools import pairwise
from math import nan
from typing import Any

import numpy as np

from betahat.core.arrays import Floats, Ints
from betahat.core.columns import Categorical
from betahat.core.estimates import t_interval
from betahat.core.groups import Groups, pieces


def summarize(values: Floats, groups: Groups, rows: Ints, level: float) -> dict[str, Any]:
    """The wire's fields, a column each. `values` follow the groups' order; NaN is missing."""
    present = ~np.isnan(values)
    bounds = groups.bounds - np.flatnonzero(~present).searchsorted(groups.bounds)
    n = np.diff(bounds)
    ascending = values.compress(present)
    for start, end in pairwise(bounds.tolist()):
        ascending[start:end].sort()
    low, q1, median, q3, high = _quartiles(ascending, bounds)
    moments = _moments(ascending, bounds, median)
    std_error = moments["sd"] / np.sqrt(n)
    lower, upper = t_interval(moments["mean"], std_error, n - 1, level)
    reach, sizes = 1.5 * (q3 - q1), groups.sizes
    outlying = (values < _each(q1 - reach, sizes)) | (values > _each(q3 + reach, sizes))
    return {
        **moments,
        "n": n,
        "missing": sizes - n,
        "median": median,
        "modes": _modes(ascending, bounds),
        "std_error": std_error,
        "ci_lower": lower,
        "ci_upper": upper,
        "min": low,
        "q1": q1,
        "q3": q3,
        "max": high,
        "outlier_rows": groups.rows_where(outlying, rows),
    }


def frequencies(column: Categorical, groups: Groups) -> Ints:
    """The rows of each group (down) at each level (across), with the missing ones first."""
    count, width = len(groups.labels), len(column.levels) + 1
    cells = column.codes[groups.order] + _each(np.arange(count) * width + 1, groups.sizes)
    return np.bincount(cells, minlength=count * width).reshape(count, width)


def _quartiles(ascending: Floats, bounds: Ints) -> Floats:
    """Each group's extremes and quartiles, as R's `quantile(type = 7)`."""
    if not len(ascending):
        return np.full((5, len(bounds) - 1), nan)
    n = np.diff(bounds)
    whole, quarters = np.divmod(np.arange(5)[:, None] * (n - 1), 4)
    below = ascending.take(bounds[:-1] + whole, mode="clip")
    above = ascending.take(bounds[:-1] + whole + (quarters > 0), mode="clip")
    between = (1 - quarters / 4) * below + quarters / 4 * above
    return np.where(n > 0, np.where(below == above, below, between), nan)


def _moments(ascending: Floats, bounds: Ints, median: Floats) -> dict[str, Floats]:
    """Two passes about the median, which leave a constant with no variance at all.

    Skewness and kurtosis are G₁ and G₂ of Joanes and Gill (1998).
    """
    sizes = np.diff(bounds)
    n = np.where(sizes > 0, sizes, nan)
    deviations = ascending - _each(median, sizes)
    shift = _reduced(np.add, deviations, bounds) / n
    deviations -= _each(shift, sizes)
    variance = _reduced(np.add, deviations * deviations, bounds) / (n - 1)
    sd = np.sqrt(variance)
    z = np.divide(deviations, _each(sd, sizes), out=deviations)
    squares = z * z
    cubes = _reduced(np.add, np.multiply(z, squares, out=z), bounds)
    fourths = _reduced(np.add, np.square(squares, out=squares), bounds)
    kurtosis = (n * (n + 1) * fourths / (n - 1) - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))
    return {
        "mean": median + shift,
        "variance": variance,
        "sd": sd,
        "skewness": np.where(n > 2, n * cubes / ((n - 1) * (n - 2)), nan),
        "kurtosis": np.where(n > 3, kurtosis, nan),
    }


def _modes(ascending: Floats, bounds: Ints) -> list[list[float]]:
    """Each group's most frequent values. Several values that each occur once have no mode."""
    is_start = np.ones(len(ascending) + 1, dtype=bool)
    np.not_equal(ascending[1:], ascending[:-1], out=is_start[1:-1])
    is_start[bounds] = True
    starts = np.flatnonzero(is_start)
    lengths, run_bounds = np.diff(starts), starts.searchsorted(bounds)
    longest = np.maximum(_reduced(np.maximum, lengths, run_bounds), np.minimum(np.diff(bounds), 2))
    modal = np.flatnonzero(lengths == _each(longest, np.diff(run_bounds)))
    return pieces(ascending[starts[modal]] + 0.0, modal.searchsorted(run_bounds))


def _reduced(operation: np.ufunc, values: Any, bounds: Ints) -> Any:
    """The operation over each group's values, and 0 for a group with none."""
    filled = bounds[:-1] < bounds[1:]
    result = np.zeros(len(filled), values.dtype)
    result[filled] = operation.reduceat(values, bounds[:-1][filled])
    return result


def _each(by_group: Any, sizes: Ints) -> Any:
    """A value for each group, lined up with the groups' rows."""
    return by_group if len(sizes) == 1 else by_group.repeat(sizes)
