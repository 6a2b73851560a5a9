"""The steps of tracing, in a worker."""

import functools
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING

from segue.library.label import Label
from segue.media.info import MediaInfo
from segue.media.video import Video
from segue.service import jobs
from segue.sources.methods import Method

if TYPE_CHECKING:
    from segue.analysis.networks import Networks


def read_header(path: Path) -> MediaInfo:
    with Video(path) as video:
        return MediaInfo(video.clock, video.declared_frames, video.geometry.width, video.geometry.height, True, "")


def scan(job: jobs.Scan, networks: "Networks", report: jobs.Report) -> MediaInfo:
    info = method_named(job.method).scan(job.path, job.frames, job.scan, networks, report)
    Label(job.video_id, info, {}).attach(job.scan)
    return info


@functools.cache
def method_named(name: str) -> Method:
    """Each is imported only when it is asked for, since one may need torch."""
    return pkgutil.resolve_name(jobs.TRACING_METHODS[name])()
