"""Starts and ends workers from a process of its own, because a process that runs gRPC can hang when it forks."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path

import psutil

_SPAWN = multiprocessing.get_context("spawn")
_NICENESS = 10


class Supervisor:
    """Make this before gRPC is loaded. Its process ends when the daemon's does, and the workers' with it."""

    def __init__(self, models: Path, cores: int) -> None:
        self._connection, far_end = _SPAWN.Pipe()
        self._lock = threading.Lock()
        self._process = _SPAWN.Process(
            target=_supervise, args=(far_end, os.getpid(), models, cores), name="segue-supervisor"
        )
        self._process.start()
        far_end.close()

    def start_worker(self, is_background: bool) -> tuple[int, Connection]:
        with self._lock:
            self._connection.send(("start", is_background))
            # A pickled connection would come by way of a socket in the temporary folder, which systems clear out.
            return self._connection.recv(), type(self._connection)(recv_handle(self._connection))

    def end_worker(self, pid: int) -> None:
        with self._lock:
            self._connection.send(("end", pid))
            self._connection.recv()

    def when_ended(self, callback: Callable[[], None]) -> None:
        def watch() -> None:
            wait([self._process.sentinel])
            callback()

        threading.Thread(target=watch, daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._connection.close()
        self._process.join()


def _supervise(daemon: Connection, daemon_pid: int, models: Path, cores: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the daemon ends everything in order
    # A worker shares its cores out itself. The libraries' own threads would spin on those that the decoder needs.
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    # glibc would hand each large tensor back to the system and fault it in again, which slows the backbone by a third.
    os.environ.update(MALLOC_MMAP_THRESHOLD_=str(32 << 20), MALLOC_TRIM_THRESHOLD_=str(256 << 20))
    workers: dict[int | None, BaseProcess] = {}
    try:
        while True:
            request, detail = daemon.recv()
            if request == "start":
                near_end, far_end = _SPAWN.Pipe()
                with near_end, far_end:
                    worker = _SPAWN.Process(target=_work, args=(far_end, models, cores, detail), name="segue-worker")
                    worker.start()
                    workers[worker.pid] = worker
                    daemon.send(worker.pid)
                    send_handle(daemon, near_end.fileno(), daemon_pid)
            else:
                _end(workers.pop(detail))
                daemon.send(None)
    except (EOFError, OSError):
        for remaining in workers.values():
            _end(remaining)


def _end(worker: BaseProcess) -> None:
    worker.kill()
    worker.join(5)  # one that is stuck on a dead network share cannot be waited for


def _lower_priority() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(_NICENESS)


def _work(connection: Connection, models: Path, cores: int, is_background: bool) -> None:
    if is_background:  # first, because on Linux it holds only for threads that start afterwards
        _lower_priority()
    from segue.service.worker import serve

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    serve(connection, models, cores)
