"""Finds a caller's value among the levels that a model was fitted with."""

from collections.abc import Callable

from betahat.core.columns import Level, label_of
from betahat.core.effects.fitted import Input
from betahat.core.problems import RefusalError, quoted, suggestion
from betahat.tables.levels import Lookup


def level_lookup(column: Input, ignore_case: bool) -> Callable[[Level], int]:
    """Gives a level's position from its value, or else from its label; -1 if it is neither."""
    exact = {(type(level), level): code for code, level in enumerate(column.levels)}
    loose: list[Lookup] = []  # slower to make, and seldom needed

    def find(value: Level) -> int:
        if (code := exact.get((type(value), value))) is not None:
            return code
        if not loose:
            loose.extend(Lookup(known, ignore_case) for known in (column.levels, column.labels))
        return code if (code := loose[0].find(value)) >= 0 else loose[1].find(value)

    return find


def unknown_level(column: Input, value: Level) -> RefusalError:
    word = label_of(value)
    detail = f"The model was fitted with no level {quoted(word)} of {quoted(column.name)}. "
    return RefusalError(
        "unknown_level", detail + suggestion(word, column.labels), None, column.name
    )
