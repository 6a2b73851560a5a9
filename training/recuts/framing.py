"""Where a shot lies in the frame, and how much of its source is seen there."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from segue.analysis.geometry import Region
from training.recuts.reels import Reel

WIDE, TALL = (640, 360), (360, 640)
MATTES = {"letterbox": 2.39, "pillarbox": 4 / 3}
Size = tuple[int, int]


class Framing(NamedTuple):
    pane: Region
    window: Region
    changes: tuple[str, ...]


def whole_frame(reel: Reel, size: Size, matte: str, is_plain: bool, random: Generator) -> Framing:
    own, frame = _aspect(reel.picture, (reel.width, reel.height)), size[0] / size[1]
    if size == TALL and own > 1 and random.random() < 0.85:
        return Framing(Region(), _window(reel, frame, 1, random), ("vertical crop",))
    shape = own
    if own > 1 and size == WIDE:
        shape = MATTES.get(matte, frame if not is_plain and random.random() < 0.4 else own)
    shape = frame if abs(shape / frame - 1) < 0.03 else shape
    zoom = random.uniform(1.05, 1.6) if not is_plain and random.random() < 0.2 else 1
    across, down = min(shape / frame, 1), min(frame / shape, 1)
    pane = _on_pixels(Region((1 - across) / 2, (1 - down) / 2, (1 + across) / 2, (1 + down) / 2), size)
    made = {
        "punch-in": zoom > 1,
        "letterbox": down < 1,
        "pillarbox": across < 1,
        "cropped to shape": abs(shape / own - 1) > 0.04,
    }
    window = _window(reel, shape, zoom, random, is_centred=zoom == 1)
    return Framing(pane, window, tuple(name for name, is_made in made.items() if is_made))


def part_of_split(reel: Reel, size: Size, pane: Region, random: Generator) -> Framing | None:
    """None if it would take a thin strip across the picture to fill the pane."""
    window = _window(reel, _aspect(pane, size), 1, random)
    is_thin = window.bottom - window.top < 0.6 * (reel.picture.bottom - reel.picture.top)
    return None if is_thin else Framing(pane, window, ("split screen",))


def split(size: Size, gutter: int, random: Generator) -> list[Region]:
    """Two to four panes, with that many pixels between them."""
    strips = ((1, 1), (1, 1), (1, 1, 1), (1, 2), (2, 2))[random.integers(5)]
    panes = [
        (*along, *across)
        for along, parts in zip(_shares(len(strips), gutter / max(size)), strips, strict=True)
        for across in _shares(parts, gutter / min(size))
    ]
    return [_on_pixels(Region(a, c, b, d) if size == WIDE else Region(c, a, d, b), size) for a, b, c, d in panes]


def _shares(parts: int, gutter: float) -> list[tuple[float, float]]:
    return [(start, stop - gutter) for start, stop in pairwise(np.linspace(0, 1 + gutter, parts + 1).tolist())]


def _window(reel: Reel, aspect: float, zoom: float, random: Generator, is_centred: bool = False) -> Region:
    left, top, right, bottom = reel.picture
    own = _aspect(reel.picture, (reel.width, reel.height))
    width, height = (right - left) * min(aspect / own, 1) / zoom, (bottom - top) * min(own / aspect, 1) / zoom
    across, down = (0.5, 0.5) if is_centred else random.random(2)
    left, top = left + across * (right - left - width), top + down * (bottom - top - height)
    return _on_pixels(Region(left, top, left + width, top + height), (reel.width, reel.height))


def _aspect(region: Region, size: Size) -> float:
    return (region.right - region.left) * size[0] / ((region.bottom - region.top) * size[1])


def _on_pixels(region: Region, size: Size) -> Region:
    return Region(*(round(share * pixels) / pixels for share, pixels in zip(region, size * 2, strict=True)))
