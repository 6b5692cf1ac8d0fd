"""The groups that factors split rows into."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from betahat.core.arrays import Flags, Ints
from betahat.core.columns import Categorical


@dataclass(frozen=True)
class Groups:
    """The rows that have every grouping column, group after group in level order."""

    #: Positions in the columns, ascending within each group.
    order: Ints
    #: Where each group starts in `order`, and where the last one ends.
    bounds: Ints
    labels: list[dict[str, str]]

    @classmethod
    def of(cls, factors: Sequence[Categorical], length: int) -> Self:
        if not factors:
            return cls(np.arange(length), np.array([0, length]), [{}])
        kept = np.flatnonzero(np.logical_and.reduce([f.codes >= 0 for f in factors]))
        # A narrow type lets numpy sort by radix.
        keys = [f.codes[kept].astype(np.min_scalar_type(len(f.levels))) for f in factors]
        order = np.lexsort(keys[::-1])
        changes = np.logical_or.reduce([np.diff(key[order]) != 0 for key in keys])
        starts = np.flatnonzero(np.concatenate([np.ones(min(len(kept), 1), bool), changes]))
        firsts = kept[order[starts]]
        names = [factor.name for factor in factors]
        levels = [[f.labels[code] for code in f.codes[firsts].tolist()] for f in factors]
        labels = [dict(zip(names, group, strict=True)) for group in zip(*levels, strict=True)]
        return cls(kept[order], np.append(starts, len(kept)), labels)

    @property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    def tiled(self, times: int) -> Self:
        """The groups over again for each of several columns, laid end to end."""
        starts = np.add.outer(np.arange(times) * len(self.order), self.bounds[:-1])
        bounds = np.append(starts, times * len(self.order))
        return type(self)(np.tile(self.order, times), bounds, self.labels * times)

    def rows_where(self, flags: Flags, rows: Ints) -> list[list[int]]:
        """Each group's flagged `rows`. The flags follow `order`."""
        flagged = np.flatnonzero(flags)
        return pieces(rows[self.order[flagged]], flagged.searchsorted(self.bounds))


def pieces(values: Any, bounds: Ints) -> list[list[Any]]:
    """An array as one list for each stretch between two bounds."""
    listed = values.tolist()
    return [listed[start:end] for start, end in pairwise(bounds.tolist())]
