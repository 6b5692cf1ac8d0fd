"""Runs the Bayesian test of a correlation."""

from math import isfinite, isnan, nan

import numpy as np

from betahat.analyses.bayes.factors import factor_fields, overflows, parameter_fields
from betahat.analyses.findings import Findings
from betahat.core.bayes.correlation import Correlation, fisher_z_of
from betahat.core.bayes.parameters import weigh_parameter
from betahat.core.bayes.posteriors import Posterior
from betahat.core.columns import Sample
from betahat.core.problems import Notice, RefusalError, listed
from betahat.tables.table import Table
from betahat_schemas.bayes.correlation import BayesCorrelation


def run(spec: BayesCorrelation, table: Table) -> Findings:
    """The findings' source is the `ParameterTest`, which has the curves of ρ, if there is one."""
    if spec.r is None or spec.n is None:
        fisher_z, sample, notices = _observed(spec, table)
        r, n = float(np.tanh(fisher_z)), sample.n_used
    elif table.has_data:
        detail = "r and n stand in for data. Send one or the other."
        raise RefusalError("invalid_request", detail, "/r")
    else:
        fisher_z, sample, notices = float(np.arctanh(spec.r)), None, []
        r, n = spec.r, spec.n
    fields = {
        "r": None if isnan(r) else r,
        "n": n,
        "prior_width": spec.prior_width,
        "alternative": spec.alternative,
        "confidence_level": spec.confidence_level,
        "sample": sample,
    }
    if not isfinite(fisher_z):
        message = "The points lie on a line, which leaves no Bayes factor or posterior to compute."
        nothing = {**factor_fields(nan), "posterior": Posterior(), "sensitivity": []}
        return Findings(fields | nothing, notices or [Notice("perfect_fit", message)])
    test = weigh_parameter(Correlation(fisher_z, n), spec.prior_width, spec.alternative)
    fields |= parameter_fields(test, "prior_width", spec.confidence_level)
    return Findings(fields, overflows(test.log_factors), test)


def _observed(spec: BayesCorrelation, table: Table) -> tuple[float, Sample, list[Notice]]:
    """Fisher's z of the complete pairs, which is NaN, with a warning, if a column is constant."""
    if not table.has_data:
        raise RefusalError("invalid_request", "'data' is required with x and y.", "/data")
    columns = [table.numeric(str(spec.x), "/x"), table.numeric(str(spec.y), "/y")]
    sample = table.sample(table.complete(column.name for column in columns).rows)
    if sample.n_used < 3:
        detail = f"A correlation needs at least 3 complete rows, and has {sample.n_used}."
        raise RefusalError("too_few_rows", detail, "/data")
    complete = ~(columns[0].missing | columns[1].missing)
    pair = {column.name: column.values[complete] for column in columns}
    if constant := [name for name, values in pair.items() if not np.ptp(values)]:
        message = f"The correlation is undefined, since {listed(constant)} does not vary."
        return nan, sample, [Notice("undefined", message, columns=constant)]
    return fisher_z_of(*pair.values()), sample, []
