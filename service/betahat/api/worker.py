"""A worker process: it decodes, computes and encodes one request at a time."""

import contextlib
import gc
import importlib
import logging
import math
import mmap
import os
import resource
import signal
import socket
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from betahat.analyses.problems import PROBLEM_JSON, internal_error, problem_of
from betahat.api import compression
from betahat.api.channel import INLINE_BYTES, Channel, Job, Outcome, Payload, nameless_file
from betahat.api.logs import Faults, trace_of
from betahat.core import budget
from betahat.core.problems import RefusalError

#: Room beyond `max_memory_bytes` for the interpreter, its libraries and their threads' stacks.
_OVERHEAD_BYTES = 2 * 2**30
#: A worker that has been this large is replaced, which hands all its memory back.
_BLOATED_BYTES = 512 * 2**20
#: At the default of 700, a reply of many small objects spends a seventh of its time in collection.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

_faults = Faults()


@dataclass(frozen=True)
class Role:
    """What a lane asks of its workers."""

    #: The module whose `answer(path, body, content_type)` does the work.
    engine: str
    limits: budget.Limits
    #: A job that claims more seconds than this is handed back.
    patience: float = math.inf
    #: After this much processor time on one job the kernel ends the worker with SIGPROF, even in
    #: the middle of a library call, and even if the front process is gone.
    cpu_seconds: float = 0.0
    niceness: int = 0
    #: For reading files. BLAS always has one, so that no result depends on the thread count.
    threads: int = 1

    @property
    def is_slow(self) -> bool:
        """Whether it sees every job through."""
        return self.patience == math.inf


def work(end: socket.socket, role: Role) -> None:
    """Answer jobs until the front process closes the socket."""
    answer = importlib.import_module(role.engine).answer
    _confine(role)
    logging.getLogger("betahat").addHandler(_faults)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    channel = Channel(end, receives=Job)
    with contextlib.suppress(EOFError, ConnectionError):
        channel.send(None)
        while True:
            _serve_one(channel, answer, role)
            # A cycle must not keep a body or its arrays alive. A quick job's objects are young,
            # and a full collection would delay the next job by milliseconds.
            gc.collect(2 if role.is_slow else 1)


def _confine(role: Role) -> None:
    """Make sure that whatever a job does, only this process suffers."""
    # Signals to the whole process group are the front's to handle: it drains, then ends us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.nice(role.niceness)
    os.environ["POLARS_MAX_THREADS"] = str(role.threads)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would keep the caller's data
    most = role.limits.max_memory_bytes + _OVERHEAD_BYTES
    with contextlib.suppress(ValueError):  # the operator's own limit is lower
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    with contextlib.suppress(OSError):  # Linux only: out of memory, kill a worker and not the front
        Path("/proc/self/oom_score_adj").write_text("1000")
    # What a library prints when it warns or panics may quote the data.
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)


def _serve_one(channel: Channel, answer: Callable[..., Any], role: Role) -> None:
    """Receive a job, and send its outcome. None hands it back."""
    job, payload = channel.receive()
    _faults.trace = None
    signal.setitimer(signal.ITIMER_PROF, role.cpu_seconds)
    try:
        outcome, reply = _outcome(job, _mapped(payload, role), answer, role)
    except budget.LongJobError:
        outcome, reply = None, b""
    signal.setitimer(signal.ITIMER_PROF, 0)
    if outcome:
        outcome.bloated = _peak_bytes() > _BLOATED_BYTES
        if _faults.trace and outcome.status == 200:
            outcome.code, outcome.fault = "internal_error", _faults.trace
    if len(reply) <= INLINE_BYTES:
        channel.send(outcome, reply)
    else:
        with nameless_file() as file:
            file.write(reply)
            file.flush()
            channel.send(outcome, file)


def _mapped(payload: Payload, role: Role) -> bytes | mmap.mmap:
    if isinstance(payload, bytes):
        return payload
    # A job that cannot be handed back may free its body as it goes (`tables.spent`).
    access = mmap.ACCESS_WRITE if role.is_slow else mmap.ACCESS_READ
    with payload:
        return mmap.mmap(payload.fileno(), 0, access=access)


def _outcome(
    job: Job, body: bytes | mmap.mmap, answer: Callable[..., Any], role: Role
) -> tuple[Outcome, bytes]:
    fault = None
    try:
        with budget.account(role.limits, role.patience):
            if job.gzipped:
                body = compression.decompressed(body)
            reply = answer(job.path, body, job.content_type)
        if compression.SMALLEST_GZIPPED <= len(reply.body) <= job.gzip_up_to:
            return Outcome(200, reply.media_type, gzipped=True), compression.compressed(reply.body)
        return Outcome(200, reply.media_type), reply.body
    except budget.LongJobError:
        raise
    except RefusalError as refusal:
        problem = problem_of(refusal)
    except MemoryError:
        problem = problem_of(
            RefusalError(
                "too_much_work",
                "The request ran out of memory; the limit max_memory_bytes is "
                f"{role.limits.max_memory_bytes:,}. Ask for less, or have the limit raised.",
            )
        )
    except BaseException as error:  # a panic in a Rust library is no Exception
        problem, fault = problem_of(internal_error()), trace_of(error)
    outcome = Outcome(problem.status, PROBLEM_JSON, code=problem.code, fault=fault)
    return outcome, problem.model_dump_json().encode()


def _peak_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
