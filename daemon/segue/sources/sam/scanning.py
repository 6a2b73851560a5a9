"""The paper's preprocessing. The panes are found over the whole video, so it is decoded twice and never held."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from segue.analysis.backbone import WIDTH
from segue.analysis.cleaning import cleaned
from segue.analysis.frames import sample_renderer, sampled, shrink, shrink_to_area
from segue.analysis.geometry import Region
from segue.analysis.grade import Grade
from segue.analysis.letterbox import Crop
from segue.analysis.networks import Networks
from segue.analysis.record import SIGNATURE_SIZE
from segue.analysis.signatures import is_blank, structure
from segue.analysis.survey import choose_grade
from segue.arrays import Bytes, Floats
from segue.library.arrayfile import ArrayWriter
from segue.media.info import MediaInfo
from segue.media.video import Video
from segue.sources.methods import Report
from segue.sources.panes import find_panes, part_of

_MOST_LOOKS = 64
_LOOK_PIXELS = 256 * 144
_SHARE_OF_FIRST_PASS = 0.2
_AS_RECORDED = Grade()


class EachSecond:
    """The frame in the middle of each second of those frames, or of all. `extent` and `info` follow a full pass."""

    def __init__(self, path: Path, frames: range | None = None, report: Report = lambda _: None) -> None:
        self._path, self._frames, self._report = path, frames, report

    def __iter__(self) -> Iterator[Bytes]:
        with Video(self._path) as video:
            start, limit = (self._frames.start, self._frames.stop) if self._frames else (0, np.inf)
            expected = len(self._frames or range(max(video.declared_frames, 1)))
            renderer, second = sample_renderer(video.geometry), 0
            for picture in video.pictures_from(start) if self._frames else video.pictures():
                stop = int(min(picture.frames.stop, limit))
                while start + (second + 0.5) * video.clock.rate < stop:
                    yield renderer.rgb(picture.decoded)
                    second += 1
                    self._report(min((stop - start) / expected, 1))
                if stop == limit:
                    break
            if not second:
                yield renderer.rgb(picture.decoded)
            self.extent, size = range(start, stop), (video.geometry.width, video.geometry.height)
            self.info = (
                MediaInfo(video.clock, max(video.declared_frames, stop), *size, True, "")
                if self._frames
                else video.info()
            )


def write_scan(path: Path, frames: range | None, scan: Path, networks: Networks, report: Report) -> MediaInfo:
    with Video(path) as video:
        grade = choose_grade(path, video)
    panes = panes_of(EachSecond(path, frames, lambda share: report(_SHARE_OF_FIRST_PASS * share)))
    seconds = EachSecond(path, frames, lambda share: report(_SHARE_OF_FIRST_PASS + (1 - _SHARE_OF_FIRST_PASS) * share))
    pictures = iter(seconds)
    with ArrayWriter(scan) as writer:
        while batch := list(itertools.islice(pictures, networks.device.batch_size)):
            shown = [[footage(part_of(rgb, pane), grade) for rgb in batch] for pane in panes]
            descriptors = [described(one, networks.embed, WIDTH) for one in shown]
            writer.append("descriptors", np.stack(descriptors, axis=1).astype(np.float16))
        writer.append("panes", np.array(panes))
        writer.append("extent", np.array([seconds.extent.start, seconds.extent.stop]))
    return seconds.info


def panes_of(pictures: Iterable[Bytes]) -> list[Region]:
    """From a bounded number of them, evenly spread."""
    lumas, step = [], 1
    for number, rgb in enumerate(pictures):
        if number % step == 0:
            lumas.append(shrink_to_area(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), _LOOK_PIXELS))
        if len(lumas) > _MOST_LOOKS:
            lumas, step = lumas[::2], 2 * step
    return find_panes(np.stack(lumas))[1]


def footage(rgb: Bytes, grade: Grade = _AS_RECORDED) -> Bytes | None:
    """Cleaned as the library's moments were, which are never blank and never a card."""
    sample = sampled(np.ascontiguousarray(rgb), Crop(), grade)
    if is_blank(structure(shrink(sample.luma, SIGNATURE_SIZE))):
        return None
    picture = cleaned(sample, grade)
    return None if picture.is_card else picture.rgb


def described(pictures: list[Bytes | None], describe: Callable[[list[Bytes]], list[Floats]], width: int) -> Floats:
    rows = iter(describe([rgb for rgb in pictures if rgb is not None]))
    return np.array([np.zeros(width) if rgb is None else next(rows) for rgb in pictures], np.float32)
