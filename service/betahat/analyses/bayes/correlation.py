"""Runs the Bayesian test of a correlation."""

from math import isnan, nan

import numpy as np

from betahat.analyses.bayes.factors import factor_fields, overflows, parameter_fields
from betahat.analyses.findings import Findings
from betahat.core.basics.pearson import Pairs, pearson
from betahat.core.bayes.correlation import Correlation
from betahat.core.bayes.parameters import weigh_parameter
from betahat.core.bayes.posteriors import Posterior
from betahat.core.columns import Sample
from betahat.core.problems import Notice, RefusalError, listed
from betahat.tables.table import Table
from betahat_schemas.bayes.correlation import BayesCorrelation


def run(spec: BayesCorrelation, table: Table) -> Findings:
    """The findings' source is the `ParameterTest`, which has the curves of ρ, if there is one."""
    if spec.r is None or spec.n is None:
        pair, sample, notices = _observed(spec, table)
        r, n, unexplained = float(pair.r[0]), sample.n_used, float(pair.unexplained[0])
    elif table.has_data:
        detail = "r and n stand in for data. Send one or the other."
        raise RefusalError("invalid_request", detail, "/r")
    else:
        r, n, unexplained = spec.r, spec.n, (1 - spec.r) * (1 + spec.r)
        sample, notices = None, []
    fields = {
        "r": None if isnan(r) else r,
        "n": n,
        "prior_width": spec.prior_width,
        "alternative": spec.alternative,
        "confidence_level": spec.confidence_level,
        "sample": sample,
    }
    if notices or not unexplained:
        message = "The points lie on a line, which leaves no Bayes factor or posterior to compute."
        nothing = {**factor_fields(nan), "posterior": Posterior(), "sensitivity": []}
        return Findings(fields | nothing, notices or [Notice("perfect_fit", message)])
    test = weigh_parameter(Correlation(r, unexplained, n), spec.prior_width, spec.alternative)
    fields |= parameter_fields(test, "prior_width", spec.confidence_level)
    return Findings(fields, overflows(test.log_factors), test)


def _observed(spec: BayesCorrelation, table: Table) -> tuple[Pairs, Sample, list[Notice]]:
    """The correlation of the complete pairs, and a warning if a column is constant."""
    if not table.has_data:
        raise RefusalError("invalid_request", "'data' is required with x and y.", "/data")
    table.source.expect([str(spec.x), str(spec.y)])
    columns = [table.numeric(str(spec.x), "/x"), table.numeric(str(spec.y), "/y")]
    sample = table.sample(table.complete(column.name for column in columns).rows)
    if sample.n_used < 3:
        detail = f"A correlation needs at least 3 complete rows, and has {sample.n_used}."
        raise RefusalError("too_few_rows", detail, "/data")
    complete = ~(columns[0].missing | columns[1].missing)
    values = np.array([column.values[complete] for column in columns])
    notices = []
    if constant := [c.name for c, row in zip(columns, values, strict=True) if not np.ptp(row)]:
        message = f"The correlation is undefined, since {listed(constant)} does not vary."
        notices.append(Notice("undefined", message, columns=constant))
    return pearson(values), sample, notices
