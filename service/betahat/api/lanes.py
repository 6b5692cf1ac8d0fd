"""Two lanes of workers, so that a small request never waits behind a long one.

The front process cannot tell what a request will cost: 12 kB may be a long bootstrap. So every
request with a modest body starts in the quick lane. If it claims more than a moment's work, or
takes it without claiming, it starts again in the slow lane, whose workers have a low priority.
"""

import asyncio
import logging
import signal
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from betahat.analyses.problems import internal_error
from betahat.api import logs
from betahat.api.channel import Job, Outcome, Payload, size_of
from betahat.api.processes import Worker, WorkerExitError
from betahat.api.settings import Limits, Settings
from betahat.api.worker import Role
from betahat.core.problems import RefusalError

QUICK_BODY_BYTES = 2 * 2**20
QUICK_CLAIM_SECONDS = 0.05
#: Well above the claim, as a job may have to load a file reader first.
QUICK_CPU_SECONDS = 0.5
SLOW_NICENESS = 10

_OVERRAN = -signal.SIGPROF
_CRASHED = (-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT, -signal.SIGFPE)


def busy(limit: str, value: float) -> RefusalError:
    """The refusal of a request for which the queue has no room."""
    detail = f"The queue is full: the limit {limit} is {value:,.12g}. Try again in a moment."
    return RefusalError("busy", detail)


def _lost(job: Job, exit_code: int | None) -> RefusalError:
    """The refusal of a job whose worker died."""
    # The readers of binary formats are native code, which a damaged file can crash.
    if exit_code in _CRASHED and job.content_type != "application/json":
        detail = "The file is damaged, or too large to read. Save it again, or export it as CSV."
        return RefusalError("unreadable_file", detail, "/data")
    return internal_error("The worker that held this request ended, perhaps for want of memory.")


class Lane:
    """A queue and its workers. It keeps `fewest` alive, and grows to `most` when jobs wait."""

    def __init__(self, name: str, role: Role, fewest: int, most: int, limits: Limits) -> None:
        self.name = name
        self._role, self._fewest, self._most, self._limits = role, fewest, most, limits
        self.workers: set[Worker] = set()
        self.idle: list[Worker] = []
        self.waiting: deque[asyncio.Future[Worker]] = deque()
        self.exits = {"dismissed": 0, "overran": 0, "died": 0}
        self._starting: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        """Start the first workers, or raise the reason why they cannot start."""
        await asyncio.gather(*(self._start() for _ in range(self._fewest)))

    def close(self) -> None:
        """End every worker, and start no more."""
        self._most = 0
        for worker in self.workers:
            worker.dismiss()

    async def run(self, job: Job, body: Payload) -> tuple[Outcome | None, Payload]:
        """Run a job on the next free worker. Cancelling this stops the work."""
        # A worker that was dying as it was picked never saw the job. All of them may have been.
        for _ in range(self._most + 1):
            try:
                return await self._attempt(job, body)
            except WorkerExitError as error:
                if error.exit_code == _OVERRAN:
                    return None, b""
                if error.had_the_job:
                    raise _lost(job, error.exit_code) from None
        raise internal_error("No worker could take this request.")

    async def _attempt(self, job: Job, body: Payload) -> tuple[Outcome | None, Payload]:
        worker, reusable = await self._acquire(), False
        try:
            async with asyncio.timeout(self._limits.deadline_seconds):
                outcome, reply = await worker.run(job, body)
            reusable = not (outcome and outcome.bloated)
            return outcome, reply
        except TimeoutError:
            raise self.overdue() from None
        finally:
            if reusable:
                self._release(worker)
            else:
                worker.dismiss()

    def overdue(self) -> RefusalError:
        """The refusal of a job that was stopped."""
        return RefusalError(
            "timeout",
            f"The work was stopped at the limit deadline_seconds, "
            f"{self._limits.deadline_seconds:g} s. Ask for less, or have the limit raised.",
        )

    async def _acquire(self) -> Worker:
        while self.idle:
            if (worker := self.idle.pop()).alive:
                return worker
        if len(self.waiting) >= self._limits.max_queue_requests:
            raise busy("max_queue_requests", self._limits.max_queue_requests)
        turn: asyncio.Future[Worker] = asyncio.get_running_loop().create_future()
        self.waiting.append(turn)
        self._replenish()
        try:
            async with asyncio.timeout(self._limits.max_queue_seconds):
                worker = await turn
        except (TimeoutError, asyncio.CancelledError) as error:
            if not turn.cancelled():  # its turn came just as it gave up
                self._release(turn.result())
            elif turn in self.waiting:
                self.waiting.remove(turn)
            if isinstance(error, TimeoutError):
                raise busy("max_queue_seconds", self._limits.max_queue_seconds) from None
            raise
        return worker if worker.alive else await self._acquire()

    def _release(self, worker: Worker) -> None:
        while self.waiting:
            if not (turn := self.waiting.popleft()).cancelled():
                turn.set_result(worker)
                return
        self.idle.append(worker)

    def _replenish(self) -> None:
        wanted = min(self._most, max(self._fewest, len(self.workers) + len(self.waiting)))
        for _ in range(wanted - len(self.workers) - len(self._starting)):
            task = asyncio.create_task(self._replace())
            self._starting.add(task)
            task.add_done_callback(self._started)

    def _started(self, task: "asyncio.Task[None]") -> None:
        self._starting.remove(task)
        if not task.cancelled():
            self._replenish()

    async def _replace(self) -> None:
        try:
            await self._start()
        except (OSError, EOFError, WorkerExitError) as error:
            logs.write(logging.ERROR, "A worker could not start", lane=self.name, cause=repr(error))
            await asyncio.sleep(0.1)

    async def _start(self) -> None:
        worker = Worker(self._role, self._on_exit)
        await worker.start()
        self.workers.add(worker)
        self._release(worker)
        if not self._most:
            worker.dismiss()

    def _on_exit(self, worker: Worker, exit_code: int | None) -> None:
        if worker not in self.workers:
            return
        self.workers.remove(worker)
        if worker in self.idle:
            self.idle.remove(worker)
        reason = "dismissed" if worker.dismissed else "overran" if exit_code == _OVERRAN else "died"
        self.exits[reason] += 1
        if reason == "died":
            logs.write(logging.ERROR, "A worker died", lane=self.name, exit_code=exit_code)
        self._replenish()


class Pool:
    """Both lanes."""

    def __init__(self, settings: Settings, engine: str) -> None:
        limits, workers = settings.for_core(), settings.workers
        quick = Role(engine, limits, QUICK_CLAIM_SECONDS, QUICK_CPU_SECONDS)
        # The front stops a job at its deadline. This bound is for a worker that outlives the front.
        backstop = 2 * settings.deadline_seconds * workers
        slow = Role(engine, limits, cpu_seconds=backstop, niceness=SLOW_NICENESS, threads=workers)
        self.quick = Lane("quick", quick, workers, workers, settings)
        self.slow = Lane("slow", slow, 1, settings.slow_workers or 2 * workers, settings)
        self.lanes = (self.quick, self.slow)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Keep workers alive for the length of the block."""
        try:
            for lane in self.lanes:
                await lane.open()
            yield
        finally:
            for lane in self.lanes:
                lane.close()

    async def run(self, job: Job, body: Payload) -> tuple[Lane, Outcome, Payload]:
        """The lane that answered the job, and its answer."""
        for lane in self.lanes if size_of(body) <= QUICK_BODY_BYTES else [self.slow]:
            outcome, reply = await lane.run(job, body)
            if outcome:
                return lane, outcome, reply
        raise self.slow.overdue()
