"""The `text` block of a reply."""

from typing import Any

from betahat.tables.table import Table
from betahat_schemas.base import Spec
from betahat_schemas.explained import Explained


def text_of(spec: Spec[Any], reply: Explained, table: Table, source: Any) -> None:
    """Nothing, for a reply that has no writer."""
