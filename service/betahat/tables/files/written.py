"""Values as people write them in files: decimal commas, thousands separators, words for missing."""

import re
from collections.abc import Iterable, Sequence
from math import isnan
from typing import Any

import msgspec
import numpy as np

from betahat.core.arrays import Floats
from betahat.core.columns import Level
from betahat.core.problems import Notice, RefusalError, listed, quoted
from betahat.tables.levels import tidy_all
from betahat.tables.numbers import MISSING_WORDS, has_leading_zeros, numbers
from betahat.tables.source import Cells, RawColumn, Reading

#: Missing among numbers in a file.
MISSING = MISSING_WORDS | {"na", "n/a", "nan", "NULL", "null", "None", "<NA>", "#NULL!", "\\N"}

_ABSENT = MISSING | {None}
_AS_NONE: dict[str, str | None] = dict.fromkeys(["", *MISSING_WORDS])
_BOOLEANS = {"true": True, "false": False}
_UNITS = "$€£¥₹%"
_SPACES = " \u00a0\u202f\u2009"


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    separator = f"[{grouping}'’{_SPACES}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{separator}\d{{3}})+|[1-9]\d?(?:,\d\d)+{separator}\d{{3}})"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    unit = f"[{_SPACES}]?[{_UNITS}][{_SPACES}]?"
    return re.compile(rf"[-+−]?(?:{unit}-?)?{digits}(?:{unit})?", re.ASCII)


_OTHER = {".": ",", ",": "."}
_PATTERNS = {mark: _pattern(mark, other) for mark, other in _OTHER.items()}
_TO_PLAIN = {
    mark: str.maketrans(f"{mark}−", ".-", f"{other}'’{_SPACES}{_UNITS}")
    for mark, other in _OTHER.items()
}


def is_number(cell: object) -> bool:
    """Whether a cell is a number under either decimal mark."""
    if isinstance(cell, str):
        return bool(_PATTERNS["."].fullmatch(cell) or _PATTERNS[","].fullmatch(cell))
    return type(cell) in (int, float)


def evident_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark under which more of a column is numbers, if most of it then is."""
    present = [text for text in texts if text and text not in MISSING]
    joined = "".join(present)
    if "." not in joined and "," not in joined:
        return None
    point, comma = (sum(map(bool, map(_PATTERNS[mark].fullmatch, present))) for mark in ".,")
    if point == comma or 2 * max(point, comma) <= len(present):
        return None
    return "." if point > comma else ","


def plain_numbers(texts: Sequence[str], marks: str) -> Floats | None:
    """A column that needs no guess, all at once: numbers as JSON spells them, or missing."""
    cells = list(map(_AS_NONE.get, texts, texts))
    if marks != ".":
        joined = "".join(filter(None, cells))
        if "." in joined or ("," in joined and marks != ","):
            return None
        cells = [cell and cell.replace(",", ".") for cell in cells]
    try:
        values = np.array(msgspec.convert(cells, list[float | None], strict=False), np.float64)
    except msgspec.ValidationError:
        return None
    is_plain = np.count_nonzero(np.abs(values) < 2**53) + cells.count(None) == len(cells)
    return values if is_plain else None


def written_column(
    name: str, cells: Cells, marks: str, is_given: bool
) -> tuple[RawColumn, list[Notice]]:
    """A file's column, as numbers or booleans if its text is, and the guesses that this took.

    `marks` holds the file's decimal mark, or both where the file does not show which it uses.
    """
    values = tidy_all(cells.values)
    as_written = Cells(cells.codes, values)
    present = [value for value in values if value not in _ABSENT]
    texts = [value for value in present if type(value) is str]
    if present and all(str(value).lower() in _BOOLEANS for value in present):
        return Cells(cells.codes, [_BOOLEANS.get(str(value).lower()) for value in values]), []
    if has_leading_zeros(texts) or _is_text(present):
        return as_written, []
    written = "".join(texts)
    units = [unit for unit in _UNITS if unit in written]
    if len(units) > 1:  # amounts in two currencies are not one scale
        return as_written, []
    plain, notices = _blanked(values), missing_guesses(name, values)
    if (marks != "." and "." in written) or not re.fullmatch(r"[-+.\deE]*", written):
        mark = marks if is_given else evident_mark(texts) or _only_mark(name, texts, marks)
        fits, table = _PATTERNS[mark].fullmatch, _TO_PLAIN[mark]
        plain = [v.translate(table) if type(v) is str and fits(v) else v for v in plain]
        notices += _spelling_guesses(name, texts, mark, marks)
    read = numbers(plain)
    is_stray = np.isnan(read) & np.array([value is not None for value in plain], dtype=bool)
    if is_stray.any():
        if is_stray[cells.codes].sum() >= (~np.isnan(read))[cells.codes].sum():
            return as_written, []
        # The request may yet declare the stray words missing.
        pairs = zip(plain, read.tolist(), strict=True)
        return Cells(cells.codes, [word if isnan(n) else n for word, n in pairs]), notices
    has_long_ids = (np.abs(read) >= 2**53).any() and written.isdigit()
    if units or has_long_ids:  # as categories, "5%" and long IDs keep their text
        spelt = Cells(cells.codes, _blanked(values))
        return Reading(read[cells.codes], "number", lambda: spelt), notices
    return read[cells.codes], notices


def missing_guesses(name: str, values: Iterable[object]) -> list[Notice]:
    """A notice of the words for missing, among a column's numbers, that JSON would not allow."""
    unusual = sorted((MISSING - MISSING_WORDS).intersection(values))
    return [_guess(name, f"{listed(unusual)} was read as missing")] if unusual else []


def _is_text(present: Sequence[Any]) -> bool:
    """Whether a spread of the distinct values holds no number."""
    return bool(present) and not any(map(is_number, present[:: max(len(present) // 500, 1)]))


def _blanked(values: Sequence[Level | None]) -> list[Level | None]:
    return [None if value in _ABSENT else value for value in values]


def _only_mark(name: str, texts: Sequence[str], marks: str) -> str:
    """The file's mark. If the file does not show one, it must make no difference."""
    if len(marks) > 1:
        for text in texts:
            if ("." in text or "," in text) and all(p.fullmatch(text) for p in _PATTERNS.values()):
                raise RefusalError(
                    "unreadable_file",
                    f"In column {quoted(name)}, {quoted(text)} could have a decimal mark or a "
                    "thousands separator. Set file.decimal to the decimal mark, '.' or ','.",
                    "/file/decimal",
                    name,
                )
    return marks[0]


def _spelling_guesses(name: str, texts: Sequence[str], mark: str, marks: str) -> list[Notice]:
    """A notice with the first number that has a separator, a unit, or an unexpected mark."""
    unusual = re.compile(f"[{_OTHER[mark]}'’{_SPACES}{_UNITS}{'' if mark == marks[0] else mark}]")
    text = next(filter(_PATTERNS[mark].fullmatch, filter(unusual.search, texts)), None)
    if text is None:
        return []
    return [_guess(name, f"{quoted(text)} was read as {text.translate(_TO_PLAIN[mark])}")]


def _guess(name: str, what: str) -> Notice:
    return Notice("file_guess", f"In column {quoted(name)}, {what}.", columns=[name])
