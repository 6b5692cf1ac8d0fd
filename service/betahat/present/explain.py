"""Adds the blocks that `include` asks for to a finished reply."""

from typing import Any

from betahat.present.plots import plots_of
from betahat.present.r_code import r_code_of
from betahat.present.text import text_of
from betahat.tables.table import Table
from betahat_schemas.base import Spec
from betahat_schemas.explained import Explained

_WRITERS = {"text": text_of, "plots": plots_of, "r_code": r_code_of}


def explain(spec: Spec[Any], reply: object, table: Table, source: Any) -> None:
    """Fill in `text`, `plots` and `r_code`, where they were asked for.

    Whole fits inside a reply come first, each with its own solution from the list `source`.
    """
    asked = [name for name in _WRITERS if name in getattr(spec, "include", ())]
    if not asked or not isinstance(reply, Explained):
        return
    for index, fit in enumerate(_nested(reply)):
        # Outlier screening that flags nothing has two fits, and one solution behind both.
        explain(spec, fit, table, source[min(index, len(source) - 1)])
    for name in asked:
        setattr(reply, name, _WRITERS[name](spec, reply, table, source))


def _nested(reply: Explained) -> list[Explained]:
    fields = (value if isinstance(value, list) else [value] for value in vars(reply).values())
    return [fit for items in fields if items and isinstance(items[0], Explained) for fit in items]
