"""Footage decoded once, small, into files that are mapped into memory. Frame numbers are Segue's."""

import functools
import json
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import median_filter

from segue.analysis.geometry import WHOLE_PICTURE, Region
from segue.arrays import Bytes
from segue.media.render import Renderer
from segue.media.video import Video
from segue.sources.panes import part_of

_MOST_PIXELS = 640 * 360
_GLANCE_PIXELS = 128 * 72
_BLACK_LEVEL = 24


class Reel:
    def __init__(self, path: Path, cache: Path, most_frames: int = 10**9) -> None:
        facts, pictures, glances = (cache / f"{path.name}.{kind}" for kind in ("json", "yuv", "luma"))
        if not facts.exists():
            cache.mkdir(parents=True, exist_ok=True)
            facts.write_text(json.dumps(_decode(path, pictures, glances, most_frames)))
        rate, (self.width, self.height), (columns, rows) = json.loads(facts.read_text())
        self.rate = Fraction(rate)
        self._pictures = np.memmap(pictures, mode="r").reshape(-1, self.height * 3 // 2, self.width)
        self.glances: Bytes = np.memmap(glances, mode="r").reshape(-1, rows, columns)
        """Each frame's luma, at about 128x72."""

    def __len__(self) -> int:
        return len(self.glances)

    def rgb(self, frame: int) -> Bytes:
        return np.asarray(cv2.cvtColor(self._pictures[frame], cv2.COLOR_YUV2RGB_I420))

    @functools.cached_property
    def picture(self) -> Region:
        """What lies within its black bars."""
        frames = np.linspace(0, len(self) - 1, 24).astype(int)
        is_lit = self._pictures[frames, : self.height].max(axis=0) > 16 + _BLACK_LEVEL
        lines = (is_lit.mean(axis=axis) > 0.3 for axis in (0, 1))
        side, top = (int((lit | lit[::-1]).argmax()) / len(lit) for lit in lines)
        return Region(side, top, 1 - side, 1 - top)

    def shots(self, frames: range) -> list[range]:
        """Plain pixel differences find the cuts, and no detector under test. Black and plain frames are left out."""
        small = part_of(np.moveaxis(self.glances[frames.start : frames.stop], 0, 2), self.picture)[::3, ::3]
        lumas = small.reshape(-1, len(frames)).astype(np.float32)
        changes = np.abs(np.diff(lumas)).mean(axis=0)
        cuts = np.flatnonzero(changes > 1.8 * median_filter(changes, 9) + 4) + 1
        is_plain = lumas.std(axis=0) < 8
        edges = np.unique([0, *cuts, *np.flatnonzero(np.diff(is_plain)) + 1, len(frames)]).tolist()
        return [frames[start:stop] for start, stop in pairwise(edges) if not is_plain[start]]


def visibly_differ(one: Bytes, other: Bytes, window: Region = WHOLE_PICTURE) -> bool:
    """Whether 1 in 200 of two glances' pixels, within the window, differ by more than 12 levels of 255."""
    return bool((part_of(cv2.absdiff(one, other), window) > 12).mean() >= 0.005)


def are_identical(one: Bytes, other: Bytes, window: Region = WHOLE_PICTURE) -> bool:
    """But for a codec's noise: fewer than 1 in 1,000 differ by more than 4 levels."""
    return bool((part_of(cv2.absdiff(one, other), window) > 4).mean() < 0.001)


def _decode(path: Path, pictures: Path, glances: Path, most_frames: int) -> list[object]:
    with Video(path) as video, pictures.open("wb") as picture_file, glances.open("wb") as glance_file:
        geometry = video.geometry
        size = geometry.size_of_area(min(geometry.width * geometry.height, _MOST_PIXELS))
        small = geometry.size_of_area(_GLANCE_PIXELS)
        renderer = Renderer(geometry, size, rough=size == (geometry.width, geometry.height))
        for picture in video.pictures():
            if picture.frames.start >= most_frames:
                break
            yuv = cv2.cvtColor(renderer.rgb(picture.decoded), cv2.COLOR_RGB2YUV_I420)
            glance = cv2.resize(yuv[: size[1]], small, interpolation=cv2.INTER_AREA)
            for _ in picture.frames:
                picture_file.write(yuv.data)
                glance_file.write(glance.data)
        return [str(video.clock.rate), size, small]
