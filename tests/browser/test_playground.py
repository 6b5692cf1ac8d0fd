import json
import subprocess

import pytest
from playwright.sync_api import expect

from betahat_schemas.analyses import ANALYSES
from tests.servers import serving
from tests.support import dataset

pytestmark = pytest.mark.browser

MARKUP = "</script><b>x"
CARS = dataset("mtcars")
ROWS = zip(CARS["mpg"], CARS["wt"], [MARKUP, "it's `b`"] * 16, strict=True)
AWKWARD_FILE = f"y,{MARKUP},it's a.b\n" + "".join(f"{y},{x},{g}\n" for y, x, g in ROWS)

#: What to enter for each analysis of the cars, by field. Others are complete as they appear.
ENTRIES = {
    "regression/linear": {"model": "mpg ~ weight * horsepower + transmission"},
    "regression/logistic": {"model": "transmission ~ mpg", "event": "manual"},
    "regression/robust": {"model": "mpg ~ weight"},
    "regression/linear/compare": {"models": "mpg ~ weight\n~ . + horsepower"},
    "regression/logistic/compare": {"models": "transmission ~ 1\n~ . + mpg", "event": "manual"},
    "marginal-means": {"of": ["transmission"]},
    "slopes": {"of": ["weight"], "by": ["horsepower"]},
    "hypotheses": {"hypotheses": "weight < 0"},
    "describe": {"by": ["transmission"]},
    "t-test": {"outcome": "mpg", "group": "transmission"},
    "sample": {"n": "3"},
    "bayes/mean": {"outcome": "mpg", "prior": "normal prior", "prior/mean": "20", "prior/sd": "3"},
    "bayes/t-test": {"groups": '[{"mean": 1, "sd": 2, "n": 30}]'},
    "bayes/correlation": {"x": "mpg", "y": "weight"},
    "bayes/regression": {"model": "mpg ~ weight + horsepower"},
    "bayes/hypotheses": {"hypotheses": "weight < 0\nweight > 0"},
}
for family in ("regression/linear", "regression/logistic"):
    for tool in ("stepwise", "cross-validate", "outliers"):
        ENTRIES[f"{family}/{tool}"] = ENTRIES[family]


def field(page, name):
    return page.locator(f"[data-pointer='/{name}']")


def enter(page, entries):
    for name, value in entries.items():
        control = field(page, name).locator("input, select, textarea").first
        if not control.is_visible():
            page.get_by_text("More options").click()
        if isinstance(value, list):
            for column in value:
                field(page, name).get_by_label(column, exact=True).check()
        elif control.evaluate("node => node.tagName") == "SELECT":
            control.select_option(label=value)
        else:
            control.fill(value)


def settle(page):
    """Waits for the request, and then for its plots."""
    expect(page.locator("#result[aria-busy]")).to_have_count(0)
    expect(page.locator("#result figure:not(:has(svg.marks .role-title))")).to_have_count(0)


def run(page):
    page.get_by_role("button", name="Run", exact=True).click()
    settle(page)


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.fixture
def playground(page, server_url):
    page.goto(server_url)
    expect(page.locator("#result h2")).to_have_text("Linear regression")
    settle(page)
    return page


def upload(page, path, content):
    path.write_text(content)
    page.locator("#file").set_input_files(path)
    settle(page)


def test_it_opens_on_a_worked_example(playground):
    result = playground.locator("#result")
    expect(result.locator(".apa")).to_contain_text("R² = .83")
    expect(result.get_by_role("region", name="Coefficients")).to_contain_text("-3.786")
    expect(result.locator(".verdicts")).to_contain_text("Collinearity: ok")
    result.locator("figure .mark-symbol.role-mark path").nth(19).hover()
    expect(playground.locator("#vg-tooltip-element")).to_contain_text("Row19")


@pytest.mark.parametrize("name", ["births.csv", "air.csv", "teeth.csv"])
def test_each_example_runs_on_a_phone(playground, name):
    playground.set_viewport_size({"width": 360, "height": 740})
    playground.get_by_label("Or pick an example").select_option(name)
    settle(playground)
    expect(playground.locator("#curl")).to_contain_text(name)
    expect(playground.locator("#result figure svg").first).to_be_visible()
    assert not overflows(playground)


def test_every_analysis_runs(playground):
    for path, spec in ANALYSES.items():
        if "fitted_model" in spec.model_fields and "last fit, mpg ~ weight" not in (
            playground.locator("#about").inner_text()
        ):
            playground.locator("#analysis").select_option("regression/linear")
            enter(playground, ENTRIES["regression/linear"])
            run(playground)
        playground.locator("#analysis").select_option(path)
        enter(playground, ENTRIES.get(path, {}))
        run(playground)
        assert playground.locator(".error").all_inner_texts() == [], path
        expect(playground.locator("#curl")).to_contain_text(f"/v1/{path}'")
        shown = playground.locator("#result").inner_text()
        assert not any(slip in shown for slip in ("[object", "NaN", "undefined,")), path


def test_awkward_names_stay_text_in_the_page_its_curl_and_its_report(playground, tmp_path):
    page = playground
    upload(page, tmp_path / "it's; <i>a,b.csv", AWKWARD_FILE)
    page.get_by_label("Outcome").select_option("y")
    for name in (MARKUP, "it's a.b"):
        page.get_by_role("group", name="Predictors").get_by_label(name).check()
    run(page)
    expect(page.get_by_role("region", name="Coefficients")).to_contain_text(MARKUP)
    expect(page.locator("figure").first).to_contain_text(MARKUP)
    assert page.locator("main b:not([aria-hidden]), main i, main script").count() == 0

    page.get_by_role("button", name="Copy as curl").click()
    command = page.evaluate("navigator.clipboard.readText()")
    output = subprocess.run(["sh", "-c", command], cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(output.stdout)["text"]["apa"] == page.locator(".apa").inner_text()

    with page.expect_download() as download:
        page.get_by_role("button", name="Download report").click()
    download.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text("it's; <i>a,b.csv")
    expect(page.locator("table").first).to_contain_text(MARKUP)
    expect(page.locator("figure svg").first).to_contain_text(MARKUP)
    assert page.locator("b, script").count() == 0
    page.set_viewport_size({"width": 360, "height": 740})
    assert not overflows(page)
    assert page.pdf().startswith(b"%PDF")


def test_dates_are_shown_as_dates(playground):
    playground.get_by_label("Or pick an example").select_option("air.csv")
    settle(playground)
    playground.locator("#analysis").select_option("describe")
    run(playground)
    expect(playground.get_by_role("region", name="Numeric")).to_contain_text("1973-09-30")


def test_a_dropped_file_is_opened(playground):
    transfer = playground.evaluate_handle(
        "() => { const t = new DataTransfer(); t.items.add(new File(['a,b\\n1,2'], 'x.csv'));"
        " return t }"
    )
    playground.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
    expect(playground.locator("#dataset")).to_contain_text("x.csv: 1 rows, 2 columns")


def test_errors_stand_beside_their_fields(playground, tmp_path):
    page = playground
    enter(page, {"model": "mpg ~ wieght"})
    run(page)
    expect(field(page, "model").get_by_role("alert")).to_contain_text("Did you mean 'weight'?")
    model = page.get_by_label("Model", exact=True)
    expect(model).to_be_focused()
    assert model.evaluate("input => input.selectionStart") == 6

    enter(page, {"model": "mpg ~ weight", "bootstrap": "yes", "bootstrap/replicates": "many"})
    page.get_by_text("More options").click()
    run(page)
    expect(field(page, "bootstrap/replicates").get_by_role("alert")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(1)

    (tmp_path / "old.csv").write_bytes("é,b\n1,2\n".encode("cp1252"))
    page.locator("#file").set_input_files(tmp_path / "old.csv")
    expect(page.get_by_role("alert")).to_contain_text("encoding")
    if not page.get_by_label("Encoding").is_visible():
        page.get_by_text("How to read the file").click()
    page.get_by_label("Encoding").fill("cp1252")
    page.keyboard.press("Enter")
    expect(page.get_by_role("group", name="Predictors")).to_contain_text("é")


def test_the_keyboard_alone_runs_an_analysis(playground):
    page, keyboard = playground, playground.keyboard
    target = page.get_by_role("group", name="Predictors").get_by_label("horsepower")
    passed = []
    while not target.evaluate("node => node === document.activeElement") and len(passed) < 20:
        keyboard.press("Tab")
        passed.append(page.evaluate("document.activeElement.id"))
    assert {"file", "example", "analysis"} <= set(passed)
    keyboard.press("Space")
    keyboard.press("Enter")
    expect(page.get_by_role("region", name="Coefficients")).to_contain_text("horsepower")
    expect(page.locator("#result")).to_be_focused()
    keyboard.press("Tab")
    expect(page.get_by_role("button", name="Copy as curl")).to_be_focused()


def test_long_work_shows_progress_and_can_be_cancelled(playground):
    held = []
    playground.route("**/v1/regression/linear", lambda route: held.append(route))
    playground.get_by_role("button", name="Run", exact=True).click()
    expect(playground.get_by_role("progressbar")).to_be_visible()
    expect(playground.locator("#status")).to_contain_text("Working…")
    playground.get_by_role("button", name="Cancel").click()
    expect(playground.locator("#status")).to_have_text("Cancelled.")
    expect(playground.get_by_role("progressbar")).to_be_hidden()
    held[0].abort()


def test_a_service_with_keys_asks_for_one(page):
    key = "a-key-for-this-test-only"
    with serving(workers=1, api_keys=key) as server:
        page.goto(server.url)
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.locator("#curl")).to_contain_text("Bearer $BETAHAT_KEY")
        assert key not in page.locator("#curl").text_content()
        settle(page)
