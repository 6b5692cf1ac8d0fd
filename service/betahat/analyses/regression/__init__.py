"""Fitting and building regression models."""

from betahat.analyses.findings import Runners
from betahat.analyses.regression import building, fits
from betahat_schemas.regression.comparison import CompareLinear, CompareLogistic
from betahat_schemas.regression.linear import LinearRegression
from betahat_schemas.regression.logistic import LogisticRegression
from betahat_schemas.regression.outliers import ScreenLinear, ScreenLogistic
from betahat_schemas.regression.robust import RobustRegression
from betahat_schemas.regression.stepwise import StepwiseLinear, StepwiseLogistic
from betahat_schemas.regression.validation import CrossValidateLinear, CrossValidateLogistic

RUNNERS: Runners = {
    LinearRegression: fits.fit,
    LogisticRegression: fits.fit,
    RobustRegression: fits.fit_robust,
    CompareLinear: building.compare,
    CompareLogistic: building.compare,
    StepwiseLinear: building.stepwise,
    StepwiseLogistic: building.stepwise,
    CrossValidateLinear: building.validate,
    CrossValidateLogistic: building.validate,
    ScreenLinear: building.outliers,
    ScreenLogistic: building.outliers,
}
