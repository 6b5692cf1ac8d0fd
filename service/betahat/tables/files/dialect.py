"""Guesses a text file's delimiter and decimal mark from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

from betahat.tables.files.written import evident_mark, is_number

#: In order of preference: a comma also occurs in numbers and titles.
_DELIMITERS = "\t;|,"
_SEP_LINE = re.compile(r'"?sep=([\t !#-~])"?[\t,;]*(?:\r\n?|\n)', re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d]")


def split(text: str, delimiter: str) -> Iterator[list[str]]:
    """The rows of a text, whatever its line ends."""
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def declared_delimiter(text: str) -> str | None:
    """What Excel's `sep=` line gives."""
    return match[1] if (match := _SEP_LINE.match(text)) else None


def guess_delimiter(text: str) -> str:
    """The delimiter that gives the most lines the same number of fields."""
    present = [delimiter for delimiter in _DELIMITERS if delimiter in text]
    if present == [","] and "," in text.partition("\n")[0]:
        return ","
    scores = {delimiter: _score(_sample(text, delimiter)) for delimiter in present}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    rows = _sample(text, " ")
    if len(rows) > 1 and all(len(row) > 1 for row in rows) and any(map(is_number, rows[-1][1:])):
        return " "
    return next((delimiter for delimiter in _DELIMITERS if delimiter not in present), "\x1e")


def guess_marks(rows: Sequence[Sequence[str]], delimiter: str) -> str:
    """The decimal mark that most columns show; both marks if the file leaves it open."""
    has_commas = "," in "".join(map("".join, rows))
    if not has_commas and delimiter != ";":
        return "."
    columns = [list(map(str.strip, cells)) for cells in zip_longest(*rows, fillvalue="")]
    for count in (20, len(rows)):  # the first few rows usually settle it
        votes = Counter(evident_mark(cells[:count]) for cells in columns)
        if votes["."] != votes[","]:
            return "." if votes["."] > votes[","] else ","
    has_commas = any("," in cell and is_number(cell) for cells in columns for cell in cells)
    # Semicolons are what spreadsheets write where the decimal mark is a comma.
    return ".," if delimiter == ";" or (has_commas and delimiter != ",") else "."


def _sample(text: str, delimiter: str) -> list[list[str]]:
    try:
        rows = islice(split(text, delimiter), 60)
        return [row for row in rows if delimiter.join(row).strip()]
    except csv.Error:
        return []


def _score(rows: Sequence[Sequence[str]]) -> int:
    """The lines of the commonest width; 0 if only numbers such as 1,5 hold the delimiter."""
    wide = [row for row in rows if len(row) > 1]
    has_names = any(_LETTER.search("".join(row)) for row in wide)
    if not wide or not (has_names or len(wide) == len(rows)):
        return 0
    if len(rows[0]) == 1 and 2 * len(wide) < len(rows) - 10:
        return 0  # one column, with the odd comma in its text
    return Counter(map(len, wide)).most_common(1)[0][1]
