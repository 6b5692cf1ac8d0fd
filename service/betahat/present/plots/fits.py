"""The plots of one regression."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.diagnostics.influence import Influence
from betahat.core.diagnostics.logistic import decile_starts
from betahat.core.families.linear import Linear
from betahat.core.families.logistic import Logistic
from betahat.core.families.robust import Robust
from betahat.core.regression.classification import Ranking
from betahat.core.regression.solution import Solution
from betahat.present import apa
from betahat.present.plots import charts, residuals, vega
from betahat.present.plots.fitted_line import scatter
from betahat.present.plots.thinning import thinned, thinning_note
from betahat.present.plots.vega import Drawn, Json, figure, inline, layer, numbers, panel, tooltip
from betahat_schemas.regression.common import WholeFit
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import Classification, LogisticFit
from betahat_schemas.regression.robust import RobustFit

_SQUARE: Json = {"width": 280, "height": 280}


def linear(fit: LinearFit, solution: Linear) -> Drawn:
    _claim(solution)
    rows, influence = solution.model.rows.frame.rows, Influence(solution)
    entries = [*fit.bootstrap.coefficients, fit.bootstrap.r_squared] if fit.bootstrap else []
    return {
        **_of_numbers(fit, solution),
        **residuals.shape_of_errors(rows, solution.predictor, influence.standardized),
        "leverage": residuals.leverage(influence, is_binary=False),
        "added_variable": residuals.added_variable(solution, fit.outcome),
        "bootstrap": charts.bootstrap(entries, apa.level(fit.confidence_level)),
    }


def robust(fit: RobustFit, solution: Robust) -> Drawn:
    _claim(solution)
    rows, weights = solution.model.rows.frame.rows, solution.influence
    scaled = solution.residuals / solution.scale
    shown, names = thinned([scaled, weights]), ("Residual, in robust SDs", "Weight")
    rows, x, y = rows[shown], scaled[shown], weights[shown]
    layers = charts.points(rows, x, y, names), charts.row_numbers(rows, x, y, np.abs(x))
    body = panel(numbers(names[0]), numbers(names[1], domain=[0, 1.05]), *layers)
    notes = "Rows far from the fit count for less.", thinning_note(len(x), len(scaled))
    return {**_of_numbers(fit, solution), "weights": figure("Robust weights", body, *notes)}


def logistic(fit: LogisticFit, solution: Logistic) -> Drawn:
    _claim(solution)
    model, level = solution.model, fit.confidence_level
    outcome = numbers(f"P({vega.short(fit.outcome, 24)} = {vega.short(fit.event, 20)})")
    entries = fit.bootstrap.coefficients if fit.bootstrap else []
    return {
        "scatter": scatter(solution, outcome, level),
        "forest": _forest(fit),
        "roc": _roc(fit.classification),
        "calibration": _calibration(Ranking.of(model.outcome, solution.predictor)),
        "residuals_vs_fitted": residuals.residuals_vs_fitted(
            model.rows.frame.rows, solution.predictor, solution.residuals, is_binary=True
        ),
        "leverage": residuals.leverage(Influence(solution), is_binary=True),
        "bootstrap": charts.bootstrap(entries, apa.level(level)),
    }


def slopes_of(fit: LinearFit | LogisticFit | RobustFit) -> Sequence[Any]:
    return [coefficient for coefficient in fit.coefficients if coefficient.model_term is not None]


def effects_of(fit: WholeFit, slopes: Sequence[Any]) -> tuple[Json, Floats, float]:
    """The axis that slopes are shown on, their values and limits there, and the null value."""
    if not isinstance(fit, LogisticFit):
        return numbers("Coefficient"), charts.limits_of(slopes), 0
    ratios = charts.limits_of(slopes, "odds_ratio", "odds_ratio_")
    if not ((ratios < 1e-6) | (ratios > 1e6) | np.isnan(ratios)).any():
        span = ratios.max(initial=1) / ratios.min(initial=1)
        steps = (1,) if span > 200 else (1, 2, 5)
        ticks: Json = {"format": "~g"}
        if span > 4:  # Vega would draw nine lines a decade
            ticks["values"] = [step * 10.0**power for power in range(-6, 7) for step in steps]
        return numbers("Odds ratio (log scale)", ticks, type="log"), ratios, 1
    return numbers("Log odds"), charts.limits_of(slopes), 0


def _claim(solution: Solution) -> None:
    count, rank = solution.model.count, solution.basis.rank
    budget.claim(seconds=0.02 + count * (8e-7 + rank * 1e-8), pointer="/include")


def _of_numbers(fit: LinearFit | RobustFit, solution: Solution) -> Drawn:
    rows = solution.model.rows.frame.rows
    # Weighted residuals are the ones that share a variance. The scale of the weights is arbitrary.
    errors = solution.residuals / solution.root_weights.mean()
    return {
        "scatter": scatter(solution, numbers(fit.outcome), fit.confidence_level),
        "forest": _forest(fit),
        "observed_vs_fitted": residuals.observed_vs_fitted(solution, fit.outcome),
        "residuals_vs_fitted": residuals.residuals_vs_fitted(
            rows, solution.predictor, errors, is_binary=False
        ),
    }


def _forest(fit: LinearFit | LogisticFit | RobustFit) -> Json | None:
    slopes = slopes_of(fit)
    axis, limits, null = effects_of(fit, slopes)
    # In raw units one slope would dwarf another. But standardizing moves the zero of a variable,
    # and so changes what the lower terms of an interaction mean.
    if isinstance(fit, LinearFit) and len(slopes) > 1 and all(len(s.parts) == 1 for s in slopes):
        standardized = charts.limits_of(slopes, "standardized", "standardized_")
        if not np.isnan(standardized[0]).all():
            axis, limits = numbers("Standardized coefficient"), standardized
    note = f"With {apa.level(fit.confidence_level)} confidence intervals."
    names = [slope.term for slope in slopes]
    return charts.forest("Odds ratios" if null else "Coefficients", axis, names, limits, null, note)


def _diagonal(end: float = 1) -> Json:
    return vega.line([0, end], [0, end], color=vega.GREY, strokeDash=[4, 4], strokeWidth=1)


def _roc(classification: Classification) -> Json:
    roc = classification.roc
    data = inline(x=1 - np.array(roc.specificity), y=roc.sensitivity, threshold=roc.threshold)
    tips = tooltip(threshold="Threshold", y="Sensitivity", x="1 - specificity")
    order = {"field": "threshold", "type": "quantitative"}
    curve = layer("line", data, charts.HOVERABLE, x="x", y="y", order=order, tooltip=tips)
    axes = (numbers(name, domain=[0, 1]) for name in ("1 - specificity", "Sensitivity"))
    note = f"AUC = {apa.bounded(classification.auc)}. The diagonal is chance."
    return figure("ROC curve", panel(*axes, _diagonal(), curve, **_SQUARE), note)


def _calibration(ranking: Ranking) -> Json:
    """The groups of the Hosmer-Lemeshow test."""
    sizes = ranking.events + ranking.others
    sums = [sizes, sizes * ranking.chances, ranking.events]
    counts, expected, observed = np.add.reduceat(sums, decile_starts(ranking), axis=1)
    x, y = expected / counts, observed / counts
    tips = tooltip(x="Mean probability", y="Observed rate", n="Rows")
    style = {"point": {"size": 60}, "strokeWidth": 1.5}
    marks = layer("line", inline(x=x, y=y, n=counts), style, x="x", y="y", tooltip=tips)
    end = min(1.1 * max(x.max(), y.max()), 1.0)
    axes = (numbers(name, domain=[0, end]) for name in ("Fitted probability", "Observed rate"))
    note = "By decile. Good probabilities follow the diagonal."
    return figure("Calibration", panel(*axes, _diagonal(end), marks, **_SQUARE), note)
