"""The tests that power can be worked out for."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from betahat_schemas.base import Alternative
from betahat_schemas.basics.t_test import MeansDesign
from betahat_schemas.power.plan import PowerReply, PowerSpec


class TTestPowerReply(PowerReply):
    """The power of a t-test."""

    design: MeansDesign
    alternative: Alternative
    ratio: float = Field(description="The second group's size over the first's.")
    correlation: float | None = Field(description="The correlation within pairs, if one was sent.")


class TTestPower(PowerSpec[TTestPowerReply]):
    """Plan a t-test: send two of `effect_size` (d), `n` and `power`, and get the third.

    `n` is the size of the first group, or the number of pairs or values. Power comes from the
    noncentral t, and counts both tails of a two-sided test.
    """

    path = "power/t-test"
    example: ClassVar[Mapping[str, Any]] = {"effect_size": 0.5, "power": 0.8}

    effect_size: float | None = Field(None, ge=-1e100, le=1e100, description="Cohen's d.")
    design: MeansDesign = "independent"
    alternative: Alternative = "two_sided"
    ratio: float = Field(
        1.0,
        ge=1e-3,
        le=1e3,
        description="For independent groups: the second has `ratio` · `n`, rounded up.",
    )
    correlation: float | None = Field(
        None,
        ge=-1,
        lt=1,
        description="For pairs: their correlation ρ, which turns d into d / √(2(1 - ρ)). If "
        "absent, d is already in standard deviations of the differences.",
    )

    @model_validator(mode="after")
    def _options_fit_design(self) -> Self:
        if self.ratio != 1 and self.design != "independent":
            raise ValueError("ratio applies only to the design 'independent'")
        if self.correlation is not None and self.design != "paired":
            raise ValueError("correlation applies only to the design 'paired'")
        return self


class CorrelationPowerReply(PowerReply):
    """The power of a test of a correlation."""

    alternative: Alternative


class CorrelationPower(PowerSpec[CorrelationPowerReply]):
    """Plan a test of a correlation: send two of `effect_size` (r), `n` and `power`.

    Power comes from the exact distribution of r under a bivariate normal, not from Fisher's z.
    """

    path = "power/correlation"
    example: ClassVar[Mapping[str, Any]] = {"effect_size": 0.3, "power": 0.8}

    effect_size: float | None = Field(None, gt=-1, lt=1, description="The true correlation.")
    alternative: Alternative = "two_sided"


class AnovaPowerReply(PowerReply):
    """The power of a one-way ANOVA."""

    groups: int = Field(description="The number of groups.")
    eta_squared: float = Field(description="The effect size as η², f² / (1 + f²).")


class AnovaPower(PowerSpec[AnovaPowerReply]):
    """Plan a one-way ANOVA: send two of `effect_size` (f), `n` (per group) and `power`.

    `eta_squared` may stand in for `effect_size`. The groups are of equal size.
    """

    path = "power/anova"
    example: ClassVar[Mapping[str, Any]] = {"groups": 4, "effect_size": 0.25, "power": 0.8}
    other_measure = "eta_squared"

    effect_size: float | None = Field(None, ge=0, le=1e100, description="Cohen's f.")
    eta_squared: float | None = Field(None, ge=0, lt=1, description="η², in place of f.")
    groups: int = Field(ge=2, le=10_000, description="The number of groups.")


class RegressionPowerReply(PowerReply):
    """The power of an F test in a linear regression."""

    predictors: int = Field(description="The predictors in the full model.")
    tested_predictors: int = Field(description="How many of them are tested.")


class RegressionPower(PowerSpec[RegressionPowerReply]):
    """Plan a regression: send two of `effect_size` (f²), `n` (the total) and `power`.

    The test is of the whole model, or of `tested_predictors` added to the rest. `r_squared` may
    stand in for `effect_size`, with `delta_r_squared` if only some predictors are tested.
    """

    path = "power/regression"
    example: ClassVar[Mapping[str, Any]] = {"predictors": 3, "effect_size": 0.15, "power": 0.8}
    other_measure = "r_squared"

    effect_size: float | None = Field(None, ge=0, le=1e100, description="Cohen's f².")
    r_squared: float | None = Field(
        None, ge=0, lt=1, description="The full model's R², in place of f²."
    )
    delta_r_squared: float | None = Field(
        None, ge=0, lt=1, description="What the tested predictors add to R²: f² = ΔR² / (1 - R²)."
    )
    predictors: int = Field(
        ge=1,
        le=10_000,
        description="The full model's coefficients besides the intercept; a factor with k levels "
        "counts as k - 1.",
    )
    tested_predictors: int | None = Field(
        None, ge=1, description="How many of them are tested. All, by default."
    )

    @model_validator(mode="after")
    def _block_fits_model(self) -> Self:
        tested, added = self.tested_predictors or self.predictors, self.delta_r_squared
        if tested > self.predictors:
            raise ValueError("tested_predictors cannot exceed predictors, which includes them")
        if self.r_squared is None:
            if added is not None:
                raise ValueError("delta_r_squared needs r_squared, that of the full model")
        elif added is None:
            if tested < self.predictors:
                raise ValueError(
                    "r_squared is the full model's. To test only some predictors, also send "
                    "delta_r_squared, which is what they add to it"
                )
        elif added > self.r_squared:
            raise ValueError("delta_r_squared cannot exceed r_squared, which includes it")
        elif added < self.r_squared and tested == self.predictors:
            raise ValueError("delta_r_squared needs tested_predictors, fewer than predictors")
        return self
