"""Encodes a spec and its data as a request's body.

Data frames are known by their methods, so that neither pandas nor polars is ever imported.
"""

import io
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from pydantic_core import to_json

from betahat_schemas.base import Spec
from betahat_schemas.data import DataSpec, Variable


class DataFrame(Protocol):
    """A pandas or polars data frame."""

    @property
    def columns(self) -> Any: ...

    @property
    def shape(self) -> tuple[int, int]: ...


#: Columns, records, a data frame, or a file by its path or its content.
Table = Mapping[str, Any] | Sequence[Mapping[str, Any]] | DataFrame | os.PathLike[str] | str | bytes

#: From this many cells on, a data frame is quicker to send as Arrow than as JSON.
_BULK_CELLS = 20_000


def body_of(spec: Spec[Any], data: Table | None) -> dict[str, Any]:
    """The arguments of `httpx.Request` that carry the request."""
    if data is not None and not isinstance(spec, DataSpec):
        raise TypeError(f"{spec.path} takes no data")
    frame: Any = data
    if hasattr(frame, "columns"):
        if len(set(map(str, frame.columns))) < len(frame.columns):
            raise ValueError("The data frame has more than one column of the same name")
        spec = _with_categories(spec, frame)
        data = _as_arrow(frame) or {name: frame[name] for name in frame.columns}
    fields = spec.model_dump_json(exclude_unset=True, by_alias=True).encode()
    if isinstance(data, str | os.PathLike):
        data = Path(data).read_bytes()
    if isinstance(data, bytes):
        return {"files": {"spec": (None, fields, "application/json"), "data": ("data", data)}}
    if data is not None:
        rest = b"," + fields[1:] if fields != b"{}" else b"}"
        fields = b"".join((b'{"data":', _as_json(data), rest))
    return {"content": fields, "headers": {"content-type": "application/json"}}


def _with_categories(spec: Any, frame: Any) -> Any:
    """The spec, with the levels of pandas' categoricals and polars' enums in their own order."""
    variables = dict(spec.variables)
    for name, dtype in zip(map(str, frame.columns), frame.dtypes, strict=True):
        order: Any = getattr(dtype, "categories", None)
        if hasattr(order, "to_list"):
            levels = [
                level if type(level) in (bool, int, float) else str(level)
                for level in order.to_list()
            ]
            declared = Variable(levels=levels or None)
            variables[name] = variables[name].over(declared) if name in variables else declared
    return spec.model_copy(update={"variables": variables}) if variables else spec


def _as_arrow(frame: Any) -> bytes | None:
    rows, columns = frame.shape
    if rows * columns >= _BULK_CELLS:
        buffer = io.BytesIO()
        # pandas needs pyarrow for this, and a single type in each column.
        with suppress(ImportError, TypeError, ValueError, NotImplementedError):
            if hasattr(frame, "write_ipc"):
                frame.write_ipc(buffer)
            else:
                plain = frame.reset_index(drop=True).rename(columns=str)
                plain.to_feather(buffer, compression="uncompressed")
            return buffer.getvalue()
    return None


def _as_json(data: Any) -> bytes:
    """NaN is missing. Infinity goes as text, so that it is refused by row and never dropped."""
    if isinstance(data, Mapping):
        data = {str(name): _as_list(values) for name, values in data.items()}
    with suppress(TypeError, ValueError):
        if b'"NaN"' not in (text := to_json(data, inf_nan_mode="strings")):
            return text
    return to_json(_plain(data), inf_nan_mode="strings", fallback=str)


def _as_list(values: Any) -> Any:
    if getattr(getattr(values, "dtype", None), "kind", "") == "M" and not hasattr(values, "isna"):
        values = values.astype("datetime64[us]")  # numpy lists finer times as integers
    lister = getattr(values, "to_list", None) or getattr(values, "tolist", None)
    return lister() if lister else values


def _plain(value: Any) -> Any:
    """The value in Python's own types, with None for whatever a library uses for missing."""
    if isinstance(value, Mapping):
        return {str(name): _plain(inner) for name, inner in value.items()}
    value = _as_list(value)
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    return None if type(value).__name__ == "NAType" or value != value else value
