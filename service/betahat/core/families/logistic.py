"""Logistic regression by maximum likelihood, as R's `glm`, and by Firth's penalised likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, log, nan
from typing import Any, ClassVar, Self

import numpy as np
from scipy import special

from betahat.core import budget
from betahat.core.arrays import Flags, Floats, chunks
from betahat.core.design.bases import has_distinct
from betahat.core.families.ascent import Settled, Summit, Surface, by_step
from betahat.core.families.batched import inverse_roots, weighted_products
from betahat.core.families.separation import refuse_if_separated
from betahat.core.problems import RefusalError, quoted
from betahat.core.regression.basis import Basis, decompose
from betahat.core.regression.classification import Ranking, is_positive
from betahat.core.regression.model import Model
from betahat.core.regression.solution import Hypothesis, Likelihood

_ROUNDS = 8


@dataclass(frozen=True)
class Logistic(Likelihood):
    """The basis is orthonormal under the working weights at the estimates."""

    iterations: int

    @classmethod
    def estimate(cls, model: Model, start: Floats | None = None) -> Self:
        """`start` is a linear predictor near the answer."""
        mean, signs = _event_rate(model), 2 * model.outcome - 1
        basis = model.decompose()
        kept, iterations, weight = basis.kept, 0, mean * (1 - mean)
        start = np.full(model.count, log(mean / (1 - mean))) if start is None else start
        point = basis.vectors @ start * weight**0.5
        signed, scale = basis.vectors * (signs / weight**0.5), weight**-0.5
        for round_ in range(_ROUNDS):
            surface = Surface(signed, cls.penalised)
            budget.claim(seconds=surface.seconds(hessians=6))
            steps, tolerance = (200, 1e-9) if cls.penalised else (25, 1e-7)
            summit = surface.climb(point[None], _by_margin(signed, tolerance), most_steps=steps)
            iterations += summit.iterations
            parameters = basis.inverse @ summit.points[0] * scale
            predictor = basis.predictor(model.columns, parameters)
            if not (summit.converged[0] or cls.penalised or round_):
                refuse_if_separated(model, basis, predictor * signs)
            # A new basis under the working weights restores the conditioning that they spoil.
            before, basis = basis, decompose(model.columns, _variances(predictor), model.intercept)
            if not np.array_equal(basis.kept, kept):
                break
            parameters[0] += (basis.centres - before.centres) @ parameters
            point = basis.coordinates @ parameters
            if summit.converged[0]:
                margins = predictor * signs
                residuals = signs * np.exp(-margins.clip(-600) / 2)
                deviance = 2 * float(_losses(margins).sum())
                return cls(model, basis, point, predictor, residuals, 1.0, deviance, iterations)
            signed, scale = _signed(model, basis), 1.0
        raise RefusalError(
            "not_converged",
            "The fit does not converge: the outcome is all but separated, or a predictor has "
            'wild values. Try "estimator": "firth", a transformation, or a simpler model.',
        )

    @cached_property
    def surface(self) -> Surface:
        return Surface(_signed(self.model, self.basis), self.penalised)

    @cached_property
    def peak(self) -> float:
        """The surface's value at the estimates."""
        if not self.penalised:
            return self.log_likelihood
        return float(self.surface.evaluate(self.coordinates[None])[0][0])

    @cached_property
    def df(self) -> float:
        return inf

    @property
    def cluster_correction(self) -> float:
        return 1.0

    @cached_property
    def root_weights(self) -> Floats:
        return np.sqrt(_variances(self.predictor))

    @property
    def log_likelihood(self) -> float:
        return -self.deviance / 2

    @cached_property
    def deviance_residuals(self) -> Floats:
        signs = 2 * self.model.outcome - 1
        return signs * np.sqrt(2 * _losses(self.predictor * signs))

    @staticmethod
    def mean(predictor: Floats) -> Floats:
        return special.expit(predictor)

    def changes(self, hypotheses: Sequence[Hypothesis]) -> list[float]:
        sets = [rows for h in hypotheses for rows in (h.directions, h.directions[: h.given])]
        drops = np.zeros(len(sets))
        if fixed := [rows for rows in sets if len(rows)]:
            start = np.array(
                [self.coordinates - (rows @ self.coordinates) @ rows for rows in fixed]
            )
            drops[[len(rows) > 0 for rows in sets]] = self.drops(
                self.surface.climb_within(start, fixed)
            )
        changes: list[float] = np.maximum(drops[::2] - drops[1::2], 0).tolist()
        return changes

    def drops(self, summit: Summit) -> Floats:
        """The likelihood-ratio statistic of each constrained maximum."""
        return np.where(summit.converged, np.maximum(2 * (self.peak - summit.values), 0), nan)

    @property
    def refit_seconds(self) -> float:
        return self.surface.seconds(hessians=1)

    def refit(self, counts: Floats) -> Floats:
        return self._climbed("counts", counts)

    def simulate(self, generator: np.random.Generator, size: int) -> Floats:
        same = special.expit(self.predictor * (2 * self.model.outcome - 1))
        return self._climbed("flips", np.where(generator.random((size, len(same))) < same, 1.0, -1))

    @classmethod
    def accuracy(
        cls, outcome: Floats, predictor: Floats, weights: Floats, mean: float, threshold: float
    ) -> dict[str, float]:
        # Refits that tie in theory differ by rounding, which must not decide a rank or a class.
        chances, count = special.expit(predictor), np.float64(len(outcome))
        return {
            "log_loss": _losses(predictor * (2 * outcome - 1)).sum() / count,
            "brier": np.square(outcome - chances).sum() / count,
            "auc": Ranking.of(outcome, predictor.round(7)).auc if count > 1 else nan,
            "accuracy": np.count_nonzero(is_positive(chances + 1e-9, threshold) == outcome) / count,
        }

    def _climbed(self, change: str, rows: Floats) -> Floats:
        results = np.tile(self.coordinates, (len(rows), 1))
        for part in chunks(len(rows), 2**21 // self.basis.rank**2):
            option: dict[str, Any] = {change: rows[part], "most_steps": 100}
            summit = self.surface.climb(results[part], by_step(self._tolerance), **option)
            results[part] = np.where(summit.converged[:, None], summit.points, nan)
        return results

    @cached_property
    def _tolerance(self) -> float:
        """A step in standard errors that is negligible, and that moves no margin much."""
        if not has_distinct(self.predictor, self.basis.rank + 1):
            return 1e-9  # a saturated model's refits are ratios of counts, and often tie
        near = np.abs(self.predictor) < 30
        tolerance = 1e-2 if self.surface.is_quadratic else 1e-4
        return min(tolerance, 0.01 / float(np.abs(self.surface.signed[:, near]).max(initial=1)))


@dataclass(frozen=True)
class Firth(Logistic):
    """Finite under separation. Tests and intervals keep the full model's penalty."""

    penalised: ClassVar[bool] = True

    def refit(self, counts: Floats) -> Floats:
        # The penalty would carry a resample that has lost rank to an arbitrary answer.
        lost = inverse_roots(weighted_products(self.basis.vectors, counts))[1]
        results = np.full((len(counts), self.basis.rank), nan)
        results[~lost] = super().refit(counts[~lost])
        return results


def _event_rate(model: Model) -> float:
    if 0 < (mean := float(model.outcome.mean())) < 1:
        return mean
    outcome = model.design.formula.outcome
    detail = f"The outcome {quoted(outcome.spelling)} is the same in every row that is used."
    raise RefusalError("constant_outcome", detail, column=outcome.columns[0])


def _signed(model: Model, basis: Basis) -> Floats:
    rows = basis.rotate(model.columns)
    rows *= 2 * model.outcome - 1
    return rows


def _variances(predictor: Floats) -> Floats:
    odds = np.exp(-np.abs(predictor))
    variances: Floats = odds / np.square(1 + odds)
    return variances


def _losses(margins: Floats) -> Floats:
    """Minus the log chance of each row's own outcome."""
    losses: Floats = np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)
    return losses


def _by_margin(signed: Floats, tolerance: float) -> Settled:
    """No row's predictor moves any more, however little weight the row has."""

    def settled(points: Floats, gradients: Floats, steps: Floats) -> Flags:
        done: Flags = np.vecdot(gradients, steps) < 1e-6
        if done.any():
            done &= (np.abs(steps @ signed) < tolerance * (1 + np.abs(points @ signed))).all(axis=1)
        return done

    return settled
