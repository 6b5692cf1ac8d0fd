"""The functions that a formula may call.

Each also takes complex values, which gives exact derivatives (Squire and Trapp 1998).
"""

from collections.abc import Callable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.columns import Column, Numeric
from betahat.core.design import bases
from betahat.core.design.syntax import Node
from betahat.core.problems import listed, quoted, suggestion

#: What each call has learnt from the data, by the call's spelling.
Learnt = Mapping[str, Sequence[float]]

_PLAIN: dict[str, Callable[[Any], Any]] = {
    "I": lambda x: x,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": lambda x: x * np.sign(x.real),
}
_OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
#: The functions with settings: their names in order, and an example.
_SETTINGS = {
    "poly": (("degree", "raw"), "poly(x, 2) or poly(x, 2, raw = TRUE)"),
    "ns": (("df",), "ns(x, 3)"),
    "winsorize": (("k",), "winsorize(x, 3)"),
}
_FUNCTIONS = (*_PLAIN, "center", "scale", "factor", *_SETTINGS)
_TRUTH = {"TRUE": True, "T": True, "true": True, "FALSE": False, "F": False, "false": False}


@dataclass(frozen=True)
class Settings:
    """A call's degree, degrees of freedom or number of SDs, and whether its powers are raw."""

    size: float = 1
    raw: bool = False


def is_factor_call(variable: Node) -> bool:
    return variable.kind == "call" and variable.text == "factor"


def is_basis(variable: Node) -> bool:
    """Whether the variable is a polynomial or a spline, with numbered columns."""
    return variable.kind == "call" and variable.text in ("poly", "ns")


def settings_of(call: Node) -> Settings:
    """A call's arguments after the first."""
    names, example = _SETTINGS.get(call.text, ((), f"{call.text}(x)"))
    given: dict[str, Node] = {}
    for index, argument in enumerate(call.operands[1:]):
        if argument.kind == "option":
            given[argument.text] = argument.operands[0]
        elif index == 0 and names:
            given[names[0]] = argument
    if not names and len(call.operands) == 1:
        return Settings()
    if names and names[0] in given and len(given.keys() & names) == len(call.operands) - 1:
        size, raw = given[names[0]], given.get("raw", Node("name", "FALSE"))
        number = float(size.text) if size.kind == "number" else 0.0
        if 0 < number < 1e9 and (number.is_integer() or not is_basis(call)) and raw.text in _TRUTH:
            return Settings(number, _TRUTH[raw.text])
    raise call.refusal(f"{quoted(call.spelling)} has the wrong arguments. Write {example}.")


def check_variable(variable: Node, is_outcome: bool = False) -> None:
    """Refuse a variable that is not a known function of columns."""
    if variable.kind == "name":
        return
    if is_factor_call(variable):
        if [operand.kind for operand in variable.operands] != ["name"]:
            raise variable.refusal("factor() takes one column. Declare its levels in variables.")
        return
    _check(variable, may_be_basis=not is_outcome)
    if not variable.columns:
        raise variable.refusal(f"{quoted(variable.spelling)} uses no column of the data.")


def _check(node: Node, may_be_basis: bool = False) -> None:
    operands = node.operands
    if node.kind == "call":
        if node.text not in _FUNCTIONS:
            raise node.refusal(
                f"{quoted(node.text)} is not a function of formulas. "
                f"{suggestion(node.text, _FUNCTIONS)} A column with brackets in its name needs "
                "`backticks`."
            )
        if is_factor_call(node) or (is_basis(node) and not may_be_basis):
            raise node.refusal(f"{node.text}() can only stand as a predictor by itself.")
        if node.text not in _PLAIN and not node.columns:
            raise node.refusal(f"{quoted(node.spelling)} uses no column of the data.")
        settings_of(node)
        operands = operands[:1]
    elif node.kind == "number" and not isfinite(float(node.text)):
        raise node.refusal("This number is too large for a 64-bit float.")
    elif node.kind in ("dot", "option") or (node.kind == "chain" and ":" in node.text):
        raise node.refusal(f"{quoted(node.spelling)} is not arithmetic on columns.")
    for operand in operands:
        _check(operand)


def constant_count(call: Node) -> int:
    """How many numbers the call learns from the data."""
    settings = settings_of(call)
    size = int(settings.size)
    counts = {"center": 1, "scale": 2, "winsorize": 2, "ns": size + 1, "poly": 2 * size + 2}
    return 0 if settings.raw else counts.get(call.text, 0)


def evaluate(
    node: Node,
    columns: Mapping[str, Column],
    learnt: Learnt,
    learning: MutableMapping[str, Sequence[float]] | None = None,
) -> Any:
    """The values of a numeric variable; a row for each of its columns if it is a basis.

    Constants that `learnt` lacks are learnt from these rows, and stored in `learning`.
    """
    if node.kind == "number":
        return np.float64(node.text)
    if node.kind == "name":
        column = columns[node.text]
        if isinstance(column, Numeric):
            return column.values
        refusal = node.refusal(
            f"The formula does arithmetic on {quoted(node.text)}, which is categorical, with "
            f"levels {listed(column.labels, 3)}.",
            "invalid_value",
        )
        refusal.column = node.text
        raise refusal
    values = evaluate(node.operands[0], columns, learnt, learning)
    if node.kind == "chain":
        for mark, operand in zip(node.text, node.operands[1:], strict=True):
            values = _OPERATORS[mark](values, evaluate(operand, columns, learnt, learning))
        return values
    if node.kind != "call":
        return -values if node.text == "-" else values
    if node.text in _PLAIN:
        return _PLAIN[node.text](values)
    settings = settings_of(node)
    if settings.raw:
        return np.array([values**power for power in range(1, int(settings.size) + 1)])
    if learning is None or node.spelling in learnt:
        return _apply(node.text, values, learnt[node.spelling])
    if not np.isfinite(values).all():
        return values  # the caller names the row that is at fault
    learning[node.spelling] = constants = _learn(node, values, settings.size)
    return _apply(node.text, values, constants)


def _learn(call: Node, values: Floats, size: float) -> Sequence[float]:
    if call.text == "center":
        return [float(values.mean())]
    if call.text == "winsorize":
        mean, reach = float(values.mean()), size * float(values.std(ddof=1))
        return [mean - reach, mean + reach]
    if bases.has_distinct(values, int(size) + 1):
        if call.text == "scale":
            return [float(values.mean()), float(values.std(ddof=1))]
        if call.text == "poly":
            return bases.learn_polynomial(values, int(size))
        if bases.are_knots(knots := bases.learn_knots(values, int(size))):
            return knots
    cure = "It is constant." if size == 1 else "Ask for fewer than " + f"{size:.0f} columns."
    detail = f"{quoted(call.spelling)} has too few distinct values, or too many ties. {cure}"
    raise call.refusal(detail, "invalid_value")


def _apply(function: str, values: Any, constants: Sequence[float]) -> Any:
    match function:
        case "center":
            return values - constants[0]
        case "scale":
            return (values - constants[0]) / constants[1]
        case "winsorize":
            low, high = constants
            return np.where(values.real < low, low, np.where(values.real > high, high, values))
        case "poly":
            return bases.polynomial(values, constants)
    return bases.natural_spline(values, constants)
