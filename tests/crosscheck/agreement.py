"""What it takes for betahat's number and R's to agree."""

from collections import Counter
from dataclasses import dataclass, field
from math import log

import numpy as np
from scipy.special import ndtr, ndtri

EXACT, ITERATED = 1e-6, 1e-3
#: R's headings for the wire's fields.
FIELDS = {
    "estimate": ["Estimate", "emmean", "response", "prob"],
    "std_error": ["Std. Error", "SE"],
    "statistic": ["t value", "z value", "F value", "F", "LR Chisq", "Chisq", "t.ratio", "z.ratio"],
    "p_value": ["Pr(>|t|)", "Pr(>|z|)", "Pr(>F)", "Pr(>Chisq)", "Pr(>Chi)", "p.value"],
    "ci_lower": ["lower.CL", "asymp.LCL"],
    "ci_upper": ["upper.CL", "asymp.UCL"],
    "df": ["Df"],
    "sum_sq": ["Sum Sq", "Sum of Sq"],
    "vif": ["GVIF"],
}
_FIELD_OF = {heading: name for name, headings in FIELDS.items() for heading in headings}


def rows_of(table):
    """One of R's tables as a list of rows under the wire's names."""
    names = [_FIELD_OF.get(name, name) for name in table["names"] or range(len(table["columns"]))]
    return [dict(zip(names, row, strict=True)) for row in zip(*table["columns"], strict=True)]


def scalar(value):
    """The number in one of R's vectors of length 1, named or not."""
    values = list(value.values()) if isinstance(value, dict) else np.ravel(value).tolist()
    return values[0]


@dataclass
class Ledger:
    """Counts the numbers that agree, by tolerance, and lists those that do not."""

    tolerance: float = EXACT
    agreed: Counter = field(default_factory=Counter)
    differences: list = field(default_factory=list)

    def holds(self, what, is_met, ours, theirs, kind=EXACT):
        if is_met:
            self.agreed[f"agree within {kind}"] += 1
        else:
            self.differences.append(f"{what}: betahat {ours}, R {theirs}")

    def number(self, what, ours, theirs, scale=None, tolerance=None):
        """Relative agreement. Near zero it is relative to `scale`, such as a standard error."""
        tolerance = tolerance or self.tolerance
        if ours is None or theirs is None:
            self.holds(what, ours is theirs, ours, theirs, tolerance)
            return
        gap, size = abs(ours - theirs), max(abs(ours), 0.01 if scale is None else scale)
        if what.endswith(("p_value", "p_adjusted")):  # in a far tail, an error is in the exponent
            size = max(ours * max(-log(ours or 1), 1), 1e-7)
        self.holds(what, gap <= tolerance * size, ours, theirs, tolerance)

    def row(self, what, ours, theirs, tolerance=None):
        """Every field that both have, of which there must be one."""
        shared = [name for name in theirs if name in ours and not isinstance(ours[name], str)]
        if not shared:
            self.differences.append(f"{what}: R's {list(theirs)} are none of betahat's fields")
        # A standard error of 0 is rounding error in R, which makes a false test of it.
        if ours.get("std_error") == 0 and "estimate" in shared:
            self.number(f"{what} estimate", ours["estimate"], theirs["estimate"])
            return
        for name in shared:
            scale = ours.get("std_error") if name in ("estimate", "ci_lower", "ci_upper") else None
            scale = 0 if name == "std_error" else scale
            self.number(f"{what} {name}", ours[name], theirs[name], scale, tolerance)

    def rows(self, what, ours, theirs, tolerance=None):
        if len(ours) != len(theirs):
            self.holds(f"{what} rows", False, len(ours), len(theirs))
            return
        for index, (own, other) in enumerate(zip(ours, theirs, strict=True)):
            self.row(f"{what}[{index}]", own, other, tolerance)

    def resamples(self, what, entry, draws, limits):
        """An entry against R's own resamples, within five Monte Carlo standard errors."""
        draws = np.array([draw for draw in draws if draw is not None])
        count, spread = len(draws), draws.std(ddof=1)
        spread_error = np.square(draws - draws.mean()).std() / (2 * spread)
        for name, theirs, error in (
            ("mean", draws.mean(), spread),
            ("std_error", spread, spread_error),
        ):
            is_met = abs(entry[name] - theirs) < 5 * error * (2 / count) ** 0.5
            self.holds(f"{what} {name}", is_met, entry[name], theirs, "Monte Carlo error")
        for (kind, end), theirs in limits.items():
            ours = entry[kind][end]
            # On the normal scores of the ranks, where a quantile's error is known. Ties widen it.
            scores = [
                ndtri(
                    np.clip(
                        [(draws < v - 1e-9 * spread).mean(), (draws <= v + 1e-9 * spread).mean()],
                        1 / count,
                        1 - 1 / count,
                    )
                )
                for v in (ours, theirs)
            ]
            gap = max(scores[0][0] - scores[1][1], scores[1][0] - scores[0][1])
            z = abs(scores[1]).max()
            share = ndtr(-z)
            variance = share * (1 - share) * 2 * np.pi * np.exp(z * z) + 2 * np.pi * (kind == "bca")
            is_met = gap < 5 * (2 * variance / count) ** 0.5
            self.holds(f"{what} {kind} {end}", is_met, ours, theirs, "Monte Carlo error")
