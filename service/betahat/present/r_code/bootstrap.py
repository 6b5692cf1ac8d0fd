"""The bootstrap, with R's `boot`."""

from collections.abc import Sequence

from betahat.present import apa
from betahat.present.r_code.models import DESIGN, Fitting
from betahat.present.r_code.syntax import Lines, Names, literal, positions
from betahat_schemas.bootstrap import BootstrapEntry, BootstrapRun
from betahat_schemas.regression.linear import LinearFit
from betahat_schemas.regression.logistic import LogisticFit

_LEFT_OUT = "# A resample that loses rank or separates is left out."
_ERRORS = """\
# Residuals vary less than errors do, by one minus their leverage.
h <- hatvalues(fit)
errors <- ifelse(h < 1, weighted.residuals(fit) / sqrt(1 - h), sigma(fit))"""


def resampling(
    run: BootstrapRun,
    entries: Sequence[BootstrapEntry],
    names: Names,
    level: float,
    draw: str | None = None,
) -> Lines:
    """Bootstraps `estimates(rows)`; or `estimates(TRUE, y)`, for each `y` that `draw` gives."""
    unit = (
        "seq_len(nrow(d))" if run.cluster is None else f"droplevels(d${names.factor(run.cluster)})"
    )
    strata = ""
    yield f"unit <- {unit}"
    yield "units <- split(seq_len(nrow(d)), unit)"
    yield "of_units <- function(units, i) estimates(unlist(units[i]))"
    if run.strata is not None:
        strata = ", strata = strata"
        yield f"strata <- droplevels(d${names.factor(run.strata)}[sapply(units, min)])"
    yield "# R draws other resamples, so its results agree within Monte Carlo error."
    yield f"set.seed({run.seed % 2**31})"
    if draw is None:
        yield f"resampled <- boot::boot(units, of_units, R = {run.replicates}{strata})"
    else:
        yield f"draw <- function(y, ...) {draw}"
        yield (
            f"resampled <- boot::boot(y, function(y) estimates(TRUE, y), R = {run.replicates}, "
            'sim = "parametric", ran.gen = draw)'
        )
    yield "resampled"
    if shown := [index for index, entry in enumerate(entries) if apa.known(entry.bca.lower)]:
        yield f"""\
t(sapply({positions(shown)}, function(index) {{
  influence <- boot::empinf(data = units, statistic = of_units, type = "jack", stype = "i", \
index = index{strata})
  limits <- boot::boot.ci(resampled, {literal(level)}, "bca", index, L = na.omit(influence))$bca
  c(index = index, bca_lower = limits[4], bca_upper = limits[5])
}}))"""


def of_fit(fitting: Fitting, reply: LinearFit | LogisticFit) -> Lines:
    if (run := reply.bootstrap) is None:
        return
    entries = [entry for entry in run.coefficients if apa.known(entry.estimate)]
    yield f"\n{DESIGN}"
    if isinstance(reply, LogisticFit):
        yield from _logistic(fitting)
        draw = "rbinom(length(y), 1, fitted(fit))" if run.method == "parametric" else None
    else:
        assert reply.bootstrap is not None
        entries.append(reply.bootstrap.r_squared)
        yield from _linear(fitting, reply.fit.centered)
        draw = None if run.method == "case" else f"fitted(fit) + {_new_errors(run)} / sqrt(w)"
        if run.method in ("residual", "wild"):
            yield _ERRORS
        if run.method == "residual":
            pool = (
                "rep(1, nrow(d))" if run.strata is None else f"d${fitting.names.factor(run.strata)}"
            )
            yield f"pool <- factor({pool})"
    yield from resampling(run, entries, fitting.names, reply.confidence_level, draw)


def _linear(fitting: Fitting, is_centred: bool) -> Lines:
    deviations = "outcome[rows]" + " - weighted.mean(outcome[rows], w[rows])" * is_centred
    yield f"""\
y <- drop(model.response(fit$model))
w <- {f"d${fitting.weights}" if fitting.weights else "rep(1, nrow(d))"}
{_LEFT_OUT}
estimates <- function(rows, outcome = y) {{
  refit <- lm.wfit(design[rows, , drop = FALSE], outcome[rows], w[rows], tol = 1e-11)
  unexplained <- sum(w[rows] * refit$residuals^2) / sum(w[rows] * ({deviations})^2)
  c(coef(refit), r_squared = 1 - unexplained) * if (anyNA(coef(refit))) NA else 1
}}"""


def _logistic(fitting: Fitting) -> Lines:
    rows = "design[rows, , drop = FALSE], outcome[rows], family = binomial()"
    yield f"{_LEFT_OUT}\nestimates <- function(rows, outcome = y) {{"
    if fitting.is_penalised:
        yield f"""\
  b <- coef(suppressWarnings(brglm2::brglmFit({rows}, control = list(type = "AS_mean"))))
  b * if (anyNA(b)) NA else 1
}}"""
        return
    yield f"""\
  from <- function(start) coef(suppressWarnings(glm.fit({rows}, start = start)))
  b <- from(NULL)
  # Under separation, the estimates keep growing when the fit is taken further.
  b * if (anyNA(b) || !isTRUE(max(abs(design %*% (from(b) - b))) < 0.1)) NA else 1
}}"""


def _new_errors(run: BootstrapRun) -> str:
    if run.method == "parametric":
        return "rnorm(length(y), sd = sigma(fit))"
    if run.method == "wild":
        return "errors * sample(c(-1, 1), length(units), replace = TRUE)[unit]"
    return "ave(errors, pool, FUN = function(e) (e - mean(e))[sample(length(e), replace = TRUE)])"
