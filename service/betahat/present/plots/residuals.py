"""The plots that check a fit's assumptions, after R's `plot.lm`."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from betahat.core.arrays import Floats, Ints
from betahat.core.diagnostics.influence import Influence
from betahat.core.regression.solution import Solution
from betahat.present.plots import charts, vega
from betahat.present.plots.thinning import MOST_POINTS, thinned, thinning_note
from betahat.present.plots.vega import Json, figure, inline, layer, numbers, panel, tooltip

_STANDARDIZED = "Standardized residual"
_COOKS_CONTOURS = (0.5, 1)


@dataclass(frozen=True)
class Cloud:
    """The rows at which two measures are both defined."""

    rows: Ints
    x: Floats
    y: Floats

    @classmethod
    def of(cls, rows: Ints, x: Floats, y: Floats) -> Self:
        known = np.isfinite(x) & np.isfinite(y)
        return cls(rows, x, y) if known.all() else cls(rows[known], x[known], y[known])

    def figure(self, title: str, names: tuple[str, str], note: str, *over: Json) -> Json:
        """The points under other layers, with the rows that are furthest from y = 0 numbered."""
        shown = thinned([self.x, self.y])
        rows, x, y = self.rows[shown], self.x[shown], self.y[shown]
        layers = charts.points(rows, x, y, names), *over, charts.row_numbers(rows, x, y, np.abs(y))
        body = panel(numbers(names[0]), numbers(names[1]), *layers)
        return figure(title, body, note, thinning_note(len(shown), len(self.x)))


def residuals_vs_fitted(rows: Ints, fitted: Floats, residuals: Floats, is_binary: bool) -> Json:
    """Robust smoothing would treat the rarer outcome as outliers, so a binary one gets none."""
    names = ("Fitted log odds", "Pearson residual") if is_binary else ("Fitted value", "Residual")
    curve = charts.smooth(fitted, residuals, 0 if is_binary else 3)
    note = "A bend in the lowess curve suggests a missing curve or term."
    cloud = Cloud(rows, fitted, residuals)
    return cloud.figure("Residuals against fitted values", names, note, vega.guide("y", 0), curve)


def observed_vs_fitted(solution: Solution, outcome: str) -> Json:
    model, fitted = solution.model, solution.predictor
    shown = thinned([fitted, model.outcome])
    rows, ends = model.rows.frame.rows[shown], [fitted.min(), fitted.max()]
    body = panel(
        numbers("Fitted value"),
        numbers(f"Observed {outcome}"),
        charts.points(rows, fitted[shown], model.outcome[shown], ("Fitted", "Observed")),
        vega.line(ends, ends, color=vega.VERMILION),
    )
    notes = "On the line, the fit is exact.", thinning_note(len(shown), model.count)
    return figure("Observed against fitted values", body, *notes)


def shape_of_errors(rows: Ints, fitted: Floats, standardized: Floats) -> dict[str, Json]:
    """The plots of standardized residuals, which a perfect fit does not have."""
    cloud = Cloud.of(rows, fitted, standardized)
    if not len(cloud.rows):
        return {}
    sizes = np.sqrt(np.abs(cloud.y))
    spread = Cloud(cloud.rows, cloud.x, sizes).figure(
        "Scale and location",
        ("Fitted value", "√|standardized residual|"),
        "With equal variances, the lowess curve is level.",
        charts.smooth(cloud.x, sizes),
    )
    edges, counts = charts.binned(cloud.y)
    z = np.linspace(max(edges[0], -4), min(edges[-1], 4), 61)
    expected = np.exp(-z * z / 2) * (len(cloud.y) * (edges[1] - edges[0]) / (2 * np.pi) ** 0.5)
    # Bins made wide by an outlier hold the whole bell, which would then tower over them.
    bell = [vega.line(z, expected, color=vega.VERMILION)] if edges[1] - edges[0] <= 2 else []
    histogram = charts.histogram(numbers(_STANDARDIZED), edges, counts, *bell)
    note = "The curve is what normal errors would give." if bell else None
    return {
        "qq": _qq(cloud.rows, cloud.y),
        "scale_location": spread,
        "residual_histogram": figure("Histogram of residuals", histogram, note),
    }


def _qq(rows: Ints, values: Floats) -> Json:
    """As R's `qqnorm`, with the line through the quartiles."""
    count, order = len(values), np.argsort(values)
    ranks = np.arange(count)
    if count > MOST_POINTS:
        tail = MOST_POINTS // 8
        even = special.ndtr(np.linspace(-1, 1, 4 * tail) * special.ndtri(tail / count)) * count
        ranks = np.unique(np.concatenate([ranks[:tail], even.astype(np.intp), ranks[-tail:]]))
    shift = 3 / 8 if count <= 10 else 1 / 2
    x, y = special.ndtri((ranks + 1 - shift) / (count + 1 - 2 * shift)), values[order[ranks]]
    q1, q3 = np.interp(np.array([0.25, 0.75]) * (count - 1), ranks, y)
    ends, rows = x[[0, -1]], rows[order[ranks]]
    names = "Normal quantile", _STANDARDIZED
    heights = (q1 + q3 + ends * (q3 - q1) / special.ndtri(0.75)) / 2
    body = panel(
        *map(numbers, names),
        charts.points(rows, x, y, names),
        vega.line(ends, heights, color=vega.VERMILION),
        charts.row_numbers(rows, x, y, np.abs(y)),
    )
    notes = "Normal errors follow the line.", thinning_note(len(ranks), count)
    return figure("Normal Q-Q plot of residuals", body, *notes)


def leverage(influence: Influence, is_binary: bool) -> Json | None:
    """Cook's distance follows Pearson residuals, so its contours fit only a linear model."""
    defined = np.flatnonzero(np.isfinite(influence.cooks_distance))
    if not len(defined):
        return None
    measures = [influence.leverage, influence.standardized, influence.cooks_distance]
    shown = defined[thinned([values[defined] for values in measures])]
    x, y, cooks = (values[shown] for values in measures)
    rows = influence.solution.model.rows.frame.rows[shown]
    size = {
        "field": "cooks",
        "type": "quantitative",
        "scale": {"range": [12, 220]},
        "legend": {"title": "Cook's distance", "tickCount": 3, "format": ".2~g"},
    }
    tips = tooltip(row="Row", x="Leverage", y=_STANDARDIZED, cooks="Cook's distance")
    data, style = inline(row=rows, x=x, y=y, cooks=cooks), charts.dots(len(x))
    contours = [] if is_binary else _contours(x, y, influence.solution.basis.rank)
    body = panel(
        numbers("Leverage"),
        numbers(_STANDARDIZED),
        vega.guide("y", 0),
        layer("point", data, style, x="x", y="y", size=size, tooltip=tips),
        *contours,
        charts.row_numbers(rows, x, y, cooks),
    )
    lone = len(influence.leverage) - len(defined)
    return figure(
        "Residuals against leverage",
        body,
        "Larger points move the fit more." + " Dashed: distances of 0.5 and 1." * bool(contours),
        f"Leaves out {lone:,} row(s) of leverage 1, which have no residual." if lone else None,
        thinning_note(len(shown), len(defined)),
    )


def _contours(x: Floats, y: Floats, rank: int) -> list[Json]:
    """Where D = r² h / (rank (1 - h)) reaches each level, as far as the points go."""
    layers, reach = [], max(np.abs(y).max(), 2)
    for level in _COOKS_CONTOURS:
        if (start := level * rank / (level * rank + reach**2)) < x.max():
            h = np.geomspace(start, x.max(), 25)
            r = np.sqrt(level * rank * (1 - h) / h)
            style = {"color": vega.VERMILION, "strokeDash": [4, 4], "strokeWidth": 1}
            layers += [vega.line(h, side, **style) for side in (r, -r)]
    return layers


def added_variable(solution: Solution, outcome: str) -> Json | None:
    """As `car::avPlots`: what the other columns leave of the outcome, and of each column."""
    model, slopes = solution.model, solution.coefficients.values
    known = [j for j in range(model.intercept, len(slopes)) if np.isfinite(slopes[j])]
    if len(known) < 2:
        return None
    drawn = known[: vega.MOST_PANELS]
    # A coefficient is the outcome's slope on what is left of its column, which gives that column.
    directions = solution.to_coefficients[drawn]
    directions = directions / np.square(directions).sum(axis=1, keepdims=True)
    most, errors, panels = 2000 // len(drawn), solution.residuals / model.root_weights, []
    for j, direction in zip(drawn, directions, strict=True):
        x = direction @ solution.basis.vectors / model.root_weights
        y = errors + slopes[j] * x
        shown, ends = thinned([x, y], min(most, MOST_POINTS)), np.array([x.min(), x.max()])
        one = panel(
            numbers(f"{vega.short(model.design.names[j], 26)} | others"),
            numbers(f"{vega.short(outcome, 20)} | others"),
            charts.points(model.rows.frame.rows[shown], x[shown], y[shown]),
            vega.line(ends, slopes[j] * ends, color=vega.VERMILION),
        )
        panels.append(one)
    return figure(
        "Added-variable plots",
        vega.side_by_side(panels),
        "Each line's slope is the coefficient, with the other predictors taken out.",
        vega.first_of(len(drawn), len(known), "slopes"),
        thinning_note(len(shown), model.count),
    )
