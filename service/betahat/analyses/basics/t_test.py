"""Runs a t-test."""

from collections.abc import Iterator

from betahat.analyses.basics.means import Samples, samples_of
from betahat.analyses.findings import Findings
from betahat.core.basics.effect_sizes import magnitude
from betahat.core.basics.t_test import standardized, t_test
from betahat.core.problems import Notice, RefusalError, quoted
from betahat.tables.table import Table
from betahat_schemas.basics.t_test import TTest


def run(spec: TTest, table: Table) -> Findings:
    """The findings' source is the `Samples`."""
    samples = samples_of(spec, table)
    means = samples.means
    is_welch = samples.design == "independent" and not spec.equal_variances
    for group in means.groups:
        if is_welch and group.n < 2:
            detail = (
                f"Welch's test needs two rows in each group, and {quoted(group.label)} has one. "
                "Set equal_variances to take the variance from the other group."
            )
            raise RefusalError("too_few_rows", detail, "/group", spec.group)
    fields = {
        **t_test(means, not is_welch, spec.confidence_level, spec.alternative),
        **standardized(means, spec.confidence_level, spec.alternative),
        "contrast": samples.contrast,
        "magnitude": magnitude(means.cohens_d),
        "groups": means.groups,
        "design": samples.design,
        "equal_variances": samples.design == "independent" and spec.equal_variances,
        "null_value": spec.null_value,
        "alternative": spec.alternative,
        "confidence_level": spec.confidence_level,
        "sample": samples.sample,
    }
    return Findings(fields, [Notice("undefined", why) for why in _gaps(spec, samples)], samples)


def _gaps(spec: TTest, samples: Samples) -> Iterator[str]:
    if spec.alternative != "two_sided":
        end = "upper" if spec.alternative == "greater" else "lower"
        yield f"The intervals are one-sided, like the test, so they have no {end} limit."
    if samples.means.df == 1:
        yield "Hedges' g needs at least two degrees of freedom."
    for group in samples.means.groups:
        if group.n == 1:
            yield f"Group {quoted(group.label)} has one row, and so no standard deviation."
