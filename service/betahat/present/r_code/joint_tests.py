"""Robust covariances, and the tests of a model, its terms and the steps between models."""

from collections.abc import Sequence
from math import isinf

from betahat.present import apa
from betahat.present.r_code.models import DESIGN, Fitting
from betahat.present.r_code.syntax import Lines, literal, positions
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit

_WALD = f"""\
# The Wald statistic for reducing a fit to the columns `small`.
misfit <- function(fit, small) {{
  {DESIGN}
  lost <- setdiff(seq_len(fit$rank), seq_len(qr(small)$rank))
  if (length(lost) == 0) return(0)
  weights <- crossprod(qr.Q(qr(cbind(small, design)))[, lost], design)
  gap <- weights %*% na.omit(coef(fit))
  drop(crossprod(gap, solve(weights %*% covariance(fit) %*% t(weights), gap)))
}}"""
PENALISED = f"""\
# The least deviance with the columns `small`, under the penalty of the whole fit.
penalized <- function(fit, small, offset = 0) {{
  {DESIGN}
  basis <- qr.Q(qr(small))[, seq_len(qr(small)$rank), drop = FALSE]
  loss <- function(b) {{
    eta <- offset + drop(basis %*% b)
    penalty <- determinant(crossprod(design * sqrt(dlogis(eta))))$modulus
    -2 * sum(plogis(eta * (2 * fit$y - 1), log.p = TRUE)) - c(penalty)
  }}
  start <- crossprod(basis, fit$linear.predictors - offset)
  optim(start, loss, method = "BFGS", control = list(reltol = 1e-14, maxit = 1000))$value
}}"""


def covariance(fitting: Fitting, has_full_leverage: bool) -> Lines:
    """Defines `covariance(fit)`, where the errors are robust."""
    errors = fitting.errors
    if errors == "cluster":
        cluster = f"droplevels(d${fitting.names.factor(fitting.spec.standard_errors.cluster)})"
        yield f"covariance <- function(fit) sandwich::vcovCL(fit, cluster = {cluster})"
    elif errors in ("hc2", "hc3") and has_full_leverage:
        pooled = "sigma(fit)^2" + (f" * d${fitting.weights}" if fitting.weights else "")
        pooled = "fit$weights" if fitting.is_logistic else pooled
        yield f"""\
# {errors.upper()} is 0 / 0 for a row of leverage 1, so such a row gets the pooled variance.
covariance <- function(fit) sandwich::vcovHC(fit, omega = function(e, h, df) {{
  ifelse(h > 1 - 1e-9, {pooled}, e^2 / (1 - h){"^2" * (errors == "hc3")})
}})"""
    elif errors != "classical":
        yield f'covariance <- function(fit) sandwich::vcovHC(fit, type = "{errors.upper()}")'


def definition(fitting: Fitting) -> Lines:
    """Defines `test(fit, small, large)`, for the tests that no package has."""
    is_wald, df = fitting.errors != "classical", fitting.solution.df
    misfit = "misfit" if is_wald else "penalized"
    result = "statistic = change, p_value = pchisq(change, df, lower.tail = FALSE)"
    if not isinf(df):
        residual = literal(df) if fitting.errors == "cluster" else "fit$df.residual"
        tail = f"pf(change / df, df, {residual}, lower.tail = FALSE)"
        result = f"statistic = change / df, p_value = {tail}"
    yield _WALD if is_wald else PENALISED
    yield f"""\
test <- function(fit, small, large = model.matrix(fit)) {{
  df <- qr(large)$rank - qr(small)$rank
  change <- {misfit}(fit, small) - {misfit}(fit, large)
  c(df = df, {result})
}}"""


def table(rows: Sequence[str]) -> Lines:
    if rows:
        yield "rbind(\n  " + ",\n  ".join(rows) + "\n)"


def has_tests(reply: LinearFit | LogisticFit) -> bool:
    return any(map(apa.known, [reply.fit.p_value, *(row.p_value for row in reply.terms)]))


def model_and_terms(fitting: Fitting, reply: LinearFit | LogisticFit) -> Lines:
    """The test of each term, and of the model where `summary` does not give it."""
    kind, model = getattr(reply, "sum_of_squares", 2), fitting.solution.model
    is_testable = all(apa.known(row.p_value) for row in reply.terms)
    if not has_tests(reply):
        return
    fit = "fit"
    factors = [
        model.design.formula.variables[s]
        for s, f in model.design.factors.items()
        if len(f.labels) > 1
    ]
    if kind == 3 and factors:
        codes = dict.fromkeys(
            f'{fitting.names.factor(v.columns[0])} = "contr.sum"' for v in factors
        )
        yield f"summed <- update(fit, contrasts = list({', '.join(codes)}))"
        fit = "summed"
    if fitting.errors == "classical" and not fitting.is_penalised:
        if reply.terms:
            yield {1: "anova(fit)", 2: "car::Anova(fit)"}.get(
                kind, f'drop1({fit}, . ~ ., test = "F")'
            )
        return
    is_usual = kind == 2 and model.intercept and not fitting.is_aliased
    if (
        fitting.errors.startswith("hc")
        and is_usual
        and is_testable
        and apa.known(reply.fit.p_value)
    ):
        chi_squared, wald = (
            (', test = "Chisq"', ', test.statistic = "Wald"') if fitting.is_logistic else ("", "")
        )
        if not fitting.is_penalised:
            yield f"lmtest::waldtest(fit, vcov = covariance{chi_squared})"
            yield f"car::Anova(fit, vcov. = covariance(fit){wald})"
            return
    yield from _by_columns(fitting, reply, fit, kind)


def _by_columns(fitting: Fitting, reply: LinearFit | LogisticFit, fit: str, kind: int) -> Lines:
    yield from definition(fitting)
    if apa.known(reply.fit.p_value):
        yield f"test(fit, matrix({int(fitting.solution.constant is not None)}, nrow(d)))"
    yield f"columns <- model.matrix({fit})"
    yield 'without <- function(terms) columns[, !attr(columns, "assign") %in% terms, drop = FALSE]'
    rows, relatives = [], fitting.solution.model.design.formula.relatives
    for index, name in enumerate(fitting.terms):
        if apa.known(reply.terms[index].p_value):
            absent = {1: range(index + 1, len(relatives)), 2: relatives[index]}.get(kind, ())
            models = [sorted([index, *absent]), *([absent] if absent else [])]
            columns = ", ".join(f"without({positions(terms)})" for terms in models)
            rows.append(f"{literal(name)} = test({fit}, {columns})")
    yield from table(rows)
