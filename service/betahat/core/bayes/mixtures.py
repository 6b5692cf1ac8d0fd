"""Posteriors that are mixtures of t distributions, with or without a spike at zero."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, nan, sqrt
from typing import Any

import numpy as np
from scipy import special

from betahat.core.arrays import Floats, Ints
from betahat.core.bayes.posteriors import Posterior

#: The cells in which components merge: their width in log scale, and in location over scale.
_SCALE_CELL, _LOCATION_CELL = 0.07, 0.15


@dataclass(frozen=True)
class Mixtures:
    """The t components, on `df`, of several posteriors. What weight one lacks lies at zero."""

    #: The posterior to which each component belongs.
    owners: Ints
    weights: Floats
    locations: Floats
    scales: Floats
    df: float

    @classmethod
    def joined(cls, parts: Sequence["Mixtures"], factors: Sequence[float]) -> "Mixtures":
        """All the components of `parts`, with each part's weights times its factor."""
        return cls(
            np.concatenate([part.owners for part in parts]),
            np.concatenate([part.weights * f for part, f in zip(parts, factors, strict=True)]),
            np.concatenate([part.locations for part in parts]),
            np.concatenate([part.scales for part in parts]),
            parts[0].df,
        )

    def merged(self) -> "Mixtures":
        """Nearly equal components as one with their mean and variance.

        Moments stay exact, and quantiles move by less than 1e-3 of a standard deviation.
        """
        levels = np.floor(np.log(self.scales) / _SCALE_CELL)
        cells = np.floor(self.locations / (np.exp(levels * _SCALE_CELL) * _LOCATION_CELL))
        places = cells.astype(np.intp) * 32_749 + levels.astype(np.intp)
        keys = places * (self.owners.max(initial=0) + 1) + self.owners
        # Faster than np.unique(return_inverse=True), whose argsort crawls through ties.
        ordered = np.sort(keys)
        distinct = np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
        group = distinct.searchsorted(keys)
        owners = np.empty(len(distinct), np.intp)
        owners[group] = self.owners
        weights = _totals(group, self.weights)
        shares = self.weights / weights[group]
        locations = _totals(group, shares * self.locations)
        between = (self.locations - locations[group]) ** 2 * max(1 - 2 / self.df, 0)
        scales = np.sqrt(_totals(group, shares * (self.scales**2 + between)))
        return Mixtures(owners, weights, locations, scales, self.df)

    def summaries(self, count: int, level: float) -> list[Posterior]:
        """The first `count` posteriors. Their SD is undefined on 2 df or fewer."""
        present = self._sum(np.ones(1), count)
        spike = (1 - present) * (present < 1 - 1e-9)
        centre = np.where(present > 0, self._sum(self.locations, count) / present, 0.0)
        between = self._sum((self.locations - centre[self.owners]) ** 2, count)
        within = self._sum(self.scales**2, count)
        inflation = self.df / (self.df - 2) if self.df > 2 else nan
        sd = np.sqrt(within * inflation + between + spike * present * centre**2)

        spread = np.sqrt((within + between) / present)
        negative = self._sum(special.stdtr(self.df, -self.locations / self.scales), count)

        def quantile(side: float, tail: float) -> Floats:
            """With the probability `tail` below it, or above it if `side` is -1."""
            before = negative if side > 0 else present - negative
            on_spike = (spike > 0) & (before <= tail) & (tail <= before + spike)
            target = np.where(on_spike, nan, tail - spike * (tail > before))
            start: Any = side * centre + spread * special.stdtrit(self.df, target / present)
            turned = replace(self, locations=side * self.locations)
            return np.where(on_spike, 0.0, side * turned._solve(target, start, spread))

        tail = (1 - level) / 2
        columns = [
            centre * (1 - spike),
            sd,
            quantile(1, 0.5),
            quantile(1, tail),
            quantile(-1, tail),
        ]
        return [Posterior(*row) for row in np.column_stack(columns).tolist()]

    def _sum(self, values: Any, count: int) -> Floats:
        return _totals(self.owners, self.weights * values, count)

    def _solve(self, target: Floats, at: Floats, spread: Floats) -> Floats:
        """Where each posterior's components hold `target`: Halley's method, within a bracket."""
        count, df = len(at), self.df
        lower, upper = np.full(count, -inf), np.full(count, inf)
        peaks = 1 / (self.scales * sqrt(df) * special.beta(0.5, df / 2))
        for attempt in range(100):
            z = (at[self.owners] - self.locations) / self.scales
            excess = self._sum(special.stdtr(df, z), count) - target
            densities = peaks * np.exp(-(df + 1) / 2 * np.log1p(z * z / df))
            # Between distant components the density underflows, and the bracket has to do the work.
            slope = np.maximum(self._sum(densities, count), 1e-300)
            bend = self._sum(densities * (df + 1) * z / ((df + z * z) * self.scales), count)
            step = excess / slope
            step /= np.clip(1 + step * bend / (2 * slope), 0.5, 2)
            lower, upper = np.where(excess < 0, at, lower), np.where(excess > 0, at, upper)
            ahead = at - np.clip(step, -spread * 2.0**attempt, spread * 2.0**attempt)
            # Convergence is cubic, so the step after a miss this small leaves an error near 1e-10.
            settled = ~(np.abs(excess) > 3e-4 * np.minimum(slope * spread, target))
            inside = (ahead >= lower) & (ahead <= upper)
            at = np.where(inside, ahead, np.where(settled, at, (lower + upper) / 2))
            if settled.all():
                break
        return at


def _totals(groups: Ints, values: Floats, count: int = 0) -> Floats:
    return np.bincount(groups, values, count).astype(float, copy=False)
