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
from betahat_schemas.bayes.hypotheses import BayesHypothesesReply
from betahat_schemas.bayes.mean import BayesMeanReply
from betahat_schemas.bayes.regression import BayesRegressionReply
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


def regression(reply: BayesRegressionReply, _: object) -> Drawn:
    slopes = [row for row in reply.averaged_coefficients if row.model_term is not None]
    names, limits = [slope.term for slope in slopes], charts.limits_of(slopes, "mean")
    note = f"Posterior means, with {apa.level(reply.confidence_level)} credible intervals."
    title = "Coefficients, averaged over models"
    return {
        "forest": charts.forest(title, numbers("Coefficient"), names, limits, 0, note),
        "probabilities": _probabilities("Inclusion of each term", reply.inclusion, "term"),
        "sensitivity": _sensitivity(reply.sensitivity, "prior_scale", reply.prior_scale),
    }


def hypotheses(reply: BayesHypothesesReply, _: object) -> Drawn:
    title = "Probability of each hypothesis"
    return {"probabilities": _probabilities(title, reply.hypotheses, "hypothesis")}


def _probabilities(title: str, rows: Sequence[Any], field: str) -> Json | None:
    if not (shown := rows[: charts.MOST_INTERVALS]):
        return None
    labels, name = vega.labelled(getattr(row, field) for row in shown), "Posterior probability"
    priors = inline(label=labels, x=charts.column_of(shown, "prior_probability"))
    style = {"color": vega.INK, "thickness": 2, "size": 20, "opacity": 1}
    ticks = layer("tick", priors, style, x="x", y="label", tooltip=vega.tooltip(x="Prior"))
    posteriors = charts.column_of(shown, "posterior_probability")
    body = charts.bars(numbers(name, domain=[0, 1]), labels, posteriors, name, ticks)
    rest = vega.first_of(len(shown), len(rows), "listed")
    return figure(title, body, "The black marks are the prior probabilities.", rest)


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


def _sensitivity(factors: Sequence[Any], field: str, chosen: float) -> Json | None:
    if not factors:
        return None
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
