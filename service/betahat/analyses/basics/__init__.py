"""Describing and correlating."""

from betahat.analyses.findings import Runners

RUNNERS: Runners = {}
