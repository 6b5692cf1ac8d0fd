"""Screening for outliers."""

from typing import Annotated

from pydantic import Field

from betahat_schemas.base import Block, Integers, Maybe, Request
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.explained import Explained
from betahat_schemas.regression.examples import CARS
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit
from betahat_schemas.regression.options import LinearOptions, LogisticOptions, ModelText

MinVotes = Annotated[int, Field(ge=1, le=3, description="How many rules must flag a row.")]


class Cutoffs(Request):
    """Cut-offs to use instead of the usual ones. k counts the slopes."""

    mahalanobis: float | None = Field(None, gt=0, description="By default, χ² at p = .001.")
    leverage: float | None = Field(None, gt=0, description="By default, (2k + 2) / n.")
    cooks_distance: float | None = Field(None, gt=0, description="By default, 4 / (n - k - 1).")


class OutlierRule(Block):
    """What one rule flags."""

    cutoff: Maybe = Field(description="Rows above this are flagged; null if the rule cannot run.")
    count: int = Field(description="How many are.")
    rows: Integers = Field(description="Their numbers.")


class OutlierRules(Block):
    """The three rules."""

    mahalanobis: OutlierRule = Field(description="Squared distance over the numeric variables.")
    leverage: OutlierRule = Field(description="Unusual predictors.")
    cooks_distance: OutlierRule = Field(description="Influence on the fit.")


class Screening(Explained):
    """What every screening reports."""

    sample: Sample = Field(description="The rows that were screened.")
    min_votes: MinVotes
    rules: OutlierRules = Field(description="What each rule flags.")
    vote_counts: Integers = Field(description="How many rows have 0, 1, 2 and 3 votes.")
    flagged_rows: Integers = Field(description="The rows with at least `min_votes` votes.")


class LinearScreening(Screening):
    """A linear model with and without its outliers."""

    with_outliers: LinearFit = Field(description="The fit to all rows.")
    without_outliers: LinearFit | None = Field(
        description="The fit without the flagged rows; null, with a warning, if there is none."
    )


class LogisticScreening(Screening):
    """A logistic model with and without its outliers."""

    with_outliers: LogisticFit = Field(description="The fit to all rows.")
    without_outliers: LogisticFit | None = Field(
        description="The fit without the flagged rows; null, with a warning, if there is none."
    )


class ScreeningOptions(Request):
    """What a screening takes."""

    model: ModelText
    min_votes: MinVotes = 2
    cutoffs: Cutoffs | None = Field(None, description="Cut-offs to use instead of the usual ones.")


class ScreenLinear(ScreeningOptions, LinearOptions, DataSpec[LinearScreening]):
    """Find a linear model's outliers, and fit it with and without them.

    Mahalanobis distance, leverage and Cook's distance each cast a vote.
    """

    path = "regression/linear/outliers"
    example = {"data": CARS, "model": "mpg ~ wt + hp"}


class ScreenLogistic(ScreeningOptions, LogisticOptions, DataSpec[LogisticScreening]):
    """Find a logistic model's outliers, and fit it with and without them.

    Mahalanobis distance, leverage and Cook's distance each cast a vote.
    """

    path = "regression/logistic/outliers"
    example = {"data": CARS, "model": "am ~ mpg"}
