"""Separation, extreme data, and the iterations on small samples with strong effects."""

import numpy as np
import pytest
from scipy import optimize, special

from betahat.core.problems import RefusalError
from tests.support import assert_close, call, pluck, refusal, warning_codes

PATH = "regression/logistic"
CUTOFF = special.chdtri(1, 0.05)


def overlapping(rows=200, seed=0):
    generator = np.random.default_rng(seed)
    x, z = generator.normal(size=(2, rows))
    return {"x": x, "z": z, "y": (x + generator.logistic(size=rows) > 0).astype(int)}


def deviance(X, y, b, offset=0):
    return 2 * np.logaddexp(0, (1 - 2 * y) * (X @ b + offset)).sum()


def least_deviance(X, y, offset=0):
    """By a trust region from zero, sharing nothing with the service's iterations."""

    def gradient(b):
        return 2 * X.T @ (special.expit(X @ b + offset) - y)

    def hessian(b):
        p = special.expit(X @ b + offset)
        return 2 * (X.T * (p * (1 - p))) @ X

    return optimize.minimize(
        lambda b: deviance(X, y, b, offset),
        np.zeros(X.shape[1]),
        jac=gradient,
        hess=hessian,
        method="trust-exact",
        options={"gtol": 1e-7, "initial_trust_radius": 10},
    ).fun


def is_separated(X, y):
    signed = X * (2 * y - 1)[:, None]
    program = optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1))
    return program.fun < -1e-7


@pytest.mark.parametrize("first_seed", range(0, 500, 100))
def test_small_samples_with_strong_effects(first_seed):
    """Each is refused exactly if separated; else limits meet the cut-off and bootstraps end."""
    fitted = 0
    for seed in range(first_seed, first_seed + 100):
        generator = np.random.default_rng(seed)
        rows = int(generator.integers(20, 61))
        x, z, b = (
            generator.normal(size=rows),
            generator.lognormal(size=rows),
            np.arange(rows) % 3 == 0,
        )
        y = (2.5 * x - 0.7 * z + 1.5 * b + 0.5 + generator.logistic(size=rows) > 0).astype(int)
        X, data = np.column_stack([np.ones(rows), x, z, b]), {"x": x, "z": z, "b": b, "y": y}
        try:
            reply = call(PATH, data=data, model="y ~ .", bootstrap={"replicates": 40, "seed": 1})
        except RefusalError as error:
            assert (error.code, is_separated(X, y)) == ("separation", True), seed  # noqa: PT017
            continue
        assert not is_separated(X, y), seed
        fitted += 1
        for j, row in enumerate(reply["coefficients"]):
            for limit in (row["ci_lower"], row["ci_upper"]):
                held = least_deviance(np.delete(X, j, axis=1), y, limit * X[:, j])
                assert held - reply["fit"]["deviance"] == pytest.approx(CUTOFF, abs=1e-5), seed
        block = reply["bootstrap"]
        used = (block["coefficients"][1]["histogram"] or {"counts": [40 - block["failed"]]})[
            "counts"
        ]
        assert sum(used) + block["failed"] == 40
        assert ("bootstrap_failures" in warning_codes(reply)) == (block["failed"] > 0)
    assert fitted > 70


def separations():
    data = overlapping()
    x, z, y = data.values()
    level = np.where(y == 1, "a", np.where(np.arange(200) % 9 == 0, "rare", "a"))
    yield {"y": (x > 0.2).astype(int)}, "y ~ x + z", ["x"]
    yield {"y": (x + z > 0).astype(int), "n": np.arange(200)}, "y ~ n + x + z", ["x", "z"]
    yield {"g": level}, "y ~ x + g + z", ["g"]
    yield {"g": level, "h": (y == 1) & (z > 1)}, "y ~ g + x + h", ["g", "h"]
    yield {"t": 1.7e9 + np.where(y, 0, -1) * (z > 0) + y * (z > 0)}, "y ~ x + t", ["t"]
    yield {"u": 1e-12 * y * (z > 1)}, "y ~ x + u", ["u"]
    yield {"g": level}, "y ~ 0 + g + x", ["g"]


@pytest.mark.parametrize(("changes", "model", "terms"), list(separations()))
def test_separation_names_its_terms_and_firth_fits(changes, model, terms):
    request = {"data": overlapping() | changes, "model": model}
    problem = refusal(PATH, **request)
    assert problem.code == "separation"
    assert f"by {', '.join(map(repr, terms))}," in problem.detail
    assert "firth" in problem.detail
    for row in call(PATH, **request, estimator="firth")["coefficients"]:
        assert row["ci_lower"] < row["estimate"] < row["ci_upper"]


def test_one_separated_row_among_many_is_found():
    data = overlapping(100_000) | {"one": np.arange(100_000) == 5}
    assert "'one'" in refusal(PATH, data=data, model="y ~ .").detail


@pytest.mark.parametrize("wild", [1e3, 1e9, 1e14])
def test_a_wild_value_on_its_own_side_changes_nothing(wild):
    data = overlapping()
    plain = call(PATH, data=data, model="y ~ x + z")
    more = {n: np.append(data[n], v) for n, v in (("x", wild), ("z", 0), ("y", 1))}
    reply = call(PATH, data=more, model="y ~ x + z")
    assert_close(reply["coefficients"], plain["coefficients"], rtol=1e-6)


@pytest.mark.parametrize("gap", [1, 1e-3, 1e-7])
def test_the_slightest_overlap_is_fitted(gap):
    x = np.array([*range(-20, 0), gap, 0, *range(2, 22)], dtype=float)
    y = np.repeat([0, 1], 21)
    reply = call(PATH, data={"x": x, "y": y}, model="y ~ x")
    X, b = np.column_stack([np.ones(42), x]), pluck(reply["coefficients"], "estimate")
    assert X.T @ (y - special.expit(X @ b)) == pytest.approx([0, 0], abs=1e-6 * gap)


@pytest.mark.parametrize(
    ("levels", "event"),
    [((0, 1), "1"), (("No", "YES"), "YES"), (("n", "Y"), "Y"), (("FALSE", "TRUE"), "TRUE")],
)
def test_a_plain_event_needs_no_naming(levels, event):
    data = overlapping()
    reply = call(PATH, data=data | {"y": np.array(levels)[data["y"]]}, model="y ~ x")
    assert reply["event"].lower() == event.lower()
    assert reply["coefficients"][1]["estimate"] > 0


def test_other_outcomes_need_an_event_and_two_levels():
    data = overlapping()
    coded = {"data": data | {"y": data["y"] + 1}, "model": "y ~ x"}
    assert refusal(PATH, **coded).code == "event_required"
    assert refusal(PATH, **coded, event=3).code == "unknown_level"
    labels = {"y": {"levels": [1, 2], "labels": ["yes", "no"]}}
    assert call(PATH, **coded, variables=labels)["coefficients"][1]["estimate"] < 0
    assert call(PATH, data=coded["data"], model="I(y - 1) ~ x")["event"] == "1"
    assert refusal(PATH, data=data, model="z ~ x").code == "outcome_not_binary"
    assert refusal(PATH, data=data | {"y": [1] * 200}, model="y ~ x").code == "constant_outcome"


def test_every_group_of_a_batch_models_the_same_event():
    data = overlapping()
    half = np.where((data["z"] > 1) & (data["y"] == 0), "none", "some")
    item = {"analysis": PATH, "model": "y ~ x"}
    none, some = call("batch", data=data | {"half": half}, by=["half"], analyses=[item])["results"]
    assert (none["error"]["code"], some["result"]["event"]) == ("constant_outcome", "1")


def test_the_auc_is_never_flipped():
    data = {"x": [1, 2, 3, 4, 5, 6, 7, 8, 9, -90], "y": [1, 1, 1, 0, 1, 0, 0, 0, 0, 0]}
    assert call(PATH, data=data, model="y ~ x")["classification"]["auc"] == pytest.approx(5 / 24)


@pytest.mark.parametrize("seed", range(20))
def test_hosmer_lemeshow_keeps_ties_together(seed):
    generator = np.random.default_rng(seed)
    x = generator.poisson(1 + seed / 5, size=int(generator.integers(40, 120)))
    y = generator.random(len(x)) < special.expit(0.3 * (x - x.mean()))
    reply = call(PATH, data={"x": x, "y": y}, model="y ~ x", include=["cases"])
    p = np.array(reply["cases"]["fitted"])
    edges = np.unique(np.quantile(p, np.arange(11) / 10))
    groups = np.unique(np.searchsorted(edges[1:], p), return_inverse=True)[1]
    observed, expected, sizes = (np.bincount(groups, weights) for weights in (y, p, None))
    statistic = ((observed - expected) ** 2 / (expected * (1 - expected / sizes))).sum()
    known = {"df": len(sizes) - 2, "statistic": statistic} if len(sizes) > 2 else {"df": None}
    assert_close(reply["diagnostics"]["calibration"], known, rtol=1e-7)


def test_box_tidwell_finds_a_curve_and_names_what_it_skips():
    generator = np.random.default_rng(3)
    x, z = generator.uniform(1, 10, 600), generator.normal(size=600)
    y = generator.random(600) < special.expit(2 - 0.25 * (x - 5) ** 2)
    data = {"x": x, "z": z, "y": y, "dummy": np.arange(600) % 2}
    check = call(PATH, data=data, model="y ~ .")["diagnostics"]["linearity"]
    assert (check["verdict"], check["terms"], check["skipped"]) == ("check", ["x"], ["z"])


def test_wide_models_agree_with_refits():
    """Above a dozen columns the iterations reuse a Hessian."""
    generator = np.random.default_rng(2)
    X = np.column_stack([np.ones(300), generator.normal(size=(300, 19))])
    y = (2 * X[:, 1] - X[:, 2] + generator.logistic(size=300) > 0).astype(int)
    data = {f"x{j}": X[:, j] for j in range(1, 20)} | {"y": y}
    reply = call(PATH, data=data, model="y ~ .")
    full = reply["fit"]["deviance"]
    for j in (1, 2, 9):
        rest = np.delete(X, j, axis=1)
        assert reply["terms"][j - 1]["statistic"] == pytest.approx(least_deviance(rest, y) - full)
        held = least_deviance(rest, y, reply["coefficients"][j]["ci_upper"] * X[:, j])
        assert held - full == pytest.approx(CUTOFF, abs=1e-5)


def test_groups_with_the_same_rate_share_one_point_of_the_roc_curve():
    counts = {"a": (1, 2), "b": (7, 14), "c": (13, 26), "d": (5, 2), "e": (1, 9)}
    rows = [(g, y) for g, (ones, zeros) in counts.items() for y in [1] * ones + [0] * zeros]
    reply = call("regression/logistic", data=[{"g": g, "y": y} for g, y in rows], model="y ~ g")
    assert len(reply["classification"]["roc"]["threshold"]) == 4


def test_profile_limits_of_many_levels_rest_on_two_levels_each():
    """Enough levels for batches without Hessians, and a reference so rare that some need them."""
    size, events = 60, np.append([1, 59, 1], np.random.default_rng(5).integers(1, 59, 127))
    data = {"g": np.arange(130).repeat(size), "y": (np.arange(size) < events[:, None]).ravel()}
    rows = call(PATH, data=data, model="y ~ factor(g)", confidence_level=0.9999)["coefficients"]

    def least(hits, gap):
        def both(odds):
            odds = np.array([odds, odds + gap])
            return 2 * (size * np.logaddexp(0, odds) - [events[0], hits] * odds).sum()

        return optimize.minimize_scalar(both).fun

    for hits, row in zip(events[1:], rows[1:], strict=True):
        for limit in (row["ci_lower"], row["ci_upper"]):
            lost = least(hits, limit) - least(hits, row["estimate"])
            assert lost == pytest.approx(special.chdtri(1, 1e-4), abs=1e-5)


def test_missing_outcomes_are_not_further_levels():
    data = overlapping()
    data["y"] = np.where(np.arange(200) % 2, data["y"], None)
    assert call(PATH, data=data, model="y ~ x")["sample"]["n_used"] == 100
