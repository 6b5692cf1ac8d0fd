"""Cuts any reply into flat tables, from its shape alone, for the terminal and the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from betahat.present.apa import UNDEFINED

#: Fields that only a program can use.
_FOR_PROGRAMS = frozenset(
    {"version", "warnings", "plots", "fitted_model", "inputs", "codings", "parts", "model_term"}
    | {"histogram", "curves", "roc"}
)
_MOST_ROWS = 200
_MOST_ITEMS = 12

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Section:
    """A table, or the plain values of one block as a single row."""

    kind: Literal["table", "values"]
    #: Where it is in the reply, such as `models[0].fit`.
    path: str
    rows: Sequence[Json]
    #: How many more rows there are than these.
    omitted: int = 0

    @property
    def keys(self) -> list[str]:
        """The columns that have something in them."""
        filled = (key for row in self.rows for key, v in row.items() if v not in (None, []))
        return list(dict.fromkeys(filled))


def sections_of(block: Json, path: str = "") -> Iterator[Section]:
    """A block's own values, then each table and block within it."""
    is_data = path.endswith("data")  # whose keys are the caller's
    shown = {key: value for key, value in block.items() if is_data or _is_shown(key, value)}
    if _is_columns(columns := _flattened(shown)):
        rows = zip(*(values[:_MOST_ROWS] for values in columns.values()), strict=True)
        count = len(next(iter(columns.values())))
        yield _table(path, [dict(zip(columns, row, strict=True)) for row in rows], count)
        return
    if isinstance(shown.get("group"), Mapping):
        shown["group"] = spelt_group(shown["group"])
    values = {key: value for key, value in shown.items() if _is_cell(value) and key != "r_code"}
    if values:
        yield Section("values", path, [values])
    for key, value in shown.items():
        inner = f"{path}.{key}" if path else key
        if isinstance(value, Mapping):
            yield from sections_of(value, inner)
        elif isinstance(value, str) and key not in values:
            yield Section("values", inner, [{key: value}])
        elif key not in values:
            yield from _list(value, inner, block)


def spelt_group(group: Json) -> str:
    return ", ".join(f"{column} = {level}" for column, level in group.items())


def as_cell(value: Any, digits: int = 5) -> str:
    """A value of a reply in a table's cell. A list is cut short."""
    if isinstance(value, list):
        more = f" and {len(value) - _MOST_ITEMS:,} more" if len(value) > _MOST_ITEMS else ""
        return ", ".join(as_cell(item, digits) for item in value[:_MOST_ITEMS]) + more or UNDEFINED
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:.{digits}g}"
    return UNDEFINED if value is None else str(value)


def _table(path: str, rows: Sequence[Json], count: int) -> Section:
    return Section("table", path, rows[:_MOST_ROWS], max(count - _MOST_ROWS, 0))


def _list(items: Sequence[Any], path: str, parent: Json) -> Iterator[Section]:
    if isinstance(items[0], list):  # a matrix, labelled by the list of names beside it
        lists = (v for v in parent.values() if isinstance(v, list) and len(v) == len(items))
        names = next((v for v in lists if isinstance(v[0], str)), [])
        heads = names if len(names) == len(items[0]) else range(len(items[0]))
        rows = [
            {"": name, **dict(zip(map(str, heads), row, strict=False))}
            for name, row in zip(names or range(len(items)), items[:_MOST_ROWS], strict=False)
        ]
        yield _table(path, rows, len(items))
    elif any("warnings" in item or "coefficients" in item or "result" in item for item in items):
        for number, item in enumerate(items):  # whole replies, as in a batch or a comparison
            yield from sections_of(item, f"{path}[{number}]")
    else:
        rows = [row for item in items[:_MOST_ROWS] for row in _flat_rows(item)]
        yield _table(path, rows, len(rows) + len(items[_MOST_ROWS:]))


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


def _is_shown(key: str, value: Any) -> bool:
    return key not in _FOR_PROGRAMS and value not in (None, [], {})


def _is_cell(value: Any) -> bool:
    if isinstance(value, list):
        return not (value and isinstance(value[0], list | Mapping))
    return not isinstance(value, Mapping)


def _is_columns(block: Json) -> bool:
    sizes = {len(v) if isinstance(v, list) and _is_cell(v) else 0 for v in block.values()}
    return len(sizes) == 1 and sizes != {0}
