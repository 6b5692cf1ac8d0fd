"""Typed columns, and a frame of them with no missing values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from betahat.core.arrays import Flags, Floats, Ints
from betahat.core.problems import RefusalError

Level = bool | float | str


def label_of(level: Level) -> str:
    """How a value is spelt in output: `true`, `4`, `0.5`."""
    if isinstance(level, bool):
        return "true" if level else "false"
    return level if isinstance(level, str) else repr(float(level) + 0.0).removesuffix(".0")


def check_magnitude(what: str, values: Floats, column: str | None) -> None:
    """Refuse values whose fourth powers, which tests of variance need, leave float64."""
    if 1e-130 < np.vdot(values, values) < 1e140:  # the quickest way to see that all is well
        return
    largest = np.fmax.reduce(np.abs(values), axis=None, initial=0.0)
    if largest > 1e70 or 0 < largest < 1e-70:
        detail = f"{what} reaches {largest:.3g}. Change its units to lie between 1e-70 and 1e70."
        raise RefusalError("invalid_value", detail, column=column)


@dataclass(frozen=True)
class Numeric:
    """Numbers, or dates as days since 1970. NaN is missing."""

    name: str
    values: Floats
    type: Literal["numeric", "date"] = "numeric"

    @property
    def missing(self) -> Flags:
        return np.isnan(self.values)

    def take(self, index: Ints | Flags) -> Self:
        return type(self)(self.name, self.values[index], self.type)


@dataclass(frozen=True)
class CustomCoding:
    """Named contrast weights or design codes, one number per level."""

    kind: Literal["contrasts", "codes"]
    rows: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Categorical:
    """Positions in `levels`, with -1 for missing."""

    name: str
    codes: Ints
    levels: tuple[Level, ...]
    labels: tuple[str, ...]
    reference: int = 0
    coding: str | CustomCoding = "treatment"
    #: Whether the caller, or the file, said that this column is categorical.
    declared: bool = False
    type: Literal["categorical"] = "categorical"

    @property
    def missing(self) -> Flags:
        return self.codes < 0

    @property
    def counts(self) -> Ints:
        """The rows at each level."""
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    @property
    def coding_name(self) -> str:
        return self.coding if isinstance(self.coding, str) else self.coding.kind

    def take(self, index: Ints | Flags) -> Self:
        return replace(self, codes=self.codes[index])

    def with_levels(self, keep: Flags) -> Self:
        """The column with only the flagged levels. A lost reference passes to the first."""
        kept = np.flatnonzero(keep).tolist()
        renumbered = np.append(np.where(keep, np.cumsum(keep) - 1, -1), -1)
        coding = self.coding
        if isinstance(coding, CustomCoding):
            rows = {
                name: [row[i] for i in kept] if len(row) == len(keep) else row
                for name, row in coding.rows.items()
            }
            coding = CustomCoding(coding.kind, rows)
        return replace(
            self,
            codes=renumbered[self.codes],
            levels=tuple(self.levels[i] for i in kept),
            labels=tuple(self.labels[i] for i in kept),
            reference=max(int(renumbered[self.reference]), 0),
            coding=coding,
        )


Column = Numeric | Categorical


@dataclass(frozen=True)
class Frame:
    """The rows and columns that an analysis uses."""

    columns: Mapping[str, Column]
    #: Each row's number in the request.
    rows: Ints
    #: Columns that are also needed as categories, whatever their type: `factor(x)`, clusters.
    factors: Mapping[str, Categorical] = field(default_factory=dict)
    #: Whether this is a part of a larger table, whose levels it keeps even where they are empty.
    is_part: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, index: Ints | Flags) -> "Frame":
        return Frame(
            {name: column.take(index) for name, column in self.columns.items()},
            self.rows[index],
            {name: column.take(index) for name, column in self.factors.items()},
            is_part=True,
        )


@dataclass(frozen=True)
class Sample:
    """Which rows an analysis used."""

    n_total: int
    n_used: int
    n_dropped: int
    dropped_rows: Sequence[int]
