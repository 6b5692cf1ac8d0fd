"""A request's data, as one analysis sees it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from betahat.core.arrays import Flags, Ints
from betahat.core.columns import Categorical, Column, Frame, Level, Numeric, Sample
from betahat.core.problems import Notice, RefusalError, listed, pointer_to, quoted, suggestion
from betahat.tables.json_values import json_values
from betahat.tables.reader import Reader
from betahat.tables.source import RawColumn, Source
from betahat_schemas.data import DataSpec, Variable

_NO_DATA = Source((), lambda name: np.empty(0))


@dataclass(frozen=True)
class _Selection:
    """Some columns of the whole table, with the levels that its usable rows have."""

    frame: Frame
    #: For each column with missing values, where they are.
    gaps: Mapping[str, Flags]
    notices: Sequence[Notice]


class Table:
    """Types each column when it is first asked for, and gathers the warnings that this raises."""

    def __init__(
        self,
        source: Source | None = None,
        variables: Mapping[str, Variable] | None = None,
        exclude_rows: Sequence[int] = (),
        earlier: Reader | None = None,
    ) -> None:
        self.has_data = source is not None
        self.source = source or _NO_DATA
        for name in variables or ():
            self.require(name, pointer_to("variables", name))
        declared = _merged(earlier.requested if earlier else self.source.variables, variables or {})
        self.reader = Reader(self.source, declared, exclude_rows, earlier)
        self.variables = self.reader.variables
        self.exclude_rows = exclude_rows
        self.notices = list(self.source.notices)
        self._used: set[str] = set()
        self._part: Ints | None = None
        self._selections: dict[tuple[tuple[str, ...], tuple[str, ...]], _Selection] = {}

    def view(self, part: Ints | None = None) -> "Table":
        """The same data for another analysis, or only some positions in `rows`, ascending.

        A part keeps the types, levels and reference of the whole.
        """
        view = copy(self)
        view.notices, view._used, view._part = [], set(), part
        return view

    def again(self) -> "Table":
        """The same rows, with none of the warnings raised so far."""
        return self.view(self._part)

    def redeclared(self, variables: Mapping[str, Variable], exclude_rows: Sequence[int]) -> "Table":
        """The same data under further declarations, which win field by field."""
        if not (variables or exclude_rows):
            return self
        source = self.source if self.has_data else None
        return Table(source, variables, [*exclude_rows, *self.exclude_rows], self.reader)

    @property
    def names(self) -> Collection[str]:
        return self.source.names

    @property
    def rows(self) -> Ints:
        """The number in the request of each row that `column` returns."""
        return self.reader.rows if self._part is None else self.reader.rows[self._part]

    def require_data(self, spec: DataSpec[Any]) -> None:
        """Refuse a request that lacks the data that it needs."""
        if spec.needs_data and not self.has_data:
            raise RefusalError("invalid_request", "'data' is required.", "/data")

    def require(self, name: str, pointer: str | None = None, position: int | None = None) -> None:
        """Refuse a name that is no column. `pointer` is where the request gives it."""
        if name not in self.names:
            detail = f"The data has no column {quoted(name)}. {suggestion(name, self.names)}"
            raise RefusalError("unknown_column", detail, pointer, name, position=position)

    def column(self, name: str, pointer: str | None = None) -> Column:
        """A column with its missing values, and all its declared levels."""
        column = self._whole(name, False, pointer)
        return column if self._part is None else column.take(self._part)

    def numeric(self, name: str, pointer: str | None = None) -> Numeric:
        """A column that has to hold numbers or dates."""
        column = self.column(name, pointer)
        if isinstance(column, Categorical):
            detail = f"Column {quoted(name)} must be numeric, but holds {listed(column.labels, 3)}."
            raise RefusalError("invalid_value", detail, pointer, name)
        return column

    def factor(self, name: str, pointer: str | None = None) -> Categorical:
        """A column as categories, whatever its type: for groups, strata and clusters."""
        column = self._whole_factor(name, pointer)
        return column if self._part is None else column.take(self._part)

    def as_sent(self, name: str, rows: Ints | None = None) -> list[Level | None]:
        """A column's values before typing, for JSON: in all of `rows`, or in those given."""
        return json_values(name, self.untyped(name, rows)[0])

    def untyped(self, name: str, rows: Ints | None = None) -> tuple[RawColumn, Variable]:
        """A column before typing, in all of `rows` or in those given, and its declaration."""
        raw, variable, notices = self.reader.untyped(name)
        self._use(name, notices)
        if rows is not None or self._part is not None:
            raw = raw[np.searchsorted(self.reader.rows, self.rows if rows is None else rows)]
        return raw, variable

    def complete(
        self, names: Iterable[str], factors: Iterable[str] = (), keep: Flags | None = None
    ) -> Frame:
        """The rows that miss none of these columns, with the levels that remain.

        `keep` flags further conditions on `rows`, such as a weight above zero.
        """
        names, factors = tuple(names), tuple(factors)
        self.source.expect(names + factors)
        columns = {name: self._whole(name, False) for name in names}
        whole = {name: self._whole_factor(name) for name in factors}
        part = self._part
        if part is None:
            selection = _select(Frame(columns, self.reader.rows, whole), keep)
        elif (known := self._selections.get((names, factors))) is not None:
            selection = known
        else:  # a part takes its levels from the whole, so a coefficient means the same in each
            selection = _select(Frame(columns, self.reader.rows, whole), None)
            self._selections[names, factors] = selection
        gaps = selection.gaps
        if part is not None:
            gaps = {name: flags for name in gaps if (flags := gaps[name][part]).any()}
        if gaps:
            dropped = np.count_nonzero(~_usable(gaps, None))
            message = f"Dropped {dropped} row(s) with a missing value in {listed(gaps)}."
            self.notices.append(Notice("rows_dropped", message, columns=list(gaps)))
        self.notices += selection.notices
        frame = selection.frame
        if gaps or keep is not None:
            positions = np.flatnonzero(_usable(gaps, keep))
            frame = frame.take(positions if part is None else part[positions])
        elif part is not None:
            frame = frame.take(part)
        return Frame(frame.columns, frame.rows, frame.factors, is_part=part is not None)

    def sample(self, used: Ints) -> Sample:
        """The `sample` block of an analysis that used these rows."""
        total = self.reader.row_count if self._part is None else len(self._part)
        if len(used) == total:
            return Sample(total, total, 0, [])
        sent = np.arange(total) if self._part is None else self.rows
        is_dropped = np.ones(total, dtype=bool)
        is_dropped[used if self._part is None else np.searchsorted(sent, used)] = False
        dropped = sent[is_dropped]
        return Sample(total, len(used), len(dropped), dropped[:1000].tolist())

    def _whole_factor(self, name: str, pointer: str | None = None) -> Categorical:
        column = self._whole(name, True, pointer)
        assert isinstance(column, Categorical)
        return column

    def _whole(self, name: str, as_factor: bool, pointer: str | None = None) -> Column:
        self.require(name, pointer)
        column, notices = self.reader.column(name, as_factor)
        self._use(name, notices)
        return column

    def _use(self, name: str, notices: Sequence[Notice]) -> None:
        if name not in self._used:
            self._used.add(name)
            self.notices += notices


def _merged(base: Mapping[str, Variable], more: Mapping[str, Variable]) -> dict[str, Variable]:
    return {**base, **{n: v.over(base[n]) if n in base else v for n, v in more.items()}}


def _usable(gaps: Mapping[str, Flags], keep: Flags | None) -> Flags:
    conditions = [~flags for flags in gaps.values()] + ([] if keep is None else [keep])
    return reduce(np.logical_and, conditions)


def _select(frame: Frame, keep: Flags | None) -> _Selection:
    every = (*frame.columns.values(), *frame.factors.values())
    gaps = {column.name: flags for column in every if np.count_nonzero(flags := column.missing)}
    usable = _usable(gaps, keep) if gaps or keep is not None else None

    def seen_in(column: Categorical) -> Flags:
        return (column if usable is None else column.take(usable)).counts > 0

    columns, notices = dict(frame.columns), []
    for name, column in frame.columns.items():
        if isinstance(column, Categorical) and not (seen := seen_in(column)).all():
            columns[name] = column.with_levels(seen)
            notices.append(unused_levels(column, seen))
    factors = {name: column.with_levels(seen_in(column)) for name, column in frame.factors.items()}
    return _Selection(Frame(columns, frame.rows, factors), gaps, notices)


def unused_levels(column: Categorical, seen: Flags) -> Notice:
    """The warning for a factor that has rows only at the `seen` levels."""
    lost = [label for label, kept in zip(column.labels, seen, strict=True) if not kept]
    message = f"No row that is used has {quoted(column.name)} at {listed(lost)}."
    if not seen[column.reference] and seen.any():
        message += f" The reference is {quoted(column.labels[int(seen.argmax())])} instead."
    return Notice("unused_level", message, columns=[column.name])
