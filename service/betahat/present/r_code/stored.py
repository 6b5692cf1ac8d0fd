"""Scripts for the questions that are put to a stored model.

Such a request has no data, and the model keeps no record of the rows that were left out. So these
scripts start from the stored estimates, and the fit's own script shows how those were reached.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Floats
from betahat.core.constraints import Constraints, parse_constraints, spanning_rows
from betahat.core.effects.fitted import Fitted
from betahat.core.effects.slopes import SlopeSource
from betahat.present import apa
from betahat.present.r_code import formulas
from betahat.present.r_code.syntax import Lines, Names, literal, vector
from betahat.tables.column_types import as_number
from betahat.tables.table import Table
from betahat_schemas.bayes.hypotheses import BayesHypotheses, BayesHypothesesReply
from betahat_schemas.effects.common import GridReply
from betahat_schemas.effects.hypotheses import LinearHypotheses, LinearHypothesesReply
from betahat_schemas.effects.means import MarginalMeans, MarginalMeansReply
from betahat_schemas.effects.slopes import Slopes, SlopesReply
from betahat_schemas.fitted import FittedModel

_UNTESTED = "# The next hypothesis is left out, since the model cannot estimate it."
_AGREEMENT = """\
# The density of the equalities, times the probability of the inequalities given them.
agreement <- function(mean, V, equal) {
  density <- 1
  if (any(equal)) {
    density <- mvtnorm::dmvnorm(mean[equal], sigma = V[equal, equal, drop = FALSE])
    gain <- V[, equal, drop = FALSE] %*% solve(V[equal, equal])
    mean <- drop(mean - gain %*% mean[equal])
    V <- V - gain %*% V[equal, , drop = FALSE]
  }
  if (all(equal)) return(density)
  density * mvtnorm::pmvnorm(0, Inf, mean[!equal], sigma = V[!equal, !equal, drop = FALSE], \
abseps = 1e-6, maxpts = 1e6)[[1]]
}"""


def _matrix(rows: Floats) -> str:
    budget.claim(seconds=rows.size * 4e-6, memory=rows.size * 200)
    return f"rbind({', '.join(map(vector, rows.tolist()))})"


def _estimates(fitted: Fitted) -> Lines:
    fit = fitted.fit
    yield f"""\
# The stored model's estimates and their covariance, for design columns less their centres.
centres <- {vector(fit.centres.tolist())}
estimates <- {vector(fit.parameters.tolist())}
covariance <- {_matrix(fit.factor @ fit.factor.T)}
centred <- function(weights) weights - outer(weights[, 1], centres)
"""


def _grid(model: FittedModel, reply: GridReply, fitted: Fitted, names: Names) -> Lines:
    """Defines `at`, `cells(at)`, `design(cells)` and `reference(at, weights)`."""
    design, fit = fitted.design, fitted.fit
    yield from _estimates(fitted)
    yield f"at <- list({', '.join(f'{names[n]} = {vector(v)}' for n, v in reply.at.items())})"
    yield "cells <- function(at) {\n  d <- expand.grid(at, stringsAsFactors = FALSE)"
    for spelling, factor in design.factors.items():
        column = fitted.inputs[design.formula.variables[spelling].columns[0]]
        name, stored = names.factor(column.name), model.variables[column.name].factor
        assert stored is not None
        yield f"  d${name} <- factor(d${names[column.name]}, levels = {vector(column.labels)})"
        if column.summary is not None:
            numbers = (as_number(level, column.type == "date") for level in column.levels)
            yield f"  d${names[column.name]} <- {vector(numbers)}[d${name}]"
        kind = stored.coding if isinstance(stored.coding, str) else "codes"
        yield from (f"  {line}" for line in formulas.coding(name, factor, kind, stored.reference))
    terms = formulas.terms(design.formula, names, formulas.with_constants(design))
    yield f"""\
  d
}}
model <- ~ {formulas.right_side(terms, design.formula.intercept)}
design <- function(d) model.matrix(model, model.frame(model, d, na.action = na.pass))
reference <- function(at, weights) {{
  weights <- centred(weights)"""
    options = f"df = {literal(fit.df)}"
    if fit.null_space.size:
        options += f", nbasis = qr.Q(qr(t({_matrix(fit.null_space.T)}) * size, tol = 0))"
    yield f"""\
  # emmeans overlooks what is small beside the rest, whatever its units. So all get one scale.
  size <- apply(abs(weights), 2, max, 0, na.rm = TRUE)
  size[size == 0] <- 1
  emmeans::emmobj(estimates * size, covariance * outer(size, size), at, t(t(weights) / size), \
{options})
}}
"""


def _names(fitted: Fitted) -> Names:
    inputs = fitted.inputs.values()
    return Names((c.name for c in inputs if c.summary), (c.name for c in inputs if c.levels))


def _columns(columns: Iterable[str], names: Names) -> str:
    return vector(names[name] for name in columns)


def means(spec: MarginalMeans, reply: MarginalMeansReply, table: Table, fitted: Fitted) -> Lines:
    names = _names(fitted)
    yield from _grid(spec.fitted_model, reply, fitted, names)
    by = f", by = {_columns(reply.by, names)}" if reply.by else ""
    options = f"infer = TRUE, level = {literal(reply.confidence_level)}"
    yield "grid <- reference(at, design(cells(at)))"
    yield f"means <- emmeans::emmeans(grid, {_columns(reply.of, names)}{by})"
    if fitted.is_logistic:
        yield f'summary(update(means, tran = "logit"), type = "response", {options})'
    else:
        yield f"summary(means, {options})"
    if spec.pairwise and len(reply.contrasts) > len(spec.contrasts) * _count(reply, reply.by):
        yield f"summary(pairs(means), adjust = {literal(reply.adjust)}, {options})"
    if spec.contrasts:
        labels = Names(spec.contrasts)
        weights = ", ".join(f"{labels[name]} = {vector(w)}" for name, w in spec.contrasts.items())
        adjust = literal(reply.contrasts[-1].adjust)
        yield f"summary(emmeans::contrast(means, list({weights})), adjust = {adjust}, {options})"


def _count(reply: GridReply, columns: Sequence[str]) -> int:
    return int(np.prod([len(reply.at[name]) for name in columns]))


def slopes(spec: Slopes, reply: SlopesReply, table: Table, source: SlopeSource) -> Lines:
    fitted = source.fitted
    names = _names(fitted)
    yield from _grid(spec.fitted_model, reply, fitted, names)
    by = _columns(reply.by, names) if reply.by else '"1"'
    yield f"""\
slopes <- function(name, step, at) {{
  moved <- function(by) {{
    d <- cells(at)
    d[[name]] <- d[[name]] + by
    design(d)
  }}
  trends <- emmeans::emmeans(reference(at, (moved(step) - moved(-step)) / (2 * step)), {by})
  summary(trends, infer = TRUE, level = {literal(reply.confidence_level)})
}}"""
    calls = []
    for name in reply.of:
        summary = fitted.inputs[name].summary
        assert summary is not None
        calls.append(f"slopes({literal(names[name])}, {1e-5 * (summary.sd or 1):.1g}, ")
    yield from (f"{call}at)" for call in calls)
    if (found := reply.johnson_neyman) and found.bounds:
        yield "# At each Johnson-Neyman bound, a confidence limit of the slope is 0."
        yield f"{calls[0]}modifyList(at, list({names[found.moderator]} = {vector(found.bounds)})))"


def _constraints(texts: Sequence[str], fitted: Fitted) -> list[Constraints]:
    return [parse_constraints(text, fitted.names, "/hypotheses") for text in texts]


def hypotheses(
    spec: LinearHypotheses, reply: LinearHypothesesReply, table: Table, fitted: Fitted
) -> Lines:
    yield from _estimates(fitted)
    df = fitted.fit.df
    yield f"""\
# A hypothesis is rows of weights on the coefficients, and the constants that they equal.
test <- function(weights, constants, side) {{
  weights <- centred(weights)
  gap <- drop(weights %*% estimates) - constants
  V <- weights %*% covariance %*% t(weights)
  if (length(gap) == 1) {{
    gap <- emmeans::emmobj(gap, V, "left - right", df = {literal(df)})
    return(summary(gap, infer = TRUE, level = {literal(reply.confidence_level)}, side = side))
  }}
  f <- drop(gap %*% solve(V, gap)) / length(gap)
  c(statistic = f{"" if np.isfinite(df) else " * length(gap)"}, \
p_value = pf(f, length(gap), {literal(df)}, lower.tail = FALSE))
}}"""
    for row, stated in zip(reply.tests, _constraints(spec.hypotheses, fitted), strict=True):
        if apa.known(row.p_value):
            basis, _ = spanning_rows(stated.weights)
            given = f"{_matrix(stated.weights[basis])}, {vector(stated.constants[basis].tolist())}"
            result = f"test({given}, {literal(stated.relations[0])})"
            yield f"list(hypothesis = {literal(row.hypothesis)}, test = {result})"
        else:
            yield _UNTESTED


def informative(
    spec: BayesHypotheses, reply: BayesHypothesesReply, table: Table, fitted: Fitted
) -> Lines:
    yield from _estimates(fitted)
    yield _AGREEMENT
    yield f"""\
# `weights %*% coefficients - constants` is 0 where `equal`, and otherwise positive.
weigh <- function(weights, constants, equal) {{
  weights <- centred(weights)
  V <- weights %*% covariance %*% t(weights)
  # The prior is centred on the boundary, or on the middle of a range.
  boundary <- drop(V %*% MASS::ginv(V) %*% constants)
  fit <- agreement(drop(weights %*% estimates) - constants, V, equal)
  complexity <- agreement(boundary - constants, \
V * {reply.n} / ({reply.constraint_rank} * {literal(reply.fraction)}), equal)
  c(fit = fit, complexity = complexity, bf_unconstrained = fit / complexity)
}}"""
    for row, stated in zip(reply.hypotheses, _constraints(spec.hypotheses, fitted), strict=True):
        if apa.known(row.log_bf_unconstrained):
            signs = np.array([-1 if relation == "<" else 1 for relation in stated.relations])
            weights, constants = stated.weights * signs[:, None], stated.constants * signs
            equal = vector(relation == "=" for relation in stated.relations)
            result = f"weigh({_matrix(weights)}, {vector(constants.tolist())}, {equal})"
            yield f"list(hypothesis = {literal(row.hypothesis)}, test = {result})"
        else:
            yield _UNTESTED
