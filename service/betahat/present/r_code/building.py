"""Scripts for comparison, stepwise selection, cross-validation and outlier screening."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from betahat.core.building.cross_validation import random_folds
from betahat.core.building.outliers import screened_variables
from betahat.core.design.design import Design
from betahat.core.regression.solution import Solution
from betahat.present import apa
from betahat.present.r_code import formulas, joint_tests, regression
from betahat.present.r_code.models import Fitting
from betahat.present.r_code.syntax import Lines, literal, vector
from betahat.tables.table import Table
from betahat_schemas.regression.comparison import LinearComparison, LogisticComparison
from betahat_schemas.regression.outliers import LinearScreening, LogisticScreening
from betahat_schemas.regression.stepwise import LinearSelection, LogisticSelection
from betahat_schemas.regression.validation import GivenFolds, LinearValidation, LogisticValidation

#: Random folds are written into the script up to this many rows, over all repeats.
_MOST_FOLDS_WRITTEN = 2000


def comparison(
    spec: Any, reply: LinearComparison | LogisticComparison, table: Table, fits: Sequence[Solution]
) -> Lines:
    first = Fitting(spec, table, fits[0])
    yield from first.preparation([solution.model.design for solution in fits[1:]])
    for number, solution in enumerate(fits, 1):
        yield f"fit{number} <- {replace(first, solution=solution).call()}"
    yield f"fits <- list({', '.join(f'fit{i + 1}' for i in range(len(fits)))})"
    yield "aic <- sapply(fits, AIC)\nbic <- sapply(fits, BIC)"
    yield "cbind(aic, bic, akaike_weight = proportions(exp((min(aic) - aic) / 2)))"
    steps = [(i, step.df) for i, step in enumerate(reply.steps, 1) if apa.known(step.p_value)]
    if first.errors == "classical" and not first.is_penalised:
        test = ', test = "LRT"' * first.is_logistic
        yield from (f"anova(fit{i}, fit{i + 1}{test})" for i, _ in steps)
    elif steps:
        leverages = (model.diagnostics.influence.max_leverage for model in reply.models)
        yield from joint_tests.covariance(first, 1 in leverages)
        yield from joint_tests.definition(first)
        yield from joint_tests.table(
            [
                f"step{i + 1} = test(fit{i + (df > 0)}, model.matrix(fit{i + (df < 0)}))"
                for i, df in steps
            ]
        )
    yield "# Each of the reply's models has a script of its own, for the rest of its results."


def selection(
    spec: Any,
    reply: LinearSelection | LogisticSelection,
    table: Table,
    source: tuple[Solution, Design, Sequence[int]],
) -> Lines:
    """`source` is the final fit, the scope, and the positions of the terms to keep."""
    final, scope, keep = source
    fitting = Fitting(spec, table, final)
    yield from fitting.preparation([scope])
    if obstacle := _obstacle(fitting, reply, scope):
        yield f"# R cannot repeat the search, {obstacle}."
        yield "# This is the model that it chose."
    else:
        terms = formulas.terms(scope.formula, fitting.names)
        kept = [t for i, t in enumerate(terms) if {i, *scope.formula.relatives[i]} & set(keep)]
        yield f"lower <- {fitting.formula(kept)}\nupper <- {fitting.formula(terms)}"
        yield f"chosen <- {fitting.call('lower' if reply.direction == 'forward' else 'upper')}"
        if reply.criterion == "p_value":
            yield from _by_p_value(reply, "LRT" if fitting.is_logistic else "F")
        else:
            penalty = "log(nrow(d))" if reply.criterion == "bic" else "2"
            yield (
                f"chosen <- step(chosen, list(lower = lower, upper = upper), direction = "
                f"{literal(reply.direction)}, k = {penalty}, trace = 0)"
            )
        yield "list(selected = labels(terms(chosen)), deviance = deviance(chosen))\n"
    yield from regression.results(fitting, reply.final)


def _obstacle(fitting: Fitting, reply: LinearSelection | LogisticSelection, scope: Design) -> str:
    """Why R's `step`, `drop1` and `add1` would answer another question, if they would."""
    if fitting.is_penalised or (reply.criterion == "p_value" and fitting.errors != "classical"):
        return "which used tests that drop1() lacks"
    if any(scope.indicated) or not scope.formula.intercept:
        return "since step() would recode terms that lack their margins"
    if any(warning.code == "terms_skipped" for warning in reply.warnings):
        return "which passed over models that cannot be fitted"
    return ""


def _by_p_value(reply: LinearSelection | LogisticSelection, test: str) -> Lines:
    yield "# A term that adds no degree of freedom leaves first, and never enters."
    yield "p <- function(rows) setNames(ifelse(rows$Df == 0, Inf, rev(rows)[[1]]), rownames(rows))"
    yield "for (move in 1:1000) {"
    if reply.direction != "forward":
        yield f"""\
  weak <- p(drop1(chosen, drop.scope(chosen, lower), test = "{test}"))[-1]
  if (any(weak > {literal(reply.p_remove)})) {{
    chosen <- update(chosen, paste(". ~ . -", names(which.max(rev(weak)))))
    next
  }}"""
    if reply.direction == "backward":
        yield "  break\n}"
        return
    yield f"""\
  if (length(add.scope(chosen, upper)) == 0) break
  strong <- p(add1(chosen, upper, test = "{test}"))[-1]
  if (all(strong >= {literal(reply.p_enter)})) break
  chosen <- update(chosen, paste(". ~ . +", names(which.min(strong))))
}}"""


def validation(
    spec: Any, reply: LinearValidation | LogisticValidation, table: Table, fits: Sequence[Solution]
) -> Lines:
    fitting = Fitting(spec, table, fits[0])
    yield from fitting.preparation(trained=True)
    yield from _folds(fitting, reply.seed)
    weights = f"d${fitting.weights}" if fitting.weights else "rep(1, nrow(d))"
    refit = fitting.call("y ~ 0 + design", "subset = train, weights = w")
    yield f"""
w <- {weights}
# Every function in the formula learns from the rows in `train` alone.
predictions <- function(held_out, train_on = !held_out) {{
  train <<- train_on
  frame <- model.frame({fitting.formula()}, d, na.action = na.pass)
  design <- model.matrix(terms(frame), frame)
  y <- as.numeric(model.response(frame))
  fit <- {refit}
  eta <- drop(design %*% replace(coef(fit), is.na(coef(fit)), 0))
  # A row can be predicted only if its columns are aliased as those of the training rows are.
  aliasing <- qr.coef(qr(design[train, ], tol = 1e-11), design[train, ])
  gaps <- abs(design - design %*% replace(aliasing, is.na(aliasing), 0))
  known <- colSums(t(gaps) > 1e-7 * apply(abs(design), 2, max, na.rm = TRUE)) == 0
  data.frame(y, eta, w)[which(held_out & known & is.finite(y + eta)), ]
}}
each_fold <- function(fold) lapply(unique(fold), function(k) predictions(fold == k))
held_out <- do.call(rbind, unlist(lapply(folds, each_fold), recursive = FALSE))
accuracy <- function(rows) with(rows, c("""
    if isinstance(reply, LinearValidation):
        yield """\
  rmse = sqrt(weighted.mean((y - eta)^2, w)),
  mae = weighted.mean(abs(y - eta), w),
  r_squared = 1 - sum(w * (y - eta)^2) / sum(w * (y - weighted.mean(y, w))^2)"""
    else:
        yield f"""\
  log_loss = -mean(plogis(eta * (2 * y - 1), log.p = TRUE)),
  brier = mean((y - plogis(eta))^2),
  auc = pROC::auc(y, round(eta, 7), direction = "<", quiet = TRUE),
  accuracy = mean((round(plogis(eta), 7) >= {literal(reply.threshold)}) == y)"""
    yield "))"
    yield "rbind(validation = accuracy(held_out), training = accuracy(predictions(TRUE, TRUE)))"


def _folds(fitting: Fitting, seed: int | None) -> Lines:
    """Defines `folds`: for each repeat, every row's fold."""
    spec, model = fitting.spec, fitting.solution.model
    if isinstance(spec.folds, GivenFolds):
        yield f"folds <- list(d${fitting.names.factor(spec.folds.column)})"
    elif seed is None:
        yield "folds <- list(seq_len(nrow(d)))"
    elif model.count * spec.repeats <= _MOST_FOLDS_WRITTEN:
        generator = np.random.default_rng(seed)
        drawn = (random_folds(model, spec.folds, generator) + 1 for _ in range(spec.repeats))
        yield "# The folds that betahat drew."
        yield f"folds <- list({', '.join(vector(folds.tolist()) for folds in drawn)})"
    else:
        draw = f"sample(rep_len(1:{spec.folds}, nrow(d)))"
        if fitting.errors == "cluster":
            cluster = f"d${fitting.names.factor(spec.standard_errors.cluster)}"
            draw = f"sample(rep_len(1:{spec.folds}, nlevels({cluster})))[{cluster}]"
        elif fitting.is_logistic:
            draw = f"order(order(with(d, {fitting.outcome}), runif(nrow(d)))) %% {spec.folds}"
        yield "# R draws other folds, so its results agree within their sampling error."
        yield f"set.seed({seed % 2**31})"
        yield f"folds <- replicate({spec.repeats}, {draw}, simplify = FALSE)"


def screening(
    spec: Any, reply: LinearScreening | LogisticScreening, table: Table, fits: Sequence[Solution]
) -> Lines:
    fitting = Fitting(spec, table, fits[0])
    yield from fitting.preparation()
    numeric = [
        formulas.variable(v, fitting.names) for v in screened_variables(fits[0].model.design)
    ]
    numeric = numeric if fitting.is_logistic else [fitting.outcome, *numeric]
    usual = {
        "mahalanobis": "qchisq(0.999, qr(centred)$rank)",
        "leverage": "(2 * k + 2) / n",
        "cooks_distance": "4 / (n - k - 1)",
    }
    measures = {
        "mahalanobis": "(n - 1) * hat(centred, intercept = FALSE)",
        "leverage": "hatvalues(fit)",
        "cooks_distance": "cooks.distance(fit)",
    }
    given = {name: literal(value) for name, value in spec.cutoffs or () if value is not None}
    rules = [name for name, rule in reply.rules if apa.known(rule.cutoff)]
    yield f"fit <- {fitting.call()}"
    yield f"n <- nrow(d)\nk <- fit$rank{' - 1' * (fits[0].constant is not None)}"
    if numeric:
        yield f"centred <- scale(with(d, cbind({', '.join(numeric)})), scale = FALSE)"
    else:
        measures["mahalanobis"] = "0"
    yield f"""\
measures <- cbind({", ".join(f"{name} = {measures[name]}" for name in rules)})
cutoffs <- c({", ".join(f"{name} = {given.get(name, usual[name])}" for name in rules)})
beyond <- sweep(measures, 2, cutoffs * (1 + 1e-12), ">")
cbind(cutoff = cutoffs, count = colSums(beyond, na.rm = TRUE))
flagged <- rowSums(beyond, na.rm = TRUE) >= {reply.min_votes}
list(flagged_rows = as.integer(rownames(d)[flagged]) - 1)  # numbered from 0
list(with_outliers = coef(fit))"""
    if len(fits) > 1 and fits[1].model.design.names == fits[0].model.design.names:
        yield "list(without_outliers = coef(update(fit, data = d[!flagged, , drop = FALSE])))"
    yield "# Each of the reply's two fits has a script of its own, for the rest of its results."
