"""Runs a Bayesian regression."""

from collections.abc import Iterator, Sequence
from math import exp, nan
from typing import Any

import numpy as np

from betahat.analyses.bayes.factors import factor_fields, overflows, sensitivity_rows
from betahat.analyses.findings import Findings
from betahat.analyses.regression.formulas import (
    formula_in,
    frame_of,
    located,
    require_numeric_outcome,
    term_positions,
)
from betahat.core import budget
from betahat.core.bayes.evidence import SENSITIVITY
from betahat.core.bayes.posteriors import Posterior
from betahat.core.bayes.regression import ModelSpace, explore_models, term_bits
from betahat.core.diagnostics.red_flags import aliasing
from betahat.core.families.linear import Linear
from betahat.core.problems import Notice, RefusalError, listed
from betahat.core.regression.model import Model, Rows
from betahat.core.regression.reporting import description
from betahat.tables.table import Table
from betahat_schemas.bayes.regression import BayesRegression


def run(spec: BayesRegression, table: Table) -> Findings:
    """The findings' source is the least-squares solution of the full model."""
    with located("/model"):
        formula = formula_in(spec.model, table)
        if not formula.intercept:
            detail = "Every model is weighed against the intercept alone, so it needs an intercept."
            raise RefusalError("invalid_formula", detail)
        bits = term_bits(formula, set(term_positions(formula, spec.keep)))
        frame = frame_of([formula], table)
        require_numeric_outcome(formula, frame)
        shown = min(spec.top, sum(bits) + 1)
        budget.require("max_grid_size", shown, "models listed", "/top")
        budget.claim(seconds=shown * (1e-5 + 1e-7 * len(bits)), memory=shown * 30 * len(bits))
        solution = Linear.estimate(Model.learn(formula, Rows(frame)))
        by_size = spec.model_prior == "beta_binomial"
        space = explore_models(solution, bits, spec.prior_scale, by_size, spec.confidence_level)

    terms = dict(zip(solution.model.design.term_names, bits, strict=True))
    # Two at least, since the sensitivity analysis passes over the empty model.
    best = space.best(max(spec.top, 2)).tolist()
    factors = {
        "models": [_model(space, terms, index) for index in best[: spec.top]],
        "inclusion": [_inclusion(solution, space, *term) for term in terms.items()],
        "sensitivity": _sensitivity(space, terms, best, spec.prior_scale),
    }
    kept = [name for name, bit in terms.items() if not bit]
    fields = {
        **vars(spec),
        **description(solution.model),
        **factors,
        "model_count": len(space.masks),
        "coefficients": list(_coefficients(solution, space.coefficients)),
        "averaged_coefficients": list(_coefficients(solution, space.averaged_coefficients)),
        "keep": kept,
        "sample": table.sample(frame.rows),
    }
    too_large = overflows(row["log_bf10"] for rows in factors.values() for row in rows)
    return Findings(fields, [*aliasing(solution), *_gaps(solution, kept), *too_large], solution)


def _names(space: ModelSpace, terms: dict[str, int], index: int) -> list[str]:
    mask = int(space.masks[index])
    return [name for name, bit in terms.items() if mask & bit == bit]


def _model(space: ModelSpace, terms: dict[str, int], index: int) -> dict[str, Any]:
    return {
        "terms": _names(space, terms, index),
        "r_squared": space.odds[index] / (1 + space.odds[index]),
        **factor_fields(space.log_factor(index)),
        "prior_probability": exp(space.log_priors[index]),
        "posterior_probability": exp(space.log_posteriors[index]),
    }


def _inclusion(solution: Linear, space: ModelSpace, name: str, bit: int) -> dict[str, Any]:
    prior, posterior, log_factor = space.inclusion(bit)
    return {
        "term": name,
        "prior_probability": prior,
        "posterior_probability": posterior,
        **factor_fields(log_factor if solution.deviance else nan),
    }


def _sensitivity(
    space: ModelSpace, terms: dict[str, int], best: Sequence[int], scale: float
) -> list[dict[str, Any]]:
    for index in best:
        if names := _names(space, terms, index):
            scales = scale * SENSITIVITY
            logs = np.array([space.log_factor(index, other) for other in scales.tolist()])
            return [
                {"terms": names, **row} for row in sensitivity_rows("prior_scale", scales, logs)
            ]
    return []


def _coefficients(solution: Linear, posteriors: Sequence[Posterior]) -> Iterator[dict[str, Any]]:
    aliased = np.isnan(solution.to_coefficients[:, 0]).tolist()
    for (name, term, parts), posterior, is_aliased in zip(
        solution.model.design.layout, posteriors, aliased, strict=True
    ):
        if is_aliased:
            posterior = Posterior()
        elif not solution.deviance:
            posterior = Posterior(mean=posterior.mean, median=posterior.median)
        yield {"term": name, "model_term": term, "parts": parts, **vars(posterior)}


def _gaps(solution: Linear, kept: Sequence[str]) -> Iterator[Notice]:
    """Why any other value is null."""
    if not solution.deviance:
        message = (
            "The terms determine the outcome exactly. Models that fit perfectly have no Bayes "
            "factor, nor have the terms, and the coefficients have no spread."
        )
        yield Notice("perfect_fit", message)
    if kept:
        message = f"Every model has {listed(kept)}, so there is no Bayes factor for inclusion."
        yield Notice("undefined", message, kept)
    if solution.model.count <= 3:
        yield Notice("undefined", "With under 4 rows, a posterior's tails are too heavy for an SD.")
