"""CSV, TSV and their like."""

import csv
import re
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any

from betahat.core import budget
from betahat.core.problems import Notice, quoted
from betahat.tables.files.dialect import declared_delimiter, guess_delimiter, guess_marks, split
from betahat.tables.files.encoding import decoded
from betahat.tables.files.failures import unreadable
from betahat.tables.files.grid import data_rows, guessed_source
from betahat.tables.files.layout import SAMPLE_ROWS, Layout, Row, find_footer, find_layout, is_blank
from betahat.tables.files.written import plain_numbers, written_column
from betahat.tables.source import Cells, RawColumn, Source, cells_of
from betahat_schemas.data import FileOptions

#: Files of more bytes or lines than this go to polars, which is far quicker once it is loaded.
BULK, BULK_LINES = 2**19, 8000

_BARE_MISSING = frozenset({"NA", "#N/A"})
#: In quotes, NA is text. A control character, which trimming later removes, marks it so.
_QUOTED_MISSING = re.compile(rb'"(?<!"")(NA|#N/A)"(?!")')
_Rows = list[list[str]]

csv.field_size_limit(2**30)  # the limit on a request's size already bounds a field


def delimited_source(data: bytes, options: FileOptions) -> Source:
    """The table in UTF-8 text."""
    if data.count(b"\0", 0, 1000) > min(len(data), 1000) / 5:
        detail = "The file is not CSV, xlsx, SPSS, Stata, Parquet, Arrow or JSON. If it is text, "
        raise unreadable(detail + "give file.encoding, such as utf-16-le.")
    if b'"' in data and b"A" in data and (b'"NA"' in data or b'"#N/A"' in data):
        data = _QUOTED_MISSING.sub(b'"\\1\x1f"', data)
    head_size = _end_of_head(data, BULK_LINES + (options.header_row or 0))
    head = decoded(data[:head_size])
    declared = declared_delimiter(head)
    from_header = head.split("\n", options.header_row or 0)[-1]
    delimiter = options.delimiter or declared or guess_delimiter(from_header)
    rows = list(islice(split(head, delimiter), (options.header_row or 0) + SAMPLE_ROWS))
    if declared:
        rows[0] = []
    # Between commas, a field too many in every row is more likely a decimal comma.
    may_name_rows = delimiter != "," or '\n"' in head
    layout, width = _layout(rows, options.header_row, may_name_rows)
    marks = options.decimal or guess_marks(rows[layout.start :], delimiter)
    notices = []
    if not (options.delimiter or declared or delimiter == ",") and len(layout.columns) > 1:
        notices.append(_guess(f"{delimiter!r} was taken as the delimiter", "delimiter"))
    if marks == "," and not options.decimal:
        notices.append(_guess("',' was taken as the decimal mark", "decimal"))

    def interpret(name: str, cells: Cells) -> tuple[RawColumn, list[Notice]]:
        values = [None if str(v).strip(" \t") in _BARE_MISSING else v for v in cells.values]
        return written_column(name, Cells(cells.codes, values), marks, options.decimal is not None)

    if head_size < len(data) and delimiter != " ":
        from betahat.tables.files.bulk_text import BulkText

        footer, footnotes = find_footer(list(split(_last_lines(data), delimiter)), layout)
        bulk = BulkText(data, delimiter, marks, layout, rows[layout.start :], width, footer)
        if bulk.is_regular():
            read = partial(bulk.read, interpret=interpret)
            return guessed_source(layout, read, notices + footnotes, bulk.expect)
    body, footnotes = _body(decoded(data), delimiter, layout, width)

    def read_column(name: str) -> tuple[RawColumn, list[Notice]]:
        texts = list(map(itemgetter(layout.position(name)), body))
        values = plain_numbers(texts, marks)
        return interpret(name, cells_of(texts)) if values is None else (values, [])

    return guessed_source(layout, read_column, notices + footnotes)


def _last_lines(data: bytes) -> str:
    """The end of the text, from a line that does not start within quotes."""
    lines = decoded(data[-(2**16) :].partition(b"\n")[2]).split("\n")[-SAMPLE_ROWS:]
    while sum(line.count('"') for line in lines) % 2:
        del lines[0]
    return "\n".join(lines)


def _guess(what: str, option: str) -> Notice:
    return Notice("file_guess", f"{what}. Set file.{option} to choose another.")


def _end_of_head(data: bytes, most_lines: int) -> int:
    """Where the text to guess from ends. It has several lines, however long they are."""
    end = min(len(data), BULK)
    end = end * most_lines // max(data.count(b"\n", 0, end), most_lines)
    for _ in range(10):
        end = data.find(b"\n", end) + 1 or len(data)
    return end


def _layout(rows: _Rows, header: int | None, may_name_rows: bool) -> tuple[Layout, int]:
    """The layout, and how many fields a row may fill.

    R's write.table starts each row with a name, for which the header has no field.
    """
    layout = find_layout(rows, header)
    width = len(rows[layout.header])
    below = list(filter(None, rows[layout.start :]))
    if may_name_rows and below and all(len(row) == width + 1 and row[0] for row in below):
        is_distinct = len({row[0] for row in below}) == len(below)
        if is_distinct and any(row[-1].strip() for row in below):
            return find_layout(rows, layout.header, has_row_names=True), width + 1
    return layout, width


def _body(text: str, delimiter: str, layout: Layout, width: int) -> tuple[list[Any], list[Notice]]:
    """The rows of data, each with a field for every column."""
    lines = text.count("\n") or text.count("\r")
    budget.claim(seconds=len(text) * 4e-8, memory=len(text) * 15 + lines * 100, pointer="/data")
    # A last line of our own is swallowed by a quote that is still open.
    everything: list[Row] = list(split(text + "\n\x1c", delimiter))
    if everything.pop() != ["\x1c"]:
        raise unreadable(f"Line {len(everything) + 1} of the file opens a quote that never closes.")
    rows, notices = data_rows(everything, layout)
    budget.require("max_cells", len(rows) * width, "cells", "/data")
    widths = {*map(len, rows), width}
    too_long = (row for row in rows if len(row) > width and not is_blank(row[width:]))
    if max(widths) > width and (long := next(too_long, None)):
        raise unreadable(
            f"Line {everything.index(long) + 1} of the file has {len(long)} fields, but its header "
            f"has {width}. Put quotes round any value that holds {quoted(delimiter)}, or give "
            "file.delimiter or file.header_row."
        )
    last = max(max(positions) for positions in layout.columns.values())
    if min(widths) <= last and (short := sum(len(row) <= last for row in rows)):
        message = f"{short} row(s) have fewer fields than the header; their last are missing."
        notices.append(Notice("file_guess", message))
        rows = [[*row, *[""] * (last + 1 - len(row))] for row in rows]
    return rows, notices
