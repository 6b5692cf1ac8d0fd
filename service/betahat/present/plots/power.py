"""The plot of a power analysis."""

from betahat.present.plots import charts, vega
from betahat.present.plots.vega import Drawn, numbers
from betahat_schemas.power.plan import PowerReply


def power(reply: PowerReply, _: object) -> Drawn:
    own_first = sorted(reply.curves, key=lambda curve: curve.effect_size != reply.effect_size)
    lines = {f"{curve.effect_size:.3g}": (curve.n, curve.power) for curve in own_first}
    size = "Sample size" if reply.n == reply.n_total else "Sample size per group"
    dot = vega.inline(x=[reply.n], y=[reply.power])
    body = vega.panel(
        numbers(size, {"tickMinStep": 1}, zero=True),
        numbers("Power", domain=[0, 1]),
        vega.guide("x", reply.n),
        vega.guide("y", reply.power),
        charts.curves("Effect size", lines, ("n", "Power")),
        vega.layer("circle", dot, {"size": 70, "opacity": 1, "color": vega.INK}, x="x", y="y"),
    )
    note = f"The dot is this plan: n = {reply.n:,}, with a power of {reply.power:.1%}."
    return {"power_curves": vega.figure("Power curves", body, note)}
