"""The Zellner-Siow (JZS) prior of Liang et al. (2008), as `BayesFactor::linearReg.R2stat`.

Slopes are N(0, g·σ²·(XᵀX)⁻¹), and g is inverse gamma with shape ½ and scale n·r²/2. Given g, a
model of k slopes has the Bayes factor (1 + g)^(-k/2) · (1 - R²·g/(1 + g))^(-(n - 1)/2) against the
intercept alone, and its estimates lose the share 1/(1 + g) of their least-squares values.
"""

from dataclasses import dataclass
from math import log, pi, sqrt

import numpy as np

from betahat.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Shrinkage:
    """Posteriors of the share 1/(1 + g), a row per model, as points with their probabilities."""

    shares: Floats
    probabilities: Floats

    def take(self, index: Ints) -> "Shrinkage":
        return Shrinkage(self.shares, self.probabilities[index])

    def two_points(self) -> "Shrinkage":
        """The Gauss rule of each posterior: two points with the same first three moments."""
        mean, second, third = self.shares ** np.arange(1, 4)[:, None] @ self.probabilities.T
        variance = np.maximum(second - mean**2, (1e-6 * mean) ** 2)
        lean = (third - 3 * mean * variance - mean**3) / (2 * variance)
        reach = np.sqrt(lean**2 + variance)[:, None] * [-1, 1]
        shares = np.clip((mean + lean)[:, None] + reach, 0, 1)
        return Shrinkage(shares, (1 - lean[:, None] / reach) / 2)


def integrate_g(odds: Floats, ranks: Ints, n: int, scale: float) -> tuple[Floats, Shrinkage]:
    """The log Bayes factors of models with these R²/(1 - R²), and their posteriors of shrinkage."""
    half_df, rate, most = (n - 1) / 2, n * scale**2 / 2, int(ranks.max())
    # The trapezoid rule in log g converges geometrically; this step leaves about 1e-9. Past every
    # peak only an exponential tail is left, and the steps grow to cross it.
    step = 1 / sqrt(7 + most / 2)
    last_peak = log(max(1, rate, half_df * float(odds.max()))) + 3
    steps = np.arange(log(rate / (40 + most)), last_peak + 4, step)
    stretch = np.exp(steps - last_peak)
    log_g = steps + stretch
    g = np.exp(log_g)
    shares = 1 / (1 + g)
    log_prior = log(step * sqrt(rate / pi)) + np.log1p(stretch) - log_g / 2 - rate / g

    logs = np.log1p(odds[:, None] * shares)
    logs *= -half_df
    logs += (log_prior - np.arange(most + 1)[:, None] / 2 * np.log1p(g))[ranks]
    peaks = logs.max(axis=1)
    logs -= peaks[:, None]
    # The floor keeps exp off its slow path for results that underflow.
    weights = np.exp(np.maximum(logs, -200, out=logs), out=logs)
    totals = weights.sum(axis=1)
    weights /= totals[:, None]
    log_factors = half_df * np.log1p(odds) + peaks + np.log(totals)
    return np.where(ranks > 0, log_factors, 0.0), Shrinkage(shares, weights)
