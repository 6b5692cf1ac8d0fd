"""What comparison, selection, cross-validation and screening do beyond R's own answers."""

from fractions import Fraction

import numpy as np
import pytest

from tests.support import assert_close, call, dataset, pluck, refusal, warning_codes

CARS, BIRTHS, AIR = dataset("mtcars"), dataset("birthwt"), dataset("airquality")


def test_compared_models_share_their_rows_and_each_is_the_plain_fit():
    reply = call("regression/linear/compare", data=AIR, models=["Ozone ~ Wind", "~ . + Solar.R"])
    dropped = reply["sample"]["dropped_rows"]
    alone = call("regression/linear", data=AIR, model="Ozone ~ Wind", exclude_rows=dropped)
    assert reply["sample"]["n_used"] == 111
    assert_close(reply["models"][0], {k: alone[k] for k in ("coefficients", "fit", "diagnostics")})
    assert sum(pluck(reply["models"], "akaike_weight")) == pytest.approx(1)


def test_nesting_is_decided_by_span_and_outcomes_must_match():
    models = ["mpg ~ cyl", "mpg ~ factor(cyl)", "mpg ~ poly(cyl, 2)", "mpg ~ wt + hp + qsec"]
    reply = call("regression/linear/compare", data=CARS, models=models)
    steps = [(s["nested"], s["df"], s["p_value"] is None) for s in reply["steps"]]
    assert steps == [(True, 1, False), (True, 0, True), (False, 1, True)]
    problem = refusal("regression/linear/compare", data=CARS, models=["mpg ~ wt", "log(mpg) ~ wt"])
    assert problem.errors[0].pointer == "/models/1"


def stepwise(model="mpg ~ .", family="linear", data=CARS, **options):
    return call(f"regression/{family}/stepwise", data=data, model=model, **options)


@pytest.mark.parametrize("errors", ["classical", "hc3"])
def test_selection_by_p_value_ends_where_no_term_would_move(errors):
    reply = stepwise(criterion="p_value", standard_errors=errors)
    assert max(pluck(reply["final"]["terms"], "p_value")) <= 0.10
    assert all(step["p_value"] > 0.10 for step in reply["steps"] if step["action"] == "drop")
    for term in set(CARS) - {"mpg", *reply["selected"]}:
        model = f"{reply['final']['model']} + {term}"
        wider = call("regression/linear", data=CARS, model=model, standard_errors=errors)
        assert wider["terms"][-1]["p_value"] >= 0.05


@pytest.mark.parametrize("direction", ["both", "forward"])
def test_a_kept_term_keeps_its_margins(direction):
    reply = stepwise("mpg ~ drat * carb + wt", direction=direction, keep=["carb : drat"])
    assert reply["selected"] == ["drat", "carb", "wt", "drat:carb"]
    assert reply["steps"] == [] or reply["steps"][-1]["aic"] == pytest.approx(
        reply["final"]["fit"]["aic"]
    )
    problem = refusal("regression/linear/stepwise", data=CARS, model="mpg ~ wt", keep=["wgt"])
    assert problem.errors[0].pointer == "/keep/0"


def test_forward_selection_takes_a_scope_that_cannot_be_fitted_whole():
    generator = np.random.default_rng(0)
    data = {f"x{j}": generator.normal(size=25) for j in range(40)}
    data["y"] = 3 * data["x7"] + generator.normal(size=25)
    reply = stepwise("y ~ .", data=data, direction="forward", criterion="p_value", p_enter=0.001)
    assert reply["selected"] == ["x7"]
    separated = stepwise("am ~ wt + qsec + gear", "logistic", direction="forward")
    assert "terms_skipped" in warning_codes(separated)


def test_selection_drops_aliased_terms_and_reports_weighted_criteria():
    reply = stepwise(
        "mpg ~ wt + I(2 * wt) + k + drat", data=CARS | {"k": [0.3] * 32}, weights="carb"
    )
    assert pluck(reply["steps"], "term")[:2] == ["k", "I(2 * wt)"]
    assert reply["steps"][-1]["aic"] == pytest.approx(reply["final"]["fit"]["aic"])


def validate(model, family="linear", data=BIRTHS, **options):
    return call(f"regression/{family}/cross-validate", data=data, model=model, **options)


def test_random_folds_repeat_with_their_seed_and_are_stratified():
    first = validate("low ~ 1", "logistic", repeats=2, folds=5)
    assert validate("low ~ 1", "logistic", repeats=2, folds=5, seed=first["seed"]) == first
    assert set(pluck(first["folds"], "n")) == {37, 38}
    assert np.ptp(pluck(first["folds"], "accuracy")) < 0.025


def test_random_folds_keep_clusters_whole():
    reply = validate("bwt ~ lwt", folds=3, standard_errors={"cluster": "race"})
    assert sorted(pluck(reply["folds"], "n")) == [26, 67, 96]


@pytest.mark.parametrize("right", ["winsorize(x, 1)", "I(center(x)^2)", "ns(x, 2)"])
def test_nothing_is_learnt_from_a_held_out_fold(right):
    generator = np.random.default_rng(0)
    x, fold = generator.normal(size=40), np.arange(40) % 2
    data = {"x": x + 3 * fold, "y": x + generator.normal(size=40), "fold": fold}
    reply = validate(f"y ~ {right}", data=data, folds={"column": "fold"})
    held = np.flatnonzero(fold)
    request = {"data": data, "model": f"y ~ {right}", "exclude_rows": held}
    trained = call("regression/linear", **request, include=["fitted_model"])["fitted_model"]
    predicted = call("predict", fitted_model=trained, data={"x": data["x"][held]})
    errors = data["y"][held] - predicted["predictions"]["estimate"]
    assert reply["folds"][1]["mae"] == pytest.approx(np.abs(errors).mean())


@pytest.mark.parametrize("folds", ["loo", 8])
def test_a_row_whose_level_the_other_folds_lack_is_left_out(folds):
    data = CARS | {"g": ["alone"] + ["a", "b"] * 15 + ["a"]}
    reply = validate("mpg ~ wt + g", data=data, folds=folds, seed=1)
    assert sum(pluck(reply["folds"], "n")) == 31
    assert "undefined" in warning_codes(reply)


def test_weighted_leave_one_out_is_the_predicted_r_squared():
    request = {"data": CARS, "model": "mpg ~ scale(wt) * hp", "weights": "carb"}
    expected = call("regression/linear", **request)["fit"]["predicted_r_squared"]
    assert validate(**request, folds="loo")["validation"]["r_squared"] == pytest.approx(expected)


def test_a_separated_training_fold_is_named():
    data = {"x": range(8), "y": [0, 0, 0, 1, 0, 1, 1, 1]}
    request = {"data": data | {"x": list(data["x"])}, "model": "y ~ x", "folds": "loo"}
    problem = refusal("regression/logistic/cross-validate", **request)
    assert (problem.code, problem.detail[:11]) == ("separation", "When fold 3")
    assert call("regression/logistic/cross-validate", **request, estimator="firth")["n_folds"] == 8


def test_the_fit_without_outliers_is_the_plain_fit_without_those_rows():
    request = {"data": AIR, "model": "Ozone ~ scale(Wind) + Temp", "bootstrap": {"seed": 1}}
    reply = call("regression/linear/outliers", **request, min_votes=1, cutoffs={"leverage": 0.1})
    plain = call("regression/linear", **request, exclude_rows=reply["flagged_rows"])
    assert reply["rules"]["leverage"]["cutoff"] == 0.1
    assert_close(reply["without_outliers"], {k: plain[k] for k in ("sample", "fit", "bootstrap")})


def test_screening_survives_a_refit_that_is_separated():
    data = {"x": list(range(30)), "y": [0] * 15 + [1] * 14 + [0]}
    reply = call("regression/logistic/outliers", data=data, model="y ~ x", min_votes=1)
    assert (reply["flagged_rows"], reply["without_outliers"]) == ([29], None)


@pytest.mark.parametrize("wild", [500, 1e15])
def test_robust_regression_shrugs_off_an_outlier_and_refuses_a_zero_scale(wild):
    x = np.arange(30.0)
    y = 2 * x + np.sin(x) + wild * (x == 20)
    request = {"model": "y ~ x", "loss": "bisquare", "include": ["cases"]}
    reply = call("regression/robust", data={"x": x, "y": y}, **request)
    assert reply["coefficients"][1]["estimate"] == pytest.approx(2, abs=0.05)
    assert reply["cases"]["weight"][20] == 0
    exact = {"x": x, "y": y - np.sin(x)}
    assert refusal("regression/robust", data=exact, **request).code == "no_solution"


@pytest.mark.parametrize("seed", range(20))
def test_held_out_probabilities_that_are_equal_in_theory_tie(seed):
    g, y = np.random.default_rng(seed).integers([[3], [2]], size=(2, 90))
    fold = np.arange(90) % 10
    data = {"y": y, "g": g, "fold": fold}
    request = {"data": data, "model": "y ~ factor(g)", "folds": {"column": "fold"}}
    training = (y[(g == level) & (fold != own)] for level, own in zip(g, fold, strict=True))
    rates = np.array([Fraction(int(seen.sum()), len(seen)) for seen in training])
    gaps = rates[y == 1, None] - rates[y == 0]
    expected = {
        "auc": np.mean((gaps > 0) + (gaps == 0) / 2),
        "accuracy": np.mean((rates >= 0.5) == y),
    }
    assert_close(call("regression/logistic/cross-validate", **request)["validation"], expected)
