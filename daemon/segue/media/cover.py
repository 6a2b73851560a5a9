"""Telling a matte, a title or a watermark from a picture."""

from pathlib import Path
from typing import NamedTuple

from segue.media import probe
from segue.media.video import Video


class Cover(NamedTuple):
    pixels: int
    opacity: float
    """The mean, from 0 to 1. Camera originals in ProRes 4444 have an alpha channel too, but it is solid."""


def cover_of(path: Path) -> Cover:
    with probe.open_container(path) as container:
        stream = probe.picture_stream(container)
        layout, pixels = stream.format, stream.width * stream.height
    if layout and not layout.has_palette and not any(part.is_alpha for part in layout.components):
        return Cover(pixels, 1)
    with Video(path) as video:
        middle = video.frame((video.declared_frames - 1) // 2)
    return Cover(pixels, float(middle.to_ndarray(format="rgba")[..., 3].mean() / 255))
