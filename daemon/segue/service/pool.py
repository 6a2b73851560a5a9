"""Runs jobs on worker processes. A worker that crashes, hangs or is cancelled costs only its own job."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from segue.errors import MediaError
from segue.service.jobs import Job, Report, Result
from segue.service.supervisor import Supervisor

PICTURE_WORKERS = 2
_QUERY_WORKERS = 2
_SILENCE_SECONDS = 900
_IDLE_SECONDS = 60
_LAST_IDLE_SECONDS = 900

Value = TypeVar("Value")


class Lane(Enum):
    """Each lane has its own places, so a query never waits behind a bin or a preview."""

    QUERY = "query"
    PICTURE = "picture"
    BULK = "bulk"


@dataclass
class _Worker:
    pid: int
    connection: Connection
    retirement: asyncio.TimerHandle | None = None
    has_models: bool = False


class Pool:
    def __init__(self, supervisor: Supervisor, bulk_workers: int) -> None:
        self.bulk_workers = bulk_workers
        self._supervisor = supervisor
        counts = {Lane.QUERY: _QUERY_WORKERS, Lane.PICTURE: PICTURE_WORKERS, Lane.BULK: bulk_workers}
        self._places = {lane: asyncio.Semaphore(count) for lane, count in counts.items()}
        self._threads = ThreadPoolExecutor(2 * sum(counts.values()), "segue-pool")
        self._idle: list[_Worker] = []

    async def run(self, job: Job[Result], lane: Lane, on_progress: Report = lambda _: None) -> Result:
        async with self._places[lane]:
            worker = await self._take(job.needs_models)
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
        try:
            await self._in_thread(worker.connection.send, job)
            while (reply := await self._in_thread(_receive, worker.connection))[0] == "progress":
                on_progress(reply[1])
        except TimeoutError:
            minutes = _SILENCE_SECONDS // 60
            raise MediaError(f"stalled: nothing could be read for {minutes} minutes. Check its drive") from None
        except (EOFError, OSError):
            raise MediaError("crashed: it ended the process that was reading it. Try again, or index a proxy") from None
        return reply

    async def _take(self, needs_models: bool) -> _Worker:
        while self._idle:
            # Loading the models takes seconds, so a worker that has them is kept for the jobs that need them.
            worker = max(reversed(self._idle), key=lambda one: one.has_models == needs_models)
            self._idle.remove(worker)
            if worker.retirement:
                worker.retirement.cancel()
            if not _has_died(worker):
                return worker
            self._end(worker)
        starting = self._in_thread(lambda: _Worker(*self._supervisor.start_worker()))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            starting.add_done_callback(lambda started: self._rest(started.result()))
            raise

    def _rest(self, worker: _Worker) -> None:
        """Idle workers end, to give their memory and the GPU back to the NLE. One stays warm for longer."""
        is_spare = any(other.has_models >= worker.has_models for other in self._idle)
        delay = _IDLE_SECONDS if is_spare else _LAST_IDLE_SECONDS
        worker.retirement = asyncio.get_running_loop().call_later(delay, self._retire, worker)
        self._idle.append(worker)

    def _retire(self, worker: _Worker) -> None:
        self._idle.remove(worker)
        self._end(worker)

    def _end(self, worker: _Worker) -> asyncio.Future[None]:
        return self._in_thread(self._supervisor.end_worker, worker.pid)

    def _in_thread(self, function: Callable[..., Value], *arguments: object) -> asyncio.Future[Value]:
        return asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)


def _receive(connection: Connection) -> tuple[str, Any]:
    if not connection.poll(_SILENCE_SECONDS):
        raise TimeoutError
    return connection.recv()


def _has_died(idle: _Worker) -> bool:
    """An idle worker sends nothing, so anything to read is the pipe's end."""
    try:
        return idle.connection.poll()
    except OSError:
        return True
