"""Comparison, stepwise selection, cross-validation and outliers, for either family."""

from itertools import pairwise
from math import isnan, nan

import numpy as np

from betahat.analyses.findings import Findings
from betahat.analyses.regression.formulas import located, term_positions
from betahat.analyses.regression.study import Study
from betahat.analyses.resampling import clusters_of, seed_of
from betahat.core import budget
from betahat.core.building.comparison import akaike_weights, step
from betahat.core.building.cross_validation import cross_validate, random_folds
from betahat.core.building.outliers import screen
from betahat.core.building.stepwise import Rule, select
from betahat.core.families.linear import Linear
from betahat.core.problems import Notice, RefusalError, listed
from betahat.tables.table import Table
from betahat_schemas.regression.comparison import CompareLinear, CompareLogistic
from betahat_schemas.regression.outliers import ScreenLinear, ScreenLogistic
from betahat_schemas.regression.stepwise import StepwiseLinear, StepwiseLogistic
from betahat_schemas.regression.validation import (
    CrossValidateLinear,
    CrossValidateLogistic,
    GivenFolds,
)


def compare(spec: CompareLinear | CompareLogistic, table: Table) -> Findings:
    study = Study.of(spec, table, {f"/models/{i}": model for i, model in enumerate(spec.models)})
    solutions = []
    for pointer in study.formulas:
        solutions.append(study.solution(pointer))
        budget.claim(seconds=0, memory=3 * sum(s.model.columns.nbytes for s in solutions))
    steps, notices = [], []
    for number, (before, after) in enumerate(pairwise(solutions)):
        steps.append(result := step(before, after))
        if isinstance(before, Linear) and isinstance(after, Linear):
            alike = (before.constant is None) == (after.constant is None)
            result["delta_r_squared"] = result["sum_sq"] / after.total if alike else nan
            if not alike:
                message = f"Step {number} has no ΔR²: only one of its models has a centred R²."
                notices.append(Notice("undefined", message))
        if isnan(result["p_value"]):
            cause = "neither contains the other, so compare them by AIC or BIC"
            if result["nested"]:
                cause = "see their warnings" if result["df"] else "they give the same fit"
            message = f"Models {number} and {number + 1} (from 0) have no test: {cause}."
            notices.append(Notice("undefined", message))
    weighed = zip(solutions, akaike_weights(solutions), strict=True)
    models = [study.nested(solution, akaike_weight=weight) for solution, weight in weighed]
    return Findings({**study.shared, "models": models, "steps": steps}, notices, solutions)


def stepwise(spec: StepwiseLinear | StepwiseLogistic, table: Table) -> Findings:
    study = Study.of(spec, table, {"/model": spec.model})
    scope = study.model()
    formula, names = scope.design.formula, scope.design.term_names
    rule = Rule(spec.direction, spec.criterion, spec.p_enter, spec.p_remove)
    with located("/model"):
        keep = term_positions(formula, spec.keep)
        selection = select(study.family, scope, rule, keep)
    final = study.solution(formula=formula.with_terms(selection.terms))
    notices = [_selection_bias("The terms were chosen")]
    if unfit := [names[term] for term in selection.unfit]:
        message = f"With {listed(unfit)} the model is separated or has too few rows, so it is out."
        notices.append(Notice("terms_skipped", message, unfit))
    if untested := [move["term"] for move in selection.steps if isnan(move["p_value"])]:
        message = (
            f"The step of {listed(untested)} has no test: the term is aliased, the fit is perfect, "
            "or its robust covariance is singular."
        )
        notices.append(Notice("undefined", message, untested))
    fields = {
        **study.shared,
        "scope": formula.text,
        "steps": selection.steps,
        "selected": [names[term] for term in selection.terms],
        "final": study.nested(final),
    }
    return Findings(fields, notices, [final, scope.design, keep])


def validate(spec: CrossValidateLinear | CrossValidateLogistic, table: Table) -> Findings:
    column = spec.folds.column if isinstance(spec.folds, GivenFolds) else None
    if column is not None:
        table.require(column, "/folds/column")
    if spec.repeats > 1 and not isinstance(spec.folds, int):
        detail = "Only random folds can be repeated. Give a number of folds, or leave out repeats."
        raise RefusalError("invalid_request", detail, "/repeats")
    study = Study.of(spec, table, {"/model": spec.model}, [] if column is None else [column])
    solution, count, seed = study.solution(), len(study.rows), None
    budget.claim(seconds=spec.repeats * count * 1e-7, memory=spec.repeats * count * 80)
    if isinstance(spec.folds, int):
        generator = np.random.default_rng(seed := seed_of(spec.seed))
        partitions = [
            random_folds(solution.model, spec.folds, generator) for _ in range(spec.repeats)
        ]
    else:
        given = clusters_of(study.rows.frame, column, "/folds/column")
        partitions = [np.arange(count) if given is None else given]
    with located("/model"):
        report = cross_validate(solution, partitions, getattr(spec, "threshold", nan))
    asked = [*spec.include, *(["bootstrap"] if spec.bootstrap else [])]
    if unused := [name for name in asked if name not in ("text", "plots", "r_code")]:
        message = (
            f"Cross-validation returns no fit, so ask the plain endpoint for {listed(unused)}."
        )
        report.notices.append(Notice("unused_option", message))
    fields = {
        **study.shared,
        **report.blocks,
        "model": solution.model.design.formula.text,
        "n_folds": int(partitions[0].max()) + 1,
        "seed": seed,
    }
    return Findings(fields, report.notices, [solution])


def outliers(spec: ScreenLinear | ScreenLogistic, table: Table) -> Findings:
    study = Study.of(spec, table, {"/model": spec.model})
    solutions = [study.solution()]
    rules, votes = screen(solutions[0], vars(spec.cutoffs) if spec.cutoffs else {})
    flagged = study.rows.frame.rows[votes >= spec.min_votes]
    notices = [_selection_bias("The rows of without_outliers were chosen")]
    if idle := [name for name, rule in rules.items() if isnan(rule["cutoff"])]:
        message = f"The rule {listed(idle)} needs a numeric variable or more rows, so has no vote."
        notices.append(Notice("undefined", message))
    whole = study.nested(solutions[0])
    without: dict[str, object] | None = whole
    if len(flagged):
        try:
            rest = study.without(flagged, spec.model)
            solutions.append(rest.solution())
            without = rest.nested(solutions[1])
        except RefusalError as refusal:
            if refusal.code == "too_much_work":
                raise
            without = None
            notices.append(Notice("undefined", f"Without the flagged rows: {refusal.detail}"))
    fields = {
        **study.shared,
        "rules": rules,
        "vote_counts": np.bincount(votes, minlength=4),
        "flagged_rows": flagged,
        "with_outliers": whole,
        "without_outliers": without,
    }
    return Findings(fields, notices, solutions)


def _selection_bias(what: str) -> Notice:
    return Notice(
        "selection_bias",
        f"{what} by looking at the same data that they are tested on, so p-values are too small, "
        "intervals too narrow and the fit too good. Confirm the result on new data.",
    )
