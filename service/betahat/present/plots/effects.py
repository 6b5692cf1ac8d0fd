"""The plots of marginal means, slopes and hypotheses."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from betahat.core.effects.fitted import Fitted
from betahat.core.effects.slopes import SlopeSource
from betahat.present import apa
from betahat.present.plots import charts, vega
from betahat.present.plots.vega import Drawn, Json, figure, inline, layer, numbers, panel, tooltip
from betahat_schemas.effects.common import ModelReply
from betahat_schemas.effects.hypotheses import LinearHypothesesReply
from betahat_schemas.effects.means import MarginalMean, MarginalMeansReply
from betahat_schemas.effects.slopes import JohnsonNeyman, SlopesReply

_MOST_LEVELS = 20
_MOST_STEPS = 60
#: Enough rows to find a forest's worth of defined ones in.
_MOST_NAMED = 1000


def marginal_means(reply: MarginalMeansReply, fitted: Fitted) -> Drawn:
    first, *others = dict.fromkeys([*reply.of, *reply.by])
    outcome = f"P({reply.scale} = {reply.event})" if fitted.is_logistic else f"Mean {reply.scale}"
    means, contrasts = reply.means[:_MOST_NAMED], reply.contrasts[:_MOST_NAMED]
    if others:
        names = [_place(mean.at, fitted) for mean in means]
        plots = {
            "marginal_means": _forest("Marginal means", outcome, names, means, reply, None),
            "interaction": _profiles("Interaction plot", reply, fitted, outcome, first, others),
        }
    else:
        plots = {"marginal_means": _profiles("Marginal means", reply, fitted, outcome, first, [])}
    names = [_within(contrast.contrast, contrast.at, fitted) for contrast in contrasts]
    axis = f"Difference in {_scale(reply)}"
    return {**plots, "forest": _forest("Contrasts", axis, names, contrasts, reply, 0)}


def slopes(reply: SlopesReply, source: SlopeSource) -> Drawn:
    shown = reply.slopes[:_MOST_NAMED]
    names = [_within(slope.term, slope.at, source.fitted) for slope in shown]
    region, curve = reply.johnson_neyman, source.curve()
    return {
        "forest": _forest("Simple slopes", f"Slope of {_scale(reply)}", names, shown, reply, 0),
        "johnson_neyman": _region(reply, region, curve, source) if region and curve else None,
    }


def hypotheses(reply: LinearHypothesesReply, _: object) -> Drawn:
    names, axis = [test.hypothesis for test in reply.tests], "Left side minus right side"
    return {"forest": _forest("Hypotheses", axis, names, reply.tests, reply, 0)}


def _scale(reply: ModelReply) -> str:
    return "log odds" if reply.family == "logistic" else str(reply.scale)


def _intervals(reply: ModelReply) -> str:
    return f"With {apa.level(reply.confidence_level)} confidence intervals."


def _forest(
    title: str,
    axis: str,
    names: Sequence[str],
    rows: Sequence[Any],
    reply: ModelReply,
    null: float | None,
) -> Json | None:
    return charts.forest(
        title, numbers(axis), names, charts.limits_of(rows), null, _intervals(reply)
    )


def _spelt(name: str, value: float | str, fitted: Fitted) -> str:
    if isinstance(value, str):
        return value
    is_date = fitted.inputs[name].type == "date"
    return apa.date(value) if is_date else f"{value:.5g}"


def _place(at: dict[str, float | str], fitted: Fitted) -> str:
    return ", ".join(f"{name} = {_spelt(name, value, fitted)}" for name, value in at.items())


def _within(name: str, at: dict[str, float | str], fitted: Fitted) -> str:
    return f"{name} | {_place(at, fitted)}" if at else name


def _numbered(keys: Iterable[Any]) -> dict[Any, int]:
    return {key: number for number, key in enumerate(dict.fromkeys(keys))}


def _profiles(
    title: str, reply: MarginalMeansReply, fitted: Fitted, up: str, across: str, others: list[str]
) -> Json:
    """The means along one variable, with a line for each combination of the others."""

    def line_of(mean: MarginalMean) -> tuple[float | str, ...]:
        return tuple(mean.at[name] for name in others)

    lines = _numbered(map(line_of, reply.means))
    steps = list(dict.fromkeys(mean.at[across] for mean in reply.means))
    is_number = not isinstance(steps[0], str)
    kept = sorted(steps)[:: len(steps) // _MOST_STEPS + 1] if is_number else steps[:_MOST_LEVELS]
    places, most = _numbered(kept), min(len(lines), len(vega.PALETTE))
    means = [m for m in reply.means if m.at[across] in places and lines[line_of(m)] < most]
    spelt = (zip(others, line, strict=True) for line in list(lines)[:most])
    labels = vega.labelled(", ".join(_spelt(*pair, fitted) for pair in line) for line in spelt)
    is_date = fitted.inputs[across].type == "date"
    if is_number:
        axis, unit = vega.measure(across, is_date), vega.unit(is_date)
        xs: Sequence[float | str] = [float(step) * unit for step in kept]
    else:
        xs = vega.labelled(map(str, kept))
        is_crowded = len(xs) * max(map(len, xs)) > 50
        axis = vega.categories(across, labelAngle=-40 * is_crowded, labelOverlap=False)
    y, lower, upper = charts.limits_of(means)
    x, series = (
        [xs[places[m.at[across]]] for m in means],
        [labels[lines[line_of(m)]] for m in means],
    )
    look: Json = {"x": "x", **(vega.series(", ".join(others), labels) if others else {})}
    if others and not is_number:
        axis["scale"] = {"paddingInner": 0.6, "paddingOuter": 0.3}
        look["xOffset"] = {"field": "series", "sort": None}
    tips = tooltip(y="Mean", lower="Lower limit", upper="Upper limit")
    is_curve = is_number and len(kept) > 7
    style = {"filled": True, "size": 64, "opacity": int(not is_curve)}
    shapes = {"shape": look["color"]} if others else {}
    layers = [
        layer("area", None, {"opacity": 0.16}, y="lower", y2="upper", **look)
        if is_curve
        else layer("rule", None, {"strokeWidth": 2}, y="lower", y2="upper", **look),
        *([layer("line", None, {"strokeWidth": 1.5}, y="y", **look)] * (is_number or bool(others))),
        layer("point", None, style, y="y", tooltip=tips, **look, **shapes),
    ]
    data = inline(x=x, y=y, lower=lower, upper=upper, series=series)
    return figure(
        title,
        {"data": data, **panel(axis, numbers(up), *layers)},
        _intervals(reply),
        None if is_number else vega.first_of(len(kept), len(steps), "levels"),
        vega.first_of(most, len(lines), "lines"),
    )


def _region(reply: SlopesReply, region: JohnsonNeyman, curve: Json, source: SlopeSource) -> Json:
    """The band is cut at the bounds, and each stretch coloured by its verdict."""
    x, bounds = curve["x"], np.array(region.bounds)
    is_date = source.fitted.inputs[region.moderator].type == "date"
    unit = vega.unit(is_date)
    inside = bounds[(bounds > x[0]) & (bounds < x[-1])]
    labels, bands = ["Differs from 0", "Not significant"], []
    for start, end in zip([x[0], *inside], [*inside, x[-1]], strict=True):
        at = np.concatenate([[start], x[(x > start) & (x < end)], [end]])
        label = labels[not region.significant[bounds.searchsorted((start + end) / 2)]]
        lower, upper = (np.interp(at, x, curve[limit]) for limit in ("ci_lower", "ci_upper"))
        data = inline(x=at * unit, lower=lower, upper=upper, series=[label] * len(at))
        look = vega.series(None, labels)
        look["color"]["scale"]["range"] = [vega.BLUE, "#b4bcc4"]
        bands.append(layer("area", data, {"opacity": 0.4}, x="x", y="lower", y2="upper", **look))
    data, tips = inline(x=x * unit, y=curve["estimate"]), tooltip(x="Moderator", y="Slope")
    body = panel(
        vega.measure(region.moderator, is_date),
        numbers(f"Slope of {vega.short(_scale(reply), 20)} on {vega.short(reply.of[0], 20)}"),
        *bands,
        vega.guide("y", 0, strokeDash=[]),
        vega.guide("x", *inside * unit),
        layer("line", data, charts.HOVERABLE | {"color": vega.INK}, x="x", y="y", tooltip=tips),
    )
    note = f"The slope over the observed range, with its {apa.level(reply.confidence_level)} band."
    return figure("Johnson-Neyman plot", body, note)
