"""Logistic regression with statsmodels and scikit-learn."""

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from benchmarks.peers.linear import formula_of, inflation, table_of


def logistic_fit_only(spec, frame):
    X = frame.drop(columns="y")
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8).fit(X, frame.y)
    return {"b": fit.coef_}


def logistic(spec, frame):
    """With a warm-started refit for each term's test, and one for Box-Tidwell."""
    fit = smf.logit(formula_of(spec), frame).fit(disp=False)
    X, y, b, p = fit.model.exog, fit.model.endog, fit.params.to_numpy(), fit.predict()

    def refit(columns, start):
        # The intercept takes up the change in the mean, as a careful warm start should.
        start = start.copy()
        start[0] += X.mean(axis=0) @ b - columns.mean(axis=0) @ start
        return sm.Logit(y, columns, check_rank=False).fit(start, disp=False).llf

    slices = list(fit.model.data.model_spec.term_name_slices.values())[1:]
    terms = [2 * (fit.llf - refit(np.delete(X, s, 1), np.delete(b, s))) for s in slices]
    positive = X[:, X.min(axis=0) > 0][:, 1:]
    curved = np.hstack([X, positive * np.log(positive)])
    covariance = fit.cov_params().to_numpy()
    leverage = p * (1 - p) * np.einsum("ij,ij->i", X @ covariance, X)
    groups = np.searchsorted(np.quantile(p, np.arange(1, 10) / 10), p)
    observed, expected, sizes = (np.bincount(groups, weights) for weights in (y, p, None))
    return {
        **table_of(fit),
        "terms": terms,
        "vif": inflation(covariance),
        "table": metrics.confusion_matrix(y, p >= 0.5),
        "auc": metrics.roc_auc_score(y, p),
        "calibration": ((observed - expected) ** 2 / (expected * (1 - expected / sizes))).sum(),
        "linearity": 2 * (refit(curved, np.append(b, 0 * positive[0])) - fit.llf),
        "cooks": (fit.resid_pearson**2 * leverage / (1 - leverage) ** 2).max() / len(b),
        "answer": [-2 * fit.llf, fit.bse.sum()],
    }
