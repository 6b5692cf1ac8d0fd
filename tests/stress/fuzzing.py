"""Three kinds of fuzzing, with one judge: no 500, no hang, and no reply outside its schema.

Like every part, each takes a scale and a seed, and yields what it found and whether that passes.
"""

import json
import random
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path

import httpx
import hypothesis
import requests
import schemathesis
from jsonschema_rs import ValidationError

from betahat_schemas.operations import OPERATIONS
from tests.contract import assert_documented
from tests.servers import serving, wait_until
from tests.stress import grammars
from tests.stress.variations import variation

#: A job that passes this estimate and then overruns it tenfold counts as a hang.
LIMITS = {"max_work_seconds": 2, "deadline_seconds": 20}


class Judge:
    """Sends requests, and keeps the shortest that shows each fault."""

    def __init__(self, server, log):
        self.server, self._log = server, log
        self.statuses, self._faults = Counter(), {}

    def post(self, path, **request):
        self.send(self.server.client.build_request("POST", f"/v1/{path}", **request))

    def send(self, request):
        request.read()
        reply = self.server.client.send(request)
        self.statuses[reply.status_code] += 1
        if fault := self._fault(reply):
            shortest = self._faults.setdefault(fault, request)
            self._faults[fault] = min(shortest, request, key=lambda r: len(r.content))

    def _fault(self, reply):
        path = reply.request.url.path
        if reply.status_code == 500:
            mark = reply.headers["x-request-id"]
            lines = wait_until(lambda: [x for x in self._log.read_text().splitlines() if mark in x])
            return " ".join(json.loads(lines[0]).get("fault", [path, "killed its worker"])[-3:])
        if reply.status_code > 500:
            return f"{path} answered {reply.status_code}"
        try:
            assert_documented(reply)
        except (ValidationError, KeyError) as error:
            return f"{path} left its schema: {getattr(error, 'schema_path', error)}"
        return None

    def findings(self, what):
        statuses = ", ".join(f"{n:,} × {status}" for status, n in sorted(self.statuses.items()))
        yield f"{self.statuses.total():,} {what}: {statuses}", not self._faults
        for fault, request in self._faults.items():
            with tempfile.NamedTemporaryFile(prefix="betahat-fault-", delete=False) as file:
                file.write(request.content)
            yield f"{fault}\n         POST {request.url.path} with the body in {file.name}", False


@contextmanager
def judging():
    with (
        tempfile.NamedTemporaryFile() as log,
        serving(log=log, workers=1, log_level="error", **LIMITS) as server,
    ):
        yield Judge(server, Path(log.name))


def explore(strategy, attempt, examples, seed):
    """Call `attempt` on values that Hypothesis draws."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def run(value):
        attempt(value)

    run()


def by_schema(scale, seed):
    """Requests that schemathesis makes from the OpenAPI document, to fit it and to break it."""
    with judging() as judge:
        schema = schemathesis.openapi.from_dict(judge.server.client.get("/openapi.json").json())
        strategies = [
            schema[f"/v1/{path}"]["POST"].as_strategy(mode)
            for path in OPERATIONS
            for mode in schemathesis.GenerationMode
        ]

        def attempt(case):
            judge.send(_as_request(case, judge.server.url))

        total = 20_000 * scale
        for round_ in count(seed * 1000):
            if (left := total - judge.statuses.total()) <= 0:
                break
            for strategy in strategies:
                explore(strategy, attempt, int(left // len(strategies)) + 1, round_)
        yield from judge.findings(f"requests to {len(OPERATIONS)} operations")


def _as_request(case, url):
    options = case.as_transport_kwargs(base_url=url)
    made = requests.Request(**options).prepare()
    headers = {"content-type": made.headers.get("content-type", "")}
    return httpx.Request("POST", url + case.path, content=made.body, headers=headers)


def by_variation(scale, seed):
    """Each operation's example with its options and data varied, which reaches the statistics."""
    generator = random.Random(seed)
    with judging() as judge:
        for path, _ in zip(cycle(OPERATIONS), range(round(40_000 * scale)), strict=False):
            judge.post(path, content=json.dumps(variation(path, generator)))
        yield from judge.findings("varied examples")


def by_grammar(scale, seed):
    """Hypothesis on the parsers of formulas, hypotheses and tables, for ten minutes."""
    with judging() as judge, tempfile.TemporaryDirectory() as folder:
        strategies = grammars.requests(judge.server, Path(folder))
        began = time.monotonic()
        for round_ in count(seed * 1000):
            for strategy in strategies:
                explore(
                    strategy,
                    lambda request: judge.post(request[0], **request[1]),
                    max(25, round(500 * scale)),
                    round_,
                )
            if (seconds := time.monotonic() - began) >= 600 * scale:
                break
        yield from judge.findings(f"formulas, hypotheses and tables in {seconds:.0f} s")
