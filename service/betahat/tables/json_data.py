"""Reads `data` in either JSON layout, decoding only the columns that are used."""

from itertools import chain
from typing import Any

import msgspec
import numpy as np
import simdjson

from betahat.core.problems import RefusalError, pointer_to, quoted
from betahat.tables.source import RawColumn, Source, raw_column

_columns = msgspec.json.Decoder(dict[str, msgspec.Raw])
_records = msgspec.json.Decoder(list[dict[str, Any]])
_values = msgspec.json.Decoder(list[Any])


def json_source(data: msgspec.Raw) -> Source:
    """The value of `data`, already known to be well-formed JSON."""
    try:
        if memoryview(data)[0] == ord("["):
            return _from_records(_records.decode(data))
        return _from_columns(_columns.decode(data))
    except msgspec.ValidationError:
        raise RefusalError(
            "invalid_request",
            'data must be columns, {"x": [1, 2]}, or records, [{"x": 1}, {"x": 2}].',
            "/data",
        ) from None


def _from_records(records: list[dict[str, Any]]) -> Source:
    return Source(
        dict.fromkeys(chain.from_iterable(records)),
        lambda name: raw_column(name, [record.get(name) for record in records]),
        pointer=lambda name, row: "/data" if row is None else pointer_to("data", row, name),
    )


def _from_columns(columns: dict[str, msgspec.Raw]) -> Source:
    parser = simdjson.Parser()

    def read(name: str) -> RawColumn:
        text = bytes(columns[name])
        # simdjson makes no Python objects, but it flattens nested arrays and takes only numbers.
        if text.rfind(b"[") == 0 and not any(mark in text for mark in (b'"', b"l", b"r", b"{")):
            try:
                return np.frombuffer(parser.parse(text).as_buffer(of_type="d"))  # type: ignore[union-attr]
            except (ValueError, RuntimeError):
                pass  # a number beyond 64 bits, which the general decoder reads or explains
        try:
            return raw_column(name, _values.decode(text))
        except msgspec.ValidationError as error:
            detail = f"Column {quoted(name)} must be a list of values: {error}."
            code = "invalid_value" if text.startswith(b"[") else "invalid_request"
            raise RefusalError(code, detail, column=name) from None

    return Source(
        columns,
        read,
        pointer=lambda name, row: pointer_to("data", name, *([] if row is None else [row])),
    )
