"""SPSS and Stata files, with their value labels and missing codes."""

import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyreadstat

from betahat.core import budget
from betahat.core.columns import Level
from betahat.tables.dates import date_reading
from betahat.tables.files.failures import reading, require_unpacked, unreadable
from betahat.tables.levels import tidy
from betahat.tables.source import Passes, RawColumn, Source, raw_column
from betahat_schemas.data import FileOptions

#: For each kind of date format, its units in a day and the day on which its count starts.
_DATES = {
    re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)\d"): (86_400, -141_428),
    re.compile(r"%-?t?d"): (1, -3_653),
    re.compile(r"%-?t[cC]"): (86_400_000, -3_653),
}


def labelled_source(data: bytes, options: FileOptions, is_spss: bool) -> Source:
    kind, reader = ("SPSS", pyreadstat.read_sav) if is_spss else ("Stata", pyreadstat.read_dta)
    encoding = options.encoding if "encoding" in options.model_fields_set else None

    def parse(**how: Any) -> Any:
        with reading(kind):
            try:
                return reader(io.BytesIO(data), encoding=encoding, output_format="dict", **how)
            except (UnicodeError, pyreadstat.ReadstatError) as error:
                if isinstance(error, UnicodeError) or re.search("encoding|character", str(error)):
                    detail = "The file's text is not in the encoding expected. Give file.encoding."
                    raise unreadable(detail, "/file/encoding") from None
                raise

    about = parse(metadataonly=True, user_missing=True)[1]
    if not all(about.column_names) or len(set(about.column_names)) < len(about.column_names):
        raise unreadable(f"The {kind} file is damaged: a variable has no name of its own.")
    row_size = max(sum(about.variable_storage_width.values()), 1)
    # A file may leave its length unsaid; reading then stops just past the limit.
    most_rows = budget.limits().max_body_bytes // row_size + 1
    rows = about.number_rows if (about.number_rows or -1) >= 0 else len(data) // row_size
    require_unpacked(rows * row_size)

    def fetch(names: list[str]) -> dict[str, Any]:
        cells = rows * len(names)
        budget.claim(seconds=rows * row_size * 5e-9 + cells * 2e-7, memory=cells * 60)
        limit = 0 if about.number_rows else most_rows
        columns = parse(usecols=names, disable_datetime_conversion=True, row_limit=limit)[0]
        with reading(kind):
            require_unpacked(len(columns[names[0]]) * row_size)
            return {name: _column(name, columns[name], about) for name in names}

    passes = Passes(about.column_names, fetch)
    labels = {
        name: _labels(labels, about.missing_ranges.get(name, ()), is_text=stored == "string")
        for name, labels in about.variable_value_labels.items()
        if (stored := about.readstat_variable_types.get(name))
    }
    names = dict.fromkeys(about.column_names)
    return Source(names, passes.__getitem__, passes.expect, value_labels=labels)


def _column(name: str, values: Any, about: Any) -> RawColumn:
    if about.readstat_variable_types[name] == "string":
        return raw_column(name, [value if isinstance(value, str) else None for value in values])
    numbers = np.array(values, dtype=np.float64)
    for spelling, (per_day, origin) in _DATES.items():
        if spelling.match(about.original_variable_types.get(name) or ""):
            return date_reading((numbers + origin * per_day) / per_day)
    return numbers


def _labels(labels: Mapping[Any, str], missing: Any, is_text: bool) -> dict[Level, str]:
    """The labels in code order, without those of missing codes. Stata's are letters."""
    codes = [code for code in labels if isinstance(code, str) == is_text and code == code]
    kept = [c for c in codes if not any(gap["lo"] <= c <= gap["hi"] for gap in missing)]
    return {tidy(code): str(tidy(labels[code] or "")) for code in sorted(kept) if tidy(code) != ""}
