"""Draws resamples as counts of each row, a batch at a time, so memory does not grow with them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from betahat.core.arrays import Floats, Ints, chunks

#: From counts (resamples × rows) to statistics (resamples × values), with NaN where one fails.
Statistic = Callable[[Floats], Floats]

#: With more rows or clusters than this, the jackknife leaves them out in this many groups.
JACKKNIFE_GROUPS = 500


@dataclass(frozen=True)
class Plan:
    """What is resampled: units (rows, or clusters of rows), each within its stratum."""

    count: int
    replicates: int
    seed: int
    #: Each row's stratum and cluster, numbered from 0. A cluster lies within one stratum.
    strata: Ints | None = None
    clusters: Ints | None = None

    @cached_property
    def units(self) -> int:
        return self.count if self.clusters is None else int(self.clusters.max()) + 1

    @cached_property
    def unit_strata(self) -> Ints:
        strata = np.zeros(self.units, np.intp)
        if self.strata is not None:
            strata[slice(None) if self.clusters is None else self.clusters] = self.strata
        return strata

    def of_units(self) -> "Plan":
        """The same plan for a statistic that takes counts of units, and not of rows."""
        strata = None if self.strata is None else self.unit_strata
        return Plan(self.units, self.replicates, self.seed, strata, np.arange(self.units))

    def batches(self) -> Iterator[tuple[np.random.Generator, int]]:
        """The generator and the size of each batch, which depend on the request alone."""
        generator = np.random.default_rng(self.seed)
        return ((generator, s.stop - s.start) for s in chunks(self.replicates, self._batch_size))

    def picks(self, generator: np.random.Generator, size: int) -> NDArray[np.integer]:
        """For each unit, one drawn from its stratum."""
        if self.strata is None:
            # Sixteen bits are quicker to draw, while few draws are rejected.
            kind = np.uint16 if self.units <= 2**12 else np.intp
            return generator.integers(self.units, size=(size, self.units), dtype=kind)
        order, starts, sizes = self._layout
        picks: Ints = order[starts + (generator.random((size, self.units)) * sizes).astype(np.intp)]
        return picks

    def by_row(self, values: Floats) -> Floats:
        """Each unit's values, repeated for its rows."""
        return values if self.clusters is None else values.take(self.clusters, axis=1)

    def resample(self, statistic: Statistic) -> Floats:
        """The statistic in each case resample."""
        return np.concatenate([statistic(self._counts(*batch)) for batch in self.batches()])

    def acceleration(self, statistic: Statistic) -> Floats:
        """Efron's (1987) acceleration: the skewness of the jackknife's influence values, over 6."""
        count = min(self.units, JACKKNIFE_GROUPS)
        order = np.random.default_rng([self.seed, 1]).permutation(self.units)
        order = order[np.argsort(self.unit_strata[order], kind="stable")]
        groups, strata = np.empty(self.units, np.intp), np.empty(count, np.intp)
        groups[order] = np.arange(self.units) * count // self.units
        strata[groups] = self.unit_strata
        left_out = np.concatenate(
            [
                statistic(self.by_row((groups != np.arange(count)[batch, None]).astype(float)))
                for batch in chunks(count, self._batch_size)
            ]
        )
        known = np.isfinite(left_out)
        left_out[~known] = 0
        strata = np.unique(strata, return_inverse=True)[1]
        starts = np.flatnonzero(np.diff(strata, prepend=-1))
        sizes = np.add.reduceat(known.astype(float), starts)[strata]
        means = np.add.reduceat(left_out, starts)[strata] / np.maximum(sizes, 1)
        influence = np.where(known, (means - left_out) * (sizes - 1) / np.maximum(sizes, 1), 0)
        spread = np.linalg.norm(influence, axis=0)
        influence /= np.where(spread > 1e-13 * np.abs(means).max(axis=0), spread, np.inf)
        acceleration: Floats = (influence * influence * influence).sum(axis=0) / 6
        return acceleration

    @property
    def _batch_size(self) -> int:
        return min(max(2**18 // self.count, min(64, 2**23 // self.count), 1), 2048)

    @cached_property
    def _layout(self) -> tuple[Ints, Ints, Ints]:
        """The units in order of stratum, and for each unit its stratum's start and size there."""
        strata = self.unit_strata
        sizes = np.bincount(strata)
        return np.argsort(strata, kind="stable"), (sizes.cumsum() - sizes)[strata], sizes[strata]

    def _counts(self, generator: np.random.Generator, size: int) -> Floats:
        counts = np.empty((size, self.units))
        for part in chunks(size, 2**16 // self.units):  # within cache, and within 16 bits
            picks = self.picks(generator, part.stop - part.start)
            picks += np.arange(0, picks.size, self.units, dtype=picks.dtype)[:, None]
            counts[part] = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        return self.by_row(counts)
