"""Inference on estimates with a known covariance: one piece for every table of results."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from math import inf, isinf, nan
from typing import Any

import numpy as np
from scipy import special
from scipy.linalg import lapack

from betahat.core.arrays import Flags, Floats


def t_p_value(statistic: Any, df: Any, alternative: str = "two_sided") -> Any:
    """The tail probability of Student's t, as R's `pt`; infinite `df` gives the normal."""
    if alternative == "two_sided":
        return 2 * special.stdtr(df, -np.abs(statistic))
    return special.stdtr(df, -statistic if alternative == "greater" else statistic)


def t_interval(
    estimate: Any, std_error: Any, df: Any, level: float, alternative: str = "two_sided"
) -> tuple[Any, Any]:
    """Estimate ± t · standard error. A one-sided interval's open end is infinite."""
    tail = (1 - level) / 2 if alternative == "two_sided" else 1 - level
    margin = -special.stdtrit(df, tail) * std_error
    return (
        estimate - (inf if alternative == "less" else margin),
        estimate + (inf if alternative == "greater" else margin),
    )


def records(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Equally long lists or arrays as one dictionary a row."""
    lists = [c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values()]
    return list(map(dict, map(zip, repeat(tuple(columns)), zip(*lists, strict=True))))


@dataclass(frozen=True)
class JointTest:
    """A Wald F test, or a χ² test where the estimates' `df` is infinite."""

    statistic: float
    df: int
    p_value: float


@dataclass(frozen=True)
class Estimates:
    """Values whose covariance is `factor @ factor.T`. NaN marks what cannot be estimated."""

    values: Floats
    factor: Floats
    #: The degrees of freedom of the covariance; infinite for z and χ² tests.
    df: float

    @cached_property
    def std_errors(self) -> Floats:
        errors: Floats = np.sqrt(np.vecdot(self.factor, self.factor))
        return errors

    @cached_property
    def _testable(self) -> Floats:
        """The standard errors, with NaN for 0: nothing can be inferred from that."""
        errors = self.std_errors
        return errors if np.count_nonzero(errors) == len(errors) else np.where(errors, errors, nan)

    def interval(self, level: float, alternative: str = "two_sided") -> tuple[Floats, Floats]:
        return t_interval(self.values, self._testable, self.df, level, alternative)

    def __getitem__(self, index: Any) -> "Estimates":
        return Estimates(self.values[index], self.factor[index], self.df)

    def infer(self, level: float, alternative: str = "two_sided") -> dict[str, Any]:
        """The wire's vocabulary, a column each, testing against zero."""
        statistic = self.values / self._testable
        lower, upper = self.interval(level, alternative)
        return {
            "estimate": self.values,
            "std_error": self.std_errors,
            "statistic": statistic,
            "df": self.values * 0 + (nan if isinf(self.df) else self.df),
            "p_value": t_p_value(statistic, self.df, alternative),
            "ci_lower": lower,
            "ci_upper": upper,
        }

    def whitened(self) -> Floats:
        """Uncorrelated unit-variance forms of the values, each adjusted for those before it.

        They are NaN from the first one at which the covariance is singular.
        """
        errors = self.std_errors
        whitened = np.full(len(errors), nan)
        if count := min(_leading(errors > 0), self.factor.shape[1]):
            root = lapack.dgeqrf((self.factor[:count] / errors[:count, None]).T)[0]
            if count := _leading(np.abs(root.diagonal()) > 1e-11):
                scores = self.values[:count] / errors[:count]
                whitened[:count] = lapack.dtrtrs(root[:count, :count], scores, trans=1)[0]
        return whitened

    def test_jointly(self) -> JointTest:
        """The Wald test that the values are all zero."""
        tested = self.whitened()
        return joint_test(float(tested @ tested), len(tested), self.df)


def _leading(flags: Flags) -> int:
    return len(flags) if flags.all() else int(flags.argmin())


def joint_test(chi_squared: float, count: int, df: float) -> JointTest:
    """A quadratic form in `count` values as F on `df`, or as χ² if `df` is infinite."""
    if count == 0:
        return JointTest(nan, 0, nan)
    if isinf(df):
        return JointTest(chi_squared, count, float(special.chdtrc(count, chi_squared)))
    statistic = chi_squared / count
    return JointTest(statistic, count, float(special.fdtrc(count, df, statistic)))
