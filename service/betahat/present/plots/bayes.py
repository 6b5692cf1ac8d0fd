"""The plots of Bayesian analyses."""

from collections.abc import Sequence
from math import log
from typing import Any

import numpy as np

from betahat.core.bayes.parameters import ParameterTest
from betahat.present import apa
from betahat.present.plots import charts, vega
from betahat.present.plots.vega import Drawn, Json, figure, inline, layer, numbers, panel
from betahat_schemas.bayes.correlation import BayesCorrelationReply
from betahat_schemas.bayes.mean import BayesMeanReply
from betahat_schemas.bayes.t_test import BayesTTestReply


def mean(reply: BayesMeanReply, _: object) -> Drawn:
    return {"prior_posterior": _densities(reply, reply.curves, "Mean")}


def t_test(reply: BayesTTestReply, test: ParameterTest) -> Drawn:
    return {
        "prior_posterior": _densities(reply, test.curves(), "Effect size δ"),
        "sensitivity": _sensitivity(reply.sensitivity, "prior_scale", reply.prior_scale),
    }


def correlation(reply: BayesCorrelationReply, test: ParameterTest | None) -> Drawn:
    if test is None:
        return {}
    return {
        "prior_posterior": _densities(reply, test.curves(), "Correlation ρ"),
        "sensitivity": _sensitivity(reply.sensitivity, "prior_width", reply.prior_width),
    }


def _densities(
    reply: BayesMeanReply | BayesTTestReply | BayesCorrelationReply, curves: Any, name: str
) -> Json:
    x, kinds = np.array(curves.x), ("posterior", "prior", "likelihood")
    lines = {k.title(): (x, getattr(curves, k)) for k in kinds if hasattr(curves, k)}
    _, lower, upper = charts.limits_of([reply.posterior], "median").ravel()
    within = np.concatenate([[lower], x[(x > lower) & (x < upper)], [upper]])
    heights = np.interp(within, x, curves.posterior)
    body = panel(
        numbers(name, padding=0),
        numbers("Density", zero=True, nice=True),
        vega.band(inline(x=within, lower=heights * 0, upper=heights)),
        charts.curves(None, lines, ("Value", "Density")),
    )
    note = f"Shaded: the {apa.level(reply.confidence_level)} credible interval."
    return figure("Prior and posterior", body, note)


def _sensitivity(factors: Sequence[Any], field: str, chosen: float) -> Json:
    name, widths = field.replace("_", " ").capitalize(), charts.column_of(factors, field)
    data = inline(x=widths, y=charts.column_of(factors, "log_bf10") / log(10))
    tips = vega.tooltip(x=name, y="log10 BF")
    ticks = {"values": widths.tolist(), "format": ".2~g"}
    body = panel(
        numbers(f"{name} (log scale)", ticks, type="log"),
        numbers("log10 of the Bayes factor"),
        vega.guide("y", 0, strokeDash=[]),
        vega.guide("x", chosen),
        layer("line", data, {"point": {"size": 50}}, x="x", y="y", tooltip=tips),
    )
    note = "Above 0, the data favour the alternative. Dashed: the prior used."
    return figure("Sensitivity to the prior", body, note)
