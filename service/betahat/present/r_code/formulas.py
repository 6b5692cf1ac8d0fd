"""A design in R: its formula, the functions that the formula calls, and its factors' codes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from betahat.core.design.design import Design, Factor
from betahat.core.design.formula import Formula
from betahat.core.design.functions import is_factor_call, settings_of
from betahat.core.design.syntax import Node
from betahat.present.r_code.syntax import Lines, Names, literal, vector

#: Writes a call, given its first argument in R.
Writer = Callable[[Node, str], str]

_FUNCTIONS = {
    "center": "center <- function(x) x - mean(x)",
    "winsorize": "winsorize <- function(x, k) pmin(pmax(x, mean(x) - k * sd(x)), "
    "mean(x) + k * sd(x))",
    "ns": "library(splines)",
}
_TRAINED = {
    "center": "center <- function(x) x - mean(x[train])",
    "scale": "scale <- function(x) (x - mean(x[train])) / sd(x[train])",
    "winsorize": "winsorize <- function(x, k) pmin(pmax(x, mean(x[train]) - k * sd(x[train])), "
    "mean(x[train]) + k * sd(x[train]))",
    "poly": "poly <- function(x, ...) predict(stats::poly(x[train], ...), x)",
    "ns": "ns <- function(x, df) predict(splines::ns(x[train], df), x)",
}


def plainly(call: Node, argument: str) -> str:
    """A call that learns from the rows that it is given."""
    settings = settings_of(call)
    size = [literal(settings.size)] if len(call.operands) > 1 else []
    return f"{call.text}({', '.join([argument, *size, *['raw = TRUE'] * settings.raw])})"


def with_constants(design: Design) -> Writer:
    """Writes calls with what they learnt when the design was fitted."""

    def write(call: Node, x: str) -> str:
        if not (learnt := design.learnt.get(call.spelling)):
            return plainly(call, x)
        first, last = literal(learnt[0]), literal(learnt[-1])
        match call.text:
            case "center":
                return f"I({x} - {first})"
            case "scale":
                return f"I(({x} - {first}) / {last})"
            case "winsorize":
                return f"pmin(pmax({x}, {first}), {last})"
            case "ns":
                ends = f"Boundary.knots = c({first}, {last})"
                return f"splines::ns({x}, knots = {vector(learnt[1:-1])}, {ends})"
        alpha = vector(learnt[0] + shift for shift in learnt[2::2])
        norms = vector([1.0, *np.cumprod(np.square([1 / learnt[1], *learnt[3::2]])).tolist()])
        return f"poly({x}, {len(learnt) // 2 - 1}, coefs = list(alpha = {alpha}, norm2 = {norms}))"

    return write


def variable(node: Node, names: Names, write: Writer = plainly) -> str:
    """A variable with R's names for its columns. A factor is made beforehand."""
    if is_factor_call(node):
        return names.factor(node.columns[0])
    if node.kind == "name":
        return names[node.text]
    if node.kind == "call":
        return write(node, variable(node.operands[0], names, write))
    # A number's spelling is its text, so each operand passes through as it was written here.
    written = (Node("number", variable(operand, names, write)) for operand in node.operands)
    return replace(node, operands=tuple(written)).spelling


def terms(formula: Formula, names: Names, write: Writer = plainly) -> list[str]:
    return [":".join(variable(node, names, write) for node in term) for term in formula.terms]


def right_side(written: Sequence[str], intercept: bool) -> str:
    return " + ".join(written if intercept else ["0", *written]) or "1"


def definitions(formulas: Iterable[Formula], trained: bool = False) -> Lines:
    """What R lacks. Functions that are `trained` learn from the rows flagged in `train` alone."""
    used = {
        call.text
        for formula in formulas
        for node in (formula.outcome, *formula.variables.values())
        for call in _calls(node)
    }
    yield from (
        line for name, line in (_TRAINED if trained else _FUNCTIONS).items() if name in used
    )


def _calls(node: Node) -> Iterator[Node]:
    if node.kind == "call":
        yield node
    for operand in node.operands:
        yield from _calls(operand)


def coding(name: str, factor: Factor, kind: str, reference: int) -> Lines:
    """Gives the factor `d$name` betahat's codes. `kind` is the coding's name on the wire."""
    k, names = len(factor.labels), factor.coding.names
    if k == 1:
        yield f"d${name} <- as.numeric(d${name})  # R refuses a factor with one level"
        return
    against_earlier = f'sweep(contr.helmert({k}), 2, 2:{k}, "/")'
    match kind:
        case "treatment" if not reference:
            return
        case "treatment":
            codes = f"contr.treatment(levels(d${name}), base = {reference + 1})"
        case "effect":
            order = f"[append(1:{k - 1}, {k}, after = {reference}), , drop = FALSE]"
            codes = f"contr.sum({k}){order * (reference < k - 1)}"
        case "helmert":
            codes = f"{against_earlier}[{k}:1, {k - 1}:1, drop = FALSE]"
        case "reverse_helmert":
            codes = against_earlier
        case "successive":
            codes = f"MASS::contr.sdif({k})"
        case "polynomial" if k <= 20:  # beyond which R's trends lose their digits
            codes = f"contr.poly({k})"
        case "contrasts":
            codes = f"MASS::ginv(rbind({_rows(names, factor.coding.weights.tolist())}))"
        case _:
            codes = f"cbind({_rows(names, factor.coding.codes.tolist())})"
    yield f"contrasts(d${name}) <- {codes}"


def _rows(labels: Sequence[str], rows: Sequence[Sequence[float]]) -> str:
    names, rounded = Names(labels), ([float(f"{value:.14g}") for value in row] for row in rows)
    return ", ".join(f"{names[n]} = {vector(row)}" for n, row in zip(labels, rounded, strict=True))
