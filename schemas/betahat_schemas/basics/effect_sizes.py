"""Converting effect sizes."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from betahat_schemas.base import Maybe, Reply, Spec

Magnitude = Annotated[
    Literal["negligible", "small", "medium", "large"],
    Field(
        description="Cohen's word for the effect: small, medium and large start at d = .2, .5, "
        ".8; r = .1, .3, .5; η² = .01, .06, .14."
    ),
]


class EffectSizesReply(Reply):
    """One effect in every measure. A measure that is infinite is null."""

    d: Maybe = Field(description="Cohen's d, for two groups of equal size.")
    r: float = Field(description="The correlation, d / √(d² + 4).")
    eta_squared: float = Field(description="The share of variance between groups.")
    f: Maybe = Field(description="Cohen's f, √(η² / (1 - η²)).")
    r_squared: float = Field(description="The share of variance explained.")
    f2: Maybe = Field(description="Cohen's f², R² / (1 - R²).")
    odds_ratio: Maybe = Field(description="The odds ratio.")
    log_odds: Maybe = Field(description="Its natural logarithm, d · π / √3.")
    percent_change: Maybe = Field(description="The change in the odds, 100 · (odds ratio - 1).")
    magnitude: Magnitude


class EffectSizes(Spec[EffectSizesReply]):
    """Convert one effect size into all the others.

    Send exactly one measure, or `means` with `pooled_sd`. Going between d and the measures of
    variance assumes two groups of equal size, and going to or from odds a logistic outcome.
    """

    path = "effect-sizes"
    example: ClassVar[Mapping[str, Any]] = {"d": 0.5}

    d: float | None = Field(None, description="Cohen's d.")
    r: float | None = Field(None, ge=-1, le=1, description="A correlation.")
    eta_squared: float | None = Field(None, ge=0, le=1, description="η², from an ANOVA.")
    f: float | None = Field(None, ge=0, description="Cohen's f.")
    r_squared: float | None = Field(None, ge=0, le=1, description="R², from a regression.")
    f2: float | None = Field(None, ge=0, description="Cohen's f².")
    odds_ratio: float | None = Field(None, gt=0, description="An odds ratio.")
    log_odds: float | None = Field(None, description="The natural logarithm of an odds ratio.")
    means: list[float] | None = Field(
        None, min_length=2, max_length=2, description="Two means: the first minus the second."
    )
    pooled_sd: float | None = Field(None, gt=0, description="The standard deviation for `means`.")

    @model_validator(mode="after")
    def _one_measure(self) -> Self:
        if (self.means is None) != (self.pooled_sd is None):
            raise ValueError("Send means and pooled_sd together")
        measures = {name: value for name, value in self if name != "pooled_sd"}
        if sum(value is not None for value in measures.values()) != 1:
            raise ValueError(f"Send exactly one of {', '.join(measures)}")
        return self
