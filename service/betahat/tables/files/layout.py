"""Finds the table in a sheet or a text file: below titles, under its header, above its notes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

from betahat.core import budget
from betahat.core.columns import Level, label_of
from betahat.core.problems import Notice, RefusalError, listed, quoted
from betahat.tables.files.failures import unreadable
from betahat.tables.files.written import MISSING, is_number
from betahat.tables.levels import tidy

#: A row's cells, with "" for an empty one.
Row = Sequence[Level]

#: How many rows the guesses look at.
SAMPLE_ROWS = 200

_ROW_NAMES = "The first column has no name, and was left out as row names."
_TOTAL = re.compile(r"(grand )?(totals?|totale|sum|summe|gesamt):?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """Where a table starts, and what its columns are called."""

    #: Each name's positions; more than one if the header repeats it.
    columns: dict[str, list[int]]
    header: int
    #: The first row of data.
    start: int
    notices: list[Notice]

    def position(self, name: str) -> int:
        if len(self.columns[name]) > 1:
            detail = f"The file has more than one column named {quoted(name)}. Rename them."
            raise RefusalError("unreadable_file", detail, "/data", name)
        return self.columns[name][0]


def is_blank(row: Row) -> bool:
    return not any(cell != "" and str(cell).strip() for cell in row)


def find_layout(rows: Sequence[Row], header: int | None, has_row_names: bool = False) -> Layout:
    """The layout of a file that starts with `rows`.

    `has_row_names` says that the header has no field for the first column, as R's write.table.
    """
    sample = rows[: (header or 0) + SAMPLE_ROWS]
    if header is not None and (header >= len(sample) or is_blank(sample[header])):
        detail = f"Row {header} of the file is empty. file.header_row counts from 0."
        raise unreadable(detail, "/file/header_row")
    cells = len(sample) * max(map(len, sample), default=0)
    budget.claim(seconds=cells * 2e-7, memory=cells * 20, pointer="/data")
    body = (row for row in reversed(sample[header or 0 :]) if not is_blank(row))
    last = list(islice(body, 24))
    if not last:
        raise unreadable("The file is empty.")
    # The lower half, which is past any titles.
    lower = list(zip_longest(*map(_trimmed, last[: (len(last) + 1) // 2]), fillvalue=""))
    numeric = [i for i, cells in enumerate(lower) if _is_mostly_numbers(cells)]
    top = list(map(_trimmed, sample[: (header or 0) + 50]))
    notices = []
    if header is None:
        header = _find_header(top, sum(not is_blank(cells) for cells in lower), numeric)
        notices += _check_names(top[header], numeric)
        if not all(map(is_blank, top[:header])):
            notices.append(
                f"Row {header} (from 0) was taken as the header, and the rows above it were "
                "skipped. Set file.header_row to choose another."
            )
    start = header + 1 + _count_subheaders(top[header + 1 :], numeric)
    if start > header + 1:
        notices.append(f"Skipped {start - header - 1} row(s) of labels or units under the header.")
    names = [label_of(tidy(name)) for name in [""] * has_row_names + top[header]]
    names += [""] * (max(map(len, sample)) - len(names))
    columns: dict[str, list[int]] = {}
    unnamed = []
    for i, name in enumerate(names):
        if not name and is_blank([row[i] for row in sample[start:] if i < len(row)]):
            continue
        if not name and not columns and _ROW_NAMES not in notices:
            notices.append(_ROW_NAMES)
        else:
            unnamed += [] if name else [f"column_{i + 1}"]
            columns.setdefault(name or unnamed[-1], []).append(i)
    if unnamed:
        notices.append(f"Columns without a name were called {listed(unnamed)}.")
    return Layout(columns, header, start, [Notice("file_guess", text) for text in notices])


def find_footer(rows: Sequence[Row], layout: Layout) -> tuple[int, list[Notice]]:
    """How many of the last filled rows are notes or totals. `rows` end the file's data."""
    end = len(rows)
    while end and is_blank(rows[end - 1]):
        end -= 1
    if not (end and (_is_note(last := _trimmed(rows[end - 1])) or _is_total(last, ()))):
        return 0, []
    rows = list(map(_trimmed, rows[max(end - SAMPLE_ROWS, 0) : end]))
    end = len(rows)
    if len(layout.columns) > 1:
        while end and (is_blank(rows[end - 1]) or _is_note(rows[end - 1])):
            end -= 1
        # A lone word may be a row with missing values, unless a gap or its length sets it apart.
        while end < len(rows) and not is_blank(rows[end]) and len(rows[end]) > 1:
            end += 1
    if end > 1 and _is_total(rows[end - 1], rows[: end - 1]):
        end -= 1
    skipped = [_filled(row)[0] for row in rows[end:] if not is_blank(row)]
    if not end or not skipped:
        return 0, []
    message = f"Skipped {len(skipped)} row(s) of totals or notes at the end: {listed(skipped, 3)}."
    return len(skipped), [Notice("file_guess", message)]


def _trimmed(row: Row) -> list[Level]:
    return [cell.strip() if type(cell) is str else cell for cell in row]


def _filled(row: Row) -> list[Level]:
    return [cell for cell in row if cell != ""]


def _is_word(cell: Level) -> bool:
    return cell != "" and cell not in MISSING and not is_number(cell)


def _is_mostly_numbers(cells: Row) -> bool:
    present = [cell for cell in cells if cell != "" and cell not in MISSING]
    return 2 * sum(map(is_number, present)) > len(present)


def _at(row: Row, positions: Sequence[int]) -> list[Level]:
    return [row[i] if i < len(row) else "" for i in positions]


def _find_header(rows: Sequence[Row], width: int, numeric: Sequence[int]) -> int:
    """The first row that spans the table, unless a fuller row of names follows it."""
    counts = [len(row) - row.count("") for row in rows]
    spans = (
        i for i, count in enumerate(counts) if count and 2 * (count + (rows[i][0] == "")) > width
    )
    header = next(spans, counts.index(max(counts)))
    for i in range(header + 1, len(rows) - 1):
        above = max(counts[:i])
        if counts[i] <= above and counts[i - 1]:
            continue
        cells = _at(rows[i], numeric)
        is_names = any(map(_is_word, cells)) and not any(map(is_number, cells))
        is_fuller = counts[i] > above and (is_names or (not numeric and above <= 2 < counts[i] - 1))
        # Lines such as "Exported: today" are as wide as a narrow table.
        if is_fuller or (is_names and counts[i] == above <= 2 and not counts[i - 1]):
            header = i
    return header


def _check_names(row: Row, numeric: Sequence[int]) -> list[str]:
    """Numbers may name columns only if they are years, or whole and ascending as items are."""
    cells = _at(row, numeric)
    if not cells or not all(map(is_number, cells)):
        return []
    labels = list(map(label_of, cells))
    if all(re.fullmatch("[0-9]{1,8}", label) for label in labels):
        whole = list(map(int, labels))
        ascend = len(whole) > 1 and all(a < b for a, b in pairwise(whole))
        if ascend or all(1900 <= year <= 2100 for year in whole):
            return [f"The numbers {listed(labels, 3)} were taken as column names."]
    raise unreadable(
        f"The file starts with values, {listed(_filled(row), 3)}, and not with column names. "
        "Add a row of names, or give file.header_row if these are the names.",
        "/file/header_row",
    )


def _count_subheaders(rows: Sequence[Row], numeric: Sequence[int]) -> int:
    """Rows of question texts, Qualtrics' import ids or units, between the header and the data."""
    for count, row in enumerate(rows[:2], 1):
        if any(str(cell).startswith('{"ImportId"') for cell in row):
            return count
    if len(rows) < 2 or any(map(is_number, rows[0])):
        return 0
    words = list(filter(_is_word, _at(rows[0], numeric)))
    in_brackets = any(re.fullmatch(r"[(\[].*[)\]]", str(word)) for word in words)
    if len(words) < 2 - in_brackets:
        return 0
    # An answer such as "refused" may fill a row of data; it then tends to come again.
    below = Counter(cell for row in rows[1:] for cell in row)
    return int(not any(below[cell] for cell in rows[0] if _is_word(cell)))


def _is_note(row: Row) -> bool:
    return len(cells := _filled(row)) == 1 and _is_word(cells[0])


def _is_total(row: Row, above: Sequence[Row]) -> bool:
    cells = _filled(row)
    if not cells or not _TOTAL.fullmatch(str(cells[0])):
        return False
    return not any(cells[0] in other for other in above)
