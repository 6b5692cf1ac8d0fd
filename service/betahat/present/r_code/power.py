"""Scripts for power analyses."""

from typing import Any

from betahat.present.r_code.syntax import Lines, literal
from betahat.tables.table import Table
from betahat_schemas.power.designs import AnovaPowerReply, RegressionPowerReply, TTestPowerReply
from betahat_schemas.power.plan import PowerReply

_TAILS = {
    "greater": "pt(critical, df, ncp, lower.tail = FALSE)",
    "less": "pt(-critical, df, ncp)",
}
_TAILS["two_sided"] = " + ".join(_TAILS.values())


def plan(spec: Any, reply: PowerReply, table: Table, source: object) -> Lines:
    yield f"alpha <- {literal(reply.alpha)}"
    yield "power <- function(n, effect) {"
    yield from _power(reply)
    yield "}"
    n, effect = literal(reply.n), literal(reply.effect_size)
    figures = f"power = power({n}, {effect})"
    if reply.solved_for == "effect_size":
        ends = f"sort(c(0, {(1 + 1e-7) * reply.effect_size:.9g}))"
        yield f"gap <- function(effect) power({n}, effect) - {literal(spec.power)}"
        figures = f"effect_size = uniroot(gap, {ends}, tol = 1e-12)$root"
    elif reply.solved_for == "n":
        yield "# The smallest n that reaches the power: one fewer falls short, or is too few."
        figures += f", power_with_one_fewer = power({n} - 1, {effect})"
    yield f"c({figures})"


def _power(reply: PowerReply) -> Lines:
    if isinstance(reply, AnovaPowerReply | RegressionPowerReply):
        if isinstance(reply, AnovaPowerReply):
            k = reply.groups
            yield f"  df <- c({k - 1}, {k} * (n - 1))\n  ncp <- effect^2 * {k} * n"
        else:
            yield f"  df <- c({reply.tested_predictors}, n - {reply.predictors} - 1)"
            yield "  ncp <- effect * n"
        yield "  critical <- qf(alpha, df[1], df[2], lower.tail = FALSE)"
        yield "  pf(critical, df[1], df[2], ncp, lower.tail = FALSE)"
        return
    side = getattr(reply, "alternative")  # noqa: B009
    critical = f"  critical <- qt(alpha{' / 2' * (side == 'two_sided')}, df, lower.tail = FALSE)"
    if not isinstance(reply, TTestPowerReply):
        yield f"""\
  df <- n - 2
{critical}
  # Given the spread s of one variable, the test statistic is a noncentral t.
  given <- function(s) {{
    ncp <- s * effect / sqrt(1 - effect^2)
    suppressWarnings({_TAILS[side]}) * dchisq(s^2, n - 1) * 2 * s
  }}
  if (df < 1) NA else integrate(given, max(sqrt(n) - 9, 0), sqrt(n) + 9, rel.tol = 1e-9)$value"""
        return
    if reply.design == "independent":
        second = (
            "n" if reply.ratio == 1 else f"max(ceiling(round({literal(reply.ratio)} * n, 9)), 2)"
        )
        yield f"  other <- {second}\n  df <- n + other - 2"
        yield "  ncp <- effect / sqrt(1 / n + 1 / other)"
    else:
        paired = (
            "" if reply.correlation is None else f" / sqrt(2 * (1 - {literal(reply.correlation)}))"
        )
        yield f"  df <- n - 1\n  ncp <- effect * sqrt(n){paired}"
    yield f"{critical}\n  {_TAILS[side]}"
