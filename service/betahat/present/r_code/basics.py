"""Scripts for descriptive statistics and t-tests."""

from typing import Any

from betahat.present import apa
from betahat.present.r_code.data import Selection
from betahat.present.r_code.syntax import Lines, alternative, literal, vector
from betahat.tables.table import Table
from betahat_schemas.basics.describe import Describe, DescribeReply
from betahat_schemas.basics.t_test import MeansSpec, TTest, TTestReply


def describe(spec: Describe, reply: DescribeReply, table: Table, source: object) -> Lines:
    numeric = dict.fromkeys(entry.column for entry in reply.numeric)
    categorical = dict.fromkeys(entry.column for entry in reply.categorical)
    selection = Selection.named(table, [*numeric, *categorical], spec.by)
    names = selection.names
    yield from selection.lines(complete=spec.by)
    group = 'rep("all", nrow(d))'
    if spec.by:
        group = (
            f"interaction(d[{vector(map(names.factor, spec.by))}], drop = TRUE, lex.order = TRUE)"
        )
    yield f"group <- {group}"
    if numeric:
        yield f"""\
describe <- function(values) {{
  x <- values[!is.na(values)]
  n <- length(x)
  margin <- qt({literal((1 + reply.confidence_level) / 2)}, max(n - 1, 1)) * sd(x) / sqrt(n)
  c(n = n, missing = sum(is.na(values)), mean = mean(x), sd = sd(x), \
ci_lower = mean(x) - margin, ci_upper = mean(x) + margin,
    setNames(quantile(x), c("min", "q1", "median", "q3", "max")),
    skewness = if (n > 2) e1071::skewness(x, type = 2) else NA,
    kurtosis = if (n > 3) e1071::kurtosis(x, type = 2) else NA)
}}
lapply(d[{vector(names[name] for name in numeric)}], \
function(x) t(sapply(split(x, group), describe)))"""
    if categorical:
        yield f"lapply(d[{vector(map(names.factor, categorical))}], function(x) table(group, x))"


def samples(spec: MeansSpec[Any], table: Table) -> Lines:
    """Defines `x`, and `y` if there are two independent samples."""
    if spec.outcome is None:
        yield "# Any values with these means, SDs and sizes give the same result."
        for name, group in zip("xy", spec.groups or (), strict=False):
            yield f"{name} <- {literal(group.mean)} + {literal(group.sd)} * c(scale(1:{group.n}))"
        return
    columns = [name for name in (spec.outcome, spec.paired_with) if name is not None]
    selection = Selection.named(table, columns, [] if spec.group is None else [spec.group])
    yield from selection.lines()
    values = " - ".join(f"d${selection.names[name]}" for name in columns)
    if spec.group is None:
        yield f"x <- {values}"
    else:
        yield f"groups <- split({values}, d${selection.names.factor(spec.group)}, drop = TRUE)"
        yield "x <- groups[[1]]\ny <- groups[[2]]"


def student(spec: MeansSpec[Any], design: str) -> Lines:
    """Defines `t`, `df` and the effective sample size `n`, with the variances pooled."""
    has_two = design == "independent"
    both = "x, y, var.equal = TRUE" if has_two else "x"
    yield f"""\
student <- t.test({both}, mu = {literal(spec.null_value)})
t <- student$statistic[[1]]
df <- student$parameter[[1]]
n <- {"1 / (1 / length(x) + 1 / length(y))" if has_two else "length(x)"}"""


def t_test(spec: TTest, reply: TTestReply, table: Table, source: object) -> Lines:
    yield from samples(spec, table)
    both = f"x, y, var.equal = {literal(reply.equal_variances)}"
    yield (
        f"t.test({both if reply.design == 'independent' else 'x'}, "
        f"mu = {literal(reply.null_value)}, alternative = {alternative(reply.alternative)}, "
        f"conf.level = {literal(reply.confidence_level)})\n"
    )
    yield from student(spec, reply.design)
    tail = (1 - reply.confidence_level) / (2 if reply.alternative == "two_sided" else 1)
    ends = {"d_ci_lower": 1 - tail, "d_ci_upper": tail}
    limits = [
        f"{name} = limit({p:.12g})" for name, p in ends.items() if apa.known(getattr(reply, name))
    ]
    yield f"""\
limit <- function(p) {{
  gap <- function(ncp) suppressWarnings(pt(t, df, ncp)) - p
  uniroot(gap, t + c(-1, 1), extendInt = "downX", tol = 1e-10)$root / sqrt(n)
}}
unbiased <- exp(lgamma(df / 2) - lgamma((df - 1) / 2)) / sqrt(df / 2)
c({", ".join(["cohens_d = t / sqrt(n)", *limits, "hedges_g = unbiased * t / sqrt(n)"])})"""
