"""Compares models that were fitted to the same rows, as R's `anova(a, b)`."""

from collections.abc import Sequence
from math import isinf, nan
from typing import Any

import numpy as np

from betahat.core.regression.basis import complement
from betahat.core.regression.hypotheses import hypothesis_tests
from betahat.core.regression.solution import Hypothesis, Likelihood


def akaike_weights(solutions: Sequence[Likelihood]) -> list[float]:
    """Each model's share of exp(-AIC / 2). They are NaN if a fit is perfect."""
    criteria = np.array([solution.criterion("aic") for solution in solutions])
    support = np.exp((criteria.min() - criteria) / 2)
    weights: list[float] = (support / support.sum()).tolist()
    return weights


def step(before: Likelihood, after: Likelihood) -> dict[str, Any]:
    """The test of the larger model against the smaller. A step down has negative `df`."""
    smaller, larger = sorted((before, after), key=lambda solution: solution.basis.rank)
    hypothesis = reduction(larger, smaller)
    (test,) = (None,) if hypothesis is None else hypothesis_tests(larger, [hypothesis])
    df = after.basis.rank - before.basis.rank
    change = before.deviance - after.deviance if test is None else np.sign(df) * test.change
    return {
        "nested": test is not None,
        "df": df,
        "df_residual": larger.df_residual if isinf(larger.df) else int(larger.df),
        "statistic": nan if test is None else test.statistic,
        "p_value": nan if test is None else test.p_value,
        "sum_sq": change,
        "delta_aic": after.criterion("aic") - before.criterion("aic"),
        "delta_bic": after.criterion("bic") - before.criterion("bic"),
    }


def reduction(larger: Likelihood, smaller: Likelihood) -> Hypothesis | None:
    """What turns one model into the other, if it spans the other's columns, however spelt."""
    columns = smaller.basis.rotate(smaller.model.columns) * larger.root_weights
    columns /= np.linalg.norm(columns, axis=1, keepdims=True)
    if np.linalg.norm(larger.basis.remainders(columns, passes=1), axis=1).max() > 1e-6:
        return None
    return Hypothesis(complement(columns @ larger.basis.vectors.T, smaller.basis.rank))
