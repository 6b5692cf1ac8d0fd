"""Converts an effect size."""

from math import isinf

from betahat.analyses.findings import Findings
from betahat.core.basics.effect_sizes import converted, magnitude_of
from betahat.core.problems import Notice, listed
from betahat.tables.table import Table
from betahat_schemas.basics.effect_sizes import EffectSizes

_UNSIGNED = ("eta_squared", "f", "r_squared", "f2")


def run(spec: EffectSizes, table: Table) -> Findings:
    if spec.means and spec.pooled_sd:
        measure, value = "d", (spec.means[0] - spec.means[1]) / spec.pooled_sd
    else:
        measure, value = next((name, value) for name, value in spec if value is not None)
    measures = converted(measure, value)
    notices = []
    if measure in _UNSIGNED:
        message = (
            f"{measure} has no sign, so d, r and the odds are given as positive. They hold only "
            "for an effect with one degree of freedom, such as two groups or one predictor."
        )
        notices.append(Notice("sign_unknown", message))
    if endless := [name for name, size in measures.items() if isinf(size)]:
        notices.append(Notice("undefined", f"The effect is too large for {listed(endless)}."))
    return Findings({**measures, "magnitude": magnitude_of(measure, measures)}, notices)
