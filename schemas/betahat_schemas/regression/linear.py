"""Linear regression."""

from typing import Literal

from pydantic import Field

from betahat_schemas.base import Block, Maybe, Maybes, Numbers
from betahat_schemas.bootstrap import BootstrapEntry
from betahat_schemas.data import DataSpec
from betahat_schemas.regression.common import (
    AssumptionTest,
    Coefficient,
    CoefficientBootstrap,
    Collinearity,
    InfluenceCases,
    InfluentialRows,
    TermTest,
    UsedWeights,
    WholeFit,
)
from betahat_schemas.regression.examples import CARS
from betahat_schemas.regression.options import LinearOptions, ModelText, StandardErrors


class LinearCoefficient(Coefficient):
    """One coefficient, with a t test. The effect sizes are null for the intercept."""

    standardized: Maybe = Field(description="It, with the outcome and numeric variables z-scored.")
    standardized_ci_lower: Maybe = Field(description="The lower limit of `standardized`.")
    standardized_ci_upper: Maybe = Field(description="The upper limit of `standardized`.")
    partial_r_squared: Maybe = Field(description="Its share of what the others leave unexplained.")
    semipartial_r_squared: Maybe = Field(description="What R² would lose without it.")
    zero_order_r: Maybe = Field(description="Its column's plain correlation with the outcome.")


class LinearStatistics(Block):
    """How well the model fits."""

    r: float = Field(description="The multiple correlation.")
    r_squared: float = Field(description="The share of the outcome's variation explained.")
    adj_r_squared: float = Field(description="R², adjusted for the number of slopes.")
    r_squared_ci_lower: Maybe = Field(description="The lower limit of the population R².")
    r_squared_ci_upper: Maybe = Field(description="The upper limit of the population R².")
    r_squared_ci_level: Maybe = Field(
        description="That interval's level: 2 · confidence_level - 1, to match the F test."
    )
    f_statistic: Maybe = Field(description="The test that every slope is zero.")
    df_model: int = Field(description="The number of slopes.")
    df_residual: int = Field(description="The rows, less the coefficients estimated.")
    p_value: Maybe = Field(description="The F test's p-value.")
    residual_se: float = Field(description="The estimated standard deviation of the errors.")
    ss_model: float = Field(description="The sum of squares explained.")
    ss_residual: float = Field(description="The sum of squares left.")
    ss_total: float = Field(description="The sum of those two.")
    ms_model: Maybe = Field(description="`ss_model` over `df_model`.")
    ms_residual: float = Field(description="`ss_residual` over `df_residual`.")
    residual_quartiles: Numbers = Field(
        description="The minimum, three quartiles and maximum of the √w-scaled residuals."
    )
    log_likelihood: Maybe = Field(description="The normal log likelihood.")
    aic: Maybe = Field(description="Akaike's criterion; lower is better.")
    bic: Maybe = Field(description="Schwarz's criterion; lower is better.")
    cohens_f2: Maybe = Field(description="R² / (1 - R²).")
    chance_r_squared: float = Field(description="The R² that unrelated predictors would average.")
    predicted_r_squared: Maybe = Field(description="R² when each row is left out in turn (PRESS).")
    centered: bool = Field(description="False if the design spans no constant: R² is about zero.")


class LinearTerm(TermTest):
    """One row of the analysis of variance."""

    sum_sq: Maybe = Field(description="The term's sum of squares.")
    eta_squared: Maybe = Field(description="That, as a share of `ss_total`.")
    partial_eta_squared: Maybe = Field(description="That, as a share of itself and `ss_residual`.")


class LinearDiagnostics(Block):
    """Checks of the assumptions."""

    linearity: AssumptionTest = Field(description="Ramsey's RESET.")
    homoscedasticity: AssumptionTest = Field(description="The studentized Breusch-Pagan test.")
    normality: AssumptionTest = Field(description="Shapiro-Wilk; Jarque-Bera above 5,000 rows.")
    independence: AssumptionTest = Field(description="Durbin-Watson, in the order of the rows.")
    collinearity: Collinearity = Field(description="Variance inflation.")
    influence: InfluentialRows = Field(description="Outlying and influential rows.")


class LinearCases(InfluenceCases):
    """A list for each measure, with an item for each row used."""

    studentized_residual: Maybes = Field(description="Standardized by a fit without the row.")
    dffits: Maybes = Field(description="How far the row moves its own fit, in standard errors.")
    dfbetas: dict[str, Maybes] = Field(description="How far it moves each coefficient, likewise.")


class LinearBootstrap(CoefficientBootstrap):
    """The bootstrap of a linear model."""

    r_squared: BootstrapEntry = Field(description="The entry for R².")


class LinearFit(WholeFit):
    """A linear regression."""

    weights: UsedWeights
    standard_errors: StandardErrors
    sum_of_squares: Literal[1, 2, 3] = Field(description="The type of the tests in `terms`.")
    coefficients: list[LinearCoefficient] = Field(description="The coefficient table.")
    fit: LinearStatistics = Field(description="How well the model fits.")
    terms: list[LinearTerm] = Field(description="The analysis of variance.")
    diagnostics: LinearDiagnostics = Field(description="Checks of the assumptions.")
    cases: LinearCases | None = Field(description="If `include` has `cases`.")
    bootstrap: LinearBootstrap | None = Field(description="If the request has `bootstrap`.")


class LinearRegression(LinearOptions, DataSpec[LinearFit]):
    """Fit a linear model.

    Least squares as R's `lm`, with effect sizes, an analysis of variance, and a verdict on each
    assumption. Robust errors and the bootstrap are options.
    """

    path = "regression/linear"
    example = {"data": CARS, "model": "mpg ~ wt + hp"}

    model: ModelText
