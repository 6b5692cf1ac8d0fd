"""The front process's hold on one worker: start it, give it a job, end it."""

import asyncio
import contextlib
import multiprocessing
import os
import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import forkserver
from typing import Any

from betahat.api.channel import Channel, Job, Outcome, Payload
from betahat.api.worker import Role, work

_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # Import nothing from the directory that the service happens to be started in.
    "PYTHONSAFEPATH": "1",
}

# multiprocessing blocks when it starts or reaps a process, and is not safe in two threads at once.
_keeper = ThreadPoolExecutor(1, "workers")


def preload(engine: str) -> None:
    """Start the process that workers are forked from. It imports `engine` in the background."""
    os.environ.update(_ENVIRONMENT)
    # Each worker imports the main script again, which is free once the command line is loaded.
    forkserver.set_forkserver_preload(["betahat.cli", "betahat.api.worker", engine])
    forkserver.ensure_running()


class WorkerExitError(Exception):
    """The worker ended before it answered."""

    def __init__(self, exit_code: int | None, had_the_job: bool) -> None:
        self.exit_code = exit_code
        self.had_the_job = had_the_job


class Worker:
    """A worker process. It has a socket of its own, so that ending it disturbs no other."""

    def __init__(self, role: Role, on_exit: Callable[["Worker", int | None], None]) -> None:
        ours, self._theirs = socket.socketpair()
        ours.setblocking(False)
        self._channel = Channel(ours, receives=Outcome)
        self._process = multiprocessing.get_context("forkserver").Process(
            target=work, args=(self._theirs, role)
        )
        self._on_exit = on_exit
        self._loop = asyncio.get_running_loop()
        self._message: asyncio.Future[tuple[Any, Payload]] = self._loop.create_future()
        self._missed_the_job = False
        self.alive = False
        #: Whether the front process ended it.
        self.dismissed = False

    async def start(self) -> None:
        """Return once the worker is ready for a job."""
        try:
            with self._theirs:
                await self._loop.run_in_executor(_keeper, self._process.start)
        except BaseException:
            self._channel.socket.close()
            raise
        self.alive = True
        self._loop.add_reader(self._channel.socket, self._read)
        await self._message

    def run(self, job: Job, body: Payload) -> "asyncio.Future[tuple[Outcome | None, Payload]]":
        """The job's outcome, which is None if the worker handed it back as too long."""
        self._message = self._loop.create_future()
        try:
            self._channel.send(job, body)
        except ConnectionError:  # it has just died, as `_read` will find
            self._missed_the_job = True
        return self._message

    def dismiss(self) -> None:
        """End the worker at once, whatever it is doing."""
        if self.alive and self._process.pid:
            self.alive, self.dismissed = False, True
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._process.pid, signal.SIGKILL)

    def _read(self) -> None:
        try:
            head, payload = self._channel.receive()
        except BlockingIOError:
            return
        except (EOFError, OSError) as error:
            # A socket is reset, and not just closed, if its other end left a message unread.
            self._missed_the_job |= isinstance(error, ConnectionResetError)
            self.alive = False
            self._loop.remove_reader(self._channel.socket)
            self._channel.socket.close()
            self._loop.run_in_executor(_keeper, self._reap).add_done_callback(self._exited)
            return
        if not self._message.done():
            self._message.set_result((head, payload))
        elif not isinstance(payload, bytes):
            payload.close()

    def _reap(self) -> int | None:
        self._process.join()
        with contextlib.closing(self._process):
            return self._process.exitcode

    def _exited(self, reaped: "asyncio.Future[int | None]") -> None:
        if not self._message.done():
            self._message.set_exception(WorkerExitError(reaped.result(), not self._missed_the_job))
        self._on_exit(self, reaped.result())
