"""Tests that residuals are normal."""

from functools import lru_cache
from math import asin, exp, log, pi, sqrt

import numpy as np
from scipy import special

from betahat.core.arrays import Floats

SHAPIRO_WILK_ROWS = 5000


def shapiro_wilk(ordered: Floats) -> tuple[float, float]:
    """W and its p-value by Royston's (1992) approximations, as R's `shapiro.test`."""
    count = len(ordered)
    centred = ordered - ordered.sum() / count
    w = min(float((_weights(count) @ centred) ** 2 / (centred @ centred)), 1 - 1e-16)
    if count == 3:
        return w, max(6 / pi * (asin(sqrt(w)) - pi / 3), 0.0)
    if count <= 11:
        room = 0.459 * count - 2.273 - log(1 - w)
        if room <= 0:
            return w, 0.0
        value = -log(room)
        mean = _polynomial(count, 0.544, -0.39978, 0.025054, -0.0006714)
        spread = _polynomial(count, 1.3822, -0.77857, 0.062767, -0.0020322)
    else:
        value = log(1 - w)
        mean = _polynomial(log(count), -1.5861, -0.31082, -0.083751, 0.0038915)
        spread = _polynomial(log(count), -0.4803, -0.082676, 0.0030302)
    return w, float(special.ndtr((mean - value) / exp(spread)))


def jarque_bera(values: Floats) -> tuple[float, float]:
    """n · (skewness² / 6 + excess kurtosis² / 24), and its p-value from χ² on 2 df."""
    count = len(values)
    scores = values - values.mean()
    scores /= sqrt(scores @ scores / count)
    squares = scores * scores
    skewness, kurtosis = squares @ scores / count, squares @ squares / count - 3
    statistic = float(count * (skewness**2 / 6 + kurtosis**2 / 24))
    return statistic, exp(-statistic / 2)


@lru_cache(maxsize=32)
def _weights(count: int) -> Floats:
    scores = special.ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25))
    weights: Floats = scores / np.linalg.norm(scores)
    if count == 3:
        return weights
    root = count**-0.5
    ends = weights[:-3:-1] + np.array(
        [
            _polynomial(root, 0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
            _polynomial(root, 0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
        ]
    )
    ends = ends[: 2 if count > 5 else 1]
    middle = weights[len(ends) : -len(ends)]
    middle = middle * sqrt((1 - 2 * ends @ ends) / (middle @ middle))
    return np.concatenate([-ends, middle, ends[::-1]])


def _polynomial(x: float, *coefficients: float) -> float:
    return sum(coefficient * x**power for power, coefficient in enumerate(coefficients))
