"""Logistic regression."""

from typing import Annotated, Literal

from pydantic import Field

from betahat_schemas.base import Block, Maybe, Numbers
from betahat_schemas.data import DataSpec
from betahat_schemas.regression.common import (
    AssumptionTest,
    Coefficient,
    CoefficientBootstrap,
    Collinearity,
    InfluenceCases,
    InfluentialRows,
    TermTest,
    WholeFit,
)
from betahat_schemas.regression.examples import CARS
from betahat_schemas.regression.options import LogisticOptions, ModelText, StandardErrors

UsedEvent = Annotated[str, Field(description="The level whose probability is modelled.")]
UsedEstimator = Annotated[Literal["ml", "firth"], Field(description="The estimator used.")]
UsedThreshold = Annotated[
    float, Field(description="The probability from which a row is classed as an event.")
]


class LogisticCoefficient(Coefficient):
    """One coefficient in log odds, with a Wald z test."""

    odds_ratio: Maybe = Field(description="What the odds are multiplied by, for a unit more.")
    odds_ratio_ci_lower: Maybe = Field(description="The odds ratio's lower limit.")
    odds_ratio_ci_upper: Maybe = Field(description="The odds ratio's upper limit.")
    percent_change: Maybe = Field(description="The change in the odds: 100 · (odds_ratio - 1).")


class LogisticStatistics(Block):
    """How well the model fits."""

    deviance: float = Field(description="Minus twice the log likelihood.")
    null_deviance: float = Field(description="The deviance with no slopes.")
    chi_squared: Maybe = Field(description="The test that every slope is zero.")
    df_model: int = Field(description="The number of slopes.")
    df_residual: int = Field(description="The rows, less the coefficients estimated.")
    p_value: Maybe = Field(description="The χ² test's p-value.")
    log_likelihood: float = Field(description="The log likelihood, without any penalty.")
    aic: float = Field(description="Akaike's criterion; lower is better.")
    bic: float = Field(description="Schwarz's criterion; lower is better.")
    mcfadden: float = Field(description="McFadden's R²: the share of the null deviance explained.")
    cox_snell: float = Field(description="Cox and Snell's R².")
    nagelkerke: float = Field(description="Cox and Snell's R² over its greatest possible value.")
    tjur: float = Field(description="The mean probability of events minus that of non-events.")
    iterations: int = Field(description="The Newton steps taken.")


class RocCurve(Block):
    """The ROC curve, thinned to at most 256 points."""

    threshold: Numbers = Field(description="Probabilities between the fitted ones, ascending.")
    sensitivity: Numbers = Field(description="The share of events at or above each.")
    specificity: Numbers = Field(description="The share of non-events below each.")


class Classification(Block):
    """How well the fitted probabilities class the same rows."""

    threshold: UsedThreshold
    true_positive: int = Field(description="Events classed as events.")
    false_positive: int = Field(description="Non-events classed as events.")
    true_negative: int = Field(description="Non-events classed as non-events.")
    false_negative: int = Field(description="Events classed as non-events.")
    accuracy: float = Field(description="The share of rows classed rightly.")
    sensitivity: float = Field(description="The share of events classed rightly.")
    specificity: float = Field(description="The share of non-events classed rightly.")
    precision: Maybe = Field(description="The share of rows classed as events that are events.")
    brier: float = Field(description="The mean squared error of the probabilities.")
    auc: float = Field(description="The area under the ROC curve. It is never flipped.")
    auc_ci_lower: Maybe = Field(description="DeLong's lower limit.")
    auc_ci_upper: Maybe = Field(description="DeLong's upper limit.")
    discrimination: Literal["poor", "acceptable", "excellent"] = Field(
        description="`acceptable` from an AUC of 0.7, and `excellent` from 0.8."
    )
    best_threshold: float = Field(description="Where sensitivity plus specificity is greatest.")
    roc: RocCurve = Field(description="The ROC curve.")


class LogitLinearity(AssumptionTest):
    """The Box-Tidwell test that the log odds are linear in each continuous predictor."""

    terms: list[str] = Field(description="The predictors that look curved.")
    skipped: list[str] = Field(description="Those not tested, having values of 0 or less.")


class LogisticDiagnostics(Block):
    """Checks of the assumptions."""

    calibration: AssumptionTest = Field(description="The Hosmer-Lemeshow test.")
    linearity: LogitLinearity = Field(description="The Box-Tidwell test.")
    collinearity: Collinearity = Field(description="Variance inflation.")
    influence: InfluentialRows = Field(description="Outlying and influential rows.")


class LogisticFit(WholeFit):
    """A logistic regression."""

    event: UsedEvent
    estimator: UsedEstimator
    ci_method: Literal["profile", "wald"] = Field(description="How the intervals were made.")
    standard_errors: StandardErrors
    coefficients: list[LogisticCoefficient] = Field(description="The coefficient table.")
    fit: LogisticStatistics = Field(description="How well the model fits.")
    terms: list[TermTest] = Field(description="A type II likelihood-ratio test of each term.")
    classification: Classification = Field(description="The classification table and ROC curve.")
    diagnostics: LogisticDiagnostics = Field(description="Checks of the assumptions.")
    cases: InfluenceCases | None = Field(description="If `include` has `cases`.")
    bootstrap: CoefficientBootstrap | None = Field(description="If the request has `bootstrap`.")


class LogisticRegression(LogisticOptions, DataSpec[LogisticFit]):
    """Fit a logistic model.

    Maximum likelihood as R's `glm`, with odds ratios, profile-likelihood intervals, a
    classification table and checks of the fit. Separation is an error that names its terms.
    """

    path = "regression/logistic"
    example = {"data": CARS, "model": "am ~ wt"}

    model: ModelText
