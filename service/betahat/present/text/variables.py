"""Words for a model's variables: a step in a predictor, its zero, and a change in the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, expm1, log

import numpy as np

from betahat.core.columns import Frame
from betahat.core.design.coding import sums_to_zero
from betahat.core.design.design import Design, categories_of
from betahat.core.design.functions import settings_of
from betahat.core.design.syntax import Node
from betahat.core.regression.model import Model
from betahat.present import apa
from betahat.present.text.prose import label, listing

#: The natural logarithm of each logarithm's base.
_BASES = {"log": 1.0, "log2": log(2), "log10": log(10)}
_PLURALS = {"at its mean": "at their means", "at its lowest": "at their lowest"}


@dataclass(frozen=True)
class Step:
    """What one unit of a design column compares."""

    #: The noun for the coefficient itself, such as "the slope of x".
    quantity: str
    #: Such as "each one-unit increase in x". None where the coefficient compares no two things.
    subject: str | None = None
    versus: str | None = None
    #: The step's size in units of the design column.
    size: float = 1.0

    @property
    def comparison(self) -> str:
        if self.subject is None:
            return f"each unit of the codes of {self.quantity}"
        return f"{self.subject} compared with {self.versus}" if self.versus else self.subject


@dataclass(frozen=True)
class Outcome:
    """The scale that coefficients are on."""

    node: Node
    name: str
    has_odds: bool

    @property
    def level(self) -> str:
        """What a linear predictor is."""
        return "the log odds" if self.has_odds else f"the predicted {self.name}"

    def change(self, value: float) -> str:
        """A difference in the linear predictor: `91% lower odds`."""
        if self.has_odds:
            is_plain = abs(value) < 5
            return f"{ratio(value)} odds" if is_plain else f"odds {ratio(value)}"
        function, inner = _call(self.node)
        if function in _BASES:
            return f"a predicted {inner} {ratio(value * _BASES[function])}"
        units = "standard deviations" if function == "scale" else "units"
        name = inner if function in ("scale", "center") else self.name
        return f"a predicted {name} {difference(value, units)}"


def difference(value: float, units: str = "") -> str:
    size = f"{apa.number(abs(value))} {units}".rstrip()
    return f"{size} {'lower' if value < 0 else 'higher'}"


def ratio(logarithm: float) -> str:
    """A ratio as a percent change, unless it is too far from 1 for that to be read."""
    if abs(logarithm) < 5:
        return f"{apa.percent(abs(expm1(logarithm)))} {'lower' if logarithm < 0 else 'higher'}"
    factor = apa.number(exp(abs(logarithm))) if abs(logarithm) < 700 else "over 10³⁰⁰"
    return f"{'divided' if logarithm < 0 else 'multiplied'} by {factor}"


def numeric_step(variable: Node, model: Model) -> Step:
    name, frame = model.design.name_of(variable), model.rows.frame
    quantity = f"the slope of {name}"
    function, inner = _call(variable)
    if function == "scale":
        return Step(quantity, f"each increase of one standard deviation in {inner}")
    if function == "log10":
        return Step(quantity, f"each tenfold increase in {inner}")
    if function in _BASES:
        return Step(quantity, f"each doubling of {inner}", size=log(2) / _BASES[function])
    plain = variable.operands[0] if function == "center" else variable
    if plain.kind == "name" and frame.columns[plain.text].type == "date":
        return Step(quantity, f"each later day of {plain.text}")
    values = model.values[variable.spelling]
    if np.all((values == 0) | (values == 1)):
        return Step(quantity, f"{name} = 1", f"{name} = 0")
    return Step(quantity, f"each one-unit increase in {inner if function == 'center' else name}")


def factor_step(variable: Node, contrast: str, design: Design, frame: Frame) -> Step:
    """What a coded column estimates, read from the weights that it puts on the levels."""
    factor, column = design.factors[variable.spelling], categories_of(variable, frame)
    weights = factor.coding.weights[list(factor.coding.names).index(contrast)]
    if column.coding == "polynomial":
        return Step(f"the {contrast} trend across the levels of {column.name}")
    high, low = (np.flatnonzero(sign * weights > 1e-9 * weights.max()) for sign in (1, -1))
    above, below = (
        _average(column.name, [factor.labels[i] for i in side.tolist()]) for side in (high, low)
    )
    if column.coding == "effect":
        below = f"the average of all levels of {column.name}"
    elif not (
        np.allclose(weights[high], 1 / len(high)) and np.allclose(weights[low], -1 / len(low))
    ):
        pairs = zip(weights, factor.labels, strict=True)
        parts = [f"{weight:.3g} on {label(name)}" for weight, name in pairs if weight]
        return Step(f"the contrast {label(contrast)} of {column.name} (weights {listing(parts)})")
    return Step(f"the difference between {above} and {below}", above, below)


def at_zero(variables: Sequence[Node], design: Design, frame: Frame, given: Sequence[str]) -> str:
    """The words, to follow a statement, for these variables' columns being 0 and `given` true."""
    states: dict[str, dict[str, None]] = {}
    averaged = []
    for variable in variables:
        name, state = _zero(variable, design, frame)
        if state is None:
            averaged.append(name)
        else:
            states.setdefault(state, {})[name] = None
    clauses = [*given]
    for state, names in states.items():
        verb = f"was {state}" if len(names) == 1 else f"were {_PLURALS.get(state, state)}"
        clauses.append(f"{listing(list(names))} {verb}")
    where = f" where {listing(clauses)}" if clauses else ""
    return where + (f", averaged over {listing(averaged)}" if averaged else "")


def _zero(variable: Node, design: Design, frame: Frame) -> tuple[str, str | None]:
    """A name, and its state when the variable's columns are 0: None if that is an average."""
    if factor := design.factors.get(variable.spelling):
        name, codes = categories_of(variable, frame).name, factor.coding.codes
        if len(blank := np.flatnonzero(~codes.any(axis=0))):
            return name, label(factor.labels[blank[0]])
        if all(map(sums_to_zero, codes)):
            return f"the levels of {name}", None
        return f"every code of {name}", "0"
    function, inner = _call(variable)
    if function == "poly":
        return (inner, "0") if settings_of(variable).raw else (f"the observed {inner}", None)
    if function in ("center", "scale", "ns"):
        return inner, "at its lowest" if function == "ns" else "at its mean"
    if function in _BASES:
        return inner, "1"
    is_date = variable.kind == "name" and frame.columns[variable.text].type == "date"
    return design.name_of(variable), "January 1, 1970" if is_date else "0"


def _average(name: str, levels: Sequence[str]) -> str:
    return f"{'the average of ' * (len(levels) > 1)}{name} {listing(list(map(label, levels)), 4)}"


def _call(variable: Node) -> tuple[str | None, str]:
    """The outermost function, if there is one, and what it is applied to."""
    if variable.kind != "call":
        return None, variable.text
    inner = variable.operands[0]
    return variable.text, inner.text if inner.kind == "name" else inner.spelling
