"""The probability that a standard normal vector meets linear inequalities, on the log scale.

This is Genz's (1992) separation of variables, as `mvtnorm::pmvnorm`, with the exponential tilting
of Botev (2017), which keeps the relative error small however far into a tail the region lies.
"""

import sys
from functools import cache
from itertools import combinations
from math import atan2, inf, log, log1p, pi, sqrt

import numpy as np
import scipy
from scipy import special

from betahat.core import budget
from betahat.core.arrays import Floats, Ints
from betahat.core.bayes.evidence import log_sum

_TOLERANCE = 1e-10
_SOBOL_POWER = 14


def log_probability(rows: Floats, bounds: Floats) -> float:
    """log P(rows @ z > bounds). The rows have unit length, and may be linearly dependent."""
    if len(rows) <= 1:
        return float(special.log_ndtr(-bounds).sum())
    if len(rows) <= 3 and not bounds.any():
        # A cone's share of the sphere follows from the angles between its faces (Sheppard).
        angles = [
            2 * atan2(np.linalg.norm(a + b), np.linalg.norm(a - b))
            for a, b in combinations(rows, 2)
        ]
        share = angles[0] / (2 * pi) if len(rows) == 2 else (sum(angles) - pi) / (4 * pi)
        return log(share) if share > 1e-14 else -inf
    factor, pivots = _triangular(rows, bounds)
    dimensions = len(pivots)
    # A row limits the last variable that it involves, given the earlier ones.
    last = dimensions - 1 - (np.abs(factor[:, ::-1]) > _TOLERANCE).argmax(axis=1)
    leading = factor[np.arange(len(rows)), last]
    slopes, limits = factor / leading[:, None], bounds / leading
    tilts = _tilts(slopes[pivots], limits[pivots])
    # Dependent rows put kinks in the integrand, and nearly opposite ones put steps in it.
    smooth = len(rows) == dimensions and bool(slopes.min() > -3)
    points, log_weights = _rule(dimensions - 1, smooth)
    budget.claim(seconds=len(log_weights) * (1.5e-7 * dimensions + 1e-8 * len(rows)))
    z = np.empty_like(points)
    for k, tilt in enumerate(tilts):
        edges = limits[last == k, None] - slopes[last == k, :k] @ z[:k] - tilt
        from_below = leading[last == k] > 0
        lower = edges[from_below].max(axis=0)
        upper = None if from_below.all() else edges[~from_below].min(axis=0)
        log_mass, drawn = _truncated(lower, upper, points[k] if k < len(points) else None)
        log_weights = log_weights + log_mass
        if drawn is not None:
            z[k] = tilt + drawn
            log_weights += tilt * (tilt / 2 - z[k])
    return min(float(log_sum(log_weights)), 0.0)


def log_inside_and_outside(rows: Floats, bounds: Floats) -> tuple[float, float]:
    """The log probabilities of a region and of its complement, each to full relative accuracy."""
    inside = log_probability(rows, bounds)
    if inside < log(0.9):
        return inside, log1p(-np.exp(inside))
    # Split the complement by the first inequality that fails, from the likeliest to fail.
    order = np.argsort(-bounds)
    outside = -inf
    for count, failing in enumerate(order, 1):
        if special.log_ndtr(bounds[failing]) > outside - 25:
            signs = np.append(np.ones(count - 1), -1)
            piece = log_probability(
                rows[order[:count]] * signs[:, None], bounds[order[:count]] * signs
            )
            outside = float(np.logaddexp(outside, piece))
    return log1p(-np.exp(outside)), outside


def _triangular(rows: Floats, bounds: Floats) -> tuple[Floats, Ints]:
    """The rows in an orthonormal basis that is built from the most restrictive of them first."""
    binding = np.zeros(len(rows), bool)
    if len(rows) > 2 and bounds.max() > 0:
        # The rows that touch the region's nearest point, by least-distance programming.
        system = np.vstack([rows.T, bounds / bounds.max()])
        binding = (
            scipy.optimize.nnls(system, np.eye(len(system))[-1], maxiter=100 * len(rows))[0] > 0
        )
    left, margins = rows.copy(), bounds.copy()
    columns, pivots = [], []
    while (open_rows := (lengths := np.linalg.norm(left, axis=1)) > _TOLERANCE).any():
        candidates = open_rows & binding if (open_rows & binding).any() else open_rows
        pivot = int(np.where(candidates, margins / lengths, -inf).argmax())
        direction = left[pivot] / lengths[pivot]
        column = np.where(open_rows, left @ direction, 0.0)
        margins -= column * _hazard(margins[pivot] / lengths[pivot])
        left -= np.outer(column, direction)
        columns.append(column)
        pivots.append(pivot)
    return np.column_stack(columns), np.array(pivots)


def _tilts(triangle: Floats, limits: Floats) -> Floats:
    """The shift of each variable that makes the integrand flattest. Any shift is unbiased."""
    identity = np.eye(len(limits))
    # One variable is exact, and the rule for two needs no help short of a tail.
    if len(limits) == 1 or (len(limits) == 2 and limits.max() < 3):
        return np.zeros(len(limits))
    coupling = triangle @ triangle.T - identity

    def saddle(edges: Floats) -> tuple[Floats, Floats]:
        means = _hazard(edges)
        slopes = np.clip(means * (means - edges), 0, 1)
        return edges + coupling @ means - limits, identity + coupling * slopes

    edges = scipy.optimize.root(saddle, limits, jac=True).x
    tilts: Floats = (triangle - identity).T @ _hazard(edges)
    return tilts


def _hazard(edge: Floats) -> Floats:
    """The mean of a standard normal above `edge`."""
    return sqrt(2 / pi) / special.erfcx(edge / sqrt(2))


def _truncated(
    lower: Floats, upper: Floats | None, above: Floats | None
) -> tuple[Floats, Floats | None]:
    """The log normal mass between the limits, and the point with the share `above` of it above."""
    if upper is None:
        log_mass = special.log_ndtr(-lower)
        return log_mass, None if above is None else -special.ndtri_exp(np.log(above) + log_mass)
    # Reflect each interval into the lower tail, where the distribution function has its digits.
    upper = np.maximum(upper, lower)
    flip = lower + upper > 0
    start = special.log_ndtr(np.where(flip, -upper, lower))
    end = special.log_ndtr(np.where(flip, -lower, upper))
    log_mass = end + np.log(-np.expm1(np.minimum(start - end, 0)))
    if above is None:
        return log_mass, None
    drawn = special.ndtri_exp(
        np.logaddexp(start, np.log(np.where(flip, above, 1 - above)) + log_mass)
    )
    return log_mass, np.clip(np.where(flip, -drawn, drawn), lower, upper)


@cache
def _rule(dimensions: int, smooth: bool) -> tuple[Floats, Floats]:
    """Points in the unit cube, a row per dimension, and their log weights."""
    if dimensions == 0:
        return np.empty((0, 1)), np.zeros(1)
    if dimensions == 1 or (dimensions == 2 and smooth):
        # The tanh-sinh rule.
        t = np.linspace(-3, 3, 61 if dimensions == 2 else 301 if smooth else 4001)
        nodes = special.expit(pi * np.sinh(t))
        weights = np.cosh(t) * nodes * (1 - nodes)
        index = np.indices([len(t)] * dimensions).reshape(dimensions, -1)
        return nodes[index], np.log(weights / weights.sum())[index].sum(axis=0)
    # scipy.stats would add 25 MiB to every server, and 0.4 s to every command.
    if "scipy.stats" not in sys.modules:
        budget.claim(seconds=0.4)
    from scipy.stats import qmc

    points = qmc.Sobol(dimensions, rng=0).random_base2(_SOBOL_POWER).T + 2.0**-31
    return np.ascontiguousarray(points), np.full(2**_SOBOL_POWER, -_SOBOL_POWER * log(2))
