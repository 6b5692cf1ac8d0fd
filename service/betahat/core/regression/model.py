"""A design with the rows that it is fitted to. Missing values were dropped before this."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from betahat.core.arrays import Floats, Ints
from betahat.core.columns import Frame, check_magnitude
from betahat.core.design.design import Design, Values, learn
from betahat.core.design.formula import Formula
from betahat.core.problems import RefusalError, quoted
from betahat.core.regression.basis import Basis, decompose


@dataclass(frozen=True)
class Rows:
    """The sample, with what the request says about each row."""

    frame: Frame
    weights: Floats | None = None
    #: Each row's cluster for clustered errors, numbered from 0 without gaps.
    clusters: Ints | None = None
    #: A binary outcome as 0 and 1. Any other outcome comes from the formula.
    events: Floats | None = None

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def log_weight(self) -> float:
        """The sum of the weights' logarithms, which a likelihood includes."""
        return 0.0 if self.weights is None else float(np.log(self.weights).sum())

    def take(self, index: Ints) -> "Rows":
        """Some rows to train on, which needs no clusters."""
        weights, events = (None if v is None else v[index] for v in (self.weights, self.events))
        return Rows(self.frame.take(index), weights, None, events)


@dataclass(frozen=True)
class Model:
    """Everything that a family needs to estimate."""

    design: Design
    rows: Rows
    #: A row for each coefficient, and a column for each row of data.
    columns: Floats
    outcome: Floats
    #: `classical`, `hc0` to `hc3`, or `cluster`.
    errors: str = "classical"
    #: Each variable's values, after its functions.
    values: Values = field(default_factory=dict)

    @classmethod
    def learn(cls, formula: Formula, rows: Rows, errors: str = "classical") -> "Model":
        """The model of a formula, with its levels, centres and knots learnt from these rows."""
        cls.require_rows(len(rows))
        design, values = learn(formula, rows.frame)
        outcome = values[formula.outcome.spelling] if rows.events is None else rows.events
        columns = design.assemble(values, len(rows))
        for term, name, span in zip(formula.terms, design.term_names, design.spans, strict=True):
            if len(term) > 1:
                check_magnitude(
                    f"The product {quoted(name)}", columns[span.start : span.stop], None
                )
        return cls(design, rows, columns, outcome, errors, values)

    @staticmethod
    def require_rows(count: int) -> None:
        if count < 2:
            detail = f"Only {count} row(s) can be used. Look for missing values in the columns."
            raise RefusalError("too_few_rows", detail)

    @property
    def count(self) -> int:
        return len(self.rows)

    @property
    def intercept(self) -> bool:
        return self.design.formula.intercept

    @property
    def weights(self) -> Floats | None:
        return self.rows.weights

    @cached_property
    def root_weights(self) -> Floats:
        return np.ones(self.count) if self.weights is None else np.sqrt(self.weights)

    @property
    def offset(self) -> float:
        """What can be taken from a numeric outcome before fitting, to keep its digits."""
        return float(self.average(self.outcome)) if self.intercept else 0.0

    def average(self, values: Floats) -> Floats:
        """The weighted mean over the rows of data."""
        weights = self.weights
        mean: Floats = values.sum(-1) / self.count if weights is None else values @ weights
        return mean if weights is None else mean / weights.sum()

    def decompose(self) -> Basis:
        """The basis of the columns under the precision weights."""
        basis = decompose(self.columns, self.weights, self.intercept)
        self.check_rank(basis.rank)
        return basis

    def check_rank(self, rank: int) -> None:
        if rank == 0:
            raise RefusalError("invalid_value", "Every column of the model is zero in every row.")
        if self.count <= rank:
            raise RefusalError(
                "too_few_rows",
                f"The model has {len(self.columns)} coefficients, and only {self.count} rows can "
                "be used. It needs more rows than coefficients: add rows, or remove terms.",
            )

    def with_terms(self, positions: Sequence[int]) -> "Model":
        """The model with only these terms, each keeping its columns."""
        spans = [range(self.intercept), *(self.design.spans[position] for position in positions)]
        columns = self.columns[[index for span in spans for index in span]]
        return replace(self, design=self.design.with_terms(positions), columns=columns)
