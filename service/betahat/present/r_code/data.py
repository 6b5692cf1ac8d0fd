"""The opening of a script: from `data`, as it was sent, to `d`, the rows and columns analysed."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Ints
from betahat.core.columns import Categorical, Column, Numeric
from betahat.present.r_code.columns import categories, numbers
from betahat.present.r_code.syntax import Lines, Names, positions, vector
from betahat.tables.table import Table


@dataclass(frozen=True)
class Selection:
    """The columns that an analysis reads."""

    table: Table
    columns: Mapping[str, Column]
    #: The columns that are read as categories besides.
    factors: Mapping[str, Categorical] = field(default_factory=dict)

    @classmethod
    def named(cls, table: Table, columns: Iterable[str], factors: Iterable[str] = ()) -> Self:
        read = {name: table.column(name) for name in columns}
        return cls(table, read, {name: table.factor(name) for name in factors})

    @cached_property
    def categorical(self) -> dict[str, Categorical]:
        own = {name: c for name, c in self.columns.items() if isinstance(c, Categorical)}
        return own | {name: c for name, c in self.factors.items() if name not in own}

    @cached_property
    def names(self) -> Names:
        numeric = (name for name, column in self.columns.items() if isinstance(column, Numeric))
        return Names(numeric, self.categorical)

    def lines(
        self,
        complete: Collection[str] | None = None,
        predictors: Collection[str] = (),
        weights: str | None = None,
        used: Ints | None = None,
    ) -> Lines:
        """Makes `d`. Rows need every column, or else those in `complete`.

        `used` are the rows that must remain, if more go than these rules would take.
        """
        table, names = self.table, self.names
        budget.claim(seconds=len(table.reader.rows) * (len(self.categorical) + 1) * 2e-7)
        read = {
            names[name]: numbers(column, table)
            for name, column in self.columns.items()
            if isinstance(column, Numeric)
        }
        for name, column in self.categorical.items():
            read[names.factor(name)] = categories(column, table, name in predictors)
        if any(values.startswith("without_codes(") for values in read.values()):
            yield "without_codes <- function(x, codes) replace(x, x %in% codes, NA)"
        yield "d <- data.frame("
        yield ",\n".join(f"  {name} = {values}" for name, values in read.items())
        yield ")"
        yield from self._rows(table.rows if used is None else self._with_dropped(used, weights))
        if complete is None:
            yield "d <- na.omit(d)"
        elif complete:
            yield f"d <- d[complete.cases(d[{vector(map(names.factor, complete))}]), ]"
        if weights is not None:
            yield f"d <- d[d${names[weights]} > 0, ]"
        yield ""

    def _with_dropped(self, used: Ints, weights: str | None) -> Ints:
        """The rows used, and those that the script drops by itself."""
        table = self.table
        kept = np.zeros(table.reader.row_count, dtype=bool)
        kept[used] = True
        for column in (*map(table.column, self.columns), *map(table.factor, self.factors)):
            kept[table.rows[column.missing]] = True
        if weights is not None:
            kept[table.rows[table.numeric(weights).values == 0]] = True
        return np.flatnonzero(kept)

    def _rows(self, kept: Ints) -> Lines:
        count = self.table.reader.row_count
        if len(kept) == count:
            return
        is_few = 2 * len(kept) < count
        listed = kept if is_few else np.setdiff1d(np.arange(count), kept, assume_unique=True)
        budget.claim(seconds=len(listed) * 3e-6)
        rows = positions(listed.tolist())
        rows = rows if is_few else f"-({rows})" if re.fullmatch(r"\d+:\d+", rows) else f"-{rows}"
        yield "# R numbers rows from 1, and betahat from 0."
        yield f"d <- d[{rows}, , drop = FALSE]"
