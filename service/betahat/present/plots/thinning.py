"""Chooses the rows to draw when there are too many."""

from collections.abc import Sequence
from itertools import combinations
from math import isqrt

import numpy as np

from betahat.core.arrays import Floats, Ints

MOST_POINTS = 1200
_SIDE = 120


def sampled(count: int, most: int) -> Ints:
    """At most `most` positions, at random but the same every time."""
    if count <= most:
        return np.arange(count)
    return np.random.default_rng(0).choice(count, most, replace=False)


def thinned(columns: Sequence[Floats], most: int = MOST_POINTS) -> Ints:
    """At most `most` positions, ascending, that show the cloud and its outliers. NaN is missing.

    They are each column's outliers, a row from every occupied cell of a grid over each pair of
    columns, which keeps lone points, and a random sample of the rest, which shows the density.
    """
    count = len(columns[0])
    if count <= most:
        return np.arange(count)
    chosen = [_outliers(column, most // (6 * len(columns))) for column in columns]
    pairs = list(combinations(map(_cells, columns), 2))
    chosen += [_one_a_cell(first, second, most // (2 * len(pairs))) for first, second in pairs]
    kept = np.unique(np.concatenate(chosen))
    return np.union1d(kept, sampled(count, most - len(kept)))


def extremes(values: Floats, count: int) -> Ints:
    """The positions of the `count` least and the `count` greatest values."""
    # The extremes of a sample bound those of the whole, which leaves few values to sort.
    sample = np.sort(values[:: max(isqrt(len(values) // count), 1)])
    sample = sample[~np.isnan(sample)]
    if len(sample) < 2 * count:
        candidates = np.flatnonzero(~np.isnan(values))
    else:
        candidates = np.flatnonzero((values <= sample[count - 1]) | (values >= sample[-count]))
    order = candidates[np.argsort(values[candidates], kind="stable")]
    return np.union1d(order[:count], order[-count:])


def thinning_note(shown: int, count: int) -> str | None:
    return f"Shows {shown:,} of {count:,} rows, outliers included." if shown < count else None


def _outliers(values: Floats, most: int) -> Ints:
    """At each end, the furthest few, and up to `most` that lie 3 IQR beyond the quartiles."""
    ends = extremes(values, most)
    ends = ends[np.argsort(values[ends])]
    sample = values[:: max(len(values) // 2000, 1)]
    sample = np.sort(sample[~np.isnan(sample)])
    if not len(sample):
        return ends
    q1, q3, few = sample[len(sample) // 4], sample[3 * len(sample) // 4], most // 10 + 1
    is_far = np.abs(values[ends] - (q1 + q3) / 2) > 3.5 * (q3 - q1)
    is_far[:few] = is_far[-few:] = True
    outliers: Ints = ends[is_far]
    return outliers


def _cells(values: Floats) -> Ints:
    """Each value's place among equal steps. A missing one lies just past them."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    scaled = (values - low) * ((_SIDE - 1e-6) / (high - low or 1))
    cells: Ints = np.fmin(scaled, _SIDE).astype(np.intp)
    return cells


def _one_a_cell(across: Ints, down: Ints, most: int) -> Ints:
    """A position from each occupied cell, of the finest grid that has at most `most` such cells."""
    members = np.full((_SIDE + 1, _SIDE + 1), -1)
    members.ravel()[across * (_SIDE + 1) + down] = np.arange(len(across))
    for merged in (size for size in range(1, _SIDE + 1) if _SIDE % size == 0):
        side = _SIDE // merged
        cells = members[:-1, :-1].reshape(side, merged, side, merged).max(axis=(1, 3))
        occupied: Ints = cells[cells >= 0]
        if len(occupied) <= most:
            break
    return occupied
