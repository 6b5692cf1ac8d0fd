"""The posterior of a mean."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from betahat_schemas.base import Block, Numbers, Request
from betahat_schemas.bayes.parts import CredibleLevel, Posterior
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.explained import Explained, Include

Place = Annotated[float, Field(ge=-1e70, le=1e70)]
Spread = Annotated[float, Field(gt=0, le=1e70)]


class NormalPrior(Request):
    """A normal prior."""

    mean: Place = Field(description="The most probable value, before the data.")
    sd: Spread = Field(description="The prior's standard deviation.")


class UniformPrior(Request):
    """A flat prior between two limits."""

    lower: Place = Field(description="The lowest possible value.")
    upper: Place = Field(description="The highest possible value.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.lower >= self.upper:
            raise ValueError("lower must be below upper")
        return self


class MeanCurves(Block):
    """Three densities of the mean, to draw as lines."""

    x: Numbers = Field(description="Values of the mean, ascending; closer where a curve is narrow.")
    prior: Numbers = Field(description="The prior density.")
    likelihood: Numbers = Field(description="The likelihood, scaled to an area of 1.")
    posterior: Numbers = Field(description="The posterior density.")


class BayesMeanReply(Explained):
    """What to believe about a mean, after the data."""

    posterior: Posterior = Field(description="The posterior of the mean.")
    curves: MeanCurves = Field(description="The prior, the likelihood and the posterior.")
    estimate: float = Field(description="The sample mean, at which the likelihood peaks.")
    std_error: float = Field(description="`sigma`, or the sample's SD, over the square root of n.")
    prior: NormalPrior | UniformPrior = Field(description="The prior used.")
    sigma: float | None = Field(description="The standard deviation taken as known, if any.")
    confidence_level: CredibleLevel
    sample: Sample = Field(description="The rows used.")


class BayesMean(DataSpec[BayesMeanReply]):
    """Update a prior for the mean of a normal variable, and get the three curves that show it.

    The prior is normal, `{"mean": 6, "sd": 0.5}`, or flat, `{"lower": 0, "upper": 10}`. Without
    `sigma`, the standard deviation is unknown, with the prior 1/σ, and is integrated out.
    """

    path = "bayes/mean"
    example: ClassVar[Mapping[str, Any]] = {
        "data": {"hours": [7.2, 6.4, 8.1, 5.9, 6.8, 7.5, 6.2, 7.0]},
        "outcome": "hours",
        "prior": {"mean": 8, "sd": 0.5},
    }

    outcome: str = Field(description="The numeric column whose mean is estimated.")
    prior: NormalPrior | UniformPrior = Field(description="The prior of the mean.")
    sigma: Spread | None = Field(None, description="The outcome's standard deviation, if known.")
    confidence_level: CredibleLevel = 0.95
    include: Include = []
