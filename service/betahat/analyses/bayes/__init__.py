"""Bayesian estimation and Bayes factors."""

from betahat.analyses.findings import Runners

RUNNERS: Runners = {}
