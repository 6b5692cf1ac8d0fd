"""Adds the blocks that `include` asks for to a finished reply."""

from typing import Any

from betahat.tables.table import Table
from betahat_schemas.base import Spec


def explain(spec: Spec[Any], reply: object, table: Table, source: object) -> None:
    """Fill in `text`, `plots` and `r_code`, where they were asked for."""
