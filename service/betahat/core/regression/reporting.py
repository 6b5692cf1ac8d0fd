"""The parts of a fit's reply that every family has, under the wire's names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import isnan
from typing import Any

import numpy as np

from betahat.core import budget
from betahat.core.columns import Categorical
from betahat.core.design.design import categories_of
from betahat.core.diagnostics.collinearity import inflation
from betahat.core.estimates import records
from betahat.core.problems import Notice, listed
from betahat.core.regression.hypotheses import Test
from betahat.core.regression.model import Model
from betahat.core.regression.solution import Solution


@dataclass(frozen=True)
class Report:
    """Blocks of a reply, and the warnings that go with them."""

    blocks: dict[str, Any]
    notices: list[Notice] = field(default_factory=list)


def description(model: Model) -> dict[str, Any]:
    """`model`, `outcome`, `inputs` and `codings`."""
    design, frame = model.design, model.rows.frame
    inputs: dict[str, dict[str, Any]] = {}
    codings = []
    for spelling, variable in design.formula.variables.items():
        if factor := design.factors.get(spelling):
            column, coding = categories_of(variable, frame), factor.coding
            inputs.setdefault(column.name, _input(column.name, "categorical", factor.labels))
            codings.append(
                {
                    "term": design.name_of(variable),
                    "column": column.name,
                    "coding": column.coding_name,
                    "levels": factor.labels,
                    "reference": factor.labels[column.reference],
                    "codes": dict(zip(coding.names, coding.codes.tolist(), strict=True)),
                    "estimates": dict(zip(coding.names, coding.weights.tolist(), strict=True)),
                }
            )
            continue
        for numeric in map(frame.columns.__getitem__, variable.columns):
            if numeric.name not in inputs and not isinstance(numeric, Categorical):
                values = numeric.values
                low, high = values[values.argmin()], values[values.argmax()]  # quicker than min
                extent = float(low), float(high), float(np.add.reduce(values)) / len(values)
                inputs[numeric.name] = _input(numeric.name, numeric.type, None, *extent)
    return {
        "model": design.formula.text,
        "outcome": design.name_of(design.formula.outcome),
        "inputs": list(inputs.values()),
        "codings": codings,
    }


def _input(
    name: str, kind: str, levels: Sequence[str] | None, *extent: float | None
) -> dict[str, Any]:
    low, high, mean = extent or (None, None, None)
    return {"column": name, "type": kind, "levels": levels, "min": low, "max": high, "mean": mean}


def coefficient_table(model: Model, columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """A row for each coefficient, with what it is made of."""
    names, terms, parts = zip(*model.design.layout, strict=True)
    plain = [list(map(vars, own)) for own in parts]  # which validate sooner than records do
    return records({"term": names, "model_term": terms, "parts": plain, **columns})


def term_columns(solution: Solution, tests: Sequence[Test]) -> dict[str, Any]:
    """The columns of `terms` that every family has."""
    design = solution.model.design
    factors, adjusted = inflation(solution.basis, design.spans, design.formula.intercept)
    return {
        "term": design.term_names,
        "df": [test.df for test in tests],
        "statistic": [test.statistic for test in tests],
        "p_value": [test.p_value for test in tests],
        "vif": factors,
        "adjusted_vif": adjusted,
    }


def covariance(solution: Solution) -> dict[str, Any]:
    estimates = solution.coefficients
    budget.claim(seconds=len(estimates.values) ** 2 * 3e-7)
    matrix, errors = estimates.factor @ estimates.factor.T, estimates.std_errors
    correlation = (matrix / errors / errors[:, None]).clip(-1, 1)
    np.fill_diagonal(correlation, errors / errors)
    return {"terms": solution.model.design.names, "covariance": matrix, "correlation": correlation}


def untested(solution: Solution, overall: Test, tests: Sequence[Test]) -> Iterator[Notice]:
    """Says why a test is null, where aliasing or a perfect fit does not."""
    design = solution.model.design
    if overall.df == 0:
        yield Notice("undefined", "The model has no slope, so there is no overall test.")
    if solution.dispersion == 0:
        return
    named = zip(["the model", *design.term_names], [overall, *tests], strict=True)
    if names := [name for name, test in named if test.df and isnan(test.p_value)]:
        cause = "its robust covariance is singular, as with fewer clusters than slopes"
        if solution.model.errors == "classical":
            cause = "the model does not converge without it"
        message = f"There is no test of {listed(names)}: {cause}."
        yield Notice("undefined", message, [name for name in names if name in design.term_names])
    if solution.model.errors != "classical":
        errors = solution.coefficients.std_errors.tolist()
        if names := [name for name, error in zip(design.names, errors, strict=True) if error == 0]:
            message = (
                f"There is no test of {listed(names)}: its robust variance is 0, as for a level "
                "that is a single row or cluster."
            )
            yield Notice("undefined", message, names)
