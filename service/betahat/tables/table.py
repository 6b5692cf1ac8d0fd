"""A request's data, as one analysis sees it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Flags, Ints
from betahat.core.columns import Categorical, Column, Frame, Numeric, Sample
from betahat.core.problems import Notice, RefusalError, listed, pointer_to, quoted, suggestion
from betahat.tables.column_types import typed
from betahat.tables.source import RawColumn, Source
from betahat_schemas.data import Variable

_UNDECLARED = Variable()


@dataclass
class _Decoded:
    """What has been read so far, shared by every view of one source."""

    raw: dict[str, RawColumn] = field(default_factory=dict)
    typed: dict[tuple[str, bool], tuple[Column, Notice | None]] = field(default_factory=dict)
    #: The rows that are not excluded; known once a column has been read.
    rows: Ints | None = None


class Table:
    """Types each column when it is first asked for, and gathers the warnings that this raises."""

    def __init__(
        self,
        source: Source | None = None,
        variables: Mapping[str, Variable] | None = None,
        exclude_rows: Sequence[int] = (),
    ) -> None:
        self.has_data = source is not None
        self.source = source or Source((), lambda name: np.empty(0))
        for name in variables or ():
            self.require(name, pointer_to("variables", name))
        self.variables = {**self.source.variables, **(variables or {})}
        self.exclude_rows = exclude_rows
        self.notices = [notice for notice in self.source.notices if not notice.columns]
        self._decoded = _Decoded()
        self._used: set[str] = set()
        self._part: Ints | None = None

    def view(self, part: Ints | None = None) -> "Table":
        """The same data for another analysis, or only the given positions in `rows`.

        A part keeps the types, levels and reference of the whole.
        """
        view = copy(self)
        view.notices, view._used, view._part = [], set(), part
        return view

    @property
    def names(self) -> Collection[str]:
        return self.source.names

    @property
    def rows(self) -> Ints:
        """The number in the request of each row that `column` returns."""
        rows = self._all_rows()
        return rows if self._part is None else rows[self._part]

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

    def complete(
        self, names: Iterable[str], factors: Iterable[str] = (), keep: Flags | None = None
    ) -> Frame:
        """The rows that miss none of these columns, with the levels that remain.

        `keep` flags further conditions on `rows`, such as a weight above zero.
        """
        whole = Frame(
            {name: self._whole(name, False) for name in names},
            rows=np.empty(0, np.intp),
            factors={name: self._whole_factor(name) for name in factors},
        )
        whole = replace(whole, rows=self._all_rows())
        gaps = {c.name: c.missing for c in (*whole.columns.values(), *whole.factors.values())}
        gaps = {name: flags for name, flags in gaps.items() if flags.any()}
        usable = np.ones(len(whole), dtype=bool)
        for flags in gaps.values():
            usable &= ~flags
        part = slice(None) if self._part is None else self._part
        if dropped := int(np.count_nonzero(~usable[part])):
            causes = [name for name, flags in gaps.items() if flags[part].any()]
            message = f"Dropped {dropped} row(s) with a missing value in {listed(causes)}."
            self.notices.append(Notice("rows_dropped", message, columns=causes))
        positions = np.arange(len(whole))[part]
        positions = positions[usable[part] if keep is None else usable[part] & keep]
        # A part takes its levels from the whole, so a coefficient means the same in every part.
        basis = positions if self._part is None else np.flatnonzero(usable)
        settled = Frame(
            {n: self._with_levels_in(c, basis) for n, c in whole.columns.items()},
            whole.rows,
            {n: c.with_levels(c.take(basis).counts > 0) for n, c in whole.factors.items()},
        )
        frame = settled if len(positions) == len(whole) else settled.take(positions)
        return replace(frame, is_part=self._part is not None)

    def sample(self, used: Ints) -> Sample:
        """The `sample` block of an analysis that used these rows."""
        if self._part is None:
            self._all_rows()
            sent = np.arange(len(next(iter(self._decoded.raw.values()), ())))
        else:
            sent = self.rows
        if len(used) == len(sent):
            return Sample(len(sent), len(sent), 0, [])
        dropped = sent[np.isin(sent, used, invert=True)]
        return Sample(len(sent), len(used), len(dropped), dropped[:1000].tolist())

    def _with_levels_in(self, column: Column, positions: Ints) -> Column:
        if isinstance(column, Numeric) or (seen := column.take(positions).counts > 0).all():
            return column
        lost = [label for label, kept in zip(column.labels, seen, strict=True) if not kept]
        message = f"No row that is used has {quoted(column.name)} at {listed(lost)}."
        if not seen[column.reference] and seen.any():
            message += f" The reference is {quoted(column.labels[int(seen.argmax())])} instead."
        self.notices.append(Notice("unused_level", message, columns=[column.name]))
        return column.with_levels(seen)

    def _all_rows(self) -> Ints:
        if self._decoded.rows is None:
            if not self._decoded.raw and self.names:
                self._raw(next(iter(self.names)))
            count = len(next(iter(self._decoded.raw.values()), ()))
            for index, row in enumerate(self.exclude_rows):
                if row >= count:
                    detail = f"There is no row {row}: the data has {count}, numbered from 0."
                    raise RefusalError("invalid_request", detail, pointer_to("exclude_rows", index))
            rows = np.arange(count)
            self._decoded.rows = np.delete(rows, self.exclude_rows) if self.exclude_rows else rows
        return self._decoded.rows

    def _raw(self, name: str) -> RawColumn:
        read = self._decoded.raw
        if name not in read:
            raw = self.source.read(name)
            first, count = next(((n, len(c)) for n, c in read.items()), (name, len(raw)))
            if len(raw) != count:
                detail = (
                    f"Column {quoted(name)} has {len(raw)} values, but {quoted(first)} has "
                    f"{count}. Give every column the same length, with null where one is missing."
                )
                raise RefusalError("ragged_data", detail, column=name)
            budget.require("max_cells", count * (len(read) + 1), "cells", "/data")
            read[name] = raw
        return read[name]

    def _whole_factor(self, name: str, pointer: str | None = None) -> Categorical:
        column = self._whole(name, True, pointer)
        assert isinstance(column, Categorical)
        return column

    def _whole(self, name: str, as_factor: bool, pointer: str | None = None) -> Column:
        self.require(name, pointer)
        if (name, as_factor) not in self._decoded.typed:
            self._decoded.typed[name, as_factor] = self._type(name, as_factor)
        column, notice = self._decoded.typed[name, as_factor]
        if name not in self._used:
            self._used.add(name)
            self.notices += [guess for guess in self.source.notices if name in guess.columns]
            self.notices += [notice] if notice else []
        return column

    def _type(self, name: str, as_factor: bool) -> tuple[Column, Notice | None]:
        variable = self.variables.get(name, _UNDECLARED)
        if as_factor:
            variable = variable.model_copy(update={"type": "categorical"})
        rows = None
        try:
            raw = self._raw(name)
            rows = self._all_rows()
            return typed(name, raw[rows] if self.exclude_rows else raw, variable)
        except RefusalError as refusal:
            if refusal.row is not None and rows is not None:
                refusal.row = int(rows[refusal.row])
                refusal.detail += f" See row {refusal.row}."
            refusal.pointer = refusal.pointer or self.source.pointer(name, refusal.row)
            raise
