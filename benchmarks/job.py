"""What a benchmark is: one request, and the peers that do the same work."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import httpx
import msgspec
import pandas as pd

from benchmarks.interfaces import over_http
from benchmarks.populations import written


@dataclass(frozen=True)
class Request:
    """`data` is a data frame, sent as JSON `columns` or `records`, or as a `csv` or `parquet`."""

    path: str
    spec: dict
    data: pd.DataFrame | None = None
    layout: str = "columns"

    @cached_property
    def encoded(self):
        """The body and its content type. Python peers get these same bytes."""
        if self.layout in ("csv", "parquet"):
            parts = {"data": (f"data.{self.layout}", written(self.data, self.layout))}
            form = httpx.Request("POST", "/", files=parts, data={"spec": json.dumps(self.spec)})
            return form.read(), form.headers["content-type"]
        body = dict(self.spec)
        if self.data is not None:
            body["data"] = msgspec.Raw(written(self.data, self.layout))
        return msgspec.json.encode(body), "application/json"


@dataclass(frozen=True)
class Python:
    """A function of benchmarks/peers, `function(spec, frame) -> dict`, served by FastAPI."""

    label: str
    function: Callable
    goal: float | None = 2

    @property
    def route(self):
        return f"/{self.function.__module__.rpartition('.')[2]}/{self.function.__name__}"


@dataclass(frozen=True)
class R:
    """A function of an R file in benchmarks/peers, `function(spec, data)`, returning a list.

    It is timed inside R with the data already loaded, so it pays nothing for HTTP or JSON.
    """

    label: str
    file: str
    function: str
    goal: float | None = 2


@dataclass(frozen=True)
class Ours:
    """Another request to betahat, as a yardstick. A goal of 0.5 means under twice its time."""

    label: str
    request: Callable[[Callable], Request]
    goal: float | None = None


@dataclass(frozen=True)
class Script:
    """A program of its own, start-up included. `command` gets the paths of the spec and a CSV."""

    label: str
    command: Callable
    goal: float | None = 2


@dataclass(frozen=True)
class Job:
    """`request(post)` builds the request; `post(request)` gives a reply that it may build on."""

    name: str
    request: Callable[[Callable], Request]
    peers: Sequence[Python | R | Ours | Script] = ()
    #: The numbers of betahat's reply that the `answer` in a peer's reply must match.
    answer: Callable[[dict], Sequence[float]] | None = None
    rtol: float = 1e-6
    atol: float = 0
    #: Whether to measure peak memory too, against the first peer.
    memory: bool = False
    memory_goal: float | None = None
    #: One of benchmarks/interfaces.py.
    through: Callable = over_http
    #: Run only by `make bench ARGS=--all`.
    slow: bool = False
