"""Reads and types each column of a source once, under one set of declarations."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Ints
from betahat.core.columns import Column
from betahat.core.problems import Notice, RefusalError, pointer_to, quoted
from betahat.tables.column_types import typed
from betahat.tables.source import Cells, RawColumn, Source
from betahat.tables.value_labels import with_value_labels
from betahat_schemas.data import Variable

_UNDECLARED = Variable()


class Reader:
    """What has been read so far, shared by every view of a table."""

    def __init__(
        self,
        source: Source,
        variables: Mapping[str, Variable],
        exclude_rows: Sequence[int],
        earlier: "Reader | None" = None,
    ) -> None:
        self.source = source
        self.requested = variables
        #: The request's declarations, joined by a file's as each column is read.
        self.variables = dict(variables)
        self.exclude_rows = exclude_rows
        self._lengths: dict[str, int] = earlier._lengths if earlier else {}
        self._raw: dict[str, RawColumn] = earlier._raw if earlier else {}
        self._typed: dict[tuple[str, bool], tuple[Column, list[Notice]] | RefusalError] = {}

    @cached_property
    def row_count(self) -> int:
        """The rows that were sent."""
        if not self._lengths and self.source.names:
            self._read(next(iter(self.source.names)))
        return next(iter(self._lengths.values()), 0)

    @cached_property
    def rows(self) -> Ints:
        """The rows that are not excluded."""
        for index, row in enumerate(self.exclude_rows):
            if row >= self.row_count:
                detail = f"There is no row {row}: the data has {self.row_count}, numbered from 0."
                raise RefusalError("invalid_request", detail, pointer_to("exclude_rows", index))
        rows = np.arange(self.row_count)
        return np.delete(rows, self.exclude_rows) if self.exclude_rows else rows

    def untyped(self, name: str) -> tuple[RawColumn, Variable, list[Notice]]:
        """A column in `rows` as it was sent, its declaration, and the guesses made so far."""
        raw = self._read(name)
        if self.exclude_rows:
            raw = raw[self.rows]
        variable = self.requested.get(name, _UNDECLARED)
        notices = list(self.source.column_notices.get(name, ()))
        if labels := self.source.value_labels.get(name):
            variable, notice = with_value_labels(name, raw, labels, variable)
            notices += [notice] if notice else []
            if variable is not _UNDECLARED:
                self.variables[name] = variable
        return raw, variable, notices

    def column(self, name: str, as_factor: bool) -> tuple[Column, list[Notice]]:
        """A typed column in `rows`, and the warnings that go with using it."""
        if (found := self._typed.get((name, as_factor))) is None:
            try:
                found = self._type(name, as_factor)
            except RefusalError as refusal:
                refusal.pointer = refusal.pointer or self.source.pointer(name, refusal.row)
                found = RefusalError(**vars(refusal))  # without a traceback to keep data alive
            self._typed[name, as_factor] = found
        if isinstance(found, RefusalError):
            raise RefusalError(**vars(found))  # a copy, which callers may amend
        return found

    def _type(self, name: str, as_factor: bool) -> tuple[Column, list[Notice]]:
        raw, variable, notices = self.untyped(name)
        if as_factor:
            variable = variable.model_copy(update={"type": "categorical"})
        try:
            column, notice = typed(name, raw, variable)
        except RefusalError as refusal:
            if refusal.row is not None:
                refusal.row = int(self.rows[refusal.row])
                refusal.detail += f" See row {refusal.row}."
            raise
        return column, [*notices, notice] if notice else notices

    def _read(self, name: str) -> RawColumn:
        if name in self._raw:
            return self._raw[name]
        raw = self.source.read(name)
        first, count = next(iter(self._lengths.items()), (name, len(raw)))
        if len(raw) != count:
            detail = (
                f"Column {quoted(name)} has {len(raw)} values, but {quoted(first)} has "
                f"{count}. Give every column the same length, with null where one is missing."
            )
            raise RefusalError("ragged_data", detail, column=name)
        self._lengths[name] = count
        budget.require("max_cells", count * len(self._lengths), "cells", "/data")
        # A million strings take ten times the memory of the column that they become.
        if not (isinstance(raw, Cells) and len(raw.values) > 10_000):
            self._raw[name] = raw
        return raw
