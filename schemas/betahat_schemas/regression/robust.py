"""Robust regression."""

from typing import Annotated, Literal

from pydantic import Field

from betahat_schemas.base import Block, Numbers
from betahat_schemas.data import DataSpec
from betahat_schemas.regression.common import Cases, Coefficient, UsedWeights, WholeFit
from betahat_schemas.regression.examples import CARS
from betahat_schemas.regression.options import FitOptions, ModelText, Weights

Loss = Annotated[
    Literal["huber", "bisquare"],
    Field(description="`huber` limits the pull of far rows; `bisquare` takes it down to zero."),
]


class RobustStatistics(Block):
    """How the fit ended."""

    scale: float = Field(description="The median absolute residual over 0.6745.")
    df_residual: int = Field(description="The rows, less the coefficients estimated.")
    iterations: int = Field(description="The steps taken to converge.")


class RobustCases(Cases):
    """A list for each measure, with an item for each row used."""

    weight: Numbers = Field(description="How much the row counts in the end, from 0 to 1.")


class RobustFit(WholeFit):
    """A robust regression."""

    loss: Loss
    weights: UsedWeights
    coefficients: list[Coefficient] = Field(description="The coefficient table, with t tests.")
    fit: RobustStatistics = Field(description="How the fit ended.")
    cases: RobustCases | None = Field(description="If `include` has `cases`.")


class RobustRegression(FitOptions, DataSpec[RobustFit]):
    """Fit a linear model that outliers cannot pull far.

    M-estimation as `MASS::rlm`. It guards against wild outcomes, not against wild predictors.
    """

    path = "regression/robust"
    example = {"data": CARS, "model": "mpg ~ wt + hp", "include": ["cases"]}

    model: ModelText
    loss: Loss = "huber"
    weights: Weights = None
