"""Everything that is reported about a logistic fit."""

from math import exp, expm1, isnan, log, nan
from typing import Any

import numpy as np
from scipy import special

from betahat.core.diagnostics.collinearity import collinearity
from betahat.core.diagnostics.influence import FAR, Influence
from betahat.core.diagnostics.logistic import box_tidwell, hosmer_lemeshow
from betahat.core.diagnostics.narrow_intervals import small_sample
from betahat.core.diagnostics.red_flags import aliasing, few_rows, red_flags
from betahat.core.estimates import records
from betahat.core.families.logistic import Logistic
from betahat.core.families.profile import profile_intervals
from betahat.core.problems import Notice, listed
from betahat.core.regression.classification import Ranking, classification
from betahat.core.regression.hypotheses import (
    Test,
    against_fitted,
    hypothesis_tests,
    term_hypotheses,
)
from betahat.core.regression.moments import Moments
from betahat.core.regression.reporting import Report, coefficient_table, term_columns, untested


def logistic_report(
    solution: Logistic, level: float, profile: bool, threshold: float, with_cases: bool
) -> Report:
    """`coefficients`, `fit`, `terms`, `classification`, `diagnostics` and `cases`."""
    model, influence = solution.model, Influence(solution)
    events = int(model.outcome.sum())
    rarer = min(events, model.count - events)
    null_deviance = _null_deviance(solution, events)
    overall = against_fitted(solution, solution.whole_model, null_deviance)
    tests = hypothesis_tests(solution, term_hypotheses(solution))
    terms, columns = term_columns(solution, tests), _coefficients(solution, level, profile)
    ranking = Ranking.of(model.outcome, solution.predictor)
    table = classification(ranking, threshold, level)
    # A row is beyond ±3.3 when it has an outcome whose chance was under exp(-3.3² / 2).
    unlikely = special.expit(-np.abs(solution.predictor))
    blocks = {
        "coefficients": coefficient_table(model, columns),
        "fit": _fit(solution, overall, null_deviance, ranking),
        "terms": records(terms),
        "classification": table,
        "diagnostics": {
            "calibration": hosmer_lemeshow(ranking),
            "linearity": box_tidwell(solution),
            "collinearity": collinearity(solution, terms["adjusted_vif"]),
            "influence": influence.verdict(unlikely[unlikely < exp(-(FAR**2) / 2)].sum()),
        },
        "cases": {**influence.cases(), "residual": solution.deviance_residuals}
        if with_cases
        else None,
    }
    notices = [
        *aliasing(solution),
        *untested(solution, overall, tests),
        *_undefined(model.design.names, columns, table),
        *influence.notices(),
        *red_flags(solution, Moments.of(solution), columns, overall.p_value, level),
        *few_rows(rarer, "rows with the rarer outcome", overall.df),
        *small_sample("AUC", model.count),
    ]
    return Report(blocks, notices)


def _null_deviance(solution: Logistic, events: int) -> float:
    count = solution.model.count
    if solution.constant is None:
        return 2 * count * log(2)
    return -2 * sum(size * log(size / count) for size in (events, count - events))


def _coefficients(solution: Logistic, level: float, profile: bool) -> dict[str, Any]:
    columns = solution.coefficients.infer(level)
    if profile:
        columns["ci_lower"], columns["ci_upper"] = profile_intervals(solution, level)
    return {
        **columns,
        "odds_ratio": np.exp(columns["estimate"]),
        "odds_ratio_ci_lower": np.exp(columns["ci_lower"]),
        "odds_ratio_ci_upper": np.exp(columns["ci_upper"]),
        "percent_change": 100 * np.expm1(columns["estimate"]),
    }


def _fit(solution: Logistic, overall: Test, null: float, ranking: Ranking) -> dict[str, Any]:
    count = solution.model.count
    gain = null - solution.deviance if overall.df or solution.penalised else 0.0
    rates = (ranking.events / ranking.events.sum(), ranking.others / ranking.others.sum())
    return {
        "deviance": solution.deviance,
        "null_deviance": null,
        "chi_squared": overall.statistic if overall.df else nan,
        "df_model": overall.df,
        "df_residual": solution.df_residual,
        "p_value": overall.p_value,
        "log_likelihood": solution.log_likelihood,
        "aic": solution.criterion("aic"),
        "bic": solution.criterion("bic"),
        "mcfadden": gain / null,
        "cox_snell": -expm1(-gain / count),
        "nagelkerke": expm1(-gain / count) / expm1(-null / count),
        "tjur": (rates[0] - rates[1]) @ ranking.chances,
        "iterations": solution.iterations,
    }


def _undefined(names: list[str], columns: dict[str, Any], table: dict[str, Any]) -> list[Notice]:
    lost = np.isnan(columns["ci_lower"] + columns["ci_upper"]) & (columns["std_error"] > 0)
    huge = np.isinf(columns["percent_change"]) | np.isinf(columns["odds_ratio_ci_upper"])
    causes = (
        (lost, 'A profile limit was not found for {}. Set "ci_method": "wald".'),
        (huge, "An odds ratio for {} is beyond 1e308. Use larger units, or center()."),
    )
    notices = []
    for flags, message in causes:
        if terms := [name for name, flag in zip(names, flags.tolist(), strict=True) if flag]:
            notices.append(Notice("undefined", message.format(listed(terms)), terms))
    if isnan(table["precision"]):
        notices.append(Notice("undefined", "No row reaches the threshold, so precision is 0 / 0."))
    if isnan(table["auc_ci_lower"]):
        notices.append(Notice("undefined", "The AUC's interval needs two rows of each outcome."))
    return notices
