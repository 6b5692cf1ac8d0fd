"""Data as it arrives: named columns, read on demand and not yet typed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from betahat.core.arrays import Floats, Ints
from betahat.core.columns import Level, label_of
from betahat.core.problems import Notice, RefusalError, quoted
from betahat_schemas.data import Variable


@dataclass(frozen=True)
class Cells:
    """A column that is not all numbers: each row's position in the distinct values."""

    codes: Ints
    values: Sequence[Level | None]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Ints) -> "Cells":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Cells(codes, [self.values[code] for code in used.tolist()])


#: Numbers, with NaN for missing, or anything else.
RawColumn = Floats | Cells


@dataclass(frozen=True)
class Source:
    """A JSON value or a file. A column that is never read is never a reason to refuse."""

    names: Collection[str]
    read: Callable[[str], RawColumn]
    #: What a file declares about its columns. The request's `variables` override it.
    variables: Mapping[str, Variable] = field(default_factory=dict)
    #: The guesses made in reading a file. One that names columns shows only if they are used.
    notices: Sequence[Notice] = ()
    #: Where a column, or one of its rows, stands in the request.
    pointer: Callable[[str, int | None], str] = lambda name, row: "/data"


def raw_column(name: str, values: list[Any]) -> RawColumn:
    """Python values, with None for missing, as a column."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds <= {bool, int, float, str}:
        row = next(i for i, value in enumerate(values) if isinstance(value, list | dict))
        detail = f"Row {row} of column {quoted(name)} is a list or object. Send one value a cell."
        raise RefusalError("invalid_value", detail, column=name, row=row)
    try:
        if kinds <= {int, float}:
            return np.array(values, dtype=np.float64)
        if bool in kinds and len(kinds) > 1:  # a dictionary would take true for 1
            values = [label_of(value) if isinstance(value, bool) else value for value in values]
        positions = {value: code for code, value in enumerate(dict.fromkeys(values))}
        codes = np.fromiter(map(positions.__getitem__, values), np.intp, len(values))
        return Cells(codes, [float(v) if type(v) is int else v for v in positions])
    except OverflowError:
        detail = f"Column {quoted(name)} holds a number too large for a 64-bit float."
        raise RefusalError("invalid_value", detail, column=name) from None
