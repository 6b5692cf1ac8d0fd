"""A logistic model's calibration, and the linearity of its log odds."""

from collections import Counter
from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import Ints
from betahat.core.design.bases import has_distinct
from betahat.core.design.formula import Formula
from betahat.core.design.syntax import Node
from betahat.core.diagnostics.verdicts import ALPHA, Check, judged, not_assessed
from betahat.core.families.logistic import Logistic
from betahat.core.problems import RefusalError, listed
from betahat.core.regression.classification import Ranking
from betahat.core.regression.hypotheses import against_fitted, zero_columns
from betahat.core.regression.model import Model

#: The χ² a row, beyond chance, from which a misfit matters.
_MATTERS = 0.002


def decile_starts(ranking: Ranking) -> Ints:
    """Where each right-closed group at the fitted probabilities' distinct type 7 deciles starts."""
    ends = (ranking.events + ranking.others).cumsum()
    # A decile closes a group after the value at or below it. In tenths of a row, to stay exact.
    places = (ends[-1] - 1) * np.arange(1, 10)
    places = places[places > 10 * (ends[0] - 1)]  # the lowest value opens the first group instead
    closing = np.searchsorted(ends, places // 10, side="right")
    return np.unique(np.append(0, closing[closing < len(ends) - 1] + 1))


def hosmer_lemeshow(ranking: Ranking) -> Check:
    """χ² of the events observed against those expected, over the groups of `decile_starts`."""
    test, chances = "Hosmer-Lemeshow", ranking.chances
    sizes, starts = ranking.events + ranking.others, decile_starts(ranking)
    if (df := len(starts) - 2) < 1:
        return not_assessed(test, "The fitted probabilities form fewer than 3 groups.")
    complements = special.expit(-ranking.predictors)
    parts = [ranking.events * complements - ranking.others * chances, sizes * chances]
    gaps, expected, others = np.add.reduceat([*parts, sizes * complements], starts, axis=1)
    spread = np.maximum(expected * others / (expected + others), 1e-300)
    statistic = float((np.square(gaps) / spread)[np.abs(gaps) > 1e-9].sum())
    return judged(
        test,
        statistic,
        df,
        float(special.chdtrc(df, statistic)),
        matters=statistic - df > _MATTERS * sizes.sum(),
        fault="a gap between fitted probabilities and observed rates",
        cure="Look at the calibration plot, and try ns(x, 3) or an interaction in the model.",
    )


def straight_predictors(model: Model) -> list[Node]:
    """The continuous variables that enter as one straight line."""
    mains = [term[0] for term in model.design.formula.terms if len(term) == 1]
    uses = Counter(variable.columns for variable in mains)
    return [
        variable
        for variable in mains
        if variable.spelling not in model.design.factors and uses[variable.columns] == 1
        if (values := model.values[variable.spelling]).ndim == 1 and has_distinct(values, 3)
    ]


def box_tidwell(solution: Logistic) -> dict[str, Any]:
    """The joint test of x · log(x) for each of the straight predictors that is positive."""
    model = solution.model
    straight = {
        model.design.name_of(v): model.values[v.spelling] for v in straight_predictors(model)
    }
    skipped = [name for name, values in straight.items() if values.min() <= 0]
    positive = {name: values for name, values in straight.items() if name not in skipped}
    check, curved = _curvature(solution, positive)
    if skipped:
        note = f" Not tested, having values of 0 or less: {listed(skipped)}."
        check = replace(check, advice=check.advice + note)
    return {**vars(check), "terms": curved, "skipped": skipped}


def _curvature(solution: Logistic, predictors: dict[str, Any]) -> tuple[Check, list[str]]:
    test, model = "Box-Tidwell", solution.model
    if not predictors:
        return not_assessed(test, "There is no continuous, positive predictor to test."), []
    width = len(model.columns)
    columns = np.empty((width + len(predictors), model.count))
    columns[:width] = model.columns
    for row, values in zip(columns[width:], predictors.values(), strict=True):
        # Less its tangent at the mean, which the model holds already, for conditioning.
        ratios = values / values.mean()
        np.multiply(ratios, np.log(ratios) - 1, out=row)
    formula = model.design.formula
    terms = (*formula.terms, *((Node("name", name),) for name in predictors))
    inherited = [*model.design.indicated, *(frozenset[str]() for _ in predictors)]
    design = replace(
        model.design, formula=Formula(formula.outcome, terms, model.intercept), inherited=inherited
    )
    try:
        wider = solution.estimate(
            replace(model, design=design, columns=columns), solution.predictor
        )
    except RefusalError:
        return not_assessed(test, "The model cannot be fitted with curves added."), []
    curves = zero_columns(wider.basis, range(width, len(columns)))
    result = against_fitted(wider, curves, solution.deviance)
    if isnan(result.p_value):
        return not_assessed(test, "The added curves cannot be told from the model's terms."), []
    p_values = wider.coefficients[width:].infer(1 - ALPHA)["p_value"]
    curved = [name for name, p in zip(predictors, p_values, strict=True) if p < ALPHA]
    check = judged(
        test,
        result.statistic,
        result.df,
        result.p_value,
        matters=result.statistic - result.df > _MATTERS * model.count,
        fault="curvature in the log odds",
        cure=f"Try log(), poly(x, 2) or ns(x, 3) for {listed(curved or predictors)}.",
    )
    return check, curved if check.verdict == "check" else []
