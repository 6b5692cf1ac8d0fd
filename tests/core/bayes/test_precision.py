"""Log Bayes factors against 30-digit arithmetic, for n up to a million and R² up to 1 - 1e-9."""

from math import sqrt

import numpy as np

from betahat.core.bayes.correlation import Correlation
from betahat.core.bayes.effect_size import EffectSize
from betahat.core.bayes.g_prior import integrate_g
from betahat.core.bayes.parameters import weigh_parameter
from tests.support import reference


def worst(name, function):
    """The largest absolute error over a table, and its arguments."""
    rows = reference("bayes_precise")[name]
    return max((abs(function(*case) - expected), case) for *case, expected in rows)


def t_test(d, n, scale, alternative):
    return weigh_parameter(EffectSize(d * sqrt(n), n - 1, n), scale, alternative).log_factor


def correlation(r, n, width, alternative):
    return weigh_parameter(Correlation(r, (1 - r) * (1 + r), n), width, alternative).log_factor


def regression(odds, n, k, scale):
    return integrate_g(np.array([odds]), np.array([k]), n, scale)[0][0]


def test_t_test():
    error, case = worst("t_test", t_test)
    assert error < 1e-7, case


def test_correlation():
    error, case = worst("correlation", correlation)
    assert error < 1e-7, case


def test_regression():
    error, case = worst("regression", regression)
    assert error < 1e-7, case
