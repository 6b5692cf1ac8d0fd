"""What the models of one request share: options, rows, and the way that a fit is reported."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from betahat.analyses.findings import Findings
from betahat.analyses.fitted import stored
from betahat.analyses.regression.events import events_of, outcome_factors
from betahat.analyses.regression.formulas import (
    formula_in,
    frame_of,
    located,
    require_numeric_outcome,
)
from betahat.analyses.resampling import clusters_of, grouping_columns, plan_of, seed_of
from betahat.core import budget
from betahat.core.arrays import Flags, Ints
from betahat.core.columns import Frame, Numeric
from betahat.core.design.formula import Formula
from betahat.core.diagnostics.narrow_intervals import small_sample
from betahat.core.families.linear import Linear
from betahat.core.families.logistic import Firth, Logistic
from betahat.core.problems import Notice, RefusalError, quoted
from betahat.core.regression.linear_report import linear_report
from betahat.core.regression.logistic_report import logistic_report
from betahat.core.regression.model import Model, Rows
from betahat.core.regression.reporting import Report, covariance, description
from betahat.core.regression.resampling import bootstrap
from betahat.core.regression.solution import Likelihood, Solution
from betahat.tables.table import Table
from betahat_schemas.bootstrap import Resampling
from betahat_schemas.regression.options import (
    Clustered,
    FitOptions,
    LinearOptions,
    LogisticOptions,
    StructuredModel,
)


@dataclass(frozen=True)
class Study:
    """One request's formulas, on the rows that are complete for all of them."""

    options: FitOptions
    table: Table
    #: Each formula, by where the request has it.
    formulas: dict[str, Formula]
    rows: Rows
    resampling: Resampling | None
    #: The label of a logistic model's event.
    event: str | None

    @classmethod
    def of(
        cls,
        options: FitOptions,
        table: Table,
        models: dict[str, str | StructuredModel],
        groups: Sequence[str] = (),
        keep: Flags | None = None,
    ) -> Self:
        """`groups` are further columns to read as categories; `keep` flags `table.rows`."""
        weights, cluster = getattr(options, "weights", None), _cluster(options)
        if cluster is not None:
            table.require(cluster, "/standard_errors/cluster")
        resampling = _resampling(options, cluster)
        factors = [*groups, *([cluster] if cluster else []), *grouping_columns(resampling, table)]
        reserved = {weights, cluster, *groups, resampling.cluster if resampling else None}
        formulas = _formulas(models, table, reserved)
        first = next(iter(formulas.values()))
        table.source.expect([name.text for f in formulas.values() for name, _ in f.mentions()])
        if isinstance(options, LogisticOptions):
            factors += outcome_factors(first.outcome, table)
        if weights is not None:
            keep = _with_weight(table, weights) & (True if keep is None else keep)
        numeric = [] if weights is None else [weights]
        frame = frame_of(list(formulas.values()), table, numeric, factors, keep)
        events = event = None
        with located(next(iter(formulas))):
            Model.require_rows(len(frame))
            if isinstance(options, LogisticOptions):
                events, event = events_of(first.outcome, frame, options.event)
            else:
                require_numeric_outcome(first, frame, next(iter(formulas)))
        clusters = clusters_of(frame, cluster, "/standard_errors/cluster")
        rows = Rows(frame, _weights(frame, weights), clusters, events)
        return cls(options, table, formulas, rows, resampling, event)

    def without(self, rows: Ints, model: str | StructuredModel) -> Self:
        """The study as if these rows had been excluded, with the same seed."""
        options = self.options.model_copy(update={"bootstrap": self.resampling})
        keep = np.isin(self.table.rows, rows, invert=True)
        return self.of(options, self.table.again(), {"/model": model}, keep=keep)

    @property
    def family(self) -> type[Likelihood]:
        if isinstance(self.options, LogisticOptions):
            return Firth if self.options.estimator == "firth" else Logistic
        return Linear

    def model(self, pointer: str = "/model", formula: Formula | None = None) -> Model:
        errors = getattr(self.options, "standard_errors", "classical")
        with located(pointer):
            formula = formula or self.formulas[pointer]
            return Model.learn(formula, self.rows, errors if isinstance(errors, str) else "cluster")

    def solution(self, pointer: str = "/model", formula: Formula | None = None) -> Likelihood:
        model = self.model(pointer, formula)
        with located(pointer):
            return self.family.estimate(model)

    @property
    def shared(self) -> dict[str, Any]:
        """The sample, and the options that replies echo."""
        sample = self.table.sample(self.rows.frame.rows)
        return {**vars(self.options), "sample": sample, "event": self.event}

    def whole_fit(self, solution: Likelihood) -> Findings:
        """Everything that the plain endpoint of the family says about a fit."""
        options, level = self.options, self.options.confidence_level
        with_cases, model = "cases" in options.include, solution.model
        budget.claim(seconds=8e-4 + model.count * (1e-7 + model.columns.shape[0] * 1e-8))
        if isinstance(options, LogisticOptions) and isinstance(solution, Logistic):
            method = options.ci_method if model.errors == "classical" else "wald"
            profile = method == "profile"
            report = logistic_report(solution, level, profile, options.threshold, with_cases)
            report.blocks["ci_method"] = method
        else:
            assert isinstance(options, LinearOptions)
            assert isinstance(solution, Linear)
            report = linear_report(solution, level, options.sum_of_squares, with_cases)
        if model.errors in ("hc0", "hc1", "cluster"):
            report.notices.extend(small_sample(model.errors, model.count, model.rows.clusters))
        report.blocks["bootstrap"] = None
        if self.resampling is not None:
            plan, echo = plan_of(self.resampling, self.rows.frame)
            summary = bootstrap(solution, plan, self.resampling.method, level)
            width = len(model.columns)
            further = dict(zip(solution.further_statistics, summary.entries[width:], strict=True))
            entries = {"coefficients": summary.entries[:width], **further}
            report.blocks["bootstrap"] = {**echo, "failed": summary.failed, **entries}
            report.notices.extend(summary.notices)
        return self.findings(solution, report)

    def findings(self, solution: Solution, report: Report) -> Findings:
        """A family's report, with the blocks that every fit has."""
        include, model = self.options.include, solution.model
        if "cases" in include:
            cells = model.count * (10 + len(model.columns))
            budget.claim(seconds=cells * 1e-7, memory=cells * 80, pointer="/include")
        fields = {
            **self.shared,
            **description(model),
            **report.blocks,
            "covariance": covariance(solution) if "covariance" in include else None,
            "fitted_model": stored(solution, self.options, self.table.variables, self.event)
            if "fitted_model" in include
            else None,
        }
        return Findings(fields, report.notices, source=solution)

    def nested(self, solution: Likelihood, **more: object) -> dict[str, object]:
        """A whole fit as part of a larger reply."""
        return {**self.whole_fit(solution).as_reply(self.table.notices), **more}


def _formulas(
    models: dict[str, str | StructuredModel], table: Table, reserved: set[str | None]
) -> dict[str, Formula]:
    formulas, before = {}, None
    for pointer, model in models.items():
        formula = formula_in(model, table, pointer, reserved, before)
        if before is not None and formula.outcome != before.outcome:
            detail = f"Every model must have the same outcome, {quoted(before.outcome.spelling)}."
            raise RefusalError("invalid_request", detail, pointer)
        formulas[pointer] = before = formula
    return formulas


def _cluster(options: FitOptions) -> str | None:
    errors = getattr(options, "standard_errors", None)
    return errors.cluster if isinstance(errors, Clustered) else None


def _resampling(options: FitOptions, cluster: str | None) -> Resampling | None:
    """The bootstrap's options with their defaults settled, so that every model shares them."""
    given: Resampling | None = getattr(options, "bootstrap", None)
    if given is None:
        return None
    cluster = cluster if given.cluster is None else given.cluster
    if cluster is not None and given.method in ("residual", "parametric"):
        detail = f"The {given.method} bootstrap would ignore the clusters. Use the case method."
        raise RefusalError("invalid_request", detail, "/bootstrap/method")
    if given.strata is not None and given.method in ("wild", "parametric"):
        detail = f"The {given.method} bootstrap keeps every row in place, so it takes no strata."
        raise RefusalError("invalid_request", detail, "/bootstrap/strata")
    return given.model_copy(update={"cluster": cluster, "seed": seed_of(given.seed)})


def _with_weight(table: Table, name: str) -> Flags:
    values = table.numeric(name, "/weights").values
    if zeros := np.count_nonzero(values == 0):
        message = f"Dropped {zeros} row(s) whose weight is 0."
        table.notices.append(Notice("rows_dropped", message, columns=[name]))
    return np.not_equal(values, 0)


def _weights(frame: Frame, name: str | None) -> Any:
    if name is None:
        return None
    column = frame.columns[name]
    assert isinstance(column, Numeric)
    if (negative := column.values < 0).any():
        row = int(frame.rows[negative.argmax()])
        detail = f"The weight in row {row} is negative. Weights are precisions, of 0 or more."
        raise RefusalError("invalid_value", detail, "/weights", name, row)
    return column.values
