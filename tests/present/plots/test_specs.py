"""Every plot is a valid spec that draws, whatever the data's size and names."""

import numpy as np
import pytest

from betahat.present.plots.thinning import thinned
from betahat_schemas.analyses import ANALYSES
from betahat_schemas.effects.examples import CARS_MODEL
from betahat_schemas.explained import Explained
from betahat_schemas.plots import Plots
from tests.present.drawing import AWKWARD, assert_sound, marks, plots, texts_in
from tests.support import call, dataset

CARS = dataset("mtcars")
EXAMPLES = [
    (path, spec.example | ({"direction": "forward"} if path.endswith("stepwise") else {}))
    for path, spec in ANALYSES.items()
    if issubclass(spec.reply_type(), Explained)
]
EXAMPLES += [("regression/linear", {"data": CARS, "model": "mpg ~ wt", "bootstrap": {"seed": 1}})]
EXAMPLES += [("marginal-means", {"fitted_model": CARS_MODEL, "of": ["am"], "by": ["wt"]})]


def test_every_example_has_plots_and_every_plot_an_example():
    seen = set()
    for path, request in EXAMPLES:
        drawn = plots(path, **request)
        assert drawn, path
        assert_sound(drawn)
        for name in drawn.keys() - seen:
            assert drawn[name]["title"]["text"] in texts_in(drawn[name])
        seen |= drawn.keys()
    assert seen == set(Plots.model_fields)


def test_nested_fits_have_their_own():
    models = ["mpg ~ wt", "~ . + hp"]
    reply = call("regression/linear/compare", data=CARS, models=models, include=["plots"])
    assert reply["models"][1]["plots"] == plots("regression/linear", data=CARS, model="mpg~wt+hp")


def test_names_and_labels_stay_text():
    y, x, g, *_ = AWKWARD
    data = {y: CARS["mpg"], x: CARS["wt"], g: (AWKWARD * 7)[:32]}
    fit = plots("regression/linear", data=data, model={"outcome": y, "terms": [x, g]})
    wanted = {name.replace("\n", " ") for name in AWKWARD}
    assert wanted <= set(texts_in(fit["scatter"]))
    assert x in texts_in(fit["forest"])
    assert f"{x} | others" in texts_in(fit["added_variable"])
    assert wanted <= set(texts_in(plots("describe", data=data, by=[g])["box_plot"]))
    assert wanted <= set(texts_in(plots("describe", data=data)["bar_chart"]))
    pairs = plots("correlations", data=dict(zip(AWKWARD, CARS.values(), strict=False)))
    assert wanted <= set(texts_in(pairs["heat_map"]))
    assert wanted <= set(texts_in(pairs["scatter_matrix"]))


@pytest.mark.parametrize("name", ["if", "toString"])
def test_a_column_may_have_the_name_of_a_keyword(name):
    assert name in texts_in(plots("describe", data={name: [1, 2, 4]})["histogram"])


def test_long_names_that_differ_in_the_middle_keep_their_own_lines():
    data = {f"{'a' * 10**5}{name}{'z' * 10**5}": CARS[name] for name in ("wt", "hp", "qsec")}
    drawn = plots("correlations", data=data)
    assert_sound(drawn)
    assert len(set(marks(drawn["forest"], "circle")["label"])) == 3


@pytest.fixture(scope="module")
def large():
    """Sixty rows are planted far out; row 7 is outlying only against the trend."""
    generator = np.random.default_rng(3)
    x, z, noise = generator.normal(size=(3, 60_000))
    y = 5 * x + noise
    y[1000:1060] += 60
    x[7], y[7] = 2, -10
    return {"x": x, "z": z, "y": y, "event": x + noise > 1, "g": z > 0}


def test_a_thinned_plot_keeps_its_outliers(large):
    drawn = plots("regression/linear", data=large, model="y ~ x")
    assert_sound(drawn)
    for name in ("scatter", "residuals_vs_fitted", "qq", "scale_location", "leverage"):
        assert {7, *range(1000, 1060)} <= set(marks(drawn[name], "point")["row"]), name
        assert "of 60,000 rows" in drawn[name]["title"]["subtitle"][-1]


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("regression/linear", {"model": "y ~ poly(x, 4) * z * g"}),
        ("regression/linear/outliers", {"model": "y ~ x"}),
        ("regression/logistic", {"model": "event ~ x * g"}),
        ("regression/robust", {"model": "y ~ x"}),
        ("correlations", {}),
        ("describe", {"by": ["g"]}),
        ("t-test", {"outcome": "y", "paired_with": "x"}),
    ],
)
def test_many_rows_stay_small(large, path, options):
    assert_sound(plots(path, data=large, **options))


def test_many_columns_and_levels_stay_small():
    generator = np.random.default_rng(4)
    data = {f"{'é' * 50}{i}": generator.normal(size=2000) for i in range(60)}
    assert_sound(plots("correlations", data=data))
    data |= {"y": generator.normal(size=2000), "id": [f"{'é' * 50}{i % 200}" for i in range(2000)]}
    variables = {"id": {"type": "categorical"}}
    assert_sound(plots("regression/linear", data=data, model="y ~ .", variables=variables))
    assert_sound(plots("describe", data=data, columns=list(data)[:12], by=["id"]))
    assert_sound(plots("describe", data=data, columns=["id"]))


def test_thinning_passes_over_missing_values():
    x, y = np.random.default_rng(5).normal(size=(2, 9000))
    x[::2], y[11] = np.nan, 50
    assert 11 in thinned([x, y, np.full(9000, np.nan)], 300)
    assert len(thinned([x, y], 300)) <= 300


LINE = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 6, 8, 10], "c": [1] * 5, "g": list("aaaab")}
GAPS = {"x": [1, 2, None, None], "y": [None, None, 1, 2], "z": [1, 2, 3, 5], "none": [None] * 4}
DAYS = {"day": [f"2024-0{month}-01" for month in range(1, 6)], "y": [1, 3, 2, 5, 4]}


@pytest.mark.parametrize(
    ("path", "request_"),
    [
        ("regression/linear", {"data": LINE, "model": "y ~ x + c"}),
        ("regression/linear", {"data": LINE, "model": "y ~ 1"}),
        ("regression/linear", {"data": LINE, "model": "y ~ g", "bootstrap": {"seed": 1}}),
        ("regression/linear", {"data": LINE, "model": "y ~ 0 + c"}),
        ("regression/linear", {"data": DAYS, "model": "y ~ day"}),
        ("regression/linear/outliers", {"data": LINE, "model": "y ~ x"}),
        ("regression/logistic", {"data": LINE, "model": "g ~ 1", "event": "b"}),
        ("correlations", {"data": LINE}),
        ("correlations", {"data": LINE, "columns": ["x", "c"]}),
        ("correlations", {"data": GAPS, "columns": ["x", "y", "z"]}),
        ("describe", {"data": GAPS, "by": ["z"]}),
        ("describe", {"data": DAYS}),
    ],
)
def test_degenerate_results_still_draw(path, request_):
    drawn = plots(path, **request_)
    assert_sound(drawn)
    for spec in drawn.values():
        assert not {"NaN", "undefined", "null"} & set(texts_in(spec))
