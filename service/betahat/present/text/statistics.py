"""Estimates and tests as APA strings. Whatever is undefined is left out."""

from math import isinf

from betahat.present import apa
from betahat_schemas.base import Inference
from betahat_schemas.bootstrap import BootstrapEntry, BootstrapRun

Number = float | None


def joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def equals(symbol: str, text: str) -> str:
    """`symbol = text`, or nothing if the number behind the text is undefined."""
    return "" if text == apa.UNDEFINED else f"{symbol} = {text}"


def interval(limits: list[str], level: float, kind: str = "CI") -> str:
    """`95% CI [a, b]` from formatted limits. One that is missing alone is an open end."""
    is_known = any(limit != apa.UNDEFINED for limit in limits)
    return f"{apa.level(level)} {kind} {apa.bracketed(*limits)}" if is_known else ""


def estimate(
    symbol: str, value: Number, lower: Number, upper: Number, level: float, kind: str = "CI"
) -> str:
    """`b = -0.37, 95% CI [-0.44, -0.30]`."""
    text, *limits = apa.together(value, lower, upper)
    return joined(equals(symbol, text), interval(limits, level, kind))


def bounded_estimate(
    symbol: str, value: Number, lower: Number, upper: Number, level: float, kind: str = "CI"
) -> str:
    """`R² = .32, 90% CI [.23, .39]`."""
    limits = [apa.bounded(lower), apa.bounded(upper)]
    return joined(equals(symbol, apa.bounded(value)), interval(limits, level, kind))


def test(symbol: str, statistic: Number, p_value: Number) -> str:
    return joined(equals(symbol, apa.fixed(statistic)), apa.p(p_value) * apa.known(p_value))


def t_test(row: Inference) -> str:
    """`t(252) = -10.27, p < .001`, or z where there are no degrees of freedom."""
    return test(
        f"t({apa.degrees(row.df)})" if apa.known(row.df) else "z", row.statistic, row.p_value
    )


def joint_test(
    statistic: Number, p_value: Number, df: int, df_residual: float, count: int | None = None
) -> str:
    """`F(3, 252) = 38.76, p < .001`; with infinite `df_residual`, `χ²(2, N = 1046) = ...`."""
    if not isinf(df_residual):
        return test(f"F({df}, {apa.degrees(df_residual)})", statistic, p_value)
    return test(f"χ²({df})" if count is None else f"χ²({df}, N = {count})", statistic, p_value)


def bootstrap_interval(entry: BootstrapEntry, limits: list[str], level: float) -> str:
    """The entry's headline interval, from its formatted limits."""
    kind = "BCa" if apa.known(entry.bca.lower) else "percentile"
    return interval(limits, level, f"{kind} CI")


def resamples(run: BootstrapRun | None) -> str:
    """A sentence on how the bootstrap was run."""
    if run is None:
        return ""
    units = "" if run.cluster is None else f" of whole clusters ({run.cluster})"
    within = "" if run.strata is None else f" within strata ({run.strata})"
    failed = f", of which {run.failed:,} could not be used" if run.failed else ""
    return (
        f"Bootstrap intervals came from {run.replicates:,} {run.method} resamples"
        f"{units}{within}{failed}."
    )
