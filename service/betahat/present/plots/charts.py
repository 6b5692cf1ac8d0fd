"""The kinds of chart that several analyses draw."""

from collections.abc import Sequence
from math import floor, log10, nan
from typing import Any

import numpy as np

from betahat.core.arrays import Floats, Ints
from betahat.core.diagnostics.lowess import lowess
from betahat.present.plots import vega
from betahat.present.plots.thinning import sampled
from betahat.present.plots.vega import Json, inline, layer, tooltip
from betahat_schemas.bootstrap import BootstrapEntry

MOST_INTERVALS = 40
#: The style of a line whose points show only as tooltips.
HOVERABLE = {"point": {"opacity": 0, "size": 60}}
FILLED = {"fill": "#b9dcf0", "stroke": vega.BLUE, "strokeWidth": 0.8}
_BESIDE_LABELS = 270
_MOST_SMOOTHED = 3000


def dots(count: int) -> Json:
    """The style of a point, fainter in a crowd."""
    size, opacity = (38, 0.75) if count <= 100 else (28, 0.6) if count <= 500 else (14, 0.45)
    return {"filled": True, "size": size, "opacity": opacity}


def points(rows: Ints, x: Floats, y: Floats, names: tuple[str, str] = ("x", "y")) -> Json:
    """A point for each row. The names are for the tooltip, and so never a caller's."""
    tips = tooltip(row="Row", x=names[0], y=names[1])
    return layer("point", inline(row=rows, x=x, y=y), dots(len(x)), x="x", y="y", tooltip=tips)


def smooth(x: Floats, y: Floats, iterations: int = 3) -> Json:
    """The lowess curve; of a random sample, if there are many rows."""
    some = sampled(len(x), _MOST_SMOOTHED)
    return vega.line(*lowess(x[some], y[some], iterations), color=vega.VERMILION)


def row_numbers(rows: Ints, x: Floats, y: Floats, sizes: Floats) -> Json:
    """Names the three rows of the greatest size beside their points, where there is room."""
    worst: list[int] = []
    for at in np.argsort(-sizes, kind="stable")[:3].tolist():
        is_near = abs(x[worst] - x[at]) <= np.ptp(x) / 8
        if not (is_near & (abs(y[worst] - y[at]) <= np.ptp(y) / 22)).any():
            worst.append(at)
    style = {"align": "left", "dx": 8, "fontSize": 10, "color": vega.INK}
    data = inline(row=rows[worst], x=x[worst], y=y[worst])
    return layer("text", data, style, x="x", y="y", text="row")


def column_of(items: Sequence[Any], field: str) -> Floats:
    """One field of a table's rows, with NaN for null."""
    values = np.array([getattr(item, field) for item in items], float)
    return np.where(np.isfinite(values), values, nan)


def limits_of(items: Sequence[Any], field: str = "estimate", prefix: str = "") -> Floats:
    """The estimates, lower limits and upper limits of a table's rows."""
    return np.array(
        [column_of(items, f) for f in (field, f"{prefix}ci_lower", f"{prefix}ci_upper")]
    )


def intervals(
    axis: Json,
    labels: Sequence[str],
    limits: Floats,
    null: float | None = None,
    groups: Sequence[str] = (),
) -> Json:
    """A dot and a bar on each line. A one-sided interval ends in an arrow, past all the others."""
    estimate, lower, upper = limits
    known = np.append(limits, nan if null is None else null)
    low, high = np.fmin.reduce(known), np.fmax.reduce(known)
    margin = 0 if axis["scale"].get("type") == "log" else (high - low) / 5
    low, high = axis["scale"].get("domain", (low - margin, high + margin))
    no_lower, no_upper = np.isnan(lower) & ~np.isnan(upper), np.isnan(upper) & ~np.isnan(lower)
    start, end = np.where(no_lower, low, lower), np.where(no_upper, high, upper)
    columns = {"label": labels, "x": estimate, "lower": lower, "upper": upper}
    shared: Json = {"y": "label"}
    if groups:
        columns["series"] = groups
        shared |= vega.series(None, list(dict.fromkeys(groups)))
        shared["yOffset"] = {"field": "series", "sort": None}
    tips = tooltip(label="Name", x="Estimate", lower="Lower limit", upper="Upper limit")
    layers = [] if null is None else [vega.guide("x", null)]
    layers += [
        layer("rule", None, {"strokeWidth": 2}, x="start", x2="end", **shared),
        layer("circle", None, {"size": 64, "opacity": 1}, x="x", tooltip=tips, **shared),
    ]
    for side, is_open, at in (("left", no_lower, start), ("right", no_upper, end)):
        if is_open.any():
            columns[side] = np.where(is_open, at, nan)
            style = {"shape": f"triangle-{side}", "filled": True, "size": 64, "opacity": 1}
            layers.append(layer("point", None, style, x=side, **shared))
    height = max(len(labels) * (22 if groups else 26), 70)
    body = vega.panel(
        axis, vega.categories(grid=True, domain=False), *layers, width=_BESIDE_LABELS, height=height
    )
    return {"data": inline(**columns, start=start, end=end), **body}


def forest(
    title: str, axis: Json, names: Sequence[str], limits: Floats, null: float | None, note: str
) -> Json | None:
    """The first estimates that are defined, with their intervals."""
    defined = np.flatnonzero(~np.isnan(limits[0]))
    if not len(shown := defined[:MOST_INTERVALS]):
        return None
    body = intervals(axis, vega.labelled(names[i] for i in shown), limits[:, shown], null)
    return vega.figure(title, body, note, vega.first_of(len(shown), len(defined), "estimates"))


def bars(axis: Json, labels: Sequence[str], values: Any, name: str, *over: Json) -> Json:
    """A bar from zero on each line."""
    data, tips = inline(label=labels, x=values), tooltip(label="Name", x=name)
    marks = layer("bar", data, {"height": {"band": 0.7}, **FILLED}, x="x", y="label", tooltip=tips)
    return vega.panel(
        axis,
        vega.categories(),
        marks,
        *over,
        width=_BESIDE_LABELS,
        height=max(22 * len(labels), 60),
    )


def histogram(axis: Json, edges: Any, counts: Any, *over: Json, what: str = "Rows") -> Json:
    """Bars have an outline, so that one row among a million still shows."""
    edges, counts = np.array(edges, float), np.array(counts)
    used = counts > 0
    data = inline(x=edges[:-1][used], end=edges[1:][used], y=counts[used], floor=counts[used] * 0)
    tips = tooltip(x="From", y=what)
    marks = layer("rect", data, FILLED, x="x", x2="end", y="y", y2="floor", tooltip=tips)
    up = vega.numbers(what, {"tickMinStep": 1}, zero=True, nice=True)
    return vega.panel(axis | {"axis": axis["axis"] | {"grid": False}}, up, marks, *over)


def binned(values: Floats) -> tuple[Floats, Ints]:
    """Edges and counts of left-closed bins of a round width: about 2 · ∛n of them, at most 40."""
    low, high = float(values.min()), float(values.max())
    if low == high:
        return low + np.array([-0.5, 0.5]) * max(abs(low) * 1e-3, 1), np.array([len(values)])
    wanted = (high - low) / min(2 * len(values) ** (1 / 3), 40)
    unit = 10.0 ** floor(log10(wanted))
    step = unit * next(factor for factor in (1, 2, 5, 10) if factor * unit * 1.4 >= wanted)
    start = floor(low / step) * step
    if step <= 1 and (values == values.round()).all():
        start, step = low - 0.5, 1
    counts = np.bincount(((values - start) / step + 1e-9).clip(0).astype(np.intp))
    return start + step * np.arange(len(counts) + 1), counts


def bootstrap(entries: Sequence[BootstrapEntry], level: str) -> Json | None:
    drawn = [(entry, entry.histogram) for entry in entries if entry.histogram]
    panels = []
    for entry, bins in drawn[: vega.MOST_PANELS]:
        estimate, *limits = limits_of([entry]).ravel()
        marks = (
            vega.guide("x", *limits, color=vega.VERMILION, strokeWidth=1.5),
            vega.guide("x", estimate, color=vega.INK, strokeWidth=1.5, strokeDash=[]),
        )
        axis = vega.numbers(vega.short(entry.term, 32))
        panels.append(histogram(axis, bins.edges, bins.counts, *marks, what="Resamples"))
    if not panels:
        return None
    note = f"Solid: the estimate. Dashed: its {level} interval."
    rest = vega.first_of(len(panels), len(drawn), "statistics")
    return vega.figure("Bootstrap distributions", vega.side_by_side(panels), note, rest)


def curves(title: str | None, lines: dict[str, tuple[Any, Any]], names: tuple[str, str]) -> Json:
    """A labelled line for each pair of x and y."""
    data = inline(
        series=[label for label, (x, _) in lines.items() for _ in x],
        x=np.concatenate([x for x, _ in lines.values()]),
        y=np.concatenate([y for _, y in lines.values()]),
    )
    look = vega.series(title, list(lines), "strokeDash")
    tips = tooltip(series="Curve", x=names[0], y=names[1])
    return layer("line", data, HOVERABLE, x="x", y="y", tooltip=tips, **look)
