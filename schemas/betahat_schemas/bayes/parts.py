"""What Bayesian requests and replies have in common."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from betahat_schemas.base import Block, Maybe

CredibleLevel = Annotated[
    float,
    Field(gt=0, lt=1, description="The probability in every credible interval, between 0 and 1."),
]
#: The scale or width of a prior.
Width = Annotated[float, Field(ge=1e-6, le=1e6)]

Evidence = Annotated[
    Literal[
        "extreme_for_null",
        "very_strong_for_null",
        "strong_for_null",
        "moderate_for_null",
        "anecdotal_for_null",
        "none",
        "anecdotal_for_alternative",
        "moderate_for_alternative",
        "strong_for_alternative",
        "very_strong_for_alternative",
        "extreme_for_alternative",
    ]
    | None,
    Field(
        description="The side that the Bayes factor favours, and how much: anecdotal below 3, "
        "then moderate, strong from 10, very strong from 30 and extreme from 100."
    ),
]


def _summing_to_one(probabilities: list[float]) -> list[float]:
    total = sum(probabilities)
    if abs(total - 1) > 0.0201:
        raise ValueError(f"Probabilities must sum to 1, but these sum to {total:.6g}")
    return [probability / total for probability in probabilities]


#: Rounded probabilities, such as three of 0.33, are rescaled to sum to exactly 1.
Probabilities = Annotated[
    list[Annotated[float, Field(ge=0, le=1)]], AfterValidator(_summing_to_one)
]


def check_one_each(probabilities: list[float] | None, count: int) -> list[float] | None:
    """Refuse prior probabilities that are not one per hypothesis."""
    if probabilities is not None and count and len(probabilities) != count:
        raise ValueError(f"Give one probability for each of the {count} hypotheses")
    return probabilities


class Posterior(Block):
    """A posterior distribution, in summary."""

    mean: Maybe = Field(description="The posterior mean.")
    sd: Maybe = Field(description="The posterior standard deviation.")
    median: Maybe = Field(description="The posterior median.")
    ci_lower: Maybe = Field(description="The lower limit of the credible interval.")
    ci_upper: Maybe = Field(description="The upper limit. The two tails are equally probable.")


class BayesFactor(Block):
    """How much more probable the data are under the alternative than under the null."""

    log_bf10: Maybe = Field(description="The natural logarithm of the Bayes factor.")
    bf10: Maybe = Field(description="The Bayes factor; null if it is too large to write.")
    evidence: Evidence


class FactorAtScale(BayesFactor):
    """The Bayes factor under one scale of the prior."""

    prior_scale: float = Field(description="The scale of the prior.")
