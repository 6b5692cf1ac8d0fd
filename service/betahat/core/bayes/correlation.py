"""The correlation ρ of a bivariate normal, with a stretched beta prior."""

from math import asinh, log, log1p, sqrt

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.bayes.parameters import Parameter


class Correlation(Parameter):
    """Ly, Verhagen and Wagenmakers (2016), as `BayesFactor::correlationBF`.

    (ρ + 1)/2 has the prior Beta(1/width, 1/width). The likelihood is Hotelling's form of the exact
    density of r: (1 - ρ²)^((n - 1)/2) · (1 - ρr)^(3/2 - n) · ₂F₁(½, ½; n - ½; (1 + ρr)/2).
    The working variable is Fisher's z, which keeps its digits as ρ nears ±1.
    """

    def __init__(self, r: float, unexplained: float, n: int) -> None:
        """`unexplained` is 1 - r², which keeps the digits that r loses near ±1."""
        self.fisher_z, self.n = asinh(r / sqrt(unexplained)), n
        at_zero = log(_hypergeometric(n, np.array([0.5]))[0])
        self.log_offset = (n - 1.5) / 2 * log1p(r * r / unexplained) - at_zero

    def log_likelihood(self, x: Floats) -> Floats:
        series = _hypergeometric(self.n, (1 + np.tanh(x) * np.tanh(self.fisher_z)) / 2)
        return np.log(series) - _log_cosh(x) / 2 - (self.n - 1.5) * _log_cosh(x - self.fisher_z)

    def log_priors(self, x: Floats, widths: Floats) -> Floats:
        shapes = 1 / widths[:, None]
        return -2 * shapes * _log_cosh(x) - special.betaln(0.5, shapes)

    def peak(self) -> tuple[float, float]:
        return self.fisher_z, 1 / sqrt(self.n - 2)

    def prior_spread(self, width: float) -> float:
        return min(sqrt(width), 1.0)

    def value(self, x: Floats) -> Floats:
        return np.tanh(x)

    def log_slope(self, x: Floats) -> Floats:
        return -2 * _log_cosh(x)


def _log_cosh(x: Floats) -> Floats:
    logs: Floats = np.log1p(2 * np.sinh(x / 2) ** 2)
    return logs


def _hypergeometric(n: int, x: Floats) -> Floats:
    """₂F₁(½, ½; n - ½; x). scipy's overflows for large n, where the series needs few terms."""
    if n < 30:
        return np.asarray(special.hyp2f1(0.5, 0.5, n - 0.5, x), float)
    k = np.arange(16.0)
    terms = np.cumprod((k + 0.5) ** 2 / ((k + 1) * (k + n - 0.5)) * x[:, None], axis=1)
    series: Floats = 1 + terms.sum(axis=1)
    return series
