"""A linear model's assumptions, tested on its √w-scaled residuals."""

from dataclasses import replace
from math import inf, nan, sqrt

import numpy as np
from scipy import special

from betahat.core.arrays import Floats
from betahat.core.diagnostics.normality import SHAPIRO_WILK_ROWS, jarque_bera, shapiro_wilk
from betahat.core.diagnostics.verdicts import ALPHA, Check, judged, not_assessed
from betahat.core.estimates import Estimates
from betahat.core.families.linear import Linear
from betahat.core.regression.basis import blocks, decompose
from betahat.core.regression.solution import Solution

#: A power of which the model leaves less than this share is in the model already.
_HELD = 1e-11
_BREUSCH_PAGAN = "Breusch-Pagan"


def assumptions(solution: Linear, ordered_residuals: Floats) -> dict[str, Check]:
    """The four tests of the wire's `diagnostics`."""
    large = len(ordered_residuals) > SHAPIRO_WILK_ROWS
    tests = {
        "linearity": "RESET",
        "homoscedasticity": _BREUSCH_PAGAN,
        "normality": "Jarque-Bera" if large else "Shapiro-Wilk",
        "independence": "Durbin-Watson",
    }
    if solution.deviance == 0 or solution.df_residual < 2:
        reason = "Too few rows." if solution.deviance else "A perfect fit has no residuals to test."
        return {name: not_assessed(test, reason) for name, test in tests.items()}
    scaled = solution.residuals / sqrt(solution.deviance)
    variance = breusch_pagan(solution, scaled * scaled - 1 / len(scaled))
    return {
        "linearity": _reset(tests["linearity"], solution, scaled, variance.verdict == "check"),
        "homoscedasticity": variance,
        "normality": _normality(tests["normality"], ordered_residuals, large),
        "independence": _durbin_watson(tests["independence"], solution, scaled),
    }


def _reset(test: str, solution: Linear, residuals: Floats, unequal_variance: bool) -> Check:
    """Ramsey's F test for the squares and cubes of the fitted values, as `lmtest::resettest`."""
    count, share = 0, 0.0
    if solution.explained > 1e-20 * solution.deviance:
        powers = _powers(solution)
        held, whole = powers.dot(solution.basis.vectors.T), powers.dot(powers.T)
        # What the model leaves of each power, and then what the square leaves of the cube.
        (square, mixed), (_, cube) = (whole - held.dot(held.T)).tolist()
        with_square, with_cube = powers.dot(residuals).tolist()
        if square > _HELD * whole[0, 0]:
            count, share = 1, with_square**2 / square
            cube, with_cube = cube - mixed**2 / square, with_cube - with_square * mixed / square
        if cube > _HELD * whole[1, 1]:
            count, share = count + 1, share + with_cube**2 / cube
    df = solution.df_residual - count
    if count == 0:
        return not_assessed(test, "The model already fits every curve that this test could add.")
    if df < 1:
        return not_assessed(test, "Too few rows.")
    statistic = share / max(1 - share, 1e-15) * df / count
    check = judged(
        test,
        statistic,
        count,
        float(special.fdtrc(count, df, statistic)),
        matters=share > 0.005,
        fault="curvature",
        cure="Look at the residuals_vs_fitted plot, and try poly(x, 2), ns(x, 3), log() or an "
        "interaction in the model.",
    )
    if check.verdict == "check" and unequal_variance:
        # Unequal variance alone sets RESET off up to a third of the time (make simulate).
        scores = solution.basis.remainders(powers[-count:], passes=1) * residuals
        if Estimates(scores.sum(axis=1), scores, inf).test_jointly().p_value >= ALPHA:
            advice = "The test is significant, but not once it allows for the unequal variance."
            return replace(check, verdict="ok", advice=advice)
    return check


def _powers(solution: Linear) -> Floats:
    """The weighted squares and cubes of the fitted values, centred where that adds nothing."""
    fitted, powers = solution.predictor, np.empty((2, solution.model.count))
    squares, cubes = powers
    np.subtract(fitted, 0 if solution.constant is None else fitted.sum() / len(fitted), out=cubes)
    cubes /= sqrt(cubes.dot(cubes))
    np.multiply(cubes, cubes, out=squares)
    if solution.model.weights is not None:
        squares *= solution.root_weights
    cubes *= squares
    return powers


def breusch_pagan(solution: Solution, squares: Floats) -> Check:
    """Koenker's n · R² of the squared residuals on the predictors, as `lmtest::bptest`.

    `squares` are each row's share of their sum, less the mean share.
    """
    test = _BREUSCH_PAGAN
    model, basis, count = solution.model, solution.basis, len(squares)
    if model.weights is not None or solution.constant is None:
        columns = model.columns if model.intercept else np.vstack([np.ones(count), model.columns])
        basis = decompose(columns, centre=True)
    if basis.rank == 1:
        return not_assessed(test, "There is no predictor for the variance to depend on.")
    if (total := squares @ squares) * count < 1e-20:
        return not_assessed(test, "Every residual has the same size.")
    explained = basis.vectors @ squares
    share = float(explained @ explained / total)
    cure = 'Set "standard_errors": "hc3", use the wild bootstrap, or model log() of the outcome.'
    return judged(
        test,
        count * share,
        basis.rank - 1,
        float(special.chdtrc(basis.rank - 1, count * share)),
        matters=share - (basis.rank - 1) / count > 0.005,
        fault="unequal variance",
        cure=(cure if model.errors == "classical" else "The robust errors in use allow for this.")
        + " The R² interval runs short: take it from the case bootstrap.",
    )


def _normality(test: str, ordered: Floats, large: bool) -> Check:
    if ordered[-1] - ordered[0] <= 1e-10 * abs(ordered[0]):
        return not_assessed(test, "Every residual is the same.")
    statistic, p_value = jarque_bera(ordered) if large else shapiro_wilk(ordered)
    return judged(
        test,
        statistic,
        2 if large else nan,
        p_value,
        # Either bound is about a skewness of 0.5, or an excess kurtosis of 1.
        matters=statistic / len(ordered) > 0.04 if large else statistic < 0.99,
        fault="non-normal residuals",
        cure='Look at the qq plot. Use "bootstrap": {} for the intervals, transform the outcome, '
        "or try /v1/regression/robust. With many rows only the R² and prediction intervals suffer.",
    )


def _durbin_watson(test: str, solution: Linear, residuals: Floats) -> Check:
    """With the statistic's exact mean and variance, as `lmtest::dwtest(exact = FALSE)`."""
    Q, count, df = solution.basis.vectors, len(residuals), solution.df_residual
    # Q A Qᵀ and the trace of Q A² Qᵀ, where A sums squared differences of neighbours.
    once, twice, before = np.zeros((len(Q), len(Q))), 0.0, np.zeros(len(Q))
    for rows in blocks(Q[:, 1:]):
        steps = Q[:, 1:][:, rows] - Q[:, :-1][:, rows]
        bends, first = steps[:, 1:] - steps[:, :-1], steps[:, 0] - before
        once += steps.dot(steps.T)
        twice += float(np.vdot(bends, bends) + first.dot(first))
        before = steps[:, -1]
    total = 2 * (count - 1) - float(once.trace())
    squares = (
        2 * (3 * count - 4) - 2 * float(twice + before.dot(before)) + float(np.vdot(once, once))
    )
    variance = 2 * (squares - total * total / df) / (df * (df + 2))
    if variance < 1e-13:
        return not_assessed(test, "The design fixes the statistic's value.")
    statistic = float(
        2 - 2 * residuals[1:].dot(residuals[:-1]) - residuals[0] ** 2 - residuals[-1] ** 2
    )
    cure = 'If they come in groups, set "standard_errors": {"cluster": "column"}. If they are a '
    cure += "time series, add a trend or lagged values. If their order means nothing, ignore this."
    return judged(
        test,
        statistic,
        nan,
        float(2 * special.ndtr(-abs(statistic - total / df) / sqrt(variance))),
        matters=abs(statistic - total / df) > 0.2,
        fault="correlation between neighbouring rows",
        cure="The clustered errors allow for it within clusters."
        if solution.model.errors == "cluster"
        else cure,
    )
