"""The Bayesian t-test."""

from collections.abc import Mapping
from math import sqrt
from typing import Any, ClassVar, Literal

from pydantic import Field

from betahat_schemas.base import Alternative
from betahat_schemas.basics.t_test import GroupSummary, MeansDesign, MeansSpec, TTest
from betahat_schemas.bayes.parts import BayesFactor, CredibleLevel, FactorAtScale, Posterior, Width
from betahat_schemas.data import Sample
from betahat_schemas.explained import Explained, Include


class BayesTTestReply(BayesFactor, Explained):
    """The evidence for an effect, and the posterior of its size."""

    posterior: Posterior = Field(
        description="The posterior of d under the alternative: if one-sided, on that side alone."
    )
    sensitivity: list[FactorAtScale] = Field(
        description="The Bayes factor from a quarter of `prior_scale` to four times it."
    )
    contrast: str = Field(description="What `estimate` is: `a - b`, or the one sample's name.")
    estimate: float = Field(description="The sample's mean, or difference of means.")
    cohens_d: float = Field(description="The estimate minus `null_value`, in standard deviations.")
    statistic: float = Field(description="Student's t, with the variances pooled.")
    df: int = Field(description="Its degrees of freedom.")
    groups: list[GroupSummary] = Field(description="The samples tested.")
    design: MeansDesign
    prior_scale: float = Field(description="The scale of the Cauchy prior on d.")
    null_value: float = Field(description="The value tested against.")
    alternative: Alternative
    confidence_level: CredibleLevel
    sample: Sample | None = Field(description="The rows used; null for summary statistics.")


class BayesTTest(MeansSpec[BayesTTestReply]):
    """Weigh the evidence for and against a difference in means, and estimate Cohen's d.

    The samples are given as for `/v1/t-test`, and two groups' variances are always pooled. Under
    the alternative, d has a Cauchy prior. The Bayes factor is that of `BayesFactor::ttestBF`.
    """

    path = "bayes/t-test"
    example: ClassVar[Mapping[str, Any]] = TTest.example

    prior_scale: Width = Field(
        sqrt(2) / 2, description="The scale of the Cauchy prior: the prior median of |d|."
    )
    equal_variances: Literal[True] = Field(True, description="The variances are always pooled.")
    confidence_level: CredibleLevel = 0.95
    include: Include = []
