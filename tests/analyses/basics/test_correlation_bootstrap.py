from dataclasses import replace

import numpy as np
import pytest

from betahat.core.basics.correlations import Variables, correlate
from betahat.core.basics.resampled import statistic_for
from betahat.core.bootstrap.plan import Plan
from tests.support import assert_close, call, dataset, pluck, reference, refusal, warning_codes


@pytest.mark.parametrize("kind", ["complete", "missing", "controls", "others", "dependent"])
@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
def test_counts_give_what_repeating_the_rows_would(method, kind):
    rng = np.random.default_rng(5)
    values = np.round(rng.normal(size=(4, 70)) * 4) + 1e9
    values[0, 0] = 1e12
    if kind == "missing":
        values[rng.random(values.shape) < 0.2] = np.nan
    if kind == "dependent":
        values = np.vstack([values, -values[3], np.ones(70)])
    names = list("abcdef")[: 2 if kind == "controls" else len(values)]
    variables = Variables(names, values, method, given_others=kind in ("others", "dependent"))
    counts = rng.poisson(1, (6, 70))
    with np.errstate(all="ignore"):
        observed = correlate(variables)
        found = statistic_for(variables, observed, Plan(70, 6, 0))(counts.astype(float))
        expected = [correlate(replace(variables, values=values.repeat(c, 1))).r for c in counts]
    defined = ~np.isnan(observed.r)
    assert_close(found[:, defined].tolist(), np.array(expected)[:, defined], atol=1e-10)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_intervals_match_boot(method):
    request = {"columns": ["mpg", "qsec"], "bootstrap": {"replicates": 40_000, "seed": 1}}
    reply = call("correlations", data=dataset("mtcars"), method=method, **request)
    # About four Monte Carlo standard errors of a limit.
    assert_close(reply["bootstrap"]["pairs"][0], reference("basics")["boot"][method], atol=0.012)


def test_a_resample_without_variation_is_counted_and_not_recorded():
    data = {"x": [0.1] * 7 + [0.7], "y": [1, 5, 2, 7, 3, 4, 6, 9], "z": [3, 1, 4, 1, 5, 9, 2, 6]}
    for request in ({"columns": ["x", "y"]}, {"controls": ["x"]}):
        reply = call("correlations", data=data, bootstrap={"seed": 2}, **request)
        assert reply["bootstrap"]["failed"] / 5000 == pytest.approx((7 / 8) ** 8, abs=0.025)
        assert "bootstrap_failures" in warning_codes(reply)


def test_clusters_are_resampled_whole_and_a_seed_repeats():
    cars = {name: dataset("mtcars")[name] for name in ("mpg", "qsec")}
    tripled = {name: [*np.repeat(values, 3), 1] for name, values in cars.items()}
    tripled["car"] = [*np.arange(32).repeat(3), None]
    request = {"method": "kendall"}
    plain = call("correlations", data=cars, bootstrap={"replicates": 300}, **request)["bootstrap"]
    options = {"replicates": 300, "seed": plain["seed"], "cluster": "car"}
    reply = call("correlations", data=tripled, bootstrap=options, **request)
    assert_close(reply["bootstrap"]["pairs"], plain["pairs"])
    assert reply["sample"]["dropped_rows"] == [96]
    assert pluck(plain["pairs"], "term") == ["mpg with qsec"]


def test_too_much_resampling_is_refused():
    data = dict(zip("abcdefgh", np.random.default_rng(0).random((8, 5000)), strict=True))
    problem = refusal("correlations", data=data, method="kendall", bootstrap={"replicates": 10**5})
    assert problem.code == "too_much_work"
