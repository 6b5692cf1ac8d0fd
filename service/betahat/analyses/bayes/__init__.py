"""Bayesian estimation and Bayes factors."""

from betahat.analyses.bayes import correlation, hypotheses, mean, probabilities, regression, t_test
from betahat.analyses.findings import Runners
from betahat_schemas.bayes.correlation import BayesCorrelation
from betahat_schemas.bayes.hypotheses import BayesHypotheses
from betahat_schemas.bayes.mean import BayesMean
from betahat_schemas.bayes.probabilities import BayesProbabilities
from betahat_schemas.bayes.regression import BayesRegression
from betahat_schemas.bayes.t_test import BayesTTest

RUNNERS: Runners = {
    BayesMean: mean.run,
    BayesTTest: t_test.run,
    BayesCorrelation: correlation.run,
    BayesRegression: regression.run,
    BayesHypotheses: hypotheses.run,
    BayesProbabilities: probabilities.run,
}
