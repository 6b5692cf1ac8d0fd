"""Hypotheses about coefficients, such as `2*x = z` or `x > z > 0`, read as linear constraints."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from lark import Lark, Token, UnexpectedInput, UnexpectedToken, v_args
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from betahat.core import budget
from betahat.core.arrays import EPSILON, Floats, Ints
from betahat.core.problems import RefusalError, quoted, suggestion

Relation = Literal["=", ">", "<"]

_NUMBER = r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"

# NAME only has to delimit names that are quoted or misspelt: see `_masked` for the rest.
_GRAMMAR = rf"""
start: chain ("&" chain)*
chain: sum (RELATION sum)+
?sum: product | sum SIGN product -> add
?product: signed | product TIMES signed -> multiply
?signed: atom | SIGN signed -> sign
?atom: NUMBER -> number | NAME -> name | "(" sum ")"

RELATION: /[<>=]=?/
SIGN: "+" | "-"
TIMES: "*" | "/"
NUMBER: /{_NUMBER}/
NAME: (/[^\W0-9]/ | QUOTED) (/[\w.:]/ | / +\w/ | QUOTED | LEVEL | ARGUMENTS)*
QUOTED: /`[^`]*`/
LEVEL: /\[[^\]]*\]/
ARGUMENTS: /\(([^()]|\(([^()]|\([^()]*\))*\))*\)/
%ignore /\s+/
"""

#: A unit row follows from others if they leave less of it than this.
_DEPENDENT = 1e-10
_RELATIONS: dict[str, Relation] = {"=": "=", ">": ">", "<": "<"}


@dataclass(frozen=True)
class Constraints:
    """A row per comparison, in which `weights @ coefficients - constants` is left minus right."""

    weights: Floats
    constants: Floats
    #: How the left side compares with the right. `>=` and `<=` are read as `>` and `<`.
    relations: tuple[Relation, ...]


def parse_constraints(text: str, names: Sequence[str], pointer: str) -> Constraints:
    """Read a hypothesis about the coefficients `names`. `pointer` is where the request has it."""
    budget.require("max_formula_length", len(text), "characters in one hypothesis", pointer)
    budget.claim(seconds=2e-5 * len(text), memory=16 * len(text) * len(names), pointer=pointer)
    try:
        tree = _parser().parse(_masked(text, names))
        return _Reader(text, names, pointer).transform(tree)
    except UnexpectedInput as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        position = len(text) if ended else error.pos_in_stream or 0
        fault = "is incomplete" if ended else f"cannot be read from {quoted(text[position:])} on"
        detail = (
            f"The hypothesis {quoted(text)} {fault}. Compare coefficients with =, > or <, and "
            "join comparisons with &, as in 'x > 0' or '2*x = z & w = 0'."
        )
        raise RefusalError("invalid_formula", detail, pointer, position=position) from None
    except VisitError as error:
        raise error.orig_exc from None


def spanning_rows(weights: Floats) -> tuple[Ints, Floats]:
    """The rows that no earlier ones determine, and every row as a combination of them."""
    used = weights[:, weights.any(axis=0)]
    budget.claim(seconds=used.size * min(used.shape) * 4e-9, memory=50 * used.size)
    # Coefficients have units of their own, so rank is judged with the columns scaled alike.
    used = used / np.abs(used).max(axis=0)
    lengths = np.linalg.norm(used, axis=1)
    units = used / lengths[:, None]
    left, basis = units.copy(), []
    for index, row in enumerate(left):
        if (length := np.linalg.norm(row)) > _DEPENDENT:
            basis.append(index)
            left -= np.outer(left @ row, row / length**2)
    if len(basis) == len(weights):
        return np.array(basis), np.eye(len(basis))
    combinations = np.linalg.lstsq(units[basis].T, units.T)[0].T
    combinations[np.abs(combinations) < _DEPENDENT] = 0
    return np.array(basis), combinations * lengths[:, None] / lengths[basis]


def excess(basis: Ints, combinations: Floats, values: Floats, sizes: Floats) -> Floats:
    """How far each row is above its value where the spanning rows have theirs, beyond rounding."""
    gaps = combinations @ values[basis] - values
    return np.where(np.abs(gaps) > 1e-13 * (np.abs(combinations) @ sizes[basis] + sizes), gaps, 0)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _masked(text: str, names: Sequence[str]) -> str:
    """The text with each known name as one plain word of the same length, longest name first.

    A level can hold any character, as in `age[>= 65]`, so no grammar could find where names end.
    """
    spellings = {spelling for name in names for spelling in (name, name.replace("`", ""))}
    present = [s for s in spellings if s.strip() and s in text and not re.fullmatch(_NUMBER, s)]
    for spelling in sorted(present, key=lambda s: (-len(s), s)):
        text = re.sub(rf"(?<![\w.]){re.escape(spelling)}(?![\w.])", "_" * len(spelling), text)
    return text


def _bare(name: str) -> str:
    return "".join(name.replace("`", "").split())


@v_args(inline=True)
class _Reader(Transformer_NonRecursive[Token, Constraints]):
    """Reduces each expression to its weights on the coefficients, followed by its constant."""

    def __init__(self, text: str, names: Sequence[str], pointer: str) -> None:
        super().__init__(visit_tokens=False)
        self.text, self.names, self.pointer = text, list(names), pointer

    def number(self, token: Token) -> Floats:
        return self._single(len(self.names), float(token))

    def name(self, token: Token) -> Floats:
        spelt = self.text[token.start_pos : token.end_pos]
        for exact in (spelt, spelt.replace("`", "")):
            if exact in self.names:
                return self._single(self.names.index(exact), 1.0)
        alike = [index for index, name in enumerate(self.names) if _bare(name) == _bare(spelt)]
        if len(alike) == 1:
            return self._single(alike[0], 1.0)
        parts = [name for name in self.names if name.startswith(f"{spelt}[")]
        advice = suggestion(spelt, parts or self.names)
        detail = f"The model has no coefficient {quoted(spelt)}. {advice}"
        raise RefusalError("unknown_column", detail, self.pointer, position=token.start_pos)

    def sign(self, sign: str, form: Floats) -> Floats:
        return -form if sign == "-" else form

    def add(self, left: Floats, sign: str, right: Floats) -> Floats:
        total = left + self.sign(sign, right)
        # What is left of 0.1*x + 0.2*x - 0.3*x is rounding, not a weight.
        return np.where(np.abs(total) < 4 * EPSILON * np.abs(left), 0.0, total)

    def multiply(self, left: Floats, operator: Token, right: Floats) -> Floats:
        if operator == "*" and not left[:-1].any():
            left, right = right, left
        if right[:-1].any():
            fault = "is not linear: multiply and divide only by numbers. An interaction is 'x:z'"
            raise self._refusal(fault, operator)
        if operator == "/" and right[-1] == 0:
            raise self._refusal("divides by zero", operator)
        return left * float(right[-1]) if operator == "*" else left / float(right[-1])

    def chain(self, *parts: Any) -> list[tuple[Floats, Relation]]:
        rows = []
        for left, relation, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            difference = self.add(left, "-", right)
            sizes = np.abs(difference[difference != 0])
            if not ((sizes > 1e-70) & (sizes < 1e70)).all():
                raise self._refusal("has a number outside 1e-70 to 1e70 in size", relation)
            if not difference[:-1].any():
                raise self._refusal("has a comparison that depends on no coefficient", relation)
            rows.append((difference, _RELATIONS[relation[0]]))
        return rows

    def start(self, *chains: list[tuple[Floats, Relation]]) -> Constraints:
        forms, relations = zip(*(row for chain in chains for row in chain), strict=True)
        matrix = np.array(forms)
        return Constraints(matrix[:, :-1], 0.0 - matrix[:, -1], relations)

    def _single(self, index: int, value: float) -> Floats:
        form = np.zeros(len(self.names) + 1)
        form[index] = value
        return form

    def _refusal(self, fault: str, token: Token) -> RefusalError:
        detail = f"The hypothesis {quoted(self.text)} {fault}."
        return RefusalError("invalid_formula", detail, self.pointer, position=token.start_pos)
