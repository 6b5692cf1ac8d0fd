from math import nan

import numpy as np
import pytest

from betahat.core.multiplicity import adjusted

P = [0.04, nan, 0.01, 0.6, 0.03, 0.03]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("none", P),
        ("bonferroni", [0.2, nan, 0.05, 1, 0.15, 0.15]),
        ("holm", [0.12, nan, 0.05, 0.6, 0.12, 0.12]),
        ("fdr", [0.05, nan, 0.05, 0.6, 0.05, 0.05]),
    ],
)
def test_each_row_is_a_family_without_its_undefined_tests(method, expected):
    lone = [nan] * 5 + [0.2]
    families = np.array([P, lone, [nan] * 6])
    np.testing.assert_allclose(adjusted(families, method), [expected, lone, [nan] * 6])
