"""What is drawn is what R draws, or what the reply says."""

import numpy as np
import pytest

from betahat.core.diagnostics.lowess import lowess
from betahat.present.plots.charts import binned
from tests.present.drawing import marks, plots
from tests.support import assert_close, call, dataset, pluck, reference

CARS, BIRTHS, AIR = map(dataset, ("mtcars", "birthwt", "airquality"))
COMPLETE = [i for i in range(153) if None not in (AIR["Ozone"][i], AIR["Solar.R"][i])]
R = reference("plots")


def test_residual_plots_match_r():
    drawn = plots("regression/linear", data=CARS, model="mpg ~ wt + hp + qsec")
    assert_close(marks(drawn["residuals_vs_fitted"], "line"), R["lowess"], 1e-4)
    assert_close(marks(drawn["qq"], "point"), R["qq"])


def test_lowess_with_ties_matches_r():
    x, y = lowess(np.array(CARS["cyl"], float), np.array(CARS["mpg"]))
    assert_close({"x": x.tolist(), "y": y.tolist()}, R["lowess_tied"], 1e-6)


def test_lowess_between_its_anchors_is_near_r():
    x, y = (np.array([AIR[name][i] for i in COMPLETE], float) for name in ("Solar.R", "Ozone"))
    curve = np.interp(R["lowess_long"]["x"], *lowess(x, y))
    assert np.abs(curve - R["lowess_long"]["y"]).max() < 0.01 * y.std()


def test_a_weighted_added_variable_plot_matches_car():
    drawn = plots("regression/linear", data=CARS, model="mpg ~ wt + hp + qsec", weights="drat")
    points = marks(drawn["added_variable"]["concat"][1], "point")
    assert_close(np.transpose([points["x"], points["y"]]).tolist(), R["added_variable"])


def test_bands_match_predict():
    line = marks(plots("regression/linear", data=CARS, model="mpg ~ log(wt)")["scatter"], "line")
    assert_close(np.transpose([line["y"], line["lower"], line["upper"]]).tolist(), R["band"])
    pair = plots("correlations", data=CARS, columns=["mpg", "wt"], confidence_level=0.9)["scatter"]
    band = marks(pair, "area")
    drawn = [marks(pair, "line")["y"], band["lower"], band["upper"]]
    assert_close(np.transpose(drawn).tolist(), R["pair_band"])


def test_calibration_matches_r():
    drawn = plots("regression/logistic", data=BIRTHS, model="low ~ lwt + age")
    assert_close(marks(drawn["calibration"], "line", 1), R["calibration"], 1e-7)


def test_points_name_their_rows_in_the_request():
    request = {"data": AIR, "model": "Ozone ~ Wind + Temp", "exclude_rows": [0, 7]}
    reply = call("regression/linear", **request, include=["plots", "cases"])
    cases, points = reply["cases"], marks(reply["plots"]["leverage"], "point")
    assert points["row"] == cases["row"]
    assert_close(points, {"x": cases["leverage"], "cooks": cases["cooks_distance"]})
    points = marks(plots("correlations", data=AIR, columns=["Ozone", "Wind"])["scatter"], "point")
    assert points["x"] == [AIR["Ozone"][row] for row in points["row"]]


def test_contours_lie_at_their_cooks_distance():
    drawn = plots("regression/linear", data=CARS, model="mpg ~ wt + hp + qsec")
    contour = marks(drawn["leverage"], "line")
    h, r = np.array(contour["x"]), np.array(contour["y"])
    assert r**2 * h / (4 * (1 - h)) == pytest.approx(0.5)


def test_a_box_has_the_replys_quartiles_and_outliers():
    left_out = sorted(set(range(153)) - set(COMPLETE))
    reply = call("describe", data=AIR, columns=["Ozone"], exclude_rows=left_out, include=["plots"])
    summary, plot = reply["numeric"][0], reply["plots"]["box_plot"]
    box = marks(plot, "bar")
    assert box["low"] + box["high"] == R["whiskers"]
    assert box["q1"] + box["median"] == [summary["q1"], summary["median"]]
    assert marks(plot, "point")["row"] == summary["outlier_rows"]


def test_the_forest_has_the_replys_odds_ratios():
    reply = call("regression/logistic", data=BIRTHS, model="low ~ lwt + race", include=["plots"])
    drawn, slopes = marks(reply["plots"]["forest"], "circle"), reply["coefficients"][1:]
    assert drawn["label"] == pluck(slopes, "term")
    assert drawn["upper"] == pluck(slopes, "odds_ratio_ci_upper")


def test_a_one_sided_interval_ends_in_an_arrow():
    drawn = plots("t-test", data=CARS, outcome="mpg", group="am", alternative="less")
    arrow = marks(drawn["forest"], "point")
    assert arrow["lower"] == [None]
    assert arrow["left"] < arrow["x"] < arrow["upper"]


@pytest.mark.parametrize("scale", [1e-60, 0.1, 1, 1e60])
def test_bins_hold_every_value(scale):
    values = np.random.default_rng(1).normal(size=500).round(1) * scale
    edges, counts = binned(values)
    assert 8 <= len(counts) <= 40
    assert counts.tolist() == np.histogram(values + 1e-6 * scale, edges)[0].tolist()
