"""Power analysis."""

from betahat.analyses.findings import Runners

RUNNERS: Runners = {}
