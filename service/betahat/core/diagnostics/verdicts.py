"""A diagnostic test with its verdict."""

from dataclasses import dataclass
from math import nan

ALPHA = 0.05


@dataclass(frozen=True)
class Check:
    """`verdict` is `ok`, `check` or `not_assessed`."""

    test: str
    statistic: float
    df: float
    p_value: float
    verdict: str
    advice: str


def judged(
    test: str, statistic: float, df: float, p_value: float, *, matters: bool, fault: str, cure: str
) -> Check:
    """`check` needs a departure that is both significant and large enough to matter."""
    if p_value >= ALPHA:
        verdict, advice = "ok", f"There is no clear sign of {fault}."
    elif matters:
        verdict, advice = "check", f"There are signs of {fault}. {cure}"
    else:
        verdict, advice = "ok", f"With so many rows the test detects {fault}, but it is slight."
    return Check(test, statistic, df, p_value, verdict, advice)


def not_assessed(test: str, reason: str) -> Check:
    return Check(test, nan, nan, nan, "not_assessed", reason)
