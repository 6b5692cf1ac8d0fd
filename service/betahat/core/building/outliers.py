"""Screens rows by three rules, each of which casts a vote."""

from collections.abc import Mapping
from math import nan
from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import Floats, Ints
from betahat.core.design.design import Design
from betahat.core.design.functions import evaluate, is_basis
from betahat.core.design.syntax import Node
from betahat.core.diagnostics.influence import Influence
from betahat.core.regression.basis import decompose
from betahat.core.regression.model import Model
from betahat.core.regression.solution import Likelihood


def screen(
    solution: Likelihood, cutoffs: Mapping[str, float | None]
) -> tuple[dict[str, Any], Ints]:
    """The wire's `rules`, and each row's votes."""
    model, influence = solution.model, Influence(solution)
    slopes = solution.basis.rank - (solution.constant is not None)
    distances, df = _mahalanobis(model)
    spare = model.count - slopes - 1
    measures = {
        "mahalanobis": (distances, special.chdtri(df, 0.001) if df else nan),
        "leverage": (influence.leverage, (2 * slopes + 2) / model.count),
        "cooks_distance": (influence.cooks_distance, 4 / spare if spare else nan),
    }
    rules, votes = {}, np.zeros(model.count, np.intp)
    for name, (values, usual) in measures.items():
        cutoff = usual if (given := cutoffs.get(name)) is None else given
        beyond = values > cutoff * (1 + 1e-12)  # a balanced design can sit exactly on a cut-off
        rows = model.rows.frame.rows[beyond]
        rules[name] = {"cutoff": cutoff, "count": len(rows), "rows": rows}
        votes += beyond
    return rules, votes


def screened_variables(design: Design) -> list[Node]:
    """The predictors that distances are over: each numeric column once, on the model's scale."""
    variables = [v for name, v in design.formula.variables.items() if name not in design.factors]
    chosen: dict[tuple[str, ...], Node] = {}
    for variable in sorted(variables, key=lambda variable: variable.depth):
        if not all((name,) in chosen for name in variable.columns):
            plain = Node("name", variable.columns[0]) if is_basis(variable) else variable
            chosen.setdefault(variable.columns, plain)
    return list(chosen.values())


def _mahalanobis(model: Model) -> tuple[Floats, int]:
    """Squared distances, and their df."""
    columns, learnt = model.rows.frame.columns, model.design.learnt
    predictors = [evaluate(node, columns, learnt) for node in screened_variables(model.design)]
    outcome = [model.outcome] if model.rows.events is None else []
    basis = decompose(np.array([np.ones(model.count), *outcome, *predictors]), centre=True)
    return (model.count - 1) * np.square(basis.vectors[1:]).sum(axis=0), basis.rank - 1
