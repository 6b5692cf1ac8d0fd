"""The Bayes factor of one parameter against zero, with that parameter's posterior."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.bayes.evidence import CHOSEN, SENSITIVITY
from betahat.core.bayes.posteriors import Curves, Posterior, points_over
from betahat.core.bayes.quadrature import Integrated, integrate


class Parameter(ABC):
    """What the data say about a parameter, and its family of priors, symmetric about zero.

    Both are functions of a working variable on the real line, which is zero where the parameter is.
    """

    #: The constant that `log_likelihood` leaves out of the log likelihood ratio against zero.
    log_offset = 0.0

    @abstractmethod
    def log_likelihood(self, x: Floats) -> Floats: ...

    @abstractmethod
    def log_priors(self, x: Floats, widths: Floats) -> Floats:
        """The log prior density of the working variable, a row per width."""

    @abstractmethod
    def peak(self) -> tuple[float, float]:
        """Roughly the place and the width of the likelihood."""

    @abstractmethod
    def prior_spread(self, width: float) -> float:
        """Roughly the width of the prior, on the working scale."""

    def value(self, x: Floats) -> Floats:
        """The parameter at the working variable `x`."""
        return x

    def log_slope(self, x: Floats) -> Floats:
        """The log derivative of `value`."""
        return np.zeros_like(x)


@dataclass(frozen=True)
class ParameterTest:
    """The evidence for a parameter, under the chosen prior width and under others."""

    parameter: Parameter
    alternative: str
    widths: Floats
    #: The log Bayes factor at each width.
    log_factors: Floats
    integrated: Integrated

    @property
    def log_factor(self) -> float:
        return float(self.log_factors[CHOSEN])

    def posterior(self, level: float) -> Posterior:
        """The parameter's posterior under the alternative, so on its side of zero alone."""
        return self.integrated.summary(level, self.parameter.value)

    def curves(self) -> Curves:
        """The parameter's prior and posterior densities under the alternative."""
        parameter, width = self.parameter, self.widths[CHOSEN]
        reach = 3 * parameter.prior_spread(width)
        x = points_over(_side(-reach, reach, self.alternative), self.integrated.span())
        log_prior = parameter.log_priors(x, np.array([width]))[0] - parameter.log_slope(x)
        log_posterior = log_prior + parameter.log_likelihood(x) - self.integrated.log_integrals[0]
        prior = np.exp(log_prior) * (1 if self.alternative == "two_sided" else 2)
        return Curves(parameter.value(x), prior, np.exp(log_posterior))


def weigh_parameter(parameter: Parameter, width: float, alternative: str) -> ParameterTest:
    """The likelihood ratio, averaged over the prior on the alternative's side of zero.

    Only that side is integrated: subtracting the other from the whole would cancel to noise.
    """
    widths = width * SENSITIVITY
    chosen_first = np.append(width, widths)
    place, spread = parameter.peak()
    # Against the data, the posterior falls from zero faster the further away the data lie.
    at_zero = min(parameter.prior_spread(width), spread / (1 + abs(place) / spread / 8))
    integrated = integrate(
        lambda x: parameter.log_likelihood(x) + parameter.log_priors(x, chosen_first),
        [(place, spread), (0.0, at_zero)],
        *_side(min(place, 0) - 40 * spread, max(place, 0) + 40 * spread, alternative),
    )
    folding = 0 if alternative == "two_sided" else np.log(2)
    log_factors = integrated.log_integrals[1:] + parameter.log_offset + folding
    return ParameterTest(parameter, alternative, widths, log_factors, integrated)


def _side(lower: float, upper: float, alternative: str) -> tuple[float, float]:
    return 0.0 if alternative == "greater" else lower, 0.0 if alternative == "less" else upper
