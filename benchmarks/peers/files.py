"""Groups, files and column types with pandas and statsmodels."""

import json
import sys
from pathlib import Path

import pandas as pd
import statsmodels.api as sm

from benchmarks.peers.linear import linear


def fit_by_group(spec, frame):
    """With the diagnostics that each of betahat's fits has."""
    (item,) = spec["analyses"]
    fits = [linear(item, part) for _, part in frame.groupby(spec["by"])]
    return {"fits": fits, "answer": [fit["answer"][0] for fit in fits]}


def bare_fit_by_group(spec, frame):
    """Coefficients alone, from arrays and without a formula."""
    X, y = sm.add_constant(frame.filter(regex="^x").to_numpy()), frame.y.to_numpy()
    fits = [sm.OLS(y[rows], X[rows]).fit() for rows in frame.groupby(spec["by"]).indices.values()]
    tables = [[fit.params, fit.bse, fit.pvalues, *fit.conf_int().T] for fit in fits]
    return {"fits": tables, "answer": [fit.rsquared for fit in fits]}


def linear_from_text(spec, frame):
    return linear(spec, frame.astype(float))


def linear_from_dates(spec, frame):
    days = (pd.to_datetime(frame.time, format="ISO8601") - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return linear(spec, frame.assign(time=days))


def read(spec, frame):
    return {"data": frame.to_dict("list")}


if __name__ == "__main__":
    spec, data = json.loads(Path(sys.argv[1]).read_bytes()), pd.read_csv(sys.argv[2])
    print(json.dumps({"answer": linear(spec, data)["answer"]}))
