"""Correlates columns, or tests a correlation from its summary."""

from collections.abc import Iterable, Iterator
from math import nan
from typing import Any

import numpy as np

from betahat.analyses.basics.correlated import variables_of
from betahat.analyses.findings import Findings
from betahat.analyses.resampling import plan_of
from betahat.core.arrays import Flags
from betahat.core.basics.correlation_tests import compare, infer
from betahat.core.basics.correlations import as_matrix, correlate, in_words, pair_name
from betahat.core.basics.pearson import Pairs, pair_indices
from betahat.core.basics.resampled import statistic_for
from betahat.core.bootstrap.intervals import summarise
from betahat.core.diagnostics.narrow_intervals import beyond_fisher
from betahat.core.estimates import records
from betahat.core.multiplicity import adjusted
from betahat.core.problems import Notice, listed
from betahat.tables.table import Table
from betahat_schemas.basics.correlations import Correlations, CorrelationSummary

Gap = tuple[str, Flags, str]
_NARROW = (
    "outliers or an unequal spread make r vary more than it would in normal data, so its interval "
    'is too narrow and its p-value too small. Set "bootstrap": {}, or "method": "spearman".'
)


def run(spec: Correlations, table: Table) -> Findings:
    """The findings' source is the `Variables`."""
    variables, frame = variables_of(spec, table)
    pairs = correlate(variables)
    tests = infer(pairs, spec.method, spec.null_value, spec.alternative, spec.confidence_level)
    x, y = np.array(variables.names, dtype=object)[np.array(pair_indices(len(variables.names)))]
    columns = {
        "x": x,
        "y": y,
        "n": pairs.n,
        **tests,
        "p_adjusted": adjusted(tests["p_value"], spec.adjust),
        "r_squared": pairs.r**2,
        "semipartial": pairs.r * nan if pairs.semipartial is None else pairs.semipartial,
        **in_words(pairs.r),
    }
    notices = list(_notices(_gaps(pairs, spec.method, variables.is_partial), x, y))
    if spec.method == "pearson" and not (variables.is_partial or spec.bootstrap):
        notices += _notices(
            [("narrow_interval", beyond_fisher(variables.values, pairs), _NARROW)], x, y
        )
    bootstrap = None
    if spec.bootstrap:
        plan, echo = plan_of(spec.bootstrap, frame)
        statistic = statistic_for(variables, pairs, plan)
        terms = list(map(pair_name, x, y))
        summary = summarise(plan, terms, pairs.r, statistic, spec.confidence_level)
        entries = [{**e, "x": a, "y": b} for e, a, b in zip(summary.entries, x, y, strict=True)]
        bootstrap = {**echo, "failed": summary.failed, "pairs": entries}
        notices += summary.notices
    fields = {
        **vars(spec),
        "pairs": records(columns),
        "matrix": {"columns": variables.names, "values": as_matrix(variables, pairs.r)},
        "bootstrap": bootstrap,
        "missing": "listwise" if spec.controls else spec.missing,
        "sample": table.sample(frame.rows),
    }
    return Findings(fields, notices, variables)


def run_summary(spec: CorrelationSummary, table: Table) -> Findings:
    r = np.array([spec.r, spec.other.r] if spec.other else [spec.r])
    n = np.array([spec.n, spec.other.n] if spec.other else [spec.n])
    pairs = Pairs(n, r, (1 - r) * (1 + r))
    if spec.other:
        test = compare(pairs, spec.alternative, spec.confidence_level)
    else:
        tests = infer(pairs, "pearson", spec.null_value, spec.alternative, spec.confidence_level)
        test = records(tests)[0]
    gaps = _gaps(pairs, "pearson", is_partial=False)
    notices = [Notice(code, f"For this r, {message}") for code, flags, message in gaps if flags[0]]
    return Findings({**vars(spec), **test, **records(in_words(r))[0]}, notices, spec.other)


def _notices(gaps: Iterable[Gap], x: Any, y: Any) -> Iterator[Notice]:
    for code, flags, message in gaps:
        if flags.any():
            terms = list(map(pair_name, x[flags], y[flags]))
            columns = list(dict.fromkeys([*x[flags], *y[flags]]))
            yield Notice(code, f"For {listed(terms, 4)}: {message}", terms, columns)


def _gaps(pairs: Pairs, method: str, is_partial: bool) -> Iterator[Gap]:
    """Each reason for a null: its warning code, the pairs that it applies to, and its words."""
    is_defined, is_short = ~np.isnan(pairs.r), pairs.n < 3
    is_perfect = is_defined & (pairs.unexplained == 0)
    yield "undefined", is_short, "there are under 3 complete rows, too few for a correlation."
    cause = "is constant" + (", or is determined by the controls" if is_partial else "")
    yield (
        "undefined",
        ~is_defined & ~is_short,
        f"on the rows used, a column {cause}, so there is no correlation.",
    )
    lost = {"pearson": "statistic", "spearman": "statistic or interval", "kendall": "interval"}
    yield "perfect_fit", is_perfect, f"the correlation is perfect, so it has no {lost[method]}."
    least = 5 if method == "kendall" else 4
    yield (
        "undefined",
        is_defined & (pairs.n - pairs.controls < least),
        f"an interval, or a test against a null_value other than 0, needs {least} rows"
        + (" and one more for each control." if is_partial else "."),
    )
    yield "undefined", pairs.r == 0, "the correlation is zero, so it has no direction."
