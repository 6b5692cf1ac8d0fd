"""Power analysis."""

from typing import Any

from betahat_schemas.base import Spec
from betahat_schemas.power.designs import AnovaPower, CorrelationPower, RegressionPower, TTestPower

SPECS: tuple[type[Spec[Any]], ...] = (TTestPower, CorrelationPower, AnovaPower, RegressionPower)
