"""Binds each analysis in the table to the function that runs it.

Code is imported when a request first needs it, so that a command loads only its own.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, get_args

import numpy as np

from betahat.analyses.findings import Findings, Runners
from betahat.tables.table import Table
from betahat_schemas.base import Spec
from betahat_schemas.explained import Explained, Explanation

R = TypeVar("R")

_EXPLANATIONS = frozenset(get_args(Explanation))


def analyse(spec: Spec[R], table: Table) -> R:
    """Run one analysis. The table is empty if the request has no data."""
    # NaN is how the core says "undefined"; the reply's types refuse it wherever it is not meant.
    with np.errstate(all="ignore"):
        findings = _runner_of(type(spec))(spec, table)
        reply: R = spec.reply_type().model_validate(findings.as_reply(table.notices))
        asked = _EXPLANATIONS.intersection(vars(spec).get("include", ()))
        if asked and isinstance(reply, Explained):
            # Loaded on first use, which keeps commands quick to start.
            from betahat.present.explain import explain

            explain(spec, reply, table, findings.source)
    return reply


@cache
def _runner_of(kind: type[Spec[Any]]) -> Callable[[Any, Table], Findings]:
    """A spec in `betahat_schemas.AREA` is run by `betahat.analyses.AREA`."""
    runners: Runners = import_module(f"betahat.analyses.{kind.__module__.split('.')[1]}").RUNNERS
    return runners[kind]
