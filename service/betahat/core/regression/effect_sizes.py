"""How large a linear model's effects are: standardized slopes, and an interval for R²."""

from collections.abc import Callable
from dataclasses import replace
from math import atanh, inf, nan, sinh, sqrt, tanh

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.estimates import Estimates
from betahat.core.families.linear import Linear
from betahat.core.noncentral import f_upper_tail
from betahat.core.problems import RefusalError
from betahat.core.regression.model import Model
from betahat.core.regression.moments import Moments

#: Beyond this, tanh is 1.
_LARGEST_Z = 20.0


def standardized(solution: Linear, moments: Moments) -> Estimates:
    """The coefficients when the outcome and the numeric variables are z-scores."""
    model, design, plain = solution.model, solution.model.design, solution.coefficients
    scales = np.where(np.isnan(plain.values), nan, 1.0)
    scales[: model.intercept] = nan
    if model.intercept and all(len(term) == 1 for term in design.formula.terms):
        for (variable,), span in zip(design.formula.terms, design.spans, strict=True):
            if variable.spelling not in design.factors:
                scales[span.start : span.stop] *= moments.spreads[span.start : span.stop]
        scales /= moments.outcome_spread
    else:
        # Centring changes what a product's parts estimate, so the model is fitted again.
        values = {
            name: values if name in design.factors else _z_scores(model, values)
            for name, values in model.values.items()
        }
        columns, outcome = design.assemble(values, model.count), _z_scores(model, model.outcome)
        try:
            plain = Linear.estimate(replace(model, columns=columns, outcome=outcome)).coefficients
        except RefusalError:
            scales[:] = nan
    return Estimates(plain.values * scales, plain.factor * scales[:, None], plain.df)


def _z_scores(model: Model, values: Floats) -> Floats:
    centred = values - model.average(values)[..., None]
    spread = np.sqrt(model.average(centred * centred) * model.count / (model.count - 1))[..., None]
    scores: Floats = centred / np.where(spread > 1e-15 * np.abs(values[..., :1]), spread, np.inf)
    return scores


def r_squared_interval(
    odds: float, df_model: int, df_residual: int, tail: float
) -> tuple[float, float]:
    """The ρ² under which R² / (1 - R²) exceeds `odds` with chance `tail`, and 1 - `tail`.

    Predictors are random. Lee (1971) matches three moments with a scaled noncentral F.
    """
    total = df_model + df_residual

    def score(z: float) -> float:
        """The normal score of that chance when ρ = tanh z, in which it is nearly linear."""
        ratio = sinh(z) ** 2
        cross = ratio * sqrt((1 + ratio) * total * df_residual)
        first, second = (total * excess + df_model for excess in (ratio, ratio * (2 + ratio)))
        scale = (second - cross) / first
        df, shift = (second - 2 * cross) / scale**2, cross / scale**2
        f = odds * df_residual / (df * scale)
        below = special.ncfdtr(df, df_residual, shift, f) if shift < 2500 else nan
        above = 1 - below if below >= 0 else float(f_upper_tail(f, df, df_residual, shift))
        return float(special.ndtri(min(max(above, 1e-15), 1 - 1e-15)))

    adjusted = max(1 - total / (df_residual * (1 + odds)), 0)
    centre, spread = atanh(sqrt(min(adjusted, 1 - 1e-16))), df_residual**-0.5
    critical = -float(special.ndtri(max(tail, 1e-14)))
    lower, upper = (_root(score, t, centre + t * spread, spread) for t in (-critical, critical))
    return tanh(lower) ** 2, tanh(upper) ** 2


def _root(rising: Callable[[float], float], target: float, guess: float, spread: float) -> float:
    """Where a rising function of z ≥ 0 meets `target`, or 0: secant steps inside a bracket."""
    low, high, z, slope = -inf, _LARGEST_Z, max(guess, 0.0), 1 / spread
    gap = rising(z) - target
    for _ in range(100):
        low, high = (low, z) if gap > 0 else (z, high)
        following = max(z - gap / slope, 0.0)
        if not low <= following <= high:
            following = (max(low, 0.0) + min(high, 2 * z + 10 * spread)) / 2
        if abs(following - z) < 1e-5 * spread:
            return following
        before, gap = gap, rising(following) - target
        slope, z = max((gap - before) / (following - z), 1e-3 / spread), following
    return z
