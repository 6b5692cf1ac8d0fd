"""Lays out any reply as plain tables, from its shape alone."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import wrap
from typing import Any

from rich.cells import cell_len

#: Fields that only a program can use.
_FOR_PROGRAMS = frozenset(
    {"version", "warnings", "plots", "fitted_model", "inputs", "codings", "parts", "model_term"}
    | {"histogram", "curves", "roc"}
)
#: Fields that say what a row is about.
_LABELS = ("term", "column", "x", "y", "hypothesis", "contrast", "at", "group", "row", "")
_MOST_ROWS = 200
_MOST_ITEMS = 12

Json = Mapping[str, Any]


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that data cannot drive the terminal."""
    return text if text.isprintable() else "".join(_visible(c) for c in text)


def lines_of(block: Json, width: int, title: str = "") -> Iterator[str]:
    """A block's own values, then each table and block within it."""
    shown = {key: value for key, value in block.items() if _is_shown(key, value)}
    if _is_columns(columns := _flattened(shown)):
        rows = zip(*(values[:_MOST_ROWS] for values in columns.values()), strict=True)
        count = len(next(iter(columns.values())))
        yield from _table(
            [dict(zip(columns, row, strict=True)) for row in rows], count, width, title
        )
        return
    if isinstance(shown.get("group"), Mapping):
        shown["group"] = ", ".join(f"{name} = {level}" for name, level in shown["group"].items())
    values = {key: value for key, value in shown.items() if _is_cell(value) and key != "r_code"}
    if values:
        yield from _heading(title)
        margin = max(map(cell_len, map(printable, values))) + 2
        for key, value in values.items():
            first, *rest = wrap(_cell(key, value), max(width - margin, 30)) or [""]
            yield _padded(printable(key), margin) + first
            yield from (" " * margin + line for line in rest)
    for key, value in shown.items():
        name = f"{title}.{key}" if title else key
        if key == "r_code" and isinstance(value, str):
            yield from (*_heading(name), *map(printable, value.split("\n")))
        elif isinstance(value, Mapping):
            yield from lines_of(value, width, name)
        elif key not in values:
            yield from _list(value, width, name, block)


def _list(items: Sequence[Any], width: int, title: str, parent: Json) -> Iterator[str]:
    if isinstance(items[0], list):  # a matrix, labelled by the list of names beside it
        lists = (v for v in parent.values() if isinstance(v, list) and len(v) == len(items))
        names = next((v for v in lists if isinstance(v[0], str)), [])
        heads = names if len(names) == len(items[0]) else range(len(items[0]))
        rows = [
            {"": name, **dict(zip(map(str, heads), row, strict=False))}
            for name, row in zip(names or range(len(items)), items[:_MOST_ROWS], strict=False)
        ]
        yield from _table(rows, len(items), width, title)
    elif any("warnings" in item or "coefficients" in item or "result" in item for item in items):
        for number, item in enumerate(items):  # whole replies, as in a batch or a comparison
            yield from lines_of(item, width, f"{title}[{number}]")
    else:
        rows = [row for item in items[:_MOST_ROWS] for row in _flat_rows(item)]
        yield from _table(rows, len(rows) + len(items[_MOST_ROWS:]), width, title)


def _flattened(block: Json) -> dict[str, Any]:
    """The block with the fields of its objects beside its own, as `bca.lower`."""
    flat: dict[str, Any] = {}
    for key, value in block.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{name}": inner for name, inner in value.items()}
        else:
            flat[key] = value
    return flat


def _flat_rows(item: Json) -> list[dict[str, Any]]:
    """An object as one row, or as a row for each object that it lists."""
    row = _flattened({key: value for key, value in item.items() if key not in _FOR_PROGRAMS})
    for key, value in row.items():
        if isinstance(value, list) and value and isinstance(value[0], Mapping):
            return [{**row, key: None, **inner} for inner in value]
    return [row]


def _table(rows: Sequence[Json], count: int, width: int, title: str) -> Iterator[str]:
    """A table too wide for the terminal continues below, with its labels repeated."""
    rows = rows[:_MOST_ROWS]
    keys = dict.fromkeys(key for row in rows for key, v in row.items() if v not in (None, []))
    columns = {}
    for key in keys:
        cells = [printable(key), *(_cell(key, row.get(key)) for row in rows)]
        size = max(map(cell_len, cells))
        is_text = any(isinstance(row.get(key), str | list) for row in rows)
        columns[key] = [_padded(cell, size, on_left=not is_text) for cell in cells]
    yield from _heading(title)
    labels = [key for key in keys if key.partition(".")[0] in _LABELS] or list(keys)[:1]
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
    if count > len(rows):
        yield f"... and {count - len(rows):,} more rows, which --json gives."


def _heading(title: str) -> list[str]:
    return ["", printable(title), "-" * cell_len(printable(title))] if title else []


def _padded(text: str, size: int, on_left: bool = False) -> str:
    space = " " * (size - cell_len(text))
    return space + text if on_left else text + space


def _visible(character: str) -> str:
    return character if character.isprintable() else repr(character)[1:-1]


def _is_shown(key: str, value: Any) -> bool:
    return key not in _FOR_PROGRAMS and value not in (None, [], {})


def _is_cell(value: Any) -> bool:
    if isinstance(value, list):
        return not (value and isinstance(value[0], list | Mapping))
    return not isinstance(value, Mapping)


def _is_columns(block: Json) -> bool:
    sizes = {len(v) if isinstance(v, list) and _is_cell(v) else 0 for v in block.values()}
    return len(sizes) == 1 and sizes != {0}


def _cell(key: str, value: Any) -> str:
    if isinstance(value, list):
        more = f" and {len(value) - _MOST_ITEMS:,} more" if len(value) > _MOST_ITEMS else ""
        return ", ".join(_cell(key, item) for item in value[:_MOST_ITEMS]) + more
    if isinstance(value, float):
        digits = 3 if key.startswith("p_") else 5
        return f"{value:.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:.{digits}g}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else printable(str(value))
