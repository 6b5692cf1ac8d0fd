"""The Bayesian test of a correlation."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from betahat_schemas.base import Alternative
from betahat_schemas.bayes.parts import BayesFactor, CredibleLevel, Posterior, Width
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.explained import Explained, Include


class FactorAtWidth(BayesFactor):
    """The Bayes factor under one width of the prior."""

    prior_width: float = Field(description="The width of the prior.")


class BayesCorrelationReply(BayesFactor, Explained):
    """The evidence for a correlation, and the posterior of its size."""

    posterior: Posterior = Field(
        description="The posterior of ρ under the alternative: if one-sided, on that side alone."
    )
    sensitivity: list[FactorAtWidth] = Field(
        description="The Bayes factor from a quarter of `prior_width` to four times it."
    )
    r: float | None = Field(description="Pearson's correlation in the sample.")
    n: int = Field(description="The number of pairs.")
    prior_width: float = Field(description="The width of the stretched beta prior on ρ.")
    alternative: Alternative
    confidence_level: CredibleLevel
    sample: Sample | None = Field(description="The rows used; null for summary statistics.")


class BayesCorrelation(DataSpec[BayesCorrelationReply]):
    """Weigh the evidence for and against a Pearson correlation, and estimate it.

    Send `data` with `x` and `y`, or `r` and `n`. The Bayes factor is the exact one of Ly,
    Verhagen and Wagenmakers (2016), for bivariate normal data.
    """

    path = "bayes/correlation"
    example: ClassVar[Mapping[str, Any]] = {"r": 0.42, "n": 40}
    needs_data = False

    x: str | None = Field(None, description="A numeric column.")
    y: str | None = Field(None, description="The column to correlate it with.")
    r: float | None = Field(None, ge=-1, le=1, description="A correlation, in place of `data`.")
    n: int | None = Field(None, ge=3, le=10**12, description="The number of pairs behind `r`.")
    prior_width: Width = Field(
        1.0,
        description="κ in the prior Beta(1/κ, 1/κ), stretched over -1 to 1. At 1 it is flat; "
        "below that it favours small correlations.",
    )
    alternative: Alternative = "two_sided"
    confidence_level: CredibleLevel = 0.95
    include: Include = []

    @property
    def uses_summaries(self) -> bool:
        return self.r is not None

    @model_validator(mode="after")
    def _columns_or_summary(self) -> Self:
        given = {name for name in ("x", "y", "r", "n") if getattr(self, name) is not None}
        if given not in ({"x", "y"}, {"r", "n"}):
            raise ValueError("Send either data with x and y, or r and n")
        if self.x is not None and self.x == self.y:
            raise ValueError("x and y must be two different columns")
        return self
