"""A fitted model's estimates, with no rows and no reporting."""

from dataclasses import dataclass

import numpy as np

from betahat.core.arrays import Flags, Floats
from betahat.core.estimates import Estimates


@dataclass(frozen=True)
class Fit:
    """Parameters of the centred columns, which keep their accuracy under any offset.

    Only the first parameter, the intercept's, differs from its coefficient.
    """

    #: What was subtracted from each design column: all zero if there is no intercept.
    centres: Floats
    #: Zero where a column is aliased.
    parameters: Floats
    #: The parameters' covariance is `factor @ factor.T`.
    factor: Floats
    #: Columns that span the changes in the parameters that the data cannot see.
    null_space: Floats
    #: The covariance's degrees of freedom; infinite for z and χ² tests.
    df: float

    def combine(self, weights: Floats) -> Estimates:
        """A weighted sum of the coefficients for each row of `weights`; NaN if not estimable."""
        centred = weights - weights[:, :1] * self.centres
        values, factor = centred @ self.parameters, centred @ self.factor
        if self.null_space.size:
            unknown = ~self.is_estimable(weights)
            values[unknown] = factor[unknown] = np.nan
        return Estimates(values, factor, self.df)

    def is_estimable(self, weights: Floats) -> Flags:
        """Whether each weighted sum is the same however the aliasing is resolved."""
        centred = weights - weights[:, :1] * self.centres
        rounding = (1e-7 * np.abs(centred) + 1e-12 * np.abs(weights)) @ np.abs(self.null_space)
        estimable: Flags = np.logical_and.reduce(np.abs(centred @ self.null_space) <= rounding, 1)
        return estimable
