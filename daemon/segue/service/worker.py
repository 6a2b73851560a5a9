"""A worker process. It holds the decoders and torch, and never FAISS or gRPC."""

import contextlib
import functools
import itertools
import logging
import multiprocessing
import os
import subprocess
import threading
import webbrowser
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import av
import cv2

from segue.analysis.frames import still_signatures
from segue.analysis.grade import Lut
from segue.errors import MediaError, SegueError, unreadable
from segue.library.arrayfile import ArrayWriter
from segue.media import probe
from segue.media.cover import cover_of
from segue.media.identity import content_id
from segue.media.info import MediaInfo
from segue.media.video import Video
from segue.service import jobs
from segue.service.jobs import Job, Report
from segue.service.previews import draw_frames, draw_preview
from segue.service.sheet import draw_sheet

if TYPE_CHECKING:
    from segue.analysis.networks import Networks

# What analysis costs for each frame, as the number of pixels that could be decoded in that time.
_ANALYSIS_PIXELS = 1_000_000


def serve(connection: Connection, models: Path, cores: int) -> None:
    """Answer each job with any number of ("progress", share) and then one ("result", value) or ("error", error).

    ("fault", error) is an error that nobody foresaw, after which the worker is not to be trusted.
    """
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    cv2.setNumThreads(1)  # the pictures are too small to be worth sharing out
    while True:
        try:
            job = connection.recv()
        except EOFError:
            return
        try:
            connection.send(
                ("result", _perform(job, models, cores, lambda share: connection.send(("progress", share))))
            )
        except SegueError as error:
            connection.send(("error", error))
        except Exception as error:
            logging.exception("%s failed", type(job).__name__)
            cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
            connection.send(("fault", MediaError(f"failed: {cause}. The daemon's log has the details")))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _perform(job: Job[Any], models: Path, cores: int, report: Report) -> object:
    match job:
        case jobs.Probe(path):
            return _cost(path)
        case jobs.Identify(path):
            return _identify(path, report)
        case jobs.Analyse(path, arrays, lut):
            return _analyse(path, arrays, lut, models, cores, report)
        case jobs.DrawSheet(rows, suffix):
            return draw_sheet(rows, suffix, report)
        case jobs.DrawFrames(runs, height):
            return draw_frames(runs, height)
        case jobs.DrawPreview(runs, rate):
            return draw_preview(runs, rate, report)
        case jobs.Inspect(sights):
            from segue.service.inspection import inspect

            return inspect(sights, _networks(models), cores)
        case jobs.SignStill(path, is_flopped):
            return still_signatures(path, is_flopped)
        case jobs.MeasureCover(path):
            return cover_of(path)
        case jobs.OpenBrowser(address):
            threading.Thread(target=_open_browser, args=[address], daemon=True).start()  # it may wait for the browser
            return None
        case jobs.LoadModels():
            _networks(models)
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


def _cost(path: Path) -> float:
    with probe.open_container(path) as container:
        stream = probe.picture_stream(container)
        frames = probe.declared_seconds(container, stream) * (stream.average_rate or 25)
        return float(frames + 25) * (stream.width * stream.height + _ANALYSIS_PIXELS)


def _identify(path: Path, report: Report) -> str:
    try:
        return content_id(path, report)
    except OSError as error:
        raise unreadable(error) from error


def _analyse(path: Path, arrays: Path, lut: Lut | None, models: Path, cores: int, report: Report) -> MediaInfo:
    # torch takes seconds to load, and a run that finds nothing new should not wait for it.
    from segue.analysis.pipeline import analyse
    from segue.analysis.sound import sound_rows
    from segue.analysis.survey import choose_grade

    networks = _networks(models)
    frames_done = 0
    try:
        with (
            Video(path) as video,
            ArrayWriter(arrays) as writer,
            contextlib.closing(analyse(video, choose_grade(path, video, lut), networks, cores)) as made,
        ):
            for rows_by_name in itertools.chain(made, sound_rows(path, video.origin)):
                for name, rows in rows_by_name.items():
                    writer.append(name, rows)
                frames_done += len(rows_by_name.get("marks", ()))
                report(min(frames_done / video.declared_frames, 1))
            return video.info()
    except av.FFmpegError as error:
        raise MediaError(f"unsupported: its picture cannot be converted ({error.strerror}). Index a proxy") from error
    except OSError as error:
        raise SegueError(
            f"The library cannot be written to ({error.strerror}). Free some space beside {arrays.parent}."
        ) from error


@functools.cache
def _networks(models: Path) -> "Networks":
    from segue.analysis.device import best_device
    from segue.analysis.networks import Networks

    return Networks(models, best_device())
