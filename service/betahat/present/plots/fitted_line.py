"""The data with the fitted line, for a model that two dimensions and a colour can show."""

from dataclasses import replace

import numpy as np

from betahat.core.arrays import Floats, Ints
from betahat.core.columns import Numeric
from betahat.core.regression.solution import Likelihood, Solution
from betahat.present import apa
from betahat.present.plots import charts, vega
from betahat.present.plots.thinning import thinned, thinning_note
from betahat.present.plots.vega import Json, inline, layer

_STEPS = 60


def scatter(solution: Solution, outcome: Json, level: float) -> Json | None:
    """None unless the predictors come from one numeric column and at most one small factor."""
    model, design = solution.model, solution.model.design
    variables, frame = design.formula.variables, model.rows.frame
    names = {c for key, v in variables.items() if key not in design.factors for c in v.columns}
    if len(names) != 1 or len(design.factors) > 1:
        return None
    column = frame.columns[names.pop()]
    assert isinstance(column, Numeric)
    codes, labels, look = np.zeros(model.count, np.intp), [""], {}
    for key, factor in design.factors.items():
        if len(factor.labels) > len(vega.PALETTE):
            return None
        codes, labels = model.values[key], vega.labelled(factor.labels)
        look = vega.series(design.name_of(variables[key]), labels)
    is_date, steps = column.type == "date", _STEPS if len(labels) <= 4 else _STEPS // 2
    unit = vega.unit(is_date)
    members = [rows for code in range(len(labels)) if len(rows := np.flatnonzero(codes == code))]
    spans = (column.values[rows] for rows in members)
    at = np.concatenate([np.linspace(span.min(), span.max(), steps) for span in spans])
    models = np.repeat([rows[0] for rows in members], steps)
    y, lower, upper = _fitted(solution, models, replace(column, values=at), level)
    shown = thinned([column.values, model.outcome], 700 if look else 1200)

    def named(index: Ints) -> Json:
        return {"series": [labels[code] for code in codes[index]]} if look else {}

    x, observed = column.values[shown] * unit, model.outcome[shown]
    data = inline(row=frame.rows[shown], x=x, y=observed, **named(shown))
    tips = vega.tooltip(row="Row", x="Predictor", y="Outcome")
    shapes = {"shape": look["color"]} if look else {}
    body = vega.panel(
        vega.measure(column.name, is_date),
        outcome,
        vega.band(None, **look),
        layer("point", data, charts.dots(len(x)), x="x", y="y", tooltip=tips, **look, **shapes),
        layer("line", None, {"color": vega.VERMILION}, x="x", y="y", **look),
    )
    body["data"] = inline(x=at * unit, y=y, lower=lower, upper=upper, **named(models))
    note = f"The band is the {apa.level(level)} confidence interval of the fit."
    return vega.figure("Data and fitted line", body, note, thinning_note(len(x), model.count))


def _fitted(solution: Solution, models: Ints, column: Numeric, level: float) -> Floats:
    """The fit and its limits at rows like those of `models`, with new values in one column."""
    frame = solution.model.rows.frame.take(models)
    grid = replace(frame, columns={**frame.columns, column.name: column})
    table = solution.fit.combine(solution.model.design.matrix(grid).T).infer(level)
    limits = np.array([table["estimate"], table["ci_lower"], table["ci_upper"]])
    return solution.mean(limits) if isinstance(solution, Likelihood) else limits
