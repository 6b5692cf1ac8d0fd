"""Numbers that are written as text."""

import re
from collections.abc import Sequence
from math import nan

import msgspec
import numpy as np

from betahat.core.arrays import Floats, chunks
from betahat.core.columns import Level

NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)

#: Missing among numbers and dates; levels like any other in text.
MISSING_WORDS = frozenset({"NA", "N/A", "#N/A", "NaN", "."})

_LEADING_ZERO = re.compile(r"\n0\d+\n", re.ASCII)


def has_leading_zeros(values: Sequence[Level | None]) -> bool:
    """Whether any value is a code such as 007."""
    texts = [value for value in values if type(value) is str and value[:1] == "0"]
    return _LEADING_ZERO.search("\n" + "\n".join(texts) + "\n") is not None


def number(value: Level | None) -> float:
    """A number, or the one that trimmed text spells; otherwise NaN."""
    if isinstance(value, str):
        return float(value) if NUMBER.fullmatch(value) else nan
    return nan if value is None or isinstance(value, bool) else float(value)


def numbers(values: Sequence[Level | None]) -> Floats:
    """`number` of each value, in bulk wherever a run of them is spelt as in JSON."""
    result = np.empty(len(values))
    for run in chunks(len(values), 512):
        try:
            result[run] = msgspec.convert(values[run], list[float | None], strict=False)
        except msgspec.ValidationError:
            result[run] = list(map(number, values[run]))
    result[np.isinf(result)] = nan
    return result
