"""Runs the Bayesian estimate of a mean."""

from math import inf, sqrt

from betahat.analyses.basics.means import numeric_outcome
from betahat.analyses.findings import Findings
from betahat.core.basics.t_test import Summary
from betahat.core.bayes.mean import Bell, Flat, estimate_mean
from betahat.core.problems import RefusalError, quoted
from betahat.tables.table import Table
from betahat_schemas.bayes.mean import BayesMean, NormalPrior


def run(spec: BayesMean, table: Table) -> Findings:
    """The reply's own curves are all that a plot needs."""
    column, name = numeric_outcome(table, spec.outcome), quoted(spec.outcome)
    sample = table.sample(table.complete([spec.outcome]).rows)
    if sample.n_used < (1 if spec.sigma else 2):
        detail = f"{name} has {sample.n_used} value(s). A mean needs two, or one and sigma."
        raise RefusalError("too_few_rows", detail, "/data")
    summary = Summary.of(spec.outcome, column.values[~column.missing])
    if not (sd := spec.sigma or summary.sd):
        detail = f"{name} does not vary, so its spread cannot be estimated. Give sigma."
        raise RefusalError("constant_outcome", detail, "/outcome", spec.outcome)
    likelihood = Bell(summary.mean, sd / sqrt(summary.n), inf if spec.sigma else summary.n - 1)
    posterior, curves = estimate_mean(likelihood, _prior(spec, likelihood), spec.confidence_level)
    fields = {
        "posterior": posterior,
        "curves": {**vars(curves), "likelihood": likelihood.density(curves.x)},
        "estimate": likelihood.centre,
        "std_error": likelihood.scale,
        "prior": spec.prior,
        "sigma": spec.sigma,
        "confidence_level": spec.confidence_level,
        "sample": sample,
    }
    return Findings(fields)


def _prior(spec: BayesMean, likelihood: Bell) -> Bell | Flat:
    given = spec.prior
    if isinstance(given, NormalPrior):
        prior: Bell | Flat = Bell(given.mean, given.sd)
        narrowest = min(given.sd, likelihood.scale)
    else:
        prior = Flat(given.lower, given.upper)
        narrowest = min(given.upper - given.lower, likelihood.scale)
    reach = max(abs(end) for end in (*prior.span(), *likelihood.span()))
    if narrowest < max(reach * 1e-75, 1e-150):
        detail = (
            f"The prior and the data reach {reach:.3g}, and one has a spread of only "
            f"{narrowest:.3g}. Check the units of the prior and of sigma."
        )
        raise RefusalError("invalid_value", detail, "/prior")
    return prior
