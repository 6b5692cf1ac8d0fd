"""Numbers as the APA's Publication Manual (7th edition) writes them.

Two decimals are the rule. More are shown only where two would hide the value.
"""

from math import ceil, floor, isfinite, log10
from typing import TypeGuard

import numpy as np

#: What stands for a number that is undefined.
UNDEFINED = "—"
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def known(value: float | None) -> TypeGuard[float]:
    """Whether a reply's number is defined. Before it is sent, null may still be NaN."""
    return value is not None and isfinite(value)


def fixed(value: float | None, decimals: int = 2) -> str:
    """A number that has no units, such as t: always these decimals, and never `-0.00`."""
    if not known(value):
        return UNDEFINED
    return scientific(value) if abs(value) >= 1e12 else f"{value:z.{decimals}f}"


def number(value: float | None, decimals: int = 2) -> str:
    """A number in the data's units. One that would round to zero gets two significant digits."""
    if not known(value) or value == 0 or round(value, decimals) != 0:
        return fixed(value, decimals)
    return scientific(value) if abs(value) < 1e-5 else fixed(value, 1 - floor(log10(abs(value))))


def bounded(value: float | None, decimals: int = 2) -> str:
    """A number that cannot pass 1, such as r or R², which takes no leading zero."""
    if known(value) and abs(value) < 1:
        while abs(round(value, decimals)) == 1 and decimals < 4:
            decimals += 1
    text = fixed(value, decimals)
    return text.replace("0.", ".", 1) if text.lstrip("-").startswith("0.") else text


def p_value(value: float | None) -> str:
    """A p-value for a table's cell: `.032`, `< .001` or `> .999`."""
    if not known(value):
        return UNDEFINED
    return "< .001" if value < 0.001 else "> .999" if value > 0.999 else bounded(value, 3)


def p(value: float | None, symbol: str = "p") -> str:
    """A p-value for a sentence: `p = .032` or `p < .001`."""
    text = p_value(value)
    return f"{symbol} {text}" if text[0] in "<>" else f"{symbol} = {text}"


def degrees(value: float | None) -> str:
    """Degrees of freedom, with decimals only if they are not whole."""
    return fixed(value).removesuffix(".00")


def level(coverage: float) -> str:
    """A confidence level, or another share that the caller chose: `95%`."""
    return f"{100 * coverage:.10g}%"


def percent(share: float) -> str:
    """A share in whole percent, with decimals where that would pass for none or all."""
    value, decimals = 100 * share, 0
    while round(value, decimals) in (0, 100) and value not in (0, 100) and decimals < 4:
        decimals += 1
    return f"{value:z,.{decimals}f}%"


def together(estimate: float | None, lower: float | None, upper: float | None) -> list[str]:
    """An estimate and its limits, with enough decimals to tell the limits apart."""
    width = upper - lower if known(lower) and known(upper) else 0.0
    decimals = min(ceil(-log10(width)) + 1, 6) if 0 < width < 0.01 else 2
    values = (estimate, lower, upper)
    if 0 < max((abs(value) for value in values if known(value)), default=0) < 1e-4:
        return [scientific(value) if known(value) and value else fixed(value) for value in values]
    # What is a billionth of the interval's width is rounding error in a zero.
    return [number(0 if known(v) and abs(v) < 1e-9 * width else v, decimals) for v in values]


def date(days: float) -> str:
    """The day on which a number of days since 1970 falls. Rounding does not put it a day early."""
    return str(np.datetime64(floor(days + 1e-9), "D")) if abs(days) < 1e8 else number(days)


def bracketed(lower: str, upper: str) -> str:
    """`[a, b]` from formatted limits. One that is undefined is an open end."""
    opening = "(-∞" if lower == UNDEFINED else f"[{lower}"
    return f"{opening}, ∞)" if upper == UNDEFINED else f"{opening}, {upper}]"


def times_ten(digits: float, power: int) -> str:
    """`1.23 × 10⁻⁵`."""
    return f"{digits:.2f} × 10{str(power).translate(_RAISED)}"


def scientific(value: float) -> str:
    digits, power = f"{value:.2e}".split("e")
    return times_ten(float(digits), int(power))
