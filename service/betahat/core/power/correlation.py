"""The exact distribution of Pearson's r in samples from a bivariate normal."""

from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import Floats

_NODES, _WEIGHTS = special.roots_sh_legendre(24)
#: A tail is integrated until its density has fallen by this much, in logs.
_DEPTH = 33.0


def z_upper_tail(z: Any, zeta: Any, n: Any) -> Floats:
    """P(atanh r > z) where atanh ρ = zeta, for any real n of 3 or more.

    Hotelling's (1953) density of r, on Fisher's scale, is proportional to

        cosh(z - ζ)^(3/2 - n) · √(cosh z / cosh ζ) · ₂F₁(½, ½; n - ½; (1 + ρr) / 2).

    The tail that points away from ζ is integrated, so a small probability keeps its digits.
    """
    z, zeta, n = (np.asarray(value, dtype=np.float64)[..., None] for value in (z, zeta, n))
    side = np.where(z < zeta, -1.0, 1.0)
    start = np.abs(z - zeta)
    # The end solves log cosh(end) = log cosh(start) + depth / (n - 2), without cancellation.
    rise = np.expm1(_log_cosh(start) + _DEPTH / (n - 2))
    end = 2 * np.arcsinh(np.sqrt(rise / 2))
    # Small samples have long tails, so the nodes spread out as sinh.
    span = np.arcsinh(end - start)
    steps = np.sinh(span * _NODES)
    gap = start + steps
    at = zeta + side * gap
    log_density = (1.5 - n) * _log_cosh(gap)
    density = np.exp(log_density) * np.sqrt(np.cosh(at) / np.cosh(zeta) * (1 + steps * steps))
    density *= _hypergeometric(n - 0.5, (1 + np.tanh(zeta) * np.tanh(at)) / 2)
    scale = span * (n - 2) / (np.sqrt(2 * np.pi) * special.poch(n - 1, 0.5))
    tail = (density * scale) @ _WEIGHTS
    upper: Floats = np.where(side[..., 0] > 0, tail, 1 - tail)
    return upper


def _log_cosh(x: Floats) -> Any:
    return np.log1p(2 * np.sinh(x / 2) ** 2)


def _hypergeometric(c: Floats, x: Floats) -> Any:
    """₂F₁(½, ½; c; x). scipy's formulas for x near 1 overflow where c is large and whole."""
    c = np.where(np.abs(c - np.round(c)) < 1e-12, c * (1 + 1e-12), c)
    return special.hyp2f1(0.5, 0.5, c, np.minimum(x, 1 - 1e-12))
