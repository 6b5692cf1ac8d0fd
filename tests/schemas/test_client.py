"""The Python client, against a real server and against scripted replies."""

import asyncio
import json
import pickle
import subprocess
import sys

import httpx
import numpy as np
import pandas as pd
import polars as pl
import pytest

from betahat.analyses.problems import PROBLEM_JSON, problem_of
from betahat.core.problems import RefusalError
from betahat_schemas import AsyncClient, Client, ProblemError, client, payload
from betahat_schemas.basics.t_test import TTest
from betahat_schemas.batch import Batch, BatchItem
from betahat_schemas.datasets import ReadDataset
from betahat_schemas.operations import OPERATIONS
from tests.support import ROOT, call

COLUMNS = {
    "y": [1.5, None, 4, 8],
    "g": ["a", "b", None, "NaN"],
    "ok": [True, False, True, None],
    "day": ["2026-01-01", None, "2026-01-03", "2026-01-04"],
}
MEAN = TTest(outcome="y")


@pytest.fixture(scope="module")
def service(server_url):
    with Client(server_url) as connected:
        yield connected


def pandas_frame():
    frame = pd.DataFrame(COLUMNS, index=[7, 5, 3, 1])
    return frame.astype({"ok": "boolean", "day": "datetime64[ns]"})


KINDS = {
    "columns": lambda: COLUMNS,
    "arrays": lambda: (
        COLUMNS
        | {"y": np.array(COLUMNS["y"], float), "day": np.array(COLUMNS["day"], "datetime64[ns]")}
    ),
    "pandas": pandas_frame,
    "pandas records": lambda: pandas_frame().to_dict("records"),
    "polars": lambda: pl.DataFrame(COLUMNS, strict=False).with_columns(pl.col("day").str.to_date()),
    "bytes": lambda: json.dumps(COLUMNS).encode(),
}


@pytest.mark.parametrize("bulk_cells", [1, 1000])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_data_arrives_the_same(service, monkeypatch, kind, bulk_cells):
    monkeypatch.setattr(payload, "_BULK_CELLS", bulk_cells)
    data = service.run(ReadDataset(), KINDS[kind]()).data
    assert data | {"day": [day and day[:10] for day in data["day"]]} == COLUMNS


def test_a_path_is_uploaded(service):
    for path in (ROOT / "examples" / "mtcars.csv", str(ROOT / "examples" / "mtcars.csv")):
        assert service.run(TTest(outcome="mpg"), path).estimate == pytest.approx(20.090625)


@pytest.mark.parametrize("bulk_cells", [1, 1000])
def test_categories_keep_their_order(service, monkeypatch, bulk_cells):
    monkeypatch.setattr(payload, "_BULK_CELLS", bulk_cells)
    data = {"y": [1, 2, 5, 7], "dose": ["low", "low", "high", "high"]}
    for frame in (
        pd.DataFrame(data).astype({"dose": pd.CategoricalDtype(["low", "high"])}),
        pl.DataFrame(data).cast({"dose": pl.Enum(["low", "high"])}),
    ):
        assert service.run(TTest(outcome="y", group="dose"), frame).contrast == "low - high"


@pytest.mark.parametrize("path", OPERATIONS)
def test_one_method_serves_every_operation(service, path):
    kind = OPERATIONS[path]
    example = {**kind.example, **({"seed": 1} if "seed" in kind.model_fields else {})}
    fields = {name: value for name, value in example.items() if name != "data"}
    reply = service.run(kind(**fields), example.get("data"))
    assert type(reply) is kind.reply_type()
    if not isinstance(reply, str):
        assert json.loads(reply.model_dump_json()).keys() == call(path, **example).keys()


def test_a_batch_takes_specs_and_gives_typed_results(service):
    batch = Batch(analyses=[MEAN, BatchItem.of(TTest(outcome="z"), id="typo")])
    good, bad = service.run(batch, COLUMNS).results
    assert (good.result.estimate, bad.id, bad.error.code) == (4.5, "typo", "unknown_column")


def test_a_problem_is_an_exception_and_infinity_is_never_dropped(service):
    with pytest.raises(ProblemError, match="mixed_column") as caught:
        service.run(MEAN, {"y": np.array([1, 2, np.inf])})
    assert pickle.loads(pickle.dumps(caught.value)).problem.errors[0].row == 2


def test_the_async_client(server_url):
    async def main():
        async with AsyncClient(server_url) as connected:
            return await asyncio.gather(*(connected.run(MEAN, {"y": [0, y]}) for y in (2, 4)))

    assert [reply.estimate for reply in asyncio.run(main())] == [1, 2]


@pytest.mark.parametrize("kind", [Client, AsyncClient])
@pytest.mark.parametrize("busy", [2, 3])
def test_busy_is_retried_after_the_time_asked(monkeypatch, kind, busy):
    delays, bodies = [], []

    async def sleep(seconds):
        delays.append(seconds)

    def respond(request):
        assert request.headers["authorization"] == "Bearer key"
        assert request.url.path == "/stats/v1/t-test"
        bodies.append(request.read())
        if len(bodies) > busy:
            return httpx.Response(200, json=call("t-test", data=COLUMNS, outcome="y"))
        problem = problem_of(RefusalError("busy", "Full.")).model_dump_json()
        return httpx.Response(
            503, text=problem, headers={"retry-after": "4", "content-type": PROBLEM_JSON}
        )

    def run():
        transport = httpx.MockTransport(respond)
        reply = kind("http://test/stats", api_key="key", retries=2, transport=transport).run(
            MEAN, b"y\n1"
        )
        return asyncio.run(reply) if kind is AsyncClient else reply

    monkeypatch.setattr(client.time, "sleep", delays.append)
    monkeypatch.setattr(client.asyncio, "sleep", sleep)
    if busy == 2:
        assert run().estimate == 4.5
    else:
        with pytest.raises(ProblemError, match="busy"):
            run()
    assert len(delays) == 2
    assert all(4 <= delay <= 6 for delay in delays)
    assert bodies == [bodies[0]] * 3


def test_importing_the_client_loads_nothing_heavy():
    script = (
        "import sys; from betahat_schemas import Client, operations;"
        "sys.exit(bool({'numpy', 'fastapi', 'pandas', 'polars', 'betahat'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
