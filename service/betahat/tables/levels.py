"""Turns a column's distinct values into the levels of a factor."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from betahat.core import budget
from betahat.core.columns import Categorical, CustomCoding, Level, label_of
from betahat.core.problems import Notice, RefusalError, listed, pointer_to, quoted, suggestion
from betahat.tables.numbers import NUMBER
from betahat.tables.source import Cells
from betahat_schemas.data import Codes, Coding, Contrasts, Variable

_OVERLOOKED = re.compile(r"""[\s\0\u200b\ufeff'"‘’“”]|\.$""")
#: Puts ASCII punctuation before digits and letters.
_PUNCTUATION_FIRST = {code: f"\0{chr(code)}" for code in range(128) if not chr(code).isalnum()}


def tidy(value: Level) -> Level:
    """A value with its text trimmed and its accents composed."""
    return unicodedata.normalize("NFC", value.strip()) if isinstance(value, str) else value


def tidy_all(values: Sequence[Level | None]) -> list[Level | None]:
    """`tidy` of each value, with None for blank text."""
    return [
        ((value.strip() if value.isascii() else tidy(value)) or None)
        if type(value) is str
        else value
        for value in values
    ]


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
    if len(cells.values) > 1000:
        budget.claim(seconds=len(cells.values) * 2e-6)
    if variable.levels:
        levels = _declared(name, variable)
        codes = _positions(name, cells, levels, variable)
    else:
        levels, codes = _observed(name, cells.values, variable.ignore_case)
    labels = tuple(variable.labels or map(label_of, levels))
    if len(labels) != len(levels):
        detail = f"Column {quoted(name)} has {len(levels)} levels, but {len(labels)} labels."
        raise RefusalError("invalid_request", detail, pointer_to("variables", name, "labels"), name)
    reference = 0
    if variable.reference is not None:
        reference = Lookup(levels, variable.ignore_case).find(variable.reference)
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


def lookalikes(column: Categorical) -> Notice | None:
    """A warning of levels that differ only in what a reader would overlook."""
    seen: dict[str, str] = {}
    for label in column.labels[:200]:
        plain = label if label.isascii() else unicodedata.normalize("NFKC", label)
        key = _OVERLOOKED.sub("", plain.casefold())
        if key and (other := seen.setdefault(key, label)) != label:
            message = (
                f"Column {quoted(column.name)} holds both {other[:60]!r} and {label[:60]!r}, which "
                "count as two levels. If they are one, correct the data."
            )
            return Notice("similar_levels", message, columns=[column.name])
    return None


def _declared(name: str, variable: Variable) -> list[Level]:
    levels = [tidy(level) for level in variable.levels or ()]
    lookup = Lookup(levels, variable.ignore_case)
    if twice := [label_of(level) for i, level in enumerate(levels) if lookup.find(level) != i]:
        detail = f"The levels of {quoted(name)} list {listed(twice)} more than once."
        raise RefusalError("invalid_request", detail, pointer_to("variables", name, "levels"), name)
    return levels


def _positions(name: str, cells: Cells, levels: list[Level], variable: Variable) -> list[int]:
    lookup = Lookup(levels, variable.ignore_case)
    codes = [-1 if value is None else lookup.find(value) for value in cells.values]
    unknown = [code < 0 and v is not None for code, v in zip(codes, cells.values, strict=True)]
    if any(unknown):
        row = int(np.array(unknown)[cells.codes].argmax())
        word = cells.label_at(row)
        raise RefusalError(
            "unknown_level",
            f"Column {quoted(name)} holds {quoted(word)}, which is not one of its levels. "
            + suggestion(word, [label_of(level) for level in levels]),
            column=name,
            row=row,
        )
    return codes


def _observed(
    name: str, values: Sequence[Level | None], ignore_case: bool
) -> tuple[list[Level], list[int]]:
    """The levels in R's order, and each value's position among them."""
    labels = [v if type(v) is str else "" if v is None else label_of(v) for v in values]
    keys = list(map(str.casefold, labels))
    pairs = zip(reversed(keys), reversed(values), strict=True)  # so that the first spelling wins
    level_of = {key: value for key, value in pairs if value is not None}
    if not ignore_case and len(level_of) < len(values) - values.count(None):
        for key, label in zip(keys, labels, strict=True):
            if key and label != (other := label_of(level_of[key])):
                raise RefusalError(
                    "ambiguous_levels",
                    f"Column {quoted(name)} holds both {quoted(label)} and {quoted(other)}. In "
                    "variables, set ignore_case to merge them, or list its levels to keep both.",
                    column=name,
                )
    order = sorted(level_of)
    if all(map(NUMBER.fullmatch, order)):
        order.sort(key=float)
    elif not ((joined := "".join(order)).isascii() and joined.isalnum()):
        order.sort(key=_collation)
    positions = dict(zip(order, range(len(order)), strict=True))
    return list(map(level_of.__getitem__, order)), list(map(positions.get, keys, repeat(-1)))


def _collation(folded: str) -> str:
    """Punctuation, digits, then letters, with accents left to break ties."""
    if not folded.isascii():
        parts = unicodedata.normalize("NFKD", folded)
        folded = "".join(part for part in parts if not unicodedata.combining(part))
    return folded.translate(_PUNCTUATION_FIRST)
