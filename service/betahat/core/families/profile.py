"""Profile-likelihood intervals for a logistic fit, all limits iterating together."""

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.families.logistic import Logistic

_MOST_ROUNDS = 60


def profile_intervals(solution: Logistic, level: float) -> tuple[Floats, Floats]:
    """Where each coefficient's likelihood-ratio statistic reaches the χ² cut-off, as R's `confint`.

    Newton's method on the statistic's root, which is nearly linear, inside a shrinking bracket.
    A limit that is not found is NaN.
    """
    rows = solution.to_coefficients
    errors = np.linalg.norm(rows, axis=1)
    directions = np.vstack([-rows, rows]) / np.tile(errors, 2)[:, None]
    target = -special.ndtri((1 - level) / 2)
    # Distances from the estimate are in Wald standard errors.
    distances, found = np.full(len(directions), target), np.full(len(directions), np.nan)
    inside, outside = np.zeros(len(directions)), np.full(len(directions), np.inf)
    paths, active = directions.copy(), np.flatnonzero(np.isfinite(directions[:, 0]))
    for _ in range(_MOST_ROUNDS):
        if not len(active):
            break
        distance, along = distances[active], directions[active]
        start = solution.coordinates + paths[active] * distance[:, None]
        summit = solution.surface.climb_within(start, list(along[:, None]))
        root = np.sqrt(solution.drops(summit))
        short = root < target  # a maximum that was not found counts as too far out
        inside[active[short]], outside[active[~short]] = distance[short], distance[~short]
        reached = active[summit.converged]
        moves = summit.points[summit.converged] - solution.coordinates
        paths[reached] = moves / distances[reached, None]
        guess = distance + (root - target) * root / np.einsum("bi,bi->b", summit.gradients, along)
        low, high = inside[active], np.minimum(outside[active], 4 * distance)
        usable = (low <= guess) & (guess <= high)
        close = (usable & (np.abs(root - target) < 1e-4)) | (np.abs(root - target) < 1e-9)
        found[active[close]] = np.where(usable, guess, distance)[close]
        distances[active] = np.where(usable, guess, (low + high) / 2)
        active = active[~close]
    estimates = rows @ solution.coordinates
    return estimates - found[: len(rows)] * errors, estimates + found[len(rows) :] * errors
