"""A fitted model apart from its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.columns import Level
from betahat.core.design.design import Design
from betahat.core.estimates import Estimates
from betahat.core.regression.fit import Fit


@dataclass(frozen=True)
class Summary:
    """A numeric column over the rows that were fitted."""

    mean: float
    sd: float
    min: float
    max: float


@dataclass(frozen=True)
class Input:
    """A column that the predictors are made from. `x + factor(x)` uses one in both ways."""

    name: str
    type: Literal["numeric", "categorical", "date"]
    #: None unless the model uses the column as a number.
    summary: Summary | None
    #: Empty unless the model uses the column as categories.
    levels: tuple[Level, ...]
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Fitted:
    """All that predictions, marginal means, slopes and hypotheses need."""

    design: Design
    fit: Fit
    #: The coefficients' names.
    names: Sequence[str]
    #: In the order in which the terms first use them.
    inputs: Mapping[str, Input]
    #: The number of rows fitted.
    count: int
    is_logistic: bool
    has_sandwich: bool

    def combine(self, weights: Floats) -> Estimates:
        """A weighted sum of the coefficients for each row of `weights`; NaN if not estimable."""
        fit = self.fit
        estimates = fit.combine(weights)
        errors = estimates.std_errors
        finite = np.isfinite(estimates.values + errors)
        if finite.all() and not self.has_sandwich:
            return estimates
        scales = np.where(finite, 1.0, np.nan)
        values = estimates.values * scales
        if self.has_sandwich:  # which can be zero in some directions, where only rounding is left
            centred = weights - weights[:, :1] * fit.centres
            scales[errors < 1e-13 * (np.abs(centred) @ np.linalg.norm(fit.factor, axis=1))] *= 0
        return Estimates(values, estimates.factor * scales[:, None], estimates.df)

    def seconds(self, count: float) -> float:
        """Roughly how long it takes to encode `count` rows and to combine them."""
        width = len(self.names)
        return count * width * (1e-8 + width * 1e-10)
