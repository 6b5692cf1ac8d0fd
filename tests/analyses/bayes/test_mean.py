import numpy as np
import pytest
from scipy import stats

from tests.support import assert_close, call, dataset, reference, refusal

MPG = np.array(dataset("mtcars")["mpg"][:6])


def estimate(values=MPG, **request):
    return call("bayes/mean", data={"y": values}, outcome="y", **request)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("normal", {"prior": {"mean": 23, "sd": 1.5}}),
        ("conflict", {"prior": {"mean": 29, "sd": 1.8}}),
        ("flat", {"prior": {"lower": 20, "upper": 40}}),
        ("flat_known", {"prior": {"lower": 10, "upper": 19}, "sigma": 2}),
    ],
)
def test_posterior_matches_r_and_its_own_curves(name, options):
    reply = estimate(**options)
    assert_close(reply["posterior"], reference("bayes")["mean"][name], rtol=1e-8)
    x, prior, likelihood, posterior = map(np.array, reply["curves"].values())
    assert (np.diff(x) > 0).all()
    for curve in (prior, likelihood, posterior):
        assert np.trapezoid(curve, x) == pytest.approx(1, abs=0.01)
    ratio = posterior[posterior > 1e-9] / (prior * likelihood)[posterior > 1e-9]
    assert ratio == pytest.approx(ratio[0])


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (1e9, 1e-3), (-3, 1e-12), (5, 1e40)])
def test_known_sigma_is_conjugate_however_far_the_prior_lies(mean, sd):
    precision = 1 / sd**2 + 6 / 4
    exact = stats.norm((mean / sd**2 + MPG.sum() / 4) / precision, precision**-0.5)
    reply = estimate(prior={"mean": mean, "sd": sd}, sigma=2, confidence_level=0.99)
    expected = {"mean": exact.mean(), "sd": exact.std(), "ci_lower": exact.ppf(0.005)}
    assert_close(reply["posterior"], expected, rtol=1e-8)


@pytest.mark.parametrize("n", [2, 5, 20_000])
def test_a_vague_prior_gives_the_t_interval(n):
    values = np.random.default_rng(n).normal(1e6, 1, n)
    posterior = estimate(values, prior={"lower": -1e30, "upper": 1e30})["posterior"]
    lower, upper = stats.ttest_1samp(values, 0).confidence_interval()
    assert_close(posterior, {"ci_lower": lower, "ci_upper": upper}, rtol=0, atol=1e-6)


def test_a_bound_far_from_the_data_leaves_an_exponential_tail():
    posterior = estimate([-1e6], prior={"lower": 0, "upper": 1}, sigma=1)["posterior"]
    assert_close(posterior, {"mean": 1e-6, "sd": 1e-6, "median": np.log(2) * 1e-6}, rtol=1e-7)


def test_unknown_sigma_yields_to_a_prior_in_gross_conflict():
    posterior = estimate(prior={"mean": 1e12, "sd": 100})["posterior"]
    assert_close(posterior, {"mean": 1e12, "sd": 100})


def test_missing_values_are_dropped():
    reply = estimate([*MPG, None], prior={"mean": 23, "sd": 1.5})
    assert reply["sample"]["dropped_rows"] == [6]
    assert reply["estimate"] == pytest.approx(MPG.mean())


@pytest.mark.parametrize(
    ("values", "prior", "code"),
    [
        ([], {"mean": 0, "sd": 1}, "too_few_rows"),
        ([1], {"mean": 0, "sd": 1}, "too_few_rows"),
        ([0.1] * 3, {"mean": 0, "sd": 1}, "constant_outcome"),
        (["a", "b"], {"mean": 0, "sd": 1}, "outcome_not_numeric"),
        ([1, 2], {"mean": 0, "sd": 0}, "invalid_request"),
        ([1, 2], {"lower": 1, "upper": 1}, "invalid_request"),
        ([1, 2], {"mean": 0, "sd": 1e-200}, "invalid_value"),
    ],
)
def test_refusals(values, prior, code):
    assert refusal("bayes/mean", data={"y": values}, outcome="y", prior=prior).code == code
