"""A request for every operation, on data that nothing was tuned to."""

from dataclasses import replace

from benchmarks.job import Request
from benchmarks.populations import messy
from betahat_schemas.data import DataSpec
from betahat_schemas.operations import OPERATIONS

TERMS = "arm * x0 + ns(x1, 4) + copy + gappy"
PLAIN_TERMS = "arm * x0 + x1 + x2 + x3 + gappy"
LINEAR = {"model": f"y ~ {TERMS}", "weights": "weight", "standard_errors": {"cluster": "site"}}
LOGISTIC = {"model": f"event ~ {TERMS}"}
DESCRIBE = {"columns": ["y", "x0", "gappy", "time", "event"], "by": ["arm"]}
TWO_GROUPS = {"outcome": "gappy", "group": "event"}
BATCH = [{"analysis": "regression/linear", **LINEAR}, {"analysis": "t-test", **TWO_GROUPS}]

SPECS = {
    "regression/linear": LINEAR,
    "regression/logistic": LOGISTIC,
    "regression/robust": {"model": f"y ~ {TERMS}", "weights": "weight", "loss": "bisquare"},
    "regression/linear/compare": {"models": ["y ~ x0", "~ . + arm", f"y ~ {TERMS}"]},
    "regression/logistic/compare": {"models": ["event ~ x0", "~ . + arm", f"event ~ {TERMS}"]},
    "regression/linear/stepwise": {"model": f"y ~ {PLAIN_TERMS}", "weights": "weight"},
    "regression/logistic/stepwise": {"model": f"event ~ {PLAIN_TERMS}"},
    "regression/linear/cross-validate": {"model": f"y ~ {TERMS}", "seed": 1},
    "regression/logistic/cross-validate": {**LOGISTIC, "seed": 1},
    "regression/linear/outliers": LINEAR,
    "regression/logistic/outliers": LOGISTIC,
    "predict": {},
    "marginal-means": {"of": ["arm"], "pairwise": True},
    "slopes": {"of": ["x0"], "by": ["arm"]},
    "hypotheses": {"hypotheses": ["x0 = 0 & copy = 0", "gappy > 0"]},
    "describe": DESCRIBE,
    "correlations": {"columns": ["y", "x0", "copy", "gappy", "time"], "method": "spearman"},
    "t-test": TWO_GROUPS,
    "sample": {"n": 100, "strata": "arm", "seed": 1},
    "bayes/mean": {"outcome": "gappy", "prior": {"lower": 0, "upper": 20}},
    "bayes/t-test": TWO_GROUPS,
    "bayes/correlation": {"x": "gappy", "y": "y"},
    "bayes/regression": {"model": f"y ~ {TERMS}"},
    "bayes/hypotheses": {"hypotheses": ["copy > gappy > 0"]},
    "datasets/read": {},
    "batch": {"analyses": BATCH, "by": ["wave"]},
    "report": {"analyses": BATCH},
}


def population(rows):
    frame = messy(rows).drop(columns=["x4", "x5"])
    event = messy(rows, binary=True).y.map({0: "no", 1: "yes"})
    return frame.assign(event=event, wave=frame.index % 3)


def request_for(path, data, post):
    """Those that take no data and no model are the examples of the OpenAPI document."""
    kind = OPERATIONS[path]
    takes_data, takes_model = issubclass(kind, DataSpec), "fitted_model" in kind.model_fields
    request = Request(path, SPECS[path] if takes_data or takes_model else kind.example)
    if takes_model:
        fit = Request("regression/linear", LINEAR | {"include": ["fitted_model"]}, population(300))
        request = replace(request, spec=request.spec | {"fitted_model": post(fit)["fitted_model"]})
    return replace(request, data=data) if takes_data else request
