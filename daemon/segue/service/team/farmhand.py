"""The tasks that run on Dask's workers. Each calls what a local worker would."""

import contextlib
import dataclasses
import logging
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from segue.analysis.grade import Lut
from segue.analysis.record import MAKERS, PEOPLE_FINDERS
from segue.errors import PassingError, SegueError
from segue.home import Home
from segue.media.identity import Stamp
from segue.media.info import MediaInfo
from segue.service import jobs
from segue.service.team.likeness import Likeness

_MOUNTS_VARIABLE = "SEGUE_MOUNTS"
_CORES = min(os.cpu_count() or 1, 4)
_REPORT_SECONDS = 1


@dataclass(frozen=True)
class Consignment:
    path: str
    """As the daemon's system spells it."""
    likeness: Likeness
    edition: dict[str, str]
    topic: str


def edition() -> dict[str, str]:
    """All that must agree for a worker's arrays to be the daemon's own."""
    label = " ".join(field.name for field in dataclasses.fields(MediaInfo))
    return MAKERS | {"label": label, "people finders": str(PEOPLE_FINDERS)}


def check_edition(worker: str, theirs: object, ours: dict[str, str]) -> None:
    if theirs != ours:
        fault = "has other models or methods" if isinstance(theirs, dict) else f"cannot load Segue ({theirs})"
        raise SegueError(f"The Dask worker {worker} {fault}. Install this version of Segue on it, or stop it.")


def identify(consignment: Consignment) -> str | SegueError:
    return _perform(consignment, jobs.Identify)


def analyse(consignment: Consignment, media_id: str, lut: Lut | None, people: str) -> bytes | SegueError:
    from distributed import get_worker

    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as folder:
        arrays = Path(folder, "arrays.npz")
        outcome = _perform(consignment, lambda path: jobs.Analyse(path, arrays, lut, media_id, people))
        return outcome if isinstance(outcome, SegueError) else arrays.read_bytes()


def local_path(spelling: str, mounts: str) -> Path:
    """`mounts` is like "/Volumes/Film=/mnt/film;Z:\\=/mnt/film"."""
    for theirs, _, ours in (mount.strip().partition("=") for mount in mounts.split(";")):
        flavour = PurePosixPath if theirs.startswith("/") else PureWindowsPath
        if ours and flavour(spelling).is_relative_to(theirs):
            return Path(ours, *flavour(spelling).relative_to(theirs).parts)
    return Path(spelling)


def _perform(consignment: Consignment, job_for: Callable[[Path], jobs.Job[Any]]) -> Any:
    """An error that would only recur is returned. One that is raised, Dask retries."""
    from distributed import get_worker

    from segue.service import worker

    path = local_path(consignment.path, os.environ.get(_MOUNTS_VARIABLE, ""))
    try:
        check_edition(get_worker().address, edition(), consignment.edition)
        _check_same(path, consignment, get_worker().address)
        with _reporting(consignment.topic) as report:
            outcome = worker.perform(job_for(path), Home.of_user().models, _CORES, report)
        _check_same(path, consignment, get_worker().address)
    except PassingError:
        raise
    except SegueError as error:
        return error
    finally:
        worker.release_gpu()
    return outcome


def _check_same(path: Path, consignment: Consignment, worker: str) -> None:
    with contextlib.suppress(OSError):
        if Likeness.of(path, Stamp.of(path)).resembles(consignment.likeness):
            return
    raise PassingError(
        f"unreadable: the Dask worker {worker} finds no such file at {path}, or another. "
        f"Mount the same storage there, or set {_MOUNTS_VARIABLE}"
    )


@contextlib.contextmanager
def _reporting(topic: str) -> Iterator[jobs.Report]:
    """Nothing can stop a thread that is stuck in a decoder, so the process ends, and Dask's nanny starts another."""
    from distributed import get_worker

    worker, key, finished = get_worker(), get_worker().get_current_task(), threading.Event()
    heard: float | None = None
    told = 0.0

    def report(share: float) -> None:
        nonlocal heard, told
        heard = time.monotonic()
        if worker.state.tasks[key].state == "cancelled":
            raise SegueError("It was cancelled.")
        if heard - told > _REPORT_SECONDS:
            worker.log_event(topic, {"key": key, "share": share, "is_start": not told})
            told = heard

    def watch() -> None:
        while not finished.wait(_REPORT_SECONDS):
            if heard and time.monotonic() - heard > jobs.STALL_SECONDS:
                logging.error("The task %s has stalled, so this worker ends.", key)
                os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield report
    finally:
        finished.set()
