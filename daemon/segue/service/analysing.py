"""Analysing a file into its arrays, in a worker."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import av

from segue.errors import MediaError
from segue.library.arrayfile import ArrayWriter
from segue.library.label import Label
from segue.media.haste import Haste
from segue.media.info import MediaInfo
from segue.media.video import Video
from segue.service import faults, jobs
from segue.service.jobs import Report, makers_with

if TYPE_CHECKING:
    from segue.analysis.networks import Networks


def analyse_file(job: jobs.Analyse, models: Path, networks: "Networks", cores: int, report: Report) -> MediaInfo:
    one_pass = functools.partial(_one_pass, job, models, networks, cores, report)
    if networks.device.name == "cuda":
        with contextlib.suppress(MediaError):  # whatever goes wrong may be the doing of the card's decoder
            if not (info := one_pass(Haste.CUDA)).defect:
                return info
    info = one_pass(Haste.CPU)
    # A drive that drops out for a moment reads like a damaged file, and must not be remembered as one.
    return one_pass(Haste.CPU) if info.defect else info


def _one_pass(
    job: jobs.Analyse, models: Path, networks: "Networks", cores: int, report: Report, haste: Haste
) -> MediaInfo:
    # torch takes seconds to load, and a run that finds nothing new should not wait for it.
    from segue.analysis.pipeline import analyse
    from segue.analysis.sound import sound_rows
    from segue.analysis.survey import choose_grade
    from segue.service.describing import people_finder

    path, find_people = job.path, people_finder(job.people, models)
    frames_done = 0
    with decoding_into(job.arrays):
        with (
            Video(path, haste) as video,
            ArrayWriter(job.arrays) as writer,
            contextlib.closing(
                analyse(video, grade := choose_grade(path, video, job.lut), networks, cores, find_people)
            ) as made,
        ):
            for rows_by_name in itertools.chain(made, sound_rows(path, video.origin)):
                for name, rows in rows_by_name.items():
                    writer.append(name, rows)
                frames_done += len(rows_by_name.get("marks", ()))
                report(min(frames_done / video.declared_frames, 1))
            info = video.info()
        if job.media_id:
            Label(job.media_id, info, makers_with(grade.lut, job.people)).attach(job.arrays)
    return info


@contextlib.contextmanager
def decoding_into(arrays: Path) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise faults.unconvertible(error.strerror) from error
    except OSError as error:
        raise faults.unwritable(arrays, error) from error
