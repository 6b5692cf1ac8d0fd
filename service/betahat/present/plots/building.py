"""The plots of comparison, selection, validation and screening. Whole fits have their own."""

from collections.abc import Sequence

import numpy as np

from betahat.core import budget
from betahat.core.diagnostics.influence import Influence
from betahat.core.regression.solution import Likelihood
from betahat.present import apa
from betahat.present.plots import charts, fits, vega
from betahat.present.plots.thinning import thinned, thinning_note
from betahat.present.plots.vega import Drawn, Json, figure, inline, layer, numbers, panel, tooltip
from betahat_schemas.regression.comparison import LinearComparison, LogisticComparison
from betahat_schemas.regression.outliers import LinearScreening, LogisticScreening
from betahat_schemas.regression.stepwise import Selection
from betahat_schemas.regression.validation import LinearValidation, LogisticValidation


def comparison(reply: LinearComparison | LogisticComparison, _: object) -> Drawn:
    is_linear = isinstance(reply, LinearComparison)
    field, name = ("r_squared", "R²") if is_linear else ("nagelkerke", "Nagelkerke's R²")
    labels = [f"Model {number}" for number in range(1, len(reply.models) + 1)]
    values = charts.column_of([model.fit for model in reply.models], field)
    body = charts.bars(numbers(name, domain=[0, 1]), labels, values, name)
    return {"steps": figure("Fit of each model", body)}


def selection(reply: Selection, _: object) -> Drawn:
    steps, criterion = reply.steps[:100], "bic" if reply.criterion == "bic" else "aic"
    values = charts.column_of(steps, criterion)
    if np.isnan(values).all():  # there were no steps, or only perfect fits
        return {}
    labels = vega.labelled(f"{n}. {step.action} {step.term}" for n, step in enumerate(steps, 1))
    data = inline(label=labels, x=values)
    tips = tooltip(label="Step", x=criterion.upper())
    path = layer("line", data, {"point": {"size": 60}}, x="x", y="label", tooltip=tips)
    height = max(26 * len(steps), 70)
    body = panel(numbers(criterion.upper()), vega.categories(grid=True), path, height=height)
    rest = vega.first_of(len(steps), len(reply.steps), "steps")
    return {"steps": figure("The fit after each step", body, "Lower is better.", rest)}


def validation(reply: LinearValidation | LogisticValidation, _: object) -> Drawn:
    is_linear = isinstance(reply, LinearValidation)
    field, name = ("rmse", "Root mean squared error") if is_linear else ("log_loss", "Log loss")
    errors = charts.column_of(reply.folds, field)
    count = len(errors)
    overall = charts.column_of([reply.validation, reply.training], field)
    labels = ["All held-out rows", "Training rows"]
    look = vega.series(None, labels, "strokeDash")
    data, tips = inline(x=np.arange(count), y=errors), tooltip(x="Fold", y=name)
    body = panel(
        numbers("Fold", {"tickMinStep": 1, "grid": False}),
        numbers(name, zero=True, nice=True),
        layer("rule", inline(series=labels, y=overall), {"strokeWidth": 1.5}, y="y", **look),
        layer("point", data, charts.dots(count), x="x", y="y", tooltip=tips),
    )
    rest = vega.first_of(count, reply.n_folds * reply.repeats, "folds")
    return {"folds": figure("Prediction error by fold", body, "Lower is better.", rest)}


def screening(reply: LinearScreening | LogisticScreening, solutions: Sequence[Likelihood]) -> Drawn:
    budget.claim(seconds=solutions[0].model.count * 2e-7, pointer="/include")
    return {"outliers": _votes(reply, solutions[0]), "forest": _with_and_without(reply)}


def _votes(reply: LinearScreening | LogisticScreening, solution: Likelihood) -> Json:
    influence, rules = Influence(solution), reply.rules
    shown = thinned([influence.leverage, influence.cooks_distance])
    x, y = influence.leverage[shown], influence.cooks_distance[shown]
    rows, labels = solution.model.rows.frame.rows[shown], ["Kept", "Flagged"]
    is_flagged = np.isin(rows, reply.flagged_rows)
    data = inline(row=rows, x=x, y=y, series=np.take(labels, is_flagged))
    tips = tooltip(row="Row", x="Leverage", y="Cook's distance")
    look = vega.series(None, labels, "shape")
    across, up = charts.column_of([rules.leverage, rules.cooks_distance], "cutoff")
    body = panel(
        numbers("Leverage"),
        numbers("Cook's distance"),
        vega.guide("x", across),
        vega.guide("y", up),
        layer("point", data, charts.dots(len(x)), x="x", y="y", tooltip=tips, **look),
        charts.row_numbers(rows, x, y, y),
    )
    note = "Dashed: two rules' cut-offs. Mahalanobis distance votes too."
    return figure("Flagged rows", body, note, thinning_note(len(x), solution.model.count))


def _with_and_without(reply: LinearScreening | LogisticScreening) -> Json | None:
    whole = reply.with_outliers
    slopes = fits.slopes_of(whole)
    if not (slopes and reply.flagged_rows and reply.without_outliers):
        return None
    shown, others = slopes[: charts.MOST_INTERVALS // 2], fits.slopes_of(reply.without_outliers)
    names = [slope.term for slope in shown]
    labels = dict(zip(names, vega.labelled(names), strict=True))
    others = [slope for slope in others if slope.term in labels]
    both = [*shown, *others]
    axis, limits, null = fits.effects_of(whole, both)
    groups = ["All rows"] * len(shown) + ["Without the flagged rows"] * len(others)
    return figure(
        "With and without the flagged rows",
        charts.intervals(axis, [labels[slope.term] for slope in both], limits, null, groups),
        f"With {apa.level(whole.confidence_level)} confidence intervals.",
        vega.first_of(len(shown), len(slopes), "slopes"),
    )
