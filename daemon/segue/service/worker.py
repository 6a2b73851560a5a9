"""A worker process. It holds the decoders and torch, and never FAISS or gRPC."""

import functools
import logging
import multiprocessing
import os
import subprocess
import threading
import webbrowser
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2

from segue.analysis.frames import still_signatures
from segue.errors import SegueError, unreadable
from segue.media import probe
from segue.media.cover import cover_of
from segue.media.identity import content_id
from segue.service import faults, jobs
from segue.service.analysing import analyse_file, decoding_into
from segue.service.conform import work
from segue.service.conform.comparison import draw_comparison
from segue.service.jobs import Job, Report
from segue.service.previews import draw_frames, draw_preview
from segue.service.sheet import draw_sheet
from segue.service.studies import Study
from segue.service.team.errands import Adopt, Errand
from segue.service.team.farm import Liaise
from segue.service.team.folder import run_errand
from segue.service.team.liaison import liaise
from segue.service.team.uptake import adopt

if TYPE_CHECKING:
    from segue.analysis.networks import Networks

_IDLE_SECONDS = 3


def serve(connection: Connection, models: Path, cores: int) -> None:
    """Answer each job with any number of ("progress", share) and then one ("result", value) or ("error", error).

    ("fault", error) is an error that nobody foresaw, after which the worker is not to be trusted.
    """
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    cv2.setNumThreads(1)  # the pictures are too small to be worth sharing out
    while True:
        try:
            if not connection.poll(_IDLE_SECONDS):
                release_gpu()
            job = connection.recv()
        except EOFError:
            return
        if isinstance(job, Liaise):
            liaise(connection, job.address)
            return
        try:
            connection.send(("result", perform(job, models, cores, lambda share: connection.send(("progress", share)))))
        except SegueError as error:
            connection.send(("error", error))
        except Exception as error:
            logging.exception("%s failed", type(job).__name__)
            connection.send(("fault", faults.unforeseen(error, "The daemon's log")))


def release_gpu() -> None:
    if _networks.cache_info().currsize:
        from segue.analysis.device import release_memory

        release_memory()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def perform(job: Job[Any], models: Path, cores: int, report: Report) -> Any:
    """The first report says that the models are loaded, and so starts the wait for a job that stalls."""
    if job.needs_models:
        _networks(models)
    report(0)
    match job:
        case jobs.Probe(path):
            return probe.claims(path)
        case jobs.Identify(path):
            return _identify(path, report)
        case jobs.Analyse():
            return analyse_file(job, models, _networks(models), cores, report)
        case jobs.ReadHeader(path):
            return work.read_header(path)
        case jobs.NameMaker(method):
            return work.method_named(method).maker
        case jobs.Scan():
            with decoding_into(job.scan):
                return work.scan(job, _networks(models), report)
        case jobs.Trace(method, scan, info, sources, cache):
            return work.method_named(method).trace(scan, info, sources, cache, report)
        case jobs.DrawComparison():
            return draw_comparison(job, report)
        case Study():
            return job.perform(cores, report)
        case Adopt():
            return adopt(job, report)
        case Errand():
            return run_errand(job, report)
        case jobs.DrawSheet(rows, suffix):
            return draw_sheet(rows, suffix, report)
        case jobs.DrawFrames(runs, height):
            return draw_frames(runs, height)
        case jobs.DrawPreview(runs, rate):
            return draw_preview(runs, rate, report)
        case jobs.Inspect(sights):
            from segue.service.inspection import inspect

            return inspect(sights, _networks(models), cores)
        case jobs.Describe():
            from segue.service.describing import describe

            return describe(job, models, lambda: _networks(models), cores, report)
        case jobs.SignStill(path, is_flopped, frame):
            return still_signatures(path, is_flopped, frame)
        case jobs.MeasureCover(path):
            return cover_of(path)
        case jobs.OpenBrowser(address):
            threading.Thread(target=_open_browser, args=[address], daemon=True).start()  # it may wait for the browser
            return None
        case jobs.LoadModels():
            return None
        case jobs.NameDevice():
            from segue.analysis.device import best_device

            device = best_device()
            return device.name, device.precision
    raise TypeError(job)


def _open_browser(address: str) -> None:
    if "INVOCATION_ID" in os.environ and not {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        # systemd started the daemon before the desktop, and has learnt of the display since.
        subprocess.run(["systemd-run", "--user", "--collect", "--property=KillMode=process", "xdg-open", address])
    else:
        webbrowser.open(address)


def _identify(path: Path, report: Report) -> str:
    try:
        return content_id(path, report)
    except OSError as error:
        raise unreadable(error) from error


@functools.cache
def _networks(models: Path) -> "Networks":
    from segue.analysis.device import best_device
    from segue.analysis.networks import Networks

    return Networks(models, best_device())
