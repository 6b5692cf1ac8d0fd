"""Stepwise selection of whole terms under marginality, as R's `step`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from betahat.core import budget
from betahat.core.problems import RefusalError
from betahat.core.regression.hypotheses import Test, hypothesis_tests, zero_columns
from betahat.core.regression.model import Model
from betahat.core.regression.solution import Likelihood

#: Why a candidate may be passed over: it cannot be fitted.
_UNFIT = ("separation", "not_converged", "too_few_rows")


@dataclass(frozen=True)
class Rule:
    """Which ways terms may move, and what decides."""

    direction: str
    criterion: str
    p_enter: float
    p_remove: float


@dataclass(frozen=True)
class _Move:
    term: int
    adds: bool
    test: Test
    #: The change in AIC or BIC.
    gain: float


@dataclass(frozen=True)
class Selection:
    """The chosen terms' positions in the scope, the way there, and terms that could not enter."""

    terms: list[int]
    steps: list[dict[str, Any]]
    unfit: list[int]


def select(family: type[Likelihood], scope: Model, rule: Rule, keep: Sequence[int]) -> Selection:
    """Take the best single move until none improves the model. `keep` includes its margins."""
    count = len(scope.design.spans)
    search = _Search(family, family.condense(scope), rule, keep)
    terms = sorted(search.kept) if rule.direction == "forward" else list(range(count))
    if not (terms or scope.intercept):
        detail = "Forward selection needs an intercept or a term in keep to start from."
        raise RefusalError("invalid_request", detail, "/direction")
    current, seen = search.fitted(terms), {tuple(terms)}
    steps: list[dict[str, Any]] = []
    while move := search.best(current, terms):
        terms = sorted({*terms} ^ {move.term})
        if tuple(terms) in seen:
            return Selection(sorted({*terms} ^ {move.term}), steps, sorted(search.unfit))
        seen.add(tuple(terms))
        current = search.fitted(terms)
        steps.append(
            {
                "action": "add" if move.adds else "drop",
                "term": scope.design.term_names[move.term],
                "df": move.test.df,
                "statistic": move.test.statistic,
                "p_value": move.test.p_value,
                "aic": current.criterion("aic"),
                "bic": current.criterion("bic"),
            }
        )
    return Selection(terms, steps, sorted(search.unfit - {*terms}))


class _Search:
    def __init__(
        self, family: type[Likelihood], scope: Model, rule: Rule, keep: Sequence[int]
    ) -> None:
        self.family, self.scope, self.rule = family, scope, rule
        self.relatives = scope.design.formula.relatives
        self.margins: list[list[int]] = [[] for _ in self.relatives]
        for term, relatives in enumerate(self.relatives):
            for relative in relatives:
                self.margins[relative].append(term)
        self.kept = {term for wanted in keep for term in (wanted, *self.margins[wanted])}
        self.unfit: set[int] = set()

    def fitted(self, terms: Sequence[int]) -> Likelihood:
        budget.claim(seconds=2e-4)
        return self.family.estimate(self.scope.with_terms(terms))

    def best(self, current: Likelihood, terms: list[int]) -> _Move | None:
        rule = self.rule
        drops = [] if rule.direction == "forward" else self._drops(current, terms)
        if idle := [move for move in drops if move.test.df == 0]:
            return idle[-1]
        adds = () if rule.direction == "backward" else self._adds(terms)
        if rule.criterion != "p_value":
            moves = (move for move in (*drops, *adds) if move.gain < -1e-7)
            return min(moves, key=lambda move: move.gain, default=None)
        if weak := [move for move in drops if move.test.p_value > rule.p_remove]:
            return max(weak, key=lambda move: move.test.p_value)
        strong = (move for move in adds if move.test.p_value < rule.p_enter)
        return min(strong, key=lambda move: (move.test.p_value, move.gain), default=None)

    def _drops(self, current: Likelihood, terms: list[int]) -> list[_Move]:
        if len(terms) == 1 and not self.scope.intercept:
            return []
        inside = set(terms)
        free = [t for t in terms if t not in self.kept and inside.isdisjoint(self.relatives[t])]
        return self._moves(current, terms, free, adds=False)

    def _adds(self, terms: list[int]) -> Iterator[_Move]:
        inside = set(terms)
        for term, margins in enumerate(self.margins):
            if term not in inside and inside.issuperset(margins):
                try:
                    larger = self.fitted([*terms, term])
                except RefusalError as refusal:
                    if refusal.code not in _UNFIT:
                        raise
                    self.unfit.add(term)
                else:
                    yield from self._moves(larger, [*terms, term], [term], adds=True)

    def _moves(
        self, larger: Likelihood, terms: list[int], movers: list[int], adds: bool
    ) -> list[_Move]:
        """Each mover judged by its test in the model that has it."""
        spans = dict(zip(terms, larger.model.design.spans, strict=True))
        tests = hypothesis_tests(
            larger, [zero_columns(larger.basis, spans[term]) for term in movers]
        )
        penalty, sign = larger.penalty(self.rule.criterion), -1 if adds else 1
        return [
            _Move(
                term, adds, test, sign * (larger.likelihood_ratio(test.change) - penalty * test.df)
            )
            for term, test in zip(movers, tests, strict=True)
        ]
