"""How much each row moves the fit, as R's `influence.measures`."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan, nan
from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.diagnostics.verdicts import ALPHA
from betahat.core.problems import Notice
from betahat.core.regression.solution import Likelihood

FAR = 3.3
MOST_ROWS = 100


@dataclass(frozen=True)
class Influence:
    """A measure is NaN at leverage 1, and throughout a perfect fit."""

    solution: Likelihood

    @property
    def leverage(self) -> Floats:
        return self.solution.basis.leverage

    @cached_property
    def free(self) -> Floats:
        """1 - leverage."""
        free = 1 - self.leverage
        return free if self.most < 1 else np.where(free, free, nan)

    @cached_property
    def most(self) -> float:
        """The largest leverage."""
        return float(self.leverage[self.leverage.argmax()])

    @cached_property
    def standardized(self) -> Floats:
        return self.solution.deviance_residuals / np.sqrt(self.free * self.solution.dispersion)

    @cached_property
    def cooks_distance(self) -> Floats:
        solution = self.solution
        distances: Floats = np.square(solution.residuals / self.free) * self.leverage
        return distances / (solution.dispersion * solution.basis.rank)

    def cases(self) -> dict[str, Any]:
        """The columns of the wire's `cases` that every family has."""
        solution = self.solution
        return {
            "row": solution.model.rows.frame.rows,
            "observed": solution.model.outcome,
            "fitted": solution.mean(solution.predictor),
            "standardized_residual": self.standardized,
            "leverage": self.leverage,
            "cooks_distance": self.cooks_distance,
        }

    def deletions(self) -> dict[str, Any]:
        """What a linear model's `cases` add: `rstudent`, `dffits` and `dfbetas`."""
        solution, df = self.solution, self.solution.df_residual
        left = df - np.square(self.standardized)
        variance = np.where(left > 1e-12 * df, left / max(df - 1, 1), nan)
        studentized = self.standardized / np.sqrt(variance)
        rows = solution.to_coefficients
        dfbetas = (rows / np.linalg.norm(rows, axis=1, keepdims=True)) @ solution.basis.vectors
        dfbetas *= studentized / np.sqrt(self.free)
        return {
            "studentized_residual": studentized,
            "dffits": studentized * np.sqrt(self.leverage / self.free),
            "dfbetas": dict(zip(solution.model.design.names, dfbetas, strict=True)),
        }

    def notices(self) -> list[Notice]:
        if self.most < 1:
            return []
        rows = self.solution.model.rows.frame.rows[self.leverage == 1]
        message = (
            f"{len(rows)} row(s), first row {rows[0]}, have leverage 1: each alone decides a "
            "coefficient, so what needs a fit without it (influence, predicted R²) is undefined."
        )
        if self.solution.model.errors in ("hc2", "hc3"):
            message += " The standard errors give such a row the pooled variance."
        elif self.solution.model.errors != "classical":
            message += " That coefficient's robust error leaves out the row's own variance."
        return [Notice("undefined", message)]

    def verdict(self, by_chance: float) -> dict[str, Any]:
        """The wire's `influence`. `by_chance` rows are expected to lie beyond ±3.3."""
        distances, sizes = self.cooks_distance, np.abs(self.standardized)
        worst, furthest = float(np.fmax.reduce(distances)), float(np.fmax.reduce(sizes))
        block: dict[str, Any] = {"max_leverage": self.most, "max_cooks_distance": worst, "rows": []}
        if isnan(worst):
            advice = "A perfect fit has no residuals to weigh."
            return {**block, "verdict": "not_assessed", "advice": advice}
        if worst <= 1 and furthest <= FAR:
            return {**block, "verdict": "ok", "advice": "No row stands out."}
        flagged = ((distances > 1) | (sizes > FAR)).nonzero()[0]
        flagged = flagged[(-distances[flagged]).argsort(kind="stable")[:MOST_ROWS]]
        block["rows"] = self.solution.model.rows.frame.rows[flagged]
        far = np.count_nonzero(sizes > FAR)
        too_many = far > 2 * by_chance and special.gammainc(far, by_chance) < ALPHA / 2
        too_far = 2 * special.ndtr(-furthest) * len(sizes) < ALPHA / 2
        too_far &= worst > 0.01 or furthest > 2 * FAR  # among very many rows one barely matters
        if not (worst > 1 or too_many or too_far):
            advice = f"{far} row(s) lie beyond ±{FAR}, about what chance gives, and none matters."
            return {**block, "verdict": "ok", "advice": advice}
        advice = (
            "Some rows lie far from the fit, or move it a lot. Check them for mistakes, and "
            "compare the fit without them through exclude_rows or the outliers endpoint."
        )
        return {**block, "verdict": "check", "advice": advice}
