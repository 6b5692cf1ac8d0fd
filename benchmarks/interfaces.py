"""The ways to send a request. Each is a context that gives a call, which returns the reply."""

import contextlib
import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import caller
from benchmarks.populations import written
from betahat_schemas import Client
from betahat_schemas.operations import OPERATIONS

BETAHAT = Path(sys.executable).with_name("betahat")


def over_http(server, request):
    return caller(server, f"/v1/{request.path}", request)


def sent_as(layout):
    return lambda server, request: over_http(server, replace(request, layout=layout))


def in_a_batch(server, request):
    spec = {"analyses": [{"analysis": request.path, **request.spec}]}
    return over_http(server, replace(request, path="batch", spec=spec))


@contextlib.contextmanager
def through_client(server, request):
    """From a pandas frame to a typed reply."""
    spec = OPERATIONS[request.path](**request.spec)
    with Client(server.url) as client:
        yield lambda: client.run(spec, request.data)


@contextlib.contextmanager
def as_program(request, command):
    """`command(spec, data)` gets the paths of a JSON file and a CSV. Start-up is timed too."""
    with tempfile.TemporaryDirectory() as folder:
        spec, data = Path(folder, "spec.json"), Path(folder, "data.csv")
        spec.write_text(json.dumps(request.spec))
        if request.data is not None:
            data.write_bytes(written(request.data, "csv"))
        yield lambda: subprocess.check_output(command(spec, data))


def through_command_line(server, request):
    def command(spec, data):
        files = [] if request.data is None else [data]
        return [BETAHAT, "run", request.path, *files, "--spec", f"@{spec}", "--json"]

    return as_program(request, command)


def decoded(reply):
    """A reply from any interface as JSON values. A page stays text."""
    if hasattr(reply, "model_dump_json"):
        reply = reply.model_dump_json().encode()
    if isinstance(reply, bytes):
        return json.loads(reply) if reply.startswith(b"{") else reply.decode().strip()
    return reply.strip()


def post(server, request):
    with over_http(server, request) as call:
        return decoded(call())
