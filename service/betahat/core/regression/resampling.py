"""The bootstrap of a regression, for any family with a likelihood."""

from collections.abc import Callable
from functools import partial

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.bootstrap.intervals import Summary, summarise
from betahat.core.bootstrap.plan import JACKKNIFE_GROUPS, Plan, Statistic
from betahat.core.families.linear import Linear
from betahat.core.regression.solution import Likelihood


def bootstrap(solution: Likelihood, plan: Plan, method: str, level: float) -> Summary:
    """An entry for each coefficient, then one for each of the family's further statistics."""
    rank, further = solution.basis.rank, solution.further_statistics
    names = [*solution.model.design.names, *further]
    refit: Statistic = solution.refit
    seconds = solution.refit_seconds
    clusters = plan.clusters if method == "case" else None
    if clusters is not None and (quicker := solution.refit_clusters(clusters)):
        seconds = seconds * plan.units / plan.count + rank**3 * 3e-10
        refit, plan = quicker, plan.of_units()
    each = seconds if method == "case" or not isinstance(solution, Linear) else plan.count * 1e-8
    budget.claim(
        seconds=plan.replicates * (each + len(names) * 5e-8)
        + min(plan.units, JACKKNIFE_GROUPS) * seconds,
        memory=plan.replicates * len(names) * 16,
        pointer="/bootstrap/replicates",
    )
    estimates = np.append(solution.coefficients.values, list(further.values()))

    def reported(results: Floats) -> Floats:
        changes = (results[:, :rank] - solution.coordinates) @ solution.to_coefficients.T
        return np.hstack([solution.coefficients.values + changes, results[:, rank:]])

    def refitted(counts: Floats) -> Floats:
        return reported(refit(counts))

    draws = None
    if method != "case":
        draw = _drawer(solution, plan, method)
        draws = np.concatenate([reported(draw(*batch)) for batch in plan.batches()])
    return summarise(plan, names, estimates, refitted, level, draws)


def _drawer(
    solution: Likelihood, plan: Plan, method: str
) -> Callable[[np.random.Generator, int], Floats]:
    if method == "parametric":
        return solution.simulate
    assert isinstance(solution, Linear)
    # Residuals vary less than errors do, by 1 - h (Davison and Hinkley 1997, section 6.2.3).
    free = 1 - solution.basis.leverage
    errors = np.where(free > 0, solution.residuals / np.sqrt(free), solution.dispersion**0.5)
    if method == "wild":
        return partial(_wild, solution, plan, errors)
    strata = plan.unit_strata
    errors -= (np.bincount(strata, errors) / np.bincount(strata).clip(1))[strata]
    errors *= np.sqrt(solution.dispersion / max(np.square(errors).mean(), 1e-300))
    return lambda generator, size: solution.with_errors(errors[plan.picks(generator, size)])


def _wild(
    solution: Linear, plan: Plan, errors: Floats, generator: np.random.Generator, size: int
) -> Floats:
    """Each row's error, or each cluster's errors, take a random sign."""
    signs = generator.integers(2, size=(size, plan.units), dtype=bool) * 2.0 - 1
    return solution.with_errors(plan.by_row(signs) * errors)
