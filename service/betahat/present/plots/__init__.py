"""Plots of results, as Vega-Lite specs."""

from typing import Any

from betahat.tables.table import Table
from betahat_schemas.base import Spec
from betahat_schemas.plots import Plots


def plots_of(spec: Spec[Any], reply: object, table: Table, source: object) -> Plots:
    """The plots of one result. `source` holds what the reply does not, such as residuals."""
    return Plots()
