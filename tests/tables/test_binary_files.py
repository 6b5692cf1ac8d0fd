"""Workbooks, SPSS, Stata, Parquet, Arrow and JSON files."""

import io
import json
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from betahat.core import budget
from tests.support import assert_close, call, dataset, pluck
from tests.uploads import guesses, read, refused_upload, upload


def written(write, **options):
    write(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


@pytest.fixture
def labelled(tmp_path):
    def write(kind, data, **options):
        getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(data), tmp_path / "file", **options)
        return (tmp_path / "file").read_bytes()

    return write


FORMATS = {
    "csv": lambda frame, _: frame.write_csv(),
    "csv2": lambda frame, _: frame.write_csv(separator=";", decimal_comma=True),
    "tsv": lambda frame, _: frame.write_csv(separator="\t", null_value="NA"),
    "xlsx": lambda frame, _: workbook(data=[frame.columns, *frame.rows()]),
    "sav": lambda frame, write: write("sav", frame.to_dict(as_series=False)),
    "zsav": lambda frame, write: write("sav", frame.to_dict(as_series=False), compress=True),
    "dta": lambda frame, write: write("dta", frame.to_dict(as_series=False)),
    "parquet": lambda frame, _: written(frame.write_parquet),
    "parquet from pandas": lambda frame, _: written(frame.to_pandas()[::-1][::-1].to_parquet),
    "arrow": lambda frame, _: written(frame.write_ipc, compression="zstd"),
    "feather": lambda frame, _: written(frame.to_pandas().to_feather),
    "arrow stream": lambda frame, _: written(frame.write_ipc_stream),
    "json records": lambda frame, _: frame.write_json(),
    "json lines": lambda frame, _: frame.write_ndjson(),
    "json columns": lambda f, _: json.dumps(f.to_dict(as_series=False), default=str, indent=1),
}


@pytest.fixture(scope="module")
def air():
    columns = dataset("airquality")
    days = zip(columns["Month"], columns["Day"], strict=True)
    return pl.DataFrame(
        {
            "ozone": pl.Series(columns["Ozone"], dtype=pl.Float64),
            "wind": pl.Series(columns["Wind"], dtype=pl.Float64, strict=False),
            "heat": ["heiß" if degrees > 80 else "mild" for degrees in columns["Temp"]],
            "day": [date(1973, month, day) for month, day in days],
        }
    )


@pytest.mark.parametrize("kind", FORMATS)
def test_one_table_gives_the_same_coefficients_in_every_format(air, labelled, kind):
    content = FORMATS[kind](air, labelled)
    model = "ozone ~ wind + heat + day"
    expected = call("regression/linear", data=json.loads(air.write_json()), model=model)
    reply = upload("regression/linear", content, model=model)
    for block in ("coefficients", "sample", "inputs"):
        assert reply[block] == expected[block]
    back = read(content)
    again = call("regression/linear", data=back["data"], variables=back["variables"], model=model)
    assert again["coefficients"] == expected["coefficients"]


@pytest.mark.parametrize("kind", ["xlsx", "sav", "zsav", "dta", "parquet", "arrow", "json records"])
def test_a_file_that_is_cut_short_is_refused(air, labelled, kind):
    content = FORMATS[kind](air, labelled)
    for share in (0.02, 0.5):
        assert refused_upload(content[: int(len(content) * share)]).code == "unreadable_file"


class TestWorkbooks:
    ROWS = (["x", "y"], [1, 1.5e-12], [2, 4])

    def test_the_first_sheet_with_a_table_is_read(self):
        content = workbook(
            empty=[], cover=[["Read me"], ["first"]], data=self.ROWS, more=[["z"], [1]]
        )
        reply = read(content)
        assert reply["data"] == {"x": [1, 2], "y": [1.5e-12, 4]}
        assert "'data'" in guesses(reply)
        for sheet in ("more", 3):
            assert read(content, file={"sheet": sheet})["data"] == {"z": [1]}
        assert "Did you mean 'more'" in refused_upload(content, file={"sheet": "mor"}).detail
        assert "empty" in refused_upload(content, file={"sheet": 0}).detail

    def test_cells_of_every_kind(self):
        rows = [
            [None, "Title"],
            [],
            [None, "n", "when", "flag", "code", "region", 2020],
            [None, 1, date(2026, 1, 2), True, "007", "NA", 1],
            [],
            [None, "2,5", datetime(2026, 1, 3, 12), False, "010", "EU", "NA"],
            [None, "Total", None, None, None, None, 1],
        ]
        assert read(workbook(data=rows))["data"] == {
            "n": [1, 2.5],
            "when": ["2026-01-02", "2026-01-03T12:00:00"],
            "flag": [True, False],
            "code": ["007", "010"],
            "region": ["NA", "EU"],
            "2020": [1, None],
        }

    def test_errors_are_not_numbers(self):
        buffer = io.BytesIO()
        with xlsxwriter.Workbook(buffer) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["y", 1, 2, 3])
            sheet.write_formula(4, 0, "=NA()", None, "#N/A")
            sheet.write_formula(5, 0, "=1/0", None, "#DIV/0!")
        problem = refused_upload(buffer.getvalue(), "t-test", outcome="y")
        assert problem.code == "mixed_column"
        assert "#DIV/0!" in problem.detail

    def test_a_sparse_sheet_is_refused_before_it_is_laid_out(self):
        content = workbook(data={0: ["x"], 1_000_000: [None] * 16_000 + [1]})
        assert "max_cells" in refused_upload(content).detail

    def test_another_archive_is_named(self):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("data.csv", "x\n1\n")
        assert "zip archive" in refused_upload(buffer.getvalue()).detail


class TestValueLabels:
    @pytest.fixture
    def survey(self, labelled):
        return labelled(
            "sav",
            {"y": [1, 2, 4, 7, -99, 3], "arm": [2, 1, 2, 1, 1, 9], "scale": [1, 4, 7, 2, 3, 5]},
            variable_value_labels={
                "arm": {2: "Active", 1: "Placebo", 9: "Refused"},
                "scale": {1: "Never", 7: "Always"},
                "y": {-99: "Lost"},
            },
            missing_ranges={"y": [{"lo": -100, "hi": -90}], "arm": [9]},
        )

    def test_labels_that_cover_every_value_become_levels(self, survey):
        reply = read(survey)
        assert (reply["data"]["y"][4], reply["data"]["arm"][5]) == (None, None)
        assert list(reply["variables"]) == ["arm"]
        assert_close(reply["variables"]["arm"], {"levels": [1, 2], "labels": ["Placebo", "Active"]})
        assert pluck(reply["warnings"], "columns") == [["arm"]]

    @pytest.mark.parametrize(
        ("declared", "term"),
        [
            ({}, "arm[Active]"),
            ({"reference": "Active"}, "arm[Placebo]"),
            ({"levels": [2, 1]}, "arm[Placebo]"),
            ({"levels": ["Active", "Placebo"]}, "arm[Placebo]"),
            ({"labels": ["a", "b"]}, "arm[b]"),
            ({"type": "numeric"}, "arm"),
        ],
    )
    def test_the_request_overrides_them(self, survey, declared, term):
        reply = upload("regression/linear", survey, model="y ~ arm", variables={"arm": declared})
        assert reply["coefficients"][1]["term"] == term

    def test_a_missing_code_in_the_request_can_complete_the_cover(self, labelled):
        content = labelled("dta", {"g": [1, 2, 8]}, variable_value_labels={"g": {1: "a", 2: "a"}})
        assert read(content)["variables"] == {}
        reply = read(content, variables={"g": {"missing": [8]}})
        assert reply["variables"]["g"]["labels"] == ["a (1)", "a (2)"]

    def test_the_reply_is_itself_a_file(self, survey):
        first = read(survey)
        second = read(json.dumps(first))
        assert (second["data"], second["variables"]) == (first["data"], first["variables"])

    def test_a_variable_without_a_name(self, labelled):
        content = labelled("dta", {"abcd": [1.0]}).replace(b"abcd", b"\0\0\0\0")
        assert refused_upload(content).code == "unreadable_file"

    def test_statas_lettered_missing_values(self, labelled):
        content = labelled("dta", {"x": [1.0, "a", 2.0]}, missing_user_values={"x": ["a"]})
        assert read(content)["data"] == {"x": [1, None, 2]}

    @pytest.mark.parametrize("kind", ["sav", "dta"])
    def test_times(self, labelled, kind):
        content = labelled(kind, {"t": [datetime(2026, 1, 2, 3, 4, 5), None]})
        assert read(content)["data"] == {"t": ["2026-01-02T03:04:05", None]}


def test_columnar_types():
    frame = pl.DataFrame(
        {
            "^flag.*$": [True, None],
            "*": [Decimal("1.25"), None],
            "size": pl.Series(["large", "small"], dtype=pl.Enum(["small", "large"])),
            "kind": pl.Series(["b", None], dtype=pl.Categorical),
            "at": pl.Series([datetime(2026, 1, 1, 1), None]).dt.replace_time_zone("Europe/Paris"),
            "id": [2**60 + 1, 2**60],
        }
    )
    reply = read(written(frame.write_ipc))
    assert reply["data"] == {
        "^flag.*$": [True, None],
        "*": [1.25, None],
        "size": ["large", "small"],
        "kind": ["b", None],
        "at": ["2026-01-01", None],
        "id": [str(2**60 + 1), str(2**60)],
    }
    assert reply["variables"]["size"]["levels"] == ["small", "large"]


def test_a_nested_column_is_refused_only_if_it_is_used():
    content = written(pl.DataFrame({"y": [1, 2, 6], "tags": [[1], [2], []]}).write_parquet)
    assert upload("t-test", content, outcome="y")["estimate"] == 3
    assert refused_upload(content).code == "invalid_value"


@pytest.mark.parametrize("kind", ["xlsx", "zsav", "parquet", "arrow", "feather"])
def test_limits_apply_after_decompression(labelled, kind):
    frame = pl.DataFrame({"text": [f"{i}" + "a" * 200 for i in range(2000)]})
    content = FORMATS[kind](frame, labelled)
    assert len(content) < 100_000
    with budget.account(budget.Limits(max_body_bytes=100_000)):
        problem = refused_upload(content)
    assert (problem.code, "decompressed" in problem.detail) == ("too_much_work", True)


def test_rows_that_pack_to_nothing_count_as_cells():
    content = written(pl.DataFrame({"y": pl.zeros(200_000, eager=True)}).write_parquet)
    with budget.account(budget.Limits(max_cells=100_000)):
        assert "max_cells" in refused_upload(content, "t-test", outcome="y").detail
