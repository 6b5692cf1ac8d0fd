"""Draws a random sample of rows."""

import numpy as np

from betahat.analyses.findings import Findings
from betahat.analyses.resampling import seed_of
from betahat.core import budget
from betahat.core.basics.sampling import draw
from betahat.core.problems import Notice, RefusalError, listed, quoted
from betahat.tables.table import Table
from betahat_schemas.basics.sampling import RandomSample


def run(spec: RandomSample, table: Table) -> Findings:
    table.source.expect(table.names)
    if spec.strata is not None:
        table.factor(spec.strata, "/strata")
    frame = table.complete((), [] if spec.strata is None else [spec.strata])
    if spec.n > len(frame):
        detail = f"There are only {len(frame)} rows to draw from, without replacement. Lower n."
        raise RefusalError("too_few_rows", detail, "/n")
    cells = spec.n * len(table.names)
    budget.claim(seconds=len(frame) * 6e-8 + cells * 4e-7, memory=cells * 100)
    strata = next(iter(frame.factors.values()), None)
    seed = seed_of(spec.seed)
    codes = np.zeros(len(frame), np.intp) if strata is None else strata.codes
    drawn = draw(codes, spec.n, np.random.default_rng(seed))
    notices = []
    if strata is not None:
        left_out = np.flatnonzero((strata.counts > 0) & (strata.take(drawn).counts == 0))
        if labels := [strata.labels[code] for code in left_out.tolist()]:
            message = f"The sample is too small to have {quoted(strata.name)} at {listed(labels)}."
            notices.append(Notice("unused_level", message, columns=[strata.name]))
    rows = frame.rows[drawn]
    data = {name: table.as_sent(name, rows) for name in table.names}
    fields = {"rows": rows, "data": data, "seed": seed, "sample": table.sample(frame.rows)}
    return Findings(fields, notices)
