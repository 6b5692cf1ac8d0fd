"""Binds each analysis in the table to the function that runs it."""

from typing import TypeVar

import numpy as np

from betahat.analyses import basics, bayes, effects, power, regression
from betahat.analyses.findings import Runners
from betahat.present.explain import explain
from betahat.tables.table import Table
from betahat_schemas.base import Spec

R = TypeVar("R")

RUNNERS: Runners = {
    **regression.RUNNERS,
    **effects.RUNNERS,
    **basics.RUNNERS,
    **power.RUNNERS,
    **bayes.RUNNERS,
}


def analyse(spec: Spec[R], table: Table) -> R:
    """Run one analysis. The table is empty if the request has no data."""
    # NaN is how the core says "undefined"; the reply's types refuse it wherever it is not meant.
    with np.errstate(all="ignore"):
        findings = RUNNERS[type(spec)](spec, table)
        reply: R = spec.reply_type().model_validate(findings.as_reply(table.notices))
        explain(spec, reply, table, findings.source)
    return reply
