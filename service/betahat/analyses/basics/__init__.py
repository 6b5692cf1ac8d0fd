"""Describing and correlating."""

from betahat.analyses.basics import (
    contrasts,
    correlations,
    describe,
    effect_sizes,
    sampling,
    t_test,
)
from betahat.analyses.findings import Runners
from betahat_schemas.basics.contrasts import ContrastCheck
from betahat_schemas.basics.correlations import Correlations, CorrelationSummary
from betahat_schemas.basics.describe import Describe
from betahat_schemas.basics.effect_sizes import EffectSizes
from betahat_schemas.basics.sampling import RandomSample
from betahat_schemas.basics.t_test import TTest

RUNNERS: Runners = {
    Describe: describe.run,
    Correlations: correlations.run,
    CorrelationSummary: correlations.run_summary,
    TTest: t_test.run,
    EffectSizes: effect_sizes.run,
    ContrastCheck: contrasts.run,
    RandomSample: sampling.run,
}
