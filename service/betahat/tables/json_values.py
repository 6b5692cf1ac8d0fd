"""Untyped columns as JSON values that read back as the same columns."""

import numpy as np

from betahat.core.columns import Level
from betahat.core.problems import RefusalError, quoted
from betahat.tables.source import Cells, RawColumn, Reading


def json_values(name: str, raw: RawColumn) -> list[Level | None]:
    """Whole numbers go without a decimal point, and dates as ISO 8601 text."""
    if isinstance(raw, Reading):
        is_exact = raw.kind == "number" and not (np.abs(raw.values) >= 2**53).any()
        raw = raw.values if is_exact else raw.spelt()
    if isinstance(raw, Cells):
        return list(np.array(raw.values, dtype=object)[raw.codes].tolist())
    if np.isinf(raw).any():
        detail = f"Column {quoted(name)} holds infinity, which JSON cannot. Correct it."
        raise RefusalError("invalid_value", detail, "/data", name)
    is_whole = (raw == np.round(raw)) & (np.abs(raw) < 2**53)
    values = raw.astype(object)
    values[is_whole] = raw[is_whole].astype(np.int64)
    values[np.isnan(raw)] = None
    return list(values.tolist())
