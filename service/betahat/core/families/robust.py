"""M-estimation, as `MASS::rlm` run to convergence (Huber 1981, chapter 7)."""

from dataclasses import dataclass
from math import inf, sqrt
from typing import Self

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.families.batched import inverse_roots, solved, weighted_products
from betahat.core.families.linear import Linear
from betahat.core.problems import RefusalError
from betahat.core.regression.model import Model
from betahat.core.regression.solution import Solution

#: The constants that give 95% efficiency under normal errors.
TUNING = {"huber": 1.345, "bisquare": 4.685}
_NORMAL_MAD = 0.6745
_MOST_ITERATIONS = 1000


@dataclass(frozen=True)
class Robust(Solution):
    """Reweighted least squares, with the scale taken each time from the median residual."""

    scale: float
    #: How much each row counts, from 1 down to 0.
    influence: Floats
    #: ψ' at each row's residual.
    slopes: Floats
    iterations: int

    @classmethod
    def estimate(cls, model: Model, loss: str = "huber") -> Self:
        start = Linear.estimate(model)
        basis, count = start.basis, model.count
        budget.claim(seconds=15 * (start.refit_seconds + count * 2e-8))
        # From the median, since a wild outcome would cost the others their digits about the mean.
        offset = _median(model.outcome.copy()) if model.intercept else 0.0
        outcome = (model.outcome - offset) * model.root_weights
        coordinates = basis.vectors @ outcome
        floor = 1e-11 * _median(np.abs(outcome[outcome != 0]))
        # Near the answer, and where no few rows decide a coefficient, the Hessian is close to the
        # mean slope times the identity. Steps on that are cheap, and go on while each halves.
        reach, least = 0.05 * count**0.5 * (basis.leverage.max() < 0.2), inf
        for iteration in range(1, _MOST_ITERATIONS + 1):  # noqa: B007
            residuals = outcome - coordinates @ basis.vectors
            scale = _median(np.abs(residuals)) / _NORMAL_MAD
            rounding = 1e-14 * sqrt(coordinates.dot(coordinates))
            if scale <= floor + rounding / count**0.5:
                raise RefusalError(
                    "no_solution",
                    "Half of the rows or more lie exactly on the fit, so the robust scale is 0. "
                    "Use /v1/regression/linear, with robust standard_errors if need be.",
                )
            weights, slopes = _weights(residuals / (scale * TUNING[loss]), loss)
            pull, tolerance = basis.vectors @ (weights * residuals), 1e-8 * scale + rounding
            step = pull * (count / slopes.sum())
            size = sqrt(step.dot(step))
            if not tolerance < size < min(reach * scale, least / 2):
                roots, singular = inverse_roots(weighted_products(basis.vectors, weights[None]))
                step = solved(roots, pull[None])[0]
                if singular[0] or np.abs(step).max() < tolerance:
                    break
            coordinates, least = coordinates + step, min(least, size)
        if iteration == _MOST_ITERATIONS or singular[0]:
            raise RefusalError(
                "not_converged",
                f"The {loss} fit does not settle, or it gives no weight to every row of a level. "
                "Try the other loss, or a simpler model.",
            )
        slope = slopes.mean()
        correction = 1 + basis.rank * slopes.var(ddof=1) / (count * slope**2)
        spread = np.square(residuals * weights).sum() / (count - basis.rank)
        coordinates[0] += offset * basis.coordinates[0, 0]
        predictor = basis.predictor(model.columns, basis.inverse @ coordinates)
        dispersion = float(spread * (correction / slope) ** 2)
        return cls(
            model,
            basis,
            coordinates,
            predictor,
            residuals,
            dispersion,
            scale,
            weights,
            slopes,
            iteration,
        )

    @property
    def squares(self) -> Floats:
        """Each row's share of Σψ², about the mean share, to test for unequal variance.

        Under skewed errors the estimates' own error moves these, so its effect is taken out.
        """
        bounded = self.residuals * self.influence
        squares = bounded * (bounded - 2 * (bounded @ self.slopes) / self.slopes.sum())
        shares: Floats = (squares - squares.mean()) / (bounded @ bounded)
        return shares


def _median(values: Floats) -> float:
    """It reorders `values`, and takes a third of the time of `np.median`."""
    half = len(values) // 2
    values.partition(half)
    return float(values[half] if len(values) % 2 else (values[half] + values[:half].max()) / 2)


def _weights(scaled: Floats, loss: str) -> tuple[Floats, Floats]:
    """ψ(u) / u and ψ'(u), for residuals in units of the tuning constant."""
    size = np.abs(scaled)
    if loss == "huber":
        return 1 / np.maximum(size, 1), (size <= 1).astype(float)
    square = np.minimum(size, 1) ** 2
    return (1 - square) ** 2, (1 - square) * (1 - 5 * square)
