"""Lays out any reply as plain tables for a terminal."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Any

from rich.cells import cell_len

from betahat.present.layout import Json, Section, as_cell, sections_of

#: Fields that say what a row is about.
_LABELS = ("term", "column", "x", "y", "hypothesis", "contrast", "at", "group", "row", "")


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that data cannot drive the terminal."""
    return text if text.isprintable() else "".join(_visible(c) for c in text)


def lines_of(reply: Json, width: int) -> Iterator[str]:
    """Each section of a reply, under its path."""
    for section in sections_of(reply):
        yield from _heading(section.path)
        if section.kind == "table":
            yield from _table(section, width)
        elif section.path.endswith("r_code"):
            yield from map(printable, section.rows[0]["r_code"].split("\n"))
        else:
            yield from _values(section.rows[0], width)


def _values(values: Json, width: int) -> Iterator[str]:
    margin = max(map(cell_len, map(printable, values))) + 2
    for key, value in values.items():
        first, *rest = wrap(_cell(key, value), max(width - margin, 30)) or [""]
        yield _padded(printable(key), margin) + first
        yield from (" " * margin + line for line in rest)


def _table(section: Section, width: int) -> Iterator[str]:
    """A table too wide for the terminal continues below, with its labels repeated."""
    rows, keys = section.rows, section.keys
    columns = {}
    for key in keys:
        cells = [printable(key), *(_cell(key, row.get(key)) for row in rows)]
        size = max(map(cell_len, cells))
        is_text = any(isinstance(row.get(key), str | list) for row in rows)
        columns[key] = [_padded(cell, size, on_left=not is_text) for cell in cells]
    labels = [key for key in keys if key.partition(".")[0] in _LABELS] or keys[:1]
    first = [columns.pop(key) for key in labels]
    rest = list(columns.values())
    while True:
        taken = [*first, *rest[:1]]
        for column in rest[1:]:
            if sum(cell_len(c[0]) + 2 for c in taken) + cell_len(column[0]) > width:
                break
            taken.append(column)
        yield from ("  ".join(cells).rstrip() for cells in zip(*taken, strict=True))
        if not (rest := rest[len(taken) - len(first) :]):
            break
        yield ""
    if section.omitted:
        yield f"... and {section.omitted:,} more rows, which --json gives."


def _heading(title: str) -> list[str]:
    return ["", printable(title), "-" * cell_len(printable(title))] if title else []


def _padded(text: str, size: int, on_left: bool = False) -> str:
    space = " " * (size - cell_len(text))
    return space + text if on_left else text + space


def _visible(character: str) -> str:
    return character if character.isprintable() else repr(character)[1:-1]


def _cell(key: str, value: Any) -> str:
    return (
        "-" if value in (None, []) else printable(as_cell(value, 3 if key.startswith("p_") else 5))
    )
