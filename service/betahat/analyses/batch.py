"""Runs several analyses on one table, group by group."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from betahat import __version__
from betahat.analyses.problems import internal_error, problem_of
from betahat.analyses.registry import analyse
from betahat.analyses.validation import validated
from betahat.core import budget
from betahat.core.arrays import Ints
from betahat.core.columns import Sample
from betahat.core.groups import Groups
from betahat.core.problems import RefusalError, pointer_to, quoted, suggestion
from betahat.tables.table import Table
from betahat_schemas.analyses import ANALYSES
from betahat_schemas.base import Spec
from betahat_schemas.batch import RESULTS, AnalysesSpec, BatchItem, BatchReply, BatchResult
from betahat_schemas.data import DataSpec


@dataclass(frozen=True)
class _Group:
    labels: dict[str, str]
    #: Its rows' numbers in the request, ascending; None for the whole table.
    rows: Ints | None


@dataclass(frozen=True)
class _Job:
    """An item that is ready to run on any group."""

    spec: Spec[Any]
    table: Table

    def run(self, group: _Group) -> Any:
        table, part = self.table, None
        if group.rows is not None and table.has_data:
            part = np.searchsorted(table.rows, group.rows)
            if table.exclude_rows:
                part = part[np.searchsorted(table.rows, group.rows, "right") > part]
        return analyse(self.spec, table.view(part))


def run_batch(spec: AnalysesSpec[Any], table: Table, seconds_each: float = 1e-3) -> BatchReply:
    """Each `result` is the typed reply of its analysis, and costs at least `seconds_each`."""
    items = [item if isinstance(item, BatchItem) else BatchItem.of(item) for item in spec.analyses]
    budget.require("max_batch_items", len(items), "analyses", "/analyses")
    for index, item in enumerate(items):
        if item.analysis not in ANALYSES:
            detail = f"There is no analysis {quoted(item.analysis)}. "
            pointer = pointer_to("analyses", index, "analysis")
            raise RefusalError(
                "invalid_request", detail + suggestion(item.analysis, ANALYSES), pointer
            )
    groups, sample = _groups(table, spec.by, len(items)) if spec.by else ([_Group({}, None)], None)
    budget.claim(seconds=len(groups) * len(items) * seconds_each, pointer="/analyses")
    jobs = [_prepared(item, table) for item in items]
    results = [
        _result(item, index, job, group)
        for group in groups
        for index, (item, job) in enumerate(zip(items, jobs, strict=True))
    ]
    if sample is None and table.has_data:  # counted last, when some column has been read anyway
        sample = table.sample(table.rows)
    fields = {"version": __version__, "warnings": table.notices, "sample": sample}
    reply = BatchReply.model_validate({**fields, "results": []})
    reply.results = results
    return reply


def _groups(table: Table, by: list[str], items: int) -> tuple[list[_Group], Sample]:
    """The combinations that occur, with the first column's levels changing slowest."""
    for index, name in enumerate(by):
        table.require(name, pointer_to("by", index))
    frame = table.complete((), by)
    if not len(frame):
        raise RefusalError("too_few_rows", "No row has a value in every column of by.", "/by")
    budget.claim(seconds=len(frame) * len(by) * 5e-8, pointer="/by")
    found = Groups.of(list(frame.factors.values()), len(frame))
    budget.require("max_batch_items", len(found.labels) * items, "results", "/by")
    rows = np.split(frame.rows[found.order], found.bounds[1:-1])
    groups = list(map(_Group, found.labels, rows))
    return groups, table.sample(frame.rows)


def _prepared(item: BatchItem, table: Table) -> _Job | RefusalError:
    try:
        spec = validated(ANALYSES[item.analysis], item.model_extra or {})
        if not isinstance(spec, DataSpec) or spec.uses_summaries:
            return _Job(spec, Table())
        table.require_data(spec)
        return _Job(spec, table.redeclared(spec.variables, spec.exclude_rows))
    except RefusalError as refusal:
        return replace(refusal)


def _result(item: BatchItem, index: int, job: _Job | RefusalError, group: _Group) -> BatchResult:
    reply = problem = None
    try:
        if isinstance(job, RefusalError):
            raise replace(job)
        reply = job.run(group)
    except RefusalError as refusal:
        first, *others = _relocated(refusal, index, item)
        problem = problem_of(replace(first, others=others))
    except (budget.LongJobError, MemoryError):
        raise
    except Exception:
        logging.getLogger(__name__).exception("An analysis in a batch failed")
        problem = problem_of(internal_error())
    return RESULTS[item.analysis].model_construct(
        id=item.id,
        analysis=item.analysis,
        group=group.labels,
        status=problem.status if problem else 200,
        result=reply,
        error=problem,
    )


def _relocated(refusal: RefusalError, index: int, item: BatchItem) -> Iterator[RefusalError]:
    """The mistakes, pointing into the item unless they lie in what the batch gave it."""
    own = item.model_extra or {}
    for mistake in (refusal, *refusal.others):
        field, name, *_ = [*(mistake.pointer or "").split("/")[1:], "", ""]
        is_shared = field in ("data", "exclude_rows", "variables") and field not in own
        if field == "variables" and name and isinstance(own.get(field), dict):
            is_shared = f"/{name}" not in map(pointer_to, own[field])
        inside = pointer_to("analyses", index) + (mistake.pointer or "")
        yield mistake if is_shared else replace(mistake, pointer=inside)
