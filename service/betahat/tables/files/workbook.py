"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import date, time, timedelta
from functools import partial
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from betahat.core import budget
from betahat.core.columns import Level
from betahat.core.problems import Notice, listed, quoted, suggestion
from betahat.tables.files.dialect import guess_marks
from betahat.tables.files.failures import reading, require_unpacked, unreadable
from betahat.tables.files.grid import data_rows, guessed_source
from betahat.tables.files.layout import SAMPLE_ROWS, find_layout, is_blank
from betahat.tables.files.written import written_column
from betahat.tables.source import Cells, RawColumn, Source, raw_column
from betahat_schemas.data import FileOptions

#: The column and row of each cell, or the number of each row, that has content.
_PLACE = re.compile(rb"""r(?<=\sr)\s*=\s*["']([A-Za-z]*)(\d{1,20})["'][^<>]{0,200}(?<!/)>""")
_PLAIN = frozenset({float, int, str, bool})


def workbook_source(data: bytes, options: FileOptions) -> Source:
    with reading("xlsx"):
        _check_size(data)
        name, rows, notices = _sheet(
            CalamineWorkbook.from_filelike(io.BytesIO(data)), options.sheet
        )
    if all(map(is_blank, rows)):
        raise unreadable(f"Sheet {quoted(name)} is empty.", "/file/sheet")
    layout = find_layout(rows, options.header_row)
    body, footnotes = data_rows(rows, layout)
    texts = [[cell if type(cell) is str else "" for cell in row] for row in body[:SAMPLE_ROWS]]
    marks = options.decimal or guess_marks(texts, "")

    def read(name: str) -> tuple[RawColumn, list[Notice]]:
        position = layout.position(name)
        raw = raw_column(name, [None if (cell := row[position]) == "" else cell for row in body])
        if isinstance(raw, Cells):
            return written_column(name, raw, marks, options.decimal is not None)
        return raw, []

    return guessed_source(layout, read, notices + footnotes)


def _check_size(data: bytes) -> None:
    """Counts what the archive really unpacks to, and the area that each sheet spans.

    calamine holds a sheet as a full rectangle, so two far-apart cells can ask for terabytes.
    """
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "xl/workbook.xml" not in archive.namelist():
        raise unreadable("The file is a zip archive, but not an xlsx workbook. Send xlsx or CSV.")
    require_unpacked(declared := sum(member.file_size for member in archive.infolist()))
    budget.claim(seconds=declared * 3e-8, memory=declared * 4, pointer="/data")
    size = 0
    for member in archive.infolist():
        member.file_size = 2**62  # or zipfile would stop at the size that the archive claims
        width, height, rest = 0, 0, b""
        with archive.open(member) as stream:
            while block := stream.read(2**20):
                require_unpacked(size := size + len(block))
                if places := _PLACE.findall(rest + block):
                    letters, rows = map(set, zip(*places, strict=True))
                    width = max(width, *map(_column_number, letters))
                    height = max(height, *map(int, rows))
                    budget.require("max_cells", width * height, "cells in one sheet", "/data")
                rest = block[-300:]
        budget.claim(seconds=width * height * 5e-8, memory=width * height * 48, pointer="/data")


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(letters.upper()[::-1][:8]))


def _sheet(
    workbook: CalamineWorkbook, wanted: str | int | None
) -> tuple[str, list[Sequence[Level]], list[Notice]]:
    """The sheet that was asked for, or else the first visible one that holds a table."""
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        wanted = names[wanted]
    if wanted is not None and str(wanted) not in names:
        detail = f"The workbook has no sheet {quoted(wanted)}. {suggestion(str(wanted), names)}"
        raise unreadable(detail, "/file/sheet")
    load, notices = partial(workbook.get_sheet_by_name, load_merged_cells=False), []
    if wanted is None:
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        candidates = map(load, visible or names)
        sheet = next(candidates)
        # A cover sheet has a column of notes at most.
        while (sheet.width < 2 or sheet.height < 2) and (later := next(candidates, None)):
            sheet = max(sheet, later, key=lambda it: (min(it.width, it.height, 2), it.height > 1))
        if len(names) > 1:
            message = f"Read sheet {quoted(sheet.name)} of {listed(names)}. "
            notices.append(Notice("file_guess", message + "Set file.sheet to choose another."))
    else:
        sheet = load(str(wanted))
    rows: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    plain = [row if _PLAIN.issuperset(map(type, row)) else list(map(_plain, row)) for row in rows]
    return sheet.name, plain, notices


def _plain(cell: Any) -> Any:
    """Dates become ISO 8601 text and durations days. Errors stay visible, except #N/A."""
    if isinstance(cell, CellError):
        return "" if cell.value == "#N/A" else cell.value
    if isinstance(cell, timedelta):
        return cell / timedelta(days=1)
    return cell.isoformat() if isinstance(cell, date | time) else cell
