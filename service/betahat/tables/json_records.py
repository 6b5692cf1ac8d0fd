"""Regroups the bytes of JSON records by column, without keeping an object for each cell."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, repeat
from mmap import mmap
from typing import Any

import msgspec

from betahat.tables import json_pieces
from betahat.tables.spent import discard

_BETWEEN_RECORDS = re.compile(rb"(?<=[}\s]),(?=\s*\{)")
_NULL = msgspec.Raw(b"null")
_any_records = msgspec.json.Decoder(list[dict[str, msgspec.Raw]])


@dataclass(frozen=True)
class Block:
    """Consecutive records. Once `columns` holds their cells, the records are left empty."""

    names: tuple[str, ...]
    records: list[dict[str, msgspec.Raw]]
    columns: dict[str, bytes]

    def cells(self, name: str) -> bytes:
        """One column, as values between commas."""
        if name in self.columns:
            return self.columns[name]
        return b",".join(map(dict.get, self.records, repeat(name), repeat(_NULL)))


def blocks_of(text: memoryview, body: bytes | mmap) -> Iterator[Block]:
    """The records of an array that lies in `body`, which is freed as they are read."""
    is_bulk = len(text) > json_pieces.SIZE
    start, size, layout = 1, json_pieces.SIZE, None
    while start < len(text):
        piece, end = json_pieces.cut(text, start, size, _BETWEEN_RECORDS)
        try:
            block = layout.block(piece) if layout else None
            if block is None:
                block = _any_block(piece, is_bulk)
                layout = _Layout.of(block.names) if block.columns else None
        except msgspec.DecodeError as error:
            if isinstance(error, msgspec.ValidationError) or end == len(text) - 1:
                raise
            size = 2 * len(piece)  # the cut fell inside a string or a nested value
            continue
        yield block
        discard(text[start:end], body)
        start, size = end + 1, json_pieces.SIZE


def _any_block(piece: bytes, is_bulk: bool) -> Block:
    records = _any_records.decode(piece)
    block = Block(tuple(dict.fromkeys(chain.from_iterable(records))), records, {})
    # Where records share few keys, all the columns together would be far larger than they are.
    if not is_bulk or len(block.names) * len(records) > len(piece):
        return block
    return Block(block.names, [{}] * len(records), {n: block.cells(n) for n in block.names})


@dataclass(frozen=True)
class _Layout:
    """Decodes records whose keys are known into structs, in half the time of dictionaries."""

    names: tuple[str, ...]
    decoder: msgspec.json.Decoder[list[Any]]

    @classmethod
    def of(cls, names: tuple[str, ...]) -> "_Layout | None":
        if len(names) > 256:
            return None
        keys = {f"field_{position}": name for position, name in enumerate(names)}
        fields = [(field, msgspec.Raw, _NULL) for field in keys]
        with suppress(ValueError):  # a struct's keys cannot hold quotes or control characters
            kind = msgspec.defstruct(
                "Record", fields, rename=keys, gc=False, forbid_unknown_fields=True
            )
            return cls(names, msgspec.json.Decoder(list[kind]))  # type: ignore[valid-type]
        return None

    def block(self, piece: bytes) -> Block | None:
        """None if the records have other keys, or only a few of these."""
        try:
            records = self.decoder.decode(piece)
        except msgspec.ValidationError:
            return None
        if len(self.names) * len(records) > len(piece):
            return None
        columns = map(b",".join, zip(*map(msgspec.structs.astuple, records), strict=True))
        return Block(self.names, [{}] * len(records), dict(zip(self.names, columns, strict=True)))
