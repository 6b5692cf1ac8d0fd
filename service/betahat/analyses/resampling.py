"""From a request's bootstrap options to the core's plan."""

import secrets

import numpy as np

from betahat.core import budget
from betahat.core.arrays import Ints
from betahat.core.bootstrap.plan import Plan
from betahat.core.columns import Frame
from betahat.core.problems import RefusalError, quoted
from betahat.tables.table import Table
from betahat_schemas.bootstrap import Resampling


def seed_of(seed: int | None) -> int:
    """The request's seed, or a fresh one that JavaScript and R can hold."""
    return secrets.randbelow(2**31) if seed is None else seed


def grouping_columns(options: Resampling | None, table: Table) -> list[str]:
    """The strata and cluster columns, which the frame needs among its factors."""
    if options is None:
        return []
    budget.require("max_replicates", options.replicates, "resamples", "/bootstrap/replicates")
    named = {"strata": options.strata, "cluster": options.cluster}
    for field, name in named.items():
        if name is not None:
            table.require(name, f"/bootstrap/{field}")
    return [name for name in named.values() if name is not None]


def clusters_of(frame: Frame, name: str | None, pointer: str) -> Ints | None:
    """Each row's cluster, numbered from 0 without gaps."""
    if name is None:
        return None
    column = frame.factors[name]
    column = column.with_levels(column.counts > 0)
    if len(column.levels) < 2:
        detail = f"Column {quoted(name)} makes one cluster. At least 2 are needed."
        raise RefusalError("too_few_rows", detail, pointer, name)
    return column.codes


def plan_of(options: Resampling, frame: Frame) -> tuple[Plan, dict[str, object]]:
    """The plan, and the options to echo."""
    strata = None if options.strata is None else frame.factors[options.strata].codes
    clusters = clusters_of(frame, options.cluster, "/bootstrap/cluster")
    plan = Plan(len(frame), options.replicates, seed_of(options.seed), strata, clusters)
    if strata is not None:
        if clusters is not None and (plan.unit_strata[clusters] != strata).any():
            detail = f"Each cluster must lie within one stratum of {quoted(options.strata)}."
            raise RefusalError("invalid_value", detail, "/bootstrap/strata", options.strata)
        if np.bincount(plan.unit_strata).max() < 2:
            detail = f"Each stratum of {quoted(options.strata)} has nothing to resample but itself."
            raise RefusalError("invalid_value", detail, "/bootstrap/strata", options.strata)
    return plan, {**options.model_dump(), "seed": plan.seed}
