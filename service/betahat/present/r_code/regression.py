"""Scripts for a linear, logistic or robust fit."""

from typing import Any

from betahat.core.regression.solution import Solution
from betahat.present.r_code import bootstrap, diagnostics, formulas, joint_tests
from betahat.present.r_code.models import DESIGN, Fitting
from betahat.present.r_code.syntax import Lines, literal
from betahat.tables.table import Table
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit
from betahat_schemas.regression.robust import RobustFit


def fit(spec: Any, reply: LinearFit | LogisticFit, table: Table, solution: Solution) -> Lines:
    fitting = Fitting(spec, table, solution)
    yield from fitting.preparation()
    yield from results(fitting, reply)


def results(fitting: Fitting, reply: LinearFit | LogisticFit) -> Lines:
    """Fits the model to `d`, and prints what the reply has."""
    yield f"fit <- {fitting.call()}"
    yield from joint_tests.covariance(fitting, reply.diagnostics.influence.max_leverage == 1)
    yield from (
        _linear(fitting, reply) if isinstance(reply, LinearFit) else _logistic(fitting, reply)
    )
    if reply.covariance is not None:
        yield "vcov(fit, complete = FALSE)" if fitting.errors == "classical" else "covariance(fit)"
    yield from bootstrap.of_fit(fitting, reply)


def _linear(fitting: Fitting, reply: LinearFit) -> Lines:
    level, model = literal(reply.confidence_level), fitting.solution.model
    if reply.fit.ss_residual == 0:
        yield "# The fit is perfect, so any test that R gave would be made of rounding error."
        yield "cbind(estimate = coef(fit))"
        return
    figures = ["aic = AIC(fit)", "bic = BIC(fit)"]
    if fitting.errors == "classical":
        yield "summary(fit)"
        yield f"confint(fit, level = {level})"
    else:
        df = f", df = {literal(fitting.solution.df)}" * (fitting.errors == "cluster")
        yield f"lmtest::coeftest(fit, vcov. = covariance{df})"
        yield f"lmtest::coefci(fit, level = {level}, vcov. = covariance{df})"
    if reply.fit.centered and not model.intercept:
        yield "# The terms hold a constant, which summary() overlooks in its R squared and F."
        figures.append("r_squared = 1 - deviance(fit) / deviance(update(fit, . ~ 1))")
    elif fitting.errors != "classical":
        figures.append("r_squared = summary(fit)$r.squared")
    yield f"c({', '.join(figures)})"
    if model.design.formula.terms and not (fitting.weights or fitting.is_aliased):
        yield f"cbind(standardized = coef(update(fit, {_standardized(fitting)})))"
    yield from joint_tests.model_and_terms(fitting, reply)
    yield ""
    yield from diagnostics.linear(fitting, reply)


def _standardized(fitting: Fitting) -> str:
    design = fitting.solution.model.design
    terms = [
        ":".join(
            ("{}" if node.spelling in design.factors else "scale({})").format(
                formulas.variable(node, fitting.names)
            )
            for node in term
        )
        for term in design.formula.terms
    ]
    return f"scale(.) ~ {formulas.right_side(terms, design.formula.intercept)}"


def _logistic(fitting: Fitting, reply: LogisticFit) -> Lines:
    level, is_robust = literal(reply.confidence_level), fitting.errors != "classical"
    yield "lmtest::coeftest(fit, vcov. = covariance)" if is_robust else "summary(fit)"
    yield "cbind(odds_ratio = exp(coef(fit)))"
    is_firth_profile = fitting.is_penalised and reply.ci_method == "profile"
    if is_robust:
        yield f"exp(lmtest::coefci(fit, level = {level}, vcov. = covariance))"
    elif not is_firth_profile:
        yield f"exp(confint{'.default' * (reply.ci_method == 'wald')}(fit, level = {level}))"
    yield from joint_tests.model_and_terms(fitting, reply)
    if is_firth_profile:
        yield from _penalised_profile(reply)
    null = "mean(y)" if fitting.solution.constant is not None else "0.5"
    figures = "aic = AIC(fit), bic = BIC(fit), mcfadden = gain / null"
    if fitting.errors == "classical" and not fitting.is_penalised and reply.fit.df_model:
        figures += ", chi_squared = gain, p_value = pchisq(gain, "
        figures += f"{reply.fit.df_model}, lower.tail = FALSE)"
    yield f"""
y <- fit$y
p <- plogis(round(predict(fit), 9))  # so that rounding error breaks no tie
null <- -2 * sum(dbinom(y, 1, {null}, log = TRUE))
gain <- null - deviance(fit)
c({figures}, nagelkerke = expm1(-gain / length(y)) / expm1(-null / length(y)), \
tjur = mean(p[y == 1]) - mean(p[y == 0]))
called <- round(p, 8) >= {literal(reply.classification.threshold)}
c(accuracy = mean(called == y), sensitivity = mean(called[y == 1]), \
specificity = mean(!called[y == 0]), brier = mean((y - p)^2))
pROC::ci.auc(y, p, conf.level = {level}, direction = "<", quiet = TRUE)
"""
    yield from diagnostics.logistic(fitting, reply)


def _penalised_profile(reply: LogisticFit) -> Lines:
    if not joint_tests.has_tests(reply):
        yield joint_tests.PENALISED
    yield f"""\
{DESIGN}
limit <- function(j, side) {{
  held <- function(b) penalized(fit, design[, -j, drop = FALSE], b * design[, j])
  start <- na.omit(coef(fit))[[j]]
  step <- side * sqrt(vcov(fit, complete = FALSE)[j, j])
  target <- held(start) + qchisq({literal(reply.confidence_level)}, 1)
  beyond <- function(z) held(start + z * step) - target
  start + step * uniroot(beyond, c(0, 3), extendInt = "upX", tol = 1e-6)$root
}}
exp(outer(seq_len(fit$rank), c(lower = -1, upper = 1), Vectorize(limit)))"""


def robust(spec: Any, reply: RobustFit, table: Table, solution: Solution) -> Lines:
    fitting = Fitting(spec, table, solution)
    yield from fitting.preparation()
    model = f"{fitting.formula()}, data = d"
    if fitting.is_aliased:
        yield "# rlm refuses aliased columns, so it gets the rest."
        yield f"fit <- {fitting.call()}\n{DESIGN}"
        model = "model.response(fit$model) ~ 0 + design"
    weights = f", weights = d${fitting.weights}" if fitting.weights else ""
    yield f"""\
fit <- MASS::rlm({model}{weights}, psi = MASS::psi.{reply.loss}, acc = 1e-12, maxit = 1000)
df <- {reply.fit.df_residual}
lmtest::coeftest(fit, df = df)
lmtest::coefci(fit, level = {literal(reply.confidence_level)}, df = df)
c(scale = fit$s)"""
    if reply.cases is not None:
        yield "data.frame(fitted = fitted(fit), residual = residuals(fit), weight = fit$w)"
