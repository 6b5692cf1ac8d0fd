"""The requests that take no data, with numpy, scipy and pingouin."""

import numpy as np
import pingouin
from scipy import stats


def effect_sizes(spec, frame):
    kinds = ("eta_square", "odds_ratio")
    return {"answer": [pingouin.convert_effsize(spec["d"], "cohen", kind) for kind in kinds]}


def correlation_summary(spec, frame):
    r, n = spec["r"], spec["n"]
    p_value = 2 * stats.t.sf(abs(r) * ((n - 2) / (1 - r * r)) ** 0.5, n - 2)
    return {"answer": [p_value, *pingouin.compute_esci(r, n, n, eftype="r", decimals=12)]}


def contrasts(spec, frame):
    weights = np.array(list(spec["coding"]["contrasts"].values()))
    return {"dot_products": weights @ weights.T, "answer": np.linalg.pinv(weights).T}


def probabilities(spec, frame):
    return {"answer": np.divide(spec["bayes_factors"], sum(spec["bayes_factors"]))}
