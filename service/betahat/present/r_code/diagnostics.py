"""The checks of a fit's assumptions, and its table of cases."""

from betahat.core.diagnostics.logistic import straight_predictors
from betahat.present import apa
from betahat.present.r_code import formulas
from betahat.present.r_code.models import DESIGN, Fitting
from betahat.present.r_code.syntax import Lines
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit


def linear(fitting: Fitting, reply: LinearFit) -> Lines:
    checks = reply.diagnostics
    if not apa.known(checks.normality.p_value):
        return
    fit, on = "fit", ""
    is_plain = fitting.solution.model.intercept and not (fitting.weights or fitting.is_aliased)
    if not is_plain:
        fit, on = "scaled", ", ~ design, data = d"
        root = f"sqrt(d${fitting.weights}) * " if fitting.weights else ""
        yield "# lmtest allows for neither weights nor aliasing, so it gets an equivalent fit."
        yield DESIGN
        yield "basis <- qr.Q(fit$qr)[, seq_len(fit$rank)]"
        yield f"scaled <- lm({root}model.response(fit$model) ~ 0 + basis)"
    if is_plain and checks.linearity.df == 2:
        yield "lmtest::resettest(fit)"
    elif apa.known(checks.linearity.p_value):
        yield "yhat <- fitted(fit)" + " - mean(fitted(fit))" * reply.fit.centered
        yield "anova(fit, update(fit, . ~ . + I(yhat^2) + I(yhat^3)))  # RESET"
    if apa.known(checks.homoscedasticity.p_value):
        yield f"lmtest::bptest({fit}{on})"
    is_small = checks.normality.test == "Shapiro-Wilk"
    yield f"{'shapiro.test' if is_small else 'tseries::jarque.bera.test'}(residuals({fit}))"
    if apa.known(checks.independence.p_value):
        yield f'lmtest::dwtest({fit}, alternative = "two.sided", exact = FALSE)'
    yield from _collinearity_and_influence(fitting, reply)


def logistic(fitting: Fitting, reply: LogisticFit) -> Lines:
    checks, model = reply.diagnostics, fitting.solution.model
    if apa.known(checks.calibration.p_value):
        yield """\
# Hosmer-Lemeshow
deciles <- cut(p, unique(quantile(p, 0:10 / 10)), include.lowest = TRUE, labels = FALSE)
observed <- rowsum(cbind(y, 1 - y), deciles)
expected <- rowsum(cbind(p, 1 - p), deciles)
c(hosmer_lemeshow = sum((observed - expected)^2 / expected), df = nrow(observed) - 2)"""
    is_plain = fitting.errors == "classical" and not fitting.is_penalised
    if apa.known(checks.linearity.p_value) and is_plain:
        written = [
            formulas.variable(node, fitting.names)
            for node in straight_predictors(model)
            if model.values[node.spelling].min() > 0
        ]
        curves = " + ".join(f"I({x} * log({x}))" for x in written)
        yield f'anova(fit, update(fit, . ~ . + {curves}), test = "LRT")  # Box-Tidwell'
    yield from _collinearity_and_influence(fitting, reply)


def _collinearity_and_influence(fitting: Fitting, reply: LinearFit | LogisticFit) -> Lines:
    if len(reply.terms) > 1 and fitting.solution.model.intercept and not fitting.is_aliased:
        yield "car::vif(fit)"
    if reply.cases is None:
        yield "c(max_leverage = max(hatvalues(fit)),"
        defined = "[hatvalues(fit) < 1 - 1e-9]" * (reply.diagnostics.influence.max_leverage == 1)
        yield f"  max_cooks_distance = max(cooks.distance(fit){defined}))"
        return
    more = ", studentized_residual = rstudent(fit), dffits = dffits(fit)"
    yield (
        "data.frame(fitted = fitted(fit), residual = residuals(fit), "
        "standardized_residual = rstandard(fit), leverage = hatvalues(fit), "
        f"cooks_distance = cooks.distance(fit){more * (not fitting.is_logistic)})"
    )
    if not fitting.is_logistic:
        yield "dfbetas(fit)"
