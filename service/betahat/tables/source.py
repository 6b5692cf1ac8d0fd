"""Data as it arrives: named columns, read on demand and not yet typed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from math import isnan
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from betahat.core.arrays import Floats, Ints
from betahat.core.columns import Level, label_of
from betahat.core.problems import Notice, RefusalError, quoted
from betahat_schemas.data import Variable

T = TypeVar("T")


@dataclass(frozen=True)
class Cells:
    """A column that is not all numbers: each row's position in `values`.

    Work is done once for each of `values`, which repeat only where few rows are alike.
    """

    codes: Ints
    values: Sequence[Level | None]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Ints) -> "Cells":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        values = [self.values[code] for code in np.flatnonzero(used).tolist()]
        return Cells((np.cumsum(used) - 1)[codes], values)

    def label_at(self, row: int) -> str:
        value = self.values[self.codes[row]]
        return "" if value is None else label_of(value)


@dataclass(frozen=True)
class Reading:
    """Numbers or days whose spelling matters if the column is taken as categories."""

    values: Floats
    kind: Literal["number", "numeric_text", "date"]
    spelt: Callable[[], "Floats | Cells"]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Ints) -> "Reading":
        return Reading(self.values[rows], self.kind, lambda: self.spelt()[rows])


#: Plain numbers have NaN for missing.
RawColumn = Floats | Cells | Reading


@dataclass(frozen=True)
class Source:
    """A JSON value or a file. A column that is never read is never a reason to refuse."""

    names: Collection[str]
    read: Callable[[str], RawColumn]
    #: Told which columns are about to be read, so that one pass over a file can fetch them all.
    expect: Callable[[Iterable[str]], None] = lambda names: None
    #: What a file declares about its columns. The request's `variables` override it.
    variables: Mapping[str, Variable] = field(default_factory=dict)
    #: The labels that a file gives to the values of its columns, in their order.
    value_labels: Mapping[str, Mapping[Level, str]] = field(default_factory=dict)
    #: The guesses made about a whole file.
    notices: Sequence[Notice] = ()
    #: The guesses made about each column, known once it has been read.
    column_notices: Mapping[str, Sequence[Notice]] = field(default_factory=dict)
    #: Where a column, or one of its rows, stands in the request.
    pointer: Callable[[str, int | None], str] = lambda name, row: "/data"


class Passes(Generic[T]):
    """The columns of a file that is stored row by row, fetched in few passes over it."""

    def __init__(self, names: Iterable[str], fetch: Callable[[list[str]], Mapping[str, T]]) -> None:
        self._unread = dict.fromkeys(names)
        self._fetch = fetch
        self._columns: dict[str, T] = {}
        self._ahead = 0

    def expect(self, names: Iterable[str]) -> None:
        if wanted := [name for name in dict.fromkeys(names) if name in self._unread]:
            self._columns.update(self._fetch(wanted))
            for name in wanted:
                del self._unread[name]

    def __getitem__(self, name: str) -> T:
        if name in self._unread:
            # Whoever asks for columns one by one will probably ask for more.
            self.expect([name, *islice(self._unread, self._ahead)])
            self._ahead = 8 * self._ahead or 4
        return self._columns[name]


def cells_of(values: Sequence[Any]) -> Cells:
    """Hashable values as cells."""
    if len(values) > 20_000 and len(set(values[:: len(values) // 4000])) > 3900:
        return Cells(np.arange(len(values)), values)
    positions: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(positions.__getitem__, values), np.intp, len(values))
    return Cells(codes, list(positions))


def as_cells(raw: RawColumn) -> Cells:
    """Any column by its distinct values, as they were spelt."""
    spelt = raw.spelt() if isinstance(raw, Reading) else raw
    if isinstance(spelt, Cells):
        return spelt
    distinct, codes = _distinct(spelt)
    return Cells(codes, [None if isnan(value) else value for value in distinct.tolist()])


def _distinct(values: Floats) -> tuple[Floats, Ints]:
    """As `np.unique` with its inverse, but with no long sort if a sample shows every value."""
    if len(values) > 4000 and len(few := np.unique(values[:: len(values) // 1000])) < 100:
        codes = few.searchsorted(values)
        if np.array_equal(few.take(codes, mode="clip"), values, equal_nan=True):
            return few, codes
    return np.unique(values, return_inverse=True)


def raw_column(name: str, values: Sequence[Any]) -> Floats | Cells:
    """Python values, with None for missing, as a column."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({str}, {bool}):
        return cells_of(values)
    if not kinds <= {bool, int, float, str}:
        row = next(i for i, value in enumerate(values) if isinstance(value, list | dict))
        detail = f"Row {row} of column {quoted(name)} is a list or object. Send one value a cell."
        raise RefusalError("invalid_value", detail, column=name, row=row)
    try:
        if kinds <= {int, float}:
            return np.array(values, dtype=np.float64)
        # Booleans become words, because a dictionary takes true for 1.
        return cells_of(
            [float(v) if type(v) is int else label_of(v) if type(v) is bool else v for v in values]
        )
    except OverflowError:
        detail = f"Column {quoted(name)} holds a number too large for a 64-bit float."
        raise RefusalError("invalid_value", detail, column=name) from None
