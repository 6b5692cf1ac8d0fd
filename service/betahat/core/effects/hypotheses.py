"""Wald tests of linear hypotheses, as `car::linearHypothesis`."""

from dataclasses import replace
from math import isinf, isnan, nan
from typing import Any

import numpy as np

from betahat.core import budget
from betahat.core.constraints import Constraints, excess, spanning_rows
from betahat.core.effects.fitted import Fitted
from betahat.core.problems import RefusalError

_ALTERNATIVES = {"=": "two_sided", ">": "greater", "<": "less"}


def wald_test(
    fitted: Fitted, constraints: Constraints, level: float, pointer: str
) -> dict[str, Any]:
    """The vocabulary for left side minus right side, or a joint test of several equations."""
    weights, constants, relations = (
        constraints.weights,
        constraints.constants,
        constraints.relations,
    )
    if is_joint := len(relations) > 1:
        weights, constants = _independent(constraints, pointer)
    budget.claim(seconds=1e-4 + fitted.seconds(2 * len(weights)), pointer=pointer)
    estimates = fitted.combine(weights)
    differences = replace(estimates, values=estimates.values - constants)
    alternative = _ALTERNATIVES[relations[0]]
    if not is_joint:
        row = {name: c.item() for name, c in differences.infer(level, alternative).items()}
        return row | {"alternative": alternative, "df_numerator": None}
    test = differences.test_jointly()
    return dict.fromkeys(("estimate", "std_error", "ci_lower", "ci_upper")) | {
        "statistic": test.statistic,
        "df": nan if isinf(estimates.df) or isnan(test.statistic) else estimates.df,
        "p_value": test.p_value,
        "alternative": alternative,
        "df_numerator": test.df,
    }


def _independent(constraints: Constraints, pointer: str) -> tuple[Any, Any]:
    """The weights and constants of the equations that do not follow from earlier ones."""
    if set(constraints.relations) != {"="}:
        raise RefusalError(
            "invalid_request",
            "Only equations can be tested together. Send each inequality as a hypothesis of its "
            "own, or weigh the whole ordering with /v1/bayes/hypotheses.",
            pointer,
        )
    weights, constants = constraints.weights, constraints.constants
    basis, combinations = spanning_rows(weights)
    if excess(basis, combinations, constants, np.abs(constants)).any():
        detail = "The equations of this hypothesis contradict each other: nothing satisfies all."
        raise RefusalError("invalid_request", detail, pointer)
    return weights[basis], constants[basis]
