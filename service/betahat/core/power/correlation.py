"""The exact distribution of Pearson's r in samples from a bivariate normal."""

from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.hotelling import hypergeometric, log_cosh

_NODES, _WEIGHTS = special.roots_sh_legendre(24)
#: A tail is integrated until its density has fallen by this much, in logs.
_DEPTH = 33.0


def z_upper_tail(z: Any, zeta: Any, n: Any) -> Floats:
    """P(atanh r > z) where atanh ρ = zeta, for any real n of 3 or more.

    The tail that points away from ζ is integrated, so a small probability keeps its digits.
    """
    z, zeta, n = (np.asarray(value, dtype=np.float64)[..., None] for value in (z, zeta, n))
    side = np.where(z < zeta, -1.0, 1.0)
    start = np.abs(z - zeta)
    # The end solves log cosh(end) = log cosh(start) + depth / (n - 2), without cancellation.
    rise = np.expm1(log_cosh(start) + _DEPTH / (n - 2))
    end = 2 * np.arcsinh(np.sqrt(rise / 2))
    # Small samples have long tails, so the nodes spread out as sinh.
    span = np.arcsinh(end - start)
    steps = np.sinh(span * _NODES)
    gap = start + steps
    at = zeta + side * gap
    log_density = (1.5 - n) * log_cosh(gap)
    density = np.exp(log_density) * np.sqrt(np.cosh(at) / np.cosh(zeta) * (1 + steps * steps))
    density *= hypergeometric(at, zeta, n)
    scale = span * (n - 2) / (np.sqrt(2 * np.pi) * special.poch(n - 1, 0.5))
    tail = (density * scale) @ _WEIGHTS
    upper: Floats = np.where(side[..., 0] > 0, tail, 1 - tail)
    return upper
