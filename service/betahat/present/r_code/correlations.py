"""Scripts for correlations."""

from betahat.present.r_code import bootstrap
from betahat.present.r_code.data import Selection
from betahat.present.r_code.syntax import Lines, alternative, literal, vector
from betahat.tables.table import Table
from betahat_schemas.basics.correlations import (
    Correlations,
    CorrelationsReply,
    CorrelationSummary,
    CorrelationSummaryReply,
)

#: The variance of atanh(r), where m is the rows less the controls.
_VARIANCES = {
    "pearson": "1 / (m - 3)",
    "spearman": "(1 + r^2 / 2) / (m - 3)",
    "kendall": "0.437 / (m - 4)",
}
_P_VALUES = {
    "two_sided": "2 * pt(-abs({0}), {1})",
    "greater": "pt({0}, {1}, lower.tail = FALSE)",
    "less": "pt({0}, {1})",
}


def pairs(spec: Correlations, reply: CorrelationsReply, table: Table, source: object) -> Lines:
    columns, run = reply.matrix.columns, reply.bootstrap
    controls = [] if reply.controls == "others" else reply.controls
    groupings = [name for name in (run.strata, run.cluster) if name is not None] if run else []
    selection = Selection.named(table, [*columns, *controls], groupings)
    names = selection.names
    is_listwise = reply.missing == "listwise"
    yield from selection.lines(complete=None if is_listwise else groupings)
    yield f"columns <- {vector(names[name] for name in columns)}"
    if not is_listwise and run:
        yield "d <- d[rowSums(!is.na(d[columns])) > 1, ]"
    yield "pairs <- combn(columns, 2, simplify = FALSE)"
    yield 'names(pairs) <- sapply(pairs, paste, collapse = " with ")'
    if controls or (reply.controls == "others" and len(columns) > 2):
        yield from _partial(reply, " + ".join(names[name] for name in controls))
    else:
        yield from _plain(reply)
    yield from _limits(reply, _VARIANCES[reply.method])
    yield (
        "data.frame(n, estimate = r, p_value = p, ci_lower, ci_upper, "
        f"p_adjusted = p.adjust(p, {literal(reply.adjust)}))"
    )
    if run:
        yield "\nestimates <- function(rows) sapply(pairs, correlate, rows = rows)"
        yield from bootstrap.resampling(run, run.pairs, names, reply.confidence_level)


def _plain(reply: CorrelationsReply) -> Lines:
    method = literal(reply.method)
    yield f"""\
correlate <- function(pair, rows = TRUE) {{
  cor(d[[pair[1]]][rows], d[[pair[2]]][rows], "na.or.complete", method = {method})
}}
n <- m <- sapply(pairs, function(pair) sum(complete.cases(d[pair])))
r <- ifelse(n > 2, sapply(pairs, correlate), NA)"""
    if not reply.null_value:
        exact = {"spearman": ", exact = nrow(both) < 10"}.get(reply.method, "")
        yield f"""\
p <- sapply(pairs, function(pair) {{
  both <- na.omit(d[pair])
  if (nrow(both) < 3) return(NA)
  cor.test(both[[1]], both[[2]], {alternative(reply.alternative)}, {method}{exact})$p.value
}})"""


def _partial(reply: CorrelationsReply, controls: str) -> Lines:
    held = "as.matrix(d[setdiff(columns, pair)])"
    if controls:
        yield f"controls <- model.matrix(~ {controls}, droplevels(d))[, -1, drop = FALSE]"
        held = "controls"
    yield f"""\
correlate <- function(pair, rows = TRUE) {{
  values <- cbind(as.matrix(d[pair]), {held})[rows, ]
  r <- cor(values, method = {literal(reply.method)})
  if (anyNA(r)) return(NA)
  left <- r[1:2, 1:2] - r[1:2, -(1:2)] %*% MASS::ginv(r[-(1:2), -(1:2)]) %*% t(r[1:2, -(1:2)])
  if (min(diag(left)) < 1e-12) NA else round(cov2cor(left)[1, 2], 12)
}}
n <- nrow(d)
m <- sapply(pairs, function(pair) n - qr(cbind(1, {held}))$rank + 1)
r <- ifelse(m > 2, sapply(pairs, correlate), NA)"""
    if not reply.null_value:
        test = ("r * sqrt((m - 2) / (1 - r^2))", "m - 2")
        if reply.method == "kendall":
            test = ("r / sqrt((4 * m + 10) / (9 * m * (m - 1)))", "Inf")
        yield f"p <- {_P_VALUES[reply.alternative].format(*test)}"


def _limits(reply: CorrelationsReply | CorrelationSummaryReply, variance: str) -> Lines:
    """Defines `ci_lower` and `ci_upper` on Fisher's scale, and `p` against a null value."""
    level, side = reply.confidence_level, reply.alternative
    yield f"variance <- {variance}"
    yield "error <- sqrt(ifelse(is.finite(variance * atanh(r)) & variance > 0, variance, NA))"
    yield f"margin <- qnorm({(1 + level) / 2 if side == 'two_sided' else level:.12g}) * error"
    lower = "ifelse(is.na(error), NA, -1)" if side == "less" else "tanh(atanh(r) - margin)"
    upper = "ifelse(is.na(error), NA, 1)" if side == "greater" else "tanh(atanh(r) + margin)"
    yield f"ci_lower <- {lower}\nci_upper <- {upper}"
    if reply.null_value:
        z = f"(atanh(r) - atanh({literal(reply.null_value)})) / error"
        yield f"p <- {_P_VALUES[side].format(z, 'Inf')}"


def summary(
    spec: CorrelationSummary, reply: CorrelationSummaryReply, table: Table, source: object
) -> Lines:
    samples = [(spec.r, spec.n), *([(spec.other.r, spec.other.n)] if spec.other else [])]
    side = reply.alternative
    yield f"r <- {vector(r for r, _ in samples)}"
    yield f"m <- {vector(n for _, n in samples)}"
    if spec.other is None:
        yield from _limits(reply, _VARIANCES["pearson"])
        if not reply.null_value:
            yield f"p <- {_P_VALUES[side].format('r * sqrt((m - 2) / (1 - r^2))', 'm - 2')}"
        yield "c(estimate = r, p_value = p, ci_lower = ci_lower, ci_upper = ci_upper)"
        return
    level = reply.confidence_level
    lower = "-2" if side == "less" else "gap - sqrt(below[1]^2 + above[2]^2)"
    upper = "2" if side == "greater" else "gap + sqrt(above[1]^2 + below[2]^2)"
    yield f"""\
z <- -diff(atanh(r)) / sqrt(sum(1 / (m - 3)))
# Zou's (2007) interval, from each correlation's own limits.
margin <- qnorm({(1 + level) / 2 if side == "two_sided" else level:.12g}) / sqrt(m - 3)
below <- r - tanh(atanh(r) - margin)
above <- tanh(atanh(r) + margin) - r
gap <- r[1] - r[2]
c(estimate = gap, statistic = z, p_value = {_P_VALUES[side].format("z", "Inf")}, \
ci_lower = {lower}, ci_upper = {upper})"""
