"""A batch's results as one self-contained HTML page."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from betahat.core import budget
from betahat.present.layout import Json, spelt_group
from betahat.present.report.tables import Table, tabulated
from betahat_schemas.batch import BatchReply, BatchResult
from betahat_schemas.problems import Problem

#: The fields that hold a whole fit, with its heading.
_NESTED = {
    "final": "The chosen model",
    "with_outliers": "With all rows",
    "without_outliers": "Without the flagged rows",
}
_SECONDS_A_PLOT = 0.06
#: A plot wider than this, in pixels, takes a whole line.
_WIDE = 500


@dataclass(frozen=True)
class Figure:
    svg: Markup
    description: str
    is_wide: bool


@dataclass(frozen=True)
class Part:
    """One reply, or one whole fit within it."""

    heading: str | None
    reply: Json
    warnings: Sequence[str]
    tables: Sequence[Table]
    details: Sequence[str]
    figures: Sequence[Figure]


@dataclass(frozen=True)
class Chapter:
    """One analysis of one group."""

    heading: str
    parts: Sequence[Part]
    error: Problem | None


def page_of(title: str, batch: BatchReply) -> str:
    """Plots are drawn here, as SVG, so that the page needs no script."""
    results: Sequence[BatchResult] = batch.results
    replies = [r.result and json.loads(r.result.model_dump_json()) for r in results]
    splits = [_split(reply) if reply else [] for reply in replies]
    plots = sum(len(reply.get("plots") or ()) for split in splits for _, reply in split)
    budget.claim(seconds=plots * _SECONDS_A_PLOT, memory=plots * 1e6, pointer="/analyses")
    chapters = [
        Chapter(_heading(result), list(_parts(split)), result.error)
        for result, split in zip(results, splits, strict=True)
    ]
    return _template().render(title=title, batch=batch, chapters=chapters)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["italicized"] = _italicized
    return environment.get_template("page.html")


def _heading(result: BatchResult) -> str:
    """`regression/linear/compare` reads `Linear regression: compare`."""
    name = re.sub(r"^regression/(\w+)", r"\1 regression", result.analysis).replace("/", ": ")
    name = re.sub("-(?=means|sizes)", " ", name).replace("cross-validate", "cross-validation")
    name = name if name == "t-test" else name.capitalize().replace("anova", "ANOVA")
    parts = result.id, name, spelt_group(result.group)
    return " · ".join(str(part) for part in parts if part not in (None, ""))


def _split(reply: dict[str, Any]) -> list[tuple[str | None, dict[str, Any]]]:
    """The reply, then each whole fit taken out of it. Only the last fit keeps its plots."""
    fits = [(title, fit) for key, title in _NESTED.items() if (fit := reply.pop(key, None))]
    if "steps" in reply and "models" in reply:
        fits = [(f"Model {number}", fit) for number, fit in enumerate(reply.pop("models"), 1)]
        reply["steps"] = [
            {"comparison": f"{number + 1} vs. {number}", **step}
            for number, step in enumerate(reply["steps"], 1)
        ]
    for _, fit in fits:
        fit["plots"], fit["r_code"] = fit["plots"] if fit is fits[-1][1] else None, None
    return [(None, reply), *fits]


def _parts(split: Sequence[tuple[str | None, dict[str, Any]]]) -> Iterator[Part]:
    said: set[str] = set()
    for heading, reply in split:
        warnings = [w["message"] for w in reply["warnings"] if w["message"] not in said]
        said.update(warnings)
        tables, details = tabulated(reply, is_logistic=any(r.get("event") for _, r in split))
        figures = list(map(_figure, (reply.get("plots") or {}).values()))
        yield Part(heading, reply, warnings, tables, details, figures)


def _figure(spec: dict[str, Any]) -> Figure:
    import vl_convert  # it starts threads, which the process that workers fork from must not have

    # Vega escapes the text that it draws, and with no allowed addresses it fetches nothing.
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    width = float(svg.partition(' width="')[2].partition('"')[0])
    return Figure(Markup(svg), spec["description"], width > _WIDE)


def _italicized(text: str) -> Markup:
    """An APA string, with its Latin symbols in italics."""
    pieces = re.split(r"(?<![\w\]])(R|F|t|z|p|r|b|d|g|n|N|M|SD|SE)(?=²? [=<>] |\(\d)", text)
    return Markup().join(Markup("<i>%s</i>") % p if i % 2 else p for i, p in enumerate(pieces))
