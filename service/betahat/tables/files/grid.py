"""A table from rows of cells, as a sheet or a text file holds them."""

from collections.abc import Callable, Iterable, Sequence

from betahat.core.problems import Notice
from betahat.tables.files.layout import Layout, Row, find_footer, is_blank
from betahat.tables.files.written import written_column
from betahat.tables.source import Cells, RawColumn, Source


def data_rows(rows: Sequence[Row], layout: Layout) -> tuple[list[Row], list[Notice]]:
    """The rows of data, without empty ones, totals and notes."""
    below = rows[layout.start :]
    footer, notices = find_footer(below, layout)
    filled = [row for row in below if (row and str(row[0]).strip()) or not is_blank(row)]
    return filled[: len(filled) - footer], notices


def written_source(
    layout: Layout,
    read: Callable[[str], RawColumn],
    notices: Sequence[Notice],
    marks: str,
    is_mark_given: bool,
    expect: Callable[[Iterable[str]], None] = lambda names: None,
) -> Source:
    """The source whose text columns, as `read` gives them, are read as people write numbers."""
    guesses: dict[str, list[Notice]] = {}

    def interpret(name: str) -> RawColumn:
        raw = read(name)
        if isinstance(raw, Cells):
            raw, guesses[name] = written_column(name, raw, marks, is_mark_given)
        return raw

    notices = [*layout.notices, *notices]
    return Source(layout.columns, interpret, expect, notices=notices, column_notices=guesses)
