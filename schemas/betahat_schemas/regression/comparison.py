"""Hierarchical regression: comparing models."""

from typing import Annotated

from pydantic import Field

from betahat_schemas.base import Block, Maybe, Request
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.explained import Explained
from betahat_schemas.regression.examples import CARS
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit
from betahat_schemas.regression.options import LinearOptions, LogisticOptions, ModelText

AkaikeWeight = Annotated[
    Maybe, Field(description="The model's share of the support among these models, by AIC.")
]


class ComparedLinearFit(LinearFit):
    """A linear regression among others."""

    akaike_weight: AkaikeWeight


class ComparedLogisticFit(LogisticFit):
    """A logistic regression among others."""

    akaike_weight: AkaikeWeight


class ComparisonStep(Block):
    """A model against the one before it."""

    nested: bool = Field(description="Whether one model contains the other. If not, no test.")
    df: int = Field(description="The coefficients added; negative if they are removed.")
    df_residual: int = Field(description="The larger model's residual df; an F's denominator.")
    statistic: Maybe = Field(description="F for linear models, and χ² for logistic ones.")
    p_value: Maybe = Field(description="The test's p-value.")
    delta_aic: Maybe = Field(description="The change in AIC; negative favours the later model.")
    delta_bic: Maybe = Field(description="The change in BIC.")


class LinearComparisonStep(ComparisonStep):
    """A linear model against the one before it."""

    sum_sq: float = Field(description="The fall in the residual sum of squares.")
    delta_r_squared: Maybe = Field(description="The rise in R²; null if only one is centred.")


class LinearComparison(Explained):
    """Linear models, compared on the same rows."""

    sample: Sample = Field(description="The rows that every model used.")
    models: list[ComparedLinearFit] = Field(description="Each model's whole fit.")
    steps: list[LinearComparisonStep] = Field(description="Each model against the one before.")


class LogisticComparison(Explained):
    """Logistic models, compared on the same rows."""

    sample: Sample = Field(description="The rows that every model used.")
    models: list[ComparedLogisticFit] = Field(description="Each model's whole fit.")
    steps: list[ComparisonStep] = Field(description="Each model against the one before.")


class CompareOptions(Request):
    """What a comparison takes."""

    models: list[ModelText] = Field(
        min_length=2,
        max_length=100,
        description="Models of one outcome. After the first, `~ . + g` updates the one before.",
    )


class CompareLinear(CompareOptions, LinearOptions, DataSpec[LinearComparison]):
    """Compare linear models, block by block.

    Hierarchical regression: each model is tested against the one before, as R's `anova`.
    """

    path = "regression/linear/compare"
    example = {"data": CARS, "models": ["mpg ~ wt", "~ . + hp", "~ . + wt:hp"]}


class CompareLogistic(CompareOptions, LogisticOptions, DataSpec[LogisticComparison]):
    """Compare logistic models, block by block.

    Hierarchical regression: each model is tested against the one before, as R's `anova`.
    """

    path = "regression/logistic/compare"
    example = {"data": CARS, "models": ["am ~ wt", "~ . + hp"]}
