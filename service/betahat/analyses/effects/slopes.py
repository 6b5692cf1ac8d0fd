"""Simple slopes, and Johnson-Neyman bounds."""

import numpy as np

from betahat.analyses.effects.grids import extrapolated, grid_echo, grid_of, inputs_named
from betahat.analyses.effects.replies import echo, transformed, undefined
from betahat.analyses.findings import Findings
from betahat.analyses.fitted import opened
from betahat.core import budget
from betahat.core.effects.grid import Grid
from betahat.core.effects.slopes import Moderation, SlopeSource
from betahat.core.estimates import records
from betahat.core.problems import Notice, RefusalError, pointer_to, quoted
from betahat.tables.table import Table
from betahat_schemas.effects.slopes import Slopes


def slopes(spec: Slopes, table: Table) -> Findings:
    fitted, level = opened(spec.fitted_model), spec.confidence_level
    of, by = inputs_named(fitted, spec.of, "of"), inputs_named(fitted, spec.by, "by")
    for index, name in enumerate(of):
        if fitted.inputs[name].levels:
            detail = (
                f"{quoted(name)} is categorical in the model, so it has no slope. Compare its "
                "levels with /v1/marginal-means."
            )
            raise RefusalError("invalid_request", detail, pointer_to("of", index), name)
    grid = grid_of(spec, fitted, by, moderators=by)
    count = len(of) * grid.size(by)
    budget.require("max_grid_size", count, "slopes")
    budget.claim(
        seconds=count * (1e-5 + len(by) * 3e-7) + fitted.seconds(count),
        memory=count * (2000 + 100 * len(by) + 40 * len(fitted.names)),
    )
    columns = fitted.combine(np.vstack([grid.weights(name) for name in of])).infer(level)
    points = grid.points(by)
    labels = {"term": [name for name in of for _ in points], "at": points * len(of)}
    notices = [*transformed(fitted), *extrapolated(grid), *undefined(fitted, columns, "slope(s)")]
    moderation, region = _moderation(grid, of, level), None
    if moderation is not None and (region := moderation.region()) is None:
        message = "There are no Johnson-Neyman bounds, since the slope has no test."
        notices.append(Notice("undefined", message, columns=of))
    fields = {
        **echo(fitted, spec.fitted_model.event, level),
        **grid_echo(grid, of, by),
        "slopes": records(labels | columns),
        "johnson_neyman": region,
    }
    return Findings(fields, notices, source=SlopeSource(fitted, moderation))


def _moderation(grid: Grid, of: list[str], level: float) -> Moderation | None:
    if len(of) == len(grid.kept) == 1:
        moderator = grid.fitted.inputs[grid.kept[0]]
        if moderator.summary is not None and not moderator.levels:
            return Moderation(grid, of[0], moderator.summary, level)
    return None
