"""t-tests and standardized mean differences, from the summaries of one or two samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, nan, sqrt
from typing import Self

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.estimates import t_interval, t_p_value
from betahat.core.noncentral import t_noncentrality


@dataclass(frozen=True)
class Summary:
    """One sample. A single value has no `sd`."""

    label: str
    n: int
    mean: float
    sd: float
    #: What rounding took from `mean`. It matters when two large means nearly cancel.
    remainder: float = 0.0

    @classmethod
    def of(cls, label: str, values: Floats) -> Self:
        n = len(values)
        offsets = values - values[0]
        shift = float(offsets.sum()) / n
        offsets -= shift
        mean = float(values[0]) + shift
        sd = sqrt(np.dot(offsets, offsets) / (n - 1)) if n > 1 else nan
        return cls(label, n, mean, sd, float(values[0]) - mean + shift)


@dataclass(frozen=True)
class MeanDifference:
    """One mean, or the first of two minus the second, held against `null_value`."""

    groups: Sequence[Summary]
    null_value: float = 0.0

    def _less(self, value: float) -> float:
        first, *others = self.groups
        leading = first.mean - sum(other.mean for other in others) - value
        return leading + first.remainder - sum(other.remainder for other in others)

    @property
    def estimate(self) -> float:
        return self._less(0.0)

    @property
    def departure(self) -> float:
        """The estimate minus the null value."""
        return self._less(self.null_value)

    @property
    def df(self) -> int:
        """The degrees of freedom of the pooled variance."""
        return sum(group.n - 1 for group in self.groups)

    @property
    def effective_n(self) -> float:
        """n, or n₁n₂ / (n₁ + n₂): Student's t is d times its square root."""
        return 1 / sum(1 / group.n for group in self.groups)

    @property
    def pooled_sd(self) -> float:
        return sqrt(sum((g.n - 1) * g.sd**2 for g in self.groups if g.n > 1) / self.df)

    @property
    def cohens_d(self) -> float:
        return self.departure / self.pooled_sd

    @property
    def t(self) -> float:
        """Student's statistic, with the variance pooled."""
        return self.cohens_d * sqrt(self.effective_n)


def t_test(means: MeanDifference, pooled: bool, level: float, alternative: str) -> dict[str, float]:
    """Student's or Welch's test, as R's `t.test`."""
    df: float = means.df
    std_error = means.pooled_sd / sqrt(means.effective_n)
    if not pooled:
        variances = [(group.sd**2 / group.n, group.n - 1) for group in means.groups]
        total = sum(variance for variance, _ in variances)
        std_error = sqrt(total)
        df = 1 / sum((variance / total) ** 2 / own_df for variance, own_df in variances)
    statistic = means.departure / std_error
    lower, upper = t_interval(means.estimate, std_error, df, level, alternative)
    return {
        "estimate": means.estimate,
        "std_error": std_error,
        "statistic": statistic,
        "df": df,
        "p_value": t_p_value(statistic, df, alternative),
        "ci_lower": lower,
        "ci_upper": upper,
    }


def standardized(means: MeanDifference, level: float, alternative: str) -> dict[str, float]:
    """Cohen's d, its interval from the noncentral t, and Hedges' (1981) unbiased g."""
    t, df, root = means.t, means.df, sqrt(means.effective_n)
    tail = (1 - level) / 2 if alternative == "two_sided" else 1 - level
    # On one degree of freedom d has no expectation to correct.
    correction = float(special.poch((df - 1) / 2, 0.5)) / sqrt(df / 2) if df > 1 else nan
    return {
        "cohens_d": means.cohens_d,
        "d_ci_lower": -inf if alternative == "less" else t_noncentrality(t, df, tail) / root,
        "d_ci_upper": inf if alternative == "greater" else -t_noncentrality(-t, df, tail) / root,
        "hedges_g": means.cohens_d * correction,
    }
