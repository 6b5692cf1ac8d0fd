"""Scripts for posteriors and Bayes factors."""

from math import inf

from betahat.core.regression.solution import Solution
from betahat.present import apa
from betahat.present.r_code import basics
from betahat.present.r_code.data import Selection
from betahat.present.r_code.models import Fitting
from betahat.present.r_code.syntax import Lines, literal, vector
from betahat.tables.table import Table
from betahat_schemas.bayes.correlation import BayesCorrelation, BayesCorrelationReply
from betahat_schemas.bayes.mean import BayesMean, BayesMeanReply, NormalPrior
from betahat_schemas.bayes.parts import Posterior
from betahat_schemas.bayes.regression import BayesRegression, BayesRegressionReply
from betahat_schemas.bayes.t_test import BayesTTest, BayesTTestReply


def _summarised(posterior: Posterior, level: float, low: float, high: float) -> Lines:
    """Summarises `log_density(value)` on a grid over where it has mass, from `low` to `high`."""
    reach = 10 * (posterior.sd if apa.known(posterior.sd) else 1)
    ends = (
        max(float(f"{(posterior.ci_lower or 0) - reach:.12g}"), low),
        min(float(f"{(posterior.ci_upper or 0) + reach:.12g}"), high),
    )
    yield f"""
# The posterior, on a grid.
edges <- seq({literal(ends[0])}, {literal(ends[1])}, length.out = 4001)
value <- (edges[-1] + edges[-4001]) / 2
mass <- log_density(value)
mass <- proportions(exp(mass - max(mass)))
centre <- sum(mass * value)
at <- function(p) approx(c(0, cumsum(mass)), edges, p, ties = mean)$y
c(mean = centre, sd = sqrt(sum(mass * (value - centre)^2)), median = at(0.5), \
ci_lower = at({(1 - level) / 2:.12g}), ci_upper = at({(1 + level) / 2:.12g}))"""


def _side(alternative: str, most: float) -> tuple[float, float]:
    return 0 if alternative == "greater" else -most, 0 if alternative == "less" else most


def _interval(alternative: str, most: float) -> str:
    return (
        "" if alternative == "two_sided" else f", nullInterval = {vector(_side(alternative, most))}"
    )


def mean(spec: BayesMean, reply: BayesMeanReply, table: Table, source: object) -> Lines:
    selection = Selection.named(table, [spec.outcome])
    yield from selection.lines()
    yield f"x <- d${selection.names[spec.outcome]}\nn <- length(x)"
    density = "dt((mu - mean(x)) / sd(x) * sqrt(n), n - 1, log = TRUE)"
    if reply.sigma is not None:
        density = f"dnorm(mu, mean(x), {literal(reply.sigma)} / sqrt(n), log = TRUE)"
    if isinstance(prior := reply.prior, NormalPrior):
        density += f" + dnorm(mu, {literal(prior.mean)}, {literal(prior.sd)}, log = TRUE)"
        ends = -inf, inf
    else:
        ends = prior.lower, prior.upper
    yield f"log_density <- function(mu) {density}"
    yield from _summarised(reply.posterior, reply.confidence_level, *ends)


def t_test(spec: BayesTTest, reply: BayesTTestReply, table: Table, source: object) -> Lines:
    yield from basics.samples(spec, table)
    shifted = f"x - {literal(reply.null_value)}" if reply.null_value else "x"
    scale = literal(reply.prior_scale)
    yield (
        f"BayesFactor::ttestBF({shifted}{', y' * (reply.design == 'independent')}, "
        f"rscale = {scale}{_interval(reply.alternative, inf)})[1]\n"
    )
    yield from basics.student(spec, reply.design)
    yield f"""\
# The noncentral t by its definition, since dt() is rounding error in the tails.
s <- seq(1e-9, 1 + 9 / sqrt(df), length.out = 2000)
likelihood <- function(d) sum(s^2 * dnorm(t * s - d * sqrt(n)) * dchisq(df * s^2, df))
log_density <- function(d) log(sapply(d, likelihood) * dcauchy(d, 0, {scale}))"""
    yield from _summarised(reply.posterior, reply.confidence_level, *_side(reply.alternative, inf))


def correlation(
    spec: BayesCorrelation, reply: BayesCorrelationReply, table: Table, source: object
) -> Lines:
    if spec.x is None or spec.y is None:
        r = literal(spec.r or 0)
        yield "# Any values with this correlation and size give the same result."
        yield f"correlations <- matrix(c(1, {r}, {r}, 1), 2)"
        yield f"d <- MASS::mvrnorm({reply.n}, c(0, 0), correlations, empirical = TRUE)"
    else:
        yield from Selection.named(table, [spec.x, spec.y]).lines()
    yield "r <- cor(d[, 1], d[, 2])\nn <- nrow(d)\nc(r = r, n = n)"
    if not apa.known(reply.log_bf10):
        return
    width = literal(reply.prior_width)
    yield f"""\
BayesFactor::correlationBF(d[, 1], d[, 2], rscale = {width}{_interval(reply.alternative, 1)})[1]

# Fisher's integral for the density of r.
log_likelihood <- function(rho) {{
  rest <- integrate(function(w) ((cosh(w) - rho * r) / (1 - rho * r))^(1 - n), 0, 30 / sqrt(n))
  (n - 1) * (log1p(-rho^2) / 2 - log1p(-rho * r)) + log(rest$value)
}}
log_density <- function(rho) sapply(rho, log_likelihood) + (1 / {width} - 1) * log1p(-rho^2)"""
    yield from _summarised(reply.posterior, reply.confidence_level, *_side(reply.alternative, 1))


def regression(
    spec: BayesRegression, reply: BayesRegressionReply, table: Table, solution: Solution
) -> Lines:
    fitting = Fitting(spec, table, solution)
    yield from fitting.preparation()
    kept = [row.term in reply.keep for row in reply.inclusion]
    prior = "rep(1, nrow(models))"
    if reply.model_prior == "beta_binomial":
        prior = "1 / choose(sum(!kept), rowSums(models) - sum(kept))"
    yield f"fit <- {fitting.call()}"
    if not kept:
        yield "summary(fit)$r.squared"
        return
    yield f"""\
design <- model.matrix(fit)
y <- model.response(fit$model)
kept <- {vector(kept)}

# Every subset of the terms in which an interaction has its lower terms.
uses <- attr(terms(fit), "factors") > 0
is_margin <- crossprod(uses, !uses) == 0
models <- as.matrix(expand.grid(lapply(kept, function(always) unique(c(always, TRUE)))))
models <- models[rowSums(models %*% t(is_margin) & !models) == 0, , drop = FALSE]
colnames(models) <- colnames(uses)

weigh <- function(has) {{
  part <- lm.fit(design[, attr(design, "assign") %in% c(0, which(has)), drop = FALSE], y)
  if (part$rank == 1) return(c(r_squared = 0, log_bf10 = 0))
  r_squared <- 1 - var(c(part$residuals)) / var(c(y))
  factor <- BayesFactor::linearReg.R2stat(nrow(d), part$rank - 1, r_squared, \
{literal(reply.prior_scale)})
  c(r_squared = r_squared, log_bf10 = factor$bf)
}}
weighed <- data.frame(t(apply(models, 1, weigh)), prior_probability = proportions({prior}))
weighed$posterior_probability <- with(weighed, \
proportions(prior_probability * exp(log_bf10 - max(log_bf10))))
head(cbind(models, weighed)[order(-weighed$posterior_probability), ], {spec.top})
crossprod(models, as.matrix(weighed[c("prior_probability", "posterior_probability")]))"""
