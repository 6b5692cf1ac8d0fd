"""The size of each Parquet column once unpacked, which polars does not tell before unpacking it.

The footer is a FileMetaData struct (parquet.thrift) in Thrift's compact protocol.
"""

import io
from collections import Counter
from typing import Any

from betahat.core import budget

_ROW_GROUPS, _COLUMNS, _METADATA, _PATH, _UNPACKED_SIZE = 4, 1, 3, 3, 6
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET = range(1, 11)
_STRUCT = 12


def unpacked_sizes(data: bytes) -> Counter[str]:
    length = int.from_bytes(data[-8:-4], "little")
    if not data.endswith(b"PAR1") or length > len(data):
        raise ValueError("it has no footer")
    budget.claim(seconds=length * 3e-7, memory=length * 100, pointer="/data")
    sizes: Counter[str] = Counter()
    for group in _value(io.BytesIO(data[-8 - length : -8]), _STRUCT)[_ROW_GROUPS]:
        for chunk in group[_COLUMNS]:
            sizes[chunk[_METADATA][_PATH][0].decode()] += abs(chunk[_METADATA][_UNPACKED_SIZE])
    return sizes


def _value(stream: io.BytesIO, kind: int) -> Any:
    if kind in (_I16, _I32, _I64):
        zigzag = _varint(stream)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == _BINARY:
        return stream.read(_varint(stream))
    if kind in (_TRUE, _FALSE, _BYTE, _DOUBLE):
        return stream.read(8 if kind == _DOUBLE else 1)[0]
    if kind in (_LIST, _SET):
        count, kind = divmod(stream.read(1)[0], 16)
        return [_value(stream, kind) for _ in range(_varint(stream) if count == 15 else count)]
    if kind != _STRUCT:
        raise ValueError("its footer is not valid")
    fields, number = {}, 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        number = number + step if step else _value(stream, _I16)
        fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else _value(stream, kind)
    return fields


def _varint(stream: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            break
    return number
