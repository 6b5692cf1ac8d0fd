"""One model, fitted and reported."""

from typing import Any

from betahat.analyses.findings import Findings
from betahat.analyses.regression.formulas import located
from betahat.analyses.regression.study import Study
from betahat.core.diagnostics.linear import breusch_pagan
from betahat.core.diagnostics.red_flags import aliasing
from betahat.core.families.robust import Robust
from betahat.core.problems import Notice
from betahat.core.regression.reporting import Report, coefficient_table
from betahat.tables.table import Table
from betahat_schemas.regression.linear import LinearRegression
from betahat_schemas.regression.logistic import LogisticRegression
from betahat_schemas.regression.robust import RobustRegression


def fit(spec: LinearRegression | LogisticRegression, table: Table) -> Findings:
    study = Study.of(spec, table, {"/model": spec.model})
    return study.whole_fit(study.solution())


def fit_robust(spec: RobustRegression, table: Table) -> Findings:
    study = Study.of(spec, table, {"/model": spec.model})
    model = study.model()
    with located("/model"):
        solution = Robust.estimate(model, spec.loss)
    blocks: dict[str, Any] = {
        "coefficients": coefficient_table(
            model, solution.coefficients.infer(spec.confidence_level)
        ),
        "fit": solution,
        "cases": None,
    }
    if "cases" in spec.include:
        blocks["cases"] = {
            "row": model.rows.frame.rows,
            "observed": model.outcome,
            "fitted": solution.predictor,
            "residual": solution.residuals / model.root_weights,
            "weight": solution.influence,
        }
    notices = list(aliasing(solution))
    if breusch_pagan(solution, solution.squares).verdict == "check":
        message = (
            "The variance is unequal, which this fit does not allow for, so its intervals may be "
            'too narrow. Give weights, or use /v1/regression/linear with "standard_errors": "hc3".'
        )
        notices.append(Notice("narrow_interval", message))
    return study.findings(solution, Report(blocks, notices))
