"""Least squares, as R's `lm`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import hypot, log, log1p, nan, pi
from typing import Self

import numpy as np

from betahat.core.arrays import EPSILON, Floats, Ints, chunks
from betahat.core.bootstrap.plan import Statistic
from betahat.core.families.batched import inverse_roots, solved, weighted_products
from betahat.core.problems import RefusalError, quoted
from betahat.core.regression.basis import Basis, decompose
from betahat.core.regression.model import Model
from betahat.core.regression.solution import Hypothesis, Likelihood

#: A fit is perfect if its residual sum of squares is at most this share of the total.
PERFECT = 1e-24


@dataclass(frozen=True)
class Condensed(Model):
    """A model turned into a basis of all its columns, with one more row for what they leave."""

    def decompose(self) -> Basis:
        basis = decompose(self.columns)
        self.check_rank(basis.rank)
        return basis

    @cached_property
    def root_weights(self) -> Floats:
        return np.ones(len(self.outcome))

    @property
    def offset(self) -> float:
        return 0.0


@dataclass(frozen=True)
class Linear(Likelihood):
    """Its deviance is the weighted residual sum of squares, which is 0 in a perfect fit."""

    @classmethod
    def estimate(cls, model: Model) -> Self:
        basis = model.decompose()
        if not isinstance(model, Condensed):
            _check_varies(model)
        offset = model.offset
        centred = model.outcome - offset
        coordinates = basis.vectors.dot(centred * model.root_weights)
        fitted = basis.predictor(model.columns, basis.inverse.dot(coordinates))
        residuals = (centred - fitted) * model.root_weights
        # One step of iterative refinement recovers the digits that ill-conditioning costs.
        correction, deviance = basis.vectors.dot(residuals), float(residuals.dot(residuals))
        coordinates += correction
        if correction.dot(correction) > 1e-24 * deviance:
            residuals -= correction.dot(basis.vectors)
            deviance = float(residuals.dot(residuals))
        if deviance <= PERFECT * (deviance + coordinates.dot(coordinates)):
            deviance, residuals[:] = 0.0, 0
        coordinates[0] += offset * basis.coordinates[0, 0]
        dispersion = deviance / (model.count - basis.rank)
        return cls(model, basis, coordinates, fitted + offset, residuals, dispersion, deviance)

    @classmethod
    def condense(cls, model: Model) -> Model:
        if model.errors != "classical":
            return model
        basis = decompose(model.columns, model.weights, model.intercept)
        outcome = (model.outcome - model.offset) * model.root_weights
        rest = np.linalg.norm(basis.remainders(outcome))
        columns = np.pad(basis.coordinates.T, ((0, 0), (0, 1)))
        return Condensed(
            model.design, model.rows, columns, np.append(basis.vectors @ outcome, rest)
        )

    @cached_property
    def explained(self) -> float:
        """The model's sum of squares: about the mean, if the design spans a constant."""
        return self.changes([self.whole_model])[0]

    @property
    def total(self) -> float:
        return self.explained + self.deviance

    @cached_property
    def log_likelihood(self) -> float:
        if self.deviance == 0:
            return np.inf
        count = self.model.count
        weighting = self.model.rows.log_weight
        return 0.5 * (weighting - count * (log(2 * pi * self.deviance / count) + 1))

    @property
    def parameter_count(self) -> int:
        return self.basis.rank + 1

    def likelihood_ratio(self, change: float) -> float:
        if self.deviance == 0:
            return np.inf if change else 0.0
        return self.model.count * log1p(change / self.deviance)

    def changes(self, hypotheses: Sequence[Hypothesis]) -> list[float]:
        values = (h.directions.dot(self.coordinates).tolist()[h.given :] for h in hypotheses)
        sums = [hypot(*value) ** 2 for value in values]
        if self.deviance:
            return sums
        varying = self.coordinates[int(self.model.intercept) :]
        return [size if size > PERFECT * (varying @ varying) else 0.0 for size in sums]

    def left_out(self) -> Floats:
        free = np.where(self.basis.leverage < 1, 1 - self.basis.leverage, nan)
        return self.model.outcome - self.residuals / (self.root_weights * free)

    @property
    def further_statistics(self) -> dict[str, float]:
        return {"r_squared": self.explained / self.total}

    @property
    def refit_seconds(self) -> float:
        rank = self.basis.rank
        return self.model.count * (8e-9 + rank**2 * 5e-11) + rank**3 * 3e-10 + 2e-6

    def refit(self, counts: Floats) -> Floats:
        return self._refit(counts, self._summands, partial(weighted_products, self.basis.vectors))

    def refit_clusters(self, clusters: Ints) -> Statistic | None:
        """Least squares needs only each cluster's sums, however many rows it has."""
        count, vectors = int(clusters.max()) + 1, self.basis.vectors
        if count * len(vectors) ** 2 > 2**23 or count > len(clusters) / 4:
            return None
        order = np.argsort(clusters, kind="stable")
        ends = np.bincount(clusters).cumsum()[:-1]
        parts = np.split(vectors.take(order, axis=1), ends, axis=1)
        products = np.array([part @ part.T for part in parts])
        summands = np.array([np.bincount(clusters, row) for row in self._summands], float)
        return lambda counts: self._refit(counts, summands, lambda c: np.tensordot(c, products, 1))

    def _refit(self, counts: Floats, summands: Floats, products: Statistic) -> Floats:
        rank = self.basis.rank
        results = np.empty((len(counts), rank + 1))
        for part in chunks(len(counts), 2**21 // rank**2):
            sums = counts[part] @ summands.T
            roots, singular = inverse_roots(products(counts[part]))
            steps = solved(roots, sums[:, :rank])
            squares, total, outcome, weight = sums[:, rank:].T
            spread = total if self.constant is None else total - outcome**2 / weight
            unexplained = squares - np.vecdot(steps, sums[:, :rank])
            r_squared = np.clip(1 - unexplained / spread, 0, 1) * (self.explained > 0)
            results[part, :rank] = self.coordinates + steps
            results[part, rank] = np.where(spread > 1e-12 * total, r_squared, nan)
            results[part][singular] = nan
        return results

    def simulate(self, generator: np.random.Generator, size: int) -> Floats:
        # Normal errors reach the estimates only through their sufficient statistics.
        steps = generator.normal(scale=self.dispersion**0.5, size=(size, self.basis.rank))
        return self._moved(steps, self.dispersion * generator.chisquare(self.df_residual, size))

    def with_errors(self, errors: Floats) -> Floats:
        """As `refit`, when each row of (weighted) errors replaces the residuals."""
        steps = errors @ self.basis.vectors.T
        squares = np.einsum("bi,bi->b", errors, errors) - np.einsum("bi,bi->b", steps, steps)
        return self._moved(steps, np.maximum(squares, 0))

    @classmethod
    def accuracy(
        cls, outcome: Floats, predictor: Floats, weights: Floats, mean: float, threshold: float
    ) -> dict[str, float]:
        errors, deviations, total = np.abs(outcome - predictor), outcome - mean, weights.sum()
        squares = (errors * errors) @ weights
        return {
            "rmse": np.sqrt(squares / total),
            "mae": errors @ weights / total,
            "r_squared": 1 - squares / ((deviations * deviations) @ weights),
        }

    def _moved(self, steps: Floats, deviances: Floats) -> Floats:
        coordinates = self.coordinates + steps
        explained = np.square(coordinates @ self.whole_model.directions.T).sum(axis=1)
        return np.column_stack([coordinates, explained / (explained + deviances)])

    @cached_property
    def _summands(self) -> Floats:
        """Each row's part of the scores and of the sums of squares."""
        model, roots = self.model, self.root_weights
        mean = 0 if self.constant is None else model.average(model.outcome)
        outcome = (model.outcome - mean) * roots
        scores = self.basis.vectors * self.residuals
        return np.vstack([scores, self.residuals**2, outcome**2, outcome * roots, roots**2])


def _check_varies(model: Model) -> None:
    values = model.outcome
    low, high = values.item(values.argmin()), values.item(values.argmax())
    if high - low <= 4 * EPSILON * max(-low, high):
        outcome = model.design.formula.outcome
        detail = f"The outcome {quoted(outcome.spelling)} is {low:g} in every row that is used."
        raise RefusalError("constant_outcome", detail, column=outcome.columns[0])
