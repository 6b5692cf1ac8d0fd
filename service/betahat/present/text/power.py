"""A power analysis in words."""

from betahat.present import apa
from betahat.present.text import prose
from betahat.present.text.prose import counted
from betahat.present.text.statistics import joined
from betahat_schemas.explained import Text
from betahat_schemas.power.designs import (
    AnovaPowerReply,
    RegressionPowerReply,
    TTestPowerReply,
)
from betahat_schemas.power.plan import PowerReply

_T_TESTS = {
    "independent": "independent-samples t test",
    "paired": "paired-samples t test",
    "one_sample": "one-sample t test",
}


def plan(spec: object, reply: PowerReply, source: object) -> Text:
    test, effect, size = _design(reply)
    power = f"{100 * reply.power:.3g}%" if reply.power < 0.9995 else "over 99.9%"
    alpha = prose.alpha(reply.alpha)
    finding = {
        "n": f"needs {size} to detect {effect} with {power} power",
        "power": f"with {size} has {power} power to detect {effect}",
        "effect_size": f"with {size} has {power} power for {effect}, and less for anything smaller",
    }[reply.solved_for]
    sentences = [f"A power analysis showed that, at {alpha}, {test} {finding}."]
    if reply.power < 0.8 and reply.solved_for == "power":
        sentences.append("This is below the conventional 80%.")
    if reply.attrition:
        sentences.append(
            f"To allow for {apa.level(reply.attrition)} attrition, {reply.n_to_recruit:,} should "
            "be recruited."
        )
    achieved = "power > .999" if reply.power > 0.999 else f"power = {apa.bounded(reply.power)}"
    headline = joined(f"N = {reply.n_total}", effect, alpha, achieved)
    return Text(apa=headline, terms={}, summary=prose.paragraph(sentences))


def _design(reply: PowerReply) -> tuple[str, str, str]:
    """The test, the effect size and the sample size."""
    value, total = apa.number(reply.effect_size), counted(reply.n_total, "case")
    each = f"{counted(reply.n, 'case')} per group ({reply.n_total:,} in all)"
    if isinstance(reply, AnovaPowerReply):
        return f"a one-way ANOVA of {reply.groups:,} groups", f"f = {value}", each
    if isinstance(reply, RegressionPowerReply):
        model = f"a regression on {counted(reply.predictors, 'predictor')}"
        if reply.tested_predictors < reply.predictors:
            tested = f"{reply.tested_predictors:,} of the {reply.predictors:,}"
            model = f"{tested} predictors in a regression"
        return f"the F test of {model}", f"f² = {value}", total
    sides = "two-sided" if getattr(reply, "alternative", None) == "two_sided" else "one-sided"
    if not isinstance(reply, TTestPowerReply):
        return f"a {sides} test of a correlation", f"r = {value.replace('0.', '.', 1)}", total
    test = f"a {sides} {_T_TESTS[reply.design]}"
    if reply.correlation is not None:
        test += f" of measurements that correlate at {apa.bounded(reply.correlation)}"
    if reply.ratio != 1:
        each = f"groups of {reply.n:,} and {reply.n_total - reply.n:,}"
    size = {"independent": each, "paired": counted(reply.n, "pair")}.get(reply.design, total)
    return test, f"d = {value}", size
