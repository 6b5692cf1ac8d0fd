"""Returns a table as JSON that gives the same results when it is posted back."""

from betahat import __version__
from betahat.core import budget
from betahat.tables.table import Table
from betahat_schemas.datasets import Dataset, ReadDataset


def read_dataset(spec: ReadDataset, table: Table) -> Dataset:
    """Columns are not typed, so one that an analysis would refuse can be looked at and mended."""
    table.source.expect(table.names)
    cells = len(table.rows) * len(table.names)
    budget.require("max_cells", cells, "cells", "/data")
    budget.claim(seconds=cells * 2e-7, memory=cells * 80, pointer="/data")
    data = {name: table.as_sent(name) for name in table.names}
    fields = {
        "warnings": table.notices,
        "variables": table.variables,
        "sample": table.sample(table.rows),
    }
    reply = Dataset.model_validate({"version": __version__, "data": {}, **fields})
    reply.data = data  # checking each cell would take longer than reading it did
    return reply
