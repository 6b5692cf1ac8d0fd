"""Turns a column's distinct values into the levels of a factor."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from betahat.core.columns import Categorical, CustomCoding, Level, label_of
from betahat.core.problems import RefusalError, listed, pointer_to, quoted, suggestion
from betahat.tables.source import Cells
from betahat_schemas.data import Codes, Coding, Contrasts, Variable

NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def tidy(value: Level) -> Level:
    """A value with its text trimmed and its accents composed."""
    return unicodedata.normalize("NFC", value.strip()) if isinstance(value, str) else value


class Lookup:
    """Finds a value among known ones, however it is spelt: 1, 1.0 and "1" are the same."""

    def __init__(self, known: Sequence[Level], ignore_case: bool = False) -> None:
        self._ignore_case = ignore_case
        spellings = [self._spellings(value) for value in known]
        self._positions = {
            spelling[rank]: position
            for rank in (1, 0)  # an exact spelling wins over an equal number
            for position, spelling in enumerate(spellings)
        }

    def _spellings(self, value: Level) -> tuple[str, str]:
        text = label_of(tidy(value))
        text = text.casefold() if self._ignore_case else text
        if len(text) < 16 and NUMBER.fullmatch(text):
            return text, label_of(float(text))
        return text, text.lower() if text in ("TRUE", "FALSE", "True", "False") else text

    def find(self, value: Level) -> int:
        """The value's position, or -1."""
        exact, loose = self._spellings(value)
        return self._positions.get(exact, self._positions.get(loose, -1))


def find_level(levels: Sequence[Level], labels: Sequence[str], value: Level) -> int:
    """The position of the level that a request names by value or by label, or -1."""
    position = Lookup(levels).find(value)
    return position if position >= 0 else Lookup(labels).find(value)


def core_coding(coding: Coding | None) -> str | CustomCoding:
    """A request's coding, as the core takes it."""
    if isinstance(coding, Contrasts):
        return CustomCoding("contrasts", coding.contrasts)
    if isinstance(coding, Codes):
        return CustomCoding("codes", coding.codes)
    return coding or "treatment"


def categorical(name: str, cells: Cells, variable: Variable) -> Categorical:
    """A factor from tidied cells. A refusal's `row` is a position in the cells."""
    present = [value for value in cells.values if value is not None]
    levels = _declared(name, variable) if variable.levels else _observed(name, present, variable)
    lookup = Lookup(levels, variable.ignore_case)
    codes = [-1 if value is None else lookup.find(value) for value in cells.values]
    for code, value in enumerate(cells.values):
        if value is not None and codes[code] < 0:
            raise RefusalError(
                "unknown_level",
                f"Column {quoted(name)} holds {quoted(label_of(value))}, which is not one of its "
                f"levels. {suggestion(label_of(value), [label_of(level) for level in levels])}",
                column=name,
                row=int(np.argmax(cells.codes == code)),
            )
    labels = tuple(variable.labels or map(label_of, levels))
    if len(labels) != len(levels):
        detail = f"Column {quoted(name)} has {len(levels)} levels, but {len(labels)} labels."
        raise RefusalError("invalid_request", detail, pointer_to("variables", name, "labels"), name)
    reference = 0
    if variable.reference is not None:
        reference = lookup.find(variable.reference)
        if reference < 0 and (reference := find_level(levels, labels, variable.reference)) < 0:
            wanted = label_of(variable.reference)
            raise RefusalError(
                "unknown_level",
                f"The reference {quoted(wanted)} is not a level of {quoted(name)}. "
                + suggestion(wanted, labels),
                pointer_to("variables", name, "reference"),
                name,
            )
    return Categorical(
        name,
        np.array(codes, dtype=np.intp)[cells.codes],
        tuple(levels),
        labels,
        reference,
        core_coding(variable.coding),
        declared=variable.is_factor,
    )


def _declared(name: str, variable: Variable) -> list[Level]:
    levels = [tidy(level) for level in variable.levels or ()]
    lookup = Lookup(levels, variable.ignore_case)
    if twice := [label_of(level) for i, level in enumerate(levels) if lookup.find(level) != i]:
        detail = f"The levels of {quoted(name)} list {listed(twice)} more than once."
        raise RefusalError("invalid_request", detail, pointer_to("variables", name, "levels"), name)
    return levels


def _observed(name: str, values: list[Level], variable: Variable) -> list[Level]:
    """The values in R's order, one for each spelling."""
    spelt = {label_of(value): value for value in values}
    if all(NUMBER.fullmatch(label) for label in spelt):
        return [spelt[label] for label in sorted(spelt, key=lambda label: (float(label), label))]
    folded: dict[str, str] = {}
    for label in sorted(spelt, key=_collation):
        first = folded.setdefault(label.casefold(), label)
        if first != label and not variable.ignore_case:
            raise RefusalError(
                "ambiguous_levels",
                f"Column {quoted(name)} holds both {quoted(label)} and {quoted(first)}. In "
                "variables, set its ignore_case to merge them, or list its levels to keep both.",
                column=name,
            )
    return [spelt[label] for label in folded.values()]


def _collation(label: str) -> tuple[str, str, str]:
    """Punctuation, digits, then letters; accents and case only break ties."""
    folded = unicodedata.normalize("NFKD", label.casefold())
    ranked = (("1" if c.isalnum() else "0") + c for c in folded if not unicodedata.combining(c))
    return "".join(ranked), folded, label.swapcase()
