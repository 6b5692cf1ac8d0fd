"""Generalised variance inflation factors (Fox and Monette 1992), as `car::vif`."""

from collections import Counter
from collections.abc import Sequence
from math import isnan, nan
from typing import Any

import numpy as np

from betahat.core.design.design import Design
from betahat.core.problems import listed
from betahat.core.regression.basis import Basis, decompose, triangle
from betahat.core.regression.solution import Solution

HIGH_VIF = 10


def main_effects(design: Design) -> dict[tuple[str, ...], list[int]]:
    """The design columns of each predictor with its own powers. Products are left out."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for term, span in zip(design.formula.terms, design.spans, strict=True):
        if len(term) == 1:
            groups.setdefault(term[0].columns, []).extend(span)
    uses = Counter(name for names in groups for name in names)
    return {
        names: columns
        for names, columns in groups.items()
        if len(names) == 1 or all(uses[name] == 1 for name in names)
    }


def inflation(
    basis: Basis, groups: Sequence[Sequence[int]], centred: bool
) -> tuple[list[float], list[float]]:
    """Each group's factor over its columns that are not aliased, and that to the power 1 / df."""
    coordinates = basis.coordinates[int(centred) :]
    singles = basis.variances * np.vecdot(coordinates.T, coordinates.T)
    plain, kept = np.maximum(singles, 1).tolist(), set(basis.kept.tolist())
    factors, adjusted = [], []
    for group in groups:
        columns = [column for column in group if column in kept]
        if len(columns) < 2:
            factors.append(plain[columns[0]] if columns else nan)
            adjusted.append(factors[-1])
            continue
        sides = (basis.inverse[columns].T, coordinates[:, columns])
        volumes = (np.log(np.abs(triangle(side.T).diagonal())).sum() for side in sides)
        logarithm = max(2 * sum(volumes), 0)
        factors.append(float(np.exp(logarithm)))
        adjusted.append(float(np.exp(logarithm / len(columns))))
    return factors, adjusted


def collinearity(solution: Solution, adjusted: Sequence[float]) -> dict[str, Any]:
    """The verdict, from the main effects alone. `adjusted` has the terms' own factors."""
    design, basis = solution.model.design, solution.basis
    mains = main_effects(design)
    if not mains:
        return {"max_vif": nan, "verdict": "not_assessed", "advice": "There is no main effect."}
    groups = list(mains.values())
    if len(mains) < len(design.spans) or not design.formula.intercept:
        constant = [] if solution.constant is None else [solution.constant]
        columns = basis.coordinates.T[[column for group in groups for column in group]]
        basis = decompose(np.vstack([*constant, columns]))
        places = iter(range(len(constant), len(constant) + len(columns)))
        groups = [[next(places) for _ in group] for group in groups]
        adjusted = inflation(basis, groups, bool(constant))[1]
    names = [", ".join(names) for names in mains]
    largest = max((factor for factor in adjusted if not isnan(factor)), default=nan)
    lost = [name for name, factor in zip(names, adjusted, strict=True) if isnan(factor)]
    high = [name for name, factor in zip(names, adjusted, strict=True) if factor > HIGH_VIF]
    if lost:
        advice = f"The other terms determine {listed(lost)} exactly. Remove what is redundant."
    elif high:
        advice = (
            f"The other predictors nearly determine {listed(high)} (VIF over {HIGH_VIF}), so such "
            "slopes are imprecise. Drop or combine them, or test them as a block with compare."
        )
    else:
        advice = f"No predictor has a VIF over {HIGH_VIF}."
    return {"max_vif": largest, "verdict": "check" if lost or high else "ok", "advice": advice}
