import numpy as np
import pytest
from scipy import stats

from betahat.core.bayes.mixtures import Mixtures


@pytest.mark.parametrize("level", [0.5, 0.95, 1 - 1e-10])
@pytest.mark.parametrize("df", [2, 30, 10**6])
def test_quantiles_hold_their_tails_however_unlike_the_components(level, df):
    generator = np.random.default_rng(df)
    weights = generator.dirichlet([0.3] * 5, 40)
    weights[20:] *= generator.uniform(0, 1, (20, 1))
    locations = generator.normal(size=(40, 5)) * 10 ** generator.uniform(-2, 4, (40, 5))
    scales = 10 ** generator.uniform(-3, 3, (40, 5))
    owners = np.arange(40).repeat(5)
    with np.errstate(all="ignore"):
        mixtures = Mixtures(owners, weights.ravel(), locations.ravel(), scales.ravel(), df)
        posteriors = mixtures.summaries(40, level)
    tail = (1 - level) / 2
    for index, (found, w, at, scale) in enumerate(
        zip(posteriors, weights, locations, scales, strict=True)
    ):
        spike = 1 - w.sum() if index >= 20 else 0
        assert found.mean == pytest.approx(w @ at)
        for x, side, wanted in [
            (found.median, 1, 0.5),
            (found.ci_lower, 1, tail),
            (found.ci_upper, -1, tail),
        ]:
            beyond = w @ stats.t.cdf(side * (x - at) / scale, df)
            if x == 0:
                assert beyond <= wanted <= beyond + spike
            else:
                assert beyond + spike * (side * x > 0) == pytest.approx(wanted, rel=1e-6)
