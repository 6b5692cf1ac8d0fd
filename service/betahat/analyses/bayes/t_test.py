"""Runs a Bayesian t-test."""

from betahat.analyses.basics.means import samples_of
from betahat.analyses.bayes.factors import overflows, parameter_fields
from betahat.analyses.findings import Findings
from betahat.core.bayes.effect_size import EffectSize
from betahat.core.bayes.parameters import weigh_parameter
from betahat.core.problems import Notice, RefusalError, quoted
from betahat.tables.table import Table
from betahat_schemas.bayes.t_test import BayesTTest


def run(spec: BayesTTest, table: Table) -> Findings:
    """The findings' source is the `ParameterTest`, which has the curves of d."""
    samples = samples_of(spec, table)
    means = samples.means
    if abs(means.t) > 1e50:
        detail = f"t is {means.t:.3g}: the outcome's spread is nothing beside its mean."
        raise RefusalError("constant_outcome", detail, "/outcome" if spec.outcome else "/groups")
    effect = EffectSize(means.t, means.df, means.effective_n)
    test = weigh_parameter(effect, spec.prior_scale, spec.alternative)
    fields = {
        **parameter_fields(test, "prior_scale", spec.confidence_level),
        "contrast": samples.contrast,
        "estimate": means.estimate,
        "cohens_d": means.cohens_d,
        "statistic": means.t,
        "df": means.df,
        "groups": means.groups,
        "design": samples.design,
        "prior_scale": spec.prior_scale,
        "null_value": spec.null_value,
        "alternative": spec.alternative,
        "confidence_level": spec.confidence_level,
        "sample": samples.sample,
    }
    gaps = [
        Notice("undefined", f"Group {quoted(group.label)} has one row, and so no `sd`.")
        for group in means.groups
        if group.n == 1
    ]
    return Findings(fields, gaps + overflows(test.log_factors), test)
