"""The two ways to tell a caller something: refuse the request, or add a warning to the reply."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice


@dataclass
class RefusalError(Exception):
    """A request that cannot be answered. `detail` names the cause and the cure."""

    code: str
    detail: str
    pointer: str | None = None
    column: str | None = None
    row: int | None = None
    position: int | None = None
    #: Further mistakes in the same request.
    others: Sequence["RefusalError"] = ()

    def __str__(self) -> str:
        return self.detail


@dataclass(frozen=True)
class Notice:
    """A warning on a reply."""

    code: str
    message: str
    terms: Sequence[str] = ()
    columns: Sequence[str] = ()


def pointer_to(*steps: str | int) -> str:
    """The RFC 6901 pointer along `steps`."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def quoted(value: object) -> str:
    """A caller's name or value, cut short enough for a message."""
    text = str(value)
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


def listed(values: Collection[object], most: int = 8) -> str:
    """The first few of `values`, quoted."""
    shown = ", ".join(quoted(value) for value in islice(values, most))
    return shown if len(values) <= most else f"{shown} and {len(values) - most} more"


def suggestion(name: str, known: Collection[str]) -> str:
    """A sentence that offers the nearest known name, or else lists the first few."""
    folded = {other[:100].casefold(): other for other in islice(known, 5000)}
    if near := get_close_matches(name[:100].casefold(), folded, n=1):
        return f"Did you mean {quoted(folded[near[0]])}?"
    return f"Choose from {listed(known)}." if known else "There are none to choose from."
