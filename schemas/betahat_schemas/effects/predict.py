"""Predictions for new rows."""

from typing import Literal, Self

from pydantic import Field, model_validator

from betahat_schemas.base import Block, ConfidenceLevel, Integers, Maybes, Reply, Request
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.effects.common import ModelScale
from betahat_schemas.effects.examples import CARS_MODEL
from betahat_schemas.fitted import Family, FittedModel


class Equation(Request):
    """A model given by its coefficients. It has no covariance, and so gives no intervals."""

    family: Family = "linear"
    intercept: float = Field(0.0, description="The linear predictor where every column is 0.")
    slopes: dict[str, float] = Field({}, description="The coefficient of each numeric column.")


class Predictions(Block):
    """A list for each measure, with an item for each row sent: null if it was dropped."""

    row: Integers = Field(description="The row's number in the request.")
    estimate: Maybes = Field(description="The predicted outcome, or the event's probability.")
    std_error: Maybes = Field(description="Its standard error; null for an equation.")
    ci_lower: Maybes = Field(description="The lower confidence limit for the mean of such rows.")
    ci_upper: Maybes = Field(description="The upper confidence limit for the mean of such rows.")
    pi_lower: Maybes = Field(
        description="The lower prediction limit for one such row; null for a logistic model."
    )
    pi_upper: Maybes = Field(description="The upper prediction limit for one such row.")
    extrapolated: list[bool | None] = Field(
        description="Whether a number lies outside the range that its column had in the fit."
    )


class PredictReply(ModelScale, Reply):
    """Predictions, with their intervals."""

    sample: Sample = Field(description="Which rows had every value that the model needs.")
    predictions: Predictions = Field(description="The predictions.")


class Predict(DataSpec[PredictReply]):
    """Predict new rows from a fitted model, or from an equation.

    The rows are read as the fitted ones were: with the same levels (by value or by label), missing
    codes and date formats. A linear model gives confidence and prediction intervals, as R's
    `predict.lm`. A logistic model gives probabilities, with intervals made on the logit scale.

    The prediction interval of a weighted fit uses each row's weight if the data has that column,
    and a weight of 1 otherwise.
    """

    path = "predict"
    example = {"fitted_model": CARS_MODEL, "data": {"wt": [2.5, 6], "hp": [110, 180], "am": [1, 0]}}

    fitted_model: FittedModel | None = Field(None, description="As a fit returned it.")
    equation: Equation | None = Field(None, description="Coefficients, in place of a fitted model.")
    on_unknown_level: Literal["error", "missing"] = Field(
        "error", description="Whether a level that the fit never saw is refused, or gives null."
    )
    confidence_level: ConfidenceLevel = 0.95

    @model_validator(mode="after")
    def _one_model(self) -> Self:
        if (self.fitted_model is None) == (self.equation is None):
            raise ValueError("Send exactly one of fitted_model and equation")
        return self
