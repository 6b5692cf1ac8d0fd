"""Writes a solution as a `fitted_model`, and opens one that a caller sends back."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from hashlib import sha256
from itertools import chain
from math import inf, isinf
from typing import Any

import msgspec
import numpy as np

from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.columns import Categorical, Level, Numeric
from betahat.core.design.bases import are_knots
from betahat.core.design.coding import Coding, coding_of
from betahat.core.design.design import Design, Factor, categories_of
from betahat.core.design.formula import Formula
from betahat.core.design.functions import check_variable, constant_count, is_factor_call
from betahat.core.design.syntax import Node, parse
from betahat.core.effects.fitted import Fitted, Input, Summary
from betahat.core.families.robust import Robust
from betahat.core.problems import RefusalError
from betahat.core.regression.fit import Fit
from betahat.core.regression.model import Model
from betahat.core.regression.solution import Solution
from betahat_schemas.data import Variable
from betahat_schemas.fitted import FORMAT, RESEND, FittedModel, StoredFactor
from betahat_schemas.regression.options import FitOptions

_POINTER = "/fitted_model"
_UNDECLARED = Variable()
_canonical = msgspec.msgpack.Encoder(order="sorted").encode


def stored(
    solution: Solution, options: FitOptions, declared: Mapping[str, Variable], event: str | None
) -> FittedModel:
    """The solution in the current format. `declared` is how its columns were read."""
    model, fit = solution.model, solution.fit
    design = model.design
    budget.claim(seconds=design.width**2 * 3e-7 + model.columns.size * 3e-9, pointer="/include")
    spread = solution.scale if isinstance(solution, Robust) else solution.dispersion**0.5
    unsigned = FittedModel.model_validate(
        {
            "format": FORMAT,
            "family": "linear" if event is None else "logistic",
            "estimator": getattr(options, "estimator", getattr(options, "loss", "least_squares")),
            "standard_errors": model.errors,
            "cluster": getattr(getattr(options, "standard_errors", None), "cluster", None),
            "weights": getattr(options, "weights", None),
            "n": model.count,
            "outcome": design.formula.outcome.spelling,
            "event": event,
            "intercept": model.intercept,
            "terms": [[variable.spelling for variable in term] for term in design.formula.terms],
            "variables": _variables(model, declared),
            "constants": {call: _listed(values) for call, values in design.learnt.items()},
            "coefficients": design.names,
            "centres": _listed(fit.centres),
            "estimates": _listed(fit.parameters),
            "covariance_factor": _listed(solution.along(solution.basis.inverse).factor),
            "null_space": _listed(fit.null_space.T),
            "df": None if isinf(fit.df) else fit.df,
            "residual_sd": spread if event is None else None,
            "checksum": "",
        }
    )
    return unsigned.model_copy(update={"checksum": checksum(unsigned)})


def checksum(model: FittedModel) -> str:
    """SHA-256 of the other fields in MessagePack, which spells each value in one way only."""
    fields = model.__pydantic_serializer__.to_python(model)
    del fields["checksum"]
    return sha256(_canonical(fields)).hexdigest()


def _listed(values: Any) -> Any:
    """Adding 0 turns -0.0, which JavaScript and databases do not keep, into 0.0."""
    return np.add(values, 0.0).tolist()


def _value(level: Level) -> Level:
    return level if isinstance(level, bool | str) else level + 0.0


def _variables(model: Model, declared: Mapping[str, Variable]) -> dict[str, dict[str, Any]]:
    design, frame = model.design, model.rows.frame
    variables: dict[str, dict[str, Any]] = {}
    for spelling, variable in design.formula.variables.items():
        for name in variable.columns:
            own = declared.get(name, _UNDECLARED)
            entry = variables[name] = variables.get(name) or {
                "type": "categorical",
                "missing": list(map(_value, own.missing)),
                "date_format": own.date_format,
                "ignore_case": own.ignore_case,
                "summary": None,
                "factor": None,
            }
            if factor := design.factors.get(spelling):
                entry["factor"] = _factor(categories_of(variable, frame), factor.coding)
            elif entry["summary"] is None and isinstance(column := frame.columns[name], Numeric):
                entry |= {"type": column.type, "summary": _summary(column.values)}
    return variables


def _summary(values: Floats) -> dict[str, float]:
    low, high = values.min(), values.max()
    mean, sd = (values.mean(), values.std(ddof=1)) if low < high else (low, 0)
    return dict(zip(("mean", "sd", "min", "max"), _listed([mean, sd, low, high]), strict=True))


def _factor(column: Categorical, coding: Coding) -> dict[str, Any]:
    rows = zip(coding.names, coding.codes, strict=True)
    return {
        "levels": list(map(_value, column.levels)),
        "labels": column.labels,
        "reference": column.reference,
        "coding": column.coding
        if isinstance(column.coding, str)
        else [{"name": name, "codes": _listed(codes)} for name, codes in rows],
    }


def opened(model: FittedModel) -> Fitted:
    """The model, ready to use. Anyone can compute a checksum, so its parts are checked too."""
    width = len(model.coefficients)
    budget.require("max_design_columns", width, "design columns", _POINTER)
    budget.claim(seconds=width**2 * 2e-7, pointer=_POINTER)
    if model.checksum != checksum(model):
        raise _damaged("its checksum does not match its content")
    _require(model.format == FORMAT, "format")
    _require((model.family == "linear") == (model.residual_sd is not None), "residual_sd")
    try:
        design = _design(model)
    except RefusalError as refusal:
        if refusal.code == "invalid_formula":
            raise _damaged("its formula cannot be read") from None
        refusal.pointer = _POINTER
        raise
    names = dict.fromkeys(n for v in design.formula.variables.values() for n in v.columns)
    inputs = {name: _input(name, model) for name in names}
    is_logistic, has_sandwich = model.family == "logistic", model.standard_errors != "classical"
    return Fitted(
        design, _fit(model), model.coefficients, inputs, model.n, is_logistic, has_sandwich
    )


def _damaged(fault: str) -> RefusalError:
    detail = f"'fitted_model' was cut off or edited: {fault}. {RESEND}."
    return RefusalError("invalid_request", detail, _POINTER)


def _require(holds: object, field: str) -> None:
    if not holds:
        raise _damaged(f"'{field}' does not agree with the rest")


def _fit(model: FittedModel) -> Fit:
    width, factor, nulls = len(model.coefficients), model.covariance_factor, model.null_space
    _require(len(model.estimates) == width, "estimates")
    _require(len(model.centres) == width, "centres")
    _require(len(factor) == width and 0 < len(factor[0]) <= width, "covariance_factor")
    _require(len(set(map(len, factor))) == 1, "covariance_factor")
    _require(len(nulls) <= width and set(map(len, nulls)) <= {width}, "null_space")
    return Fit(
        np.array(model.centres),
        np.array(model.estimates),
        np.array(factor),
        np.array(nulls).reshape(-1, width).T,
        model.df or inf,
    )


def _design(model: FittedModel) -> Design:
    terms, width = model.terms, len(model.coefficients)
    _require(len(terms) <= width and all(len(set(term)) == len(term) for term in terms), "terms")
    members = sum(map(len, terms))
    budget.claim(seconds=members * (1e-5 + (len(terms) + members / (len(terms) or 1)) * 5e-8))
    nodes = {name: _variable(name) for name in dict.fromkeys(chain.from_iterable(terms))}
    numeric = {name for name, variable in model.variables.items() if variable.summary}
    factors = {}
    for spelling, node in nodes.items():
        if numeric.issuperset(node.columns) and not is_factor_call(node):
            for call in _calls(node):
                constants = model.constants.get(call.spelling, [])
                _require(len(constants) == constant_count(call), "constants")
                _require(call.text != "ns" or are_knots(constants), "constants")
        else:
            _require(node.kind == "name" or is_factor_call(node), "variables")
            _require(node.columns[0] in model.variables, "variables")
            factors[spelling] = _coded(model.variables[node.columns[0]].factor, width)
    products = tuple(tuple(map(nodes.__getitem__, term)) for term in terms)
    formula = Formula(_variable(model.outcome), products, model.intercept)
    design = Design(formula, factors, model.constants)
    _require(design.width == width, "coefficients")
    return design


def _variable(spelling: str) -> Node:
    if spelling.isascii() and spelling.isidentifier() and len(spelling) < 100:
        return _column(spelling)
    budget.claim(seconds=len(spelling) * 1e-5)
    node = parse("~" + spelling)[1]
    check_variable(node)
    _require(node.spelling == spelling, "terms")
    return node


@lru_cache(maxsize=256)
def _column(name: str) -> Node:
    return Node("name", name)


def _calls(node: Node) -> Iterator[Node]:
    if node.kind == "call":
        yield node
    for operand in node.operands:
        yield from _calls(operand)


def _coded(factor: StoredFactor | None, width: int) -> Factor:
    if factor is None:
        raise _damaged("a factor has no levels")
    count, coding = len(factor.levels), factor.coding
    _require(factor.reference < count == len(factor.labels) <= width + 1, "variables")
    budget.claim(seconds=count**2 * 2e-7)
    if isinstance(coding, str):
        return Factor(factor.labels, coding_of(factor.labels, coding, factor.reference))
    _require([len(row.codes) for row in coding] == [count] * max(count - 1, 1), "variables")
    codes = np.array([row.codes for row in coding])
    return Factor(factor.labels, Coding([row.name for row in coding], codes))


def _input(name: str, model: FittedModel) -> Input:
    variable = model.variables[name]
    summary, factor = variable.summary, variable.factor
    _require((summary is None) == (variable.type == "categorical"), "variables")
    _require(factor is None or len(factor.levels) == len(factor.labels), "variables")
    return Input(
        name,
        variable.type,
        Summary(summary.mean, summary.sd, summary.min, summary.max) if summary else None,
        tuple(factor.levels) if factor else (),
        tuple(factor.labels) if factor else (),
    )
