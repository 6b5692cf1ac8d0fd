"""The correlation ρ of a bivariate normal, with a stretched beta prior."""

from math import asinh, log, log1p, sqrt

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.bayes.parameters import Parameter
from betahat.core.hotelling import hypergeometric, log_cosh


class Correlation(Parameter):
    """Ly, Verhagen and Wagenmakers (2016), as `BayesFactor::correlationBF`.

    (ρ + 1)/2 has the prior Beta(1/width, 1/width). The likelihood is the exact density of r.
    The working variable is Fisher's z, which keeps its digits as ρ nears ±1.
    """

    def __init__(self, r: float, unexplained: float, n: int) -> None:
        """`unexplained` is 1 - r², which keeps the digits that r loses near ±1."""
        self.fisher_z, self.n = asinh(r / sqrt(unexplained)), n
        at_zero = log(hypergeometric(0.0, 0.0, n))
        self.log_offset = (n - 1.5) / 2 * log1p(r * r / unexplained) - at_zero

    def log_likelihood(self, x: Floats) -> Floats:
        series = hypergeometric(self.fisher_z, x, self.n)
        return np.log(series) - log_cosh(x) / 2 - (self.n - 1.5) * log_cosh(x - self.fisher_z)

    def log_priors(self, x: Floats, widths: Floats) -> Floats:
        shapes = 1 / widths[:, None]
        return -2 * shapes * log_cosh(x) - special.betaln(0.5, shapes)

    def peak(self) -> tuple[float, float]:
        return self.fisher_z, 1 / sqrt(self.n - 2)

    def prior_spread(self, width: float) -> float:
        return min(sqrt(width), 1.0)

    def value(self, x: Floats) -> Floats:
        return np.tanh(x)

    def log_slope(self, x: Floats) -> Floats:
        return -2 * log_cosh(x)
