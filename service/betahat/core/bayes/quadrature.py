"""Adaptive Clenshaw-Curtis quadrature of densities that are known by their logarithms.

`scipy.integrate.quad` calls back once a point, underflows, and gives no quantiles. Here a whole
family of densities is evaluated at once, and the polynomial pieces give moments and quantiles too.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log

import numpy as np
from numpy.polynomial import chebyshev

from betahat.core.arrays import Floats
from betahat.core.bayes.posteriors import Posterior
from betahat.core.problems import RefusalError

# The nodes include each panel's ends, so that a peak cannot hide between two panels.
_NODES = chebyshev.chebpts2(25)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1)).T
_TO_INTEGRAL = chebyshev.chebint(_TO_SERIES, lbnd=-1, axis=1)
_CUMULATIVE = _TO_INTEGRAL @ chebyshev.chebvander(_NODES, len(_NODES)).T
_WEIGHTS = _CUMULATIVE[:, -1]
_ORDERS = np.arange(len(_NODES) + 1)
_THIRDS = np.arange(1, 3) / 3
_MOST_PANELS = 2000


@dataclass(frozen=True)
class Integrated:
    """The integrals of a family of densities, and the first of them in polynomial pieces."""

    log_integrals: Floats
    #: A row per panel, in ascending order.
    points: Floats
    #: The first density at the points, normalised, times half the panel's width.
    heights: Floats

    @cached_property
    def _cumulative(self) -> Floats:
        """The first density's probability below each point."""
        within = self.heights @ _CUMULATIVE
        before = np.cumsum(within[:, -1]) - within[:, -1]
        return np.maximum.accumulate((before[:, None] + within).ravel())

    def quantiles(self, probabilities: Floats) -> Floats:
        """The points below which the first density has these probabilities, by Newton's method."""
        cumulative = self._cumulative
        below = np.minimum(cumulative.searchsorted(probabilities), len(cumulative) - 1) - 1
        panel, node = np.divmod(np.maximum(below, 0), len(_NODES))
        series, integral = self.heights[panel] @ _TO_SERIES, self.heights[panel] @ _TO_INTEGRAL
        wanted = probabilities - cumulative[panel * len(_NODES)]
        lower, upper = _NODES[node], _NODES.take(node + 1, mode="clip")
        at = (lower + upper) / 2
        for _ in range(8):
            basis = np.cos(np.arccos(at)[:, None] * _ORDERS)
            slope = np.maximum(np.vecdot(basis[:, :-1], series), 1e-300)
            step = (np.vecdot(basis, integral) - wanted) / slope
            at = np.minimum(np.maximum(at - step, lower), upper)
            if step @ step < 1e-12:
                break
        start, end = self.points[panel, 0], self.points[panel, -1]
        quantiles: Floats = start + (end - start) * (at + 1) / 2
        return quantiles

    def span(self) -> tuple[float, float]:
        """Where all but a negligible part of the first density lies."""
        first, last = self._cumulative.searchsorted([1e-4, 1 - 1e-4])
        return self.points.flat[first - 1], self.points.flat[last]

    def summary(self, level: float, increasing: Callable[[Floats], Floats]) -> Posterior:
        """The posterior of an increasing function of the variable, under the first density."""
        probabilities = np.array([1, 1 - level, 1 + level]) / 2
        median, lower, upper = increasing(self.quantiles(probabilities)).tolist()
        masses = (self.heights * _WEIGHTS).ravel()
        departures = increasing(self.points.ravel()) - median
        shift = float(masses @ departures)
        sd = float(masses @ (departures - shift) ** 2) ** 0.5
        return Posterior(median + shift, sd, median, lower, upper)


def integrate(
    log_densities: Callable[[Floats], Floats],
    landmarks: Iterable[tuple[float, float]],
    lower: float,
    upper: float,
) -> Integrated:
    """Integrate densities between finite limits, each to a relative error of about 1e-10.

    `log_densities` takes points, and returns a row per density. Each landmark is a place and a
    width: panels grow threefold away from it, so it only has to lie somewhere near a peak.
    """
    edges = [lower, upper]
    for place, width in landmarks:
        reach = max(upper - place, place - lower, width)
        steps = [2 * width * 3.0**power for power in range(ceil(log(reach / width, 3)))]
        edges += [place + sign * step for step in (0, *steps) for sign in (-1, 1)]
    cuts = np.array(sorted({edge for edge in edges if lower <= edge <= upper}))
    points, logs = _evaluate(log_densities, cuts[:-1], cuts[1:])
    while len(points) < _MOST_PANELS:
        starts, widths = points[:, 0], points[:, -1] - points[:, 0]
        peaks = logs.max(axis=(1, 2))
        heights = np.exp(logs - peaks[:, None, None]) * (widths / 2)[:, None]
        totals = (heights @ _WEIGHTS).sum(axis=1)
        errors = np.abs(heights @ _TO_SERIES[:, -3:]).sum(axis=2)
        # A large logarithm carries rounding that no refinement can remove.
        allowed = totals * (1e-9 + 1e-13 * np.abs(peaks))
        rough = (errors > allowed[:, None]).any(axis=0)
        if not rough.any():
            order = starts.argsort()
            return Integrated(peaks + np.log(totals), points[order], heights[0, order] / totals[0])
        inner = starts[rough, None] + widths[rough, None] * _THIRDS
        parts = np.column_stack([starts[rough], inner, points[rough, -1]])
        new_points, new_logs = _evaluate(log_densities, parts[:, :-1].ravel(), parts[:, 1:].ravel())
        points = np.concatenate([points[~rough], new_points])
        logs = np.concatenate([logs[:, ~rough], new_logs], axis=1)
    detail = "The prior and the data are too far apart to be combined accurately. Check the prior."
    raise RefusalError("not_converged", detail)


def _evaluate(
    log_densities: Callable[[Floats], Floats], starts: Floats, ends: Floats
) -> tuple[Floats, Floats]:
    points = starts[:, None] + (ends - starts)[:, None] * ((_NODES + 1) / 2)
    points[:, -1] = ends
    return points, log_densities(points.ravel()).reshape(-1, *points.shape)
