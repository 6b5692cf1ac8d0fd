"""Where along a moderator a slope differs from 0 (Johnson and Neyman 1936)."""

from dataclasses import dataclass
from itertools import pairwise
from math import copysign, sqrt
from typing import Any

import numpy as np
import scipy

from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.design.syntax import Node
from betahat.core.effects.fitted import Fitted, Summary
from betahat.core.effects.grid import Grid
from betahat.core.estimates import t_interval

#: How many points of the moderator's range are searched for crossings, and how many are drawn.
_SEARCHED, _DRAWN = 1001, 101


@dataclass(frozen=True)
class Region:
    """The crossings, and whether the slope differs from 0 below the first and after each."""

    moderator: str
    bounds: list[float]
    significant: list[bool]
    min: float
    max: float


@dataclass(frozen=True)
class Moderation:
    """One input's slope as a function of a numeric moderator, the grid's only kept input."""

    grid: Grid
    term: str
    summary: Summary
    level: float

    @property
    def moderator(self) -> str:
        return self.grid.kept[0]

    def band(self, x: Floats) -> dict[str, Floats]:
        """The slope with its confidence limits at these values of the moderator."""
        budget.claim(seconds=2e-4 + self.grid.fitted.seconds(len(x)))
        columns = self.grid.fitted.combine(self._weights(x)).infer(self.level)
        return {"x": x} | {name: columns[name] for name in ("estimate", "ci_lower", "ci_upper")}

    def region(self) -> Region | None:
        """None if the slope has no test."""
        summary = self.summary
        found = self._solved() if self._is_linear() else self._searched()
        return found and Region(self.moderator, *found, summary.min, summary.max)

    def _weights(self, x: Floats) -> Floats:
        return self.grid.along(self.moderator, x).weights(self.term)

    def _is_linear(self) -> bool:
        """Whether the slope is linear in the moderator, by the degree of each term that has one."""
        name = self.moderator
        return all(
            sum(_degree(variable, name) for variable in term) <= 1 + (name == self.term)
            for term in self.grid.fitted.design.formula.terms
            if any(self.term in variable.columns for variable in term)
        )

    def _solved(self) -> tuple[list[float], list[bool]] | None:
        """The roots of (a + b·u)² = t²·|f + g·u|², with u in SDs from the mean."""
        mean, sd = self.summary.mean, self.summary.sd or 1.0
        here, there = self._weights(np.array([mean, mean + sd]))
        line = self.grid.fitted.combine(np.array([here, there - here]))
        if not 0 < (size := line.std_errors.max()) < np.inf:
            return None
        critical = t_interval(0, 1, line.df, self.level)[1]
        (a, b), (f, g) = line.values / size, line.factor * (critical / size)
        square, half, constant = b * b - g @ g, a * b - f @ g, a * a - f @ f
        if not (b or g.any()):
            return [], [bool(constant > 0)]
        # This is half² - square·constant without the a²b² that would cancel in a precise fit.
        across = f - g * (f @ g / (g @ g)) if g.any() else g
        discriminant = (b * f - a * g) @ (b * f - a * g) - (g @ g) * (across @ across)
        if not discriminant > 1e-24 * (f @ f) * (b * b + g @ g):  # or a double root, rounded
            return [], [bool(square > 0)]
        larger = -(half + copysign(sqrt(discriminant), half))
        roots = mean + sd * np.sort([larger / square, constant / larger])
        stretches = [bool(square >= 0), bool(square < 0), bool(square >= 0)]
        finite = np.isfinite(roots)
        return roots[finite].tolist(), stretches[not finite[0] : 2 + finite[1]]

    def _searched(self) -> tuple[list[float], list[bool]] | None:
        """Each limit is followed alone, so that a stretch narrower than the steps is not missed."""
        low, high = self.summary.min, self.summary.max
        band = self.band(x := np.linspace(low, high, _SEARCHED))
        if np.isnan(band["ci_lower"]).all():
            return None
        bounds = []
        for limit in ("ci_lower", "ci_upper"):
            known = np.isfinite(band[limit])
            changes = np.diff(band[limit] > 0) & known[1:] & known[:-1]
            for start in np.flatnonzero(changes).tolist():
                bounds.append(self._crossing(limit, x[start], x[start + 1]))
        bounds.sort()
        middles = self.band(np.array([(a + b) / 2 for a, b in pairwise([low, *bounds, high])]))
        return bounds, ((middles["ci_lower"] > 0) | (middles["ci_upper"] < 0)).tolist()

    def _crossing(self, limit: str, start: float, end: float) -> float:
        def value(x: float) -> float:
            return float(np.nan_to_num(self.band(np.array([x]))[limit][0]))

        try:
            return float(
                scipy.optimize.brentq(value, start, end, xtol=1e-10 * (end - start), disp=False)
            )
        except ValueError:  # the limit is within rounding of 0 at one end
            return float(min(start, end, key=lambda x: abs(value(x))))


def _degree(node: Node, name: str) -> float:
    """The node's degree as a polynomial in a column; infinite if it is not plainly one."""
    if name not in node.columns:
        return 0
    if node.kind == "name":
        return 1
    degrees = [_degree(operand, name) for operand in node.operands]
    if node.kind in ("group", "sign") or node.text in ("I", "center", "scale"):
        return degrees[0]
    if node.text in ("poly", "^") and (power := node.operands[1]).kind == "number":
        return degrees[0] * float(power.text) if power.text.isdigit() else np.inf
    if node.kind == "chain" and node.text[0] in "+-":
        return max(degrees)
    if node.kind == "chain" and node.text[0] in "*/":
        divides = any(d and mark == "/" for mark, d in zip(node.text, degrees[1:], strict=True))
        return np.inf if divides else sum(degrees)
    return np.inf


@dataclass(frozen=True)
class SlopeSource:
    """What plots of slopes are drawn from."""

    fitted: Fitted
    moderation: Moderation | None

    def curve(self) -> dict[str, Any] | None:
        """`x`, `estimate`, `ci_lower` and `ci_upper` over the range of a lone numeric moderator."""
        if (moderation := self.moderation) is None:
            return None
        return moderation.band(np.linspace(moderation.summary.min, moderation.summary.max, _DRAWN))
