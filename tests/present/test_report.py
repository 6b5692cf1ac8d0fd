import json
from html.parser import HTMLParser

import httpx
import pytest

from betahat.analyses.requests import answer
from betahat_schemas.analyses import ANALYSES
from tests.present.drawing import AWKWARD
from tests.support import call, dataset, refusal

CARS = dataset("mtcars")
LINEAR = {"analysis": "regression/linear", "model": "mpg ~ wt + hp"}


class Page(HTMLParser):
    """A report's tags, its text, and its tables as rows of cells by their titles."""

    def __init__(self, **request):
        super().__init__()
        self.tags, self.attributes, self.text, self._tables, self._open = [], [], "", [], None
        self.html = answer("report", json.dumps(request).encode()).body.decode()
        self.feed(self.html)
        self.tables = {title[0].split(" ", 2)[2]: rows for title, *rows in self._tables}

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs
        if tag == "table":
            self._tables.append([])
        if tag in ("caption", "tr"):
            self._tables[-1].append([])
        if tag in ("caption", "th", "td"):
            self._open = self._tables[-1][-1]
            self._open.append("")

    def handle_endtag(self, tag):
        if tag in ("caption", "th", "td"):
            self._open = None

    def handle_data(self, data):
        self.text += data
        if self._open is not None:
            self._open[-1] += data


def test_a_regression_has_apa_tables_text_and_plots():
    page = Page(data=CARS, title="Fuel", analyses=[LINEAR])
    heads, _, weight, _ = page.tables["Coefficients"]
    assert heads == ["Term", "b", "SE", "95% CI", "β", "sr²", "t", "p"]
    assert weight == ["wt", "-3.88", "0.63", "[-5.17, -2.58]", "-0.63", ".22", "-6.13", "< .001"]
    assert page.tables["Model fit"][0][:2] == ["R²", "90% CI"]
    reply = call("regression/linear", data=CARS, model=LINEAR["model"], include=["text", "plots"])
    assert reply["text"]["summary"] in page.text
    assert page.tags.count("svg") == len(reply["plots"])
    assert "<i>F</i>(2, 29)" in page.html
    assert page.html == Page(data=CARS, title="Fuel", analyses=[LINEAR]).html


def test_a_logistic_models_tests_are_z_and_chi_squared():
    item = {"analysis": "regression/logistic/compare", "models": ["am ~ 1", "am ~ wt"]}
    tables = Page(data=CARS, analyses=[item]).tables
    assert {"z", "OR"} <= set(tables["Coefficients"][0])
    assert [row[:2] for row in tables["Steps"]] == [["Models", "χ²"], ["2 vs. 1", "24.05"]]


def test_correlations_come_as_a_triangle():
    item = {"analysis": "correlations", "columns": ["mpg", "wt", "hp"]}
    assert Page(data=CARS, analyses=[item]).tables["Correlation matrix"] == [
        ["Variable", "1", "2"],
        ["1. mpg", "", ""],
        ["2. wt", "-.87", ""],
        ["3. hp", "-.78", ".66"],
    ]


def test_open_intervals_and_dates_are_spelt_out():
    data = {"y": [1, 3, 2], "day": ["2024-01-01", "2024-01-03", "2024-01-08"]}
    test = {"analysis": "t-test", "outcome": "y", "alternative": "greater"}
    tables = Page(data=data, analyses=[test, {"analysis": "describe"}]).tables
    assert "[0.31, ∞)" in tables["Result"][1]
    assert {"2024-01-04", "2024-01-08"} <= set(tables["Descriptive statistics"][2])


def test_each_group_has_a_section_and_a_failure_spoils_no_other():
    good = {"analysis": "t-test", "id": "Level", "outcome": "mpg", "include": ["r_code"]}
    analyses = [good, LINEAR | {"model": "mpg ~ wtt"}, LINEAR | {"include": "text"}]
    page = Page(data=CARS, by=["am"], analyses=analyses)
    assert page.tags.count("h2") == 6
    assert "Level · t-test · am = 1" in page.text
    assert page.text.count("This analysis failed.") == 4
    assert "Did you mean 'wt'?" in page.text
    assert page.tags.count("pre") == 2


def test_a_callers_text_stays_text_and_nothing_is_loaded():
    y, x, g, *_ = AWKWARD
    data = {y: CARS["mpg"], x: CARS["wt"], g: (AWKWARD * 7)[:32], "by": ['"><img src=x>'] * 32}
    fit = {**LINEAR, "id": y, "model": {"outcome": y, "terms": [x, g]}, "include": ["r_code"]}
    analyses = [fit, {"analysis": "describe", "by": [g]}, {"analysis": "t-test", "outcome": y * 2}]
    page = Page(data=data, title="</title><b>{{ 7*7 }}", by=["by"], analyses=analyses)
    assert not {"b", "script", "img", "image", "iframe", "use"} & set(page.tags)
    assert "</title><b>{{ 7*7 }}" in page.text
    assert x in [row[0] for row in page.tables["Coefficients"]]
    assert g in page.tables["Descriptive statistics"][0]
    links = [value for name, value in page.attributes if name.endswith(("href", "src"))]
    assert all(link.startswith(("#", "data:")) for link in links)
    assert not [name for name, _ in page.attributes if name.startswith("on")]


@pytest.mark.parametrize("path", ANALYSES)
def test_every_analysis_is_written_up(path, monkeypatch):
    monkeypatch.setattr("vl_convert.vegalite_to_svg", lambda *_, **__: '<svg width="1"></svg>')
    item = {"analysis": path, **ANALYSES[path].example}
    shared = {"data": item.pop("data")} if "data" in item else {}
    page = Page(**shared, analyses=[item])
    assert page.tables
    cells = {cell for rows in page.tables.values() for row in rows for cell in row}
    assert not {"None", "nan"} & cells


def test_too_many_results_are_refused_before_any_is_computed():
    data = {"y": list(range(4000)), "id": [i // 2 for i in range(4000)]}
    problem = refusal("report", data=data, by=["id"], analyses=[{"analysis": "describe"}])
    assert (problem.code, problem.errors[0].pointer) == ("too_much_work", "/analyses")


def test_a_worker_draws_the_page(server_url):
    response = httpx.post(
        f"{server_url}/v1/report", json={"data": CARS, "analyses": [LINEAR]}, timeout=60
    )
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    assert "Normal Q-Q plot of residuals</text>" in response.text
