"""The parts of a Vega-Lite spec.

Vega-Lite reads field names as paths, and pastes the titles of fields into expressions. So both
are always ours, and a caller's text goes only into data, or the title of an axis, legend or chart.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from betahat.core.estimates import records

Json = dict[str, Any]
#: Specs by their keys in `Plots`; None for one that has nothing to show.
Drawn = Mapping[str, Json | None]

#: Okabe and Ito's (2008) colours, which every kind of colour vision tells apart.
BLUE, VERMILION, SKY, GREY = "#0072b2", "#d55e00", "#56b4e9", "#767f88"
PALETTE = (BLUE, VERMILION, "#009e73", "#cc79a7", "#e69f00", SKY, "#000000", GREY)
INK = "#1f2933"

WIDTH, HEIGHT = 340, 240
MOST_PANELS = 9

_SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"
_EXTREME = "abs(datum.value) >= 1e10 || (datum.value && abs(datum.value) < 1e-5)"
#: Text that Vega takes for a keyword, even in quotes: `if`, and what JavaScript objects inherit.
_KEYWORDS = re.compile(
    r"if|__\w+__|constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf"
    r"|propertyIsEnumerable"
)
_TEXT = {"labelColor": "#44505c", "labelFontSize": 11, "titleColor": INK, "titleFontSize": 12}
_CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "concat": {"spacing": 24},
    "axis": {**_TEXT, "titleFontWeight": 400, "gridColor": "#edf0f2", "labelOverlap": True},
    "axisQuantitative": {
        "tickCount": 5,
        "labelExpr": f"{_EXTREME} ? format(datum.value, '~e') : datum.label",
    },
    "axisDiscrete": {"ticks": False, "labelPadding": 8, "labelLimit": 200},
    "legend": {
        **_TEXT,
        "orient": "bottom",
        "titleOrient": "left",
        "offset": 8,
        "titleFontWeight": 400,
        "symbolOpacity": 1,
    },
    "title": {"anchor": "start", "color": INK, "subtitleColor": "#5a6672", "offset": 12},
    "range": {"category": PALETTE},
    # A mark's spoken description is an expression made from the titles of the axes.
    "mark": {"aria": False, "color": BLUE},
    "rule": {"color": BLUE},
}


def short(text: str, most: int = 44) -> str:
    """A caller's text on one line, with its middle cut out if it is long."""
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[-(most // 2 - 1) :]}"
    text = "".join(character if character.isprintable() else " " for character in text)
    return f"{text} " if _KEYWORDS.fullmatch(text) else text


def labelled(names: Iterable[str]) -> list[str]:
    """Each name cut short, and numbered if it would then share a place on an axis."""
    seen: Counter[str] = Counter()
    labels = []
    for label in map(short, names):
        seen[label] += 1
        labels.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return labels


def inline(**columns: Any) -> Json:
    """Equally long columns as a data source. What is undefined or infinite becomes null."""
    for name, values in columns.items():
        if isinstance(values, np.ndarray) and values.dtype.kind == "f":
            columns[name] = np.where(np.isfinite(values), values, np.array(None))
    return {"values": records(columns)}


def numbers(title: str | None, axis: Json | None = None, **scale: Any) -> Json:
    """A numeric axis. It fits the data, unless `scale` says otherwise."""
    fitting: Json = {} if "domain" in scale or "zero" in scale else {"padding": 10}
    if fitting and "type" not in scale:
        fitting["zero"] = False
    axis = {"title": title and short(title, 56), **(axis or {})}
    return {"type": "quantitative", "axis": axis, "scale": {"nice": False, **fitting, **scale}}


def unit(is_date: bool) -> int:
    """What a column's values are multiplied by for `measure`: days become milliseconds."""
    return 86_400_000 if is_date else 1


def measure(title: str, is_date: bool) -> Json:
    """The axis of a numeric column."""
    if not is_date:
        return numbers(title)
    return {
        "type": "temporal",
        "axis": {"title": short(title), "tickCount": 5},
        "scale": {"type": "utc", "padding": 10},
    }


def categories(title: str | None = None, **axis: Any) -> Json:
    """An axis of labels, in the order of the data."""
    return {"type": "nominal", "sort": None, "axis": {"title": title and short(title), **axis}}


def series(title: str | None, labels: Sequence[str], *channels: str) -> Json:
    """Colours the field `series`. Further channels repeat that, for print in black and white."""
    legend: Json = {
        "title": title and short(title),
        "columns": 4 if max(map(len, labels)) < 12 else 2,
    }
    if "strokeDash" in channels:
        legend |= {"symbolType": "stroke", "symbolSize": 300, "symbolStrokeWidth": 2}
    own = {"field": "series", "type": "nominal", "scale": {"domain": labels}, "legend": legend}
    return dict.fromkeys(("color", *channels), own)


def tooltip(**titles: str) -> list[Json]:
    """For each field, its title. `label` and `series` hold text, and `row` a row's number."""
    kinds: Mapping[str, Json] = {"label": {}, "series": {}, "row": {}}
    number = {"type": "quantitative", "format": ",.6~g"}
    return [{"field": f, "title": title, **kinds.get(f, number)} for f, title in titles.items()]


def layer(mark: str, data: Json | None, style: Json | None = None, **channels: Any) -> Json:
    """Marks of one kind. A channel is a field's name, or a whole definition."""
    encoding = {
        name: {"field": value} if isinstance(value, str) else value
        for name, value in channels.items()
    }
    own = {} if data is None else {"data": data}
    return {**own, "mark": {"type": mark, **(style or {})}, "encoding": encoding}


def line(x: Any, y: Any, **style: Any) -> Json:
    return layer("line", inline(x=np.array(x, float), y=np.array(y, float)), style, x="x", y="y")


def guide(channel: str, *values: float, **style: Any) -> Json:
    """Dashed lines across the panel, at values of `x` or `y`."""
    style = {"color": GREY, "strokeDash": [4, 4], **style}
    return layer(
        "rule", inline(at=[float(v) for v in values if np.isfinite(v)]), style, **{channel: "at"}
    )


def band(data: Json | None, **channels: Any) -> Json:
    """The area from `lower` to `upper`, along `x`."""
    return layer("area", data, {"opacity": 0.16}, x="x", y="lower", y2="upper", **channels)


def panel(x: Json, y: Json, *layers: Json, width: Any = WIDTH, height: Any = HEIGHT) -> Json:
    """Layers on one pair of axes. Empty ones are left out, since Vega warns of them."""
    layers = tuple(one for one in layers if one.get("data") != {"values": []}) or layers
    for encoding in (one["encoding"] for one in layers):
        for channel, axis in (("x", x), ("y", y)):
            if channel in encoding:
                encoding[channel] = {**axis, **encoding[channel]}
        for tip in encoding.get("tooltip", ()):
            if {"x": x, "y": y}.get(tip["field"], {}).get("type") == "temporal":
                tip |= {"type": "temporal", "formatType": "utc", "format": "%Y-%m-%d"}
    return {"width": width, "height": height, "layer": list(layers)}


def side_by_side(panels: Sequence[Json]) -> Json:
    """Panels with scales of their own, at a smaller size if there are several."""
    if len(panels) == 1:
        return panels[0]
    for one in panels:
        one["width"] = 200
        one["height"] = 160 if one["height"] == HEIGHT else one["height"]
    return {"columns": 2 if len(panels) == 4 else 3, "concat": list(panels)}


def figure(title: str, body: Json, *notes: str | None) -> Json:
    """A complete spec. The notes say how to read it, and what it leaves out."""
    lines = [note for note in notes if note]
    return {
        "$schema": _SCHEMA,
        "description": " ".join([f"{title}.", *lines]),
        "title": {"text": title, "subtitle": lines, "fontSize": 14, "subtitleFontSize": 11},
        **body,
        "config": _CONFIG,
    }


def first_of(shown: int, count: int, what: str) -> str | None:
    """The note on a plot that has no room for everything."""
    return f"The first {shown} of {count:,} {what}." if shown < count else None
