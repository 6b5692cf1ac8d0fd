"""Long delimited files, of which polars parses only the columns that are used."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

import numpy as np
import polars as pl

from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.problems import Notice
from betahat.tables.files.encoding import decoded
from betahat.tables.files.failures import reading
from betahat.tables.files.layout import Layout
from betahat.tables.files.series import floats, text_cells
from betahat.tables.files.written import MISSING, missing_guesses
from betahat.tables.numbers import has_leading_zeros
from betahat.tables.source import Cells, Passes, RawColumn

_Guessed = tuple[RawColumn, list[Notice]]
_NULLS = ["", "NA", "#N/A"]


class BulkText:
    """The rows below the header. `sample` is the first of them, and `footer` counts the last."""

    def __init__(
        self,
        data: bytes,
        delimiter: str,
        marks: str,
        layout: Layout,
        sample: Sequence[Sequence[str]],
        width: int,
        footer: int,
    ) -> None:
        self._data, self._delimiter, self._marks = data, delimiter, marks
        self._layout, self._width, self._footer = layout, width, footer
        self._sample = list(zip_longest(*sample, fillvalue=""))
        self._keep: pl.Series | None = None
        self._count = 0
        self._passes = Passes(layout.columns, self._fetch)

    def is_regular(self) -> bool:
        """Whether polars splits the file as its first lines were split, with no row too long.

        Also finds the empty rows. Any other file takes the slower reader, which names the line.
        """
        budget.claim(seconds=len(self._data) * 2e-9, pointer="/data")
        first, beyond, text = "0", str(self._width), self._scan({}, nulls=None)
        try:
            edges = text.select(
                _is_blank(first).alias(first), _is_blank(beyond).alias(beyond)
            ).collect()
            self._count = len(edges) - self._footer
            if edges[first].any():
                suspects = text.with_row_index("row").filter(_is_blank(first)).collect()
                blank = suspects.filter(_is_blank(r"^\d+$"))["row"]
                self._keep = pl.Series(np.ones(len(edges), dtype=bool)).scatter(blank, False)
                self._count -= len(blank)
            start = text.head(len(self._sample[0]) if self._sample else 0).collect()
        except pl.exceptions.PolarsError:
            return False
        # The sample's last row may have been cut short within quotes.
        return edges[beyond].all() and all(
            [(cell or "").strip() for cell in start[str(i)].to_list()[:-1]]
            == [cell.strip() for cell in cells[:-1]]
            for i, cells in enumerate(self._sample[: self._width])
        )

    def expect(self, names: Iterable[str]) -> None:
        self._passes.expect(names)

    def read(self, name: str, interpret: Callable[[str, Cells], _Guessed]) -> _Guessed:
        """A column. `interpret` reads one that is not plain numbers."""
        self._layout.position(name)
        series = self._passes[name]
        if series.dtype == pl.Float64:
            return floats(series), []
        found = self._plain_numbers(series[:100]) and self._plain_numbers(series)
        if found is None:
            return interpret(name, text_cells(series))
        return found[0], missing_guesses(name, found[1])

    def _scan(
        self, types: dict[str, type[pl.DataType]], nulls: list[str] | None = _NULLS
    ) -> pl.LazyFrame:
        return pl.scan_csv(
            self._data,
            has_header=False,
            separator=self._delimiter,
            skip_rows=self._layout.start,
            schema={str(i): types.get(str(i), pl.String) for i in range(self._width + 1)},
            null_values=nulls,
            decimal_comma=self._marks == "," and self._delimiter != ",",
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
        )

    def _fetch(self, names: list[str]) -> dict[str, pl.Series]:
        keys = [str(self._layout.columns[name][0]) for name in names]
        cells = self._count * len(names)
        budget.claim(seconds=len(self._data) * 1e-9 + cells * 4e-8, memory=cells * 30)
        decimals: dict[str, type[pl.DataType]] = {
            key: pl.Float64 for key in keys if self._holds_decimals(int(key))
        }
        with reading("text"):
            try:
                frame = self._scan(decimals).select(keys).collect()
            except pl.exceptions.ComputeError as error:  # a word among the numbers
                if "utf-8" in str(error).lower():
                    decoded(self._data)  # which refuses the file, and names the cure
                frame = self._scan({}).select(keys).collect()
        frame = (frame if self._keep is None else frame.filter(self._keep)).head(self._count)
        # One at a time, so that a column's chunks are freed before the next is joined.
        return {n: frame.drop_in_place(key).rechunk() for n, key in zip(names, keys, strict=True)}

    def _plain_numbers(self, text: pl.Series) -> tuple[Floats, set[str]] | None:
        """Text that is all missing or plain numbers, and the words that stood for missing."""
        if self._marks != "." and text.str.contains(r"\d\.|\.\d").any():
            return None
        if self._marks == ",":
            text = text.str.replace(",", ".", literal=True)
        if text.str.starts_with(" ").any():
            text = text.str.strip_chars()
        values = floats(text.cast(pl.Float64, strict=False))
        unread = text.filter(~(np.abs(values) < 2**53)).drop_nulls().unique()
        words = {word.strip() for word in unread[:100]}
        zeros = text.filter(text.str.starts_with("0") & (text.str.len_bytes() > 1))
        if not words <= MISSING | {""} or zeros.str.contains(r"^0\d+$").any():
            return None
        return values, words

    def _holds_decimals(self, position: int) -> bool:
        """Whether the sample shows plain decimals. Whole numbers could yet turn out to be codes."""
        if position >= len(self._sample) or len(self._marks) > 1:
            return False
        cells = [cell for cell in self._sample[position] if cell not in _NULLS]
        plain = re.compile(rf"-?\d+([{self._marks}]\d+)?([eE][-+]?\d+)?")
        has_mark = any(self._marks in cell for cell in cells)
        return has_mark and all(map(plain.fullmatch, cells)) and not has_leading_zeros(cells)


def _is_blank(columns: str) -> pl.Expr:
    return pl.all_horizontal(pl.col(columns).str.strip_chars().fill_null("") == "")
