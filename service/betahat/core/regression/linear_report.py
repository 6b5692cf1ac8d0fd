"""Everything that is reported about a linear fit."""

from math import inf, isinf, isnan, nan, sqrt
from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.diagnostics.collinearity import collinearity
from betahat.core.diagnostics.influence import FAR, Influence
from betahat.core.diagnostics.linear import assumptions
from betahat.core.diagnostics.red_flags import aliasing, few_rows, red_flags
from betahat.core.estimates import records
from betahat.core.families.linear import Linear
from betahat.core.problems import Notice
from betahat.core.regression.effect_sizes import r_squared_interval, standardized
from betahat.core.regression.hypotheses import (
    Test,
    hypothesis_tests,
    term_hypotheses,
    with_sum_codes,
)
from betahat.core.regression.moments import Moments
from betahat.core.regression.reporting import Report, coefficient_table, term_columns, untested

_BEYOND = 2 * float(special.ndtr(-FAR))


def linear_report(solution: Linear, level: float, sum_of_squares: int, with_cases: bool) -> Report:
    """`coefficients`, `fit`, `terms`, `diagnostics` and `cases`."""
    model, influence, moments = solution.model, Influence(solution), Moments.of(solution)
    (overall,) = hypothesis_tests(solution, [solution.whole_model])
    coded = with_sum_codes(solution) if sum_of_squares == 3 else solution
    tests = hypothesis_tests(
        coded, term_hypotheses(coded, sum_of_squares), nested=sum_of_squares == 1
    )
    terms = term_columns(solution, tests)
    columns = _coefficients(solution, moments, level)
    ordered = np.sort(solution.residuals)
    checks = assumptions(solution, ordered)
    fit = _fit(solution, overall, influence, ordered, level)
    blocks: dict[str, Any] = {
        "coefficients": coefficient_table(model, columns),
        "fit": fit,
        "terms": records({**terms, **_sums_of_squares(solution, tests)}),
        "diagnostics": {
            **{name: vars(check) for name, check in checks.items()},
            "collinearity": collinearity(solution, terms["adjusted_vif"]),
            "influence": influence.verdict(_BEYOND * model.count),
        },
        "cases": None,
    }
    notices = [
        *aliasing(solution),
        *_on_fit(fit),
        *untested(solution, overall, tests),
        *influence.notices(),
        *red_flags(solution, moments, columns, overall.p_value, level),
        *few_rows(model.count, "rows", overall.df),
    ]
    slopes = blocks["coefficients"][int(model.intercept) :]
    if any(isnan(row["standardized_ci_lower"]) > isnan(row["ci_lower"]) for row in slopes):
        message = "On z-scores the model is aliased or perfect, so it has no standardized interval."
        notices.append(Notice("undefined", message))
    if with_cases:
        deletions = influence.deletions()
        residuals = solution.residuals / model.root_weights
        blocks["cases"] = {**influence.cases(), "residual": residuals, **deletions}
        if (np.isnan(deletions["dffits"]) & np.isfinite(influence.standardized)).any():
            message = "Without some row the fit is perfect, so that row cannot be studentized."
            notices.append(Notice("undefined", message))
    return Report(blocks, notices)


def _sums_of_squares(solution: Linear, tests: list[Test]) -> dict[str, list[float]]:
    sums = [test.change if test.df else nan for test in tests]
    total, left = solution.total, solution.deviance
    return {
        "sum_sq": sums,
        "eta_squared": [size / total for size in sums],
        "partial_eta_squared": [size / (size + left or nan) for size in sums],
    }


def _coefficients(solution: Linear, moments: Moments, level: float) -> dict[str, Any]:
    estimates, scores = solution.coefficients, standardized(solution, moments)
    lower, upper = scores.interval(level)
    # What the residual sum of squares would gain without the column: its classical t² · σ².
    alone = np.square(estimates.values) / solution.basis.variances
    alone[: solution.model.intercept] = nan
    columns = estimates.infer(level)
    if solution.deviance == 0:
        alone[alone <= 1e-24 * solution.total] = 0
    return {
        **columns,
        "standardized": scores.values,
        "standardized_ci_lower": lower,
        "standardized_ci_upper": upper,
        "partial_r_squared": alone / (alone + solution.deviance),
        "semipartial_r_squared": alone / solution.total,
        "zero_order_r": moments.with_outcome + 0 * alone,
    }


def _fit(
    solution: Linear, overall: Test, influence: Influence, ordered: Floats, level: float
) -> dict[str, Any]:
    explained, unexplained, total = solution.explained, solution.deviance, solution.total
    df_model, df_residual = overall.df, solution.df_residual
    odds = explained / unexplained if unexplained else inf
    lower = upper = nan
    if df_model and level > 0.5 and not isinf(odds):
        lower, upper = r_squared_interval(odds, df_model, df_residual, 1 - level)
    left_out = solution.residuals / influence.free
    return {
        "r": sqrt(explained / total),
        "r_squared": explained / total,
        "adj_r_squared": 1 - solution.dispersion * (df_model + df_residual) / total
        if df_model
        else 0.0,
        "r_squared_ci_lower": lower,
        "r_squared_ci_upper": upper,
        "r_squared_ci_level": round(2 * level - 1, 15) if level > 0.5 else nan,
        "f_statistic": overall.statistic,
        "df_model": df_model,
        "df_residual": df_residual,
        "p_value": overall.p_value,
        "residual_se": sqrt(solution.dispersion),
        "ss_model": explained,
        "ss_residual": unexplained,
        "ss_total": total,
        "ms_model": explained / df_model if df_model else nan,
        "ms_residual": solution.dispersion,
        "residual_quartiles": [_quartile(ordered, quarters) for quarters in range(5)],
        "log_likelihood": solution.log_likelihood,
        "aic": solution.criterion("aic"),
        "bic": solution.criterion("bic"),
        "cohens_f2": odds,
        "chance_r_squared": df_model / (df_model + df_residual),
        "predicted_r_squared": 1 - left_out @ left_out / total,
        "centered": solution.constant is not None,
    }


def _quartile(ordered: Floats, quarters: int) -> float:
    index, rest = divmod(quarters * (len(ordered) - 1), 4)
    low: float = ordered.item(index)
    return low + (ordered.item(index + 1) - low) * rest / 4 if rest else low


def _on_fit(fit: dict[str, Any]) -> list[Notice]:
    if fit["ss_residual"] == 0:
        message = (
            "The model fits every row exactly, so tests, intervals and diagnostics are undefined. "
            "Is the outcome computed from the predictors?"
        )
        return [Notice("perfect_fit", message)]
    notices = []
    if fit["r_squared"] > 0.9 and fit["centered"]:
        message = (
            f"R² is {fit['r_squared']:.3f}. Check that no predictor is part of the outcome or "
            "follows from it, and that the two do not just share a trend."
        )
        notices.append(Notice("high_r_squared", message))
    if not fit["r_squared_ci_level"] > 0:
        notices.append(Notice("undefined", "The R² interval needs a confidence_level over 0.5."))
    return notices
