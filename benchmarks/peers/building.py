"""Comparison and cross-validation with statsmodels and scikit-learn."""

import numpy as np
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from benchmarks.peers.linear import linear
from benchmarks.peers.logistic import logistic


def compare(spec, frame):
    family = linear if frame.y.nunique() > 2 else logistic
    fits = [family({"model": model}, frame) for model in spec["models"]]
    return {"models": fits, "answer": fits[-1]["answer"]}


def cross_validate(spec, frame):
    X, y = frame.drop(columns=["y", "fold"]).to_numpy(), frame.y.to_numpy()
    folds = PredefinedSplit(frame.fold)
    if frame.y.nunique() > 2:
        predicted = cross_val_predict(LinearRegression(), X, y, cv=folds)
        return {"answer": [metrics.root_mean_squared_error(y, predicted)]}
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
    chances = cross_val_predict(model, X, y, cv=folds, method="predict_proba")[:, 1]
    return {"auc": metrics.roc_auc_score(y, chances), "answer": [metrics.log_loss(y, chances)]}
