"""Tests of a term, a whole model or a block of terms: each holds some directions at zero."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import nan

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.design.coding import coding_of
from betahat.core.design.design import Factor
from betahat.core.estimates import joint_test
from betahat.core.regression.basis import Basis
from betahat.core.regression.solution import Hypothesis, Likelihood, Solution


@dataclass(frozen=True)
class Test:
    """An F or likelihood-ratio test, or a Wald test where errors are robust."""

    df: int
    #: How much the hypothesis adds to the deviance: a linear model's sum of squares.
    change: float
    statistic: float
    p_value: float


def hypothesis_tests(
    solution: Likelihood, hypotheses: Sequence[Hypothesis], nested: bool = False
) -> list[Test]:
    """Each hypothesis's test. If `nested`, the directions of each begin those of the first."""
    tests, whitened = [], None
    for hypothesis, change in zip(hypotheses, solution.changes(hypotheses), strict=True):
        count = len(hypothesis.directions) - hypothesis.given
        if solution.model.errors == "classical":
            scaled = change / solution.dispersion if solution.dispersion else nan
            test = joint_test(scaled, count, solution.df)
        else:
            if whitened is None or not nested:
                whitened = solution.along(hypothesis.directions).whitened()
            own = whitened[hypothesis.given : len(hypothesis.directions)]
            test = joint_test(float(own @ own), count, solution.df)
        tests.append(Test(count, change, test.statistic, test.p_value))
    return tests


def against_fitted(solution: Likelihood, hypothesis: Hypothesis, deviance: float) -> Test:
    """The test of a hypothesis under which the maximum-likelihood deviance is known already."""
    if solution.model.errors != "classical" or solution.penalised:
        return hypothesis_tests(solution, [hypothesis])[0]
    count, change = len(hypothesis.directions), max(deviance - solution.deviance, 0)
    test = joint_test(change / solution.dispersion, count, solution.df)
    return Test(count, change, test.statistic, test.p_value)


def term_hypotheses(solution: Solution, kind: int = 2) -> list[Hypothesis]:
    """Each term, without the later terms (1), without those that contain it (2), or last (3)."""
    design, basis = solution.model.design, solution.basis
    if kind == 1:
        starts = np.searchsorted(basis.kept, [span.start for span in design.spans] + [design.width])
        last_first = np.eye(basis.rank)[::-1]
        return [
            Hypothesis(last_first[: basis.rank - start], basis.rank - stop)
            for start, stop in zip(starts.tolist(), starts[1:].tolist(), strict=False)
        ]
    return [
        zero_columns(basis, span, [i for r in relatives for i in design.spans[r] if kind == 2])
        for span, relatives in zip(design.spans, design.formula.relatives, strict=True)
    ]


def with_sum_codes(solution: Likelihood) -> Likelihood:
    """The same fit with every factor coded to sum to zero, as type III tests need."""
    model, design = solution.model, solution.model.design
    # Without an intercept the first factor holds it, and the others' codes decide what it is.
    is_additive = model.intercept and all(len(term) == 1 for term in design.formula.terms)
    if is_additive or not design.factors:
        return solution
    factors = {
        name: Factor(factor.labels, coding_of(factor.labels, "effect"))
        for name, factor in design.factors.items()
    }
    design = replace(design, factors=factors)
    columns = design.assemble(model.values, model.count)
    return solution.estimate(replace(model, design=design, columns=columns))


def zero_columns(basis: Basis, columns: Sequence[int], absent: Sequence[int] = ()) -> Hypothesis:
    """That these columns add nothing to a model without the `absent` ones."""
    if len(columns) == 1 and not absent and not basis.null_space.size:
        return Hypothesis(basis.unit_rows[columns[0] : columns[0] + 1])
    both = [*absent, *columns]
    rows, given = basis.inverse[both], len(absent)
    if basis.null_space[both].any():
        # Only sums of coefficients that the data determine can be tested.
        sizes = np.linalg.norm(basis.coordinates[:, both], axis=0)[:, None]
        sizes[sizes == 0] = 1
        nulls = (basis.null_space[both] * sizes).T
        assumed = np.pad(_orthogonal_to(nulls[:, :given]), ((0, 0), (0, len(columns))))
        sums = np.vstack([assumed, _orthogonal_to(np.vstack([nulls, assumed]))])
        rows, given = sums @ (rows * sizes), len(assumed)
    return Hypothesis(np.linalg.qr(rows.T)[0].T, given)


def _orthogonal_to(rows: Floats) -> Floats:
    rows = rows[rows.any(axis=1)]
    if not len(rows):
        return np.eye(rows.shape[1])
    _, values, axes = np.linalg.svd(rows / np.linalg.norm(rows, axis=1, keepdims=True))
    return axes[np.count_nonzero(values > 1e-8) :]
