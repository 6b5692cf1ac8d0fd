"""Predictions with statsmodels, from a model that stays in memory."""

from functools import cache

import statsmodels.formula.api as smf

from benchmarks.populations import formula, plain


@cache
def _fit(rows, predictors):
    return smf.ols(formula(predictors), plain(rows, predictors)).fit()


def predict(spec, frame):
    model = spec["fitted_model"]
    rows = _fit(model["n"], len(model["terms"])).get_prediction(frame).summary_frame()
    return {"predictions": rows.to_dict("list"), "answer": [rows["obs_ci_upper"].sum()]}
