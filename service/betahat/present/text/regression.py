"""A linear, logistic or robust fit in words."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

import numpy as np

from betahat.core.basics.correlations import in_words
from betahat.core.regression.solution import Solution
from betahat.present import apa
from betahat.present.text import prose, statistics
from betahat.present.text.coefficients import Reading
from betahat.present.text.prose import label, listing
from betahat.present.text.statistics import equals, joined
from betahat.present.text.variables import Outcome
from betahat_schemas.bootstrap import BootstrapEntry
from betahat_schemas.explained import Text
from betahat_schemas.regression.common import AssumptionTest, Coefficient
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticCoefficient, LogisticFit
from betahat_schemas.regression.options import Clustered
from betahat_schemas.regression.robust import RobustFit

_ASSUMPTIONS = {
    "linearity": "linearity",
    "homoscedasticity": "equal variance",
    "normality": "normality of the residuals",
    "independence": "independence of neighboring cases",
    "calibration": "calibration",
    "collinearity": "collinearity",
    "influence": "influential cases",
}


def linear(spec: object, reply: LinearFit, solution: Solution) -> Text:
    fit = reply.fit
    limits = fit.r_squared_ci_lower, fit.r_squared_ci_upper, fit.r_squared_ci_level or 0
    headline = joined(
        statistics.bounded_estimate("R²", fit.r_squared, *limits),
        statistics.joint_test(fit.f_statistic, fit.p_value, fit.df_model, solution.df),
    )
    kind = "simple " if fit.df_model == 1 else "multiple " if len(reply.inputs) > 1 else ""
    opening = [
        f"A {kind}linear regression predicted {reply.outcome} {_from(reply)}.",
        *_method(reply, solution),
        _variance_explained(reply, headline),
    ]
    return _text(reply, solution, headline, opening)


def logistic(spec: object, reply: LogisticFit, solution: Solution) -> Text:
    fit, table, level = reply.fit, reply.classification, reply.confidence_level
    test = statistics.joint_test(
        fit.chi_squared, fit.p_value, fit.df_model, inf, reply.sample.n_used
    )
    headline = joined(test, equals("Nagelkerke R²", apa.bounded(fit.nagelkerke)))
    kind = "Firth (penalized) logistic" if reply.estimator == "firth" else "logistic"
    opening = [
        f"A {kind} regression predicted the odds that {reply.outcome} was {label(reply.event)} "
        f"{_from(reply)}.",
        *_method(reply, solution),
    ]
    if fit.df_model:
        auc = statistics.bounded_estimate(
            "AUC", table.auc, table.auc_ci_lower, table.auc_ci_upper, level
        )
        verdict = f"was {prose.significance(fit.p_value, level)}" if test else "had no overall test"
        opening += [
            f"The model {verdict}, {headline}.",
            f"Its discrimination was {table.discrimination}, {auc}, and it classified "
            f"{apa.percent(table.accuracy)} of these cases correctly at a threshold of "
            f"{apa.bounded(table.threshold)}.",
        ]
    return _text(reply, solution, headline, opening)


def robust(spec: object, reply: RobustFit, solution: Solution) -> Text:
    loss = "Huber's" if reply.loss == "huber" else "Tukey's bisquare"
    scale = apa.number(reply.fit.scale)
    opening = [
        f"A robust regression (M-estimation with {loss} loss) predicted {reply.outcome} "
        f"{_from(reply)}.",
        *_method(reply, solution),
        f"It gave less weight to cases far from the fit, and the residuals' robust standard "
        f"deviation was {scale}.",
    ]
    return _text(reply, solution, f"robust s = {scale}, N = {reply.sample.n_used}", opening)


def _from(reply: LinearFit | LogisticFit | RobustFit) -> str:
    names = [column.column for column in reply.inputs]
    return f"from {listing(names) or 'an intercept alone'} in {prose.cases(reply.sample)}"


def _method(reply: LinearFit | LogisticFit | RobustFit, solution: Solution) -> Iterator[str]:
    errors = getattr(reply, "standard_errors", "classical")
    if (weights := getattr(reply, "weights", None)) is not None:
        yield f"Cases were weighted by {weights}."
    if isinstance(errors, Clustered):
        yield f"Standard errors and tests allowed for clustering by {errors.cluster}."
    elif errors != "classical":
        yield f"Standard errors and tests were heteroscedasticity-consistent ({errors.upper()})."
    yield statistics.resamples(getattr(reply, "bootstrap", None))
    yield prose.criterion(reply.confidence_level)
    if solution.constant is None:
        yield "The model had no intercept, so its fit is measured against a prediction of zero."


def _variance_explained(reply: LinearFit, headline: str) -> str:
    fit = reply.fit
    if fit.ss_residual == 0:
        return "The model fit every case exactly, so there are no tests or intervals."
    if not fit.df_model:
        return ""
    share = f"accounted for {apa.percent(fit.r_squared)} of the "
    share += f"variance in {reply.outcome}" if fit.centered else "sum of squares about zero"
    headline += f", adjusted R² = {apa.bounded(fit.adj_r_squared)}"
    if not apa.known(fit.p_value):
        return f"The model {share}, {headline}."
    if not prose.is_significant(fit.p_value, reply.confidence_level):
        return f"The model {share} and was not statistically significant, {headline}."
    if fit.centered:
        strength = str(in_words(np.array([fit.r]))["strength"][0]).replace("_", " ")
        if fit.df_model == 1 and len(reply.coefficients) == 2 and not reply.codings:
            strength += " negative" if (reply.coefficients[1].estimate or 0) < 0 else " positive"
        share += f", a {strength} association"
    return f"The model was statistically significant and {share}, {headline}."


def _text(
    reply: LinearFit | LogisticFit | RobustFit,
    solution: Solution,
    headline: str,
    opening: list[str],
) -> Text:
    level, tests = reply.confidence_level, getattr(reply, "terms", [])
    rows = _without_noise(reply.coefficients, solution)
    run = getattr(reply, "bootstrap", None)
    entries = run.coefficients if run else [None] * len(rows)
    strings = {
        row.term: _coefficient(row, entry, level) for row, entry in zip(rows, entries, strict=True)
    }
    for test in tests:
        if test.df > 1 and apa.known(test.p_value):
            string = statistics.joint_test(test.statistic, test.p_value, test.df, solution.df)
            share = apa.bounded(getattr(test, "partial_eta_squared", None))
            strings.setdefault(test.term, joined(string, equals("partial η²", share)))
    outcome = Outcome(solution.model.design.formula.outcome, reply.outcome, hasattr(reply, "event"))
    reading = Reading(solution, outcome, rows, tests, strings, level)
    closing = [] if isinstance(reply, RobustFit) else _assumptions(reply)
    summary = prose.paragraph([*opening, *reading.sentences(), *closing])
    return Text(apa=headline, terms=strings, summary=summary)


def _without_noise(rows: Sequence[Coefficient], solution: Solution) -> list[Coefficient]:
    """Where an estimate adds only rounding error to the fit, it reads as zero."""
    model = solution.model
    reach = np.maximum(model.columns.max(axis=1), -model.columns.min(axis=1)).tolist()
    floor = 1e-13 * float(np.ptp(model.outcome))
    return [
        row.model_copy(update={"estimate": 0.0})
        if apa.known(row.estimate) and abs(row.estimate) * size < floor
        else row
        for row, size in zip(rows, reach, strict=True)
    ]


def _coefficient(row: Coefficient, entry: BootstrapEntry | None, level: float) -> str:
    if not apa.known(row.estimate):
        return "not estimable"
    limits = np.array([entry.ci_lower, entry.ci_upper] if entry else [], dtype=float)
    if isinstance(row, LogisticCoefficient) and abs(row.estimate) < 700:
        odds = row.odds_ratio, row.odds_ratio_ci_lower, row.odds_ratio_ci_upper
        estimate, limits = statistics.estimate("OR", *odds, level), np.exp(limits)
    else:
        estimate = statistics.estimate("b", row.estimate, row.ci_lower, row.ci_upper, level)
    string = joined(estimate, statistics.t_test(row))
    if entry is None:
        return string
    return joined(
        string, statistics.bootstrap_interval(entry, apa.together(None, *limits)[1:], level)
    )


def _assumptions(reply: LinearFit | LogisticFit) -> list[str]:
    checks: dict[str, Any] = {_ASSUMPTIONS[name]: check for name, check in reply.diagnostics}
    if len(reply.inputs) < 2 and checks["collinearity"].verdict == "ok":
        del checks["collinearity"]
    passed = [name for name, check in checks.items() if check.verdict == "ok"]
    doubts = [
        f"{name} ({check.test} test, {apa.p(check.p_value)})"
        if isinstance(check, AssumptionTest)
        else name
        for name, check in checks.items()
        if check.verdict == "check"
    ]
    if not doubts:
        subject = "Checks" if len(passed) > 1 else "A check"
        return [f"{subject} of {listing(passed)} raised no concerns."] if passed else []
    sentences = [f"The diagnostics call for a closer look at {listing(doubts)}."]
    is_unequal = "equal variance" in checks and checks["equal variance"].verdict == "check"
    if is_unequal and reply.standard_errors != "classical":
        sentences.append("The robust standard errors allow for unequal variance.")
    return sentences
