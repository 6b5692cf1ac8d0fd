"""Bayes factors by pingouin and scipy, over the same nine priors, and posteriors on a grid."""

import numpy as np
import pingouin
from scipy import special, stats

MULTIPLES = 2 ** (np.arange(-4, 5) / 2)


def summary(x, density):
    weights = density / density.sum()
    mean = weights @ x
    quantiles = np.interp([0.5, 0.025, 0.975], weights.cumsum() - weights / 2, x)
    return [mean, np.sqrt(weights @ (x - mean) ** 2), *quantiles]


def around(centre, spread):
    return centre + spread * np.linspace(-10, 10, 401)


def mean(spec, frame):
    values, given = frame[spec["outcome"]].dropna(), spec["prior"]
    x = around(values.mean(), values.sem())
    prior = stats.norm.pdf(x, given["mean"], given["sd"])
    likelihood = stats.t.pdf(x, len(values) - 1, values.mean(), values.sem())
    posterior = prior * likelihood / np.trapezoid(prior * likelihood, x)
    return {"curves": [x, prior, likelihood, posterior], "answer": [*summary(x, posterior), 0]}


def t_test(spec, frame):
    first, second = (part.dropna() for _, part in frame.groupby(spec["group"])[spec["outcome"]])
    t, sizes = stats.ttest_ind(first, second).statistic, (len(first), len(second))
    factors = [pingouin.bayesfactor_ttest(t, *sizes, r=r) for r in MULTIPLES * 0.5**0.5]
    root = np.sqrt(np.prod(sizes) / sum(sizes))
    d = around(t / root, 1 / root)
    # scipy's noncentral t overflows in large samples, where it is as good as normal.
    df = sum(sizes) - 2
    likelihood = stats.nct.pdf(t, df, d * root) if df < 200 else stats.norm.pdf(t, d * root)
    density = likelihood / (0.5 + d**2)
    return {"sensitivity": factors, "answer": [*summary(d, density), np.log(factors[4])]}


def correlation(spec, frame):
    pairs = frame[[spec["x"], spec["y"]]].dropna().to_numpy()
    r, n = np.corrcoef(pairs.T)[0, 1], len(pairs)
    factors = [pingouin.bayesfactor_pearson(r, n, kappa=kappa) for kappa in MULTIPLES]
    z = around(np.arctanh(r), n**-0.5)
    rho = np.tanh(z)
    logs = (n + 1) / 2 * np.log1p(-(rho**2)) - (n - 1.5) * np.log1p(-rho * r)
    density = np.exp(logs - logs.max()) * special.hyp2f1(0.5, 0.5, n - 0.5, (1 + rho * r) / 2)
    return {"sensitivity": factors, "answer": [*summary(rho, density), np.log(factors[4])]}


def order(spec, frame):
    """That the slopes ascend. The hypothesis is known here, and not parsed."""
    model = spec["fitted_model"]
    steps = np.diff(np.eye(len(model["estimates"]))[1:], axis=0)
    factor = steps @ model["covariance_factor"]
    fit, complexity = (
        stats.multivariate_normal.cdf(at, cov=factor @ factor.T, abseps=1e-6, rng=1)
        for at in (steps @ model["estimates"], np.zeros(len(steps)))
    )
    return {"answer": [fit, complexity]}
