"""From Bayes factors to probabilities."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from betahat_schemas.base import Numbers, Reply, Spec
from betahat_schemas.bayes.parts import Probabilities, check_one_each


class BayesProbabilitiesReply(Reply):
    """How probable each hypothesis is, if one of them is true."""

    posterior_probabilities: Numbers = Field(description="Each one's probability after the data.")
    prior_probabilities: Numbers = Field(description="Each one's probability before the data.")


class BayesProbabilities(Spec[BayesProbabilitiesReply]):
    """Turn Bayes factors into posterior probabilities.

    Give every hypothesis' Bayes factor against the same one. If that one is a candidate too, list
    it with the factor 1: BF₁₀ = 6 is `[6, 1]`.
    """

    path = "bayes/probabilities"
    example: ClassVar[Mapping[str, Any]] = {"bayes_factors": [6, 2.5, 1]}

    bayes_factors: list[Annotated[float, Field(ge=0)]] = Field(
        min_length=2,
        max_length=100_000,
        description="Each hypothesis' Bayes factor against any one hypothesis.",
    )
    prior_probabilities: Probabilities | None = Field(
        None, description="One per Bayes factor, summing to 1. Equal by default."
    )

    @field_validator("prior_probabilities")
    @classmethod
    def _one_each(cls, priors: list[float] | None, info: ValidationInfo) -> list[float] | None:
        return check_one_each(priors, len(info.data.get("bayes_factors", ())))

    @model_validator(mode="after")
    def _something_is_possible(self) -> Self:
        priors = self.prior_probabilities or [1.0] * len(self.bayes_factors)
        if not any(map(min, self.bayes_factors, priors)):
            raise ValueError("Some hypothesis needs a Bayes factor and a prior above zero")
        return self
