"""Upper tails of the noncentral t and F distributions, for any noncentrality.

scipy sums a series, which slows down as the noncentrality grows, and gives NaN past about 1e5
or where a tail underflows. Large noncentralities go to Gauss-Hermite quadrature instead. The
error is absolute, so a tail below the rounding of 1 is 0.
"""

from functools import cache
from math import hypot, sqrt
from typing import Any

import numpy as np
import scipy
from scipy import special

from betahat.core.arrays import Floats

_NODES, _WEIGHTS = special.roots_hermitenorm(32)
_WEIGHTS /= _WEIGHTS.sum()
_SERIES_LIMIT = 50.0
_NOISE = 1e-15


def t_upper_tail(t: Any, df: Any, shift: Any) -> Floats:
    """P((Z + shift) / S > t), where df · S² is χ²: R's `pt(t, df, shift, lower.tail = FALSE)`."""
    far = np.abs(shift) > _SERIES_LIMIT
    tail = _settled(special.nctdtr(df, np.where(far, 0.0, -shift), -t), shift > t)
    if far.any():
        t, df, shift, far = np.broadcast_arrays(t, df, shift, far)
        side = np.sign(shift[far])
        beyond = _t_by_quadrature(side * t[far], df[far], side * shift[far])
        tail[far] = np.where(side > 0, beyond, 1 - beyond)
    return _without_noise(tail)


def f_upper_tail(f: Any, df1: float, df2: Any, noncentrality: Any) -> Floats:
    """P(F > f): R's `pf(f, df1, df2, noncentrality, lower.tail = FALSE)`."""
    far = np.greater(noncentrality, max(_SERIES_LIMIT**2, 100 * df1))
    # The series also fails on a subnormal noncentrality.
    lower = special.ncfdtr(
        df1, df2, np.where(far | (noncentrality < 1e-300), 0.0, noncentrality), f
    )
    tail = _settled(1 - lower, noncentrality + df1 > df1 * f)
    if far.any():
        f, df2, noncentrality, far = np.broadcast_arrays(f, df2, noncentrality, far)
        tail[far] = _f_by_quadrature(f[far], df1, df2[far], noncentrality[far])
    return _without_noise(tail)


def t_noncentrality(t: float, df: float, tail: float) -> float:
    """The noncentrality under which T exceeds `t` with probability `tail`: a confidence limit."""
    if tail > 0.5:
        return -t_noncentrality(-t, df, 1 - tail)
    spread = hypot(1, t / sqrt(2 * df))
    goal = float(special.ndtri(max(tail, 10 * _NOISE)))

    # On the probit scale the tail is nearly z itself, so the root takes few steps.
    @cache
    def excess(z: float) -> float:
        probit = float(special.ndtri(t_upper_tail(t, df, t + z * spread)))
        return min(max(probit, -9.0), 9.0) - goal

    low, high = goal - 0.3, goal + 0.3
    if not excess(low) < 0 < excess(high):
        low, high = -15.0, 3.0
    return t + spread * float(scipy.optimize.brentq(excess, low, high, xtol=1e-12))


def _settled(tail: Any, is_upper: Any) -> Floats:
    """The series fails only so far out that the answer is 0 or 1."""
    settled: Floats = np.where(np.isnan(tail), is_upper, tail)
    return settled


def _without_noise(tail: Floats) -> Floats:
    return np.where(tail < _NOISE, 0.0, np.where(tail > 1 - _NOISE, 1.0, tail))


def _t_by_quadrature(t: Floats, df: Floats, shift: Floats) -> Floats:
    """Averages over whichever of Z and t · S varies less, which leaves a smooth integrand."""
    tail = np.ones_like(t)
    wide = t * t > 2 * df
    over_z, over_s = wide & (t > 0), ~wide & (t > shift / 10)
    half = df[over_z, None] / 2
    ratio = (_NODES + shift[over_z, None]) / t[over_z, None]
    tail[over_z] = special.gammainc(half, half * ratio**2) @ _WEIGHTS
    # The density of log S, relative to the normal that the nodes are made for.
    half = df[over_s, None] / 2
    log_s = _NODES / (2 * np.sqrt(half))
    weights = _WEIGHTS * np.exp(_NODES**2 / 2 - half * (np.expm1(2 * log_s) - 2 * log_s))
    normal = special.ndtr(shift[over_s, None] - t[over_s, None] * np.exp(log_s))
    tail[over_s] = (weights * normal).sum(axis=1) / weights.sum(axis=1)
    return tail


def _f_by_quadrature(f: Floats, df1: float, df2: Floats, noncentrality: Floats) -> Floats:
    """Averages over the numerator, as (Z + a)² + b with the same mean and variance.

    The numerator varies far less than the denominator wherever the tail is neither 0 nor 1.
    """
    root = np.sqrt(noncentrality + (df1 - 1) / 2)[:, None]
    numerator = (_NODES + root) ** 2 + (df1 - 1) / 2
    half = df2[:, None] / 2
    tail: Floats = special.gammainc(half, half * numerator / (df1 * f[:, None])) @ _WEIGHTS
    return tail
