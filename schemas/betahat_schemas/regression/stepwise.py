"""Stepwise selection."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from betahat_schemas.base import Block, Maybe, Request
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.explained import Explained
from betahat_schemas.regression.examples import CARS
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit
from betahat_schemas.regression.options import LinearOptions, LogisticOptions, ModelText

Direction = Annotated[
    Literal["both", "backward", "forward"],
    Field(description="`both` and `backward` start from the full model, `forward` from none."),
]
Criterion = Annotated[Literal["aic", "bic", "p_value"], Field(description="What decides a move.")]
ToEnter = Annotated[float, Field(gt=0, le=1, description="By `p_value`, a term enters below it.")]
ToRemove = Annotated[float, Field(gt=0, le=1, description="By `p_value`, a term leaves above it.")]


class StepwiseStep(Block):
    """One term added or dropped."""

    action: Literal["add", "drop"] = Field(description="Which way the term moved.")
    term: str = Field(description="The term.")
    df: int = Field(description="Its degrees of freedom.")
    statistic: Maybe = Field(description="Its F or χ², in the model that has it.")
    p_value: Maybe = Field(description="That test's p-value.")
    aic: Maybe = Field(description="The AIC after the step.")
    bic: Maybe = Field(description="The BIC after the step.")


class Selection(Explained):
    """What every stepwise selection reports."""

    sample: Sample = Field(description="The rows that every model used.")
    scope: str = Field(description="The largest model, with every term written out.")
    direction: Direction
    criterion: Criterion
    p_enter: ToEnter
    p_remove: ToRemove
    steps: list[StepwiseStep] = Field(description="The moves, in order.")
    selected: list[str] = Field(description="The terms chosen, in the scope's order.")


class LinearSelection(Selection):
    """A linear model, chosen step by step."""

    final: LinearFit = Field(description="The chosen model's whole fit.")


class LogisticSelection(Selection):
    """A logistic model, chosen step by step."""

    final: LogisticFit = Field(description="The chosen model's whole fit.")


class StepwiseOptions(Request):
    """What a stepwise selection takes."""

    model: ModelText
    direction: Direction = "both"
    criterion: Criterion = "aic"
    p_enter: ToEnter = 0.05
    p_remove: ToRemove = 0.10
    keep: list[str] = Field([], description="Terms that stay in every model, with their margins.")

    @model_validator(mode="after")
    def _settles(self) -> Self:
        if (
            self.criterion == "p_value"
            and self.direction == "both"
            and self.p_enter > self.p_remove
        ):
            raise ValueError("p_enter must not exceed p_remove, or a term would enter and leave")
        return self


class StepwiseLinear(StepwiseOptions, LinearOptions, DataSpec[LinearSelection]):
    """Choose a linear model's terms step by step.

    As R's `step`, among the terms of `model`. The chosen model's p-values are too small.
    """

    path = "regression/linear/stepwise"
    example = {"data": CARS, "model": "mpg ~ wt + hp + am"}


class StepwiseLogistic(StepwiseOptions, LogisticOptions, DataSpec[LogisticSelection]):
    """Choose a logistic model's terms step by step.

    As R's `step`, among the terms of `model`. The chosen model's p-values are too small.
    """

    path = "regression/logistic/stepwise"
    example = {"data": CARS, "model": "am ~ wt + mpg", "direction": "forward"}
