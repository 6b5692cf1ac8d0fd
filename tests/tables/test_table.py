"""Types, levels and missing values, from JSON."""

import json
from datetime import UTC, datetime, timedelta, timezone

import msgspec
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError

from betahat.core import budget
from betahat.core.problems import RefusalError
from betahat.tables import json_pieces
from betahat.tables.json_data import json_source
from betahat.tables.table import Table
from betahat_schemas.data import Variable

NAN = np.nan


def table(data, exclude_rows=(), **variables):
    text = data if isinstance(data, bytes) else json.dumps(data).encode()
    declared = {name: Variable(**fields) for name, fields in variables.items()}
    return Table(json_source(msgspec.Raw(text)), declared, exclude_rows)


def column(values, **declared):
    return table({"x": values}, x=declared).column("x")


def refused(values, **declared):
    with pytest.raises(RefusalError) as caught:
        column(values, **declared)
    return caught.value


def codes(of):
    return [notice.code for notice in of.notices]


@pytest.mark.parametrize(
    ("values", "expected", "is_text"),
    [
        ([1, 2.5, None, -3e-5], [1, 2.5, NAN, -3e-5], False),
        ([1, "", "  "], [1, NAN, NAN], False),
        ([2**70, 1], [2.0**70, 1], False),
        ([None, None], [NAN, NAN], False),
        ([], [], False),
        (["1", "2.5", "", None, "-1e3"], [1, 2.5, NAN, NAN, -1000], True),
        (["1", "NA", "N/A", "#N/A", "NaN", "."], [1, NAN, NAN, NAN, NAN, NAN], True),
        ([" 1 ", "+2", ".5", "5.", 7, " NA"], [1, 2, 0.5, 5, 7, NAN], True),
        (["0", "0.5", "10"], [0, 0.5, 10], True),
    ],
)
def test_numbers(values, expected, is_text):
    data = table({"x": values})
    assert_array_equal(data.numeric("x").values, expected)
    assert codes(data) == ["numeric_text"] * is_text


@pytest.mark.parametrize("word", ["oops", "1,5", "null", "nan", "inf", "[1]", "1 2", "1_0", True])
def test_a_stray_word_among_numbers_names_its_row(word):
    for values in ([1, 2, word, 4], ["1", "2", word, "4"]):
        refusal = refused(values)
        assert (refusal.code, refusal.row, refusal.pointer) == ("mixed_column", 2, "/data/x/2")


def test_a_stray_word_can_be_declared_missing_or_excluded():
    assert_array_equal(column([1, "refused", -99, 4], missing=["refused", -99]).values[1:3], NAN)
    assert_array_equal(table({"x": [1, "oops", 3]}, [1]).column("x").values, [1, 3])
    with pytest.raises(RefusalError) as caught:
        table({"x": [0, 1, 2, "oops", 4]}, [0, 1]).column("x")
    assert caught.value.row == 3


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (["b", " a ", "NA", "None", ""], ("a", "b", "NA", "None")),
        ([True, None, False], ("false", "true")),
        (["010", "9", "002"], ("002", "9", "010")),
        (["1", "2", "a", "b"], ("1", "2", "a", "b")),
        (["Zürich", "Zu\u0308rich", "zoo", "Éa", "eb"], ("Éa", "eb", "zoo", "Zürich")),
        (["a1", "a_b", "a b", "ab", "<5"], ("<5", "a b", "a_b", "a1", "ab")),
    ],
)
def test_levels_are_trimmed_and_sorted(values, labels):
    assert column(values).labels == labels


def test_levels_that_differ_in_case():
    values = ["Male", "male", "female"]
    assert refused(values).code == "ambiguous_levels"
    assert column(values, ignore_case=True).codes.tolist() == [1, 1, 0]
    assert column(values, levels=values).codes.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "twin", ["St. John’s", "St. John's.", "St.  John's", "Ｓt. John's", "St. John's\0"]
)
def test_levels_that_look_alike_stay_apart_with_a_warning(twin):
    data = table({"x": ["St. John's", twin], "y": ["1.5 mg", "15 mg"]})
    assert len(data.complete(["x", "y"]).columns["x"].levels) == 2
    assert [(notice.code, notice.columns) for notice in data.notices] == [("similar_levels", ["x"])]


def test_declared_levels_labels_and_reference():
    factor = column([3, "1", 2.0, "NA"], levels=[3, 2, 1], labels=["c", "b", "a"], reference="b")
    assert (factor.codes.tolist(), factor.reference) == ([0, 2, 1, -1], 1)
    assert column([10, 9, 100], type="categorical", reference=100).reference == 2
    assert column(["1.10", "1.1"], type="categorical").labels == ("1.1", "1.10")
    refusal = refused(["a", "b", "z", "c"], levels=["a", "b"])
    assert (refusal.code, refusal.row) == ("unknown_level", 2)
    assert refused(["a"], reference="b").pointer == "/variables/x/reference"
    assert refused(["a"], levels=["a", "a "]).code == "invalid_request"


@pytest.mark.parametrize(
    ("values", "declared", "expected"),
    [
        (["1970-01-02", None, "NA", "1969-12-31"], {}, [1, NAN, NAN, -1]),
        (["1970-01-01T12:00", "1970-01-02 06:00:00", "1970-01-03"], {}, [0.5, 1.25, 2]),
        (["1970-01-01T12:00:00Z", "1970-01-01T12:00:00+06:00"], {}, [0.5, 0.25]),
        (["1970-01-01T12:00:00-06:00", "1970-01-01T12:00:00+06:00"], {}, [0.75, 0.25]),
        (["13/01/1970", "02/01/1970 12:00"], {}, [12, 1.5]),
        (["1/13/1970 6:00 PM", "1/2/1970"], {}, [12.75, 1]),
        (["2 Jan 1970", "3 Feb 1970"], {}, [1, 33]),
        (["1970/01/02"], {}, [1]),
        (["02/01/1970"], {"date_format": "%m/%d/%Y"}, [31]),
        ([19700102], {"date_format": "%Y%m%d"}, [1]),
        (["19700102"], {"date_format": "%Y%m%d"}, [1]),
        (["1970-01-02", "9999-12-31"], {"missing": ["9999-12-31"]}, [1, NAN]),
    ],
)
def test_dates(values, declared, expected):
    dates = column(values, **declared)
    assert dates.type == "date"
    assert_allclose(dates.values, expected, rtol=1e-15)


def test_dates_that_are_ambiguous_or_do_not_exist():
    assert refused(["01/03/2026", "02/03/2026"]).code == "ambiguous_date"
    assert refused(["2026-01-01", "2026-02-30", "2026-01-03"]).row == 1
    assert refused(["2026-01-01", "today", "2026-01-03"]).code == "mixed_column"
    assert column(["2010-11", "2011-12", "2012-13"]).type == "categorical"


@pytest.mark.parametrize("zone", [None, UTC, timezone(timedelta(minutes=-210))])
def test_many_distinct_dates_agree_with_the_standard_library(zone):
    start = datetime(2020, 1, 1, tzinfo=zone)
    moments = [start + timedelta(seconds=37.25 * i) for i in range(25_000)]
    expected = [moment.replace(tzinfo=zone or UTC).timestamp() / 86400 for moment in moments]
    assert_array_equal(column([moment.isoformat() for moment in moments]).values, expected)


@pytest.mark.parametrize("layout", ["columns", "records"])
@pytest.mark.parametrize("indent", [None, 1])
def test_long_arrays_decode_the_same_in_pieces(monkeypatch, layout, indent):
    monkeypatch.setattr(json_pieces, "SIZE", 64)
    x = np.random.default_rng(1).normal(size=300)
    x[::7] = NAN
    numbers = [None if np.isnan(value) else value for value in x.tolist()]
    data = {
        "x": numbers,
        "text": ["NA" if value is None else repr(value) for value in numbers],
        "g": ['a"},{"x": 1}, {', "b, c", "d"] * 100,
        "junk": [[{"a": 1}, {"b": [2]}], 10**400, "?"] * 100,
    }
    if layout == "records":
        rows = zip(*data.values(), strict=True)
        data = [{k: v for k, v in zip(data, row, strict=True) if v is not None} for row in rows]
    decoded = table(json.dumps(data, indent=indent).encode())
    assert_array_equal(decoded.column("x").values, x)
    assert_array_equal(decoded.column("text").values, x)
    assert decoded.column("g").codes.tolist() == [0, 1, 2] * 100


@pytest.mark.parametrize("name", ["größe", 'a "b"', "", "field_0"])
def test_long_records_may_gain_and_lose_keys_of_any_spelling(monkeypatch, name):
    monkeypatch.setattr(json_pieces, "SIZE", 64)
    records = [{"x": 1, name: 2}] * 50 + [{"late": 3, name: 4}] * 50 + [{}] * 50
    data = table(records)
    assert list(data.names) == ["x", name, "late"]
    for key in data.names:
        assert_array_equal(data.column(key).values, [record.get(key, NAN) for record in records])


def test_records_that_share_no_keys_stay_small():
    data = table([{f"key {i}": i} for i in range(30_000)])
    assert np.nansum(data.column("key 29999").values) == 29_999


@pytest.mark.parametrize(
    ("data", "code", "pointer"),
    [
        (b'{"x": [1, [2], 3]}', "invalid_value", "/data/x/1"),
        (b'[{"x": 1}, {"x": {"a": 1}}]', "invalid_value", "/data/1/x"),
        (b'{"x": [1, 1e999]}', "invalid_value", "/data/x"),
        (b'{"x": [1, 1e200]}', "invalid_value", "/data/x/1"),
        (b'{"x": ["\xff"]}', "invalid_json", "/data/x"),
        (b'{"x": 1}', "invalid_request", "/data/x"),
        (b"[1, 2]", "invalid_request", "/data"),
        (b'"x"', "invalid_request", "/data"),
        (b"[]", "unknown_column", None),
    ],
)
def test_malformed_data(data, code, pointer):
    with pytest.raises(RefusalError) as caught:
        table(data).column("x")
    assert (caught.value.code, caught.value.pointer) == (code, pointer)


def test_a_declared_value_must_fit_a_float():
    with pytest.raises(ValidationError):
        Variable(missing=[10**400])


def test_only_used_columns_are_checked_and_counted():
    data = table({"junk": [[1]], "x": [1, 2], "y": [3, 4], "short": [1]})
    with budget.account(budget.Limits(max_cells=2)):
        assert len(data.complete(["x"])) == 2
        with pytest.raises(RefusalError, match="max_cells"):
            data.column("y")
    with pytest.raises(RefusalError, match="same length"):
        data.column("short")


def test_levels_are_taken_after_rows_are_dropped():
    data = table({"y": [None, 1, 2, 3, 4], "g": ["a", "b", "c", "b", "d"]}, [4])
    frame = data.complete(["y", "g"])
    assert (frame.rows.tolist(), frame.columns["g"].labels) == ([1, 2, 3], ("b", "c"))
    assert codes(data) == ["rows_dropped", "unused_level"]
    assert vars(data.sample(frame.rows)) == {
        "n_total": 5,
        "n_used": 3,
        "n_dropped": 2,
        "dropped_rows": [0, 4],
    }
    kept = data.view().complete(["y", "g"], keep=np.array([True, True, False, True]))
    assert (kept.rows.tolist(), kept.columns["g"].labels) == ([1, 3], ("b",))


def test_a_part_keeps_the_levels_of_the_whole():
    data = table({"y": [1, 2, None, 4, 5], "g": ["a", "b", "c", "c", "c"]})
    part = data.view(np.array([2, 3, 4]))
    frame = part.complete(["y", "g"])
    assert frame.is_part
    assert (frame.columns["g"].labels, frame.columns["g"].codes.tolist()) == (tuple("abc"), [2, 2])
    assert part.sample(frame.rows).dropped_rows == [2]
    other = data.view(np.array([0, 1]))
    other.complete(["y", "g"])
    assert (codes(part), codes(other)) == (["rows_dropped"], [])


def test_an_excluded_row_must_exist():
    with pytest.raises(RefusalError) as caught:
        table({"x": [1, 2]}, [0, 2]).column("x")
    assert caught.value.pointer == "/exclude_rows/1"
