"""Decides which level of a binary outcome is the event."""

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.columns import Categorical, Frame, Level, Numeric, label_of
from betahat.core.design.bases import has_distinct
from betahat.core.design.design import learn
from betahat.core.design.formula import Formula
from betahat.core.design.functions import is_factor_call
from betahat.core.design.syntax import Node
from betahat.core.problems import RefusalError, listed, quoted, suggestion
from betahat.tables.levels import find_level
from betahat.tables.table import Table

#: The outcomes whose event is plain: the second of each.
_PLAIN = (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"))


def outcome_factors(outcome: Node, table: Table) -> list[str]:
    """The outcome's column, to be read as categories, unless it is plainly continuous."""
    if outcome.kind != "name":
        return []
    column = table.column(outcome.text)
    if isinstance(column, Numeric) and has_distinct(column.values[:1000], 50):
        raise _not_binary(outcome, "many")
    return [outcome.text]


def events_of(outcome: Node, frame: Frame, event: Level | None) -> tuple[Floats, str]:
    """1 where a row has the event and 0 elsewhere, and the event's label."""
    column = _categories(outcome, frame)
    labels = column.labels
    if len(labels) > 2:
        raise _not_binary(outcome, f"{len(labels)} ({listed(labels, 4)})")
    if len(labels) < 2:
        detail = f"The outcome {quoted(outcome.spelling)} is {listed(labels)} in every row used."
        raise RefusalError("constant_outcome", detail, "/model", column.name)
    if event is None:
        position = _plain_event(column)
    elif (position := find_level(column.levels, labels, event)) < 0:
        wanted = label_of(event)
        detail = f"The outcome has no level {quoted(wanted)}. {suggestion(wanted, labels)}"
        raise RefusalError("unknown_level", detail, "/event", column.name)
    return (column.codes == position).astype(float), labels[position]


def _categories(outcome: Node, frame: Frame) -> Categorical:
    if outcome.kind == "name" or is_factor_call(outcome):
        return frame.factors[outcome.columns[0]]
    values = learn(Formula(outcome, (), intercept=True), frame)[1][outcome.spelling]
    if has_distinct(values, 50):
        raise _not_binary(outcome, "many")
    levels, codes = np.unique(values, return_inverse=True)
    labels = tuple(map(label_of, levels.tolist()))
    return Categorical(outcome.columns[0], codes, tuple(levels.tolist()), labels)


def _plain_event(column: Categorical) -> int:
    for spellings in (column.labels, [label_of(level) for level in column.levels]):
        folded = [spelling.casefold() for spelling in spellings]
        for other, event in _PLAIN:
            if {other, event} == set(folded):
                return folded.index(event)
    first, second = map(quoted, column.labels)
    detail = f"Set event to the level of {quoted(column.name)} to model: {first} or {second}."
    raise RefusalError("event_required", detail, "/event", column.name)


def _not_binary(outcome: Node, count: str) -> RefusalError:
    return RefusalError(
        "outcome_not_binary",
        f"The outcome {quoted(outcome.spelling)} must have 2 values, but has {count}. Recode it, "
        "list codes for missing in variables, or for a number use /v1/regression/linear.",
        outcome.pointer or "/model",
        outcome.columns[0],
    )
