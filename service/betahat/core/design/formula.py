"""Expands a formula into its terms, in R's order."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from betahat.core import budget
from betahat.core.design.functions import check_variable, is_factor_call
from betahat.core.design.syntax import Node, parse
from betahat.core.problems import RefusalError, quoted

#: A main effect or an interaction: the variables that it multiplies.
Term = tuple[Node, ...]


@dataclass(frozen=True)
class Formula:
    """An outcome and its terms. A variable is a column, or a function of columns."""

    outcome: Node
    terms: tuple[Term, ...]
    intercept: bool
    #: Every mention of a column, those in removed terms too, so that a misspelling is noticed.
    named: tuple[Node, ...] = field(default=(), compare=False)

    @cached_property
    def variables(self) -> dict[str, Node]:
        """The predictors, by spelling."""
        return {variable.spelling: variable for term in self.terms for variable in term}

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """The outcome and the predictors."""
        return (self.outcome, *self.variables.values())

    @cached_property
    def text(self) -> str:
        """The formula with every term written out."""
        terms = [":".join(variable.spelling for variable in term) for term in self.terms]
        terms = terms if self.intercept else ["0", *terms]
        return f"{self.outcome.spelling} ~ {' + '.join(terms) or '1'}"

    @cached_property
    def relatives(self) -> list[list[int]]:
        """For each term, the higher interactions that contain it."""
        sets = [frozenset(variable.spelling for variable in term) for term in self.terms]
        higher = [(index, members) for index, members in enumerate(sets) if len(members) > 1]
        return [[index for index, members in higher if own < members] for own in sets]

    def mentions(self) -> Iterator[tuple[Node, bool]]:
        """Each column that is read, and whether it is read through `factor()`."""
        for variable in self.nodes:
            yield from ((name, is_factor_call(variable)) for name in variable.names())

    def with_terms(self, positions: Iterable[int]) -> "Formula":
        return replace(self, terms=tuple(self.terms[position] for position in positions))


def read_formula(text: str, dot: Collection[str] = (), before: Formula | None = None) -> Formula:
    """The formula in `text`. A dot stands for the `dot` columns, the outcome's aside.

    With no outcome of its own the text updates `before`, and a dot stands for its terms.
    """
    if dot or before or len(text) > 1000:
        return _read(text, dot, before)
    return _read_alone(text, budget.limits())


@lru_cache(maxsize=64)
def _read_alone(text: str, limits: budget.Limits) -> Formula:
    """A dashboard or a batch sends the same formula again and again."""
    return _read(text, (), None)


def _read(text: str, dot: Collection[str], before: Formula | None) -> Formula:
    left, right = parse(text)
    if left is not None and left.kind != "dot":
        outcome, intercept = left, True
        others = (name for name in dot if name not in outcome.columns)
        filling: Iterable[Term] = ((Node("name", name),) for name in others)
    elif before is not None:
        outcome, filling, intercept = before.outcome, before.terms, before.intercept
    else:
        detail = "The formula needs an outcome before the ~, as in y ~ x."
        raise RefusalError("invalid_formula", detail, position=0)
    algebra = _Algebra(filling, intercept)
    return algebra.formula(outcome, algebra.expand(right))


def formula_of(outcome: Node, terms: Sequence[Term], intercept: bool) -> Formula:
    """The formula with these terms, merged and ordered as if they had been written out."""
    algebra = _Algebra((), intercept)
    return algebra.formula(outcome, _limited(dict.fromkeys(map(algebra.bits, terms))))


#: An ordered set of terms, each with one bit for each of its variables.
_Terms = dict[int, None]


def _limited(terms: _Terms) -> _Terms:
    budget.require("max_design_columns", len(terms), "terms or more in its model")
    return terms


class _Algebra:
    """Wilkinson and Rogers' (1973) operators on sets of terms."""

    def __init__(self, dot: Iterable[Term], intercept: bool) -> None:
        self.intercept = intercept
        self.variables: dict[str, tuple[int, Node]] = {}
        self._filling = dot

    @cached_property
    def dot(self) -> _Terms:
        return dict.fromkeys(map(self.bits, self._filling))

    def bits(self, term: Term) -> int:
        known = self.variables
        return sum({1 << known.setdefault(v.spelling, (len(known), v))[0] for v in term})

    def formula(self, outcome: Node, terms: _Terms) -> Formula:
        variables = [variable for _, variable in self.variables.values()]
        ordered = sorted(_limited(terms), key=int.bit_count)
        members = tuple(tuple(variables[index] for index in _set_bits(bits)) for bits in ordered)
        named = tuple(name for variable in (outcome, *variables) for name in variable.names())
        formula = Formula(outcome, members, self.intercept, named)
        check_variable(outcome, is_outcome=True)
        for variable in formula.variables.values():
            check_variable(variable)
        if twice := formula.variables.get(outcome.spelling):
            raise twice.refusal(f"The outcome {quoted(twice.spelling)} cannot predict itself.")
        if not (terms or self.intercept):
            raise outcome.refusal("The model has no terms and no intercept: nothing to estimate.")
        return formula

    def expand(self, node: Node, adding: bool = True) -> _Terms:
        match node.kind:
            case "dot":
                return dict(self.dot)
            case "group":
                return self.expand(node.operands[0], adding)
            case "number" if node.text in ("0", "1"):
                self.intercept = (node.text == "1") == adding
                return {}
            case "number":
                raise node.refusal(f"The number {node.text} is no term. Put arithmetic in I().")
            case "sign":
                return self._sum(node.text, node.operands, adding)
            case "chain" if node.text[0] in "+-":
                return self._sum("+" + node.text, node.operands, adding)
            case "chain" if node.text == "^":
                return self._power(node, adding)
            case "chain":
                return self._product(node, adding)
        return {self.bits((node,)): None}

    def _sum(self, marks: str, operands: Sequence[Node], adding: bool) -> _Terms:
        terms: _Terms = {}
        for mark, operand in zip(marks, operands, strict=True):
            if mark == "+":
                terms |= self.expand(operand, adding)
            else:
                for term in self.expand(operand, not adding):
                    terms.pop(term, None)
        return terms

    def _product(self, node: Node, adding: bool) -> _Terms:
        if "/" in node.text or any(operand.kind == "number" for operand in node.operands):
            raise node.refusal(
                f"In a formula {quoted(node.spelling)} is not arithmetic. Write "
                f"I({node.spelling[:60]}) for that, or a + a:b to nest b within a."
            )
        terms = self.expand(node.operands[0], adding)
        for mark, operand in zip(node.text, node.operands[1:], strict=True):
            right = self.expand(operand, adding)
            crossed = _crossed(terms, right)
            terms = _limited(terms | right | crossed) if mark == "*" else crossed
        return terms

    def _power(self, node: Node, adding: bool) -> _Terms:
        base, order = node.operands
        terms = result = self.expand(base, adding)
        is_order = order.kind == "number" and order.text.isdigit() and order.text != "0"
        if not is_order or (len(terms) < 2 and base.kind != "dot"):
            raise node.refusal(
                f"In a formula ^ crosses terms, as in (a + b)^2, so {quoted(node.spelling)} is "
                f"not a power. Write I({node.spelling[:60]})."
            )
        for _ in range(min(int(order.text), len(terms)) - 1):
            result = _crossed(terms, result)
        return result


def _crossed(left: _Terms, right: _Terms) -> _Terms:
    terms: _Terms = {}
    for first in left:
        budget.claim(seconds=len(right) * 1e-7)
        terms |= dict.fromkeys(first | second for second in right)
        _limited(terms)
    return terms


def _set_bits(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
