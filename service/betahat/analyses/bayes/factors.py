"""Bayes factors as replies give them."""

from collections.abc import Iterable
from math import isnan
from typing import Any

from betahat.core.arrays import Floats
from betahat.core.bayes.evidence import antilog, evidence_label
from betahat.core.bayes.parameters import ParameterTest
from betahat.core.problems import Notice


def factor_fields(log_factor: float) -> dict[str, Any]:
    """The three forms of a Bayes factor."""
    label = evidence_label(log_factor)
    return {"log_bf10": log_factor, "bf10": antilog(log_factor), "evidence": label}


def sensitivity_rows(name: str, widths: Floats, log_factors: Floats) -> list[dict[str, Any]]:
    """A Bayes factor for each value of the prior's setting `name`."""
    pairs = zip(widths.tolist(), log_factors.tolist(), strict=True)
    return [{name: width, **factor_fields(log_factor)} for width, log_factor in pairs]


def parameter_fields(test: ParameterTest, width_name: str, level: float) -> dict[str, Any]:
    """What the tests of a single parameter have in common."""
    return {
        **factor_fields(test.log_factor),
        "posterior": test.posterior(level),
        "sensitivity": sensitivity_rows(width_name, test.widths, test.log_factors),
    }


def overflows(log_factors: Iterable[float]) -> list[Notice]:
    """A warning, if any of these is the logarithm of a number too large to write."""
    if any(isnan(antilog(value)) and not isnan(value) for value in log_factors):
        return [Notice("undefined", "A Bayes factor over 1e308 is null. Read its logarithm.")]
    return []
