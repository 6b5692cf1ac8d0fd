"""Reads `data` in either JSON layout, decoding only the columns that are used."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from mmap import mmap
from typing import Any

import msgspec
import numpy as np
import simdjson

from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.problems import RefusalError, pointer_to, quoted
from betahat.tables import json_pieces
from betahat.tables.dates import iso_days
from betahat.tables.json_records import blocks_of
from betahat.tables.numbers import MISSING_WORDS
from betahat.tables.source import Cells, RawColumn, Reading, Source, cells_of, raw_column
from betahat.tables.spent import discard

_columns = msgspec.json.Decoder(dict[str, msgspec.Raw])
_texts = msgspec.json.Decoder(list[str | None])
_values = msgspec.json.Decoder(list[Any])

_COMMA = re.compile(rb",")
#: The start of an array of text, and whether its first value starts as a date or a number does.
_TEXT = re.compile(rb'\[\s*(?:(?:null|""|"NA")\s*,\s*){0,100}"(?:(\d{4}-\d\d-)|(-?\d))?')
_QUOTED_MISSING = [f'"{word}"'.encode() for word in ("", *MISSING_WORDS)]
#: Stands for null, which simdjson's buffers refuse. No column may hold a number so large.
_GAP = b"7.130917e307"


def json_source(data: msgspec.Raw | dict[str, msgspec.Raw], body: bytes | mmap = b"") -> Source:
    """The value of `data`, or its columns, already known to be well-formed JSON.

    If it lies in a mapped `body`, its text is freed as it is decoded.
    """
    if isinstance(data, dict):
        return _from_columns(data, body)
    text = memoryview(data)
    try:
        if text[0] == ord("["):
            return _from_records(text, body)
        return _from_columns(_columns.decode(data), body)
    except msgspec.ValidationError:
        detail = 'data must be columns, {"x": [1, 2]}, or records, [{"x": 1}, {"x": 2}].'
        raise RefusalError("invalid_request", detail, "/data") from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise RefusalError("invalid_json", "A column's name is not valid UTF-8.", "/data") from None


def _from_columns(columns: dict[str, msgspec.Raw], body: bytes | mmap) -> Source:
    return Source(
        columns,
        _reader(columns.__getitem__, lambda name: discard(memoryview(columns[name]), body)),
        pointer=lambda name, row: pointer_to("data", name, *([] if row is None else [row])),
    )


def _from_records(text: memoryview, body: bytes | mmap) -> Source:
    blocks = list(blocks_of(text, body))

    def forget(name: str) -> None:
        for block in blocks:
            block.columns.pop(name, None)

    return Source(
        dict.fromkeys(chain.from_iterable(block.names for block in blocks)),
        _reader(lambda name: b"[%b]" % b",".join(block.cells(name) for block in blocks), forget),
        pointer=lambda name, row: "/data" if row is None else pointer_to("data", row, name),
    )


def _reader(
    text_of: Callable[[str], msgspec.Raw | bytes], forget: Callable[[str], None]
) -> Callable[[str], RawColumn]:
    """Reads columns. One of plain numbers is kept in place of its text, which is larger."""
    parser = simdjson.Parser()
    decoded: dict[str, Floats] = {}

    def read(name: str) -> RawColumn:
        if name in decoded:
            return decoded[name]
        text = memoryview(text_of(name))
        raw = _column(name, text, parser)
        if len(text) > json_pieces.SIZE and isinstance(raw, np.ndarray):
            decoded[name] = raw
            forget(name)
        return raw

    return read


def _column(name: str, text: memoryview, parser: simdjson.Parser) -> RawColumn:
    if text[0] != ord("["):
        detail = f"Column {quoted(name)} must be a list of values."
        raise RefusalError("invalid_request", detail, column=name)
    if (start := _TEXT.match(text)) is None:
        if (values := _in_pieces(text, partial(_numbers, parser))) is not None:
            return values
    elif start[1] and (values := _in_pieces(text, _dates)) is not None:
        return Reading(values, "date", lambda: _any_values(name, text))
    elif start[2] and (values := _in_pieces(text, partial(_unquoted, parser))) is not None:
        return Reading(values, "numeric_text", lambda: _any_values(name, text))
    return _any_values(name, text)


def _any_values(name: str, text: memoryview) -> Floats | Cells:
    if len(text) > json_pieces.SIZE:
        budget.claim(seconds=len(text) * 1e-8, memory=len(text) * 12, pointer="/data")
    try:
        with suppress(msgspec.ValidationError):
            return cells_of(_texts.decode(text))
        return raw_column(name, _values.decode(text))
    except msgspec.ValidationError as error:
        detail = f"Column {quoted(name)} holds a value that cannot be read: {error}."
        raise RefusalError("invalid_value", detail, column=name) from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        detail = f"Column {quoted(name)} holds text that is not valid UTF-8."
        raise RefusalError("invalid_json", detail, column=name) from None


def _in_pieces(text: memoryview, read: Callable[[bytes], Floats | None]) -> Floats | None:
    if len(text) <= json_pieces.SIZE:
        return read(bytes(text))
    parts, end = [], 0
    while end < len(text) - 1:
        piece, end = json_pieces.cut(text, end + 1, json_pieces.SIZE, _COMMA)
        if (part := read(piece)) is None:
            return None
        parts.append(part)
    return np.concatenate(parts)


def _numbers(parser: simdjson.Parser, text: bytes) -> Floats | None:
    """An array of numbers and nulls, without a Python object for each; None for any other."""
    if b'"' in text or text.rfind(b"[") > 0:  # simdjson would flatten nested arrays
        return None
    has_gaps = b"u" in text
    try:
        array: Any = parser.parse(text.replace(b"null", _GAP) if has_gaps else text)
        values = np.frombuffer(array.as_buffer(of_type="d"))
    except (ValueError, TypeError, RuntimeError):
        return None
    return np.where(values == float(_GAP), np.nan, values) if has_gaps else values


def _unquoted(parser: simdjson.Parser, text: bytes) -> Floats | None:
    """An array of numbers in quotes. JSON has no leading zeros, so codes are left as text."""
    gap = b'"%b"' % _GAP
    for word in _QUOTED_MISSING:
        if word[-2:-1] in text:
            text = text.replace(word, gap)
    if b"u" in text and b'""' in (text := text.replace(b"null", gap)):
        return None  # the word "null"
    bare = text.translate(None, b'"')
    values = _numbers(parser, bare)
    if values is None or len(text) - len(bare) != 2 * len(values):  # "1,5" is not two numbers
        return None
    return np.where(values == float(_GAP), np.nan, values)


def _dates(text: bytes) -> Floats | None:
    """An array of ISO 8601 dates and blanks, as days."""
    try:
        texts = _texts.decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    values = np.full(len(texts), np.nan)
    if present := list(filter(None, texts)):
        days = iso_days(present)
        values[np.fromiter(map(bool, texts), bool) if len(days) < len(texts) else ...] = days
        return None if np.isnan(days).any() else values
    return values
