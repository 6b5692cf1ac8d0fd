"""Describing and correlating."""

from typing import Any

from betahat_schemas.base import Spec
from betahat_schemas.basics.contrasts import ContrastCheck
from betahat_schemas.basics.correlations import Correlations, CorrelationSummary
from betahat_schemas.basics.describe import Describe
from betahat_schemas.basics.effect_sizes import EffectSizes
from betahat_schemas.basics.sampling import RandomSample
from betahat_schemas.basics.t_test import TTest

SPECS: tuple[type[Spec[Any]], ...] = (
    Describe,
    Correlations,
    CorrelationSummary,
    TTest,
    EffectSizes,
    ContrastCheck,
    RandomSample,
)
