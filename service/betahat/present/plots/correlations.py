"""The plots of correlations."""

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Floats, Ints
from betahat.core.basics.correlations import Variables, pair_name
from betahat.core.estimates import t_interval
from betahat.present import apa
from betahat.present.plots import charts, vega
from betahat.present.plots.residuals import Cloud
from betahat.present.plots.thinning import thinned, thinning_note
from betahat.present.plots.vega import Drawn, Json, figure, inline, layer, numbers, panel, tooltip
from betahat_schemas.basics.correlations import (
    CorrelationsReply,
    CorrelationSummaryReply,
    OtherCorrelation,
)

_MOST_HEATED = 24
_MOST_SCATTERED = 5
_NAMES = {"pearson": "Pearson's r", "spearman": "Spearman's ρ", "kendall": "Kendall's τ"}
_UNADJUSTED = "The points are as observed, with nothing held constant."


def correlations(reply: CorrelationsReply, variables: Variables) -> Drawn:
    assert variables.rows is not None
    budget.claim(seconds=0.01 + len(variables.rows) * 2e-7, pointer="/include")
    name = _NAMES[reply.method] + ", partial" * variables.is_partial
    level, pairs = apa.level(reply.confidence_level), reply.pairs
    names = [pair_name(pair.x, pair.y) for pair in pairs]
    axis, note = numbers(name, domain=[-1, 1]), f"With {level} confidence intervals."
    limits = charts.limits_of(pairs)
    plots = {
        "forest": charts.forest("Correlations", axis, names, limits, reply.null_value, note),
        "bootstrap": charts.bootstrap(reply.bootstrap.pairs if reply.bootstrap else [], level),
    }
    if len(pairs) == 1:
        return {**plots, "scatter": _scatter(reply, variables, variables.rows)}
    matrix = _scatter_matrix(variables, variables.rows)
    return {**plots, "heat_map": _heat_map(reply, name), "scatter_matrix": matrix}


def summary(reply: CorrelationSummaryReply, other: OtherCorrelation | None) -> Drawn:
    note = f"With its {apa.level(reply.confidence_level)} interval. Dashed: the null value."
    limits = charts.limits_of([reply])
    name, label = ("Difference in correlations", "r₁ - r₂") if other else ("Correlation", "r")
    return {"forest": charts.forest(name, numbers(name), [label], limits, reply.null_value, note)}


def _scatter(reply: CorrelationsReply, variables: Variables, rows: Ints) -> Json:
    cloud = Cloud.of(rows, *variables.values[:2])
    x, y, r = cloud.x, cloud.y, charts.column_of(reply.pairs, "estimate")[0]
    if variables.is_partial or np.isnan(r):
        over, note = [], _UNADJUSTED if variables.is_partial else None
    elif reply.method == "pearson":
        over = _least_squares(x, y, r, reply.confidence_level)
        note = f"The least-squares line, with its {apa.level(reply.confidence_level)} band."
    else:
        over, note = [charts.smooth(x, y)], "With a lowess curve."
    shown = thinned([x, y])
    dots = charts.points(cloud.rows[shown], x[shown], y[shown])
    body = panel(*map(numbers, variables.names), dots, *over)
    return figure("Scatterplot", body, note, thinning_note(len(shown), len(x)))


def _least_squares(x: Floats, y: Floats, r: float, level: float) -> list[Json]:
    """The line and its confidence band, both of which follow from r."""
    at, df = np.linspace(x.min(), x.max(), 40), len(x) - 2
    z, spread = (at - x.mean()) / x.std(), y.std()
    fitted = y.mean() + r * spread * z
    lower, upper = t_interval(fitted, spread * np.sqrt((1 - r * r) * (1 + z * z) / df), df, level)
    band = vega.band(inline(x=at, lower=lower, upper=upper))
    return [band, vega.line(at, fitted, color=vega.VERMILION)]


def _heat_map(reply: CorrelationsReply, name: str) -> Json:
    columns = reply.matrix.columns
    labels = np.array(vega.labelled(columns[:_MOST_HEATED]), object)
    count = len(labels)
    down, across = np.tril_indices(count, -1)
    r = np.array([row[:count] for row in reply.matrix.values[:count]], float)[down, across]
    text = [apa.bounded(value) for value in r.tolist()]
    scale = {"domain": [-1, 0, 1], "range": [vega.VERMILION, "#f7f7f7", vega.BLUE]}
    # A gradient would need an id, which two plots on one page could share.
    legend = {"title": name, "type": "symbol", "values": [-1, -0.5, 0, 0.5, 1], "format": "~g"}
    fill = {"field": "r", "type": "quantitative", "scale": scale, "legend": legend}
    ink = {"condition": {"test": "abs(datum.r) > 0.75", "value": "white"}, "value": vega.INK}
    tips = tooltip(series="Column", label="With", r="Correlation")
    side = max(min(64, 300 // (count - 1)), 28) * (count - 1)
    body = panel(
        vega.categories(domain=False, labelAngle=-40, labelOverlap=False),
        vega.categories(domain=False),
        layer("rect", None, {"stroke": "white"}, x="series", y="label", fill=fill, tooltip=tips),
        layer("text", None, {"fontSize": 10}, x="series", y="label", text="text", color=ink),
        width=side,
        height=side,
    )
    body["data"] = inline(series=labels[across], label=labels[down], r=r, text=text)
    return figure("Correlation matrix", body, vega.first_of(count, len(columns), "columns"))


def _scatter_matrix(variables: Variables, rows: Ints) -> Json:
    """The lower triangle. Its panels share one table, whose fields are numbered."""
    names = [vega.short(name, 22) for name in variables.names[:_MOST_SCATTERED]]
    values, last = variables.values[: len(names)], len(names) - 1
    shown = thinned(list(values), 800)
    style, side = charts.dots(3 * len(shown)), 150 if last == 2 else 120

    def cell(across: int, down: int) -> Json:
        x, y = f"v{across}", f"v{down}"
        bare, fixed = {"labels": False, "ticks": False}, {"minExtent": 44, "maxExtent": 44}
        return panel(
            numbers(names[across], {"tickCount": 3}) if down == last else numbers(None, bare),
            numbers(None, bare) if across else numbers(names[down], fixed),
            layer("point", None, style, x=x, y=y, tooltip=tooltip(row="Row", **{x: "x", y: "y"})),
            width=side,
            height=side,
        )

    body = {
        "data": inline(row=rows[shown], **{f"v{i}": v[shown] for i, v in enumerate(values)}),
        "spacing": 12,
        "vconcat": [
            {"spacing": 12, "hconcat": [cell(i, down) for i in range(down)]}
            for down in range(1, last + 1)
        ],
    }
    return figure(
        "Scatterplot matrix",
        body,
        _UNADJUSTED if variables.is_partial else None,
        vega.first_of(len(names), len(variables.names), "columns"),
        thinning_note(len(shown), len(rows)),
    )
