"""What sheets and text files share: rows of cells, and guesses about them."""

from collections.abc import Callable, Iterable, Sequence

from betahat.core.problems import Notice
from betahat.tables.files.layout import Layout, Row, find_footer, is_blank
from betahat.tables.source import RawColumn, Source


def data_rows(rows: Sequence[Row], layout: Layout) -> tuple[list[Row], list[Notice]]:
    """The rows of data, without empty ones, totals and notes."""
    below = rows[layout.start :]
    footer, notices = find_footer(below, layout)
    filled = [row for row in below if (row and str(row[0]).strip()) or not is_blank(row)]
    return filled[: len(filled) - footer], notices


def guessed_source(
    layout: Layout,
    read: Callable[[str], tuple[RawColumn, list[Notice]]],
    notices: Sequence[Notice],
    expect: Callable[[Iterable[str]], None] = lambda names: None,
) -> Source:
    """A source from a function that gives a column and the guesses made in reading it."""
    guesses: dict[str, list[Notice]] = {}

    def column(name: str) -> RawColumn:
        raw, guesses[name] = read(name)
        return raw

    notices = [*layout.notices, *notices]
    return Source(layout.columns, column, expect, notices=notices, column_notices=guesses)
