"""CSV and its like, as people and programs really write them."""

import numpy as np
import pytest

from betahat.tables.files import delimited
from tests.uploads import guesses, read, refused_upload, upload

CLEAN = {
    "x": [1, 2, 3, 1200],
    "y": [2.5, None, -4.25, 1234.5],
    "g": ["Köln", "Zürich", "Köln", "Zürich"],
}
BODY = "1,2.5,Köln\n2,NA,Zürich\n3,-4.25,Köln\n1200,1234.5,Zürich\n"
PLAIN = "x,y,g\n" + BODY
GERMAN = PLAIN.replace(",", ";").replace(".", ",")


def each_line(pattern, text=PLAIN):
    return "".join(pattern.format(line, i=i or "") for i, line in enumerate(text.splitlines()))


#: A layout, and a word of the guess that must be reported.
LAYOUTS = {
    "plain": (PLAIN, None),
    "byte-order mark and CRLF": ("\ufeff" + PLAIN.replace("\n", "\r\n"), None),
    "CR": (PLAIN.replace("\n", "\r"), None),
    "no last line end": (PLAIN.rstrip(), None),
    "all quoted": (each_line('"{}"\n').replace(",", '","'), None),
    "spaces": (PLAIN.replace(",", " , "), None),
    "blank rows": ("\n" + PLAIN.replace("\n3", "\n\n,,\n  \n3") + ",,\n\n", None),
    "trailing delimiter": (each_line("{},\n"), None),
    "trailing delimiter in the body": ("x,y,g\n" + each_line("{},\n", BODY), None),
    "leading empty column": (each_line(",{}\n"), None),
    "sep line": ("sep=|\r\n" + PLAIN.replace(",", "|"), None),
    "tabs": (PLAIN.replace(",", "\t"), "delimiter"),
    "spaces as delimiter": (PLAIN.replace(",", " "), "delimiter"),
    "semicolons": (GERMAN, "decimal mark"),
    "semicolons with points": (PLAIN.replace(",", ";"), "delimiter"),
    "thousands points": (GERMAN.replace("1200;1234", "1.200;1.234"), "'1.200' was read as 1200"),
    "thousands spaces": (GERMAN.replace("1200;1234", "1\u202f200;1 234"), "read as 1200"),
    "thousands commas": (PLAIN.replace("1200,1234.5", '"1,200","1,234.5"'), "read as 1200"),
    "currency": (PLAIN.replace("2.5", "$2.50").replace("-4", "−$4"), "read as 2.50"),
    "null": (PLAIN.replace("NA", "NULL"), "missing"),
    "title": ("Pilot study, spring; final\n\n" + PLAIN, "Row 2"),
    "padded title": ("Pilot study,,\n,,\n" + PLAIN, "Row 2"),
    "metadata": ("Exported,2026-01-01\nRows,4\n" + PLAIN, "Row 2"),
    "group names": ("Measures,,Place\n" + PLAIN, "Row 1"),
    "units": ("x,y,g\nkg,cm,\n" + BODY, "units"),
    "Qualtrics": (
        'x,y,g\n"Age, in\nyears",Score,City\n' + '"{""ImportId"":""Q""}",' * 2 + "z\n" + BODY,
        "Skipped 2",
    ),
    "R's write.csv": (each_line('"{i}",{}\n'), "row names"),
    "R's write.table": (each_line("{i}\t{}\n", PLAIN.replace(",", "\t"))[1:], "row names"),
    "total and note": (PLAIN + "Total,1232.75,\n\nSource: made up,,\n", "'Total'"),
}


@pytest.mark.parametrize(("text", "guess"), LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_reads_as_the_clean_table(text, guess):
    reply = read(text)
    assert reply["data"] == CLEAN
    assert guess in guesses(reply) if guess else reply["warnings"] == []


@pytest.mark.parametrize("name", LAYOUTS)
def test_long_files_read_as_short_ones_do(monkeypatch, name):
    text = LAYOUTS[name][0]
    start = text.index("\n", text.index("Köln")) + 1 if "\n" in text else 0
    row = text[start : text.index("\n", start) + 1] if start else ""
    if "R's" not in name:
        text = text[:start] + row * 300 + text[start:]
    short = read(text)
    monkeypatch.setattr(delimited, "BULK", 4000)
    assert read(text) == short


def test_a_file_of_many_short_lines_is_read_whole_from_a_late_header():
    text = "note\n" * 9000 + "x,g\n" + "1.5,a\n,\n" * 10_000 + "2.5,b\n"
    data = read(text, file={"header_row": 9000})["data"]
    assert data == {"x": [1.5] * 10_000 + [2.5], "g": ["a"] * 10_000 + ["b"]}


@pytest.mark.parametrize("bulk", [2**19, 1500])
class TestPastTheSample:
    """What only a late row shows."""

    START = "x,y,g\n" + "1,2.5,a\n" * 400

    @pytest.fixture(autouse=True)
    def _threshold(self, monkeypatch, bulk):
        monkeypatch.setattr(delimited, "BULK", bulk)

    def last(self, row):
        return [values[-1] for values in read(self.START + row)["data"].values()]

    def test_values(self):
        assert self.last("NA,NA,NA\n") == [None, None, None]
        assert self.last("007,,NA\n") == ["007", None, None]
        assert self.last(',.,"NA"\n') == [None, None, "NA"]
        assert self.last('"1,200",1e-3,"two\n\nlines, ""NA"""\n') == [
            1200,
            1e-3,
            'two\n\nlines, "NA"',
        ]
        assert self.last('1,2,5" disk\n') == [1, 2, '5" disk']

    def test_an_unusual_word_for_missing_is_reported(self):
        reply = read(self.START + "NULL, n/a ,a\n")
        assert (reply["data"]["x"][-1], reply["data"]["y"][-1]) == (None, None)
        assert "'NULL'" in guesses(reply)

    def test_another_encoding_names_the_option(self):
        content = (self.START + "1,2,Köln\n" + "1,2,a\n" * 12_000).encode("cp1252")
        assert "file.encoding" in refused_upload(content).detail

    def test_a_stray_word_names_its_row(self):
        problem = refused_upload(self.START + "\n1,oops,a\n", "t-test", outcome="y")
        assert (problem.code, problem.errors[0].row) == ("mixed_column", 400)

    def test_a_row_that_is_too_long_names_its_line(self):
        problem = refused_upload(self.START + "1,2,5,a\n1,2,a\n", "t-test", outcome="y")
        assert "Line 402" in problem.detail

    def test_an_open_quote_names_its_line(self):
        problem = refused_upload(self.START + '1,2,"a\n1,2,a\n', "t-test", outcome="y")
        assert "Line 402" in problem.detail


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("Title\n\nx\n1\n2\n", {"x": [1, 2]}),
        ("name\nAnn Lee\nBo Chen\n", {"name": ["Ann Lee", "Bo Chen"]}),
        ("By,Ann\n\nx,y\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("id,2019,2020\na,5,3\nb,1,2\n", {"id": ["a", "b"], "2019": [5, 1], "2020": [3, 2]}),
        (
            "a,b\nTRUE,N/A\nfalse,None\nNA,x\n",
            {"a": [True, False, None], "b": ["N/A", "None", "x"]},
        ),
        ("x,,y\n1,a,2\n3,b,4\n", {"x": [1, 3], "column_2": ["a", "b"], "y": [2, 4]}),
        ("g,y\na,1\nb,2\nc,\n", {"g": ["a", "b", "c"], "y": [1, 2, None]}),
        ("x,y\n", {"x": [], "y": []}),
        ("id,y\n9007199254740993,1\n1,2\n", {"id": ["9007199254740993", "1"], "y": [1, 2]}),
        ("p,y\n$1,1\n€2,2\n", {"p": ["$1", "€2"], "y": [1, 2]}),
        ("x;y\n1,5;2.5\n2,5;3.125\n", {"x": [1.5, 2.5], "y": [2.5, 3.125]}),
        ("d;y\n01.02.2026;1.5\n13.02.2026;2\n", {"d": ["01.02.2026", "13.02.2026"], "y": [1.5, 2]}),
    ],
)
def test_small_tables(text, data):
    assert read(text)["data"] == data


@pytest.mark.parametrize(
    ("content", "option", "data"),
    [
        ("x;y\n1.234;1\n5.678;2\n", {"decimal": ","}, {"x": [1234, 5678], "y": [1, 2]}),
        ("x\ty\n1,234\t1\n5,678\t2\n", {"decimal": ","}, {"x": [1.234, 5.678], "y": [1, 2]}),
        ("g\nKöln\n".encode("cp1252"), {"encoding": "cp1252"}, {"g": ["Köln"]}),
        ("g\nKöln\n".encode("utf-16"), {"encoding": "utf-16"}, {"g": ["Köln"]}),
        ("5,3\n1,2\n", {"header_row": 0}, {"5": [1], "3": [2]}),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(content, option, data):
    problem = refused_upload(content)
    assert problem.code == "unreadable_file"
    assert f"file.{next(iter(option))}" in problem.detail
    assert read(content, file=option)["data"] == data


def test_options_override_guesses():
    reply = read("a;b,c\nx;y,z\n1;2,3\n", file={"delimiter": ",", "header_row": 1})
    assert reply["data"] == {"x;y": ["1;2"], "z": [3]}
    assert reply["warnings"] == []


@pytest.mark.parametrize(
    ("content", "file", "word"),
    [
        ("", {}, "empty"),
        (" \n,,\n", {}, "empty"),
        ("x,y\n1,2,5\n2,3,1\n", {}, "Line 2"),
        (PLAIN, {"header_row": 99}, "header_row"),
        (PLAIN, {"encoding": "klingon"}, "encoding"),
        (PLAIN, {"encoding": "hex"}, "encoding"),
        (PLAIN.replace("ö", "").replace("ü", "").encode("utf-16-le"), {}, "encoding"),
        (b"\xd0\xcf\x11\xe0", {}, ".xls"),
    ],
)
def test_unreadable_files(content, file, word):
    problem = refused_upload(content, file=file)
    assert problem.code == "unreadable_file"
    assert word in problem.detail


def test_a_column_that_is_not_used_is_no_reason_to_refuse_or_warn():
    text = "y;a;a;odd;cost\n1;1;1;1.234;$5\n2;1;1;5.678;$6\n6;1;1;1.234;$7\n"
    reply = upload("t-test", text, outcome="y")
    assert reply["estimate"] == 3
    assert "cost" not in guesses(reply)
    assert "more than one" in refused_upload(text, "t-test", outcome="a").detail


@pytest.mark.parametrize("rows", [50, 40_000])
def test_numbers_keep_every_digit(rows):
    values = (
        np.random.default_rng(2).normal(size=rows) * 10.0 ** (np.arange(rows) % 40 - 20)
    ).tolist()
    assert read("x\n" + "\n".join(map(repr, values)))["data"]["x"] == values
