"""Fitting and building regression models."""

from betahat.analyses.findings import Runners

RUNNERS: Runners = {}
