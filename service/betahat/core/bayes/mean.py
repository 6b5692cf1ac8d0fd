"""The posterior of a normal mean, under a normal or a uniform prior."""

from dataclasses import dataclass, replace
from math import hypot, inf, isinf, log, pi, sqrt
from typing import Self

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.bayes.posteriors import Curves, Posterior, points_over
from betahat.core.bayes.quadrature import integrate


@dataclass(frozen=True)
class Bell:
    """Student's t with a location and a scale; the normal where `df` is infinite.

    It is also the likelihood of a mean: normal if σ is known, and t once σ is integrated out
    under the prior 1/σ.
    """

    centre: float
    scale: float
    df: float = inf

    def about(self, origin: float) -> Self:
        return replace(self, centre=self.centre - origin)

    def span(self) -> tuple[float, float]:
        reach = self.scale * min(-float(special.stdtrit(self.df, 1e-4)), 12)
        return self.centre - reach, self.centre + reach

    def log_ratio(self, x: Floats) -> Floats:
        """The log density at `x` less that at zero, without cancellation far from the centre."""
        gain = x / self.scale * ((x - 2 * self.centre) / self.scale)
        if isinf(self.df):
            return -gain / 2
        at_zero = self.df + (self.centre / self.scale) ** 2
        ratio = (self.df + ((x - self.centre) / self.scale) ** 2) / at_zero
        logs = np.where(ratio < 0.5, np.log(ratio), np.log1p(gain / at_zero))
        return -(self.df + 1) / 2 * logs

    def density(self, x: Floats) -> Floats:
        area = sqrt(2 * pi) if isinf(self.df) else sqrt(self.df) * special.beta(0.5, self.df / 2)
        return np.exp(self.about(self.centre).log_ratio(x - self.centre) - log(area * self.scale))


@dataclass(frozen=True)
class Flat:
    """The uniform distribution."""

    lower: float
    upper: float

    def span(self) -> tuple[float, float]:
        return self.lower, self.upper

    def density(self, x: Floats) -> Floats:
        return ((x >= self.lower) & (x <= self.upper)) / (self.upper - self.lower)


def estimate_mean(likelihood: Bell, prior: Bell | Flat, level: float) -> tuple[Posterior, Curves]:
    """The normalised product of prior and likelihood."""
    # Integrating about the peak keeps its digits, however narrow it is and wherever it lies.
    origin = _near_peak(likelihood, prior)
    data = likelihood.about(origin)
    if isinstance(prior, Flat):
        bells, lower, upper = [data], prior.lower - origin, prior.upper - origin
        support, edges = prior.span(), np.nextafter(prior.span(), [-inf, inf])
    else:
        bells = [data, prior.about(origin)]
        if isinf(data.df):  # Two normals make a normal, whose peak is the origin.
            bells = [Bell(0.0, 1 / hypot(1 / data.scale, 1 / prior.scale))]
        lower = min(bell.centre - 40 * bell.scale for bell in bells)
        upper = max(bell.centre + 40 * bell.scale for bell in bells)
        support, edges = (-inf, inf), np.empty(0)

    def log_posterior(x: Floats) -> Floats:
        return sum((bell.log_ratio(x) for bell in bells), np.zeros_like(x))

    landmarks = [(bell.centre, bell.scale) for bell in bells]
    landmarks.append((0.0, min(bell.scale for bell in bells)))
    found = integrate(log_posterior, landmarks, lower, upper)
    near = found.summary(level, np.positive)
    posterior = Posterior(
        origin + near.mean,
        near.sd,
        origin + near.median,
        origin + near.ci_lower,
        origin + near.ci_upper,
    )
    start, end = found.span()
    x = points_over(prior.span(), likelihood.span(), (origin + start, origin + end))
    x = np.union1d(x, edges)
    inside = (x >= support[0]) & (x <= support[1])
    logs = np.where(inside, log_posterior(x - origin) - found.log_integrals[0], -inf)
    return posterior, Curves(x, prior.density(x), np.exp(logs))


def _near_peak(likelihood: Bell, prior: Bell | Flat) -> float:
    if isinstance(prior, Flat):
        return min(max(likelihood.centre, prior.lower), prior.upper)
    narrow, wide = sorted([likelihood, prior], key=lambda bell: bell.scale)
    pull = (narrow.scale / hypot(narrow.scale, wide.scale)) ** 2
    compromise = narrow.centre + pull * (wide.centre - narrow.centre)
    if isinf(likelihood.df):
        return compromise
    # The heavy tails of t let a prior that conflicts with the data keep a peak of its own.
    places = np.array([compromise, prior.centre, likelihood.centre])
    heights = sum(b.about(b.centre).log_ratio(places - b.centre) for b in (likelihood, prior))
    return float(places[np.argmax(heights)])
