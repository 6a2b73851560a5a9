"""Making the paper's representations of shots, in a worker."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import av
import numpy as np
import torch

from segue.analysis.contents import FindPeople, face_count
from segue.analysis.device import best_device, release_memory
from segue.analysis.letterbox import Crop
from segue.analysis.networks import Networks
from segue.analysis.paper.catalogue import MASK_SIZE, REPRESENTATIONS
from segue.analysis.paper.shots import ShotReader
from segue.analysis.record import MASK_RCNN
from segue.arrays import Array, Bytes
from segue.errors import ModelError
from segue.service.faults import unconvertible
from segue.service.jobs import Describe, Report

_REPORT_SECONDS = 0.2


def describe(job: Describe, models: Path, networks: Callable[[], Networks], cores: int, report: Report) -> Array:
    representation, footage, rows = REPRESENTATIONS[job.representation], job.footage, []
    assert footage.path
    maker = None if representation.name == "faces" else _load(job, models, report)
    span, reported = range(job.shots[0].start, job.shots[-1].stop), 0.0

    def on_step(frame: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            report(max(frame - span.start, 0) / len(span))

    with _computing(cores), ShotReader(footage.path, footage.seekable, footage.grade, on_step) as reader:
        for shot, crop in zip(job.shots, job.crops, strict=True):
            seen: Any
            if representation.name == "yamnet":
                from segue.analysis.paper.yamnet import SAMPLE_RATE

                seen = reader.sound(shot, SAMPLE_RATE)
            else:
                frames = shot.start + representation.sample(len(shot), job.clock)
                seen = reader.pictures(frames, Crop(*crop), representation.pixels)
            rows.append(np.ravel(maker(seen) if maker else np.uint8(face_count(next(seen), networks()))))
    if not np.isfinite(rows).all():
        raise ModelError(f"{representation.title} gave no numbers, so its weights are damaged. Download them again.")
    return np.array(rows)


def people_finder(name: str, models: Path) -> FindPeople | None:
    """For indexing. None stands for Segue's own heads."""
    return _mask_rcnn(models, REPRESENTATIONS[MASK_RCNN].maker(models)) if name == MASK_RCNN else None


def _load(job: Describe, models: Path, report: Report) -> Callable[[Any], Array]:
    """A slow download must not be taken for a decoder that has stalled."""
    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(_maker, job.representation, models, job.maker)
        while wait([loading], 1).not_done:
            report(0)
    return loading.result()


@functools.lru_cache(1)
def _mask_rcnn(models: Path, _weights: str) -> FindPeople:
    from segue.analysis.paper.mask_rcnn import MaskRcnn

    return MaskRcnn.published(models, best_device().name)


@functools.lru_cache(1)
def _maker(name: str, models: Path, weights: str) -> Callable[[Any], Array]:
    """Each imports only what it needs, since torchvision and timm take seconds."""
    device = best_device().name
    match name:
        case "mask-rcnn":

            def people(pictures: Iterable[Bytes]) -> Array:
                (picture,) = pictures
                return find(picture, MASK_SIZE)

            find = _mask_rcnn(models, weights)
            return people
        case "farneback" | "raft":
            from segue.analysis.paper.flow import Raft, farneback, mean_flow

            return functools.partial(mean_flow, flow=Raft(models, device) if name == "raft" else farneback)
        case "yamnet":
            from segue.analysis.paper.yamnet import Yamnet

            return Yamnet(models, device)
    from segue.analysis.paper.encoders import Encoder

    return Encoder(REPRESENTATIONS[name], models, device)


@contextlib.contextmanager
def _computing(cores: int) -> Iterator[None]:
    """These networks are large enough for one picture to be worth sharing out among the cores."""
    torch.set_num_threads(cores)
    try:
        yield
    except av.FFmpegError as error:
        raise unconvertible(error.strerror) from error
    except torch.OutOfMemoryError as error:
        raise ModelError("The GPU has no memory left for this method. Close a program, and try again.") from error
    finally:
        torch.set_num_threads(1)
        release_memory()
