"""Parquet and Arrow files, of which only the columns that are used are unpacked."""

import re
from collections.abc import Callable, Iterable

import polars as pl

from betahat.core import budget
from betahat.core.columns import Level
from betahat.tables.files.failures import reading, require_unpacked
from betahat.tables.files.parquet_footer import unpacked_sizes
from betahat.tables.files.series import series_column
from betahat.tables.source import RawColumn, Source

#: In Arrow, a compressed buffer is its unpacked size followed by an LZ4 or Zstandard frame.
_FRAMES = (re.compile(rb"\x04\x22\x4d\x18"), re.compile(rb"\x28\xb5\x2f\xfd"))
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def columnar_source(data: bytes) -> Source:
    is_parquet = data.startswith(b"PAR1")
    kind = "Parquet" if is_parquet else "Arrow"
    with reading(kind):
        frame, size_of = _parquet(data) if is_parquet else _arrow(data)
        schema = frame.collect_schema()
        # polars would take a name such as * for a pattern.
        keys = {name: str(position) for position, name in enumerate(schema)}
        frame = frame.rename(keys)
        rows = frame.select(pl.len()).collect().item()
    loaded: dict[str, pl.Series] = {}

    def load(wanted: Iterable[str]) -> None:
        if new := [name for name in dict.fromkeys(wanted) if name in keys and name not in loaded]:
            cells = rows * (len(loaded) + len(new))
            budget.require("max_cells", cells, "cells", "/data")
            require_unpacked(sum(map(size_of, [*loaded, *new])))
            budget.claim(seconds=rows * len(new) * 2e-8, memory=cells * 16, pointer="/data")
            with reading(kind):
                columns = frame.select([keys[name] for name in new]).collect()
            loaded.update({name: columns.drop_in_place(keys[name]).rechunk() for name in new})

    def read(name: str) -> RawColumn:
        load([name])
        with reading(kind):
            return series_column(name, loaded[name])

    names = dict.fromkeys(name for name in schema if not _PANDAS_INDEX.fullmatch(name))
    ordered: dict[str, dict[Level, str]] = {
        name: {level: level for level in dtype.categories}
        for name, dtype in schema.items()
        if isinstance(dtype, pl.Enum)
    }
    return Source(names, read, load, value_labels=ordered)


def _parquet(data: bytes) -> tuple[pl.LazyFrame, Callable[[str], int]]:
    return pl.scan_parquet(data), unpacked_sizes(data).__getitem__


def _arrow(data: bytes) -> tuple[pl.LazyFrame, Callable[[str], int]]:
    starts = (match.start() for frame in _FRAMES for match in frame.finditer(data))
    sizes = (int.from_bytes(data[start - 8 : start], "little") for start in starts)
    # Numbers may hold a frame's signature by chance, but hardly after a size that it could reach.
    require_unpacked(sum(size for size in sizes if size < 2**15 * len(data)))
    frame = pl.scan_ipc(data) if data.startswith(b"ARROW1") else pl.read_ipc_stream(data).lazy()
    return frame, lambda name: 0
