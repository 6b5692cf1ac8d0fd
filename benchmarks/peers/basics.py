"""Descriptives, correlations, t-tests and power with pandas, scipy, pingouin and statsmodels."""

from itertools import combinations

import numpy as np
import pingouin
from scipy import special, stats
from statsmodels.stats.power import FTestAnovaPower, FTestPowerF2, TTestIndPower


def describe(spec, frame):
    """Without modes, which pandas has no grouped kernel for."""
    keys = frame.pop(spec["by"][0]) if "by" in spec else None
    source = frame if keys is None else frame.groupby(keys)
    names = ("count", "mean", "var", "min", "max", "skew", "kurt")
    table = {name: getattr(source, name)() for name in names}
    quartiles = source.quantile([0.25, 0.5, 0.75])
    if keys is None:
        q1, q3 = quartiles.to_numpy()[[0, 2]]
    else:
        codes = source.ngroup().to_numpy()
        q1, q3 = (quartiles.to_numpy()[start::3][codes] for start in (0, 2))
    values, reach = frame.to_numpy(), 1.5 * (q3 - q1)
    margin = special.stdtrit(table["count"] - 1, 0.975) * np.sqrt(table["var"] / table["count"])
    return {
        **table,
        "quartiles": quartiles,
        "margin": margin,
        "outliers": np.nonzero((values < q1 - reach) | (values > q3 + reach)),
        "answer": [table["kurt"].to_numpy().sum()],
    }


def pairwise_corr(spec, frame):
    table = pingouin.pairwise_corr(frame, method=spec.get("method", "pearson"), padjust="holm")
    return {"pairs": table, "answer": [table["r"].sum()]}


def _tested(r, n):
    """Tests and intervals for all pairs at once."""
    p_values = 2 * special.stdtr(n - 2, -np.abs(r) * np.sqrt((n - 2) / (1 - r * r)))
    limits = np.tanh(np.arctanh(r) + np.outer([-1, 1], special.ndtri(0.975) / np.sqrt(n - 3)))
    return {
        "r": r,
        "n": n,
        "p": p_values,
        "ci": limits,
        "holm": _holm(p_values),
        "answer": [r.sum()],
    }


def _holm(p_values):
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def corr(spec, frame):
    present, pairs = frame.notna().to_numpy(float), np.triu_indices(frame.shape[1], 1)
    r = frame.corr(spec.get("method", "pearson")).to_numpy()
    return _tested(r[pairs], (present.T @ present)[pairs])


def pcorr(spec, frame):
    r = pingouin.pcorr(frame).to_numpy()[np.triu_indices(frame.shape[1], 1)]
    return _tested(r, np.full(len(r), len(frame) - frame.shape[1] + 2))


def kendalltau(spec, frame):
    tests = []
    for x, y in combinations(frame.to_numpy().T, 2):
        kept = ~np.isnan(x + y)
        tests.append(stats.kendalltau(x[kept], y[kept]))
    tau, p_values = np.transpose(tests)
    return {"tau": tau, "p": p_values, "holm": _holm(p_values), "answer": [tau.sum()]}


def bootstrap(spec, frame):
    def pearson(x, y, axis):
        if spec["method"] == "spearman":
            x, y = stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis)
        x, y = x - x.mean(axis, keepdims=True), y - y.mean(axis, keepdims=True)
        return np.vecdot(x, y) / np.sqrt(np.vecdot(x, x) * np.vecdot(y, y))

    def kendall(x, y):
        return stats.kendalltau(x, y).statistic

    result = stats.bootstrap(
        tuple(frame.to_numpy().T),
        kendall if spec["method"] == "kendall" else pearson,
        paired=True,
        n_resamples=spec["bootstrap"]["replicates"],
        batch=100,
    )
    return {"ci": result.confidence_interval, "answer": [result.standard_error]}


def _two_groups(spec, frame):
    return [part.dropna().to_numpy() for _, part in frame.groupby(spec["group"])[spec["outcome"]]]


def ttest(spec, frame):
    table = pingouin.ttest(*_two_groups(spec, frame), correction=True)
    return {"table": table, "answer": table["T"]}


def ttest_ind(spec, frame):
    """Without d's interval, which scipy does not have."""
    test = stats.ttest_ind(*_two_groups(spec, frame), equal_var=False)
    return {"p": test.pvalue, "ci": test.confidence_interval(), "answer": [test.statistic]}


def sample(spec, frame):
    drawn = frame.groupby(spec["strata"]).sample(frac=spec["n"] / len(frame)).sort_index()
    return {"rows": drawn.index, "data": drawn.to_dict("list")}


def power(spec, frame):
    """The sample size and three curves of 20 points."""
    effects = spec["effect_size"] * np.array([[0.75], [1], [1.25]])
    if slopes := spec.get("predictors"):
        test, design = FTestPowerF2(), {"df_num": slopes, "alpha": 0.05}
        df = test.solve_power(spec["effect_size"], power=spec["power"], **design)
        curves = test.power(effects, df_denom=np.linspace(1, 2 * df, 20), **design)
        return {"curves": curves, "answer": [df + slopes + 1]}
    groups = spec.get("groups", 1)
    test = FTestAnovaPower() if groups > 1 else TTestIndPower()
    design = {"alpha": 0.05, **({"k_groups": groups} if groups > 1 else {})}
    n = test.solve_power(spec["effect_size"], power=spec["power"], **design)
    curves = test.power(effects, np.linspace(2 * groups, 2 * n, 20), **design)
    return {"curves": curves, "answer": [n / groups]}
