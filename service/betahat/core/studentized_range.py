"""The studentized range distribution, as R's `ptukey` and `qtukey`, accurate far into the tail.

With R(w) the chance that the range of k standard normals passes w, and s² a χ² over its degrees of
freedom, P(Q > q) is the mean of R(q·s). Both integrals are smooth and fall off quickly, so the
trapezoid rule converges geometrically (Trefethen and Weideman 2014).
"""

from functools import lru_cache
from math import ceil, isinf, log, pi, sqrt

import numpy as np
import scipy
from numpy.polynomial import chebyshev, polynomial
from scipy import special

from betahat.core import budget
from betahat.core.arrays import BATCH_CELLS, Floats, chunks
from betahat.core.estimates import t_p_value

#: From this range on, R(w) is the sum over the pairs to 16 digits.
_FAR = 24
_PANELS_PER_UNIT, _DEGREE = 2, 13


def upper_tail(q: Floats, count: int, df: float) -> Floats:
    """P(Q > q) for `count` means. `df` may be infinite."""
    if count == 2:
        pair: Floats = t_p_value(q / sqrt(2), df)
        return pair
    known = np.nan_to_num(q).clip(0, 1e150)
    return np.where(np.isnan(q), np.nan, np.exp(_log_tail(known, count, df).clip(max=0)))


def quantile(level: float, count: int, df: float) -> float:
    """The q that Q stays below with probability `level`."""
    # It lies between the limits for one pair alone and for all pairs under Bonferroni.
    tails = (1 - level) / np.array([2, count * (count - 1)])
    low, high = -sqrt(2) * special.stdtrit(df, tails)
    if count == 2:
        return float(low)

    def gap(q: float) -> float:
        return float(_log_tail(np.array([q]), count, df)[0]) - log(1 - level)

    if gap(low) <= 0:  # a level within rounding of 0
        return float(low)
    return float(scipy.optimize.brentq(gap, low, 1.001 * high, rtol=1e-13))


def _log_tail(q: Floats, count: int, df: float) -> Floats:
    """R(w) falls as exp(-w²/4). Taking that into the χ² density rescales s, and leaves a factor
    that changes slowly, so the same nodes serve every q."""
    if isinf(df):
        return _log_slow_factor(q, count) - q**2 / 4
    scales, weights = _nodes(count, df)
    budget.claim(seconds=len(q) * len(scales) * 6e-8)
    stretch = np.log1p(q**2 / (2 * df)) / 2
    shrunk, means = q * np.exp(-stretch), np.empty(len(q))
    for part in chunks(len(q), BATCH_CELLS // len(scales)):
        means[part] = np.exp(_log_slow_factor(shrunk[part, None] * scales, count)) @ weights
    tails: Floats = np.log(means) - df * stretch
    return tails


@lru_cache(maxsize=32)
def _nodes(count: int, df: float) -> tuple[Floats, Floats]:
    """Values of s, evenly spaced in their logarithm, and their probabilities."""
    depth = 36 + 2 * log(count)
    reach = sqrt(depth / df)
    step = min(0.4 / sqrt(df), 0.12 / log(count + 1))
    logs = np.arange(-ceil((reach + depth / df) / step), ceil(reach / step) + 1) * step
    log_density = df * (logs - np.expm1(2 * logs) / 2)
    kept = log_density > -depth
    weights = np.exp(log_density[kept])
    return np.exp(logs[kept]), weights / weights.sum()


def _log_slow_factor(w: Floats, count: int) -> Floats:
    """log R(w) + w²/4."""
    position = np.minimum(w, _FAR) * _PANELS_PER_UNIT
    panel = np.minimum(position.astype(np.intp), _FAR * _PANELS_PER_UNIT - 1)
    share = polynomial.polyval(2 * (position - panel) - 1, _table(count)[:, panel], tensor=False)
    factor: Floats = share + np.log(count * (count - 1) / 2 * special.erfcx(w / 2))
    return factor


@lru_cache(maxsize=32)
def _table(count: int) -> Floats:
    """For each panel of w, a polynomial for the log of R(w) over the sum of the pairs' chances."""
    points = chebyshev.chebpts1(_DEGREE + 1)
    w = (np.arange(_FAR * _PANELS_PER_UNIT) + (points[:, None] + 1) / 2) / _PANELS_PER_UNIT
    step = 0.4 / sqrt(log(count) + 1)
    # The largest of the normals is z; the range passes w unless all others lie within w below it.
    z = np.arange(-8, _FAR / 2 + 7, step)
    log_below = special.log_ndtr(z)
    largest = np.exp((count - 1) * log_below - z**2 / 2) * (count * step / sqrt(2 * pi))
    beyond = (special.ndtr(z - w[..., None]) / np.exp(log_below)).clip(max=1 - 1e-16)
    tails = -np.expm1((count - 1) * np.log1p(-beyond)) @ largest
    shares = np.log(tails / (count * (count - 1) / 2 * special.erfc(w / 2)))
    table: Floats = np.linalg.solve(polynomial.polyvander(points, _DEGREE), shares)
    return table
