"""The plots of descriptives and t-tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Floats, Ints
from betahat.core.basics.descriptives import summarize
from betahat.core.columns import Categorical, Numeric
from betahat.core.estimates import records
from betahat.core.groups import Groups
from betahat.present import apa
from betahat.present.plots import charts, vega
from betahat.present.plots.thinning import extremes
from betahat.present.plots.vega import Drawn, Json, figure, layer, numbers, tooltip
from betahat_schemas.basics.describe import DescribeReply
from betahat_schemas.basics.t_test import TTestReply

_MOST_BOXES = 12
_MOST_LEVELS = 12
_MOST_OUTLIERS = 600


@dataclass(frozen=True)
class _Variable:
    """A numeric column, with the fields that `/v1/describe` gives for each of its groups."""

    column: Numeric
    summaries: Sequence[dict[str, Any]]

    @property
    def axis(self) -> Json:
        return vega.measure(vega.short(self.column.name, 32), self.column.type == "date")

    @property
    def unit(self) -> int:
        return vega.unit(self.column.type == "date")


def described(reply: DescribeReply, source: Any) -> Drawn:
    """The source has the columns, their groups and their rows."""
    groups, count = source.groups, len(source.groups.labels)
    numeric = [column for column in source.columns if isinstance(column, Numeric)]
    variables = [
        _Variable(column, [vars(entry) for entry in reply.numeric[i * count : (i + 1) * count]])
        for i, column in enumerate(numeric)
    ]
    variables = [v for v in variables if any(summary["n"] for summary in v.summaries)]
    factors = [c for c in source.columns if isinstance(c, Categorical) and c.levels]
    return {**_spreads(variables, groups, source.rows), "bar_chart": _counts(factors, groups)}


def t_test(reply: TTestReply, source: Any) -> Drawn:
    """The source has the frame, unless the request gave summary statistics."""
    name = "Mean" if reply.design == "one_sample" else "Difference in means"
    note = f"With its {apa.level(reply.confidence_level)} interval. Dashed: the null value."
    limits = charts.limits_of([reply])
    forest = charts.forest(name, numbers(name), [reply.contrast], limits, reply.null_value, note)
    if (frame := source.frame) is None:
        return {"forest": forest}
    column, *other = frame.columns.values()
    if reply.design == "paired":
        column = Numeric(reply.contrast, column.values - other[0].values)
    groups = Groups.of(list(frame.factors.values()), len(frame))
    budget.claim(seconds=len(frame) * 1e-7, pointer="/include")
    summaries = summarize(column.values[groups.order], groups, frame.rows, reply.confidence_level)
    return {
        "forest": forest,
        **_spreads([_Variable(column, records(summaries))], groups, frame.rows),
    }


def _spreads(variables: Sequence[_Variable], groups: Groups, rows: Ints) -> Drawn:
    if not (drawn := variables[: vega.MOST_PANELS]):
        return {}
    budget.claim(seconds=len(drawn) * (2e-3 + len(rows) * 6e-8), pointer="/include")
    count, histograms = len(groups.labels), []
    for variable in drawn:
        values = variable.column.values[groups.order]
        edges, counts = charts.binned(values[~np.isnan(values)])
        histograms.append(charts.histogram(variable.axis, edges * variable.unit, counts))
    most = _MOST_OUTLIERS // (len(drawn) * min(count, _MOST_BOXES))
    boxes = [_boxes(variable, groups, rows, most) for variable in drawn]
    is_cut = any(len(s["outlier_rows"]) > most for v in drawn for s in v.summaries[:_MOST_BOXES])
    rest = vega.first_of(len(drawn), len(variables), "numeric columns")
    pooled = "All groups together." if count > 1 else None
    return {
        "histogram": figure("Distribution", vega.side_by_side(histograms), pooled, rest),
        "box_plot": figure(
            "Quartiles and outliers",
            vega.side_by_side(boxes),
            "Points lie more than 1.5 box lengths beyond their box.",
            f"Shows up to {most} of them a box, the furthest included." if is_cut else None,
            vega.first_of(min(count, _MOST_BOXES), count, "groups"),
            rest,
        ),
    }


def _boxes(variable: _Variable, groups: Groups, rows: Ints, most: int) -> Json:
    labels = vega.labelled(", ".join(group.values()) for group in groups.labels[:_MOST_BOXES])
    boxes, outliers, unit = [], [], variable.unit
    spans = pairwise(groups.bounds)
    for label, summary, (start, end) in zip(labels, variable.summaries, spans, strict=False):
        if not summary["n"]:
            continue
        members = groups.order[start:end]
        values: Floats = variable.column.values[members] * unit
        far = rows[members].searchsorted(summary["outlier_rows"])
        inside = np.delete(values, far)
        quartiles = {name: summary[name] * unit for name in ("q1", "median", "q3")}
        whiskers = {"low": float(np.nanmin(inside)), "high": float(np.nanmax(inside))}
        boxes.append({"label": label, "n": summary["n"], **quartiles, **whiskers})
        far = far if len(far) <= most else far[extremes(values[far], most // 2)]
        outliers += records(
            {"label": [label] * len(far), "row": rows[members[far]], "x": values[far]}
        )
    tips = tooltip(n="Rows", **({"q1": "Q1", "median": "Median", "q3": "Q3"} if unit == 1 else {}))
    box = {"size": 18, **charts.FILLED}
    median = {"size": 18, "thickness": 2, "color": vega.INK, "opacity": 1, "orient": "vertical"}
    dots = {**charts.dots(len(outliers)), "color": vega.VERMILION}
    body = vega.panel(
        variable.axis,
        vega.categories(", ".join(groups.labels[0]) or None, domain=False, labelLimit=120),
        layer("rule", None, x="low", x2="high", y="label"),
        layer("bar", None, box, x="q1", x2="q3", y="label", tooltip=tips),
        layer("tick", None, median, x="median", y="label"),
        layer(
            "point",
            {"values": outliers},
            dots,
            x="x",
            y="label",
            tooltip=tooltip(row="Row", x="Value"),
        ),
        height=32 * len(boxes) + 20,
    )
    return {"data": {"values": boxes}, **body}


def _counts(factors: Sequence[Categorical], groups: Groups) -> Json | None:
    panels, is_cut = [], False
    for factor in factors[: vega.MOST_PANELS]:
        counts = factor.take(groups.order).counts
        shown = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
        is_cut |= len(shown) < len(counts)
        axis = numbers(f"Rows, by {vega.short(factor.name, 24)}", {"tickMinStep": 1}, zero=True)
        labels = vega.labelled(factor.labels[code] for code in shown)
        panels.append(charts.bars(axis, labels, counts[shown], "Rows"))
    if not panels:
        return None
    return figure(
        "Counts",
        vega.side_by_side(panels),
        "All groups together." if len(groups.labels) > 1 else None,
        f"Shows a column's {_MOST_LEVELS} most frequent levels." if is_cut else None,
        vega.first_of(len(panels), len(factors), "categorical columns"),
    )
