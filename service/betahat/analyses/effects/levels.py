"""Finds a caller's value among the levels that a model was fitted with."""

from collections.abc import Callable

from betahat.core.columns import Level, label_of
from betahat.core.effects.fitted import Input
from betahat.core.problems import RefusalError, quoted, suggestion
from betahat.tables.levels import Lookup


def level_lookup(column: Input, ignore_case: bool) -> Callable[[Level], int]:
    """Gives a level's position from its value, or else from its label; -1 if it is neither."""
    levels = Lookup(column.levels, ignore_case)
    if column.labels == column.levels:
        return levels.find
    labels = Lookup(column.labels, ignore_case)
    return lambda value: found if (found := levels.find(value)) >= 0 else labels.find(value)


def unknown_level(column: Input, value: Level) -> RefusalError:
    word = label_of(value)
    detail = f"The model was fitted with no level {quoted(word)} of {quoted(column.name)}. "
    return RefusalError(
        "unknown_level", detail + suggestion(word, column.labels), None, column.name
    )
