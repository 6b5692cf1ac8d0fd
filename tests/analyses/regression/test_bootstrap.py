"""The bootstrap, against R's `boot`, known standard errors, and plain refits."""

import tracemalloc

import numpy as np
import pytest

from betahat.core.bootstrap.plan import Plan
from betahat.core.columns import Frame, Numeric
from betahat.core.design.formula import read_formula
from betahat.core.families.linear import Linear
from betahat.core.families.logistic import Firth, Logistic
from betahat.core.problems import RefusalError
from betahat.core.regression.model import Model, Rows
from betahat.core.regression.resampling import bootstrap
from tests.support import call, dataset, pluck, reference, refusal, warning_codes

CARS = dataset("mtcars")


def linear(model="mpg ~ hp", data=CARS, **request):
    return call("regression/linear", data=data, model=model, **request)


def errors(reply):
    return pluck(reply["bootstrap"]["coefficients"], "std_error")


@pytest.mark.parametrize("strata", [None, "cyl"])
def test_case_resampling_matches_r(strata):
    block = linear(bootstrap={"replicates": 100_000, "seed": 1, "strata": strata})["bootstrap"]
    expected = reference("regression")[f"bootstrap {strata or 'plain'}"]
    for entry, known in zip([*block["coefficients"], block["r_squared"]], expected, strict=True):
        error = known["std_error"]
        assert entry["std_error"] == pytest.approx(error, rel=0.015)
        assert entry["mean"] == pytest.approx(known["mean"], abs=0.02 * error)
        for kind in ("percentile", "bca"):
            assert list(entry[kind].values()) == pytest.approx(known[kind], abs=0.1 * error)
        assert (entry["ci_lower"], entry["ci_upper"]) == tuple(entry["bca"].values())
        assert entry["basic"]["lower"] == 2 * entry["estimate"] - entry["percentile"]["upper"]
        assert sum(entry["histogram"]["counts"]) == 100_000


@pytest.mark.parametrize(
    ("method", "like"), [("parametric", "classical"), ("residual", "classical"), ("wild", "hc2")]
)
@pytest.mark.parametrize("weights", [None, "carb"])
def test_model_based_methods_give_the_errors_that_theory_says(method, like, weights):
    options = {"method": method, "replicates": 40_000, "seed": 2}
    reply = linear(bootstrap=options, weights=weights, standard_errors=like)
    assert errors(reply) == pytest.approx(pluck(reply["coefficients"], "std_error"), rel=0.03)


@pytest.mark.parametrize("method", ["case", "wild"])
def test_clusters_are_resampled_whole(method):
    generator = np.random.default_rng(0)
    site = np.repeat(np.arange(80), 10)
    x, shared = generator.normal(size=(2, 80))[:, site]
    data = {"x": x, "y": x + shared + 0.3 * generator.normal(size=800), "site": site}
    options = {"standard_errors": {"cluster": "site"}, "bootstrap": {"method": method, "seed": 1}}
    reply = linear("y ~ .", data, **options)
    assert reply["bootstrap"]["cluster"] == "site"
    assert errors(reply) == pytest.approx(pluck(reply["coefficients"], "std_error"), rel=0.08)


def test_the_logistic_parametric_bootstrap_nears_the_wald_errors():
    generator = np.random.default_rng(1)
    x = generator.normal(size=1500)
    data = {"x": x, "y": x + generator.logistic(size=1500) > 1}
    options = {"method": "parametric", "seed": 1, "replicates": 2000}
    reply = call("regression/logistic", data=data, model="y ~ x", bootstrap=options)
    assert errors(reply) == pytest.approx(pluck(reply["coefficients"], "std_error"), rel=0.06)


def model_of(columns, outcome, rows, binary):
    frame = Frame({n: Numeric(n, v[rows]) for n, v in (columns | {"y": outcome}).items()}, rows)
    events = outcome[rows] if binary else None
    return Model.learn(read_formula("y ~ .", list(columns)), Rows(frame, events=events))


@pytest.mark.parametrize("family", [Linear, Logistic, Firth])
@pytest.mark.parametrize(("rows", "width"), [(35, 2), (260, 14), (600, 40)])
def test_batched_refits_equal_plain_ones_and_fail_when_they_do(family, rows, width):
    generator = np.random.default_rng(rows)
    columns = {f"x{j}": generator.normal(size=rows) for j in range(width)}
    columns["rare"] = (np.arange(rows) < 4).astype(float)
    outcome = (1.5 * columns["x0"] + generator.logistic(size=rows) > 0).astype(float)
    outcome[:4] = 0, 1, 0, 1
    binary = family is not Linear
    solution = family.estimate(model_of(columns, outcome, np.arange(rows), binary))
    picks = generator.integers(rows, size=(25, rows))
    picks[0] = picks[0].clip(4)
    counts = np.array([np.bincount(row, minlength=rows) for row in picks], dtype=float)
    batched = solution.refit(counts)[:, : width + 2] @ solution.to_coefficients.T
    assert np.isnan(batched[0]).all()
    for row, estimates in zip(picks, batched, strict=True):
        try:
            plain = family.estimate(model_of(columns, outcome, row, binary)).coefficients.values
        except RefusalError:
            plain = np.array([np.nan])
        if np.isnan(plain).any():
            assert np.isnan(estimates).all()
        else:
            assert estimates == pytest.approx(
                plain, abs=2e-3 * solution.coefficients.std_errors.min()
            )


def test_refits_from_sums_by_cluster_equal_those_from_rows():
    generator = np.random.default_rng(0)
    x, y = generator.normal(size=(2, 200))
    clusters, counts = generator.integers(9, size=200), generator.poisson(1, (5, 9)) * 1.0
    solution = Linear.estimate(model_of({"x": x}, y, np.arange(200), binary=False))
    by_row = solution.refit(counts[:, clusters])
    assert solution.refit_clusters(clusters)(counts) == pytest.approx(by_row)


def test_lost_levels_are_counted_and_strata_prevent_them():
    request = {"model": "mpg ~ factor(gear)"}
    lossy = linear(**request, bootstrap={"seed": 1, "replicates": 20_000})
    assert lossy["bootstrap"]["failed"] == pytest.approx(20_000 * (27 / 32) ** 32, rel=0.3)
    assert "bootstrap_failures" in warning_codes(lossy)
    assert linear(**request, bootstrap={"seed": 1, "strata": "gear"})["bootstrap"]["failed"] == 0


def test_a_seed_is_echoed_and_repeats_the_result():
    first = linear(bootstrap={"replicates": 50})
    assert linear(bootstrap={"replicates": 50, "seed": first["bootstrap"]["seed"]}) == first
    assert "few_replicates" in warning_codes(first)


def test_an_aliased_column_has_a_null_entry_and_fails_no_resample():
    block = linear("mpg ~ hp + I(2 * hp)", bootstrap={"seed": 1})["bootstrap"]
    assert (block["failed"], block["coefficients"][2]["std_error"]) == (0, None)


def test_the_grouped_jackknife_nears_the_exact_acceleration():
    values = np.random.default_rng(0).lognormal(size=3000)
    centred = values - values.mean()
    exact = (centred**3).sum() / (centred**2).sum() ** 1.5 / 6
    grouped = Plan(3000, 2, 1).acceleration(lambda c: (c @ values / c.sum(axis=1))[:, None])
    assert grouped[0] == pytest.approx(exact, abs=0.004)


def test_memory_does_not_grow_with_rows_times_replicates():
    generator = np.random.default_rng(0)
    x, y = generator.normal(size=(2, 5000))
    solution = Linear.estimate(model_of({"x": x}, y, np.arange(5000), binary=False))
    tracemalloc.start()
    bootstrap(solution, Plan(5000, 4000, 1), "case", 0.95)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000 * 4000 * 8 / 10


@pytest.mark.parametrize(
    ("options", "code", "field"),
    [
        ({"method": "residual", "cluster": "cyl"}, "invalid_request", "method"),
        ({"method": "wild", "strata": "cyl"}, "invalid_request", "strata"),
        ({"cluster": "cyl", "strata": "am"}, "invalid_value", "strata"),
        ({"strata": "cylinders"}, "unknown_column", "strata"),
        ({"replicates": 100_001}, "too_much_work", "replicates"),
    ],
)
def test_options_that_cannot_work_are_refused(options, code, field):
    problem = refusal("regression/linear", data=CARS, model="mpg ~ hp", bootstrap=options)
    assert (problem.code, problem.errors[0].pointer) == (code, f"/bootstrap/{field}")
