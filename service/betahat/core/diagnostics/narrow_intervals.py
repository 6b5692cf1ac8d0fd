"""Warns where `make simulate` shows a method's intervals to cover too seldom."""

from collections.abc import Iterator
from math import log

import numpy as np
from scipy import special

from betahat.core import budget
from betahat.core.arrays import BATCH_CELLS, Flags, Floats, Ints, chunks
from betahat.core.basics.pearson import Pairs, pair_indices
from betahat.core.problems import Notice

FEW_ROWS, FEW_CLUSTERS = 50, 30
#: With a variance this many times too small, a 95% interval covers 92% of the time.
_MATTERS = 1.25
#: How often normal data may raise the warning, over all the pairs of a request.
_FALSE_ALARMS = 0.05


def small_sample(method: str, rows: int, clusters: Ints | None = None) -> Iterator[Notice]:
    """`method` names intervals that rest on many rows, or on many clusters."""
    count, unit, few = rows, "rows", FEW_ROWS
    if clusters is not None:
        count, unit, few = int(clusters.max()) + 1, "clusters", FEW_CLUSTERS
    if count < few:
        message = f"With {count} {unit}, under {few}, {method} intervals tend to be too narrow."
        yield Notice("small_sample", message)


def beyond_fisher(values: Floats, pairs: Pairs) -> Flags:
    """The Pearson correlations that vary clearly more than they would in normal data.

    For z-scores x and y, the variance of r is that of xy - r (x² + y²) / 2, over n (Hawkins 1989).
    Under normality it is (1 - r²)², and the log of its estimate has an error of about 2 / √n.
    """
    r, (first, second) = pairs.r, pair_indices(len(values))
    squares, cubes, fourths = _fourth_moments(values)
    spread = (1 + r * r / 2) * squares[first, second] - r * (cubes + cubes.T)[first, second]
    spread += r * r / 4 * (fourths + fourths.T)[first, second]
    excess = np.log(spread / (pairs.n * pairs.unexplained**2))
    chance = -2 * special.ndtri(_FALSE_ALARMS / len(r)) / np.sqrt(pairs.n)
    # Closer to ±1, the sums cancel.
    flags: Flags = (excess > np.maximum(chance, log(_MATTERS))) & (pairs.unexplained > 0.01)
    return flags


def _fourth_moments(values: Floats) -> Floats:
    """Entry (i, j) of each: Σzᵢ²zⱼ², Σzᵢ³zⱼ and Σzᵢ⁴ over the rows that have both."""
    count, length = values.shape
    budget.claim(seconds=count * length * (5e-9 + count * 1e-10), memory=values.nbytes)
    missing = np.isnan(values)
    scores, sizes = np.where(missing, 0, values), length - missing.sum(axis=1, keepdims=True)
    scores -= scores.sum(axis=1, keepdims=True) / sizes
    scores[missing] = 0
    scales = np.sqrt(sizes / np.vecdot(scores, scores)[:, None])
    sums = np.zeros((3, count, count))
    for rows in chunks(length, max(BATCH_CELLS // count, 1024)):
        z = (scores[:, rows] * scales).astype(np.float32)  # precise enough for a warning
        squares = z * z
        sums[0] += squares @ squares.T
        sums[1] += (squares * z) @ z.T
        sums[2] += (squares * squares) @ (~missing[:, rows]).T.astype(np.float32)
    return sums
