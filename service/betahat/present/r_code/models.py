"""The call that fits a model, and the preparation that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from betahat.core.design.design import Design, categories_of
from betahat.core.design.functions import is_factor_call
from betahat.core.families.logistic import Logistic
from betahat.core.regression.solution import Solution
from betahat.present.r_code import formulas
from betahat.present.r_code.data import Selection
from betahat.present.r_code.syntax import Lines, Names, literal
from betahat.tables.table import Table

#: The columns of the fit `fit` that are not aliased.
DESIGN = "design <- model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]"


@dataclass(frozen=True)
class Fitting:
    """A solution with the request that it answers."""

    spec: Any
    table: Table
    solution: Solution

    @cached_property
    def selection(self) -> Selection:
        model = self.solution.model
        formula, frame = model.design.formula, model.rows.frame
        columns = dict(frame.columns)
        is_read = any(formula.outcome.text in v.columns for v in formula.variables.values())
        if self.is_logistic and formula.outcome.kind == "name" and not is_read:
            del columns[formula.outcome.text]  # it is needed as categories alone
        return Selection(self.table, columns, frame.factors)

    @property
    def names(self) -> Names:
        return self.selection.names

    @property
    def is_logistic(self) -> bool:
        return isinstance(self.solution, Logistic)

    @property
    def is_penalised(self) -> bool:
        return isinstance(self.solution, Logistic) and self.solution.penalised

    @property
    def is_aliased(self) -> bool:
        return self.solution.basis.rank < self.solution.model.design.width

    @property
    def errors(self) -> str:
        return self.solution.model.errors

    @property
    def weights(self) -> str | None:
        """R's name for the column of weights."""
        column = getattr(self.spec, "weights", None)
        return None if column is None else self.names[column]

    @cached_property
    def terms(self) -> list[str]:
        return formulas.terms(self.solution.model.design.formula, self.names)

    @cached_property
    def outcome(self) -> str:
        model = self.solution.model
        node = model.design.formula.outcome
        if not self.is_logistic:
            return formulas.variable(node, self.names)
        row = int(model.outcome.argmax())
        if node.kind == "name" or is_factor_call(node):
            column = model.rows.frame.factors[node.columns[0]]
            return (
                f"{self.names.factor(column.name)} == {literal(column.labels[column.codes[row]])}"
            )
        values, written = model.values[node.spelling], formulas.variable(node, self.names)
        return f"{written} == {'max' if values[row] == values.max() else 'min'}({written})"

    def formula(self, terms: Sequence[str] | None = None) -> str:
        terms = self.terms if terms is None else terms
        return f"{self.outcome} ~ {formulas.right_side(terms, self.solution.model.intercept)}"

    def call(self, formula: str | None = None, rows: str | None = None) -> str:
        """`lm` or `glm`, with the model's own formula, data and weights unless others are given."""
        arguments = [
            formula or self.formula(),
            *["binomial"] * self.is_logistic,
            rows or "data = d",
        ]
        if self.weights and not rows:
            arguments.append(f"weights = {self.weights}")
        if self.is_penalised:
            # From its own start, and with whole steps, brglm2 can diverge.
            arguments.append('method = brglm2::brglmFit, type = "AS_mean"')
            arguments.append(f"start = numeric({self.solution.model.design.width}), slowit = 0.5")
            arguments.append("maxit = 1000")
        if self.is_logistic:
            # glm finds aliasing at a thousandth of its tolerance, which rounding must not reach.
            arguments.append(f"epsilon = {'1e-8' if self.is_aliased else '1e-12'}")
        elif self._is_nearly_aliased():
            arguments.append("tol = 1e-13")
        return f"{'glm' if self.is_logistic else 'lm'}({', '.join(arguments)})"

    def _is_nearly_aliased(self) -> bool:
        """Whether `lm` might drop a column that betahat keeps."""
        model, basis = self.solution.model, self.solution.basis
        squares = np.einsum("ji,ji,i->j", model.columns, model.columns, model.root_weights**2)
        left = basis.coordinates[np.arange(basis.rank), basis.kept]
        return bool((left**2 < 1e-12 * squares[basis.kept]).any())

    def preparation(self, others: Sequence[Design] = (), trained: bool = False) -> Lines:
        """Makes `d`, with all that this model and the `others` on its rows need."""
        frame = self.solution.model.rows.frame
        designs = [self.solution.model.design, *others]
        factors = {
            design.formula.variables[spelling].columns[0]: (design.formula.variables[spelling], f)
            for design in designs
            for spelling, f in design.factors.items()
        }
        weights = getattr(self.spec, "weights", None)
        yield from self.selection.lines(None, factors, weights, frame.rows)
        for name, (node, factor) in factors.items():
            column = categories_of(node, frame)
            yield from formulas.coding(
                self.names.factor(name), factor, column.coding_name, column.reference
            )
        yield from formulas.definitions((design.formula for design in designs), trained)
        yield ""
