"""A model at its estimates. A family is a subclass, which supplies a few primitives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import ClassVar, Self

import numpy as np

from betahat.core.arrays import Floats, Ints
from betahat.core.estimates import Estimates
from betahat.core.regression.basis import Basis, complement
from betahat.core.regression.fit import Fit
from betahat.core.regression.model import Model
from betahat.core.regression.sandwich import sandwich_root


@dataclass(frozen=True)
class Hypothesis:
    """Orthonormal directions that are zero. The first `given` are assumed, and the rest tested."""

    directions: Floats
    given: int = 0


@dataclass(frozen=True)
class Solution(ABC):
    """Estimates in a basis where their classical covariance is `dispersion` times the identity."""

    model: Model
    basis: Basis
    coordinates: Floats
    #: The linear predictor of each row.
    predictor: Floats
    #: Pearson residuals: a row's score is its residual times its column of `basis.vectors`.
    residuals: Floats
    dispersion: float

    @classmethod
    @abstractmethod
    def estimate(cls, model: Model) -> Self:
        """Fit the model, or refuse it with the reason."""

    @property
    def df_residual(self) -> int:
        return self.model.count - self.basis.rank

    @cached_property
    def df(self) -> float:
        """The degrees of freedom of tests and intervals."""
        clusters = self.model.rows.clusters
        return self.df_residual if clusters is None else int(clusters.max())

    @property
    def cluster_correction(self) -> float:
        """What `sandwich::vcovCL` multiplies a clustered covariance by, besides G / (G - 1)."""
        return (self.model.count - 1) / self.df_residual

    @cached_property
    def root(self) -> Floats:
        """The coordinates' covariance is `root @ root.T`."""
        model = self.model
        if model.errors == "classical":
            return np.eye(self.basis.rank) * float(np.sqrt(self.dispersion))
        return sandwich_root(
            self.basis,
            self.residuals,
            self.dispersion,
            model.errors,
            model.rows.clusters,
            self.cluster_correction,
        )

    @cached_property
    def fit(self) -> Fit:
        basis = self.basis
        parameters, factor = basis.inverse @ self.coordinates, basis.inverse @ self.root
        return Fit(basis.centres, parameters, factor, basis.null_space, self.df)

    def along(self, directions: Floats) -> Estimates:
        """Weighted sums of the coordinates."""
        factor = directions @ self.root
        if self.model.errors != "classical":  # a sandwich can be zero in some directions
            floor = 1e-20 * self.dispersion * np.square(directions).sum(axis=1)
            factor[np.square(factor).sum(axis=1) < floor] = 0
        return Estimates(directions @ self.coordinates, factor, self.df)

    @cached_property
    def to_coefficients(self) -> Floats:
        """Turns coordinates into coefficients, with NaN for those that are not reported.

        As in R, aliased columns are left out. In a part of a table that would change what other
        coefficients mean, so there every one that is not estimable is left out.
        """
        rows = self.basis.to_coefficients
        if self.basis.rank == len(rows):
            return rows
        if self.model.rows.frame.is_part:
            known = self.fit.is_estimable(np.eye(len(rows)))
        else:
            known = np.isin(np.arange(len(rows)), self.basis.kept)
        return np.where(known[:, None], rows, np.nan)

    @cached_property
    def coefficients(self) -> Estimates:
        return self.along(self.to_coefficients)

    @cached_property
    def constant(self) -> Floats | None:
        """The unit direction of a constant predictor, if the design spans one."""
        if self.model.intercept:
            return np.eye(1, self.basis.rank).ravel()
        ones = self.root_weights / np.linalg.norm(self.root_weights)
        spanned = np.linalg.norm(self.basis.remainders(ones)) < 1e-11
        return self.basis.vectors @ ones if spanned else None

    @cached_property
    def whole_model(self) -> Hypothesis:
        """That the predictor is constant; or zero, if the design does not span a constant."""
        if self.model.intercept or self.constant is None:
            return Hypothesis(np.eye(self.basis.rank)[int(self.model.intercept) :])
        return Hypothesis(complement(self.constant[None], 1))

    @property
    def root_weights(self) -> Floats:
        """The square roots of the weights that the basis is orthonormal under."""
        return self.model.root_weights


@dataclass(frozen=True)
class Likelihood(Solution):
    """A solution with a likelihood, which tests, model building and the bootstrap can use."""

    deviance: float
    #: Whether the estimates maximise the likelihood times a penalty.
    penalised: ClassVar[bool] = False

    @property
    @abstractmethod
    def log_likelihood(self) -> float: ...

    @property
    def parameter_count(self) -> int:
        return self.basis.rank

    def criterion(self, name: str) -> float:
        """`aic` or `bic`, as R's `AIC` and `BIC`."""
        return -2 * self.log_likelihood + self.penalty(name) * self.parameter_count

    def penalty(self, criterion: str) -> float:
        """What one more parameter costs."""
        return 2.0 if criterion == "aic" else log(self.model.count)

    def likelihood_ratio(self, change: float) -> float:
        """Twice the log likelihood that is lost when the deviance grows by `change`."""
        return change

    @property
    def deviance_residuals(self) -> Floats:
        return self.residuals

    @staticmethod
    def mean(predictor: Floats) -> Floats:
        """The inverse link."""
        return predictor

    @classmethod
    def condense(cls, model: Model) -> Model:
        """A smaller model whose submodels have the same deviances, if the family has one."""
        return model

    @abstractmethod
    def changes(self, hypotheses: Sequence[Hypothesis]) -> list[float]:
        """How much each hypothesis adds to the deviance."""

    @abstractmethod
    def refit(self, counts: Floats) -> Floats:
        """The coordinates when each row is taken `counts` times; NaN where that fails.

        Statistics that the family bootstraps besides the coefficients follow the coordinates.
        """

    def refit_clusters(self, clusters: Ints) -> Callable[[Floats], Floats] | None:
        """`refit` for counts of whole clusters, if the family has a quicker way for them."""
        return None

    @abstractmethod
    def simulate(self, generator: np.random.Generator, size: int) -> Floats:
        """As `refit`, for new outcomes drawn from the fitted model."""

    @property
    @abstractmethod
    def refit_seconds(self) -> float:
        """Roughly how long one of many refits takes."""

    @property
    def further_statistics(self) -> dict[str, float]:
        """What `refit` returns after the coordinates, as it is in the data."""
        return {}

    def left_out(self) -> Floats | None:
        """Each row's linear predictor from all the others, if that has a closed form."""
        return None

    @classmethod
    @abstractmethod
    def accuracy(
        cls, outcome: Floats, predictor: Floats, weights: Floats, mean: float, threshold: float
    ) -> dict[str, float]:
        """How well predictions do. `mean` is the outcome's mean over all rows."""
