"""Reads new rows in the way that a model's own rows were read."""

from collections.abc import Mapping

import numpy as np

from betahat.analyses.effects.levels import level_lookup, unknown_level
from betahat.core import budget
from betahat.core.columns import Categorical, Frame, Level, Numeric, label_of
from betahat.core.effects.fitted import Fitted, Input
from betahat.core.problems import Notice, RefusalError, listed, quoted
from betahat.tables.column_types import tidied, typed
from betahat.tables.levels import Lookup
from betahat.tables.numbers import MISSING_WORDS, NUMBER
from betahat.tables.source import RawColumn, Reading
from betahat.tables.table import Table
from betahat_schemas.data import Variable
from betahat_schemas.fitted import StoredVariable

_MISSING, _UNKNOWN = -1, -2
_PLAIN = {kind: Variable(type=kind) for kind in ("numeric", "categorical", "date")}


def frame_of(
    fitted: Fitted, variables: Mapping[str, StoredVariable], table: Table, skip_unknown: bool
) -> Frame:
    """Every row of the table, missing values included, with the model's own levels."""
    for name in fitted.inputs:
        table.require(name, "/data")
    table.source.expect(fitted.inputs)
    numbers, factors = {}, {}
    for name, column in fitted.inputs.items():
        raw, declared = table.untyped(name)
        variable = _joined(variables[name], declared)
        try:
            if column.summary is not None:
                numbers[name] = _numeric(table, name, raw, variable)
            if column.levels:
                labels = dict(zip(declared.levels or (), declared.labels or (), strict=False))
                factors[name] = _factor(table, column, raw, variable, labels, skip_unknown)
        except RefusalError as refusal:
            raise _located(refusal, table, name) from None
    return Frame({**factors, **numbers}, table.rows, factors)


def numbers_of(table: Table, name: str, pointer: str) -> Numeric:
    """A column that no stored declaration describes: dates as days, and booleans as 0 and 1."""
    if isinstance(column := table.column(name, pointer), Numeric):
        return column
    raw, declared = table.untyped(name)
    try:
        return _numeric(table, name, raw, Variable(type="numeric", missing=declared.missing))
    except RefusalError as refusal:
        raise _located(refusal, table, name) from None


def _joined(stored: StoredVariable, declared: Variable) -> Variable:
    """The stored declaration, with what the request or its file adds about the new data."""
    if not (
        declared.model_fields_set or stored.missing or stored.date_format or stored.ignore_case
    ):
        return _PLAIN[stored.type]
    return _PLAIN[stored.type].model_copy(
        update={
            "missing": stored.missing + declared.missing,
            "date_format": (declared.date_format or stored.date_format)
            if stored.type == "date"
            else None,
            "ignore_case": stored.ignore_case or declared.ignore_case,
        }
    )


def _located(refusal: RefusalError, table: Table, name: str) -> RefusalError:
    """The refusal with its position in the table turned into a row of the request."""
    if refusal.row is not None:
        refusal.row = int(table.rows[refusal.row])
        refusal.detail += f" See row {refusal.row}."
    refusal.pointer = refusal.pointer or table.source.pointer(name, refusal.row)
    return refusal


def _numeric(table: Table, name: str, raw: RawColumn, variable: Variable) -> Numeric:
    column, notice = typed(name, raw, variable)
    assert isinstance(column, Numeric)
    table.notices += [notice] if notice else []
    return column


def _factor(
    table: Table,
    column: Input,
    raw: RawColumn,
    variable: Variable,
    labels: Mapping[Level, str],
    skip_unknown: bool,
) -> Categorical:
    """`labels` are the new data's own. They win, since another file may use other codes."""
    cells = tidied(raw.spelt() if isinstance(raw, Reading) else raw, variable)
    if (lookups := len(cells.values) + len(labels)) > 1000:
        budget.claim(seconds=lookups * 4e-6)
    find = level_lookup(column, variable.ignore_case)
    if labels:
        known, labelled = Lookup(column.labels, variable.ignore_case), Lookup(list(labels))
        meanings = [known.find(text) for text in labels.values()]

    def code_of(value: Level | None) -> int:
        if value is None:
            return _MISSING
        if labels and (own := labelled.find(value)) >= 0 and meanings[own] >= 0:
            return meanings[own]
        if (code := find(value)) >= 0:
            return code
        is_gap = value in MISSING_WORDS and all(map(NUMBER.fullmatch, map(label_of, column.levels)))
        return _MISSING if is_gap else _UNKNOWN

    positions = list(map(code_of, cells.values))
    codes = np.array(positions, dtype=np.intp)[cells.codes]
    if _UNKNOWN in positions and (unknown := codes == _UNKNOWN).any():
        if not skip_unknown:
            refusal = unknown_level(column, cells.label_at(row := int(unknown.argmax())))
            refusal.detail += ' To get null instead, set on_unknown_level to "missing".'
            refusal.row = row
            raise refusal
        pairs = zip(cells.values, positions, strict=True)
        words = dict.fromkeys(
            label_of(v) for v, code in pairs if code == _UNKNOWN and v is not None
        )
        message = (
            f"{quoted(column.name)} was not fitted at {listed(words)}, which count as missing."
        )
        table.notices.append(Notice("unknown_level", message, columns=[column.name]))
        codes[unknown] = _MISSING
    return Categorical(column.name, codes, column.levels, column.labels)
