"""Hypothesis strategies for what the service parses: nearly right text, and any text."""

import io
import json

import polars
import pyreadstat
import xlsxwriter
from hypothesis import strategies as st

from betahat_schemas.operations import OPERATIONS

DATA = {
    "y": [3.1, 4.0, 2.2, 5.9, 4.4, 6.8, 5.0, 8.3, 7.7, 9.1, 6.6, 10.2],
    "x": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12],
    "z": [0.5, -1, 2, 0, 3, -2, 1, 4, None, 2.5, 0, 1],
    "g": list("abcabcabcabc"),
    "a b": [True, False] * 6,
}
FUNCTIONS = "log log2 log10 log1p sqrt exp abs center scale factor I poly ns winsorize".split()  # noqa: SIM905
NUMBERS = st.sampled_from(["0", "1", "2", "3", "0.5", "-1", "99", "1e308", "1e999", "9" * 5000])
CELLS = (
    st.sampled_from(["", "NA", ".", "1,5", "1.234,5", "1,234", "007", "1e999", "inf", "nan", '"'])
    | st.sampled_from(["2024-01-31", "01/02/2024", "2024-13-01T25:00Z", "Male", "male", "TRUE"])
    | st.integers().map(str)
    | st.floats().map(str)
    | st.text(max_size=5)
)


def expressions(atoms, operators, functions=()):
    def grow(inner):
        binary = st.tuples(inner, st.sampled_from(operators), inner).map(" ".join)
        forms = [binary, binary, inner.map("({})".format), inner.map("-{}".format)]
        if functions:
            rest = st.just("") | NUMBERS.map(", {}".format) | NUMBERS.map(", {}, raw = TRUE".format)
            forms.append(st.builds("{}({}{})".format, st.sampled_from(functions), inner, rest))
        return st.one_of(forms)

    return st.recursive(atoms, grow, max_leaves=8)


def damaged(valid, junk):
    """Valid text or bytes, or the same with a stretch replaced by junk."""

    def splice(whole, at, length, patch):
        start = int(at * len(whole))
        return whole[:start] + patch + whole[start + (len(patch) if length is None else length) :]

    lengths = st.none() | st.integers(0, 3) | st.just(10**6)
    return valid | st.builds(splice, valid, st.floats(0, 1), lengths, junk)


JUNK = st.text("()[]`~+-*:^&=<>,. \n\\'\"", max_size=3) | st.text(max_size=3) | st.just("(" * 2000)


def formulas():
    names = st.sampled_from(["x", "z", "g", "x", "z", "g", "`a b`", "y", "."])
    side = expressions(st.one_of(names, names, NUMBERS), "+++**:-^/", FUNCTIONS)
    texts = damaged(st.builds("{} ~ {}".format, st.just("y") | side, side), JUNK)
    return texts.map(lambda text: ("regression/linear", {"json": {"data": DATA, "model": text}}))


def hypotheses(server):
    fit = server.post(
        "regression/linear", data=DATA, model="y ~ x * g + z", include=["fitted_model"]
    )
    names = st.sampled_from([row["term"] for row in fit.json()["coefficients"]])
    side = expressions(st.one_of(names, names, NUMBERS), "++--*/")
    comparison = st.tuples(side, st.sampled_from(["=", "=", ">", "<", "> x >"]), side).map(" ".join)
    texts = damaged(st.lists(comparison, min_size=1, max_size=3).map(" & ".join), JUNK)
    model = fit.json()["fitted_model"]
    return st.builds(
        lambda path, texts: (path, {"json": {"fitted_model": model, "hypotheses": texts}}),
        st.sampled_from([path for path in OPERATIONS if path.endswith("hypotheses")]),
        st.lists(texts, min_size=1, max_size=2),
    )


def json_tables():
    cell = st.none() | st.booleans() | st.integers() | st.floats() | CELLS | st.just([[1], {}])
    column = st.lists(cell, max_size=5) | st.lists(CELLS, min_size=3, max_size=3)
    name = st.sampled_from(["x", "y", ""]) | st.text(max_size=3)
    data = st.dictionaries(name, column | cell) | st.lists(st.dictionaries(name, cell) | cell)
    text = data.map(lambda data: json.dumps({"data": data}).encode())
    patches = st.binary(max_size=2) | st.sampled_from([b"\\ud800", b"e999", b"[" * 2000])
    return damaged(text, patches).map(lambda body: ("describe", {"content": body}))


def uploads(folder):
    def lines(width):
        return st.lists(st.lists(CELLS, min_size=width, max_size=width), max_size=6)

    delimited = st.builds(
        lambda start, rows, between, end: (start + end.join(map(between.join, rows))).encode(),
        st.sampled_from(["", "", "\ufeff", "sep=;\n", "A title\n\n", "x,y\n"]),
        st.integers(1, 4).flatmap(lines),
        st.sampled_from(",;\t|"),
        st.sampled_from(["\n", "\r\n", "\r"]),
    )
    named = [("csv", delimited), *((kind, st.just(file)) for kind, file in _binary_files(folder))]
    files = [
        st.tuples(st.just(f"data.{kind}"), damaged(contents, st.binary(min_size=1, max_size=8)))
        for kind, contents in named
    ]
    return st.builds(
        lambda path, file: (path, {"files": {"data": file}}),
        st.sampled_from(["datasets/read", "describe"]),
        files[0] | st.one_of(files[1:]),
    )


def _binary_files(folder):
    frame = polars.DataFrame({name: DATA[name] for name in "yxzg"}, strict=False)
    frame.write_parquet(folder / "parquet")
    frame.write_ipc(folder / "arrow")
    pyreadstat.write_sav(frame.to_pandas(), folder / "sav", variable_value_labels={"x": {1: "low"}})
    pyreadstat.write_dta(frame.to_pandas(), folder / "dta")
    with xlsxwriter.Workbook(workbook := io.BytesIO()) as sheets:
        frame.write_excel(sheets)
    (folder / "xlsx").write_bytes(workbook.getvalue())
    return [(path.name, path.read_bytes()) for path in sorted(folder.iterdir())]


def requests(server, folder):
    """One strategy a parser. Each draws a path and the arguments of an httpx request."""
    return [formulas(), hypotheses(server), json_tables(), uploads(folder)]
