"""Reading the pictures and the sound of one file's shots, in order and a little at a time."""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Self

import numpy as np

from segue.analysis.grade import Grade
from segue.analysis.grading import graded
from segue.analysis.letterbox import Crop
from segue.arrays import Bytes, Floats, Integers
from segue.errors import MediaError
from segue.media.render import Renderer
from segue.media.sound import track_blocks, tracks_of
from segue.media.video import Picture, Video

_WORTH_A_SEEK_SECONDS = 2
_BLOCK_SECONDS = 15


class ShotReader:
    """`on_step` is called for each frame that is decoded, and each block of sound."""

    def __init__(self, path: Path, seekable: bool, grade: Grade, on_step: Callable[[int], None]) -> None:
        self._path, self._seekable, self._grade, self._on_step = path, seekable, grade, on_step
        self._video = Video(path)
        self._decoded: Generator[Picture] | None = None
        self._latest: Picture | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._decoded:
            self._decoded.close()
        self._video.__exit__()

    def pictures(self, frames: Integers, crop: Crop, most_pixels: int) -> Iterator[Bytes]:
        """Graded, and free of bars. They are held only if `frames` go back on themselves."""
        geometry = self._video.geometry
        renderer = Renderer(geometry, geometry.size_of_area(min(geometry.width * geometry.height, most_pixels)))
        ascending, places = np.unique(frames, return_inverse=True)
        rendered = (
            graded(np.ascontiguousarray(crop.apply(renderer.rgb(self._picture(frame).decoded))), self._grade)
            for frame in ascending.tolist()
        )
        return rendered if np.array_equal(ascending, frames) else map(list(rendered).__getitem__, places)

    def sound(self, frames: range, rate: int) -> Iterator[Floats]:
        """Blocks of mono: the mean of each track's channels, added up."""
        clock, size = self._video.clock, _BLOCK_SECONDS * rate
        start, count = self._video.origin + clock.seconds(frames.start), round(clock.seconds(len(frames)) * rate)
        with contextlib.ExitStack() as stack:
            tracks = [
                stack.enter_context(
                    contextlib.closing(track_blocks(self._path, one, start, rate, min(size, count), seek=frames[0] > 0))
                )
                for one in tracks_of(self._path)
            ]
            for done, blocks in zip(range(0, count, size), itertools.zip_longest(*tracks), strict=False):
                self._on_step(frames.start + len(frames) * done // count)
                mixed = np.sum([block.mean(axis=0) for block in blocks if block is not None], axis=0)
                yield mixed[: count - done].clip(-1, 1)

    def _picture(self, frame: int) -> Picture:
        ahead = frame - self._latest.frames.start if self._latest else -1
        if ahead < 0 or (self._seekable and ahead > self._video.clock.frames_in(_WORTH_A_SEEK_SECONDS)):
            self._decoded, self._latest = self._video.pictures_from(frame, self._seekable), None
        assert self._decoded
        while not (self._latest and frame < self._latest.frames.stop):
            if not (picture := next(self._decoded, None)):
                raise MediaError(f"frame {frame} cannot be decoded. Index the file again")
            self._latest = picture
            self._on_step(picture.frames.start)
        return self._latest
