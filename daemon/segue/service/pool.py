"""Runs jobs on worker processes. A worker that crashes, hangs or is cancelled costs only its own job."""

import asyncio
import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from segue.service.faults import crashed, stalled
from segue.service.jobs import Job, Report, Result
from segue.service.supervisor import Supervisor

PICTURE_WORKERS = 2
_QUERY_WORKERS = 2
_TRIES = 2
_START_SECONDS = 3600  # time to download the model
_IDLE_SECONDS = 60
_LAST_IDLE_SECONDS = 900

Value = TypeVar("Value")


class Lane(Enum):
    """Each lane has its own places, so a query never waits behind a bin or a preview."""

    QUERY = "query"
    PICTURE = "picture"
    BULK = "bulk"
    """Its workers run at low priority. A process cannot raise its own again, so they serve no other lane."""


@dataclass
class _Worker:
    pid: int
    connection: Connection
    is_background: bool
    crew: str
    retirement: asyncio.TimerHandle | None = None
    has_models: bool = False


class Pool:
    def __init__(self, supervisor: Supervisor, bulk_workers: int) -> None:
        self.bulk_workers = bulk_workers
        self.supervisor = supervisor
        counts = {Lane.QUERY: _QUERY_WORKERS, Lane.PICTURE: PICTURE_WORKERS, Lane.BULK: bulk_workers}
        self._places = {lane: asyncio.Semaphore(count) for lane, count in counts.items()}
        self._threads = ThreadPoolExecutor(2 * sum(counts.values()), "segue-pool")
        self._idle: list[_Worker] = []

    async def run(self, job: Job[Result], lane: Lane, on_progress: Report = lambda _: None) -> Result:
        async with self._places[lane]:
            # A worker's death may be none of the job's doing, as when the system is short of memory.
            for _ in range(_TRIES):
                with contextlib.suppress(EOFError, OSError):
                    return await self._try(job, lane, on_progress)
        raise crashed()

    async def _try(self, job: Job[Result], lane: Lane, on_progress: Report) -> Result:
        worker = await self._take(job, lane is Lane.BULK)
        worker.has_models |= job.needs_models
        try:
            kind, value = await self._exchange(worker, job, on_progress)
            if kind == "fault":
                raise value
        except BaseException:
            # Waited for, so that the worker has let go of its draft before that is deleted.
            await asyncio.shield(self._end(worker))
            raise
        self._rest(worker)
        if kind == "error":
            raise value
        return value

    async def _exchange(self, worker: _Worker, job: Job[Any], on_progress: Report) -> tuple[str, Any]:
        await self._in_thread(worker.connection.send, job)
        patience: float = _START_SECONDS
        while (reply := await self._in_thread(_receive, worker.connection, patience))[0] == "progress":
            patience = job.patience_seconds
            on_progress(reply[1])
        return reply

    async def _take(self, job: Job[Any], is_background: bool) -> _Worker:
        role = is_background, job.crew
        while idle := [one for one in self._idle if (one.is_background, one.crew) == role]:
            # Loading the models takes seconds, so a worker that has them is kept for the jobs that need them.
            worker = max(reversed(idle), key=lambda one: one.has_models == job.needs_models)
            self._idle.remove(worker)
            if worker.retirement:
                worker.retirement.cancel()
            if not _has_died(worker):
                return worker
            self._end(worker)
        starting = self._in_thread(lambda: _Worker(*self.supervisor.start_worker(is_background), *role))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            starting.add_done_callback(lambda started: self._rest(started.result()))
            raise

    def _rest(self, worker: _Worker) -> None:
        """Idle workers end, to give their memory and the GPU back to the NLE. One stays warm for queries."""
        is_spare = worker.is_background or any(
            other.has_models >= worker.has_models and not other.is_background for other in self._idle
        )
        delay = _IDLE_SECONDS if is_spare else _LAST_IDLE_SECONDS
        worker.retirement = asyncio.get_running_loop().call_later(delay, self._retire, worker)
        self._idle.append(worker)

    def _retire(self, worker: _Worker) -> None:
        self._idle.remove(worker)
        self._end(worker)

    def _end(self, worker: _Worker) -> asyncio.Future[None]:
        return self._in_thread(self.supervisor.end_worker, worker.pid)

    def _in_thread(self, function: Callable[..., Value], *arguments: object) -> asyncio.Future[Value]:
        return asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)


def _receive(connection: Connection, patience_seconds: float) -> tuple[str, Any]:
    if not connection.poll(patience_seconds):
        raise stalled(patience_seconds)
    return connection.recv()


def _has_died(idle: _Worker) -> bool:
    """An idle worker sends nothing, so anything to read is the pipe's end."""
    try:
        return idle.connection.poll()
    except OSError:
        return True
