"""Runs a batch with its explanations, and writes it up."""

from collections.abc import Sequence

from betahat.analyses.batch import run_batch
from betahat.tables.table import Table
from betahat_schemas.analyses import ANALYSES
from betahat_schemas.batch import BatchItem
from betahat_schemas.problems import Problem
from betahat_schemas.report import WriteReport


class Page(str):
    """HTML, with the problems of the analyses that failed in it."""

    problems: Sequence[Problem] = ()


def write_report(spec: WriteReport, table: Table) -> Page:
    # Loaded on first use, which keeps commands quick to start.
    from betahat.present.report import page_of

    items = [item if isinstance(item, BatchItem) else BatchItem.of(item) for item in spec.analyses]
    explained = spec.model_copy(update={"analyses": list(map(_explained, items))})
    batch = run_batch(explained, table, seconds_each=0.1)
    page = Page(page_of(spec.title, batch))
    page.problems = [result.error for result in batch.results if result.error]
    return page


def _explained(item: BatchItem) -> BatchItem:
    """The item, asking for text and plots if its analysis has them. A mistake stays as it is."""
    kind, given = ANALYSES.get(item.analysis), (item.model_extra or {}).get("include", [])
    if kind is None or "include" not in kind.model_fields or not isinstance(given, list):
        return item
    return item.model_copy(update={"include": [*given, "text", "plots"]})
