"""polars' series as columns."""

import numpy as np
import polars as pl

from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.problems import RefusalError, quoted
from betahat.tables.dates import date_reading
from betahat.tables.source import Cells, RawColumn, Reading, cells_of


def floats(series: pl.Series) -> Floats:
    return (series if series.dtype == pl.Float64 else series.cast(pl.Float64)).to_numpy()


def text_cells(series: pl.Series) -> Cells:
    series = series.cast(pl.String)
    if len(series) < 1000:
        return cells_of(series.to_list())
    distinct = series.drop_nulls().unique(maintain_order=True)
    size = int(distinct.str.len_bytes().cast(pl.Int64).sum()) + 100 * len(distinct)
    budget.claim(seconds=len(distinct) * 2e-6, memory=2 * size, pointer="/data")
    codes = series.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).fill_null(len(distinct))
    gap = [None] if series.has_nulls() else []
    return Cells(codes.to_numpy(), [*distinct.to_list(), *gap])


def series_column(name: str, series: pl.Series) -> RawColumn:
    """A typed column. Dates and durations count days."""
    kind = series.dtype
    if kind.is_numeric() or kind == pl.Null:
        values = floats(series)
        if kind.is_integer() and (np.abs(values) >= 2**53).any():  # long IDs must stay apart
            return Reading(values, "number", lambda: text_cells(series))
        return values
    if kind in (pl.Date, pl.Datetime):
        return date_reading(floats(series.dt.epoch("us")) / 1e6 / 86400)
    if kind == pl.Duration:
        return floats(series.dt.total_microseconds()) / 1e6 / 86400
    if kind == pl.Boolean:
        codes = series.cast(pl.Int64).fill_null(2).to_numpy()
        return Cells(codes, [False, True, None])[np.arange(len(codes))]
    if kind in (pl.String, pl.Categorical, pl.Enum, pl.Time):
        return text_cells(series)
    detail = f"Column {quoted(name)} has the type {kind.base_type()}. Send one value a cell."
    raise RefusalError("invalid_value", detail, column=name)
