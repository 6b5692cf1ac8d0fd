"""A reply's sections as APA tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from betahat.present import apa
from betahat.present.layout import Json, Section, as_cell, sections_of
from betahat.present.report.vocabulary import FIELDS, LAYOUTS, Layout

#: Blocks that the page shows in other ways.
_APART = ("text", "r_code", "model", "sample", "at", "matrix")
_LOGISTIC_SYMBOLS = {"*t*": "*z*", "*F*": "χ²"}
_MOST_CORRELATED = 14
_DATED = ("mean", "median", "min", "q1", "q3", "max")


@dataclass(frozen=True)
class Column:
    #: Pieces that are in turn upright and italic.
    heading: Sequence[str]
    cells: Sequence[str]
    #: `number`, `label`, or `prose` for cells that may wrap.
    kind: str


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    omitted: int


def tabulated(reply: Json, is_logistic: bool) -> tuple[list[Table], list[str]]:
    """The tables, and a line for each set of values that is in none, such as the options."""
    tables: list[Table] = []
    details: list[str] = []
    sections = sections_of({key: value for key, value in reply.items() if key not in _APART})
    for layout, alike in groupby(sections, _layout_of):
        if layout is None:
            for section in alike:
                if section.kind == "table":
                    tables.append(_as_it_is(section, reply.get("levels")))
                elif not section.path.startswith("bootstrap."):
                    details += _detail(section.path, section.rows[0])
            continue
        section = _stacked(list(alike))
        columns = dict(_columns(section, layout, reply, is_logistic))
        if len(columns) > 1:
            tables.append(Table(layout.title, list(columns.values()), section.omitted))
        if not section.path:
            shown = {"name", *(columns if len(columns) > 1 else ())}
            rest = section.rows[0].items()
            details += _detail("details", {k: v for k, v in rest if _key_of(k) not in shown})
    if len(reply.get("pairs", ())) > 1:
        tables.append(_triangle(**reply["matrix"]))
    return tables, details + list(_detail("taken at", reply.get("at", {})))


def _key_of(field: str) -> str:
    return field.removesuffix("_lower").removesuffix("_upper")


def _layout_of(section: Section) -> Layout | None:
    if section.kind == "table" and not section.path:
        return None
    return LAYOUTS.get(section.path) or LAYOUTS.get(section.path.partition(".")[0] + ".*")


def _stacked(sections: Sequence[Section]) -> Section:
    """Sections that share a layout, as one table. A block's name labels its row."""
    rows = [
        {"name": _words(section.path.rpartition(".")[2]).capitalize(), **row}
        for section in sections
        for row in section.rows
    ]
    return replace(sections[0], rows=rows, omitted=sum(section.omitted for section in sections))


def _columns(
    section: Section, layout: Layout, reply: Json, is_logistic: bool
) -> Iterator[tuple[str, Column]]:
    rows, filled = section.rows, section.keys
    for key in layout.keys.split():
        if key.endswith("."):  # a column for each of the caller's variables
            for name in (name for name in filled if name.startswith(key)):
                cells = [as_cell(row.get(name)) for row in rows]
                yield name, Column([name.removeprefix(key)], cells, "label")
        elif {key, f"{key}_lower", f"{key}_upper"} & set(filled):
            heading = layout.headings.get(key) or FIELDS.get(key, (_words(key).capitalize(),))[0]
            if key == "statistic" and is_logistic:
                heading = _LOGISTIC_SYMBOLS.get(heading, heading)
            elif key == "statistic" and any(row.get("test", "t") != "t" for row in rows):
                heading = "Statistic"
            elif key.endswith("ci"):
                level = rows[0].get(f"{key}_level") or reply["confidence_level"]
                is_posterior = "median" in rows[0]
                heading = f"{apa.level(level)} {'credible interval' if is_posterior else heading}"
            cells = [_cell(row, key, layout) for row in rows]
            is_text = any(isinstance(row.get(key), str | list | bool) for row in rows)
            kind = "number" if not is_text else "prose" if max(map(len, cells)) > 24 else "label"
            yield key, Column(heading.split("*"), cells, kind)


def _cell(row: Json, key: str, layout: Layout) -> str:
    """An estimate and its limits are written alike, and an open end of an interval as ∞."""
    stem = key.removesuffix("ci")
    write = layout.formats.get(key) or FIELDS.get(key, ("", as_cell))[1]
    limits = row.get(f"{stem}ci_lower"), row.get(f"{stem}ci_upper")
    if row.get("type") == "date" and key in _DATED and row[key] is not None:
        return apa.date(row[key])
    if key == "estimate" and write is apa.number:
        return apa.together(row.get(key), row.get("ci_lower"), row.get("ci_upper"))[0]
    if key == stem:
        return apa.UNDEFINED if row.get(key) is None else write(row[key])
    if limits == (None, None):
        return apa.UNDEFINED
    together = apa.together(row.get(stem.rstrip("_") or "estimate"), *limits)[1:]
    return apa.bracketed(*(together if write is apa.number else map(write, limits)))


def _triangle(columns: Sequence[str], values: Sequence[Sequence[float | None]]) -> Table:
    """The correlations below the diagonal, with the variables numbered."""
    count = min(len(columns), _MOST_CORRELATED)
    names = Column(["Variable"], [f"{i + 1}. {columns[i]}" for i in range(count)], "label")
    cells = [
        [apa.bounded(values[i][j]) if i > j else "" for i in range(count)] for j in range(count - 1)
    ]
    numbers = [Column([str(j + 1)], own, "number") for j, own in enumerate(cells)]
    return Table("Correlation matrix", [names, *numbers], len(columns) - count)


def _as_it_is(section: Section, levels: Sequence[str] | None) -> Table:
    """A table with no layout. Its headings may be the caller's, so they stay as they are."""
    columns = [Column(["Level"], levels, "label")] if levels else []
    for key in section.keys:
        values = [row.get(key) for row in section.rows]
        is_text = any(isinstance(value, str | list) for value in values)
        columns.append(Column([key], list(map(as_cell, values)), "label" if is_text else "number"))
    return Table(_words(section.path).capitalize() or "Result", columns, section.omitted)


def _detail(path: str, values: Json) -> Iterator[str]:
    if values:
        listed = "; ".join(f"{key} = {as_cell(value)}" for key, value in values.items())
        yield f"{_words(path).capitalize()}: {listed}."


def _words(path: str) -> str:
    return path.replace("_", " ").replace(".", ": ")
