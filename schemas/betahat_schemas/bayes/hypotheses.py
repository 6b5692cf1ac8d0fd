"""Informative hypotheses about a fitted model's coefficients."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from betahat_schemas.base import Block, Maybe, Spec
from betahat_schemas.bayes.parts import BayesFactor, Evidence, Probabilities, Width, check_one_each
from betahat_schemas.effects.examples import CARS_MODEL
from betahat_schemas.explained import Explained, Include
from betahat_schemas.fitted import FittedModel


class InformativeHypothesis(Block):
    """The support for one hypothesis. All is null if the model cannot estimate it."""

    hypothesis: str = Field(description="The hypothesis, as it was sent.")
    fit: Maybe = Field(
        description="Its probability under the posterior. With equalities, their density times "
        "the probability of the inequalities given them."
    )
    complexity: Maybe = Field(description="The same under the prior.")
    bf_unconstrained: Maybe = Field(
        description="The Bayes factor against no constraints at all: fit over complexity."
    )
    log_bf_unconstrained: Maybe = Field(description="Its natural logarithm.")
    bf_complement: Maybe = Field(
        description="The Bayes factor against the hypothesis being false; null if it is too large "
        "to write. With an equality, the same as `bf_unconstrained`."
    )
    log_bf_complement: Maybe = Field(description="Its natural logarithm.")
    evidence: Evidence = Field(
        description="The grade of `bf_complement`. The alternative is the hypothesis, and the null "
        "its complement."
    )
    prior_probability: float = Field(description="Its probability before the data.")
    posterior_probability: Maybe = Field(
        description="Its probability after the data, if one of those listed is true."
    )


class FactorAtFraction(BayesFactor):
    """A hypothesis' Bayes factor against no constraints, under one width of the prior."""

    hypothesis: str = Field(description="The hypothesis.")
    fraction: float = Field(description="The fraction. A larger one makes the prior narrower.")


class BayesHypothesesReply(Explained):
    """How well the data support each hypothesis."""

    hypotheses: list[InformativeHypothesis] = Field(description="In the order sent.")
    sensitivity: list[FactorAtFraction] = Field(
        description="Each `bf_unconstrained`, from a quarter of `fraction` to four times it."
    )
    fraction: float = Field(description="The multiple of the minimal sample that set the prior.")
    constraint_rank: int = Field(description="J, the rank of all the hypotheses' constraints.")
    n: int = Field(description="The number of rows that the model was fitted to.")
    scale: str = Field(description="The left side of the model's formula.")
    model: str = Field(description="The model's formula.")
    event: str | None = Field(description="The level that a logistic model is about.")


class BayesHypotheses(Spec[BayesHypothesesReply]):
    """Weigh hypotheses about the order and the equality of coefficients.

    A hypothesis joins comparisons with `&`, or chains them: `x > z > 0`, `x = z & w > 0`,
    `-0.1 < x < 0.1`. Coefficients are compared as they stand, so put predictors on one scale
    first, with `scale(x)`. The Bayes factor is the approximate adjusted fractional one of Gu,
    Mulder and Hoijtink (2018), as in R's bain.
    """

    path = "bayes/hypotheses"
    example: ClassVar[Mapping[str, Any]] = {
        "fitted_model": CARS_MODEL,
        "hypotheses": ["wt < 0 & wt:hp > 0", "wt < 0 & wt:hp = 0"],
    }

    fitted_model: FittedModel = Field(description="As a fit returned it.")
    hypotheses: list[str] = Field(
        min_length=1, max_length=100, description="The hypotheses to compare."
    )
    fraction: Width = Field(
        1.0, description="The prior holds the information of J times this many rows."
    )
    prior_probabilities: Probabilities | None = Field(
        None, description="One per hypothesis, summing to 1. Equal by default."
    )
    include: Include = []

    @field_validator("prior_probabilities")
    @classmethod
    def _one_each(cls, priors: list[float] | None, info: ValidationInfo) -> list[float] | None:
        return check_one_each(priors, len(info.data.get("hypotheses", ())))
