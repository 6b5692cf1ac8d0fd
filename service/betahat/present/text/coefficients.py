"""What each coefficient means, under its coding, its functions and the terms beside it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from betahat.core.design.design import Design
from betahat.core.design.functions import is_basis, is_factor_call, settings_of
from betahat.core.design.syntax import Node
from betahat.core.regression.solution import Solution
from betahat.present import apa
from betahat.present.text import prose
from betahat.present.text.prose import label, listing
from betahat.present.text.variables import (
    Outcome,
    Step,
    at_zero,
    difference,
    factor_step,
    numeric_step,
    ratio,
)
from betahat_schemas.regression.common import Coefficient, TermTest


@dataclass(frozen=True)
class Reading:
    """A coefficient table, read aloud."""

    solution: Solution
    outcome: Outcome
    coefficients: Sequence[Coefficient]
    tests: Sequence[TermTest]
    #: The APA string of each coefficient, and of each term that has several.
    strings: Mapping[str, str]
    level: float

    @property
    def design(self) -> Design:
        return self.solution.model.design

    def sentences(self) -> Iterator[str]:
        design, rows = self.design, self.coefficients
        # A curve's columns mean nothing one by one, so its first one stands for the term.
        slopes = [
            index
            for term, span in zip(design.formula.terms, design.spans, strict=True)
            for index in [i for i in span if apa.known(rows[i].estimate)][
                : 1 if any(map(is_basis, term)) else None
            ]
        ]
        chosen = prose.clearest(slopes, [self._p_value(index) for index in slopes])
        if len({name for v in design.formula.variables.values() for name in v.columns}) > 1:
            yield "Each predictor's association was estimated holding the others constant."
        yield self._overlap()
        earlier = None
        for index in chosen:
            row = rows[index]
            assert row.model_term is not None
            if any(map(is_basis, design.formula.terms[row.model_term])):
                yield self._curve(row.model_term)
                continue
            if row.model_term != earlier:
                yield self._whole_term(row.model_term)
            earlier = row.model_term
            yield self._meaning(index, row.model_term)
        yield prose.omitted(len(slopes) - len(chosen), "coefficient")
        if design.formula.intercept:
            yield self._intercept()
        if lost := [row.term for row in rows if not apa.known(row.estimate)]:
            yield f"The other terms determine {listing(lost)}, which could not be estimated."
        yield prose.caution(map(self._p_value, chosen), self.level)

    @cached_property
    def _shared(self) -> dict[str, Node]:
        """The variables that cannot change alone, since another reads the same column."""
        variables = self.design.formula.variables
        uses = Counter(name for variable in variables.values() for name in variable.columns)
        return {s: v for s, v in variables.items() if any(uses[name] > 1 for name in v.columns)}

    def _p_value(self, index: int) -> float | None:
        term = self.coefficients[index].model_term
        if self.tests and term is not None and any(map(is_basis, self.design.formula.terms[term])):
            return self.tests[term].p_value
        return self.coefficients[index].p_value

    def _is_estimable(self, index: int) -> bool:
        fit, width = self.solution.fit, len(self.coefficients)
        return self.solution.basis.rank == width or bool(
            fit.is_estimable(np.eye(1, width, index))[0]
        )

    def _overlap(self) -> str:
        if not (names := [self.design.name_of(variable) for variable in self._shared.values()]):
            return ""
        return (
            f"The terms {listing(names)} change together, so none of their coefficients is a "
            "slope that holds over the whole range."
        )

    def _whole_term(self, term: int) -> str:
        """The joint test of a term that has several coefficients."""
        # With a column for every level, the test is that all are 0, which is no comparison.
        if len(self.tests) < 2 or self.design.indicated[term]:
            return ""
        if (test := self.tests[term]).df < 2 or not apa.known(test.p_value):
            return ""
        verdict = prose.significance(test.p_value, self.level)
        return f"Taken as a whole, {self._title(term)} was {verdict}, {self.strings[test.term]}."

    def _title(self, term: int) -> str:
        names = [
            variable.columns[0] if is_factor_call(variable) else self.design.name_of(variable)
            for variable in self.design.formula.terms[term]
        ]
        return names[0] if len(names) == 1 else f"the {' × '.join(names)} interaction"

    def _curve(self, term: int) -> str:
        variables, span = self.design.formula.terms[term], self.design.spans[term]
        curve = next(filter(is_basis, variables))
        name = listing(curve.columns)
        if len(variables) > 1:
            others = listing([self.design.name_of(v) for v in variables if v is not curve])
            opening = f"The curve for {name} was allowed to vary with {others}"
        else:
            size = int(settings_of(curve).size)
            kind = f"polynomial of degree {size}" if curve.text == "poly" else "natural spline"
            opening = f"The association with {name} was modeled as a {kind}"
            opening += ", whose coefficients cannot be read one by one" if size > 1 else ""
        if not self.tests or not apa.known((test := self.tests[term]).p_value):
            return f"{opening}."
        string = self.strings[test.term if test.df > 1 else self.design.names[span[0]]]
        return f"{opening}; this term was {prose.significance(test.p_value, self.level)}, {string}."

    def _meaning(self, index: int, term: int) -> str:
        row, design, model = self.coefficients[index], self.design, self.solution.model
        variables, value = design.formula.terms[term], row.estimate or 0.0
        if not self._is_estimable(index):
            what = f"The coefficient of {row.term}, which also stands for what was not estimable,"
            return self._judged(row, what, value)
        if any(variable.spelling in self._shared for variable in variables):
            return self._judged(
                row, f"The coefficient of {row.term}", value, _bend(variables, value)
            )
        given, moving, steps, parts = [], set(), [], iter(row.parts)
        for variable in variables:
            part, *_ = [next(parts) for _ in variable.columns]
            if variable.spelling in design.indicated[term]:
                given.append(f"{part.column} was {label(part.level or '')}")
                continue
            moving.add(variable.spelling)
            steps.append(
                numeric_step(variable, model)
                if part.level is None
                else factor_step(variable, part.level, design, model.rows.frame)
            )
        # The coefficient is the whole association only where its moderators' columns are 0.
        moderators = {
            variable.spelling: variable
            for other, whole in zip(design.formula.terms, design.indicated, strict=True)
            if moving <= {variable.spelling for variable in other}
            for variable in other
            if variable not in variables and variable.spelling not in whole
        }
        where = at_zero(list(moderators.values()), design, model.rows.frame, given)
        if not steps:
            scale = self.outcome.level.replace("the", "The", 1)
            verb = "were" if self.outcome.has_odds else "was"
            return f"{scale} {verb} {apa.number(value)}{where}, {self.strings[row.term]}."
        if len(steps) == 1:
            return self._association(row, steps[0], where)
        return self._interaction(row, self._title(term), steps, where)

    def _association(self, row: Coefficient, step: Step, where: str) -> str:
        value = (row.estimate or 0.0) * step.size
        if step.subject is None:
            what = step.quantity.replace("the", "The", 1)
            return self._judged(row, f"{what}{where}{',' * (',' in where)}", value)
        change, string = self.outcome.change(value), self.strings[row.term]
        if not value or (apa.known(row.p_value) and row.p_value >= 1 - self.level):
            verdict = "not statistically significant" if apa.known(row.p_value) else "zero"
            size = f" ({change})" if value else ""
            return f"The estimate for {step.comparison}{where}{size} was {verdict}, {string}."
        subject = step.subject[0].upper() + step.subject[1:]
        if step.versus:
            subject = f"Compared with {step.versus}, {step.subject}"
        return f"{subject} was associated with {change}{where}, {string}."

    def _interaction(self, row: Coefficient, title: str, steps: list[Step], where: str) -> str:
        # A slope that differs between groups reads better than the reverse.
        *focal, last = sorted(steps, key=lambda step: step.subject is None or bool(step.versus))
        value, quantity = (row.estimate or 0.0) * last.size, focal[0].quantity
        if len(focal) > 1:
            changed = listing([step.comparison for step in focal[1:]])
            quantity = f"the change in {quantity} for {changed}"
        size = difference(value)
        if self.outcome.has_odds and len(focal) == 1 and focal[0].subject:
            quantity, size = (
                f"the odds ratio for {focal[0].comparison}",
                ratio(value * focal[0].size),
            )
        finding = f"In {title}, {quantity} was {size} for {last.comparison}{where}"
        if apa.known(row.p_value) and not prose.is_significant(row.p_value, self.level):
            finding += ", an estimate that was not statistically significant"
        return f"{finding}, {self.strings[row.term]}."

    def _judged(self, row: Coefficient, what: str, value: float, gloss: str = "") -> str:
        verdict = prose.verdict(value, row.p_value, self.level)
        verdict += gloss if prose.is_significant(row.p_value, self.level) else ""
        return f"{what} was {verdict}, {self.strings[row.term]}."

    def _intercept(self) -> str:
        row, design, model = self.coefficients[0], self.design, self.solution.model
        if not (apa.known(row.estimate) and self._is_estimable(0)):
            return ""
        value = apa.together(row.estimate, row.ci_lower, row.ci_upper)[0]
        coded = {
            variable.spelling: variable
            for term, whole in zip(design.formula.terms, design.indicated, strict=True)
            for variable in term
            if variable.spelling not in whole
        }
        where = at_zero(list(coded.values()), design, model.rows.frame, [])
        numbers = (model.values[s] for s, v in coded.items() if s not in design.factors)
        is_outside = any(v.ndim == 1 and (v.min() > 0 or v.max() < 0) for v in numbers)
        caveat = ", a point outside the data" if is_outside else ""
        return f"The intercept, {value}, was {self.outcome.level}{where}{caveat}."


def _bend(variables: Sequence[Node], value: float) -> str:
    """What the sign of a squared term says."""
    (variable, *others), way = variables, "downward" if value < 0 else "upward"
    if others or variable.kind != "call" or variable.text != "I":
        return ""
    power = variable.operands[0]
    is_square = power.text == "^" and power.operands[1].text == "2"
    return f", so this term bends the curve {way}" if is_square else ""
