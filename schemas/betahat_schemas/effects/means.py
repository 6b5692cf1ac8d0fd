"""Estimated marginal means, and contrasts between them."""

from typing import Literal, Self

from pydantic import Field, model_validator

from betahat_schemas.base import Inference, Maybe
from betahat_schemas.effects.common import At, GridPoint, GridReply, ModelSpec
from betahat_schemas.effects.examples import CARS_MODEL

MeansAdjustment = Literal["tukey", "holm", "bonferroni", "fdr", "none"]


class MarginalMean(Inference):
    """One mean. A logistic model's is a probability, and its test is against one half."""

    at: GridPoint


class MeansContrast(Inference):
    """A difference or weighted sum of means; in log odds for a logistic model."""

    contrast: str = Field(description="A pair, such as `a - b`, or the name that was given.")
    at: GridPoint
    adjust: MeansAdjustment = Field(description="How its family was adjusted.")
    p_adjusted: Maybe = Field(description="The p-value, adjusted within its family.")
    odds_ratio: Maybe = Field(description="For a logistic model, e to the estimate.")
    odds_ratio_ci_lower: Maybe = Field(description="The odds ratio's lower confidence limit.")
    odds_ratio_ci_upper: Maybe = Field(description="The odds ratio's upper confidence limit.")


class MarginalMeansReply(GridReply):
    """Marginal means, and the contrasts that were asked for."""

    adjust: MeansAdjustment = Field(
        description="The adjustment of the pairs, or else of the custom contrasts."
    )
    means: list[MarginalMean] = Field(
        description="The first of `of` changes fastest, and the last of `by` slowest."
    )
    contrasts: list[MeansContrast] = Field(
        description="For each combination of `by` in turn, the pairs and then the custom contrasts."
    )


class MarginalMeans(ModelSpec[MarginalMeansReply]):
    """Estimated marginal means, with pairwise and custom contrasts.

    As R's `emmeans`: other factors are averaged over with equal weights, and numeric variables are
    held at their raw means. `by` gives simple effects. A mean that needs an empty cell is null.

    Within each combination of `by`, the pairs are one family and the custom contrasts another.
    Intervals of contrasts are simultaneous under `tukey` and `bonferroni`.
    """

    path = "marginal-means"
    example = {"fitted_model": CARS_MODEL, "of": ["am"], "pairwise": True}

    of: list[str] = Field(min_length=1, description="The variables whose means are compared.")
    by: list[str] = Field([], description="Variables to give results separately for.")
    at: At = {}
    pairwise: bool = Field(False, description="Whether to compare each pair of means.")
    contrasts: dict[str, list[float]] = Field(
        {}, description="For each name, a weight for each combination of `of`, in the means' order."
    )
    adjust: MeansAdjustment | None = Field(
        None,
        description="By default `tukey` for pairs, and `none` for custom contrasts, to which "
        "`tukey` never applies.",
    )

    @model_validator(mode="after")
    def _tukey_has_pairs(self) -> Self:
        if self.adjust == "tukey" and self.contrasts and not self.pairwise:
            raise ValueError("tukey adjusts only pairs. Set pairwise, or adjust by holm")
        return self
