"""The daemon's end of a Dask cluster.

Dask's client starts programs and unpickles what it is sent, so it runs in a worker of its own, the liaison.
"""

import asyncio
import contextlib
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from segue.errors import SegueError
from segue.media.identity import Stamp
from segue.service.jobs import Analyse, Identify, Job, Report, Result
from segue.service.supervisor import Supervisor

_IDLE_SECONDS = 10


@dataclass(frozen=True)
class Liaise(Job[None]):
    """Turns a worker into a liaison.

    It is then sent (number, order), or (number, None) to cancel that order, and answers (number, kind, value) with
    a worker's kinds. A fault is one of the cluster as a whole, and ends every order.
    """

    address: str


@dataclass(frozen=True)
class Muster(Job[int]):
    """Checks the cluster's workers, and gives the number of files that they can work on at once."""


@dataclass(frozen=True)
class FarmOut(Job[Result]):
    job: Identify | Analyse
    stamp: Stamp


class Farm:
    """It holds a connection only while there is work, so each command meets the cluster and its settings afresh."""

    def __init__(self, address: str, supervisor: Supervisor) -> None:
        self._address, self._supervisor = address, supervisor
        self._numbers = itertools.count()
        self._link: _Link | None = None
        self._parting: asyncio.TimerHandle | None = None

    async def run(self, order: Job[Result], report: Report = lambda _: None) -> Result:
        if self._parting:
            self._parting.cancel()
        if not self._link or self._link.has_ended:
            self._link = _Link(self._address, self._supervisor)
        link, number = self._link, next(self._numbers)
        replies = link.replies[number] = asyncio.Queue()
        try:
            link.send((number, order))
            while (reply := await replies.get())[0] == "progress":
                report(reply[1])
        finally:
            link.send((number, None))
            del link.replies[number]
            if not link.replies:
                self._parting = asyncio.get_running_loop().call_later(_IDLE_SECONDS, link.end)
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def close(self) -> None:
        if self._link:
            self._link.end()


class _Link:
    def __init__(self, address: str, supervisor: Supervisor) -> None:
        self.replies: dict[int, asyncio.Queue[tuple[str, Any]]] = {}
        self.has_ended = False
        self._address, self._supervisor, self._loop = address, supervisor, asyncio.get_running_loop()
        self._sender = ThreadPoolExecutor(1, "segue-farm")
        self._started = self._sender.submit(supervisor.start_worker, True)
        self.send(Liaise(address))
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, message: object) -> None:
        if not self.has_ended:
            self._sender.submit(lambda: self._connection().send(message))

    def end(self, error: SegueError | None = None) -> None:
        if self.has_ended:
            return
        self.has_ended = True
        self._sender.submit(lambda: self._supervisor.end_worker(self._started.result()[0]))
        self._sender.shutdown(wait=False)
        lost = SegueError(f"The link to the cluster at {self._address} broke. Finished files are kept, so try again.")
        for replies in self.replies.values():
            replies.put_nowait(("error", error or lost))

    def _connection(self) -> Connection:
        return self._started.result()[1]

    def _listen(self) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            with contextlib.suppress(EOFError, OSError):
                while True:
                    self._loop.call_soon_threadsafe(self._deliver, *self._connection().recv())
            self._loop.call_soon_threadsafe(self.end)

    def _deliver(self, number: int, kind: str, value: Any) -> None:
        if kind == "fault":
            self.end(value)
        elif number in self.replies:
            self.replies[number].put_nowait((kind, value))
