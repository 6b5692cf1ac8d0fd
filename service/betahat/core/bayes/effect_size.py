"""The standardised difference δ behind a t statistic, with a Cauchy prior."""

from math import pi, sqrt

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.bayes.parameters import Parameter

# A trapezoid rule in standard deviations, stretched on the left, where the tail is exponential.
_STEPS = np.arange(-9.0, 7.5, 0.45)
_DEVIATIONS = _STEPS - np.exp(-_STEPS / 2) / 4
_WEIGHTS = 1 + np.exp(-_STEPS / 2) / 8


class EffectSize(Parameter):
    """The JZS t-test of Rouder et al. (2009), as `BayesFactor::ttestBF`.

    The likelihood is the noncentral t density, with noncentrality λ = δ√size. As a function of λ
    it is exp(-λ²/2) ∫ w^df exp(-w²/2 + λ·a·w) dw, with a = t/√(df + t²). That integral is taken
    about its peak and in logs, since scipy's noncentral t fails in the tails that evidence reaches.
    """

    def __init__(self, statistic: float, df: float, size: float) -> None:
        """`size` is n for one sample, and n₁n₂/(n₁ + n₂) for two."""
        self.statistic, self.df, self.size = statistic, df, size
        self.log_offset = -float(self._log_kernel(np.zeros(1))[0])

    def log_likelihood(self, x: Floats) -> Floats:
        return self._log_kernel(x * sqrt(self.size))

    def log_priors(self, x: Floats, widths: Floats) -> Floats:
        return -np.log1p((x / widths[:, None]) ** 2) - np.log(pi * widths)[:, None]

    def peak(self) -> tuple[float, float]:
        spread = sqrt(1 + self.statistic**2 / (2 * self.df))
        return self.statistic / sqrt(self.size), spread / sqrt(self.size)

    def prior_spread(self, width: float) -> float:
        return width

    def _log_kernel(self, noncentrality: Floats) -> Floats:
        shape, total = self.df + 1, self.df + self.statistic**2
        # The integrand peaks in log w at w = √shape · exp(shift).
        shift = np.arcsinh(noncentrality * (self.statistic / sqrt(total) / (2 * sqrt(shape))))
        peak_squared = shape * np.exp(2 * shift)
        spread = (shape + peak_squared) ** -0.5
        u = spread[:, None] * _DEVIATIONS
        growth = np.expm1(u)
        area = np.exp(shape * (u - growth) - peak_squared[:, None] / 2 * growth**2) @ _WEIGHTS
        height = shape * (shift - np.expm1(-2 * shift) / 2)
        logs: Floats = height - noncentrality**2 * (self.df / total / 2) + np.log(area * spread)
        return logs
