"""Tests of linear hypotheses about a fitted model's coefficients."""

from math import isnan

from betahat.analyses.effects.replies import echo, transformed
from betahat.analyses.findings import Findings
from betahat.analyses.fitted import opened
from betahat.core import budget
from betahat.core.constraints import parse_constraints
from betahat.core.effects.hypotheses import wald_test
from betahat.core.problems import Notice, listed, pointer_to
from betahat.tables.table import Table
from betahat_schemas.effects.hypotheses import LinearHypotheses


def hypotheses(spec: LinearHypotheses, table: Table) -> Findings:
    fitted, level = opened(spec.fitted_model), spec.confidence_level
    budget.require("max_grid_size", len(spec.hypotheses), "hypotheses", "/hypotheses")
    budget.claim(seconds=len(spec.hypotheses) * len(fitted.names) * 1e-6, pointer="/hypotheses")
    tests = []
    unknown: list[str] = []
    untested: list[str] = []
    for index, text in enumerate(spec.hypotheses):
        pointer = pointer_to("hypotheses", index)
        constraints = parse_constraints(text, fitted.names, pointer)
        tests.append({"hypothesis": text, **wald_test(fitted, constraints, level, pointer)})
        if isnan(tests[-1]["p_value"]):
            (untested if fitted.fit.is_estimable(constraints.weights).all() else unknown).append(
                text
            )
    notices = list(transformed(fitted))
    causes = (
        (unknown, "it depends on aliased coefficients, which the fit cannot tell apart"),
        (untested, "its covariance is singular, as in a perfect fit or with too few clusters"),
    )
    for texts, cause in causes:
        if texts:
            notices.append(Notice("undefined", f"There is no test of {listed(texts)}: {cause}."))
    fields = echo(fitted, spec.fitted_model.event, level) | {"tests": tests}
    return Findings(fields, notices, source=fitted)
