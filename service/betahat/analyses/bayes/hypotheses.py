"""Weighs informative hypotheses about a fitted model."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import numpy as np

from betahat.analyses.bayes.factors import overflows, sensitivity_rows
from betahat.analyses.effects.replies import transformed
from betahat.analyses.findings import Findings
from betahat.analyses.fitted import opened
from betahat.core.bayes.evidence import SENSITIVITY, antilog, evidence_label, updated
from betahat.core.bayes.informative import Support, weigh_hypotheses
from betahat.core.constraints import parse_constraints
from betahat.core.problems import Notice, listed, pointer_to
from betahat.tables.table import Table
from betahat_schemas.bayes.hypotheses import BayesHypotheses


def run(spec: BayesHypotheses, table: Table) -> Findings:
    """The findings' source is the `Fitted` model."""
    fitted = opened(spec.fitted_model)
    constraints = [
        parse_constraints(text, fitted.names, pointer_to("hypotheses", index))
        for index, text in enumerate(spec.hypotheses)
    ]
    supports, rank = weigh_hypotheses(constraints, fitted.combine, fitted.count, spec.fraction)
    probabilities = updated(spec.prior_probabilities, np.array([s.log_factor for s in supports]))
    rows = [_row(*row) for row in zip(spec.hypotheses, supports, *probabilities, strict=True)]
    fractions = spec.fraction * SENSITIVITY
    sensitivity = [
        {"hypothesis": text, **row}
        for text, support in zip(spec.hypotheses, supports, strict=True)
        for row in sensitivity_rows("fraction", fractions, support.log_factors)
    ]
    fields = {
        "hypotheses": rows,
        "sensitivity": sensitivity,
        "fraction": spec.fraction,
        "constraint_rank": rank,
        "n": fitted.count,
        "model": fitted.design.formula.text,
        "scale": spec.fitted_model.outcome,
        "event": spec.fitted_model.event,
    }
    logs = [
        log
        for s in supports
        for log in (s.log_fit, s.log_complexity, s.log_complement_factor, *s.log_factors)
    ]
    return Findings(fields, [*transformed(fitted), *_gaps(rows), *overflows(logs)], fitted)


def _row(text: str, support: Support, prior: float, posterior: float) -> dict[str, Any]:
    return {
        "hypothesis": text,
        "fit": antilog(support.log_fit),
        "complexity": antilog(support.log_complexity),
        "bf_unconstrained": antilog(support.log_factor),
        "log_bf_unconstrained": support.log_factor,
        "bf_complement": antilog(support.log_complement_factor),
        "log_bf_complement": support.log_complement_factor,
        "evidence": evidence_label(support.log_complement_factor),
        "prior_probability": prior,
        "posterior_probability": posterior,
    }


def _gaps(rows: list[dict[str, Any]]) -> Iterator[Notice]:
    if unknown := [row["hypothesis"] for row in rows if isnan(row["log_bf_unconstrained"])]:
        message = (
            f"The model cannot weigh {listed(unknown)}: a coefficient in it is aliased, or their "
            "covariance is singular. Leave it out to get posterior probabilities for the rest."
        )
        yield Notice("undefined", message)
