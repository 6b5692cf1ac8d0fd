"""Cross-validation."""

from typing import Annotated, Literal

from pydantic import Field

from betahat_schemas.base import Block, Maybe, Request, Seed
from betahat_schemas.data import DataSpec, Sample
from betahat_schemas.explained import Explained
from betahat_schemas.regression.common import UsedWeights
from betahat_schemas.regression.examples import CARS
from betahat_schemas.regression.logistic import UsedEstimator, UsedEvent, UsedThreshold
from betahat_schemas.regression.options import LinearOptions, LogisticOptions, ModelText


class GivenFolds(Request):
    """Folds that the data holds."""

    column: str = Field(description="The column that names each row's fold.")


class LinearAccuracy(Block):
    """How close predictions of a number are."""

    rmse: Maybe = Field(description="The root mean squared error.")
    mae: Maybe = Field(description="The mean absolute error.")
    r_squared: Maybe = Field(description="The share of squares about the overall mean explained.")


class LogisticAccuracy(Block):
    """How good predicted probabilities are."""

    log_loss: Maybe = Field(description="The mean of minus the log probability of what happened.")
    brier: Maybe = Field(description="The mean squared error of the probabilities.")
    auc: Maybe = Field(description="The area under the ROC curve.")
    accuracy: Maybe = Field(description="The share of rows classed rightly at the threshold.")


class Fold(Block):
    """One set of held-out rows."""

    repeat: int = Field(description="The repetition, from 0.")
    fold: int = Field(description="The fold, from 0; for a column, in the order of its levels.")
    n: int = Field(description="The rows that were predicted.")


class LinearFold(LinearAccuracy, Fold):
    """The accuracy on one set of held-out rows."""


class LogisticFold(LogisticAccuracy, Fold):
    """The accuracy on one set of held-out rows."""


class Validation(Explained):
    """What every cross-validation reports."""

    model: str = Field(description="The formula, with every term written out.")
    sample: Sample = Field(description="Which rows were used.")
    n_folds: int = Field(description="The folds in each repetition.")
    repeats: int = Field(description="The repetitions.")
    seed: int | None = Field(description="The seed used; null if the folds are not random.")


class LinearValidation(Validation):
    """How well a linear model predicts rows that it has not seen."""

    weights: UsedWeights
    validation: LinearAccuracy = Field(description="Pooled over all held-out rows.")
    training: LinearAccuracy = Field(description="Of the fit to all rows, on those same rows.")
    folds: list[LinearFold] = Field(description="The first 1,000 folds, one by one.")


class LogisticValidation(Validation):
    """How well a logistic model predicts rows that it has not seen."""

    event: UsedEvent
    estimator: UsedEstimator
    threshold: UsedThreshold
    validation: LogisticAccuracy = Field(description="Pooled over all held-out rows.")
    training: LogisticAccuracy = Field(description="Of the fit to all rows, on those same rows.")
    folds: list[LogisticFold] = Field(description="The first 1,000 folds, one by one.")


class ValidationOptions(Request):
    """What a cross-validation takes."""

    model: ModelText
    folds: Annotated[int, Field(ge=2)] | Literal["loo"] | GivenFolds = Field(
        10,
        description="A number of random folds, `loo` to leave out each row in turn, or a column. "
        "Random folds keep the clusters of `standard_errors` whole.",
    )
    repeats: int = Field(1, ge=1, le=1000, description="How often random folds are drawn.")
    seed: Seed = None


class CrossValidateLinear(ValidationOptions, LinearOptions, DataSpec[LinearValidation]):
    """Cross-validate a linear model.

    Centres, knots and bounds are learnt again from each training fold.
    """

    path = "regression/linear/cross-validate"
    example = {"data": CARS, "model": "mpg ~ wt + hp", "folds": 4, "seed": 1}


class CrossValidateLogistic(ValidationOptions, LogisticOptions, DataSpec[LogisticValidation]):
    """Cross-validate a logistic model.

    Random folds are stratified by the outcome. Centres, knots and bounds are learnt again from
    each training fold.
    """

    path = "regression/logistic/cross-validate"
    example = {"data": CARS, "model": "am ~ mpg", "folds": 4, "seed": 1}
