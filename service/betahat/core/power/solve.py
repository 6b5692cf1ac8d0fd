"""Finds the sample size or effect that gives a power, and traces power curves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import ceil, exp, log

import numpy as np
import scipy
from scipy import special

from betahat.core.arrays import Floats, Ints
from betahat.core.power.designs import Study
from betahat.core.problems import RefusalError

#: Past this, one more person changes the power by less than its rounding error.
MOST_N = 10**13

_NEARBY = np.array([0.75, 1.0, 1.25])
_CURVE_STEPS = np.linspace(0, 1, 20) ** 1.5


@dataclass(frozen=True)
class Curve:
    """Power against n, for one effect size."""

    effect_size: float
    n: Ints
    power: Floats


def sample_size(study: Study, effect: float, power: float) -> tuple[int, float]:
    """The smallest whole n that reaches `power`, and the real n at which it is met exactly."""
    if effect == 0 or (study.alternative, effect > 0) in (("less", True), ("greater", False)):
        why = (
            "is zero" if effect == 0 else f"points away from the alternative {study.alternative!r}"
        )
        detail = f"The effect {why}, so no sample size raises the power above alpha."
        raise RefusalError("no_solution", detail, "/effect_size")
    shift = _shift(study, power)
    # Effects fall as a power of n, so two points give the whole line.
    first, second = (log(study.rough_effect(shift, n)) for n in (1, exp(1)))
    guess = exp(min((log(abs(effect)) - first) / (second - first), 50)) + study.least_n
    exact = _crossing(lambda n: study.smooth_power(effect, n), power, guess, study.least_n, MOST_N)
    if exact is None:
        detail = f"The effect is so small that this power needs an n above {MOST_N:.0e}."
        raise RefusalError("no_solution", detail, "/effect_size")
    reaches = cache(lambda n: n >= study.least_n and study.power(effect, float(n)) >= power)
    return _first(reaches, ceil(exact)), exact


def detectable_effect(study: Study, n: int, power: float) -> float:
    """The effect, on the side of the alternative, that has this power at this n."""
    if power <= study.alpha:
        detail = f"With no effect at all the power is alpha, {study.alpha:g}. Ask for more."
        raise RefusalError("no_solution", detail, "/power")
    sign = -1 if study.alternative == "less" else 1
    curve = cache(lambda size: study.power(sign * size, float(n)))
    guess = study.rough_effect(_shift(study, power), n)
    size = _crossing(curve, power, guess, 1e-40, min(study.largest_effect, 1e100))
    if size is None or abs(curve(size) - power) > 1e-7:
        detail = (
            f"With n = {n} and alpha = {study.alpha:g}, the effect with this power cannot be "
            "told from a perfect one. Raise n or alpha."
        )
        raise RefusalError("no_solution", detail, "/n")
    return sign * size


def curves(study: Study, effect: float, n: int) -> list[Curve]:
    """Power from the least n to twice this one, for this effect and a quarter less and more."""
    least = study.least_n
    steps = np.rint(least + max(2 * n - least, 20) * _CURVE_STEPS)
    sizes = np.array(sorted({n, *steps.tolist()}), dtype=np.float64)
    effects = [e for e in dict.fromkeys(effect * _NEARBY) if abs(e) <= study.largest_effect]
    effects = effects if effect in effects else [*effects, effect]
    powers = study.power(np.array(effects)[:, None], sizes)
    return [Curve(e, sizes.astype(np.intp), row) for e, row in zip(effects, powers, strict=True)]


def _shift(study: Study, power: float) -> float:
    """The mean that a normal test statistic needs for this power."""
    tail = study.alpha / 2 if study.alternative == "two_sided" else study.alpha
    return max(float(special.ndtri(power) - special.ndtri(tail)), 0.01)


def _crossing(
    rising: Callable[[float], Floats], target: float, guess: float, least: float, most: float
) -> float | None:
    """Where a power function reaches `target`: `least` if already there, None if never."""
    goal = float(special.ndtri(target))

    # Power is close to a straight line on the probit scale, so few steps are needed.
    @cache
    def excess(x: float) -> float:
        return min(max(float(special.ndtri(rising(x))), -40.0), 9.0) - goal

    low = high = min(max(guess, least), most)
    factor = 1.1
    while excess(high) < 0:
        if high == most:
            return None
        low, high, factor = high, min(high * factor, most), min(factor**3, 30)
    while excess(low) >= 0:
        if low == least:
            return least
        low, high, factor = max(low / factor, least), low, min(factor**3, 30)
    tolerance = 1e-15 if most < 1 else 1e-12  # a correlation's last digits count, close to 1
    return float(scipy.optimize.brentq(excess, low, high, xtol=1e-300, rtol=tolerance, disp=False))


def _first(holds: Callable[[int], object], guess: int) -> int:
    """The first whole number from which `holds` is true, searching outwards from a guess."""
    below, above, step = guess - 1, guess, 1
    while not holds(above):
        below, above, step = above, above + step, 2 * step
    while holds(below):
        below, above, step = below - step, below, 2 * step
    while above - below > 1:
        middle = (below + above) // 2
        below, above = (below, middle) if holds(middle) else (middle, above)
    return above
