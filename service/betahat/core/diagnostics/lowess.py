"""A smooth curve through a scatterplot."""

import numpy as np

from betahat.core.arrays import Floats

_SPAN = 2 / 3
_MOST_ANCHORS = 40


def lowess(x: Floats, y: Floats, iterations: int = 3) -> tuple[Floats, Floats]:
    """Cleveland's (1979) robust local lines, as R's `lowess`: the curve's x and y.

    It is fitted at each distinct x, or at 40 of them, and is straight in between.
    """
    at = np.unique(x)
    if len(at) > _MOST_ANCHORS:
        half = _MOST_ANCHORS // 2
        by_rank = np.linspace(0, len(at) - 1, half).astype(int)
        by_value = at[:-1].searchsorted(np.linspace(at[0], at[-1], half))
        at = at[np.union1d(by_rank, by_value)]
    offsets = (x - at[:, None]) / (at[-1] - at[0] or 1)
    distances = np.abs(offsets)
    last = max(int(_SPAN * len(x) + 1e-7), min(len(x), 2)) - 1
    reach = np.partition(distances, last, axis=1)[:, last, None]
    scaled = np.minimum(distances, reach) / np.maximum(reach, 1e-300)
    nearness = np.where(reach > 0, 1 - scaled * scaled * scaled, distances == 0)
    nearness *= nearness * nearness
    curve = _local_lines(offsets, y, nearness)
    for _ in range(iterations):
        errors = np.abs(y - np.interp(x, at, curve))
        if (cutoff := 6 * np.median(errors)) <= 1e-7 * errors.mean():
            break
        weights = nearness * np.square(1 - np.square(np.minimum(errors / cutoff, 1)))
        # Where every neighbour is an outlier there is nothing better than the plain fit.
        curve = _local_lines(offsets, y, np.where(weights.any(1)[:, None], weights, nearness))
    return at, curve


def _local_lines(offsets: Floats, y: Floats, weights: Floats) -> Floats:
    """Each weighted line's height at offset 0; it is level where the neighbours hardly differ."""
    weights = weights / weights.sum(axis=1, keepdims=True)
    centres = np.vecdot(weights, offsets)
    deviations = offsets - centres[:, None]
    leaning = weights * deviations
    variances = np.vecdot(leaning, deviations)
    slopes = leaning @ y / np.where(variances > 1e-6, variances, np.inf)
    heights: Floats = weights @ y - centres * slopes
    return heights
