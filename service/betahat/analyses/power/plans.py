"""Turns each power request into a study, and solves for what was left out."""

from fractions import Fraction
from math import ceil, sqrt
from typing import Any

from betahat.analyses.findings import Findings
from betahat.core.power import designs, solve
from betahat.core.problems import Notice, RefusalError
from betahat.tables.table import Table
from betahat_schemas.power.designs import AnovaPower, CorrelationPower, RegressionPower, TTestPower
from betahat_schemas.power.plan import PowerSpec


def t_test(spec: TTestPower, table: Table) -> Findings:
    study: designs.Study
    if spec.design == "independent":
        study = designs.TwoMeans(alpha=spec.alpha, alternative=spec.alternative, ratio=spec.ratio)
    else:
        spread = 1.0 if spec.correlation is None else sqrt(2 * (1 - spec.correlation))
        study = designs.OneMean(alpha=spec.alpha, alternative=spec.alternative, spread=spread)
    return Findings(*_plan(spec, study, spec.effect_size))


def correlation(spec: CorrelationPower, table: Table) -> Findings:
    study = designs.Correlation(alpha=spec.alpha, alternative=spec.alternative)
    return Findings(*_plan(spec, study, spec.effect_size))


def anova(spec: AnovaPower, table: Table) -> Findings:
    share = spec.eta_squared
    effect = spec.effect_size if share is None else sqrt(share / (1 - share))
    fields, notices = _plan(spec, designs.Anova(alpha=spec.alpha, groups=spec.groups), effect)
    if share is None:
        fields["eta_squared"] = fields["effect_size"] ** 2 / (1 + fields["effect_size"] ** 2)
    return Findings(fields, notices)


def regression(spec: RegressionPower, table: Table) -> Findings:
    effect = spec.effect_size
    if spec.r_squared is not None:
        added = spec.r_squared if spec.delta_r_squared is None else spec.delta_r_squared
        effect = added / (1 - spec.r_squared)
    tested = spec.tested_predictors or spec.predictors
    study = designs.Regression(alpha=spec.alpha, predictors=spec.predictors, tested=tested)
    fields, notices = _plan(spec, study, effect)
    return Findings({**fields, "tested_predictors": tested}, notices)


def _plan(
    spec: PowerSpec[Any], study: designs.Study, effect: float | None
) -> tuple[dict[str, Any], list[Notice]]:
    """The request's own fields, which the reply echoes, under the solution."""
    n, wanted, notices = spec.n, spec.power, []
    if n is not None and n < study.least_n:
        detail = f"n = {n} leaves the test no degrees of freedom. It needs {study.least_n} or more."
        raise RefusalError("no_solution", detail, "/n")
    if n is None:
        assert effect is not None
        assert wanted is not None
        solved_for, (n, n_exact) = "n", solve.sample_size(study, effect, wanted)
        if n_exact == study.least_n:
            message = f"The least n that the test can run on, {n}, already gives this power."
            notices.append(Notice("minimum_n", message))
    elif effect is None:
        assert wanted is not None
        solved_for, effect, n_exact = "effect_size", solve.detectable_effect(study, n, wanted), n
    else:
        solved_for, n_exact = "power", n
    curves = solve.curves(study, effect, n)
    own = next(curve for curve in curves if curve.effect_size == effect)
    fields = {
        **vars(spec),
        "solved_for": solved_for,
        "effect_size": effect,
        "n": n,
        "n_exact": n_exact,
        "n_total": study.n_total(n),
        "power": own.power[own.n.searchsorted(n)],
        # As a decimal, so that 10 / (1 - 0.9) is 100 and not a hair more.
        "n_to_recruit": ceil(study.n_total(n) / (1 - Fraction(str(spec.attrition)))),
        "curves": curves,
    }
    return fields, notices
