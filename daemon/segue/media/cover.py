"""Telling a matte, a title or a watermark from a picture."""

from pathlib import Path

from segue.media import probe
from segue.media.video import Video


def cover_of(path: Path) -> tuple[int, float]:
    """Its pixel count, and its mean opacity from 0 to 1. Camera originals in ProRes 4444 have a solid alpha channel."""
    with probe.open_container(path) as container:
        stream = probe.picture_stream(container)
        layout, pixels = stream.format, stream.width * stream.height
    if layout and not layout.has_palette and not any(part.is_alpha for part in layout.components):
        return pixels, 1
    with Video(path) as video:
        middle = video.frame((video.declared_frames - 1) // 2)
    return pixels, float(middle.to_ndarray(format="rgba")[..., 3].mean() / 255)
