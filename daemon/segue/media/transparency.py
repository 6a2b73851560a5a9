"""Telling a matte, a title or a watermark from a picture."""

from pathlib import Path

from segue.media import probe
from segue.media.video import Video

# Camera originals in ProRes 4444 have an alpha channel too, and so do most screenshots, but it is solid.
_MOST_COVER = 0.9


def is_see_through(path: Path) -> bool:
    with probe.open_container(path) as container:
        layout = probe.picture_stream(container).format
    if layout and not layout.has_palette and not any(part.is_alpha for part in layout.components):
        return False
    with Video(path) as video:
        middle = video.frame((video.declared_frames - 1) // 2)
    return bool(middle.to_ndarray(format="rgba")[..., 3].mean() < 255 * _MOST_COVER)
