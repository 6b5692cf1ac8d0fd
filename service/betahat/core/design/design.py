"""A formula with what it learnt from the data, so that any rows encode the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise, product
from math import prod
from typing import Any

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.columns import Categorical, Frame, Numeric, check_magnitude
from betahat.core.design.coding import Coding, coding_of
from betahat.core.design.formula import Formula
from betahat.core.design.functions import Learnt, evaluate, is_basis, is_factor_call, settings_of
from betahat.core.design.syntax import Node
from betahat.core.problems import RefusalError, pointer_to, quoted

MOST_UNDECLARED_LEVELS = 50

#: Each variable's values over some rows, by spelling: numbers, or positions in a factor's levels.
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Factor:
    """A categorical variable's levels and coding."""

    labels: Sequence[str]
    coding: Coding


@dataclass(frozen=True)
class Part:
    """A column that a coefficient is made from, with its level or contrast if it is a factor."""

    column: str
    level: str | None


@dataclass(frozen=True)
class Design:
    """Matrices have a row for each coefficient, and a column for each row of data."""

    formula: Formula
    #: The categorical predictors, by spelling.
    factors: Mapping[str, Factor]
    learnt: Learnt
    #: In a selection from a larger design, how that design coded each term.
    inherited: Sequence[frozenset[str]] | None = None

    @cached_property
    def indicated(self) -> Sequence[frozenset[str]]:
        """For each term, the factors that get a column for every level, by R's rule.

        A factor needs only contrasts where an earlier term already holds the rest of its term.
        """
        if self.inherited is not None:
            return self.inherited
        if not self.factors:
            return [frozenset()] * len(self.formula.terms)
        sets = [{variable.spelling for variable in term} for term in self.formula.terms]
        indicated, needs_constant = [], not self.formula.intercept
        for index, term in enumerate(self.formula.terms):
            factors = [v.spelling for v in term if v.spelling in self.factors]
            whole = {
                name
                for name in factors
                if (rest := sets[index] - {name}) and not any(rest <= s for s in sets[:index])
            }
            if needs_constant and factors:
                whole.add(factors[0])
                needs_constant = False
            indicated.append(frozenset(whole))
        return indicated

    @cached_property
    def spans(self) -> list[range]:
        """Each term's coefficients. The intercept, which is no term, comes first."""
        widths = (
            prod(len(self._suffixes(variable, whole)) for variable in term)
            for term, whole in zip(self.formula.terms, self.indicated, strict=True)
        )
        ends = accumulate(widths, initial=int(self.formula.intercept))
        return [range(start, stop) for start, stop in pairwise(ends)]

    @cached_property
    def width(self) -> int:
        return self.spans[-1].stop if self.spans else int(self.formula.intercept)

    @cached_property
    def term_names(self) -> list[str]:
        return [":".join(map(self.name_of, term)) for term in self.formula.terms]

    @cached_property
    def layout(self) -> list[tuple[str, int | None, list[Part]]]:
        """Each coefficient's name, its term's position, and its parts."""
        layout: list[tuple[str, int | None, list[Part]]] = []
        layout += [("(Intercept)", None, [])] if self.formula.intercept else []
        for index, term in enumerate(self.formula.terms):
            pieces = [self._pieces(variable, self.indicated[index]) for variable in term]
            for combination in product(*reversed(pieces)):
                name = ":".join(name for name, _ in reversed(combination))
                layout.append((name, index, [p for _, ps in reversed(combination) for p in ps]))
        return layout

    @cached_property
    def names(self) -> list[str]:
        """The coefficients' names."""
        return [name for name, _, _ in self.layout]

    def with_terms(self, positions: Sequence[int]) -> "Design":
        """The design with only these terms, each keeping its columns."""
        inherited = [self.indicated[position] for position in positions]
        return replace(self, formula=self.formula.with_terms(positions), inherited=inherited)

    def name_of(self, variable: Node) -> str:
        """A column goes by its own name, unless that could pass for another coefficient's."""
        if variable.kind != "name" or variable.text in self._confusable:
            return variable.spelling
        return variable.text

    def values(self, frame: Frame) -> Values:
        """The predictors' values. Factors must have the levels that the design was learnt with."""
        return {
            name: categories_of(variable, frame).codes
            if name in self.factors
            else evaluate(variable, frame.columns, self.learnt)
            for name, variable in self.formula.variables.items()
        }

    def matrix(self, frame: Frame) -> Floats:
        """The design matrix of any rows. It is not finite where a function is undefined."""
        return self.assemble(self.values(frame), len(frame))

    def derivative(self, frame: Frame, column: str) -> Floats:
        """The matrix's exact derivative by a numeric column, from a tiny imaginary step."""
        numeric = frame.columns[column]
        assert isinstance(numeric, Numeric)
        step = 1e-100
        moved: Any = numeric.values + step * 1j
        shifted = replace(frame, columns={**frame.columns, column: replace(numeric, values=moved)})
        slopes = self.assemble(self.values(shifted), len(frame), complex).imag / step
        return np.where(np.isfinite(self.matrix(frame)), slopes, np.nan)

    def assemble(self, values: Values, count: int, kind: type = float) -> Floats:
        """The matrix from `count` rows of values. In a term the first variable varies fastest."""
        matrix: Floats = np.empty((self.width, count), dtype=kind)
        matrix[: self.formula.intercept] = 1
        for term, whole, span in zip(self.formula.terms, self.indicated, self.spans, strict=True):
            block = self.variable_rows(term[0], whole, values)
            for variable in term[1:]:
                rows = np.atleast_2d(self.variable_rows(variable, whole, values))
                block = (rows[:, None] * block).reshape(len(rows) * len(np.atleast_2d(block)), -1)
            matrix[span.start : span.stop] = block
        return matrix

    @cached_property
    def _confusable(self) -> set[str]:
        variables = self.formula.variables
        openings = (*(name + mark for name in variables for mark in ":["), "(Intercept)", "`")
        bare = (v.text for v in variables.values() if v.kind == "name" and v.text != v.spelling)
        return {name for name in bare if name in variables or name.startswith(openings)}

    def variable_rows(self, variable: Node, whole: frozenset[str], values: Values) -> Any:
        """One variable's part of a term, where the `whole` factors get a row for every level."""
        name = variable.spelling
        if (factor := self.factors.get(name)) is None:
            return values[name]
        if name in whole:
            return np.arange(len(factor.labels))[:, None] == values[name]
        return factor.coding.codes.take(values[name], axis=1)

    def _suffixes(self, variable: Node, whole: frozenset[str]) -> Sequence[str | int | None]:
        if factor := self.factors.get(variable.spelling):
            return factor.labels if variable.spelling in whole else factor.coding.names
        return range(1, int(settings_of(variable).size) + 1) if is_basis(variable) else (None,)

    def _pieces(self, variable: Node, whole: frozenset[str]) -> list[tuple[str, list[Part]]]:
        name = self.name_of(variable)
        return [
            (
                name if suffix is None else f"{name}[{suffix}]",
                [Part(c, suffix if isinstance(suffix, str) else None) for c in variable.columns],
            )
            for suffix in self._suffixes(variable, whole)
        ]


def is_categorical(variable: Node, frame: Frame) -> bool:
    if variable.kind == "name":
        return isinstance(frame.columns[variable.text], Categorical)
    return is_factor_call(variable)


def categories_of(variable: Node, frame: Frame) -> Categorical:
    """The column behind a categorical variable."""
    columns = frame.columns if variable.kind == "name" else frame.factors
    column = columns[variable.columns[0]]
    assert isinstance(column, Categorical)
    return column


def learn(formula: Formula, frame: Frame) -> tuple[Design, Values]:
    """The design that these rows give, and its numeric variables' values, the outcome's too."""
    learnt: dict[str, Sequence[float]] = {}
    factors = {
        name: _factor(categories_of(variable, frame))
        for name, variable in formula.variables.items()
        if is_categorical(variable, frame)
    }
    is_plain = not factors and all(node.kind == "name" for node in formula.nodes)
    design = _plain_design(formula) if is_plain else Design(formula, factors, learnt)
    widest = max(
        (settings_of(v).size for v in formula.variables.values() if is_basis(v)), default=0
    )
    budget.require("max_design_columns", widest, "design columns")
    budget.require("max_design_columns", design.width, "design columns")
    cells = design.width * len(frame)
    budget.claim(seconds=cells * 5e-9, memory=cells * 24)
    values = {
        variable.spelling: categories_of(variable, frame).codes
        if is_categorical(variable, frame)
        else _checked(variable, evaluate(variable, frame.columns, learnt, learnt), frame)
        for variable in formula.nodes
    }
    return design, values


@lru_cache(maxsize=64)
def _plain_design(formula: Formula) -> Design:
    """Numeric columns alone learn nothing, so their names and layout are worked out once."""
    return Design(formula, {}, {})


def _factor(column: Categorical) -> Factor:
    name, count = column.name, len(column.labels)
    if count > MOST_UNDECLARED_LEVELS and not column.declared:
        raise RefusalError(
            "too_many_levels",
            f"The predictor {quoted(name)} has {count:,} levels, like an ID or free text. Leave "
            'it out, or, if it is a factor, declare it in variables with "type": "categorical".',
            column=name,
        )
    budget.require("max_design_columns", count - 1, f"design columns for {quoted(name)}")
    budget.claim(seconds=count**2 * 2e-7)
    try:
        return Factor(column.labels, coding_of(column.labels, column.coding, column.reference))
    except RefusalError as refusal:
        refusal.detail = f"In the coding of {quoted(name)}: {refusal.detail}"
        refusal.pointer, refusal.column = pointer_to("variables", name, "coding"), name
        raise


def _checked(variable: Node, values: Floats, frame: Frame) -> Floats:
    if variable.kind == "name":
        return values
    name = variable.columns[0]
    if not (finite := np.atleast_2d(np.isfinite(values)).all(axis=0)).all():
        index = int(finite.argmin())
        given = ", ".join(
            f"{quoted(column.name)} is {column.values[index]:g}"
            for column in map(frame.columns.get, variable.columns[:5])
            if isinstance(column, Numeric)
        )
        refusal = variable.refusal(
            f"{quoted(variable.spelling)} is undefined or infinite in row {frame.rows[index]}, "
            f"where {given}. Use another function, such as log1p() for zeros, or leave such rows "
            "out with exclude_rows.",
            "invalid_value",
        )
        refusal.column, refusal.row = name, int(frame.rows[index])
        raise refusal
    for row in np.atleast_2d(values):
        check_magnitude(quoted(variable.spelling), row, name)
    return values
