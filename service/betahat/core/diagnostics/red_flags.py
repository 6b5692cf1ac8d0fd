"""The textbook signs that a model's slopes should not be taken at face value."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from betahat.core.arrays import Floats
from betahat.core.design.design import Design
from betahat.core.diagnostics.collinearity import main_effects
from betahat.core.problems import Notice, listed, quoted
from betahat.core.regression.moments import Moments
from betahat.core.regression.solution import Solution

ROWS_PER_PREDICTOR = 10


def aliasing(solution: Solution) -> Iterator[Notice]:
    """Names the coefficients that are not reported, and why."""
    model, basis = solution.model, solution.basis
    if basis.rank == len(model.columns):
        return
    lost = np.flatnonzero(np.isnan(solution.to_coefficients[:, 0])).tolist()
    layout = [model.design.layout[index] for index in lost]
    names = [name for name, _, _ in layout]
    columns = list(dict.fromkeys(part.column for _, _, parts in layout for part in parts))
    message = (
        f"{listed(names)} cannot be estimated: it is constant, follows from earlier columns, or "
        "has no rows."
    )
    raw = (getattr(model.rows.frame.columns.get(name), "values", None) for name in columns)
    if any(0 < 100 * np.ptp(values) < np.abs(values).min() for values in raw if values is not None):
        message += " Its values lie far from zero for their spread, so center() may cure this."
    yield Notice("aliased", message, names, columns)


def red_flags(
    solution: Solution, moments: Moments, table: Mapping[str, Floats], overall: float, level: float
) -> Iterator[Notice]:
    """From the coefficient table's columns, and the p-value of the model as a whole."""
    design = solution.model.design
    yield from _near_duplicates(design, moments.correlations)
    significant = table["p_value"] < 1 - level
    against = significant & (np.sign(table["estimate"]) * moments.with_outcome < -1e-8)
    is_weak = overall >= 1 - level and design.formula.intercept
    if not (is_weak or np.count_nonzero(against)):
        return
    uses = Counter(name for term in design.formula.terms for v in term for name in v.columns)
    alone = [
        span
        for term, span in zip(design.formula.terms, design.spans, strict=True)
        if len(term) == 1 and all(uses[name] == 1 for name in term[0].columns)
    ]
    if flipped := [design.names[span[0]] for span in alone if len(span) == 1 and against[span[0]]]:
        message = (
            f"The slope of {listed(flipped)} is significant, but its plain correlation with the "
            "outcome has the opposite sign. Other predictors suppress or overlap with it."
        )
        yield Notice("sign_flip", message, flipped)
    if is_weak and (names := [design.names[i] for span in alone for i in span if significant[i]]):
        message = (
            f"The model as a whole is not significant, so the significance of {listed(names)} may "
            "be chance among many tests, or be hidden by predictors that add nothing."
        )
        yield Notice("overall_not_significant", message, names)


def few_rows(count: int, what: str, predictors: int) -> Iterator[Notice]:
    """`count` of `what` carry the information: rows, or the rarer outcome."""
    if count < ROWS_PER_PREDICTOR * predictors:
        message = (
            f"There are {count} {what} for {predictors} slope(s), under {ROWS_PER_PREDICTOR} each. "
            "The fit may not generalise: check it with cross-validate, or use fewer terms."
        )
        yield Notice("few_rows_per_predictor", message)


def _near_duplicates(design: Design, correlations: Floats) -> Iterator[Notice]:
    close = np.abs(correlations) > 0.9
    if np.count_nonzero(close) == np.count_nonzero(close.diagonal()):
        return
    names, owners = design.names, np.full(design.width, -1)
    for owner, columns in enumerate(main_effects(design).values()):
        owners[columns] = owner
    pairs = np.argwhere(close & (owners[:, None] >= 0) & (owners[:, None] < owners))
    if len(pairs):
        first, second = pairs[0]
        more = f", as do {len(pairs) - 1} more pair(s)" if len(pairs) > 1 else ""
        message = (
            f"{quoted(names[first])} and {quoted(names[second])} correlate at "
            f"{correlations[first, second]:.2f}{more}. Their slopes are hard to tell apart: "
            "keep one, or combine them."
        )
        yield Notice("near_duplicate", message, [names[index] for index in np.unique(pairs)])
