"""Pearson's r for every pair of columns, each on the rows that both have."""

from dataclasses import dataclass
from math import nan

import numpy as np

from betahat.core import budget
from betahat.core.arrays import BATCH_CELLS, Flags, Floats, Ints, chunks

#: Below this, 1 - r² has lost digits by subtraction and is taken from the residuals.
_NEARLY_PERFECT = 1e-4
#: Below this it is rounding error, by the rule for a regression's perfect fit.
_PERFECT = 1e-24


@dataclass(frozen=True)
class Pairs:
    """Correlations in the order (0, 1), (0, 2), ..., (1, 2). NaN is undefined."""

    n: Ints
    r: Floats
    #: 1 - r², with all its digits however close r is to ±1.
    unexplained: Floats
    #: How many independent variables were taken out of each pair.
    controls: Ints | int = 0
    semipartial: Floats | None = None
    #: For ranks: whether neither column has ties.
    untied: Flags | None = None
    #: For Kendall's tau: its standard error under independence.
    null_error: Floats | None = None


def pair_indices(count: int) -> tuple[Ints, Ints]:
    """The first and second member of each pair."""
    positions = np.arange(count)
    first, second = np.less.outer(positions, positions).nonzero()
    return first, second


def pearson(values: Floats) -> Pairs:
    """As R's `cor(use = "pairwise")`, for variables in rows with NaN for missing.

    Matrix products give every pair's sums. The few pairs whose sums would cancel are done again
    from their own rows.
    """
    count, length = values.shape
    budget.claim(seconds=count * length * (1e-8 + count * 2e-10), memory=2 * values.nbytes)
    first, second = pair_indices(count)
    n, sums, squares, products = _sums(values)
    spread = squares - sums * sums / n
    root = np.sqrt(spread)
    r = ((products - sums * sums.T / n) / (root * root.T))[first, second]
    unexplained = (1 - r) * (1 + r)
    cancelled = spread < 1e-3 * squares
    again = np.flatnonzero(
        (cancelled | cancelled.T)[first, second] | (unexplained < _NEARLY_PERFECT)
    )
    budget.claim(seconds=len(again) * length * 3e-8)
    for part in chunks(len(again), BATCH_CELLS // max(length, 1)):
        x, y = values[first[again[part]]], values[second[again[part]]]
        present = ~np.isnan(x + y)
        r[again[part]], unexplained[again[part]] = cosines(centred(x, present), centred(y, present))
    return Pairs(n[first, second].astype(np.intp), r, unexplained)


def centred(values: Floats, present: Flags | None = None) -> Floats:
    """Each row less its mean, and 0 where not `present`. A constant row is exactly 0."""
    keep = True if present is None else present
    count = values.shape[1] if present is None else present.sum(axis=1, keepdims=True)
    anchor = values.max(axis=1, where=keep, initial=-np.inf, keepdims=True)
    offsets: Floats = np.subtract(values, anchor, out=np.zeros_like(values), where=keep)
    mean = offsets.sum(axis=1, keepdims=True) / count
    np.subtract(offsets, mean, out=offsets, where=keep)
    return offsets


def cosines(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """r and 1 - r² between matching rows, which are already centred."""
    xx, xy, yy = np.vecdot(x, x), np.vecdot(x, y), np.vecdot(y, y)
    r = xy / (np.sqrt(xx) * np.sqrt(yy))
    unexplained = (1 - r) * (1 + r)
    if (close := unexplained < _NEARLY_PERFECT).any():
        residuals = y[close] - (xy / xx)[close, None] * x[close]
        share = np.vecdot(residuals, residuals) / yy[close]
        unexplained[close] = np.where(share > _PERFECT, share, 0.0)
        r[close] = np.sign(r[close]) * np.sqrt(1 - unexplained[close])
    return r, unexplained


def middles(values: Floats) -> Floats:
    """For each row, a value of its own near its median. Taking it away leaves a constant at 0."""
    probe = np.sort(values[:, :: values.shape[1] // 255 + 1], axis=1)
    middle: Floats = probe[np.arange(len(values)), (~np.isnan(probe)).sum(axis=1) // 2]
    for row in np.flatnonzero(np.isnan(middle)):
        middle[row] = np.fmax.reduce(values[row], initial=nan)
    return middle


def _sums(values: Floats) -> Floats:
    """Entry (i, j) of each: the count, Σxᵢ, Σxᵢ² and Σxᵢxⱼ over the rows that have both."""
    count, length = values.shape
    middle = middles(values)
    totals = np.zeros((4, count, count))
    for rows in chunks(length, max(BATCH_CELLS // count, 1024)):
        block = values[:, rows] - middle[:, None]
        missing = np.isnan(block)
        if missing.any():
            block[missing] = 0.0
            present = 1.0 - missing
            totals[0] += present @ present.T
            totals[1] += block @ present.T
            totals[2] += (block * block) @ present.T
        else:
            totals[0] += block.shape[1]
            totals[1] += block.sum(axis=1)[:, None]
            totals[2] += np.vecdot(block, block)[:, None]
        totals[3] += block @ block.T
    return totals
