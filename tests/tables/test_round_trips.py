"""Random tables survive being written, and damaged files are refused and never crash."""

import csv
import io
import random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betahat.core.problems import RefusalError
from betahat.tables.files import delimited
from tests.uploads import read

WORDS = st.text("abé ,;|\t\n\"'", max_size=6).map(lambda text: f"w{text}w")
NUMBERS = st.floats(-1e12, 1e12, allow_nan=False) | st.integers(-9999, 9999)
ROWS = st.lists(st.tuples(NUMBERS, st.none() | WORDS, st.none() | NUMBERS), min_size=1, max_size=30)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(ROWS, st.sampled_from(",;\t|"), st.sampled_from(".,"), st.booleans(), st.booleans())
def test_a_random_table_reads_back_as_it_was_written(rows, delimiter, mark, quote_all, is_bulk):
    rows = [(0.25, "first", 0.5), *rows]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL * quote_all)
    writer.writerow(["x", "g", "y"])
    for row in rows:
        writer.writerow(str(c).replace(".", mark) if isinstance(c, float) else c for c in row)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BULK", 1 if is_bulk else delimited.BULK)
        data = read(text.getvalue())["data"]
    assert list(zip(*data.values(), strict=True)) == rows


@pytest.mark.parametrize("kind", ["csv", "json", "excel", "parquet"])
def test_a_damaged_file_is_read_or_refused(kind):
    frame = pl.DataFrame({"x": [1.5, None, 3.0] * 5, "g": ["a", "b, c", None] * 5})
    getattr(frame, f"write_{kind}")(buffer := io.BytesIO())
    generator, codes = random.Random(3), set()
    for _ in range(150):
        content = bytearray(buffer.getvalue())
        for _ in range(generator.randint(1, 4)):
            content[generator.randrange(len(content))] = generator.choice(b'\0\n\r",;[{ 1a\xff')
        try:
            read(bytes(content))
        except RefusalError as refusal:
            codes.add(refusal.code)
    assert "unreadable_file" in codes
