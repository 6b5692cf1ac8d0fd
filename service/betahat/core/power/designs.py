"""The power of each test, as a function of effect size and sample size.

Both arguments may be arrays, and n need not be whole.
"""

from dataclasses import dataclass
from math import inf, sqrt
from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import EPSILON, Floats
from betahat.core.noncentral import f_upper_tail, t_upper_tail
from betahat.core.power.correlation import z_upper_tail


@dataclass(frozen=True, kw_only=True)
class Study:
    """A test at a significance level, waiting for an effect and a sample size."""

    alpha: float
    alternative: str = "two_sided"

    @property
    def least_n(self) -> int:
        return 2

    @property
    def largest_effect(self) -> float:
        return inf

    def n_total(self, n: int) -> int:
        return n

    def power(self, effect: Any, n: Any) -> Floats:
        """The chance of rejecting the null hypothesis."""
        raise NotImplementedError

    def smooth_power(self, effect: Any, n: Any) -> Floats:
        """Power as if people could be divided. It differs only where a group is rounded up."""
        return self.power(effect, n)

    def rough_effect(self, shift: float, n: float) -> float:
        """About the effect that moves a normal test statistic by `shift`, to start a search."""
        return shift / sqrt(n)

    def _toward_alternative(self, effect: Any) -> Any:
        return -effect if self.alternative == "less" else effect

    def _t_power(self, shift: Any, df: Any) -> Floats:
        if self.alternative == "two_sided":
            return self._f_power(shift * shift, 1, df)
        return t_upper_tail(-special.stdtrit(df, self.alpha), df, self._toward_alternative(shift))

    def _f_power(self, noncentrality: Any, df1: int, df2: Any) -> Floats:
        # Past this, more degrees of freedom add less power than they add rounding error: 1e-8.
        df2 = np.minimum(df2, 5e8 * df1)
        # The reciprocal's lower quantile, because 1 - alpha would round a small alpha.
        critical = 1 / special.fdtri(df2, df1, self.alpha)
        return np.maximum(f_upper_tail(critical, df1, df2, noncentrality), self.alpha)


@dataclass(frozen=True, kw_only=True)
class OneMean(Study):
    """A one-sample or paired t-test, as R's `power.t.test(strict = TRUE)`."""

    #: The standard deviation of what is tested, in the units of d: √(2(1 - ρ)) for pairs.
    spread: float = 1.0

    def power(self, effect: Any, n: Any) -> Floats:
        return self._t_power(effect / self.spread * np.sqrt(n), n - 1)

    def rough_effect(self, shift: float, n: float) -> float:
        return shift * self.spread / sqrt(n)


@dataclass(frozen=True, kw_only=True)
class TwoMeans(Study):
    """Student's t-test on groups of n and ratio · n, as `pwr::pwr.t2n.test`."""

    ratio: float = 1.0

    def n_total(self, n: int) -> int:
        return n + int(self._second(n))

    def power(self, effect: Any, n: Any) -> Floats:
        return self._power(effect, n, self._second(n))

    def smooth_power(self, effect: Any, n: Any) -> Floats:
        return self._power(effect, n, np.maximum(self.ratio * n, 2))

    def rough_effect(self, shift: float, n: float) -> float:
        return shift * sqrt((1 + 1 / self.ratio) / n)

    def _second(self, n: Any) -> Any:
        """Rounded up, but not for rounding error: 1.1 · 50 is 55."""
        return np.maximum(np.ceil(self.ratio * n * (1 - 2 * EPSILON)), 2)

    def _power(self, effect: Any, first: Any, second: Any) -> Floats:
        return self._t_power(effect / np.sqrt(1 / first + 1 / second), first + second - 2)


@dataclass(frozen=True, kw_only=True)
class Correlation(Study):
    """The t-test of Pearson's r against zero, under the exact distribution of r."""

    @property
    def least_n(self) -> int:
        return 3

    @property
    def largest_effect(self) -> float:
        return 1 - EPSILON

    def power(self, effect: Any, n: Any) -> Floats:
        is_two_sided = self.alternative == "two_sided"
        t = -special.stdtrit(n - 2, self.alpha / 2 if is_two_sided else self.alpha)
        critical, zeta = np.arcsinh(t / np.sqrt(n - 2)), np.arctanh(effect)
        if not is_two_sided:
            return z_upper_tail(critical, self._toward_alternative(zeta), n)
        both = z_upper_tail(
            critical[..., None], np.multiply.outer(zeta, (1, -1)), np.asarray(n)[..., None]
        )
        power: Floats = np.minimum(both.sum(axis=-1), 1.0)
        return power


@dataclass(frozen=True, kw_only=True)
class Anova(Study):
    """The F test of equal groups' means, for Cohen's f, as `pwr::pwr.anova.test`."""

    groups: int

    def n_total(self, n: int) -> int:
        return n * self.groups

    def power(self, effect: Any, n: Any) -> Floats:
        k = float(self.groups)
        return self._f_power(effect * effect * k * n, self.groups - 1, k * (n - 1))

    def rough_effect(self, shift: float, n: float) -> float:
        return shift / sqrt(n * sqrt(self.groups))


@dataclass(frozen=True, kw_only=True)
class Regression(Study):
    """The F test of some or all of a model's fixed predictors, with noncentrality f² · n."""

    predictors: int
    tested: int

    @property
    def least_n(self) -> int:
        return self.predictors + 2

    def power(self, effect: Any, n: Any) -> Floats:
        return self._f_power(effect * n, self.tested, n - self.predictors - 1)

    def rough_effect(self, shift: float, n: float) -> float:
        return shift * shift * sqrt(self.tested) / n
