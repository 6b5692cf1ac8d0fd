"""Reduces the samples of a t-test, classical or Bayesian, to their summaries."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from betahat.core.arrays import EPSILON, Floats
from betahat.core.basics.t_test import MeanDifference, Summary
from betahat.core.columns import Categorical, Frame, Numeric, Sample
from betahat.core.problems import RefusalError, listed, quoted
from betahat.tables.table import Table
from betahat_schemas.basics.t_test import MeansSpec


@dataclass(frozen=True)
class Samples:
    """What a t-test is run on. There is a degree of freedom, and the pooled SD is above zero."""

    design: str
    contrast: str
    means: MeanDifference
    #: The rows and columns used, and their account; None for summary statistics.
    frame: Frame | None = None
    sample: Sample | None = None


def samples_of(spec: MeansSpec[Any], table: Table) -> Samples:
    """The request's one or two samples, or a refusal that says why they cannot be tested."""
    samples = _given(spec, table) if spec.outcome is None else _observed(spec, spec.outcome, table)
    if samples.means.pooled_sd < 1e-100:
        within = " within either group" if samples.design == "independent" else ""
        what = samples.contrast if samples.design == "paired" else spec.outcome
        detail = f"{'The outcome' if what is None else quoted(what)} does not vary{within}, so "
        pointer = "/groups" if spec.outcome is None else "/outcome"
        raise RefusalError("constant_outcome", detail + "t is undefined.", pointer, spec.outcome)
    return samples


def numeric_outcome(table: Table, name: str) -> Numeric:
    """The column that a request gives as its `outcome`."""
    if isinstance(column := table.column(name, "/outcome"), Categorical):
        detail = f"The outcome {quoted(name)} must be numeric, but holds "
        raise RefusalError(
            "outcome_not_numeric", f"{detail}{listed(column.labels, 3)}.", "/outcome", name
        )
    return column


def _given(spec: MeansSpec[Any], table: Table) -> Samples:
    if table.has_data:
        detail = "groups holds summary statistics in place of data. Send one or the other."
        raise RefusalError("invalid_request", detail, "/groups")
    groups = [
        Summary(f"group {number}", group.n, group.mean, group.sd)
        for number, group in enumerate(spec.groups or (), 1)
    ]
    design = "independent" if len(groups) == 2 else "one_sample"
    contrast = " - ".join(group.label for group in groups)
    return Samples(design, contrast, MeanDifference(groups, spec.null_value))


def _observed(spec: MeansSpec[Any], outcome: str, table: Table) -> Samples:
    if not table.has_data:
        raise RefusalError("invalid_request", "'data' is required with an outcome.", "/data")
    table.source.expect(filter(None, (outcome, spec.group, spec.paired_with)))
    numeric_outcome(table, outcome)
    if spec.group is not None:
        table.factor(spec.group, "/group")
        design, frame = "independent", table.complete([outcome], [spec.group])
        parts = _split(_values(frame, outcome), frame.factors[spec.group])
    elif spec.paired_with is not None:
        table.numeric(spec.paired_with, "/paired_with")
        design, frame = "paired", table.complete([outcome, spec.paired_with])
        differences = _differences(_values(frame, outcome), _values(frame, spec.paired_with))
        parts = {f"{outcome} - {spec.paired_with}": differences}
    else:
        design, frame = "one_sample", table.complete([outcome])
        parts = {outcome: _values(frame, outcome)}
    if len(frame) <= (most := 2 if design == "independent" else 1):
        detail = f"This t-test needs at least {most + 1} complete rows, and has {len(frame)}."
        raise RefusalError("too_few_rows", detail, "/data")
    means = MeanDifference([Summary.of(*part) for part in parts.items()], spec.null_value)
    return Samples(design, " - ".join(parts), means, frame, table.sample(frame.rows))


def _values(frame: Frame, name: str) -> Floats:
    column = frame.columns[name]
    assert isinstance(column, Numeric)
    return column.values


def _split(values: Floats, group: Categorical) -> dict[str, Floats]:
    present = np.flatnonzero(group.counts).tolist()
    if len(values) and len(present) != 2:
        labels = [group.labels[code] for code in present]
        cure = " Declare the others missing in variables, or fit a linear regression."
        detail = (
            f"A t-test compares two groups, but the complete rows of {quoted(group.name)} hold "
            f"{len(labels)}: {listed(labels)}.{cure if len(labels) > 2 else ''}"
        )
        raise RefusalError("invalid_request", detail, "/group", group.name)
    return {group.labels[code]: values.compress(group.codes == code) for code in present}


def _differences(first: Floats, second: Floats) -> Floats:
    """First minus second, made constant if only rounding tells them apart: 0.3 - 0.2, 0.4 - 0.3."""
    differences = first - second
    noise = EPSILON * (np.abs(first) + np.abs(second))
    if len(first) and (differences - noise).max() <= (differences + noise).min():
        return np.full_like(differences, differences[0])
    return differences
