"""Describing and correlating."""

from betahat.analyses.basics import effect_sizes, t_test
from betahat.analyses.findings import Runners
from betahat_schemas.basics.effect_sizes import EffectSizes
from betahat_schemas.basics.t_test import TTest

RUNNERS: Runners = {TTest: t_test.run, EffectSizes: effect_sizes.run}
