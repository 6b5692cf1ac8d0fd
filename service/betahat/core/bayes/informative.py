"""Informative hypotheses: the approximate adjusted fractional Bayes factor of Gu et al. (2018).

The posterior is normal with the estimates' covariance Σ. The prior is normal with covariance
Σ·n/(J·fraction), centred on the boundary of the hypotheses. A hypothesis' fit and complexity are
the posterior's and the prior's agreement with it, as in `bain::bain.default` with one group.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log, nan, pi

import numpy as np
import scipy
from scipy.linalg import lapack

from betahat.core.arrays import Flags, Floats, Ints
from betahat.core.bayes.evidence import CHOSEN, SENSITIVITY
from betahat.core.bayes.regions import log_inside_and_outside, log_probability
from betahat.core.constraints import Constraints, excess, spanning_rows
from betahat.core.estimates import Estimates
from betahat.core.problems import RefusalError, pointer_to

MOST_COMPARISONS = 100

_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Support:
    """How well the data support one hypothesis. All is NaN if it cannot be estimated."""

    log_fit: float
    #: At each of `SENSITIVITY` times the fraction.
    log_complexities: Floats
    log_complement_factor: float

    @property
    def log_complexity(self) -> float:
        return float(self.log_complexities[CHOSEN])

    @property
    def log_factors(self) -> Floats:
        return self.log_fit - self.log_complexities

    @property
    def log_factor(self) -> float:
        """The log Bayes factor against the unconstrained model."""
        return self.log_fit - self.log_complexity


@dataclass(frozen=True)
class _Hypothesis:
    """Rows `weights @ β - constants`, which are zero where `equal` and positive elsewhere."""

    pointer: str
    weights: Floats
    constants: Floats
    equal: Flags
    #: Each row's value at the prior's centre: half the width of its range, or else zero.
    at_centre: Floats
    #: The rows that span the rest, equalities first, and every row as a combination of those.
    basis: Ints
    combinations: Floats


def weigh_hypotheses(
    hypotheses: Sequence[Constraints],
    estimate: Callable[[Floats], Estimates],
    n: int,
    fraction: float,
) -> tuple[list[Support], int]:
    """The support for each hypothesis, and J. `estimate` evaluates rows of weights."""
    stated = [_arranged(h, pointer_to("hypotheses", i)) for i, h in enumerate(hypotheses)]
    basis, combinations = spanning_rows(np.vstack([h.weights for h in stated]))
    constants = np.concatenate([h.constants for h in stated])
    at_centre = np.concatenate([h.at_centre for h in stated])
    if excess(basis, combinations, constants + at_centre, np.abs(constants) + at_centre).any():
        detail = (
            "The hypotheses have no common boundary to centre the prior on: no coefficients make "
            "every comparison an equality (with a range at its midpoint). Compare hypotheses "
            "about the same value, such as 'x > 1' with 'x = 1', and send others separately."
        )
        raise RefusalError("invalid_request", detail, "/hypotheses")
    # The constants add to the rank only where a range gives the same weights two of them.
    count = len(basis) + bool(at_centre.any())
    widening = np.sqrt(n / (count * fraction * SENSITIVITY))
    return [_support(h, estimate(h.weights[h.basis]), widening) for h in stated], count


def _arranged(constraints: Constraints, pointer: str) -> _Hypothesis:
    """The hypothesis in standard form, or a refusal if no coefficients can satisfy it."""
    if len(relations := np.array(constraints.relations)) > MOST_COMPARISONS:
        detail = f"A hypothesis can have {MOST_COMPARISONS} comparisons, not {len(relations)}."
        raise RefusalError("too_much_work", detail, pointer)
    order = np.argsort(relations != "=", kind="stable")
    signs, equal = np.where(relations[order] == "<", -1.0, 1.0), relations[order] == "="
    weights = constraints.weights[order] * signs[:, None]
    constants = constraints.constants[order] * signs
    basis, combinations = spanning_rows(weights)
    if len(basis) == len(weights):
        return _Hypothesis(pointer, weights, constants, equal, 0 * signs, basis, combinations)
    at_centre = _half_widths(combinations, constants, equal)
    free = combinations[:, ~equal[basis]]
    # Inequalities that the equalities settle hold, or fail, whatever the data.
    settled = ~equal & ~free.any(axis=1)
    one_sided = ~equal & ~settled & (at_centre == 0)
    slack = excess(basis, combinations, constants, np.abs(constants))
    if (
        slack[equal].any()
        or (slack[settled] <= 0).any()
        or (at_centre < 0).any()
        or (one_sided.any() and _cancel(free[one_sided], slack[one_sided]))
    ):
        detail = "The constraints of this hypothesis contradict each other: nothing satisfies all."
        raise RefusalError("invalid_request", detail, pointer)
    return _Hypothesis(pointer, weights, constants, equal, at_centre, basis, combinations)


def _half_widths(combinations: Floats, constants: Floats, equal: Flags) -> Floats:
    """For two inequalities that bound one combination from both sides, half the gap between."""
    lengths = np.linalg.norm(combinations, axis=1)
    units, edges = combinations / lengths[:, None], constants / lengths
    opposed = (units @ units.T < -1 + 1e-14) & ~equal & ~equal[:, None]
    nearest = np.where(opposed, edges, -np.inf).max(axis=1)
    return np.where(opposed.any(axis=1), -(edges + nearest) / 2 * lengths, 0.0)


def _cancel(rows: Floats, slack: Floats) -> bool:
    """Whether `rows @ x + slack > 0` has no solution, by Gordan's theorem of the alternative."""
    system = np.vstack([np.column_stack([rows, slack]), np.eye(rows.shape[1] + 1)[-1]])
    system[:-1] /= np.maximum(np.abs(system[:-1]).max(axis=0), 1e-300)
    system = np.vstack([(system / np.linalg.norm(system, axis=1)[:, None]).T, np.ones(len(system))])
    target = np.eye(len(system))[-1]
    return bool(scipy.optimize.nnls(system, target, maxiter=100 * len(rows))[1] < _TOLERANCE)


def _support(hypothesis: _Hypothesis, spanning: Estimates, widening: Floats) -> Support:
    """`spanning` estimates the basis rows' weights; `widening` is prior SD over posterior SD."""
    equal, basis = hypothesis.equal, hypothesis.basis
    if np.isnan(spanning.whitened()).any():
        return Support(nan, np.full(len(widening), nan), nan)
    # In these coordinates the equalities fix the first few of independent standard normals.
    root = np.triu(lapack.dgeqrf(spanning.factor.T)[0][: len(basis)]).T
    fixed = int(equal[basis].sum())
    held = lapack.dtrtrs(root, spanning.values - hypothesis.constants[basis], lower=1)[0][:fixed]
    log_peak = -fixed / 2 * log(2 * pi) - float(np.log(np.abs(root.diagonal()[:fixed])).sum())

    unsettled = ~equal & hypothesis.combinations[:, fixed:].any(axis=1)
    combinations = hypothesis.combinations[unsettled]
    rows = combinations @ root
    lengths = np.linalg.norm(rows[:, fixed:], axis=1)
    units = rows[:, fixed:] / lengths[:, None]
    means = combinations @ spanning.values - hypothesis.constants[unsettled]
    means -= rows[:, :fixed] @ held
    bounds = -hypothesis.at_centre[unsettled] / lengths
    if ((bounds < 0) & (bounds > -_TOLERANCE * widening.max())).any():
        detail = "A range is too narrow, beside the standard error, to weigh. Write an equality."
        raise RefusalError("invalid_request", detail, hypothesis.pointer)
    # Only a range's prior probability depends on the prior's width.
    widths = widening if bounds.any() else widening[:1]
    priors = np.array([log_probability(units, bounds / width) for width in widths])
    log_complexities = priors + log_peak - fixed * np.log(widening)
    if fixed:
        log_fit = log_probability(units, -means / lengths) + log_peak - float(held @ held) / 2
        return Support(log_fit, log_complexities, log_fit - log_complexities[CHOSEN])
    log_fit, log_misfit = log_inside_and_outside(units, -means / lengths)
    prior_odds = log_complexities[CHOSEN] - np.log(-np.expm1(log_complexities[CHOSEN]))
    return Support(log_fit, log_complexities, log_fit - log_misfit - prior_odds)
