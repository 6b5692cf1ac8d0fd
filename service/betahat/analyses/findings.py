"""What an analysis hands back, before it becomes a reply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from betahat import __version__
from betahat.core.problems import Notice
from betahat.tables.table import Table
from betahat_schemas.base import Spec


@dataclass(frozen=True)
class Findings:
    """A reply's own fields, as core records or dictionaries under the wire's names."""

    fields: Mapping[str, object]
    notices: Sequence[Notice] = ()
    #: Core results that plots are drawn from, where the reply alone does not hold enough.
    source: object = None

    def as_reply(self, earlier: Sequence[Notice] = ()) -> dict[str, object]:
        """The fields with those that every reply has, ready to validate."""
        return {
            "version": __version__,
            "warnings": [*earlier, *self.notices],
            "text": None,
            "plots": None,
            "r_code": None,
            **self.fields,
        }


#: For each kind of request, the pure function `run(spec, table)` that answers it.
Runners = Mapping[type[Spec[Any]], Callable[[Any, Table], Findings]]
