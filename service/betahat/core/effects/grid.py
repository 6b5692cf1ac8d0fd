"""The reference grid of marginal means and slopes (Searle, Speed and Milliken 1980)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

import numpy as np

from betahat.core import budget
from betahat.core.arrays import EPSILON, Floats, Ints
from betahat.core.columns import Categorical, Frame, Numeric
from betahat.core.design.design import Design, Values
from betahat.core.design.syntax import Node
from betahat.core.effects.fitted import Fitted, Input


@dataclass(frozen=True)
class Axis:
    """The values that one input is taken at."""

    input: Input
    #: None unless the model uses the input as a number.
    numbers: Floats | None
    #: Positions in the input's levels; None unless the model uses it as categories.
    codes: Ints | None = None

    @cached_property
    def shown(self) -> list[Any]:
        """Its labels, or else its numbers."""
        if self.codes is not None:
            return [self.input.labels[code] for code in self.codes.tolist()]
        return [] if self.numbers is None else self.numbers.tolist()

    def __len__(self) -> int:
        return len(self.shown)


def weighted_sums(weights: Floats, rows: Floats) -> Floats:
    """`weights @ rows`, with 0 where only rounding is left, so that what cancels is estimable."""
    sums = weights @ rows
    sums[np.abs(sums) < 16 * EPSILON * (np.abs(weights) @ np.abs(rows))] = 0
    return sums


@dataclass(frozen=True)
class _AveragedDesign(Design):
    """A design in which some factors stand at their mean over some of their levels.

    A term is a product, and over a full grid the mean of a product is the product of the means, so
    the grid of these factors is never built.
    """

    #: For each such factor, by spelling, the share of each level.
    shares: Mapping[str, Floats] = field(default_factory=dict)

    def variable_rows(self, variable: Node, whole: frozenset[str], values: Values) -> Any:
        name = variable.spelling
        if (mean := self.shares.get(name)) is None:
            return super().variable_rows(variable, whole, values)
        if name not in whole:
            mean = weighted_sums(mean, self.factors[name].coding.codes.T)
        return np.broadcast_to(mean[:, None], (len(mean), len(values[name])))


@dataclass(frozen=True)
class Grid:
    """A cell for each combination of the `kept` inputs, first fastest; the rest are averaged."""

    fitted: Fitted
    #: An axis for every input.
    axes: Mapping[str, Axis]
    kept: Sequence[str]

    def size(self, names: Sequence[str]) -> int:
        """How many combinations these inputs have."""
        return prod(len(self.axes[name]) for name in names)

    def points(self, names: Sequence[str]) -> list[dict[str, Any]]:
        """The labels or numbers of each combination of these inputs, the first fastest."""
        combinations = product(*(self.axes[name].shown for name in reversed(names)))
        return [dict(zip(names, reversed(values), strict=True)) for values in combinations]

    def along(self, name: str, numbers: Floats) -> "Grid":
        """The grid with a numeric input taken at other values."""
        return replace(self, axes={**self.axes, name: Axis(self.axes[name].input, numbers)})

    def weights(self, slope_of: str | None = None) -> Floats:
        """For each cell, the weights on the coefficients that give its mean, or else a slope."""
        design, spread = self._averaged()
        count, cells = self.size(spread), self.size(self.kept)
        budget.require("max_grid_size", count, "points in its grid")
        budget.claim(
            seconds=design.width * (count * 1e-8 + 1e-6) * (4 if slope_of else 1),
            memory=count * (design.width + len(self.axes)) * (64 if slope_of else 40),
        )
        frame = self._frame(spread, count)
        matrix = design.matrix(frame) if slope_of is None else design.derivative(frame, slope_of)
        if count > cells:
            matrix = matrix.reshape(len(matrix), -1, cells).mean(axis=1)
        return matrix.T

    def _averaged(self) -> tuple[Design, list[str]]:
        """The design that averages what it can, and the inputs that are left to spread out."""
        design = self.fitted.design
        variables = design.formula.variables
        uses = Counter(name for variable in variables.values() for name in variable.columns)
        others = {n: axis for n, axis in self.axes.items() if len(axis) > 1 and n not in self.kept}
        shares = {}
        for spelling, factor in design.factors.items():
            name = variables[spelling].columns[0]
            if uses[name] == 1 and name in others and (codes := others.pop(name).codes) is not None:
                shares[spelling] = np.bincount(codes, minlength=len(factor.labels)) / len(codes)
        if shares:
            parts = design.formula, design.factors, design.learnt, design.indicated
            design = _AveragedDesign(*parts, shares)
        return design, [*self.kept, *others]

    def _frame(self, spread: Sequence[str], count: int) -> Frame:
        rows, run = np.arange(count), 1
        positions = dict.fromkeys(self.axes, np.zeros(count, dtype=np.intp))
        for name in spread:
            positions[name] = rows // run % len(self.axes[name])
            run *= len(self.axes[name])
        numbers, factors = {}, {}
        for name, axis in self.axes.items():
            if axis.numbers is not None:
                numbers[name] = Numeric(name, axis.numbers[positions[name]])
            if axis.codes is not None:
                codes = axis.codes[positions[name]]
                factors[name] = Categorical(name, codes, axis.input.levels, axis.input.labels)
        return Frame({**factors, **numbers}, rows, factors)
