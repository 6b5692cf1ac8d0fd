import pytest

from tests.support import assert_close, call, refusal


@pytest.mark.parametrize(
    ("factors", "priors", "posteriors"),
    [
        ([6, 3, 1], None, [0.6, 0.3, 0.1]),
        ([6, 3, 1], [0.33, 0.33, 0.33], [0.6, 0.3, 0.1]),
        ([8, 1], [0.2, 0.8], [2 / 3, 1 / 3]),
        ([1.5e308, 1.5e308, 0], None, [0.5, 0.5, 0]),
        ([1e-320, 1e300], [1, 0], [1, 0]),
    ],
)
def test_posterior_odds_are_prior_odds_times_the_factor(factors, priors, posteriors):
    reply = call("bayes/probabilities", bayes_factors=factors, prior_probabilities=priors)
    assert_close(reply["posterior_probabilities"], posteriors)
    assert sum(reply["prior_probabilities"]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("factors", "priors", "pointer"),
    [
        ([3], None, "/bayes_factors"),
        ([3, -1], None, "/bayes_factors/1"),
        ([3, 1], [0.6, 0.6], "/prior_probabilities"),
        ([3, 1], [0.5, 0.25, 0.25], "/prior_probabilities"),
        ([0, 1], [1, 0], ""),
    ],
)
def test_refusals(factors, priors, pointer):
    problem = refusal("bayes/probabilities", bayes_factors=factors, prior_probabilities=priors)
    assert [mistake.pointer for mistake in problem.errors] == [pointer]
