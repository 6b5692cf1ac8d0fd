"""Using a fitted model."""

from betahat.analyses.findings import Runners

RUNNERS: Runners = {}
