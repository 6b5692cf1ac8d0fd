"""The pieces of Hotelling's (1953) density of Pearson's r, on Fisher's scale.

With z = atanh r and ζ = atanh ρ, it is proportional to
cosh(z - ζ)^(3/2 - n) · √(cosh z / cosh ζ) · ₂F₁(½, ½; n - ½; (1 + ρr) / 2).
"""

from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import Floats

_ORDERS = np.arange(16.0)


def log_cosh(x: Any) -> Floats:
    logs: Floats = np.log1p(2 * np.sinh(x / 2) ** 2)
    return logs


def hypergeometric(z: Any, zeta: Any, n: Any) -> Floats:
    """The last factor. scipy's overflows for large n, where the series needs few terms."""
    x, c = (1 + np.tanh(z) * np.tanh(zeta)) / 2, np.asarray(n - 0.5)
    if c.min() > 29:
        ratios = (_ORDERS + 0.5) ** 2 / ((_ORDERS + 1) * (_ORDERS + c[..., None]))
        series: Floats = 1 + np.cumprod(ratios * x[..., None], axis=-1).sum(axis=-1)
        return series
    c = np.where(np.abs(c - np.round(c)) < 1e-12, c * (1 + 1e-12), c)  # and where c is whole
    return np.asarray(special.hyp2f1(0.5, 0.5, c, np.minimum(x, 1 - 1e-12)), float)
