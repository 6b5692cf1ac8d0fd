"""What every answer from a fitted model echoes, and warns of."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from betahat.core.effects.fitted import Fitted
from betahat.core.problems import Notice, quoted


def echo(fitted: Fitted, event: str | None, level: float) -> dict[str, Any]:
    """The model, and the scale that results are on."""
    design = fitted.design
    return {
        "model": design.formula.text,
        "family": "logistic" if fitted.is_logistic else "linear",
        "scale": design.name_of(design.formula.outcome),
        "event": event,
        "confidence_level": level,
    }


def transformed(fitted: Fitted) -> Iterator[Notice]:
    outcome = fitted.design.formula.outcome
    if outcome.kind != "name" and not fitted.is_logistic:
        message = (
            f"Results are on the scale of {quoted(outcome.spelling)}, and are not transformed back."
        )
        yield Notice("transformed_outcome", message, columns=outcome.columns)


def unestimated(fitted: Fitted, count: int, what: str) -> Iterator[Notice]:
    """Says why `count` results are null. `what` names them, as in "mean(s)"."""
    if not count:
        return
    causes = []
    if fitted.fit.null_space.size:
        causes.append("the fit cannot tell them apart, as with an empty cell or an aliased term")
    if not causes or any(v.kind != "name" for v in fitted.design.formula.variables.values()):
        causes.append("a function in the model is undefined or overflows at those values")
    yield Notice("undefined", f"{count} {what} cannot be estimated: {', or '.join(causes)}.")


def undefined(fitted: Fitted, columns: Mapping[str, Any], what: str) -> Iterator[Notice]:
    """Says why results in the vocabulary, or their tests, are null."""
    unknown = np.isnan(columns["estimate"])
    yield from unestimated(fitted, int(np.count_nonzero(unknown)), what)
    if count := np.count_nonzero(np.isnan(columns["p_value"] + columns["ci_lower"]) & ~unknown):
        message = (
            f"{count} {what} have no test or interval, since the standard error is 0: the fit is "
            "perfect, the model fixes the value, or a robust variance rests on one row or cluster."
        )
        yield Notice("undefined", message)
