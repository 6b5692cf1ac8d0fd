"""Screens rows by three rules, each of which casts a vote."""

from collections.abc import Mapping
from math import nan
from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import Floats, Ints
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


def _mahalanobis(model: Model) -> tuple[Floats, int]:
    """Squared distances and their df, with each numeric column once, on the model's scale."""
    design, columns = model.design, model.rows.frame.columns
    variables = [v for name, v in design.formula.variables.items() if name not in design.factors]
    chosen: dict[tuple[str, ...], Floats] = {}
    for variable in sorted(variables, key=lambda variable: variable.depth):
        if not all((name,) in chosen for name in variable.columns):
            values = model.values[variable.spelling]
            raw: Any = getattr(columns[variable.columns[0]], "values", None)
            chosen.setdefault(variable.columns, values if values.ndim == 1 else raw)
    outcome = [model.outcome] if model.rows.events is None else []
    basis = decompose(np.array([np.ones(model.count), *outcome, *chosen.values()]), centre=True)
    return (model.count - 1) * np.square(basis.vectors[1:]).sum(axis=0), basis.rank - 1
