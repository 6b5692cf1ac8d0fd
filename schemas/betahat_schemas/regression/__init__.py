"""Fitting and building regression models."""

from typing import Any

from betahat_schemas.base import Spec
from betahat_schemas.regression.comparison import CompareLinear, CompareLogistic
from betahat_schemas.regression.linear import LinearRegression
from betahat_schemas.regression.logistic import LogisticRegression
from betahat_schemas.regression.outliers import ScreenLinear, ScreenLogistic
from betahat_schemas.regression.robust import RobustRegression
from betahat_schemas.regression.stepwise import StepwiseLinear, StepwiseLogistic
from betahat_schemas.regression.validation import CrossValidateLinear, CrossValidateLogistic

SPECS: tuple[type[Spec[Any]], ...] = (
    LinearRegression,
    LogisticRegression,
    RobustRegression,
    CompareLinear,
    CompareLogistic,
    StepwiseLinear,
    StepwiseLogistic,
    CrossValidateLinear,
    CrossValidateLogistic,
    ScreenLinear,
    ScreenLogistic,
)
