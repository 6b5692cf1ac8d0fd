"""Bayesian estimation and Bayes factors."""

from typing import Any

from betahat_schemas.base import Spec
from betahat_schemas.bayes.correlation import BayesCorrelation
from betahat_schemas.bayes.hypotheses import BayesHypotheses
from betahat_schemas.bayes.mean import BayesMean
from betahat_schemas.bayes.probabilities import BayesProbabilities
from betahat_schemas.bayes.regression import BayesRegression
from betahat_schemas.bayes.t_test import BayesTTest

SPECS: tuple[type[Spec[Any]], ...] = (
    BayesMean,
    BayesTTest,
    BayesCorrelation,
    BayesRegression,
    BayesHypotheses,
    BayesProbabilities,
)
